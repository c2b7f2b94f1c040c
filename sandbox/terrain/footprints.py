"""Turned rectangles on the ground, as rows of numbers."""

from __future__ import annotations

import numpy as np

from sandbox.util.types import BoolArray, FloatArray

# The columns of a plot. WAY is the direction of its length, and HALF is half its length and half its depth.
CENTRE, DIRECTION, HALF_SIZE = slice(0, 2), slice(2, 4), slice(4, 6)
BASE, TOP, VARIATION = 6, 7, 8  # a building's: m, m, and a number from 0 to 1 that chooses its look
COLUMN_COUNT = 9

_CORNER_SIGNS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def perpendicular(ways: FloatArray) -> FloatArray:
    return ways[..., ::-1] * (-1, 1)


def corners(plots: FloatArray, grown: float | FloatArray = 0.0) -> FloatArray:
    """Anticlockwise, as (plots, 4, 2)."""
    reach, ways = (plots[:, HALF_SIZE] + grown)[:, None] * _CORNER_SIGNS, plots[:, None, DIRECTION]
    return np.asarray(plots[:, None, CENTRE] + reach[..., :1] * ways + reach[..., 1:] * perpendicular(ways))


def contain(plots: FloatArray, points: FloatArray, margin: float) -> BoolArray:
    """Whether each point is within `margin` metres of the sides of any plot, or inside."""
    offsets = points[:, None] - plots[:, CENTRE]
    along, across = (offsets * plots[:, DIRECTION]).sum(-1), (offsets * perpendicular(plots[:, DIRECTION])).sum(-1)
    inside = (np.abs(along) < plots[:, HALF_SIZE][:, 0] + margin) & (
        np.abs(across) < plots[:, HALF_SIZE][:, 1] + margin
    )
    return np.asarray(inside.any(1))


def overlaps(some: FloatArray, others: FloatArray, gap: float) -> BoolArray:
    """For each pair, whether no side of either keeps them `gap` metres apart."""
    return np.asarray(np.maximum(_separation(some, others), _separation(others, some).T) < gap)


def _separation(some: FloatArray, others: FloatArray) -> FloatArray:
    """The most that each of `others` stays clear of any one side of each of `some`."""
    (x, z, cos, sin, length, depth), (xs, zs, coses, sines, lengths, depths) = some.T[:6, :, None], others.T[:6]
    east, north = xs - x, zs - z
    alike, unlike = np.abs(coses * cos + sines * sin), np.abs(sines * cos - coses * sin)
    along = np.abs(east * cos + north * sin) - length - lengths * alike - depths * unlike
    return np.asarray(np.maximum(along, np.abs(north * cos - east * sin) - depth - lengths * unlike - depths * alike))
