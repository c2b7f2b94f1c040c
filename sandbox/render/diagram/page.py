"""What every diagram's pane has: a heading, rules, a footer with the key, and on an open level its blocks."""

from __future__ import annotations

from collections.abc import Mapping

from sandbox.render.canvas import Canvas, Ink, Rect, faded, ink
from sandbox.render.diagram.colors import FAINT, INK, SOFT
from sandbox.render.diagram.world_figure import AHEAD, FIELD, WorldFigure
from sandbox.render.frame import Frame
from sandbox.render.overlay import HOVER, metres
from sandbox.state import Triple

_EDGE = 18  # points
_HEADING, _FOOTER, _STRIP, _LEAST_BODY = 62, 88, 116, 220


class Page:
    def __init__(self, canvas: Canvas, frame: Frame, pane: Rect, marker: Triple | None) -> None:
        self._canvas, self._pane, self._marker = canvas, pane, marker
        self._roomy = pane.height > 520 and pane.width > 280
        top, bottom = (_HEADING, pane.bottom - _FOOTER) if self._roomy else (30, pane.bottom)
        self._body, self._left = Rect(pane.left, top, pane.right, bottom), pane.left + _EDGE
        self.world: WorldFigure | None = None
        self._world_key: dict[str, Ink] = {}
        if (world := frame.open_world) and self._body.height > _LEAST_BODY:
            terrain, on_floor = frame.level.layout.terrain, frame.level.layout.on_floor
            divide = bottom - (
                self._body.height * 0.5 if on_floor and terrain else min(_STRIP, self._body.height * 0.4)
            )
            self.world = WorldFigure(canvas, frame, world, self._body._replace(top=divide))
            self._world_key = ({"made ahead": AHEAD} if terrain else {}) | (
                {"field": FIELD} if terrain and terrain.city else {}
            )
            self._body = self._body._replace(bottom=divide)
        self._foot = bottom

    def _heading(self, title: str, caption: str) -> None:
        if self.world:
            self.world.draw()
        self._canvas.within(self._pane)
        if self.world:
            self._rule(self._body.bottom)
        self._canvas.text((self._left, 24 if self._roomy else 16), title, 17, INK, bold=True)
        if self._roomy and self._marker:
            x, y, z = (metres(value, 2) for value in self._marker)
            self._canvas.text((self._left, 45), f"Pointer at x = {x}, y = {y}, z = {z} m", 12, HOVER)
        elif self._roomy:
            self._canvas.text((self._left, 45), caption, 12, SOFT)

    def _rule(self, y: float) -> None:
        y = round(y) + 0.5
        self._canvas.line([(self._left, y), (self._pane.right - _EDGE, y)], 1, faded(FAINT, 0.6))

    def _footer(self, stretch: float, detail: str, key: Mapping[str, Ink]) -> None:
        if not self._roomy:
            return
        canvas, x, y, right = self._canvas, self._left, self._foot, self._pane.right - 6
        self._rule(y)
        color = INK if abs(stretch - 1) < 0.05 else ink("#c0392f")
        after = x + canvas.text((x, y + 20), f"Stretch ×{stretch:.2f}", 13, color, bold=True) + 10
        if after + canvas.text_width(detail, 12) < right:
            canvas.text((after, y + 20), detail, 12, SOFT)
        self._key(key)

    def _key(self, key: Mapping[str, Ink]) -> None:
        canvas, x, y, right = self._canvas, self._left, self._foot + 46, self._pane.right - 6
        for name, color in {**key, **self._world_key}.items():
            width = 16 + canvas.text_width(name, 12)
            if x + width > right:
                x, y = self._left, y + 20
            canvas.box(Rect(x, y - 5, x + 11, y + 5), color, 2)
            canvas.text((x + 16, y), name, 12, SOFT)
            x += width + 9


def how_bent(amount: float) -> str:
    """The end of a caption."""
    return "" if amount == 1 else f", {amount:.0%} bent" if amount else ", unrolled flat"
