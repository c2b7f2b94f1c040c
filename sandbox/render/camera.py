"""The cameras. Each is placed from the bend's local axes, so none shows a change of anchor."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.loading import Level
from sandbox.level.space import Space
from sandbox.render.bending import Axes, Bending
from sandbox.render.vectors import cross, unit
from sandbox.state import Flags, Floats, Snapshot

_NEAR, _FAR = 0.2, 12000.0  # m
_NEAR_INSIDE = 0.05  # m from the eye, and from its antipode
_INSIDE = 1.4  # radii back from the play plane; the far side of a ring is at 2
_RIM = 2.75  # radii from the middle of the picture to its corner; the rim is at 2
_CLOSEST = 5.0  # m
_SIDE_DEPTH = 500.0  # m in front of the play plane
_SIDE_MARGIN = 1.08


@dataclass(frozen=True)
class Camera:
    eye: Floats
    right: Floats
    up: Floats
    forward: Floats
    spread: tuple[float, float]  # half the view's width and height: at 1 m away, or in metres if `parallel`
    subject: Axes  # what it is about, which the sun and its shadows follow
    parallel: bool = False
    space: Space | None = None  # if it is inside one; it then takes that space's points
    into_eye: Floats | None = None  # and this is the motion that brings them to it
    shift: tuple[float, float] = (0.0, 0.0)  # of the view's middle from straight ahead, as `spread` is measured
    near: float = _NEAR  # m
    from_room: Floats | None = None  # from a VR player's room to its own axes

    @property
    def axes(self) -> Floats:
        return np.column_stack([self.right, self.up, self.forward])

    @cached_property
    def projection(self) -> Floats:
        """From its own axes to the screen. `forward` becoming +w is the one flip from our left-handed axes."""
        x, y, ahead, one = np.eye(4)
        x, y = (x - self.shift[0] * ahead) / self.spread[0], (y - self.shift[1] * ahead) / self.spread[1]
        if self.into_eye is not None:  # depth goes by -cot(distance), which rises all the way to the antipode
            return np.array([x, y, -_NEAR_INSIDE * one, ahead])
        if self.parallel:
            return np.array([x, y, ahead / _SIDE_DEPTH - one, one])
        return np.array([x, y, (ahead * (_FAR + self.near) - one * 2 * _FAR * self.near) / (_FAR - self.near), ahead])

    @cached_property
    def view_projection(self) -> Floats:
        """From bent metres to the screen."""
        return self.projection @ (_into(self.eye, self.axes) if self.into_eye is None else self.into_eye)

    def stepped(self, step: ArrayLike, axes: Floats | None = None) -> Camera:
        """Moved by metres and then turned, both in its own axes."""
        step, axes = np.asarray(step, np.float64), np.eye(3) if axes is None else axes
        eye, into_eye, (right, up, forward) = self.eye + self.axes @ step, None, (self.axes @ axes).T
        if self.space and self.into_eye is not None:
            into_eye = _into(np.zeros(3), axes) @ self.space.shift(-step) @ self.into_eye
            eye = self.space.mapped(self.space.inverse(into_eye)[:, 3])
        from_room = None if self.from_room is None else _into(step, axes) @ self.from_room
        return replace(self, eye=eye, right=right, up=up, forward=forward, into_eye=into_eye, from_room=from_room)

    def sees_balls(self, balls: Floats) -> Flags:
        """From inside: whether any of each ball may be in view. A row is a point of the space, and a radius."""
        assert self.space is not None
        assert self.into_eye is not None
        seen = balls[:, :4] @ self.into_eye.T
        radii = balls[:, 4:].clip(0, self.space.radius * math.pi / 2 if self.space.sign > 0 else None)
        sides = np.array([-1, 1])[:, None, None]
        edges = self.shift + sides * self.spread
        beyond = sides * (seen[:, :2] - edges * seen[:, 2:3]) / np.hypot(1, edges)
        return np.asarray(~(beyond > self.space.sin(radii)).any((0, 2)))

    @property
    def distance(self) -> float:
        """Metres from the eye to the subject."""
        return math.dist(self.subject.origin, self.eye)

    def depth_scale(self, focus: float) -> tuple[float, float]:
        """The depth buffer holds this first number at `focus` metres ahead, and rises by the second to infinity."""
        spread = _FAR / (_FAR - self.near)
        return spread * (1 - self.near / focus), spread * self.near / focus

    def project(self, bent: Floats, size: tuple[float, float]) -> Floats:
        """Pixels from the top left; NaN for points behind the eye."""
        matrix = self.view_projection
        clip = self.space.unmapped(bent) @ matrix.T if self.space else bent @ matrix[:, :3].T + matrix[:, 3]
        depth = np.where(clip[..., 3:] > _NEAR, clip[..., 3:], np.nan)
        return np.asarray((clip[..., :2] / depth * (0.5, -0.5) + 0.5) * size)


def _into(origin: Floats, axes: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes.T, -origin @ axes
    return matrix


def place_camera(level: Level, snapshot: Snapshot, bending: Bending, anchor: Floats, aspect: float) -> Camera:
    camera = level.params.camera
    if camera.mode == "side":
        return _side(level, bending, anchor, side_frame(level, snapshot, aspect))
    subject = subject_of(level, snapshot, bending, anchor)
    eye, target = _STANDPOINTS[camera.mode](level, bending, subject)
    ahead = target - eye
    x, y, z = (float(ahead @ axis) for axis in (subject.right, subject.up, subject.forward))
    yaw = math.atan2(x, z) + math.radians(camera.yaw)
    pitch = math.atan2(y, math.hypot(x, z)) + math.radians(camera.tilt)
    forward = direction(subject, yaw, max(-1.57, min(1.57, pitch)))
    right = direction(subject, yaw + math.pi / 2, 0)
    return Camera(eye, right, cross(forward, right), forward, spread_of(camera.field_of_view, aspect), subject)


def subject_of(level: Level, snapshot: Snapshot, bending: Bending, anchor: Floats) -> Axes:
    focus = bending.from_anchor(level.layout.in_space(snapshot.focus), anchor)
    return bending.axes(focus + (0, level.params.camera.aim_height, 0))


def spread_of(field_of_view: float, aspect: float) -> tuple[float, float]:
    half_height = math.tan(math.radians(field_of_view) / 2) / math.hypot(aspect, 1)
    return half_height * aspect, half_height


def direction(axes: Axes, yaw: float, pitch: float) -> Floats:
    """Radians to the right of straight on, and up."""
    level = axes.forward * math.cos(yaw) + axes.right * math.sin(yaw)
    return level * math.cos(pitch) + axes.up * math.sin(pitch)


def follow_from(level: Level, bending: Bending, subject: Axes) -> tuple[Floats, Floats]:
    camera = level.params.camera
    pitch, distance = math.radians(camera.pitch), camera.distance * subject.scale
    if camera.stay_inside and "viewer" in bending.bend.functions and bending.viewer[2] < 0 and bending.amount:
        room = _INSIDE * float(np.linalg.norm(bending.viewer)) / bending.amount / math.cos(pitch)
        distance = min(distance, max(room, _CLOSEST * subject.scale))
    if camera.show_rim and bending.full_space and bending.full_space.sign < 0:
        whole = _RIM * bending.full_space.radius / math.tan(math.radians(camera.field_of_view) / 2)
        distance += max(whole - distance, 0) * bending.amount**2
    return subject.origin - distance * direction(subject, 0, -pitch), subject.origin


def _centre(level: Level, bending: Bending, subject: Axes) -> tuple[Floats, Floats]:
    """The head stays level, as a person's does; it only turns to face the player."""
    feet = (
        -level.params.camera.aim_height
        if bending.space and not bending.on_floor
        else level.layout.in_space(level.layout.spawn)[1]
    )
    height = bending.axes((0, feet + level.params.camera.eye_height, 0)).origin[1]
    eye = _middle(bending, subject) + (0, height, 0)
    toward = subject.origin - eye
    return eye, eye + unit(toward - subject.up * (toward @ subject.up), subject.forward)


def _orbit(level: Level, bending: Bending, subject: Axes) -> tuple[Floats, Floats]:
    camera, (_, bottom, _, top) = level.params.camera, level.layout.bounds_about((0, 0))
    height = 0 if level.layout.on_floor else bottom + 0.3 * min(top - bottom, 30)
    reach = min(bending.bent_reach, 200 if bending.bend.fixed_anchor else max(level.layout.width / 2, 32))
    if bending.space:  # the anchor is at the player's height, and half of a sphere fills the view
        height, reach = 0, reach / (2 if bending.space.sign > 0 else 1)
    line = np.linspace((-reach, height, 0), (reach, height, 0), 33)
    answers = bending.ask(line, 1.0)  # framed for the bent level, since a flat one would leave the player a speck
    bent = answers.bent[answers.shown][:-1] if answers.shown.sum() > 2 else subject.origin[None]
    radius = float(np.linalg.norm(bent - bent.mean(0), axis=1).max()) + 4 * subject.scale
    current = bending.ask(line[:-1])
    middle = current.bent[current.shown].mean(0) if current.shown.any() else subject.origin
    middle = subject.origin + (middle - subject.origin) * bending.amount
    distance = 1.45 * radius / math.sin(math.radians(camera.field_of_view) / 2) / camera.zoom
    away = direction(subject, math.radians(camera.orbit_angle), -math.radians(camera.orbit_pitch))
    return middle - distance * away, middle


def _middle(bending: Bending, subject: Axes) -> Floats:
    """Where the viewer stands. An unrolled level has no centre, so the viewer keeps opposite the player."""
    if bending.closed:
        return bending.viewer
    x, y, z = bending.viewer
    foot = subject.origin - subject.up * subject.origin[1]
    return np.asarray(foot + subject.right * x + subject.up * y + subject.forward * z)


def _side(level: Level, bending: Bending, anchor: Floats, frame: tuple[float, ...]) -> Camera:
    """Square on to the plane of play: for a floor level, from above."""
    layout, (x, y, half_width, half_height) = level.layout, frame
    subject = bending.axes(layout.in_space((x, y)) - anchor)
    right, up = layout.in_space(np.eye(2))
    forward = cross(right, up)
    return Camera(
        subject.origin - _SIDE_DEPTH * forward, right, up, forward, (half_width, half_height), subject, parallel=True
    )


def side_frame(level: Level, snapshot: Snapshot, aspect: float) -> tuple[float, float, float, float]:
    """The centre of the side view, and half its width and height, in metres."""
    camera = level.params.camera
    left, bottom, right, top = snapshot.framing or level.layout.bounds_about(snapshot.focus)
    half_height = max((right - left) / aspect, top - bottom + 4) / 2 * _SIDE_MARGIN / camera.zoom
    return ((left + right) / 2 + camera.pan_x, (bottom + top) / 2 + camera.pan_y, half_height * aspect, half_height)


_STANDPOINTS: dict[str, Callable[[Level, Bending, Axes], tuple[Floats, Floats]]] = {
    "follow": follow_from,
    "centre": _centre,
    "orbit": _orbit,
}
