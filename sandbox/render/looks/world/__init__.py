"""Procedural meshes of the world: ground, terrain, buildings, the backdrop and curved space's tiling."""
