"""Cuts faces on a world-aligned grid, so that they can follow a curve and neighbours still share vertices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.render.faces import SLANTED, Faces, counting, together

CHUNK = 8.0  # m; every step divides it, so that chunks share vertices

Steps = tuple[float, ...]  # m along x, y and z

_ON_LINE = 1e-7  # m


class Fineness(NamedTuple):
    square: Steps  # for pieces whose faces lie along the axes
    slanted: Steps  # for the rest, which a bend also twists
    curvatures: tuple[
        float, ...
    ]  # 3 by 3: the largest second derivatives, in tolerances for each square metre

    def cut(self, faces: Faces, scale: float = 1.0, *, turns: bool = False) -> Faces:
        """For a mesh that is drawn at up to `scale` times its size; one that `turns` may have any side along x."""
        sizes = faces.grain[:, :3] * scale
        slanted = (faces.grain[:, SLANTED] > 0) | turns
        if turns:
            sizes[:, :2] = np.hypot(sizes[:, :1], sizes[:, 1:2])
        coarse = (sizes @ np.reshape(self.curvatures, (3, 3)) * sizes).sum(1) / 8 > 1
        x, y, z = self.slanted
        if turns:
            x = y = min(x, y) / 2**0.5  # a cell's diagonal may lie along either
        parts = [faces.take(~coarse)]
        for chosen, steps in ((coarse & ~slanted, self.square), (coarse & slanted, (x, y, z))):
            if chosen.any():
                parts.append(subdivided(faces.take(chosen), [step / scale for step in steps]))
        return together(parts)


def subdivided(faces: Faces, steps: Sequence[float]) -> Faces:
    for axis, step in enumerate(steps):
        coarse = faces.grain[:, axis] > step + _ON_LINE
        if coarse.any():
            faces = together([faces.take(~coarse), _sliced(faces.take(coarse), axis, step)])
    return faces


def _sliced(faces: Faces, axis: int, step: float) -> Faces:
    low, high = faces.ranges(axis)
    first = np.floor((low + _ON_LINE) / step)
    slices = np.maximum(np.ceil((high - _ON_LINE) / step) - first, 1).astype(np.int64)
    crossing = np.flatnonzero(slices > 1)
    cells = np.repeat(first[crossing], slices[crossing]) + counting(slices[crossing])
    copies = faces.take(np.repeat(crossing, slices[crossing]))
    return together([faces.take(slices == 1), clipped(copies, axis, cells * step, (cells + 1) * step)])


def clipped(faces: Faces, axis: int, low: ArrayLike, high: ArrayLike) -> Faces:
    """The part of each face between two planes; `low` and `high` broadcast over the faces."""
    counts, starts, vertices = faces.counts, faces.starts, faces.vertices
    if not len(counts):
        return faces
    low, high = (np.repeat(np.broadcast_to(each, counts.shape), counts) for each in (low, high))
    following = np.arange(len(vertices)) + 1
    following[starts + counts - 1] = starts
    begin = vertices[:, axis]
    for plane in (low, high):
        begin = np.where(np.abs(begin - plane) <= _ON_LINE, plane, begin)
    end = begin[following]
    enters, leaves = np.clip(begin, low, high), np.clip(end, low, high)
    # Each edge gives where it starts within the slab, and where it leaves the slab if it does.
    gives_start = (enters == begin) | (enters != leaves)
    gives_end = (leaves != end) & (enters != leaves)
    edges, is_end = np.nonzero(np.column_stack([gives_start, gives_end]))
    at = np.where(is_end, leaves[edges], enters[edges])
    # From the lower end whichever way the edge runs, so that both faces on it get the very same point.
    rising = begin[edges] <= end[edges]
    lower, upper = np.where(rising, edges, following[edges]), np.where(rising, following[edges], edges)
    span = begin[upper] - begin[lower]
    share = ((at - begin[lower]) / np.where(span, span, 1))[:, None]
    made = np.where(share < 1, vertices[lower] + (vertices[upper] - vertices[lower]) * share, vertices[upper])
    made[:, axis] = at
    kept = np.bincount(np.repeat(np.arange(len(counts)), counts)[edges], minlength=len(counts))
    return Faces(made, kept, faces.grain).take(kept >= 3)
