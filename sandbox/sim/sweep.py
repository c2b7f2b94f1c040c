"""Stops fast bodies where they first hit something. pymunk alone looks only at where a step ends."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import pymunk

from sandbox.sim.loose import LooseBody, overlap_depth
from sandbox.sim.world import SLOP, STOPS_BODIES, Role, World
from sandbox.state import TICK

_SINK = 0.02  # m; an overlap this small is too brief to see
FAST = 0.025  # m a tick; a slower body is not swept


def sweep(world: World, bodies: Iterable[LooseBody]) -> None:
    """Set each body back, so that the coming step leaves it just touching what it would have entered.

    Its velocity is kept, and the solver makes the bounce.
    """
    stops = [(each.body, stop) for each in bodies if (stop := _first_stop(world, each))]
    for body, (share, carried) in stops:
        travel = body.velocity * TICK * share + carried * (1 - share)
        world.travel[body] = travel
        body.position += travel - body.velocity * TICK
        body.angle -= body.angular_velocity * TICK * (1 - share)


def _first_stop(world: World, loose: LooseBody) -> tuple[float, pymunk.Vec2d] | None:
    """The share of the tick before the first hit, and the travel of a platform that then carries it on."""
    body = loose.body
    (x, y), travel = body.position, body.velocity * TICK
    margin = loose.reach + world.fastest_travel
    box = pymunk.BB(
        x + min(travel.x, 0) - margin,
        y + min(travel.y, 0) - margin,
        x + max(travel.x, 0) + margin,
        y + max(travel.y, 0) + margin,
    )
    swung = abs(body.angular_velocity) * TICK * loose.swing
    threats: dict[pymunk.Body | None, pymunk.Vec2d] = {}  # and this body's travel relative to each
    for shape in world.space.bb_query(box, STOPS_BODIES):
        part = world.parts[shape]
        if part.owner is not loose and part.body not in threats:
            relative = travel - part.body.velocity * TICK if part.body else travel
            _, _, distance, away = shape.point_query((x, y))
            # Most neighbours are only being slid along or left behind, which this tells cheaply.
            closing = -relative.dot(away) + (-_SINK if part.role is Role.LOOSE else swung)
            if closing > max(distance - loose.reach, 0) + _SINK:
                threats[part.body] = relative
    first = None
    for other, relative in threats.items():
        share = _share_before_hit(_depth_along(world, loose, other, relative), relative.length + swung, loose.inner)
        if share < (first[0] if first else 1):
            carries = other is not None and other.body_type == pymunk.Body.KINEMATIC
            first = share, travel - relative if carries else pymunk.Vec2d.zero()
    return first


def _depth_along(
    world: World, loose: LooseBody, other: pymunk.Body | None, relative: pymunk.Vec2d
) -> Callable[[float], float]:
    """How much deeper than now the body would be in `other` (None is the ground), part way through the tick."""
    start, angle, turn = loose.body.position, loose.body.angle, loose.body.angular_velocity * TICK

    def hits(share: float) -> list[pymunk.ShapeQueryInfo]:
        found = loose.overlaps(start + relative * share, angle + turn * share)
        return [hit for hit in found if world.parts[hit.shape].body is other]

    already = {hit.shape: overlap_depth(hit.contact_point_set) for hit in hits(0)}

    def stops(hit: pymunk.ShapeQueryInfo) -> bool:
        role = world.parts[hit.shape].role
        if role is Role.SOLID:
            return True
        # Bodies that already touch are the solver's: holding one back would freeze a row of falling dominoes.
        passes = role is Role.ONE_WAY and (relative.y >= 0 or hit.contact_point_set.normal.y >= 0)
        return hit.shape not in already and not passes

    def depth(share: float) -> float:
        deeper = (overlap_depth(hit.contact_point_set) - already.get(hit.shape, 0) for hit in hits(share) if stops(hit))
        return max(deeper, default=0.0)

    return depth


def _share_before_hit(depth: Callable[[float], float], distance: float, inner_radius: float) -> float:
    pieces = min(math.ceil(2 * distance / inner_radius), 2000)
    for piece in range(pieces):
        low, high = piece / pieces, (piece + 1) / pieces
        if depth(high) > SLOP:
            while (high - low) * distance > SLOP / 2:
                middle = (low + high) / 2
                low, high = (low, middle) if depth(middle) > SLOP / 2 else (middle, high)
            return high
    return 1.0
