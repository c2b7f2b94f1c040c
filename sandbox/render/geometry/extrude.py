"""Extrudes and fills Shapely polygons. All the polygons of a shape are processed at once, as arrays."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from sandbox.level.geometry.polygons import EVERYWHERE, Region, polygon_parts
from sandbox.render.geometry.faces import OBJECT_COLOR, Faces, merge_faces, mix_color
from sandbox.render.geometry.tessellation import MESH_CHUNK_SIZE
from sandbox.util.types import FloatArray, IntArray

_Vertex = tuple[float, float]

_MAX_TRIANGULATION_VERTICES = 120  # per triangulation, whose cost is quadratic in the vertex count
MAX_CHUNK_VERTICES = 400  # above which one chunk's polygon is cut into upright strips
_MIN_STRIP_WIDTH = 0.125  # m


class _Outlines:
    """The vertices of all rings of some polygons, wound with the interior on the left."""

    def __init__(self, polygons: Any) -> None:
        rings, self._polygon_of_ring = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
        points, ring_of = shapely.get_coordinates(rings, return_index=True)
        distinct = np.diff(ring_of, append=-1) == 0  # a ring ends with its first point again
        self.points, self._ring_of = points[distinct], ring_of[distinct]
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
        """Move the vertices inward by `bevel`, or by less where a polygon is too thin.

        Returns the new vertices, and the distance used for each.
        """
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
    region: Region = EVERYWHERE,
    cap_only: bool = False,
) -> Faces:
    """Extrude a Shapely shape to `depth`, centred on z = 0, with a bevel round both caps.

    The caps are triangulated only within `region`, so that the two sides of its edge have matching vertices. With
    `cap_only`, the solid is to lie on another: it has no far cap, and its near cap is merged into convex faces, since
    it will be tessellated along both axes.
    """
    if not len(polygons := polygon_parts(shape)):
        return merge_faces([])
    bevel_color = mix_color(color, "#fffbe8", 0.38) if bevel_color is None else bevel_color
    outlines, half = _Outlines(polygons), depth / 2
    insets, bevels = outlines.inset(min(bevel, depth / 4))
    triangles, polygon_of_triangle = _triangulate(outlines.polygons(insets), region)
    outer, inner, side_z = outlines.edges(outlines.points), outlines.edges(insets), (half - bevels)[:, None]
    outward, bevelled = _with_z(outlines.outward, 0)[:, None], bevels > 0
    faces = [Faces.from_corners(_quad_strip(outer, -side_z, outer, side_z), outward, color, pattern)]
    polygon_indices = [outlines.polygon_of]
    caps = _merge_into_convex(triangles) if cap_only else [(triangles, np.arange(len(triangles)))]
    for side in (-1,) if cap_only else (-1, 1):
        chamfers = _quad_strip(outer, side * side_z, inner, side * half)[bevelled]
        faces += [
            Faces.from_corners(_with_z(corners, side * half), (0, 0, side), color, pattern) for corners, _ in caps
        ]
        faces.append(Faces.from_corners(chamfers, outward[bevelled] + (0, 0, side), bevel_color))
        polygon_indices += [*(polygon_of_triangle[indices] for _, indices in caps), outlines.polygon_of[bevelled]]
    return replace(
        merge_faces(faces), component_sizes=_component_sizes(polygons, outlines, depth)[np.concatenate(polygon_indices)]
    )


def fill_shape(shape: Any, color: FloatArray, region: Region = EVERYWHERE, glow: float = 0) -> Faces:
    """Fill a Shapely shape with faces at z = 0 that face the viewer."""
    if not len(polygons := polygon_parts(shape)):
        return merge_faces([])
    triangles, polygon_of = _triangulate(polygons, region)
    caps = _merge_into_convex(triangles)
    faces = merge_faces(Faces.from_corners(_with_z(corners, 0), (0, 0, -1), color, glow=glow) for corners, _ in caps)
    polygon_indices = np.concatenate([polygon_of[:0], *(polygon_of[indices] for _, indices in caps)])
    return replace(faces, component_sizes=_component_sizes(polygons, _Outlines(polygons), 0)[polygon_indices])


def box(size: Sequence[float], position: ArrayLike = 0, color: FloatArray = OBJECT_COLOR, bevel: float = 0) -> Faces:
    width, height, depth = size
    rectangle = shapely.box(-width / 2, -height / 2, width / 2, height / 2)
    return extrude(rectangle, depth, color, bevel=bevel).transformed(position)


def _component_sizes(polygons: Any, outlines: _Outlines, depth: float) -> FloatArray:
    """Compute a row of `Faces.component_sizes` for each polygon, which is one component."""
    bounds = shapely.bounds(polygons)
    sizes = np.column_stack([bounds[:, 2:] - bounds[:, :2], np.full(len(polygons), depth), np.zeros(len(polygons))])
    sizes[outlines.polygon_of[np.abs(outlines.outward).min(1) > 1e-6], 3] = 1
    return sizes


def _triangulate(polygons: Any, region: Region) -> tuple[FloatArray, IntArray]:
    """Triangulate polygons. Returns the (n, 3, 2) triangles, and the index of the polygon of each."""
    polygons = region.clip(polygons)
    pieces, polygon_indices = [], []
    for index, polygon in enumerate(polygons):
        split = _split_large_polygon(polygon)
        pieces += split
        polygon_indices += [index] * len(split)
    triangles, piece_of = shapely.get_parts(
        shapely.constrained_delaunay_triangles(np.array(pieces, object)), return_index=True
    )
    return shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3], np.array(polygon_indices, np.int64)[piece_of]


def _split_large_polygon(shape: Any) -> list[Any]:
    """Halve a polygon with many vertices recursively: on chunk boundaries, where it will be split anyway, if it can."""
    if shapely.get_num_coordinates(shape) <= _MAX_TRIANGULATION_VERTICES:
        return [shape]
    low, high = np.reshape(shape.bounds, (2, 2))
    axis, step = int(np.argmax(high - low)), MESH_CHUNK_SIZE
    if high[axis] - low[axis] <= step + 1e-6:
        if shapely.get_num_coordinates(parts := polygon_parts(shape)).max(initial=0) <= MAX_CHUNK_VERTICES:
            return [shape]
        if len(parts) > 1:
            return [piece for part in parts for piece in _split_large_polygon(part)]
        if high[0] - low[0] <= _MIN_STRIP_WIDTH:
            return [shape]
        axis, step = 0, _MIN_STRIP_WIDTH
    line = np.where(np.arange(2) == axis, np.round((low + high) / 2 / step) * step, np.nan)
    halves = shapely.box(*low - 1, *np.fmin(high + 1, line)), shapely.box(*np.fmax(low - 1, line), *high + 1)
    return [piece for half in halves for piece in _split_large_polygon(shapely.intersection(shape, half))]


def _with_z(points: FloatArray, z: Any) -> FloatArray:
    return np.concatenate([points, np.broadcast_to(z, points.shape[:-1])[..., None]], axis=-1)


def _quad_strip(near: FloatArray, near_z: Any, far: FloatArray, far_z: Any) -> FloatArray:
    return np.concatenate([_with_z(near, near_z), _with_z(far[:, ::-1], far_z)], axis=1)


def _merge_into_convex(triangles: FloatArray) -> list[tuple[FloatArray, IntArray]]:
    """Merge (n, 3, 2) triangles into convex faces, which a grid splits into far fewer pieces.

    Returns one entry for each vertex count: the faces with that count, and the index of a source triangle of each.
    """
    faces: dict[int, list[_Vertex]] = {}
    face_of: dict[tuple[_Vertex, _Vertex], int] = {}  # by edge, with the face on its left
    for face_index, corners in enumerate(triangles.tolist()):
        a, b, c = ((x, y) for x, y in corners)
        faces[face_index] = face = [a, b, c] if _cross(a, b, c) > 0 else [a, c, b]
        face_of |= {(face[index - 1], face[index]): face_index for index in range(3)}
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
    for face_index, face in faces.items():
        by_size[len(face)].append(face_index)
    return [
        (np.array([faces[face_index] for face_index in indices]), np.array(indices)) for indices in by_size.values()
    ]


def _merge_across_edge(left: list[_Vertex], right: list[_Vertex], start: _Vertex, end: _Vertex) -> list[_Vertex]:
    """Merge two faces across their shared edge. Returns an empty list if the result would not be convex."""
    first, second = left.index(end), right.index(start)
    left, right = left[first:] + left[:first], right[second:] + right[:second]
    convex = _cross(left[-2], start, right[1]) > 0 and _cross(right[-2], end, left[1]) > 0
    return left[:-1] + right[:-1] if convex else []


def _cross(before: _Vertex, vertex: _Vertex, after: _Vertex) -> float:
    """The cross product of the two edges at a vertex: positive for a left turn."""
    return (vertex[0] - before[0]) * (after[1] - vertex[1]) - (vertex[1] - before[1]) * (after[0] - vertex[0])
