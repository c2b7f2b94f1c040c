"""Cuts faces on a world-aligned grid, so that they can follow a curve and neighbours still share vertices."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.render.geometry.faces import SLANTED, Faces, merge_faces, run_indices
from sandbox.util.types import FloatArray

MESH_CHUNK_SIZE = 8.0  # m; every step divides it, so that chunks share vertices

Steps = tuple[float, ...]  # m along x, y and z

_MAX_NEW_FACES = 100_000  # of one mesh; past that it is cut more coarsely than the tolerance asks
_EPSILON = 1e-7  # m


class Tessellation(NamedTuple):
    aligned_steps: Steps  # for pieces whose faces lie along the axes
    slanted_steps: Steps  # for the rest, which a bend also twists
    curvatures: tuple[float, ...]  # 3 by 3: the largest second derivatives, in tolerances for each square metre

    def face_steps(self, faces: Faces, scale: Steps = (1, 1, 1), *, turn_axis: int = 0) -> FaceSteps:
        """For a mesh that is drawn at up to `scale` times its size; it may turn from x to the axis `turns`."""
        sizes = faces.component_sizes[:, :3] * scale
        slanted = (faces.component_sizes[:, SLANTED] > 0) | bool(turn_axis)
        if turn_axis:
            sizes[:, 0] = sizes[:, turn_axis] = np.hypot(sizes[:, 0], sizes[:, turn_axis])
        coarse = (sizes @ np.reshape(self.curvatures, (3, 3)) * sizes).sum(1) / 8 > 1
        fine = list(self.slanted_steps)
        if turn_axis:
            fine[0] = fine[turn_axis] = min(fine[0], fine[turn_axis]) / 2**0.5  # a cell's diagonal may lie along either
        steps = np.where(slanted[:, None], fine, self.aligned_steps) / scale
        steps[~coarse[:, None] | (faces.component_sizes[:, :3] <= steps + _EPSILON)] = np.inf
        return FaceSteps(steps.tobytes())


NO_TESSELLATION = Tessellation((MESH_CHUNK_SIZE,) * 3, (MESH_CHUNK_SIZE,) * 3, (0.0,) * 9)


class FaceSteps(NamedTuple):
    steps: bytes  # along x, y and z for each face; infinite where it is left whole

    def apply(self, faces: Faces) -> Faces:
        # The steps ride along in place of the grain, which is no longer needed.
        steps = np.frombuffer(self.steps).reshape(-1, 3)
        sizes = np.column_stack([high - low for low, high in map(faces.ranges, range(3))])
        while _estimate_new_faces(sizes / steps) > _MAX_NEW_FACES:
            steps = steps * 2
        faces = replace(faces, component_sizes=steps)
        for axis in range(3):
            faces = _split_along(faces, axis, faces.component_sizes[:, axis])
        return faces


def _estimate_new_faces(cells: FloatArray) -> float:
    """About how many more faces there will be, from the cells that each spans along each axis."""
    return float((cells * (np.roll(cells, 1, axis=1) + 1)).sum())


def split_into_chunks(faces: Faces, axes: tuple[int, ...]) -> Faces:
    for axis in axes:
        faces = _split_along(
            faces, axis, np.where(faces.component_sizes[:, axis] > MESH_CHUNK_SIZE + _EPSILON, MESH_CHUNK_SIZE, np.inf)
        )
    return faces


def _split_along(faces: Faces, axis: int, steps: FloatArray) -> Faces:
    if not np.isfinite(steps).any():
        return faces
    low, high = faces.ranges(axis)
    first = np.floor((low + _EPSILON) / steps)
    slices = np.maximum(np.ceil((high - _EPSILON) / steps) - first, 1).astype(np.int64)
    crossing = np.flatnonzero(slices > 1)
    sources = np.repeat(crossing, slices[crossing])
    cells, steps = first[sources] + run_indices(slices[crossing]), steps[sources]
    return merge_faces(
        [faces.take(slices == 1), clip_faces(faces.take(sources), axis, cells * steps, (cells + 1) * steps)]
    )


def clip_faces(faces: Faces, axis: int, low: ArrayLike, high: ArrayLike) -> Faces:
    """The part of each face between two planes; `low` and `high` broadcast over the faces."""
    counts, following, vertices = faces.counts, faces.next_vertices, faces.vertices
    if not len(counts):
        return faces
    low, high = (np.repeat(np.broadcast_to(each, counts.shape), counts) for each in (low, high))
    begin = vertices[:, axis]
    for plane in (low, high):
        begin = np.where(np.abs(begin - plane) <= _EPSILON, plane, begin)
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
    return Faces(made, kept, faces.component_sizes).take(kept >= 3)
