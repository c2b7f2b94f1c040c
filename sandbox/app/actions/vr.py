"""The keys for a headset, its emulator and the stereo views."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sandbox.app.actions.keymap import action
from sandbox.app.actions.tools import toggle_side_view

if TYPE_CHECKING:
    from sandbox.app.program import Program
    from sandbox.app.vr.rig import Rig


@action("VR", "F5", "Emulate a headset; with --vr, reconnect")
def _visit(program: Program) -> None:
    if program.visit.headset:
        program.visit.headset.connect()
    else:
        if program.side_view:
            toggle_side_view(program)
        program.bench.set_for_now({"vr.emulate": not program.bench.level.params.vr.emulate})


@action("VR", "F6", "Stereo: side by side, red and cyan, 360°")
def _stereo(program: Program) -> None:
    modes = program.bench.files.declared["stereo.mode"].choices
    mode = modes[(modes.index(program.bench.level.params.stereo.mode) + 1) % len(modes)]
    program.bench.set_for_now({"stereo.mode": mode})
    program.desk.say(f"Stereo: {mode.replace('_', ' ')}{', once you leave the side view' * program.side_view}")


def _in_vr(keys: str, help: str, run: Callable[[Rig], None]) -> None:
    @action("VR", keys, help)
    def handler(program: Program) -> None:
        if program.visit.rig:
            run(program.visit.rig)
        else:
            program.desk.say(f"{help}: this is for VR. F5 emulates a headset.")


_in_vr("Home", "Recentre", lambda rig: rig.recentre())
_in_vr("1", "Snap turn left", lambda rig: rig.snap(-1))
_in_vr("2", "Snap turn right", lambda rig: rig.snap(1))
_in_vr("3", "Halve the world, down to a toy", lambda rig: rig.rescale(1))
_in_vr("4", "Double it, up to life size", lambda rig: rig.rescale(-1))
