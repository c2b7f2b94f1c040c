"""The main loop: events, hot reloading, ticks and drawing."""

from __future__ import annotations

import gc
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from sandbox.app.actions import Actions
from sandbox.app.actions.cursor import CursorActions
from sandbox.app.actions.drops import FileDrops
from sandbox.app.actions.editor import EditorActions
from sandbox.app.actions.files import FileActions
from sandbox.app.actions.guides import GuideActions
from sandbox.app.actions.levels import LevelActions
from sandbox.app.actions.maps import MapActions
from sandbox.app.actions.objects import ClipboardActions, ObjectActions
from sandbox.app.actions.panels import PanelActions
from sandbox.app.actions.play import PlayActions
from sandbox.app.actions.tiles import TileActions
from sandbox.app.actions.tuning import TuningActions
from sandbox.app.actions.view import ViewActions, VrActions
from sandbox.app.audio.game_audio import GameAudio
from sandbox.app.console import ConsoleReporter
from sandbox.app.editor.controller import EditorInput
from sandbox.app.editor.mode import EditMode
from sandbox.app.editor.state import LevelEditor
from sandbox.app.event_router import EventRouter
from sandbox.app.flow.game_flow import GameFlow
from sandbox.app.flow.setup import GameSetup
from sandbox.app.game_mode import GameMode
from sandbox.app.input.mouse import MouseGrab, MouseInput
from sandbox.app.input.movement import EXPLORER_AXES, ExplorerInput, PlayerInput
from sandbox.app.input.throwing import GrabInput
from sandbox.app.layout import Layout
from sandbox.app.menus.keymap import Keymap
from sandbox.app.menus.runner import ActionRunner
from sandbox.app.platform.presenter import Presenter
from sandbox.app.platform.window import Window
from sandbox.app.play.ghost_trail import GhostTrail
from sandbox.app.play.idle import IdleThrottle
from sandbox.app.play.session import Session
from sandbox.app.play.solver_client import SolverClient
from sandbox.app.playtests.input import PlaytestInput
from sandbox.app.playtests.viewer import PlaytestViewer
from sandbox.app.project.schema_updater import SchemaUpdater
from sandbox.app.ui_state import PANEL_COLOR, UiState
from sandbox.app.view_builder import ViewBuilder
from sandbox.app.viewport import Cursor, Viewport
from sandbox.app.vr.mode import VrMode
from sandbox.level.carried_state import CarriedState
from sandbox.level.files.errors import raise_if_any
from sandbox.level.files.paths import SHADERS
from sandbox.level.params.sources import ParamSource
from sandbox.level.playtests.run import Outcome
from sandbox.render.gl.resources import is_software_renderer
from sandbox.render.renderer import Renderer
from sandbox.sim.save_state import IndexRemap
from sandbox.state import Command

if TYPE_CHECKING:
    from sandbox.app.gui.root import Gui
    from sandbox.app.vr.openxr.headset import Headset

_AUTOSAVE_INTERVAL = 0.5  # s
_IDLE_POLL_RATE = 60  # Hz


class Application:
    """Creates the parts of the application, connects them and runs the main loop.

    Only the launcher imports this class. Each part is given just the other parts that it needs.
    """

    def __init__(
        self,
        window: Window,
        path: Path,
        settings: Mapping[str, str],
        shaders: Path = SHADERS,
        headset: Headset | None = None,
        params_file: Path | None = None,
        *,
        as_game: bool = False,
        game_setup: GameSetup | None = None,
        is_new: bool = False,
        layout: Layout | None = None,
        world: bool = False,
    ) -> None:
        """With `as_game` the window is a player's, with menus in place of the tools; `game_setup` says more.

        With `is_new`, a missing file is an empty level. With `world`, each map is read as its whole world.
        """
        self.window, self.renderer = window, Renderer(shaders)
        machine_defaults = ParamSource("no GPU", {"render.quality": "medium"} if is_software_renderer() else {})
        self.session = session = Session(
            path,
            settings,
            machine_defaults,
            shaders,
            params_file,
            recovers_work=not as_game,
            is_new=is_new,
            world=world,
        )
        game_setup = game_setup or GameSetup()
        self._packed = game_setup.packed
        if self._packed:
            raise_if_any(session.problems)
        layout = layout or Layout(menu_bar=not as_game)
        self.ui = ui = UiState("scene" if headset or as_game else layout.panes, layout)  # in VR the diagram is too slow
        self.viewport = viewport = Viewport(window, self.renderer, session, ui)
        self.cursor = cursor = Cursor(viewport, session)
        self.ghost_trail, self.solver = GhostTrail(), SolverClient()
        self._schemas, self.audio = SchemaUpdater(), GameAudio(session, ui, viewport, reloads=not self._packed)

        self.player_input, self.explorer_input, self.grab_input = PlayerInput(), ExplorerInput(), GrabInput()
        self.mouse_grab = MouseGrab(session, ui, viewport, self.grab_input)
        self.mouse_input = MouseInput(session, ui, viewport, cursor, self.mouse_grab, self.explorer_input)
        self.vr_mode = VrMode(session, ui, viewport, cursor, self.grab_input, self.player_input.buttons, headset)

        self.editor = LevelEditor(session, ui)
        self.editor_input = EditorInput(self.editor, session, ui, viewport, cursor, self.player_input)
        self.edit_mode = EditMode(session, ui, self.editor, self.editor_input, self.mouse_grab)
        self.playtests = PlaytestViewer(session, ui, self.edit_mode, self._switch_level)
        self.playtest_input = PlaytestInput(self.playtests, session, ui, viewport, cursor, self.player_input)

        self.view_builder = ViewBuilder(
            session,
            ui,
            viewport,
            cursor,
            self.editor_input,
            self.grab_input,
            self.ghost_trail,
            self.solver,
            self.vr_mode,
            self.playtests,
        )
        self.actions = self._create_actions()
        self._drops = FileDrops(
            session,
            ui,
            viewport,
            cursor,
            self.editor_input,
            self.edit_mode,
            self.actions.levels.open,
            self.playtests.load_path,
        )
        self.keymap = Keymap(session, viewport, self.player_input.buttons)
        self.action_runner = ActionRunner(self.actions, ui)
        self.game = self._create_game_mode(game_setup) if as_game else None
        self._presenter = Presenter(window, PANEL_COLOR)
        self._console = ConsoleReporter(ui)
        self._autosaved_at = -_AUTOSAVE_INTERVAL
        self._idle, self._skipped_seconds = IdleThrottle(), 0.0

        self._announce_map()
        viewport.view = self.view_builder.build()
        self.renderer.warm_up(viewport.view)
        self._console.report_level_opened(session)
        self._console.print_new([*viewport.problems])  # now, since a pile of bodies could stall the first tick

    @cached_property
    def gui(self) -> Gui:
        from sandbox.app.gui.root import Gui  # importing ImGui takes 0.2 s, so the first frame does without it

        return Gui(
            self.session,
            self.ui,
            self.viewport,
            self.cursor,
            self.actions,
            editor_input=self.editor_input,
            keymap=self.keymap,
            runner=self.action_runner,
            grab_input=self.grab_input,
            ghost_trail=self.ghost_trail,
            solver=self.solver,
            vr_mode=self.vr_mode,
            game=self.game,
        )

    @cached_property
    def _event_router(self) -> EventRouter:
        return EventRouter(
            self.session,
            self.ui,
            self.viewport,
            self.cursor,
            self.gui,
            self.actions,
            self.keymap,
            self.action_runner,
            self.editor_input,
            self.player_input,
            self.explorer_input,
            self.mouse_input,
            self.playtest_input,
            self.vr_mode,
            self.game,
        )

    def show_first_frame(self) -> None:
        """Draw and present the viewport alone, before ImGui has been imported."""
        self._draw()
        self._presenter.present(self._title())

    def run(self) -> None:
        """Run frames until the user quits."""
        self.frame(0)
        self.freeze_heap()
        frame_limiter, last = pygame.Clock(), time.perf_counter()
        self.solver.enabled = self.game is None
        outcome: Outcome = "error"
        try:
            while self.ui.running:
                now = time.perf_counter()
                has_drawn = self.frame(now - last, may_skip=True)
                last = now
                frame_limiter.tick(self.window.max_fps if has_drawn else _IDLE_POLL_RATE)
            outcome = "quit"
        finally:
            if self.game:
                self.game.flow.close(outcome)
            self.session.autosave.write()  # also after an exception
            self.session.autosave.close()
            self.solver.stop()
            self.audio.close()

    def stop(self) -> None:
        """Quit without asking. Unsaved work is recovered at the next start."""
        self.ui.running = False

    def freeze_heap(self) -> None:
        """Exclude start-up allocations from garbage collection, so that no frame pays for scanning them."""
        gc.collect()
        gc.freeze()
        gc.enable()

    def frame(self, seconds: float, *, may_skip: bool = False) -> bool:
        """Run one frame: handle events, reload changed files, run ticks, and draw. Return whether it was drawn.

        With `may_skip`, most frames of an idle window are not.
        """
        self.ui.advance(seconds)
        self.player_input.buttons.bind(self.session.level.layout.buttons)
        if self.game:
            self.game.begin_frame()
        had_events = self._event_router.handle_events()
        self._drops.update()
        reloaded = not self._packed and self._reload()
        self._update(seconds)
        is_still = (self.session.clock.paused or self.session.editing) and not self.viewport.in_vr
        if not self._idle.should_draw(self.ui.time, is_active=had_events or reloaded or not (is_still and may_skip)):
            self._skipped_seconds += seconds
            return False
        self._finish_frame(seconds + self._skipped_seconds, reloaded=reloaded)
        self._skipped_seconds = 0.0
        return True

    def _finish_frame(self, seconds: float, *, reloaded: bool) -> None:
        previewed_changes = self.editor.pending
        self._render(seconds, urgent=reloaded)
        self._idle.note_drawn(self.ui.time, self.viewport.view)
        self.audio.update(seconds, in_pause_menu=self.game is not None and self.game.flow.silences_music)
        flow_problems = self.game.flow.problems if self.game else ()
        self._console.print_new([*self.viewport.problems, *flow_problems, *filter(None, [self.vr_mode.error])])
        if not self.game:
            self._update_tools(seconds, previewed_changes)

    def _update_tools(self, seconds: float, previewed_changes: object) -> None:
        """Finish a designer's frame. `previewed_changes` were the editor's pending ones when it was drawn."""
        self.mouse_input.update(self.gui.wants_mouse)
        self.action_runner.update()
        if not (self.editor_input.drag or self.gui.item_active or self.editor.pending is not previewed_changes):
            self.editor.commit_pending()
            self._event_router.run_deferred()
        self._autosave()
        self._schemas.update(self.session.files, seconds)

    def open(self, path: Path, carried: CarriedState | None = None) -> None:
        """Switch to another level, keeping the tuned values. It asks first about unsaved edits."""
        self.actions.levels.switch(path, carried)
        self.actions.levels.update()

    def _switch_level(self, path: Path) -> None:
        self.actions.levels.switch(path)

    def _on_level_opened(self) -> None:
        self.playtests.on_level_opened()
        self._console.report_level_opened(self.session)
        self._announce_map()
        self.editor.reset()
        self.ui.selected, self.cursor.hover = None, None
        self.gui.panel.node_editor.reset()
        self.grab_input.reset()
        if self.vr_mode.rig:
            self.vr_mode.rig.recentre()
        self.renderer.warm_up(self.view_builder.build())
        self.ui.notify(self.session.level.name)

    def _announce_map(self) -> None:
        if not self.game:
            self.actions.maps.announce()

    def _create_game_mode(self, setup: GameSetup) -> GameMode:
        flow = GameFlow(
            self.session,
            setup,
            on_quit=self.stop,
            on_level_opened=self._on_level_opened,
            play_sound=self.audio.play_interface,
            set_full_screen=lambda enabled: self.window.set_full_screen(enabled),
            remembers=True,
        )
        return GameMode(flow, self.session, self.viewport, self.player_input, self.explorer_input, self.mouse_input)

    def _create_actions(self) -> Actions:
        session, ui, viewport, mode = self.session, self.ui, self.viewport, self.edit_mode
        view = ViewActions(session, ui, viewport, self.vr_mode, self.editor_input.camera)
        files = FileActions(session, ui, viewport, self.editor, self.grab_input, self.view_builder)
        levels = LevelActions(session, ui, self.editor_input, mode, files, self._on_level_opened)
        return Actions(
            PlayActions(session, ui, self.player_input, self.solver, mode, levels.switch, self.playtests),
            view,
            CursorActions(session, ui, self.cursor, mode, view),
            PanelActions(
                session,
                ui,
                viewport,
                self.cursor,
                self.editor_input,
                mode,
                view,
                lambda: self.gui.close_popups(),
                self.playtests,
            ),
            files,
            EditorActions(session, ui, self.editor, self.editor_input, mode, lambda: self.gui.panel.delete_node()),
            ObjectActions(session, viewport, self.editor, self.editor_input),
            ClipboardActions(ui, viewport, self.editor, self.editor_input),
            VrActions(ui, self.vr_mode, view),
            TuningActions(session, ui),
            GuideActions(ui, self.editor_input),
            TileActions(ui, self.editor, self.editor_input),
            levels,
            MapActions(session, ui),
            self.playtests,
        )

    def _reload(self) -> bool:
        """Hot-reload changed files, and return whether there were any."""
        layout = self.session.level.layout
        notes = None if self.editor_input.drag else self.session.reload()  # a drag is finished, and then merged
        if notes is None:
            return False
        if any(path.suffix.lower() not in (".json", ".py") for path in self.session.changed_paths):
            self.renderer.shaders.invalidate()
        self._console.report_import(self.session.files.conversion)
        self.editor.sync_selection()
        self.edit_mode.on_reload()
        if self.game:
            self.game.flow.on_reload()
        for note in notes:
            self.ui.notify(note, warning=True)
        reloaded = self.session.level.layout
        if (selected := self.ui.selected) and selected.object_index is not None and reloaded is not layout:
            index = IndexRemap(layout, reloaded).new_key(selected.object_index)
            self.ui.selected = None if index is None else selected._replace(object_index=index)
        return True

    def _update(self, seconds: float) -> None:
        """Read tracking, run this frame's ticks, and update the ghost trail and the background solver."""
        session, viewport = self.session, self.viewport
        self.vr_mode.begin_frame(seconds)
        self.mouse_grab.update(self.cursor.pixel, seconds)
        if session.editing:
            self.editor_input.update(seconds, self.gui.wants_mouse)
        (self.game.flow if self.game else session).advance(0 if self.ui.modal_open else seconds, self._command)
        if not self.game:
            self.playtest_input.update(seconds, self.gui.wants_mouse)
            self.playtests.update(seconds)
            self.ghost_trail.update(session, dragging=self.gui.item_active or self.editor_input.drag is not None)
        viewport.trail_problems = self.ghost_trail.problems
        at_rest = session.clock.paused or session.editing or not any(session.simulation.snapshot.player.velocity)
        at_rest &= not (self.playtests.in_overview or self.playtests.loading or self.playtests.opening)
        self.solver.update(
            session, self.ui.time, in_play=not at_rest or viewport.exploring or self.vr_mode.headset_active
        )
        in_menu = self.game is not None and self.game.flow.menu is not None
        self.cursor.capture(self.cursor.captured and viewport.exploring and not (viewport.in_vr or in_menu))

    def _command(self) -> Command:
        """Combine every input device into one tick's Command."""
        session, axes = self.session, {axis: self.player_input.axis(axis) for axis in EXPLORER_AXES}
        player = (self.game or self.player_input).command()
        explorer = self.explorer_input.command(session.level.params.explorer, axes)
        command = self.vr_mode.command(replace(explorer, buttons=player.buttons) if self.viewport.exploring else player)
        return self.grab_input.command(command, session.level, session.simulation.snapshot, session.ticks_left)

    def _render(self, seconds: float, *, urgent: bool) -> None:
        if urgent:
            self._presenter.drop_pending()
        self._draw(self.vr_mode.headset)
        self.vr_mode.end_frame()
        self.gui.build(seconds)  # while the GPU is still drawing the scene
        self.gui.render()
        if (
            urgent
            or self.actions.play.paused
            or self.session.editing
            or self.gui.item_active
            or self.vr_mode.headset_active
        ):
            self._presenter.present(self._title())  # latency matters more than frame rate here
        else:
            self._presenter.present_deferred(self._title(), seconds)

    def _draw(self, headset: Headset | None = None) -> None:
        view = self.view_builder.build()
        view = self.viewport.view = self.game.apply_to_view(view) if self.game else view
        self.renderer.draw(view, self._presenter.framebuffer(view.size, self.viewport.left_pixels), headset)

    def _title(self) -> str:
        session, project = self.session, self.session.files.project.project
        game = " ".join(project.title.replace("\0", " ").split()) if project and project.title else ""
        if self.game:
            return game or session.level.name
        unsaved = bool(session.overrides.unsaved or session.files.is_new)
        return " - ".join(filter(None, [session.level.name + " *" * unsaved, game, "Bendbox"]))

    def _autosave(self) -> None:
        if self.ui.time - self._autosaved_at >= _AUTOSAVE_INTERVAL and self.ui.running:
            self._autosaved_at = self.ui.time
            if not self.session.autosave.write():
                advice = "your unsaved work cannot be written anywhere. Free some disk space, then save."
                self.ui.notify(f"No recovery copy: {advice}", warning=True)
