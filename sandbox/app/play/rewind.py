"""A visit to an earlier moment of the run, and the way back into play from there.

Moves the workbench through time: back along the timeline, and into play again.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from sandbox.analysis.prediction import Predictor
from sandbox.analysis.timeline import Keyframe, Timeline
from sandbox.app.play.clock import MAX_FRAME_TIME, TickClock
from sandbox.level.loading import Level
from sandbox.level.replay import Replay
from sandbox.sim.simulation import Simulation
from sandbox.state import TICK_RATE, Snapshot
from sandbox.util.caching import Memo


@dataclass
class RewindState:
    tick: int
    history: Replay  # the whole run, as it was played
    input_track: (
        Replay  # what to follow from any moment: the same input, and the rest of a replay that was being watched
    )
    on_resume: Callable[[], None] | None = None  # while play is about to go on from here: what to do first


def build_input_track(history: Replay, watched: Replay | None) -> Replay:
    """Sliders and files are not rewound, so their events are left out; but a watched replay keeps its own."""
    now, moves = history.ticks, [replace(each, params={}, revision=None) for each in history.events if each.position]
    if watched is None:
        return Replay(history.inputs, tuple(moves), now)
    inputs = (*history.inputs, (now, watched.command(now)), *(each for each in watched.inputs if each[0] > now))
    theirs = [replace(each, position=None) if each.tick < now else each for each in watched.events]
    return Replay(inputs, tuple(sorted([*theirs, *moves], key=lambda each: each.tick)), max(watched.ticks, now))


class Resimulator:
    """Plays the run again from its start, since no copy of pymunk's world goes on exactly like the original."""

    def __init__(self) -> None:
        self.simulation: Simulation | None = None

    def progress_to(self, tick: int) -> float:
        """How much of the way to that tick it has come."""
        return self.simulation.tick / max(tick, 1) if self.simulation and self.simulation.tick <= tick else 0.0

    def run_to(self, first: Level, history: Replay, tick: int, seconds: float) -> Simulation | None:
        """Returns the simulation, once it is at that tick."""
        deadline = time.perf_counter() + seconds
        if self.simulation is None or self.simulation.tick > tick:
            self.simulation = Simulation(first)
        for _ in self.simulation.play(tick - self.simulation.tick, history):
            if time.perf_counter() > deadline:
                break
        return self.simulation if self.simulation.tick == tick else None


_FOREGROUND_BUDGET = 0.1  # s of each frame, while the user waits
_BACKGROUND_BUDGET = 0.012  # s of each frame, while they look
_RESIMULATION_MARGIN = (
    4 * TICK_RATE
)  # ticks short of the moment shown, so that going a little further back does not waste the work
_MAX_BACKGROUND_OBJECTS = 2000  # objects; the world of a larger level takes too long to build behind the user's back
_ACCELERATION_TIME = 1.5  # s of rewinding that add the first speed again


class RewindTarget(Protocol):
    """What rewinding needs of the session."""

    simulation: Simulation
    clock: TickClock
    replay: Replay | None

    @property
    def level(self) -> Level: ...
    def apply(self) -> None: ...
    def freeze_simulation(self) -> None: ...
    def step_replay(self) -> None: ...
    def replace_simulation(self, simulation: Simulation, script: Replay) -> None: ...


class Rewinder:
    def __init__(self, bench: RewindTarget) -> None:
        self._session, self.forecaster = bench, Predictor()
        self._was_playing, self._hold_time, self._accumulator = False, 0.0, 0.0
        self.rewinding = False  # the key is down
        self.scrubbing = False  # the timeline is being dragged
        self._input_track = Memo[Replay]()
        self.reset()

    def reset(self) -> None:
        self.timeline, self._resimulator = Timeline(), Resimulator()
        self.rewound: RewindState | None = None
        self._fast_forward_tick = 0  # the tick that a watched replay is being hurried to
        self.timeline.record(self._session.simulation)

    @property
    def tick(self) -> int:
        return self.rewound.tick if self.rewound else self._session.simulation.tick

    @property
    def input_track(self) -> Replay:
        """All the input that is known, before and after the moment shown."""
        bench = self._session
        if self.rewound:
            return self.rewound.input_track
        sources = bench.simulation.snapshot.tick, bench.simulation, bench.replay
        return self._input_track.get(
            sources, lambda: build_input_track(self.timeline.replay_of(bench.simulation), bench.replay)
        )

    @property
    def keyframe(self) -> Keyframe:
        """The last stored one, up to the tick shown."""
        stored = self.timeline.keyframe_before(self.tick)
        return stored if self.rewound else Keyframe.capture(self._session.simulation, stored)

    @property
    def snapshot(self) -> Snapshot | None:
        """While in the past: that moment, in the level as it is now."""
        return (
            self.forecaster.remap_snapshot(*self.timeline.sample(self.rewound.tick), self._session.level)
            if self.rewound
            else None
        )

    @property
    def resume_progress(self) -> float | None:
        """From 0 to 1, while play is about to go on from the past."""
        return self._resimulator.progress_to(self.rewound.tick) if self.rewound and self.rewound.on_resume else None

    @property
    def will_resume(self) -> bool:
        """Whether this pause will end by itself."""
        return (self.rewinding and self._was_playing) or self.resume_progress is not None

    def seek(self, tick: int) -> None:
        """Pause, and show that tick."""
        bench, script = self._session, self.input_track
        bench.clock.paused, tick = True, min(max(tick, 0), script.ticks)
        self._fast_forward_tick, was_present = tick * (tick > bench.simulation.tick), self.rewound is None
        if tick >= bench.simulation.tick:
            self.rewound = None
        elif self.rewound:
            self.rewound.tick, self.rewound.on_resume = tick, None
        else:
            bench.freeze_simulation()
            self.rewound = RewindState(tick, replace(self.timeline.replay_of(bench.simulation), hashes=""), script)
        if was_present != (self.rewound is None) or script.events:
            bench.apply()

    def set_rewinding(self, held: bool) -> None:
        """Letting go plays on, if play is what it broke into."""
        if held and not self.rewinding:
            self._was_playing, self._hold_time, self._accumulator = (
                not self._session.clock.paused or self.resume_progress is not None,
                0,
                0,
            )
            self.seek(self.tick - 1)
        elif self.rewinding and not held and self._was_playing:
            self.resume(take_over=True)
        self.rewinding = held

    def resume(self, *, take_over: bool, then: Callable[[], None] | None = None) -> None:
        """Unless the user takes over, the recorded input is followed. `then` takes the place of unpausing."""
        bench = self._session

        def arrive() -> None:
            bench.replay = None if take_over else bench.replay
            if then:
                then()
            else:
                bench.clock.paused = False

        if self.rewound:
            self.rewound.on_resume = arrive
        else:
            arrive()

    def advance(self, seconds: float) -> None:
        bench, past = self._session, self.rewound
        if self.rewinding:
            self._hold_time += (seconds := min(seconds, MAX_FRAME_TIME))
            self._accumulator += (
                seconds
                * TICK_RATE
                * bench.level.params.timeline.rewind_speed
                * (1 + self._hold_time / _ACCELERATION_TIME)
            )
            ticks, self._accumulator = divmod(self._accumulator, 1)
            self.seek(self.tick - int(ticks))
        elif past and past.on_resume:
            self._resimulate_and_resume(past, past.on_resume)
        elif past and not self.scrubbing and len(bench.level.layout.objects) < _MAX_BACKGROUND_OBJECTS:
            self._resimulate_in_background(past)
        deadline = time.perf_counter() + _FOREGROUND_BUDGET
        while (
            bench.replay
            and bench.clock.paused
            and bench.simulation.tick < self._fast_forward_tick
            and time.perf_counter() < deadline
        ):
            bench.step_replay()

    def _resimulate_in_background(self, past: RewindState) -> None:
        spare = self._resimulator.simulation
        if spare is None or not past.tick - _RESIMULATION_MARGIN <= spare.tick <= past.tick:
            self._resimulator.run_to(
                self.timeline.first_level, past.history, max(past.tick - _RESIMULATION_MARGIN, 0), _BACKGROUND_BUDGET
            )

    def _resimulate_and_resume(self, past: RewindState, arrival: Callable[[], None]) -> None:
        if simulation := self._resimulator.run_to(
            self.timeline.first_level, past.history, past.tick, _FOREGROUND_BUDGET
        ):
            self.timeline.truncate(simulation)
            self.rewound, self._resimulator = None, Resimulator()
            self._session.replace_simulation(simulation, past.input_track)
            arrival()
