"""A control for every parameter, made from its declaration."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from imgui_bundle import ImVec2, imgui

from sandbox.app.actions import Actions
from sandbox.app.desk import Desk, Page
from sandbox.app.editor.editor import Editor
from sandbox.app.gui import throw_lab
from sandbox.app.gui.editor_panel import EditorPanel
from sandbox.app.gui.node_editor import NodeEditor
from sandbox.app.gui.style import (
    ACCENT,
    DIM,
    GOOD,
    TEXT,
    UNDO_ICON,
    color_control,
    literal_label,
    text_on_hover,
    underline,
    words,
)
from sandbox.app.gui.teleport import Teleport
from sandbox.app.thrower import Thrower
from sandbox.app.tuning import DEFAULT, KEYS, PANEL
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench
from sandbox.level.declaring import Parameter, Value
from sandbox.level.params import GROUPS, only_for_platformers
from sandbox.level.quality import LEFT_OUT

_SAVE_WIDTH = 132  # points
_COLUMNS = {"name": 116, "value": 132, "reset": 22, "source": 84}  # points
_DOCKED = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move


class Panel:
    def __init__(
        self, bench: Workbench, desk: Desk, viewport: Viewport, thrower: Thrower, editor: Editor, actions: Actions
    ) -> None:
        self._bench, self._desk, self._viewport, self._thrower, self._actions = bench, desk, viewport, thrower, actions
        self.search, self.node_editor, self._teleport = (
            "",
            NodeEditor(bench, desk, actions.editor),
            Teleport(bench, desk),
        )
        self.editor = EditorPanel(editor, bench, actions.editor)

    def build(self) -> None:
        terrain = self._bench.level.layout.terrain
        imgui.set_next_window_pos(ImVec2(0, 0))
        imgui.set_next_window_size(ImVec2(self._viewport.panel_width, self._viewport.window.size[1]))
        imgui.push_style_var(imgui.StyleVar_.window_rounding, 0.0)
        imgui.begin("Parameters", None, _DOCKED | imgui.WindowFlags_.no_scroll_with_mouse)
        imgui.pop_style_var()
        self._pages()
        if terrain and self._viewport.editing_nodes:
            self._save_button()
            self.node_editor.build(terrain)
        elif self._bench.editing and self._desk.page == "editor":
            self.editor.toolbar()
            self._save_button()
            self.editor.build()
        elif self._desk.in_lab:
            throw_lab.buttons(self._thrower, self._actions.files)
            self._save_button()
            imgui.begin_child("lab")
            throw_lab.build(self._thrower, self._bench)
            self._group("throw", [name for name in self._bench.files.declared if name.startswith("throw.")])
            imgui.end_child()
        else:
            self._parameters()
        imgui.end()

    def delete_node(self) -> bool:
        """Delete the node editor's selection. Returns False if that page is not open."""
        terrain = self._bench.level.layout.terrain
        if terrain and self._viewport.editing_nodes:
            self.node_editor.delete_chosen(terrain)
        return self._viewport.editing_nodes

    def _pages(self) -> None:
        desk = self._desk
        pages: dict[Page, str] = {"parameters": "Parameters"}
        pages |= {"editor": "Editor"} if self._bench.editing else {"lab": "Throw lab"}
        pages |= {"nodes": "Terrain nodes"} if self._bench.level.layout.terrain else {}
        for page, label in pages.items():
            if page != "parameters":
                imgui.same_line()
            if imgui.radio_button(label, page == (desk.page if desk.page in pages else "parameters")):
                desk.page = page

    def _parameters(self) -> None:
        self._heading()
        imgui.begin_child("groups", ImVec2(0, -imgui.get_frame_height_with_spacing()))
        groups = self.matches()
        for group, names in groups.items():
            self._group(group, names)
        if not groups:
            words("No parameter has that in its name or its help.", DIM)
        imgui.end_child()
        self._pins()

    def matches(self) -> dict[str, list[str]]:
        """The parameters that the search finds, by group; the current bend's come right after `bend`."""
        bench, wanted = self._bench, self.search.lower().split()
        first = ["world"] * (bench.level.layout.edges == "open") + ["bend", bench.level.params.bend.kind]
        groups: dict[str, list[str]] = {name: [] for name in (*first, *GROUPS)}
        for name, parameter in bench.files.declared.items():
            if all(word in f"{name} {parameter.help}".lower() for word in wanted):
                groups.setdefault(name.partition(".")[0], []).append(name)
        return {group: names for group, names in groups.items() if names}

    def _heading(self) -> None:
        imgui.set_next_item_width(236)
        _, self.search = imgui.input_text_with_hint("##search", "Search parameters", self.search)
        self._save_button()
        modifier = "Cmd" if imgui.get_io().config_mac_osx_behaviors else "Ctrl"
        words(f"Point at a name for help. {modifier}+click a slider to type.", DIM)

    def _pins(self) -> None:
        tuning = self._bench.tuning
        if imgui.button("Pin these  (5)"):
            self._actions.play.pin()
        if tuning.pinned:
            imgui.same_line()
            if imgui.checkbox("Try pinned  (6)", tuning.showing_pinned)[0]:
                self._actions.play.toggle_pinned()
        if tuning.showing_pinned:
            imgui.same_line()
            if imgui.button("Keep pinned"):
                tuning.adopt_pinned()
                self._bench.apply()

    def _save_button(self) -> None:
        unsaved = self._bench.tuning.unsaved
        imgui.same_line(self._viewport.panel_width - _SAVE_WIDTH - 12)
        imgui.begin_disabled(not unsaved)
        if imgui.button("Save  (Ctrl+S)", ImVec2(_SAVE_WIDTH, 0)):
            self._actions.files.save()
        imgui.end_disabled()

    def _group(self, group: str, names: list[str]) -> None:
        level = self._bench.level
        opened = group in ("bend", "player", level.params.bend.kind, "world" * (level.layout.edges == "open")) or bool(
            self.search or self._desk.in_lab
        )
        flags = imgui.TreeNodeFlags_.default_open if opened else 0
        # While searching, a header has another identity, so that those the user closed open and later close again.
        label, identity = literal_label(group), self.search.encode(errors="replace").hex()
        if imgui.collapsing_header(f"{label}##{identity}", flags) and imgui.begin_table(label, len(_COLUMNS)):
            for column, width in _COLUMNS.items():
                imgui.table_setup_column(column, imgui.TableColumnFlags_.width_fixed, width)
            for name in names:
                imgui.push_id(literal_label(name))
                self._row(name, self._bench.files.declared[name])
                imgui.pop_id()
            imgui.end_table()
            if group == "world":
                self._teleport.build()

    def _row(self, name: str, parameter: Parameter) -> None:
        bench = self._bench
        value, source = bench.level.params[name], bench.tuning.source(name)
        imgui.table_next_column()
        imgui.align_text_to_frame_padding()
        words(name.partition(".")[2], ACCENT if source == PANEL else TEXT)
        _explain(name, parameter, source)
        imgui.table_next_column()
        imgui.set_next_item_width(-1)
        changed, new = _CONTROLS[parameter.kind](parameter, value)
        if changed:
            self._tune(name, parameter, new)
        imgui.table_next_column()
        if value != parameter.default or source in (PANEL, KEYS):
            if imgui.button(UNDO_ICON):
                bench.tuning.reset(name)
                bench.apply()
            imgui.set_item_tooltip("Undo this change" if source in (PANEL, KEYS) else "Use the default")
        imgui.table_next_column()
        if overruled := self.overruled(name):
            words(overruled[0], ACCENT)
            text_on_hover(overruled[1])
        else:
            words("unsaved" if source == PANEL else source, {PANEL: ACCENT, DEFAULT: DIM}.get(source, GOOD))
            _explain(name, parameter, source)

    def overruled(self, name: str) -> tuple[str, str] | None:
        """Why moving this control does nothing just now, in a word and in a sentence."""
        level, quality = self._bench.level, self._bench.level.params.render.quality
        if name in LEFT_OUT[quality]:
            return f"off: {quality}", f"render.quality is {quality}, which leaves this out."
        if level.layout.on_floor and only_for_platformers(name):
            return "not on a floor", "This does nothing on a floor level."
        for number, _ in reversed(self._viewport.shown.snapshot.zones):
            if (value := level.zone_values.get(number, {}).get(name)) is not None:
                return "zone", f"The zone on line {level.line_of(number)} sets this to {Parameter.written(value)}."
        return None

    def _tune(self, name: str, parameter: Parameter, raw: Any) -> None:
        try:
            self._bench.tuning.tune(name, parameter.read(raw))
        except ValueError as error:  # a typed value can be out of range
            self._desk.say(f"{name} {error}", warning=True)
        self._bench.apply()


def _explain(name: str, parameter: Parameter, source: str) -> None:
    if imgui.is_item_hovered() and imgui.begin_tooltip():
        words(name, ACCENT)
        words(parameter.help, width=330)
        words(f"Default {parameter.written(parameter.default)}; takes {parameter.accepts}.", DIM, 330)
        words(f"This value is from: {source}", DIM)
        imgui.end_tooltip()


def _number(parameter: Parameter, value: Any) -> tuple[bool, Value]:
    low, high = parameter.slider
    decimals = max(0, 2 - math.floor(math.log10(high - low) + 0.3))
    while decimals < 4 and abs(round(value, decimals) - value) > 1e-9 and not imgui.is_mouse_down(0):
        decimals += 1  # a value from a file is shown in full
    automatic = parameter.is_automatic(value)
    unit = parameter.unit.replace("%", "%%")
    changed, new = imgui.slider_float("##value", value, low, high, f"%.{decimals}f {unit}" + " (auto)" * automatic)
    underline((new - low) / (high - low))
    return changed, float(f"{new:.6g}")  # ImGui's floats are single: 2.4 comes back as 2.4000001


def _whole(parameter: Parameter, value: Any) -> tuple[bool, Value]:
    low, high = parameter.slider
    changed, new = imgui.slider_int("##value", value, int(low), int(high))
    underline((new - low) / (high - low))
    return changed, new


def _switch(_parameter: Parameter, value: Any) -> tuple[bool, Value]:
    return imgui.checkbox("##value", value)


def _choice(parameter: Parameter, value: Any) -> tuple[bool, Value]:
    choices = list(dict.fromkeys([*parameter.choices, value]))
    changed, index = imgui.combo("##value", choices.index(value), [literal_label(each) for each in choices])
    return changed, choices[index]


def _color(_parameter: Parameter, value: Any) -> tuple[bool, Value]:
    return color_control(value)


_CONTROLS: dict[str, Callable[[Parameter, Any], tuple[bool, Value]]] = {
    "number": _number,
    "whole": _whole,
    "switch": _switch,
    "choice": _choice,
    "color": _color,
}
