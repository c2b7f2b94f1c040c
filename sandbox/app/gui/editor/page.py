"""The editor's two panels, and the order of their sections."""

from __future__ import annotations

from collections.abc import Mapping

from imgui_bundle import ImVec2, imgui

from sandbox.app.gui.editor.forms.properties import Properties
from sandbox.app.gui.editor.level.level_list import LevelList
from sandbox.app.gui.editor.level.settings import LevelSettings
from sandbox.app.gui.editor.level.warnings import WarningList
from sandbox.app.gui.editor.objects.object_list import ObjectList
from sandbox.app.gui.editor.objects.palette import ObjectPalette
from sandbox.app.gui.editor.section import EditorSection, SectionParts
from sandbox.app.gui.editor.tiles.layer_list import LayerList
from sandbox.app.gui.editor.tiles.palette import TilePalette
from sandbox.app.gui.editor.toolbar import Toolbar
from sandbox.app.gui.splitter import DOCKED, row_splitter
from sandbox.app.gui.tabs import draw_tabs
from sandbox.app.gui.widgets import DIM, draw_text, overlay_box
from sandbox.app.viewport import MIN_FULL_EDITOR_WIDTH


class EditorPage(EditorSection):
    """Draws the tools and the palettes on the left, and the properties and the lists on the right."""

    def __init__(self, parts: SectionParts) -> None:
        super().__init__(parts)
        self.object_palette, self.object_list, self.properties = (
            ObjectPalette(parts),
            ObjectList(parts),
            Properties(parts),
        )
        self.tile_palette, self.layer_list = TilePalette(parts), LayerList(parts)
        self.level_settings, self.level_list, self.warnings = LevelSettings(parts), LevelList(parts), WarningList(parts)
        self.upper_tab, self.lower_tab = "Properties", "Outline"
        self._toolbar = Toolbar(parts)
        self._subject: tuple[bool, list[int]] = False, []

    def draw(self) -> None:
        hint, spacing = self.editor_input.tool.hint, imgui.get_style().item_spacing.y
        if not self.viewport.properties_width:
            hint += f"\nProperties need a window {MIN_FULL_EDITOR_WIDTH} points wide."
        self._toolbar.draw()
        imgui.separator()
        hint_height = imgui.calc_text_size(hint, wrap_width=imgui.get_content_region_avail().x).y
        imgui.begin_child("palette", ImVec2(0, -hint_height - 2 * spacing))
        (self.tile_palette if self.editor_input.on_tiles else self.object_palette).draw()
        imgui.end_child()
        imgui.separator()
        draw_text(hint, DIM, 0)
        if (drag := self.editor_input.drag) and drag.label:
            at = imgui.get_mouse_pos()
            with overlay_box("drag label", (at.x + 18, at.y + 18), (0, 0)):
                draw_text(drag.label)

    def draw_right_panel(self) -> None:
        viewport, on_tiles = self.viewport, self.editor_input.on_tiles
        imgui.set_next_window_pos(ImVec2(viewport.window.size[0] - viewport.properties_width, viewport.top))
        imgui.set_next_window_size(ImVec2(viewport.properties_width, viewport.size[1]))
        imgui.push_style_var(imgui.StyleVar_.window_rounding, 0.0)
        imgui.begin("Properties", None, DOCKED)
        imgui.pop_style_var()
        upper = {"Properties": self.layer_list if on_tiles else self.properties, "Level": self.level_settings}
        lower = {"Outline": self.object_list, "Warnings": self.warnings, "Levels": self.level_list}
        warnings = self.editor_input.guides.warnings
        titles = {"Properties": "Layers"} if on_tiles else {}
        titles |= {"Warnings": f"Warnings ({len(warnings.items)})"} if warnings.items else {}
        self._follow_selection()
        height = viewport.size[1] * self.ui.layout.properties_fraction
        self.upper_tab = self._draw_tabs(upper, titles, self.upper_tab, height)
        if (asked := row_splitter("properties divider", height, self.centres)) is not None:
            self.ui.layout.set_clamped("properties_fraction", asked / viewport.size[1])
        self.lower_tab = self._draw_tabs(lower, titles, self.lower_tab, 0)
        imgui.end()
        busy = self.editor_input.drag is not None or imgui.is_any_item_active()
        warnings.update(imgui.get_io().delta_time, busy=busy, list_open=self.lower_tab == "Warnings")

    def _follow_selection(self) -> None:
        """Show the properties of whatever has just been selected, or the layers on a change to a tile tool."""
        subject = self.editor_input.on_tiles, self.editor.selection[-1:]
        if subject != self._subject and any(subject):
            self.upper_tab = "Properties"
        self._subject = subject

    def _draw_tabs(
        self, sections: Mapping[str, EditorSection], titles: Mapping[str, str], current: str, height: float
    ) -> str:
        """Draw a row of tabs over the current one's section, and return the name of the one that is then current."""
        current = draw_tabs({name: titles.get(name, name) for name in sections}, current, self.centres)
        imgui.begin_child(current, ImVec2(0, height))
        sections[current].draw()
        imgui.end_child()
        return current
