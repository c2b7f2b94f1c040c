"""Fast operations on single vectors."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from sandbox.util.types import FloatArray


def normalize(vector: FloatArray, fallback: ArrayLike) -> FloatArray:
    """Return the unit vector, or `fallback` if the length is about zero."""
    length = math.hypot(*vector.tolist())
    return vector / length if length > 1e-9 else np.array(fallback, np.float64)


def cross(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the cross product. For a single pair, numpy.cross takes thirty times as long."""
    (a, b, c), (x, y, z) = first.tolist(), second.tolist()
    return np.array([b * z - c * y, c * x - a * z, a * y - b * x])
