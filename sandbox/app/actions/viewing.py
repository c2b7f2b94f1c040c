"""Actions that change what is seen: the bend, the camera, the explorer and the debug views."""

from __future__ import annotations

from dataclasses import dataclass

from sandbox.app.desk import Desk
from sandbox.app.viewport import Viewport
from sandbox.app.vr.visit import Visit
from sandbox.app.workbench import Workbench
from sandbox.render.view import PANES

_CAMERAS = {
    "follow": "Camera: following the player.",
    "centre": "Camera: at the centre, as in VR. Drag to look round.",
    "orbit": "Camera: outside. Drag to orbit, scroll to zoom.",
}


@dataclass(frozen=True)
class ViewActions:
    """What these set is never saved."""

    bench: Workbench
    desk: Desk
    viewport: Viewport
    visit: Visit

    def toggle(self, parameter: str) -> None:
        self.bench.set_for_now({parameter: not self.bench.level.params[parameter]})

    def toggle_wrap(self) -> None:
        self.bench.toggle_wrap()

    def next_bend(self) -> None:
        names, current = list(self.bench.level.bends), self.bench.level.params.bend.kind
        name = names[(names.index(current) + 1) % len(names)] if current in names else names[0]
        self.bench.set_for_now({"bend.kind": name})
        self.desk.say(f"Bend: {name}")

    def next_panes(self) -> None:
        panes = PANES[: 2 if self.bench.editing else None]  # the editor needs its scene
        self.desk.panes = panes[(panes.index(self.desk.panes) + 1) % len(panes)]

    def next_camera(self) -> None:
        params = self.bench.level.params
        if self.viewport.exploring:
            self.bench.set_for_now({"explorer.view": "outside" if params.explorer.view == "inside" else "inside"})
            return
        modes = [*_CAMERAS, "follow"]
        mode = modes[modes.index(params.camera.mode) + 1] if params.camera.mode in modes else "follow"
        self._use_camera(mode)
        self.desk.say(_CAMERAS[mode])

    def reset_camera(self) -> None:
        self._use_camera(self.bench.level.params.camera.mode)

    def toggle_side_view(self) -> None:
        if self.visit.paced:
            self.desk.say("Side view: not while the window mirrors a headset.")
            return
        saved_mode = self.bench.tuning.without_passing("camera.mode")
        self._use_camera("side" if not self.viewport.side_view else "follow" if saved_mode == "side" else None)

    def leave_side_view(self) -> None:
        if self.viewport.side_view:
            self.toggle_side_view()

    def next_explorer_mode(self) -> None:
        level = self.bench.level
        if level.space is None:
            curved = " or ".join(name for name, bend in level.bends.items() if bend.curvature_sign)
            self.desk.say(f"Explorer: it needs a curved space. Press B until the bend is {curved}.")
            return
        mode = {"off": "walk", "walk": "fly", "fly": "off"}[level.params.explorer.mode]
        self.bench.set_for_now({"explorer.mode": mode})
        self.desk.say(f"Explorer: {mode}")

    def next_stereo_mode(self) -> None:
        modes = self.bench.files.declared["stereo.mode"].choices
        mode = modes[(modes.index(self.bench.level.params.stereo.mode) + 1) % len(modes)]
        self.bench.set_for_now({"stereo.mode": mode})
        self.desk.say(f"Stereo: {mode.replace('_', ' ')}{', once you leave the side view' * self.viewport.side_view}")

    def _use_camera(self, mode: str | None) -> None:
        """Forget any dragging and zooming. With no mode, the files choose."""
        passing = self.bench.tuning.passing
        for name in [name for name in passing if name.startswith("camera.")]:
            del passing[name]
        self.bench.set_for_now({"camera.mode": mode} if mode else {})
