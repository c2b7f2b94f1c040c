"""A throw that has been made: what each estimator makes of it, and where that would have sent it.

Turns a hand that holds something, the mouse or a controller, into the Command of each tick.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sandbox.level.geometry.polygons import polyline_edges
from sandbox.level.loading import Level
from sandbox.level.params.builtin import ThrowParams
from sandbox.level.pose_csv import MIN_SAMPLES, PoseSamples
from sandbox.render.view import LineSet
from sandbox.sim.throwing.velocity_estimators import ESTIMATORS, estimate_angular_velocity
from sandbox.state import Command, Snapshot, X, Y
from sandbox.util.maths import wrap_point
from sandbox.util.types import FloatArray, Triple

ESTIMATOR_COLORS = dict(
    zip(ESTIMATORS, ("#ffc21f", "#b48cf2", "#ff7a66", "#f78fd0", "#5fd39a", "#58a6ff", "#3fd8e6"), strict=True)
)

_MAX_FLIGHT_TIME = 4.0  # s
_MAX_SPIN = 3600.0  # °/s


@dataclass(frozen=True, eq=False)
class ThrowRecord:
    """The samples are in the hand's own space: the room for a controller, and the flat level for the mouse."""

    samples: PoseSamples
    level: Level
    start: FloatArray  # m, flat
    ground_height: float  # m, the height that the thing was taken from
    to_play_plane: FloatArray  # 2 by 3: from a velocity of the hand to one in the plane of play
    spin_axis: FloatArray  # that a turn of the hand about is anticlockwise in that plane
    base_velocity: FloatArray  # m/s at which the hand's space was itself moving through the level

    @property
    def params(self) -> ThrowParams:
        return self.level.params.throw

    @cached_property
    def velocities(self) -> dict[str, FloatArray]:
        return {name: self._velocity(name) for name in ESTIMATORS}

    def launch(self) -> Triple:
        """As a Command has it."""
        x, y = self._velocity(self.params.estimator).tolist()
        spin = np.degrees(estimate_angular_velocity(self.samples, self.params, self.params.estimator) @ self.spin_axis)
        return round(x, 4), round(y, 4), round(float(np.clip(spin, -_MAX_SPIN, _MAX_SPIN)), 2)

    @cached_property
    def arcs(self) -> dict[str, FloatArray]:
        """From the release, with nothing in the way: until it lands, or on a floor has all but stopped."""
        return {name: self._arc(velocity) for name, velocity in self.velocities.items()}

    def distance(self, name: str) -> float:
        """Metres from the release to the end of its arc, along the ground."""
        end = self.arcs[name][-1]
        return float(np.linalg.norm(end) if self.level.layout.on_floor else abs(end[0]))

    @cached_property
    def lines(self) -> tuple[LineSet, ...]:
        """The chosen estimator's is on top."""
        names = sorted(ESTIMATORS, key=lambda name: name == self.params.estimator)
        edges = {name: polyline_edges(arc) + self.start for name, arc in self.arcs.items()}
        return tuple(LineSet(edges[name], ESTIMATOR_COLORS[name], 3.5 if name == names[-1] else 2) for name in names)

    def _velocity(self, name: str) -> FloatArray:
        velocity = (
            self.to_play_plane @ ESTIMATORS[name](self.samples, self.params) * self.params.power + self.base_velocity
        )
        return np.asarray(velocity * min(self.params.top_speed / max(float(np.linalg.norm(velocity)), 1e-9), 1))

    def _arc(self, velocity: FloatArray) -> FloatArray:
        physics, shares = self.level.params.physics, np.linspace(0, 1, 41)[:, None]
        if self.level.layout.on_floor:
            drag = max(physics.floor_drag, 1e-6)
            return np.asarray(velocity * shares * -np.expm1(-drag * _MAX_FLIGHT_TIME) / drag)
        gravity, height, seconds = physics.gravity, max(self.start[1] - self.ground_height, 0), _MAX_FLIGHT_TIME
        if gravity > 0:
            seconds = min((velocity[1] + np.sqrt(velocity[1] ** 2 + 2 * gravity * height)) / gravity, seconds)
        return np.asarray(velocity * shares * seconds - np.array([0, gravity / 2]) * (shares * seconds) ** 2)


_MAX_THROWS = 10  # throws that the lab keeps

_MIN_THROW_SPEED = 0.3  # m/s; anything slower is no throw, and is kept out of the lab
_SAMPLE_HISTORY = 1.0  # s of samples that a throw keeps


@dataclass(eq=False)
class HeldObject:
    """One thing in one hand. Its places are flat, and go on over the seam without wrapping."""

    offset: float  # m of the thing from the plane of play
    grabbed_at: FloatArray
    target: FloatArray
    twist: float = 0.0  # degrees anticlockwise
    samples: deque[tuple[float, FloatArray, FloatArray]] = field(default_factory=deque)  # s, m and a quaternion
    last_sent: FloatArray | None = None  # where the last tick was told to put it
    launch: Triple | None = None  # once it has been let go

    def add_sample(self, time: float, place: FloatArray, turn: FloatArray) -> None:
        self.samples.append((time, place, turn))
        while self.samples[0][0] < time - _SAMPLE_HISTORY and len(self.samples) > 3:
            self.samples.popleft()


class GrabInput:
    def __init__(self) -> None:
        self.held: HeldObject | None = None
        self.throws: deque[ThrowRecord] = deque(maxlen=_MAX_THROWS)
        self._object_index = 0  # of the object that is about to be taken

    def reset(self) -> None:
        self.held = None
        self.throws.clear()

    def grab(self, level: Level, snapshot: Snapshot, number: int) -> HeldObject | None:
        """None if something is in a hand already."""
        if self.held or (at := position_of(snapshot, number)) is None:
            return None
        self.held, self._object_index = HeldObject(level.layout.objects[number].offset, at, at), number
        return self.held

    def throw(self, level: Level, carry: FloatArray, axis: FloatArray, drift: FloatArray) -> None:
        """The last three are as in a Throw."""
        assert self.held is not None
        times, places, turns = (np.array(each) for each in zip(*self.held.samples, strict=True))
        throw = ThrowRecord(
            PoseSamples(times, places, turns), level, self.held.target, self.held.grabbed_at[1], carry, axis, drift
        )
        self.held.launch = throw.launch()
        if len(set(times.tolist())) >= MIN_SAMPLES and np.hypot(*self.held.launch[:2]) > _MIN_THROW_SPEED:
            self.throws.append(throw)

    def drop(self) -> None:
        if self.held and not self.held.launch:
            self.held.launch = (0, 0, 0)

    def command(self, base: Command, level: Level, snapshot: Snapshot, ticks_left: int) -> Command:
        """The hand's move in a frame is shared among its ticks, of which this is the first of `ticks_left`."""
        if (hold := self.held) is None:
            return base
        if hold.last_sent is None:
            if snapshot.held is not None:  # by a replay, whose hand must open first
                return base
            hold.last_sent = position_of(snapshot, self._object_index)
        elif snapshot.held is None:  # it was crushed or edited away, or the level began again
            hold.last_sent = None
        elif hold.launch and hold.last_sent is hold.target:
            self.held = None
            return replace(base, throw=hold.launch)
        else:
            ticks = ticks_left - bool(hold.launch)
            step = np.array(wrap_point((hold.target - hold.last_sent).tolist(), level.layout.periods))
            hold.last_sent = hold.last_sent + step / ticks if ticks > 1 else hold.target
        if hold.last_sent is None:
            self.held = None
            return base
        x, y = wrap_point(hold.last_sent.tolist(), level.layout.periods)
        return replace(base, grab=(round(x, 4), round(y, 4)), twist=round(hold.twist, 2))

    def predict_snapshot(self, level: Level, snapshot: Snapshot) -> Snapshot:
        """A fast display has frames with no tick. In those too, a thing that is moving freely is drawn at the hand."""
        hold, periods = self.held, level.layout.periods
        if hold is None or hold.last_sent is None or hold.last_sent is hold.target or snapshot.held is None:
            return snapshot
        motion, row = snapshot.motion.copy(), snapshot.moving.tolist().index(snapshot.held)
        if np.abs(wrap_point((motion[row, X : Y + 1] - hold.last_sent).tolist(), periods)).max() < 1e-3:
            motion[row, X : Y + 1] = wrap_point(hold.target.tolist(), periods)
        return replace(snapshot, motion=motion)


def position_of(snapshot: Snapshot, number: int) -> FloatArray | None:
    rows = np.flatnonzero(snapshot.moving == number)
    return snapshot.motion[rows[0], X : Y + 1].copy() if len(rows) else None
