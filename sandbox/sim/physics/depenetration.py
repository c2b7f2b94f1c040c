"""Moves a circle or a capsule out of solid ground, to the nearest free position."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import shapely

from sandbox.level.geometry.polygons import polygon_parts, translate_shape
from sandbox.util.types import Point

_MAX_SEARCH_DISTANCE = 1e6  # m searched in each direction
_RESTING_OVERLAP = 1e-3  # m; a shallower overlap is a resting contact
_SIDEWAYS_COST = 1.5  # standing on top is what a designer who raised the floor expects


class PolygonIndex:
    """Finds the parts of a multipolygon by their bounding boxes. An STRtree would hold a copy of each part."""

    def __init__(self, shape: Any) -> None:
        self._shape, self._boxes = shape, shapely.bounds(shapely.get_parts(shape))

    def near(self, point: Point, margin: float) -> Any:
        """Return the parts, in order, whose boxes come within `margin` metres of a point along both axes."""
        lows, highs = self._boxes[:, :2], self._boxes[:, 2:]
        is_near = ((lows <= np.add(point, margin)) & (highs >= np.subtract(point, margin))).all(1)
        return shapely.get_geometry(self._shape, np.flatnonzero(is_near).astype(np.intc))


def depenetrate(
    ground: PolygonIndex, centre: Point, radius: float, stretch: float = 0.0, up: int = 1, others: Sequence[Any] = ()
) -> Point:
    """Return the nearest free position above or beside `centre` for a circle, stretched up by `stretch` metres.

    The result is never below `centre`, since that is usually the underside of the ground. An `up` of -1 reverses that.
    `others` are more polygons to avoid.
    """
    x, y = centre
    axis = shapely.LineString([(x, y), (x, y + stretch)]) if stretch else shapely.Point(centre)

    def solids_within(margin: float) -> Any:
        return polygon_parts([*ground.near(centre, margin), *others])

    if not shapely.dwithin(solids_within(radius + stretch), axis, radius - _RESTING_OVERLAP).any():
        return centre
    max_distance = 8 * (radius + stretch)
    while max_distance < _MAX_SEARCH_DISTANCE:  # search nearby first, so that the cost does not grow with the level
        if exits := _find_exits(solids_within, centre, radius, stretch, max_distance, up):
            return min(exits)[1]
        max_distance *= 4
    return centre


def _find_exits(
    solids_within: Callable[[float], Any], centre: Point, radius: float, stretch: float, max_distance: float, up: int
) -> list[tuple[float, Point]]:
    """Return the cost and the position of each exit from the solid within `max_distance` metres."""
    (x, y), margin, steps = centre, max_distance + 2 * (radius + stretch), int(stretch / radius) + 1
    near = shapely.clip_by_rect(solids_within(margin), x - margin, y - margin, x + margin, y + margin)
    inflated = shapely.union_all(shapely.buffer(near, radius - _RESTING_OVERLAP / 2))
    blocked = shapely.union_all([translate_shape(inflated, 0, -stretch * step / steps) for step in range(steps + 1)])
    exits = []
    for direction_x, direction_y, cost in ((0, up, 1), (1, 0, _SIDEWAYS_COST), (-1, 0, _SIDEWAYS_COST)):
        end = x + direction_x * max_distance / cost, y + direction_y * max_distance / cost
        free = shapely.difference(shapely.LineString([centre, end]), blocked)
        if not free.is_empty:
            distance = float(shapely.distance(shapely.Point(centre), free)) + _RESTING_OVERLAP / 2
            exits.append((distance * cost, (x + direction_x * distance, y + direction_y * distance)))
    return exits
