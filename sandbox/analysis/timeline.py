"""The stored moments of a run. The older they get, the fewer are kept, so that memory is bounded."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from sandbox.level.level_data import LevelData
from sandbox.level.loading import Level
from sandbox.level.params.parameter import ParamValue
from sandbox.level.replay import HASH_DIGITS, LevelRevision, Replay
from sandbox.sim.save_state import SaveState
from sandbox.sim.simulation import Simulation
from sandbox.state import TICK_RATE, Snapshot, interpolate

MEMORY_BUDGET = 64_000_000  # bytes

_BYTES_PER_KEYFRAME = 5_000  # bytes; twice its objects' size, since each also costs the garbage collector time
_BYTES_PER_PARAM_SET = 3_000  # bytes, of a set of parameters
_RECENT_KEYFRAMES = 10 * TICK_RATE  # moments that are spared, if they fit in a quarter of the budget

MarkerKind = Literal["coin", "death", "win"]


class Keyframe(NamedTuple):
    revision: LevelRevision
    gameplay_values: Mapping[str, ParamValue]  # parameters
    snapshot: Snapshot
    save_state: SaveState

    @classmethod
    def capture(cls, simulation: Simulation, last: Keyframe | None = None) -> Keyframe:
        """It shares what it can with the `last`."""
        level = simulation.level
        edition = (
            last.revision
            if last and last.revision.has_layout(level.layout)
            else LevelRevision(level.layout, level.document)
        )
        in_play = (
            last.gameplay_values
            if last and last.gameplay_values == level.params.gameplay_values
            else level.params.gameplay_values
        )
        return cls(edition, in_play, simulation.snapshot, simulation.save_state())


class Timeline:
    def __init__(self, budget: int = MEMORY_BUDGET) -> None:
        self.markers: list[tuple[int, MarkerKind]] = []
        self.first_level: Level
        self.budget, self._keyframes, self._size = budget, list[Keyframe](), 0
        self._stride = 1  # ticks between the old moments
        self._hashes = bytearray()

    def record(self, simulation: Simulation) -> None:
        """Before the first tick, and after each."""
        last = self._keyframes[-1] if self._keyframes else None
        moment, now = Keyframe.capture(simulation, last), simulation.snapshot
        if not now.tick:
            self._keyframes, self._size, self.first_level, last = [], 0, simulation.level, None
        elif len(self._hashes) == (now.tick - 1) * HASH_DIGITS:
            self._hashes += now.hash[:HASH_DIGITS].encode()
        if last:
            before = last.snapshot
            changes: dict[MarkerKind, bool] = {
                "coin": now.coins > before.coins,
                "death": now.deaths > before.deaths,
                "win": now.won > before.won,
            }
            self.markers += [(now.tick, kind) for kind, happened in changes.items() if happened]
        self._keyframes.append(moment)
        self._size += _size_of(moment, last)
        if self._size > self.budget:
            self._decimate()

    def replay_of(self, simulation: Simulation, base: Level | None = None) -> Replay:
        """The run, with its hashes; by default for the level of its first moment."""
        return replace(simulation.recording(base or self.first_level), hashes=self._hashes.decode())

    def keyframe_before(self, tick: int) -> Keyframe:
        """The last that is stored, up to that tick."""
        return self._keyframes[max(bisect_right(self._keyframes, tick, key=_tick_of) - 1, 0)]

    def sample(self, tick: int) -> tuple[LevelData, Snapshot]:
        """To look at: exact if it is stored, and otherwise between its neighbours."""
        index = min(bisect_left(self._keyframes, tick, key=_tick_of), len(self._keyframes) - 1)
        moment, before = self._keyframes[index], self._keyframes[max(index - 1, 0)].snapshot
        layout, after = moment.revision.layout, moment.snapshot
        if not before.tick < tick < after.tick:
            return layout, after
        between = interpolate(before, after, (tick - before.tick) / (after.tick - before.tick), layout.periods)
        return layout, replace(between, lag=after.tick - tick, coins=before.coins, deaths=before.deaths, won=before.won)

    def snapshots_between(self, first: int, last: int) -> list[Snapshot]:
        start, end = (
            bisect_left(self._keyframes, first, key=_tick_of),
            bisect_right(self._keyframes, last, key=_tick_of),
        )
        return [each.snapshot for each in self._keyframes[start:end]]

    def truncate(self, simulation: Simulation) -> None:
        """Forget what came after the tick that this simulation has been played to."""
        tick = simulation.tick
        self._keyframes[bisect_left(self._keyframes, tick, key=_tick_of) :] = [Keyframe.capture(simulation)]
        self.markers = [each for each in self.markers if each[0] <= tick]
        del self._hashes[tick * HASH_DIGITS :]
        self._recompute_size()

    def _decimate(self) -> None:
        recent = max(min(_RECENT_KEYFRAMES, len(self._keyframes) // 4), 1)
        while self._size > 0.75 * self.budget and len(self._keyframes) > recent + 1:
            old = self._keyframes[:-recent]
            kept = [each for index, each in enumerate(old) if not (index and each.snapshot.tick % self._stride)]
            self._stride *= 2 if len(kept) == len(old) else 1
            self._keyframes[:-recent] = kept
            self._recompute_size()

    def _recompute_size(self) -> None:
        self._size = sum(map(_size_of, self._keyframes, [None, *self._keyframes]))


def _tick_of(moment: Keyframe) -> int:
    return moment.snapshot.tick


def _size_of(moment: Keyframe, last: Keyframe | None) -> int:
    """Bytes, roughly, beyond what it shares with the one before."""
    now, before = moment.snapshot, last and last.snapshot
    size = _BYTES_PER_KEYFRAME + now.motion.nbytes + 40 * len(moment.save_state.tick_counters)
    size += _BYTES_PER_PARAM_SET * (not last or last.gameplay_values is not moment.gameplay_values)
    size += moment.revision.size_bytes * (not last or last.revision is not moment.revision)
    size += now.touched.nbytes * (not before or before.touched is not now.touched)
    size += 70 * len(now.gathered) * (not before or before.gathered is not now.gathered)
    if now.explorer and not (before and before.explorer and before.explorer.trail is now.explorer.trail):
        size += now.explorer.trail.nbytes
    return size
