"""Actions for a headset and its emulator."""

from __future__ import annotations

from dataclasses import dataclass

from sandbox.app.actions.viewing import ViewActions
from sandbox.app.desk import Desk
from sandbox.app.vr.rig import Rig
from sandbox.app.vr.visit import Visit


@dataclass(frozen=True)
class VrActions:
    """Entering VR, and turning or scaling the play space."""

    desk: Desk
    visit: Visit
    view: ViewActions

    def toggle_emulator(self) -> None:
        """With a real headset, reconnect instead."""
        if self.visit.headset:
            self.visit.headset.connect()
        else:
            self.view.leave_side_view()
            self.view.toggle("vr.emulate")

    def recentre(self) -> None:
        if rig := self._rig("Recentre"):
            rig.recentre()

    def snap_turn(self, direction: int) -> None:
        if rig := self._rig(f"Snap turn {'left' if direction < 0 else 'right'}"):
            rig.snap(direction)

    def rescale(self, direction: int) -> None:
        if rig := self._rig("Halve the world, down to a toy" if direction > 0 else "Double it, up to life size"):
            rig.rescale(direction)

    def _rig(self, action: str) -> Rig | None:
        if self.visit.rig is None:
            self.desk.say(f"{action}: this is for VR. F5 emulates a headset.")
        return self.visit.rig
