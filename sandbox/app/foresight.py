"""The trail of ghosts while paused, and the dashed one that it is compared with."""

from __future__ import annotations

import time
from dataclasses import replace

from sandbox.analysis.forecast import Forecaster, Step, steps_of, trail_of
from sandbox.app.rewinder import Rewinder
from sandbox.app.workbench import Workbench
from sandbox.level.loading import Level
from sandbox.state import TICK_RATE, Trail

_BUDGET = 0.06  # s of a frame; a longer trail grows over the next
_SMALL = 600  # objects; the world of a larger level takes too long to build in mid-drag
_AS_PLAYED = "As played"


class _Prediction:
    """One predicted trail, which grows over several frames."""

    def __init__(self, forecaster: Forecaster, rewinder: Rewinder, level: Level, ticks: int) -> None:
        self.level, self._steps = level, list[Step]()
        self.trail: Trail | None = None
        self.growing = True
        self._coming = forecaster.steps(rewinder.moment, rewinder.tick, level, rewinder.script, ticks)

    def grow(self, deadline: float) -> None:
        if not self.growing:
            return
        for step in self._coming:
            self._steps.append(step)
            if time.perf_counter() > deadline:
                break
        else:
            self.growing = False
        self.trail = trail_of(self._steps, self.level.params)


class Foresight:
    """The solid trail is of the parameters shown. The dashed one is of the other set, pinned or current, if that
    plays differently; and otherwise from before the last change."""

    def __init__(self) -> None:
        self._shown: _Prediction | None = None
        self._other: _Prediction | None = None
        self._other_forecaster = Forecaster()
        self._recorded: Trail | None = None  # in place of a prediction, while scrubbing
        self._before: Trail | None = None
        self._before_label = ""
        self._showing_pinned = False
        self._when: object = None
        self._in_gesture = False

    @property
    def trails(self) -> tuple[Trail, ...]:
        solid = self._shown.trail if self._shown else self._recorded
        dashed = _faint(self._other.trail if self._other else self._before)
        return tuple(each for each in (solid, dashed) if each) if solid else ()

    @property
    def labels(self) -> tuple[str, ...]:
        """One for each of `trails`."""
        shown, other = ("Pinned", "Current") if self._showing_pinned else ("Current", "Pinned")
        labels = shown if self._shown else _AS_PLAYED, other if self._other else self._before_label
        return labels[: len(self.trails)]

    @property
    def growing(self) -> bool:
        return any(each and each.growing for each in (self._shown, self._other))

    def update(self, bench: Workbench, *, dragging: bool) -> None:
        """All the changes of one drag are compared with the trail from before it."""
        rewinder, level = bench.rewinder, bench.level
        ticks = (
            min(round(level.params.timeline.trail * TICK_RATE), rewinder.script.ticks - rewinder.tick)
            if bench.clock.paused
            else 0
        )
        if ticks <= 0 or (bench.focus is not None and len(level.layout.objects) > _SMALL):
            self._shown = self._other = self._recorded = self._before = self._when = None
            return
        hurried = rewinder.past is not None and (rewinder.reversing or rewinder.scrubbing)
        when = bench.simulation, rewinder.tick, ticks, level.params.timeline.ghost_gap, hurried
        if when != self._when:
            self._start_over(bench, ticks, hurried)
        elif self._shown and not _plays_alike(self._shown.level, level):
            if not self._in_gesture:
                self._before, self._before_label = self._shown.trail, "Before the last change"
            self._shown, self._in_gesture = _Prediction(rewinder.forecaster, rewinder, level, ticks), True
        self._when, self._in_gesture = when, self._in_gesture and dragging
        self._compare_with_pinned(bench, ticks)
        deadline = time.perf_counter() + _BUDGET
        for prediction in filter(None, (self._shown, self._other)):
            prediction.grow(deadline)

    def _start_over(self, bench: Workbench, ticks: int, hurried: bool) -> None:
        rewinder, level = bench.rewinder, bench.level
        snapshots = rewinder.timeline.between(rewinder.tick, rewinder.tick + ticks) if rewinder.past else []
        self._recorded, moment = trail_of(steps_of(snapshots), level.params) if snapshots else None, rewinder.moment
        unchanged = moment.edition.is_of(level.layout) and moment.in_play == level.params.in_play
        self._before, self._before_label = None if hurried or unchanged else self._recorded, _AS_PLAYED
        self._shown, self._other = None if hurried else _Prediction(rewinder.forecaster, rewinder, level, ticks), None

    def _compare_with_pinned(self, bench: Workbench, ticks: int) -> None:
        self._showing_pinned, level = bench.tuning.showing_pinned, bench.level
        other = level.with_values(bench.tuning.other_values()) if bench.tuning.pinned else level
        if not self._shown or _plays_alike(other, level):
            self._other = None
        elif not (self._other and _plays_alike(self._other.level, other)):
            self._other = _Prediction(self._other_forecaster, bench.rewinder, other, ticks)


def _plays_alike(one: Level, other: Level) -> bool:
    return one.layout is other.layout and one.params.in_play == other.params.in_play


def _faint(trail: Trail | None) -> Trail | None:
    return trail and replace(trail, faint=True)
