"""The pymunk space, its collision filters, and the level's static ground."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import compress, groupby
from typing import Any, Literal, cast

import numpy as np
import pymunk
import shapely

from sandbox.level.geometry.polygons import boundary_rings, weld
from sandbox.level.level_data import LevelData
from sandbox.level.objects.builtin import Platform
from sandbox.level.params.builtin import PhysicsParams
from sandbox.sim.physics.chain_segment import ChainSegment, add_shapes
from sandbox.sim.physics.collider_owner import ColliderOwner, DynamicColliderOwner
from sandbox.sim.physics.deferred_moves import DeferredMoves
from sandbox.sim.physics.depenetration import PolygonIndex, depenetrate
from sandbox.sim.physics.rotation import Rotation
from sandbox.sim.physics.surfaces import GroundSurfaces, Surface
from sandbox.state import TICK, TICK_RATE
from sandbox.terrain.depenetration import find_free_position
from sandbox.terrain.land import land_of
from sandbox.util.maths import wrap_point
from sandbox.util.types import BoolArray, FloatArray, Point

SLOP = 0.005  # m of overlap that the solver allows; less makes stacks jitter

_WALL_HEIGHT = 1e5  # m above and below the level
_ONE_WAY_MAX_DEPTH = 0.03  # m; a body that is deeper than this in a one-way edge entered from below or from the side
_TOP_NORMAL_Y = 0.2  # the minimum normal y of a top surface
_PATCH_MARGIN = 1e-6  # m
_MIN_DRAG = 1e-5  # m/s a tick


class ColliderKind(IntEnum):
    """How a shape takes part in collisions. The value is also its pymunk collision type."""

    SOLID = 1
    ONE_WAY = 2
    DYNAMIC = 3
    TRIGGER = 4  # a sensor for the player
    BODY_TRIGGER = 5  # a sensor for the player and for dynamic bodies
    PLAYER = 6


_SENSOR_KINDS, _GROUND_KINDS = (
    (ColliderKind.TRIGGER, ColliderKind.BODY_TRIGGER),
    (ColliderKind.SOLID, ColliderKind.ONE_WAY),
)


def _make_filter(kind: ColliderKind, collides_with: tuple[ColliderKind, ...]) -> pymunk.ShapeFilter:
    # Bit 0 lets queries through, since a query's filter has every category set.
    return pymunk.ShapeFilter(categories=1 << kind, mask=1 + sum(1 << each for each in collides_with))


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
    mask=sum(1 << kind for kind in (ColliderKind.SOLID, ColliderKind.ONE_WAY, ColliderKind.DYNAMIC))
)
DYNAMIC_SHAPES = pymunk.ShapeFilter(categories=1, mask=1 << ColliderKind.DYNAMIC)
_HIT_LISTENER = 1 << 8  # one more category, of the shapes whose object has `on_hit`
HIT_LISTENER_SHAPES = pymunk.ShapeFilter(categories=1, mask=_HIT_LISTENER)
_UNDERSIDE = 1 << 9  # the only category of a one-way platform's lower edges, which hold just a reversed player
_FLOOR_SURFACE = 1 << 10  # the category of a slippery or moving patch on a floor level
_FLOOR_SURFACES = pymunk.ShapeFilter(categories=1, mask=_FLOOR_SURFACE)
# Everything that the player's mover can be blocked by or can touch.
MOVER_SHAPES = pymunk.ShapeFilter(mask=(1 << ColliderKind.PLAYER) - 2 | _UNDERSIDE)
_NO_COLLISIONS = pymunk.ShapeFilter(categories=0, mask=0)

MovementKind = Literal["dynamic", "route", "free"]


@dataclass(frozen=True, slots=True)
class ColliderInfo:
    """What the game knows about one pymunk shape."""

    kind: ColliderKind
    body: pymunk.Body | None  # None for a static shape
    owner: ColliderOwner | None
    filter: pymunk.ShapeFilter  # while it collides
    blocks_player: bool
    surface: Surface | None
    up: int  # of the player whom a one-way edge holds


class PhysicsWorld:
    """A pymunk space that holds a level's static ground, and the results of the current physics step.

    To add colliders, make their shapes (see `chain_shapes`, `one_way_shapes` and `solid_shapes`), pass them to `add`,
    and then call `flush`.
    """

    def __init__(self, layout: LevelData) -> None:
        self.layout, self.land = layout, land_of(layout)
        self.revision = 0  # incremented whenever shapes are added or removed
        self.space = pymunk.Space()
        self._static_body = self.space.static_body
        self.space.solver_mode = pymunk.SolverMode.BASELINE  # the other modes' results depend on the CPU
        self.space.collision_slop = SLOP
        self.space.collision_bias = 0.8**TICK_RATE  # a fifth of any deeper overlap is corrected each tick
        self.space.idle_speed_threshold = 0.05  # m/s
        self.gravity = 0.0  # m/s²; on a floor level it only sets the launch speed of springs
        self.gravity_y = 0.0  # m/s²; a copy of the space's gravity, which is slow to read
        self.cloned: set[DynamicColliderOwner] = set()  # the bodies that have a clone across a seam
        self.colliders: dict[pymunk.Shape, ColliderInfo] = {}
        # m this tick, for the bodies that do not move by velocity * TICK
        self.displacements: dict[pymunk.Body, Point] = {}
        self.max_displacement = 0.0  # m this tick, the largest of any body
        self.body_touches: list[tuple[ColliderInfo, ColliderInfo]] = []  # this tick's (trigger, dynamic body) overlaps
        self.all_asleep = False  # every dynamic body is known to have been asleep at the end of the last tick
        self.velocities_changed = False  # a kinematic or released body was given a new velocity this tick
        self.crushed: list[Any] = []  # the owners of the dynamic bodies to respawn this tick
        self.moving: dict[MovementKind, dict[int, Any]] = {"dynamic": {}, "route": {}, "free": {}}  # owners, by index
        self.moving_changed = False
        self.deferred_moves = DeferredMoves(self.space, layout.periods)
        self.has_floor_surfaces = False
        self._pending: list[pymunk.Shape] = []
        self._known_outside: set[Point] = set()  # of the ground
        self._has_undersides = False
        self._underside_builders: dict[object, Callable[[], None]] = {}  # by owner, until they are needed
        self.space.on_collision(ColliderKind.ONE_WAY, begin=_on_one_way_begin)
        self.space.on_collision(
            ColliderKind.BODY_TRIGGER,
            ColliderKind.DYNAMIC,
            pre_solve=_on_body_trigger,
            data=(self.colliders, self.body_touches),
        )
        self.solid = self._add_ground()

    def set_params(self, physics: PhysicsParams) -> None:
        """Apply gravity, drag and solver settings, and wake every body so that it responds to them."""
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

    def add(
        self,
        shapes: list[pymunk.Shape],
        kind: ColliderKind,
        owner: ColliderOwner | None = None,
        *,
        feels_hits: bool = False,
        blocks_player: bool = True,
        surface: Surface | None = None,
        up: int = 1,
    ) -> None:
        """Configure shapes as colliders of one kind. They enter the space at the next `flush`.

        A sensor with a `surface` is a patch of a floor level's floor. One-way edges with an `up` of -1 are undersides.
        """
        shape_filter = _FILTERS[kind]
        if feels_hits:
            shape_filter = shape_filter._replace(categories=shape_filter.categories | _HIT_LISTENER)
        if not blocks_player:
            shape_filter = shape_filter._replace(mask=shape_filter.mask & ~(1 << ColliderKind.PLAYER))
        if up < 0:
            shape_filter = pymunk.ShapeFilter(categories=_UNDERSIDE, mask=1)
        elif surface and kind > ColliderKind.DYNAMIC:
            shape_filter = shape_filter._replace(categories=_FLOOR_SURFACE | (shape_filter.categories if owner else 0))
            self.has_floor_surfaces = True
        blocks_player = blocks_player and kind <= ColliderKind.DYNAMIC
        info = None
        for shape in shapes:
            shape.collision_type, shape.filter = kind, shape_filter
            if kind in _SENSOR_KINDS:
                shape.sensor = True
            elif kind in _GROUND_KINDS:
                shape.friction = shape.elasticity = 1  # pymunk multiplies the two shapes' values, so 1 is neutral
            if surface:
                surface.apply_to(shape)
            body = None if (body := shape.body) is self._static_body else body
            if info is None or info.body is not body:
                info = ColliderInfo(kind, body, owner, shape_filter, blocks_player, surface, up)
            self.colliders[shape] = info
        self._pending += shapes

    def flush(self) -> None:
        """Put the shapes from `add` into the space."""
        # Shapes added from left to right make pymunk's bounding-box tree a list, which is 40 times slower.
        if len(self._pending) > 1:
            random.Random(0).shuffle(self._pending)
        add_shapes(self.space, self._pending)
        self._pending = []
        self.revision += 1

    def remove(self, shapes: list[pymunk.Shape]) -> None:
        self.space.remove(*shapes)
        self.revision += 1
        for shape in shapes:
            del self.colliders[shape]
            shape.body = None  # or the static body would keep it for ever

    def set_colliding(self, shapes: list[pymunk.Shape], colliding: bool) -> None:
        """Turn shapes on or off, for collisions and queries alike. That is much cheaper than removing them."""
        for shape in shapes:
            shape.filter = self.colliders[shape].filter if colliding else _NO_COLLISIONS
        self.revision += 1

    def set_underside_builder(self, owner: object, build: Callable[[], None] | None) -> None:
        """Have `build` add the undersides of one-way colliders as soon as there are to be any. None cancels that."""
        if build is None:
            self._underside_builders.pop(owner, None)
        elif self._has_undersides:
            build()
        else:
            self._underside_builders[owner] = build

    def add_undersides(self) -> None:
        """Add the edges that a reversed player stands on. Until there is one, they would only slow the queries."""
        if not self._has_undersides:
            self._has_undersides = True
            self._add_one_way_ground(-1)
            for build in self._underside_builders.values():
                build()
            self._underside_builders.clear()
            self.flush()

    def floor_at(self, at: Point) -> tuple[float, Point] | None:
        """Return the friction and the velocity in m/s of a floor level's floor, or None where it is ordinary."""
        if self.deferred_moves.targets:
            self.deferred_moves.apply_near(*at, 0)
        # The margin closes the gap between neighbouring patches.
        shapes = [hit.shape for hit in self.space.point_query(at, _PATCH_MARGIN, _FLOOR_SURFACES)]
        patches = [(surface, shape) for shape in shapes if (surface := self.colliders[shape].surface)]
        if not patches:
            return None
        surface, shape = max(patches, key=lambda patch: patch[0].order)
        (speed_x, speed_y), body = shape.surface_velocity, self.colliders[shape].body
        if body:
            rotation = Rotation(body.position, self.displacement_of(body), body.angular_velocity * TICK)
            step_x, step_y = rotation.displacement_at(at)
            speed_x, speed_y = speed_x + step_x * TICK_RATE, speed_y + step_y * TICK_RATE
        return surface.friction, (speed_x, speed_y)

    def set_moving(self, owner: ColliderOwner, kind: MovementKind | None) -> None:
        """List an object under the way that its body moves; or with None, as having no body that moves."""
        if kind is None or owner.index not in self.moving[kind]:
            for owners in self.moving.values():
                owners.pop(owner.index, None)
            if kind:
                self.moving[kind][owner.index] = owner
            self.moving_changed = True

    def free_position(self, centre: Point, radius: float) -> Point:
        """Return `centre`, or the nearest free position for a dynamic body if that is inside the ground."""
        if self.land:
            centre = find_free_position(self.land, centre, radius)
        if centre in self._known_outside or not self._inside_ground([centre])[0]:
            return centre
        return depenetrate(self.solid_index, centre, radius)

    def prepare_free_positions(self, centres: list[Point]) -> None:
        """Speed up `free_position` for these points, by testing them all at once."""
        self._known_outside = set(compress(centres, ~self._inside_ground(centres))) if centres else set()

    def _inside_ground(self, points: list[Point]) -> BoolArray:
        parts, coordinates, inside = self._solid_parts, np.array(points), np.zeros(len(points), bool)
        indices, near = parts.query(shapely.points(coordinates))
        inside[indices[shapely.intersects_xy(parts.geometries[near], *coordinates[indices].T)]] = True
        return inside

    @cached_property
    def solid_index(self) -> PolygonIndex:
        return PolygonIndex(self.solid)

    @cached_property
    def _solid_parts(self) -> Any:
        """The ground's polygons in a tree. Testing a point against the whole of it tests every edge at that height."""
        shapely.prepare(parts := shapely.get_parts(self.solid))
        return shapely.STRtree(parts)

    def displacement_of(self, body: pymunk.Body) -> Point:
        """Return how far a body is about to move in this tick, in metres."""
        if body in self.displacements:
            return self.displacements[body]
        x, y = body.velocity
        return x * TICK, y * TICK

    def start_position_of(self, body: pymunk.Body) -> Point:
        """Return where a body's shapes are before this tick's step. Continuous collision may have moved the body."""
        (x, y), (speed_x, speed_y), (step_x, step_y) = body.position, body.velocity, self.displacement_of(body)
        return x + (speed_x * TICK - step_x), y + (speed_y * TICK - step_y)

    def teleport(self, body: pymunk.Body, position: Point) -> None:
        """Move a body instantly and reindex its shapes, so that queries find it there."""
        self.deferred_moves.discard(body)
        body.position = position
        self.space.reindex_shapes_for_body(body)

    def remove_body(self, body: pymunk.Body) -> None:
        self.space.remove(body)
        self.deferred_moves.discard(body)

    def step(self) -> None:
        self.deferred_moves.before_step()
        if self.has_floor_surfaces:
            for owner in self.moving["dynamic"].values():
                self._drag_along_floor(owner.body)
        self.space.step(TICK)

    def _drag_along_floor(self, body: pymunk.Body) -> None:
        """Replace the space's drag on a body with that of the patch of floor under it, by a force."""
        if floor := self.floor_at(body.position):
            (friction, floor_velocity), velocity, damping = floor, body.velocity, self.space.damping**TICK
            change = (velocity - floor_velocity) * damping**friction + floor_velocity - velocity * damping
            if change.length > _MIN_DRAG:  # a force would keep it awake
                body.force += change * body.mass * TICK_RATE

    def _add_ground(self) -> Any:
        """Add the static platforms as merged outlines, which have no inner edges to snag on. Return the solid area."""
        layout, static_body = self.layout, self.space.static_body
        indices = np.flatnonzero(layout.object_table["platform"] & ~layout.object_table["moves"]).tolist()
        still = [(index, cast(Platform, layout.objects[index])) for index in indices]
        self._one_way_ground = [each for each in still if each[1].one_way and not each[1].is_floor_patch]
        surfaced = [each for each in still if each[1].has_surface]
        solid, surfaces = layout.ground_shape, GroundSurfaces(layout, (each for each in surfaced if each[1].is_ground))
        if layout.edges == "walls":
            solid = weld([solid, *_boundary_walls(layout)])
        edges = [edge for ring in boundary_rings(solid) for edge in chain_shapes(static_body, surfaces.split(ring))]
        self._add_edges(edges, ColliderKind.SOLID, surfaces)
        self._add_one_way_ground(1)
        for index, obj in (each for each in surfaced if each[1].is_floor_patch):
            centres = np.add(wrap_point(obj.at, layout.periods), layout.seam_shifts)
            patches = [shape for at in centres for shape in filled_shapes(static_body, obj.outline() + at)]
            self.add(patches, ColliderKind.TRIGGER, surface=Surface.of(obj.friction, obj.conveyor, obj.angle, index))
        shapely.prepare(solid)
        return solid

    def _add_one_way_ground(self, up: int) -> None:
        for same_top in _group_by_top(self._one_way_ground, up):
            surfaces = GroundSurfaces(self.layout, same_top)
            for ring in boundary_rings(self.layout.union_of(obj for _, obj in same_top)):
                edges = one_way_shapes(self.space.static_body, surfaces.split(ring), up)
                self._add_edges(edges, ColliderKind.ONE_WAY, surfaces, up)

    def _add_edges(self, edges: list[pymunk.Shape], kind: ColliderKind, surfaces: GroundSurfaces, up: int = 1) -> None:
        for surface, run in groupby(edges, surfaces.along):
            self.add(list(run), kind, surface=surface, up=up)


def _boundary_walls(layout: LevelData) -> list[Any]:
    (half_width, half_length), (_, bottom, _, top) = layout.half_sizes, layout.bounds
    low, high = (bottom if layout.on_floor else min(bottom, layout.kill_y)) - _WALL_HEIGHT, top + _WALL_HEIGHT
    walls = [shapely.box(side * half_width, low, side * (half_width + _WALL_HEIGHT), high) for side in (-1, 1)]
    if layout.length:
        walls += [
            shapely.box(-half_width, side * half_length, half_width, side * (half_length + _WALL_HEIGHT))
            for side in (-1, 1)
        ]
    return walls


def _group_by_top(platforms: list[tuple[int, Platform]], up: int) -> list[list[tuple[int, Platform]]]:
    """Group platforms by the height of their tops along `up`. Merging two that are stacked would lose the lower top."""
    groups: dict[float, list[tuple[int, Platform]]] = {}
    for index, obj in platforms:
        groups.setdefault(round(up * obj.at[1] + (up * obj.outline()[:, 1]).max(), 5), []).append((index, obj))
    return list(groups.values())


def chain_shapes(body: pymunk.Body, ring: FloatArray) -> list[pymunk.Shape]:
    """Make a closed chain of segments."""
    corners = ring.tolist()
    return [
        ChainSegment(body, corners[index - 3], corners[index - 2], corners[index - 1], after)
        for index, after in enumerate(corners)
    ]


def one_way_shapes(body: pymunk.Body, ring: FloatArray, up: int = 1) -> list[pymunk.Shape]:
    """Make a segment for each edge of an anticlockwise outline that faces along `up`."""
    edges = chain_shapes(body, ring)
    return [edge for edge in edges if isinstance(edge, pymunk.Segment) and edge.normal.y * up > _TOP_NORMAL_Y]


def solid_shapes(body: pymunk.Body, ring: FloatArray) -> list[pymunk.Shape]:
    """Make a filled polygon for a convex outline, which pushes out whatever gets in; or a chain for a concave one."""
    polygon = shapely.Polygon(ring)
    if np.isclose(polygon.area, polygon.convex_hull.area):
        return [pymunk.Poly(body, ring.tolist())]
    return chain_shapes(body, ring)


def filled_shapes(body: pymunk.Body, ring: FloatArray) -> list[pymunk.Shape]:
    """Make convex polygons that fill an outline."""
    polygon = shapely.Polygon(ring)
    convex = np.isclose(polygon.area, polygon.convex_hull.area)
    pieces = [polygon] if convex else shapely.get_parts(shapely.constrained_delaunay_triangles(polygon))
    return [pymunk.Poly(body, piece.exterior.coords[:-1]) for piece in pieces]


def overlap_depth(contact: pymunk.ContactPointSet) -> float:
    """Return the deepest penetration among a contact's points, in metres."""
    # Not `point.distance`, whose sign is wrong in a query between shapes of different types.
    return max((point.point_a - point.point_b).dot(contact.normal) for point in contact.points)


def _on_one_way_begin(arbiter: pymunk.Arbiter, _space: pymunk.Space, _data: Any) -> None:
    """Accept a collision with a one-way edge only if the body is landing on it from above."""
    # A rejection here lasts until the shapes separate.
    platform, other = arbiter.bodies
    contact = arbiter.contact_point_set
    depth = -min(point.distance for point in contact.points)
    approach = (platform.velocity - other.velocity).dot(contact.normal) * TICK
    # The end of a spinning plank comes down further than its centre does.
    arms = [point.point_b - other.position for point in contact.points]
    approach += max(0, *((arm.rotated(-other.angular_velocity * TICK) - arm).dot(contact.normal) for arm in arms))
    arbiter.process_collision = contact.normal.y > _TOP_NORMAL_Y and depth < _ONE_WAY_MAX_DEPTH + max(approach, 0)


def _on_body_trigger(arbiter: pymunk.Arbiter, _space: pymunk.Space, data: Any) -> None:
    colliders, touches = data
    trigger, other = arbiter.shapes
    touches.append((colliders[trigger], colliders[other]))
