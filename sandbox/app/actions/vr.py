"""Actions for a headset and its emulator."""

from __future__ import annotations

from dataclasses import dataclass

from sandbox.app.actions.viewing import ViewActions
from sandbox.app.desk import UiState
from sandbox.app.vr.rig import VrRig
from sandbox.app.vr.visit import VrMode


@dataclass(frozen=True)
class VrActions:
    """Entering VR, and turning or scaling the play space."""

    ui: UiState
    vr_mode: VrMode
    view: ViewActions

    def toggle_emulator(self) -> None:
        """With a real headset, reconnect instead."""
        if self.vr_mode.headset:
            self.vr_mode.headset.connect()
        else:
            self.view.leave_side_view()
            self.view.toggle("vr.emulate")

    def recentre(self) -> None:
        if rig := self._require_rig("Recentre"):
            rig.recentre()

    def snap_turn(self, direction: int) -> None:
        if rig := self._require_rig(f"Snap turn {'left' if direction < 0 else 'right'}"):
            rig.snap_turn(direction)

    def rescale(self, direction: int) -> None:
        if rig := self._require_rig(
            "Halve the world, down to a toy" if direction > 0 else "Double it, up to life size"
        ):
            rig.rescale(direction)

    def _require_rig(self, action: str) -> VrRig | None:
        if self.vr_mode.rig is None:
            self.ui.notify(f"{action}: this is for VR. F5 emulates a headset.")
        return self.vr_mode.rig
