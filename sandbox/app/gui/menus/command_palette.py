"""The command palette: a search field over every action."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

from imgui_bundle import ImVec2, ImVec4, imgui

from sandbox.app.gui.widgets import ACCENT, ACTIVE_BG, DIM, MARGIN, TEXT, ItemCentres, clip_text, draw_text, gui_color
from sandbox.app.menus.action import Action
from sandbox.app.menus.keymap import Keymap
from sandbox.app.menus.runner import ActionRunner
from sandbox.app.menus.search import Match, search
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Viewport

_NAME = "command palette"
_WIDTH, _ROW_HEIGHT, _CHECK_WIDTH, _OTHER_HEIGHT = 560, 24, 24, 110  # points
_MAX_ROWS = 12
_CHECK_ICON = "\uf00c"
_DISABLED, _KEY_BG, _BORDER = gui_color("#7f8aa3"), gui_color("#323d57"), gui_color("#3d4a69")
_STEPS = {
    imgui.Key.up_arrow: -1,
    imgui.Key.down_arrow: 1,
    imgui.Key.page_up: -_MAX_ROWS,
    imgui.Key.page_down: _MAX_ROWS,
}


class CommandPalette:
    """Draws the palette while `UiState.command_palette_open` is set. The keyboard stays in its search field."""

    def __init__(
        self,
        ui: UiState,
        viewport: Viewport,
        keymap: Keymap,
        runner: ActionRunner,
        search_parameters: Callable[[str], None],
    ) -> None:
        self._ui, self._viewport, self._keymap, self._runner = ui, viewport, keymap, runner
        self._search_parameters = search_parameters
        self.centres = ItemCentres()
        self.query, self.index = "", 0
        self.matches: list[Match] = []
        self._recent: list[Action] = []  # latest first
        self._shown = self._scroll_to_index = False

    def draw(self) -> None:
        if self._ui.command_palette_open and not self._shown:
            self._search("")
            imgui.open_popup(_NAME)
        elif not self._shown:
            return
        window_width, top = self._viewport.window.size[0], self._viewport.top + MARGIN
        imgui.set_next_window_pos(ImVec2(window_width / 2, top), 0, ImVec2(0.5, 0))
        imgui.set_next_window_size(ImVec2(min(_WIDTH, window_width - 2 * MARGIN), 0))
        imgui.push_style_color(imgui.Col_.border, _BORDER)
        self._shown = imgui.begin_popup(_NAME, imgui.WindowFlags_.no_move)
        imgui.pop_style_color()
        if self._shown:
            self._draw_contents()
            if not self._ui.command_palette_open:
                imgui.close_current_popup()
                imgui.internal.clear_active_id()
            imgui.end_popup()
        self._shown = self._ui.command_palette_open = self._shown and self._ui.command_palette_open

    def _draw_contents(self) -> None:
        if not (imgui.is_any_item_active() or imgui.is_mouse_down(0) or imgui.is_mouse_released(0)):
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(8, 6))
        changed, query = imgui.input_text_with_hint("##query", "Type a command", self.query)
        imgui.pop_style_var()
        if changed and query != self.query:
            self._search(query)
        self._handle_keys()
        if not self.matches:
            draw_text("No command matches. Return searches the parameters.", DIM)
            return
        room = (self._viewport.size[1] - _OTHER_HEIGHT) // _ROW_HEIGHT
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 0))
        imgui.begin_child("matches", ImVec2(0, max(min(len(self.matches), _MAX_ROWS, room), 1) * _ROW_HEIGHT))
        self._draw_rows()
        imgui.end_child()
        imgui.pop_style_var()
        imgui.dummy(ImVec2(1, 1))
        draw_text(
            clip_text(self._describe(self.matches[self.index].command.action), imgui.get_content_region_avail().x), DIM
        )

    def _search(self, query: str) -> None:
        """List the best matches first. Among equals, what can be run now and what was run lately come first."""

        def rank(match: Match) -> tuple[float, bool, int]:
            action = match.command.action
            return -match.score, not action.is_enabled(self._runner.actions), [*self._recent, action].index(action)

        self.query, self.index, self._scroll_to_index = query, 0, True
        self.matches = sorted(search(query), key=rank)

    def _handle_keys(self) -> None:
        if imgui.is_key_pressed(imgui.Key.escape):
            self._ui.command_palette_open = False
        entered = imgui.is_key_pressed(imgui.Key.enter, False) or imgui.is_key_pressed(imgui.Key.keypad_enter, False)
        if not self.matches:
            if entered and self._ui.command_palette_open:
                self._ui.command_palette_open = False
                self._search_parameters(self.query)
            return
        for step in (step for key, step in _STEPS.items() if imgui.is_key_pressed(key)):
            index, count = self.index + step, len(self.matches)
            self.index = index % count if abs(step) == 1 else min(max(index, 0), count - 1)
            self._scroll_to_index = True
        if entered:
            self._choose(self.matches[self.index].command.action)

    def _choose(self, action: Action) -> None:
        if self._ui.command_palette_open and action.is_enabled(self._runner.actions):
            self._ui.command_palette_open = False
            self._recent = [action, *(each for each in self._recent if each is not action)]
            self._runner.choose(action)

    def _describe(self, action: Action) -> str:
        actions = self._runner.actions
        if action.editor_only and not actions.editor.session.editing:
            return "Only in the level editor."
        return " ".join(filter(None, ["Not available now." * (not action.is_enabled(actions)), action.help])) or (
            "Up and Down choose, Return runs, Escape closes."
        )

    def _draw_rows(self) -> None:
        if self._scroll_to_index:
            top, spare = self.index * _ROW_HEIGHT, imgui.get_window_height() - _ROW_HEIGHT
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), top - spare), top))
            self._scroll_to_index = False
        moved = imgui.get_io().mouse_delta
        for index, match in enumerate(self.matches):
            if imgui.invisible_button(f"row {index}", ImVec2(-1, _ROW_HEIGHT)):
                self._choose(match.command.action)
            if imgui.is_item_hovered() and (moved.x or moved.y):
                self.index = index
            if imgui.is_item_visible():
                self.centres.note(match.command.action.label)
                self._paint_row(match, chosen=index == self.index)

    def _paint_row(self, match: Match, *, chosen: bool) -> None:
        (action, menu), actions = match.command, self._runner.actions
        low, high, draw_list = imgui.get_item_rect_min(), imgui.get_item_rect_max(), imgui.get_window_draw_list()
        enabled, y = action.is_enabled(actions), low.y + (_ROW_HEIGHT - imgui.get_font_size()) // 2
        if chosen:
            draw_list.add_rect_filled(low, high, imgui.get_color_u32(ACTIVE_BG if enabled else _KEY_BG), 4)
        if enabled and action.checked and action.checked(actions):
            _put_text(low.x + 6, y, _CHECK_ICON, TEXT)
        x, plain = low.x + _CHECK_WIDTH, TEXT if enabled else DIM if chosen else _DISABLED
        for matched, letters in groupby(enumerate(action.label), lambda each: each[0] in match.letters):
            x = _put_text(x, y, "".join(letter for _, letter in letters), ACCENT if matched and enabled else plain)
        right = high.x - 6
        if key := self._keymap.shortcut(action):
            right -= imgui.calc_text_size(key).x + 12
            cap = ImVec2(right, low.y + 3), ImVec2(high.x - 6, high.y - 3)
            draw_list.add_rect_filled(*cap, imgui.get_color_u32(_KEY_BG), 4)
            _put_text(right + 6, y, key, plain)
        if x + imgui.calc_text_size(menu).x + 18 < right:
            _put_text(x + 12, y, menu, gui_color("#cfdcf5") if chosen and enabled else _DISABLED)


def _put_text(x: float, y: float, text: str, color: ImVec4) -> float:
    """Draw text outside the layout, and return the x at which it ends."""
    imgui.get_window_draw_list().add_text(ImVec2(x, y), imgui.get_color_u32(color), text)
    return x + imgui.calc_text_size(text).x
