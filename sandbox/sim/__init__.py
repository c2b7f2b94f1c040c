"""The flat 2D simulation, on pymunk. It is deterministic: it has no clock, no randomness and no window.

`simulation.py` is the public face, and `Game.step` in `game.py` gives the order of a tick.
"""
