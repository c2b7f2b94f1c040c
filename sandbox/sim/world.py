"""The pymunk space, with the level's fixed ground in it."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import numpy as np
import pymunk
import shapely

from sandbox.level.layout import Layout
from sandbox.level.objects import Platform
from sandbox.level.params import PhysicsParams
from sandbox.level.shapes import rings, weld
from sandbox.sim.freeing import free_spot
from sandbox.state import TICK, TICK_RATE, Floats, Point
from sandbox.terrain.land import land_of
from sandbox.terrain.room import room_near

if TYPE_CHECKING:
    from sandbox.sim.behaviour import Behaviour
    from sandbox.sim.loose import LooseBody

SLOP = 0.005  # m of overlap that the solver leaves alone; less makes stacks jitter
ANYTHING = pymunk.ShapeFilter()

_WALL_HEIGHT = 1e5  # m above and below the level
_ONE_WAY_LIP = 0.03  # m; a body sunk deeper into a one-way edge came from below or from the side
_UPWARD = 0.2  # the least y of a normal that counts as a top


class Role(IntEnum):
    """What a shape is to those that meet it; also its pymunk collision type."""

    SOLID = 1
    ONE_WAY = 2
    LOOSE = 3
    TRIGGER = 4  # notices the player
    PAD = 5  # notices the player and loose bodies
    PLAYER = 6


def _filter(role: Role, meets: tuple[Role, ...]) -> pymunk.ShapeFilter:
    # Bit 0 is for queries, which ask with every bit set.
    return pymunk.ShapeFilter(categories=1 << role, mask=1 + sum(1 << each for each in meets))


_FILTERS = {
    Role.SOLID: _filter(Role.SOLID, (Role.LOOSE, Role.PLAYER)),
    Role.ONE_WAY: _filter(Role.ONE_WAY, (Role.LOOSE, Role.PLAYER)),
    Role.LOOSE: _filter(Role.LOOSE, (Role.SOLID, Role.ONE_WAY, Role.LOOSE, Role.PAD, Role.PLAYER)),
    Role.TRIGGER: _filter(Role.TRIGGER, ()),
    Role.PAD: _filter(Role.PAD, (Role.LOOSE,)),
    Role.PLAYER: _filter(Role.PLAYER, (Role.SOLID, Role.ONE_WAY, Role.LOOSE)),
}
STOPS_BODIES = pymunk.ShapeFilter(mask=sum(1 << role for role in (Role.SOLID, Role.ONE_WAY, Role.LOOSE)))


@dataclass(frozen=True, slots=True)
class Part:
    role: Role
    body: pymunk.Body | None  # None when it never moves
    owner: Behaviour | None


class World:
    """Shapes are made with `chain`, `ledges` and `area`, then put in with `add` and `finish`."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.land = layout, land_of(layout)
        self.revision = 0  # counts the changes of its shapes
        self.space = pymunk.Space()
        self.space.solver_mode = pymunk.SolverMode.BASELINE  # the others differ from one processor to the next
        self.space.collision_slop = SLOP
        self.space.collision_bias = 0.8**TICK_RATE  # a fifth of any deeper overlap is undone each tick
        self.space.idle_speed_threshold = 0.05  # m/s
        self.gravity = 0.0  # m/s²; on a floor level it only says how hard springs throw
        self.pull = 0.0  # m/s² along y, as the space has it, which is slow to ask
        self.twinned: set[LooseBody] = set()  # at either seam
        self.parts: dict[pymunk.Shape, Part] = {}
        self.travel: dict[pymunk.Body, Point] = {}  # m this tick, of bodies that a sweep stops short
        self.fastest_travel = 0.0  # m this tick, of anything that moves
        self.pad_touches: list[tuple[Part, Part]] = []  # this tick's (pad, loose body) meetings
        self.asleep = False  # every loose body is known to have been, at the end of the last tick
        self.turned = False  # a driven body has changed its velocity this tick
        self.crushed: list[LooseBody] = []  # this tick
        self._waiting: list[pymunk.Shape] = []
        self.space.on_collision(Role.ONE_WAY, begin=_meet_one_way)
        self.space.on_collision(Role.PAD, Role.LOOSE, pre_solve=_meet_pad, data=(self.parts, self.pad_touches))
        self.solid = self._add_ground()

    def tune(self, physics: PhysicsParams) -> None:
        space = self.space
        self.gravity = physics.gravity
        self.pull = 0.0 if self.layout.on_floor else -physics.gravity
        space.gravity = 0, self.pull
        space.damping = math.exp(-physics.floor_drag) if self.layout.on_floor else 1
        space.iterations = physics.iterations
        for body in list(space.bodies):
            if body.is_sleeping:
                body.activate()
        space.sleep_time_threshold = 0.5 if physics.sleep else float("inf")

    def add(self, shapes: list[pymunk.Shape], role: Role, owner: Behaviour | None = None) -> None:
        for shape in shapes:
            shape.collision_type, shape.filter = role, _FILTERS[role]
            shape.sensor = role in (Role.TRIGGER, Role.PAD)
            if role in (Role.SOLID, Role.ONE_WAY):
                shape.friction = shape.elasticity = 1  # pymunk multiplies, so the body's own values hold
            fixed = shape.body is self.space.static_body
            self.parts[shape] = Part(role, None if fixed else shape.body, owner)
        self._waiting += shapes

    def finish(self) -> None:
        """Put the added shapes into the space."""
        # Shapes added from left to right make pymunk's tree a list, which is 40 times slower.
        random.Random(0).shuffle(self._waiting)
        self.space.add(*self._waiting)
        self._waiting = []
        self.revision += 1

    def remove(self, shapes: list[pymunk.Shape]) -> None:
        self.space.remove(*shapes)
        self.revision += 1
        for shape in shapes:
            del self.parts[shape]
            shape.body = None  # or the static body would keep it for ever

    def room_for(self, centre: Point, radius: float) -> Point:
        """Where a loose body can be: at `centre`, unless that is inside the ground."""
        if self.land:
            centre = room_near(self.land, centre, radius)
        return free_spot(self.solid, centre, radius) if shapely.intersects_xy(self.solid, *centre) else centre

    def travel_of(self, body: pymunk.Body) -> Point:
        """The metres that a body is about to move in this tick."""
        if body in self.travel:
            return self.travel[body]
        x, y = body.velocity
        return x * TICK, y * TICK

    def shift(self, body: pymunk.Body, position: Point) -> None:
        """Move a body at once, so that queries find it there."""
        body.position = position
        self.space.reindex_shapes_for_body(body)

    def _add_ground(self) -> Any:
        """Add all still platforms as joined outlines, which have no joints to snag on."""
        layout, fixed = self.layout, self.space.static_body
        platforms = [thing for thing in layout.objects if isinstance(thing, Platform) and not thing.moves]
        solid = layout.solid
        if layout.edges == "walls":
            solid = weld([solid, *_walls(layout)])
        for ring in rings(solid):
            self.add(chain(fixed, ring), Role.SOLID)
        one_way = [thing for thing in platforms if thing.one_way]
        for level_tops in _by_top(one_way):
            for ring in rings(layout.merged(level_tops)):
                self.add(ledges(fixed, ring), Role.ONE_WAY)
        shapely.prepare(solid)
        return solid


def _walls(layout: Layout) -> list[Any]:
    (half, far), (_, bottom, _, top) = layout.half_sizes, layout.bounds
    low, high = (bottom if layout.on_floor else min(bottom, layout.kill_y)) - _WALL_HEIGHT, top + _WALL_HEIGHT
    walls = [shapely.box(side * half, low, side * (half + _WALL_HEIGHT), high) for side in (-1, 1)]
    if layout.length:
        walls += [shapely.box(-half, side * far, half, side * (far + _WALL_HEIGHT)) for side in (-1, 1)]
    return walls


def _by_top(platforms: list[Platform]) -> list[list[Platform]]:
    """Platforms grouped by the height of their tops. Joining two that are stacked would lose the lower top."""
    groups: dict[float, list[Platform]] = {}
    for thing in platforms:
        groups.setdefault(round(thing.at[1] + thing.outline()[:, 1].max(), 5), []).append(thing)
    return list(groups.values())


def chain(body: pymunk.Body, ring: Floats) -> list[pymunk.Shape]:
    """A closed outline. Each edge knows its neighbours, so nothing catches on the far side of a corner."""
    corners = ring.tolist()
    edges: list[pymunk.Shape] = []
    for index in range(len(corners)):
        edge = pymunk.Segment(body, corners[index - 2], corners[index - 1], 0)
        edge.set_neighbors(corners[index - 3], corners[index])
        edges.append(edge)
    return edges


def ledges(body: pymunk.Body, ring: Floats) -> list[pymunk.Shape]:
    """The upward edges of an anticlockwise outline."""
    return [edge for edge in chain(body, ring) if isinstance(edge, pymunk.Segment) and edge.normal.y > _UPWARD]


def area(body: pymunk.Body, ring: Floats) -> list[pymunk.Shape]:
    """A filled outline where it is convex, which pushes out whatever gets in; a chain where it is not."""
    polygon = shapely.Polygon(ring)
    if np.isclose(polygon.area, polygon.convex_hull.area):
        return [pymunk.Poly(body, ring.tolist())]
    return chain(body, ring)


def _meet_one_way(arbiter: pymunk.Arbiter, _space: pymunk.Space, _data: Any) -> None:
    # A refusal here lasts until the shapes part.
    ledge, visitor = arbiter.bodies
    contact = arbiter.contact_point_set
    depth = -min(point.distance for point in contact.points)
    approach = (ledge.velocity - visitor.velocity).dot(contact.normal) * TICK
    # The end of a spinning plank comes down further than its centre does.
    arms = [point.point_b - visitor.position for point in contact.points]
    approach += max(0, *((arm.rotated(-visitor.angular_velocity * TICK) - arm).dot(contact.normal) for arm in arms))
    arbiter.process_collision = contact.normal.y > _UPWARD and depth < _ONE_WAY_LIP + max(approach, 0)


def _meet_pad(arbiter: pymunk.Arbiter, _space: pymunk.Space, data: Any) -> None:
    parts, touches = data
    pad, visitor = arbiter.shapes
    touches.append((parts[pad], parts[visitor]))
