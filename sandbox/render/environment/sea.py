"""Where the sea goes beyond its mesh, and what it hides.

The sea, or a floor level's land: one sheet that stays with the anchor, and is finest there.
"""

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
_FADE_ERRORS = (5.0, 10.0)  # m, over which the far sea fades


@dataclass(frozen=True)
class Horizon:
    """The far sea lies at height + slope · (x, z) - drop · (x², z²), in bent metres.

    That is fitted to the bent sea. Along an axis where the sea does not fall away evenly, the far sea is level.
    """

    height: float
    slope: FloatArray = field(default_factory=lambda: np.zeros(2))
    drop: FloatArray = field(default_factory=lambda: np.zeros(2))
    exact: bool = False  # the whole bent sea lies on it
    opacity: float = 1.0  # of the far sea; 0 when the bent one strays so far from it that there should be sky

    @classmethod
    def fit(cls, bending: BendState, level: float, window: DrawRange) -> Horizon:
        reaches = np.array(
            [min(-window.left, window.right, _FIT_DISTANCE), min(-window.near, window.far, _FIT_DISTANCE)]
        )
        reaches = np.maximum(reaches, 1)
        points = _FIT_SAMPLES[:, None, None] * (np.eye(3)[::2] * reaches[:, None]) + (0, level, 0)
        before, near, middle, far, after = np.nan_to_num(bending.evaluate(points).bent[..., 1])
        slope, drop = (after - before) / (2 * reaches), (2 * middle - before - after) / (2 * reaches**2)
        misses = np.abs([near, far] - (middle + np.outer((-0.5, 0.5), slope * reaches) - drop * reaches**2 / 4))
        even = (drop > 1e-9) & (misses.max(0) < 0.02 * drop * reaches**2 + 1e-5)
        horizon = cls(float(middle[0]), slope * even, drop * even)
        flat = sample_box(*window.to_box(np.array([0, level, 0]), np.array([0, level, 0])), 64)
        answers, expected = bending.evaluate(flat), flat.copy()
        expected[:, 1] = horizon.height_at(flat)
        exact = even.any() and answers.shown.all() and np.abs(answers.bent - expected).max() < 0.01
        stray = np.abs(answers.bent - expected)[answers.shown, 1].max(initial=0)
        return cls(
            horizon.height, horizon.slope, horizon.drop, bool(exact), 1 - float(smoothstep(*_FADE_ERRORS, stray))
        )

    def height_at(self, points: FloatArray) -> FloatArray:
        across = points[..., ::2]
        return np.asarray(self.height + across @ self.slope - across**2 @ self.drop)

    def slope_at(self, point: FloatArray) -> FloatArray:
        return np.asarray(self.slope - 2 * self.drop * point[::2])

    def occludes(self, eye: FloatArray, points: FloatArray) -> BoolArray:
        """Whether the line of sight to each point goes under the sea. The eye must be above it."""
        rays = points - eye
        climb, fall = rays[..., 1] - rays[..., ::2] @ self.slope_at(eye), rays[..., ::2] ** 2 @ self.drop
        lowest = np.clip(-climb / np.maximum(2 * fall, 1e-12), 0, 1)
        return np.asarray(eye[1] - self.height_at(eye) + lowest * (climb + lowest * fall) < 0)


FLOOR_GLOW = 0.3

_DOUBLING_DISTANCE = 12.0  # m from the anchor at which the step is twice as long
_MAX_STEP_FACTOR = 4  # times the step at the anchor
_MAX_LINES = 90  # each way from the anchor
_RIPPLE_STRENGTH = 0.022
_RIPPLE_DISTANCE = 24.0  # m in front of the play plane


class SeaGrid(NamedTuple):
    draw_range: DrawRange
    steps: Point  # m along x and z, at the anchor
    uniform_x: bool  # no part is nearer the player than another, so the step along x does not grow
    color: str

    def floor_faces(self, units: tuple[float, ...]) -> Faces:
        """With texture coordinates of so many `units` to a metre."""
        corners = self._quads(np.zeros(0))
        uv = corners[..., ::2] * units[::2]
        # Its pattern fades towards the rim, where the far sea takes over with none.
        fade = smoothstep(0.5, 1, np.abs(corners[..., ::2]).max(-1) / max(map(abs, self.draw_range)))
        return Faces.from_corners(corners, (0, 1, 0), OBJECT_COLOR, fade, FLOOR_GLOW, uv).with_object(self.color, NO_ID)

    def platformer_faces(self) -> Faces:
        """Its ripples die away from the level."""
        depths = np.array([near := max(self.draw_range.near, -_RIPPLE_DISTANCE), near * 0.45, 2, 12])
        corners = self._quads(depths[depths < self.draw_range.far])
        strengths = -_RIPPLE_STRENGTH * np.interp(corners[..., 2], depths, (0, 1, 1, 0)) - 1e-6  # below 0 means stripes
        return Faces.from_corners(corners, (0, 1, 0), OBJECT_COLOR, strengths, glow=1).with_object(self.color, NO_ID)

    def occluder(self, horizon: Horizon) -> Horizon:
        """Lowered by as much as the sheet's flat faces can sag below it."""
        squares = np.square([_limit_step(self.steps[axis // 2], *self.draw_range.along(axis)) for axis in (0, 2)])
        height, drop = (
            horizon.height - horizon.drop @ squares / 2,
            horizon.drop * (1 + squares / (2 * _DOUBLING_DISTANCE**2)),
        )
        return replace(horizon, height=float(height) - 0.02, drop=drop)

    def _quads(self, more_depths: FloatArray) -> FloatArray:
        xs = _grid_lines(*self.draw_range.along(0), self.steps[0], self.uniform_x)
        zs = np.union1d(_grid_lines(*self.draw_range.along(2), self.steps[1], False), more_depths)
        points = grid_points(xs, np.zeros(1), zs)[:, 0]
        return np.stack([points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]], 2).reshape(-1, 4, 3)


def _limit_step(wanted: float, low: float, high: float) -> float:
    return max(wanted, max(-low, high) / _MAX_LINES / 2)


def _grid_lines(low: float, high: float, step: float, even: bool) -> FloatArray:
    step, stops = _limit_step(step, low, high), [0.0]
    while stops[-1] < max(-low, high):
        stops.append(stops[-1] + step * (1 if even else min(1 + stops[-1] / _DOUBLING_DISTANCE, _MAX_STEP_FACTOR)))
    return np.unique(np.clip([*np.negative(stops), *stops], low, high))
