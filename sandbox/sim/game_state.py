"""How the run stands: what has been collected, and where it resumes after a fall."""

from __future__ import annotations

import numpy as np

from sandbox.state import NEVER, TICK_RATE, BurstKind, ParticleBurst
from sandbox.util.types import IntArray, Point

_BURST_LIFETIME = 3 * TICK_RATE  # ticks; longer than any lasts in the picture
_MAX_BURSTS = 24


class GameState:
    def __init__(self, object_count: int) -> None:
        self.tick = 0
        self.coins = 0
        self.deaths = 0
        self.won = False
        self.dying = False  # the player dies at the end of this tick
        self.invulnerable_until = NEVER  # the last tick at which enemies do no harm
        self.checkpoint: Point | None = None
        self.touched: IntArray = np.full(object_count, NEVER, np.int64)
        self.bursts: tuple[ParticleBurst, ...] = ()
        self.gathered: dict[int, int] = {}  # as in a snapshot
        self.gathered_sum = 0  # of those ticks, which stands for them in the hash

    def copy(self) -> GameState:
        """Cheap, since what it holds is replaced and never changed."""
        other = GameState.__new__(GameState)
        vars(other).update(vars(self))
        return other

    def set_touched(self, index: int, *, on: bool = True) -> None:
        """Note that an object was set off now, or has gone back to how it began."""
        self.touched = self.touched.copy()  # earlier snapshots share the old array
        self.touched[index] = self.tick if on else NEVER

    def gather_coin(self, name: int) -> None:
        """Note that a scattered coin was taken now."""
        self.gathered = self.gathered | {name: self.tick}
        self.gathered_sum += self.tick
        self.coins += 1

    def add_burst(self, kind: BurstKind, at: Point) -> None:
        alive = [each for each in self.bursts[-_MAX_BURSTS:] if self.tick - each.tick < _BURST_LIFETIME]
        self.bursts = (*alive, ParticleBurst(kind, self.tick, at))
