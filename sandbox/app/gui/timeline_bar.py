"""The timeline, which shows while the game is paused."""

from __future__ import annotations

from imgui_bundle import ImVec2, ImVec4, imgui

from sandbox.app.actions.playing import PlayActions
from sandbox.app.gui.overlays import EDGE
from sandbox.app.gui.style import ACCENT, DIM, GLASS, GOOD, TEXT, tone, words
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench
from sandbox.state import TICK, TICK_RATE

_HEIGHT, _TRACK, _LABEL = 62, 22, 46  # points
_FLAGS = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_focus_on_appearing
    | imgui.WindowFlags_.no_scroll_with_mouse
)
_PLAY_ICON, _PAUSE_ICON = "\uf04b", "\uf04c"
_MARKS = {"coin": ("\uf111", ACCENT), "death": ("\uf00d", tone("#ff8d80")), "win": ("\uf024", GOOD)}
_CLOSE_SPAN = 20 * TICK_RATE  # ticks; a longer run also gets a close-up of this much


class TimelineBar:
    def __init__(self, bench: Workbench, viewport: Viewport, play: PlayActions) -> None:
        self._bench, self._viewport, self._play = bench, viewport, play
        self.tracks: dict[str, tuple[float, float, float]] = {}  # the left, the right and the middle height of each
        self._close_start = 0  # ticks

    def build(self) -> float:
        """Returns the lowest height that is left free."""
        rewinder = self._bench.rewinder
        bottom, (left, right) = self._viewport.window.size[1] - EDGE, self._viewport.scene_span
        self.tracks, rewinder.scrubbing = {}, False
        if not self._bench.clock.paused or self._bench.editing:
            return bottom
        end = max(rewinder.script.ticks, 1)
        height = _HEIGHT + (_TRACK + 5) * (end > _CLOSE_SPAN)
        imgui.set_next_window_pos(ImVec2(left + EDGE, bottom - height))
        imgui.set_next_window_size(ImVec2(max(right - left - 2 * EDGE, 60), height))
        imgui.push_style_color(imgui.Col_.window_bg, GLASS)
        imgui.begin("timeline", None, _FLAGS)
        self._heading(end)
        if end > _CLOSE_SPAN:
            self._track("close", f"{_CLOSE_SPAN * TICK:.0f} s", self._close_start, self._close_start + _CLOSE_SPAN)
            if not (rewinder.scrubbing or self._close_start <= rewinder.tick <= self._close_start + _CLOSE_SPAN):
                self._close_start = rewinder.tick - _CLOSE_SPAN // 2
            self._close_start = min(max(self._close_start, 0), end - _CLOSE_SPAN)
        self._track("whole", "All" * (end > _CLOSE_SPAN), 0, end)
        imgui.end()
        imgui.pop_style_color()
        return bottom - height - 6

    def _heading(self, end: int) -> None:
        rewinder = self._bench.rewinder
        if imgui.button(f"{_PAUSE_ICON if rewinder.resumes else _PLAY_ICON}###play", ImVec2(30, 0)):
            self._play.toggle_pause()
        imgui.same_line()
        words(f"Tick {rewinder.tick}")
        if (share := rewinder.progress) is not None:
            _beside(ACCENT, f"Playing the run again up to here: {share:.0%}", f"{share:.0%}")
            return
        _beside(DIM, f"{clock_time(rewinder.tick)} of {clock_time(end)}", clock_time(rewinder.tick))
        if rewinder.tick == end and not rewinder.reversing:
            _beside(DIM, "Drag back to see the trail", "Drag back")

    def _track(self, name: str, label: str, first: int, last: int) -> None:
        rewinder, pen = self._bench.rewinder, imgui.get_window_draw_list()
        if label:
            imgui.align_text_to_frame_padding()
            words(label, DIM)
            imgui.same_line(_LABEL)
        imgui.invisible_button(name, ImVec2(max(imgui.get_content_region_avail().x, 20), _TRACK))
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        left, right, y = self.tracks[name] = low.x + 6, high.x - 6, (low.y + high.y) / 2
        if imgui.is_item_active():
            share = min(max((imgui.get_mouse_pos().x - left) / (right - left), 0), 1)
            rewinder.scrubbing = True
            rewinder.seek(first + round(share * (last - first)))

        def x_of(tick: float) -> float:
            return left + (right - left) * min(max((tick - first) / (last - first), 0), 1)

        def span(start: float, end: float, color: ImVec4, half: float = 3) -> None:
            pen.add_rect_filled(
                ImVec2(x_of(start), y - half), ImVec2(x_of(end), y + half), imgui.get_color_u32(color), 3
            )

        now, trail = rewinder.tick, self._bench.level.params.timeline.trail * TICK_RATE
        if name == "whole" and "close" in self.tracks:
            span(self._close_start, self._close_start + _CLOSE_SPAN, tone("#ffffff", 0.14), 9)
        span(first, last, tone("#465577"))
        span(first, now, tone("#5b97ec"))
        span(now, now + trail, tone("#ff6b57"))
        span(first, now * (rewinder.progress or 0), ACCENT)
        for x, kind in {
            (round(x_of(tick)), kind): 0 for tick, kind in rewinder.timeline.marks if first <= tick <= last
        }:
            icon, color = _MARKS[kind]
            pen.add_text(imgui.get_font(), 11, ImVec2(x - 4, y - 15), imgui.get_color_u32(color), icon)
        pen.add_circle_filled(ImVec2(x_of(now), y), 7, imgui.get_color_u32(TEXT))


def _beside(color: ImVec4, *texts: str) -> None:
    """The first of them that fits on the line."""
    room = imgui.get_window_pos().x + imgui.get_window_width() - imgui.get_item_rect_max().x - 14 - EDGE
    if text := next((each for each in texts if imgui.calc_text_size(each).x <= room), ""):
        imgui.same_line(0, 14)
        words(text, color)


def clock_time(ticks: int) -> str:
    minutes, seconds = divmod(round(ticks * TICK, 2), 60)
    return f"{minutes:.0f}:{seconds:05.2f}"
