"""A few of GLSL's functions, for one vector at a time."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.state import FloatArray


def smoothstep(low: float, high: float, value: Any) -> Any:
    share = np.clip((value - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def normalize(vector: FloatArray, fallback: ArrayLike) -> FloatArray:
    length = math.hypot(*vector.tolist())
    return vector / length if length > 1e-9 else np.array(fallback, np.float64)


def cross(first: FloatArray, second: FloatArray) -> FloatArray:
    """numpy's own takes thirty times as long for one pair."""
    (a, b, c), (x, y, z) = first.tolist(), second.tolist()
    return np.array([b * z - c * y, c * x - a * z, a * y - b * x])
