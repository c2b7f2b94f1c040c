"""Culling for any bend, from a lattice of flat cells bent by its own GLSL."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sandbox.render.bending import Bending
from sandbox.render.memo import Memo
from sandbox.render.sampling import grid, scattered
from sandbox.state import Flags, Floats

_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_SIGNS = (-1) ** (3 - _CORNERS.sum(1))
_TOP_CORNERS = 2 * _CORNERS[_CORNERS[:, 1] == 1] - 1
_LOW_SUN = 0.1  # the least y of the way to the sun at which a shadow's length is worth working out


class Frustum(NamedTuple):
    planes: Floats

    @classmethod
    def of_matrix(cls, matrix: Floats) -> Frustum:
        return cls(np.vstack([matrix[3] + matrix[:3], matrix[3] - matrix[:3]]))

    def clearances(self, centres: Floats, halves: Floats) -> Floats:
        """For each plane and each box; below 0 when the box is wholly outside."""
        return self.planes[:, :3] @ centres.T + np.abs(self.planes[:, :3]) @ halves.T + self.planes[:, 3:]

    def holds(self, centres: Floats, halves: Floats) -> Flags:
        return np.asarray(~(self.clearances(centres, halves) < 0).any(0))  # a box with no bounds counts as seen

    def of(self, lows: Floats, highs: Floats) -> Flags:
        """Whether any part of each box, which no bend moves, may be in view."""
        return self.holds((lows + highs) / 2, (highs - lows) / 2)


class Unlatticed(NamedTuple):
    """For a space that moves in every frame: it culls rigid things, and lets all else through."""

    frustum: Frustum | None = None
    from_inside: Callable[[Floats], Flags] | None = None  # whether balls of the space, as in `Staged`, may be seen

    def of(self, lows: Floats, highs: Floats) -> Flags:
        return np.ones(len(lows), bool)


class Lattice:
    """Cells between flat lines in x, y and z about the anchor, each with the bounds of what it is bent into."""

    def __init__(self, bending: Bending, *lines: Floats) -> None:
        self._lines, self._shape = lines, [len(each) - 1 for each in lines]
        self._seen, flat = Memo[Visibility](), grid(*lines)
        bent, shown = bending.ask(flat)[:2]
        if bending.space and bending.space.sign > 0:  # a cell beside the antipode is larger than its corners say
            bent[~shown] = np.nan
        least, most = _over_corners(np.minimum, bent), _over_corners(np.maximum, bent)
        bulges = _over_corners(np.maximum, sum(_bulges(bent, lines[axis], axis) for axis in range(3)))
        self._centres = ((least + most) / 2).reshape(-1, 3)
        self._halves = ((most - least) / 2 + bulges + 1e-3).reshape(-1, 3)
        # A ripple that is shorter than the cells slips between their corners, but not past a point inside each.
        corners, sizes = flat[:-1, :-1, :-1].reshape(-1, 3), (flat[1:, 1:, 1:] - flat[:-1, :-1, :-1]).reshape(-1, 3)
        inner = bending.ask(corners + sizes * scattered(len(corners)))
        misses = np.abs(inner.bent - self._centres)[inner.shown] - self._halves[inner.shown]
        self._halves += 1.5 * np.nan_to_num(misses).max(0, initial=0)

    def seen_by(self, view_projection: Floats, hidden: Callable[[Floats], Flags] | None = None) -> Visibility:
        """`hidden` tells which bent points are behind something that also hides all between and below them."""
        return self._seen.get((view_projection.tobytes(), hidden), lambda: self._seen_afresh(view_projection, hidden))

    def _seen_afresh(self, view_projection: Floats, hidden: Callable[[Floats], Flags] | None) -> Visibility:
        frustum = Frustum.of_matrix(view_projection)
        seen = frustum.holds(self._centres, self._halves)
        if hidden:
            seen[seen] = ~hidden(self._centres[seen] + _TOP_CORNERS[:, None] * self._halves[seen]).all(0)
        return Visibility(self._lines, np.reshape(seen, self._shape), frustum)

    def shading(self, view_projection: Floats, light: Floats, sunward: Floats, floor: float) -> Visibility:
        """The cells within the `light` matrix whose shadows, falling to a bent height of `floor`, may be seen."""
        view, lit = Frustum.of_matrix(view_projection), Frustum.of_matrix(light)
        seen = lit.holds(self._centres, self._halves)
        if sunward[1] > _LOW_SUN:
            lengths = (self._centres[:, 1] + self._halves[:, 1] - floor).clip(0) / sunward[1]
            gains = (view.planes[:, :3] @ -sunward).clip(0)[:, None] * lengths
            seen &= ~(view.clearances(self._centres, self._halves) + gains < 0).any(0)
        return Visibility(self._lines, np.reshape(seen, self._shape), lit)

    def lowest_above(self, height: float) -> float:
        """The least bent height of any cell that reaches above a flat one."""
        bottoms = (self._centres[:, 1] - self._halves[:, 1]).reshape(self._shape)
        return float(np.nanmin(bottoms[:, self._lines[1][1:] > height], initial=np.inf))


class Visibility:
    def __init__(self, lines: tuple[Floats, ...], seen: Flags, frustum: Frustum) -> None:
        self._lines, self.frustum = lines, frustum
        # Nothing is known outside the lattice, so a border of cells that are always seen stands for it.
        self._sums = sums = np.zeros([side + 3 for side in seen.shape], np.int32)
        sums[1:, 1:, 1:], sums[2:-1, 2:-1, 2:-1] = 1, seen
        for axis in range(3):
            np.add.accumulate(sums, axis, out=sums)

    def of(self, lows: Floats, highs: Floats) -> Flags:
        """Whether any part of each flat box may be in view."""
        x, y, z = (
            np.array([line.searchsorted(low), line.searchsorted(high) + 1])
            for line, low, high in zip(self._lines, lows.T, highs.T, strict=True)
        )
        _, rows, columns = self._sums.shape
        corners = (x[:, None, None] * rows + y[:, None]) * columns + z
        return np.asarray(_SIGNS @ self._sums.take(corners.reshape(len(_SIGNS), -1)) > 0)


def _over_corners(combine: np.ufunc, values: Any) -> Floats:
    values = combine(values[1:], values[:-1])
    values = combine(values[:, 1:], values[:, :-1])
    return np.asarray(combine(values[:, :, 1:], values[:, :, :-1]))


def _bulges(bent: Floats, line: Floats, axis: int) -> Floats:
    """At each point, twice the most that an edge beside it can bow out: its length squared, by curvature, over 8."""
    lengths = np.diff(line)[:, None, None, None]
    slopes = np.diff(np.moveaxis(bent, axis, 0), axis=0) / lengths
    curvatures = np.abs(np.diff(slopes, axis=0)) * 2 / (lengths[1:] + lengths[:-1])
    inner = curvatures * np.maximum(lengths[1:], lengths[:-1]) ** 2 / 4
    return np.moveaxis(np.concatenate([inner[:1], inner, inner[-1:]]), 0, axis)
