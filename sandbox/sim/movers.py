"""Objects that follow a route whatever is in the way: moving platforms and enemies."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pymunk
import shapely

from sandbox.level import objects
from sandbox.level.shapes import rings
from sandbox.level.things import Thing
from sandbox.sim.behaviour import Behaviour, behaviour_of
from sandbox.sim.loose import LooseBody
from sandbox.sim.player import Player
from sandbox.sim.routes import Route, patrol
from sandbox.sim.world import Role, area, ledges
from sandbox.state import TICK, TICK_RATE, Floats, Point, wrapped_point

_STEADY = 1e-4  # m/s; a smaller change of velocity is rounding
_ASTRAY = 1e-5  # m from its route


class Mover(Behaviour):
    driven = True
    body: pymunk.Body
    _at: Point  # m
    _routed: Point  # where its route has it, unwrapped

    def follow(self, route: Route, distance: float = 0.0) -> list[Floats]:
        """Make the body. Returns its outline for each copy on a loop, which all share that one body."""
        self._route, self._first, self._ticks = route, distance, 0
        self.body = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
        self._velocity = 0.0, 0.0  # m/s; kept here too, since asking pymunk on every tick is slow
        self.world.space.add(self.body)
        self._place_on_route()
        (outline,) = rings(shapely.Polygon(self.thing.outline()))
        return [outline + shift for shift in self.world.layout.copies]

    @property
    def clock(self) -> int:
        return self._ticks

    def set_clock(self, ticks: int) -> None:
        self._ticks = ticks
        self._place_on_route()

    @property
    def route(self) -> Route:
        return self._route

    def pose(self, ticks: int) -> Point:
        """Stand as after so many ticks, about to make the next step, which is returned. Nothing else is disturbed."""
        self.set_clock(ticks)
        self._ticks = self.ticks_after(ticks)
        (x, y), (next_x, next_y) = self._at, self._on_route()
        step = wrapped_point((next_x - x, next_y - y), self.world.layout.periods)
        self.body.velocity = self._velocity = step[0] * TICK_RATE, step[1] * TICK_RATE
        return step

    def before_step(self) -> None:
        (x, y), layout = self._at, self.world.layout
        if layout.period and (abs(x) > layout.half_sizes[0] or abs(y) > layout.half_sizes[1]):
            x, y = wrapped_point(self._at, layout.periods)
            self.world.shift(self.body, (x, y))
        self._ticks = self.ticks_after(self._ticks)
        (last_x, last_y), (next_x, next_y) = self._routed, self._on_route()
        self._routed, own = (next_x, next_y), (next_x - last_x, next_y - last_y)
        homing = wrapped_point((next_x - x, next_y - y), layout.periods)
        # The route's own step, unless it has strayed. Making up for mere rounding would feed on itself, and tremble.
        step_x, step_y = own if math.dist(own, homing) < _ASTRAY else homing
        velocity = step_x * TICK_RATE, step_y * TICK_RATE
        if math.dist(velocity, self._velocity) > _STEADY:
            self.turn(pymunk.Vec2d(*velocity) - self._velocity)
            self.body.velocity = self._velocity = velocity
            self.world.turned = True
        self._at = x + self._velocity[0] * TICK, y + self._velocity[1] * TICK

    def ticks_after(self, ticks: int) -> int:
        """How many ticks' travel along its route it should be, one tick after it was so many."""
        return ticks + (not self.controls or any(each.touched for each in self.controls))

    def turn(self, change: pymunk.Vec2d) -> None:
        """Its velocity is about to change by this much."""

    def adopt(self, old: Any) -> None:
        super().adopt(old)
        self.set_clock(old.clock)
        self.body.velocity = self._velocity = old._velocity

    def _on_route(self) -> Point:
        return self._route.at(self._first + self._ticks * TICK * self.thing.speed)

    def _place_on_route(self) -> None:
        self._routed = self._on_route()
        self._at = wrapped_point(self._routed, self.world.layout.periods)
        self.world.shift(self.body, self._at)


@behaviour_of(objects.Platform)
class Lift(Mover):
    """A platform with a path. The still ones are joined into the world's ground instead."""

    @staticmethod
    def needed_by(thing: Thing) -> bool:
        return thing.moves

    @property
    def stops(self) -> tuple[Point, ...]:
        return tuple(self.thing.path)

    @property
    def one_way(self) -> bool:
        return bool(self.thing.one_way)

    def build(self) -> None:
        self._outlines = self.follow(Route([self.thing.at, *self.stops]))
        self._boxes = [(*each.min(0).tolist(), *each.max(0).tolist()) for each in self._outlines]
        for outline in self._outlines:
            shapes = ledges(self.body, outline) if self.one_way else area(self.body, outline)
            self.world.add(shapes, Role.ONE_WAY if self.one_way else Role.SOLID, self)

    def before_step(self) -> None:
        if not self.world.asleep:
            self.body.each_arbiter(self._press)
        super().before_step()

    def turn(self, change: pymunk.Vec2d) -> None:
        if self.world.layout.on_floor:  # nothing rides on it
            return
        # Friction cannot follow an instant turn: crates would slide off the end, or be thrown at the top.
        riders = [each for each in self.bodies_within(0) if each.rests_on(self.body)]
        found = set(riders)
        for carrier in riders:  # the list grows up each stack
            for each in LooseBody.near(self.world, carrier.shape.bb):
                if each not in found and each.rests_on(carrier.body):
                    found.add(each)
                    riders.append(each)
        for rider in riders:
            rider.body.velocity += change

    def bodies_within(self, margin: float) -> list[LooseBody]:
        x, y = self.body.position
        found: dict[LooseBody, None] = {}
        for left, bottom, right, top in self._boxes:
            box = pymunk.BB(x + left - margin, y + bottom - margin, x + right + margin, y + top + margin)
            found |= dict.fromkeys(LooseBody.near(self.world, box))
        return list(found)

    def next_nearest(self, point: Point, clock: int) -> tuple[float, int]:
        """The least metres from a point that it will come, and in how many ticks."""
        pace, periods = max(self.thing.speed * TICK, 1e-9), self.world.layout.periods  # m a tick

        def gap_after(distance: float) -> float:
            x, y = self._route.at(clock * pace + distance)
            return math.hypot(*wrapped_point((x - point[0], y - point[1]), periods))

        distance = min(np.linspace(0, 2 * self._route.length, 100).tolist(), key=gap_after)
        return gap_after(distance), round(distance / pace)

    def polygons(self) -> list[Any]:
        """Where it is solid now."""
        position = np.array(self.body.position)
        return [] if self.one_way else [shapely.Polygon(each + position) for each in self._outlines]

    def _press(self, arbiter: pymunk.Arbiter) -> None:
        owner = self.world.parts[arbiter.shapes[1]].owner
        if isinstance(owner, LooseBody):
            owner.feel_squeeze()


@behaviour_of(objects.Door)
class Door(Lift):
    @property
    def stops(self) -> tuple[Point, ...]:
        return ((self.thing.at[0] + self.thing.opening[0], self.thing.at[1] + self.thing.opening[1]),)

    @property
    def one_way(self) -> bool:
        return False

    def ticks_after(self, ticks: int) -> int:
        step = 1 if any(each.touched for each in self.controls) else -1
        return min(max(ticks + step, 0), math.ceil(self._route.length / self.thing.speed * TICK_RATE))

    def _on_route(self) -> Point:
        return self._route.at(min(self._ticks * TICK * self.thing.speed, self._route.length))


@behaviour_of(objects.Enemy)
class Enemy(Mover):
    def build(self) -> None:
        thing = self.thing
        if thing.path:
            outlines = self.follow(Route([thing.at, *thing.path]))
        else:
            outlines = self.follow(*patrol(self.world, self.start, thing.size, thing.range))
        self.world.add([pymunk.Poly(self.body, each.tolist()) for each in outlines], Role.TRIGGER, self)

    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        if self.touched:
            return
        x, y = self.body.position
        from_above = not self.world.layout.on_floor and player.velocity[1] < 0 and player.last_y > y
        if self.thing.stompable and from_above:
            self.progress.mark(self.index)
            self.progress.burst("poof", (x, y))
            player.launch((0, player.flight.speed_for(player.feel.stomp_bounce)))
        elif self.progress.tick <= self.progress.safe_until:  # and for as long as it is still walking through
            self.progress.safe_until = max(self.progress.safe_until, self.progress.tick + 1)
        else:
            self.progress.doomed = True
