"""Positions the VR play space in the bent world. Nothing that happens in the game moves it.

The origin is held as a `Camera`, from which the head and eye cameras are offset.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import BendState, LocalAxes
from sandbox.render.cameras.camera import Camera, follow_look_at, frustum_half_size
from sandbox.render.cameras.vr_pose import Pose, VrPose, axes_from_angles
from sandbox.state import ExplorerState
from sandbox.util.types import FloatArray

_NEAR_PLANE = 0.08  # real metres; close enough not to clip a hand that is held up to the face
_MAX_PITCH = 30.0  # degrees; looking down further strains the neck
_EXPLORER_PITCH = math.radians(-15)
_TABLETOP_DROP = 0.3  # real metres from the eyes down to a miniature world


def vr_floor_height(level: Level, vr_pose: VrPose) -> float:
    """Return the flat height that the VR user stands at, which by default is the spawn's."""
    return float(level.layout.to_3d(level.layout.spawn)[1]) if vr_pose.floor_height is None else vr_pose.floor_height


def vr_origin_position(level: Level, bend_state: BendState, floor_height: float) -> FloatArray:
    """Return the bend's `viewer()` position, such as a ring's centre, or else where the follow camera rests."""
    camera, vr = level.params.camera, level.params.vr
    if "viewer" in bend_state.bend.functions:
        eye = bend_state.viewer + (0, bend_state.axes_at((0, floor_height + camera.eye_height, 0)).origin[1], 0)
    else:
        height = 0 if bend_state.space and not bend_state.on_floor else floor_height + camera.aim_height
        limited = level.with_values({"camera.pitch": _MAX_PITCH}) if camera.pitch > _MAX_PITCH else level
        eye = follow_look_at(limited, bend_state, bend_state.axes_at((0, height, 0)))[0]
    return np.asarray(eye + (0, _TABLETOP_DROP * max(vr.scale - 1, 0) + vr.height * vr.scale, 0))


def bearing(eye: FloatArray, point: FloatArray) -> float:
    """Return the yaw from `eye` to `point`, in radians to the right of +z."""
    return math.atan2(point[0] - eye[0], point[2] - eye[2])


def subject_elevation(vr_origin: Camera) -> float:
    """Return the pitch in radians from the VR origin to the player, or for the explorer to the ground ahead."""
    x, y, z = (vr_origin.subject.origin - vr_origin.eye) @ vr_origin.axes
    return _EXPLORER_PITCH if vr_origin.space else math.atan2(y, math.hypot(x, z))


def head_camera(level: Level, vr_origin: Camera, vr_pose: VrPose) -> Camera:
    """Build the camera at the head. An origin that turns to face the player also pitches towards them."""
    return camera_at_pose(
        level,
        vr_origin
        if vr_pose.yaw is not None
        else vr_origin.moved(np.zeros(3), axes_from_angles(0, subject_elevation(vr_origin))),
        vr_pose.head,
    )


def build_vr_origin(level: Level, vr_pose: VrPose, bend_state: BendState, subject: LocalAxes, aspect: float) -> Camera:
    eye = vr_origin_position(level, bend_state, vr_floor_height(level, vr_pose))
    half_size = frustum_half_size(level.params.camera.field_of_view, aspect)
    right, up, forward = axes_from_angles(bearing(eye, subject.origin) if vr_pose.yaw is None else vr_pose.yaw).T
    return _with_vr_scale(level, Camera(eye, right, up, forward, half_size, subject))


def build_explorer_vr_origin(level: Level, vr_pose: VrPose, viewpoint: ExplorerState, camera: Camera) -> Camera:
    """Build an origin that moves with the explorer. On foot it stays upright, so that only the head pitches."""
    upright = (
        viewpoint.orientation.T @ axes_from_angles(viewpoint.heading)
        if level.params.explorer.mode == "walk"
        else np.eye(3)
    )
    rise = upright[:, 1] * level.params.vr.height * level.params.vr.scale
    return _with_vr_scale(level, camera.moved(rise, upright @ axes_from_angles(vr_pose.yaw or 0)))


def _with_vr_scale(level: Level, camera: Camera) -> Camera:
    return replace(
        camera, near=_NEAR_PLANE * level.params.vr.scale, from_play_space=np.diag([*[level.params.vr.scale] * 3, 1])
    )


def camera_at_pose(level: Level, vr_origin: Camera, pose: Pose) -> Camera:
    """Build the camera at a pose in the play space."""
    return vr_origin.moved(pose.position * level.params.vr.scale, pose.axes)
