"""The main loop: input, reloading, ticks and drawing. It creates the window's parts and connects them."""

from __future__ import annotations

import gc
import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from sandbox.app.actions import Actions
from sandbox.app.actions.cursor import CursorActions
from sandbox.app.actions.editing import EditorActions
from sandbox.app.actions.files import FileActions
from sandbox.app.actions.keymap import Handler, handler_for
from sandbox.app.actions.panels import PanelActions
from sandbox.app.actions.playing import PlayActions
from sandbox.app.actions.viewing import ViewActions
from sandbox.app.actions.vr import VrActions
from sandbox.app.controls import Controls
from sandbox.app.cursor import Cursor
from sandbox.app.desk import PANEL_COLOR, Desk
from sandbox.app.editor.editor import Editor
from sandbox.app.editor.mode import EditMode
from sandbox.app.editor.mouse import EditingMouse
from sandbox.app.foresight import Foresight
from sandbox.app.herald import Herald
from sandbox.app.inbox import Inbox
from sandbox.app.mouse_grip import MouseGrip
from sandbox.app.pointer import Pointer
from sandbox.app.presenter import Presenter
from sandbox.app.scout import Scout
from sandbox.app.steering import STICKS, Steering
from sandbox.app.thrower import Thrower
from sandbox.app.view_builder import ViewBuilder
from sandbox.app.viewport import Viewport
from sandbox.app.vr.visit import Visit
from sandbox.app.window import Window
from sandbox.app.workbench import Workbench
from sandbox.level.layers import Layer
from sandbox.level.paths import SHADERS
from sandbox.level.problems import LevelError
from sandbox.render.gpu import is_software
from sandbox.render.renderer import Renderer
from sandbox.state import Command

if TYPE_CHECKING:
    from sandbox.app.gui.gui import Gui
    from sandbox.app.vr.headset import Headset

_AUTOSAVE_INTERVAL = 0.5  # s


class Program:
    """The running window. Nothing imports it but the launcher: each part is handed the few others that it needs."""

    def __init__(
        self,
        window: Window,
        path: Path,
        settings: Mapping[str, str],
        shaders: Path = SHADERS,
        headset: Headset | None = None,
    ) -> None:
        self.window, self.renderer = window, Renderer(shaders)
        machine = Layer("no GPU", {"render.quality": "medium"} if is_software() else {})
        self.bench = bench = Workbench(path, settings, machine, shaders)
        self.desk = desk = Desk(panes="scene" if headset else "split")  # the diagram would take much of a VR frame
        self.viewport = viewport = Viewport(window, self.renderer, bench, desk)
        self.cursor = cursor = Cursor(viewport, bench)
        self.foresight, self.scout = Foresight(), Scout()

        self.controls, self.steering, self.thrower = Controls(), Steering(), Thrower()
        self.grip = MouseGrip(bench, desk, viewport, self.thrower)
        self.pointer = Pointer(bench, desk, viewport, cursor, self.grip, self.steering)
        self.visit = Visit(bench, desk, viewport, cursor, self.thrower, headset)

        self.editor = Editor(bench, desk)
        self.mouse = EditingMouse(self.editor, bench, desk, viewport, cursor, self.controls)
        self.edit_mode = EditMode(bench, desk, self.editor, self.mouse, self.grip)

        self.views = ViewBuilder(
            bench, desk, viewport, cursor, self.mouse, self.thrower, self.foresight, self.scout, self.visit
        )
        self.actions = self._create_actions()
        self._presenter, self._herald, self._inbox = Presenter(window, PANEL_COLOR), Herald(desk), Inbox()
        self._autosaved_at = -_AUTOSAVE_INTERVAL
        self._after_typing: list[Handler] = []

        viewport.shown = self.views.build()
        self.renderer.warm_up(viewport.shown)
        self._herald.greet(bench)
        self._herald.print_new([*viewport.problems])  # before the first tick, which a pile of bodies would stall

    @cached_property
    def gui(self) -> Gui:
        from sandbox.app.gui.gui import Gui  # a fifth of a second, which the first frame need not wait for

        return Gui(
            self.bench,
            self.desk,
            self.viewport,
            self.cursor,
            self.actions,
            editor=self.editor,
            thrower=self.thrower,
            foresight=self.foresight,
            scout=self.scout,
            visit=self.visit,
        )

    def show_first(self) -> None:
        """Draw the viewport alone, before ImGui has been imported."""
        self._draw()
        self._presenter.show(self._title())

    def run(self) -> None:
        self.frame(0)
        self.settle()
        frame_limiter, last = pygame.Clock(), time.perf_counter()
        self.scout.allowed = True
        try:
            while self.desk.running:
                now = time.perf_counter()
                self.frame(now - last)
                last = now
                frame_limiter.tick(self.window.most_frames)
        finally:
            self.bench.autosave.write()  # after an error too
            self.bench.autosave.close()
            self.scout.stop()

    def stop(self) -> None:
        """Quit with no questions: unsaved work comes back at the next start."""
        self.desk.running = False

    def settle(self) -> None:
        """Freeze what start-up allocated, so that no frame pays for a full garbage collection of it."""
        gc.collect()
        gc.freeze()
        gc.enable()

    def frame(self, seconds: float) -> None:
        self.desk.pass_time(seconds)
        for event in self._inbox.events(self.gui):
            self._handle(event)
        reloaded = self._reload()
        self._update(seconds)
        drawn_edits = self.editor.pending
        self._render(seconds, urgent=reloaded)
        self.pointer.update(self.gui.has_pointer)
        self._herald.print_new([*self.viewport.problems, *filter(None, [self.visit.trouble])])
        if not (self.mouse.gesture or self.gui.in_use or self.editor.pending is not drawn_edits):
            self.editor.settle()
            while self._after_typing and not self.gui.has_keyboard:
                self._after_typing.pop(0)(self.actions)
        self._autosave()

    def open(self, path: Path) -> None:
        """Go to another level, keeping the tuned values."""
        self.editor.settle()
        if self.bench.tuning.draft.unsaved:
            advice = "Ctrl+S saves them, or Undo takes them back."
            self.desk.say(f"Staying here: the level has unsaved changes. {advice}", warning=True)
            return
        self.edit_mode.set(False)
        try:
            self.bench.open(path)
        except LevelError as error:  # --set names a bend that has since gone
            self.desk.say(str(error), warning=True)
            return
        self._herald.greet(self.bench)
        self.editor.selection, self.desk.selected, self.cursor.hover = [], None, None
        self.gui.panel.node_editor.reset()
        self.thrower.reset()
        if self.visit.rig:
            self.visit.rig.recentre()
        self.renderer.warm_up(self.views.build())
        self.desk.say(self.bench.level.name)

    def _create_actions(self) -> Actions:
        bench, desk, viewport, mode = self.bench, self.desk, self.viewport, self.edit_mode
        view = ViewActions(bench, desk, viewport, self.visit)
        return Actions(
            PlayActions(bench, desk, self.controls, self.scout, mode, self.open),
            view,
            CursorActions(bench, desk, self.cursor, mode, view),
            PanelActions(bench, desk, viewport, self.cursor, self.mouse, mode, view, lambda: self.gui.close_lists()),
            FileActions(bench, desk, viewport, self.editor, self.thrower, self.views),
            EditorActions(bench, desk, self.editor, self.mouse, mode, lambda: self.gui.panel.delete_node()),
            VrActions(desk, self.visit, view),
        )

    def _handle(self, event: pygame.Event) -> None:
        gui = self.gui
        gui.handle(event)
        self.cursor.track(event)
        if self.bench.editing and self.mouse.handle(event, over_gui=gui.has_pointer, typing=gui.has_keyboard):
            return
        if self.visit.emulator:
            self.visit.emulator.handle(event, gui.has_pointer)
        self.pointer.handle(event, gui.has_pointer, may_grab=not self.visit.emulator)
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self._run_after_typing(lambda actions: actions.files.request_quit())
        shortcut = event.type == pygame.KEYDOWN and event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI)
        if event.type == pygame.KEYDOWN and gui.has_keyboard and not shortcut:
            self.controls.release_keys()
            self.steering.release()
        elif not shortcut and self._steers(event):
            self.bench.take_over()
        elif self._rewinds(event):
            self.bench.rewinder.reverse(event.type in (pygame.KEYDOWN, pygame.CONTROLLERBUTTONDOWN))
        elif handler := handler_for(event):
            if not (shortcut and gui.has_keyboard):
                handler(self.actions)
            elif event.key in (pygame.K_s, pygame.K_q):  # the other shortcuts are the text field's own
                self._run_after_typing(handler)

    def _run_after_typing(self, handler: Handler) -> None:
        """What is being typed in a field is entered first, so that it counts as a change."""
        if not self.gui.has_keyboard and not self._after_typing:
            handler(self.actions)
            return
        if not self._after_typing:
            self.gui.finish_typing()
        self._after_typing.append(handler)

    def _steers(self, event: pygame.Event) -> bool:
        """Both inputs get every key, so that none is stuck when the explorer takes over or leaves."""
        player, explorer = self.controls.handle(event), self.steering.handle(event)
        return explorer if self.viewport.exploring else player

    def _rewinds(self, event: pygame.Event) -> bool:
        """Whether it is a press or a release of the rewind key. In the editors, the same key deletes."""
        if event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            return bool(event.button == pygame.CONTROLLER_BUTTON_LEFTSHOULDER and not self.bench.editing)
        if event.type == pygame.KEYDOWN:
            deletes = self.bench.editing or self.viewport.editing_nodes or self.gui.has_keyboard
            return event.key == pygame.K_BACKSPACE and not deletes
        return event.type == pygame.WINDOWFOCUSLOST or (event.type == pygame.KEYUP and event.key == pygame.K_BACKSPACE)

    def _reload(self) -> bool:
        """Returns whether any file had been saved."""
        layout = self.bench.level.layout
        notes = self.bench.reload()
        if notes is None:
            return False
        if any(path.suffix != ".json" for path in self.bench.saved):
            self.renderer.shaders.reread()
        self._herald.account_for(self.bench.files.conversion)
        self.mouse.give_up()
        self.editor.keep_up()
        for note in notes:
            self.desk.say(note, warning=True)
        if (selected := self.desk.selected) and selected.number is not None:
            number = self.bench.level.layout.number_of(layout.objects[selected.number])
            self.desk.selected = None if number is None else selected._replace(number=number)
        return True

    def _update(self, seconds: float) -> None:
        """Read the tracked devices, run this frame's ticks, and bring the trail and the search up to date."""
        bench, viewport = self.bench, self.viewport
        self.visit.begin_frame(seconds)
        self.grip.follow(self.cursor.pixel, seconds)
        if bench.editing:
            self.mouse.update(seconds, self.gui.has_pointer)
        bench.advance(seconds, self._command)
        self.foresight.update(bench, dragging=self.gui.in_use or self.mouse.gesture is not None)
        at_rest = bench.clock.paused or bench.editing or not any(bench.simulation.snapshot.player.velocity)
        self.scout.update(bench, self.desk.time, in_play=not at_rest or viewport.exploring or self.visit.paced)
        self.cursor.capture(self.cursor.captured and viewport.exploring and not viewport.in_vr)

    def _command(self) -> Command:
        """One tick's input, from every device."""
        bench, tilts = self.bench, {axis: self.controls.tilt(axis) for axis in STICKS}
        player, explorer = self.controls.command(), self.steering.command(bench.level.params.explorer, tilts)
        command = self.visit.command(explorer if self.viewport.exploring else player)
        return self.thrower.command(command, bench.level, bench.simulation.snapshot, bench.ticks_left)

    def _render(self, seconds: float, *, urgent: bool) -> None:
        self._draw(self.visit.headset)
        self.visit.end_frame()
        self.gui.build(seconds)  # while the GPU is still drawing the scene
        self.gui.draw()
        if urgent or self.bench.clock.paused or self.bench.editing or self.gui.in_use or self.visit.paced:
            self._presenter.show(self._title())  # here latency matters more than the frame rate
        else:
            self._presenter.show_soon(self._title(), seconds)

    def _draw(self, headset: Headset | None = None) -> None:
        view = self.viewport.shown = self.views.build()
        self.renderer.draw(view, self._presenter.surface(view.size), headset)

    def _title(self) -> str:
        return f"{self.bench.level.name}{' *' if self.bench.tuning.unsaved else ''} - Bendbox"

    def _autosave(self) -> None:
        if self.desk.time - self._autosaved_at >= _AUTOSAVE_INTERVAL and self.desk.running:
            self._autosaved_at = self.desk.time
            if not self.bench.autosave.write():
                advice = "your unsaved work cannot be written anywhere. Make room, and save."
                self.desk.say(f"No recovery copy: {advice}", warning=True)
