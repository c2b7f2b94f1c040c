"""Finds safe places to start on a converted map's ground, and chooses among them. Lengths are in metres, with y up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import chain, islice
from typing import Any

import numpy as np
import shapely

from sandbox.level.geometry.polygons import boundary_rings, polygon_edges, polygon_parts, weld
from sandbox.level.importing.reachability.raster import Box
from sandbox.level.importing.reachability.search import Movement, Reach, reach_from
from sandbox.level.importing.reachability.space import Space
from sandbox.util.types import FloatArray, Point

_PLAYER_HALF_WIDTH, _PLAYER_HEIGHT = 0.36, 0.92  # m
_MAX_SLOPE = 0.7  # the steepest walkable gradient
_HAZARD_MARGIN = 1.0  # m kept clear of hazards
_AMPLE_LENGTH = 3.0  # m of level ground, beyond which a longer surface ranks no higher
_MIN_ROOM_FRACTION = 0.15  # of the map's open area; a smaller room is avoided as a spawn
_MAX_SURFACES = 4000
_MAX_LIFT = 3.0  # m by which a marker that is sunk in the ground is raised
_MAX_TRIES = 200  # positions on one surface, a metre apart
_MAX_CANDIDATES = 8
_BUDGET_SHARE = 0.2  # of the steps of search that a map is allowed; the rest are for choosing the jump
# The movement is chosen after the start, and may well be raised this far.
_HIGH_JUMP = Movement(run_speed=12).with_jump(7.3, 1.3)


class SpawnFinder:
    """Finds positions where the player can stand safely on a converted map's ground."""

    def __init__(
        self, solids: list[Any], one_ways: list[Any], hazards: list[Any], bounds: tuple[float, float, float, float]
    ) -> None:
        self._solid, self._hazards, self._bounds = weld(solids), shapely.STRtree(hazards), bounds
        shapely.prepare(self._solid)
        outlines = boundary_rings(self._solid) + boundary_rings(weld(one_ways))
        edges = np.concatenate([np.zeros((0, 2, 2)), *(polygon_edges(ring)[:, ::-1] for ring in outlines)])
        deltas = edges[:, 1] - edges[:, 0]
        walkable = (deltas[:, 0] > 0) & (np.abs(deltas[:, 1]) <= _MAX_SLOPE * deltas[:, 0])
        self._surfaces: FloatArray = edges[walkable]  # each from left to right

    def within(self, bounds: Box) -> SpawnFinder:
        """Return a finder for one part of the map."""
        finder, (low, high) = copy(self), np.reshape(bounds, (2, 2))
        overlaps = ((self._surfaces.max(1) >= low) & (self._surfaces.min(1) < high)).all(1)
        finder._bounds, finder._surfaces = bounds, self._surfaces[overlaps]
        return finder

    def ground_height(self, x: float, y: float) -> float | None:
        """Return the height of the nearest ground at or below a point; from inside the ground, the nearest above."""
        spans_x = (self._surfaces[:, 0, 0] <= x) & (x <= self._surfaces[:, 1, 0])
        (left, low), (right, high) = self._surfaces[spans_x].transpose(1, 2, 0)
        heights = low + (high - low) * (x - left) / (right - left)
        if shapely.contains_xy(self._solid, x, y + 0.05):
            return float(heights[heights >= y].min()) if (heights >= y).any() else None
        return float(heights[heights <= y + 0.3].max()) if (heights <= y + 0.3).any() else None

    def spawn_near(self, marker: Point) -> Point | None:
        """Return a safe position on the ground under the marker, or just beside it."""
        for offset in (0, -0.4, 0.4, -0.8, 0.8):
            y = self.ground_height(x := marker[0] + offset, marker[1])
            if y is not None and y < marker[1] + _MAX_LIFT and self._is_safe(x, y, 0):
                return x, y
        return None

    def safe_position(self, avoided: Sequence[Any] = ()) -> Point | None:
        """Return the best safe position, if possible neither in a small sealed room nor in the `avoided` areas."""
        air = shapely.difference(shapely.box(*self._bounds), self._solid)
        rooms = polygon_parts(shapely.buffer(air, -_PLAYER_HALF_WIDTH, join_style="mitre"))  # narrow gaps join no rooms
        small_rooms = rooms[shapely.area(rooms) < _MIN_ROOM_FRACTION * shapely.area(rooms).sum()]
        return next(chain(self.safe_positions([*small_rooms, *avoided]), self.safe_positions()), None)

    def safe_positions(
        self,
        avoided: Sequence[Any] = (),
        near: Point | None = None,
        is_skipped: Callable[[Point], bool] = lambda _: False,
    ) -> Iterator[Point]:
        """Yield a safe position on each walkable surface, outside the `avoided` areas.

        Long surfaces come first, then the leftmost, then the lowest; or else those nearest to `near`, each at its
        nearest place. A surface is passed over if `is_skipped` holds for its middle.
        """
        starts, ends, areas = self._surfaces[:, 0], self._surfaces[:, 1], shapely.STRtree(avoided)
        lengths = ends[:, 0] - starts[:, 0]
        if near:
            order = np.argsort(
                shapely.distance(shapely.linestrings(self._surfaces), shapely.Point(near)), kind="stable"
            )
        else:
            lefts = starts[:, 0].clip(self._bounds[0]) // 4
            order = np.lexsort((starts[:, 1], lefts, -np.minimum(lengths, _AMPLE_LENGTH).round()))
        for index in order[:_MAX_SURFACES]:
            start, end, length = starts[index], ends[index], lengths[index]
            if is_skipped(tuple((start + end) / 2)):
                continue
            first = min(1.5, length / 2) + max(self._bounds[0] - start[0], 0)
            distances = np.arange(first, min(length, first + _MAX_TRIES))
            for distance in sorted(distances, key=lambda each: abs(start[0] + each - near[0])) if near else distances:
                x, y = (start + (end - start) * distance / length).tolist()
                if (
                    y + _PLAYER_HEIGHT <= self._bounds[3]
                    and self._is_safe(x, y, _HAZARD_MARGIN)
                    and not len(areas.query(shapely.Point(x, y + _PLAYER_HEIGHT / 2), "intersects"))
                ):
                    yield x, y
                    break

    def _is_safe(self, x: float, y: float, margin: float) -> bool:
        """Return whether the player fits with its feet at (x, y), with no hazard within `margin` to either side."""
        body = shapely.box(x - _PLAYER_HALF_WIDTH, y + 0.27, x + _PLAYER_HALF_WIDTH, y + _PLAYER_HEIGHT)
        near = shapely.box(
            x - _PLAYER_HALF_WIDTH - margin, y + 0.02, x + _PLAYER_HALF_WIDTH + margin, y + _PLAYER_HEIGHT
        )
        within = self._bounds[0] + _PLAYER_HALF_WIDTH <= x <= self._bounds[2] - _PLAYER_HALF_WIDTH
        return within and not self._solid.intersects(body) and not len(self._hazards.query(near, "intersects"))


class SpawnRanking:
    """Compares places to start by how much of the map can be reached from each."""

    def __init__(self, space: Space, goals: Sequence[Box]) -> None:
        self._space, self._goals = space, goals
        self._reaches: list[Reach] = []

    def is_reached(self, position: Point) -> bool:
        """Return whether an earlier candidate reaches the position, and so all that can be reached from there."""
        return any(reach.includes(position) for reach in self._reaches)

    def best(self, candidates: Iterable[Point], tolerance: float) -> Point | None:
        """Return the first candidate whose score is at least the fraction `tolerance` of the highest."""
        scores: dict[Point, float] = {}
        reserve = (1 - _BUDGET_SHARE) * self._space.steps
        for candidate in islice(candidates, _MAX_CANDIDATES):
            scores[candidate] = self._score(candidate)
            if scores[candidate] >= tolerance * self._space.total_ground or self._space.steps < reserve:
                break
        return next((each for each, score in scores.items() if score >= tolerance * max(scores.values())), None)

    def _score(self, start: Point) -> float:
        """Return the metres of ground that are reached, which count for half if the map's goal is not."""
        low = reach_from(self._space, start)
        high = reach_from(self._space, start, _HIGH_JUMP, low)
        self._reaches.append(low)
        misses_goal = bool(self._goals) and not any(map(high.touches, self._goals))
        return (low.ground_length + 2 * high.ground_length) / 3 / (1 + misses_goal)
