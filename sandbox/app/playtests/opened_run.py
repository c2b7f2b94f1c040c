"""One playtest on the real timeline: its resimulation, and the check that this follows the stored path."""

from __future__ import annotations

import time
from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple

from sandbox.analysis.playtests.divergence import PathChecker
from sandbox.analysis.timeline import Timeline
from sandbox.app.playtests.rerun import RerunMonitor
from sandbox.app.playtests.runs.events import RunEvent
from sandbox.app.playtests.runs.shown_runs import ShownRuns
from sandbox.level.files.errors import ScriptError
from sandbox.level.loading import Level
from sandbox.level.playtests.run import Playtest
from sandbox.sim.simulation import Simulation
from sandbox.state import TICK_RATE

_LEAD = 3 * TICK_RATE // 2  # ticks before an event at which a run opens
_OVERRUN = TICK_RATE // 4  # ticks simulated past the event, so that the timeline can be dragged through it at once


class RunMoment(NamedTuple):
    """Where to open a run."""

    run: Playtest
    tick: int = 0
    event: RunEvent | None = None
    neighbours: tuple[RunEvent, ...] = ()  # the events to step through from here, including `event`

    @classmethod
    def before(cls, event: RunEvent, neighbours: tuple[RunEvent, ...] = ()) -> RunMoment:
        """Return a moment shortly before an event, but in the same life."""
        respawn = max((each.tick for each in event.run.deaths if each.tick < event.tick), default=0)
        return cls(event.run, max(event.tick - _LEAD, respawn), event, neighbours)


class OpenedRun:
    """Resimulates a run up to a moment, for the session to take over, and then checks the rest of it."""

    def __init__(self, moment: RunMoment, level: Level, give_ups: Set[Playtest], *, level_changed: bool) -> None:
        """Raises LevelError if the run names something that the level lacks, or if a script fails to start."""
        self.moment, self.run, self.level_changed = moment, moment.run, level_changed
        self.replay = replace(self.run.replay(level), hashes="")  # they can differ between systems; the path decides
        self._level = self.replay.starting_level(level)
        self.simulation, self.timeline = Simulation(self._level, output=None), Timeline()
        self.timeline.record(self.simulation)
        self.shown = ShownRuns([self.run], level.layout.periods, level.layout.on_floor, give_ups)
        self.checker = PathChecker(self.run, level)
        self.changes = RerunMonitor(self.run)
        self.follows_stored_path = True  # the camera does, once the replay has parted from it
        self.check_error: ScriptError | None = None
        self._checked: Simulation | None = None
        self._end = min(max(moment.tick, moment.event.tick if moment.event else 0) + _OVERRUN, self.run.ticks)

    @property
    def progress(self) -> float:
        """How far `resimulate` has got, from 0 to 1."""
        return self.simulation.tick / max(self._end, 1)

    @property
    def check_progress(self) -> float | None:
        """How far `check` has got, from 0 to 1, or None once it has an answer."""
        tick = self._checked.tick if self._checked else 0
        return None if self.checker.divergence or self.check_error or tick >= self.run.ticks else tick / self.run.ticks

    @property
    def markers(self) -> list[tuple[int, str]]:
        """The tick and the kind of each stored event, of the win, and of the replay's parting from the path."""
        divergence = self.checker.divergence
        ends = {"win": self.run.won_tick, "divergence": divergence.tick if divergence else None}
        events = [(each.tick, kind) for kind, events in self.shown.events.items() for each in events]
        return [*events, *((tick, kind) for kind, tick in ends.items() if tick is not None)]

    def resimulate(self, seconds: float) -> bool:
        """Simulate for at most about `seconds`, and return whether the moment is reached. Raises ScriptError."""
        deadline = time.perf_counter() + seconds
        for snapshot in self.simulation.play(self._end - self.simulation.tick, self.replay):
            self.timeline.record(self.simulation)
            self.checker.check(snapshot)
            if time.perf_counter() > deadline:
                break
        return self.simulation.tick >= self._end

    def check(self, seconds: float) -> None:
        """Compare more of the run with its stored path, in a simulation that no slider or edit can affect."""
        deadline, samples = time.perf_counter() + seconds, self.run.path.ticks
        try:
            while self.check_progress is not None and time.perf_counter() < deadline:
                simulation = self._checked = self._checked or Simulation(self._level, output=None)
                next_sample = int(samples[samples.searchsorted(simulation.tick, "right")])
                self.checker.check(simulation.run(next_sample - simulation.tick, self.replay))
        except ScriptError as error:
            self.check_error = error

    def has_parted_by(self, tick: int) -> bool:
        return self.checker.divergence is not None and self.checker.divergence.tick <= tick
