"""The cameras. Each is placed from the bend's local axes, so none shows a change of anchor."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import BendState, LocalAxes
from sandbox.render.geometry.vectors import cross, normalize
from sandbox.state import Snapshot
from sandbox.util.types import BoolArray, FloatArray

_NEAR, _FAR = 0.2, 12000.0  # m
_NEAR_INSIDE = 0.05  # m from the eye, and from its antipode
_MAX_RING_DISTANCE = 1.4  # radii back from the play plane; the far side of a ring is at 2
_RIM_VIEW_RADIUS = 2.75  # radii from the middle of the picture to its corner; the rim is at 2
_MIN_DISTANCE = 5.0  # m
_SIDE_DEPTH = 500.0  # m in front of the play plane
_SIDE_MARGIN = 1.08


@dataclass(frozen=True)
class Camera:
    eye: FloatArray
    right: FloatArray
    up: FloatArray
    forward: FloatArray
    half_size: tuple[float, float]  # half the view's width and height: at 1 m away, or in metres if `parallel`
    subject: LocalAxes  # what it is about, which the sun and its shadows follow
    orthographic: bool = False
    space: CurvedSpace | None = None  # if it is inside one; it then takes that space's points
    curved_view: FloatArray | None = None  # and this is the motion that brings them to it
    lens_shift: tuple[float, float] = (0.0, 0.0)  # of the view's middle from straight ahead, as `spread` is measured
    near: float = _NEAR  # m
    from_play_space: FloatArray | None = None  # from a VR player's room to its own axes

    @property
    def axes(self) -> FloatArray:
        return np.column_stack([self.right, self.up, self.forward])

    @cached_property
    def projection(self) -> FloatArray:
        """From its own axes to the screen. `forward` becoming +w is the one flip from our left-handed axes."""
        x, y, ahead, one = np.eye(4)
        x, y = (
            (x - self.lens_shift[0] * ahead) / self.half_size[0],
            (y - self.lens_shift[1] * ahead) / self.half_size[1],
        )
        if self.curved_view is not None:  # depth goes by -cot(distance), which rises all the way to the antipode
            return np.array([x, y, -_NEAR_INSIDE * one, ahead])
        if self.orthographic:
            return np.array([x, y, ahead / _SIDE_DEPTH - one, one])
        return np.array([x, y, (ahead * (_FAR + self.near) - one * 2 * _FAR * self.near) / (_FAR - self.near), ahead])

    @cached_property
    def view_projection(self) -> FloatArray:
        """From bent metres to the screen."""
        return self.projection @ (_view_matrix(self.eye, self.axes) if self.curved_view is None else self.curved_view)

    def moved(self, step: ArrayLike, axes: FloatArray | None = None) -> Camera:
        """Moved by metres and then turned, both in its own axes."""
        step, axes = np.asarray(step, np.float64), np.eye(3) if axes is None else axes
        eye, into_eye, (right, up, forward) = self.eye + self.axes @ step, None, (self.axes @ axes).T
        if self.space and self.curved_view is not None:
            into_eye = _view_matrix(np.zeros(3), axes) @ self.space.translation(-step) @ self.curved_view
            eye = self.space.to_conformal(self.space.inverse(into_eye)[:, 3])
        from_room = None if self.from_play_space is None else _view_matrix(step, axes) @ self.from_play_space
        return replace(
            self, eye=eye, right=right, up=up, forward=forward, curved_view=into_eye, from_play_space=from_room
        )

    def spheres_visible(self, balls: FloatArray) -> BoolArray:
        """From inside: whether any of each ball may be in view. A row is a point of the space, and a radius."""
        assert self.space is not None
        assert self.curved_view is not None
        seen = balls[:, :4] @ self.curved_view.T
        radii = balls[:, 4:].clip(0, self.space.radius * math.pi / 2 if self.space.sign > 0 else None)
        sides = np.array([-1, 1])[:, None, None]
        edges = self.lens_shift + sides * self.half_size
        beyond = sides * (seen[:, :2] - edges * seen[:, 2:3]) / np.hypot(1, edges)
        return np.asarray(~(beyond > self.space.sin(radii)).any((0, 2)))

    @property
    def distance(self) -> float:
        """Metres from the eye to the subject."""
        return math.dist(self.subject.origin, self.eye)

    def depth_at_focus(self, focus: float) -> tuple[float, float]:
        """The depth buffer holds this first number at `focus` metres ahead, and rises by the second to infinity."""
        spread = _FAR / (_FAR - self.near)
        return spread * (1 - self.near / focus), spread * self.near / focus

    def project(self, bent: FloatArray, size: tuple[float, float]) -> FloatArray:
        """Pixels from the top left; NaN for points behind the eye."""
        matrix = self.view_projection
        clip = self.space.from_conformal(bent) @ matrix.T if self.space else bent @ matrix[:, :3].T + matrix[:, 3]
        depth = np.where(clip[..., 3:] > _NEAR, clip[..., 3:], np.nan)
        return np.asarray((clip[..., :2] / depth * (0.5, -0.5) + 0.5) * size)


def _view_matrix(origin: FloatArray, axes: FloatArray) -> FloatArray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes.T, -origin @ axes
    return matrix


def build_camera(level: Level, snapshot: Snapshot, bending: BendState, anchor: FloatArray, aspect: float) -> Camera:
    camera = level.params.camera
    if camera.mode == "side":
        return _side_camera(level, bending, anchor, side_view_rect(level, snapshot, aspect))
    subject = camera_subject(level, snapshot, bending, anchor)
    eye, target = _LOOK_AT_BY_MODE[camera.mode](level, bending, subject)
    ahead = target - eye
    x, y, z = (float(ahead @ axis) for axis in (subject.right, subject.up, subject.forward))
    yaw = math.atan2(x, z) + math.radians(camera.yaw)
    pitch = math.atan2(y, math.hypot(x, z)) + math.radians(camera.tilt)
    forward = direction_from_angles(subject, yaw, max(-1.57, min(1.57, pitch)))
    right = direction_from_angles(subject, yaw + math.pi / 2, 0)
    return Camera(eye, right, cross(forward, right), forward, frustum_half_size(camera.field_of_view, aspect), subject)


def camera_subject(level: Level, snapshot: Snapshot, bending: BendState, anchor: FloatArray) -> LocalAxes:
    focus = bending.relative_to_anchor(level.layout.to_3d(snapshot.focus), anchor)
    return bending.axes_at(focus + (0, level.params.camera.aim_height, 0))


def frustum_half_size(field_of_view: float, aspect: float) -> tuple[float, float]:
    half_height = math.tan(math.radians(field_of_view) / 2) / math.hypot(aspect, 1)
    return half_height * aspect, half_height


def direction_from_angles(axes: LocalAxes, yaw: float, pitch: float) -> FloatArray:
    """Radians to the right of straight on, and up."""
    level = axes.forward * math.cos(yaw) + axes.right * math.sin(yaw)
    return level * math.cos(pitch) + axes.up * math.sin(pitch)


def follow_look_at(level: Level, bending: BendState, subject: LocalAxes) -> tuple[FloatArray, FloatArray]:
    camera = level.params.camera
    pitch, distance = math.radians(camera.pitch), camera.distance * subject.scale
    if camera.stay_inside and "viewer" in bending.bend.functions and bending.viewer[2] < 0 and bending.amount:
        room = _MAX_RING_DISTANCE * float(np.linalg.norm(bending.viewer)) / bending.amount / math.cos(pitch)
        distance = min(distance, max(room, _MIN_DISTANCE * subject.scale))
    if camera.show_rim and bending.full_space and bending.full_space.sign < 0:
        whole = _RIM_VIEW_RADIUS * bending.full_space.radius / math.tan(math.radians(camera.field_of_view) / 2)
        distance += max(whole - distance, 0) * bending.amount**2
    return subject.origin - distance * direction_from_angles(subject, 0, -pitch), subject.origin


def _centre_look_at(level: Level, bending: BendState, subject: LocalAxes) -> tuple[FloatArray, FloatArray]:
    """The head stays level, as a person's does; it only turns to face the player."""
    feet = (
        -level.params.camera.aim_height
        if bending.space and not bending.on_floor
        else level.layout.to_3d(level.layout.spawn)[1]
    )
    height = bending.axes_at((0, feet + level.params.camera.eye_height, 0)).origin[1]
    eye = _viewer_position(bending, subject) + (0, height, 0)
    toward = subject.origin - eye
    return eye, eye + normalize(toward - subject.up * (toward @ subject.up), subject.forward)


def _orbit_look_at(level: Level, bending: BendState, subject: LocalAxes) -> tuple[FloatArray, FloatArray]:
    camera, (_, bottom, _, top) = level.params.camera, level.layout.bounds_around((0, 0))
    height = 0 if level.layout.on_floor else bottom + 0.3 * min(top - bottom, 30)
    reach = min(bending.bent_half_width, 200 if bending.bend.fixed_anchor else max(level.layout.width / 2, 32))
    if bending.space:  # the anchor is at the player's height, and half of a sphere fills the view
        height, reach = 0, reach / (2 if bending.space.sign > 0 else 1)
    line = np.linspace((-reach, height, 0), (reach, height, 0), 33)
    answers = bending.evaluate(line, 1.0)  # framed for the bent level, since a flat one would leave the player a speck
    bent = answers.bent[answers.shown][:-1] if answers.shown.sum() > 2 else subject.origin[None]
    radius = float(np.linalg.norm(bent - bent.mean(0), axis=1).max()) + 4 * subject.scale
    current = bending.evaluate(line[:-1])
    middle = current.bent[current.shown].mean(0) if current.shown.any() else subject.origin
    middle = subject.origin + (middle - subject.origin) * bending.amount
    distance = 1.45 * radius / math.sin(math.radians(camera.field_of_view) / 2) / camera.zoom
    away = direction_from_angles(subject, math.radians(camera.orbit_angle), -math.radians(camera.orbit_pitch))
    return middle - distance * away, middle


def _viewer_position(bending: BendState, subject: LocalAxes) -> FloatArray:
    """Where the viewer stands. An unrolled level has no centre, so the viewer keeps opposite the player."""
    if bending.stationary:
        return bending.viewer
    x, y, z = bending.viewer
    foot = subject.origin - subject.up * subject.origin[1]
    return np.asarray(foot + subject.right * x + subject.up * y + subject.forward * z)


def _side_camera(level: Level, bending: BendState, anchor: FloatArray, frame: tuple[float, ...]) -> Camera:
    """Square on to the plane of play: for a floor level, from above."""
    layout, (x, y, half_width, half_height) = level.layout, frame
    subject = bending.axes_at(layout.to_3d((x, y)) - anchor)
    right, up = layout.to_3d(np.eye(2))
    forward = cross(right, up)
    return Camera(
        subject.origin - _SIDE_DEPTH * forward,
        right,
        up,
        forward,
        (half_width, half_height),
        subject,
        orthographic=True,
    )


def side_view_rect(level: Level, snapshot: Snapshot, aspect: float) -> tuple[float, float, float, float]:
    """The centre of the side view, and half its width and height, in metres."""
    camera = level.params.camera
    left, bottom, right, top = snapshot.framing or level.layout.bounds_around(snapshot.focus)
    half_height = max((right - left) / aspect, top - bottom + 4) / 2 * _SIDE_MARGIN / camera.zoom
    return ((left + right) / 2 + camera.pan_x, (bottom + top) / 2 + camera.pan_y, half_height * aspect, half_height)


_LOOK_AT_BY_MODE: dict[str, Callable[[Level, BendState, LocalAxes], tuple[FloatArray, FloatArray]]] = {
    "follow": follow_look_at,
    "centre": _centre_look_at,
    "orbit": _orbit_look_at,
}
