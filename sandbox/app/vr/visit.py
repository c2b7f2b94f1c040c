"""Whether the designer is standing in the world, and by which means."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sandbox.app.vr.emulator import Emulator
from sandbox.app.vr.rig import Rig
from sandbox.app.vr.tracking import Tracking
from sandbox.render.view import View
from sandbox.state import Command

if TYPE_CHECKING:
    from sandbox.app.program import Program
    from sandbox.app.vr.headset import Headset


class Visit:
    def __init__(self, program: Program, headset: Headset | None) -> None:
        self._program, self.headset = program, headset
        self.emulator: Emulator | None = None
        self.rig: Rig | None = None  # while they are
        self.paced = False  # by the headset, in this frame

    @property
    def trouble(self) -> str:
        return self.headset.trouble if self.headset else ""

    def begin_frame(self, seconds: float) -> None:
        vr = self._program.bench.level.params.vr
        tracking: Tracking | None = self.headset.begin_frame(seconds, vr.resolution) if self.headset else None
        if self.paced != (paced := tracking is not None):
            self._leave()
            self.paced = paced
            self._program.window.keep_to_display(not paced)
        if (
            tracking is None
            and vr.emulate
            and not self._program.editor.on
            and self._program.bench.level.params.camera.mode != "side"
        ):
            self.emulator = self.emulator or Emulator(self._program)
            tracking = self.emulator.track()
        if tracking is None:
            self._leave()
        else:
            self.rig = self.rig or Rig(self._program)
            self.rig.take(tracking)

    def command(self, base: Command) -> Command:
        return self.rig.command(base) if self.rig else base

    def present(self, view: View) -> View:
        """Someone in a headset cannot see the desktop, so its latest word goes on their sign."""
        if self.rig is None:
            return view
        told = [*(notice.text for notice in self._program.desk.notices), *map(str, self._program.problems[:1])]
        return self.rig.present(view, told[-1] if told and self.paced else "")

    def end_frame(self) -> None:
        if self.headset:
            self.headset.end_frame()

    def _leave(self) -> None:
        if self.rig:
            self.rig.let_go()
        self.rig = self.emulator = None
