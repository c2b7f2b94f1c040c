"""What goes into a tick and what comes out of it: plain data."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from sandbox.util.maths import wrap, wrap_point
from sandbox.util.types import FloatArray, IntArray, Point, Triple

BurstKind = Literal["dust", "sparkle", "poof", "confetti", "wake"]

TICK_RATE = 120  # ticks a second
TICK = 1 / TICK_RATE  # s
# m. What repeats on an open level does so within this, which divides round distances: so it looks the same far out.
FAR_PERIOD = 32_000.0
NEVER = -(10**9)  # the tick of something that has not happened

# Columns of Snapshot.motion, in pymunk.batch's order: rad, m, m, m/s, m/s, rad/s.
ANGLE, X, Y, VELOCITY_X, VELOCITY_Y, ANGULAR_VELOCITY = range(6)

_TELEPORT_DISTANCE = 2.0  # m; a longer move in one tick is a respawn, and is not interpolated


@dataclass(frozen=True, slots=True)
class Command:
    """Everything held during one tick. `stick` is analogue input from -1 to 1, added to the buttons."""

    left: bool = False
    right: bool = False
    up: bool = False
    down: bool = False
    jump: bool = False
    stick: Point = (0.0, 0.0)
    move: Triple = (0.0, 0.0, 0.0)  # the explorer's: right, up and forward, from -1 to 1
    turn: Triple = (0.0, 0.0, 0.0)  # and °/s: to the right, up, and rolling to the right
    grab: Point | None = None  # m, where a closed hand is; it takes the crate or the ball that it closes on
    twist: float = 0.0  # degrees anticlockwise that it has turned since
    throw: Triple | None = None  # on opening: m/s along both axes of play, and °/s; by default, as it was moving

    @classmethod
    def holding(cls, buttons: Iterable[str], **analogue: Any) -> Command:
        held: dict[str, Any] = dict.fromkeys(buttons, True)
        return cls(**held, **analogue)

    @property
    def x(self) -> float:
        return max(-1.0, min(1.0, bool(self.right) - bool(self.left) + self.stick[0]))

    @property
    def y(self) -> float:
        return max(-1.0, min(1.0, bool(self.up) - bool(self.down) + self.stick[1]))


class PlayerState(NamedTuple):
    at: Point  # m, the feet
    velocity: Point  # m/s that they really move at
    grounded: bool
    climbing: bool
    facing: int  # -1 left, 1 right
    stride: float  # m run or climbed, which drives the feet
    landed_tick: int
    landing_speed: float  # m/s
    heading: float = 0.0  # rad anticlockwise from x, on a floor level
    controller_velocity: Point = (0.0, 0.0)  # m/s, even if blocked; it is hashed, and drives the pose and the camera


class ExplorerState(NamedTuple):
    """Where the explorer is in a curved space. Motions start from the nearest tile, so that they stay small."""

    ground_transform: FloatArray  # the motion to the ground below; it never turns on the spot
    height: float  # m
    orientation: FloatArray  # 3 by 3: the eye's right, up and forward, as columns
    origin_transform: FloatArray | None  # the motion to the level's origin; None while that is too far to see
    from_start: float  # m along the ground; infinite once it is too far to work out
    odd_tile: bool
    trail: FloatArray  # points of the ground that were passed
    walked: float  # m
    flat_origin: Triple = (0.0, 0.0, 0.0)  # the flat point that `home` is of; on an open level, where the walk began

    @property
    def heading(self) -> float:
        """Radians to the right of the foot's z, which serves even when looking straight down."""
        right, up, forward = self.orientation.T
        level = forward - up * forward[1] if abs(right[1]) < 0.5 else forward
        return math.atan2(level[0], level[2])


class BucketRound(NamedTuple):
    """How the bucket game stands."""

    state: Literal["ready", "playing", "finished"]
    score: int
    best: int
    ticks_left: int


class ParticleBurst(NamedTuple):
    """A moment that the picture marks with particles."""

    kind: BurstKind
    tick: int
    at: Point  # m


@dataclass(frozen=True, eq=False)
class Trail:
    """Where the player will go, or went."""

    points: FloatArray  # m, the feet, moment by moment
    ghosts: tuple[tuple[int, PlayerState], ...] = ()  # each with its tick
    deaths: tuple[Point, ...] = ()
    faint: bool = False  # it is there to be compared with another

    def segments(self, periods: Point) -> FloatArray:
        """Pairs of starts and ends, the short way round a loop, and without the leap of a respawn."""
        moves = np.diff(self.points, axis=0)
        moves[:, 0], moves[:, 1] = wrap(moves[:, 0], periods[0]), wrap(moves[:, 1], periods[1])
        lengths = np.hypot(*moves.T)
        pairs: FloatArray = np.stack([self.points[:-1], self.points[:-1] + moves], 1)
        return np.asarray(pairs[(lengths > 0) & (lengths < _TELEPORT_DISTANCE)])


@dataclass(frozen=True, slots=True, eq=False)
class Snapshot:
    """The world after a tick. Objects are numbered as in `Level.objects`."""

    tick: int
    player: PlayerState
    coins: int
    deaths: int
    won: bool
    moving: IntArray  # the object in each row of `motion`
    names: tuple[str, ...]  # and its id
    motion: FloatArray
    touched: IntArray  # for every object, the tick at which it was last set off
    memory: tuple[float, ...]  # hidden state that decides the future: timers, the respawn point
    focus: Point  # m, where the camera looks; not hashed
    bursts: tuple[ParticleBurst, ...]
    zones: tuple[tuple[int, float], ...] = ()  # each zone that is acting, and how far it has eased in
    explorer: ExplorerState | None = None  # not hashed, like any camera
    gathered: Mapping[int, int] = field(default_factory=dict)  # the tick at which each scattered coin was taken
    origin: Point = (0.0, 0.0)  # m along x and z, from which an open level is drawn; not hashed
    held: int | None = None  # the object in the hand
    round: BucketRound | None = None  # on a level with buckets
    too_close: bool = False  # a ball has just gone into a bucket from too near to score
    framing: tuple[float, ...] = ()  # the bounds that the side view shows, if not the level's own
    lag: float = 0.0  # ticks before `tick` that an interpolated snapshot shows
    solver_motion: FloatArray | None = (
        None  # what is hashed, where a held or sleeping body makes it differ from `motion`
    )

    @property
    def hash(self) -> str:
        """Equal for equal play, on one machine."""
        player = self.player
        numbers = (self.tick, *player.at, *player.controller_velocity, player.grounded, self.deaths, *self.memory)
        digest = hashlib.blake2b(np.array(numbers, np.float64).tobytes(), digest_size=8)
        digest.update((self.motion if self.solver_motion is None else self.solver_motion).tobytes())
        digest.update(self.touched[self.touched != NEVER].tobytes())
        return digest.hexdigest()

    def as_dict(self) -> dict[str, Any]:
        """The state as `bendbox run` prints it."""
        player = self.player
        bodies = {
            name: {
                "at": row[X : Y + 1],
                "angle": math.degrees(row[ANGLE]),
                "velocity": row[VELOCITY_X:ANGULAR_VELOCITY],
            }
            for name, row in zip(self.names, self.motion.tolist(), strict=True)
        }
        return {
            "tick": self.tick,
            "player": {"at": list(player.at), "velocity": list(player.velocity), "grounded": player.grounded},
            "bodies": bodies,
            "coins": self.coins,
            "deaths": self.deaths,
            "won": self.won,
            "hash": self.hash,
        } | self._extras()

    def _extras(self) -> dict[str, Any]:
        extras: dict[str, Any] = {"explorer": _explorer_as_dict(self.explorer)} if self.explorer else {}
        if self.held is not None:
            extras["held"] = self.names[self.moving.tolist().index(self.held)]
        if game := self.round:
            extras["buckets"] = {
                "state": game.state,
                "score": game.score,
                "best": game.best,
                "time": game.ticks_left * TICK,
            }
        return extras


def _explorer_as_dict(explorer: ExplorerState) -> dict[str, float | None]:
    from_start = explorer.from_start if math.isfinite(explorer.from_start) else None
    return {"from_start": from_start, "height": explorer.height, "walked": explorer.walked}


def _interpolate_explorer(
    before: ExplorerState | None, after: ExplorerState | None, lag: float
) -> ExplorerState | None:
    if (
        not before
        or not after
        or before.origin_transform is not after.origin_transform
        or np.abs(after.orientation - before.orientation).max() > 0.2
    ):
        return after
    if (
        before.odd_tile != after.odd_tile
        or np.abs(after.ground_transform - before.ground_transform).max() > _TELEPORT_DISTANCE
    ):
        return after
    return after._replace(
        ground_transform=after.ground_transform - lag * (after.ground_transform - before.ground_transform),
        height=after.height - lag * (after.height - before.height),
        orientation=after.orientation - lag * (after.orientation - before.orientation),
    )


def interpolate(before: Snapshot, after: Snapshot, fraction: float, periods: Point) -> Snapshot:
    """The moment between two snapshots, taking the short way round a loop of `periods` metres."""
    if before.moving is not after.moving:  # the level was reloaded in between
        return after
    lag = 1 - fraction

    def between(start: Point, end: Point) -> Point:
        step_x, step_y = wrap_point((end[0] - start[0], end[1] - start[1]), periods)
        if math.hypot(step_x, step_y) > _TELEPORT_DISTANCE:
            return end
        return wrap_point((end[0] - lag * step_x, end[1] - lag * step_y), periods)

    steps = after.motion - before.motion
    steps[:, X], steps[:, Y] = wrap(steps[:, X], periods[0]), wrap(steps[:, Y], periods[1])
    steps[np.hypot(steps[:, X], steps[:, Y]) > _TELEPORT_DISTANCE] = 0
    steps[after.moving == after.held] = 0  # what is in the hand must not trail it
    heading = after.player.heading - lag * wrap(after.player.heading - before.player.heading, math.tau)
    earlier = dict(before.zones)
    return replace(
        after,
        player=after.player._replace(at=between(before.player.at, after.player.at), heading=heading),
        zones=tuple((zone, share - lag * (share - earlier.get(zone, 0))) for zone, share in after.zones),
        motion=after.motion - lag * steps,
        focus=between(before.focus, after.focus),
        explorer=_interpolate_explorer(before.explorer, after.explorer, lag),
        lag=lag,
    )


def static_snapshot(object_count: int, spawn: Point, focus: Point) -> Snapshot:
    """A level as it is written, with no simulation behind it."""
    player = PlayerState(spawn, (0, 0), True, False, 1, 0, NEVER, 0)
    nothing_moves = np.zeros(0, np.int64), (), np.zeros((0, ANGULAR_VELOCITY + 1))
    return Snapshot(0, player, 0, 0, False, *nothing_moves, np.full(object_count, NEVER, np.int64), (), focus, ())
