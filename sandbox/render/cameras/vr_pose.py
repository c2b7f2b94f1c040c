"""Someone who stands in the bent world: a head and hands, in the room that they are really in."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sandbox.util.types import FloatArray


def axes_from_angles(yaw: float, pitch: float = 0.0) -> FloatArray:
    """Right, up and forward as columns, after turning by radians to the right and then up."""
    (cos, sin), (level, rise) = ((math.cos(each), math.sin(each)) for each in (yaw, pitch))
    return np.array([(cos, -sin * rise, sin * level), (0, level, rise), (-sin, -cos * rise, cos * level)])


class Pose(NamedTuple):
    """In the room: real metres right, up and ahead from where the head was when it was recentred."""

    position: FloatArray
    axes: FloatArray  # right, up and forward, as columns


class VrEye(NamedTuple):
    pose: Pose
    min_tangents: FloatArray  # the tangents of the view's left and bottom edges
    max_tangents: FloatArray


class VrHand(NamedTuple):
    pose: Pose  # forward is where it points
    closed: bool = False
    target: FloatArray | None = None  # the place in the room of what it would take, or is holding


@dataclass(frozen=True)
class VrPose:
    head: Pose
    yaw: float | None = None  # radians to the right that the room is turned in the world; None faces the player
    floor_height: float | None = None  # the flat height that they stand at; None is the spawn's
    eyes: tuple[VrEye, ...] = ()  # a headset's
    hands: tuple[VrHand, ...] = ()
    message: str = ""  # for the sign
