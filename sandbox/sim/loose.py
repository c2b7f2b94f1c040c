"""Crates and balls."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Any

import pymunk

from sandbox.level import objects
from sandbox.sim.behaviour import Behaviour, behaviour_of
from sandbox.sim.world import SLOP, STOPS_BODIES, Role, World
from sandbox.state import Point, wrapped_point

_DENSITY = 2.0  # kg/m²
_RESTING_GAP = 0.02  # m
_CRUSH_DEPTH = 0.2  # of its inner radius
_CRUSH_TICKS = 4
_SLIM = 0.1  # m of inner radius, up to which a mere landing can sink a body to its crush depth
_RESTING_DEPTH = 1.2 * SLOP  # m; a thin plank that only lies on a platform sinks nearly this far into it


class LooseBody(Behaviour):
    body: pymunk.Body

    @property
    def swing(self) -> float:
        """Metres that its outline moves for each radian that it turns."""
        return 0.0

    def make_shape(self, body: pymunk.Body) -> pymunk.Shape:
        raise NotImplementedError

    def moment(self, mass: float) -> float:
        raise NotImplementedError

    @staticmethod
    def near(world: World, box: pymunk.BB) -> Iterator[LooseBody]:
        gap = _RESTING_GAP
        wider = pymunk.BB(box.left - gap, box.bottom - gap, box.right + gap, box.top + gap)
        for shape in world.space.bb_query(wider, STOPS_BODIES):
            if isinstance(owner := world.parts[shape].owner, LooseBody):
                yield owner

    def build(self) -> None:
        thing = self.thing
        self.inner = min(thing.extent) / 2  # m, the radius of the circle inside it
        self.reach = max(self.inner, self.swing)  # m, and of the one round it
        self.start = self.world.room_for(self.start, self.inner)
        self.body = pymunk.Body()
        self.shape = self.add_shape(self.body)
        self.body.mass = mass = thing.mass or _DENSITY * self.shape.area
        self.body.moment = self.moment(mass)
        self._squeezed = (0, 0)  # the last tick, and for how many in a row
        self._put(self.start, math.radians(thing.angle), thing.velocity, 0)
        self.world.space.add(self.body)

    def add_shape(self, body: pymunk.Body) -> pymunk.Shape:
        shape = self.make_shape(body)
        shape.friction, shape.elasticity = self.thing.friction, self.thing.bounce
        self.world.add([shape], Role.LOOSE, self)
        return shape

    def adopt(self, old: Any) -> None:
        at = wrapped_point(old.body.position, old.world.layout.periods)
        self.resume(at, old.body.angle, old.body.velocity, old.body.angular_velocity)

    def resume(self, at: Point, angle: float, velocity: Point, spin: float) -> None:
        """Go on from there, or from the nearest place with room."""
        at = self.world.room_for(at, self.inner)
        self._put(at, angle, velocity, spin)
        self.world.shift(self.body, at)

    def freeze(self) -> None:
        """For a world that is never stepped again, and has no moving seam: stand still, in every copy of a loop."""
        at = wrapped_point(self.body.position, self.world.layout.periods)
        self.world.remove([self.shape])
        for shift in self.world.layout.copies:
            body = pymunk.Body(body_type=pymunk.Body.STATIC)
            body.position, body.angle = pymunk.Vec2d(*at) + shift, self.body.angle
            self.world.space.add(body)
            self.add_shape(body)

    def feel_gravity(self) -> None:
        """The world's gravity has been set."""

    def fly(self) -> bool:
        """For each tick after a throw, for as long as it returns True."""
        return False

    def respawn(self) -> None:
        self._put(self.start, math.radians(self.thing.angle), self.thing.velocity, 0)
        self.world.shift(self.body, self.start)

    def overlaps(self, at: Point, angle: float) -> list[pymunk.ShapeQueryInfo]:
        """What it would overlap in another pose."""
        body, shape = self._probe
        body.position, body.angle = at, angle
        return [hit for hit in self.world.space.shape_query(shape) if hit.shape is not self.shape]

    def rests_on(self, carrier: pymunk.Body) -> bool:
        body = self.body
        below = self.overlaps(body.position - (0, _RESTING_GAP), body.angle)
        return any(
            hit.shape.body is carrier
            and hit.contact_point_set.normal.y < -0.5
            and overlap_depth(hit.contact_point_set) < 3 * _RESTING_GAP
            for hit in below
        )

    def feel_squeeze(self) -> None:
        """A moving platform is against it. If that is driving it into a wall, it goes back to its start."""
        contacts: list[pymunk.ContactPointSet] = []
        self.body.each_arbiter(lambda arbiter: contacts.append(arbiter.contact_point_set))
        tick, (last, count) = self.progress.tick, self._squeezed
        depth = max(map(overlap_depth, contacts), default=0.0)
        if depth > max(_CRUSH_DEPTH * self.inner, _RESTING_DEPTH) and tick != last:
            self._squeezed = tick, count + 1 if tick == last + 1 else 1
            pinched = any(one.normal.dot(other.normal) < 0 for one, other in combinations(contacts, 2))
            if self._squeezed[1] >= _CRUSH_TICKS and (pinched or self.inner > _SLIM):
                self.progress.burst("poof", self.body.position)
                self.world.crushed.append(self)

    @cached_property
    def _probe(self) -> tuple[pymunk.Body, pymunk.Shape]:
        body = pymunk.Body(1, 1)
        shape = self.make_shape(body)
        shape.filter = STOPS_BODIES
        return body, shape

    def _put(self, at: Point, angle: float, velocity: Point, spin: float) -> None:
        body = self.body
        pymunk.Body.update_position(body, 0)  # drops the solver's pending overlap correction
        body.position, body.angle, body.velocity, body.angular_velocity = at, angle, velocity, spin


def overlap_depth(contact: pymunk.ContactPointSet) -> float:
    # Not `point.distance`, whose sign is wrong in a query between shapes of different types.
    return max((point.point_a - point.point_b).dot(contact.normal) for point in contact.points)


@behaviour_of(objects.Crate)
class Crate(LooseBody):
    @property
    def swing(self) -> float:
        return math.hypot(*self.thing.size) / 2

    def make_shape(self, body: pymunk.Body) -> pymunk.Shape:
        # Rounded corners give true normals at the ends of edges, so it slides on without catching.
        width, height = self.thing.size
        rounding = min(0.03, width / 4, height / 4)
        return pymunk.Poly.create_box(body, (width - 2 * rounding, height - 2 * rounding), rounding)

    def moment(self, mass: float) -> float:
        return pymunk.moment_for_box(mass, self.thing.size)


@behaviour_of(objects.Ball)
class Ball(LooseBody):
    kicked = True

    def build(self) -> None:
        super().build()
        # pymunk has no rolling friction: a motor that is too weak to stop the spin at once stands for it.
        self._brake = pymunk.SimpleMotor(self.body, self.world.space.static_body, 0)
        self._mass = self.body.mass
        self.world.space.add(self._brake)
        self.feel_gravity()

    def feel_gravity(self) -> None:
        weight = self._mass * abs(self.world.pull)
        self._brake.max_force = self.thing.rolling_friction * weight * self.thing.radius

    def fly(self) -> bool:
        """It keeps its spin until it touches something."""
        touches: list[bool] = []
        self.body.each_arbiter(lambda _arbiter: touches.append(True))
        self._brake.max_force = 0
        if touches:
            self.feel_gravity()
        return not touches

    def make_shape(self, body: pymunk.Body) -> pymunk.Shape:
        return pymunk.Circle(body, self.thing.radius)

    def moment(self, mass: float) -> float:
        return pymunk.moment_for_circle(mass, 0, self.thing.radius)
