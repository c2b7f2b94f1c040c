"""Splits faces on a world-aligned grid, so that they can follow a bend and neighbours still share vertices."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.render.geometry.faces import SLANTED, Faces, merge_faces, run_indices
from sandbox.util.types import FloatArray

MESH_CHUNK_SIZE = 8.0  # m; every step divides it, so that chunks share vertices

Steps = tuple[float, ...]  # m along x, y and z

_MAX_NEW_FACES = 100_000  # per mesh; above this it is tessellated more coarsely than the tolerance asks
_EPSILON = 1e-7  # m


class Tessellation(NamedTuple):
    """How finely to tessellate so that bent faces stay within the error tolerance."""

    aligned_steps: Steps  # for components whose faces are axis-aligned
    slanted_steps: Steps  # for other components, which a bend also twists
    curvatures: tuple[float, ...]  # 3 by 3: the bend's largest second derivatives, in tolerances per square metre

    def face_steps(self, faces: Faces, scale: Steps = (1, 1, 1), *, turn_axis: int = 0) -> FaceSteps:
        """Choose the steps for each face of a mesh that is drawn at up to `scale`. `turn_axis` is as for `Mesh`."""
        sizes = faces.component_sizes[:, :3] * scale
        slanted = (faces.component_sizes[:, SLANTED] > 0) | bool(turn_axis)
        if turn_axis:
            sizes[:, 0] = sizes[:, turn_axis] = np.hypot(sizes[:, 0], sizes[:, turn_axis])
        too_large = (sizes @ np.reshape(self.curvatures, (3, 3)) * sizes).sum(1) / 8 > 1
        slanted_steps = list(self.slanted_steps)
        if turn_axis:
            # After rotation, a cell's diagonal may lie along either axis.
            slanted_steps[0] = slanted_steps[turn_axis] = min(slanted_steps[0], slanted_steps[turn_axis]) / 2**0.5
        steps = np.where(slanted[:, None], slanted_steps, self.aligned_steps) / scale
        steps[~too_large[:, None] | (faces.component_sizes[:, :3] <= steps + _EPSILON)] = np.inf
        return FaceSteps(steps.tobytes())


NO_TESSELLATION = Tessellation((MESH_CHUNK_SIZE,) * 3, (MESH_CHUNK_SIZE,) * 3, (0.0,) * 9)


class FaceSteps(NamedTuple):
    """The grid steps for each face of one mesh, stored as bytes so that they compare cheaply."""

    steps: bytes  # float64 metres along x, y and z for each face; infinite where it is not split

    def apply(self, faces: Faces) -> Faces:
        """Tessellate the faces that these steps were chosen for."""
        steps = np.frombuffer(self.steps).reshape(-1, 3)
        sizes = np.column_stack([high - low for low, high in map(faces.ranges, range(3))])
        while _estimate_new_faces(sizes / steps) > _MAX_NEW_FACES:
            steps = steps * 2
        # The steps replace the component sizes, which are no longer needed, so that each new face inherits its own.
        faces = replace(faces, component_sizes=steps)
        for axis in range(3):
            faces = _split_along(faces, axis, faces.component_sizes[:, axis])
        return faces


def _estimate_new_faces(cells: FloatArray) -> float:
    """Estimate how many faces tessellation adds, from the number of cells that each face spans on each axis."""
    return float((cells * (np.roll(cells, 1, axis=1) + 1)).sum())


def split_into_chunks(faces: Faces, axes: tuple[int, ...]) -> Faces:
    """Split every component that is larger than a chunk on the chunk boundaries along `axes`."""
    for axis in axes:
        faces = _split_along(
            faces, axis, np.where(faces.component_sizes[:, axis] > MESH_CHUNK_SIZE + _EPSILON, MESH_CHUNK_SIZE, np.inf)
        )
    return faces


def _split_along(faces: Faces, axis: int, steps: FloatArray) -> Faces:
    """Split each face at the multiples of its step along one axis."""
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
    """Clip each face to the slab from `low` to `high` along `axis`. Both broadcast over the faces."""
    counts, next_vertices, vertices = faces.counts, faces.next_vertices, faces.vertices
    if not len(counts):
        return faces
    low, high = (np.repeat(np.broadcast_to(each, counts.shape), counts) for each in (low, high))
    begin = vertices[:, axis]
    for plane in (low, high):
        begin = np.where(np.abs(begin - plane) <= _EPSILON, plane, begin)
    end = begin[next_vertices]
    enters, leaves = np.clip(begin, low, high), np.clip(end, low, high)
    # Each edge emits the point where it starts within the slab, and the point where it leaves, if it does.
    emits_start = (enters == begin) | (enters != leaves)
    emits_end = (leaves != end) & (enters != leaves)
    edges, is_end = np.nonzero(np.column_stack([emits_start, emits_end]))
    coordinates = np.where(is_end, leaves[edges], enters[edges])
    # Interpolate from the lower end whichever way the edge runs, so that both of its faces get identical points.
    rising = begin[edges] <= end[edges]
    lower, upper = np.where(rising, edges, next_vertices[edges]), np.where(rising, next_vertices[edges], edges)
    span = begin[upper] - begin[lower]
    t = ((coordinates - begin[lower]) / np.where(span, span, 1))[:, None]
    clipped = np.where(t < 1, vertices[lower] + (vertices[upper] - vertices[lower]) * t, vertices[upper])
    clipped[:, axis] = coordinates
    new_counts = np.bincount(np.repeat(np.arange(len(counts)), counts)[edges], minlength=len(counts))
    return Faces(clipped, new_counts, faces.component_sizes).take(new_counts >= 3)
