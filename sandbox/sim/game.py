"""One level in play: its physics world, its scripts and its player. `Game.step` gives the order of a tick."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import pymunk

from sandbox.level.carried_state import CarriedState, declared_only
from sandbox.level.loading import Level
from sandbox.level.params.builtin import Params
from sandbox.level.scripts.modules import print_target
from sandbox.level.scripts.watchdog import watchdog
from sandbox.sim.game_state import GameState
from sandbox.sim.joint_system import JointSystem
from sandbox.sim.moving_bodies import MovingBodies
from sandbox.sim.objects.dynamic_bodies import DynamicBody
from sandbox.sim.objects.kinematic_bodies import KinematicBody
from sandbox.sim.objects.ladders import LadderBehaviour
from sandbox.sim.objects.script_host import ScriptContext
from sandbox.sim.physics.depenetration import depenetrate
from sandbox.sim.physics.world import BLOCKING_SHAPES, PhysicsWorld
from sandbox.sim.player.animation import update_animation
from sandbox.sim.player.character import up_direction
from sandbox.sim.player.platformer_controller import MovementState, PlayerController
from sandbox.sim.player.top_down_controller import TopDownController
from sandbox.sim.save_state import IndexRemap, Placement, SaveState
from sandbox.sim.scripting.contacts import ContactDispatcher
from sandbox.sim.scripting.live_game import LiveGame
from sandbox.sim.scripting.queries import WorldQueries
from sandbox.sim.scripting.runtime import ScriptRuntime
from sandbox.sim.terrain_streaming import TerrainColliderStreamer
from sandbox.sim.throwing.grab import GrabHand
from sandbox.state import ANGLE, ANGULAR_VELOCITY, TICK_RATE, VELOCITY_X, VELOCITY_Y, Command, Snapshot, X, Y
from sandbox.terrain.depenetration import find_free_position
from sandbox.util.garbage import paused_collection
from sandbox.util.maths import wrap
from sandbox.util.types import Point

Output = Callable[[int, str], None]  # receives the tick and the text of each `print` in a script

_ResultT = TypeVar("_ResultT")

_FREE_SEARCH_DISTANCE = 8.0  # m round a position, within which a project's still solids are avoided


class Game:
    """Builds the physics world and the scripts for a level, and advances them tick by tick.

    Whatever runs scripts can raise ScriptError. The game is then part-way through a tick, and must be restored.
    """

    @paused_collection()
    def __init__(self, level: Level, old: Game | None = None, output: Output | None = None) -> None:
        """Start a game. With `old`, it is a reload: the player and every unedited object keep their state."""
        self.layout = layout = level.layout
        self.params, self.declared, self.output = level.params, level.declared, output
        self._has_scripts = layout.registry.has_scripts
        self.world = world = PhysicsWorld(layout)
        world.flush()
        world.set_params(level.params.physics)
        self.state = GameState(len(layout.objects))
        self.terrain_streamer = TerrainColliderStreamer(world, self.state, world.land) if world.land else None
        self.hand, self.queries = GrabHand(world), WorldQueries(world)
        self.context = ScriptContext(self.state, self.queries.overlapping)
        self.context.game = LiveGame(self.context, self)
        load_terrain = self.terrain_streamer.load_around if self.terrain_streamer else None
        self.scripts = ScriptRuntime(self.context, world, load_terrain)
        self.contacts = ContactDispatcher(self.context, world, self.queries)
        self.joints = JointSystem(self.context, world)
        self.run_scripts(self._start, level.carried, old, starting=True)

    def run_scripts(self, function: Callable[..., _ResultT], *arguments: Any, starting: bool = False) -> _ResultT:
        """Call a function that calls scripts: collect their output, stop an endless loop, and raise ScriptError."""
        if not self._has_scripts:
            return function(*arguments)
        token = print_target.set(self._print)
        try:
            with watchdog():
                return function(*arguments)
        except BaseException as error:
            if (described := self.scripts.describe(error, starting=starting)) is None or described is error:
                raise
            raise described from error
        finally:
            print_target.reset(token)

    def set_params(self, params: Params) -> None:
        """Apply the parameters that differ from the present ones."""
        before, self.params = self.params, params
        self.scripts.set_params(params.values)
        if params.physics != before.physics:
            self.world.set_params(params.physics)
            for dynamic in self.bodies.dynamic:
                dynamic.on_gravity_changed()
        if params.player != before.player and not self.player.try_set_params(params.player):
            self.player.proxy.remove()
            self._spawn_player((self.player.mover.x, self.player.mover.y), self.player.movement)

    def place(self, at: Point) -> None:
        """Teleport the player's feet to `at`, or to the nearest free position."""
        self.player.teleport(self.free_player_position(at))

    def save_state(self) -> SaveState:
        self.context.commit()
        player, range_starts = self.player, tuple(each.range_start for each in self.bodies.seams)
        placement = Placement((player.mover.x, player.mover.y), player.ground_speed_y, range_starts)
        return SaveState(player.movement.copy(), self.state.copy(), placement)

    def restore(self, snapshot: Snapshot, save_state: SaveState) -> None:
        """Continue from a saved tick, exactly but for the solver's contacts, so a pile may fall differently."""
        self.run_scripts(self._restore, snapshot, save_state, starting=True)

    def step(self, command: Command) -> None:
        """Advance one tick."""
        if self._has_scripts:
            self.run_scripts(self._step, command)
        else:
            self._step(command)

    def begin_tick(self, command: Command) -> None:
        """Run the part of a tick that comes before any movement: the input, the hand, timers and `on_tick`."""
        state = self.state
        state.tick += 1
        state.last_command, state.command, state.sounds = state.command, command, ()
        self.hand.step(command)
        if self.context.by_hook["on_tick"] or self.context.due:
            self.scripts.begin_tick()
            self.hand.drop_if_inactive()
        # An object that starts to move gets new shapes. A restored game would have its contacts with those.
        if self._has_scripts and any(each.shape not in self.world.colliders for each in self.player.mover.obstacles):
            self.player.mover.refresh_contacts()

    def end_tick(self, *, respawn: bool = True) -> None:
        """Run the part of a tick that follows the movement: touches, hits, `on_late_tick`, and a death.

        Without `respawn`, a player who should die is left where they are.
        """
        player, state, by_hook = self.player, self.state, self.context.by_hook
        if player.particle_burst:
            state.add_burst(player.particle_burst, player.burst_position)
        if player.jumped or player.movement.landed_tick == state.tick:
            self._announce_movement()
        self.contacts.dispatch_touches(player)
        if self.world.body_touches:
            self.contacts.dispatch_body_overlaps()
        if by_hook["on_hit"] or state.hits:
            self.contacts.dispatch_hits()
        if by_hook["on_late_tick"] or self.context.power_changed:
            self.scripts.end_tick()
        if respawn and self.player_should_die():
            self._respawn_player()
        update_animation(self.player, state.tick)
        player.jumped = False
        if self.hand.held:
            self.hand.drop_if_inactive()

    def player_should_die(self) -> bool:
        mover, (max_x, max_y) = self.player.mover, self.layout.kill_bounds
        outside = self.player.fell_out or abs(mover.x) > max_x or abs(mover.y) > max_y
        return self.state.dying or mover.crushed or outside

    def free_player_position(self, at: Point, up: int | None = None) -> Point:
        """Return the nearest position at which the player overlaps nothing. `up` is by default their present one."""
        layout, width, height = self.layout, self.params.player.width, self.params.player.height
        radius = width / 2
        x, y = (
            value if abs(value) <= period else wrap(value, period)
            for value, period in zip(at, layout.periods, strict=True)
        )
        if layout.edges in ("walls", "respawn"):
            max_x, max_y = (half - radius for half in layout.half_sizes)
            x, y = max(-max_x, min(max_x, x)), max(-max_y, min(max_y, y))
        others = self._solid_polygons((x, y))
        centre_height, stretch = (0.0, 0.0) if layout.on_floor else (radius, max(height - width, 0))
        centre = x, y + centre_height
        if self.world.land:
            centre = find_free_position(self.world.land, centre, radius)
        free = depenetrate(self.world.solid_index, centre, radius, stretch, up or self.player.movement.up, others)
        if self.terrain_streamer:
            self.terrain_streamer.load_around(free, height + 1)
        return (x, y) if free == (x, y + centre_height) else (free[0], free[1] - centre_height)

    def _step(self, command: Command) -> None:
        world, bodies, hand = self.world, self.bodies, self.hand
        self.begin_tick(command)
        player, tick = self.player, self.state.tick
        if has_joints := self.joints.in_use:
            self.joints.begin_step()
        bodies.step_kinematic(tick, hand)
        if self.terrain_streamer:
            self.terrain_streamer.update(player, bodies.positions, bodies.bounding_radii)
        for seam in bodies.seams:
            seam.before_step(bodies.positions, player.mover, player.params.corner_correction)
        bodies.sweep_fast_bodies(hand)
        hand.move_held_body(command)
        for seam in bodies.seams:
            seam.sync_clones()
        player.step(command, tick)
        if has_joints:
            self.joints.before_solve(self.params.physics.iterations)
        world.step()
        for seam in bodies.seams:
            seam.after_step()
        if has_joints:
            self.joints.after_step()
            hand.after_step()
        player.after_step()
        world.displacements.clear()
        self.end_tick()
        bodies.finish_tick(tick, hand)

    def _start(self, carried: CarriedState, old: Game | None) -> None:
        self.scripts.create(self.params.values)
        if old:
            self._inherit_state(old)
        else:
            self.scripts.set_carried(declared_only(carried, self.layout.registry))
        same_plane = old and old.layout.on_floor == self.layout.on_floor
        at, movement = (
            (old.player.state().at, old.player.movement.copy()) if old and same_plane else (self.layout.spawn, None)
        )
        if old and movement and movement.grounded:
            at = at[0], at[1] - self._ground_drop(old, at)
        self._spawn_player(at, movement)
        self.scripts.start()
        self.joints.start()
        self.bodies = MovingBodies(self.world)

    def _restore(self, snapshot: Snapshot, save_state: SaveState) -> None:
        self.hand = GrabHand(self.world)
        self.world.body_touches.clear()
        self.scripts.restore(save_state.game_state)
        self.bodies.refresh()
        rows = dict(zip(snapshot.moving.tolist(), snapshot.motion.tolist(), strict=True))
        for each in self.bodies.on_routes:
            row = rows.get(each.key)
            each.restore_on_route(self.state.tick, (row[X], row[Y], row[VELOCITY_X], row[VELOCITY_Y]) if row else None)
        for each in self.bodies.free:  # a tick that failed may have left the body behind
            each.snap_to_pose()
        for dynamic in self.bodies.dynamic:
            if row := rows.get(dynamic.key):
                dynamic.restore((row[X], row[Y]), row[ANGLE], (row[VELOCITY_X], row[VELOCITY_Y]), row[ANGULAR_VELOCITY])
            else:
                dynamic.respawn()
        self.player.proxy.remove()
        placement = save_state.placement
        self._spawn_player(placement.at if placement else snapshot.player.at, save_state.movement.copy())
        if placement:
            self.player.ground_speed_y = placement.ground_speed_y
            for seam, range_start in zip(self.bodies.seams, placement.range_starts, strict=True):
                seam.range_start = range_start
        self.scripts.start()
        self.joints.start()
        self.bodies.refresh()
        self.bodies.read()

    def _inherit_state(self, old: Game) -> None:
        remap, hosts = IndexRemap(old.layout, self.layout), self.context.hosts
        self.scripts.restore(remap.remap_game_state(old.save_state().game_state))
        held = None
        moving = {
            remap.new_key(key): each for same_kind in old.world.moving.values() for key, each in same_kind.items()
        }
        self.world.prepare_free_positions([each.position for each in old.world.moving["dynamic"].values()])
        # In the new order, since that shapes the broad phase, and so the order in which contacts are solved.
        for key in sorted(key for key in moving if key is not None):
            before, after = moving[key], hosts.get(key)
            if isinstance(after, KinematicBody | DynamicBody):
                after.inherit_state(before)
                held = after if before is old.hand.held and isinstance(after, DynamicBody) else held
        self.hand.inherit_state(old.hand, held)

    def _ground_drop(self, old: Game, at: Point) -> float:
        """Return the metres by which an edit has lowered the terrain that the player was standing on."""
        if not (old.world.land and self.world.land) or self.layout.on_floor:
            return 0.0
        before = old.world.land.ground_at(at[0])
        return max(before - self.world.land.ground_at(at[0]), 0) if at[1] - before < old.player.params.width else 0.0

    def _spawn_player(self, at: Point, movement: MovementState | None) -> None:
        controller_class = TopDownController if self.layout.on_floor else PlayerController
        up = movement.up if movement else up_direction(self.params.player, self.layout)
        self.player: PlayerController = controller_class(
            self.world, self.params.player, self.free_player_position(at, up), movement
        )
        for contact in self.player.mover.triggers:
            if isinstance(ladder := contact.collider.owner, LadderBehaviour):  # keep climbing
                ladder.on_sensor_contact(self.player, contact.shape)

    def _solid_polygons(self, near: Point) -> list[Any]:
        """Return the polygons of the solids that move, and of the project's still ones near a position."""
        world = self.world
        solids = world.moving["route"] | world.moving["free"]
        box = pymunk.BB.newForCircle(near, _FREE_SEARCH_DISTANCE)
        for shape in world.space.bb_query(box, BLOCKING_SHAPES) if self._has_scripts else ():
            if isinstance(owner := world.colliders[shape].owner, KinematicBody) and owner.schema.from_project:
                solids[owner.key] = owner
        return [polygon for key in sorted(solids) for polygon in solids[key].solid_polygons()]

    def _announce_movement(self) -> None:
        """Make the sounds and send the events of a jump and of a landing."""
        player, at = self.player, (self.player.mover.x, self.player.mover.y)
        if player.jumped:
            self.state.add_sound("jump", at)
            self.scripts.broadcast("on_event", "jump", None)
        if player.movement.landed_tick == self.state.tick:
            speed = player.movement.landing_speed
            self.state.add_sound("land", at, min(speed / player.jump_physics.jump_speed, 1))
            self.scripts.broadcast("on_event", "land", speed)

    def _respawn_player(self) -> None:
        state, mover = self.state, self.player.mover
        state.deaths += 1
        state.invulnerable_until = state.tick + 1 + round(self.player.params.respawn_grace * TICK_RATE)
        state.add_sound("death", (mover.x, mover.y))
        state.add_burst("poof", (mover.x, mover.y + sum(mover.cap_heights) / 2))
        self.scripts.broadcast("on_event", "death", None)
        state.dying, state.touching = False, ()
        self.place(state.checkpoint or self.layout.spawn)
        self.scripts.broadcast("on_respawn")

    def _print(self, text: str) -> None:
        if self.output:
            self.output(self.state.tick, text)
