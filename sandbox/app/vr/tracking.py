"""What a headset and its controllers report in one frame, in OpenXR's axes: x right, y up, and z backwards.

The player's real room, and how it lies in the bent world. It changes only when they ask.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sandbox.level.geometry.quaternions import quaternion_to_matrix
from sandbox.render.cameras.vr_pose import Pose, axes_from_angles
from sandbox.util.types import FloatArray, Point


class TrackedPose(NamedTuple):
    position: FloatArray  # real metres
    orientation: FloatArray  # a quaternion


class TrackedEye(NamedTuple):
    pose: TrackedPose
    low: FloatArray  # the tangents of the view's left and bottom edges
    high: FloatArray


class ControllerState(NamedTuple):
    grip: TrackedPose | None = None  # None while it is not tracked
    aim: TrackedPose | None = None
    grabbing: bool = False


@dataclass(frozen=True)
class TrackingState:
    time: float  # s, at which the poses hold
    head: TrackedPose | None = None
    eyes: tuple[TrackedEye, ...] = ()  # none when there is nothing to draw for
    hands: tuple[ControllerState, ControllerState] = (ControllerState(), ControllerState())  # left and right
    move: Point = (0.0, 0.0)  # the stick that plays
    adjust: Point = (0.0, 0.0)  # the one that turns and scales
    pressed: frozenset[str] = frozenset()  # of jump, recentre, unroll and lean


FLIP_Z = np.diag([1.0, 1, -1])  # between OpenXR's axes and ours, either way


class PlaySpace:
    def __init__(self) -> None:
        self.yaw = 0.0  # as in a Presence
        self.floor: float | None = None
        self._origin = np.zeros(3)  # in OpenXR's axes
        self._last_bearing: tuple[bool, float] | None = None

    def pose(self, tracked: TrackedPose) -> Pose:
        return Pose(
            FLIP_Z @ (tracked.position - self._origin), FLIP_Z @ quaternion_to_matrix(tracked.orientation) @ FLIP_Z
        )

    def recentre(self, head: TrackedPose, bearing: float) -> None:
        """The head comes to the middle, and faces that way in the world."""
        self._origin = head.position
        self.yaw = bearing - yaw_of(self.pose(head).axes)

    def snap_turn(self, head: TrackedPose, radians: float) -> None:
        """About the head, which would otherwise be swung sideways as well."""
        self._origin = head.position - FLIP_Z @ axes_from_angles(-radians) @ self.pose(head).position
        self.yaw += radians

    def keep_bearing(self, closed: bool, bearing: float) -> None:
        """A ring unrolls about the player's figure, which turns the bent world at once. The room turns with it."""
        if self._last_bearing and self._last_bearing[0] != closed:
            self.yaw += bearing - self._last_bearing[1]
        self._last_bearing = closed, bearing


def yaw_of(axes: FloatArray) -> float:
    """Radians to the right. It goes by the ears as well, so that it holds for a head that looks straight down."""
    return math.atan2(axes[0, 2] - axes[2, 0], axes[2, 2] + axes[0, 0])
