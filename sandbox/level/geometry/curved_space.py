"""A space of constant curvature: its points, and its motions as 4 by 4 matrices.

A point is (x, y, z, w) with curvature × (x² + y² + z²) + w² = 1. The first three are in metres, so that nothing
grows without bound as the space comes flat.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.util.types import FloatArray

ORIGIN = np.array([0.0, 0, 0, 1])
_IDENTITY = np.eye(4)
MIN_EXPLORE_AMOUNT = 0.03  # the least amount at which a space is explored; at 0 its tiles would be infinite


def plane_rotation(first: int, second: int, angle: float) -> FloatArray:
    """About the origin, from one axis towards another."""
    matrix, cos, sin = _IDENTITY.copy(), math.cos(angle), math.sin(angle)
    matrix[first, first] = matrix[second, second] = cos
    matrix[second, first], matrix[first, second] = sin, -sin
    return matrix


@dataclass(frozen=True)
class CurvedSpace:
    sign: int  # 1 is spherical, and -1 hyperbolic
    radius: float  # m

    @cached_property
    def curvature(self) -> float:
        return self.sign / self.radius**2

    @cached_property
    def metric(self) -> FloatArray:
        return np.array([self.curvature] * 3 + [1.0])

    def at_amount(self, amount: float) -> CurvedSpace:
        return CurvedSpace(self.sign, self.radius / amount)

    def cos(self, distance: Any) -> Any:
        return (np.cos if self.sign > 0 else np.cosh)(distance / self.radius)

    def sin(self, distance: Any) -> Any:
        """In metres."""
        return self.radius * (np.sin if self.sign > 0 else np.sinh)(distance / self.radius)

    def arc(self, sin: Any, cos: Any) -> Any:
        """The distance that has this sine and cosine."""
        return self.radius * (np.arctan2(sin / self.radius, cos) if self.sign > 0 else np.arcsinh(sin / self.radius))

    def distance(self, points: FloatArray) -> Any:
        """Metres from the origin."""
        return self.arc(np.linalg.norm(points[..., :3], axis=-1), points[..., 3])

    def translation(self, step: Iterable[float]) -> FloatArray:
        """Straight along a vector from the origin, with no turn: a rotation or a boost in a plane that holds w."""
        x, y, z = map(float, step)
        length = math.hypot(x, y, z) or 1e-300
        angle, x, y, z = length / self.radius, x / length, y / length, z / length
        cos, sin = (math.cos(angle), math.sin(angle)) if self.sign > 0 else (math.cosh(angle), math.sinh(angle))
        more, out, back = cos - 1, sin * self.radius, -self.sign * sin / self.radius
        return np.array(
            [
                (1 + more * x * x, more * x * y, more * x * z, out * x),
                (more * x * y, 1 + more * y * y, more * y * z, out * y),
                (more * x * z, more * y * z, 1 + more * z * z, out * z),
                (back * x, back * y, back * z, cos),
            ]
        )

    def log_map(self, point: FloatArray) -> FloatArray:
        """The vector whose `shift` takes the origin there."""
        length = math.hypot(*point[:3].tolist())
        way = point[:3] / length if length else np.array([1.0, 0, 0])  # every way leads to the antipode
        return np.asarray(way * self.arc(length, point[3]))

    def isometry_at(self, flat: ArrayLike) -> FloatArray:
        """The motion that takes the origin to a point's hyperspherical angles, given in metres."""
        x, y, z = np.diag(np.asarray(flat, np.float64))
        return self.translation(x) @ self.translation(y) @ self.translation(z)

    def to_flat(self, points: FloatArray) -> FloatArray:
        """Those angles, for points."""
        x, y, z, w = np.moveaxis(points, -1, 0)
        if self.sign > 0:
            girth = np.hypot(w, x / self.radius)
            return np.stack([self.arc(x, w), self.arc(y, girth), self.arc(z, np.hypot(girth, y / self.radius))], -1)
        across = np.hypot(1, z / self.radius)
        girth = np.hypot(across, y / self.radius)
        return np.stack([self.arc(x / girth, 0), self.arc(y / across, 0), self.arc(z, 0)], -1)

    def inverse(self, motion: FloatArray) -> FloatArray:
        return motion.T * self.metric / self.metric[:, None]

    def orthonormalize(self, motion: FloatArray) -> FloatArray:
        """A true motion again, after the rounding that piles up over many products."""
        step, rest = self.log_map(motion[:, 3]), np.eye(4)
        left, _, right = np.linalg.svd((self.translation(-step) @ motion)[:3, :3])
        rest[:3, :3] = left @ right
        return self.translation(step) @ rest

    def scale_from_unit(self, motion: FloatArray) -> FloatArray:
        """A motion of the space of the same sign whose radius is 1."""
        scale = np.array([self.radius] * 3 + [1.0])
        return np.asarray(motion * scale[:, None] / scale)

    def to_conformal(self, points: FloatArray) -> FloatArray:
        """Where points are in the conformal map about the origin, which is what a curved bend returns."""
        across, w = points[..., :3] + np.where(points[..., 3:] < 0, (1e-5 * self.radius, 0, 0), 0), points[..., 3:]
        # Near the antipode, 1 + w would be all rounding.
        far_side = self.curvature * (across**2).sum(-1, keepdims=True) / np.maximum(1 - w, 1)
        return np.asarray(2 * across / np.where(w < 0, far_side, 1 + w))

    def from_conformal(self, bent: FloatArray) -> FloatArray:
        square = self.curvature / 4 * (bent**2).sum(-1, keepdims=True)
        return np.asarray(np.concatenate([bent, 1 - square], -1) / np.maximum(1 + square, 1e-9))
