"""The small things over the picture: errors, notices, hints, help and the frame-time graph."""

from __future__ import annotations

from statistics import median
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import ImVec2, imgui

from sandbox.app.gui.style import ACCENT, ALARM, CAUTION, DIM, GLASS, box, tone, words
from sandbox.render.overlay import metres
from sandbox.render.stretch import KEY_BOTTOM
from sandbox.render.trails import DASHED_COLOR, SOLID_COLOR

if TYPE_CHECKING:
    from sandbox.app.program import Program

EDGE = 12  # points
_MOST_PROBLEMS = 5
_LEAST_FOR_HINTS = 260  # points of height
_LEAST_BANNER = 480  # points
_LEGEND, _LEGEND_TEXT = tone("#fbf9f4", 0.92), tone("#27324a")  # light, since the dashed trail is dark
_HINTS = {
    "H": "help",
    "E": "edit",
    "P": "pause",
    "T": "unroll",
    "B": "bend",
    "Tab": "parameters",
    "M": "side view",
    "V": "panes",
    "C": "camera",
}
_EXPLORER_HINTS = {
    "H": "help",
    "WASD": "move",
    "Click": "look",
    "J": "walk, fly, off",
    "C": "inside, outside",
    "U": "lattice",
}
_EMULATOR_HINTS = {
    "Click": "grab",
    "Right drag": "look",
    "Wheel": "reach",
    "1 2": "turn",
    "3 4": "scale",
    "Home": "recentre",
    "F5": "leave",
}
_HEADSET_HINTS = {
    "H": "help",
    "Tab": "parameters",
    "Home": "recentre",
    "3 4": "scale",
    "T": "unroll",
    "B": "bend",
    "F7": "throw lab",
}
_EDITOR_HINTS = {
    "E": "play",
    "Right drag": "pan",
    "Wheel": "zoom",
    "Shift": "add",
    "Alt": "no grid",
    "M": "side view",
    "V": "panes",
    "H": "help",
}
_PAUSED_HINTS = {
    "P": "play on",
    "Backspace": "rewind",
    "Comma, dot": "step",
    "Tab": "parameters",
    "F3": "save as a test",
    "H": "help",
}
_SIDE_HINTS = {"M": "back", "X": "copy position", "Return": "play from here", "Drag": "pan", "Wheel": "zoom"}


def scene_span(program: Program) -> tuple[float, float]:
    """The left and right of the scene in points, or of the whole picture when that shows no scene."""
    view = program.shown
    return program.picture_left, program.picture_left + (view.scene_width or view.size[0]) / program.density


def banner(program: Program) -> None:
    if not (problems := program.problems):
        return
    left, right = scene_span(program)  # clear of the diagram's title, where there is room
    left, width = left + EDGE, (right - left if right - left >= _LEAST_BANNER else program.picture_size[0]) - 2 * EDGE
    imgui.set_next_window_size_constraints(ImVec2(width, 0), ImVec2(width, 1e4))
    top = EDGE + program.shown.level.params.debug.stretch * KEY_BOTTOM * program.shown.density / program.density
    only_warnings = problems == program.bench.warnings
    with box("banner", (left, top), (0, 0), CAUTION if only_warnings else ALARM):
        for problem in problems[:_MOST_PROBLEMS]:
            words(str(problem), width=width - EDGE)
        more = f"And {len(problems) - _MOST_PROBLEMS} more, in the terminal. " if problems[_MOST_PROBLEMS:] else ""
        playing = "the last good version" if program.bench.files.has_level else "an empty stage"
        held_back = program.bench.problems or program.renderer.shaders.problems
        state = f"You are playing {playing}. " if held_back else ""
        remedy = "Mend the file and save it." if held_back or problems[0].line else "Change the value."
        if more or not only_warnings:
            words(more if only_warnings else f"{more}{state}{remedy}", tone("#ffd2cc"), width - EDGE)


def footer(program: Program, bottom: float) -> None:
    """From the bottom up: the main keys, how time stands, and notices."""
    left, right = scene_span(program)
    x, y = (left + right) / 2, bottom
    if program.shown.scene_width and not program.bench.level.params.look.plain and bottom > _LEAST_FOR_HINTS:
        with box("hints", (x, y), (0.5, 1), tone("#1f2739", 0.7)):
            _hints(_main_keys(program), right - left - 4 * EDGE)
            y -= imgui.get_window_height() + 6
    if program.foresight.trails:
        with box("trail legend", (x, y), (0.5, 1), _LEGEND):
            _trail_legend(program.foresight.labels)
            y -= imgui.get_window_height() + 6
    lines = [(text, GLASS) for text in _status(program)]
    lines += [(program.visit.trouble, CAUTION)] if program.visit.trouble else []
    lines += [(notice.text, CAUTION if notice.warning else GLASS) for notice in reversed(program.desk.notices)]
    for text, color in lines:
        with box(f"##{text[:12]}{y}", (x, y), (0.5, 1), color):
            words(_broken_at_commas(text, right - left - 6 * EDGE), width=right - left - 4 * EDGE)
            y -= imgui.get_window_height() + 6


def _trail_legend(labels: tuple[str, ...]) -> None:
    for label, color, dashes in zip(labels, (SOLID_COLOR, DASHED_COLOR), ((26,), (6, 6, 6)), strict=False):
        corner = imgui.get_cursor_screen_pos()
        y, ink = corner.y + imgui.get_text_line_height() / 2, imgui.get_color_u32(tone(color))
        for index, length in enumerate(dashes):
            start = corner.x + 10 * index
            imgui.get_window_draw_list().add_line(ImVec2(start, y), ImVec2(start + length, y), ink, 2.5)
        imgui.dummy(ImVec2(26, 1))
        imgui.same_line(0, 7)
        words(label, _LEGEND_TEXT)
        imgui.same_line(0, 18)


def _broken_at_commas(text: str, room: float) -> str:
    """ImGui would break an indented line of code at any dot, even in a file's name."""
    long = (line for line in text.splitlines() if line.startswith(" ") and imgui.calc_text_size(line).x > room)
    for line in long:
        text = text.replace(line, line.replace(", ", ",\n        "))
    return text


def _main_keys(program: Program) -> dict[str, str]:
    level, first = program.bench.level, {"H": "help"}
    if program.editor.on:
        return _EDITOR_HINTS
    if program.bench.clock.paused and not (program.side_view or program.visit.rig):
        return _PAUSED_HINTS
    if program.visit.rig:
        return _EMULATOR_HINTS if program.visit.emulator else _HEADSET_HINTS
    if program.side_view:
        return _SIDE_HINTS
    if program.exploring:
        if level.params.explorer.mode == "fly":
            first |= {"WASD": "move", "Space Z": "up, down", "Q E": "roll"}
        return first | _EXPLORER_HINTS | {"Click": "let go" if program.pointer.held else "look"}
    first |= {"Drag": "throw", "F7": "throw lab", "R": "restart"} if program.shown.snapshot.round else {}
    first |= {"J": "explore"} if level.space else {}
    first |= {"F4": "nodes"} if level.layout.terrain else {}
    return first | _HINTS | ({"M": "map"} if level.layout.on_floor else {})


def _hints(hints: dict[str, str], room: float) -> None:
    for key, meaning in hints.items():
        room -= imgui.calc_text_size(key + meaning).x + 21
        if room < 0:
            break
        words(key, ACCENT)
        imgui.same_line(0, 5)
        words(meaning)
        imgui.same_line(0, 16)


def _status(program: Program) -> list[str]:
    bench, parts = program.bench, []
    if program.editor.on:
        return []
    if bench.tuning.showing_pinned:
        parts.append("Pinned parameters: press 6 to go back")
    if (tick := bench.simulation.differs_at) is not None and bench.replay:
        parts.append(f"This run has differed from the recorded one since tick {tick}")
    if bench.clock.speed != 1:
        parts.append(f"Slow motion ×{bench.clock.speed:g}")
    viewpoint, space = bench.simulation.snapshot.explorer, bench.level.space
    if viewpoint and space and space.sign < 0 and not 0 <= viewpoint.height < space.radius:  # it is soon out of view
        parts.append(f"The ground is {metres(abs(viewpoint.height))} m {'below' if viewpoint.height > 0 else 'above'}")
    if bench.replay and not bench.clock.paused:
        parts.append("Replay: move to take over")
    return ["   ·   ".join(parts)] if parts else []


def pointer_readout(program: Program) -> None:
    pointer, layout = program.pointer, program.bench.level.layout
    if not (program.side_view and pointer.at and pointer.hover and (spot := pointer.spot)):
        return
    x, y = pointer.at[0] + program.picture_left, pointer.at[1]
    # Straight below, between the two arcs.
    width, height = program.window.size
    above = y > height - 110
    with box("pointer", (min(max(x, 90), width - 90), y + (-24 if above else 26)), (0.5, above)):
        words(f"[{metres(spot[0], 2)}, {metres(spot[1], 2)}]")
        if (number := pointer.hover.number) is not None and number < len(layout.objects):
            words(f"{layout.name_of(number)}, line {program.bench.level.line_of(number)}", DIM)


def graph(program: Program, top: float) -> None:
    times, tally = np.array(program.desk.frame_times, np.float32) * 1000, program.renderer.tally
    usual = max(float(median(times)), 0.01)
    with box("graph", (scene_span(program)[1] - EDGE, top), (1, 0)):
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
