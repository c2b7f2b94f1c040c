"""The VR user's head, eyes and hands, in play-space coordinates."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sandbox.util.types import FloatArray


def axes_from_angles(yaw: float, pitch: float = 0.0) -> FloatArray:
    """Return right, up and forward as columns, after yawing to the right and then pitching up, in radians."""
    (cos, sin), (cos_pitch, sin_pitch) = ((math.cos(each), math.sin(each)) for each in (yaw, pitch))
    return np.array(
        [(cos, -sin * sin_pitch, sin * cos_pitch), (0, cos_pitch, sin_pitch), (-sin, -cos * sin_pitch, cos * cos_pitch)]
    )


class Pose(NamedTuple):
    """A position and orientation in play space: real metres right, up and ahead of the recentred head."""

    position: FloatArray
    axes: FloatArray  # right, up and forward, as columns


class VrEye(NamedTuple):
    """One eye of a headset, with its asymmetric field of view."""

    pose: Pose
    min_tangents: FloatArray  # of the angles to the view's left and bottom edges
    max_tangents: FloatArray  # and to its right and top edges


class VrHand(NamedTuple):
    """One hand, as the renderer draws it."""

    pose: Pose  # forward is where it points
    closed: bool = False
    target: FloatArray | None = None  # the play-space position of the object that it holds or would grab


@dataclass(frozen=True)
class VrPose:
    """The VR user's state for one frame, from a headset or emulated."""

    head: Pose
    yaw: float | None = None  # of the play space in the world, in radians to the right; None faces the player
    floor_height: float | None = None  # the flat height that the user stands at; None is the spawn's
    eyes: tuple[VrEye, ...] = ()  # empty without a headset
    hands: tuple[VrHand, ...] = ()
    message: str = ""  # shown on the VR HUD
