"""The sea, or a floor level's ground: a grid mesh near the anchor, and an analytic surface beyond it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sandbox.render.bend.bend_state import BendState, DrawRange
from sandbox.render.bend.sampling import grid_points, sample_box
from sandbox.render.geometry.faces import NO_ID, OBJECT_COLOR, Faces
from sandbox.util.maths import smoothstep
from sandbox.util.types import BoolArray, FloatArray, Point

_FIT_SAMPLES = np.array([-1, -0.5, 0, 0.5, 1])
_FIT_DISTANCE = 40.0  # m
_FADE_ERRORS = (5.0, 10.0)  # m of fitting error, over which the far sea fades out

FLOOR_GLOW = 0.3

_DOUBLING_DISTANCE = 12.0  # m from the anchor at which the grid step has doubled
_MAX_STEP_FACTOR = 4  # times the step at the anchor
_MAX_LINES = 90  # each way from the anchor
_RIPPLE_STRENGTH = 0.022
_RIPPLE_DISTANCE = 24.0  # m in front of the play plane


@dataclass(frozen=True)
class Horizon:
    """The far sea: the paraboloid y = height + slope · (x, z) - drop · (x², z²), in bent metres.

    It is fitted to the bent sea. Along an axis where that is not close to a parabola, the far sea is level.
    """

    height: float
    slope: FloatArray = field(default_factory=lambda: np.zeros(2))
    drop: FloatArray = field(default_factory=lambda: np.zeros(2))
    exact: bool = False  # the whole bent sea lies on the paraboloid
    opacity: float = 1.0  # 0 when the fit is so poor that sky should be drawn instead

    @classmethod
    def fit(cls, bend_state: BendState, sea_level: float, draw_range: DrawRange) -> Horizon:
        """Fit the paraboloid to the bent image of the plane y = `sea_level`."""
        distances = np.array(
            [
                min(-draw_range.left, draw_range.right, _FIT_DISTANCE),
                min(-draw_range.near, draw_range.far, _FIT_DISTANCE),
            ]
        )
        distances = np.maximum(distances, 1)
        points = _FIT_SAMPLES[:, None, None] * (np.eye(3)[::2] * distances[:, None]) + (0, sea_level, 0)
        before, near, centre, far, after = np.nan_to_num(bend_state.evaluate(points).bent[..., 1])
        slope, drop = (after - before) / (2 * distances), (2 * centre - before - after) / (2 * distances**2)
        errors = np.abs([near, far] - (centre + np.outer((-0.5, 0.5), slope * distances) - drop * distances**2 / 4))
        parabolic = (drop > 1e-9) & (errors.max(0) < 0.02 * drop * distances**2 + 1e-5)
        horizon = cls(float(centre[0]), slope * parabolic, drop * parabolic)
        flat = sample_box(*draw_range.to_box(np.array([0, sea_level, 0]), np.array([0, sea_level, 0])), 64)
        samples, expected = bend_state.evaluate(flat), flat.copy()
        expected[:, 1] = horizon.height_at(flat)
        exact = parabolic.any() and samples.shown.all() and np.abs(samples.bent - expected).max() < 0.01
        max_error = np.abs(samples.bent - expected)[samples.shown, 1].max(initial=0)
        return cls(
            horizon.height, horizon.slope, horizon.drop, bool(exact), 1 - float(smoothstep(*_FADE_ERRORS, max_error))
        )

    def height_at(self, points: FloatArray) -> FloatArray:
        xz = points[..., ::2]
        return np.asarray(self.height + xz @ self.slope - xz**2 @ self.drop)

    def slope_at(self, point: FloatArray) -> FloatArray:
        return np.asarray(self.slope - 2 * self.drop * point[::2])

    def occludes(self, eye: FloatArray, points: FloatArray) -> BoolArray:
        """Test whether the line of sight to each point passes under the sea. The eye must be above it."""
        rays = points - eye
        climb, fall = rays[..., 1] - rays[..., ::2] @ self.slope_at(eye), rays[..., ::2] ** 2 @ self.drop
        t = np.clip(-climb / np.maximum(2 * fall, 1e-12), 0, 1)
        return np.asarray(eye[1] - self.height_at(eye) + t * (climb + t * fall) < 0)


class SeaGrid(NamedTuple):
    """The grid mesh of the sea or floor. It moves with the anchor, and is finest there."""

    draw_range: DrawRange
    steps: Point  # m along x and z, at the anchor
    uniform_x: bool  # the whole level is drawn, so the step along x does not grow with distance
    color: str

    def floor_faces(self, uv_scale: tuple[float, ...]) -> Faces:
        """Build a floor level's faces, with `uv_scale` UV units per metre."""
        corners = self._quads(np.zeros(0))
        uv = corners[..., ::2] * uv_scale[::2]
        # The pattern fades out towards the edge, where the far sea, which has none, takes over.
        fade = smoothstep(0.5, 1, np.abs(corners[..., ::2]).max(-1) / max(map(abs, self.draw_range)))
        return Faces.from_corners(corners, (0, 1, 0), OBJECT_COLOR, fade, FLOOR_GLOW, uv).with_object(self.color, NO_ID)

    def platformer_faces(self) -> Faces:
        """Build a platformer's sea, whose ripples fade with distance from the play plane."""
        depths = np.array([near := max(self.draw_range.near, -_RIPPLE_DISTANCE), near * 0.45, 2, 12])
        corners = self._quads(depths[depths < self.draw_range.far])
        strengths = -_RIPPLE_STRENGTH * np.interp(corners[..., 2], depths, (0, 1, 1, 0)) - 1e-6  # below 0 means stripes
        return Faces.from_corners(corners, (0, 1, 0), OBJECT_COLOR, strengths, glow=1).with_object(self.color, NO_ID)

    def occluder(self, horizon: Horizon) -> Horizon:
        """Lower the horizon by as much as the grid's faces can sag below it, so that it is safe for culling."""
        squares = np.square([_limit_step(self.steps[axis // 2], *self.draw_range.along(axis)) for axis in (0, 2)])
        height = horizon.height - horizon.drop @ squares / 2
        drop = horizon.drop * (1 + squares / (2 * _DOUBLING_DISTANCE**2))
        return replace(horizon, height=float(height) - 0.02, drop=drop)

    def _quads(self, extra_zs: FloatArray) -> FloatArray:
        xs = _grid_lines(*self.draw_range.along(0), self.steps[0], self.uniform_x)
        zs = np.union1d(_grid_lines(*self.draw_range.along(2), self.steps[1], False), extra_zs)
        points = grid_points(xs, np.zeros(1), zs)[:, 0]
        return np.stack([points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]], 2).reshape(-1, 4, 3)


def _limit_step(step: float, low: float, high: float) -> float:
    return max(step, max(-low, high) / _MAX_LINES / 2)


def _grid_lines(low: float, high: float, step: float, uniform: bool) -> FloatArray:
    """Place grid lines from `low` to `high`, spreading out with distance from 0 unless `uniform`."""
    step, lines = _limit_step(step, low, high), [0.0]
    while lines[-1] < max(-low, high):
        lines.append(lines[-1] + step * (1 if uniform else min(1 + lines[-1] / _DOUBLING_DISTANCE, _MAX_STEP_FACTOR)))
    return np.unique(np.clip([*np.negative(lines), *lines], low, high))
