"""The public simulation: commands in, snapshots out, and a recording of the run."""

from __future__ import annotations

import warnings
from collections.abc import Iterator

import numpy as np

from sandbox.level.files.errors import ReplayWarning
from sandbox.level.floating_origin import update_origin
from sandbox.level.geometry.curved_space import MIN_EXPLORE_AMOUNT
from sandbox.level.geometry.tiling import Tiling
from sandbox.level.loading import Level
from sandbox.level.params.builtin import Params, affects_gameplay
from sandbox.level.replay import Replay, ReplayEvent
from sandbox.sim.cameras.explorer import ExplorerCamera
from sandbox.sim.cameras.follow_camera import FollowCamera
from sandbox.sim.game import Game
from sandbox.sim.physics.debug_outlines import ColliderOutlines
from sandbox.sim.save_state import SaveState
from sandbox.sim.zone_tracker import ZoneTracker
from sandbox.state import VELOCITY_X, Command, Snapshot, X, Y
from sandbox.util.types import FloatArray, Point

_EXPLORER_START_DISTANCE = 5.0  # m in front of the player, where the explorer starts


class Simulation:
    """A level in play, at 120 ticks a second.

    >>> from sandbox import load_level, load_replay
    >>> Simulation(load_level("meadow")).run(replay=load_replay("meadow")).won
    True
    """

    def __init__(self, level: Level) -> None:
        self.level: Level
        self.snapshot: Snapshot
        self.differs_at: int | None = None  # the first tick that did not match the hashes of a replay
        self._outlines: ColliderOutlines | None
        self._explorer: ExplorerCamera | None
        self._origin: Point
        self._params: Params  # the level's, with its zones on top
        self._start(level)

    @property
    def tick(self) -> int:
        return self._game.state.tick

    def step(self, command: Command | None = None) -> Snapshot:
        """Advance one tick with `command` held."""
        self._advance(command or Command())
        self.snapshot = self._take_snapshot()
        return self.snapshot

    def play(self, ticks: int, replay: Replay | None = None) -> Iterator[Snapshot]:
        """Advance by `ticks`, following `replay` from the current tick, and yield each snapshot."""
        replay = replay or Replay()
        for _ in range(ticks):
            apply_events(self, replay)
            snapshot = self.step(replay.command(self.tick))
            if replay.hashes and self.differs_at is None and not replay.matches(snapshot):
                self.differs_at = snapshot.tick
                warnings.warn(
                    replay.mismatch_message(snapshot.tick, self._first_level.document.file.path),
                    ReplayWarning,
                    stacklevel=2,
                )
            yield snapshot

    def run(self, ticks: int | None = None, replay: Replay | None = None) -> Snapshot:
        """Like `play`, but returns only the last snapshot. By default it runs to the replay's end."""
        if ticks is None:
            ticks = replay.ticks - self.tick if replay else 0
        replay = replay or Replay()
        skipped_snapshots = 0 if replay.hashes else max(ticks - 1, 0)  # snapshots cost a third of each tick
        for _ in range(skipped_snapshots):
            apply_events(self, replay)
            self._advance(replay.command(self.tick))
        for _ in self.play(ticks - skipped_snapshots, replay):
            pass
        return self.snapshot

    def change(self, level: Level) -> None:
        """Continue with other parameters or an edited level. The player and unedited objects keep their state."""
        before, self.level = self.level, level
        if (event := ReplayEvent.between(self.tick, before, level)) is None:
            self._apply_zones()
            self.snapshot = self._take_snapshot()
            return
        if self.tick == 0 and not self._events:  # nothing has happened, so this is how the run starts
            self._start(level)
            return
        if event.revision:
            self._set_game(Game(level.layout, level.params, self._game), self._zones)
        else:
            self._apply_zones()
        self._events.append(event)
        self.snapshot = self._take_snapshot()

    def place(self, at: Point) -> None:
        """Put the player's feet at [x, y], or at the nearest free position."""
        self._events.append(ReplayEvent(self.tick, position=at))
        self._game.place(at)
        self._camera = FollowCamera(self._game.player.state())
        self.snapshot = self._take_snapshot()

    def recording(self, base: Level | None = None) -> Replay:
        """Return the run so far, as a replay for `base`: by default, the level that it started with."""
        start = ReplayEvent.between(0, base or self._first_level, self._first_level)
        events = [start, *self._events] if start else self._events
        return Replay(tuple(self._inputs), tuple(events), self.tick)

    def save_state(self) -> SaveState:
        """Return the state that a `PreviewWorld` needs, with the snapshot, to continue from this tick."""
        return self._game.save_state()

    def collider_edges(self, snapshot: Snapshot) -> FloatArray:
        """Return the edges of every collider, as (start, end) pairs of points."""
        if not self._outlines or self._outlines.revision != self._game.world.revision:
            self._outlines = ColliderOutlines(self._game.world, [each.body for each in self._game.moving])
        return self._outlines.edges(snapshot, self._game.player.mover)

    def _advance(self, command: Command) -> None:
        game = self._game
        if not self._inputs or (self._inputs[-1][1] is not command and self._inputs[-1][1] != command):
            self._inputs.append((self.tick, command))
        game.step(command)
        weights = self._zones.weights
        self._zones.step(game.player.mover)
        if weights != self._zones.weights:
            self._apply_zones()
        if self._explorer:
            self._explorer.step(command, self._params.explorer)
        player = game.player.state()
        self._camera.follow(player, self._params.camera, game.layout)
        self._origin = update_origin(self._origin, player.at, game.layout, self._params.world)

    def _start(self, level: Level) -> None:
        self.level = self._first_level = level
        self._inputs: list[tuple[int, Command]] = []
        self._events: list[ReplayEvent] = []
        self._explorer, self._origin = None, (0.0, 0.0)
        self._set_game(Game(level.layout, level.params))
        self._camera = FollowCamera(self._game.player.state())
        self.snapshot = self._take_snapshot()

    def _set_game(self, game: Game, zones: ZoneTracker | None = None) -> None:
        self._game, self._params = game, self.level.params
        self._zones = ZoneTracker(game.layout, game.player.mover, zones)
        self._apply_zones()
        self._outlines = None
        self._moving = np.array([each.index for each in game.moving], np.int64)
        self._names = tuple(game.layout.name_of(each.index) for each in game.moving)

    def _apply_zones(self) -> None:
        level = self.level.in_zones(self._zones.weights)
        before, self._params = self._params, level.params
        self._game.set_params(self._params, before)
        self._update_explorer(level)

    def _update_explorer(self, level: Level) -> None:
        if not level.explored or level.space is None:
            self._explorer = None
            return
        space = level.space.at_amount(max(level.params.bend.amount, MIN_EXPLORE_AMOUNT))
        tiling = Tiling.from_params(level.params.tiling, space.sign)
        if self._explorer is None:
            x, _, z = level.layout.to_3d(self._game.player.state().at).tolist()
            start = np.array([x, 0, z - _EXPLORER_START_DISTANCE])
            flat_origin = (x, 0, z) if level.layout.edges == "open" else (0, 0, 0)
            self._explorer = ExplorerCamera(space, tiling, start, level.params.explorer.eye_height, flat_origin)
        self._explorer.set_space(space, tiling)

    def _take_snapshot(self) -> Snapshot:
        game, state = self._game, self._game.state
        player, motion = game.player.state(), game.motion
        if game.layout.period:
            motion = motion.copy()
            for column, period in zip((X, Y), game.layout.periods, strict=True):
                if period:  # not `wrap`, whose // is slow on an array
                    motion[:, column] -= period * np.floor(motion[:, column] / period + 0.5)
        solver_motion = None
        if velocities := game.real_velocities():
            solver_motion, motion = motion, motion.copy()
            motion[list(velocities), VELOCITY_X:] = list(velocities.values())
        values = self.level.zone_values
        extra_state = [weight for zone, weight in self._zones.weights if any(map(affects_gameplay, values[zone]))]
        extra_state += [state.gathered_sum] if state.gathered else []
        extra_state += [*game.hand.hashed_state(), *(game.bucket_game.hashed_state() if game.bucket_game else ())]
        self._origin = update_origin(self._origin, player.at, game.layout, self._params.world)
        return Snapshot(
            tick=state.tick,
            player=player,
            coins=state.coins,
            deaths=state.deaths,
            won=state.won,
            moving=self._moving,
            names=self._names,
            motion=motion,
            solver_motion=solver_motion,
            touched=state.touched,
            memory=(*game.player.hashed_state(), state.invulnerable_until, *(state.checkpoint or ()), *extra_state),
            focus=self._camera.focus,
            bursts=state.bursts,
            zones=self._zones.weights,
            gathered=state.gathered,
            origin=self._origin,
            held=game.hand.held.index if game.hand.held else None,
            round=game.bucket_game.round if game.bucket_game else None,
            too_close=game.bucket_game is not None and game.bucket_game.too_close,
            explorer=self._explorer.state if self._explorer else None,
        )


def apply_events(simulation: Simulation, replay: Replay) -> None:
    """Apply the replay's events for the current tick. `play` does so only just before it takes the next step."""
    for event in replay.events_at(simulation.tick):
        simulation.change(event.apply_to(simulation.level))
        if event.position:
            simulation.place(event.position)
