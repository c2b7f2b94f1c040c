"""Where the room of a VR player is in the bent world. Nothing that the game does moves it."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import BendState, LocalAxes
from sandbox.render.cameras.camera import Camera, follow_look_at, frustum_half_size
from sandbox.render.cameras.vr_pose import Pose, VrPose, axes_from_angles
from sandbox.render.view import View
from sandbox.state import ExplorerState
from sandbox.util.types import FloatArray

_NEAR = 0.08  # real metres; a hand comes this close
_MAX_PITCH = 30.0  # degrees; a neck cannot look down as a camera can
_EXPLORER_PITCH = math.radians(-15)
_TABLETOP_DROP = 0.3  # real metres below the eyes that a toy world lies


def with_emulated_vr_pose(view: View) -> View:
    """A picture that asks to be seen from there needs no live head."""
    params = view.level.params
    if params.camera.mode == "side" or (view.vr_pose and (view.vr_pose.eyes or params.stereo.mode != "panorama")):
        return view
    if params.stereo.mode == "panorama":  # level, whatever an emulated head does
        return replace(
            view, vr_pose=VrPose(Pose(np.zeros(3), axes_from_angles(math.radians(params.camera.yaw))), yaw=0.0)
        )
    head = Pose(np.zeros(3), axes_from_angles(math.radians(params.camera.yaw), math.radians(params.camera.tilt)))
    return replace(view, vr_pose=VrPose(head)) if params.vr.emulate else view


def vr_floor_height(level: Level, presence: VrPose) -> float:
    return float(level.layout.to_3d(level.layout.spawn)[1]) if presence.floor_height is None else presence.floor_height


def vr_origin_position(level: Level, bending: BendState, floor: float) -> FloatArray:
    """The middle of a ring. A bend that has no middle is seen from where the following camera rests."""
    camera, vr = level.params.camera, level.params.vr
    if "viewer" in bending.bend.functions:
        eye = bending.viewer + (0, bending.axes_at((0, floor + camera.eye_height, 0)).origin[1], 0)
    else:
        height = 0 if bending.space and not bending.on_floor else floor + camera.aim_height
        gentle = level.with_values({"camera.pitch": _MAX_PITCH}) if camera.pitch > _MAX_PITCH else level
        eye = follow_look_at(gentle, bending, bending.axes_at((0, height, 0)))[0]
    return np.asarray(eye + (0, _TABLETOP_DROP * max(vr.scale - 1, 0) + vr.height * vr.scale, 0))


def bearing(eye: FloatArray, point: FloatArray) -> float:
    """Radians to the right of z."""
    return math.atan2(point[0] - eye[0], point[2] - eye[2])


def subject_elevation(stand: Camera) -> float:
    """Radians up from level to the player's figure; or for the explorer, to the ground ahead."""
    x, y, z = (stand.subject.origin - stand.eye) @ stand.axes
    return _EXPLORER_PITCH if stand.space else math.atan2(y, math.hypot(x, z))


def head_camera(level: Level, stand: Camera, presence: VrPose) -> Camera:
    """One that faces the player looks up or down to them as well."""
    return camera_at_pose(
        level,
        stand if presence.yaw is not None else stand.moved(np.zeros(3), axes_from_angles(0, subject_elevation(stand))),
        presence.head,
    )


def build_vr_origin(level: Level, presence: VrPose, bending: BendState, subject: LocalAxes, aspect: float) -> Camera:
    eye = vr_origin_position(level, bending, vr_floor_height(level, presence))
    spread = frustum_half_size(level.params.camera.field_of_view, aspect)
    right, up, forward = axes_from_angles(bearing(eye, subject.origin) if presence.yaw is None else presence.yaw).T
    return _with_vr_scale(level, Camera(eye, right, up, forward, spread, subject))


def build_explorer_vr_origin(level: Level, presence: VrPose, viewpoint: ExplorerState, camera: Camera) -> Camera:
    """It goes where the explorer does. On foot it stays upright, so that only the head looks up and down."""
    upright = (
        viewpoint.orientation.T @ axes_from_angles(viewpoint.heading)
        if level.params.explorer.mode == "walk"
        else np.eye(3)
    )
    rise = upright[:, 1] * level.params.vr.height * level.params.vr.scale
    return _with_vr_scale(level, camera.moved(rise, upright @ axes_from_angles(presence.yaw or 0)))


def _with_vr_scale(level: Level, camera: Camera) -> Camera:
    return replace(
        camera, near=_NEAR * level.params.vr.scale, from_play_space=np.diag([*[level.params.vr.scale] * 3, 1])
    )


def camera_at_pose(level: Level, stand: Camera, pose: Pose) -> Camera:
    return stand.moved(pose.position * level.params.vr.scale, pose.axes)
