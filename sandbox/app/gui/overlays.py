"""The small things over the picture: the error banner, the cursor's position and the frame-time graph."""

from __future__ import annotations

from statistics import median

import numpy as np
from imgui_bundle import ImVec2, imgui

from sandbox.app.cursor import Cursor
from sandbox.app.desk import Desk
from sandbox.app.gui.style import ALARM, CAUTION, DIM, box, tone, words
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench
from sandbox.render.overlay import metres
from sandbox.render.stretch import KEY_BOTTOM

EDGE = 12  # points
_MOST_PROBLEMS = 5
_LEAST_BANNER = 480  # points


def banner(bench: Workbench, viewport: Viewport) -> None:
    if not (problems := viewport.problems):
        return
    left, right = viewport.scene_span  # clear of the diagram's title, where there is room
    left, width = left + EDGE, (right - left if right - left >= _LEAST_BANNER else viewport.size[0]) - 2 * EDGE
    imgui.set_next_window_size_constraints(ImVec2(width, 0), ImVec2(width, 1e4))
    top = EDGE + viewport.shown.level.params.debug.stretch * KEY_BOTTOM * viewport.shown.density / viewport.density
    only_warnings = problems == bench.warnings
    with box("banner", (left, top), (0, 0), CAUTION if only_warnings else ALARM):
        for problem in problems[:_MOST_PROBLEMS]:
            words(str(problem), width=width - EDGE)
        more = f"And {len(problems) - _MOST_PROBLEMS} more, in the terminal. " if problems[_MOST_PROBLEMS:] else ""
        playing = "the last good version" if bench.files.has_level else "an empty stage"
        held_back = bench.problems or viewport.renderer.shaders.problems
        state = f"You are playing {playing}. " if held_back else ""
        if bench.files.has_level and not bench.tuning.has_read_params():
            state = "You are playing without params.json. "
        remedy = "Mend the file and save it." if held_back or problems[0].line else "Change the value."
        if more or not only_warnings:
            words(more if only_warnings else f"{more}{state}{remedy}", tone("#ffd2cc"), width - EDGE)


def pointer_readout(cursor: Cursor, bench: Workbench, viewport: Viewport) -> None:
    layout = bench.level.layout
    if not (viewport.side_view and cursor.at and cursor.hover and (spot := cursor.spot)):
        return
    x, y = cursor.at[0] + viewport.left, cursor.at[1]
    # Straight below, between the two arcs.
    width, height = viewport.window.size
    above = y > height - 110
    with box("pointer", (min(max(x, 90), width - 90), y + (-24 if above else 26)), (0.5, above)):
        words(f"[{metres(spot[0], 2)}, {metres(spot[1], 2)}]")
        if (number := cursor.hover.number) is not None and number < len(layout.objects):
            words(f"{layout.name_of(number)}, line {bench.level.line_of(number)}", DIM)


def graph(desk: Desk, viewport: Viewport, top: float) -> None:
    times, tally = np.array(desk.frame_times, np.float32) * 1000, viewport.renderer.tally
    usual = max(float(median(times)), 0.01)
    with box("graph", (viewport.scene_span[1] - EDGE, top), (1, 0)):
        words(f"{usual:.1f} ms, {1000 / usual:.0f} frames a second; worst {times.max():.0f} ms")
        imgui.plot_lines("##times", times, scale_min=0, scale_max=50, graph_size=ImVec2(220, 70))
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        imgui.same_line()
        imgui.dummy(ImVec2(44, 1))  # room for the labels
        for rate in (30, 60):
            y = high.y - 3 - (high.y - low.y - 6) * 1000 / rate / 50
            imgui.get_window_draw_list().add_line(ImVec2(low.x, y), ImVec2(high.x, y), 0x50FFFFFF)
            imgui.get_window_draw_list().add_text(ImVec2(high.x + 6, y - 8), 0xA0FFFFFF, f"{rate} / s")
        words(f"{tally.triangles:,} triangles, {tally.draw_calls} draw calls", DIM)
