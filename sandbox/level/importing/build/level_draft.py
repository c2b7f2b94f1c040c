"""Finds where the player can stand in a converted map. Lengths are metres, with y up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import shapely

from sandbox.level.shapes import boundary_rings, polygon_edges, polygon_parts, weld
from sandbox.state import FloatArray, Point

_PLAYER_HALF_WIDTH, _PLAYER_HEIGHT = 0.36, 0.92
_MAX_SLOPE = 0.7  # the steepest gradient that is stood on
_HAZARD_MARGIN = 1.0  # m kept from anything harmful
_AMPLE_LENGTH = 3.0  # m of level ground, past which more is no better
_MIN_ROOM_FRACTION = 0.15  # of all the air in a map; a room with less is no place to start
_MAX_SURFACES = 4000


class SpawnFinder:
    def __init__(
        self, solids: list[Any], ledges: list[Any], harmful: list[Any], bounds: tuple[float, float, float, float]
    ) -> None:
        self._solid, self._hazards, self._bounds = weld(solids), shapely.STRtree(harmful), bounds
        shapely.prepare(self._solid)
        outlines = boundary_rings(self._solid) + boundary_rings(weld(ledges))
        edges = np.concatenate([np.zeros((0, 2, 2)), *(polygon_edges(ring)[:, ::-1] for ring in outlines)])
        along = edges[:, 1] - edges[:, 0]
        self._surfaces: FloatArray = edges[
            (along[:, 0] > 0) & (np.abs(along[:, 1]) <= _MAX_SLOPE * along[:, 0])
        ]  # from left to right

    def ground_height(self, x: float, y: float) -> float | None:
        """The nearest ground at or below a place; from inside the ground, the nearest above."""
        (left, low), (right, high) = self._surfaces[
            (self._surfaces[:, 0, 0] <= x) & (x <= self._surfaces[:, 1, 0])
        ].transpose(1, 2, 0)
        heights = low + (high - low) * (x - left) / (right - left)
        if shapely.contains_xy(self._solid, x, y + 0.05):
            return float(heights[heights >= y].min()) if (heights >= y).any() else None
        return float(heights[heights <= y + 0.3].max()) if (heights <= y + 0.3).any() else None

    def spawn_near(self, marker: Point) -> Point | None:
        for aside in (0, -0.4, 0.4, -0.8, 0.8):
            if (y := self.ground_height(x := marker[0] + aside, marker[1])) is not None and self._is_safe(x, y, 0):
                return x, y
        return None

    def safe_position(self, beats: Sequence[Any] = ()) -> Point | None:
        """On a good stretch of ground, as far left as can be; and of those the lowest.

        If it can be, it is neither sealed in nor in any of the `beats`, where enemies walk.
        """
        air = shapely.difference(shapely.box(*self._bounds), self._solid)
        rooms = polygon_parts(shapely.buffer(air, -_PLAYER_HALF_WIDTH, join_style="mitre"))  # a slit joins none
        shunned = shapely.STRtree(
            [*rooms[shapely.area(rooms) < _MIN_ROOM_FRACTION * shapely.area(rooms).sum()], *beats]
        )
        places = self._safe_positions()
        free = (
            (x, y) for x, y in places if not len(shunned.query(shapely.Point(x, y + _PLAYER_HEIGHT / 2), "intersects"))
        )
        return next(chain(free, self._safe_positions()), None)

    def _safe_positions(self) -> Iterator[Point]:
        """The first of each stretch."""
        lengths = self._surfaces[:, 1, 0] - self._surfaces[:, 0, 0]
        lefts, lows = self._surfaces[:, 0, 0].clip(self._bounds[0]) // 4, self._surfaces[:, 0, 1]
        for top in np.lexsort((lows, lefts, -np.minimum(lengths, _AMPLE_LENGTH).round()))[:_MAX_SURFACES]:
            start, end = self._surfaces[top]
            for along in np.arange(min(1.5, lengths[top] / 2), lengths[top])[:200]:
                x, y = (start + (end - start) * along / lengths[top]).tolist()
                if y + _PLAYER_HEIGHT <= self._bounds[3] and self._is_safe(x, y, _HAZARD_MARGIN):
                    yield x, y
                    break

    def _is_safe(self, x: float, y: float, margin: float) -> bool:
        body = shapely.box(x - _PLAYER_HALF_WIDTH, y + 0.27, x + _PLAYER_HALF_WIDTH, y + _PLAYER_HEIGHT)
        near = shapely.box(
            x - _PLAYER_HALF_WIDTH - margin, y + 0.02, x + _PLAYER_HALF_WIDTH + margin, y + _PLAYER_HEIGHT
        )
        within = self._bounds[0] + _PLAYER_HALF_WIDTH <= x <= self._bounds[2] - _PLAYER_HALF_WIDTH
        return within and not self._solid.intersects(body) and not len(self._hazards.query(near, "intersects"))
