"""OpenGL plumbing: the context, GPU resources, and shader preprocessing and compilation."""
