"""The state of a run, apart from its bodies: the tick, the score, the checkpoint and which objects were touched."""

from __future__ import annotations

import numpy as np

from sandbox.state import NEVER, TICK_RATE, BurstKind, ParticleBurst
from sandbox.util.types import IntArray, Point

_BURST_LIFETIME = 3 * TICK_RATE  # ticks; longer than any particle effect lasts on screen
_MAX_BURSTS = 24


class GameState:
    """The state that the game and all its behaviours share.

    Its arrays and containers are replaced and never changed in place, so copies and snapshots can share them.
    """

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
        self.gathered: dict[int, int] = {}  # the tick at which each scattered coin was collected, by its id
        self.gathered_sum = 0  # the sum of those ticks, which represents them in the state hash

    def copy(self) -> GameState:
        other = GameState.__new__(GameState)  # skips __init__, which would allocate `touched`
        other.restore(self)
        return other

    def restore(self, saved: GameState) -> None:
        """Take every field from `saved`. This works in place, since the behaviours hold references to this object."""
        self.tick, self.coins, self.deaths = saved.tick, saved.coins, saved.deaths
        self.won, self.dying, self.invulnerable_until = saved.won, saved.dying, saved.invulnerable_until
        self.checkpoint, self.touched, self.bursts = saved.checkpoint, saved.touched, saved.bursts
        self.gathered, self.gathered_sum = saved.gathered, saved.gathered_sum

    def set_touched(self, index: int, *, on: bool = True) -> None:
        """Record that an object was triggered in this tick; or, with `on=False`, reset it to untouched."""
        self.touched = self.touched.copy()  # earlier snapshots share the old array
        self.touched[index] = self.tick if on else NEVER

    def gather_coin(self, coin_id: int) -> None:
        """Record that a coin scattered on the terrain was collected in this tick."""
        self.gathered = self.gathered | {coin_id: self.tick}
        self.gathered_sum += self.tick
        self.coins += 1

    def add_burst(self, kind: BurstKind, at: Point) -> None:
        """Start a particle burst, and drop those that have expired."""
        alive = [each for each in self.bursts[-_MAX_BURSTS:] if self.tick - each.tick < _BURST_LIFETIME]
        self.bursts = (*alive, ParticleBurst(kind, self.tick, at))
