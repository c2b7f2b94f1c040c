"""The hand that holds a crate or a ball. It moves the thing at once, unless something is in the way."""

from __future__ import annotations

import math

from pymunk import Body, Vec2d

from sandbox.sim.objects.dynamic_bodies import DynamicBody, overlap_depth
from sandbox.sim.physics.world import BLOCKING_SHAPES, SLOP, ColliderKind, PhysicsWorld
from sandbox.state import TICK, Command
from sandbox.util.maths import wrap_point
from sandbox.util.types import Point

_GRAB_DISTANCE = 0.5  # m from its outline at which a thing can be taken
_MAX_DISPLACEMENT = 8.0  # m in one tick; terrain has colliders for a little more
_PUSH_DEPTH = 0.02  # m that it sinks into another loose body, which the solver then pushes
_MAX_IMPACT_SPEED = 30.0  # m/s at which it strikes one
_MAX_ITERATIONS = 5


class GrabHand:
    def __init__(self, world: PhysicsWorld) -> None:
        self._world = world
        self.held: DynamicBody | None = None
        self.released: DynamicBody | None = None  # in this tick
        self.held_velocity = 0.0, 0.0, 0.0  # m/s along both axes and rad/s, of what is held, in the last tick
        self._closed = False
        self._thrown: list[DynamicBody] = []
        self._offset, self._base_angle = Vec2d.zero(), 0.0  # from the hand to the thing; and its angle at a twist of 0
        self._last_target = Vec2d.zero(), 0.0  # where the hand wanted it
        self._release_velocity = Vec2d.zero(), 0.0

    def hashed_state(self) -> tuple[float, ...]:
        return (self.held.index, *self._offset, self._base_angle) if self.held else ()

    def inherit_state(self, old: GrabHand, same: DynamicBody | None) -> None:
        """`same` is what it held, in the level as it is now."""
        vars(self).update(vars(old) | {"_world": self._world, "held": same, "released": None, "_thrown": []})

    def step(self, command: Command) -> None:
        """Before the bodies are swept."""
        self.released = None
        if command.grab is None:
            self._release(command)
        elif not self._closed:
            self._grab(command.grab, command.twist)
        self._closed = command.grab is not None
        if self._thrown or self.released:
            self._thrown = [
                each for each in dict.fromkeys([*self._thrown, self.released]) if each and each.update_thrown()
            ]

    def move_held_body(self, command: Command) -> None:
        """Just before the solver's step, which then ends with the thing in its place."""
        if self.held is None or command.grab is None:
            return
        body, periods = self.held.body, self._world.layout.periods
        start, wanted, angle = (
            body.position,
            command.grab + self._offset,
            self._base_angle + math.radians(command.twist),
        )
        velocity = Vec2d(*wrap_point(wanted - self._last_target[0], periods)) / TICK
        spin, self._last_target = (angle - self._last_target[1]) / TICK, (wanted, angle)
        step = _clamp_length(Vec2d(*wrap_point(wanted - start, periods)), _MAX_DISPLACEMENT)
        end, end_angle = self._move_and_slide(self.held, step, min(max(angle - body.angle, -math.pi), math.pi))
        self._release_velocity = _clamp_length(velocity, (end - start).length / TICK), (end_angle - body.angle) / TICK
        self.held_velocity = (end.x - start.x) / TICK, (end.y - start.y) / TICK, self._release_velocity[1]
        velocity = _clamp_length(velocity, _MAX_IMPACT_SPEED)
        Body.update_position(body, 0)  # drops the solver's pending overlap correction
        body.position, body.angle = end - velocity * TICK, end_angle - spin * TICK
        body.velocity, body.angular_velocity = velocity, spin
        self._world.displacements[body] = end - start

    def _grab(self, at: Point, twist: float) -> None:
        found: list[tuple[float, int, DynamicBody]] = []
        for shift in self._world.layout.seam_shifts:
            for hit in self._world.space.point_query(Vec2d(*at) + shift, _GRAB_DISTANCE, BLOCKING_SHAPES):
                if hit.shape and isinstance(owner := self._world.colliders[hit.shape].owner, DynamicBody):
                    found.append((hit.distance, owner.index, owner))
        if found:
            self.held = min(found, key=lambda each: each[:2])[2]
            body = self.held.body
            self._offset = Vec2d(*wrap_point(body.position - at, self._world.layout.periods))
            self._base_angle, self._last_target = body.angle - math.radians(twist), (at + self._offset, body.angle)

    def _release(self, command: Command) -> None:
        if self.held:
            thrown = command.throw and (Vec2d(*command.throw[:2]), math.radians(command.throw[2]))
            self.held.body.velocity, self.held.body.angular_velocity = thrown or self._release_velocity
            self._world.velocities_changed = True
            self.held, self.released = None, self.held

    def _move_and_slide(self, loose: DynamicBody, step: Vec2d, turn: float) -> tuple[Vec2d, float]:
        """In pieces too short to cross an edge, sliding along whatever it meets."""
        at, angle = loose.body.position, loose.body.angle
        pieces = min(max(math.ceil(3 * (step.length + abs(turn) * loose.rotation_radius) / loose.inner_radius), 1), 400)
        piece = _clamp_length(step / pieces, loose.inner_radius / 3)
        for _ in range(pieces):
            if (free := self._depenetrate(loose, at + piece, angle + turn / pieces)) is not None:
                angle += turn / pieces
            elif (free := self._depenetrate(loose, at + piece, angle)) is None:
                break
            stuck, at = (free - at).length < 0.02 * piece.length, free
            if stuck and not turn:
                break
        return at, angle

    def _depenetrate(self, loose: DynamicBody, at: Vec2d, angle: float) -> Vec2d | None:
        """Pushed out of what it overlaps; None if there is no room near."""
        start, parts = at, self._world.colliders
        for _ in range(_MAX_ITERATIONS):
            depths = [
                (
                    overlap_depth(hit.contact_point_set) - _PUSH_DEPTH * (role is ColliderKind.DYNAMIC),
                    hit.contact_point_set.normal,
                )
                for hit in loose.overlaps(at, angle)
                if (role := parts[hit.shape].kind) is not ColliderKind.ONE_WAY and parts[hit.shape].owner is not loose
            ]
            depth, normal = max(depths, key=lambda each: each[0], default=(0.0, Vec2d.zero()))
            if depth <= SLOP:
                return at if (at - start).length < 0.9 * loose.inner_radius else None
            at -= normal * (depth - SLOP / 2)
        return None


def _clamp_length(vector: Vec2d, longest: float) -> Vec2d:
    return vector * (longest / vector.length) if vector.length > longest else vector
