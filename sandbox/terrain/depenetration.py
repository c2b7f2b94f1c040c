"""Finds a free position for an object that would otherwise start inside the terrain."""

from __future__ import annotations

import numpy as np

from sandbox.terrain import footprints
from sandbox.terrain.land import Land, TerrainChunk
from sandbox.util.types import FloatArray, Point

_RADIUS_PER_WIDTH = 0.25  # solid scenery's collider radius, for each metre of its width

_CONTACT_TOLERANCE = 1e-3  # m
_SEARCH_OFFSETS = np.indices((33, 33)).reshape(2, -1).T - 16.0
_SEARCH_OFFSETS = _SEARCH_OFFSETS[np.argsort((_SEARCH_OFFSETS**2).sum(1), kind="stable")]
_MAX_CANDIDATES = 50  # the nearest positions tested at each spacing


def find_free_position(land: Land, centre: Point, radius: float) -> Point:
    """Return a position near `centre` where a circle in the plane of play is clear of the terrain.

    On a platformer the circle is lifted above the ground. On a floor level it is moved off the land, or stays where it
    is if no free position is found.
    """
    x, y = centre
    if not land.on_floor:
        offsets = np.linspace(-radius, radius, 17)
        lowest = max(land.ground_at(x + offset) + np.sqrt(radius**2 - offset**2) for offset in offsets)
        return centre if y > lowest - _CONTACT_TOLERANCE else (x, float(lowest))
    if _is_clear(land, np.array(centre), radius):
        return centre
    for spacing in (0.5, 2, 8, 32, 128):  # m
        candidates = centre + _SEARCH_OFFSETS * spacing
        around = candidates[:, None] + (radius + 0.1) * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
        for candidate in candidates[(land.heights(around[..., 0], around[..., 1]) <= 0).all(1)][:_MAX_CANDIDATES]:
            if _is_clear(land, candidate, radius):
                return float(candidate[0]), float(candidate[1])
    return centre


def scenery_colliders(land: Land, chunk: TerrainChunk) -> FloatArray:
    """Return a circle for each solid piece of scenery in the chunk, as rows of x, z and radius."""
    rows = [np.zeros((0, 3))]
    for index, layer in enumerate(land.terrain.scatter):
        if layer.solid:
            points = chunk.scatter_points(index)
            rows.append(
                np.column_stack([points.positions[:, ::2], points.scales * layer.extent[0] * _RADIUS_PER_WIDTH])
            )
    return np.vstack(rows)


def _is_clear(land: Land, centre: FloatArray, radius: float) -> bool:
    if land.ground_at(*centre) > 0:
        return False
    for chunk in map(land.chunk, land.cells_overlapping(centre - radius - 8, centre + radius + 8)):
        point, edges, circles = centre - chunk.corner, chunk.heightfield.edges, scenery_colliders(land, chunk)
        starts, directions = edges[:, 1] - point, edges[:, 2] - edges[:, 1]
        t = (-(starts * directions).sum(1) / (directions**2).sum(1).clip(1e-30)).clip(0, 1)
        gaps = np.append(
            np.hypot(*(starts + directions * t[:, None]).T), np.hypot(*(circles[:, :2] - point).T) - circles[:, 2]
        )
        if (
            gaps.min(initial=np.inf) < radius - _CONTACT_TOLERANCE
            or footprints.contain(chunk.buildings, point[None], radius - _CONTACT_TOLERANCE)[0]
        ):
            return False
    return True
