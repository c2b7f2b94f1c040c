"""The Playtests page: the levels, the toggles and the filter, above the lists."""

from __future__ import annotations

from collections import Counter
from statistics import median
from typing import TypeVar

from imgui_bundle import ImVec2, ImVec4, imgui
from imgui_bundle import icons_fontawesome_4 as icons

from sandbox.analysis.playtests.formatting import count_text, tick_text
from sandbox.app.gui.editor.section import EditorSection, SectionParts
from sandbox.app.gui.playtests.labels import DOT_ICON, EVENT_ICONS, OUTCOME_LABELS, outcome_color
from sandbox.app.gui.playtests.lists import RunLists
from sandbox.app.gui.widgets import ACCENT, DIM, TEXT, clip_text, draw_clipped_text, draw_text, gui_color, text_tooltip
from sandbox.app.playtests.loading import PlaytestLoading
from sandbox.app.playtests.runs.filters import Layer
from sandbox.level.playtests.collection import LevelRuns, PlaytestCollection
from sandbox.state import TICK_RATE

ChoiceT = TypeVar("ChoiceT", bound=str)

_LAYERS: dict[Layer, tuple[str, str, ImVec4]] = {
    "ghosts": ("Ghosts", icons.ICON_FA_USERS, TEXT),
    "paths": ("Paths", icons.ICON_FA_RANDOM, TEXT),
    "death": ("Deaths", *EVENT_ICONS["death"]),
    "give-up": ("Give-ups", *EVENT_ICONS["give-up"]),
    "mark": ("Marks", *EVENT_ICONS["mark"]),
}
_COLUMNS = "Runs", "Won", "Median", "Deaths"
_COLUMN_WIDTH, _CHIP_PADDING, _CHIP_ICON_WIDTH, _CHIP_GAP = 50, 6, 16, 4  # points
_MAX_LEVEL_ROWS = 5
_CHIP_ON, _CHIP_OFF = gui_color("#3d4a69"), gui_color("#242d42")
_OFF_TEXT = gui_color("#6f7b95")


class PlaytestsPage(EditorSection):
    """Draws what has been loaded, or the progress of loading it."""

    def __init__(self, parts: SectionParts) -> None:
        super().__init__(parts)
        self._viewer, self.lists = parts.actions.playtests, RunLists(parts)

    def draw(self) -> None:
        viewer = self._viewer
        if imgui.get_io().want_capture_mouse:
            viewer.highlighted = None  # unless a row sets it again
        if viewer.loading:
            self._draw_progress(viewer.loading)
        elif (collection := viewer.collection) is None:
            draw_text("Open a folder or a zip of returned runs, or drop one on the window.", DIM, 0)
            if self.centres.button("Open playtests..."):
                viewer.ask_folder()
        else:
            self._draw_heading(collection)
            self._draw_levels(collection)
            self._draw_toggles(collection)
            self.lists.draw()

    def _draw_progress(self, loading: PlaytestLoading) -> None:
        draw_clipped_text(f"Reading {loading.source.name}", TEXT, imgui.get_content_region_avail().x)
        imgui.push_style_color(imgui.Col_.plot_histogram, gui_color("#3f74c4"))
        imgui.progress_bar(loading.done / max(loading.total, 1), ImVec2(-1, 0), f"{loading.done} of {loading.total}")
        imgui.pop_style_color()
        if self.centres.button("Cancel"):
            self._viewer.cancel()

    def _draw_heading(self, collection: PlaytestCollection) -> None:
        viewer, runs = self._viewer, [run for each in collection.levels for run in self._viewer.filter.counted(each)]
        buttons = 3 * (imgui.get_frame_height() + _CHIP_GAP)
        right = imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x
        imgui.align_text_to_frame_padding()
        summary = f"{count_text(len(runs), 'run')} by {count_text(len({run.session for run in runs}), 'player')}"
        draw_clipped_text(summary, ACCENT, imgui.get_content_region_avail().x - buttons)
        imgui.same_line(right - buttons + _CHIP_GAP)
        if self.centres.icon_button("Read again", icons.ICON_FA_SYNC, "Read the folder again") and viewer.request:
            viewer.load_path(viewer.request.runs)
        imgui.same_line(0, _CHIP_GAP)
        if self.centres.icon_button("Open other playtests", icons.ICON_FA_FOLDER_OPEN):
            viewer.ask_folder()
        imgui.same_line(0, _CHIP_GAP)
        if self.centres.icon_button("Close the playtests", icons.ICON_FA_TIMES):
            viewer.close()

    def _draw_levels(self, collection: PlaytestCollection) -> None:
        levels, row_height = collection.levels, imgui.get_frame_height() + 2
        right = imgui.get_cursor_screen_pos().x + imgui.get_content_region_avail().x
        right -= imgui.get_style().scrollbar_size * (len(levels) > _MAX_LEVEL_ROWS)
        imgui.dummy(ImVec2(1, imgui.get_text_line_height()))
        self._draw_level_cells("Level", _COLUMNS, right, DIM)
        imgui.begin_child("levels", ImVec2(0, row_height * min(len(levels), _MAX_LEVEL_ROWS)))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 2))
        for index, level in enumerate(levels):
            imgui.push_id(index)
            if self.centres.row(f"level {level.name}", selected=level is self._viewer.level_runs):
                self._viewer.show_level(level)
            figures = self._figures(level)
            text_tooltip(f"{level.name}\nThe median is of the times to win.")
            self._draw_level_cells(level.level.name, figures, right, DIM if figures[0] == "0" else TEXT)
            imgui.pop_id()
        imgui.pop_style_var()
        imgui.end_child()

    def _figures(self, level: LevelRuns) -> tuple[str, ...]:
        runs = self._viewer.filter.counted(level)
        wins = [run.seconds * TICK_RATE for run in runs if run.won]
        deaths = sum(len(run.deaths) for run in runs)
        return str(len(runs)), str(len(wins)), tick_text(median(wins)) if wins else "", str(deaths)

    @staticmethod
    def _draw_level_cells(name: str, cells: tuple[str, ...], right: float, color: ImVec4) -> None:
        """Draw a name and right-aligned cells over the last item. A narrow panel has only the first two."""
        low, draw_list, packed = imgui.get_item_rect_min(), imgui.get_window_draw_list(), imgui.get_color_u32(color)
        y = (low.y + imgui.get_item_rect_max().y - imgui.get_text_line_height()) / 2
        cells = cells if right - low.x > 6 * _COLUMN_WIDTH else cells[:2]
        draw_list.add_text(
            ImVec2(low.x + 6, y), packed, clip_text(name, right - low.x - len(cells) * _COLUMN_WIDTH - 12)
        )
        for index, text in enumerate(reversed(cells)):
            draw_list.add_text(
                ImVec2(right - 6 - index * _COLUMN_WIDTH - imgui.calc_text_size(text).x, y), packed, text
            )

    def _draw_toggles(self, collection: PlaytestCollection) -> None:
        chosen, level = self._viewer.filter, self._viewer.level_runs
        self._draw_chips(_LAYERS, chosen.layers)
        counts = Counter(run.outcome for run in (chosen.counted(level) if level else ()))
        outcomes = {
            outcome: (f"{label} {counts[outcome]}", DOT_ICON, outcome_color(outcome))
            for outcome, label in OUTCOME_LABELS.items()
            if counts[outcome]
        }
        self._draw_chips(outcomes, chosen.outcomes)
        if older := sum(each.is_older(run) for each in collection.levels for run in each.runs):
            _, chosen.older = imgui.checkbox(
                f"Include {count_text(older, 'run')} of older versions###older", chosen.older
            )
            self.centres.note("older")

    def _draw_chips(self, chips: dict[ChoiceT, tuple[str, str, ImVec4]], chosen: set[ChoiceT]) -> None:
        """Draw a row of toggles, each with its label, its icon and the icon's colour. It wraps if it must."""
        right, draw_list = (
            imgui.get_cursor_screen_pos().x + imgui.get_content_region_avail().x,
            imgui.get_window_draw_list(),
        )
        for index, (choice, (label, icon, color)) in enumerate(chips.items()):
            width, is_on = imgui.calc_text_size(label).x + _CHIP_ICON_WIDTH + 2 * _CHIP_PADDING, choice in chosen
            if index and imgui.get_item_rect_max().x + _CHIP_GAP + width <= right:
                imgui.same_line(0, _CHIP_GAP)
            imgui.push_style_color(imgui.Col_.button, _CHIP_ON if is_on else _CHIP_OFF)
            if imgui.button(f"##{choice}", ImVec2(width, 0)):
                chosen.symmetric_difference_update({choice})
            imgui.pop_style_color()
            self.centres.note(f"show {choice}")
            text_tooltip("Click to hide" if is_on else "Click to show")
            x, y = imgui.get_item_rect_min().x + _CHIP_PADDING, imgui.get_item_rect_min().y + 3
            draw_list.add_text(ImVec2(x, y), imgui.get_color_u32(color if is_on else _OFF_TEXT), icon)
            draw_list.add_text(
                ImVec2(x + _CHIP_ICON_WIDTH, y), imgui.get_color_u32(TEXT if is_on else _OFF_TEXT), label
            )
