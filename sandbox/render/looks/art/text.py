"""Lays out and rasterises the text pieces of art layers."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from sandbox.level.assets.images import Bitmap
from sandbox.level.objects.art import ArtText
from sandbox.render.geometry.faces import UNIT_SQUARE
from sandbox.render.geometry.glyphs import font_face, text_length, text_runs
from sandbox.util.types import FloatArray
from sandbox.util.word_wrap import wrap_text

_EM = 64  # pixels, at which text is laid out, and rasterised unless that would be too large
_MARGIN = 8  # pixels round the lines, for glyphs that overhang
_MAX_SIDE = 2048  # pixels
_MAX_PIXELS_PER_CHARACTER = 2 * _EM**2  # so that a few words in a large box take little of the atlas


def text_bitmap(piece: ArtText) -> tuple[Bitmap, FloatArray]:
    """Rasterise a piece. Also returns the bitmap's corners, as fractions of the piece's size from its centre.

    The bitmap covers the piece if that has a background. Otherwise it covers the lines, even where they overflow.
    """
    size = np.multiply(piece.size, _EM / piece.font_size)
    lines, boxes = _lay_out(piece, size)
    low, high = boxes[:, :2].min(0) - _MARGIN, boxes[:, 2:].max(0) + _MARGIN
    low, high = (np.zeros(2), size) if piece.background else (low, high)
    budget = _MAX_PIXELS_PER_CHARACTER * len(piece.text)
    scale = min(1, _MAX_SIDE / (high - low).max(), math.sqrt(budget / (high - low).prod()))
    width, height = np.ceil((high - low) * scale).clip(1).astype(int).tolist()
    coverage = Image.new("L", (width, height))
    if em := int(_EM * scale):
        for line, box in zip(lines, boxes, strict=True):
            x, y = ((box[:2] + box[2:]) / 2 - low) * scale
            _draw_centred(ImageDraw.Draw(coverage), x, y, line, em, piece.bold)
    image = Image.new("RGBA", coverage.size, piece.background or f"{piece.color}00")
    image.paste(piece.color, mask=coverage)
    (left, top), (right, bottom) = (low / size).tolist(), (high / size).tolist()
    corners = UNIT_SQUARE * (right - left, bottom - top) + (left - 0.5, 0.5 - bottom)
    return Bitmap(np.asarray(image), pixelated=True), corners


def _draw_centred(draw: ImageDraw.ImageDraw, x: float, y: float, line: str, em: int, bold: bool) -> None:
    """Draw a line round a point in pixels, with every font on the baseline of the main one."""
    left, (ascent, descent) = x - text_length(line, em, bold) / 2, font_face(em, bold).getmetrics()
    for run, face in text_runs(line, em, bold):
        width, (own_ascent, own_descent) = face.getlength(run), face.getmetrics()
        drop = (ascent - descent - own_ascent + own_descent) / 2
        draw.text((left + width / 2, y + drop), run, 255, face, anchor="mm")
        left += width


def _lay_out(piece: ArtText, size: FloatArray) -> tuple[list[str], FloatArray]:
    """Return the lines, and the left, top, right and bottom of each, in pixels from the piece's top left."""
    face = font_face(_EM, piece.bold)
    lines = piece.text.expandtabs(4).splitlines() or [""]
    lines = [part for line in lines for part in _wrap(line, size[0], piece.bold)] if piece.wrap else lines
    widths, pitch = np.array([text_length(line, _EM, piece.bold) for line in lines]), sum(face.getmetrics())
    lefts = (size[0] - widths) * piece.align[0]
    tops = (size[1] - pitch * len(lines)) * piece.align[1] + pitch * np.arange(len(lines))
    return lines, np.column_stack([lefts, tops, lefts + widths, tops + pitch])


def _wrap(paragraph: str, width: float, bold: bool) -> list[str]:
    return wrap_text(paragraph.rstrip(), width, partial(text_length, size=_EM, bold=bold))
