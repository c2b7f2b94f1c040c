"""Places labels so that none covers another: the first to ask is served first."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sandbox.render.overlay.canvas import Canvas, Rect, Rgba, rgba, scale_alpha
from sandbox.util.types import FloatArray, Point

BACKGROUND = rgba("#fbf9f4")
ALL_DIRECTIONS: tuple[Point, ...] = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))


class LabelPlacer:
    def __init__(self, canvas: Canvas, bounds: Rect) -> None:
        self._canvas, self._bounds = canvas, bounds
        self._occupied: list[Rect] = []
        self.placed: list[tuple[str, Rect]] = []

    def reserve(self, at: Point | FloatArray, radius: float) -> None:
        x, y = float(at[0]), float(at[1])
        self._occupied.append(Rect(x - radius, y - radius, x + radius, y + radius))

    def add(
        self,
        at: Point | FloatArray,
        text: str,
        color: Rgba,
        directions: Sequence[Point | FloatArray] = ALL_DIRECTIONS,
        *,
        gap: float = 7,
        bold: bool = False,
    ) -> bool:
        """Beside `at`, in the first of the directions `ways` that has room; returns False if none has."""
        size = 13 if bold else 12
        half_x, half_y = self._canvas.text_width(text, size, bold) / 2 + 3, size / 2 + 1.5
        at = float(at[0]), float(at[1])
        for way in directions:
            way_x, way_y = float(way[0]), float(way[1])
            length = math.hypot(way_x, way_y) or 1
            way_x, way_y = way_x / length, way_y / length
            reach = gap + abs(way_x) * half_x + abs(way_y) * half_y
            x, y = at[0] + way_x * reach, at[1] + way_y * reach
            rect = Rect(x - half_x, y - half_y, x + half_x, y + half_y)
            inside = self._bounds.contains(rect[:2]) and self._bounds.contains(rect[2:])
            if inside and not self._overlaps_any(rect):
                self._occupied.append(rect)
                self.placed.append((text, rect))
                self._canvas.box(rect, scale_alpha(BACKGROUND, 0.8 * color[3]), 4)
                self._canvas.text((x, y), text, size, color, align=0.5, bold=bold)
                return True
        return False

    def _overlaps_any(self, rect: Rect) -> bool:
        left, top, right, bottom = rect
        return any(
            left < east and west < right and top < south and north < bottom
            for west, north, east, south in self._occupied
        )
