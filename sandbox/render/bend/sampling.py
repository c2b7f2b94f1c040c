"""Point sets at which to sample a bend."""

from __future__ import annotations

from functools import cache

import numpy as np

from sandbox.util.types import FloatArray

_R3_STEPS = 1.2207440846 ** -np.arange(1.0, 4.0)  # the R3 sequence; no sum of multiples of these is an integer


def grid_points(*lines: FloatArray) -> FloatArray:
    """Return the Cartesian product of `lines`, along a new last axis. numpy's meshgrid takes five times as long."""
    points = np.empty((*map(len, lines), len(lines)))
    for axis, line in enumerate(lines):
        points[..., axis] = line.reshape((-1,) + (1,) * (len(lines) - 1 - axis))
    return points


@cache
def low_discrepancy_points(count: int) -> FloatArray:
    """Return points spread evenly through the unit cube, on no regular grid that a ripple could alias with."""
    return np.asarray((0.5 + np.arange(count)[:, None] * _R3_STEPS) % 1)


def sample_box(low: FloatArray, high: FloatArray, count: int) -> FloatArray:
    """Return a box's corners, midpoints and crossings of the planes through the anchor, and `count` points inside."""
    lines = (
        np.unique([start, (start + end) / 2, np.clip(0, start, end), end]) for start, end in zip(low, high, strict=True)
    )
    return np.vstack([grid_points(*lines).reshape(-1, 3), low + low_discrepancy_points(count) * (high - low)])
