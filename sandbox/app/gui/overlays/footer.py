"""The stack at the bottom of the scene: key hints, the trail legend, the status line and notices."""

from __future__ import annotations

from dataclasses import dataclass

from imgui_bundle import ImVec2, imgui

from sandbox.app.editor.controller import EditorInput
from sandbox.app.flow.level_order import LevelOrder
from sandbox.app.gui.overlays.key_labels import button_hints, tool_hints
from sandbox.app.gui.widgets import (
    ACCENT,
    MARGIN,
    OVERLAY_BG,
    WARNING_BG,
    draw_text,
    gui_color,
    overlay_box,
    sanitise_text,
)
from sandbox.app.menus.keymap import Keymap
from sandbox.app.play.ghost_trail import GhostTrail
from sandbox.app.play.session import Session
from sandbox.app.playtests.viewer import PlaytestViewer
from sandbox.app.project.tuning.tunings import CURRENT
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Cursor, Viewport
from sandbox.app.vr.mode import VrMode
from sandbox.render.overlay.scene_overlay import format_metres
from sandbox.render.overlay.trails import DASHED_COLOR, SOLID_COLOR

_MIN_HEIGHT_FOR_HINTS = 260  # points
_LEGEND_BACKGROUND = gui_color("#fbf9f4", 0.92)  # light, since the dashed trail is dark
_LEGEND_TEXT = gui_color("#27324a")
# Keys are named as in the action table, which `tool_hints` looks them up in.
_HINTS = {
    "H": "help",
    "E": "edit",
    "P": "pause",
    "T": "unroll",
    "B": "bend",
    "Tab": "parameters",
    "M": "flat view",
    "V": "panes",
    "C": "camera",
}
_EXPLORER_HINTS = {
    "H": "help",
    "WASD": "move",
    "Click": "look",
    "J": "walk, fly, off",
    "C": "inside, outside",
    "U": "lattice",
}
_EMULATOR_HINTS = {
    "Click": "grab",
    "Right drag": "look",
    "Wheel": "reach",
    "1 2": "turn",
    "3 4": "scale",
    "Home": "recentre",
    "F5": "leave",
}
_HEADSET_HINTS = {
    "H": "help",
    "Tab": "parameters",
    "Home": "recentre",
    "3 4": "scale",
    "T": "unroll",
    "B": "bend",
    "F7": "throw lab",
}
_EDITOR_HINTS = {
    "E": "play",
    "Right drag": "pan",
    "Wheel": "zoom",
    "Shift": "multi-select",
    "Alt": "no grid",
    "M": "flat view",
    "V": "panes",
    "H": "help",
}
_PAINTING_HINTS = {
    "E": "play",
    "Right drag": "erase",
    "Middle drag": "pan",
    "Wheel": "zoom",
    "Alt+click": "pick up",
    "M": "flat view",
    "H": "help",
}
_PAUSED_HINTS = {
    "P": "resume",
    "Backspace": "rewind",
    ", .": "step",
    "Tab": "parameters",
    "F3": "save as a test",
    "H": "help",
}
_PLAYTEST_HINTS = {
    "P": "pause",
    "Click": "open a marker or a ghost",
    "Right drag": "pan",
    "Wheel": "zoom",
    "E": "edit",
    "M": "flat view",
    "H": "help",
}
_SIDE_HINTS = {"M": "back", "X": "copy position", "Return": "play from here", "Drag": "pan", "Wheel": "zoom"}


@dataclass(frozen=True)
class Footer:
    """Draws the key hints, the trail legend, the status line and the notices."""

    session: Session
    ui: UiState
    viewport: Viewport
    cursor: Cursor
    ghost_trail: GhostTrail
    vr_mode: VrMode
    keymap: Keymap
    editor_input: EditorInput
    playtests: PlaytestViewer

    def draw(self, bottom: float) -> float:
        """Stack the boxes upwards from `bottom`, and return the y at which the key hints start. Both are in points."""
        left, right = self.viewport.scene_span
        x, y = (left + right) / 2, bottom
        if (
            self.viewport.view.scene_width
            and not self.session.level.params.look.plain
            and not self.viewport.is_covered
            and bottom > _MIN_HEIGHT_FOR_HINTS
        ):
            with overlay_box("hints", (x, y), (0.5, 1), gui_color("#1f2739", 0.7)):
                _draw_hints(self._current_hints(), right - left - 4 * MARGIN)
                y -= imgui.get_window_height() + 6
        above_hints = y
        if self.ghost_trail.trails:
            with overlay_box("trail legend", (x, y), (0.5, 1), _LEGEND_BACKGROUND):
                _draw_trail_legend(self.ghost_trail.labels, [each.color for each in self.ghost_trail.trails])
                y -= imgui.get_window_height() + 6
        lines = [(text, OVERLAY_BG) for text in self._status_lines()]
        lines += [(self.vr_mode.error, WARNING_BG)] if self.vr_mode.error else []
        lines += [(notice.text, WARNING_BG if notice.warning else OVERLAY_BG) for notice in reversed(self.ui.notices)]
        for text, color in lines:
            with overlay_box(f"##{text[:12]}{y}", (x, y), (0.5, 1), color):
                draw_text(_wrap_at_commas(text, right - left - 6 * MARGIN), width=right - left - 4 * MARGIN)
                y -= imgui.get_window_height() + 6
        return above_hints

    def _current_hints(self) -> dict[str, str]:
        """Return the help key, the project's buttons while the game runs, and then the tools."""
        if self.session.editing:
            hints = _PAINTING_HINTS if self.editor_input.tool.uses_right_button else _EDITOR_HINTS
            return tool_hints(hints, self.keymap, editing=True)
        buttons = self.keymap.buttons
        tools = tool_hints(self._tool_hints(), self.keymap)
        if self.session.clock.paused or self.viewport.side_view:
            return tools
        first = {key: meaning for key, meaning in tools.items() if meaning == "help"}
        return first | (own := button_hints(buttons)) | {key: each for key, each in tools.items() if key not in own}

    def _tool_hints(self) -> dict[str, str]:
        level, first = self.session.level, {"H": "help"}
        if self.ui.playtest_overview:
            return _PLAYTEST_HINTS | ({"P": "resume"} if self.playtests.overview.paused else {})
        if self.session.clock.paused and not (self.viewport.side_view or self.vr_mode.rig):
            return _PAUSED_HINTS
        if self.vr_mode.rig:
            return _EMULATOR_HINTS if self.vr_mode.emulator else _HEADSET_HINTS
        if self.viewport.side_view:
            return _SIDE_HINTS
        if self.viewport.exploring:
            if level.params.explorer.mode == "fly":
                first |= {"WASD": "move", "Space Z": "up, down", "Q E": "roll"}
            return first | _EXPLORER_HINTS | {"Click": "release mouse" if self.cursor.captured else "look"}
        first |= {str(key): str(action) for each in level.layout.mechanics for key, action in each.script.hints.items()}
        first |= {"J": "explore"} if level.space else {}
        first |= {"F4": "nodes"} if level.layout.terrain else {}
        return first | _HINTS | ({"M": "map"} if level.layout.on_floor else {})

    def _status_lines(self) -> list[str]:
        session, parts = self.session, []
        if self.session.editing or self.ui.playtest_overview:
            return []
        if session.win and (next_level := LevelOrder(session).next_level()):
            parts.append(f"Press {self.keymap.label('N')} to go on to {next_level.name}")
        if (tunings := session.overrides.tunings).played != CURRENT:
            parts.append(f"Playing {tunings.played.name}: press 6 for {tunings.other.name}")
        if (tick := session.simulation.differs_at) is not None and session.replay:
            cause = ", perhaps through your unsaved changes" * bool(session.overrides.unsaved)
            parts.append(f"This run has differed from the recorded one since tick {tick}{cause}")
        if session.clock.speed != 1:
            parts.append(f"Slow motion ×{session.clock.speed:g}")
        viewpoint, space = session.simulation.snapshot.explorer, session.level.space
        if (
            viewpoint and space and space.sign < 0 and not 0 <= viewpoint.height < space.radius
        ):  # the ground soon goes out of view
            parts.append(
                f"The ground is {format_metres(abs(viewpoint.height))} m {'below' if viewpoint.height > 0 else 'above'}"
            )
        if session.replay and not session.clock.paused:
            parts.append("Replay: move to take over")
        return ["   ·   ".join(parts)] if parts else []


def _draw_trail_legend(labels: tuple[str, ...], colors: list[str]) -> None:
    for label, own, usual, dashes in zip(labels, colors, (SOLID_COLOR, DASHED_COLOR), ((26,), (6, 6, 6)), strict=False):
        corner = imgui.get_cursor_screen_pos()
        y, packed_color = corner.y + imgui.get_text_line_height() / 2, imgui.get_color_u32(gui_color(own or usual))
        for index, length in enumerate(dashes):
            start = corner.x + 10 * index
            imgui.get_window_draw_list().add_line(ImVec2(start, y), ImVec2(start + length, y), packed_color, 2.5)
        imgui.dummy(ImVec2(26, 1))
        imgui.same_line(0, 7)
        draw_text(label, _LEGEND_TEXT)
        imgui.same_line(0, 18)


def _wrap_at_commas(text: str, width: float) -> str:
    """Break long indented lines of code at commas. ImGui would break them at any dot, even in a file name."""
    long = (line for line in text.splitlines() if line.startswith(" ") and imgui.calc_text_size(line).x > width)
    for line in long:
        text = text.replace(line, line.replace(", ", ",\n        "))
    return text


def _draw_hints(hints: dict[str, str], width: float) -> None:
    for key, meaning in hints.items():
        width -= imgui.calc_text_size(sanitise_text(key + meaning)).x + 21
        if width < 0:
            break
        draw_text(key, ACCENT)
        imgui.same_line(0, 5)
        draw_text(meaning)
        imgui.same_line(0, 16)
