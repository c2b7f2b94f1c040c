"""Finds room for something that is inside a wall."""

from __future__ import annotations

from typing import Any

import shapely

from sandbox.state import Point

_FAR = 1e4  # m searched in each direction
_TOUCH = 1e-3  # m; a shallower overlap is only resting
_SIDEWAYS_COST = 1.5  # standing on top is what a designer who raised the floor expects


def free_spot(solid: Any, centre: Point, radius: float, rise: float = 0.0) -> Point:
    """The nearest place above or beside `centre` with room for a circle, stretched up by `rise` metres.

    Never below: that is usually the underside of the ground.
    """
    x, y = centre
    core = shapely.LineString([(x, y), (x, y + rise)]) if rise else shapely.Point(centre)
    if not shapely.dwithin(solid, core, radius - _TOUCH):
        return centre
    grown = shapely.buffer(solid, radius - _TOUCH / 2)
    steps = int(rise / radius) + 1
    blocked = shapely.union_all(
        [
            shapely.transform(grown, lambda points, down=step / steps * rise: points - (0, down))
            for step in range(steps + 1)
        ]
    )
    exits = []
    for way_x, way_y in ((0, 1), (1, 0), (-1, 0)):
        free = shapely.difference(shapely.LineString([centre, (x + way_x * _FAR, y + way_y * _FAR)]), blocked)
        if not free.is_empty:
            distance = float(shapely.distance(shapely.Point(centre), free)) + _TOUCH / 2
            exits.append((distance * (_SIDEWAYS_COST if way_x else 1), (x + way_x * distance, y + way_y * distance)))
    return min(exits)[1] if exits else centre
