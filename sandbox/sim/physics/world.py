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

from sandbox.level.geometry.polygons import boundary_rings, weld
from sandbox.level.level_data import LevelData
from sandbox.level.objects.builtin import Platform
from sandbox.level.params.builtin import PhysicsParams
from sandbox.sim.physics.depenetration import depenetrate
from sandbox.state import TICK, TICK_RATE
from sandbox.terrain.depenetration import find_free_position
from sandbox.terrain.land import land_of
from sandbox.util.types import FloatArray, Point

if TYPE_CHECKING:
    from sandbox.sim.objects.behaviour import Behaviour
    from sandbox.sim.objects.dynamic_bodies import DynamicBody

SLOP = 0.005  # m of overlap that the solver leaves alone; less makes stacks jitter
ALL_SHAPES = pymunk.ShapeFilter()

_WALL_HEIGHT = 1e5  # m above and below the level
_ONE_WAY_MAX_DEPTH = 0.03  # m; a body sunk deeper into a one-way edge came from below or from the side
_TOP_NORMAL_Y = 0.2  # the least y of a normal that counts as a top


class ColliderKind(IntEnum):
    """What a shape is to those that meet it; also its pymunk collision type."""

    SOLID = 1
    ONE_WAY = 2
    DYNAMIC = 3
    TRIGGER = 4  # notices the player
    BODY_TRIGGER = 5  # notices the player and loose bodies
    PLAYER = 6


def _make_filter(role: ColliderKind, meets: tuple[ColliderKind, ...]) -> pymunk.ShapeFilter:
    # Bit 0 is for queries, which ask with every bit set.
    return pymunk.ShapeFilter(categories=1 << role, mask=1 + sum(1 << each for each in meets))


_FILTERS = {
    ColliderKind.SOLID: _make_filter(ColliderKind.SOLID, (ColliderKind.DYNAMIC, ColliderKind.PLAYER)),
    ColliderKind.ONE_WAY: _make_filter(ColliderKind.ONE_WAY, (ColliderKind.DYNAMIC, ColliderKind.PLAYER)),
    ColliderKind.DYNAMIC: _make_filter(
        ColliderKind.DYNAMIC,
        (
            ColliderKind.SOLID,
            ColliderKind.ONE_WAY,
            ColliderKind.DYNAMIC,
            ColliderKind.BODY_TRIGGER,
            ColliderKind.PLAYER,
        ),
    ),
    ColliderKind.TRIGGER: _make_filter(ColliderKind.TRIGGER, ()),
    ColliderKind.BODY_TRIGGER: _make_filter(ColliderKind.BODY_TRIGGER, (ColliderKind.DYNAMIC,)),
    ColliderKind.PLAYER: _make_filter(
        ColliderKind.PLAYER, (ColliderKind.SOLID, ColliderKind.ONE_WAY, ColliderKind.DYNAMIC)
    ),
}
BLOCKING_SHAPES = pymunk.ShapeFilter(
    mask=sum(1 << role for role in (ColliderKind.SOLID, ColliderKind.ONE_WAY, ColliderKind.DYNAMIC))
)


@dataclass(frozen=True, slots=True)
class ColliderInfo:
    kind: ColliderKind
    body: pymunk.Body | None  # None when it never moves
    owner: Behaviour | None


class PhysicsWorld:
    """Shapes are made with `chain`, `ledges` and `area`, then put in with `add` and `finish`."""

    def __init__(self, layout: LevelData) -> None:
        self.layout, self.land = layout, land_of(layout)
        self.revision = 0  # counts the changes of its shapes
        self.space = pymunk.Space()
        self.space.solver_mode = pymunk.SolverMode.BASELINE  # the others differ from one processor to the next
        self.space.collision_slop = SLOP
        self.space.collision_bias = 0.8**TICK_RATE  # a fifth of any deeper overlap is undone each tick
        self.space.idle_speed_threshold = 0.05  # m/s
        self.gravity = 0.0  # m/s²; on a floor level it only says how hard springs throw
        self.gravity_y = 0.0  # m/s² along y, as the space has it, which is slow to ask
        self.cloned: set[DynamicBody] = set()  # at either seam
        self.colliders: dict[pymunk.Shape, ColliderInfo] = {}
        self.displacements: dict[pymunk.Body, Point] = {}  # m this tick, of bodies that a sweep stops short
        self.max_displacement = 0.0  # m this tick, of anything that moves
        self.body_touches: list[tuple[ColliderInfo, ColliderInfo]] = []  # this tick's (pad, loose body) meetings
        self.all_asleep = False  # every loose body is known to have been, at the end of the last tick
        self.velocities_changed = False  # a driven body has changed its velocity this tick
        self.crushed: list[DynamicBody] = []  # this tick
        self._pending: list[pymunk.Shape] = []
        self.space.on_collision(ColliderKind.ONE_WAY, begin=_on_one_way_begin)
        self.space.on_collision(
            ColliderKind.BODY_TRIGGER,
            ColliderKind.DYNAMIC,
            pre_solve=_on_body_trigger,
            data=(self.colliders, self.body_touches),
        )
        self.solid = self._add_ground()

    def set_params(self, physics: PhysicsParams) -> None:
        space = self.space
        self.gravity = physics.gravity
        self.gravity_y = 0.0 if self.layout.on_floor else -physics.gravity
        space.gravity = 0, self.gravity_y
        space.damping = math.exp(-physics.floor_drag) if self.layout.on_floor else 1
        space.iterations = physics.iterations
        for body in list(space.bodies):
            if body.is_sleeping:
                body.activate()
        space.sleep_time_threshold = 0.5 if physics.sleep else float("inf")

    def add(self, shapes: list[pymunk.Shape], role: ColliderKind, owner: Behaviour | None = None) -> None:
        for shape in shapes:
            shape.collision_type, shape.filter = role, _FILTERS[role]
            shape.sensor = role in (ColliderKind.TRIGGER, ColliderKind.BODY_TRIGGER)
            if role in (ColliderKind.SOLID, ColliderKind.ONE_WAY):
                shape.friction = shape.elasticity = 1  # pymunk multiplies, so the body's own values hold
            fixed = shape.body is self.space.static_body
            self.colliders[shape] = ColliderInfo(role, None if fixed else shape.body, owner)
        self._pending += shapes

    def flush(self) -> None:
        """Put the added shapes into the space."""
        # Shapes added from left to right make pymunk's tree a list, which is 40 times slower.
        random.Random(0).shuffle(self._pending)
        self.space.add(*self._pending)
        self._pending = []
        self.revision += 1

    def remove(self, shapes: list[pymunk.Shape]) -> None:
        self.space.remove(*shapes)
        self.revision += 1
        for shape in shapes:
            del self.colliders[shape]
            shape.body = None  # or the static body would keep it for ever

    def free_position(self, centre: Point, radius: float) -> Point:
        """Where a loose body can be: at `centre`, unless that is inside the ground."""
        if self.land:
            centre = find_free_position(self.land, centre, radius)
        return depenetrate(self.solid, centre, radius) if shapely.intersects_xy(self.solid, *centre) else centre

    def displacement_of(self, body: pymunk.Body) -> Point:
        """The metres that a body is about to move in this tick."""
        if body in self.displacements:
            return self.displacements[body]
        x, y = body.velocity
        return x * TICK, y * TICK

    def teleport(self, body: pymunk.Body, position: Point) -> None:
        """Move a body at once, so that queries find it there."""
        body.position = position
        self.space.reindex_shapes_for_body(body)

    def _add_ground(self) -> Any:
        """Add all still platforms as joined outlines, which have no joints to snag on."""
        layout, fixed = self.layout, self.space.static_body
        platforms = [thing for thing in layout.objects if isinstance(thing, Platform) and not thing.moves]
        solid = layout.ground_shape
        if layout.edges == "walls":
            solid = weld([solid, *_boundary_walls(layout)])
        for ring in boundary_rings(solid):
            self.add(chain_shapes(fixed, ring), ColliderKind.SOLID)
        one_way = [thing for thing in platforms if thing.one_way]
        for level_tops in _group_by_top(one_way):
            for ring in boundary_rings(layout.union_of(level_tops)):
                self.add(one_way_shapes(fixed, ring), ColliderKind.ONE_WAY)
        shapely.prepare(solid)
        return solid


def _boundary_walls(layout: LevelData) -> list[Any]:
    (half, far), (_, bottom, _, top) = layout.half_sizes, layout.bounds
    low, high = (bottom if layout.on_floor else min(bottom, layout.kill_y)) - _WALL_HEIGHT, top + _WALL_HEIGHT
    walls = [shapely.box(side * half, low, side * (half + _WALL_HEIGHT), high) for side in (-1, 1)]
    if layout.length:
        walls += [shapely.box(-half, side * far, half, side * (far + _WALL_HEIGHT)) for side in (-1, 1)]
    return walls


def _group_by_top(platforms: list[Platform]) -> list[list[Platform]]:
    """Platforms grouped by the height of their tops. Joining two that are stacked would lose the lower top."""
    groups: dict[float, list[Platform]] = {}
    for thing in platforms:
        groups.setdefault(round(thing.at[1] + thing.outline()[:, 1].max(), 5), []).append(thing)
    return list(groups.values())


def chain_shapes(body: pymunk.Body, ring: FloatArray) -> list[pymunk.Shape]:
    """A closed outline. Each edge knows its neighbours, so nothing catches on the far side of a corner."""
    corners = ring.tolist()
    edges: list[pymunk.Shape] = []
    for index in range(len(corners)):
        edge = pymunk.Segment(body, corners[index - 2], corners[index - 1], 0)
        edge.set_neighbors(corners[index - 3], corners[index])
        edges.append(edge)
    return edges


def one_way_shapes(body: pymunk.Body, ring: FloatArray) -> list[pymunk.Shape]:
    """The upward edges of an anticlockwise outline."""
    return [
        edge for edge in chain_shapes(body, ring) if isinstance(edge, pymunk.Segment) and edge.normal.y > _TOP_NORMAL_Y
    ]


def solid_shapes(body: pymunk.Body, ring: FloatArray) -> list[pymunk.Shape]:
    """A filled outline where it is convex, which pushes out whatever gets in; a chain where it is not."""
    polygon = shapely.Polygon(ring)
    if np.isclose(polygon.area, polygon.convex_hull.area):
        return [pymunk.Poly(body, ring.tolist())]
    return chain_shapes(body, ring)


def _on_one_way_begin(arbiter: pymunk.Arbiter, _space: pymunk.Space, _data: Any) -> None:
    # A refusal here lasts until the shapes part.
    ledge, visitor = arbiter.bodies
    contact = arbiter.contact_point_set
    depth = -min(point.distance for point in contact.points)
    approach = (ledge.velocity - visitor.velocity).dot(contact.normal) * TICK
    # The end of a spinning plank comes down further than its centre does.
    arms = [point.point_b - visitor.position for point in contact.points]
    approach += max(0, *((arm.rotated(-visitor.angular_velocity * TICK) - arm).dot(contact.normal) for arm in arms))
    arbiter.process_collision = contact.normal.y > _TOP_NORMAL_Y and depth < _ONE_WAY_MAX_DEPTH + max(approach, 0)


def _on_body_trigger(arbiter: pymunk.Arbiter, _space: pymunk.Space, data: Any) -> None:
    parts, touches = data
    pad, visitor = arbiter.shapes
    touches.append((parts[pad], parts[visitor]))
