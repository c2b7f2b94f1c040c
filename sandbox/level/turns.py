"""Orientations in three dimensions. Quaternions are (x, y, z, w), as OpenXR has them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from sandbox.state import Floats

UNTURNED = (0.0, 0.0, 0.0, 1.0)


def crossing(vectors: Floats) -> Floats:
    """The matrix that takes the cross product with each."""
    return np.asarray(np.cross(np.eye(3), vectors[..., None, :]))


def matrix_of(quaternions: ArrayLike) -> Floats:
    quaternions = np.asarray(quaternions, np.float64)
    quaternions = quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True)
    cross = crossing(quaternions[..., :3])
    return np.asarray(np.eye(3) + 2 * quaternions[..., 3, None, None] * cross + 2 * cross @ cross)


def quaternion_about(axis: ArrayLike, radians: float) -> Floats:
    return np.append(np.multiply(axis, np.sin(radians / 2)), np.cos(radians / 2))


def product(first: ArrayLike, second: ArrayLike) -> Floats:
    """The turn that is `second` and then `first`."""
    (a, s), (b, t) = ((np.asarray(each)[..., :3], np.asarray(each)[..., 3:]) for each in (first, second))
    return np.concatenate([s * b + t * a + np.cross(a, b), s * t - (a * b).sum(-1, keepdims=True)], -1)


def steps_between(quaternions: Floats) -> Floats:
    """The turn from each to the next, the short way, as its axis times its radians."""
    steps = product(quaternions[1:], quaternions[:-1] * (-1, -1, -1, 1))
    steps *= np.where(steps[:, 3:] < 0, -1, 1)
    sines = np.linalg.norm(steps[:, :3], axis=1, keepdims=True)
    return np.asarray(steps[:, :3] * 2 * np.arctan2(sines, steps[:, 3:]) / np.maximum(sines, 1e-300))
