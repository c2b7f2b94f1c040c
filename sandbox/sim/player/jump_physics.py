"""The player's vertical motion in the air, integrated exactly so that a jump is as high as stated.

The path of a jump through empty space, for laying out a level.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from sandbox.level.params.builtin import PlayerParams
from sandbox.state import TICK
from sandbox.util.types import FloatArray

_APEX_BAND = 0.2  # of the launch speed; slower than this counts as near the apex


class JumpPhysics:
    def __init__(self, feel: PlayerParams) -> None:
        self._params = feel
        # The light band near the apex takes more time and height than full gravity would. These are the
        # two ratios; with both 1, the launch is the textbook 2h/t and gravity 2h/t².
        extra = 1 / feel.apex_gravity - 1
        time_ratio, height_ratio = 1 + extra * _APEX_BAND, 1 + extra * _APEX_BAND**2
        self.jump_speed = 2 * feel.jump_height * time_ratio / (feel.jump_time * height_ratio)  # m/s
        self.gravity = self.jump_speed * time_ratio / feel.jump_time  # m/s²

    def launch_speed(self, height: float) -> float:
        """The launch speed in m/s at which a throw, which has no assists, rises `height` metres."""
        return math.sqrt(2 * self.gravity * max(height, 0))

    def launch_height(self, speed: float) -> float:
        """The metres that an upward speed rises with no assists: the inverse of `speed_for`."""
        return max(speed, 0) ** 2 / (2 * self.gravity)

    def max_jump_rise(self, speed: float) -> float:
        """The most metres that an upward speed can rise, with jump held."""
        slow = min(speed, _APEX_BAND * self.jump_speed)
        return (speed**2 - slow**2 + slow**2 / self._params.apex_gravity) / (2 * self.gravity)

    def advance(self, speed: float, *, jumping: bool, held: bool, max_fall_speed: float) -> tuple[float, float]:
        """The upward speed after one tick, and the metres risen in it."""
        speed = max(speed, -max_fall_speed)
        left, rise = TICK, 0.0
        for floor, scale in self._gravity_bands(jumping, held):
            floor = max(floor, -max_fall_speed)
            if speed > floor and left > 0:
                gravity = self.gravity * scale
                time = min(left, (speed - floor) / gravity)
                rise += (speed - gravity * time / 2) * time
                speed = speed - gravity * time if time == left else floor
                left -= time
        return speed, rise + speed * left

    def _gravity_bands(self, jumping: bool, held: bool) -> tuple[tuple[float, float], ...]:
        """Down to which speed each multiple of gravity holds."""
        feel, band = self._params, _APEX_BAND * self.jump_speed
        falling = (-math.inf, feel.fall_gravity)
        if jumping and held:
            light = feel.apex_gravity
            return (band, 1.0), (0.0, light), (-band, light * feel.fall_gravity), falling
        return (0.0, feel.release_gravity if jumping else 1.0), falling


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
