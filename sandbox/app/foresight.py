"""The trail of ghosts while paused, and the faint one from before the last change."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace

from sandbox.analysis.forecast import Step, steps_of, trail_of
from sandbox.app.workbench import Workbench
from sandbox.level.loading import Level
from sandbox.state import TICK_RATE, Trail

_BUDGET = 0.06  # s of a frame; a longer trail grows over the next
_SMALL = 600  # objects; the world of a larger level takes too long to build in mid-drag


class Foresight:
    def __init__(self) -> None:
        self._trail: Trail | None = None
        self._before: Trail | None = None
        self._when: object = None
        self._level: Level | None = None
        self._steps: list[Step] = []
        self._coming: Iterator[Step] | None = None
        self._in_gesture = False

    @property
    def trails(self) -> tuple[Trail, ...]:
        return tuple(each for each in (self._trail, self._before) if each) if self._trail else ()

    @property
    def growing(self) -> bool:
        return self._coming is not None

    def update(self, bench: Workbench, *, dragging: bool) -> None:
        """All the changes of one drag are compared with the trail from before it."""
        rewinder, level = bench.rewinder, bench.level
        ticks = (
            min(round(level.params.timeline.trail * TICK_RATE), rewinder.script.ticks - rewinder.tick)
            if bench.clock.paused
            else 0
        )
        if ticks <= 0 or (bench.focus is not None and len(level.layout.objects) > _SMALL):
            self._trail = self._before = self._when = self._coming = None
            return
        hurried = rewinder.past is not None and (rewinder.reversing or rewinder.scrubbing)
        when = bench.simulation, rewinder.tick, ticks, level.params.timeline.ghost_gap, hurried
        if when != self._when:
            recorded, moment = self._recorded(bench, ticks), rewinder.moment
            unchanged = moment.edition.is_of(level.layout) and moment.in_play == level.params.in_play
            self._trail, self._before = (recorded, None) if hurried else (None, None if unchanged else _faint(recorded))
            self._coming = None
            if not hurried:
                self._begin(bench, ticks)
        elif self._level and not hurried and not _plays_alike(self._level, level):
            self._before = self._before if self._in_gesture else _faint(self._trail)
            self._in_gesture = True
            self._begin(bench, ticks)
        self._when, self._level, self._in_gesture = when, level, self._in_gesture and dragging
        self._grow(level)

    def _begin(self, bench: Workbench, ticks: int) -> None:
        rewinder, self._steps = bench.rewinder, []
        self._coming = rewinder.forecaster.steps(rewinder.moment, rewinder.tick, bench.level, rewinder.script, ticks)

    def _grow(self, level: Level) -> None:
        if self._coming is None:
            return
        deadline = time.perf_counter() + _BUDGET
        for step in self._coming:
            self._steps.append(step)
            if time.perf_counter() > deadline:
                break
        else:
            self._coming = None
        self._trail = trail_of(self._steps, level.params)

    def _recorded(self, bench: Workbench, ticks: int) -> Trail | None:
        rewinder = bench.rewinder
        snapshots = rewinder.timeline.between(rewinder.tick, rewinder.tick + ticks) if rewinder.past else []
        return trail_of(steps_of(snapshots), bench.level.params) if snapshots else None


def _plays_alike(one: Level, other: Level) -> bool:
    return one.layout is other.layout and one.params.in_play == other.params.in_play


def _faint(trail: Trail | None) -> Trail | None:
    return trail and replace(trail, faint=True)
