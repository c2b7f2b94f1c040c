"""A platformer's grassy ground: a cap on earth, with a fringe, tufts and flowers.

A floor level's ground. It is built upright like a platformer's, with its top to the viewer, and laid down after.
"""

from __future__ import annotations

import math
from functools import cache
from typing import Any

import numpy as np
import shapely

from sandbox.level.geometry.polygons import boundary_rings, clip_to_lap, subtract_shape, translate_shape, weld
from sandbox.render.bend.sampling import grid_points
from sandbox.render.geometry.extrude import extrude, fill_shape
from sandbox.render.geometry.faces import NORMAL, OBJECT_COLOR, Faces, fixed_color, merge_faces, mix_color, run_indices
from sandbox.render.geometry.lathe import lathe
from sandbox.state import FAR_PERIOD
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Point

_GRASS_EDGE = mix_color(OBJECT_COLOR, "#f1f7a8", 0.45)

_PLATFORMER_CAP_HEIGHT = 0.26  # m of grass on top
_OVERHANG = 0.07  # m that it juts out in front and behind
_MAX_DECORATIONS = 3000  # of each kind, for one style of ground


def platformer_grassy_ground(
    shape: Any, depth: float, z: float, earth_paint: FloatArray, periods: Point
) -> tuple[Faces, Faces]:
    """The grass, and the earth under it. The path along z = 0 is kept clear of flowers."""
    cap = subtract_shape(shape, translate_shape(shape, 0, -_PLATFORMER_CAP_HEIGHT))
    earth, edge = subtract_shape(shape, cap), mix_color(earth_paint, "#f3d3a4", 0.35)
    soil = extrude(earth, depth, earth_paint, bevel=0.06, pattern=0.04, bevel_color=edge, periods=periods)
    grass = extrude(cap, depth + 2 * _OVERHANG, bevel=0.06, pattern=0.028, bevel_color=_GRASS_EDGE, periods=periods)
    normals = soil.vertices[soil.starts, NORMAL]
    uncovered = (normals[:, 1] < 0.6) | (normals[:, 2] != 0)  # the cap hides the earth's top, but not its chamfer
    outlines = boundary_rings(shape)
    starts = np.concatenate(outlines)
    ends = np.concatenate([np.roll(ring, -1, axis=0) for ring in outlines])
    tops = starts[:, 0] - ends[:, 0] > 0.6 * np.hypot(*(ends - starts).T)
    return merge_faces([grass, *_platformer_decorations(ends[tops], starts[tops], earth, depth, z)]), soil.take(
        uncovered
    )


def _points_along(lefts: FloatArray, rights: FloatArray, spacing: float) -> FloatArray:
    """Points on the given edges where x is in the middle of a cell of `spacing` metres."""
    first, last = np.ceil(lefts[:, 0] / spacing - 0.02), np.floor(rights[:, 0] / spacing + 0.02)
    counts = np.maximum(last - first, 0).astype(np.int64)
    counts[np.cumsum(counts) > _MAX_DECORATIONS] = 0
    xs = (np.repeat(first, counts) + run_indices(counts) + 0.5) * spacing
    lefts, rights = np.repeat(lefts, counts, axis=0), np.repeat(rights, counts, axis=0)
    slopes = (rights[:, 1] - lefts[:, 1]) / (rights[:, 0] - lefts[:, 0])
    return np.column_stack([xs, lefts[:, 1] + (xs - lefts[:, 0]) * slopes, np.zeros(len(xs))])


def _position_hash(points: FloatArray, salt: int) -> FloatArray:
    """From 0 to 1, and always the same for a place, so that an edit elsewhere moves no flower."""
    cells = np.round(wrap(points[:, :2], FAR_PERIOD) * 16).astype(np.int64).view(np.uint64)
    mixed = (cells[:, 0] * np.uint64(73856093) + cells[:, 1] + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray((mixed >> np.uint64(40)) / 2**24)


def _platformer_decorations(lefts: FloatArray, rights: FloatArray, earth: Any, depth: float, z: float) -> list[Faces]:
    half = depth / 2
    shapely.prepare(earth)
    fringe = _points_along(lefts, rights, 0.5) - (0, _PLATFORMER_CAP_HEIGHT, 0)
    fringe = fringe[shapely.contains_xy(earth, fringe[:, 0], fringe[:, 1] - 0.2)]
    sizes = 0.8 + 0.2 * _position_hash(fringe, 1)
    parts = [_scallop(side).replicated(fringe + (0, 0, side * (half + 0.012)), sizes) for side in (-1, 1)]
    spots = _points_along(lefts, rights, 1)
    for salt, (model, share) in enumerate(_plant_kinds()):
        chosen = spots[_position_hash(spots, 10 + salt) < share * depth / 2]
        chosen[:, 2] = (2 * _position_hash(chosen, 20 + salt) - 1) * max(half - 0.2, 0)
        chosen = chosen[np.abs(chosen[:, 2] + z) > 0.45]
        parts.append(model.replicated(chosen, 0.8 + 0.5 * _position_hash(chosen, 30 + salt)))
    return parts


def _plant_kinds() -> list[tuple[Faces, float]]:
    """Each with its share of the spots."""
    return [(_tuft(), 0.25), (_flower("#ffffff"), 0.09), (_flower("#ffd84d"), 0.06)]


@cache
def _scallop(side: int) -> Faces:
    turns = np.linspace(0, math.pi, 5)
    corners = np.column_stack([0.3 * np.cos(turns), 0.06 - 0.24 * np.sin(turns), np.zeros(5)])
    return Faces.from_corners(corners[None], (0, 0, side), mix_color(OBJECT_COLOR, "#2f6b2a", 0.15))


@cache
def _tuft() -> Faces:
    blade = lathe([(0.05, -0.03), (0, 0.28)], 3, mix_color(OBJECT_COLOR, "#2f7d32", 0.25))
    return merge_faces(blade.transformed((-0.12 * angle, 0, 0), 1 - abs(angle) / 2, angle) for angle in (-0.5, 0, 0.45))


@cache
def _flower(color: str) -> Faces:
    stem = lathe([(0.02, -0.03), (0.015, 0.18)], 3, mix_color(OBJECT_COLOR, "#2f7d32", 0.4))
    return merge_faces([stem, lathe([(0, 0.15), (0.1, 0.22), (0, 0.27)], 5, fixed_color(color), glow=0.7)])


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
