"""The stored moments of a run. The older they get, the fewer are kept, so that memory is bounded."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from sandbox.level.declaring import Value
from sandbox.level.edition import Edition
from sandbox.level.layout import Layout
from sandbox.level.loading import Level
from sandbox.level.replay import HASH_DIGITS, Replay
from sandbox.sim.bookmark import Bookmark
from sandbox.sim.simulation import Simulation
from sandbox.state import TICK_RATE, Snapshot, interpolate

BUDGET = 64_000_000  # bytes

_PER_MOMENT = 5_000  # bytes; twice its objects' size, since each also costs the garbage collector time
_PER_TUNING = 3_000  # bytes, of a set of parameters
_RECENT = 10 * TICK_RATE  # moments that are spared, if they fit in a quarter of the budget

MarkKind = Literal["coin", "death", "win"]


class Moment(NamedTuple):
    edition: Edition
    in_play: Mapping[str, Value]  # parameters
    snapshot: Snapshot
    bookmark: Bookmark

    @classmethod
    def of(cls, simulation: Simulation, last: Moment | None = None) -> Moment:
        """It shares what it can with the `last`."""
        level = simulation.level
        edition = last.edition if last and last.edition.is_of(level.layout) else Edition(level.layout, level.document)
        in_play = last.in_play if last and last.in_play == level.params.in_play else level.params.in_play
        return cls(edition, in_play, simulation.snapshot, simulation.bookmark())


class Timeline:
    def __init__(self, budget: int = BUDGET) -> None:
        self.marks: list[tuple[int, MarkKind]] = []
        self.first_level: Level
        self.budget, self._moments, self._size = budget, list[Moment](), 0
        self._stride = 1  # ticks between the old moments
        self._hashes = bytearray()

    def record(self, simulation: Simulation) -> None:
        """Before the first tick, and after each."""
        last = self._moments[-1] if self._moments else None
        moment, now = Moment.of(simulation, last), simulation.snapshot
        if not now.tick:
            self._moments, self._size, self.first_level, last = [], 0, simulation.level, None
        elif len(self._hashes) == (now.tick - 1) * HASH_DIGITS:
            self._hashes += now.hash[:HASH_DIGITS].encode()
        if last:
            before = last.snapshot
            changes: dict[MarkKind, bool] = {
                "coin": now.coins > before.coins,
                "death": now.deaths > before.deaths,
                "win": now.won > before.won,
            }
            self.marks += [(now.tick, kind) for kind, happened in changes.items() if happened]
        self._moments.append(moment)
        self._size += _size_of(moment, last)
        if self._size > self.budget:
            self._thin()

    def replay_of(self, simulation: Simulation, base: Level | None = None) -> Replay:
        """The run, with its hashes; by default for the level of its first moment."""
        return replace(simulation.recording(base or self.first_level), hashes=self._hashes.decode())

    def before(self, tick: int) -> Moment:
        """The last that is stored, up to that tick."""
        return self._moments[max(bisect_right(self._moments, tick, key=_tick_of) - 1, 0)]

    def at(self, tick: int) -> tuple[Layout, Snapshot]:
        """To look at: exact if it is stored, and otherwise between its neighbours."""
        index = min(bisect_left(self._moments, tick, key=_tick_of), len(self._moments) - 1)
        moment, before = self._moments[index], self._moments[max(index - 1, 0)].snapshot
        layout, after = moment.edition.layout, moment.snapshot
        if not before.tick < tick < after.tick:
            return layout, after
        between = interpolate(before, after, (tick - before.tick) / (after.tick - before.tick), layout.periods)
        return layout, replace(between, lag=after.tick - tick, coins=before.coins, deaths=before.deaths, won=before.won)

    def between(self, first: int, last: int) -> list[Snapshot]:
        start, end = bisect_left(self._moments, first, key=_tick_of), bisect_right(self._moments, last, key=_tick_of)
        return [each.snapshot for each in self._moments[start:end]]

    def cut(self, simulation: Simulation) -> None:
        """Forget what came after the tick that this simulation has been played to."""
        tick = simulation.tick
        self._moments[bisect_left(self._moments, tick, key=_tick_of) :] = [Moment.of(simulation)]
        self.marks = [each for each in self.marks if each[0] <= tick]
        del self._hashes[tick * HASH_DIGITS :]
        self._measure()

    def _thin(self) -> None:
        recent = max(min(_RECENT, len(self._moments) // 4), 1)
        while self._size > 0.75 * self.budget and len(self._moments) > recent + 1:
            old = self._moments[:-recent]
            kept = [each for index, each in enumerate(old) if not (index and each.snapshot.tick % self._stride)]
            self._stride *= 2 if len(kept) == len(old) else 1
            self._moments[:-recent] = kept
            self._measure()

    def _measure(self) -> None:
        self._size = sum(map(_size_of, self._moments, [None, *self._moments]))


def _tick_of(moment: Moment) -> int:
    return moment.snapshot.tick


def _size_of(moment: Moment, last: Moment | None) -> int:
    """Bytes, roughly, beyond what it shares with the one before."""
    now, before = moment.snapshot, last and last.snapshot
    size = _PER_MOMENT + now.motion.nbytes + 40 * len(moment.bookmark.clocks)
    size += _PER_TUNING * (not last or last.in_play is not moment.in_play)
    size += moment.edition.size * (not last or last.edition is not moment.edition)
    size += now.touched.nbytes * (not before or before.touched is not now.touched)
    size += 70 * len(now.gathered) * (not before or before.gathered is not now.gathered)
    if now.explorer and not (before and before.explorer and before.explorer.trail is now.explorer.trail):
        size += now.explorer.trail.nbytes
    return size
