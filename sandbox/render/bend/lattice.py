"""A bend's values on a lattice, interpolated on the CPU, so that steady play never waits for the GPU."""

from __future__ import annotations

import itertools
from collections.abc import Callable

import numpy as np

from sandbox.render.bend.probe import BendSamples
from sandbox.render.bend.sampling import grid_points, low_discrepancy_points
from sandbox.util.types import BoolArray, FloatArray, IntArray

MAX_LINEAR_ERROR = 0.12  # m, of `sample`

_MAX_CUBIC_ERROR = 2e-4  # m, of `around`
_SIDE = 16  # cells along each side of a brick
_NODES = _SIDE + 3  # along each side; cubic interpolation needs one more beyond each face
_REACH = 16  # bricks each way from the anchor
_MAX_BRICKS = 128  # 11 MB
_NODE_POINTS = grid_points(*[np.arange(-1.0, _NODES - 1)] * 3).reshape(-1, 3)
_CHECK_POINTS = low_discrepancy_points(64) * _SIDE
_STRIDES = np.array([_NODES**2, _NODES, 1])
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3))) @ _STRIDES
_BRICK_STRIDES = np.array([4 * _REACH**2, 2 * _REACH, 1])
# From the powers of t, the weights of the Lagrange cubic through nodes at -1, 0, 1 and 2.
_CUBIC = np.linalg.inv(np.vander(np.arange(-1.0, 3), increasing=True))
_HIDDEN, _SHOWN, _UNSURE = range(3)


class BendLattice:
    """Samples a bend in bricks, each read from the GPU once, when it is first needed.

    A method returns None wherever interpolation could be wrong: the bend is not smooth or not finite there, or the
    point is far away. The caller must then use the probe.
    """

    def __init__(self, evaluate: Callable[[FloatArray], BendSamples], cell: float = 1.0) -> None:
        """`cell` is the distance between nodes, in metres."""
        self._evaluate, self._cell, self._count = evaluate, cell, 0
        self._slots = np.full((2 * _REACH) ** 3, -1)  # each brick's place in the arrays below
        self._bent = np.empty((_MAX_BRICKS * _NODES**3, 3), np.float32)  # pages that are never written take no memory
        self._states = np.empty(len(self._bent), np.int8)  # of the cell whose low corner is each node
        self._is_smooth = np.zeros(_MAX_BRICKS, bool)  # enough for `around`

    def sample(self, points: FloatArray) -> tuple[FloatArray, BoolArray] | None:
        """Return the bent positions of (n, 3) flat points, trilinearly, and whether each one's cell is shown."""
        points = points / self._cell
        if not len(cells := np.floor(points)):
            return points, np.zeros(0, bool)
        if (nodes := self._nodes_of(cells)) is None or ((states := self._states.take(nodes)) == _UNSURE).any():
            return None
        return self._trilinear(nodes, points - cells), states == _SHOWN

    def around(self, point: FloatArray, step: float) -> FloatArray | None:
        """Return the bent positions of the 3 by 3 by 3 points that are `step` metres apart round one, tricubically."""
        point, step = point / self._cell, step / self._cell
        cell = np.floor(point)
        if (nodes := self._nodes_of(cell[None])) is None or not self._is_smooth[nodes[0] // _NODES**3]:
            return None
        return self._tricubic(int(nodes[0]), (point - cell)[:, None] + (-step, 0, step))

    def _nodes_of(self, cells: FloatArray) -> IntArray | None:
        """Return the index of each cell's low corner, having read any brick that is missing."""
        if not np.abs(cells).max() < _REACH * _SIDE:  # also true for NaN
            return None
        whole = cells.astype(np.int64) + _REACH * _SIDE
        bricks = (whole // _SIDE) @ _BRICK_STRIDES
        if (slots := self._slots.take(bricks)).min() < 0:
            missing = np.unique(bricks[slots < 0]).tolist()
            if self._count + len(missing) > _MAX_BRICKS:
                return None
            for brick in missing:
                self._read_brick(brick)
            slots = self._slots.take(bricks)
        return np.asarray(slots * _NODES**3 + (whole % _SIDE + 1) @ _STRIDES)

    def _read_brick(self, brick: int) -> None:
        corner = (np.array(np.unravel_index(brick, (2 * _REACH,) * 3)) - _REACH) * _SIDE
        points = (np.vstack([_NODE_POINTS, _CHECK_POINTS]) + corner) * self._cell
        samples, slot = self._evaluate(points), self._count
        self._slots[brick], self._count, first, size = slot, slot + 1, slot * _NODES**3, _NODES**3
        self._bent[first : first + size] = samples.bent[:size]
        # A cell counts as shown if any corner is. Those of the last layers have no far corners, and are never used.
        shown, non_finite = (
            np.any([np.roll(flags[:size], -each) for each in _CORNERS], 0)
            for flags in (samples.shown, np.isnan(samples.bent[:, 0]))
        )
        self._states[first : first + size] = np.where(shown, np.where(non_finite, _UNSURE, _SHOWN), _HIDDEN)
        cells, expected = np.floor(_CHECK_POINTS), samples.bent[size:]
        nodes, fractions = first + (cells.astype(np.int64) + 1) @ _STRIDES, _CHECK_POINTS - cells
        states, errors = self._states[nodes], np.abs(self._trilinear(nodes, fractions) - expected).max(1)
        if (samples.shown[size:] & ((states == _HIDDEN) | (errors > MAX_LINEAR_ERROR / 2))).any():
            self._states[first : first + size] = _UNSURE
        cubic = [self._tricubic(node, each[:, None])[0, 0, 0] for node, each in zip(nodes, fractions, strict=True)]
        self._is_smooth[slot] = np.abs(cubic - expected).max() < _MAX_CUBIC_ERROR and np.isfinite(samples.bent).all()

    def _trilinear(self, nodes: IntArray, fractions: FloatArray) -> FloatArray:
        values = self._bent.take(nodes + _CORNERS[:, None], 0)
        for axis, half in enumerate((4, 2, 1)):
            values = values[:half] + (values[half:] - values[:half]) * fractions[:, axis, None].astype(np.float32)
        return np.asarray(values[0], np.float64)

    def _tricubic(self, node: int, fractions: FloatArray) -> FloatArray:
        """Interpolate at every combination of the (3, n) fractions of a cell along x, y and z."""
        slot, x, y, z = np.unravel_index(node, (_MAX_BRICKS, *(_NODES,) * 3))
        block = self._bent.reshape(-1, *(_NODES,) * 3, 3)[slot, x - 1 : x + 3, y - 1 : y + 3, z - 1 : z + 3]
        along_x, along_y, along_z = fractions[..., None] ** np.arange(4) @ _CUBIC
        count = len(along_x)
        values = along_y @ (along_x @ block.reshape(4, -1)).reshape(count, 4, -1)
        return np.asarray(along_z @ values.reshape(count, count, 4, 3))
