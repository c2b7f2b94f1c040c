"""Where the camera looks. It eases by the tick, so that a screenshot shows just what the window did."""

from __future__ import annotations

import math

from sandbox.level.level_data import LevelData
from sandbox.level.params.builtin import CameraParams
from sandbox.state import TICK, PlayerState
from sandbox.util.maths import wrap

_MAX_LAG = 5.0  # m that the view may fall behind, so that no speed loses the player
_MAX_LOOK_AHEAD = 4.0  # m
_SOFT_ZONE_HEIGHT = 2.5  # m above the last footing within which the view rises only part of the way


class FollowCamera:
    def __init__(self, player: PlayerState) -> None:
        self.focus = player.at
        self._look_ahead = [0.0, 0.0]  # m
        self._ground_y = player.at[1]  # m

    def follow(self, player: PlayerState, camera: CameraParams, layout: LevelData) -> None:
        share = 1 - math.exp(-TICK / camera.lag) if camera.lag else 1.0
        x = self._follow_axis(0, player, camera, layout, share)
        y = (
            self._follow_axis(1, player, camera, layout, share)
            if layout.on_floor
            else self._follow_height(player, layout, share)
        )
        self.focus = x, y

    def _follow_axis(
        self, axis: int, player: PlayerState, camera: CameraParams, layout: LevelData, share: float
    ) -> float:
        place, period = player.at[axis], layout.periods[axis]
        lead = max(-_MAX_LOOK_AHEAD, min(_MAX_LOOK_AHEAD, player.controller_velocity[axis] * camera.look_ahead))
        self._look_ahead[axis] += (lead - self._look_ahead[axis]) * share / 2
        behind = _clamp_lag(wrap(place - self.focus[axis], period))
        return float(wrap(place - behind + (behind + self._look_ahead[axis]) * share, period))

    def _follow_height(self, player: PlayerState, layout: LevelData, share: float) -> float:
        y = player.at[1]
        # Following every jump in full is tiring to watch.
        self._ground_y = y if player.grounded or player.climbing else max(min(self._ground_y, y), y - _SOFT_ZONE_HEIGHT)
        aim = max(self._ground_y + 0.3 * (y - self._ground_y), layout.kill_y if layout.terrain else layout.bounds[1])
        return aim - _clamp_lag(aim - self.focus[1]) * (1 - share)


def _clamp_lag(distance: float) -> float:
    return max(-_MAX_LAG, min(_MAX_LAG, distance))
