"""Culling for any bend, from a lattice of flat cells bent by its own GLSL."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from sandbox.render.bending import Bending
from sandbox.state import Flags, Floats

_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_SIGNS = (-1) ** (3 - _CORNERS.sum(1))


def grid(*lines: Floats) -> Floats:
    return np.stack(np.meshgrid(*lines, indexing="ij"), -1)


class Lattice:
    """Cells between flat lines in x, y and z about the anchor, each with the bounds of what it is bent into."""

    def __init__(self, bending: Bending, *lines: Floats) -> None:
        self._lines, self._shape = lines, [len(each) - 1 for each in lines]
        bent = bending.ask(grid(*lines)).bent
        with np.errstate(invalid="ignore"):
            least, most = _over_corners(np.minimum, bent), _over_corners(np.maximum, bent)
            bulges = sum(_bulges(bent, lines[axis], axis) for axis in range(3))
            self._centres = ((least + most) / 2).reshape(-1, 3)
            self._halves = ((most - least) / 2 + _over_corners(np.maximum, bulges) + 1e-3).reshape(-1, 3)

    def seen_by(self, view_projection: Floats) -> Visibility:
        return self._visibility(self._clearances(_planes(view_projection)))

    def shading(self, view_projection: Floats, light: Floats, sunward: Floats, floor: float) -> Visibility:
        """The cells within the `light` matrix whose shadows, falling to a bent height of `floor`, may be seen."""
        planes = _planes(view_projection)
        lengths = (self._centres[:, 1] + self._halves[:, 1] - floor).clip(0) / max(sunward[1], 1e-3)
        gains = (planes[:, :3] @ -sunward).clip(0)[:, None] * lengths
        return self._visibility(np.vstack([self._clearances(planes) + gains, self._clearances(_planes(light))]))

    def lowest_above(self, height: float) -> float:
        """The least bent height of any cell that reaches above a flat one."""
        bottoms = (self._centres[:, 1] - self._halves[:, 1]).reshape(self._shape)
        return float(np.nanmin(bottoms[:, self._lines[1][1:] > height], initial=np.inf))

    def _clearances(self, planes: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return planes[:, :3] @ self._centres.T + np.abs(planes[:, :3]) @ self._halves.T + planes[:, 3:]

    def _visibility(self, clearances: Floats) -> Visibility:
        seen = ~(clearances < 0).any(0)  # a cell with no bounds counts as seen
        return Visibility(self._lines, np.reshape(seen, self._shape))


def _planes(matrix: Floats) -> Floats:
    return np.vstack([matrix[3] + matrix[:3], matrix[3] - matrix[:3]])


class Visibility:
    def __init__(self, lines: tuple[Floats, ...], seen: Flags) -> None:
        self._lines = lines
        # Nothing is known outside the lattice, so a border of cells that are always seen stands for it.
        bordered = np.ones(np.add(seen.shape, 2), np.int32)
        bordered[1:-1, 1:-1, 1:-1] = seen
        self._sums = np.zeros(np.add(seen.shape, 3), np.int32)
        self._sums[1:, 1:, 1:] = bordered.cumsum(0).cumsum(1).cumsum(2)

    def of(self, lows: Floats, highs: Floats) -> Flags:
        """Whether any part of each flat box may be in view."""
        x, y, z = (
            np.array([line.searchsorted(lows[:, axis]), line.searchsorted(highs[:, axis]) + 1])[_CORNERS[:, axis]]
            for axis, line in enumerate(self._lines)
        )
        return np.asarray(_SIGNS @ self._sums[x, y, z] > 0)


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
