"""Small overlays: the problem banner, the cursor's position and the frame-time graph."""

from __future__ import annotations

from statistics import median

import numpy as np
from imgui_bundle import ImVec2, imgui

from sandbox.app.gui.widgets import DIM, ERROR_BG, MARGIN, WARNING_BG, draw_text, gui_color, overlay_box
from sandbox.app.play.session import Session
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Cursor, Viewport
from sandbox.level.files.errors import Problem
from sandbox.render.overlay.scene_overlay import format_metres
from sandbox.render.overlay.stretch_gauge import LEGEND_BOTTOM
from sandbox.render.passes.picking import Pick

_MAX_PROBLEMS = 5
_MIN_BANNER_WIDTH = 480  # points


def draw_problem_banner(session: Session, viewport: Viewport, problems: list[Problem]) -> float:
    """Draw errors and warnings, and return the y in points at which the space below them starts."""
    if not problems:
        return viewport.top
    left, right = viewport.scene_span  # clear of the diagram's title, where there is room
    left, width = left + MARGIN, (right - left if right - left >= _MIN_BANNER_WIDTH else viewport.size[0]) - 2 * MARGIN
    imgui.set_next_window_size_constraints(ImVec2(width, 0), ImVec2(width, 1e4))
    top = MARGIN + viewport.view.level.params.debug.stretch * LEGEND_BOTTOM * viewport.view.density / viewport.density
    top += viewport.top
    only_warnings = set(problems) <= set(viewport.warnings)
    with overlay_box("banner", (left, top), (0, 0), WARNING_BG if only_warnings else ERROR_BG):
        for problem in problems[:_MAX_PROBLEMS]:
            draw_text(str(problem), width=width - MARGIN)
        more = f"And {len(problems) - _MAX_PROBLEMS} more, in the terminal. " if problems[_MAX_PROBLEMS:] else ""
        playing = "the last good version" if session.files.has_level else "an empty level"
        missing_levels = session.files.project.missing_levels
        load_failed = any(each not in missing_levels for each in session.problems) or viewport.renderer.shaders.problems
        state = f"You are playing {playing}. " if load_failed else ""
        if session.files.has_level and not session.overrides.has_read_params():
            state = "You are playing without params.json. "
        remedy = "Fix the file and save it." if load_failed or problems[0].line else "Change the value."
        if session.failure and session.failure.problems[0] in problems:
            state, remedy = f"Paused at tick {session.rewinder.tick}, with the run kept. ", "Save a fix to play on."
        if more or not only_warnings:
            draw_text(more if only_warnings else f"{more}{state}{remedy}", gui_color("#ffd2cc"), width - MARGIN)
        elif problems[-1] in viewport.import_warnings:
            draw_text(
                "Fix it in the map's editor, or change a guessed role in Tools > Map.",
                gui_color("#ffe7b0"),
                width - MARGIN,
            )
        return top + imgui.get_window_height() + 6


def draw_cursor_readout(cursor: Cursor, session: Session, viewport: Viewport) -> None:
    if not (viewport.side_view and cursor.position and cursor.hover and (position := cursor.snapped_position)):
        return
    x, y = cursor.position[0] + viewport.left, cursor.position[1] + viewport.top
    # Directly below the cursor, between the two jump arcs.
    width, height = viewport.window.size
    above = y > height - 110
    place, pivot = (min(max(x, 90), width - 90), y + (-24 if above else 26)), (0.5, float(above))
    if session.editing:  # in a corner, clear of the ruler and the footer, where it hides no handle
        place, pivot = (viewport.left + 30 + MARGIN, height - 56), (0, 1)
    with overlay_box("cursor", place, pivot):
        draw_text(f"[{format_metres(position[0], 2)}, {format_metres(position[1], 2)}]")
        if name := describe_hovered(cursor.hover, session):
            draw_text(name, DIM)


def describe_hovered(pick: Pick, session: Session) -> str:
    """Name what is under the cursor as its author knows it: by its line, or by its layer and class in a map."""
    level, index = session.level, pick.object_index
    if conversion := session.files.conversion:
        report = conversion.report
        rows = report.rows_at(level.layout.to_2d(pick.position)) if report.is_quick_to_search else []
        return f"{rows[0].key.removesuffix(': *')} ({rows[0].roles[0]})" if rows else ""
    if index is None or index >= len(level.layout.objects):
        return ""
    return f"{level.layout.name_of(index)}, line {level.line_of(index)}"


def draw_frame_graph(ui: UiState, viewport: Viewport, top: float) -> None:
    times, stats = np.array(ui.frame_times, np.float32) * 1000, viewport.renderer.stats
    typical = max(float(median(times)), 0.01)
    with overlay_box("graph", (viewport.scene_span[1] - MARGIN, top), (1, 0)):
        draw_text(f"{typical:.1f} ms, {1000 / typical:.0f} fps; worst {times.max():.0f} ms")
        imgui.plot_lines("##times", times, scale_min=0, scale_max=50, graph_size=ImVec2(220, 70))
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        imgui.same_line()
        imgui.dummy(ImVec2(44, 1))  # room for the labels
        for rate in (30, 60):
            y = high.y - 3 - (high.y - low.y - 6) * 1000 / rate / 50
            imgui.get_window_draw_list().add_line(ImVec2(low.x, y), ImVec2(high.x, y), 0x50FFFFFF)
            imgui.get_window_draw_list().add_text(ImVec2(high.x + 6, y - 8), 0xA0FFFFFF, f"{rate} fps")
        draw_text(f"{stats.triangles:,} triangles, {stats.draw_calls} draw calls", DIM)
