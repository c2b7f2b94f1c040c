"""Chooses the segments of many runs' paths that are drawn, within a budget."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sandbox.app.playtests.runs.events import OUTCOME_COLORS
from sandbox.level.playtests.run import PlayerPath, Playtest
from sandbox.render.crowd.data import Paths
from sandbox.render.geometry.faces import rgb, run_indices
from sandbox.util.caching import weak_cache
from sandbox.util.types import FloatArray, IntArray

MAX_SEGMENTS = 20_000

_MIN_LENGTH = 0.3  # m of path for each segment, where the player was slow
_MAX_LENGTH = 8.0  # m; only a forged file has longer segments
_CELL_SIZE = 0.6  # m
_DIRECTIONS = 4  # that are told apart in a cell
_STRETCH = 16  # segments that are kept or dropped together
_MAX_RANK = 4  # a stretch is dropped if, all along it, this many earlier ones go the same way
_SINGLE_OPACITY, _OPACITY_LIMITS = 1.5, (0.16, 0.9)


def crowd_paths(runs: Sequence[Playtest], budget: int = MAX_SEGMENTS) -> Paths:
    """Return the runs' paths, thinned only where many overlap, so that a route that one player took is kept whole."""
    by_run = [_segments(run.path) for run in runs]
    segments, counts = np.concatenate([np.zeros((0, 2, 2)), *by_run]), np.array([*map(len, by_run)], np.int64)
    kept = _thinned(segments, counts, budget)
    colors = np.reshape([rgb(OUTCOME_COLORS[run.outcome]) for run in runs], (-1, 3))
    # Where lines are dense each is fainter, so that the level and the ghosts show through them.
    _, cells, densities = np.unique(_cell_keys(segments[kept]), return_inverse=True, return_counts=True)
    opacities = np.clip(_SINGLE_OPACITY / densities[cells] ** 0.6, *_OPACITY_LIMITS)
    return Paths(segments[kept], np.column_stack([np.repeat(colors, counts, 0)[kept], opacities]))


def _thinned(segments: FloatArray, counts: IntArray, budget: int) -> IntArray:
    """Choose whole stretches of path, by how few earlier runs went their way. `counts` has each run's segments."""
    if not len(segments):
        return np.zeros(0, np.int64)
    ranks, starts = _ranks_in_cells(segments), np.flatnonzero(run_indices(counts) % _STRETCH == 0)
    lengths = np.diff(starts, append=len(segments))
    lowest, mean = np.minimum.reduceat(ranks, starts), np.add.reduceat(ranks, starts) / lengths
    order = np.lexsort((mean, lowest))
    chosen = order[(np.cumsum(lengths[order]) <= budget) & (lowest[order] < _MAX_RANK)]
    return np.flatnonzero(np.repeat(np.isin(np.arange(len(starts)), chosen), lengths))


@weak_cache(maxsize=1)
def _segments(path: PlayerPath) -> FloatArray:
    """Return a path's segments, with the samples dropped that are close to the one before."""
    lengths = np.hypot(*np.diff(path.points, axis=0, prepend=path.points[:1]).T)
    keeps = np.diff(np.cumsum(lengths) // _MIN_LENGTH, prepend=-1) > 0
    kept = np.flatnonzero(keeps | path.breaks | np.append(path.breaks[1:], True))
    segments = PlayerPath(path.ticks[kept], path.points[kept], path.breaks[kept]).segments()
    return np.asarray(segments[np.hypot(*(segments[:, 1] - segments[:, 0]).T) < _MAX_LENGTH])


def _ranks_in_cells(segments: FloatArray) -> IntArray:
    """Return, for each segment, how many earlier ones go the same way through the same cell of a grid."""
    right, up = (segments[:, 1] - segments[:, 0]).T
    directions = np.rint(np.arctan2(up, right) * _DIRECTIONS / np.pi).astype(np.int64) % _DIRECTIONS
    keys = _cell_keys(segments) * _DIRECTIONS + directions
    order = np.argsort(keys, kind="stable")
    ranks = np.empty(len(keys), np.int64)
    ranks[order] = run_indices(np.unique(keys[order], return_counts=True)[1])
    return ranks


def _cell_keys(segments: FloatArray) -> IntArray:
    x, y = np.floor((segments[:, 0] + segments[:, 1]) / (2 * _CELL_SIZE)).astype(np.int64).T
    return np.asarray((x << 28) + y)
