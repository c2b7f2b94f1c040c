"""The diagram beside the scene. Its points go through the same bend as the scene's."""
