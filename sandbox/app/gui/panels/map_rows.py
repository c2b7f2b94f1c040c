"""The Map page's list of layers and classes, each with its role and the reason for it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui

from sandbox.app.gui.editor.section import EditorSection, SectionParts
from sandbox.app.gui.widgets import (
    ACCENT,
    ACTIVE_BG,
    DIM,
    SUCCESS,
    TEXT,
    UNDO_ICON,
    clip_text,
    draw_text,
    gui_color,
    literal_label,
    sanitise_text,
    text_tooltip,
)
from sandbox.app.ui_state import role_color

if TYPE_CHECKING:
    from sandbox.level.importing.report import MapReport, RoleRow

WARNING_ICON = "\uf071"

_OPEN_ICON, _CLOSED_ICON = "\uf0d7", "\uf0da"
_INDENT, _ROLE_WIDTH, _HELP_LEFT, _PADDING = 16, 124, 96, 3  # points
_MAX_OPEN_CLASSES = 12  # a layer with more, or whose classes are all alike, starts folded
_SELECTED, _HOVERED, _KEEP_COLOR = gui_color("#3f74c4", 0.3), gui_color("#ffffff", 0.06), gui_color("#4a5a80")
_PICTURE_BACKGROUND = gui_color("#465577")  # on which both dark and light art shows
_ROLE_HELP = {
    "solid": "Ground and walls",
    "one_way": "Passed through from below",
    "ladder": "Climbed",
    "hazard": "Deadly to touch",
    "moving": "A moving platform",
    "spring": "Launches the player",
    "crate": "Falls, and can be pushed",
    "enemy": "Walks to and fro",
    "coin": "Collected",
    "spawn": "The player's start",
    "checkpoint": "The start after a death",
    "goal": "Wins the level",
    "scenery": "Only drawn",
    "ignore": "Left out",
}


class RoleList(EditorSection):
    """Draws the rows. The hovered and the selected one are outlined in the level."""

    def __init__(self, parts: SectionParts) -> None:
        super().__init__(parts)
        self._unfolded: dict[str, bool] = {}  # by layer, where the user has chosen
        self._shown_selection: str | None = None
        self._places: dict[tuple[Path, str, str], int] = {}  # by the map, the layer's name and the row's

    def draw_rows(self, report: MapReport) -> None:
        selection = self.ui.map_selection
        reveals, self._shown_selection = selection != self._shown_selection, selection
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(_PADDING, 1))
        for index, layer in enumerate(self._in_first_order(report.rows, "")):
            imgui.push_id(index)
            if reveals and any(each.key == selection for each in layer.classes):
                self._unfolded[layer.key] = True
            self._draw_row(report, layer, 0, reveals=reveals)
            for number, row in enumerate(
                self._in_first_order(layer.classes, layer.name) if self._is_unfolded(layer) else ()
            ):
                imgui.push_id(number)
                self._draw_row(report, row, _INDENT, reveals=reveals)
                imgui.pop_id()
            imgui.pop_id()
        imgui.pop_style_var()
        imgui.spacing()

    def _in_first_order(self, rows: Sequence[RoleRow], parent: str) -> list[RoleRow]:
        """Keep rows where they were first shown, so that settling a doubt does not move them under the pointer."""
        places, path = self._places, self.session.path
        return sorted(rows, key=lambda row: places.setdefault((path, parent, row.name), len(places)))

    def _is_unfolded(self, layer: RoleRow) -> bool:
        differs = not layer.reason and len(layer.classes) <= _MAX_OPEN_CLASSES
        return self._unfolded.setdefault(layer.key, layer.doubt is None and (layer.is_doubtful or differs))

    def _draw_row(self, report: MapReport, row: RoleRow, indent: float, *, reveals: bool) -> None:
        start, width, line = imgui.get_cursor_pos(), imgui.get_content_region_avail().x, imgui.get_frame_height()
        reason = row.doubt.text if row.doubt else row.reason
        left, reason = indent + _INDENT, sanitise_text(reason[:1].upper() + reason[1:])
        reason_height = imgui.calc_text_size(reason, wrap_width=width - left - _PADDING).y if reason else 0
        answers_height = (line + 2 * _PADDING) * bool(row.doubt)
        size, is_selected = (
            ImVec2(width, line + reason_height + answers_height + 2 * _PADDING),
            row.key == self.ui.map_selection,
        )
        if not (imgui.is_rect_visible(size) or (reveals and is_selected) or self.centres.reveal):
            imgui.dummy(size)
            return
        self._draw_background(row, size, scrolls=reveals and is_selected)
        role_left, top = start.x + width - _ROLE_WIDTH - line - _PADDING, start.y + _PADDING
        imgui.set_cursor_pos(ImVec2(start.x + indent, top))
        self._draw_title(row, role_left - start.x - left - _PADDING)
        imgui.set_cursor_pos(ImVec2(role_left, top))
        self._draw_role(report, row)
        if reason:
            imgui.set_cursor_pos(ImVec2(start.x + left, top + line))
            draw_text(reason, ACCENT if row.doubt else TEXT if is_selected else DIM, start.x + width - _PADDING)
        if row.doubt:
            imgui.set_cursor_pos(ImVec2(start.x + left, top + line + reason_height + _PADDING))
            self._draw_answers(row, row.doubt.role)
        imgui.set_cursor_pos(start)
        imgui.dummy(size)

    def _draw_answers(self, row: RoleRow, suggested: str | None) -> None:
        """Draw the buttons that settle a doubt."""
        answers = (f"Make {suggested}", suggested, ACTIVE_BG), ("Keep the guess", row.roles[0], _KEEP_COLOR)
        for label, role, color in answers:
            if role is None:
                continue
            imgui.push_style_color(imgui.Col_.button, color)
            if imgui.button(label):
                self.actions.maps.set_role(row, role)
            imgui.pop_style_color()
            self.centres.note(f"{label.split()[0]} {row.key}")
            imgui.same_line(0, 2 * _PADDING)
        imgui.new_line()

    def _draw_background(self, row: RoleRow, size: ImVec2, *, scrolls: bool) -> None:
        ui = self.ui
        imgui.set_next_item_allow_overlap()
        if imgui.invisible_button("row", size):
            ui.map_selection = self._shown_selection = None if ui.map_selection == row.key else row.key
        self.centres.note(f"row {row.key}")
        if scrolls:
            imgui.internal.scroll_to_item()
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        flags = imgui.HoveredFlags_
        if imgui.is_window_hovered(flags.allow_when_blocked_by_active_item) and imgui.is_mouse_hovering_rect(low, high):
            ui.map_hover = row.key
        if color := _SELECTED if row.key == ui.map_selection else _HOVERED if row.key == ui.map_hover else None:
            imgui.get_window_draw_list().add_rect_filled(low, high, imgui.get_color_u32(color), 4)

    def _draw_title(self, row: RoleRow, width: float) -> None:
        """Draw the fold arrow or the warning sign, the picture, the name and the count."""
        at, size = imgui.get_cursor_screen_pos(), ImVec2(_INDENT, imgui.get_frame_height())
        icon = WARNING_ICON if row.is_doubtful else ""
        if row.classes:
            if imgui.invisible_button("fold", size):
                self._unfolded[row.key] = not self._is_unfolded(row)
            self.centres.note(f"fold {row.key}")
            icon = _OPEN_ICON if self._is_unfolded(row) else _CLOSED_ICON
        count, y = f"{row.count:,}", at.y + imgui.get_style().frame_padding.y
        count_left = width - imgui.calc_text_size(count).x - _PADDING
        name_left = self._draw_picture(row, at + ImVec2(_INDENT, 0), size.y)
        name = _clip_name(literal_label(row.name), count_left - name_left - 2 * _PADDING)
        for x, color, text in (
            (_PADDING * bool(row.classes) + 1, ACCENT if row.is_doubtful else DIM, icon),
            (_INDENT + name_left, TEXT, name),
            (_INDENT + count_left, DIM, count),
        ):
            imgui.get_window_draw_list().add_text(ImVec2(round(at.x + x), y), imgui.get_color_u32(color), text)
        over_name = imgui.is_mouse_hovering_rect(at, ImVec2(at.x + width, at.y + size.y))
        if "…" in name and over_name and self.ui.map_hover == row.key and imgui.begin_tooltip():
            draw_text(row.name, width=330)
            imgui.end_tooltip()

    def _draw_picture(self, row: RoleRow, corner: ImVec2, side: float) -> float:
        """Draw the row's tile in a square, if it has one, and return the points that this takes."""
        if (pixels := row.picture) is None:
            return 0
        size = ImVec2(*pixels.shape[1::-1]) * (side / max(pixels.shape[:2]))
        low, draw_list = corner + (ImVec2(side, side) - size) / 2, imgui.get_window_draw_list()
        draw_list.add_rect_filled(corner, corner + ImVec2(side, side), imgui.get_color_u32(_PICTURE_BACKGROUND), 2)
        draw_list.add_image(self.textures.get(row, lambda: pixels), low, low + size)
        return side + 2 * _PADDING

    def _draw_role(self, report: MapReport, row: RoleRow) -> None:
        if row.is_fixed:
            imgui.set_cursor_pos(imgui.get_cursor_pos() + imgui.get_style().frame_padding)
            draw_text(row.roles[0], DIM)
            return
        is_mixed, corner = len(row.roles) > 1, imgui.get_cursor_screen_pos()
        imgui.set_next_item_width(_ROLE_WIDTH)
        imgui.set_next_window_size_constraints(ImVec2(0, 0), ImVec2(1e4, 0.8 * self.viewport.size[1]))
        imgui.push_style_color(imgui.Col_.text, SUCCESS if row.overrides else DIM if is_mixed else TEXT)
        is_open = imgui.begin_combo("##role", "mixed" if is_mixed else row.roles[0])
        imgui.pop_style_color()
        if is_open:
            self.ui.map_hover = row.key
            self._draw_choices(report, row)
            imgui.end_combo()
        self.centres.note(f"role {row.key}")
        if not is_mixed and row.roles[0] not in ("scenery", "ignore"):  # the key to the flat view's outlines
            color = imgui.get_color_u32(gui_color(role_color(row.roles[0])))
            imgui.get_window_draw_list().add_rect_filled(
                corner - ImVec2(3, 0), corner + ImVec2(1, imgui.get_frame_height()), color, 2
            )
        if is_mixed:
            text_tooltip(", ".join(row.roles))
        if row.overrides:
            imgui.same_line()
            if self.centres.icon_button(f"reset {row.key}", UNDO_ICON, "Back to the guess"):
                self.actions.maps.reset_role(row)

    def _draw_choices(self, report: MapReport, row: RoleRow) -> None:
        from sandbox.level.importing.roles import ROLES  # like the rest of the importer, only once a map is open

        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(8, 4))
        roles = [each for each in dict.fromkeys([*_ROLE_HELP, *ROLES]) if each not in report.types]
        for heading, names in (("", roles), ("Object types", report.types)):
            if heading and names:
                imgui.separator_text(heading)
            for name in names:
                imgui.push_style_color(imgui.Col_.text, ACCENT if name in row.roles else TEXT)
                if imgui.selectable(name, row.roles == (name,))[0]:
                    self.actions.maps.set_role(row, name)
                imgui.pop_style_color()
                self.centres.note(f"choose {name}")
                if name in _ROLE_HELP:
                    imgui.same_line(_HELP_LEFT)
                    draw_text(_ROLE_HELP[name], DIM)
        imgui.pop_style_var()


def _clip_name(name: str, width: float) -> str:
    """Shorten a name to `width` points, but keep the place in its image that ends a tile's name."""
    stem, _, place = name.rpartition(" ")
    if not (stem and place.lstrip("#").replace(",", "").isdigit()):
        return clip_text(name, width)
    return f"{clip_text(stem, width - imgui.calc_text_size(' ' + place).x)} {place}"
