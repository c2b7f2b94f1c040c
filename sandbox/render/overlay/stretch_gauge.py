"""The stretch read-out, and the legend of the stretch heat map."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sandbox.render.frame import Frame
from sandbox.render.overlay.canvas import Canvas, Rect, rgba
from sandbox.util.types import FloatArray, Triple

HEAT_COLORS = ("#1f66d0", "#f1efe8", "#d62f20")  # for a stretch of 0.5, 1 and 2

_WIDTH, _HEIGHT, _MARGIN = 252, 76, 14  # points
_STEPS = 44  # in the legend's colour ramp
LEGEND_BOTTOM = _MARGIN + _HEIGHT


class StretchReading(NamedTuple):
    """How much the bend stretches space at one point."""

    label: str  # where it was measured
    stretch: FloatArray  # bent metres per flat metre, along x, y and z

    @property
    def text(self) -> str:
        return "   ".join(f"{name} ×{value:.2f}" for name, value in zip("xyz", self.stretch, strict=True))


def measure_stretch(frame: Frame, marker: Triple | None) -> StretchReading:
    """Measure the stretch at the hover marker, or else at the player."""
    point = marker or frame.follow_point
    stretch = frame.bend_state.axes_at(frame.bend_state.relative_to_anchor(point, frame.anchor)).stretch
    return StretchReading("pointer" if marker else "player", stretch)


def draw_heat_legend(canvas: Canvas, pane: Rect, reading: StretchReading) -> None:
    card = Rect(pane.right - _WIDTH - _MARGIN, _MARGIN, pane.right - _MARGIN, LEGEND_BOTTOM)
    left, right, white = card.left + 12, card.right - 12, rgba("#ffffff")
    canvas.box(card, rgba("#27324a", 0.8), 10)
    canvas.text((left, card.top + 16), f"At the {reading.label}:  {reading.text}", 12, white)
    stops = np.column_stack([np.linspace(left, right, _STEPS + 1), np.full(_STEPS + 1, card.top + 38)])
    ramp = np.linspace(0, 2, _STEPS)
    colors = np.column_stack(
        [np.interp(ramp, range(3), channel) for channel in zip(*map(rgba, HEAT_COLORS), strict=True)]
    )
    canvas.segments(stops[:-1], stops[1:], 12, colors, square=True)
    for fraction, text in ((0, "×0.5 squeezed"), (0.5, "×1"), (1, "stretched ×2")):
        canvas.text((left + fraction * (right - left), card.top + 58), text, 12, white, align=fraction)
