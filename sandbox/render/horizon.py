"""Where the sea goes beyond its mesh, and what it hides."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from sandbox.render.bending import BendState, DrawRange
from sandbox.render.sampling import sample_box
from sandbox.render.vectors import smoothstep
from sandbox.state import BoolArray, FloatArray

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
