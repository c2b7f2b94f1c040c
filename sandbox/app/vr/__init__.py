"""Standing in the bent world: through OpenXR, or with the mouse in its place."""
