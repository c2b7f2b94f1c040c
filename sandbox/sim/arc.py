"""The path of a jump through empty space, for laying out a level."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from sandbox.level.params import PlayerParams
from sandbox.sim.flight import Flight
from sandbox.state import TICK, Floats

_BELOW = 3.0  # m under the take-off at which the arc ends
_LONGEST = 4000  # ticks


@lru_cache(maxsize=4)
def jump_arc(feel: PlayerParams, held: bool) -> Floats:
    """The feet at each tick of a jump to the right at full run, from (0, 0); held throughout, or tapped."""
    flight = Flight(feel)
    speed, heights = flight.jump_speed, [0.0]
    while heights[-1] > -_BELOW and len(heights) < _LONGEST:
        holding = held or len(heights) == 1
        speed, rise = flight.advance(speed, jumping=True, held=holding, fastest_fall=feel.fall_speed)
        heights.append(heights[-1] + rise)
    return np.column_stack([np.arange(len(heights)) * TICK * feel.run_speed, heights])
