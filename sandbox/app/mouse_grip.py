"""The mouse as a hand: what it holds stays under the pointer, whatever the bend."""

from __future__ import annotations

import math

import numpy as np

from sandbox.app.desk import UiState
from sandbox.app.thrower import GrabInput, HeldObject
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Session
from sandbox.level.samples import MIN_SAMPLES
from sandbox.level.things import DynamicDef
from sandbox.level.turns import quaternion_from_axis_angle
from sandbox.render.picking import Pick
from sandbox.render.stereo import Pane
from sandbox.render.unbending import PlayPlane, dynamic_object_positions
from sandbox.state import FloatArray, Point

_WHEEL_ANGLE = 30.0  # degrees that the wheel turns it
_WHEEL_SMOOTHING = 0.06  # s that a notch takes, so that a spun wheel gives a spin and not a jerk
_SPIN_AXIS = np.array([0.0, 0, 1])
_GRAB_RADIUS = 14.0  # points from a small thing's middle that still take it


class MouseGrab:
    def __init__(self, bench: Session, desk: UiState, viewport: Viewport, thrower: GrabInput) -> None:
        self._session, self._ui, self._viewport, self._grab_input = bench, desk, viewport, thrower
        self._held: HeldObject | None = None
        self._pane_index = 0  # which pane it was taken in
        self._grab_offset = np.zeros(2)  # pixels from the pointer
        self._target_twist = 0.0
        self._released = self._was_paused = False

    @property
    def holding(self) -> bool:
        return self._held is not None and self._held is self._grab_input.held

    def grab(self, pixel: Point) -> bool:
        """Returns whether it took anything."""
        bench, renderer, pane = self._session, self._viewport.renderer, self._viewport.renderer.pane_at(pixel)
        if pane is None or bench.clock.paused or self._ui.inspector_open or self._viewport.exploring:
            return False
        number = self._dynamic_object_at(pixel, pane)
        hold = None if number is None else self._grab_input.grab(bench.level, bench.simulation.snapshot, number)
        if hold and renderer.frame:
            middle = self._to_screen(pane, PlayPlane(renderer.frame, hold.offset).bend_points(hold.target[None]))[0]
            self._held, self._pane_index, self._grab_offset = (
                hold,
                renderer.panes.index(pane),
                np.nan_to_num(middle - pixel),
            )
            self._target_twist, self._released, bench.replay = 0.0, False, None
            x, y, z = bench.level.layout.to_3d(hold.target).tolist()
            self._ui.selected = Pick((x, y, z), number)
        return hold is not None

    def release(self) -> None:
        """The throw is made at the next `follow`."""
        self._released = True

    def drop(self) -> None:
        if self.holding:
            self._grab_input.drop()
        self._held = None

    def rotate(self, notches: float) -> None:
        self._target_twist += _WHEEL_ANGLE * notches

    def update(self, pixel: Point | None, seconds: float) -> None:
        """Once a frame, before its ticks."""
        hold, renderer = self._held, self._viewport.renderer
        if not (hold and self.holding and renderer.frame and self._pane_index < len(renderer.panes)):
            self.drop()
            return
        if self._was_paused:  # a move that was made meanwhile is no swing
            hold.samples.clear()
        self._was_paused = self._session.clock.paused
        if pixel and not self._was_paused:
            pane, plane = renderer.panes[self._pane_index], PlayPlane(renderer.frame, hold.offset)
            pixel = min(max(pixel[0], pane.left), pane.left + pane.width), pixel[1]
            hold.target = plane.invert(pixel + self._grab_offset, hold.target, lambda bent: self._to_screen(pane, bent))
        hold.twist += (self._target_twist - hold.twist) * -math.expm1(-seconds / _WHEEL_SMOOTHING)
        # It opened some time in this frame, and where the pointer went after that says nothing of the throw.
        if not self._released or len(hold.samples) < MIN_SAMPLES:
            hold.add_sample(
                self._ui.time,
                np.append(hold.target, 0),
                quaternion_from_axis_angle(_SPIN_AXIS, math.radians(hold.twist)),
            )
        if self._released:
            self._grab_input.throw(self._session.level, np.eye(3)[:2], _SPIN_AXIS, np.zeros(2))
            self._held = None

    def _dynamic_object_at(self, pixel: Point, pane: Pane) -> int | None:
        """What is drawn there; or else one whose middle is close, since a far ball is only a few pixels wide."""
        renderer, objects = self._viewport.renderer, self._session.level.layout.objects
        pick, frame = renderer.pick(pixel), renderer.frame
        if frame is None or frame.level.layout.objects is not objects:
            return None
        if pick and pick.object_index is not None and isinstance(objects[pick.object_index], DynamicDef):
            return pick.object_index
        numbers, bent = dynamic_object_positions(frame)
        away = np.nan_to_num(np.linalg.norm(self._to_screen(pane, bent) - pixel, axis=1), nan=np.inf)
        return numbers[away.argmin()] if away.min(initial=np.inf) < _GRAB_RADIUS * self._viewport.density else None

    def _to_screen(self, pane: Pane, bent: FloatArray) -> FloatArray:
        return pane.project(bent, self._viewport.view.size[1])
