"""The Map page: what the importer guessed about another editor's map, and controls that correct it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui

from sandbox.app.gui.editor.section import EditorSection, SectionParts
from sandbox.app.gui.panels.map_rows import WARNING_ICON, RoleList
from sandbox.app.gui.widgets import (
    ACCENT,
    DIM,
    TEXT,
    UNDO_ICON,
    draw_clipped_text,
    draw_text,
    literal_label,
    text_tooltip,
)

if TYPE_CHECKING:
    from sandbox.level.importing.convert import Conversion
    from sandbox.level.importing.report import MapReport

_LABEL_WIDTH, _ICON_WIDTH = 62, 20  # points
_SCALE_LIMITS = 0.01, 1e5  # pixels to a metre
_MAX_WARNINGS = 2  # until the user asks for the rest, so that the layers stay in view


class MapPage(EditorSection):
    """Draws the warnings, the map's own settings, the roles and the notes."""

    def __init__(self, parts: SectionParts) -> None:
        super().__init__(parts)
        self.roles = RoleList(parts)
        self._typed_scale: float | None = None  # while its field is active
        self._shows_all_warnings = False

    def draw(self) -> None:
        self.ui.map_hover = None
        self.ui.dismiss("Imported map")
        if (conversion := self.session.files.conversion) is None:
            draw_text("The map cannot be read. This page returns when the error is fixed.", DIM, 0)
            return
        footer = imgui.get_frame_height_with_spacing() + imgui.get_style().item_spacing.y
        imgui.begin_child("map page", ImVec2(0, -footer))
        self._draw_warnings(conversion)
        self._draw_settings(conversion)
        if imgui.collapsing_header("Layers" if conversion.report.scale else "Nodes", imgui.TreeNodeFlags_.default_open):
            self._draw_hint()
            self.roles.draw_rows(conversion.report)
        if conversion.notes and imgui.collapsing_header("Notes", imgui.TreeNodeFlags_.default_open):
            for note in conversion.notes:
                draw_text(note, DIM, 0)
        imgui.end_child()
        self._draw_footer()
        # A role can cause one of `check`'s warnings, such as a door that nothing opens. Each new one gives a notice.
        lints = self.editor_input.guides.warnings
        lints.update(imgui.get_io().delta_time, busy=imgui.is_any_item_active(), list_open=False)

    def _draw_warnings(self, conversion: Conversion) -> None:
        warnings = [each for each in conversion.warnings if each.message not in conversion.report.doubt_messages]
        for problem in warnings if self._shows_all_warnings else warnings[:_MAX_WARNINGS]:
            draw_text(WARNING_ICON, ACCENT)
            imgui.same_line(_ICON_WIDTH)
            draw_text(problem.message[:1].upper() + problem.message[1:], TEXT, 0)
        if (more := len(warnings) - _MAX_WARNINGS) > 0:
            self._shows_all_warnings ^= imgui.small_button("Fewer" if self._shows_all_warnings else f"{more} more")
            self.centres.note("more warnings")
        if warnings:
            imgui.separator()

    def _draw_settings(self, conversion: Conversion) -> None:
        report = conversion.report
        if len(report.levels) > 1:
            self._draw_levels(report, joined=conversion.is_world)
        if report.scale is not None:
            self._draw_scale(report.scale, is_set=report.scale_is_set)

    def _draw_levels(self, report: MapReport, *, joined: bool) -> None:
        _label("Start in" if joined else "Level")
        checkbox = "Whole world"
        room = imgui.calc_text_size(checkbox).x + imgui.get_frame_height() + 2 * imgui.get_style().item_spacing.x
        imgui.set_next_item_width(-room)
        imgui.begin_disabled(not joined and self.session.path.suffix.lower() != ".ldtk")
        is_open = imgui.begin_combo("##level", literal_label(report.level), imgui.ComboFlags_.height_large)
        if not is_open:
            self.centres.note("Level")
        for index, name in enumerate(report.levels if is_open else ()):
            if imgui.selectable(f"{literal_label(name)}##{index}", name == report.level)[0]:
                self.actions.maps.set_level(name)
            self.centres.note(f"level {name}")
        if is_open:
            imgui.end_combo()
        imgui.end_disabled()
        imgui.same_line()
        imgui.begin_disabled(self.session.path.suffix.lower() == ".world")  # that is always joined
        if imgui.checkbox(checkbox, joined)[0]:
            self.actions.maps.set_world(not joined)
        self.centres.note(checkbox)
        imgui.end_disabled()
        text_tooltip("Join all the levels at their places, to walk from room to room.")

    def _draw_scale(self, scale: float, *, is_set: bool) -> None:
        _label("Scale")
        imgui.set_next_item_width(-imgui.get_frame_height_with_spacing() - 3 if is_set else -imgui.FLT_MIN)
        shown, flags = self._typed_scale or scale, imgui.SliderFlags_.always_clamp
        changed, value = imgui.drag_float("##scale", shown, 0.1, *_SCALE_LIMITS, "%.4g pixels to a metre", flags)
        self.centres.note("Scale")
        self._typed_scale = float(f"{value:.4g}") if changed else self._typed_scale
        if self._typed_scale and not imgui.is_item_active():  # converting the map at each step of a drag is too slow
            self.actions.maps.set_scale(self._typed_scale)
            self._typed_scale = None
        text_tooltip("Click to type. The player is 0.9 m tall.")
        if is_set:
            imgui.same_line()
            if self.centres.icon_button("reset scale", UNDO_ICON, "Back to the guess"):
                self.actions.maps.set_scale(None)

    def _draw_hint(self) -> None:
        if self.centres.button("Bent view" if self.viewport.side_view else "Whole map"):
            self.actions.view.toggle_side_view()
        text_tooltip(f"Switch between the game's view and a flat one of the whole map ({self.keymap.label('M')}).")
        imgui.same_line()
        draw_clipped_text("Point at a row, or click in the level.", DIM, imgui.get_content_region_avail().x)

    def _draw_footer(self) -> None:
        imgui.separator()
        for name, step, back in (("Undo", self.actions.editor.undo, True), ("Redo", self.actions.editor.redo, False)):
            imgui.begin_disabled(not self.session.overrides.can_step(back=back))
            if self.centres.button(name):
                step()
            imgui.end_disabled()
            imgui.same_line()
        text = f"Saved at once to {self.session.files.level_params_path.name}"
        draw_clipped_text(text, DIM, imgui.get_content_region_avail().x)


def _label(text: str) -> None:
    imgui.align_text_to_frame_padding()
    draw_text(text)
    imgui.same_line(_LABEL_WIDTH)
