"""What surrounds a level's objects: streamed terrain and grass, the sea, the backdrop and curved space's tiling."""
