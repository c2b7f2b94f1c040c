"""The meshes of art layers and of tile layers' pictures."""
