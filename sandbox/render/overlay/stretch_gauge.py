"""The read-out of how much a bend stretches things at one place, and the heat map's key."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sandbox.render.frame import Frame
from sandbox.render.overlay.canvas import Canvas, Rect, rgba
from sandbox.render.passes.lighting import HEAT_COLORS
from sandbox.util.types import FloatArray, Triple

_WIDTH, _HEIGHT, _MARGIN = 252, 76, 14  # points
_STEPS = 44  # of the key's colours
LEGEND_BOTTOM = _MARGIN + _HEIGHT


class StretchReading(NamedTuple):
    label: str
    stretch: FloatArray  # drawn metres for each flat metre, along x, y and z

    @property
    def text(self) -> str:
        return "   ".join(f"{name} ×{value:.2f}" for name, value in zip("xyz", self.stretch, strict=True))


def measure_stretch(frame: Frame, marker: Triple | None) -> StretchReading:
    point = marker or frame.follow_point
    stretch = frame.bend_state.axes_at(frame.bend_state.relative_to_anchor(point, frame.anchor)).stretch
    return StretchReading("pointer" if marker else "player", stretch)


def draw_heat_legend(canvas: Canvas, pane: Rect, reading: StretchReading) -> None:
    card = Rect(pane.right - _WIDTH - _MARGIN, _MARGIN, pane.right - _MARGIN, LEGEND_BOTTOM)
    left, right, white = card.left + 12, card.right - 12, rgba("#ffffff")
    canvas.box(card, rgba("#27324a", 0.8), 10)
    canvas.text((left, card.top + 16), f"At the {reading.label}:  {reading.text}", 12, white)
    stops = np.column_stack([np.linspace(left, right, _STEPS + 1), np.full(_STEPS + 1, card.top + 38)])
    shares = np.linspace(0, 2, _STEPS)
    colors = np.column_stack(
        [np.interp(shares, range(3), channel) for channel in zip(*map(rgba, HEAT_COLORS), strict=True)]
    )
    canvas.segments(stops[:-1], stops[1:], 12, colors, square=True)
    for share, text in ((0, "×0.5 squeezed"), (0.5, "×1"), (1, "stretched ×2")):
        canvas.text((left + share * (right - left), card.top + 58), text, 12, white, align=share)
