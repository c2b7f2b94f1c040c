"""Where a platform or an enemy is after a given distance."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

import pymunk

from sandbox.sim.physics.world import BLOCKING_SHAPES, ColliderKind, PhysicsWorld
from sandbox.util.maths import wrap
from sandbox.util.types import Point

_PROBE_SPACING = 0.1  # m between soundings of the ground


class WaypointPath:
    """Through the points and back, for ever."""

    def __init__(self, points: Sequence[Point]) -> None:
        self.points = list(points)
        self._distances = [0.0, *accumulate(math.dist(*leg) for leg in pairwise(points))]
        self.length = self._distances[-1]  # m, one way

    def position_at(self, distance: float) -> Point:
        if not self.length:
            return self.points[0]
        along = self.length - abs(distance % (2 * self.length) - self.length)
        leg = bisect_right(self._distances, along) - 1
        if leg >= len(self.points) - 1:
            return self.points[-1]
        (start_x, start_y), (end_x, end_y) = self.points[leg : leg + 2]
        share = (along - self._distances[leg]) / (self._distances[leg + 1] - self._distances[leg])
        return start_x + (end_x - start_x) * share, start_y + (end_y - start_y) * share


def patrol_path(world: PhysicsWorld, centre: Point, size: Point, reach: float) -> tuple[WaypointPath, float]:
    """The route along the ground under a walker, and the distance along it at which they start."""
    floor = None if world.layout.on_floor else _ground_height(world, centre[0], centre[1], size[1] / 2 + 1)
    if floor is None:  # nothing to walk on: it hovers to and fro
        return WaypointPath([(centre[0] - reach, centre[1]), (centre[0] + reach, centre[1])]), reach
    start = centre[0], floor + size[1] / 2
    back = [*reversed(_walk(world, start, size, -reach)), start]
    return WaypointPath([*back, *_walk(world, start, size, reach)]), WaypointPath(back).length


def _walk(world: PhysicsWorld, start: Point, size: Point, reach: float) -> list[Point]:
    """The centres passed on the way to a wall, a ledge or the end of `reach`."""
    half_width, half_height = size[0] / 2, size[1] / 2
    side, (x, y), period = math.copysign(1, reach), start, world.layout.period
    points = []
    for _ in range(round(abs(reach) / _PROBE_SPACING)):
        x += side * _PROBE_SPACING
        near = wrap(x, period)
        floor = _ground_height(world, near, y, half_height + 1.5 * _PROBE_SPACING)
        nose = near + side * half_width
        above = y + half_height * 0.9
        ahead = _ground_height(world, nose, above, 1.9 * half_height + half_width + 1.5 * _PROBE_SPACING)
        if floor is None or ahead is None or _raycast_static(world, (near, above), (nose, above), ColliderKind.SOLID):
            break
        y = floor + half_height
        points.append((x, y))
    return points


def _ground_height(world: PhysicsWorld, x: float, y: float, depth: float) -> float | None:
    hit = _raycast_static(world, (x, y), (x, y - depth), ColliderKind.SOLID, ColliderKind.ONE_WAY)
    return hit.point.y if hit else None


def _raycast_static(
    world: PhysicsWorld, start: Point, end: Point, *roles: ColliderKind
) -> pymunk.SegmentQueryInfo | None:
    hits = [
        hit
        for hit in world.space.segment_query(start, end, 0, BLOCKING_SHAPES)
        if world.colliders[hit.shape].kind in roles and world.colliders[hit.shape].body is None
    ]
    return min(hits, key=lambda hit: hit.alpha, default=None)
