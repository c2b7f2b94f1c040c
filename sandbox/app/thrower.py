"""Turns a hand that holds something, the mouse or a controller, into the Command of each tick."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from sandbox.app.throws import Throw
from sandbox.level.loading import Level
from sandbox.level.samples import FEWEST, Samples
from sandbox.state import Command, Floats, Snapshot, Triple, X, Y, wrapped_point

RECENT = 10  # throws that the lab keeps

_DROP = 0.3  # m/s; anything slower is no throw, and is kept out of the lab
_HISTORY = 1.0  # s of samples that a throw keeps


@dataclass(eq=False)
class Hold:
    """One thing in one hand. Its places are flat, and go on over the seam without wrapping."""

    offset: float  # m of the thing from the plane of play
    taken_at: Floats
    target: Floats
    twist: float = 0.0  # degrees anticlockwise
    samples: deque[tuple[float, Floats, Floats]] = field(default_factory=deque)  # s, m and a quaternion
    sent: Floats | None = None  # where the last tick was told to put it
    launch: Triple | None = None  # once it has been let go

    def sample(self, time: float, place: Floats, turn: Floats) -> None:
        self.samples.append((time, place, turn))
        while self.samples[0][0] < time - _HISTORY and len(self.samples) > 3:
            self.samples.popleft()


class Thrower:
    def __init__(self) -> None:
        self.hold: Hold | None = None
        self.throws: deque[Throw] = deque(maxlen=RECENT)
        self._number = 0  # of the object that is about to be taken

    def reset(self) -> None:
        self.hold = None
        self.throws.clear()

    def take(self, level: Level, snapshot: Snapshot, number: int) -> Hold | None:
        """None if something is in a hand already."""
        if self.hold or (at := place_of(snapshot, number)) is None:
            return None
        self.hold, self._number = Hold(level.layout.objects[number].offset, at, at), number
        return self.hold

    def throw(self, level: Level, carry: Floats, axis: Floats, drift: Floats) -> None:
        """The last three are as in a Throw."""
        assert self.hold is not None
        times, places, turns = (np.array(each) for each in zip(*self.hold.samples, strict=True))
        throw = Throw(Samples(times, places, turns), level, self.hold.target, self.hold.taken_at[1], carry, axis, drift)
        self.hold.launch = throw.launch()
        if len(set(times.tolist())) >= FEWEST and np.hypot(*self.hold.launch[:2]) > _DROP:
            self.throws.append(throw)

    def drop(self) -> None:
        if self.hold and not self.hold.launch:
            self.hold.launch = (0, 0, 0)

    def command(self, base: Command, level: Level, snapshot: Snapshot, ticks_left: int) -> Command:
        """The hand's move in a frame is shared among its ticks, of which this is the first of `ticks_left`."""
        if (hold := self.hold) is None:
            return base
        if hold.sent is None:
            if snapshot.held is not None:  # by a replay, whose hand must open first
                return base
            hold.sent = place_of(snapshot, self._number)
        elif snapshot.held is None:  # it was crushed or edited away, or the level began again
            hold.sent = None
        elif hold.launch and hold.sent is hold.target:
            self.hold = None
            return replace(base, throw=hold.launch)
        else:
            ticks = ticks_left - bool(hold.launch)
            step = np.array(wrapped_point((hold.target - hold.sent).tolist(), level.layout.periods))
            hold.sent = hold.sent + step / ticks if ticks > 1 else hold.target
        if hold.sent is None:
            self.hold = None
            return base
        x, y = wrapped_point(hold.sent.tolist(), level.layout.periods)
        return replace(base, grab=(round(x, 4), round(y, 4)), twist=round(hold.twist, 2))

    def shown(self, level: Level, snapshot: Snapshot) -> Snapshot:
        """A fast display has frames with no tick. In those too, a thing that is moving freely is drawn at the hand."""
        hold, periods = self.hold, level.layout.periods
        if hold is None or hold.sent is None or hold.sent is hold.target or snapshot.held is None:
            return snapshot
        motion, row = snapshot.motion.copy(), snapshot.moving.tolist().index(snapshot.held)
        if np.abs(wrapped_point((motion[row, X : Y + 1] - hold.sent).tolist(), periods)).max() < 1e-3:
            motion[row, X : Y + 1] = wrapped_point(hold.target.tolist(), periods)
        return replace(snapshot, motion=motion)


def place_of(snapshot: Snapshot, number: int) -> Floats | None:
    rows = np.flatnonzero(snapshot.moving == number)
    return snapshot.motion[rows[0], X : Y + 1].copy() if len(rows) else None
