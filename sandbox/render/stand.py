"""Where the room of a VR player is in the bent world. Nothing that the game does moves it."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sandbox.level.loading import Level
from sandbox.render.bending import Axes, Bending
from sandbox.render.camera import Camera, follow_from, spread_of
from sandbox.render.presence import Pose, Presence, facing
from sandbox.render.view import View
from sandbox.state import Floats, Viewpoint

_NEAR = 0.08  # real metres; a hand comes this close
_STEEPEST = 30.0  # degrees; a neck cannot look down as a camera can
_EXPLORERS_GLANCE = math.radians(-15)
_TABLE = 0.3  # real metres below the eyes that a toy world lies


def with_presence(view: View) -> View:
    """A picture that asks to be seen from there needs no live head."""
    params = view.level.params
    if params.camera.mode == "side" or (view.presence and (view.presence.eyes or params.stereo.mode != "panorama")):
        return view
    if params.stereo.mode == "panorama":  # level, whatever an emulated head does
        return replace(view, presence=Presence(Pose(np.zeros(3), facing(math.radians(params.camera.yaw))), turn=0.0))
    head = Pose(np.zeros(3), facing(math.radians(params.camera.yaw), math.radians(params.camera.tilt)))
    return replace(view, presence=Presence(head)) if params.vr.emulate else view


def floor_of(level: Level, presence: Presence) -> float:
    return float(level.layout.in_space(level.layout.spawn)[1]) if presence.floor is None else presence.floor


def standpoint(level: Level, bending: Bending, floor: float) -> Floats:
    """The middle of a ring. A bend that has no middle is seen from where the following camera rests."""
    camera, vr = level.params.camera, level.params.vr
    if "viewer" in bending.bend.functions:
        eye = bending.viewer + (0, bending.axes((0, floor + camera.eye_height, 0)).origin[1], 0)
    else:
        height = 0 if bending.space and not bending.on_floor else floor + camera.aim_height
        gentle = level.with_values({"camera.pitch": _STEEPEST}) if camera.pitch > _STEEPEST else level
        eye = follow_from(gentle, bending, bending.axes((0, height, 0)))[0]
    return np.asarray(eye + (0, _TABLE * max(vr.scale - 1, 0) + vr.height * vr.scale, 0))


def bearing(eye: Floats, point: Floats) -> float:
    """Radians to the right of z."""
    return math.atan2(point[0] - eye[0], point[2] - eye[2])


def elevation(stand: Camera) -> float:
    """Radians up from level to the player's figure; or for the explorer, to the ground ahead."""
    x, y, z = (stand.subject.origin - stand.eye) @ stand.axes
    return _EXPLORERS_GLANCE if stand.space else math.atan2(y, math.hypot(x, z))


def head_camera(level: Level, stand: Camera, presence: Presence) -> Camera:
    """One that faces the player looks up or down to them as well."""
    return seen_from(
        level,
        stand if presence.turn is not None else stand.stepped(np.zeros(3), facing(0, elevation(stand))),
        presence.head,
    )


def place_stand(level: Level, presence: Presence, bending: Bending, subject: Axes, aspect: float) -> Camera:
    eye = standpoint(level, bending, floor_of(level, presence))
    spread = spread_of(level.params.camera.field_of_view, aspect)
    right, up, forward = facing(bearing(eye, subject.origin) if presence.turn is None else presence.turn).T
    return _as_stand(level, Camera(eye, right, up, forward, spread, subject))


def explorers_stand(level: Level, presence: Presence, viewpoint: Viewpoint, camera: Camera) -> Camera:
    """It goes where the explorer does. On foot it stays upright, so that only the head looks up and down."""
    upright = viewpoint.facing.T @ facing(viewpoint.heading) if level.params.explorer.mode == "walk" else np.eye(3)
    rise = upright[:, 1] * level.params.vr.height * level.params.vr.scale
    return _as_stand(level, camera.stepped(rise, upright @ facing(presence.turn or 0)))


def _as_stand(level: Level, camera: Camera) -> Camera:
    return replace(camera, near=_NEAR * level.params.vr.scale, from_room=np.diag([*[level.params.vr.scale] * 3, 1]))


def seen_from(level: Level, stand: Camera, pose: Pose) -> Camera:
    return stand.stepped(pose.at * level.params.vr.scale, pose.axes)
