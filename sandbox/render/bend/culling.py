"""Culling for any bend, from a lattice of flat cells bent by its own GLSL."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sandbox.render.bend.bend_state import BendState
from sandbox.render.bend.sampling import grid_points, low_discrepancy_points
from sandbox.util.caching import Memo
from sandbox.util.types import BoolArray, FloatArray

_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_SIGNS = (-1) ** (3 - _CORNERS.sum(1))
_TOP_CORNERS = 2 * _CORNERS[_CORNERS[:, 1] == 1] - 1
_MIN_SUN_Y = 0.1  # the least y of the way to the sun at which a shadow's length is worth working out


class Frustum(NamedTuple):
    planes: FloatArray

    @classmethod
    def from_matrix(cls, matrix: FloatArray) -> Frustum:
        return cls(np.vstack([matrix[3] + matrix[:3], matrix[3] - matrix[:3]]))

    def plane_distances(self, centres: FloatArray, halves: FloatArray) -> FloatArray:
        """For each plane and each box; below 0 when the box is wholly outside."""
        return self.planes[:, :3] @ centres.T + np.abs(self.planes[:, :3]) @ halves.T + self.planes[:, 3:]

    def intersects(self, centres: FloatArray, halves: FloatArray) -> BoolArray:
        return np.asarray(~(self.plane_distances(centres, halves) < 0).any(0))  # a box with no bounds counts as seen

    def boxes_visible(self, lows: FloatArray, highs: FloatArray) -> BoolArray:
        """Whether any part of each box, which no bend moves, may be in view."""
        return self.intersects((lows + highs) / 2, (highs - lows) / 2)


class RigidCuller(NamedTuple):
    """For a space that moves in every frame: it culls rigid things, and lets all else through."""

    frustum: Frustum | None = None
    spheres_visible: Callable[[FloatArray], BoolArray] | None = (
        None  # whether balls of the space, as in `Staged`, may be seen
    )

    def boxes_visible(self, lows: FloatArray, highs: FloatArray) -> BoolArray:
        return np.ones(len(lows), bool)


class CullingGrid:
    """Cells between flat lines in x, y and z about the anchor, each with the bounds of what it is bent into."""

    def __init__(self, bending: BendState, *lines: FloatArray) -> None:
        self._lines, self._shape = lines, [len(each) - 1 for each in lines]
        self._culler, flat = Memo[GridCuller](), grid_points(*lines)
        bent, shown = bending.evaluate(flat)[:2]
        if bending.space and bending.space.sign > 0:  # a cell beside the antipode is larger than its corners say
            bent[~shown] = np.nan
        least, most = _reduce_corners(np.minimum, bent), _reduce_corners(np.maximum, bent)
        bulges = _reduce_corners(np.maximum, sum(_edge_bulges(bent, lines[axis], axis) for axis in range(3)))
        self._centres = ((least + most) / 2).reshape(-1, 3)
        self._half_sizes = ((most - least) / 2 + bulges + 1e-3).reshape(-1, 3)
        # A ripple that is shorter than the cells slips between their corners, but not past a point inside each.
        corners, sizes = flat[:-1, :-1, :-1].reshape(-1, 3), (flat[1:, 1:, 1:] - flat[:-1, :-1, :-1]).reshape(-1, 3)
        inner = bending.evaluate(corners + sizes * low_discrepancy_points(len(corners)))
        misses = np.abs(inner.bent - self._centres)[inner.shown] - self._half_sizes[inner.shown]
        self._half_sizes += 1.5 * np.nan_to_num(misses).max(0, initial=0)

    def cull(self, view_projection: FloatArray, hidden: Callable[[FloatArray], BoolArray] | None = None) -> GridCuller:
        """`hidden` tells which bent points are behind something that also hides all between and below them."""
        return self._culler.get(
            (view_projection.tobytes(), hidden), lambda: self._cull_uncached(view_projection, hidden)
        )

    def _cull_uncached(
        self, view_projection: FloatArray, hidden: Callable[[FloatArray], BoolArray] | None
    ) -> GridCuller:
        frustum = Frustum.from_matrix(view_projection)
        seen = frustum.intersects(self._centres, self._half_sizes)
        if hidden:
            seen[seen] = ~hidden(self._centres[seen] + _TOP_CORNERS[:, None] * self._half_sizes[seen]).all(0)
        return GridCuller(self._lines, np.reshape(seen, self._shape), frustum)

    def cull_shadow_casters(
        self, view_projection: FloatArray, light: FloatArray, sunward: FloatArray, floor: float
    ) -> GridCuller:
        """The cells within the `light` matrix whose shadows, falling to a bent height of `floor`, may be seen."""
        view, lit = Frustum.from_matrix(view_projection), Frustum.from_matrix(light)
        seen = lit.intersects(self._centres, self._half_sizes)
        if sunward[1] > _MIN_SUN_Y:
            lengths = (self._centres[:, 1] + self._half_sizes[:, 1] - floor).clip(0) / sunward[1]
            gains = (view.planes[:, :3] @ -sunward).clip(0)[:, None] * lengths
            seen &= ~(view.plane_distances(self._centres, self._half_sizes) + gains < 0).any(0)
        return GridCuller(self._lines, np.reshape(seen, self._shape), lit)

    def min_bent_height(self, height: float) -> float:
        """The least bent height of any cell that reaches above a flat one."""
        bottoms = (self._centres[:, 1] - self._half_sizes[:, 1]).reshape(self._shape)
        return float(np.nanmin(bottoms[:, self._lines[1][1:] > height], initial=np.inf))


class GridCuller:
    def __init__(self, lines: tuple[FloatArray, ...], seen: BoolArray, frustum: Frustum) -> None:
        self._lines, self.frustum = lines, frustum
        # Nothing is known outside the lattice, so a border of cells that are always seen stands for it.
        self._summed_volume = sums = np.zeros([side + 3 for side in seen.shape], np.int32)
        sums[1:, 1:, 1:], sums[2:-1, 2:-1, 2:-1] = 1, seen
        for axis in range(3):
            np.add.accumulate(sums, axis, out=sums)

    def boxes_visible(self, lows: FloatArray, highs: FloatArray) -> BoolArray:
        """Whether any part of each flat box may be in view."""
        x, y, z = (
            np.array([line.searchsorted(low), line.searchsorted(high) + 1])
            for line, low, high in zip(self._lines, lows.T, highs.T, strict=True)
        )
        _, rows, columns = self._summed_volume.shape
        corners = (x[:, None, None] * rows + y[:, None]) * columns + z
        return np.asarray(_SIGNS @ self._summed_volume.take(corners.reshape(len(_SIGNS), -1)) > 0)


def _reduce_corners(combine: np.ufunc, values: Any) -> FloatArray:
    values = combine(values[1:], values[:-1])
    values = combine(values[:, 1:], values[:, :-1])
    return np.asarray(combine(values[:, :, 1:], values[:, :, :-1]))


def _edge_bulges(bent: FloatArray, line: FloatArray, axis: int) -> FloatArray:
    """At each point, twice the most that an edge beside it can bow out: its length squared, by curvature, over 8."""
    lengths = np.diff(line)[:, None, None, None]
    slopes = np.diff(np.moveaxis(bent, axis, 0), axis=0) / lengths
    curvatures = np.abs(np.diff(slopes, axis=0)) * 2 / (lengths[1:] + lengths[:-1])
    inner = curvatures * np.maximum(lengths[1:], lengths[:-1]) ** 2 / 4
    return np.moveaxis(np.concatenate([inner[:1], inner, inner[-1:]]), 0, axis)
