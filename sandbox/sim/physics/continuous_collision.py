"""Stops fast bodies where they first hit something. pymunk alone looks only at where a step ends."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import pymunk

from sandbox.sim.objects.dynamic_bodies import DynamicBody, overlap_depth
from sandbox.sim.physics.world import BLOCKING_SHAPES, SLOP, ColliderKind, PhysicsWorld
from sandbox.state import TICK

_IGNORED_OVERLAP = 0.02  # m; an overlap this small is too brief to see
FAST_DISPLACEMENT = 0.025  # m a tick; a slower body is not swept
TUNNELLING_FRACTION = 0.25  # of its inner radius; a body that moves further in a tick, however slowly, could tunnel
_CLEARANCE = 0.9  # of its inner radius, left between an edge and a centre that is stopped; under 1, so that they touch
_GROUND_FILTER = pymunk.ShapeFilter(mask=1 << ColliderKind.SOLID | 1 << ColliderKind.ONE_WAY)


class _Impact(NamedTuple):
    """Where a body's step is cut short."""

    fraction: float  # of the tick, before the hit
    platform_displacement: pymunk.Vec2d  # m a tick, of a platform that carries it on from there

    def displacement(self, body: pymunk.Body) -> pymunk.Vec2d:
        return body.velocity * TICK * self.fraction + self.platform_displacement * (1 - self.fraction)


def sweep_bodies(world: PhysicsWorld, fast: Iterable[DynamicBody], thin: Iterable[DynamicBody]) -> None:
    """Set each body back, so that the coming step leaves it just touching what it would have entered.

    Its velocity is kept, and the solver makes the bounce. The `thin` ones are slow, and only kept from tunnelling.
    """
    stops = dict.fromkeys(thin) | {each: _first_impact(world, each) for each in fast}
    stops = {each: _tunnelling_impact(world, each, stop) or stop for each, stop in stops.items()}
    for loose, stop in stops.items():
        if stop:
            body = loose.body
            world.displacements[body] = travel = stop.displacement(body)
            body.position += travel - body.velocity * TICK
            body.angle -= body.angular_velocity * TICK * (1 - stop.fraction)


def _first_impact(world: PhysicsWorld, loose: DynamicBody) -> _Impact | None:
    """Where its outline first hits something."""
    body = loose.body
    (x, y), travel = body.position, body.velocity * TICK
    margin = loose.bounding_radius + world.max_displacement
    box = pymunk.BB(
        x + min(travel.x, 0) - margin,
        y + min(travel.y, 0) - margin,
        x + max(travel.x, 0) + margin,
        y + max(travel.y, 0) + margin,
    )
    swung = abs(body.angular_velocity) * TICK * loose.rotation_radius
    threats: dict[pymunk.Body | None, pymunk.Vec2d] = {}  # and this body's travel relative to each
    for shape in world.space.bb_query(box, BLOCKING_SHAPES):
        part = world.colliders[shape]
        if part.owner is not loose and part.body not in threats:
            relative = travel - part.body.velocity * TICK if part.body else travel
            _, _, distance, away = shape.point_query((x, y))
            # Most neighbours are only being slid along or left behind, which this tells cheaply.
            closing = -relative.dot(away) + (-_IGNORED_OVERLAP if part.kind is ColliderKind.DYNAMIC else swung)
            if closing > max(distance - loose.bounding_radius, 0) + _IGNORED_OVERLAP:
                threats[part.body] = relative
    first = None
    for other, relative in threats.items():
        share = _time_of_impact(
            _depth_function(world, loose, other, relative), relative.length + swung, loose.inner_radius
        )
        if share < (first.fraction if first else 1):
            carries = other is not None and other.body_type == pymunk.Body.KINEMATIC
            first = _Impact(share, travel - relative if carries else pymunk.Vec2d.zero())
    return first


def _tunnelling_impact(world: PhysicsWorld, loose: DynamicBody, planned: _Impact | None) -> _Impact | None:
    """A stop for a body whose centre would still cross an edge, since the solver then pushes it out on the far side.

    The outline's sweep misses those that are thinner than its tolerances, and second hits on a one-way edge.
    """
    body = loose.body
    start, travel = body.position, planned.displacement(body) if planned else body.velocity * TICK
    stops = []
    for shape, *_ in world.space.point_query(start, travel.length + world.max_displacement, _GROUND_FILTER):
        part = world.colliders[shape]
        carried = part.body.velocity * TICK if part.body else pymunk.Vec2d.zero()
        hit = shape.segment_query(start, start + travel - carried)
        if hit and hit.alpha > 0 and (part.kind is ColliderKind.SOLID or _is_landing(loose, shape, hit.normal)):
            stops.append(_Impact(_time_of_edge_impact(loose, shape, hit, body.velocity * TICK - carried), carried))
    return min(stops, key=lambda stop: stop.fraction, default=None)


def _is_landing(loose: DynamicBody, ledge: pymunk.Shape, normal: pymunk.Vec2d) -> bool:
    """Whether the body is on the upper side of a one-way edge, and not already part of the way through it."""
    touching: list[pymunk.Shape] = []  # pymunk leaves out the contacts that were refused
    loose.body.each_arbiter(lambda arbiter: touching.extend(arbiter.shapes))
    overlaps = any(hit.shape is ledge for hit in loose.overlaps(loose.body.position, loose.body.angle))
    return normal.y > 0 and (ledge in touching or not overlaps)


def _time_of_edge_impact(
    loose: DynamicBody, shape: pymunk.Shape, crossing: pymunk.SegmentQueryInfo, relative: pymunk.Vec2d
) -> float:
    """The share of the tick until the outline sinks further in, or the centre is as near as it would be at rest."""
    start, angle, turn = loose.body.position, loose.body.angle, loose.body.angular_velocity * TICK
    room = (start - crossing.point).dot(crossing.normal) - _CLEARANCE * loose.inner_radius  # m
    most = min(max(room, 0) / max(-relative.dot(crossing.normal), 1e-12), 1)

    def depth(share: float) -> float:
        hits = loose.overlaps(start + relative * most * share, angle + turn * most * share)
        return max((overlap_depth(hit.contact_point_set) for hit in hits if hit.shape is shape), default=0.0)

    already, distance = depth(0), most * (relative.length + abs(turn) * loose.rotation_radius)
    return most * _time_of_impact(lambda share: depth(share) - already, distance, loose.inner_radius)


def _depth_function(
    world: PhysicsWorld, loose: DynamicBody, other: pymunk.Body | None, relative: pymunk.Vec2d
) -> Callable[[float], float]:
    """How much deeper than now the body would be in `other` (None is the ground), part way through the tick."""
    start, angle, turn = loose.body.position, loose.body.angle, loose.body.angular_velocity * TICK

    def hits(share: float) -> list[pymunk.ShapeQueryInfo]:
        found = loose.overlaps(start + relative * share, angle + turn * share)
        return [hit for hit in found if world.colliders[hit.shape].body is other]

    already = {hit.shape: overlap_depth(hit.contact_point_set) for hit in hits(0)}

    def stops(hit: pymunk.ShapeQueryInfo) -> bool:
        role = world.colliders[hit.shape].kind
        if role is ColliderKind.SOLID:
            return True
        # Bodies that already touch are the solver's: holding one back would freeze a row of falling dominoes.
        passes = role is ColliderKind.ONE_WAY and (relative.y >= 0 or hit.contact_point_set.normal.y >= 0)
        return hit.shape not in already and not passes

    def depth(share: float) -> float:
        deeper = (overlap_depth(hit.contact_point_set) - already.get(hit.shape, 0) for hit in hits(share) if stops(hit))
        return max(deeper, default=0.0)

    return depth


def _time_of_impact(depth: Callable[[float], float], distance: float, inner_radius: float) -> float:
    pieces = min(math.ceil(2 * distance / inner_radius), 2000)
    for piece in range(pieces):
        low, high = piece / pieces, (piece + 1) / pieces
        if depth(high) > SLOP:
            while (high - low) * distance > SLOP / 2:
                middle = (low + high) / 2
                low, high = (low, middle) if depth(middle) > SLOP / 2 else (middle, high)
            return high
    return 1.0
