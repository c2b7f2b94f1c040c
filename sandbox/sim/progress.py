"""How the run stands: what has been collected, and where it resumes after a fall."""

from __future__ import annotations

import numpy as np

from sandbox.state import NEVER, TICK_RATE, Burst, BurstKind, Integers, Point

_BURST_LIFE = 3 * TICK_RATE  # ticks; longer than any lasts in the picture
_MOST_BURSTS = 24


class Progress:
    def __init__(self, object_count: int) -> None:
        self.tick = 0
        self.coins = 0
        self.deaths = 0
        self.won = False
        self.doomed = False  # the player dies at the end of this tick
        self.safe_until = NEVER  # the last tick at which enemies do no harm
        self.checkpoint: Point | None = None
        self.touched: Integers = np.full(object_count, NEVER, np.int64)
        self.bursts: tuple[Burst, ...] = ()
        self.gathered: dict[int, int] = {}  # as in a snapshot
        self.gathered_sum = 0  # of those ticks, which stands for them in the hash

    def copy(self) -> Progress:
        """Cheap, since what it holds is replaced and never changed."""
        other = Progress.__new__(Progress)
        vars(other).update(vars(self))
        return other

    def mark(self, index: int, *, on: bool = True) -> None:
        """Note that an object was set off now, or has gone back to how it began."""
        self.touched = self.touched.copy()  # earlier snapshots share the old array
        self.touched[index] = self.tick if on else NEVER

    def gather(self, name: int) -> None:
        """Note that a scattered coin was taken now."""
        self.gathered = self.gathered | {name: self.tick}
        self.gathered_sum += self.tick
        self.coins += 1

    def burst(self, kind: BurstKind, at: Point) -> None:
        alive = [each for each in self.bursts[-_MOST_BURSTS:] if self.tick - each.tick < _BURST_LIFE]
        self.bursts = (*alive, Burst(kind, self.tick, at))
