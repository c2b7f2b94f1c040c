"""Joins triangles into convex faces. A grid cuts one face into far fewer pieces than it does its triangles.

Shapes pushed out from an outline. All the polygons of a shape are worked on at once.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from sandbox.level.geometry.polygons import clip_to_lap, polygon_parts
from sandbox.render.geometry.faces import OBJECT_COLOR, Faces, merge_faces, mix_color
from sandbox.render.geometry.tessellation import MESH_CHUNK_SIZE
from sandbox.util.types import FloatArray, IntArray, Point

_Vertex = tuple[float, float]


def _merge_into_convex(triangles: FloatArray) -> list[tuple[FloatArray, IntArray]]:
    """From (n, 3, 2) corners. For each number of corners: the faces that have it, and a triangle of each."""
    faces: dict[int, list[_Vertex]] = {}
    face_of: dict[tuple[_Vertex, _Vertex], int] = {}  # by edge, with the face on its left
    for number, corners in enumerate(triangles.tolist()):
        a, b, c = ((x, y) for x, y in corners)
        faces[number] = face = [a, b, c] if _cross(a, b, c) > 0 else [a, c, b]
        face_of |= {(face[index - 1], face[index]): number for index in range(3)}
    for start, end in list(face_of):
        left, right = face_of.get((start, end)), face_of.get((end, start))
        if (
            left is not None
            and right is not None
            and (face := _merge_across_edge(faces[left], faces[right], start, end))
        ):
            faces[left] = face
            del faces[right], face_of[start, end], face_of[end, start]
            face_of |= {(face[index - 1], face[index]): left for index in range(len(face))}
    by_size = defaultdict(list)
    for number, face in faces.items():
        by_size[len(face)].append(number)
    return [(np.array([faces[number] for number in numbers]), np.array(numbers)) for numbers in by_size.values()]


def _merge_across_edge(left: list[_Vertex], right: list[_Vertex], start: _Vertex, end: _Vertex) -> list[_Vertex]:
    """Without the edge between them; empty if that would not be convex."""
    first, second = left.index(end), right.index(start)
    left, right = left[first:] + left[:first], right[second:] + right[:second]
    convex = _cross(left[-2], start, right[1]) > 0 and _cross(right[-2], end, left[1]) > 0
    return left[:-1] + right[:-1] if convex else []


def _cross(before: _Vertex, at: _Vertex, after: _Vertex) -> float:
    return (at[0] - before[0]) * (after[1] - at[1]) - (at[1] - before[1]) * (after[0] - at[0])


_MAX_TRIANGULATION_VERTICES = 120  # in one triangulation, whose cost grows with their square


class _Outlines:
    """Every corner of every ring of some polygons, with the solid on the left."""

    def __init__(self, parts: Any) -> None:
        rings, self._polygon_of_ring = shapely.get_rings(shapely.orient_polygons(parts), return_index=True)
        points, ring_of = shapely.get_coordinates(rings, return_index=True)
        unrepeated = np.diff(ring_of, append=-1) == 0  # a ring ends with its first point again
        self.points, self._ring_of = points[unrepeated], ring_of[unrepeated]
        self.polygon_of = self._polygon_of_ring[self._ring_of]
        self._next = np.arange(len(self.points)) + 1
        self._next[np.diff(self._ring_of, append=-1) != 0] = np.flatnonzero(np.diff(self._ring_of, prepend=-1))
        along = self.points[self._next] - self.points
        self.outward = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-12)[:, None]

    def edges(self, points: FloatArray) -> FloatArray:
        return np.stack([points, points[self._next]], axis=1)

    def polygons(self, points: FloatArray) -> Any:
        return shapely.polygons(shapely.linearrings(points, indices=self._ring_of), indices=self._polygon_of_ring)

    def inset(self, bevel: float) -> tuple[FloatArray, FloatArray]:
        """The corners moved inward, and by how much: less than `bevel` where a polygon is too thin for that."""
        before = np.empty_like(self.outward)
        before[self._next] = self.outward
        mitres = (before + self.outward) / np.maximum(1 + (before * self.outward).sum(1, keepdims=True), 0.02)
        bevels = np.full(len(self.points), bevel, np.float64)
        for smaller in (bevel / 3, 0) if bevel else ():
            points = self.points - bevels[:, None] * mitres
            failed = ~shapely.is_valid(self.polygons(points))
            reversed_edges = ((points[self._next] - points)[:, ::-1] * (1, -1) * self.outward).sum(1) <= 0
            failed[self.polygon_of[reversed_edges]] = True
            if not failed.any():
                break
            bevels[failed[self.polygon_of]] = smaller
        return self.points - bevels[:, None] * mitres, bevels


def extrude(
    shape: Any,
    depth: float,
    color: FloatArray = OBJECT_COLOR,
    *,
    bevel: float = 0,
    pattern: float = 0,
    bevel_color: FloatArray | None = None,
    periods: Point = (0, 0),
    cap_only: bool = False,
) -> Faces:
    """A Shapely shape made `depth` thick about z = 0, with a chamfer in the paint `edge` round both ends.

    With `periods`, its ends are triangulated only up to the seam, so that both sides of that have the same corners.
    A `lid` is to be laid on something, so it has no far end, and its near end is made to be cut both ways.
    """
    if not len(parts := polygon_parts(shape)):
        return merge_faces([])
    bevel_color = mix_color(color, "#fffbe8", 0.38) if bevel_color is None else bevel_color
    outlines, half = _Outlines(parts), depth / 2
    insets, bevels = outlines.inset(min(bevel, depth / 4))
    triangles, part_of_triangle = _triangulate(outlines.polygons(insets), periods)
    outer, inner, rims = outlines.edges(outlines.points), outlines.edges(insets), (half - bevels)[:, None]
    outward, cut = _with_z(outlines.outward, 0)[:, None], bevels > 0
    faces, owners = (
        [Faces.from_corners(_quad_strip(outer, -rims, outer, rims), outward, color, pattern)],
        [outlines.polygon_of],
    )
    ends = _merge_into_convex(triangles) if cap_only else [(triangles, np.arange(len(triangles)))]
    for side in (-1,) if cap_only else (-1, 1):
        chamfers = _quad_strip(outer, side * rims, inner, side * half)[cut]
        faces += [
            Faces.from_corners(_with_z(corners, side * half), (0, 0, side), color, pattern) for corners, _ in ends
        ]
        faces.append(Faces.from_corners(chamfers, outward[cut] + (0, 0, side), bevel_color))
        owners += [*(part_of_triangle[numbers] for _, numbers in ends), outlines.polygon_of[cut]]
    return replace(merge_faces(faces), component_sizes=_component_sizes(parts, outlines, depth)[np.concatenate(owners)])


def fill_shape(shape: Any, paint: FloatArray, periods: Point, glow: float = 0) -> Faces:
    """A Shapely shape with no thickness, facing the viewer."""
    if not len(parts := polygon_parts(shape)):
        return merge_faces([])
    triangles, part_of = _triangulate(parts, periods)
    ends = _merge_into_convex(triangles)
    faces = merge_faces(Faces.from_corners(_with_z(corners, 0), (0, 0, -1), paint, glow=glow) for corners, _ in ends)
    owners = np.concatenate([part_of[:0], *(part_of[numbers] for _, numbers in ends)])
    return replace(faces, component_sizes=_component_sizes(parts, _Outlines(parts), 0)[owners])


def box(size: Sequence[float], position: ArrayLike = 0, color: FloatArray = OBJECT_COLOR, bevel: float = 0) -> Faces:
    width, height, depth = size
    return extrude(shapely.box(-width / 2, -height / 2, width / 2, height / 2), depth, color, bevel=bevel).transformed(
        position
    )


def _component_sizes(parts: Any, outlines: _Outlines, depth: float) -> FloatArray:
    """Each polygon is one piece."""
    bounds = shapely.bounds(parts)
    grains = np.column_stack([bounds[:, 2:] - bounds[:, :2], np.full(len(parts), depth), np.zeros(len(parts))])
    grains[outlines.polygon_of[np.abs(outlines.outward).min(1) > 1e-6], 3] = 1
    return grains


def _triangulate(parts: Any, periods: Point) -> tuple[FloatArray, IntArray]:
    """The corners of triangles that cover the polygons, and which polygon each is from."""
    parts = clip_to_lap(parts, periods)
    pieces, owners = [], []
    for number, part in enumerate(parts):
        found = _split_large_polygon(part)
        pieces += found
        owners += [number] * len(found)
    triangles, piece_of = shapely.get_parts(
        shapely.constrained_delaunay_triangles(np.array(pieces, object)), return_index=True
    )
    return shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3], np.array(owners, np.int64)[piece_of]


def _split_large_polygon(shape: Any) -> list[Any]:
    """Halved along the lines between chunks, where all of its faces will be cut anyway."""
    if shapely.get_num_coordinates(shape) <= _MAX_TRIANGULATION_VERTICES:
        return [shape]
    low, high = np.reshape(shape.bounds, (2, 2))
    axis = int(np.argmax(high - low))
    if high[axis] - low[axis] <= MESH_CHUNK_SIZE + 1e-6:
        return [shape]
    line = np.where(np.arange(2) == axis, np.round((low + high) / 2 / MESH_CHUNK_SIZE) * MESH_CHUNK_SIZE, np.nan)
    halves = shapely.box(*low - 1, *np.fmin(high + 1, line)), shapely.box(*np.fmax(low - 1, line), *high + 1)
    return [piece for half in halves for piece in _split_large_polygon(shapely.intersection(shape, half))]


def _with_z(points: FloatArray, z: Any) -> FloatArray:
    return np.concatenate([points, np.broadcast_to(z, points.shape[:-1])[..., None]], axis=-1)


def _quad_strip(near: FloatArray, near_z: Any, far: FloatArray, far_z: Any) -> FloatArray:
    return np.concatenate([_with_z(near, near_z), _with_z(far[:, ::-1], far_z)], axis=1)
