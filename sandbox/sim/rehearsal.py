"""The real player in a world that is cheap to put back: crates stand still, and nothing moves unless it is near."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sandbox.level.loading import Level
from sandbox.sim.behaviour import Behaviour
from sandbox.sim.bookmark import Bookmark
from sandbox.sim.loose import LooseBody
from sandbox.sim.movers import Mover
from sandbox.sim.player import Motion, Player, Rungs
from sandbox.sim.sketch import Shares, Sketch
from sandbox.sim.triggers import Checkpoint, Coin, Goal
from sandbox.sim.world import Role
from sandbox.state import VELOCITY_X, VELOCITY_Y, Command, Integers, Snapshot, wrapped, wrapped_point

_SETTLING = 240  # ticks for which loose bodies may fall into place
_STILL = 0.05  # m/s
_CELL = 4.0  # m, of the table of where movers go
_MOST_CELLS = 4096  # for one mover; one with a longer route counts as near everything
_NOTHING = np.zeros((0, 2))


class Spot(NamedTuple):
    """All that decides the future in a rehearsal."""

    tick: int
    x: float
    y: float
    motion: Motion
    rungs: Rungs | None
    touched: Integers
    safe_until: int
    clocks: tuple[int, ...]  # of `Rehearsal.wired`
    zones: Shares


class Track(NamedTuple):
    """Where a mover can be, as a middle and half sizes in metres."""

    mover: Mover
    x: float
    y: float
    across: float
    along: float
    start: int  # its clock at tick 0, if it never stops


class Rehearsal:
    def __init__(self, level: Level, snapshot: Snapshot, bookmark: Bookmark) -> None:
        self.layout, self._sketch = level.layout, Sketch(level)
        self.game = game = self._sketch.game
        self._sketch.return_to(level, snapshot, bookmark)
        self._periods, movers = level.layout.periods, [each for each in game.moving if isinstance(each, Mover)]
        self._switched = [each for each in movers if each.controls or not _runs_freely(each)]
        self.wired: list[Behaviour] = [*game.controls, *self._switched]
        self._clocks = {each: each.clock for each in self._switched}
        self.tracks = [_track(each, snapshot.tick) for each in movers]
        self.met: list[Behaviour] = []  # the triggers touched in the last tick
        self.dead = False
        self.start = self.save()
        self._freeze_loose_bodies()
        self.settled_at = game.progress.tick  # if the player waits
        # A mover matters from as far as one jump carries.
        self._margin = 2 + level.params.player.height
        self._sight = self._margin + 2 * level.params.player.run_speed * level.params.player.jump_time
        self._everywhere, self._by_cell = list[Track](), defaultdict[int, list[Track]](list)
        self._file_tracks()

    @property
    def player(self) -> Player:
        return self.game.player

    @property
    def bumped(self) -> Behaviour | None:
        """The loose body that the player has just run into."""
        capsule = self.game.player.capsule
        for each in capsule.obstacles:
            if each.blocked and each.part.role is Role.LOOSE and not capsule.is_floor(each):
                return each.part.owner
        return None

    def save(self) -> Spot:
        player, progress = self.game.player, self.game.progress
        clocks = (*(each.clock for each in self.game.controls), *self._clocks.values()) if self.wired else ()
        place = progress.tick, player.capsule.x, player.capsule.y
        shares = self._sketch.shares
        return Spot(*place, player.motion.copy(), player.rungs, progress.touched, progress.safe_until, clocks, shares)

    def restore(self, spot: Spot) -> None:
        game, progress = self.game, self.game.progress
        self._sketch.enter_zones(spot.zones)
        progress.tick, progress.touched, progress.safe_until = spot.tick, spot.touched, spot.safe_until
        progress.doomed = self.dead = False
        for control, ticks in zip(game.controls, spot.clocks, strict=False):
            control.set_clock(ticks)
        self._clocks = dict(zip(self._switched, spot.clocks[len(game.controls) :], strict=True))
        player = game.player
        player.capsule.x, player.capsule.y, player.motion, player.rungs = spot.x, spot.y, spot.motion.copy(), spot.rungs
        self._prepare(advance=False)
        player.capsule.look_round()

    def step(self, command: Command) -> None:
        game, progress, player = self.game, self.game.progress, self.game.player
        capsule, layout = player.capsule, self.layout
        if abs(capsule.x) > layout.half_sizes[0] or abs(capsule.y) > layout.half_sizes[1]:
            self._cross_seam()
        self._prepare(advance=True)
        progress.tick += 1
        player.step(command, progress.tick)
        self.met = []
        for contact in capsule.triggers:
            if owner := contact.part.owner:
                self.met.append(owner)
                if not isinstance(owner, Coin | Goal | Checkpoint):  # which change nothing that follows
                    owner.meet_player(player, contact.shape)
        for control in game.controls:
            control.settle()
        self.dead = game.player_is_lost()
        self._sketch.follow_zones()

    def in_sight(self, spot: Spot) -> list[tuple[Mover, int]]:
        """The movers that one jump could meet, nearest first, each with its clock."""
        found = sorted((self._gap(each, spot.x, spot.y), each.mover.index, each) for each in self._tracks_at(spot.x))
        clocks = dict(zip(self.wired, spot.clocks, strict=True))
        return [
            (each.mover, clocks.get(each.mover, each.start + spot.tick)) for gap, _, each in found if gap < self._sight
        ]

    def _prepare(self, *, advance: bool) -> None:
        game, capsule, fastest = self.game, self.game.player.capsule, 0.0
        if game.stream:
            game.stream.follow(game.player, _NOTHING, _NOTHING[:, 0])
        for track in self._tracks_at(capsule.x) if self.tracks else ():
            if self._gap(track, capsule.x, capsule.y) < self._margin:
                step = track.mover.pose(self._clocks.get(track.mover, track.start + game.progress.tick))
                fastest = max(fastest, math.hypot(*step))
        game.world.fastest_travel = fastest
        if advance and self._clocks:
            self._clocks = {mover: mover.ticks_after(ticks) for mover, ticks in self._clocks.items()}

    def _cross_seam(self) -> None:
        player, capsule = self.game.player, self.game.player.capsule
        x, y = wrapped_point((capsule.x, capsule.y), self._periods)
        if player.rungs:
            player.rungs = Rungs(player.rungs.x + x - capsule.x, player.rungs.top)
        capsule.x, capsule.y = x, y

    def _freeze_loose_bodies(self) -> None:
        """Where they come to rest. Those that never do are left out."""
        game, world = self.game, self.game.world
        loose = [each for each in game.moving if isinstance(each, LooseBody)]
        moved = np.zeros(len(loose), bool)
        for _ in range(_SETTLING // 20 if loose else 0):
            moved[:] = False
            for _ in range(20):
                game.step(Command())
                moved |= np.hypot(*game.motion[: len(loose), (VELOCITY_X, VELOCITY_Y)].T) > _STILL
            if not moved.any():
                break
        for each, restless in zip(loose, moved.tolist(), strict=True):
            if restless:
                world.remove([each.shape])
            else:
                each.freeze()
        world.finish()
        game.player.proxy.rests = True

    def _file_tracks(self) -> None:
        period = self._periods[0]
        for track in self.tracks:
            reach = track.across + self._sight
            if reach > _MOST_CELLS * _CELL / 2:
                self._everywhere.append(track)
                continue
            middles = {wrapped(track.x, period) + lap * period for lap in (-1, 0, 1)}
            spans = (range(int((x - reach) // _CELL), int((x + reach) // _CELL) + 1) for x in middles)
            for cell in {cell for span in spans for cell in span}:
                self._by_cell[cell].append(track)

    def _tracks_at(self, x: float) -> list[Track]:
        return self._by_cell.get(int(x // _CELL), []) + self._everywhere

    def _gap(self, track: Track, x: float, y: float) -> float:
        across, along = wrapped_point((x - track.x, y - track.y), self._periods)
        return max(abs(across) - track.across, abs(along) - track.along)


def _runs_freely(mover: Mover) -> bool:
    return mover.ticks_after(0) == 1


def _track(mover: Mover, tick: int) -> Track:
    points, half = np.array(mover.route.points), np.abs(mover.thing.outline()).max(0)
    x, y = ((points.min(0) + points.max(0)) / 2).tolist()
    across, along = (np.ptp(points, axis=0) / 2 + half).tolist()
    return Track(mover, x, y, across, along, mover.clock - tick)
