"""The player's real room, and how it lies in the bent world. It changes only when they ask."""

from __future__ import annotations

import math

import numpy as np

from sandbox.app.vr.tracking import Tracked
from sandbox.level.turns import matrix_of
from sandbox.render.presence import Pose, facing
from sandbox.state import Floats

FLIP = np.diag([1.0, 1, -1])  # between OpenXR's axes and ours, either way


class Room:
    def __init__(self) -> None:
        self.turn = 0.0  # as in a Presence
        self.floor: float | None = None
        self._origin = np.zeros(3)  # in OpenXR's axes
        self._survey: tuple[bool, float] | None = None

    def pose(self, tracked: Tracked) -> Pose:
        return Pose(FLIP @ (tracked.place - self._origin), FLIP @ matrix_of(tracked.turn) @ FLIP)

    def recentre(self, head: Tracked, bearing: float) -> None:
        """The head comes to the middle, and faces that way in the world."""
        self._origin = head.place
        self.turn = bearing - yaw_of(self.pose(head).axes)

    def snap(self, head: Tracked, radians: float) -> None:
        """About the head, which would otherwise be swung sideways as well."""
        self._origin = head.place - FLIP @ facing(-radians) @ self.pose(head).at
        self.turn += radians

    def keep_bearing(self, closed: bool, bearing: float) -> None:
        """A ring unrolls about the player's figure, which turns the bent world at once. The room turns with it."""
        if self._survey and self._survey[0] != closed:
            self.turn += bearing - self._survey[1]
        self._survey = closed, bearing


def yaw_of(axes: Floats) -> float:
    """Radians to the right. It goes by the ears as well, so that it holds for a head that looks straight down."""
    return math.atan2(axes[0, 2] - axes[2, 0], axes[2, 2] + axes[0, 0])
