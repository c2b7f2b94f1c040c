"""The list of the level's objects."""

from __future__ import annotations

from bisect import bisect_left

from imgui_bundle import ImVec2, ImVec4, imgui
from imgui_bundle import icons_fontawesome_4 as icons

from sandbox.app.editor.objects.framing import selection_bounds
from sandbox.app.editor.objects.outline_rows import Row, outline_rows, row_entry, type_name
from sandbox.app.editor.visibility import Flag
from sandbox.app.edits.entries import JsonObject
from sandbox.app.edits.group_tree import copy_count, placed_group
from sandbox.app.edits.scope import Placement
from sandbox.app.gui.editor.section import EditorSection, SectionParts
from sandbox.app.gui.widgets import ACCENT, ACTIVE_BG, DIM, TEXT, clip_text, draw_text, gui_color, text_tooltip
from sandbox.level.parsing.json_document import JsonPath
from sandbox.util.caching import Memo

_ROW_HEIGHT, _INDENT, _ICON_WIDTH, _GAP = 21, 14, 21, 8  # points
_FAINT, _HOVER_BG, _SCOPE_COLOR = gui_color("#566281"), gui_color("#323d57"), gui_color("#c4a2ff")
_MAX_DETAIL = 80  # characters of an id, or of a sign's text
# For each flag: the icon and the tooltip while it is off, and while it is on.
_TOGGLES: dict[Flag, tuple[tuple[str, str], tuple[str, str]]] = {
    "hidden": ((icons.ICON_FA_EYE, "Hide in the editor"), (icons.ICON_FA_EYE_SLASH, "Show")),
    "locked": ((icons.ICON_FA_UNLOCK_ALT, "Lock, so that clicks go through it"), (icons.ICON_FA_LOCK, "Unlock")),
}


def row_name(row: Row, part: str = "") -> str:
    """Return the name in `ItemCentres` of a row, or of its "expand", "hidden" or "locked" button."""
    return f"outline {'.'.join(map(str, row))} {part}".strip()


class ObjectList(EditorSection):
    """Lists the level's entries, to search, select, hide and lock them. Only the rows in view are built."""

    def __init__(self, parts: SectionParts) -> None:
        super().__init__(parts)
        self.search, self.expanded = "", frozenset[Row]()
        self.rows: list[Row] = []
        self._rows, self._selected = Memo[list[Row]](), Memo[frozenset[int]]()
        self._followed: Row = ()  # the last selected row, which has been scrolled to
        self._anchor: Row = ()  # where a Shift+click's range starts

    def draw(self) -> None:
        root = self.editor.scope.root
        imgui.set_next_item_width(-imgui.FLT_MIN)
        count = len(root.raw_entries)
        _, self.search = imgui.input_text_with_hint("##search", "Search by type, id or text", self.search)
        self.centres.note("outline search")
        scroll_to = self._follow_selection()
        self.rows = self._rows.get(
            (root, self.search, self.expanded), lambda: outline_rows(root, self.search, self.expanded)
        )
        if not self.rows:
            draw_text("Nothing matches." if count else "There are no objects yet. Choose one on the left.", DIM, 0)
            return
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 0))
        imgui.begin_child("rows")
        if scroll_to:
            self._scroll_to(scroll_to)
        self._draw_rows()
        imgui.end_child()
        imgui.pop_style_var()

    @property
    def _scope_row(self) -> Row:
        """The row of the group being edited; the selection is among its children."""
        return tuple(each.entry for each in self.editor.scope.placements)

    def _follow_selection(self) -> Row:
        """Return the row of a newly selected entry, having expanded the groups round it."""
        parent = self._scope_row
        if (row := (*parent, *self.editor.selection[-1:])) == self._followed:
            return ()
        self._followed = self._anchor = row
        self.expanded |= {parent[: depth + 1] for depth in range(len(parent))}
        return row

    def _scroll_to(self, row: Row) -> None:
        index, height = bisect_left(self.rows, row), imgui.get_window_height()
        in_view = 0 <= index * _ROW_HEIGHT - imgui.get_scroll_y() <= height - _ROW_HEIGHT
        if self.rows[index : index + 1] == [row] and not in_view:
            imgui.set_scroll_y((index + 0.5) * _ROW_HEIGHT - height / 2)

    def _draw_rows(self) -> None:
        selection, parent, root = self.editor.selection, self._scope_row, self.editor.scope.root
        selected = self._selected.get(selection.copy(), lambda: frozenset(selection))
        clipper = imgui.ListClipper()
        clipper.begin(len(self.rows), _ROW_HEIGHT)
        while clipper.step():
            for row in self.rows[clipper.display_start : clipper.display_end]:
                imgui.push_id(row_name(row))
                self._draw_row(row, *row_entry(root, row), selected=row[:-1] == parent and row[-1] in selected)
                imgui.pop_id()

    def _draw_row(self, row: Row, json_path: JsonPath, keys: JsonObject, *, selected: bool) -> None:
        corner, width, is_group = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x, placed_group(keys)
        far = ImVec2(corner.x + width, corner.y + _ROW_HEIGHT)
        hovered = imgui.is_window_hovered() and imgui.is_mouse_hovering_rect(corner, far)
        if selected or hovered:
            color = imgui.get_color_u32(ACTIVE_BG if selected else _HOVER_BG)
            imgui.get_window_draw_list().add_rect_filled(corner, far, color, 4)
        indent = min(_INDENT * (len(row) - 1), width / 3)
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + indent)
        self._draw_expander(row, is_group=is_group is not None)
        imgui.same_line()
        self._draw_name(row, keys, max(width - indent - 3 * _ICON_WIDTH, 1), json_path, selected=selected)
        for flag, states in _TOGGLES.items():
            imgui.same_line()
            is_on = json_path in self.editor.visibility.flagged(flag)
            icon, tooltip = states[is_on]
            if self._icon(row_name(row, flag), icon, ACCENT if is_on else TEXT if hovered or selected else _FAINT):
                own = [(*json_path[:-1], index) for index in self.editor.selection] if selected else [json_path]
                self.editor.visibility.set(flag, own, not is_on)
            text_tooltip(tooltip)

    def _draw_expander(self, row: Row, *, is_group: bool) -> None:
        is_open = row in self.expanded or bool(self.search.strip())
        if not is_group:
            imgui.dummy(ImVec2(_ICON_WIDTH, _ROW_HEIGHT))
        elif self._icon(
            row_name(row, "expand"), icons.ICON_FA_CARET_DOWN if is_open else icons.ICON_FA_CARET_RIGHT, TEXT
        ):
            self.expanded ^= {row}

    def _draw_name(self, row: Row, keys: JsonObject, width: float, json_path: JsonPath, *, selected: bool) -> None:
        corner = imgui.get_cursor_screen_pos()
        imgui.invisible_button("name", ImVec2(width, _ROW_HEIGHT))
        self.centres.note(row_name(row))
        if imgui.is_item_clicked():
            self._click(row)
        is_scope, is_hidden = row == self._scope_row[: len(row)], json_path in self.editor.visibility.hidden
        color = _SCOPE_COLOR if is_scope else DIM if is_hidden and not selected else TEXT
        _draw_texts(corner, width, _texts(keys), color, TEXT if selected else DIM)

    def _icon(self, name: str, icon: str, color: ImVec4) -> bool:
        corner = imgui.get_cursor_screen_pos()
        clicked = imgui.invisible_button(name, ImVec2(_ICON_WIDTH, _ROW_HEIGHT))
        self.centres.note(name)
        _text_at(ImVec2(corner.x + (_ICON_WIDTH - imgui.calc_text_size(icon).x) / 2, corner.y), icon, color)
        return clicked

    def _click(self, row: Row) -> None:
        """Select a row, entering its group. Shift selects a range, Ctrl toggles, and a double click goes there."""
        editor, io, parent, index = self.editor, imgui.get_io(), row[:-1], row[-1]
        editor.commit_pending()
        if parent != self._scope_row:
            editor.set_scope([Placement(each) for each in parent])
        if io.key_shift and self._anchor and self._anchor[:-1] == parent:
            first, last = sorted((self._anchor, row))
            between = self.rows[bisect_left(self.rows, first) : bisect_left(self.rows, last) + 1]
            others = [each[-1] for each in between if each[:-1] == parent and each != row]
            editor.selection = [*others, index]
        elif io.key_ctrl or io.key_super:
            kept = [each for each in editor.selection if each != index]
            editor.selection, self._anchor = kept + [index] * (len(kept) == len(editor.selection)), row
        else:
            editor.selection, self._anchor = [index], row
            if imgui.is_mouse_double_clicked(imgui.MouseButton_.left):
                self.editor_input.camera.look_at(selection_bounds(editor)[0])
        self._followed = (*parent, *editor.selection[-1:])
        if self.editor_input.on_tiles:
            editor.tool = "select"


def _texts(keys: JsonObject) -> tuple[str, str, str]:
    """Return an entry's name, the details that tell it from others of that name, and its position."""
    kind, group, copies = type_name(keys), placed_group(keys), copy_count(keys)
    name, (x, y) = keys.get("id") or group or kind, keys.get("at", (0, 0))
    text = f"“{' '.join(keys['text'][:_MAX_DETAIL].split())}”" if isinstance(keys.get("text"), str) else ""
    kind = kind if group in (None, name) else f"{kind} {group}"
    details = "  ".join(filter(None, [kind * (kind != name), f"×{copies}" * (copies > 1), text]))
    return " ".join(name[:_MAX_DETAIL].splitlines()), details, f"{round(float(x), 2) + 0:g}, {round(float(y), 2) + 0:g}"


def _draw_texts(corner: ImVec2, width: float, texts: tuple[str, str, str], color: ImVec4, dim: ImVec4) -> None:
    """Draw a row's name, and as far as there is room its details and, at the right, its position."""
    name, details, position = texts
    _text_at(corner, name := clip_text(name, width), color)
    used = imgui.calc_text_size(name).x + _GAP
    if details and width - used > 4 * _GAP:
        _text_at(ImVec2(corner.x + used, corner.y), details := clip_text(details, width - used), dim, 0.9)
        used += imgui.calc_text_size(details).x + _GAP
    if (left := width - imgui.calc_text_size(position).x - _GAP / 2) > used:
        _text_at(ImVec2(corner.x + left, corner.y), position, dim, 0.65)


def _text_at(corner: ImVec2, text: str, color: ImVec4, opacity: float = 1.0) -> None:
    """Draw text verbatim in the middle of a row's height."""
    position = ImVec2(corner.x, corner.y + (_ROW_HEIGHT - imgui.get_text_line_height()) // 2)
    imgui.get_window_draw_list().add_text(
        position, imgui.get_color_u32(ImVec4(color.x, color.y, color.z, opacity)), text
    )
