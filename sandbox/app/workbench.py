"""A level being played and worked on: its files, its tuning and its simulation. No window is involved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sandbox.app.autosave import Autosave
from sandbox.app.clock import LONGEST_FRAME, TickClock
from sandbox.app.level_copy import save_copy
from sandbox.app.rewinder import Rewinder
from sandbox.app.tuning import Tuning
from sandbox.app.watcher import Watcher
from sandbox.level.blending import blended
from sandbox.level.declaring import Value
from sandbox.level.layers import Layer
from sandbox.level.loading import Level, LevelFiles
from sandbox.level.paths import SHADERS
from sandbox.level.problems import Problem
from sandbox.level.replay import Event, Replay
from sandbox.sim.simulation import Simulation
from sandbox.state import Command, Point, Snapshot, at_rest, interpolate
from sandbox.terrain.land import land_of


class Workbench:
    def __init__(self, path: Path, settings: Mapping[str, str], machine: Layer, shaders: Path = SHADERS) -> None:
        self._settings, self._machine, self._shaders = settings, machine, shaders
        self._load(path)

    def _load(self, path: Path) -> None:
        """Raises LevelError if --set is at fault, and then changes nothing."""
        files = LevelFiles(path)
        watcher = Watcher(partial(self._watched, files))  # before the first reading, so that no save falls between
        files.read()
        self.tuning = Tuning(files, self._settings, self._machine)
        self.files, self._watcher = files, watcher
        self.saved: set[Path] = set()  # what the last `reload` found
        self.autosave = Autosave(self.tuning)
        self.notes = self.autosave.recover()  # for the user, at the start
        self.clock = TickClock()
        self.focus: Point | None = None  # what the view is about, while the level is being edited and not played
        self.ticks_left = 0  # in this frame, with the one that is being played
        self.replay: Replay | None = None  # being watched
        self._own_script: Replay | None = None
        self.simulation = Simulation(self.tuning.level())
        self._before = self.simulation.snapshot
        self._edited = self.simulation.level
        self._wrap: _Wrap | None = None
        self._switch: _Switch | None = None
        self._linted: tuple[object, object, list[Problem]] = None, None, []  # a document, its parameters, the result
        self.rewinder = Rewinder(self)

    @property
    def path(self) -> Path:
        return self.files.path

    @property
    def editing(self) -> bool:
        return self.focus is not None

    @property
    def problems(self) -> list[Problem]:
        """The mistakes that hold back a file."""
        return [*self.level.bend_errors(), *self.files.problems]

    @property
    def warnings(self) -> list[Problem]:
        """The layout is linted once for each edit, and not in mid-drag."""
        draft, (document, declared, found) = self.tuning.draft, self._linted
        if document is not draft.document or declared is not self.files.declared:
            found = replace(self.files.level(), layout=draft.layout, document=draft.document).layout_warnings()
            self._linted = draft.document, self.files.declared, found
        return [each.as_warning() for each in (*self.level.bend_warnings(), *found)]

    @property
    def waiting(self) -> bool:
        """While editing or in the past, the simulation is not told of changes: making it afresh would be slow."""
        return self.focus is not None or self.rewinder.past is not None

    @property
    def level(self) -> Level:
        return self._edited if self.waiting else self.simulation.level

    @property
    def shown_level(self) -> Level:
        """The same, but part way from the last bend if that has just been changed."""
        level, switch = self.level, self._switch
        if switch is None or switch.leaving not in level.bends:
            return level
        start = {**level.params.values, "bend.kind": switch.leaving}
        return level.with_values(blended(level.declared, start, {"bend.kind": level.params.bend.kind}, switch.share))

    @property
    def portable_level(self) -> Level:
        """As it is shown, but without the defaults that were chosen for this machine."""
        level, from_machine = self.shown_level, self.tuning.source("render.quality") == self._machine.label
        return level.with_values({"render.quality": "high"}) if from_machine else level

    @property
    def snapshot(self) -> Snapshot:
        """The moment to draw."""
        if self.focus is not None:
            # The bounds are those from before editing, or the side view would move with what is dragged.
            layout, before = self.level.layout, self.simulation.level.layout
            (x, y), land = layout.spawn, None if layout.on_floor else land_of(layout)
            start = x, max(y, land.ground_at(x)) if land else y  # as play lifts it
            return replace(at_rest(len(layout.objects), start, self.focus), framing=before.bounds_about(self.focus))
        if past := self.rewinder.snapshot:
            return past
        return interpolate(self._before, self.simulation.snapshot, self.clock.fraction, self.level.layout.periods)

    def open(self, path: Path) -> None:
        """Go to another level, keeping the tuned values. Raises LevelError, and then stays."""
        old, old_autosave = self.tuning, self.autosave
        self._load(path)
        for name in ("bend.kind", "explorer.mode", "buckets.best"):  # each level is made for its own
            old.passing.pop(name, None)
        self.tuning.tuned, self.tuning.passing = self.tuning.tuned | old.tuned, old.passing
        old_autosave.hand_over(self.autosave)
        self.restart()

    def reload(self) -> list[str] | None:
        """Take in whatever has been saved. Returns notes for the user, or None if nothing was."""
        self.saved = self._watcher.changed()
        if not self.saved:
            return None
        never_loaded = not self.files.has_level
        self.files.in_use = self.level.params.bend.kind
        notes = self.tuning.reread() + self.autosave.recover()
        if never_loaded:
            self.restart()
        else:
            self.apply()
        return notes

    def save(self) -> list[str]:
        """Write the edits and the tuned values, and return what was done. Raises LevelError or OSError."""
        notes = self.tuning.save()
        self.autosave.note_saved()
        return notes

    def save_as(self, path: Path) -> None:
        """Write a copy with the edits and the tuned values, and go on with that. Raises OSError."""
        save_copy(self.tuning, path)
        self.files.move_to(path)
        self.tuning.tuned = {}
        self.tuning.draft.rebase("theirs")
        self.autosave.note_saved()
        self.autosave.close()
        self.autosave = Autosave(self.tuning)

    def apply(self) -> None:
        """Play on with the current tuning."""
        level = self._wanted(self.rewinder.tick)
        if level.params.bend.kind != self.level.params.bend.kind:
            self._leave(self.level.params.bend.kind)
            if self.files.broken_bends:  # which may be that the old one's file has gone
                self.files.in_use = level.params.bend.kind
                self.files.read()
                level = self._wanted(self.rewinder.tick)
        if self.waiting:
            self._edited = level
        else:
            self.simulation.change(level)
            if not self.simulation.tick:
                self.rewinder.timeline.record(self.simulation)

    def hold_level(self) -> None:
        """Before the simulation starts to wait."""
        self._edited = self.level

    def go_on_with(self, simulation: Simulation, script: Replay) -> None:
        """In place of the present one, with the level as it is now."""
        self.replay = self._own_script = script
        simulation.change(self._wanted(simulation.tick))
        self.simulation, self._before = simulation, simulation.snapshot

    def take_over(self) -> None:
        """From a replay. A pause keeps it, for the trail; what is held as the pause ends decides."""
        if self.rewinder.progress is not None:
            self.rewinder.play_on(take_over=True)
        elif not self.clock.paused:
            self.replay = None

    def place(self, at: Point) -> None:
        """Play on from there."""

        def arrive() -> None:
            self.simulation.place(at)
            self.clock.paused = False

        self.rewinder.play_on(take_over=True, then=arrive)

    def edit(self, editing: bool) -> None:
        """A pause keeps the input that is still to come, so that its trail can be watched while editing."""
        self.hold_level()
        self.focus = (self.rewinder.snapshot or self.simulation.snapshot).focus if editing else None
        self.replay = self.replay if self.clock.paused else None
        self.apply()
        self._before = self.simulation.snapshot

    def set_for_now(self, values: Mapping[str, Value]) -> None:
        self.tuning.passing.update(values)
        self.apply()

    def play_again(self) -> None:
        """The best score so far is the one to beat."""
        if (game := self.simulation.snapshot.round) and game.best > self.level.params.buckets.best:
            self.tuning.passing["buckets.best"] = game.best
        self.replay = None if self.replay is self._own_script else self.replay  # a file's is watched again
        self.restart()

    def restart(self) -> None:
        self.simulation = Simulation(self.tuning.level())
        self._before, self._edited = self.simulation.snapshot, self.simulation.level
        self.rewinder.start_again()

    def watch(self, replay: Replay | None, tick: int, report: Callable[[int], None] = lambda _tick: None) -> None:
        """Go to a moment of a replay, and wait there if it is not the start. `report` is told each tick on the way."""
        self.replay = replay
        for snapshot in self.simulation.play(tick, replay):
            self.rewinder.timeline.record(self.simulation)
            report(snapshot.tick)
        self._before, self.clock.paused = self.simulation.snapshot, tick > 0

    def follow_replay(self) -> None:
        self._before = self.simulation.snapshot
        self.simulation.run(1, self.replay)
        self.rewinder.timeline.record(self.simulation)

    def toggle_wrap(self) -> None:
        amount = self.level.params.bend.amount
        unrolling = self._wrap.target > 0 if self._wrap else amount > 0
        resting = self.tuning.without_passing("bend.amount") or 1.0
        self._wrap = _Wrap(amount, 0.0 if unrolling else float(resting))

    def advance(self, seconds: float, command: Callable[[], Command]) -> None:
        if self._wrap:
            self._roll(self._wrap, seconds)
        if switch := self._switch:
            duration = 1.5 * self.level.params.bend.toggle_time
            switch.share += min(seconds, LONGEST_FRAME) / duration if duration else 1
            self._switch = switch if switch.share < 1 else None
        if self.focus is None:
            self.rewinder.advance(seconds)
        for ticks_left in range(self.clock.ticks_for(seconds) * (not self.waiting), 0, -1):
            self._before, self.ticks_left = self.simulation.snapshot, ticks_left
            if self.replay and self.simulation.tick < self.replay.ticks:
                self.follow_replay()
            else:
                self.replay = None
                self.simulation.step(command())
                self.rewinder.timeline.record(self.simulation)

    def recording(self) -> Replay:
        """The run from the last restart to the moment shown, for the level as its files now have it."""
        level, tick = self.files.level(), self.rewinder.tick
        replay = self.rewinder.timeline.replay_of(self.simulation, level)
        if not self.waiting:
            return replay
        replay = replay.until(tick) if self.rewinder.past else replay
        change = Event.between(tick, replay.applied_to(level, tick + 1), self.level)  # shown, and not yet played
        return replace(replay, events=(*replay.events, change)) if change else replay

    def _wanted(self, tick: int) -> Level:
        """A replay's own changes hold while it runs."""
        return self.replay.applied_to(self.tuning.level(), tick) if self.replay else self.tuning.level()

    def _leave(self, kind: str) -> None:
        """In mid-change, whatever is showing unrolls from where it has got to."""
        if self._switch is None or self._switch.share >= 0.5:
            self._switch = _Switch(kind, 1 - self._switch.share if self._switch else 0.0)

    def _roll(self, wrap: _Wrap, seconds: float) -> None:
        duration = self.level.params.bend.toggle_time * abs(wrap.target - wrap.start) ** 0.5
        wrap.share = min(wrap.share + min(seconds, LONGEST_FRAME) / duration, 1) if duration else 1
        eased = wrap.share**2 * (3 - 2 * wrap.share)
        self.tuning.passing["bend.amount"] = wrap.target + (wrap.start - wrap.target) * (1 - eased)
        if wrap.share == 1:
            self._wrap = None
            if wrap.target == self.tuning.without_passing("bend.amount"):
                del self.tuning.passing["bend.amount"]
        self.apply()

    def _watched(self, files: LevelFiles) -> Iterator[Path]:
        yield from LevelFiles.paths_of(files.path)
        yield from files.map_paths
        yield from self._shaders.glob("*.*")
        yield from self._shaders.glob("bends/*.inc")


@dataclass
class _Wrap:
    """The wrap toggle in mid-turn."""

    start: float
    target: float
    share: float = 0.0


@dataclass
class _Switch:
    """A change of bend that is under way."""

    leaving: str
    share: float
