"""The top-down diagram. Its points go through the same bend as the scene's."""
