"""The mouse over the picture: hovering, clicking, grabbing, and dragging the camera."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import pygame

from sandbox.app.mouse_grip import MouseGrip
from sandbox.level.declaring import Value
from sandbox.level.shapes import edges_along
from sandbox.render.camera import side_frame
from sandbox.render.picking import Pick
from sandbox.render.view import Lines
from sandbox.sim.arc import jump_arc
from sandbox.state import Point, wrapped

if TYPE_CHECKING:
    from sandbox.app.program import Program

_TURN = 0.25  # degrees for each point dragged
_CLICK = 4  # points; a longer drag is no click
_RESTING = 3.0  # s after which a still pointer stops marking the bent view
_SNAP, _FINE_SNAP = 0.25, 0.01  # m


class Pointer:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._position: Point | None = None  # in the window
        self.hover: Pick | None = None
        self._dragged: float | None = None  # points since a button went down
        self._moved_at = -math.inf
        self.held = False  # captured, for the explorer to look with
        self.grip = MouseGrip(program)

    def hold(self, held: bool) -> None:
        if held != self.held:
            self.held, self._position = held, None
            self._program.window.hold_mouse(held)

    @property
    def at(self) -> Point | None:
        """Points from the picture's top left."""
        return self._position and (self._position[0] - self._program.picture_left, self._position[1])

    @property
    def pixel(self) -> Point | None:
        density = self._program.density
        return self.at and ((self.at[0] + 0.5) * density, (self.at[1] + 0.5) * density)

    @property
    def spot(self) -> Point | None:
        """The hovered place in the level, snapped as a designer would write it."""
        if self.hover is None:
            return None
        snap = _FINE_SNAP if pygame.key.get_mods() & pygame.KMOD_SHIFT else _SNAP
        at = self._program.bench.level.layout.in_play(self.hover.at)
        x, y = (round(round(value / snap) * snap, 2) + 0.0 for value in at)
        return x, y

    def track(self, event: pygame.Event) -> None:
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN) and not self.held:
            self._position = event.pos[0], event.pos[1]

    def handle(self, event: pygame.Event, over_gui: bool) -> None:
        program = self._program
        if program.visit.emulator:
            program.visit.emulator.handle(event, over_gui)
        if self.grip.holding:
            self._carry(event)
        elif event.type == pygame.MOUSEMOTION and self.held:
            self._drag(*event.rel)
        elif event.type == pygame.MOUSEMOTION:
            self._move(*event.rel)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button <= pygame.BUTTON_RIGHT and not over_gui:
            grabs = event.button == pygame.BUTTON_LEFT and not program.visit.emulator
            self._dragged = None if grabs and self.pixel and self.grip.close(self.pixel) else 0
        elif event.type == pygame.MOUSEBUTTONUP and event.button <= pygame.BUTTON_RIGHT:
            self._lift(event.button)
        elif event.type == pygame.MOUSEWHEEL and not over_gui:
            self._zoom(1.15**event.y)
        elif event.type in (pygame.WINDOWLEAVE, pygame.WINDOWFOCUSLOST):
            self._position, self._dragged = None, None
            self.hold(self.held and event.type == pygame.WINDOWLEAVE)

    def update(self, over_gui: bool) -> None:
        """Call after a frame is drawn."""
        awake = self._program.side_view or self._program.desk.time - self._moved_at < _RESTING
        awake = awake and not self.grip.holding and not self._program.visit.rig
        awake = awake and (self._program.side_view or not self._program.editor.on)
        self.hover = self.pick() if awake and not over_gui and (self._dragged or 0) <= _CLICK else None

    def pick(self) -> Pick | None:
        return self._program.renderer.pick(self.pixel) if self.pixel and self.pixel[0] >= 0 else None

    def jump_arcs(self) -> tuple[Lines, ...]:
        """Both ways from the pointer: a full jump at a run, and a tap."""
        spot, feel = self.spot, self._program.bench.level.params.player
        if spot is None or not self._program.side_view or self._program.bench.level.layout.on_floor:
            return ()
        arcs = []
        for held, color, width in ((False, "#e79ad0", 1.5), (True, "#d6249f", 2)):
            both = [edges_along(jump_arc(feel, held) * (side, 1) + spot) for side in (-1, 1)]
            arcs.append(Lines(np.concatenate(both), color, width))
        return tuple(arcs)

    def _carry(self, event: pygame.Event) -> None:
        if event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self.grip.open()
        elif event.type == pygame.MOUSEWHEEL:
            self.grip.turn(event.y)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self.grip.drop()

    def _move(self, right: float, down: float) -> None:
        self._moved_at = self._program.desk.time
        if self._dragged is not None:
            self._dragged += math.hypot(right, down)
            if self._dragged > _CLICK:
                self._drag(right, down)

    def _lift(self, button: int) -> None:
        if self._dragged is not None and self._dragged <= _CLICK and button == pygame.BUTTON_LEFT:
            self._click()
        self._dragged = None

    def _click(self) -> None:
        program = self._program
        in_scene = self.at is not None and 0 <= self.at[0] * program.density < program.shown.scene_width
        if program.exploring and not (program.desk.inspector or program.visit.rig) and (self.held or in_scene):
            self.hold(not self.held)
            return
        desk, pick = program.desk, self.pick()
        desk.selected = pick if pick and (pick.player or pick.number is not None) else None

    def _drag(self, right: float, down: float) -> None:
        camera = self._program.bench.level.params.camera
        if self._program.visit.rig:  # only the head moves the view
            return
        if self._program.exploring:
            if not self._program.bench.clock.paused:
                self._program.bench.replay = None
                self._program.steering.look(right, -down)
        elif camera.mode == "side":
            scale = self._metres_to_a_point()
            self._set({"pan_x": camera.pan_x - right * scale, "pan_y": camera.pan_y + down * scale})
        elif camera.mode == "orbit":
            angle = wrapped(camera.orbit_angle + right * _TURN, 360)
            self._set({"orbit_angle": angle, "orbit_pitch": camera.orbit_pitch + down * _TURN})
        else:
            self._set({"yaw": wrapped(camera.yaw + right * _TURN, 360), "tilt": camera.tilt - down * _TURN})

    def _zoom(self, factor: float) -> None:
        if self._program.visit.rig:
            return
        camera = self._program.bench.level.params.camera
        explorer = self._program.bench.level.params.explorer.view if self._program.exploring else ""
        mode = {"inside": "centre", "outside": "orbit"}.get(explorer, camera.mode)
        if mode == "follow":
            self._set({"distance": camera.distance / factor})
        elif mode == "centre":
            self._set({"field_of_view": min(camera.field_of_view / factor**0.5, 140)})
        else:
            before = self._metres_to_a_point()
            self._set({"zoom": camera.zoom * factor})
            if camera.mode == "side" and self.at:  # what is under the pointer stays there
                (width, height), gain = self._program.picture_size, before - self._metres_to_a_point()
                right, up = self.at[0] - width / 2, height / 2 - self.at[1]
                self._set({"pan_x": camera.pan_x + right * gain, "pan_y": camera.pan_y + up * gain})

    def _metres_to_a_point(self) -> float:
        width, height = self._program.picture_size
        bench = self._program.bench
        return 2 * side_frame(bench.level, bench.snapshot, width / height)[3] / height

    def _set(self, camera_values: dict[str, float]) -> None:
        bench = self._program.bench
        values: dict[str, Value] = {}
        for key, value in camera_values.items():
            low, high = bench.files.declared[f"camera.{key}"].limits
            values[f"camera.{key}"] = min(max(value, low), high)
        bench.set_for_now(values)
