"""The menu bar along the top of the window."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from imgui_bundle import ImVec2, imgui

from sandbox.app.gui.widgets import ACTIVE_BG, DIM, TEXT, ItemCentres, draw_text, gui_color
from sandbox.app.menus.action import Action, Section
from sandbox.app.menus.keymap import Keymap
from sandbox.app.menus.runner import ActionRunner
from sandbox.app.menus.table import MENUS
from sandbox.app.menus.tools import COMMAND_PALETTE
from sandbox.app.viewport import MENU_BAR_HEIGHT

_SEARCH_ICON = "\uf002"
_COLORS = {
    imgui.Col_.menu_bar_bg: gui_color("#171d2c"),
    imgui.Col_.popup_bg: gui_color("#171d2c"),
    imgui.Col_.border: gui_color("#3d4a69"),
    imgui.Col_.separator: gui_color("#323d57"),
    imgui.Col_.header: gui_color("#323d57"),
    imgui.Col_.header_hovered: ACTIVE_BG,
}


class MenuBar:
    """Draws each menu of the action table. It notes each entry in `centres` by its path, such as "View/Grid"."""

    def __init__(self, keymap: Keymap, runner: ActionRunner) -> None:
        self._keymap, self._runner = keymap, runner
        self.centres = ItemCentres()

    def draw(self) -> None:
        for color, value in _COLORS.items():
            imgui.push_style_color(color, value)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(4, (MENU_BAR_HEIGHT - imgui.get_font_size()) / 2))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(9, 6))
        if imgui.begin_main_menu_bar():
            for title, sections in MENUS.items():
                self._draw_menu(title, sections)
            self._draw_search_button()
            imgui.end_main_menu_bar()
        imgui.pop_style_var(2)
        imgui.pop_style_color(len(_COLORS))

    def _draw_menu(self, title: str, sections: list[Section]) -> None:
        if not self._begin_menu(title, title):
            return
        for index, section in enumerate(filter(None, sections)):
            if index:
                imgui.separator()
            for submenu, actions in groupby(section, lambda action: action.submenu):
                if not submenu:
                    self._draw_entries(title, actions)
                elif self._begin_menu(submenu, path := f"{title}/{submenu}"):
                    self._draw_entries(path, actions)
                    imgui.end_menu()
        imgui.end_menu()

    def _begin_menu(self, label: str, path: str) -> bool:
        corner, size = imgui.get_cursor_screen_pos(), imgui.calc_text_size(label)
        self.centres[path] = corner.x + size.x / 2, corner.y + size.y / 2
        return imgui.begin_menu(label)

    def _draw_entries(self, path: str, entries: Iterable[Action]) -> None:
        actions = self._runner.actions
        for action in entries:
            checked, enabled = bool(action.checked and action.checked(actions)), action.is_enabled(actions)
            shown_checked = checked and (enabled or not action.editor_only)
            if imgui.internal.menu_item_ex(
                action.label, action.icon, self._keymap.shortcut(action), shown_checked, enabled
            ):
                self._runner.choose(action)
            self.centres.note(f"{path}/{action.label}")
            if imgui.is_item_hovered(imgui.HoveredFlags_.delay_normal | imgui.HoveredFlags_.allow_when_disabled):
                self._draw_tooltip(action)

    def _draw_tooltip(self, action: Action) -> None:
        needs_editor = action.editor_only and not self._runner.actions.editor.session.editing
        if text := "\n".join(filter(None, [action.help, "Only in the level editor." * needs_editor])):
            imgui.begin_tooltip()
            draw_text(text, width=330)
            imgui.end_tooltip()

    def _draw_search_button(self) -> None:
        label = f"{_SEARCH_ICON}  Search commands   {self._keymap.shortcut(COMMAND_PALETTE)}"
        x = imgui.get_window_width() - imgui.calc_text_size(label).x - 20
        if x > imgui.get_cursor_pos_x():
            imgui.set_cursor_pos_x(x)
            low, size = imgui.get_cursor_screen_pos(), imgui.calc_text_size(label)
            is_hovered = imgui.is_mouse_hovering_rect(low, low + ImVec2(size.x + 20, imgui.get_frame_height()))
            imgui.push_style_color(imgui.Col_.text, TEXT if is_hovered else DIM)
            if imgui.menu_item_simple(label):
                self._runner.choose(COMMAND_PALETTE)
            imgui.pop_style_color()
            self.centres.note("Search commands")
