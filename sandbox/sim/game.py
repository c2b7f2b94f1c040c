"""One level in play: its physics world, its objects and its player. `Game.step` gives the order of a tick."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from sandbox.level.level_data import LevelData
from sandbox.level.objects.base import ObjectDef
from sandbox.level.objects.builtin import Enemy
from sandbox.level.params.builtin import Params
from sandbox.sim.game_state import GameState
from sandbox.sim.objects.behaviour import BEHAVIOURS, Behaviour
from sandbox.sim.objects.buckets import BucketBehaviour, BucketGame
from sandbox.sim.objects.dynamic_bodies import DynamicBody
from sandbox.sim.objects.moving_platforms_and_enemies import KinematicBody, MovingPlatformBody
from sandbox.sim.objects.switches import connect_controls
from sandbox.sim.objects.triggers import LadderBehaviour
from sandbox.sim.physics.body_reader import BodyReader, fast_max
from sandbox.sim.physics.collider_owner import DynamicColliderOwner
from sandbox.sim.physics.continuous_collision import FAST_DISPLACEMENT, TUNNELLING_FRACTION, sweep_bodies
from sandbox.sim.physics.depenetration import depenetrate
from sandbox.sim.physics.world import PhysicsWorld
from sandbox.sim.physics.wraparound import Wraparound
from sandbox.sim.player.platformer_controller import MovementState, PlayerController
from sandbox.sim.player.top_down_controller import TopDownController
from sandbox.sim.save_state import SaveState
from sandbox.sim.terrain_streaming import TerrainColliderStreamer
from sandbox.sim.throwing.grab import GrabHand
from sandbox.state import (
    ANGLE,
    ANGULAR_VELOCITY,
    NEVER,
    TICK,
    TICK_RATE,
    VELOCITY_X,
    VELOCITY_Y,
    Command,
    Snapshot,
    X,
    Y,
)
from sandbox.terrain.depenetration import find_free_position
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Point, Triple

_CREEP_DISPLACEMENT = 1e-3  # m a tick
_REST_SPEED = 1e-9  # m/s or rad/s; less is the solver's rounding
_MAX_SLEEP_CHECKS = 32  # dynamic bodies; with more, checking that they sleep takes longer than reading them all


class Game:
    """Builds the physics world and the behaviours for a level's layout, and advances them tick by tick."""

    def __init__(self, layout: LevelData, params: Params, old: Game | None = None) -> None:
        """Start a game. With `old`, it is a reload: the player and every unedited object keep their state."""
        self.layout = layout
        self._kill_bounds = layout.half_sizes if layout.edges == "respawn" else (math.inf, math.inf)
        self.world = PhysicsWorld(layout)
        self.world.flush()
        self.world.set_params(params.physics)
        self.state = GameState(len(layout.objects))
        self.terrain_streamer = (
            TerrainColliderStreamer(self.world, self.state, self.world.land) if self.world.land else None
        )
        self.behaviours = list(self._create_behaviours())
        self.world.flush()
        self.controls = connect_controls(self.behaviours)
        self._with_counters = [each for each in self.behaviours if each.tick_counter is not None]
        self._counter_indices = tuple(each.index for each in self._with_counters)
        self._dynamic = [each for each in self.behaviours if isinstance(each, DynamicBody)]
        self._kinematic = [each for each in self.behaviours if each.kinematic]
        self.moving: list[Behaviour] = [*self._dynamic, *self._kinematic]  # the rows of `motion`
        self._reader = BodyReader(self.world.space, [each.body for each in self.moving if each.body])
        self._rotation_radii = np.array([each.rotation_radius for each in self._dynamic] + [0.0] * len(self._kinematic))
        self._bounding_radii = np.array([each.bounding_radius for each in self._dynamic])
        tunnelling_limits = (TUNNELLING_FRACTION * each.inner_radius for each in self._dynamic)
        # No body needs a sweep up to this displacement, in m a tick.
        self._ccd_threshold = min([FAST_DISPLACEMENT, *tunnelling_limits])
        self._seams = [Wraparound(self.world, self._dynamic, axis) for axis in (0, 1) if layout.periods[axis]]
        self.hand = GrabHand(self.world)
        buckets = [each for each in self.behaviours if isinstance(each, BucketBehaviour)]
        self.bucket_game = BucketGame(buckets, self.state, params.buckets) if buckets else None
        if old:
            self._inherit_state(old)
        same_plane = old and old.layout.on_floor == layout.on_floor
        at, movement = (old.player.state().at, old.player.movement) if old and same_plane else (layout.spawn, None)
        if old and movement and movement.grounded:
            at = at[0], at[1] - self._ground_drop(old, at)
        self._spawn_player(params, at, movement)
        self._motion: FloatArray | None = None  # read on demand
        self._read_bodies()
        self._last_positions = self._positions  # of the dynamic bodies, a tick ago

    @property
    def motion(self) -> FloatArray:
        """The poses and velocities of `moving`, a row each, with the columns of `Snapshot.motion`."""
        if self._motion is None:
            self._motion = self._reader.read()
        return self._motion

    def real_velocities(self) -> dict[int, Triple]:
        """Return m/s and rad/s, by row of `motion`, for the bodies that do not move as the solver's velocities say."""
        # pymunk keeps the velocity at which a body fell asleep.
        velocities = {row: (0.0, 0.0, 0.0) for row in self._stalled_rows() if self._dynamic[row].body.is_sleeping}
        if self.hand.held:
            velocities[self._dynamic.index(self.hand.held)] = self.hand.held_velocity
        return velocities

    def set_params(self, params: Params, before: Params) -> None:
        """Apply the parameters that differ from `before`."""
        if self.bucket_game:
            self.bucket_game.params = params.buckets
        if params.physics != before.physics:
            self.world.set_params(params.physics)
            for dynamic in self._dynamic:
                dynamic.on_gravity_changed()
        if params.player != before.player and not self.player.try_set_params(params.player):
            self.player.proxy.remove()
            self._spawn_player(params, (self.player.mover.x, self.player.mover.y), self.player.movement)

    def place(self, at: Point) -> None:
        """Teleport the player's feet to `at`, or to the nearest free position."""
        player_params = self.player.params
        self.player.teleport(self._free_player_position(at, player_params.width, player_params.height))

    def save_state(self) -> SaveState:
        counters = tuple(each.tick_counter or 0 for each in self._with_counters)
        return SaveState(self.player.movement.copy(), self.state.copy(), self._counter_indices, counters)

    def restore(self, snapshot: Snapshot, save_state: SaveState, params: Params) -> None:
        """Continue from a saved tick, approximately: the solver's contacts are lost, so a pile may fall differently."""
        self.state.restore(save_state.game_state)
        self.hand = GrabHand(self.world)
        counters = dict(zip(save_state.counter_indices, save_state.tick_counters, strict=True))
        for each in self._with_counters:
            each.set_tick_counter(counters.get(each.index, 0 if each.kinematic else NEVER))
            if isinstance(each, KinematicBody):
                each.seek(ticks := each.tick_counter)  # set its velocity too, or riders would be given it twice
                each.set_tick_counter(ticks)
        rows = dict(zip(snapshot.moving.tolist(), snapshot.motion.tolist(), strict=True))
        for dynamic in self._dynamic:
            if row := rows.get(dynamic.index):
                dynamic.restore((row[X], row[Y]), row[ANGLE], (row[VELOCITY_X], row[VELOCITY_Y]), row[ANGULAR_VELOCITY])
            else:
                dynamic.respawn()
        self.player.proxy.remove()
        self._spawn_player(params, snapshot.player.at, save_state.movement.copy())
        self._read_bodies()

    def step(self, command: Command) -> None:
        """Advance one tick: kinematic bodies, continuous collision, the player, the physics step, and then triggers."""
        world, player = self.world, self.player
        self.state.tick += 1
        self._last_positions = self._positions
        self.hand.step(command)
        self._step_kinematic_bodies()
        if self.terrain_streamer:
            self.terrain_streamer.update(player, self._positions, self._bounding_radii)
        for seam in self._seams:
            seam.before_step(self._positions, player.mover, player.params.corner_correction)
        self._sweep_fast_bodies()
        self.hand.move_held_body(command)
        for seam in self._seams:
            seam.sync_clones()
        player.step(command, self.state.tick)
        world.space.step(TICK)
        for seam in self._seams:
            seam.after_step()
        player.after_step()
        world.displacements.clear()
        self._dispatch_touches()
        if self.bucket_game:
            self.bucket_game.step(self.hand.held, self.hand.released)
        if self.player_should_die():
            self._respawn_player()
        self._update_dynamic_bodies()

    def player_should_die(self) -> bool:
        mover, (max_x, max_y) = self.player.mover, self._kill_bounds
        outside = mover.y < self.layout.kill_y or abs(mover.x) > max_x or abs(mover.y) > max_y
        return self.state.dying or mover.crushed or outside

    def _stalled_rows(self) -> list[int]:
        """Return the rows of the dynamic bodies that have a velocity, and yet are where they were a tick ago."""
        if not self._dynamic:
            return []
        speeds = np.abs(self.motion[: len(self._dynamic), VELOCITY_X:])
        if fast_max(speeds) <= _REST_SPEED:
            return []
        return np.flatnonzero((speeds.max(1) > _REST_SPEED) & (self._positions == self._last_positions).all(1)).tolist()

    def _read_bodies(self) -> None:
        self._motion = self._reader.read()
        self._positions = self._motion[: len(self._dynamic), X : Y + 1]
        self._displacements_valid = False

    def _create_behaviours(self) -> Iterator[Behaviour]:
        for obj in self.layout.objects if self.terrain_streamer else ():
            if self.terrain_streamer and isinstance(obj, Enemy):  # its patrol path is raycast against the ground
                self.terrain_streamer.load_around(obj.at, obj.range + obj.size[0])
        for index, obj in enumerate(self.layout.objects):
            if (behaviour_class := BEHAVIOURS.get(type(obj))) and behaviour_class.applies_to(obj):
                yield behaviour_class(self.world, self.state, index, obj)

    def _ground_drop(self, old: Game, at: Point) -> float:
        """Return the metres by which an edit has lowered the terrain that the player was standing on."""
        if not (old.world.land and self.world.land) or self.layout.on_floor:
            return 0.0
        before = old.world.land.ground_at(at[0])
        return max(before - self.world.land.ground_at(at[0]), 0) if at[1] - before < old.player.params.width else 0.0

    def _spawn_player(self, params: Params, at: Point, movement: MovementState | None) -> None:
        player_params = params.player
        controller_class = TopDownController if self.layout.on_floor else PlayerController
        position = self._free_player_position(at, player_params.width, player_params.height)
        self.player = controller_class(self.world, player_params, position, movement)
        for contact in self.player.mover.triggers:
            if isinstance(ladder := contact.collider.owner, LadderBehaviour):  # keep climbing
                ladder.on_touch(self.player, contact.shape)

    def _free_player_position(self, at: Point, width: float, height: float) -> Point:
        """Return the nearest position for the feet at which the player overlaps nothing."""
        layout, radius = self.layout, width / 2
        x, y = (
            value if abs(value) <= period else wrap(value, period)
            for value, period in zip(at, layout.periods, strict=True)
        )
        if layout.edges in ("walls", "respawn"):
            max_x, max_y = (half - radius for half in layout.half_sizes)
            x, y = max(-max_x, min(max_x, x)), max(-max_y, min(max_y, y))
        platforms = [
            polygon
            for each in self._kinematic
            if isinstance(each, MovingPlatformBody)
            for polygon in each.solid_polygons()
        ]
        solid = shapely.GeometryCollection([self.world.solid, *platforms])
        centre_height, stretch = (0.0, 0.0) if layout.on_floor else (radius, max(height - width, 0))
        centre = x, y + centre_height
        if self.world.land:
            centre = find_free_position(self.world.land, centre, radius)
        free = depenetrate(solid, centre, radius, stretch)
        if self.terrain_streamer:
            self.terrain_streamer.load_around(free, height + 1)
        return (x, y) if free == (x, y + centre_height) else (free[0], free[1] - centre_height)

    def _inherit_state(self, old: Game) -> None:
        state = self.state
        state.tick, state.deaths, state.bursts = (old.state.tick, old.state.deaths, old.state.bursts)
        state.invulnerable_until = old.state.invulnerable_until
        # Keep the coins collected from terrain. Each coin object adds itself to the count in its `inherit_state`.
        state.gathered, state.gathered_sum = old.state.gathered, old.state.gathered_sum
        state.coins = len(state.gathered)
        unedited: defaultdict[ObjectDef, list[Behaviour]] = defaultdict(list)
        for behaviour in reversed(old.behaviours):
            unedited[behaviour.obj].append(behaviour)
        successors: dict[object, Any] = {}
        for behaviour in self.behaviours:
            if same := unedited.get(behaviour.obj):
                successors[same[-1]] = behaviour
                behaviour.inherit_state(same.pop())
        self.hand.inherit_state(old.hand, successors.get(old.hand.held))
        if self.bucket_game and old.bucket_game:
            self.bucket_game.inherit_state(old.bucket_game, successors)

    def _step_kinematic_bodies(self) -> None:
        """Set the kinematic bodies' velocities, respawn what they crushed, and update each body's displacement."""
        world = self.world
        for behaviour in self._kinematic:
            behaviour.before_step()
        for dynamic in world.crushed:
            self._respawn_body(dynamic)
        if world.velocities_changed or world.crushed:
            self._read_bodies()
        world.velocities_changed = False
        world.crushed.clear()
        if not self._displacements_valid:
            motion, self._displacements_valid = self.motion, True
            speeds = np.hypot(motion[:, VELOCITY_X], motion[:, VELOCITY_Y])
            self._displacements = (speeds + np.abs(motion[:, ANGULAR_VELOCITY]) * self._rotation_radii) * TICK  # m
            world.max_displacement = fast_max(self._displacements) if self.moving else 0.0

    def _respawn_body(self, dynamic: DynamicColliderOwner) -> None:
        dynamic.respawn()
        if dynamic is self.hand.held:
            self.hand.held = None

    def _sweep_fast_bodies(self) -> None:
        if self.world.max_displacement > self._ccd_threshold:
            thin = self._bodies_faster_than(self._ccd_threshold) if self._ccd_threshold < FAST_DISPLACEMENT else []
            sweep_bodies(
                self.world,
                self._bodies_faster_than(FAST_DISPLACEMENT),
                [each for each in thin if TUNNELLING_FRACTION * each.inner_radius < FAST_DISPLACEMENT],
            )

    def _bodies_faster_than(self, displacement: float) -> list[DynamicBody]:
        """Return the unheld dynamic bodies that move over `displacement` m a tick, or are near a platform that does."""
        fast = [self.moving[row] for row in np.flatnonzero(self._displacements > displacement)]
        bodies = dict.fromkeys(each for each in fast if isinstance(each, DynamicBody))
        for platform in fast:
            if self._dynamic and isinstance(platform, MovingPlatformBody):
                bodies |= dict.fromkeys(platform.bodies_within(self.world.max_displacement))
        return [each for each in bodies if each is not self.hand.held]

    def _dispatch_touches(self) -> None:
        player = self.player
        if player.particle_burst:
            self.state.add_burst(player.particle_burst, (player.mover.x, min(player.mover.y, player.last_y)))
        for contact in player.mover.triggers:
            if isinstance(owner := contact.collider.owner, Behaviour):
                owner.on_touch(player, contact.shape)
        for trigger, other in self.world.body_touches:
            if isinstance(trigger.owner, Behaviour) and isinstance(other.owner, DynamicBody):
                trigger.owner.on_body_touch(other.owner.body)
        self.world.body_touches.clear()
        for control in self.controls:
            control.after_touches()

    def _respawn_player(self) -> None:
        state, mover = self.state, self.player.mover
        state.dying = False
        state.deaths += 1
        state.invulnerable_until = state.tick + 1 + round(self.player.params.respawn_grace * TICK_RATE)
        state.add_burst("poof", (mover.x, mover.y + sum(mover.cap_heights) / 2))
        self.place(state.checkpoint or self.layout.spawn)

    def _update_dynamic_bodies(self) -> None:
        """Copy the bodies' positions from pymunk, and respawn those that left the level or are inside the ground.

        The copy is skipped while all dynamic bodies are asleep.
        """
        dynamic, world, was_asleep = self._dynamic, self.world, self.world.all_asleep
        world.all_asleep = len(dynamic) <= _MAX_SLEEP_CHECKS and all(each.body.is_sleeping for each in dynamic)
        if was_asleep and world.all_asleep:
            self._motion = None
        else:
            self._read_bodies()
        # Check for lost bodies on every tick while any is moving, and otherwise every 16 ticks, to catch slow drift.
        if dynamic and (self.state.tick % 16 == 0 or (self._motion is not None and self._any_dynamic_body_moves())):
            self._respawn_lost_bodies()

    def _any_dynamic_body_moves(self) -> bool:
        return fast_max(self._displacements[: len(self._dynamic)]) > _CREEP_DISPLACEMENT

    def _respawn_lost_bodies(self) -> None:
        (xs, ys), (max_x, max_y) = self._positions.T, self._kill_bounds
        lost = ys < self.layout.kill_y
        if self.layout.edges == "respawn":
            lost |= (np.abs(xs) > max_x) | (np.abs(ys) > max_y)
        if self._kinematic:  # a body can get inside the ground only at the end of a row that a platform is squeezing
            lost |= shapely.contains_xy(self.world.solid, xs, ys)
        if np.count_nonzero(lost):
            for row in np.flatnonzero(lost):
                self._respawn_body(self._dynamic[row])
            self._read_bodies()
