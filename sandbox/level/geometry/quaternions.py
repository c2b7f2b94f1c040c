"""Quaternion maths for 3D orientations. The order is (x, y, z, w), as in OpenXR."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from sandbox.util.types import FloatArray

IDENTITY_QUATERNION = (0.0, 0.0, 0.0, 1.0)


def cross_matrix(vectors: FloatArray) -> FloatArray:
    """Return the skew-symmetric cross product matrix of each vector."""
    return np.asarray(np.cross(np.eye(3), vectors[..., None, :]))


def quaternion_to_matrix(quaternions: ArrayLike) -> FloatArray:
    quaternions = np.asarray(quaternions, np.float64)
    quaternions = quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True)
    cross = cross_matrix(quaternions[..., :3])
    return np.asarray(np.eye(3) + 2 * quaternions[..., 3, None, None] * cross + 2 * cross @ cross)


def quaternion_from_axis_angle(axis: ArrayLike, radians: float) -> FloatArray:
    return np.append(np.multiply(axis, np.sin(radians / 2)), np.cos(radians / 2))


def quaternion_product(first: ArrayLike, second: ArrayLike) -> FloatArray:
    """Return the Hamilton product: the rotation that applies `second` and then `first`."""
    (a, s), (b, t) = ((np.asarray(each)[..., :3], np.asarray(each)[..., 3:]) for each in (first, second))
    return np.concatenate([s * b + t * a + np.cross(a, b), s * t - (a * b).sum(-1, keepdims=True)], -1)


def rotation_vectors_between(quaternions: FloatArray) -> FloatArray:
    """Return the shortest rotation from each quaternion to the next, as its axis times its angle in radians."""
    deltas = quaternion_product(quaternions[1:], quaternions[:-1] * (-1, -1, -1, 1))
    deltas *= np.where(deltas[:, 3:] < 0, -1, 1)
    sines = np.linalg.norm(deltas[:, :3], axis=1, keepdims=True)
    return np.asarray(deltas[:, :3] * 2 * np.arctan2(sines, deltas[:, 3:]) / np.maximum(sines, 1e-300))
