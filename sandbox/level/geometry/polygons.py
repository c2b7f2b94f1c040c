"""Flat outlines, on top of Shapely."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import shapely

from sandbox.util.types import FloatArray, Point

_DECIMALS = 6  # corners are rounded to micrometres, so that edges meant to meet do


def weld(shapes: Any) -> Any:
    """The union of polygons, without the corners that would be left along straight edges."""
    rounded = shapely.transform(polygon_parts(shapes), lambda points: points.round(_DECIMALS))
    broken = ~shapely.is_valid(rounded)  # rounding can flatten a sliver
    rounded[broken] = shapely.make_valid(rounded[broken])
    union = shapely.disjoint_subset_union_all(polygon_parts(rounded))
    return shapely.multipolygons(polygon_parts(shapely.simplify(polygon_parts(union), 2 * 10.0**-_DECIMALS)))


def polygon_parts(shapes: Any) -> Any:
    """An array of the parts that have an area. Cutting shapes also leaves stray lines and points."""
    parts = shapely.get_parts(shapely.get_parts(shapes))
    return parts[shapely.area(parts) > 1e-10]


def translate_shape(shape: Any, x: float, y: float) -> Any:
    return shapely.transform(shape, lambda points: points + np.array([x, y]))


def clip_to_lap(shapes: Any, periods: Point, margin: float = 0) -> Any:
    """Cut off `margin` metres beyond the seams, if there are any."""
    if not periods[0] or np.all(shapely.is_empty(shapes)):
        return shapes
    _, bottom, _, top = shapely.total_bounds(shapes)
    across, along = (period / 2 + margin for period in periods)
    bottom, top = (-along, along) if periods[1] else (bottom - 1, top + 1)
    return shapely.intersection(shapes, shapely.box(-across, bottom, across, top))


def subtract_shape(shape: Any, other: Any) -> Any:
    return weld(shapely.difference(shape, other))


def boundary_rings(shape: Any) -> list[FloatArray]:
    """The closed outlines of a shape, with the solid on the left, and without the repeated last point."""
    points, ring_of = shapely.get_coordinates(
        shapely.get_rings(shapely.orient_polygons(polygon_parts(shape))), return_index=True
    )
    return [ring[:-1] for ring in np.split(points, np.flatnonzero(np.diff(ring_of)) + 1)] if len(points) else []


def polygon_edges(corners: FloatArray) -> FloatArray:
    """Each side of a closed outline, as (sides, 2, 2)."""
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)


def polyline_edges(points: FloatArray) -> FloatArray:
    """Each step of an open line, as (steps, 2, 2)."""
    return np.stack([points[:-1], points[1:]], axis=1)


def rotate_points(points: FloatArray, degrees: float) -> FloatArray:
    """About the origin, from x towards y."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.asarray(points @ np.array([(cos, sin), (-sin, cos)]))
