"""Rewinding and scrubbing: shows an earlier tick of the run, and resumes play from there.

Earlier ticks are shown from the timeline's snapshots. To resume, the run is simulated again from tick 0.
A long run restores a keyframe instead, and records that it did; or if its future is to be the same, plays that back.
A script's error shows the last good tick in the same way.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from sandbox.analysis.prediction import Predictor
from sandbox.analysis.timeline import Keyframe, Timeline
from sandbox.app.play.clock import MAX_FRAME_TIME, TickClock
from sandbox.level.files.errors import ScriptError
from sandbox.level.loading import Level
from sandbox.level.replay import Replay
from sandbox.sim.save_state import SaveState
from sandbox.sim.simulation import Simulation, simulation_to_restore
from sandbox.state import TICK_RATE, Snapshot
from sandbox.util.caching import Memo

_FOREGROUND_BUDGET = 0.1  # s per frame, while the user is waiting
_BACKGROUND_BUDGET = 0.012  # s per frame, while the user is looking at an earlier tick
_RESIMULATION_MARGIN = 4 * TICK_RATE  # ticks to stop early, so that rewinding a little more keeps the work
_MAX_BACKGROUND_OBJECTS = 2000  # a larger level's physics world takes too long to build in the background
_MAX_RESIMULATED_TICKS = 30 * TICK_RATE  # before resuming; a small level needs half a second for these
_ACCELERATION_TIME = 1.5  # s of holding the key after which the rewind speed has doubled


@dataclass
class RewindState:
    """Where the user has rewound to, and the input that is needed to resume from there."""

    tick: int
    history: Replay  # the whole run, as it was played
    input_track: Replay  # input to follow from any tick: the run's own, then the rest of a watched replay
    on_resume: Callable[[], None] | None = None  # set while a resume is pending; called once it is ready
    takes_over: bool = False  # the pending resume discards the recorded future
    plays_back: bool = False  # the pending resume shows the recorded future, and so moves `tick` on


class _LastGoodTick(NamedTuple):
    """Where a script's error stopped the run."""

    tick: int
    intact: bool  # the simulation is still on that tick, and can simply go on
    save_state: SaveState | None  # of that tick, if the simulation failed in the next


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
        self.failed = False  # a script failed in a tick that once succeeded, so it is not repeatable

    def progress_to(self, tick: int) -> float:
        """How far the simulation has got towards `tick`, from 0 to 1."""
        return self.simulation.tick / max(tick, 1) if self.simulation and self.simulation.tick <= tick else 0.0

    def run_to(self, first_level: Level, history: Replay, tick: int, seconds: float) -> Simulation | None:
        """Simulate towards `tick` for at most `seconds`. Return the simulation once it is there, or else None.

        Raises ScriptError.
        """
        deadline = time.perf_counter() + seconds
        try:
            if self.simulation is None or self.simulation.tick > tick:
                self.simulation = Simulation(first_level, output=None)  # live play has printed it all
            for _ in self.simulation.play(tick - self.simulation.tick, history):
                if time.perf_counter() > deadline:
                    break
        except ScriptError:
            self.simulation, self.failed = None, True
            raise
        self.failed = False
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
    def replace_simulation(self, simulation: Simulation, input_track: Replay, restore: SaveState | None) -> None: ...


class Rewinder:
    """Records the run on a timeline, seeks within it, and resumes play from any tick."""

    def __init__(self, session: RewindTarget) -> None:
        self._session, self.predictor = session, Predictor()
        self._was_playing, self._hold_time, self._accumulator = False, 0.0, 0.0
        self.rewinding = False  # the rewind key is held
        self.scrubbing = False  # the timeline is being dragged
        self._input_track = Memo[Replay]()
        self.reset()

    def reset(self, timeline: Timeline | None = None) -> None:
        """Start a new timeline at the current tick, or continue one that is recorded up to it."""
        self.timeline, self._resimulator = timeline or Timeline(), Resimulator()
        self.rewound: RewindState | None = None
        self._last_good: _LastGoodTick | None = None
        self._fast_forward_tick = 0  # the tick to which a watched replay is being fast-forwarded
        if timeline is None:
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
        """The progress of a resume that the user is waiting for, from 0 to 1, or None if there is none."""
        rewound = self.rewound
        is_waiting = rewound and rewound.on_resume and not rewound.plays_back
        return self._resimulator.progress_to(self.tick) if is_waiting else None

    @property
    def is_resuming(self) -> bool:
        return self.rewound is not None and self.rewound.on_resume is not None

    @property
    def will_resume(self) -> bool:
        """Whether the current pause will end by itself."""
        return (self.rewinding and self._was_playing) or self.is_resuming

    @property
    def at_last_good_tick(self) -> bool:
        """Whether the tick that is shown is the one at which a script's error stopped the run."""
        return self._last_good is not None and self._last_good.tick == self.tick

    @property
    def resimulation_failed(self) -> bool:
        return self._resimulator.failed

    def stop(self, *, intact: bool, save_state: SaveState | None) -> None:
        """Pause after a script's error, on the last good tick or on the earlier one that is shown.

        Unless it is `intact`, the simulation cannot go on as it is. `save_state` is that of its snapshot, if known.
        """
        session, tick = self._session, self._session.simulation.snapshot.tick
        session.clock.paused, self._fast_forward_tick = True, 0
        if self._last_good or (intact and self.rewound):
            assert self.rewound is not None
            self.rewound.on_resume = None
            if self._last_good and not (intact or save_state):
                self._last_good = _LastGoodTick(self._last_good.tick, False, None)
            return
        history = replace(self.timeline.replay_of(session.simulation), ticks=tick, hashes="")
        self.rewound = RewindState(tick, history, build_input_track(history, session.replay))
        self._last_good = _LastGoodTick(tick, intact, save_state)

    def seek(self, tick: int) -> None:
        """Pause, and show `tick`."""
        session, input_track = self._session, self.input_track
        tick = min(tick, self._last_good.tick) if self._last_good else tick
        session.clock.paused, tick = True, min(max(tick, 0), input_track.ticks)
        self._fast_forward_tick, was_present = tick * (tick > session.simulation.tick), self.rewound is None
        if tick >= session.simulation.tick and not self._last_good:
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
            self._was_playing = not self._session.clock.paused or self.is_resuming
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
            self.rewound.on_resume, self.rewound.takes_over = on_resume, take_over
            self.rewound.plays_back = not (take_over or self._last_good) and self._is_slow_to_resimulate(self.rewound)
        else:
            on_resume()

    def advance(self, seconds: float) -> None:
        """Do one frame of rewinding, resimulating and fast-forwarding. Raises ScriptError."""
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
            rewound.plays_back = rewound.plays_back and not self._changes_future(rewound)
            if rewound.plays_back:
                self._play_back(rewound, rewound.on_resume, seconds)
            else:
                self._try_to_resume(rewound, rewound.on_resume)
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
        if self.at_last_good_tick or self._resimulator.failed:
            return
        if resimulated is None or not rewound.tick - _RESIMULATION_MARGIN <= resimulated.tick <= rewound.tick:
            with suppress(ScriptError):  # it matters only if play resumes from here, and is reported then
                self._resimulator.run_to(
                    self.timeline.first_level,
                    rewound.history,
                    max(rewound.tick - _RESIMULATION_MARGIN, 0),
                    _BACKGROUND_BUDGET,
                )

    def _play_back(self, rewound: RewindState, on_resume: Callable[[], None], seconds: float) -> None:
        """Show the recorded ticks at the game's speed. At their end, the simulation that played them goes on."""
        self._accumulator += min(seconds, MAX_FRAME_TIME) * TICK_RATE * self._session.clock.speed
        ticks, self._accumulator = divmod(self._accumulator, 1)
        rewound.tick += int(ticks)
        if rewound.tick >= (present := self._session.simulation.tick):
            self.seek(present)
            on_resume()

    def _changes_future(self, rewound: RewindState) -> bool:
        """Return whether following the recorded input would play another level, or with other values, than it did."""
        now, then = self._session.level, self._session.simulation.level
        return (
            (now.layout is not then.layout and now.layout != then.layout)
            or now.params.gameplay_values != then.params.gameplay_values
            or any(each.tick >= rewound.tick and (each.params or each.revision) for each in rewound.history.events)
        )

    def _is_slow_to_resimulate(self, rewound: RewindState) -> bool:
        return rewound.tick * (1 - self._resimulator.progress_to(rewound.tick)) > _MAX_RESIMULATED_TICKS

    def _try_to_resume(self, rewound: RewindState, on_resume: Callable[[], None]) -> None:
        simulation, save_state = self._simulation_at(rewound)
        if simulation is None:
            return
        level = simulation.level
        try:
            self._session.replace_simulation(simulation, rewound.input_track, save_state)
        except ScriptError:
            if simulation.level is not level:  # it failed part-way through the change
                self._resimulator = Resimulator()
            raise
        if simulation.tick:
            self.timeline.truncate(simulation)
            self.rewound, self._last_good, self._resimulator = None, None, Resimulator()
        else:
            self.reset()
        on_resume()

    def _simulation_at(self, rewound: RewindState) -> tuple[Simulation | None, SaveState | None]:
        """Return a simulation of the tick that is shown once there is one, and any save state that it needs."""
        session, last_good = self._session, self._last_good
        if last_good and self.at_last_good_tick:
            rebuilds = last_good.tick and session.level.layout != session.simulation.level.layout
            if last_good.intact or (last_good.save_state and rebuilds):
                self._resimulator.failed = False
                return session.simulation, last_good.save_state
        first_level = self.timeline.first_level
        if keyframe := self._keyframe_to_restore(rewound):
            return simulation_to_restore(first_level, rewound.history, keyframe.snapshot), keyframe.save_state
        return self._resimulator.run_to(first_level, rewound.history, rewound.tick, _FOREGROUND_BUDGET), None

    def _keyframe_to_restore(self, rewound: RewindState) -> Keyframe | None:
        """Return the keyframe to resume from, if resimulating would be slow.

        A restore loses the solver's contacts, which could change a future that is meant to be the same. A watched
        replay's own changes are part of such a future.
        """
        is_own_change = not any(each.params or each.revision for each in rewound.input_track.events)
        may_differ = rewound.takes_over or (is_own_change and self._changes_future(rewound))
        if not (may_differ and self._is_slow_to_resimulate(rewound)):
            return None
        keyframe = self.timeline.keyframe_before(rewound.tick)
        while (tick := keyframe.snapshot.tick) and rewound.history.events_at(tick):  # it may be from after the event
            keyframe = self.timeline.keyframe_before(tick - 1)
        return keyframe if tick and not keyframe.snapshot.explorer else None
