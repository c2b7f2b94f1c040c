"""Shapes pushed out from an outline. All the polygons of a shape are worked on at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from sandbox.level.shapes import polygons, within_lap
from sandbox.render.faces import OWN, Faces, mix, together
from sandbox.render.looks.convex import convex_faces
from sandbox.render.slicing import CHUNK
from sandbox.state import Floats, Integers, Point

_MOST_CORNERS = 120  # in one triangulation, whose cost grows with their square


class _Outlines:
    """Every corner of every ring of some polygons, with the solid on the left."""

    def __init__(self, parts: Any) -> None:
        rings, self._part_of_ring = shapely.get_rings(shapely.orient_polygons(parts), return_index=True)
        points, ring_of = shapely.get_coordinates(rings, return_index=True)
        unrepeated = np.diff(ring_of, append=-1) == 0  # a ring ends with its first point again
        self.points, self._ring_of = points[unrepeated], ring_of[unrepeated]
        self.part_of = self._part_of_ring[self._ring_of]
        self._next = np.arange(len(self.points)) + 1
        self._next[np.diff(self._ring_of, append=-1) != 0] = np.flatnonzero(np.diff(self._ring_of, prepend=-1))
        along = self.points[self._next] - self.points
        self.outward = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-12)[:, None]

    def edges(self, points: Floats) -> Floats:
        return np.stack([points, points[self._next]], axis=1)

    def polygons(self, points: Floats) -> Any:
        return shapely.polygons(shapely.linearrings(points, indices=self._ring_of), indices=self._part_of_ring)

    def inset(self, bevel: float) -> tuple[Floats, Floats]:
        """The corners moved inward, and by how much: less than `bevel` where a polygon is too thin for that."""
        before = np.empty_like(self.outward)
        before[self._next] = self.outward
        mitres = (before + self.outward) / np.maximum(1 + (before * self.outward).sum(1, keepdims=True), 0.02)
        bevels = np.full(len(self.points), bevel, np.float64)
        for smaller in (bevel / 3, 0) if bevel else ():
            points = self.points - bevels[:, None] * mitres
            failed = ~shapely.is_valid(self.polygons(points))
            reversed_edges = ((points[self._next] - points)[:, ::-1] * (1, -1) * self.outward).sum(1) <= 0
            failed[self.part_of[reversed_edges]] = True
            if not failed.any():
                break
            bevels[failed[self.part_of]] = smaller
        return self.points - bevels[:, None] * mitres, bevels


def prism(
    shape: Any,
    depth: float,
    paint: Floats = OWN,
    *,
    bevel: float = 0,
    pattern: float = 0,
    edge: Floats | None = None,
    periods: Point = (0, 0),
    lid: bool = False,
) -> Faces:
    """A Shapely shape made `depth` thick about z = 0, with a chamfer in the paint `edge` round both ends.

    With `periods`, its ends are triangulated only up to the seam, so that both sides of that have the same corners.
    A `lid` is to be laid on something, so it has no far end, and its near end is made to be cut both ways.
    """
    if not len(parts := polygons(shape)):
        return together([])
    edge = mix(paint, "#fffbe8", 0.38) if edge is None else edge
    outlines, half = _Outlines(parts), depth / 2
    insets, bevels = outlines.inset(min(bevel, depth / 4))
    triangles, part_of_triangle = _triangulated(outlines.polygons(insets), periods)
    outer, inner, rims = outlines.edges(outlines.points), outlines.edges(insets), (half - bevels)[:, None]
    outward, cut = _at_depth(outlines.outward, 0)[:, None], bevels > 0
    faces, owners = [Faces.of(_band(outer, -rims, outer, rims), outward, paint, pattern)], [outlines.part_of]
    ends = convex_faces(triangles) if lid else [(triangles, np.arange(len(triangles)))]
    for side in (-1,) if lid else (-1, 1):
        chamfers = _band(outer, side * rims, inner, side * half)[cut]
        faces += [Faces.of(_at_depth(corners, side * half), (0, 0, side), paint, pattern) for corners, _ in ends]
        faces.append(Faces.of(chamfers, outward[cut] + (0, 0, side), edge))
        owners += [*(part_of_triangle[numbers] for _, numbers in ends), outlines.part_of[cut]]
    return replace(together(faces), grain=_grains(parts, outlines, depth)[np.concatenate(owners)])


def sheet(shape: Any, paint: Floats, periods: Point, glow: float = 0) -> Faces:
    """A Shapely shape with no thickness, facing the viewer."""
    if not len(parts := polygons(shape)):
        return together([])
    triangles, part_of = _triangulated(parts, periods)
    ends = convex_faces(triangles)
    faces = together(Faces.of(_at_depth(corners, 0), (0, 0, -1), paint, glow=glow) for corners, _ in ends)
    owners = np.concatenate([part_of[:0], *(part_of[numbers] for _, numbers in ends)])
    return replace(faces, grain=_grains(parts, _Outlines(parts), 0)[owners])


def box(size: Sequence[float], at: ArrayLike = 0, paint: Floats = OWN, bevel: float = 0) -> Faces:
    width, height, depth = size
    return prism(shapely.box(-width / 2, -height / 2, width / 2, height / 2), depth, paint, bevel=bevel).placed(at)


def _grains(parts: Any, outlines: _Outlines, depth: float) -> Floats:
    """Each polygon is one piece."""
    bounds = shapely.bounds(parts)
    grains = np.column_stack([bounds[:, 2:] - bounds[:, :2], np.full(len(parts), depth), np.zeros(len(parts))])
    grains[outlines.part_of[np.abs(outlines.outward).min(1) > 1e-6], 3] = 1
    return grains


def _triangulated(parts: Any, periods: Point) -> tuple[Floats, Integers]:
    """The corners of triangles that cover the polygons, and which polygon each is from."""
    parts = within_lap(parts, periods)
    pieces, owners = [], []
    for number, part in enumerate(parts):
        found = _in_small_pieces(part)
        pieces += found
        owners += [number] * len(found)
    triangles, piece_of = shapely.get_parts(
        shapely.constrained_delaunay_triangles(np.array(pieces, object)), return_index=True
    )
    return shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3], np.array(owners, np.int64)[piece_of]


def _in_small_pieces(shape: Any) -> list[Any]:
    """Halved along the lines between chunks, where all of its faces will be cut anyway."""
    if shapely.get_num_coordinates(shape) <= _MOST_CORNERS:
        return [shape]
    low, high = np.reshape(shape.bounds, (2, 2))
    axis = int(np.argmax(high - low))
    if high[axis] - low[axis] <= CHUNK + 1e-6:
        return [shape]
    line = np.where(np.arange(2) == axis, np.round((low + high) / 2 / CHUNK) * CHUNK, np.nan)
    halves = shapely.box(*low - 1, *np.fmin(high + 1, line)), shapely.box(*np.fmax(low - 1, line), *high + 1)
    return [piece for half in halves for piece in _in_small_pieces(shapely.intersection(shape, half))]


def _at_depth(points: Floats, z: Any) -> Floats:
    return np.concatenate([points, np.broadcast_to(z, points.shape[:-1])[..., None]], axis=-1)


def _band(near: Floats, near_z: Any, far: Floats, far_z: Any) -> Floats:
    return np.concatenate([_at_depth(near, near_z), _at_depth(far[:, ::-1], far_z)], axis=1)
