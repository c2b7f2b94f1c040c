"""The mouse as a hand: what it holds stays under the pointer, whatever the bend."""

from __future__ import annotations

import math

import numpy as np

from sandbox.app.desk import Desk
from sandbox.app.thrower import Hold, Thrower
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench
from sandbox.level.samples import FEWEST
from sandbox.level.things import Loose
from sandbox.level.turns import quaternion_about
from sandbox.render.picking import Pick
from sandbox.render.stereo import Pane
from sandbox.render.unbending import PlayPlane, loose_in
from sandbox.state import Floats, Point

_NOTCH = 30.0  # degrees that the wheel turns it
_TURNING = 0.06  # s that a notch takes, so that a spun wheel gives a spin and not a jerk
_AXIS = np.array([0.0, 0, 1])
_FORGIVING = 14.0  # points from a small thing's middle that still take it


class MouseGrip:
    def __init__(self, bench: Workbench, desk: Desk, viewport: Viewport, thrower: Thrower) -> None:
        self._bench, self._desk, self._viewport, self._thrower = bench, desk, viewport, thrower
        self._hold: Hold | None = None
        self._side = 0  # which pane it was taken in
        self._to_middle = np.zeros(2)  # pixels from the pointer
        self._twist = 0.0
        self._opened = self._paused = False

    @property
    def holding(self) -> bool:
        return self._hold is not None and self._hold is self._thrower.hold

    def close(self, pixel: Point) -> bool:
        """Returns whether it took anything."""
        bench, renderer, pane = self._bench, self._viewport.renderer, self._viewport.renderer.pane_at(pixel)
        if pane is None or bench.clock.paused or self._desk.inspector or self._viewport.exploring:
            return False
        number = self._loose_at(pixel, pane)
        hold = None if number is None else self._thrower.take(bench.level, bench.simulation.snapshot, number)
        if hold and renderer.frame:
            middle = self._on_screen(pane, PlayPlane(renderer.frame, hold.offset).bent(hold.target[None]))[0]
            self._hold, self._side, self._to_middle = hold, renderer.panes.index(pane), np.nan_to_num(middle - pixel)
            self._twist, self._opened, bench.replay = 0.0, False, None
            x, y, z = bench.level.layout.in_space(hold.target).tolist()
            self._desk.selected = Pick((x, y, z), number)
        return hold is not None

    def open(self) -> None:
        """The throw is made at the next `follow`."""
        self._opened = True

    def drop(self) -> None:
        if self.holding:
            self._thrower.drop()
        self._hold = None

    def turn(self, notches: float) -> None:
        self._twist += _NOTCH * notches

    def follow(self, pixel: Point | None, seconds: float) -> None:
        """Once a frame, before its ticks."""
        hold, renderer = self._hold, self._viewport.renderer
        if not (hold and self.holding and renderer.frame and self._side < len(renderer.panes)):
            self.drop()
            return
        if self._paused:  # a move that was made meanwhile is no swing
            hold.samples.clear()
        self._paused = self._bench.clock.paused
        if pixel and not self._paused:
            pane, plane = renderer.panes[self._side], PlayPlane(renderer.frame, hold.offset)
            pixel = min(max(pixel[0], pane.left), pane.left + pane.width), pixel[1]
            hold.target = plane.nearest(pixel + self._to_middle, hold.target, lambda bent: self._on_screen(pane, bent))
        hold.twist += (self._twist - hold.twist) * -math.expm1(-seconds / _TURNING)
        # It opened some time in this frame, and where the pointer went after that says nothing of the throw.
        if not self._opened or len(hold.samples) < FEWEST:
            hold.sample(self._desk.time, np.append(hold.target, 0), quaternion_about(_AXIS, math.radians(hold.twist)))
        if self._opened:
            self._thrower.throw(self._bench.level, np.eye(3)[:2], _AXIS, np.zeros(2))
            self._hold = None

    def _loose_at(self, pixel: Point, pane: Pane) -> int | None:
        """What is drawn there; or else one whose middle is close, since a far ball is only a few pixels wide."""
        renderer, objects = self._viewport.renderer, self._bench.level.layout.objects
        pick, frame = renderer.pick(pixel), renderer.frame
        if frame is None or frame.level.layout.objects is not objects:
            return None
        if pick and pick.number is not None and isinstance(objects[pick.number], Loose):
            return pick.number
        numbers, bent = loose_in(frame)
        away = np.nan_to_num(np.linalg.norm(self._on_screen(pane, bent) - pixel, axis=1), nan=np.inf)
        return numbers[away.argmin()] if away.min(initial=np.inf) < _FORGIVING * self._viewport.density else None

    def _on_screen(self, pane: Pane, bent: Floats) -> Floats:
        return pane.pixels_of(bent, self._viewport.shown.size[1])
