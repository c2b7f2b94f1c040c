"""Points at which to ask a bend about itself."""

from __future__ import annotations

from functools import cache

import numpy as np

from sandbox.state import Floats

_STRIDES = 1.2207440846 ** -np.arange(1.0, 4.0)  # no sum of multiples of these is a whole number


def grid(*lines: Floats) -> Floats:
    """Every combination, along a new last axis. numpy's meshgrid takes five times as long."""
    points = np.empty((*map(len, lines), len(lines)))
    for axis, line in enumerate(lines):
        points[..., axis] = line.reshape((-1,) + (1,) * (len(lines) - 1 - axis))
    return points


@cache
def scattered(count: int) -> Floats:
    """Spread evenly through a cube of 1 m, but on no grid that a ripple could hide from."""
    return np.asarray((0.5 + np.arange(count)[:, None] * _STRIDES) % 1)


def samples(low: Floats, high: Floats, count: int) -> Floats:
    """In a box: its corners and middles, where it meets the planes through the anchor, and `count` more."""
    lines = (
        np.unique([start, (start + end) / 2, np.clip(0, start, end), end]) for start, end in zip(low, high, strict=True)
    )
    return np.vstack([grid(*lines).reshape(-1, 3), low + scattered(count) * (high - low)])
