"""The node editor for the terrain graph."""
