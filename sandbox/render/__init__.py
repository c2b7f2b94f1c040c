"""OpenGL 3.3 core. Reads a Level and Snapshots, and never the physics."""
