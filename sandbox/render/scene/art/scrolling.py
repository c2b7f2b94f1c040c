"""Places the art that scrolls or repeats. Both only move and copy a plane's chunks, so culling works as usual."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sandbox.level.objects.art import FIXED, Scrolling
from sandbox.render.geometry.faces import Faces
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, build_chunks
from sandbox.render.looks.art.layers import ArtPlane
from sandbox.util.types import FloatArray, Point

_MIN_BLOCK = 16.0  # m; a shorter period is repeated within the mesh, so that a frame has few copies to place
_MAX_BLOCK_FACES = 20_000
_MAX_COPIES = 256, 64  # along x and y


class ArtView(NamedTuple):
    """The part of the flat level that a picture shows, in metres."""

    area: tuple[float, float, float, float]  # left, bottom, right and top, which repeating art must cover
    centre: Point | None = None  # what the camera aims at; with None, nothing scrolls
    ends_meet: bool = False  # the area is one lap of a loop, whose left and right edges join


@dataclass(frozen=True)
class ScrollingPlane:
    """The chunks of an art plane, and how they move."""

    batch: MeshBatch
    scrolling: Scrolling

    @classmethod
    def build(cls, plane: ArtPlane, lap: float, mesh_cache: MeshCache) -> ScrollingPlane:
        """`lap` is the level's width if it loops, or else 0."""
        faces, scrolling = _fit_to_loop(plane.faces, plane.scrolling, lap) if lap else (plane.faces, plane.scrolling)
        periods = list(scrolling.repeat)
        for axis, period in enumerate(scrolling.repeat):
            if period:
                count = max(min(math.ceil(_MIN_BLOCK / period), _MAX_BLOCK_FACES // len(faces.counts)), 1)
                if lap and not axis:
                    count = max(each for each in range(1, count + 1) if round(lap / period) % each == 0)
                faces, periods[axis] = _repeated(faces, np.eye(3)[axis] * period, count), period * count
        batch = MeshBatch.from_meshes(build_chunks(mesh_cache, faces, plane.material, span=2))
        return cls(batch, scrolling._replace(repeat=(periods[0], periods[1])))

    @property
    def repeats(self) -> bool:
        """Whether it repeats along x."""
        return bool(self.scrolling.repeat[0])

    def placed(self, view: ArtView) -> MeshBatch:
        """Return its chunks, displaced for a view, and with the copies that cover it."""
        (parallax, origin, periods), batch = self.scrolling, self.batch
        if self.scrolling == FIXED or not batch.meshes:
            return batch
        instances, mesh_indices = batch.instances.copy(), batch.mesh_indices
        if view.centre:
            instances[:, :2] += np.subtract(1, parallax) * np.subtract(view.centre, origin)
        for axis in np.flatnonzero(periods).tolist():
            edges = instances[:, axis, None] + batch.boxes[mesh_indices, :, axis]
            shifts = _copy_shifts((edges.min(), edges.max()), periods[axis], view, axis)
            instances = np.tile(instances, (len(shifts), 1))
            instances[:, axis] += np.repeat(shifts, len(mesh_indices))
            mesh_indices = np.tile(mesh_indices, len(shifts))
        return replace(batch, mesh_indices=mesh_indices, instances=instances)


def _copy_shifts(extent: Point, period: float, view: ArtView, axis: int) -> FloatArray:
    """Return the metres by which to move each copy of an extent, so that they cover the view along an axis."""
    low, high = view.area[axis::2]
    if view.ends_meet and not axis:
        first, count = math.ceil((low - sum(extent) / 2) / period), round((high - low) / period)
    else:
        first = math.ceil((low - extent[1]) / period)
        count = max(math.floor((high - extent[0]) / period) - first + 1, 1)
    excess = max(count - _MAX_COPIES[axis], 0)
    return (first + excess // 2 + np.arange(count - excess, dtype=np.float64)) * period


def _fit_to_loop(faces: Faces, scrolling: Scrolling, lap: float) -> tuple[Faces, Scrolling]:
    """Adjust a plane so that it neither jumps nor breaks at the seam.

    Whole periods must fit in a lap, and pass the camera in one. With no period, it cannot scroll along x at all.
    """
    (factor_x, factor_y), _, (period_x, period_y) = scrolling
    if not period_x:
        return faces, scrolling._replace(parallax=(1, factor_y))
    count = max(round(lap / period_x), 1)
    fitted = scrolling._replace(parallax=(round(factor_x * count) / count, factor_y), repeat=(lap / count, period_y))
    return faces.transformed(scale=(lap / count / period_x, 1, 1)), fitted


def _repeated(faces: Faces, step: FloatArray, count: int) -> Faces:
    return faces.replicated(np.arange(count)[:, None] * step, np.ones(count))
