"""2D polygon helpers on top of Shapely."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
import shapely

from sandbox.util.types import FloatArray, Point

_DECIMALS = 6  # vertices are rounded to micrometres, so that edges that should meet do


class Region(NamedTuple):
    """A rectangle of the play plane to clip to, in metres. It may be unbounded in y, or along both axes."""

    left: float = -math.inf
    bottom: float = -math.inf
    right: float = math.inf
    top: float = math.inf

    @classmethod
    def of_lap(cls, periods: Point) -> Region:
        half_x, half_y = (period / 2 or math.inf for period in periods)
        return cls(-half_x, -half_y, half_x, half_y)

    def clip(self, shapes: Any, margin: float = 0) -> Any:
        """Clip shapes to the region, grown by `margin` metres."""
        if self.right == math.inf or np.all(shapely.is_empty(shapes)):
            return shapes
        _, bottom, _, top = shapely.total_bounds(shapes)
        bottom, top = (self.bottom - margin, self.top + margin) if self.top < math.inf else (bottom - 1, top + 1)
        return shapely.intersection(shapes, shapely.box(self.left - margin, bottom, self.right + margin, top))


EVERYWHERE = Region()


def weld(shapes: Any) -> Any:
    """Return the union of polygons, without collinear vertices."""
    # Each step copies every polygon, so one name is reused, which frees the copy before.
    shapes = shapely.transform(polygon_parts(shapes), lambda points: points.round(_DECIMALS))
    invalid = ~shapely.is_valid(shapes)  # rounding can flatten a sliver
    shapes[invalid] = shapely.make_valid(shapes[invalid])
    shapes = shapely.disjoint_subset_union_all(polygon_parts(shapes))
    shapes = polygon_parts(shapes)
    shapes = shapely.simplify(shapes, 2 * 10.0**-_DECIMALS)
    return shapely.multipolygons(polygon_parts(shapes))


def polygon_parts(shapes: Any) -> Any:
    """Return an array of the parts that have an area, dropping the stray lines and points that clipping leaves."""
    parts = np.atleast_1d(np.asarray(shapes, object))
    for _ in range(2):  # a collection may hold multipolygons
        if (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():  # taking parts copies them all
            parts = shapely.get_parts(parts)
    return parts[shapely.area(parts) > 1e-10]


def translate_shape(shape: Any, x: float, y: float) -> Any:
    return shapely.transform(shape, lambda points: points + np.array([x, y]))


def subtract_shape(shape: Any, other: Any) -> Any:
    return weld(shapely.difference(shape, other))


def boundary_rings(shape: Any) -> list[FloatArray]:
    """Return a shape's closed boundaries, wound with the interior on the left, without the repeated last point."""
    points, ring_indices = shapely.get_coordinates(
        shapely.get_rings(shapely.orient_polygons(polygon_parts(shape))), return_index=True
    )
    return [ring[:-1] for ring in np.split(points, np.flatnonzero(np.diff(ring_indices)) + 1)] if len(points) else []


def polygon_edges(corners: FloatArray) -> FloatArray:
    """Return the edges of a closed polygon, with shape (edges, 2, 2)."""
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)


def polyline_edges(points: FloatArray) -> FloatArray:
    """Return the segments of an open polyline, with shape (segments, 2, 2)."""
    return np.stack([points[:-1], points[1:]], axis=1)


def rotate_points(points: FloatArray, degrees: float) -> FloatArray:
    """Rotate 2D points anticlockwise about the origin."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.asarray(points @ np.array([(cos, sin), (-sin, cos)]))
