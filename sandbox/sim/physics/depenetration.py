"""Finds room for something that is inside a wall."""

from __future__ import annotations

from typing import Any

import shapely

from sandbox.level.geometry.polygons import polygon_parts, translate_shape
from sandbox.util.types import Point

_MAX_SEARCH_DISTANCE = 1e6  # m searched in each direction
_RESTING_OVERLAP = 1e-3  # m; a shallower overlap is only resting
_SIDEWAYS_COST = 1.5  # standing on top is what a designer who raised the floor expects


def depenetrate(solid: Any, centre: Point, radius: float, rise: float = 0.0) -> Point:
    """The nearest place above or beside `centre` with room for a circle, stretched up by `rise` metres.

    Never below: that is usually the underside of the ground.
    """
    x, y = centre
    core = shapely.LineString([(x, y), (x, y + rise)]) if rise else shapely.Point(centre)
    if not shapely.dwithin(solid, core, radius - _RESTING_OVERLAP):
        return centre
    reach = 8 * (radius + rise)
    while reach < _MAX_SEARCH_DISTANCE:  # near first, so that the cost does not grow with the level
        if exits := _find_exits(solid, centre, radius, rise, reach):
            return min(exits)[1]
        reach *= 4
    return centre


def _find_exits(solid: Any, centre: Point, radius: float, rise: float, reach: float) -> list[tuple[float, Point]]:
    """The cost and the place of each way out within `reach` metres."""
    (x, y), margin, steps = centre, reach + 2 * (radius + rise), int(rise / radius) + 1
    near = shapely.clip_by_rect(polygon_parts(solid), x - margin, y - margin, x + margin, y + margin)
    grown = shapely.union_all(shapely.buffer(near, radius - _RESTING_OVERLAP / 2))
    blocked = shapely.union_all([translate_shape(grown, 0, -rise * step / steps) for step in range(steps + 1)])
    exits = []
    for way_x, way_y, cost in ((0, 1, 1), (1, 0, _SIDEWAYS_COST), (-1, 0, _SIDEWAYS_COST)):
        end = x + way_x * reach / cost, y + way_y * reach / cost
        free = shapely.difference(shapely.LineString([centre, end]), blocked)
        if not free.is_empty:
            distance = float(shapely.distance(shapely.Point(centre), free)) + _RESTING_OVERLAP / 2
            exits.append((distance * cost, (x + way_x * distance, y + way_y * distance)))
    return exits
