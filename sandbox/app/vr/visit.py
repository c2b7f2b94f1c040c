"""Whether the designer is standing in the world, and by which means."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sandbox.app.cursor import Cursor
from sandbox.app.desk import Desk
from sandbox.app.thrower import Thrower
from sandbox.app.viewport import Viewport
from sandbox.app.vr.emulator import Emulator
from sandbox.app.vr.rig import Rig
from sandbox.app.vr.tracking import Tracking
from sandbox.app.workbench import Workbench
from sandbox.render.view import View
from sandbox.state import Command

if TYPE_CHECKING:
    from sandbox.app.vr.headset import Headset


class Visit:
    def __init__(
        self,
        bench: Workbench,
        desk: Desk,
        viewport: Viewport,
        cursor: Cursor,
        thrower: Thrower,
        headset: Headset | None,
    ) -> None:
        self._bench, self._desk, self._viewport, self._cursor, self._thrower = bench, desk, viewport, cursor, thrower
        self.headset = headset
        self.emulator: Emulator | None = None
        self.rig: Rig | None = None  # while they are
        self.paced = False  # by the headset, in this frame

    @property
    def trouble(self) -> str:
        return self.headset.trouble if self.headset else ""

    def begin_frame(self, seconds: float) -> None:
        vr = self._bench.level.params.vr
        tracking: Tracking | None = self.headset.begin_frame(seconds, vr.resolution) if self.headset else None
        if self.paced != (paced := tracking is not None):
            self._leave()
            self.paced = paced
            self._viewport.window.keep_to_display(not paced)
        if (
            tracking is None
            and vr.emulate
            and not self._bench.editing
            and self._bench.level.params.camera.mode != "side"
        ):
            self.emulator = self.emulator or Emulator(
                self._bench, self._desk, self._viewport, self._cursor, self._thrower
            )
            tracking = self.emulator.track(self.rig)
        if tracking is None:
            self._leave()
        else:
            self.rig = self.rig or Rig(self._bench, self._desk, self._viewport, self._thrower)
            self._viewport.in_vr = True
            self.rig.take(tracking)

    def command(self, base: Command) -> Command:
        return self.rig.command(base) if self.rig else base

    def present(self, view: View) -> View:
        """Someone in a headset cannot see the desktop, so its latest word goes on their sign."""
        if self.rig is None:
            return view
        told = [*(notice.text for notice in self._desk.notices), *map(str, self._viewport.problems[:1])]
        return self.rig.present(view, told[-1] if told and self.paced else "")

    def end_frame(self) -> None:
        if self.headset:
            self.headset.end_frame()

    def _leave(self) -> None:
        if self.rig:
            self.rig.let_go()
        self.rig = self.emulator = None
        self._viewport.in_vr = False
