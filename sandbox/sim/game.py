"""One layout in play: its world, its objects and its player, and the order of a tick."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from sandbox.level.layout import Layout
from sandbox.level.objects import Enemy
from sandbox.level.params import Params
from sandbox.level.things import Thing
from sandbox.sim import movers, triggers
from sandbox.sim.behaviour import BEHAVIOURS, Behaviour
from sandbox.sim.bookmark import Bookmark
from sandbox.sim.buckets import Bucket, BucketGame
from sandbox.sim.controls import wire
from sandbox.sim.floor_player import FloorPlayer
from sandbox.sim.freeing import free_spot
from sandbox.sim.grip import Grip
from sandbox.sim.loose import LooseBody
from sandbox.sim.motion import MotionReader, greatest
from sandbox.sim.player import Motion, Player
from sandbox.sim.progress import Progress
from sandbox.sim.seam import Seam
from sandbox.sim.stream import Stream
from sandbox.sim.sweep import FAST, THIN, sweep
from sandbox.sim.world import World
from sandbox.state import (
    ANGLE,
    NEVER,
    SPIN,
    TICK,
    TICK_RATE,
    VELOCITY_X,
    VELOCITY_Y,
    Command,
    Floats,
    Point,
    Snapshot,
    Triple,
    X,
    Y,
    wrapped,
)
from sandbox.terrain.room import room_near

_CREEP = 1e-3  # m a tick
_AT_REST = 1e-9  # m/s or rad/s; less is the solver's rounding
_FEW = 32  # loose bodies; asking more whether they sleep takes longer than reading them all


class Game:
    def __init__(self, layout: Layout, params: Params, old: Game | None = None) -> None:
        """With `old`, play goes on: the player and every object that was not edited keep their state."""
        self.layout = layout
        self._deadly_edges = layout.half_sizes if layout.edges == "respawn" else (math.inf, math.inf)
        self.world = World(layout)
        self.world.finish()
        self.world.tune(params.physics)
        self.progress = Progress(len(layout.objects))
        self.stream = Stream(self.world, self.progress, self.world.land) if self.world.land else None
        self.behaviours = list(self._built())
        self.world.finish()
        self.controls = wire(self.behaviours)
        self._clocked = [each for each in self.behaviours if each.clock is not None]
        self._clock_numbers = tuple(each.index for each in self._clocked)
        self._loose = [each for each in self.behaviours if isinstance(each, LooseBody)]
        self._driven = [each for each in self.behaviours if each.driven]
        self.moving: list[Behaviour] = [*self._loose, *self._driven]  # the rows of `motion`
        self._reader = MotionReader(self.world.space, [each.body for each in self.moving if each.body])
        self._swings = np.array([each.swing for each in self._loose] + [0.0] * len(self._driven))
        self._reaches = np.array([each.reach for each in self._loose])
        self._safe_travel = min([FAST, *(THIN * each.inner for each in self._loose)])  # m a tick that need no sweep
        self._seams = [Seam(self.world, self._loose, axis) for axis in (0, 1) if layout.periods[axis]]
        buckets, self.grip = [each for each in self.behaviours if isinstance(each, Bucket)], Grip(self.world)
        self.bucket_game = BucketGame(buckets, self.progress, params.buckets) if buckets else None
        if old:
            self._adopt(old)
        goes_on = old and old.layout.on_floor == layout.on_floor
        at, motion = (old.player.state().at, old.player.motion) if old and goes_on else (layout.spawn, None)
        if old and motion and motion.grounded:
            at = at[0], at[1] - self._ground_drop(old, at)
        self._enter(params, at, motion)
        self._motion: Floats | None = None  # until it is asked for
        self._read_bodies()
        self._last_places = self._places  # of the loose bodies, a tick ago

    @property
    def motion(self) -> Floats:
        """A row for each of `moving`."""
        if self._motion is None:
            self._motion = self._reader.read()
        return self._motion

    def real_velocities(self) -> dict[int, Triple]:
        """By row of `motion`, m/s and rad/s of the bodies that do not move as the solver's velocities say."""
        # pymunk keeps the velocity at which a body fell asleep.
        velocities = {row: (0.0, 0.0, 0.0) for row in self._drifting_rows() if self._loose[row].body.is_sleeping}
        if self.grip.held:
            velocities[self._loose.index(self.grip.held)] = self.grip.moved
        return velocities

    def tune(self, params: Params, before: Params) -> None:
        if self.bucket_game:
            self.bucket_game.rules = params.buckets
        if params.physics != before.physics:
            self.world.tune(params.physics)
            for loose in self._loose:
                loose.feel_gravity()
        if params.player != before.player and not self.player.tune(params.player):
            self.player.proxy.remove()
            self._enter(params, (self.player.capsule.x, self.player.capsule.y), self.player.motion)

    def place(self, at: Point) -> None:
        feel = self.player.feel
        self.player.place(self._room_at(at, feel.width, feel.height))

    def bookmark(self) -> Bookmark:
        clocks = tuple(each.clock or 0 for each in self._clocked)
        return Bookmark(self.player.motion.copy(), self.progress.copy(), self._clock_numbers, clocks)

    def return_to(self, snapshot: Snapshot, bookmark: Bookmark, params: Params) -> None:
        """Go on from that moment, nearly: the solver's contacts are not restored, so a pile may fall another way."""
        vars(self.progress).update(vars(bookmark.progress))
        self.grip = Grip(self.world)
        clocks = dict(zip(bookmark.numbers, bookmark.clocks, strict=True))
        for each in self._clocked:
            each.set_clock(clocks.get(each.index, 0 if each.driven else NEVER))
            if isinstance(each, movers.Mover):
                each.pose(ticks := each.clock)  # with its speed, or what rides on it would be given that twice
                each.set_clock(ticks)
        rows = dict(zip(snapshot.moving.tolist(), snapshot.motion.tolist(), strict=True))
        for loose in self._loose:
            if row := rows.get(loose.index):
                loose.resume((row[X], row[Y]), row[ANGLE], (row[VELOCITY_X], row[VELOCITY_Y]), row[SPIN])
            else:
                loose.respawn()
        self.player.proxy.remove()
        self._enter(params, snapshot.player.at, bookmark.motion.copy())
        self._read_bodies()

    def step(self, command: Command) -> None:
        world, player = self.world, self.player
        self.progress.tick += 1
        self._last_places = self._places
        self.grip.step(command)
        self._drive()
        if self.stream:
            self.stream.follow(player, self._places, self._reaches)
        for seam in self._seams:
            seam.before_step(self._places, player)
        self._sweep()
        self.grip.carry(command)
        for seam in self._seams:
            seam.lead_twins()
        player.step(command, self.progress.tick)
        world.space.step(TICK)
        for seam in self._seams:
            seam.after_step()
        player.take_momentum()
        world.travel.clear()
        self._meet_triggers()
        if self.bucket_game:
            self.bucket_game.step(self.grip)
        if self.player_is_lost():
            self._respawn_player()
        self._follow_bodies()

    def player_is_lost(self) -> bool:
        capsule, (edge, far_edge) = self.player.capsule, self._deadly_edges
        outside = capsule.y < self.layout.kill_y or abs(capsule.x) > edge or abs(capsule.y) > far_edge
        return self.progress.doomed or capsule.crushed or outside

    def _drifting_rows(self) -> list[int]:
        """The loose bodies that have a velocity, and yet are where they were a tick ago."""
        if not self._loose:
            return []
        speeds = np.abs(self.motion[: len(self._loose), VELOCITY_X:])
        if greatest(speeds) <= _AT_REST:
            return []
        return np.flatnonzero((speeds.max(1) > _AT_REST) & (self._places == self._last_places).all(1)).tolist()

    def _read_bodies(self) -> None:
        self._motion = self._reader.read()
        self._places = self._motion[: len(self._loose), X : Y + 1]
        self._travels_known = False

    def _built(self) -> Iterator[Behaviour]:
        for thing in self.layout.objects if self.stream else ():
            if self.stream and isinstance(thing, Enemy):  # it feels its way along the ground
                self.stream.cover(thing.at, thing.range + thing.size[0])
        for index, thing in enumerate(self.layout.objects):
            if (behaviour := BEHAVIOURS.get(type(thing))) and behaviour.needed_by(thing):
                yield behaviour(self.world, self.progress, index, thing)

    def _ground_drop(self, old: Game, at: Point) -> float:
        """Metres that an edit has lowered the terrain that the player was standing on."""
        if not (old.world.land and self.world.land) or self.layout.on_floor:
            return 0.0
        before = old.world.land.ground_at(at[0])
        return max(before - self.world.land.ground_at(at[0]), 0) if at[1] - before < old.player.feel.width else 0.0

    def _enter(self, params: Params, at: Point, motion: Motion | None) -> None:
        feel = params.player
        kind = FloorPlayer if self.layout.on_floor else Player
        self.player = kind(self.world, feel, self._room_at(at, feel.width, feel.height), motion)
        for contact in self.player.capsule.triggers:
            if isinstance(ladder := contact.part.owner, triggers.Ladder):  # keep hold of it
                ladder.meet_player(self.player, contact.shape)

    def _room_at(self, at: Point, width: float, height: float) -> Point:
        """The nearest place for the feet where the player is inside nothing."""
        layout, radius = self.layout, width / 2
        x, y = (
            value if abs(value) <= period else wrapped(value, period)
            for value, period in zip(at, layout.periods, strict=True)
        )
        if layout.edges in ("walls", "respawn"):
            across, along = (half - radius for half in layout.half_sizes)
            x, y = max(-across, min(across, x)), max(-along, min(along, y))
        lifts = [part for each in self._driven if isinstance(each, movers.Lift) for part in each.polygons()]
        solid = shapely.GeometryCollection([self.world.solid, *lifts])
        lift, rise = (0.0, 0.0) if layout.on_floor else (radius, max(height - width, 0))
        centre = room_near(self.world.land, (x, y + lift), radius) if self.world.land else (x, y + lift)
        free = free_spot(solid, centre, radius, rise)
        if self.stream:
            self.stream.cover(free, height + 1)
        return (x, y) if free == (x, y + lift) else (free[0], free[1] - lift)

    def _adopt(self, old: Game) -> None:
        progress = self.progress
        progress.tick, progress.deaths, progress.bursts = (old.progress.tick, old.progress.deaths, old.progress.bursts)
        progress.safe_until = old.progress.safe_until
        progress.gathered, progress.gathered_sum = old.progress.gathered, old.progress.gathered_sum
        progress.coins = len(progress.gathered)
        unedited: defaultdict[Thing, list[Behaviour]] = defaultdict(list)
        for behaviour in reversed(old.behaviours):
            unedited[behaviour.thing].append(behaviour)
        heirs: dict[object, Any] = {}
        for behaviour in self.behaviours:
            if same := unedited.get(behaviour.thing):
                heirs[same[-1]] = behaviour
                behaviour.adopt(same.pop())
        self.grip.adopt(old.grip, heirs.get(old.grip.held))
        if self.bucket_game and old.bucket_game:
            self.bucket_game.adopt(old.bucket_game, heirs)

    def _drive(self) -> None:
        world = self.world
        for behaviour in self._driven:
            behaviour.before_step()
        for loose in world.crushed:
            self._send_back(loose)
        if world.turned or world.crushed:
            self._read_bodies()
        world.turned = False
        world.crushed.clear()
        if not self._travels_known:
            motion, self._travels_known = self.motion, True
            speeds = np.hypot(motion[:, VELOCITY_X], motion[:, VELOCITY_Y])
            self._travels = (speeds + np.abs(motion[:, SPIN]) * self._swings) * TICK  # m
            world.fastest_travel = greatest(self._travels) if self.moving else 0.0

    def _send_back(self, loose: LooseBody) -> None:
        loose.respawn()
        if loose is self.grip.held:
            self.grip.held = None

    def _sweep(self) -> None:
        if self.world.fastest_travel > self._safe_travel:
            thin = self._bodies_faster_than(self._safe_travel) if self._safe_travel < FAST else []
            sweep(self.world, self._bodies_faster_than(FAST), [each for each in thin if THIN * each.inner < FAST])

    def _bodies_faster_than(self, travel: float) -> list[LooseBody]:
        """The free bodies that move over `travel` metres in this tick, or are near a platform that does."""
        fast = [self.moving[row] for row in np.flatnonzero(self._travels > travel)]
        bodies = dict.fromkeys(each for each in fast if isinstance(each, LooseBody))
        for lift in fast:
            if self._loose and isinstance(lift, movers.Lift):
                bodies |= dict.fromkeys(lift.bodies_within(self.world.fastest_travel))
        return [each for each in bodies if each is not self.grip.held]

    def _meet_triggers(self) -> None:
        player = self.player
        if player.kicked_up:
            self.progress.burst(player.kicked_up, (player.capsule.x, min(player.capsule.y, player.last_y)))
        for contact in player.capsule.triggers:
            if contact.part.owner:
                contact.part.owner.meet_player(player, contact.shape)
        for pad, visitor in self.world.pad_touches:
            if pad.owner and visitor.owner and visitor.owner.body:
                pad.owner.meet_body(visitor.owner.body)
        self.world.pad_touches.clear()
        for control in self.controls:
            control.settle()

    def _respawn_player(self) -> None:
        progress, capsule = self.progress, self.player.capsule
        progress.doomed = False
        progress.deaths += 1
        progress.safe_until = progress.tick + 1 + round(self.player.feel.respawn_grace * TICK_RATE)
        progress.burst("poof", (capsule.x, capsule.y + sum(capsule.spine) / 2))
        self.place(progress.checkpoint or self.layout.spawn)

    def _follow_bodies(self) -> None:
        """While all the loose ones sleep, their places and every speed are as they were last read."""
        loose, world, slept = self._loose, self.world, self.world.asleep
        world.asleep = len(loose) <= _FEW and all(each.body.is_sleeping for each in loose)
        if slept and world.asleep:
            self._motion = None
        else:
            self._read_bodies()
        # Bodies that only creep need looking at just now and then.
        if loose and (self.progress.tick % 16 == 0 or (self._motion is not None and self._any_loose_moves())):
            self._respawn_lost_bodies()

    def _any_loose_moves(self) -> bool:
        return greatest(self._travels[: len(self._loose)]) > _CREEP

    def _respawn_lost_bodies(self) -> None:
        (xs, ys), (edge, far_edge) = self._places.T, self._deadly_edges
        lost = ys < self.layout.kill_y
        if self.layout.edges == "respawn":
            lost |= (np.abs(xs) > edge) | (np.abs(ys) > far_edge)
        if self._driven:  # a body can get inside the ground only at the end of a row that a platform is squeezing
            lost |= shapely.contains_xy(self.world.solid, xs, ys)
        if np.count_nonzero(lost):
            for row in np.flatnonzero(lost):
                self._send_back(self._loose[row])
            self._read_bodies()
