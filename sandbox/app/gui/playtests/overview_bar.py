"""The bar under all runs: their shared clock, and the camera's mode."""

from __future__ import annotations

import numpy as np
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_4 as icons

from sandbox.analysis.playtests.formatting import count_text, tick_text
from sandbox.app.gui.playtests.labels import EVENT_ICONS
from sandbox.app.gui.widgets import (
    ACTIVE_BG,
    DIM,
    MARGIN,
    OVERLAY_BG,
    OVERLAY_CONTROL_FLAGS,
    TEXT,
    ItemCentres,
    draw_text,
    gui_color,
    text_tooltip,
)
from sandbox.app.playtests.runs.shown_runs import ShownRuns
from sandbox.app.playtests.viewer import PlaytestViewer
from sandbox.app.viewport import Viewport

_HEIGHT, _TRACK_HEIGHT, _BAR_WIDTH, _MAX_BAR_HEIGHT = 76, 36, 5, 20  # points
_CONTROLS_WIDTH, _LEAVE_WIDTH = 300, 102  # points: all the buttons on the right, and the last


class OverviewBar:
    """Draws the play button, and a scrubbing track under a histogram of deaths, give-ups and marks."""

    def __init__(self, viewer: PlaytestViewer, viewport: Viewport, centres: ItemCentres) -> None:
        self._viewer, self._viewport, self._centres = viewer, viewport, centres
        self.track = 0.0, 0.0, 0.0  # left x, right x and centre y, in points

    def draw(self) -> float:
        """Draw the bar, and return the y in points at which the space above it ends."""
        bottom, (left, right) = self._viewport.window.size[1] - MARGIN, self._viewport.scene_span
        imgui.set_next_window_pos(ImVec2(left + MARGIN, bottom - _HEIGHT))
        imgui.set_next_window_size(ImVec2(max(right - left - 2 * MARGIN, 60), _HEIGHT))
        imgui.push_style_color(imgui.Col_.window_bg, OVERLAY_BG)
        imgui.begin("all runs", None, OVERLAY_CONTROL_FLAGS)
        self._draw_clock()
        self._draw_controls()
        self._draw_track(self._viewer.shown)
        imgui.end()
        imgui.pop_style_color()
        return bottom - _HEIGHT - 6

    def _draw_clock(self) -> None:
        overview, shown = self._viewer.overview, self._viewer.shown
        if imgui.button(f"{icons.ICON_FA_PLAY if overview.paused else icons.ICON_FA_PAUSE}###play", ImVec2(30, 0)):
            overview.toggle_pause()
        self._centres.note("play all runs")
        imgui.same_line()
        if imgui.button(f"×{overview.speed:g}###speed", ImVec2(42, 0)):
            overview.next_speed()
        text_tooltip("Speed")
        imgui.same_line()
        draw_text(f"{tick_text(min(overview.tick, shown.ticks))} of {tick_text(shown.ticks)}")
        playing = sum(run.ticks >= overview.tick for run in shown.runs)
        text = f"{playing} of {count_text(len(shown.runs), 'run')} still playing"
        if imgui.calc_text_size(text).x < self._room() - _CONTROLS_WIDTH - 20:
            imgui.same_line(0, 14)
            draw_text(text, DIM)

    def _draw_controls(self) -> None:
        """Draw the buttons on the right. A narrow bar leaves out the camera's first."""
        if self._room() > _CONTROLS_WIDTH + 8:
            self._draw_camera_modes()
        if self._room() > _LEAVE_WIDTH + 8:
            imgui.same_line(imgui.get_window_width() - MARGIN - _LEAVE_WIDTH)
            if self._centres.button("Play the level", _LEAVE_WIDTH):
                self._viewer.play_level()

    def _draw_camera_modes(self) -> None:
        camera = self._viewer.overview.camera
        imgui.same_line(imgui.get_window_width() - MARGIN - _CONTROLS_WIDTH)
        draw_text(icons.ICON_FA_VIDEO, DIM)
        imgui.same_line()
        if self._mode_button("Crowd", camera.mode == "crowd", "Follow the largest group of ghosts"):
            camera.mode = "crowd"
        imgui.same_line(0, 2)
        if self._mode_button("Ghost", camera.mode == "ghost", "Follow the nearest ghost, or right-click any other"):
            self._viewer.follow_nearest()
        imgui.same_line(0, 2)
        if self._mode_button("Free", camera.mode == "free", "Move it with the arrows, or drag with the right button"):
            camera.look_at(camera.focus)

    def _mode_button(self, label: str, active: bool, tooltip: str) -> bool:
        imgui.push_style_color(
            imgui.Col_.button, ACTIVE_BG if active else imgui.get_style_color_vec4(imgui.Col_.button)
        )
        clicked = self._centres.button(label, 52)
        imgui.pop_style_color()
        text_tooltip(tooltip)
        return clicked

    @staticmethod
    def _room() -> float:
        """Return the points between the last item and the window's right edge."""
        return imgui.get_window_pos().x + imgui.get_window_width() - MARGIN - imgui.get_item_rect_max().x

    def _draw_track(self, shown: ShownRuns) -> None:
        overview, draw_list, end = self._viewer.overview, imgui.get_window_draw_list(), max(shown.ticks, 1)
        imgui.invisible_button("track", ImVec2(max(imgui.get_content_region_avail().x, 20), _TRACK_HEIGHT))
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        left, right, y = self.track = low.x + 6, high.x - 6, high.y - 9
        overview.scrubbing = imgui.is_item_active()
        if overview.scrubbing:
            overview.tick = end * min(max((imgui.get_mouse_pos().x - left) / (right - left), 0), 1)
        self._draw_histogram(shown, left, right, y - 5)
        now = left + (right - left) * min(overview.tick / end, 1)
        for stop, color in ((right, "#465577"), (now, "#5b97ec")):
            draw_list.add_rect_filled(
                ImVec2(left, y - 3), ImVec2(stop, y + 3), imgui.get_color_u32(gui_color(color)), 3
            )
        draw_list.add_circle_filled(ImVec2(now, y), 7, imgui.get_color_u32(TEXT))

    def _draw_histogram(self, shown: ShownRuns, left: float, right: float, base: float) -> None:
        """Stack a bar for each kind of event. A single event is still tall enough to see."""
        kinds = [kind for kind in EVENT_ICONS if kind in self._viewer.filter.layers]
        bins, draw_list = max(int((right - left) / _BAR_WIDTH), 1), imgui.get_window_draw_list()
        counts = [np.histogram(shown.event_ticks[kind], bins, (0, max(shown.ticks, 1)))[0] for kind in kinds]
        tallest, tops = max(int(np.sum(counts, 0).max()), 4), np.full(bins, base)
        for kind, each in zip(kinds, counts, strict=True):
            heights, color = (
                np.maximum(each / tallest * (_MAX_BAR_HEIGHT - 2), 2),
                imgui.get_color_u32(EVENT_ICONS[kind][1]),
            )
            for index in np.flatnonzero(each).tolist():
                x, bottom = left + (right - left) * index / bins, tops[index]
                tops[index] -= heights[index]
                draw_list.add_rect_filled(ImVec2(x, tops[index]), ImVec2(x + _BAR_WIDTH - 1, bottom), color)
