"""Moves the workbench through time: back along the timeline, and into play again."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from sandbox.analysis.forecast import Forecaster
from sandbox.analysis.timeline import Moment, Timeline
from sandbox.app.clock import LONGEST_FRAME, TickClock
from sandbox.app.past import Past, Understudy, script_of
from sandbox.level.loading import Level
from sandbox.level.replay import Replay
from sandbox.render.memo import Memo
from sandbox.sim.simulation import Simulation
from sandbox.state import TICK_RATE, Snapshot

_HURRY = 0.1  # s of each frame, while the user waits
_LEISURE = 0.012  # s of each frame, while they look
_LEAD = 4 * TICK_RATE  # ticks short of the moment shown, so that going a little further back does not waste the work
_SMALL = 2000  # objects; the world of a larger level takes too long to build behind the user's back
_SPEEDING_UP = 1.5  # s of rewinding that add the first speed again


class Playback(Protocol):
    """What rewinding needs of the session."""

    simulation: Simulation
    clock: TickClock
    replay: Replay | None

    @property
    def level(self) -> Level: ...
    def apply(self) -> None: ...
    def hold_level(self) -> None: ...
    def follow_replay(self) -> None: ...
    def go_on_with(self, simulation: Simulation, script: Replay) -> None: ...


class Rewinder:
    def __init__(self, bench: Playback) -> None:
        self._bench, self.forecaster = bench, Forecaster()
        self._resumes, self._held_for, self._owed = False, 0.0, 0.0
        self.reversing = False  # the key is down
        self.scrubbing = False  # the timeline is being dragged
        self._script = Memo[Replay]()
        self.start_again()

    def start_again(self) -> None:
        self.timeline, self._understudy = Timeline(), Understudy()
        self.past: Past | None = None
        self._ahead = 0  # the tick that a watched replay is being hurried to
        self.timeline.record(self._bench.simulation)

    @property
    def tick(self) -> int:
        return self.past.tick if self.past else self._bench.simulation.tick

    @property
    def script(self) -> Replay:
        """All the input that is known, before and after the moment shown."""
        bench = self._bench
        if self.past:
            return self.past.script
        sources = bench.simulation.snapshot.tick, bench.simulation, bench.replay
        return self._script.get(sources, lambda: script_of(self.timeline.replay_of(bench.simulation), bench.replay))

    @property
    def moment(self) -> Moment:
        """The last stored one, up to the tick shown."""
        stored = self.timeline.before(self.tick)
        return stored if self.past else Moment.of(self._bench.simulation, stored)

    @property
    def snapshot(self) -> Snapshot | None:
        """While in the past: that moment, in the level as it is now."""
        return self.forecaster.carried_over(*self.timeline.at(self.past.tick), self._bench.level) if self.past else None

    @property
    def progress(self) -> float | None:
        """From 0 to 1, while play is about to go on from the past."""
        return self._understudy.share_of(self.past.tick) if self.past and self.past.arrival else None

    @property
    def resumes(self) -> bool:
        """Whether this pause will end by itself."""
        return (self.reversing and self._resumes) or self.progress is not None

    def seek(self, tick: int) -> None:
        """Pause, and show that tick."""
        bench, script = self._bench, self.script
        bench.clock.paused, tick = True, min(max(tick, 0), script.ticks)
        self._ahead, was_present = tick * (tick > bench.simulation.tick), self.past is None
        if tick >= bench.simulation.tick:
            self.past = None
        elif self.past:
            self.past.tick, self.past.arrival = tick, None
        else:
            bench.hold_level()
            self.past = Past(tick, replace(self.timeline.replay_of(bench.simulation), hashes=""), script)
        if was_present != (self.past is None) or script.events:
            bench.apply()

    def reverse(self, held: bool) -> None:
        """Letting go plays on, if play is what it broke into."""
        if held and not self.reversing:
            self._resumes, self._held_for, self._owed = not self._bench.clock.paused or self.progress is not None, 0, 0
            self.seek(self.tick - 1)
        elif self.reversing and not held and self._resumes:
            self.play_on(take_over=True)
        self.reversing = held

    def play_on(self, *, take_over: bool, then: Callable[[], None] | None = None) -> None:
        """Unless the user takes over, the recorded input is followed. `then` takes the place of unpausing."""
        bench = self._bench

        def arrive() -> None:
            bench.replay = None if take_over else bench.replay
            if then:
                then()
            else:
                bench.clock.paused = False

        if self.past:
            self.past.arrival = arrive
        else:
            arrive()

    def advance(self, seconds: float) -> None:
        bench, past = self._bench, self.past
        if self.reversing:
            self._held_for += (seconds := min(seconds, LONGEST_FRAME))
            self._owed += (
                seconds * TICK_RATE * bench.level.params.timeline.rewind_speed * (1 + self._held_for / _SPEEDING_UP)
            )
            ticks, self._owed = divmod(self._owed, 1)
            self.seek(self.tick - int(ticks))
        elif past and past.arrival:
            self._come_back(past, past.arrival)
        elif past and not self.scrubbing and len(bench.level.layout.objects) < _SMALL:
            self._get_ready(past)
        deadline = time.perf_counter() + _HURRY
        while (
            bench.replay
            and bench.clock.paused
            and bench.simulation.tick < self._ahead
            and time.perf_counter() < deadline
        ):
            bench.follow_replay()

    def _get_ready(self, past: Past) -> None:
        spare = self._understudy.simulation
        if spare is None or not past.tick - _LEAD <= spare.tick <= past.tick:
            self._understudy.work(self.timeline.first_level, past.history, max(past.tick - _LEAD, 0), _LEISURE)

    def _come_back(self, past: Past, arrival: Callable[[], None]) -> None:
        if simulation := self._understudy.work(self.timeline.first_level, past.history, past.tick, _HURRY):
            self.timeline.cut(simulation)
            self.past, self._understudy = None, Understudy()
            self._bench.go_on_with(simulation, past.script)
            arrival()
