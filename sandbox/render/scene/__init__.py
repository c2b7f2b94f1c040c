"""Turns a level and a snapshot into draw lists, and caches the meshes that they use."""
