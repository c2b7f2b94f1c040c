"""The real player in a world that is cheap to put back: crates stand still, and nothing moves unless it is near."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sandbox.level.loading import Level
from sandbox.sim.objects.behaviour import Behaviour
from sandbox.sim.objects.dynamic_bodies import DynamicBody
from sandbox.sim.objects.moving_platforms_and_enemies import KinematicBody
from sandbox.sim.objects.triggers import CheckpointBehaviour, CoinBehaviour, GoalBehaviour
from sandbox.sim.physics.world import ColliderKind
from sandbox.sim.player.platformer_controller import LadderContact, MovementState, PlayerController
from sandbox.sim.preview_world import PreviewWorld, ZoneWeights
from sandbox.sim.save_state import SaveState
from sandbox.state import VELOCITY_X, VELOCITY_Y, Command, Snapshot
from sandbox.util.maths import wrap, wrap_point
from sandbox.util.types import IntArray

_MAX_SETTLE_TICKS = 240  # ticks for which loose bodies may fall into place
_REST_SPEED = 0.05  # m/s
_CELL_WIDTH = 4.0  # m, of the table of where movers go
_MAX_CELLS = 4096  # for one mover; one with a longer route counts as near everything
_NO_POSITIONS = np.zeros((0, 2))


class SearchState(NamedTuple):
    """All that decides the future in a rehearsal."""

    tick: int
    x: float
    y: float
    movement: MovementState
    ladder: LadderContact | None
    touched: IntArray
    invulnerable_until: int
    tick_counters: tuple[int, ...]  # of `Rehearsal.wired`
    zones: ZoneWeights


class PathBounds(NamedTuple):
    """Where a mover can be, as a middle and half sizes in metres."""

    body: KinematicBody
    x: float
    y: float
    half_width: float
    half_height: float
    start_counter: int  # its clock at tick 0, if it never stops


class SearchWorld:
    def __init__(self, level: Level, snapshot: Snapshot, bookmark: SaveState) -> None:
        self.layout, self._preview = level.layout, PreviewWorld(level)
        self.game = game = self._preview.game
        self._preview.restore(level, snapshot, bookmark)
        self._periods, movers = level.layout.periods, [each for each in game.moving if isinstance(each, KinematicBody)]
        self._controlled = [each for each in movers if each.controls or not _runs_freely(each)]
        self.switchable: list[Behaviour] = [*game.controls, *self._controlled]
        self._tick_counters = {each: each.tick_counter for each in self._controlled}
        self.path_bounds = [_path_bounds(each, snapshot.tick) for each in movers]
        self.touched_triggers: list[Behaviour] = []  # the triggers touched in the last tick
        self.dead = False
        self.start = self.save()
        self._freeze_dynamic_bodies()
        self.settled_at = game.state.tick  # if the player waits
        # A mover matters from as far as one jump carries.
        self._active_distance = 2 + level.params.player.height
        self._jump_range = self._active_distance + 2 * level.params.player.run_speed * level.params.player.jump_time
        self._unbounded, self._by_cell = list[PathBounds](), defaultdict[int, list[PathBounds]](list)
        self._build_path_grid()

    @property
    def player(self) -> PlayerController:
        return self.game.player

    @property
    def bumped_body(self) -> Behaviour | None:
        """The loose body that the player has just run into."""
        capsule = self.game.player.mover
        for each in capsule.obstacles:
            if each.blocked and each.collider.kind is ColliderKind.DYNAMIC and not capsule.is_floor(each):
                return each.collider.owner
        return None

    def save(self) -> SearchState:
        player, progress = self.game.player, self.game.state
        clocks = (
            (*(each.tick_counter for each in self.game.controls), *self._tick_counters.values())
            if self.switchable
            else ()
        )
        place = progress.tick, player.mover.x, player.mover.y
        shares = self._preview.zone_weights
        return SearchState(
            *place, player.movement.copy(), player.ladder, progress.touched, progress.invulnerable_until, clocks, shares
        )

    def restore(self, spot: SearchState) -> None:
        game, progress = self.game, self.game.state
        self._preview.restore_zones(spot.zones)
        progress.tick, progress.touched, progress.invulnerable_until = spot.tick, spot.touched, spot.invulnerable_until
        progress.dying = self.dead = False
        for control, ticks in zip(game.controls, spot.tick_counters, strict=False):
            control.set_tick_counter(ticks)
        self._tick_counters = dict(zip(self._controlled, spot.tick_counters[len(game.controls) :], strict=True))
        player = game.player
        player.mover.x, player.mover.y, player.movement, player.ladder = (
            spot.x,
            spot.y,
            spot.movement.copy(),
            spot.ladder,
        )
        self._update_surroundings(advance=False)
        player.mover.refresh_contacts()

    def step(self, command: Command) -> None:
        game, progress, player = self.game, self.game.state, self.game.player
        capsule, layout = player.mover, self.layout
        if abs(capsule.x) > layout.half_sizes[0] or abs(capsule.y) > layout.half_sizes[1]:
            self._cross_seam()
        self._update_surroundings(advance=True)
        progress.tick += 1
        player.step(command, progress.tick)
        self.touched_triggers = []
        for contact in capsule.triggers:
            if owner := contact.collider.owner:
                self.touched_triggers.append(owner)
                if not isinstance(
                    owner, CoinBehaviour | GoalBehaviour | CheckpointBehaviour
                ):  # which change nothing that follows
                    owner.on_touch(player, contact.shape)
        for control in game.controls:
            control.after_touches()
        self.dead = game.player_should_die()
        self._preview.update_zones()

    def kinematic_bodies_in_range(self, spot: SearchState) -> list[tuple[KinematicBody, int]]:
        """The movers that one jump could meet, nearest first, each with its clock."""
        found = sorted(
            (self._distance_to(each, spot.x, spot.y), each.body.index, each) for each in self._paths_near(spot.x)
        )
        clocks = dict(zip(self.switchable, spot.tick_counters, strict=True))
        return [
            (each.body, clocks.get(each.body, each.start_counter + spot.tick))
            for gap, _, each in found
            if gap < self._jump_range
        ]

    def _update_surroundings(self, *, advance: bool) -> None:
        game, capsule, fastest = self.game, self.game.player.mover, 0.0
        if game.terrain_streamer:
            game.terrain_streamer.update(game.player, _NO_POSITIONS, _NO_POSITIONS[:, 0])
        for track in self._paths_near(capsule.x) if self.path_bounds else ():
            if self._distance_to(track, capsule.x, capsule.y) < self._active_distance:
                step = track.body.seek(self._tick_counters.get(track.body, track.start_counter + game.state.tick))
                fastest = max(fastest, math.hypot(*step))
        game.world.max_displacement = fastest
        if advance and self._tick_counters:
            self._tick_counters = {
                mover: mover.next_tick_counter(ticks) for mover, ticks in self._tick_counters.items()
            }

    def _cross_seam(self) -> None:
        player, capsule = self.game.player, self.game.player.mover
        x, y = wrap_point((capsule.x, capsule.y), self._periods)
        if player.ladder:
            player.ladder = LadderContact(player.ladder.x + x - capsule.x, player.ladder.top)
        capsule.x, capsule.y = x, y

    def _freeze_dynamic_bodies(self) -> None:
        """Where they come to rest. Those that never do are left out."""
        game, world = self.game, self.game.world
        loose = [each for each in game.moving if isinstance(each, DynamicBody)]
        moved = np.zeros(len(loose), bool)
        for _ in range(_MAX_SETTLE_TICKS // 20 if loose else 0):
            moved[:] = False
            for _ in range(20):
                game.step(Command())
                moved |= np.hypot(*game.motion[: len(loose), (VELOCITY_X, VELOCITY_Y)].T) > _REST_SPEED
            if not moved.any():
                break
        for each, restless in zip(loose, moved.tolist(), strict=True):
            if restless:
                world.remove([each.shape])
            else:
                each.freeze()
        world.flush()
        game.player.proxy.disabled = True

    def _build_path_grid(self) -> None:
        period = self._periods[0]
        for track in self.path_bounds:
            reach = track.half_width + self._jump_range
            if reach > _MAX_CELLS * _CELL_WIDTH / 2:
                self._unbounded.append(track)
                continue
            middles = {wrap(track.x, period) + lap * period for lap in (-1, 0, 1)}
            spans = (range(int((x - reach) // _CELL_WIDTH), int((x + reach) // _CELL_WIDTH) + 1) for x in middles)
            for cell in {cell for span in spans for cell in span}:
                self._by_cell[cell].append(track)

    def _paths_near(self, x: float) -> list[PathBounds]:
        return self._by_cell.get(int(x // _CELL_WIDTH), []) + self._unbounded

    def _distance_to(self, track: PathBounds, x: float, y: float) -> float:
        across, along = wrap_point((x - track.x, y - track.y), self._periods)
        return max(abs(across) - track.half_width, abs(along) - track.half_height)


def _runs_freely(mover: KinematicBody) -> bool:
    return mover.next_tick_counter(0) == 1


def _path_bounds(mover: KinematicBody, tick: int) -> PathBounds:
    points, half = np.array(mover.path.points), np.abs(mover.obj.outline()).max(0)
    x, y = ((points.min(0) + points.max(0)) / 2).tolist()
    across, along = (np.ptp(points, axis=0) / 2 + half).tolist()
    return PathBounds(mover, x, y, across, along, mover.tick_counter - tick)
