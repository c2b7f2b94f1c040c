"""Spherical and hyperbolic 3D space: points, and isometries (rigid motions) as 4×4 matrices.

A point is (x, y, z, w) with curvature × (x² + y² + z²) + w² = 1. The first three are in metres, so that nothing
grows without bound as the space flattens.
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
MIN_EXPLORE_AMOUNT = 0.03  # the minimum bend amount while exploring; at 0 the tiles would be infinite


def plane_rotation(first: int, second: int, angle: float) -> FloatArray:
    """Return a 4×4 rotation about the origin, by `angle` radians from axis `first` towards axis `second`."""
    matrix, cos, sin = _IDENTITY.copy(), math.cos(angle), math.sin(angle)
    matrix[first, first] = matrix[second, second] = cos
    matrix[second, first], matrix[first, second] = sin, -sin
    return matrix


@dataclass(frozen=True)
class CurvedSpace:
    """A 3D space of constant, non-zero curvature."""

    sign: int  # 1 is spherical, and -1 hyperbolic
    radius: float  # m

    @cached_property
    def curvature(self) -> float:
        return self.sign / self.radius**2

    @cached_property
    def metric(self) -> FloatArray:
        return np.array([self.curvature] * 3 + [1.0])

    def at_amount(self, amount: float) -> CurvedSpace:
        """Return the space at a bend amount: 1 is this space, and it flattens towards 0."""
        return CurvedSpace(self.sign, self.radius / amount)

    def cos(self, distance: Any) -> Any:
        """Return cos(distance / radius), or cosh in hyperbolic space."""
        return (np.cos if self.sign > 0 else np.cosh)(distance / self.radius)

    def sin(self, distance: Any) -> Any:
        """Return radius × sin(distance / radius) in metres, or the same with sinh in hyperbolic space."""
        return self.radius * (np.sin if self.sign > 0 else np.sinh)(distance / self.radius)

    def arc(self, sin: Any, cos: Any) -> Any:
        """Invert `sin` and `cos`: return the distance, in metres, that gives these values."""
        return self.radius * (np.arctan2(sin / self.radius, cos) if self.sign > 0 else np.arcsinh(sin / self.radius))

    def distance(self, points: FloatArray) -> Any:
        """Return each point's geodesic distance from the origin, in metres."""
        return self.arc(np.linalg.norm(points[..., :3], axis=-1), points[..., 3])

    def translation(self, vector: Iterable[float]) -> FloatArray:
        """Return the isometry that moves the origin along a vector without turning: a rotation or a boost with w."""
        x, y, z = map(float, vector)
        length = math.hypot(x, y, z) or 1e-300
        angle, x, y, z = length / self.radius, x / length, y / length, z / length
        cos, sin = (math.cos(angle), math.sin(angle)) if self.sign > 0 else (math.cosh(angle), math.sinh(angle))
        k, to_xyz, to_w = cos - 1, sin * self.radius, -self.sign * sin / self.radius
        return np.array(
            [
                (1 + k * x * x, k * x * y, k * x * z, to_xyz * x),
                (k * x * y, 1 + k * y * y, k * y * z, to_xyz * y),
                (k * x * z, k * y * z, 1 + k * z * z, to_xyz * z),
                (to_w * x, to_w * y, to_w * z, cos),
            ]
        )

    def log_map(self, point: FloatArray) -> FloatArray:
        """Return the vector whose `translation` takes the origin to `point`."""
        length = math.hypot(*point[:3].tolist())
        direction = point[:3] / length if length else np.array([1.0, 0, 0])  # any direction reaches the antipode
        return np.asarray(direction * self.arc(length, point[3]))

    def isometry_at(self, flat: ArrayLike) -> FloatArray:
        """Return the isometry that takes the origin to flat coordinates: hyperspherical angles, in metres of arc.

        It must agree with `carried_to` in shaders/bends/curved.inc, which is the same transform on the GPU.
        """
        x, y, z = np.diag(np.asarray(flat, np.float64))
        return self.translation(x) @ self.translation(y) @ self.translation(z)

    def from_flat(self, flat: FloatArray) -> FloatArray:
        """Return the points to which `isometry_at` takes the origin."""
        (sin_x, sin_y, sin_z), (cos_x, cos_y, cos_z) = (np.moveaxis(each(flat), -1, 0) for each in (self.sin, self.cos))
        return np.stack([sin_x * cos_y * cos_z, sin_y * cos_z, sin_z, cos_x * cos_y * cos_z], -1)

    def to_flat(self, points: FloatArray) -> FloatArray:
        """Convert points to flat coordinates: their hyperspherical angles, in metres of arc."""
        x, y, z, w = np.moveaxis(points, -1, 0)
        if self.sign > 0:
            xw_norm = np.hypot(w, x / self.radius)
            return np.stack([self.arc(x, w), self.arc(y, xw_norm), self.arc(z, np.hypot(xw_norm, y / self.radius))], -1)
        xyw_norm = np.hypot(1, z / self.radius)
        xw_norm = np.hypot(xyw_norm, y / self.radius)
        return np.stack([self.arc(x / xw_norm, 0), self.arc(y / xyw_norm, 0), self.arc(z, 0)], -1)

    def inverse(self, isometry: FloatArray) -> FloatArray:
        return isometry.T * self.metric / self.metric[:, None]

    def orthonormalize(self, isometry: FloatArray) -> FloatArray:
        """Remove the rounding drift that builds up over many products, giving an exact isometry again."""
        vector, rotation = self.log_map(isometry[:, 3]), np.eye(4)
        left, _, right = np.linalg.svd((self.translation(-vector) @ isometry)[:3, :3])
        rotation[:3, :3] = left @ right
        return self.translation(vector) @ rotation

    def scale_from_unit(self, isometry: FloatArray) -> FloatArray:
        """Convert an isometry of the unit-radius space of the same sign into one of this space."""
        scale = np.array([self.radius] * 3 + [1.0])
        return np.asarray(isometry * scale[:, None] / scale)

    def to_conformal(self, points: FloatArray) -> FloatArray:
        """Project points to the conformal map (stereographic, or the Poincaré ball), as a curved bend does."""
        xyz, w = points[..., :3] + np.where(points[..., 3:] < 0, (1e-5 * self.radius, 0, 0), 0), points[..., 3:]
        # Near the antipode, 1 + w would lose all precision.
        far_side = self.curvature * (xyz**2).sum(-1, keepdims=True) / np.maximum(1 - w, 1)
        return np.asarray(2 * xyz / np.where(w < 0, far_side, 1 + w))

    def from_conformal(self, bent: FloatArray) -> FloatArray:
        """Invert `to_conformal`."""
        square = self.curvature / 4 * (bent**2).sum(-1, keepdims=True)
        return np.asarray(np.concatenate([bent, 1 - square], -1) / np.maximum(1 + square, 1e-9))
