"""Whether the designer is standing in the world, and by which means."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sandbox.app.input.throwing import GrabInput
from sandbox.app.play.session import Session
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Cursor, Viewport
from sandbox.app.vr.emulator import HeadsetEmulator
from sandbox.app.vr.rig import VrRig
from sandbox.app.vr.tracking import TrackingState
from sandbox.render.view import View
from sandbox.state import Command

if TYPE_CHECKING:
    from sandbox.app.vr.openxr.headset import Headset


class VrMode:
    def __init__(
        self,
        bench: Session,
        desk: UiState,
        viewport: Viewport,
        cursor: Cursor,
        thrower: GrabInput,
        headset: Headset | None,
    ) -> None:
        self._session, self._ui, self._viewport, self._cursor, self._grab_input = bench, desk, viewport, cursor, thrower
        self.headset = headset
        self.emulator: HeadsetEmulator | None = None
        self.rig: VrRig | None = None  # while they are
        self.headset_active = False  # by the headset, in this frame

    @property
    def error(self) -> str:
        return self.headset.error if self.headset else ""

    def begin_frame(self, seconds: float) -> None:
        vr = self._session.level.params.vr
        tracking: TrackingState | None = self.headset.begin_frame(seconds, vr.resolution) if self.headset else None
        if self.headset_active != (paced := tracking is not None):
            self._exit_vr()
            self.headset_active = paced
            self._viewport.window.set_vsync(not paced)
        if (
            tracking is None
            and vr.emulate
            and not self._session.editing
            and self._session.level.params.camera.mode != "side"
        ):
            self.emulator = self.emulator or HeadsetEmulator(
                self._session, self._ui, self._viewport, self._cursor, self._grab_input
            )
            tracking = self.emulator.track(self.rig)
        if tracking is None:
            self._exit_vr()
        else:
            self.rig = self.rig or VrRig(self._session, self._ui, self._viewport, self._grab_input)
            self._viewport.in_vr = True
            self.rig.update(tracking)

    def command(self, base: Command) -> Command:
        return self.rig.command(base) if self.rig else base

    def apply_to_view(self, view: View) -> View:
        """Someone in a headset cannot see the desktop, so its latest word goes on their sign."""
        if self.rig is None:
            return view
        told = [*(notice.text for notice in self._ui.notices), *map(str, self._viewport.problems[:1])]
        return self.rig.apply_to_view(view, told[-1] if told and self.headset_active else "")

    def end_frame(self) -> None:
        if self.headset:
            self.headset.end_frame()

    def _exit_vr(self) -> None:
        if self.rig:
            self.rig.drop_held()
        self.rig = self.emulator = None
        self._viewport.in_vr = False
