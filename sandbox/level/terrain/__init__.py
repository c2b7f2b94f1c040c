"""The definitions of a level's terrain and its node graph. `sandbox.terrain` generates it."""
