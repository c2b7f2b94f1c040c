"""Label placement for the diagram's figures."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sandbox.render.diagram.colors import BACKGROUND
from sandbox.render.overlay.canvas import Canvas, Rect, Rgba, scale_alpha
from sandbox.util.types import FloatArray, Point

ALL_DIRECTIONS: tuple[Point, ...] = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))


class LabelPlacer:
    """Draws labels without overlaps. It is greedy, so add the most important ones first."""

    def __init__(self, canvas: Canvas, bounds: Rect) -> None:
        self._canvas, self._bounds = canvas, bounds
        self._occupied: list[Rect] = []
        self.placed: list[tuple[str, Rect]] = []

    def reserve(self, position: Point | FloatArray, radius: float) -> None:
        """Keep labels out of a square about `position`."""
        x, y = float(position[0]), float(position[1])
        self._occupied.append(Rect(x - radius, y - radius, x + radius, y + radius))

    def add(
        self,
        position: Point | FloatArray,
        text: str,
        color: Rgba,
        directions: Sequence[Point | FloatArray] = ALL_DIRECTIONS,
        *,
        gap: float = 7,
        bold: bool = False,
    ) -> bool:
        """Draw a label beside `position`, in the first of `directions` that has room. Returns False if none has."""
        size = 13 if bold else 12
        half_x, half_y = self._canvas.text_width(text, size, bold) / 2 + 3, size / 2 + 1.5
        position = float(position[0]), float(position[1])
        for direction in directions:
            dx, dy = float(direction[0]), float(direction[1])
            length = math.hypot(dx, dy) or 1
            dx, dy = dx / length, dy / length
            distance = gap + abs(dx) * half_x + abs(dy) * half_y
            x, y = position[0] + dx * distance, position[1] + dy * distance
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
