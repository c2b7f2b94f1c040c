"""The side panel: its page tabs, and the parameter page with a control for every parameter."""

from __future__ import annotations

from typing import Any

from imgui_bundle import ImVec2, imgui

from sandbox.app.actions import Actions
from sandbox.app.editor.controller import EditorInput
from sandbox.app.gui.editor.page import EditorPage
from sandbox.app.gui.editor.section import SectionParts
from sandbox.app.gui.nodes.canvas import NodeEditor
from sandbox.app.gui.panels import throw_lab
from sandbox.app.gui.panels.map_page import MapPage
from sandbox.app.gui.panels.presets_page import PresetsPage
from sandbox.app.gui.panels.teleport import TeleportControls
from sandbox.app.gui.panels.tuning_bar import TuningBar
from sandbox.app.gui.parameter_controls import parameter_control
from sandbox.app.gui.playtests.page import PlaytestsPage
from sandbox.app.gui.splitter import DOCKED
from sandbox.app.gui.tabs import draw_tabs
from sandbox.app.gui.textures import GuiTextures
from sandbox.app.gui.widgets import (
    ACCENT,
    DIM,
    SUCCESS,
    TEXT,
    UNDO_ICON,
    ItemCentres,
    draw_text,
    literal_label,
    text_tooltip,
)
from sandbox.app.input.throwing import GrabInput
from sandbox.app.menus.keymap import Keymap
from sandbox.app.play.session import Session
from sandbox.app.project.param_overrides import DEFAULT, KEYS, PANEL
from sandbox.app.ui_state import PanelPage, UiState
from sandbox.app.viewport import Viewport
from sandbox.level.params.builtin import PARAM_GROUPS, is_platformer_only
from sandbox.level.params.parameter import Parameter
from sandbox.level.params.quality import QUALITY_OVERRIDES

_SAVE_WIDTH = 132  # points
_COLUMNS = {"name": 116, "value": 132, "reset": 22, "source": 84}  # points, in a panel of the default width
_STRETCHED_COLUMNS = ("name", "value")
_SHORT_TITLES = {"Terrain nodes": "Nodes", "Parameters": "Params"}  # in the order that they are resorted to
_TAB_PADDING = 14  # points
_BUILTIN_MECHANICS_AFTER = "throw"  # the group that their settings follow


class SidePanel:
    """Draws the panel's current page."""

    def __init__(
        self,
        session: Session,
        ui: UiState,
        viewport: Viewport,
        grab_input: GrabInput,
        editor_input: EditorInput,
        textures: GuiTextures,
        actions: Actions,
        keymap: Keymap,
    ) -> None:
        self._session = session
        self._ui = ui
        self._viewport = viewport
        self._grab_input = grab_input
        self._actions, self._keymap = actions, keymap
        self.search = ""
        self.node_editor = NodeEditor(session, ui, actions.editor)
        self._teleport = TeleportControls(session, ui)
        self.centres = ItemCentres()
        parts = SectionParts(session, ui, viewport, editor_input, actions, self.centres, textures, keymap)
        self.editor_page, self.map_page = EditorPage(parts), MapPage(parts)
        self.playtests_page = PlaytestsPage(parts)
        self.presets_page = PresetsPage(session, actions.tuning, self.centres)
        self._tuning_bar = TuningBar(session, actions.tuning, actions.editor, self.centres)

    def draw(self) -> None:
        if not imgui.is_any_item_active():
            self._session.overrides.history.end_gesture()
        terrain = self._session.level.layout.terrain
        imgui.set_next_window_pos(ImVec2(0, self._viewport.top))
        imgui.set_next_window_size(ImVec2(self._viewport.panel_width, self._viewport.size[1]))
        imgui.push_style_var(imgui.StyleVar_.window_rounding, 0.0)
        imgui.begin("Parameters", None, DOCKED | imgui.WindowFlags_.no_scroll_with_mouse)
        imgui.pop_style_var()
        self._draw_top_row()
        if terrain and self._viewport.editing_nodes:
            self.node_editor.draw(terrain)
        elif self._viewport.shows_editor_panels:
            self.editor_page.draw()
        elif self._ui.throw_lab_open:
            throw_lab.draw_toolbar(self._grab_input, self._actions.files)
            self._draw_save_button()
            imgui.begin_child("lab")
            throw_lab.draw_page(self._grab_input, self._session)
            self._draw_group("throw", [name for name in self._session.files.param_specs if name.startswith("throw.")])
            imgui.end_child()
        elif self._ui.page == "map" and self._session.files.is_map:
            self.map_page.draw()
        elif self._ui.page == "playtests":
            self.playtests_page.draw()
        elif self._ui.page == "presets":
            imgui.begin_child("presets page", ImVec2(0, -self._tuning_bar.height))
            self.presets_page.draw()
            imgui.end_child()
            self._tuning_bar.draw()
        else:
            self._draw_parameters()
        imgui.end()
        if self._viewport.properties_width:
            self.editor_page.draw_right_panel()

    def delete_node(self) -> bool:
        """Delete the node editor's selection. Returns False if that page is not open."""
        terrain = self._session.level.layout.terrain
        if terrain and self._viewport.editing_nodes:
            self.node_editor.delete_selected(terrain)
        return self._viewport.editing_nodes

    def _draw_top_row(self) -> None:
        if not self._viewport.editing_nodes:
            self._draw_page_tabs()
            return
        imgui.begin_child("tabs", ImVec2(-_SAVE_WIDTH - 12, 0), imgui.ChildFlags_.auto_resize_y)
        self._draw_page_tabs()
        imgui.end_child()
        self._draw_save_button()

    def _draw_page_tabs(self) -> None:
        ui = self._ui
        pages = self.pages()
        current = pages.get(ui.page, "Parameters")
        titles = {name: name for name in pages.values()}
        for name in (each for each in _SHORT_TITLES if each in titles):
            needed = sum(imgui.calc_text_size(title).x + _TAB_PADDING for title in titles.values())
            if needed > imgui.get_content_region_avail().x:
                titles[name] = _SHORT_TITLES[name]
        if (chosen := draw_tabs(titles, current, self.centres)) != current:
            ui.page = next(page for page, name in pages.items() if name == chosen)

    def pages(self) -> dict[PanelPage, str]:
        """Return the title of each page that applies to this level in this mode."""
        session = self._session
        pages: dict[PanelPage, str] = {"editor": "Editor"} if session.editing else {}
        pages |= {"map": "Map"} if session.files.is_map else {}
        if self._ui.page == "playtests" or self._actions.playtests.collection:
            pages["playtests"] = "Playtests"
        pages |= {"parameters": "Parameters", "presets": "Presets"}
        in_use = self._ui.page == "lab" or self._grab_input.throws
        if not session.editing and (in_use or throw_lab.is_about_throwing(session.level)):
            pages["lab"] = "Throw lab"
        if session.level.layout.terrain:
            pages["nodes"] = "Terrain nodes"
        return pages

    def _draw_parameters(self) -> None:
        self._draw_search_bar()
        imgui.begin_child("groups", ImVec2(0, -self._tuning_bar.height))
        groups = self.matches()
        for group, names in groups.items():
            self._draw_group(group, names)
        if not groups:
            draw_text("No parameter's name or help matches.", DIM)
        imgui.end_child()
        self._tuning_bar.draw()

    def search_parameters(self, query: str) -> None:
        """Open the parameters' page on the results of a search."""
        self._ui.panel_open, self._ui.page, self.search = True, "parameters", query

    def matches(self) -> dict[str, list[str]]:
        """Return the parameters that match the search, by group: the project's mechanics first."""
        session, terms, engine = self._session, self.search.lower().split(), list(PARAM_GROUPS)
        first = ["world"] * (session.level.layout.edges == "open") + ["bend", session.level.params.bend.kind]
        after = engine.index(_BUILTIN_MECHANICS_AFTER) + 1
        built_in = [each.name for each in session.level.layout.registry.mechanics]
        order = *self._project_groups(), *first, *engine[:after], *built_in, *engine[after:]
        groups: dict[str, list[str]] = {name: [] for name in order}
        for name, parameter in session.level.declared.items():
            if all(word in f"{name} {parameter.help}".lower() for word in terms):
                groups.setdefault(name.partition(".")[0], []).append(name)
        return {group: names for group, names in groups.items() if names}

    def _project_groups(self) -> list[str]:
        return [each.name for each in self._session.level.layout.registry.mechanics if each.row_schema.from_project]

    def _draw_search_bar(self) -> None:
        imgui.set_next_item_width(-_SAVE_WIDTH - imgui.get_style().item_spacing.x)
        _, self.search = imgui.input_text_with_hint("##search", "Search parameters", self.search)
        self.centres.note("Search parameters")
        self._draw_save_button()
        modifier = "Cmd" if imgui.get_io().config_mac_osx_behaviors else "Ctrl"
        draw_text(f"Hover over a name for help. {modifier}+click a slider to type.", DIM, 0)

    def _draw_save_button(self) -> None:
        unsaved = self._session.overrides.unsaved
        imgui.same_line(self._viewport.panel_width - _SAVE_WIDTH - 12)
        imgui.begin_disabled(not unsaved)
        if imgui.button(f"Save  ({self._keymap.label('Ctrl+S', editing=True)})", ImVec2(_SAVE_WIDTH, 0)):
            self._actions.files.save()
        imgui.end_disabled()

    def _draw_group(self, group: str, names: list[str]) -> None:
        level = self._session.level
        usual = "bend", "player", level.params.bend.kind, "world" * (level.layout.edges == "open")
        opened = group in (*usual, *self._project_groups()) or bool(self.search or self._ui.throw_lab_open)
        flags = imgui.TreeNodeFlags_.default_open if opened else 0
        # A header's id includes the search, so that closed groups open for a search and close again after it.
        label, identity = literal_label(group), self.search.encode(errors="replace").hex()
        if imgui.collapsing_header(f"{label}##{identity}", flags) and imgui.begin_table(label, len(_COLUMNS)):
            for column, width in _COLUMNS.items():
                kinds = imgui.TableColumnFlags_
                imgui.table_setup_column(
                    column, kinds.width_stretch if column in _STRETCHED_COLUMNS else kinds.width_fixed, width
                )
            for name in names:
                imgui.push_id(literal_label(name))
                self._draw_row(name, level.declared[name])
                imgui.pop_id()
            imgui.end_table()
            if group == "world":
                self._teleport.draw(self.centres)

    def _draw_row(self, name: str, parameter: Parameter) -> None:
        session = self._session
        value, source = session.level.params[name], session.overrides.source(name)
        imgui.table_next_column()
        imgui.align_text_to_frame_padding()
        draw_text(name.partition(".")[2], ACCENT if source == PANEL else TEXT)
        _parameter_tooltip(name, parameter, source)
        imgui.table_next_column()
        imgui.set_next_item_width(-1)
        changed, new = parameter_control(parameter, value)
        self.centres.note(name)
        if changed:
            self._tune(name, parameter, new)
        imgui.table_next_column()
        if value != parameter.default or source in (PANEL, KEYS):
            if imgui.button(UNDO_ICON):
                session.overrides.reset(name)
                session.apply()
            self.centres.note(f"reset {name}")
            imgui.set_item_tooltip("Back to the saved value" if source in (PANEL, KEYS) else "Use the default")
        imgui.table_next_column()
        if reason := self.disabled_reason(name):
            draw_text(reason[0], ACCENT)
            text_tooltip(reason[1])
        else:
            draw_text("unsaved" if source == PANEL else source, {PANEL: ACCENT, DEFAULT: DIM}.get(source, SUCCESS))
            _parameter_tooltip(name, parameter, source)

    def disabled_reason(self, name: str) -> tuple[str, str] | None:
        """Return why a parameter has no effect at present, as a short label and a sentence, or None."""
        level, quality = self._session.level, self._session.level.params.render.quality
        if name in QUALITY_OVERRIDES[quality]:
            return f"off: {quality}", f"render.quality is {quality}, which turns this off."
        if level.layout.on_floor and is_platformer_only(name):
            return "not on a floor", "This does nothing on a floor level."
        for each in level.layout.registry.mechanics:
            if name in each.params and each not in level.layout.mechanics and (needed := each.script.requires):
                return "not in level", f"This mechanic runs only in levels that have a {needed._type}."
        if any(each.name == name and each.weight for each in self._viewport.view.snapshot.driven):
            return "script", "A script is driving this, with game.drive()."
        for index, _ in reversed(self._viewport.view.snapshot.zones):
            if (value := level.zone_values.get(index, {}).get(name)) is not None:
                return "zone", f"The zone {level.place_of(index)} sets this to {Parameter.format(value)}."
        return None

    def _tune(self, name: str, parameter: Parameter, raw: Any) -> None:
        try:
            self._session.overrides.tune(name, parameter.parse(raw), in_gesture=True)
        except ValueError as error:  # a typed value can be out of range
            self._ui.notify(f"{name} {error}", warning=True)
        self._session.apply()


def _parameter_tooltip(name: str, parameter: Parameter, source: str) -> None:
    if imgui.is_item_hovered() and imgui.begin_tooltip():
        draw_text(name, ACCENT)
        draw_text(parameter.help, width=330)
        draw_text(f"Default {parameter.format(parameter.default)}; takes {parameter.accepts}.", DIM, 330)
        draw_text(f"This value is from: {source}", DIM)
        imgui.end_tooltip()
