"""Lines along x through a ring's level, bent once, from which each frame of its diagram is interpolated."""

from __future__ import annotations

import numpy as np

from sandbox.render.bend.bend_state import BendState
from sandbox.render.bend.sampling import grid_points
from sandbox.util.types import FloatArray

STRETCH_DEPTH = 2.0  # m in front of and behind the player at which the stretch is also measured
NORMAL_DEPTH = 0.05  # m behind the play plane; bent, a point there and one on the plane give the outward normal
GUIDE_AMOUNTS = np.linspace(0, 1, 29)  # the fractions of the bend's amount at which a guide path is sampled

_SAMPLES = 641
_DEPTHS = (0.0, NORMAL_DEPTH, -STRETCH_DEPTH, STRETCH_DEPTH)


def varies_with_height(bend_state: BendState, reach: float) -> bool:
    """Return whether the view from above depends on the height of the line that is bent."""
    points = grid_points(np.linspace(-reach, reach, 9), np.array([-7.3, 0, 1.1, 23.7]), np.array(_DEPTHS))
    samples = bend_state.evaluate([points] * 3, np.array([0.37, bend_state.amount, 1])[:, None, None, None])
    values = np.nan_to_num(np.concatenate([samples.bent[..., ::2], samples.angle[..., None]], -1))
    return bool(np.ptp(values, axis=2).max() > 1e-5)


class RingCurves:
    """The lines at one height, for `reach` metres either side of the anchor. Bent points are (x, z) in metres."""

    def __init__(self, bend_state: BendState, reach: float, height: float) -> None:
        self._xs = np.linspace(-reach, reach, _SAMPLES)
        points = np.zeros((len(_DEPTHS) + 1 + len(GUIDE_AMOUNTS), _SAMPLES, 3))
        points[..., 0], points[..., 1], points[: len(_DEPTHS), :, 2] = self._xs, height, np.array(_DEPTHS)[:, None]
        amounts = np.concatenate([[bend_state.amount] * len(_DEPTHS), [1], GUIDE_AMOUNTS * bend_state.amount])
        samples = bend_state.evaluate(points, amounts[:, None])
        lines = samples.bent[..., 0] + 1j * samples.bent[..., 2]  # as complex numbers, which `np.interp` takes
        self._by_depth, self._closed = dict(zip(_DEPTHS, lines, strict=False)), lines[len(_DEPTHS)]
        self._rolling = np.ascontiguousarray(lines[len(_DEPTHS) + 1 :].T)
        self._angles = np.degrees(np.nan_to_num(samples.angle[0], posinf=0, neginf=0))

    def bent(self, xs: FloatArray, depth: float = 0.0) -> FloatArray:
        """Bend the points at these x and a z of 0, `NORMAL_DEPTH` or either `STRETCH_DEPTH`."""
        return _as_pairs(np.interp(xs, self._xs, self._by_depth[depth]))

    def closed(self, xs: FloatArray) -> FloatArray:
        """Bend points of the play plane at an amount of 1."""
        return _as_pairs(np.interp(xs, self._xs, self._closed))

    def paths(self, xs: FloatArray) -> FloatArray:
        """Return the path that each point of the play plane follows as the level rolls up."""
        positions = np.interp(xs, self._xs, np.arange(_SAMPLES))
        before = np.minimum(positions.astype(np.int64), _SAMPLES - 2)
        start, end = self._rolling[before], self._rolling[before + 1]
        return _as_pairs(start + (end - start) * (positions - before)[:, None])

    def angles(self, xs: FloatArray) -> FloatArray:
        """Return θ in degrees."""
        return np.asarray(np.interp(xs, self._xs, self._angles))


def _as_pairs(values: np.ndarray) -> FloatArray:
    return np.ascontiguousarray(values).view(np.float64).reshape(*values.shape, 2)
