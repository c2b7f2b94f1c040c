"""A floor level's ground. It is built upright like a platformer's, with its top to the viewer, and laid down after."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely

from sandbox.level.shapes import weld, within_lap
from sandbox.render.faces import NORMAL, OWN, Faces, mix, paint, together
from sandbox.render.looks.prisms import prism, sheet
from sandbox.render.looks.turf import GRASS_EDGE, chance, plants
from sandbox.render.sampling import grid
from sandbox.state import Floats, Point

SHORE_REACH = 2.0  # m; nothing here goes further from the outline

_CAP = 0.24  # m of grass on top
_STEP = 0.05  # m; more than the usual tolerance, or the water would show through
_SAND, _FOAM, _SHALLOWS = paint("#f3dfa6"), paint("#f4fdff"), mix(OWN, "#c8f7e6", 0.3)
_MOST_SPOTS = 40_000  # looked at for plants, for one style of ground


def island(shape: Any, height: float, earth_paint: Floats, periods: Point) -> tuple[Faces, Faces]:
    """The grass, and the earth under it, about z = 0."""
    cap = min(_CAP, height / 2)
    rim = _grown(shape, 0.08, periods, segments=1)
    grass = prism(rim, cap, bevel=0.06, pattern=0.028, edge=GRASS_EDGE, periods=periods, lid=True)
    soil = prism(_grown(shape, 0, periods), height - cap / 2, earth_paint, pattern=0.04, periods=periods)
    soil = soil.take(soil.vertices[soil.starts, NORMAL][:, 2] == 0)  # the cap hides its top
    flowers = _plants(shape, periods).placed((0, 0, -height / 2))
    return together([grass.placed((0, 0, (cap - height) / 2)), flowers]), soil.placed((0, 0, cap / 4))


def shore(shape: Any, sandy: bool, periods: Point) -> Faces:
    """On water at z = 0: foam, and if `sandy` sand within it and shallows round it. Each is a step above the last."""
    rings = (
        [(0.6, _SAND, 0.0), (0.85, _FOAM, 0.6), (SHORE_REACH - 0.2, _SHALLOWS, 0.3)] if sandy else [(0.25, _FOAM, 0.6)]
    )
    return together(
        sheet(_grown(shape, reach, periods), color, periods, glow).placed((0, 0, -_STEP * (len(rings) - index)))
        for index, (reach, color, glow) in enumerate(rings)
    )


def _grown(shape: Any, by: float, periods: Point, segments: int = 2) -> Any:
    return weld([within_lap(shapely.buffer(shape, by, quad_segs=segments), periods, 1)])


def _plants(shape: Any, periods: Point) -> Faces:
    inland, spots, room = within_lap(shapely.buffer(shape, -0.5), periods), [np.zeros((0, 3))], _MOST_SPOTS
    for left, bottom, right, top in shapely.bounds(shapely.get_parts(inland)).tolist():
        if (right - left + 1) * (top - bottom + 1) < room:  # false for the NaN of an empty part
            cells = grid(np.arange(np.floor(left), right), np.arange(np.floor(bottom), top), np.zeros(1))
            spots.append(cells.reshape(-1, 3))
            room -= len(spots[-1])
    cells = np.unique(np.concatenate(spots), axis=0)
    places = cells + np.column_stack([chance(cells, 1), chance(cells, 2), cells[:, 2]])
    places = places[shapely.contains_xy(inland, places[:, 0], places[:, 1])]
    parts = []
    for salt, (model, share) in enumerate(plants()):
        chosen = places[chance(places, 10 + salt) < share / 2]
        upright = model.laid().laid().laid()  # so that it stands when it is laid down with the rest
        parts.append(upright.scattered(chosen, 1 + 0.6 * chance(chosen, 30 + salt)))
    return together(parts)
