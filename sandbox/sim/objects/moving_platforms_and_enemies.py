"""Kinematic bodies, which follow a path whatever is in the way: moving platforms, doors and enemies."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pymunk
import shapely

from sandbox.level.geometry.polygons import boundary_rings
from sandbox.level.objects import builtin
from sandbox.level.objects.base import ObjectDef
from sandbox.sim.objects.behaviour import Behaviour, behaviour_for
from sandbox.sim.objects.dynamic_bodies import DynamicBody
from sandbox.sim.objects.waypoint_paths import WaypointPath, patrol_path
from sandbox.sim.physics.world import ColliderKind, one_way_shapes, solid_shapes
from sandbox.sim.player.platformer_controller import PlayerController
from sandbox.state import TICK, TICK_RATE
from sandbox.util.maths import wrap_point
from sandbox.util.types import FloatArray, Point

_VELOCITY_EPSILON = 1e-4  # m/s; a smaller change of velocity is rounding
_MAX_PATH_ERROR = 1e-5  # m from its path


class KinematicBody(Behaviour):
    """An object that follows a path. Its position depends only on its tick counter, the ticks of travel so far."""

    kinematic = True
    body: pymunk.Body
    _position: Point  # m
    _path_position: Point  # m, its position on the path, not wrapped

    def create_body(self, path: WaypointPath, distance: float = 0.0) -> list[FloatArray]:
        """Create the body, `distance` metres along `path`. Return its outline for each copy of a looped level.

        All the copies share the one body.
        """
        self._path, self._start_distance, self._ticks = path, distance, 0
        self.body = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
        self._velocity = 0.0, 0.0  # m/s; cached, since reading it from pymunk on every tick is slow
        self.world.space.add(self.body)
        self._snap_to_path()
        (outline,) = boundary_rings(shapely.Polygon(self.obj.outline()))
        return [outline + shift for shift in self.world.layout.seam_shifts]

    @property
    def tick_counter(self) -> int:
        return self._ticks

    def set_tick_counter(self, ticks: int) -> None:
        self._ticks = ticks
        self._snap_to_path()

    @property
    def path(self) -> WaypointPath:
        return self._path

    def seek(self, ticks: int) -> Point:
        """Jump to a tick counter, with the velocity for the next step, and return that step in metres.

        Riders and other bodies are not disturbed.
        """
        self.set_tick_counter(ticks)
        self._ticks = self.next_tick_counter(ticks)
        (x, y), (next_x, next_y) = self._position, self._sample_path()
        step = wrap_point((next_x - x, next_y - y), self.world.layout.periods)
        self.body.velocity = self._velocity = step[0] * TICK_RATE, step[1] * TICK_RATE
        return step

    def before_step(self) -> None:
        (x, y), layout = self._position, self.world.layout
        if layout.period and (abs(x) > layout.half_sizes[0] or abs(y) > layout.half_sizes[1]):
            x, y = wrap_point(self._position, layout.periods)
            self.world.teleport(self.body, (x, y))
        self._ticks = self.next_tick_counter(self._ticks)
        (last_x, last_y), (next_x, next_y) = self._path_position, self._sample_path()
        self._path_position, path_step = (next_x, next_y), (next_x - last_x, next_y - last_y)
        corrective_step = wrap_point((next_x - x, next_y - y), layout.periods)
        # Use the path's own step unless the body has strayed. Correcting mere rounding would feed back, and jitter.
        step_x, step_y = path_step if math.dist(path_step, corrective_step) < _MAX_PATH_ERROR else corrective_step
        velocity = step_x * TICK_RATE, step_y * TICK_RATE
        if math.dist(velocity, self._velocity) > _VELOCITY_EPSILON:
            self.on_velocity_change(pymunk.Vec2d(*velocity) - self._velocity)
            self.body.velocity = self._velocity = velocity
            self.world.velocities_changed = True
        self._position = x + self._velocity[0] * TICK, y + self._velocity[1] * TICK

    def next_tick_counter(self, ticks: int) -> int:
        """Return the tick counter one tick after `ticks`. It stands still while all of its controls are off."""
        return ticks + (not self.controls or any(each.touched for each in self.controls))

    def on_velocity_change(self, change: pymunk.Vec2d) -> None:
        """Handle a change of velocity, in m/s, just before it is applied."""

    def inherit_state(self, old: Any) -> None:
        super().inherit_state(old)
        self.set_tick_counter(old.tick_counter)
        self.body.velocity = self._velocity = old._velocity

    def _sample_path(self) -> Point:
        return self._path.position_at(self._start_distance + self._ticks * TICK * self.obj.speed)

    def _snap_to_path(self) -> None:
        self._path_position = self._sample_path()
        self._position = wrap_point(self._path_position, self.world.layout.periods)
        self.world.teleport(self.body, self._position)


@behaviour_for(builtin.Platform)
class MovingPlatformBody(KinematicBody):
    """A platform with a path. Static platforms have no behaviour: they are merged into the world's ground."""

    @staticmethod
    def applies_to(obj: ObjectDef) -> bool:
        return obj.moves

    @property
    def waypoints(self) -> tuple[Point, ...]:
        return tuple(self.obj.path)

    @property
    def one_way(self) -> bool:
        return bool(self.obj.one_way)

    def build(self) -> None:
        self._outlines = self.create_body(WaypointPath([self.obj.at, *self.waypoints]))
        self._boxes = [(*each.min(0).tolist(), *each.max(0).tolist()) for each in self._outlines]
        for outline in self._outlines:
            shapes = one_way_shapes(self.body, outline) if self.one_way else solid_shapes(self.body, outline)
            self.world.add(shapes, ColliderKind.ONE_WAY if self.one_way else ColliderKind.SOLID, self)

    def before_step(self) -> None:
        if not self.world.all_asleep:
            self.body.each_arbiter(self._check_crushing)
        super().before_step()

    def on_velocity_change(self, change: pymunk.Vec2d) -> None:
        if self.world.layout.on_floor:  # nothing rides on it
            return
        # Riders get the same change. Friction cannot follow an instant reversal: crates would slide off the end, or be
        # thrown at the top.
        riders = [each for each in self.bodies_within(0) if each.rests_on(self.body)]
        found = set(riders)
        for carrier in riders:  # the list grows up each stack
            for each in DynamicBody.near(self.world, carrier.shape.bb):
                if each not in found and each.rests_on(carrier.body):
                    found.add(each)
                    riders.append(each)
        for rider in riders:
            rider.body.velocity += change

    def bodies_within(self, margin: float) -> list[DynamicBody]:
        """Return the dynamic bodies within `margin` metres of the platform's bounding box."""
        x, y = self.body.position
        found: dict[DynamicBody, None] = {}
        for left, bottom, right, top in self._boxes:
            box = pymunk.BB(x + left - margin, y + bottom - margin, x + right + margin, y + top + margin)
            found |= dict.fromkeys(DynamicBody.near(self.world, box))
        return list(found)

    def closest_approach(self, point: Point, tick_counter: int) -> tuple[float, int]:
        """Return how near the platform will come to `point`, in metres, and in how many ticks from `tick_counter`."""
        step_length, periods = max(self.obj.speed * TICK, 1e-9), self.world.layout.periods  # m a tick

        def gap_after(distance: float) -> float:
            x, y = self._path.position_at(tick_counter * step_length + distance)
            return math.hypot(*wrap_point((x - point[0], y - point[1]), periods))

        distance = min(np.linspace(0, 2 * self._path.length, 100).tolist(), key=gap_after)
        return gap_after(distance), round(distance / step_length)

    def solid_polygons(self) -> list[Any]:
        """Return the Shapely polygons in which the platform is solid now; none if it is one-way."""
        position = np.array(self.body.position)
        return [] if self.one_way else [shapely.Polygon(each + position) for each in self._outlines]

    def _check_crushing(self, arbiter: pymunk.Arbiter) -> None:
        owner = self.world.colliders[arbiter.shapes[1]].owner
        if isinstance(owner, DynamicBody):
            owner.check_crushed()


@behaviour_for(builtin.Door)
class DoorBody(MovingPlatformBody):
    """A platform that slides open while one of its controls is on, and shut while none is."""

    @property
    def waypoints(self) -> tuple[Point, ...]:
        return ((self.obj.at[0] + self.obj.opening[0], self.obj.at[1] + self.obj.opening[1]),)

    @property
    def one_way(self) -> bool:
        return False

    def next_tick_counter(self, ticks: int) -> int:
        step = 1 if any(each.touched for each in self.controls) else -1
        return min(max(ticks + step, 0), math.ceil(self._path.length / self.obj.speed * TICK_RATE))

    def _sample_path(self) -> Point:
        return self._path.position_at(min(self._ticks * TICK * self.obj.speed, self._path.length))


@behaviour_for(builtin.Enemy)
class EnemyBody(KinematicBody):
    """An enemy that follows a path or patrols the ground. It kills at a touch, unless it is stomped."""

    def build(self) -> None:
        obj = self.obj
        if obj.path:
            outlines = self.create_body(WaypointPath([obj.at, *obj.path]))
        else:
            outlines = self.create_body(*patrol_path(self.world, self.start_position, obj.size, obj.range))
        self.world.add([pymunk.Poly(self.body, each.tolist()) for each in outlines], ColliderKind.TRIGGER, self)

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        if self.touched:
            return
        x, y = self.body.position
        from_above = not self.world.layout.on_floor and player.velocity[1] < 0 and player.last_y > y
        if self.obj.stompable and from_above:
            self.game_state.set_touched(self.index)
            self.game_state.add_burst("poof", (x, y))
            player.launch((0, player.jump_physics.launch_speed(player.params.stomp_bounce)))
        elif self.game_state.tick <= self.game_state.invulnerable_until:  # stay invulnerable until it has passed
            self.game_state.invulnerable_until = max(self.game_state.invulnerable_until, self.game_state.tick + 1)
        else:
            self.game_state.dying = True
