"""Actions that change the view: the bend, the camera, the explorer, debug views and VR."""

from __future__ import annotations

from dataclasses import dataclass

from sandbox.app.editor.camera import EditorCamera
from sandbox.app.input.movement import PLAYER_LETTERS
from sandbox.app.play.session import Session
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Viewport
from sandbox.app.vr.mode import VrMode
from sandbox.app.vr.rig import VrRig
from sandbox.render.view import PANE_LAYOUTS, PaneLayout

_CAMERA_NOTICES = {
    "follow": "Camera: following the player.",
    "centre": "Camera: at the centre, as in VR. Drag to look round.",
    "orbit": "Camera: outside. Drag to orbit, scroll to zoom.",
}


@dataclass(frozen=True)
class ViewActions:
    """Switching the bend, camera, panes and debug views. The parameters that these set are never saved."""

    session: Session
    ui: UiState
    viewport: Viewport
    vr_mode: VrMode
    editor_camera: EditorCamera

    def toggle(self, parameter: str) -> None:
        self.session.set_temporary({parameter: not self.session.level.params[parameter]})

    def toggle_mute(self) -> None:
        self.toggle("sound.mute")
        self.ui.notify(f"Sound: {'off' if self.session.level.params.sound.mute else 'on'}")

    def toggle_unroll(self) -> None:
        self.session.toggle_unroll()

    def next_bend(self) -> None:
        names, current = list(self.session.level.bends), self.session.level.params.bend.kind
        name = names[(names.index(current) + 1) % len(names)] if current in names else names[0]
        self.session.set_temporary({"bend.kind": name})
        self.ui.notify(f"Bend: {name}")

    def next_panes(self) -> None:
        panes = PANE_LAYOUTS[: 2 if self.session.editing else None]  # the editor needs the scene pane
        shown = "scene" if self.ui.panes == "split" and not self.viewport.fits_both_panes else self.ui.panes
        self.show_panes(panes[(panes.index(shown) + 1) % len(panes)])

    def show_panes(self, panes: PaneLayout) -> None:
        self.ui.panes = panes
        if not (self.session.editing or self.vr_mode.headset):
            self.ui.layout.panes = panes

    def toggle_menu_bar(self) -> None:
        layout = self.ui.layout
        layout.menu_bar = not layout.menu_bar
        self.ui.dismiss("Menu bar")
        if not layout.menu_bar:
            key = self.viewport.window.keyboard.label("P", "")
            self.ui.notify(f'Menu bar: hidden. To show it again, press Ctrl+{key} and choose "Menu bar".', seconds=8)

    def reset_layout(self) -> None:
        self.ui.layout.reset()
        self.ui.panes = "scene" if self.session.editing else self.ui.layout.panes

    def next_camera(self) -> None:
        params = self.session.level.params
        if self.viewport.exploring:
            self.session.set_temporary({"explorer.view": "outside" if params.explorer.view == "inside" else "inside"})
            return
        modes = [*_CAMERA_NOTICES, "follow"]
        mode = modes[modes.index(params.camera.mode) + 1] if params.camera.mode in modes else "follow"
        self._use_camera(mode)
        self.ui.notify(_CAMERA_NOTICES[mode])

    def reset_camera(self) -> None:
        self._use_camera(self.session.level.params.camera.mode)

    def toggle_side_view(self) -> None:
        if self.vr_mode.headset_active:
            self.ui.notify("Side view: not while the window mirrors a headset.")
            return
        saved_mode = self.session.overrides.persistent_value("camera.mode")
        with self.editor_camera.keeping_place():
            self._use_camera("side" if not self.viewport.side_view else "follow" if saved_mode == "side" else None)

    def leave_side_view(self) -> None:
        if self.viewport.side_view:
            self.toggle_side_view()

    def next_explorer_mode(self) -> None:
        level = self.session.level
        if level.space is None:
            curved = " or ".join(name for name, bend in level.bends.items() if bend.curvature_sign)
            key = self.viewport.window.keyboard.label("B", PLAYER_LETTERS)
            self.ui.notify(f"Explorer: needs a curved space. Press {key} until the bend is {curved}.")
            return
        mode = {"off": "walk", "walk": "fly", "fly": "off"}[level.params.explorer.mode]
        self.session.set_temporary({"explorer.mode": mode})
        self.ui.notify(f"Explorer: {mode}")

    def next_stereo_mode(self) -> None:
        modes = self.session.files.param_specs["stereo.mode"].choices
        mode = modes[(modes.index(self.session.level.params.stereo.mode) + 1) % len(modes)]
        self.session.set_temporary({"stereo.mode": mode})
        self.ui.notify(f"Stereo: {mode.replace('_', ' ')}{', once you leave the side view' * self.viewport.side_view}")

    def _use_camera(self, mode: str | None) -> None:
        """Clear temporary camera changes and set the mode. With None, the mode comes from the files."""
        temporary = self.session.overrides.temporary
        for name in [name for name in temporary if name.startswith("camera.")]:
            del temporary[name]
        self.session.set_temporary({"camera.mode": mode} if mode else {})


@dataclass(frozen=True)
class VrActions:
    """Entering VR, and turning or scaling the play space."""

    ui: UiState
    vr_mode: VrMode
    view: ViewActions

    def toggle_emulator(self) -> None:
        """Turn the headset emulator on or off. With a real headset, reconnect instead."""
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
        if rig := self._require_rig("Shrink the world" if direction > 0 else "Enlarge the world"):
            rig.rescale(direction)

    def _require_rig(self, action: str) -> VrRig | None:
        if self.vr_mode.rig is None:
            self.ui.notify(f"{action}: only in VR. F5 emulates a headset.")
        return self.vr_mode.rig
