"""Finds room on the land for something that would start inside it."""

from __future__ import annotations

import numpy as np

from sandbox.terrain import footprints
from sandbox.terrain.land import Land, TerrainChunk
from sandbox.util.types import FloatArray, Point

_RADIUS_PER_WIDTH = 0.25  # a solid piece of scenery's radius, for each metre of its width

_CONTACT_TOLERANCE = 1e-3  # m
_SEARCH_OFFSETS = np.indices((33, 33)).reshape(2, -1).T - 16.0
_SEARCH_OFFSETS = _SEARCH_OFFSETS[np.argsort((_SEARCH_OFFSETS**2).sum(1), kind="stable")]
_MAX_CANDIDATES = 50  # of the nearest places, at each scale


def find_free_position(land: Land, centre: Point, radius: float) -> Point:
    """For a circle in the plane of play: above the ground, or on a floor level, off the land."""
    x, y = centre
    if not land.on_floor:
        offsets = np.linspace(-radius, radius, 17)
        lowest = max(land.ground_at(x + offset) + np.sqrt(radius**2 - offset**2) for offset in offsets)
        return centre if y > lowest - _CONTACT_TOLERANCE else (x, float(lowest))
    if _is_clear(land, np.array(centre), radius):
        return centre
    for spacing in (0.5, 2, 8, 32, 128):  # m
        places = centre + _SEARCH_OFFSETS * spacing
        around = places[:, None] + (radius + 0.1) * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
        for place in places[(land.heights(around[..., 0], around[..., 1]) <= 0).all(1)][:_MAX_CANDIDATES]:
            if _is_clear(land, place, radius):
                return float(place[0]), float(place[1])
    return centre


def scenery_colliders(land: Land, chunk: TerrainChunk) -> FloatArray:
    """The solid scenery, as rows of x, z and radius."""
    rows = [np.zeros((0, 3))]
    for number, layer in enumerate(land.terrain.scatter):
        if layer.solid:
            spots = chunk.scatter_points(number)
            rows.append(np.column_stack([spots.positions[:, ::2], spots.scales * layer.extent[0] * _RADIUS_PER_WIDTH]))
    return np.vstack(rows)


def _is_clear(land: Land, centre: FloatArray, radius: float) -> bool:
    if land.ground_at(*centre) > 0:
        return False
    for chunk in map(land.chunk, land.cells_overlapping(centre - radius - 8, centre + radius + 8)):
        point, edges, round_ones = centre - chunk.corner, chunk.heightfield.edges, scenery_colliders(land, chunk)
        starts, ways = edges[:, 1] - point, edges[:, 2] - edges[:, 1]
        shares = (-(starts * ways).sum(1) / (ways**2).sum(1).clip(1e-30)).clip(0, 1)
        gaps = np.append(
            np.hypot(*(starts + ways * shares[:, None]).T), np.hypot(*(round_ones[:, :2] - point).T) - round_ones[:, 2]
        )
        if (
            gaps.min(initial=np.inf) < radius - _CONTACT_TOLERANCE
            or footprints.contain(chunk.buildings, point[None], radius - _CONTACT_TOLERANCE)[0]
        ):
            return False
    return True
