"""Draws shapes and text over the scene, in units that grow with the window."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from imgui_bundle import ImVec2, imgui
from pygame import FRect

from sandbox.app.gui.widgets import gui_color, merge_fallback_fonts, sanitise_text
from sandbox.render.geometry.glyphs import font_path
from sandbox.util.types import Point
from sandbox.util.word_wrap import wrap_text

INK, PAPER, GOLD, MUTED = "#161d30", "#fff8ec", "#ffcb2e", "#b9c4dc"

_REFERENCE_SIZE = (640, 360)  # units; the window is never smaller
_GROWTH = 0.8  # the exponent of the scale, so that a large window shows more of the scene


@lru_cache(maxsize=1024)
def _packed(color: str, alpha: float) -> int:
    return imgui.color_convert_float4_to_u32(gui_color(color, alpha))


class Painter:
    """Draws on ImGui's background, so that error banners stay on top. Call `begin` in each frame."""

    def __init__(self) -> None:
        self._font = imgui.get_io().fonts.add_font_from_file_ttf(str(font_path(True)), 16)
        merge_fallback_fonts(16)
        self.scale = 1.0  # points per unit
        self.width, self.height = map(float, _REFERENCE_SIZE)  # units
        self.opacity = 1.0  # multiplies everything that is drawn

    def begin(self, window_size: tuple[int, int]) -> None:
        fit = min(window_size[0] / _REFERENCE_SIZE[0], window_size[1] / _REFERENCE_SIZE[1])
        self.scale, self.opacity = min(fit, fit**_GROWTH), 1.0
        self.width, self.height = window_size[0] / self.scale, window_size[1] / self.scale
        self._list = imgui.get_background_draw_list()

    def to_points(self, rect: FRect) -> FRect:
        return FRect([each * self.scale for each in rect])

    def box(self, rect: FRect, color: str, alpha: float = 1, radius: float = 0) -> None:
        corners = self._point(rect.topleft), self._point(rect.bottomright)
        self._list.add_rect_filled(*corners, self._color(color, alpha), radius * self.scale)

    def card(self, width: float, height: float) -> FRect:
        """Draw a panel in the middle of the window, and return its bounds."""
        rect = FRect((self.width - width) / 2, (self.height - height) / 2, width, height)
        self.box(rect.move(0, 4), "#000000", 0.25, 15)
        self.box(rect.inflate(2, 2), "#3d4a6b", radius=15)
        self.box(rect, "#1b2338", radius=14)
        return rect

    def polyline(self, points: Sequence[Point], thickness: float, color: str) -> None:
        for start, end in pairwise(points):
            ends = (ImVec2(x * self.scale, y * self.scale) for x, y in (start, end))
            self._list.add_line(next(ends), next(ends), self._color(color), thickness * self.scale)
            self.disc((end[0] + 0.5 / self.scale, end[1] + 0.5 / self.scale), thickness / 2, color)

    def gradient(self, rect: FRect, color: str, left_alpha: float, right_alpha: float) -> None:
        left, right = self._color(color, left_alpha), self._color(color, right_alpha)
        corners = self._point(rect.topleft), self._point(rect.bottomright)
        self._list.add_rect_filled_multi_color(*corners, left, right, right, left)

    def disc(self, centre: Point, radius: float, color: str) -> None:
        self._list.add_circle_filled(
            ImVec2(*(each * self.scale for each in centre)), radius * self.scale, self._color(color)
        )

    def arrow(self, centre: Point, direction: Point, radius: float, color: str) -> None:
        (x, y), (right, down) = centre, direction
        corners = (
            ImVec2(
                (x + (along * right - across * down) * radius) * self.scale,
                (y + (along * down + across * right) * radius) * self.scale,
            )
            for along, across in ((1, 0), (-0.7, 1), (-0.7, -1))
        )
        first, second, third = corners
        self._list.add_triangle_filled(first, second, third, self._color(color))

    def text_width(self, text: str, size: float) -> float:
        imgui.push_font(self._font, self._font_size(size))
        width = imgui.calc_text_size(sanitise_text(text)).x
        imgui.pop_font()
        return width / self.scale

    def text(self, at: Point, text: str, size: float, color: str, *, align: float = 0, alpha: float = 1) -> None:
        """Draw one line, vertically centred on `at`. `align` is 0 for left and 1 for right."""
        corner = self._point((at[0] - (align and align * self.text_width(text, size)), at[1] - size / 2))
        self._list.add_text(self._font, self._font_size(size), corner, self._color(color, alpha), sanitise_text(text))

    def lines(self, corner: Point, lines: Sequence[str], size: float, pitch: float, color: str) -> float:
        """Draw lines of text from their top left corner, and return the y of their bottom."""
        for row, line in enumerate(lines):
            self.text((corner[0], corner[1] + (row + 0.5) * pitch), line, size, color)
        return corner[1] + len(lines) * pitch

    def wrapped(self, text: str, size: float, width: float) -> list[str]:
        """Break text into lines within `width`: after a space or a slash, or else anywhere. There is at least one."""
        return wrap_text(text, width, lambda line: self.text_width(line, size), breaks_after="/\\")

    def shortened(self, text: str, size: float, width: float) -> str:
        """Return text as one line, cut with an ellipsis if it is wider than `width`."""
        text = " ".join(text.split())[:200]
        while len(text) > 1 and (full_width := self.text_width(text, size)) > width:
            text = text[: min(int(len(text) * width / full_width), len(text) - 2)].rstrip() + "…"
        return text

    def _font_size(self, size: float) -> float:
        return max(round(size * self.scale), 1)

    def _point(self, at: Point) -> ImVec2:
        return ImVec2(round(at[0] * self.scale), round(at[1] * self.scale))

    def _color(self, color: str, alpha: float = 1) -> int:
        return _packed(color, round(alpha * self.opacity, 2))
