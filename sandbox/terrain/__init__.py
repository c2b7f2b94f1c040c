"""Generates endless procedural terrain in chunks, as pure functions of a seed and a position.

`sandbox.level.terrain` holds a terrain's definition. `land.Land` is what is generated from it: a heightfield, scattered
objects and buildings for each chunk.
"""
