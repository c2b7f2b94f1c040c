"""Where a platform or an enemy is after a given distance."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

import pymunk

from sandbox.sim.world import STOPS_BODIES, Role, World
from sandbox.state import Point, wrapped

_PACE = 0.1  # m between soundings of the ground


class Route:
    """Through the points and back, for ever."""

    def __init__(self, points: Sequence[Point]) -> None:
        self.points = list(points)
        self._distances = [0.0, *accumulate(math.dist(*leg) for leg in pairwise(points))]
        self.length = self._distances[-1]  # m, one way

    def at(self, distance: float) -> Point:
        if not self.length:
            return self.points[0]
        along = self.length - abs(distance % (2 * self.length) - self.length)
        leg = bisect_right(self._distances, along) - 1
        if leg >= len(self.points) - 1:
            return self.points[-1]
        (start_x, start_y), (end_x, end_y) = self.points[leg : leg + 2]
        share = (along - self._distances[leg]) / (self._distances[leg + 1] - self._distances[leg])
        return start_x + (end_x - start_x) * share, start_y + (end_y - start_y) * share


def patrol(world: World, centre: Point, size: Point, reach: float) -> tuple[Route, float]:
    """The route along the ground under a walker, and the distance along it at which they start."""
    floor = None if world.layout.on_floor else _floor(world, centre[0], centre[1], size[1] / 2 + 1)
    if floor is None:  # nothing to walk on: it hovers to and fro
        return Route([(centre[0] - reach, centre[1]), (centre[0] + reach, centre[1])]), reach
    start = centre[0], floor + size[1] / 2
    back = [*reversed(_walk(world, start, size, -reach)), start]
    return Route([*back, *_walk(world, start, size, reach)]), Route(back).length


def _walk(world: World, start: Point, size: Point, reach: float) -> list[Point]:
    """The centres passed on the way to a wall, a ledge or the end of `reach`."""
    half_width, half_height = size[0] / 2, size[1] / 2
    side, (x, y), period = math.copysign(1, reach), start, world.layout.period
    points = []
    for _ in range(round(abs(reach) / _PACE)):
        x += side * _PACE
        near = wrapped(x, period)
        floor = _floor(world, near, y, half_height + 1.5 * _PACE)
        nose = near + side * half_width
        above = y + half_height * 0.9
        ahead = _floor(world, nose, above, 1.9 * half_height + half_width + 1.5 * _PACE)
        if floor is None or ahead is None or _first_hit(world, (near, above), (nose, above), Role.SOLID):
            break
        y = floor + half_height
        points.append((x, y))
    return points


def _floor(world: World, x: float, y: float, depth: float) -> float | None:
    hit = _first_hit(world, (x, y), (x, y - depth), Role.SOLID, Role.ONE_WAY)
    return hit.point.y if hit else None


def _first_hit(world: World, start: Point, end: Point, *roles: Role) -> pymunk.SegmentQueryInfo | None:
    hits = [
        hit
        for hit in world.space.segment_query(start, end, 0, STOPS_BODIES)
        if world.parts[hit.shape].role in roles and world.parts[hit.shape].body is None
    ]
    return min(hits, key=lambda hit: hit.alpha, default=None)
