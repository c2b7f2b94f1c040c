"""An antialiased 2D canvas for lines, dots, boxes and text. Lengths are in points, from the top left."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from OpenGL import GL

from sandbox.render.gl.resources import Buffer, Framebuffer, RenderStats, ShaderProgram, VertexArray, blending
from sandbox.render.overlay.font import Font
from sandbox.util.types import FloatArray, Point
from sandbox.util.word_wrap import wrap_text

Rgba = tuple[float, float, float, float]
_ShapeRows = NDArray[np.float32]
Layers = dict[str, tuple[object, list[_ShapeRows]]]  # for `Canvas.retained`

_MAX_CACHED_SHAPES = 2000
_MAX_COORDINATE = 1e6  # points, for the sum of a shape's ends
_SMOOTH, _GLYPH, _QUAD = range(3)  # kinds of shape; canvas.vert explains the columns of a row


@lru_cache(maxsize=1024)
def rgba(color: str, alpha: float = 1.0) -> Rgba:
    """Convert "#rrggbb" and an alpha to four floats from 0 to 1."""
    red, green, blue = (value / 255 for value in bytes.fromhex(color[1:]))
    return red, green, blue, alpha


def scale_alpha(color: Rgba, factor: float) -> Rgba:
    return *color[:3], color[3] * factor


class Rect(NamedTuple):
    """An axis-aligned rectangle in points, with y downwards."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def contains(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def overlaps(self, other: Rect) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


class Canvas:
    """Collects shapes, and draws them at `flush` with one call for each clip rectangle."""

    def __init__(self) -> None:
        self.density = 1.0  # pixels per point
        self._font, self._buffer, self._vertex_array = Font(), Buffer(), VertexArray()
        self._vertex_array.add_attributes(self._buffer, [4, 4, 4, 4])
        self._index_buffer, self._index_capacity = Buffer(GL.GL_ELEMENT_ARRAY_BUFFER), 0
        self._rows: list[_ShapeRows] = []
        self._batches: list[tuple[Rect, list[_ShapeRows]]] = []
        self._shape_cache: dict[Hashable, _ShapeRows] = {}  # most labels are the same in every frame

    def clip_to(self, rect: Rect) -> None:
        """Start a batch of shapes that are clipped to `rect`."""
        self._rows = []
        self._batches.append((rect, self._rows))

    def retained(self, layers: Layers, name: str, key: object, draw: Callable[[], None]) -> None:
        """Add the shapes that `draw` adds, or added when last called with this name and key. They include no text."""
        if (layer := layers.get(name)) is None or layer[0] != key:
            first = len(self._rows)
            draw()
            layer = layers[name] = key, [np.concatenate(self._rows[first:])] if len(self._rows) > first else []
            del self._rows[first:]
        self._rows += layer[1]

    def segments(self, starts: Any, ends: Any, width: float, color: ArrayLike, *, square: bool = False) -> None:
        """Add line segments with round caps, or square ones that just meet the next. Those with a NaN are skipped."""
        half = width / 2
        self._add(starts, ends, (half, 0.75, 0, _SMOOTH) if square else (half, half, half, _SMOOTH), color)

    def strokes(
        self, starts: FloatArray, ends: FloatArray, widths: FloatArray, colors: ArrayLike, *, square: bool = False
    ) -> None:
        """Like `segments`, each with its own width and colour."""
        halves = widths.reshape(-1, 1) / 2
        shapes = halves * (1, 0, 0, 0) + (0, 0.75, 0, _SMOOTH) if square else halves * (1, 1, 1, 0) + (0, 0, 0, _SMOOTH)
        self._add(starts, ends, shapes, colors)

    def line(self, points: ArrayLike, width: float, color: ArrayLike) -> None:
        """Add polylines through points of shape (..., n, 2)."""
        points = np.asarray(points)
        self.segments(points[..., :-1, :], points[..., 1:, :], width, color)

    def dots(self, points: ArrayLike, radius: float, color: ArrayLike) -> None:
        self.segments(points, points, 2 * radius, color)

    def dot(self, point: Point | FloatArray, radius: float, color: Rgba) -> None:
        """Add one dot, in a third of the time that `dots` takes."""
        x, y = point
        self._rows.append(np.array([(x, y, x, y, radius, radius, radius, _SMOOTH, *color, 0, 0, 0, 0)], np.float32))

    def fan(self, apex: FloatArray, rim: FloatArray, color: Rgba) -> None:
        """Add a filled triangle fan. Its edges are not antialiased, so draw lines over them."""
        self._add(rim[:-1], rim[1:], (0, 0, 0, _QUAD), color, (*apex, *apex))

    def quads(self, corners: FloatArray, color: ArrayLike, *, antialiased: bool = False) -> None:
        """Add filled quads of shape (n, 4, 2), skipping those with a NaN. Only opaque ones can be antialiased."""
        corners = corners + 0 * corners.sum(1, keepdims=True)  # spread any NaN: `flush` checks only two corners
        self._add(corners[:, 0], corners[:, 1], (0, 0, 0, _QUAD), color, corners[:, (3, 2)].reshape(-1, 4))
        if antialiased:
            fills = self._rows.pop()
            self.segments(corners, np.roll(corners, 1, axis=1), 1 / self.density, np.repeat(fills[:, 8:12], 4, axis=0))
            self._rows[-1] = np.hstack([fills[:, None], self._rows[-1].reshape(-1, 4, 16)]).reshape(-1, 16)

    def box(self, rect: Rect, color: Rgba, corner_radius: float = 0) -> None:
        key = rect, color, corner_radius
        if key not in self._shape_cache:
            y, shape = rect.centre[1], (rect.height / 2, 0, corner_radius, _SMOOTH)
            self._shape_cache[key] = np.array([(rect.left, y, rect.right, y, *shape, *color, 0, 0, 0, 0)], np.float32)
        self._rows.append(self._shape_cache[key])

    def text_width(self, text: str, size: float, bold: bool = False) -> float:
        return self._font.layout_text(text, self._font_pixels(size), bold).width / self.density

    def fitted(self, text: str, size: float, width: float, bold: bool = False) -> str:
        """Return text that is at most `width` points wide, cut short with an ellipsis if it must be."""
        while len(text) > 1 and self.text_width(text, size, bold) > width:
            text = text.removesuffix("…")[:-1].rstrip(" ,;:") + "…"
        return text

    def wrapped(self, text: str, size: float, width: float) -> list[str]:
        """Break text into lines that are at most `width` points wide."""
        return wrap_text(text, width, lambda line: self.text_width(line, size))

    def text(
        self, position: Point, text: str, size: float, color: Rgba, *, align: float = 0, bold: bool = False
    ) -> float:
        """Add text, vertically centred on `position`, and return its width. `align` is 0 for left and 1 for right."""
        boxes, atlas_rects, width = self._font.layout_text(text, self._font_pixels(size), bold)
        x, y = round(position[0] * self.density - align * width), round((position[1] + 0.36 * size) * self.density)
        key = x, y, text, size, color, bold, self.density
        if key not in self._shape_cache:
            rows = self._shape_cache[key] = np.empty((len(boxes), 16), np.float32)
            rows[:, :5] = (boxes + np.array([x, y, x, y, 0])) / self.density
            rows[:, 5:12], rows[:, 12:] = (0, 0, _GLYPH, *color), atlas_rects
        self._rows.append(self._shape_cache[key])
        return width / self.density

    def flush(self, program: ShaderProgram, target: Framebuffer, stats: RenderStats) -> None:
        target.bind()
        self._batches = [batch for batch in self._batches if batch[1]]
        if not self._batches:
            return
        program.use({"u_size": target.size, "u_density": self.density})
        self._font.atlas.bind()
        self._vertex_array.bind()
        GL.glEnable(GL.GL_SCISSOR_TEST)
        with blending():
            for rect, parts in self._batches:
                self._draw_batch(rect, np.concatenate(parts), target, stats)
        GL.glDisable(GL.GL_SCISSOR_TEST)
        self._batches = []
        if self._font.trim_cache() or len(self._shape_cache) > _MAX_CACHED_SHAPES:
            self._shape_cache.clear()

    def free(self) -> None:
        for each in (self._font.atlas, self._buffer, self._index_buffer, self._vertex_array):
            each.free()

    def _add(self, starts: Any, ends: Any, shape: ArrayLike, color: ArrayLike, extra: ArrayLike = 0) -> None:
        starts, ends = np.asarray(starts).reshape(-1, 2), np.asarray(ends).reshape(-1, 2)
        rows = np.empty((len(starts), 16), np.float32)
        rows[:, :2], rows[:, 2:4], rows[:, 4:8], rows[:, 8:12], rows[:, 12:] = (starts, ends, shape, color, extra)
        self._rows.append(rows)

    def _draw_batch(self, rect: Rect, rows: _ShapeRows, target: Framebuffer, stats: RenderStats) -> None:
        if not np.abs(rows).max(initial=0) < _MAX_COORDINATE / 4:  # also true for NaN
            rows = rows[np.abs(rows[:, :4]).sum(1) < _MAX_COORDINATE]
        if len(rows):
            left, top, right, bottom = (round(side * self.density) for side in rect)
            GL.glScissor(target.left + left, target.size[1] - bottom, max(right - left, 0), max(bottom - top, 0))
            self._upload(rows)
            GL.glDrawElements(GL.GL_TRIANGLES, 6 * len(rows), GL.GL_UNSIGNED_INT, None)
            stats.add_draw_call(2 * len(rows))

    def _upload(self, rows: _ShapeRows) -> None:
        # As vertices, not instances: the software renderer takes a microsecond or two for each instance.
        self._buffer.upload(np.repeat(rows, 4, axis=0))
        if len(rows) > self._index_capacity:
            self._index_capacity = 2 * len(rows)
            self._index_buffer.upload(
                (np.arange(self._index_capacity)[:, None] * 4 + (0, 1, 2, 2, 1, 3)).astype(np.uint32)
            )

    def _font_pixels(self, size: float) -> int:
        return max(1, round(size * self.density))
