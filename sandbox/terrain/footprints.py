"""Building footprints: oriented rectangles on the ground, stored as the rows of an array."""

from __future__ import annotations

import numpy as np

from sandbox.util.types import BoolArray, FloatArray

# Columns. DIRECTION is the unit vector along the length; HALF_SIZE is half the length and half the depth.
CENTRE, DIRECTION, HALF_SIZE = slice(0, 2), slice(2, 4), slice(4, 6)
BASE, TOP, VARIATION = 6, 7, 8  # heights in m, and a random number from 0 to 1 that varies the building's look
COLUMN_COUNT = 9

_CORNER_SIGNS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def perpendicular(directions: FloatArray) -> FloatArray:
    """Rotate 2D vectors a quarter turn anticlockwise."""
    return directions[..., ::-1] * (-1, 1)


def corners(footprints: FloatArray, margin: float | FloatArray = 0.0) -> FloatArray:
    """Return the corners of each footprint grown by `margin` metres, anticlockwise, as (footprints, 4, 2)."""
    offsets, directions = (footprints[:, HALF_SIZE] + margin)[:, None] * _CORNER_SIGNS, footprints[:, None, DIRECTION]
    return np.asarray(
        footprints[:, None, CENTRE] + offsets[..., :1] * directions + offsets[..., 1:] * perpendicular(directions)
    )


def contain(footprints: FloatArray, points: FloatArray, margin: float) -> BoolArray:
    """Return whether each point is inside any of the footprints, grown by `margin` metres."""
    offsets = points[:, None] - footprints[:, CENTRE]
    along = (offsets * footprints[:, DIRECTION]).sum(-1)
    across = (offsets * perpendicular(footprints[:, DIRECTION])).sum(-1)
    inside = (np.abs(along) < footprints[:, HALF_SIZE][:, 0] + margin) & (
        np.abs(across) < footprints[:, HALF_SIZE][:, 1] + margin
    )
    return np.asarray(inside.any(1))


def overlaps(first: FloatArray, second: FloatArray, gap: float) -> BoolArray:
    """Return, for each pair, whether they are less than `gap` metres apart by the separating axis test."""
    return np.asarray(np.maximum(_separation(first, second), _separation(second, first).T) < gap)


def _separation(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return, for each pair, the larger of their separations along the two axes of the one from `first`."""
    (x, z, cos, sin, length, depth), (xs, zs, cosines, sines, lengths, depths) = first.T[:6, :, None], second.T[:6]
    dx, dz = xs - x, zs - z
    abs_cos, abs_sin = np.abs(cosines * cos + sines * sin), np.abs(sines * cos - cosines * sin)
    along = np.abs(dx * cos + dz * sin) - length - lengths * abs_cos - depths * abs_sin
    return np.asarray(np.maximum(along, np.abs(dz * cos - dx * sin) - depth - lengths * abs_sin - depths * abs_cos))
