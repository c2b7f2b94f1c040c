"""Levels from other editors: Tiled, LDtk and Blender. Each becomes the text of an ordinary level."""
