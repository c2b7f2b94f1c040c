"""Sensors and solids: objects that stand still, follow a route or move by their velocity, whatever is in the way."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pymunk
import shapely

from sandbox.api.physics import Route
from sandbox.level.geometry.polygons import boundary_rings, rotate_points
from sandbox.level.objects.builtin import Platform
from sandbox.sim.objects.behaviour import Behaviour
from sandbox.sim.objects.collider_pieces import ColliderPiece, check_colliders, convex_shapes, conveyor_shapes
from sandbox.sim.objects.dynamic_bodies import DynamicBody
from sandbox.sim.objects.riders import accelerate_riders, check_crushing
from sandbox.sim.objects.route_follower import RouteFollower, check_route
from sandbox.sim.objects.spinner import Spinner
from sandbox.sim.physics.deferred_moves import set_body_velocity
from sandbox.sim.physics.surfaces import Surface
from sandbox.sim.physics.world import ColliderKind, filled_shapes, one_way_shapes, solid_shapes
from sandbox.state import TICK, TICK_RATE
from sandbox.state_table import FIRST_SPAWNED, Pose, Row, Travel
from sandbox.util.maths import wrap_point
from sandbox.util.types import FloatArray, Point

_VELOCITY_EPSILON = 1e-4  # m/s; a smaller change of velocity is rounding
_MAX_PATH_ERROR = 1e-5  # m from its path


class KinematicBody(Behaviour):
    """A sensor or a solid. While it has neither a route nor a `pose`, its shapes are static, and it costs nothing."""

    route: Route | None = None
    follower: RouteFollower | None = None
    spinner: Spinner | None = None

    def prepare(self) -> None:
        obj, script = self.obj, self.script
        self._unwrapped_bounds, self._deferred = self.world.layout.unwrapped_bounds, self.world.deferred_moves.targets
        self.solid = script.body == "solid"
        self.one_way = self.solid and (obj.one_way if isinstance(obj, Platform) else script.one_way)
        colliders = self.call("collider") if "collider" in self.hooks else None
        self._colliders = None if colliders is None else check_colliders(colliders, obj, self.key)
        if isinstance(obj, Platform):
            self.route = Route(obj.path, obj.speed, spin=obj.spin)
        elif "route" in self.hooks and (route := self.call("route")) is not None:
            self.route = check_route(route)
        self._spin = self.route.spin if self.route else 0.0  # °/s
        if self._spin and self.one_way:
            raise ValueError("a one-way object cannot spin, since it would have no top")
        self._defers_moves = not (
            self.solid or self._spin or "on_body_overlap" in self.hooks
        )  # the solver never meets it
        velocity: Point = vars(obj).get("velocity", (0, 0))
        spawned_listener = self.key >= FIRST_SPAWNED and "on_hit" in self.hooks and not self.route  # such as a blast
        self._first_pose: Pose | None = (*self.start_position, *velocity) if any(velocity) or spawned_listener else None

    def build(self) -> None:
        self._position = self._path_position = self.start_position  # m, on a route: wrapped, and not
        self._velocity = 0.0, 0.0  # m/s; cached, since reading it from pymunk on every tick is slow
        self.follower = RouteFollower(self.world, self.route, self.obj.at, self.obj.extent) if self.route else None
        self._add_shapes(movable=bool(self.follower or self._first_pose))
        if self.follower:
            self._snap_to_route(0)
        if self._first_pose:
            self._take_pose(self._first_pose)

    def start(self) -> None:
        if self.follower and self.engine.travel is None:
            self.update(travel=Travel(0, self.game_state.tick, self._wanted_direction(self.follower)))
        super().start()

    def destroy(self) -> None:
        self.world.remove(self.shapes)
        if self.one_way:
            self.world.set_underside_builder(self, None)
        if self.spinner:
            self.spinner.remove()
        if self.body:
            self.world.remove_body(self.body)
            self.world.set_moving(self, None)
        self.body, self.shapes, self.spinner = None, [], None

    def load(self, row: Row | None) -> None:
        super().load(row)
        if (pose := row.pose if row else self._first_pose) != self.pose:
            self._take_pose(pose)

    def inherit_state(self, old: Any) -> None:
        if self.on_route and isinstance(old, KinematicBody) and self.body:
            self._snap_to_route(self.travel_ticks(self.game_state.tick))
            self.body.velocity = self._velocity = old._velocity
            self._turn(self.game_state.tick)

    def set_colliding(self, colliding: bool) -> None:
        super().set_colliding(colliding)
        if self.solid:
            self._wake_neighbours()

    def convex_pieces(self) -> list[FloatArray]:
        return super().convex_pieces() if self._colliders is None else [each.points for each in self._colliders]

    @property
    def is_round(self) -> bool:
        return self._colliders is None and super().is_round

    @property
    def on_route(self) -> bool:
        return self.follower is not None and self.pose is None

    @property
    def position(self) -> Point:
        if self.body is None:
            return self.start_position
        at, (max_x, max_y) = self.pose[:2] if self.pose else self._position, self._unwrapped_bounds
        return at if -max_x < at[0] < max_x and -max_y < at[1] < max_y else wrap_point(at, self.world.layout.periods)

    @property
    def velocity(self) -> Point:
        return self._velocity if self.body else (0.0, 0.0)

    @property
    def rotation(self) -> float:
        return self.body.angle if self.spinner and self.body else 0.0

    @property
    def rotation_radius(self) -> float:
        """The metres that its outline moves for each radian that it turns; 0 if it never does."""
        return self.query_radius if self._spin else 0.0

    @property
    def spin_step(self) -> float:
        """The most metres that spinning moves any part of it in a tick."""
        return abs(math.radians(self._spin)) * TICK * self.rotation_radius

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        if not self.spinner:
            return super().bounds
        outline = rotate_points(self.obj.outline(), math.degrees(self.rotation)) + self.position
        (left, bottom), (right, top) = outline.min(0).tolist(), outline.max(0).tolist()
        return left, bottom, right, top

    def level_key(self, name: str) -> Any:
        value = super().level_key(name)
        return value + math.degrees(self.rotation) if self.spinner and name == "angle" else value

    def set_position(self, at: Point) -> None:
        (x, y), (max_x, max_y), pose, body = at, self._unwrapped_bounds, self.pose, self.body
        if not (-max_x < x < max_x and -max_y < y < max_y):
            x, y = at = wrap_point(at, self.world.layout.periods)
        if body in self._deferred:  # the common case, on every tick
            self.pose, self._deferred[body] = (x, y, 0.0, 0.0), at
        elif self.key not in self.context.hosts:
            return
        elif pose and body and self._defers_moves and pose[2:] == (0, 0) and not self.engine.removed:
            self.pose = x, y, 0.0, 0.0
            self.world.deferred_moves.add(body, pose[:2], at, self.query_radius)
        else:
            self._take_pose((x, y, *(pose[2:] if pose else (0.0, 0.0))))
        self._dirty[self.key] = self

    def set_velocity(self, velocity: Point) -> None:
        if self.pose is None and (self.body or any(velocity)):
            self.set_position(self.position)
        if (pose := self.pose) and velocity != self._velocity and self.body:
            self._change_velocity(self.body, velocity)
            self.pose, self._dirty[self.key] = (pose[0], pose[1], velocity[0], velocity[1]), self

    def respawn(self) -> None:
        if self.key in self.context.hosts:
            self.update(travel=self.follower and Travel(0, self.game_state.tick, self._wanted_direction(self.follower)))
            self._take_pose(self._first_pose)

    def travel_ticks(self, tick: int) -> int:
        """Return how many ticks it has travelled along its route at the end of a tick of the game."""
        return self.follower.ticks_at(self.engine.travel, tick) if self.follower and self.engine.travel else 0

    def update_direction(self, tick: int) -> None:
        """Make its travel after the end of `tick` follow its power."""
        travel, follower = self.engine.travel, self.follower
        if follower and travel and (direction := self._wanted_direction(follower)) != travel.direction:
            self.update(travel=Travel(follower.ticks_at(travel, tick), tick, direction))

    def pose_on_route(self, tick: int) -> Point:
        """Jump to where it is at the end of a tick, with the velocity for the next step. Return that step in metres.

        Riders and other bodies are not disturbed. See also `spin_step`.
        """
        assert self.follower and self.body
        self._snap_to_route(self.travel_ticks(tick))
        (x, y), (next_x, next_y) = self._position, self.follower.position_after(self.travel_ticks(tick + 1))
        step = wrap_point((next_x - x, next_y - y), self.world.layout.periods)
        self.body.velocity = self._velocity = step[0] * TICK_RATE, step[1] * TICK_RATE
        self._turn(tick)
        return step

    def finish_step_on_route(self, tick: int) -> None:
        """Jump to where it is at the end of a tick, for when no physics step has moved it there."""
        self._snap_to_route(self.travel_ticks(tick))

    def restore_on_route(self, tick: int, saved: Pose | None) -> None:
        """Go back to a tick, with the rounding that the body had gathered by then, unless its route has changed."""
        self.pose_on_route(tick)
        if saved and self.body and math.dist(saved[:2], self._position) < _MAX_PATH_ERROR:
            self._position, self._velocity = saved[:2], saved[2:]
            self.body.velocity = self._velocity
            self.world.teleport(self.body, self._position)
            self._turn(tick)

    def snap_to_pose(self) -> None:
        """Put the body where its pose says, for when no physics step has moved it there."""
        if self.body and self.pose:
            self.world.teleport(self.body, self.pose[:2])
            self._turn(self.game_state.tick)

    def follow_route(self, tick: int) -> None:
        """Set the velocity that takes it to where its route is at the end of `tick`."""
        follower, body, (x, y), layout = self.follower, self.body, self._position, self.world.layout
        assert follower and body and self.engine.travel
        if self.solid and not self.world.all_asleep:
            check_crushing(self.world, self._copies)
        if layout.period and (abs(x) > layout.half_sizes[0] or abs(y) > layout.half_sizes[1]):
            x, y = wrap_point(self._position, layout.periods)
            self.world.teleport(body, (x, y))
        if self.controls or self.engine.power is not None or self.engine.travel.direction != 1 or follower.slides:
            self.update_direction(tick - 1)
        last_x, last_y = self._path_position
        next_x, next_y = self._path_position = follower.position_after(follower.ticks_at(self.engine.travel, tick))
        path_step = next_x - last_x, next_y - last_y
        corrective_step = wrap_point((next_x - x, next_y - y), layout.periods)
        # Use the path's own step unless the body has strayed. Correcting mere rounding would feed back, and jitter.
        step_x, step_y = path_step if math.dist(path_step, corrective_step) < _MAX_PATH_ERROR else corrective_step
        velocity = step_x * TICK_RATE, step_y * TICK_RATE
        if math.dist(velocity, self._velocity) > _VELOCITY_EPSILON:
            self._change_velocity(body, velocity)
        self._position = x + self._velocity[0] * TICK, y + self._velocity[1] * TICK
        if self.spinner:
            self._turn(tick - 1)

    def bodies_within(self, margin: float) -> list[DynamicBody]:
        """Return the dynamic bodies within `margin` metres of its bounding box."""
        x, y = self.body.position if self.body else self.start_position
        found: dict[DynamicBody, None] = {}
        for left, bottom, right, top in self._boxes:
            box = pymunk.BB(x + left - margin, y + bottom - margin, x + right + margin, y + top + margin)
            found |= dict.fromkeys(DynamicBody.near(self.world, box))
        return list(found)

    def solid_polygons(self) -> list[Any]:
        """Return the Shapely polygons in which it is solid now; none if it is a sensor, one-way or disabled."""
        if not (self.solid and self.active and self.script.blocks_player) or self.one_way:
            return []
        position = np.array(self.body.position if self.body else self.start_position)
        shifts = self.world.layout.seam_shifts
        outlines = [each.points for each in self._pieces if not self._is_floor_patch(each)]
        outlines = [rotate_points(each, math.degrees(self.rotation)) for each in outlines] if self.spinner else outlines
        return [shapely.Polygon(each + shift + position) for shift in shifts for each in outlines]

    @cached_property
    def _pieces(self) -> list[ColliderPiece]:
        """Its collision polygons. Those that can be concave or one-way run anticlockwise."""
        obj, pieces = self.obj, self._colliders
        if pieces is None:
            surface = Surface.of(obj.friction, obj.conveyor, obj.angle, self.key) if isinstance(obj, Platform) else None
            pieces = [ColliderPiece(each, surface=surface) for each in self.convex_pieces()]
        if not (self.route or self.one_way):
            return pieces
        return [each._replace(points=ring) for each in pieces for ring in boundary_rings(shapely.Polygon(each.points))]

    @cached_property
    def _boxes(self) -> list[tuple[float, ...]]:
        turning_box = [np.array([(-1, -1), (1, 1)]) * self.query_radius] if self._spin else None
        outlines = turning_box or [each.points for each in self._pieces]
        copies = [each + shift for shift in self.world.layout.seam_shifts for each in outlines]
        return [(*each.min(0).tolist(), *each.max(0).tolist()) for each in copies]

    def _is_floor_patch(self, piece: ColliderPiece) -> bool:
        return piece.surface is not None and self.world.layout.on_floor

    def _add_shapes(self, *, movable: bool) -> None:
        """Make its body, if it is to have one, and its shapes."""
        world = self.world
        if movable:
            self.body = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
            self.body.position = self.start_position
            world.space.add(self.body)
            world.set_moving(self, "route" if self.follower else "free")
            self.spinner = Spinner(world, self.body, self._spin) if self._spin else None
        self._add_pieces(1)
        if self.one_way and not world.layout.on_floor:
            world.set_underside_builder(self, self._add_undersides)

    def _add_undersides(self) -> None:
        self._add_pieces(-1)
        if not self.active:
            self.world.set_colliding(self.shapes, False)

    def _add_pieces(self, up: int) -> None:
        """Make its shapes, once for each copy of a looped level. Unless it spins, all the copies share one body."""
        world, (x, y) = self.world, (0.0, 0.0) if self.body else self.start_position
        options = {"feels_hits": "on_hit" in self.hooks, "blocks_player": self.script.blocks_player, "up": up}
        for shift in world.layout.seam_shifts:
            body = self.spinner.body_for(shift) if self.spinner else self.body or world.space.static_body
            at = (0.0, 0.0) if self.spinner else (x + shift[0], y + shift[1])
            for piece in self._pieces:
                shapes, kind = self._make_shapes(piece, body, at, up), self._kind_of(piece)
                surface = piece.surface if self.solid or self._is_floor_patch(piece) else None
                world.add(shapes, kind, self, surface=surface, **options)
                for shape in shapes if piece.bounce != 1 else ():
                    shape.elasticity = piece.bounce
                self.shapes += shapes

    def _kind_of(self, piece: ColliderPiece) -> ColliderKind:
        if self.solid and not self._is_floor_patch(piece):
            return ColliderKind.ONE_WAY if self.one_way else ColliderKind.SOLID
        return ColliderKind.BODY_TRIGGER if "on_body_overlap" in self.hooks else ColliderKind.TRIGGER

    def _make_shapes(self, piece: ColliderPiece, body: pymunk.Body, at: Point, up: int) -> list[pymunk.Shape]:
        if self._is_floor_patch(piece):
            return filled_shapes(body, piece.points + at)
        if self.one_way:
            return one_way_shapes(body, piece.points + at, up)
        if self.is_round:
            return [pymunk.Circle(body, self.obj.radius, at)]
        if self.solid and piece.surface and piece.surface.conveyor:
            return conveyor_shapes(body, piece.points + at)
        return (solid_shapes if self.solid and self.route else convex_shapes)(body, piece.points + at)

    def _turn(self, tick: int) -> None:
        """If it spins, take the angle at the end of a tick, and the angular velocity for the next step."""
        if self.spinner:
            ticks = self.travel_ticks(tick)
            self.spinner.pose(ticks, self.travel_ticks(tick + 1) - ticks)
            self.spinner.turn_belts(self.shapes)

    def _take_pose(self, pose: Pose | None) -> None:
        """Move freely from a pose; or with None, go back to the route or to being static."""
        world, self.pose = self.world, pose
        if self.solid:
            self._wake_neighbours()
        if bool(self.body) != (movable := bool(pose or self.follower)):
            self.destroy()
            self._add_shapes(movable=movable)
            world.flush()
            if not self.active:
                world.set_colliding(self.shapes, False)
        if self.body:
            self._velocity = pose[2:] if pose else (0.0, 0.0)
            self._list_as_moving(self.body)
            world.velocities_changed = True
            if pose:
                self.snap_to_pose()
            else:
                self._snap_to_route(self.travel_ticks(self.game_state.tick))

    def _update_activity(self) -> None:
        super()._update_activity()
        if self.body and self.engine.removed == any(self.key in each for each in self.world.moving.values()):
            self._list_as_moving(self.body)
            self.snap_to_pose()

    def _list_as_moving(self, body: pymunk.Body) -> None:
        """Give the body its velocity, and its place among those that move. A removed object has neither."""
        removed = self.engine.removed
        self.world.set_moving(self, None if removed else "free" if self.pose else "route")
        body.velocity = (0.0, 0.0) if removed else self._velocity

    def _wanted_direction(self, follower: RouteFollower) -> int:
        return follower.direction(self.powered, bool(self.controls) or self.engine.power is not None)

    def _snap_to_route(self, ticks: int) -> None:
        assert self.follower and self.body
        self._path_position = self.follower.position_after(ticks)
        self._position = wrap_point(self._path_position, self.world.layout.periods)
        self.world.teleport(self.body, self._position)
        if self.spinner:
            self.spinner.pose(ticks, self.engine.travel.direction if self.engine.travel else 0)

    def _change_velocity(self, body: pymunk.Body, velocity: Point) -> None:
        if self.solid and self.active and not self.world.layout.on_floor and self.world.moving["dynamic"]:
            change = pymunk.Vec2d(*velocity) - self._velocity
            if any(each.surface and each.surface.friction < 1 for each in self._pieces):
                change = pymunk.Vec2d(0, change.y)  # on ice, riders are meant to slide
            accelerate_riders(self.world, self._copies, self.bodies_within(0), change)
        if body in self._deferred:
            self.world.deferred_moves.apply(body)
        set_body_velocity(body, velocity)
        self._velocity = velocity
        self.world.velocities_changed = True

    def _wake_neighbours(self) -> None:
        for each in self.bodies_within(0) if self.world.moving["dynamic"] else ():
            if each.body.is_sleeping:
                each.body.activate()

    @property
    def _copies(self) -> list[pymunk.Body]:
        """Its body, or if it spins, that of each copy of a looped level."""
        assert self.body
        return self.spinner.bodies if self.spinner else [self.body]


def advance_free_bodies(bodies: Iterable[KinematicBody], half_sizes: Point) -> None:
    """Move each pose by its velocity, as the coming physics step will move the body.

    `half_sizes` are the metres from the centre beyond which a position wraps round a loop.
    """
    max_x, max_y = half_sizes
    for each in bodies:
        x, y, speed_x, speed_y = each.pose  # type: ignore[misc]
        if speed_x or speed_y:
            if not (-max_x <= x <= max_x and -max_y <= y <= max_y) and each.body:
                x, y = each.position
                each.world.teleport(each.body, (x, y))
            if each.solid and each.body and not each.world.all_asleep:
                check_crushing(each.world, each._copies)
            each.pose = x + speed_x * TICK, y + speed_y * TICK, speed_x, speed_y
            each._dirty[each.key] = each
        if each.spinner:
            each.update_direction(each.game_state.tick - 1)
            each._turn(each.game_state.tick - 1)
