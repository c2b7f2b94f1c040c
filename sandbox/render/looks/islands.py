"""A floor level's ground. It is built upright like a platformer's, with its top to the viewer, and laid down after."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely

from sandbox.level.shapes import clip_to_lap, weld
from sandbox.render.faces import NORMAL, OBJECT_COLOR, Faces, fixed_color, merge_faces, mix_color
from sandbox.render.looks.prisms import extrude, fill_shape
from sandbox.render.looks.turf import _GRASS_EDGE, _plant_kinds, _position_hash
from sandbox.render.sampling import grid_points
from sandbox.state import FloatArray, Point

SHORE_WIDTH = 2.0  # m; nothing here goes further from the outline

_FLOOR_CAP_HEIGHT = 0.24  # m of grass on top
_SHORE_STEP = 0.05  # m; more than the usual tolerance, or the water would show through
_SAND, _FOAM, _SHALLOWS = fixed_color("#f3dfa6"), fixed_color("#f4fdff"), mix_color(OBJECT_COLOR, "#c8f7e6", 0.3)
_MAX_PLANT_CELLS = 40_000  # looked at for plants, for one style of ground


def floor_grassy_ground(shape: Any, height: float, earth_paint: FloatArray, periods: Point) -> tuple[Faces, Faces]:
    """The grass, and the earth under it, about z = 0."""
    cap = min(_FLOOR_CAP_HEIGHT, height / 2)
    rim = _offset_shape(shape, 0.08, periods, segments=1)
    grass = extrude(rim, cap, bevel=0.06, pattern=0.028, bevel_color=_GRASS_EDGE, periods=periods, cap_only=True)
    soil = extrude(_offset_shape(shape, 0, periods), height - cap / 2, earth_paint, pattern=0.04, periods=periods)
    soil = soil.take(soil.vertices[soil.starts, NORMAL][:, 2] == 0)  # the cap hides its top
    flowers = _floor_plants(shape, periods).transformed((0, 0, -height / 2))
    return merge_faces([grass.transformed((0, 0, (cap - height) / 2)), flowers]), soil.transformed((0, 0, cap / 4))


def shore_faces(shape: Any, sandy: bool, periods: Point) -> Faces:
    """On water at z = 0: foam, and if `sandy` sand within it and shallows round it. Each is a step above the last."""
    rings = (
        [(0.6, _SAND, 0.0), (0.85, _FOAM, 0.6), (SHORE_WIDTH - 0.2, _SHALLOWS, 0.3)] if sandy else [(0.25, _FOAM, 0.6)]
    )
    return merge_faces(
        fill_shape(_offset_shape(shape, reach, periods), color, periods, glow).transformed(
            (0, 0, -_SHORE_STEP * (len(rings) - index))
        )
        for index, (reach, color, glow) in enumerate(rings)
    )


def _offset_shape(shape: Any, by: float, periods: Point, segments: int = 2) -> Any:
    return weld([clip_to_lap(shapely.buffer(shape, by, quad_segs=segments), periods, 1)])


def _floor_plants(shape: Any, periods: Point) -> Faces:
    inland, spots, room = clip_to_lap(shapely.buffer(shape, -0.5), periods), [np.zeros((0, 3))], _MAX_PLANT_CELLS
    for left, bottom, right, top in shapely.bounds(shapely.get_parts(inland)).tolist():
        if (right - left + 1) * (top - bottom + 1) < room:  # false for the NaN of an empty part
            cells = grid_points(np.arange(np.floor(left), right), np.arange(np.floor(bottom), top), np.zeros(1))
            spots.append(cells.reshape(-1, 3))
            room -= len(spots[-1])
    cells = np.unique(np.concatenate(spots), axis=0)
    places = cells + np.column_stack([_position_hash(cells, 1), _position_hash(cells, 2), cells[:, 2]])
    places = places[shapely.contains_xy(inland, places[:, 0], places[:, 1])]
    parts = []
    for salt, (model, share) in enumerate(_plant_kinds()):
        chosen = places[_position_hash(places, 10 + salt) < share / 2]
        upright = (
            model.rotated_to_floor().rotated_to_floor().rotated_to_floor()
        )  # so that it stands when it is laid down with the rest
        parts.append(upright.replicated(chosen, 1 + 0.6 * _position_hash(chosen, 30 + salt)))
    return merge_faces(parts)
