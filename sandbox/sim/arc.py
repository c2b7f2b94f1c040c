"""The path of a jump through empty space, for laying out a level."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from sandbox.level.params import PlayerParams
from sandbox.sim.flight import JumpPhysics
from sandbox.state import TICK, FloatArray

_ARC_END_DEPTH = 3.0  # m under the take-off at which the arc ends
_MAX_ARC_TICKS = 4000  # ticks


@lru_cache(maxsize=4)
def jump_arc(params: PlayerParams, held: bool) -> FloatArray:
    """The feet at each tick of a jump to the right at full run, from (0, 0); held throughout, or tapped."""
    flight = JumpPhysics(params)
    speed, heights = flight.jump_speed, [0.0]
    while heights[-1] > -_ARC_END_DEPTH and len(heights) < _MAX_ARC_TICKS:
        holding = held or len(heights) == 1
        speed, rise = flight.advance(speed, jumping=True, held=holding, max_fall_speed=params.fall_speed)
        heights.append(heights[-1] + rise)
    return np.column_stack([np.arange(len(heights)) * TICK * params.run_speed, heights])
