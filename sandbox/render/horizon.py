"""Where the sea goes beyond its mesh, and what it hides."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from sandbox.render.bending import Bending, Window
from sandbox.render.sampling import samples
from sandbox.render.vectors import smoothstep
from sandbox.state import Flags, Floats

_STOPS = np.array([-1, -0.5, 0, 0.5, 1])
_FIT_REACH = 40.0  # m
_STRAYING = (5.0, 10.0)  # m, over which the far sea fades


@dataclass(frozen=True)
class Horizon:
    """The far sea lies at height + slope · (x, z) - drop · (x², z²), in bent metres.

    That is fitted to the bent sea. Along an axis where the sea does not fall away evenly, the far sea is level.
    """

    height: float
    slope: Floats = field(default_factory=lambda: np.zeros(2))
    drop: Floats = field(default_factory=lambda: np.zeros(2))
    exact: bool = False  # the whole bent sea lies on it
    strength: float = 1.0  # of the far sea; 0 when the bent one strays so far from it that there should be sky

    @classmethod
    def fitted(cls, bending: Bending, level: float, window: Window) -> Horizon:
        reaches = np.array([min(-window.left, window.right, _FIT_REACH), min(-window.near, window.far, _FIT_REACH)])
        reaches = np.maximum(reaches, 1)
        points = _STOPS[:, None, None] * (np.eye(3)[::2] * reaches[:, None]) + (0, level, 0)
        before, near, middle, far, after = np.nan_to_num(bending.ask(points).bent[..., 1])
        slope, drop = (after - before) / (2 * reaches), (2 * middle - before - after) / (2 * reaches**2)
        misses = np.abs([near, far] - (middle + np.outer((-0.5, 0.5), slope * reaches) - drop * reaches**2 / 4))
        even = (drop > 1e-9) & (misses.max(0) < 0.02 * drop * reaches**2 + 1e-5)
        horizon = cls(float(middle[0]), slope * even, drop * even)
        flat = samples(*window.round(np.array([0, level, 0]), np.array([0, level, 0])), 64)
        answers, expected = bending.ask(flat), flat.copy()
        expected[:, 1] = horizon.height_at(flat)
        exact = even.any() and answers.shown.all() and np.abs(answers.bent - expected).max() < 0.01
        stray = np.abs(answers.bent - expected)[answers.shown, 1].max(initial=0)
        return cls(horizon.height, horizon.slope, horizon.drop, bool(exact), 1 - float(smoothstep(*_STRAYING, stray)))

    def height_at(self, points: Floats) -> Floats:
        across = points[..., ::2]
        return np.asarray(self.height + across @ self.slope - across**2 @ self.drop)

    def slope_at(self, point: Floats) -> Floats:
        return np.asarray(self.slope - 2 * self.drop * point[::2])

    def hides(self, eye: Floats, points: Floats) -> Flags:
        """Whether the line of sight to each point goes under the sea. The eye must be above it."""
        rays = points - eye
        climb, fall = rays[..., 1] - rays[..., ::2] @ self.slope_at(eye), rays[..., ::2] ** 2 @ self.drop
        lowest = np.clip(-climb / np.maximum(2 * fall, 1e-12), 0, 1)
        return np.asarray(eye[1] - self.height_at(eye) + lowest * (climb + lowest * fall) < 0)
