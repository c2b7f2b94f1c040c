"""What goes into a tick and what comes out of it: plain data."""

from __future__ import annotations

import hashlib
import math
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Point = tuple[float, float]
Triple = tuple[float, float, float]
BurstKind = Literal["dust", "sparkle", "poof", "confetti", "wake"]

TICK_RATE = 120  # ticks a second
TICK = 1 / TICK_RATE  # s
NEVER = -(10**9)  # the tick of something that has not happened

# Columns of Snapshot.motion, in pymunk.batch's order: rad, m, m, m/s, m/s, rad/s.
ANGLE, X, Y, VELOCITY_X, VELOCITY_Y, SPIN = range(6)

_JUMP_CUT = 2.0  # m; a longer move in one tick is a respawn, and is not interpolated


def wrapped(x: Any, period: float) -> Any:
    """Bring x (a number or an array) within half a period of 0. A period of 0 means no loop."""
    return x - period * ((x / period + 0.5) // 1) if period else x


def wrapped_point(point: Point, periods: Point) -> Point:
    """A floor level can loop both ways."""
    return wrapped(point[0], periods[0]), wrapped(point[1], periods[1])


@dataclass(frozen=True, slots=True)
class Command:
    """Everything held during one tick. `stick` is analogue input from -1 to 1, added to the buttons."""

    left: bool = False
    right: bool = False
    up: bool = False
    down: bool = False
    jump: bool = False
    stick: Point = (0.0, 0.0)

    @property
    def x(self) -> float:
        return max(-1.0, min(1.0, self.right - self.left + self.stick[0]))

    @property
    def y(self) -> float:
        return max(-1.0, min(1.0, self.up - self.down + self.stick[1]))


class PlayerState(NamedTuple):
    at: Point  # m, the feet
    velocity: Point  # m/s
    grounded: bool
    climbing: bool
    facing: int  # -1 left, 1 right
    stride: float  # m run or climbed, which drives the feet
    landed_tick: int
    landing_speed: float  # m/s
    heading: float = 0.0  # rad anticlockwise from x, on a floor level


class Burst(NamedTuple):
    """A moment that the picture marks with particles."""

    kind: BurstKind
    tick: int
    at: Point  # m


@dataclass(frozen=True, slots=True, eq=False)
class Snapshot:
    """The world after a tick. Objects are numbered as in `Level.objects`."""

    tick: int
    player: PlayerState
    coins: int
    deaths: int
    won: bool
    moving: Integers  # the object in each row of `motion`
    names: tuple[str, ...]  # and its id
    motion: Floats
    touched: Integers  # for every object, the tick at which it was last set off
    memory: tuple[float, ...]  # hidden state that decides the future: timers, the respawn point
    focus: Point  # m, where the camera looks; not hashed
    bursts: tuple[Burst, ...]
    zones: tuple[tuple[int, float], ...] = ()  # each zone that is acting, and how far it has eased in
    lag: float = 0.0  # ticks before `tick` that an interpolated snapshot shows

    @property
    def hash(self) -> str:
        """Equal for equal play, on one machine."""
        player = self.player
        numbers = (self.tick, *player.at, *player.velocity, player.grounded, self.deaths, *self.memory)
        digest = hashlib.blake2b(np.array(numbers, np.float64).tobytes(), digest_size=8)
        digest.update(self.motion.tobytes())
        digest.update(self.touched[self.touched != NEVER].tobytes())
        return digest.hexdigest()

    def as_dict(self) -> dict[str, Any]:
        """The state as `bendbox run` prints it."""
        player = self.player
        bodies = {
            name: {"at": row[X : Y + 1], "angle": math.degrees(row[ANGLE]), "velocity": row[VELOCITY_X:SPIN]}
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
        }


def interpolate(before: Snapshot, after: Snapshot, fraction: float, periods: Point) -> Snapshot:
    """The moment between two snapshots, taking the short way round a loop of `periods` metres."""
    if before.moving is not after.moving:  # the level was reloaded in between
        return after
    lag = 1 - fraction

    def between(start: Point, end: Point) -> Point:
        step_x, step_y = wrapped_point((end[0] - start[0], end[1] - start[1]), periods)
        if math.hypot(step_x, step_y) > _JUMP_CUT:
            return end
        return wrapped_point((end[0] - lag * step_x, end[1] - lag * step_y), periods)

    steps = after.motion - before.motion
    steps[:, X], steps[:, Y] = wrapped(steps[:, X], periods[0]), wrapped(steps[:, Y], periods[1])
    steps[np.hypot(steps[:, X], steps[:, Y]) > _JUMP_CUT] = 0
    heading = after.player.heading - lag * wrapped(after.player.heading - before.player.heading, math.tau)
    earlier = dict(before.zones)
    return replace(
        after,
        player=after.player._replace(at=between(before.player.at, after.player.at), heading=heading),
        zones=tuple((zone, share - lag * (share - earlier.get(zone, 0))) for zone, share in after.zones),
        motion=after.motion - lag * steps,
        focus=between(before.focus, after.focus),
        lag=lag,
    )
