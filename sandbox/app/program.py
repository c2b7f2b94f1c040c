"""The live program's loop: input, reload, ticks, picture."""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from sandbox.app.actions import handler_for
from sandbox.app.controls import Controls
from sandbox.app.desk import Desk
from sandbox.app.gui import PANEL_WIDTH, Gui, inspector
from sandbox.app.pointer import Pointer
from sandbox.app.steering import STICKS, Steering
from sandbox.app.thrower import Thrower
from sandbox.app.vr.visit import Visit
from sandbox.app.window import Window
from sandbox.app.workbench import Workbench
from sandbox.level.layers import Layer
from sandbox.level.paths import SHADERS
from sandbox.level.problems import LevelError, Problem
from sandbox.render.gpu import Surface
from sandbox.render.renderer import Renderer
from sandbox.render.view import View
from sandbox.state import Command
from sandbox.testing.screenshot import collider_lines

if TYPE_CHECKING:
    from PIL.Image import Image

    from sandbox.app.vr.headset import Headset

_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_NODES_SHARE = 0.64  # of the window, for the node editor
_SECOND_THOUGHTS = 8.0  # s within which quitting again discards unsaved tuning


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
        self.renderer = Renderer(shaders)
        software = any(name in self.renderer.device.lower() for name in _SOFTWARE_RENDERERS)
        self._machine = Layer("no GPU", {"render.quality": "medium"} if software else {})
        self._settings = settings
        self.bench = Workbench(path, settings, self._machine, shaders)
        self.pointer, self.gui = Pointer(self), Gui(self)
        self.running = True
        self.shown = self.view()  # in the last frame
        self.renderer.warm_up(self.shown)
        self._printed: list[Problem | str] = []
        self._asked_to_stop_at = -_SECOND_THOUGHTS

    @property
    def problems(self) -> list[Problem]:
        return [*self.bench.files.problems, *self.renderer.problems, *self.renderer.warnings]

    @property
    def side_view(self) -> bool:
        return self.bench.level.params.camera.mode == "side" and not self.visit.rig

    @property
    def exploring(self) -> bool:
        return self.bench.simulation.snapshot.explorer is not None and not self.side_view

    @property
    def density(self) -> float:
        """Pixels to a point."""
        return self.window.pixels[0] / self.window.size[0]

    @property
    def editing_nodes(self) -> bool:
        return self.desk.panel and self.desk.nodes and self.bench.level.layout.terrain is not None

    @property
    def in_lab(self) -> bool:
        return self.desk.panel and self.desk.lab and not self.editing_nodes

    @property
    def panel_width(self) -> int:
        """Points."""
        return max(PANEL_WIDTH, round(self.window.size[0] * _NODES_SHARE) * self.editing_nodes)

    @property
    def picture_left(self) -> int:
        """Points. In a narrow window the panel lies over the picture instead of beside it."""
        return self.panel_width if self.desk.panel and self.window.size[0] >= 2 * PANEL_WIDTH else 0

    @property
    def picture_size(self) -> tuple[int, int]:
        """Points."""
        return self.window.size[0] - self.picture_left, self.window.size[1]

    def run(self) -> None:
        self.settle()
        pace, last = pygame.Clock(), time.perf_counter()
        while self.running:
            now = time.perf_counter()
            self.frame(now - last)
            last = now
            pace.tick(self.window.most_frames)

    def settle(self) -> None:
        """All that start-up made lives for good. Out of the collector's sight, it costs no frame a full sweep."""
        gc.collect()
        gc.freeze()

    def frame(self, seconds: float) -> None:
        self.desk.pass_time(seconds)
        for event in pygame.event.get():
            self.handle(event)
        self._reload()
        self.visit.begin_frame(seconds)
        self.pointer.grip.follow(self.pointer.pixel, seconds)
        self.bench.advance(seconds, self._command)
        self.pointer.hold(self.pointer.held and self.exploring and not self.visit.rig)
        self.shown = self.view()
        left = self.window.pixels[0] - self.shown.size[0]
        self.renderer.draw(self.shown, Surface(self.window.framebuffer, self.shown.size, left), self.visit.headset)
        self.visit.end_frame()
        self.gui.build(seconds)  # while the picture is still being painted
        self.gui.draw()
        self.window.show(f"{self.bench.level.name}{' *' if self.bench.tuning.unsaved else ''} - Bendbox")
        self.pointer.update(self.gui.has_pointer)
        self._print_problems()

    def handle(self, event: pygame.Event) -> None:
        self.gui.handle(event)
        self.pointer.handle(event, self.gui.has_pointer)
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.ask_to_stop()
        shortcut = event.type == pygame.KEYDOWN and event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI)
        if event.type == pygame.KEYDOWN and self.gui.has_keyboard and not shortcut:
            self.controls.release_keys()
            self.steering.release()
        elif not shortcut and self._steers(event):
            self.bench.replay = None  # the user takes over
        elif handler := handler_for(event):
            handler(self)

    def view(self) -> View:
        bench, hover, (width, height) = self.bench, self.pointer.hover, self.window.pixels
        snapshot, marker = self.thrower.shown(bench.level, bench.snapshot), hover.at if hover else None
        if self.side_view and (spot := self.pointer.spot):
            x, y, z = bench.level.layout.in_space(spot).tolist()
            marker = x, y, z
        selection = inspector.outline(self.desk.selected, bench.level, snapshot) if self.desk.inspector else ()
        arcs = self.thrower.throws[-1].lines if self.in_lab and self.thrower.throws else ()
        view = View(
            bench.shown_level,
            snapshot,
            (max(width - round(self.picture_left * self.density), 1), height),
            "scene" if self.side_view or self.editing_nodes or self.in_lab else self.desk.panes,
            (*collider_lines(bench.simulation, snapshot), *self.pointer.jump_arcs(), *selection, *arcs),
            marker,
            live=True,
            screen_density=self.density,
        )
        return self.visit.present(view)

    def screenshot(self) -> Image:
        """The picture alone, at its size in points, whatever the display and the machine."""
        bench = self.bench
        level = bench.shown_level
        if bench.tuning.source("render.quality") == self._machine.label:
            level = level.with_values({"render.quality": "high"})
        view = replace(self.view(), level=level, size=self.picture_size, marker=None, live=False, screen_density=1.0)
        self.renderer.draw(view)
        return self.renderer.image()

    def open(self, path: Path) -> None:
        """Go to another level, keeping the tuning."""
        old = self.bench.tuning
        if old.sketch.steps:
            self.desk.say("The terrain has unsaved changes. Ctrl+S saves them, or Undo takes them back.", warning=True)
            return
        try:
            self.bench = Workbench(path, self._settings, self._machine, self.renderer.shaders.folder)
        except LevelError as error:  # --set names a bend that has since gone
            self.desk.say(str(error), warning=True)
            return
        for name in ("bend.kind", "explorer.mode", "buckets.best"):  # a level is made for its own
            old.passing.pop(name, None)
        self.bench.tuning.tuned, self.bench.tuning.passing = old.tuned, old.passing
        self.bench.restart()
        self.desk.selected = self.pointer.hover = None
        self.gui.panel.node_editor.reset()
        self.thrower = Thrower()
        if self.visit.rig:
            self.visit.rig.recentre()
        self.renderer.warm_up(self.view())
        self.desk.say(self.bench.level.name)

    def ask_to_stop(self) -> None:
        desk = self.desk
        if not self.bench.tuning.unsaved or 0 < desk.time - self._asked_to_stop_at < _SECOND_THOUGHTS:
            self.stop()
        else:
            self._asked_to_stop_at = desk.time
            desk.say("Some tuned values are not saved. Ctrl+S saves them; quit again to discard them.", warning=True)

    def stop(self) -> None:
        self.running = False

    def _steers(self, event: pygame.Event) -> bool:
        """Both hear every key, so that none is stuck when the explorer takes over or leaves."""
        player, explorer = self.controls.handle(event), self.steering.handle(event)
        return explorer if self.exploring else player

    def _command(self) -> Command:
        tilts = {axis: self.controls.tilt(axis) for axis in STICKS}
        player, explorer = self.controls.command(), self.steering.command(self.bench.level.params.explorer, tilts)
        command, bench = self.visit.command(explorer if self.exploring else player), self.bench
        return self.thrower.command(command, bench.level, bench.simulation.snapshot, bench.ticks_left)

    def _reload(self) -> None:
        layout = self.bench.level.layout
        notes = self.bench.reload()
        if notes is None:
            return
        self.renderer.shaders.reread()
        for note in notes:
            self.desk.say(note, warning=True)
        if (selected := self.desk.selected) and selected.number is not None:
            number = self.bench.level.layout.number_of(layout.objects[selected.number])
            self.desk.selected = None if number is None else selected._replace(number=number)

    def _print_problems(self) -> None:
        """To the terminal as well, where an editor can follow them to the line."""
        problems: list[Problem | str] = [*self.problems, *filter(None, [self.visit.trouble])]
        for problem in problems:
            if problem not in self._printed:
                print(problem, file=sys.stderr)
        self._printed = problems
