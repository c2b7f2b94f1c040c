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


def clashes(plots: Floats, gaps: Floats) -> Flags:
    """For each pair, whether no side of either keeps them apart by the larger of their gaps."""
    (x, z), (cos, sin), (length, depth) = (plots[:, columns].T for columns in (AT, WAY, HALF))
    east, north = x - x[:, None], z - z[:, None]
    alike = np.abs(cos * cos[:, None] + sin * sin[:, None])
    unlike = np.abs(sin * cos[:, None] - cos * sin[:, None])
    along = np.abs(east * cos[:, None] + north * sin[:, None]) - length[:, None] - length * alike - depth * unlike
    across = np.abs(north * cos[:, None] - east * sin[:, None]) - depth[:, None] - length * unlike - depth * alike
    room = np.maximum(along, across)
    return np.asarray(np.maximum(room, room.T) < np.maximum(gaps, gaps[:, None]))
