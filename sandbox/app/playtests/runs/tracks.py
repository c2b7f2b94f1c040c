"""The stored paths of many runs in flat arrays, so that every ghost is placed with one search."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sandbox.app.playtests.runs.events import OUTCOME_COLORS
from sandbox.level.playtests.run import PlayerPath, Playtest
from sandbox.render.crowd.data import Ghosts
from sandbox.render.geometry.faces import rgb
from sandbox.state import TICK_RATE
from sandbox.util.types import FloatArray

_LINGER = TICK_RATE // 2  # ticks for which a ghost stays after its run has ended
_MIN_TURNING_SPEED = 0.2  # m/s; a slower ghost keeps its heading


class Tracks:
    """Gives the ghosts of some runs at any tick. A ghost's id is the index of its run."""

    def __init__(self, runs: Sequence[Playtest], on_floor: bool) -> None:
        paths = [run.path for run in runs]
        self._lengths = np.array([each.ticks[-1] for each in paths], np.int64)
        self._starts = np.cumsum(self._lengths + 1) - self._lengths - 1  # each run's tick 0, were they played in turn
        self._ticks = np.concatenate([[], *(each.ticks + at for each, at in zip(paths, self._starts, strict=True))])
        velocities = [_velocities(each) for each in paths]
        self._points = np.concatenate([np.zeros((0, 2)), *(each.points for each in paths)])
        self._velocities = np.concatenate([np.zeros((0, 2)), *velocities])
        self._headings = np.concatenate([[], *(_headings(each, on_floor) for each in velocities)])
        self._colors = np.reshape([rgb(OUTCOME_COLORS[run.outcome]) for run in runs], (-1, 3))

    def ghosts_at(self, tick: float) -> Ghosts:
        ids = np.flatnonzero(tick <= self._lengths + _LINGER)
        now = self._starts[ids] + np.minimum(tick, self._lengths[ids])
        rows = np.searchsorted(self._ticks, now, "right") - 1
        velocities = self._velocities[rows]
        positions = self._points[rows] + velocities * (now - self._ticks[rows])[:, None] / TICK_RATE
        return Ghosts(ids, positions, velocities, self._headings[rows], self._colors[ids], tick)


def _velocities(path: PlayerPath) -> FloatArray:
    """Return the velocity from each sample to the next, in m/s. It is 0 before a break, and at the end."""
    velocities = np.zeros_like(path.points)
    velocities[:-1] = np.diff(path.points, axis=0) / np.diff(path.ticks)[:, None] * TICK_RATE * ~path.breaks[1:, None]
    return velocities


def _headings(velocities: FloatArray, on_floor: bool) -> FloatArray:
    """Return the direction of the latest movement at each sample, in radians. In a platformer it is left or right."""
    x, y = velocities[:, 0], velocities[:, 1] * on_floor
    latest = np.maximum.accumulate(np.arange(len(x)) * (np.hypot(x, y) > _MIN_TURNING_SPEED))
    return np.asarray(np.arctan2(y[latest], x[latest]))
