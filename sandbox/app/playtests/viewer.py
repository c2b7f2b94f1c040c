"""Loads returned playtests, and switches between all of a level's runs, one run, and ordinary play."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from sandbox.app.editor.mode import EditMode
from sandbox.app.play.session import Session
from sandbox.app.playtests.loading import PlaytestLoading
from sandbox.app.playtests.opened_run import OpenedRun, RunMoment
from sandbox.app.playtests.overview import Overview
from sandbox.app.playtests.request import PlaytestRequest
from sandbox.app.playtests.runs.events import events_of, offsets_from
from sandbox.app.playtests.runs.filters import RunFilter
from sandbox.app.playtests.runs.shown_runs import ShownRuns
from sandbox.app.ui_state import FileRequest, UiState
from sandbox.level.files.errors import LevelError
from sandbox.level.loading import Level
from sandbox.level.playtests.collection import LevelRuns, PlaytestCollection
from sandbox.level.playtests.digest import level_digest
from sandbox.level.playtests.run import Playtest
from sandbox.util.caching import Memo
from sandbox.util.types import Point

_FOREGROUND_BUDGETS = 0.06, 0.25  # s per frame, while the user is waiting
_FOREGROUND_SHARE = 0.6  # of a frame, so that slow drawing does not starve the work
_BACKGROUND_BUDGET = 0.015  # s per frame


class PlaytestViewer:
    """Owns the loaded runs. They are kept through edits and changes of level, until they are closed."""

    def __init__(
        self, session: Session, ui: UiState, edit_mode: EditMode, switch_level: Callable[[Path], None]
    ) -> None:
        self._session, self._ui, self._edit_mode, self._switch_level = session, ui, edit_mode, switch_level
        self.request: PlaytestRequest | None = None
        self.loading: PlaytestLoading | None = None
        self.collection: PlaytestCollection | None = None
        self.filter, self.overview = RunFilter(), Overview(session.level)
        self.opening: OpenedRun | None = None  # it is being resimulated
        self.opened: OpenedRun | None = None  # it is on the session's timeline
        self.highlighted: RunMoment | None = None  # the cursor is on its row, its ghost or its marker
        self._wanted: Callable[[], RunMoment] | None = None  # to open between frames, once its level is
        self._wants_overview = self._was_editing = False
        self._start_tick: int | None = None  # at which to pause the overview that is wanted
        self._level_runs, self._shown = Memo[LevelRuns | None](), Memo[ShownRuns]()

    @property
    def in_overview(self) -> bool:
        """Whether the viewport shows all runs. The editor interrupts that, and returns to it."""
        return self._ui.playtest_overview and not self._session.editing

    @property
    def takes_clicks(self) -> bool:
        """Whether a click on a marker opens its run. In play it may be a grab, and in the editor it is a tool's."""
        return self._session.clock.paused and not self._session.editing

    @property
    def level_runs(self) -> LevelRuns | None:
        """The runs of the level that is open."""
        levels, path = self.collection.levels if self.collection else (), self._session.path
        return self._level_runs.get(
            (levels, path),
            lambda: next((each for each in levels if os.path.realpath(each.path) == os.path.realpath(path)), None),
        )

    @property
    def shown(self) -> ShownRuns:
        """Those of `level_runs` that pass the filter."""
        level, layout = self.level_runs, self._session.level.layout
        key = level, frozenset(self.filter.outcomes), self.filter.older, layout.periods, layout.on_floor

        def make() -> ShownRuns:
            runs, give_ups = (self.filter.shown(level), self.filter.give_ups(level)) if level else ([], frozenset())
            return ShownRuns(runs, layout.periods, layout.on_floor, give_ups)

        return self._shown.get(key, make)

    def ask_folder(self) -> None:
        start = (self.request.runs.absolute() if self.request else self._session.path).parent
        title = "Open playtests: a folder of returned runs, or a zip"
        self._ui.file_request = FileRequest(title, (".zip", ".json"), start, self.load_path, takes_folder=True)

    def load_path(self, runs: Path) -> None:
        self.load(PlaytestRequest(runs, include_older=self.filter.older))

    def load(self, request: PlaytestRequest) -> None:
        """Start reading. Any runs that are loaded stay until that succeeds."""
        self.cancel()
        self.request, self.loading = request, PlaytestLoading(self._project_path(), request.runs)
        self.show_page()

    def cancel(self) -> bool:
        """Stop reading files or resimulating, and return whether either was going on."""
        was_busy = bool(self.loading or self.opening)
        self.loading = self.opening = self._wanted = None
        return was_busy

    def close(self) -> None:
        self.cancel()
        self.play_level()
        self.collection = self.request = None
        self.overview = Overview(self._session.level)
        if self._ui.page == "playtests":
            self._ui.page, self._ui.panel_open = (
                "editor" if self._session.editing else "parameters",
                self._session.editing,
            )

    def show_page(self) -> None:
        self._ui.panel_open, self._ui.page = True, "playtests"

    def show_level(self, level: LevelRuns) -> None:
        """Go to a level's runs. It asks first about unsaved edits."""
        if level is not self.level_runs:
            self._switch_level(level.path)
        self._wants_overview = not self._session.editing

    def show_all(self) -> None:
        self._wants_overview = True

    def go_back(self) -> bool:
        """Stop what is in progress, or else leave the opened run. Return whether there was either."""
        if self.cancel():
            return True
        self._wants_overview |= self.opened is not None
        return self.opened is not None

    def play_level(self) -> None:
        """Give the level back to the user. The paths and the markers stay."""
        if self._ui.playtest_overview or self.opened:
            self._restart_session()
            self._ui.playtest_overview = self._session.clock.paused = False

    def open(self, moment: RunMoment) -> None:
        """Open one of this level's runs on the timeline, which takes several frames."""
        self._wanted = lambda: moment

    def look_at(self, position: Point) -> None:
        """Show all runs at a place in the level."""
        self.overview.camera.look_at(position)
        self._wants_overview = not self.in_overview

    def follow(self, run: Playtest) -> None:
        """Show all runs, with the camera on one's ghost. If that run is over, they start again."""
        self.overview.camera.follow(run)
        self.overview.tick *= self.overview.tick < run.ticks
        self._wants_overview = not self.in_overview

    def follow_nearest(self) -> None:
        ghosts, camera = self.shown.tracks.ghosts_at(self.overview.tick), self.overview.camera
        if len(ghosts.ids):
            offsets = offsets_from(np.array(camera.focus), ghosts.positions, self._session.level.layout.periods)
            camera.follow(self.shown.runs[ghosts.ids[np.hypot(*offsets.T).argmin()]])

    def restart(self) -> bool:
        """Go back to the start of what is being watched, and return whether anything is."""
        if self.in_overview:
            self.overview.tick = 0
        elif self.opened:
            self.open(RunMoment(self.opened.run))
        return self.in_overview or self.opened is not None

    def on_level_opened(self) -> None:
        was_watching = self._ui.playtest_overview or self.opened
        self.opened = self.opening = None
        self.overview = Overview(self._session.level)
        if was_watching:
            self._ui.playtest_overview = self._session.clock.paused = True
            self._warn_of_other_world()

    def update(self, seconds: float) -> None:
        """Do one frame's work. Call this outside the GUI's frame, since it may replace the simulation."""
        budget = float(np.clip(_FOREGROUND_SHARE * seconds, *_FOREGROUND_BUDGETS))
        if self._wants_overview and not self._ui.modal_open:
            self._enter_overview()
        if self._wanted and not self._ui.modal_open:
            self._start_opening(self._wanted())
        if self.opening:
            self._resimulate(self.opening, budget)
        elif self.opened:
            self.opened.check(_BACKGROUND_BUDGET)
            self.opened.changes.update(self._session, seconds, _BACKGROUND_BUDGET)
        self._ui.playtest_opened = self.opened is not None
        self._ui.playtest_overview &= self._session.clock.paused  # play began, from the cursor or on a route
        self._follow_editor()
        if self.in_overview:
            self.overview.advance(seconds, self.shown, self._session.level)
        if self.loading:  # last, so that a level that it asks for is open by the next update
            self._read(self.loading, budget)

    def _project_path(self) -> Path:
        project = self._session.files.project.project
        return project.folder if project else self._session.path

    def _read(self, loading: PlaytestLoading, seconds: float) -> None:
        try:
            collection = loading.advance(seconds)
        except LevelError as error:
            self.loading = None
            self._ui.notify(f"Cannot open the playtests: {str(error).splitlines()[0]}", warning=True)
            return
        if collection:
            self.loading, self.collection = None, collection
            self._on_loaded(collection)

    def _on_loaded(self, collection: PlaytestCollection) -> None:
        assert self.request is not None
        request, runs = self.request, collection.runs
        all_older = bool(runs) and not any(map(RunFilter().counted, collection.levels))
        self.filter.older = request.include_older or all_older
        if all_older:
            self._ui.notify("Playtests: every run is from another version of its level.", warning=True)
        if not runs:
            self._ui.notify(f"Playtests: {request.runs.name} has no runs of this project.", warning=True)
            return
        run = found[1] if request.run and (found := collection.find(request.run)) else None
        if request.run and not run:
            self._ui.notify(f"Playtests: no run is called {request.run}.", warning=True)
        levels = [each for each in collection.levels if (run in each.runs if run else self.filter.counted(each))]
        self.overview = Overview(self._session.level)
        self.show_level(self.level_runs if self.level_runs in levels else levels[0])
        self._warn_of_other_world()
        if run:
            self._wanted = partial(self._moment_at, run, request.tick)
        self._start_tick = None if run else request.tick

    def _moment_at(self, run: Playtest, tick: int | None) -> RunMoment:
        """Return a run's moment at a tick; or if an event has that very tick, the one that a click on it opens."""
        shown = self.shown
        places = (each.events for kind in ("mark", "death", "give-up") for each in shown.clusters[kind])
        alone = ((each,) for each in events_of(run, shown.lowest, gave_up=False))  # the filter hides the run
        for events in (*places, *alone):
            if event := next((each for each in events if each.run is run and each.tick == tick), None):
                return RunMoment.before(event, events)
        return RunMoment(run, min(tick or 0, run.ticks))

    def _warn_of_other_world(self) -> None:
        if (runs := self.level_runs) and runs.level.world and not self._session.level.world:
            self._ui.notify('Playtests: these were played in the whole world. Tick "Whole world" on the Map page.')

    def _enter_overview(self) -> None:
        self._wants_overview, self.opening = False, None
        self._edit_mode.set(False)
        self._restart_session()
        self._ui.playtest_overview = self._session.clock.paused = True
        self.show_page()
        if self._start_tick is not None:
            self.overview.tick, self.overview.paused, self._start_tick = self._start_tick, True, None

    def _restart_session(self) -> None:
        session = self._session
        if self.opened:
            session.files.carried = {}
        self.opened = session.replay = None
        session.restart()

    def _start_opening(self, moment: RunMoment) -> None:
        self._wanted, runs, level = None, self.level_runs, self._saved_level()
        if not (runs and moment.run in runs.runs):  # the user chose not to leave their edits
            return
        try:
            self.opening = OpenedRun(
                moment, level, self.shown.give_ups, level_changed=moment.run.digest != level_digest(level)
            )
        except LevelError as error:
            self._report_unplayable(moment, error)

    def _saved_level(self) -> Level:
        """The level as its files have it, and so as it was played: with no sliders and no unsaved edits."""
        saved = self._session.files.build_level()
        level = self._session.overrides.level().with_layout(saved.layout, saved.document)
        return replace(level.with_values(saved.params.gameplay_values), carried={})

    def _resimulate(self, opening: OpenedRun, seconds: float) -> None:
        try:
            if not opening.resimulate(seconds):
                return
        except LevelError as error:
            self.opening = None
            self._report_unplayable(opening.moment, error)
            return
        if self._session.editing:
            self._edit_mode.set(False)
            self.show_page()
        self.opening, self.opened, self._ui.playtest_overview = None, opening, False
        self._session.adopt_run(opening.simulation, opening.timeline, opening.replay, opening.moment.tick)

    def _report_unplayable(self, moment: RunMoment, error: LevelError) -> None:
        """Say why a run cannot be simulated, and follow its ghost instead."""
        text = f"Cannot replay {moment.run.source}, so this is its recorded path: {error.problems[0].message}"
        self._ui.notify(text, warning=True, seconds=12)
        self._start_tick = moment.tick
        self._enter_overview()
        self.overview.camera.follow(moment.run)

    def _follow_editor(self) -> None:
        """Keep looking at the same place on entering and leaving the editor."""
        session, camera = self._session, self.overview.camera
        if self._ui.playtest_overview and session.editor_focus is not None:
            if not self._was_editing:
                session.editor_focus = camera.focus
            camera.look_at(session.editor_focus, cut=True)
        elif self._ui.playtest_overview and self._was_editing:
            self.show_page()
        self._was_editing = session.editing
