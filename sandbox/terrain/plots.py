"""Turned rectangles on the ground, as rows of numbers."""

from __future__ import annotations

import numpy as np

from sandbox.state import Flags, Floats

# The columns of a plot. WAY is the direction of its length, and HALF is half its length and half its depth.
AT, WAY, HALF = slice(0, 2), slice(2, 4), slice(4, 6)
BASE, TOP, LUCK = 6, 7, 8  # a building's: m, m, and a number from 0 to 1 that chooses its look
COLUMNS = 9

_SIGNS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def leftward(ways: Floats) -> Floats:
    return ways[..., ::-1] * (-1, 1)


def corners(plots: Floats, grown: float | Floats = 0.0) -> Floats:
    """Anticlockwise, as (plots, 4, 2)."""
    reach, ways = (plots[:, HALF] + grown)[:, None] * _SIGNS, plots[:, None, WAY]
    return np.asarray(plots[:, None, AT] + reach[..., :1] * ways + reach[..., 1:] * leftward(ways))


def hold(plots: Floats, points: Floats, margin: float) -> Flags:
    """Whether each point is within `margin` metres of the sides of any plot, or inside."""
    offsets = points[:, None] - plots[:, AT]
    along, across = (offsets * plots[:, WAY]).sum(-1), (offsets * leftward(plots[:, WAY])).sum(-1)
    inside = (np.abs(along) < plots[:, HALF][:, 0] + margin) & (np.abs(across) < plots[:, HALF][:, 1] + margin)
    return np.asarray(inside.any(1))


def clashes(some: Floats, others: Floats, gap: float) -> Flags:
    """For each pair, whether no side of either keeps them `gap` metres apart."""
    return np.asarray(np.maximum(_room(some, others), _room(others, some).T) < gap)


def _room(some: Floats, others: Floats) -> Floats:
    """The most that each of `others` stays clear of any one side of each of `some`."""
    (x, z, cos, sin, length, depth), (xs, zs, coses, sines, lengths, depths) = some.T[:6, :, None], others.T[:6]
    east, north = xs - x, zs - z
    alike, unlike = np.abs(coses * cos + sines * sin), np.abs(sines * cos - coses * sin)
    along = np.abs(east * cos + north * sin) - length - lengths * alike - depths * unlike
    return np.asarray(np.maximum(along, np.abs(north * cos - east * sin) - depth - lengths * unlike - depths * alike))
