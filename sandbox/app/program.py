"""The live program's loop: input, reload, ticks, picture."""

from __future__ import annotations

import gc
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from sandbox.app.actions import Handler, handler_for
from sandbox.app.controls import Controls
from sandbox.app.desk import PANEL_WIDTH, Desk
from sandbox.app.editor.editor import Editor
from sandbox.app.editor.mouse import EditingMouse
from sandbox.app.foresight import Foresight
from sandbox.app.herald import Herald
from sandbox.app.inbox import Inbox
from sandbox.app.pointer import Pointer
from sandbox.app.presenter import Presenter
from sandbox.app.scout import Scout
from sandbox.app.steering import STICKS, Steering
from sandbox.app.thrower import Thrower
from sandbox.app.vr.visit import Visit
from sandbox.app.window import Window
from sandbox.app.workbench import Workbench
from sandbox.level.declaring import Value
from sandbox.level.layers import Layer
from sandbox.level.loading import Level
from sandbox.level.objects import Goal
from sandbox.level.paths import SHADERS
from sandbox.level.problems import LevelError, Problem
from sandbox.render.gpu import is_software
from sandbox.render.renderer import Renderer
from sandbox.render.view import Panes, View
from sandbox.state import Command
from sandbox.testing.screenshot import collider_lines

if TYPE_CHECKING:
    from PIL.Image import Image

    from sandbox.app.gui.gui import Gui
    from sandbox.app.vr.headset import Headset

_NODES_SHARE = 0.64  # of the window, for the node editor
_LEAST_PICTURE, _LEAST_SPLIT = 200, 480  # points beside the panel: for any picture, and for both panes
_KEEPING_PAUSE = 0.5  # s between copies of unsaved work
_WHILE_EDITING: dict[str, Value] = {
    "look.hud": False,
    "look.depth_of_field": 0.0,
    "explorer.mode": "off",
    "vr.emulate": False,
}


class Program:
    def __init__(
        self,
        window: Window,
        path: Path,
        settings: Mapping[str, str],
        shaders: Path = SHADERS,
        headset: Headset | None = None,
    ) -> None:
        self.window, self.desk, self.controls = window, Desk(), Controls()
        self.steering, self.thrower, self.visit = Steering(), Thrower(), Visit(self, headset)
        if headset:
            self.desk.panes = "scene"  # the diagram would take much of a headset's frame
        self.renderer, self._presenter = Renderer(shaders), Presenter(window)
        self._machine = Layer("no GPU", {"render.quality": "medium"} if is_software() else {})
        self._settings = settings
        self.bench = Workbench(path, settings, self._machine, shaders)
        self.foresight, self.scout = Foresight(), Scout()
        self.editor = Editor(self)
        self.mouse = EditingMouse(self)
        self.pointer = Pointer(self)
        self.running = True
        self.shown = self.view()  # in the last frame
        self.renderer.warm_up(self.shown)
        self._herald, self._inbox = Herald(self.desk), Inbox()
        self._kept_at = -_KEEPING_PAUSE
        self._panes_in_play = self.desk.panes
        self._after_typing: list[Handler] = []
        self._herald.greet(self.bench)
        self._herald.print_new([*self.problems])  # before the first tick, which a pile of bodies would stall

    @cached_property
    def gui(self) -> Gui:
        from sandbox.app.gui.gui import Gui  # a fifth of a second, which the first picture need not wait for

        return Gui(self)

    @property
    def problems(self) -> list[Problem]:
        files = self.bench.files
        return [
            *self.bench.problems,
            *self.renderer.problems,
            *self.renderer.warnings,
            *self.bench.warnings,
            *(files.conversion.warnings if files.conversion else ()),
        ]

    @property
    def side_view(self) -> bool:
        return self.bench.level.params.camera.mode == "side" and not self.visit.rig

    @property
    def exploring(self) -> bool:
        return self.bench.simulation.snapshot.explorer is not None and not (self.side_view or self.editor.on)

    @property
    def tinting(self) -> bool:
        bench, own, tint = self.bench, self.scout.own, self.bench.level.params.solve.tint
        studying = self.editor.on or (bench.clock.paused and not bench.rewinder.resumes)
        wanted = (studying and bench.level.layout.counts[Goal] > 0) or (own is not None and own.result == "no route")
        return tint == "on" or (tint == "auto" and wanted)

    @property
    def density(self) -> float:
        """Pixels to a point."""
        return self.window.pixels[0] / self.window.size[0]

    @property
    def editing_nodes(self) -> bool:
        return self.desk.panel and self.desk.page == "nodes" and self.bench.level.layout.terrain is not None

    @property
    def in_lab(self) -> bool:
        return self.desk.panel and self.desk.page == "lab"

    @property
    def panel_width(self) -> int:
        """Points."""
        return max(PANEL_WIDTH, round(self.window.size[0] * _NODES_SHARE) * self.editing_nodes)

    @property
    def picture_left(self) -> int:
        """Points. In a narrow window the panel lies over the picture instead of beside it."""
        return self.panel_width if self.desk.panel and self.window.size[0] >= self.panel_width + _LEAST_PICTURE else 0

    @property
    def picture_size(self) -> tuple[int, int]:
        """Points."""
        return self.window.size[0] - self.picture_left, self.window.size[1]

    def show_first(self) -> None:
        """The picture alone."""
        self._draw()
        self._presenter.show(self._title())

    def run(self) -> None:
        self.frame(0)
        self.settle()
        pace, last = pygame.Clock(), time.perf_counter()
        self.scout.allowed = True
        try:
            while self.running:
                now = time.perf_counter()
                self.frame(now - last)
                last = now
                pace.tick(self.window.most_frames)
        finally:
            self.bench.autosave.write()  # after an error too
            self.bench.autosave.close()
            self.scout.stop()

    def settle(self) -> None:
        """All that start-up made lives for good. Out of the collector's sight, it costs no frame a full sweep."""
        gc.collect()
        gc.freeze()
        gc.enable()

    def frame(self, seconds: float) -> None:
        self.desk.pass_time(seconds)
        for event in self._inbox.events(self.gui):
            self.handle(event)
        reloaded = self._reload()
        self.visit.begin_frame(seconds)
        self.pointer.grip.follow(self.pointer.pixel, seconds)
        if self.editor.on:
            self.mouse.update(seconds, self.gui.has_pointer)
        self.bench.advance(seconds, self._command)
        self.foresight.update(self.bench, dragging=self.gui.in_use or self.mouse.gesture is not None)
        at_rest = self.bench.clock.paused or self.editor.on or not any(self.bench.simulation.snapshot.player.velocity)
        self.scout.update(self.bench, self.desk.time, in_play=not at_rest or self.exploring or self.visit.paced)
        self.pointer.hold(self.pointer.held and self.exploring and not self.visit.rig)
        shown_changes = self.editor.pending
        self._draw(self.visit.headset)
        self.visit.end_frame()
        self.gui.build(seconds)  # while the picture is still being painted
        self.gui.draw()
        if reloaded or self.bench.clock.paused or self.editor.on or self.gui.in_use or self.visit.paced:
            self._presenter.show(self._title())  # here a quick answer matters more than the frame rate
        else:
            self._presenter.show_soon(self._title(), seconds)
        self.pointer.update(self.gui.has_pointer)
        self._herald.print_new([*self.problems, *filter(None, [self.visit.trouble])])
        if not (self.mouse.gesture or self.gui.in_use or self.editor.pending is not shown_changes):
            self.editor.settle()
            while self._after_typing and not self.gui.has_keyboard:
                self._after_typing.pop(0)(self)
        self._keep_safe()

    def handle(self, event: pygame.Event) -> None:
        self.gui.handle(event)
        self.pointer.track(event)
        if self.editor.on and self.mouse.handle(event, self.gui.has_pointer):
            return
        self.pointer.handle(event, self.gui.has_pointer)
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self._after_input_ends(Program.ask_to_stop)
        shortcut = event.type == pygame.KEYDOWN and event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI)
        if event.type == pygame.KEYDOWN and self.gui.has_keyboard and not shortcut:
            self.controls.release_keys()
            self.steering.release()
        elif not shortcut and self._steers(event):
            self.bench.take_over()
        elif self._rewinds(event):
            self.bench.rewinder.reverse(event.type in (pygame.KEYDOWN, pygame.CONTROLLERBUTTONDOWN))
        elif (handler := handler_for(event)) and shortcut and self.gui.has_keyboard:
            if event.key in (pygame.K_s, pygame.K_q):  # the rest are the field's own
                self._after_input_ends(handler)
        elif handler:
            handler(self)

    def _after_input_ends(self, handler: Handler) -> None:
        """What is being typed in a field is entered first, so that it counts as a change."""
        if not self.gui.has_keyboard and not self._after_typing:
            handler(self)
            return
        if not self._after_typing:
            self.gui.finish_typing()
        self._after_typing.append(handler)

    def view(self) -> View:
        bench, hover, (width, height) = self.bench, self.pointer.hover, self.window.pixels
        snapshot, marker = self.thrower.shown(bench.level, bench.snapshot), hover.at if hover else None
        if self.side_view and (spot := self.pointer.spot):
            x, y, z = bench.level.layout.in_space(spot).tolist()
            marker = x, y, z
        selection = self.gui.outline(self.desk.selected, bench.level, snapshot) if self.desk.inspector else ()
        arcs = self.thrower.throws[-1].lines if self.in_lab and self.thrower.throws else ()
        editing, simulation = self.editor.on, bench.simulation
        fits = bench.level.layout is simulation.level.layout and len(snapshot.moving) == len(simulation.snapshot.moving)
        colliders = collider_lines(simulation, snapshot, bench.level) if fits and not editing else ()
        lines = self.mouse.lines() if editing else (*colliders, *self.pointer.jump_arcs(), *selection, *arcs)
        view = View(
            bench.shown_level.with_values(_WHILE_EDITING) if editing else bench.shown_level,
            snapshot,
            (max(width - round(self.picture_left * self.density), 1), height),
            self._panes(),
            lines,
            self.mouse.marker() if editing else marker,
            flying=editing,
            editing=editing,
            live=True,
            screen_density=self.density,
            trails=self.foresight.trails,
            reach=self.scout.reach if self.tinting else None,
        )
        return self.visit.present(view)

    def portable_level(self) -> Level:
        """As it is shown, but without what this machine chose for itself."""
        level, machines = self.bench.shown_level, self.bench.tuning.source("render.quality") == self._machine.label
        return level.with_values({"render.quality": "high"}) if machines else level

    def screenshot(self) -> Image:
        """The picture alone, at its size in points, whatever the display and the machine."""
        view = replace(
            self.view(),
            level=self.portable_level(),
            size=self.picture_size,
            marker=None,
            live=False,
            screen_density=1.0,
        )
        self.renderer.draw(replace(view, trails=(), reach=None))
        return self.renderer.image()

    def open(self, path: Path) -> None:
        """Go to another level, keeping the tuning."""
        self.editor.settle()
        old, old_autosave = self.bench.tuning, self.bench.autosave
        if old.draft.unsaved:
            self.desk.say(
                "Staying here: the level has unsaved changes. Ctrl+S saves them, or Undo takes them back.", warning=True
            )
            return
        self.edit(False)
        try:
            self.bench = Workbench(path, self._settings, self._machine, self.renderer.shaders.folder)
        except LevelError as error:  # --set names a bend that has since gone
            self.desk.say(str(error), warning=True)
            return
        for name in ("bend.kind", "explorer.mode", "buckets.best"):  # a level is made for its own
            old.passing.pop(name, None)
        self.bench.tuning.tuned, self.bench.tuning.passing = self.bench.tuning.tuned | old.tuned, old.passing
        old_autosave.hand_over(self.bench.autosave)
        self.editor.selection = []
        self._herald.greet(self.bench)
        self.bench.restart()
        self.desk.selected = self.pointer.hover = None
        self.gui.panel.node_editor.reset()
        self.thrower = Thrower()
        if self.visit.rig:
            self.visit.rig.recentre()
        self.renderer.warm_up(self.view())
        self.desk.say(self.bench.level.name)

    def edit(self, editing: bool) -> None:
        bench, desk = self.bench, self.desk
        if editing and (bench.files.conversion or not bench.files.has_level):
            advice = "this is another editor's map. Edit it there, or make a level of it with `bendbox import`."
            desk.say(f"Not editing: {advice if bench.files.conversion else 'mend the file first.'}", warning=True)
        elif editing != self.editor.on:
            self.mouse.give_up()
            self.editor.settle()
            self.pointer.grip.drop()
            bench.edit(editing)
            self.editor.keep_up()
            desk.panel = editing
            desk.page = "editor" if editing else "parameters"
            desk.inspector = False
            desk.selected = None
            self._panes_in_play, desk.panes = desk.panes, "scene" if editing else self._panes_in_play

    def ask_to_stop(self) -> None:
        """Asking again changes nothing: one click or key press can send several close events."""
        self.editor.settle()
        self.bench.autosave.write()
        self.desk.quitting = self.bench.autosave.has_work
        self.running &= self.desk.quitting

    def stop(self) -> None:
        """With no questions: unsaved work comes back at the next start."""
        self.running = False

    def _draw(self, headset: Headset | None = None) -> None:
        self.shown = self.view()
        self.renderer.draw(self.shown, self._presenter.surface(self.shown.size), headset)

    def _title(self) -> str:
        return f"{self.bench.level.name}{' *' if self.bench.tuning.unsaved else ''} - Bendbox"

    def _panes(self) -> Panes:
        cramped = self.picture_left and self.picture_size[0] < _LEAST_SPLIT and self.desk.panes == "split"
        return "scene" if cramped or self.side_view or self.editing_nodes or self.in_lab else self.desk.panes

    def _keep_safe(self) -> None:
        if self.desk.time - self._kept_at >= _KEEPING_PAUSE and self.running:
            self._kept_at = self.desk.time
            if not self.bench.autosave.write():
                self.desk.say(
                    "No recovery copy: your unsaved work cannot be written anywhere. Make room, and save.", warning=True
                )

    def _steers(self, event: pygame.Event) -> bool:
        """Both hear every key, so that none is stuck when the explorer takes over or leaves."""
        player, explorer = self.controls.handle(event), self.steering.handle(event)
        return explorer if self.exploring else player

    def _rewinds(self, event: pygame.Event) -> bool:
        """Whether it is a press or a release of the key. In the editors, the same key deletes."""
        if event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            return bool(event.button == pygame.CONTROLLER_BUTTON_LEFTSHOULDER and not self.editor.on)
        if event.type == pygame.KEYDOWN:
            return event.key == pygame.K_BACKSPACE and not (
                self.editor.on or self.editing_nodes or self.gui.has_keyboard
            )
        return event.type == pygame.WINDOWFOCUSLOST or (event.type == pygame.KEYUP and event.key == pygame.K_BACKSPACE)

    def _command(self) -> Command:
        tilts = {axis: self.controls.tilt(axis) for axis in STICKS}
        player, explorer = self.controls.command(), self.steering.command(self.bench.level.params.explorer, tilts)
        command, bench = self.visit.command(explorer if self.exploring else player), self.bench
        return self.thrower.command(command, bench.level, bench.simulation.snapshot, bench.ticks_left)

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
