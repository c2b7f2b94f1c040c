"""The mouse over the picture: hovering, clicking, grabbing, and dragging the camera."""

from __future__ import annotations

import math

import pygame

from sandbox.app.cursor import Cursor
from sandbox.app.desk import Desk
from sandbox.app.mouse_grip import MouseGrip
from sandbox.app.steering import Steering
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench
from sandbox.level.declaring import Value
from sandbox.render.camera import side_frame
from sandbox.state import wrapped

_TURN = 0.25  # degrees for each point dragged
_CLICK = 4  # points; a longer drag is no click
_RESTING = 3.0  # s after which a still pointer stops marking the bent view


class Pointer:
    def __init__(
        self, bench: Workbench, desk: Desk, viewport: Viewport, cursor: Cursor, grip: MouseGrip, steering: Steering
    ) -> None:
        self._bench, self._desk, self._viewport, self._cursor, self._grip, self._steering = (
            bench,
            desk,
            viewport,
            cursor,
            grip,
            steering,
        )
        self._dragged: float | None = None  # points since a button went down
        self._moved_at = -math.inf

    def handle(self, event: pygame.Event, over_gui: bool, *, may_grab: bool) -> None:
        if self._grip.holding:
            self._carry(event)
        elif event.type == pygame.MOUSEMOTION and self._cursor.captured:
            self._drag(*event.rel)
        elif event.type == pygame.MOUSEMOTION:
            self._move(*event.rel)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button <= pygame.BUTTON_RIGHT and not over_gui:
            grabs = event.button == pygame.BUTTON_LEFT and may_grab
            self._dragged = None if grabs and self._cursor.pixel and self._grip.close(self._cursor.pixel) else 0
        elif event.type == pygame.MOUSEBUTTONUP and event.button <= pygame.BUTTON_RIGHT:
            self._lift(event.button)
        elif event.type == pygame.MOUSEWHEEL and not over_gui:
            self._zoom(1.15**event.y)
        elif event.type in (pygame.WINDOWLEAVE, pygame.WINDOWFOCUSLOST):
            self._dragged = None
            self._cursor.forget_position()
            self._cursor.capture(self._cursor.captured and event.type == pygame.WINDOWLEAVE)

    def update(self, over_gui: bool) -> None:
        """Call after a frame is drawn."""
        awake = self._viewport.side_view or self._desk.time - self._moved_at < _RESTING
        awake = awake and not self._grip.holding and not self._viewport.in_vr
        awake = awake and (self._viewport.side_view or not self._bench.editing)
        self._cursor.hover = self._cursor.pick() if awake and not over_gui and (self._dragged or 0) <= _CLICK else None

    def _carry(self, event: pygame.Event) -> None:
        if event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._grip.open()
        elif event.type == pygame.MOUSEWHEEL:
            self._grip.turn(event.y)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._grip.drop()

    def _move(self, right: float, down: float) -> None:
        self._moved_at = self._desk.time
        if self._dragged is not None:
            self._dragged += math.hypot(right, down)
            if self._dragged > _CLICK:
                self._drag(right, down)

    def _lift(self, button: int) -> None:
        if self._dragged is not None and self._dragged <= _CLICK and button == pygame.BUTTON_LEFT:
            self._click()
        self._dragged = None

    def _click(self) -> None:
        in_scene = (
            self._cursor.at is not None
            and 0 <= self._cursor.at[0] * self._viewport.density < self._viewport.shown.scene_width
        )
        if (
            self._viewport.exploring
            and not (self._desk.inspector or self._viewport.in_vr)
            and (self._cursor.captured or in_scene)
        ):
            self._cursor.capture(not self._cursor.captured)
            return
        desk, pick = self._desk, self._cursor.pick()
        desk.selected = pick if pick and (pick.player or pick.number is not None) else None

    def _drag(self, right: float, down: float) -> None:
        camera = self._bench.level.params.camera
        if self._viewport.in_vr:  # only the head moves the view
            return
        if self._viewport.exploring:
            if not self._bench.clock.paused:
                self._bench.replay = None
                self._steering.look(right, -down)
        elif camera.mode == "side":
            scale = self._metres_to_a_point()
            self._set({"pan_x": camera.pan_x - right * scale, "pan_y": camera.pan_y + down * scale})
        elif camera.mode == "orbit":
            angle = wrapped(camera.orbit_angle + right * _TURN, 360)
            self._set({"orbit_angle": angle, "orbit_pitch": camera.orbit_pitch + down * _TURN})
        else:
            self._set({"yaw": wrapped(camera.yaw + right * _TURN, 360), "tilt": camera.tilt - down * _TURN})

    def _zoom(self, factor: float) -> None:
        if self._viewport.in_vr:
            return
        camera = self._bench.level.params.camera
        explorer = self._bench.level.params.explorer.view if self._viewport.exploring else ""
        mode = {"inside": "centre", "outside": "orbit"}.get(explorer, camera.mode)
        if mode == "follow":
            self._set({"distance": camera.distance / factor})
        elif mode == "centre":
            self._set({"field_of_view": min(camera.field_of_view / factor**0.5, 140)})
        else:
            before = self._metres_to_a_point()
            self._set({"zoom": camera.zoom * factor})
            if camera.mode == "side" and self._cursor.at:  # what is under the pointer stays there
                (width, height), gain = self._viewport.size, before - self._metres_to_a_point()
                right, up = self._cursor.at[0] - width / 2, height / 2 - self._cursor.at[1]
                self._set({"pan_x": camera.pan_x + right * gain, "pan_y": camera.pan_y + up * gain})

    def _metres_to_a_point(self) -> float:
        width, height = self._viewport.size
        bench = self._bench
        return 2 * side_frame(bench.level, bench.snapshot, width / height)[3] / height

    def _set(self, camera_values: dict[str, float]) -> None:
        bench = self._bench
        values: dict[str, Value] = {}
        for key, value in camera_values.items():
            low, high = bench.files.declared[f"camera.{key}"].limits
            values[f"camera.{key}"] = min(max(value, low), high)
        bench.set_for_now(values)
