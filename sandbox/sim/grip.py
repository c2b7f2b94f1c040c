"""The hand that holds a crate or a ball. It moves the thing at once, unless something is in the way."""

from __future__ import annotations

import math

from pymunk import Body, Vec2d

from sandbox.sim.loose import LooseBody, overlap_depth
from sandbox.sim.world import SLOP, STOPS_BODIES, Role, World
from sandbox.state import TICK, Command, Point, wrapped_point

_REACH = 0.5  # m from its outline at which a thing can be taken
_FURTHEST = 8.0  # m in one tick; terrain has colliders for a little more
_PRESS = 0.02  # m that it sinks into another loose body, which the solver then pushes
_HARDEST = 30.0  # m/s at which it strikes one
_PASSES = 5


class Grip:
    def __init__(self, world: World) -> None:
        self._world = world
        self.held: LooseBody | None = None
        self.let_go: LooseBody | None = None  # in this tick
        self.moved = 0.0, 0.0, 0.0  # m/s along both axes and rad/s, of what is held, in the last tick
        self._closed = False
        self._flying: list[LooseBody] = []
        self._offset, self._angle = Vec2d.zero(), 0.0  # from the hand to the thing; and its angle at a twist of 0
        self._last = Vec2d.zero(), 0.0  # where the hand wanted it
        self._momentum = Vec2d.zero(), 0.0

    def memory(self) -> tuple[float, ...]:
        return (self.held.index, *self._offset, self._angle) if self.held else ()

    def adopt(self, old: Grip, same: LooseBody | None) -> None:
        """`same` is what it held, in the level as it is now."""
        vars(self).update(vars(old) | {"_world": self._world, "held": same, "let_go": None, "_flying": []})

    def step(self, command: Command) -> None:
        """Before the bodies are swept."""
        self.let_go = None
        if command.grab is None:
            self._open(command)
        elif not self._closed:
            self._close(command.grab, command.twist)
        self._closed = command.grab is not None
        if self._flying or self.let_go:
            self._flying = [each for each in dict.fromkeys([*self._flying, self.let_go]) if each and each.fly()]

    def carry(self, command: Command) -> None:
        """Just before the solver's step, which then ends with the thing in its place."""
        if self.held is None or command.grab is None:
            return
        body, periods = self.held.body, self._world.layout.periods
        start, wanted, angle = body.position, command.grab + self._offset, self._angle + math.radians(command.twist)
        velocity = Vec2d(*wrapped_point(wanted - self._last[0], periods)) / TICK
        spin, self._last = (angle - self._last[1]) / TICK, (wanted, angle)
        step = _capped(Vec2d(*wrapped_point(wanted - start, periods)), _FURTHEST)
        end, end_angle = self._slid(self.held, step, min(max(angle - body.angle, -math.pi), math.pi))
        self._momentum = _capped(velocity, (end - start).length / TICK), (end_angle - body.angle) / TICK
        self.moved = (end.x - start.x) / TICK, (end.y - start.y) / TICK, self._momentum[1]
        velocity = _capped(velocity, _HARDEST)
        Body.update_position(body, 0)  # drops the solver's pending overlap correction
        body.position, body.angle = end - velocity * TICK, end_angle - spin * TICK
        body.velocity, body.angular_velocity = velocity, spin
        self._world.travel[body] = end - start

    def _close(self, at: Point, twist: float) -> None:
        found: list[tuple[float, int, LooseBody]] = []
        for shift in self._world.layout.copies:
            for hit in self._world.space.point_query(Vec2d(*at) + shift, _REACH, STOPS_BODIES):
                if hit.shape and isinstance(owner := self._world.parts[hit.shape].owner, LooseBody):
                    found.append((hit.distance, owner.index, owner))
        if found:
            self.held = min(found, key=lambda each: each[:2])[2]
            body = self.held.body
            self._offset = Vec2d(*wrapped_point(body.position - at, self._world.layout.periods))
            self._angle, self._last = body.angle - math.radians(twist), (at + self._offset, body.angle)

    def _open(self, command: Command) -> None:
        if self.held:
            thrown = command.throw and (Vec2d(*command.throw[:2]), math.radians(command.throw[2]))
            self.held.body.velocity, self.held.body.angular_velocity = thrown or self._momentum
            self._world.turned = True
            self.held, self.let_go = None, self.held

    def _slid(self, loose: LooseBody, step: Vec2d, turn: float) -> tuple[Vec2d, float]:
        """In pieces too short to cross an edge, sliding along whatever it meets."""
        at, angle = loose.body.position, loose.body.angle
        pieces = min(max(math.ceil(3 * (step.length + abs(turn) * loose.swing) / loose.inner), 1), 400)
        piece = _capped(step / pieces, loose.inner / 3)
        for _ in range(pieces):
            if (free := self._freed(loose, at + piece, angle + turn / pieces)) is not None:
                angle += turn / pieces
            elif (free := self._freed(loose, at + piece, angle)) is None:
                break
            stuck, at = (free - at).length < 0.02 * piece.length, free
            if stuck and not turn:
                break
        return at, angle

    def _freed(self, loose: LooseBody, at: Vec2d, angle: float) -> Vec2d | None:
        """Pushed out of what it overlaps; None if there is no room near."""
        start, parts = at, self._world.parts
        for _ in range(_PASSES):
            depths = [
                (overlap_depth(hit.contact_point_set) - _PRESS * (role is Role.LOOSE), hit.contact_point_set.normal)
                for hit in loose.overlaps(at, angle)
                if (role := parts[hit.shape].role) is not Role.ONE_WAY and parts[hit.shape].owner is not loose
            ]
            depth, normal = max(depths, key=lambda each: each[0], default=(0.0, Vec2d.zero()))
            if depth <= SLOP:
                return at if (at - start).length < 0.9 * loose.inner else None
            at -= normal * (depth - SLOP / 2)
        return None


def _capped(vector: Vec2d, longest: float) -> Vec2d:
    return vector * (longest / vector.length) if vector.length > longest else vector
