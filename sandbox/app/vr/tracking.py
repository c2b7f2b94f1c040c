"""What a headset and its controllers report in one frame, in OpenXR's axes: x right, y up, and z backwards."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from sandbox.state import FloatArray, Point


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
