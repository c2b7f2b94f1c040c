"""Where the camera looks. It eases by the tick, so that a screenshot shows just what the window did."""

from __future__ import annotations

import math

from sandbox.level.layout import Layout
from sandbox.level.params import CameraParams
from sandbox.state import TICK, PlayerState, wrapped

_LEASH = 5.0  # m that the view may fall behind, so that no speed loses the player
_MOST_LEAD = 4.0  # m
_HOP = 2.5  # m above the last footing within which the view rises only part of the way


class Focus:
    def __init__(self, player: PlayerState) -> None:
        self.at = player.at
        self._leads = [0.0, 0.0]  # m
        self._footing = player.at[1]  # m

    def follow(self, player: PlayerState, camera: CameraParams, layout: Layout) -> None:
        share = 1 - math.exp(-TICK / camera.lag) if camera.lag else 1.0
        x = self._along(0, player, camera, layout, share)
        y = self._along(1, player, camera, layout, share) if layout.on_floor else self._up(player, layout, share)
        self.at = x, y

    def _along(self, axis: int, player: PlayerState, camera: CameraParams, layout: Layout, share: float) -> float:
        place, period = player.at[axis], layout.periods[axis]
        lead = max(-_MOST_LEAD, min(_MOST_LEAD, player.controller_velocity[axis] * camera.look_ahead))
        self._leads[axis] += (lead - self._leads[axis]) * share / 2
        behind = _within_leash(wrapped(place - self.at[axis], period))
        return float(wrapped(place - behind + (behind + self._leads[axis]) * share, period))

    def _up(self, player: PlayerState, layout: Layout, share: float) -> float:
        y = player.at[1]
        # Following every jump in full is tiring to watch.
        self._footing = y if player.grounded or player.climbing else max(min(self._footing, y), y - _HOP)
        aim = max(self._footing + 0.3 * (y - self._footing), layout.kill_y if layout.terrain else layout.bounds[1])
        return aim - _within_leash(aim - self.at[1]) * (1 - share)


def _within_leash(distance: float) -> float:
    return max(-_LEASH, min(_LEASH, distance))
