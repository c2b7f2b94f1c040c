"""The player's vertical motion in the air, integrated exactly so that a jump is as high as its parameters say."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from sandbox.level.params.builtin import PlayerParams
from sandbox.state import TICK
from sandbox.util.types import FloatArray

_APEX_BAND = 0.2  # a fraction of the launch speed; slower than this counts as near the apex
_ARC_END_DEPTH = 3.0  # m below the take-off at which `jump_arc` ends
_MAX_ARC_TICKS = 4000


class JumpPhysics:
    """The launch speed and gravity that give a jump its height and time, with an exact integrator for them."""

    def __init__(self, params: PlayerParams) -> None:
        self._params = params
        # Reduced gravity near the apex takes more time and height than full gravity would. These are the
        # two ratios; with both 1, the launch is the textbook 2h/t and gravity 2h/t².
        extra = 1 / params.apex_gravity - 1
        time_ratio, height_ratio = 1 + extra * _APEX_BAND, 1 + extra * _APEX_BAND**2
        self.jump_speed = 2 * params.jump_height * time_ratio / (params.jump_time * height_ratio)  # m/s
        self.gravity = self.jump_speed * time_ratio / params.jump_time  # m/s²

    def launch_speed(self, height: float) -> float:
        """Return the upward speed in m/s that rises `height` metres with no assists, as from a spring."""
        return math.sqrt(2 * self.gravity * max(height, 0))

    def launch_height(self, speed: float) -> float:
        """Return the metres that an upward speed rises with no assists: the inverse of `launch_speed`."""
        return max(speed, 0) ** 2 / (2 * self.gravity)

    def max_jump_rise(self, speed: float) -> float:
        """Return the metres that an upward speed rises with the jump button held."""
        slow = min(speed, _APEX_BAND * self.jump_speed)
        return (speed**2 - slow**2 + slow**2 / self._params.apex_gravity) / (2 * self.gravity)

    def advance(self, speed: float, *, jumping: bool, held: bool, max_fall_speed: float) -> tuple[float, float]:
        """Integrate one tick. Return the new upward speed in m/s, and the metres risen."""
        speed = max(speed, -max_fall_speed)
        time_left, rise = TICK, 0.0
        for min_speed, scale in self._gravity_bands(jumping, held):
            min_speed = max(min_speed, -max_fall_speed)
            if speed > min_speed and time_left > 0:
                gravity = self.gravity * scale
                time = min(time_left, (speed - min_speed) / gravity)
                rise += (speed - gravity * time / 2) * time
                speed = speed - gravity * time if time == time_left else min_speed
                time_left -= time
        return speed, rise + speed * time_left

    def _gravity_bands(self, jumping: bool, held: bool) -> tuple[tuple[float, float], ...]:
        """Return (minimum upward speed, gravity scale) pairs, from the fastest rise down to the fall."""
        params, band = self._params, _APEX_BAND * self.jump_speed
        falling = (-math.inf, params.fall_gravity)
        if jumping and held:
            apex_scale = params.apex_gravity
            return (band, 1.0), (0.0, apex_scale), (-band, apex_scale * params.fall_gravity), falling
        return (0.0, params.release_gravity if jumping else 1.0), falling


@lru_cache(maxsize=4)
def jump_arc(params: PlayerParams, held: bool) -> FloatArray:
    """Return the position of the feet at each tick of a jump through empty space, as a guide for laying out a level.

    The jump starts from (0, 0) at full run to the right, with the button `held` throughout or else tapped.
    """
    physics = JumpPhysics(params)
    speed, heights = physics.jump_speed, [0.0]
    while heights[-1] > -_ARC_END_DEPTH and len(heights) < _MAX_ARC_TICKS:
        holding = held or len(heights) == 1
        speed, rise = physics.advance(speed, jumping=True, held=holding, max_fall_speed=params.fall_speed)
        heights.append(heights[-1] + rise)
    return np.column_stack([np.arange(len(heights)) * TICK * params.run_speed, heights])
