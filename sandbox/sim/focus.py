"""Where the camera looks. It eases by the tick, so that a screenshot shows just what the window did."""

from __future__ import annotations

import math

from sandbox.level.layout import Layout
from sandbox.level.params import CameraParams
from sandbox.state import TICK, PlayerState, Point, wrapped

_LEASH = 5.0  # m that the view may fall behind, so that no speed loses the player
_MOST_LEAD = 4.0  # m
_HOP = 2.5  # m above the last footing within which the view rises only part of the way


class Focus:
    def __init__(self, player: PlayerState) -> None:
        self.at = player.at
        self._lead = 0.0  # m
        self._footing = player.at[1]  # m

    def follow(self, player: PlayerState, camera: CameraParams, layout: Layout) -> Point:
        (x, y), (focus_x, focus_y) = player.at, self.at
        share = 1 - math.exp(-TICK / camera.lag) if camera.lag else 1.0
        lead = max(-_MOST_LEAD, min(_MOST_LEAD, player.velocity[0] * camera.look_ahead))
        self._lead += (lead - self._lead) * share / 2
        # Following every jump in full is tiring to watch.
        self._footing = y if player.grounded or player.climbing else max(min(self._footing, y), y - _HOP)
        aim_y = max(self._footing + 0.3 * (y - self._footing), layout.bounds[1])
        behind = _within_leash(wrapped(x - focus_x, layout.period))
        below = _within_leash(aim_y - focus_y)
        focus_x = x - behind + (behind + self._lead) * share
        self.at = wrapped(focus_x, layout.period), aim_y - below * (1 - share)
        return self.at


def _within_leash(distance: float) -> float:
    return max(-_LEASH, min(_LEASH, distance))
