"""A level being played and edited: its files, parameter overrides, simulation and clock. It needs no window."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.analysis.timeline import Timeline
from sandbox.app.edits.static_pose import editing_snapshot
from sandbox.app.platform.file_watcher import FileWatcher
from sandbox.app.play.bend_animation import BendAnimator
from sandbox.app.play.clock import TickClock
from sandbox.app.play.level_win import LevelWin, updated_win
from sandbox.app.play.playback import Playback
from sandbox.app.play.rewind import Rewinder
from sandbox.app.play.saved_replay import for_current_scripts, with_pending_changes
from sandbox.app.play.scripts.failure import ErrorRecovery, ScriptFailure, without_scripts
from sandbox.app.play.scripts.log import ScriptLog
from sandbox.app.play.stepper import Stepper
from sandbox.app.project.autosave import Autosave
from sandbox.app.project.diagnostics import Diagnostics
from sandbox.app.project.levels.level_copy import save_copy
from sandbox.app.project.levels.level_list import join_project
from sandbox.app.project.levels.new_level import new_level_text
from sandbox.app.project.param_overrides import ParamOverrides
from sandbox.app.project.watched_paths import watched_paths
from sandbox.level.carried_state import CarriedState
from sandbox.level.files.errors import LevelError, Problem, ScriptError
from sandbox.level.files.paths import SHADERS
from sandbox.level.loading import Level, LevelFiles
from sandbox.level.params.parameter import ParamValue
from sandbox.level.params.sources import ParamSource
from sandbox.level.project import find_project_file, nearest_project_file
from sandbox.level.replay import Replay
from sandbox.sim.save_state import SaveState
from sandbox.sim.simulation import Simulation
from sandbox.state import Command, Snapshot
from sandbox.util.types import Point

if TYPE_CHECKING:
    from sandbox.level.importing.convert import Conversion


def _is_other_place(old: Conversion | None, new: Conversion | None) -> bool:
    """Whether a map has another level or scale than before, so that the player's position means nothing in it."""
    places = {(each.is_world, each.report.level, each.report.scale) for each in (old, new) if each}
    return len(places) > 1


class Session:
    """Owns the open level, and keeps its simulation in step with the files, the overrides and the rewinder.

    No method raises ScriptError. A script's error pauses the game, and is held in `failure`.
    """

    def __init__(
        self,
        path: Path,
        settings: Mapping[str, str],
        machine_defaults: ParamSource,
        shaders: Path = SHADERS,
        params_file: Path | None = None,
        *,
        recovers_work: bool = True,
        is_new: bool = False,
        world: bool = False,
    ) -> None:
        """Without `recovers_work`, the unsaved work of an earlier window is left for the next.

        With `is_new`, a missing file is an empty level, which is written at the first save. With `world`, each map
        is read as its whole world.
        """
        self._recovers_work = recovers_work
        self._settings, self._machine_defaults, self._shaders = settings, machine_defaults, shaders
        self.tick_listeners: list[Callable[[Snapshot], None]] = []  # called after each tick that is played
        self._params_file, self._stepper = params_file, Stepper(self._record_tick)
        self._load(LevelFiles(path, new_level_text(path) if is_new else None, world=world))
        self._start_first_run()

    def _load(self, files: LevelFiles) -> None:
        """Load a level and reset all state. Raises LevelError if --set is invalid, and then changes nothing."""
        # Before the first read, so that no save is missed.
        watcher = FileWatcher(partial(watched_paths, files, self._params_file, self._shaders))
        with (log := ScriptLog()).capturing(0), watcher.reading():
            files.read()
        self.overrides = ParamOverrides(files, self._settings, self._machine_defaults, self._params_file)
        self.files, self._watcher, self.log = files, watcher, log
        self.changed_paths: set[Path] = set()  # what the last `reload` found
        self._reload_requested = False
        self.autosave = Autosave(self.overrides)
        self.startup_notes = self._recover_work()  # to show when the level opens
        self.clock = TickClock()
        self.editor_focus: Point | None = None  # the camera's target while editing; None while playing
        self.ticks_left = 0  # in this frame, including the current one
        self._kept_names: set[str] = set()  # the parameters that mechanics have kept over a restart
        self._diagnostics, self._bend_animator = Diagnostics(files, self.overrides), BendAnimator(self.overrides)
        self._playback = Playback()
        self._win: LevelWin | None = None
        self._recovery = ErrorRecovery(self, self._stepper, self._playback)

    def _start_first_run(self) -> None:
        level, error = self.overrides.level(), None
        try:
            self.simulation = Simulation(level, output=self.log.print)
        except ScriptError as raised:
            self.simulation, error = Simulation(without_scripts(level), output=self.log.print), raised
        self._pending_level = level
        self._stepper.start_run()
        self.rewinder = Rewinder(self)
        if error:
            self._recovery.hold(error, level, self.restart, intact=True)

    @property
    def path(self) -> Path:
        return self.files.path

    @property
    def editing(self) -> bool:
        return self.editor_focus is not None

    @property
    def failure(self) -> ScriptFailure | None:
        """The script's error that has paused the game."""
        return self._recovery.failure

    @property
    def win(self) -> LevelWin | None:
        """The run's win, if it has been won by the tick that is shown."""
        win = self._win
        return win if win and self.simulation.snapshot.won and win.snapshot.tick <= self.rewinder.tick else None

    @property
    def replay(self) -> Replay | None:
        """The replay being watched."""
        return self._playback.replay

    @replay.setter
    def replay(self, replay: Replay | None) -> None:
        self._playback.replay = replay

    @property
    def problems(self) -> list[Problem]:
        """The errors that stop a file from loading."""
        files = self.files
        return [*self.level.bend_errors(), *files.problems, *self.overrides.problems, *files.project.missing_levels]

    @property
    def script_problems(self) -> list[Problem]:
        """The errors of scripts that did load: the one that paused the game, and unknown key names."""
        held = self.failure.problems if self.failure and self.rewinder.resume_progress is None else ()
        return [*held, *self._diagnostics.key_problems(self.level)]

    @property
    def warnings(self) -> list[Problem]:
        return self._diagnostics.warnings(self.level)

    @property
    def frozen(self) -> bool:
        """Whether changes are held back from the simulation, which is slow to rebuild: while editing or rewound."""
        return self.editor_focus is not None or self.rewinder.rewound is not None

    @property
    def level(self) -> Level:
        """The level with all edits and overrides applied."""
        return self._pending_level if self.frozen else self.simulation.level

    @property
    def display_level(self) -> Level:
        """The level to draw: `level`, blended from the previous bend during a bend transition."""
        return self._bend_animator.apply_to(self.level)

    @property
    def portable_level(self) -> Level:
        """`display_level` without this machine's quality default, so that screenshots match on any machine."""
        level = self.display_level
        from_machine = self.overrides.source("render.quality") == self._machine_defaults.label
        return level.with_values({"render.quality": "high"}) if from_machine else level

    @property
    def snapshot(self) -> Snapshot:
        """The snapshot to draw: a static pose while editing, the rewound tick, or the interpolated present."""
        if self.editor_focus is not None:
            return editing_snapshot(self.level.layout, self.simulation.level.layout, self.editor_focus)
        return self.rewinder.snapshot or self._stepper.interpolated(self.simulation, self.clock.fraction)

    def open(self, path: Path, carried: CarriedState | None = None, *, is_new: bool = False) -> None:
        """Switch to another level, keeping the tuned values. Raises LevelError, and then stays on this one.

        Its mechanics start with `carried`, at each restart too.
        """
        old, old_autosave, kept_names = self.overrides, self.autosave, self._kept_names
        files = LevelFiles(path, new_level_text(path) if is_new else None, world=self.files.world)
        project, project_file = self.files.project.project, find_project_file(path)
        if project and project_file and project_file.parent.resolve() == project.folder.resolve():
            files.project = self.files.project  # so that its last good scripts stay, if one has a syntax error
        files.carried = carried or {}
        self._load(files)
        for name in ("bend.kind", "explorer.mode", *kept_names):  # these are specific to a level
            old.temporary.pop(name, None)
        self.overrides.inherit(old)
        old_autosave.transfer_to(self.autosave)
        self._start_first_run()

    def request_reload(self) -> None:
        """Make the next `reload` read the files, even if none has changed."""
        self._reload_requested = True

    def reload(self) -> list[str] | None:
        """Load any files that have changed. Return notes for the user, or None if no file changed."""
        self.changed_paths = self._watcher.changed()
        if not (self.changed_paths or self._reload_requested):
            return None
        self._reload_requested = False
        never_loaded, conversion = not self.files.has_level, self.files.conversion
        self.files.active_bend = self.level.params.bend.kind
        with self.log.capturing(self.rewinder.tick), self._watcher.reading():
            notes = self.overrides.reload() + self._recover_work()
        self._playback.reread(self.overrides.level())
        if never_loaded or _is_other_place(conversion, self.files.conversion):
            self.restart()
            return notes
        self.apply()
        self._recovery.retry_if_changed(self.level)
        return notes

    def save(self) -> list[str]:
        """Write the edits and tuned values, and return notes for the user. Raises LevelError or OSError."""
        with self.log.capturing(self.rewinder.tick):
            was_new, notes = self.files.is_new, self.overrides.edits.save()
            notes += (join_project(self.files) if was_new else []) + self.overrides.save()
        self.autosave.mark_saved()
        return notes

    def revert(self) -> None:
        """Drop the level's unsaved edits, as a step that can be undone."""
        self.overrides.edits.revert()
        self.apply()

    def save_as(self, path: Path) -> list[str]:
        """Write a copy with the edits and tuned values, continue with it, and return notes. Raises OSError."""
        convert, files = save_copy(self.overrides, path), self.files
        # A project finds a level in a new folder only once it lists it.
        joins = files.is_new or (files.project.project is not None and find_project_file(path) is None)
        self.overrides.tuned = {}
        with self.log.capturing(self.rewinder.tick):
            files.move_to(path, nearest_project_file(path) if joins else None)
            self.overrides.edits.follow_copy(convert)
            notes = join_project(files) if joins else []
        self.overrides.tunings.read()
        self.autosave.mark_saved()
        self.autosave.close()
        self.autosave = Autosave(self.overrides)
        return notes

    def apply(self) -> None:
        """Apply the current edits and overrides to the running game."""
        level = self._current_level()
        if level.params.bend.kind != self.level.params.bend.kind:
            self._bend_animator.start_transition(self.level.params.bend.kind)
            if self.files.broken_bends:  # perhaps only because the previous bend's file was deleted
                self.files.active_bend = level.params.bend.kind
                self.files.read()
                level = self._current_level()
        if self.frozen:
            self._pending_level = level
            return
        self._recovery.failure = None
        with self._recovery.catching(level):
            self.simulation.change(level)
            if not self.simulation.tick:
                self.rewinder.timeline.record(self.simulation)

    def freeze_simulation(self, level: Level | None = None) -> None:
        """Remember the level to show, by default the current one. Call this just before `frozen` becomes true."""
        self._pending_level = level or self.level

    def replace_simulation(self, simulation: Simulation, input_track: Replay, restore: SaveState | None) -> None:
        """Continue with a resimulated or a restored run, following `input_track` in the level as it is now.

        This is for the rewinder, which passes a ScriptError on to `advance`.
        """
        level = input_track.apply_to(self.overrides.level(), simulation.tick)
        self.log.truncate(simulation.tick)
        simulation.output = self.log.print
        try:
            simulation.restore_and_change(level, restore) if restore else simulation.change(level)
        except ScriptError:
            simulation.output = simulation.output if simulation is self.simulation else None
            raise
        self.simulation, self._recovery.failure, self._playback.waiting = simulation, None, None
        self._playback.follow(input_track)
        self._stepper.reset_interpolation()

    def take_over(self) -> None:
        """Give the user control from a replay.

        While paused, the replay is kept for the ghost trail. It ends only if a movement key is held when the pause
        ends.
        """
        if self.rewinder.is_resuming:
            self.rewinder.resume(take_over=True)
        elif not self.clock.paused:
            self.replay = None

    def play_from(self, position: Point) -> None:
        """Move the player to `position` and resume play."""

        def on_resume() -> None:
            self.clock.paused = False
            self._place(position)

        self.rewinder.resume(take_over=True, then=on_resume)

    def teleport(self, position: Point) -> None:
        """Move the player to `position`, leaving the game paused if it is."""
        self.rewinder.resume(take_over=True, then=partial(self._place, position))

    def set_editing(self, editing: bool) -> None:
        """Enter or leave edit mode. While paused, future input is kept, so that its trail shows during editing."""
        self.freeze_simulation()
        self.editor_focus = (self.rewinder.snapshot or self.simulation.snapshot).focus if editing else None
        self.replay = self.replay if self.clock.paused else None
        self.apply()
        self._stepper.reset_interpolation()

    def set_temporary(self, values: Mapping[str, ParamValue]) -> None:
        """Override parameters with values that are never saved."""
        self.overrides.temporary.update(values)
        self.apply()

    def play_again(self) -> None:
        """Restart the level, keeping what its mechanics ask to keep, such as a best score."""
        with self._recovery.catching(self.level, self.restart):
            kept = self.simulation.kept_on_restart()
            self.overrides.temporary.update(self.overrides.accepted(kept))
            self._kept_names |= kept.keys()
            self._playback.drop_input_track()  # a loaded replay plays again
            self.restart()

    def restart(self) -> None:
        """Start a new run. If a script fails to start, the present run is kept."""
        level, log = self.overrides.level(), ScriptLog()
        with self._recovery.catching(level, self.restart):
            self.simulation, self.log = Simulation(level, output=log.print), log
            self._pending_level = level
            self._stepper.start_run()
            self.clock.paused &= not (self.failure and self.failure.was_playing)
            self._recovery.failure = None
            self.rewinder.reset()
            if waiting := self._playback.waiting:
                with suppress(LevelError):  # it names a button that the fixed scripts lack
                    self.watch_replay(*waiting)

    def watch_replay(
        self, replay: Replay | None, tick: int, report: Callable[[int], None] = lambda _tick: None
    ) -> None:
        """Play a replay up to `tick`, and pause there unless it is 0. `report` receives each tick on the way.

        Raises LevelError if the replay names a button or a parameter that the project does not declare.
        """
        self._playback.waiting = None
        if self.failure or (self.files.project.error and not self.files.has_level):
            self._playback.waiting = (replay, tick) if replay or tick else None
            return
        self._playback.load(replay, self.level)
        self.clock.paused = tick > 0
        if replay and replay.carried:
            self.files.carried = replay.carried
            self.apply()
        with self._recovery.catching(self.level):
            for _ in range(tick):
                self.step_replay()
                report(self.simulation.tick)
        self._stepper.reset_interpolation()

    def adopt_run(self, simulation: Simulation, timeline: Timeline, replay: Replay, tick: int) -> None:
        """Watch a replay that has been simulated elsewhere, up to `tick` at least, and pause there.

        The edits and the overrides apply from the tick at which play resumes, as in any rewound run.
        """
        self.simulation, self.log, self.files.carried = simulation, ScriptLog(), replay.carried
        simulation.output = self.log.print
        self._recovery.failure = self._playback.waiting = self._win = None
        self._playback.load(replay, simulation.level)
        self._stepper.start_run()
        self.rewinder.reset(timeline)
        self.rewinder.seek(tick)
        self.apply()

    def step_replay(self) -> None:
        """Run one tick of the watched replay. This is for the rewinder, which passes a ScriptError on to `advance`."""
        self._stepper.step_replay(self.simulation, self.replay)

    def toggle_unroll(self) -> None:
        """Start animating the bend amount towards flat, or back to its usual value."""
        self._bend_animator.toggle_unroll(self.level.params.bend.amount)

    def advance(self, seconds: float, command: Callable[[], Command]) -> None:
        """Advance animations and run the ticks that are due in this frame. `command` gives each tick's input."""
        if self._bend_animator.advance(seconds, self.level.params.bend.toggle_time):
            self.apply()
        with self._recovery.catching(self.level):
            if self.editor_focus is None:
                self.rewinder.advance(seconds)
            for ticks_left in range(self.clock.ticks_for(seconds) * (not self.frozen), 0, -1):
                self.ticks_left = ticks_left
                if self.replay and self.simulation.tick < self.replay.ticks:
                    self.step_replay()
                else:
                    self.replay = None
                    self._stepper.step_live(self.simulation, command)

    def recording(self) -> Replay:
        """Return a replay of the run from the last restart to the tick shown, relative to the level's files."""
        level, tick = self.files.build_level(), self.rewinder.tick
        replay = self.rewinder.timeline.replay_of(self.simulation, level)
        if self.frozen:
            replay = replay.until(tick) if self.rewinder.rewound else replay
            replay = with_pending_changes(replay, level, self.level, tick)
        return replace(for_current_scripts(replay, level), world=level.world)

    def _recover_work(self) -> list[str]:
        return self.autosave.recover() if self._recovers_work else []

    def _record_tick(self, simulation: Simulation) -> None:
        self._win = updated_win(self._win, simulation)
        for listener in self.tick_listeners:
            listener(simulation.snapshot)
        self.rewinder.timeline.record(simulation)

    def _place(self, position: Point) -> None:
        with self._recovery.catching(self.level):
            self.simulation.place(position)

    def _current_level(self) -> Level:
        """The level to play at the tick that is shown, including any changes that the watched replay makes."""
        return self._playback.apply_to(self.overrides.level(), self.rewinder.tick)
