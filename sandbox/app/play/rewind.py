"""Rewinding and scrubbing: shows an earlier tick of the run, and resumes play from there.

Earlier ticks are shown from the timeline's snapshots. To resume, the run is simulated again from tick 0.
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

_FOREGROUND_BUDGET = 0.1  # s per frame, while the user is waiting
_BACKGROUND_BUDGET = 0.012  # s per frame, while the user is looking at an earlier tick
_RESIMULATION_MARGIN = 4 * TICK_RATE  # ticks to stop early, so that rewinding a little more keeps the work
_MAX_BACKGROUND_OBJECTS = 2000  # a larger level's physics world takes too long to build in the background
_ACCELERATION_TIME = 1.5  # s of holding the key after which the rewind speed has doubled


@dataclass
class RewindState:
    """Where the user has rewound to, and the input that is needed to resume from there."""

    tick: int
    history: Replay  # the whole run, as it was played
    input_track: Replay  # input to follow from any tick: the run's own, then the rest of a watched replay
    on_resume: Callable[[], None] | None = None  # set while a resume is pending; called once it is ready


def build_input_track(history: Replay, watched: Replay | None) -> Replay:
    """Join the run's input with the rest of a watched replay.

    Parameter changes and file edits are not rewound, so their events are dropped. A watched replay keeps its own.
    """
    now = history.ticks
    teleports = [replace(each, params={}, revision=None) for each in history.events if each.position]
    if watched is None:
        return Replay(history.inputs, tuple(teleports), now)
    inputs = (*history.inputs, (now, watched.command(now)), *(each for each in watched.inputs if each[0] > now))
    watched_events = [replace(each, position=None) if each.tick < now else each for each in watched.events]
    return Replay(
        inputs, tuple(sorted([*watched_events, *teleports], key=lambda each: each.tick)), max(watched.ticks, now)
    )


class Resimulator:
    """Simulates a run again from tick 0, because no copy of a pymunk space continues exactly like the original."""

    def __init__(self) -> None:
        self.simulation: Simulation | None = None

    def progress_to(self, tick: int) -> float:
        """How far the simulation has got towards `tick`, from 0 to 1."""
        return self.simulation.tick / max(tick, 1) if self.simulation and self.simulation.tick <= tick else 0.0

    def run_to(self, first_level: Level, history: Replay, tick: int, seconds: float) -> Simulation | None:
        """Simulate towards `tick` for at most `seconds`. Return the simulation once it is there, or else None."""
        deadline = time.perf_counter() + seconds
        if self.simulation is None or self.simulation.tick > tick:
            self.simulation = Simulation(first_level)
        for _ in self.simulation.play(tick - self.simulation.tick, history):
            if time.perf_counter() > deadline:
                break
        return self.simulation if self.simulation.tick == tick else None


class RewindTarget(Protocol):
    """The part of the session that the rewinder controls."""

    simulation: Simulation
    clock: TickClock
    replay: Replay | None

    @property
    def level(self) -> Level: ...
    def apply(self) -> None: ...
    def freeze_simulation(self) -> None: ...
    def step_replay(self) -> None: ...
    def replace_simulation(self, simulation: Simulation, input_track: Replay) -> None: ...


class Rewinder:
    """Records the run on a timeline, seeks within it, and resumes play from any tick."""

    def __init__(self, session: RewindTarget) -> None:
        self._session, self.predictor = session, Predictor()
        self._was_playing, self._hold_time, self._accumulator = False, 0.0, 0.0
        self.rewinding = False  # the rewind key is held
        self.scrubbing = False  # the timeline is being dragged
        self._input_track = Memo[Replay]()
        self.reset()

    def reset(self) -> None:
        """Start a new timeline at the current tick."""
        self.timeline, self._resimulator = Timeline(), Resimulator()
        self.rewound: RewindState | None = None
        self._fast_forward_tick = 0  # the tick to which a watched replay is being fast-forwarded
        self.timeline.record(self._session.simulation)

    @property
    def tick(self) -> int:
        """The tick that is shown."""
        return self.rewound.tick if self.rewound else self._session.simulation.tick

    @property
    def input_track(self) -> Replay:
        """All known input, before and after the tick that is shown."""
        session = self._session
        if self.rewound:
            return self.rewound.input_track
        sources = session.simulation.snapshot.tick, session.simulation, session.replay
        return self._input_track.get(
            sources, lambda: build_input_track(self.timeline.replay_of(session.simulation), session.replay)
        )

    @property
    def keyframe(self) -> Keyframe:
        """The keyframe to predict from: the last stored one while rewound, or else one of the present."""
        stored = self.timeline.keyframe_before(self.tick)
        return stored if self.rewound else Keyframe.capture(self._session.simulation, stored)

    @property
    def snapshot(self) -> Snapshot | None:
        """The rewound tick's snapshot, adapted to the level as it is now. None unless rewound."""
        return (
            self.predictor.remap_snapshot(*self.timeline.sample(self.rewound.tick), self._session.level)
            if self.rewound
            else None
        )

    @property
    def resume_progress(self) -> float | None:
        """The progress of a pending resume, from 0 to 1, or None if there is none."""
        return self._resimulator.progress_to(self.rewound.tick) if self.rewound and self.rewound.on_resume else None

    @property
    def will_resume(self) -> bool:
        """Whether the current pause will end by itself."""
        return (self.rewinding and self._was_playing) or self.resume_progress is not None

    def seek(self, tick: int) -> None:
        """Pause, and show `tick`."""
        session, input_track = self._session, self.input_track
        session.clock.paused, tick = True, min(max(tick, 0), input_track.ticks)
        self._fast_forward_tick, was_present = tick * (tick > session.simulation.tick), self.rewound is None
        if tick >= session.simulation.tick:
            self.rewound = None
        elif self.rewound:
            self.rewound.tick, self.rewound.on_resume = tick, None
        else:
            session.freeze_simulation()
            self.rewound = RewindState(
                tick, replace(self.timeline.replay_of(session.simulation), hashes=""), input_track
            )
        if was_present != (self.rewound is None) or input_track.events:
            session.apply()

    def set_rewinding(self, held: bool) -> None:
        """Press or release the rewind key. On release, resume unless the game was already paused."""
        if held and not self.rewinding:
            self._was_playing = not self._session.clock.paused or self.resume_progress is not None
            self._hold_time = 0
            self._accumulator = 0
            self.seek(self.tick - 1)
        elif self.rewinding and not held and self._was_playing:
            self.resume(take_over=True)
        self.rewinding = held

    def resume(self, *, take_over: bool, then: Callable[[], None] | None = None) -> None:
        """Resume play from the tick that is shown, which may take several frames.

        The recorded input is followed unless `take_over` is set. `then`, if given, is called instead of unpausing.
        """
        session = self._session

        def on_resume() -> None:
            session.replay = None if take_over else session.replay
            if then:
                then()
            else:
                session.clock.paused = False

        if self.rewound:
            self.rewound.on_resume = on_resume
        else:
            on_resume()

    def advance(self, seconds: float) -> None:
        """Do one frame of rewinding, resimulating and fast-forwarding."""
        session, rewound = self._session, self.rewound
        if self.rewinding:
            self._hold_time += (seconds := min(seconds, MAX_FRAME_TIME))
            self._accumulator += (
                seconds
                * TICK_RATE
                * session.level.params.timeline.rewind_speed
                * (1 + self._hold_time / _ACCELERATION_TIME)
            )
            ticks, self._accumulator = divmod(self._accumulator, 1)
            self.seek(self.tick - int(ticks))
        elif rewound and rewound.on_resume:
            self._resimulate_and_resume(rewound, rewound.on_resume)
        elif rewound and not self.scrubbing and len(session.level.layout.objects) < _MAX_BACKGROUND_OBJECTS:
            self._resimulate_in_background(rewound)
        deadline = time.perf_counter() + _FOREGROUND_BUDGET
        while (
            session.replay
            and session.clock.paused
            and session.simulation.tick < self._fast_forward_tick
            and time.perf_counter() < deadline
        ):
            session.step_replay()

    def _resimulate_in_background(self, rewound: RewindState) -> None:
        resimulated = self._resimulator.simulation
        if resimulated is None or not rewound.tick - _RESIMULATION_MARGIN <= resimulated.tick <= rewound.tick:
            self._resimulator.run_to(
                self.timeline.first_level,
                rewound.history,
                max(rewound.tick - _RESIMULATION_MARGIN, 0),
                _BACKGROUND_BUDGET,
            )

    def _resimulate_and_resume(self, rewound: RewindState, on_resume: Callable[[], None]) -> None:
        if simulation := self._resimulator.run_to(
            self.timeline.first_level, rewound.history, rewound.tick, _FOREGROUND_BUDGET
        ):
            self.timeline.truncate(simulation)
            self.rewound, self._resimulator = None, Resimulator()
            self._session.replace_simulation(simulation, rewound.input_track)
            on_resume()
