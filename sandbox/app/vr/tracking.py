"""What a headset and its controllers report in one frame, in OpenXR's axes: x right, y up, and z backwards."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from sandbox.state import Floats, Point


class Tracked(NamedTuple):
    place: Floats  # real metres
    turn: Floats  # a quaternion


class TrackedEye(NamedTuple):
    pose: Tracked
    low: Floats  # the tangents of the view's left and bottom edges
    high: Floats


class Controller(NamedTuple):
    grip: Tracked | None = None  # None while it is not tracked
    aim: Tracked | None = None
    closed: bool = False


@dataclass(frozen=True)
class Tracking:
    time: float  # s, at which the poses hold
    head: Tracked | None = None
    eyes: tuple[TrackedEye, ...] = ()  # none when there is nothing to draw for
    hands: tuple[Controller, Controller] = (Controller(), Controller())  # left and right
    move: Point = (0.0, 0.0)  # the stick that plays
    adjust: Point = (0.0, 0.0)  # the one that turns and scales
    pressed: frozenset[str] = frozenset()  # of jump, recentre, unroll and lean
