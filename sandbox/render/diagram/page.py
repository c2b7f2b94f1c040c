"""The diagram's pane: its heading, one or two figures, the stretch and the key."""

from __future__ import annotations

import numpy as np

from sandbox.render.canvas import Canvas, Rect, faded, ink
from sandbox.render.diagram.figure import BAND_COLORS, CULLED, FAINT, INK, SIGHT, SOFT, Figure
from sandbox.render.diagram.plan import STRETCH_DEPTH, Plan
from sandbox.render.overlay import HOVER, metres
from sandbox.state import Point, wrapped

_EDGE = 18  # points
_HEADING, _FOOTER = 62, 88
_KEY = {**BAND_COLORS, "in view": faded(SIGHT, 0.3), "culled": CULLED}
_HOVER_REACH = 22  # points from a line


class Page:
    def __init__(self, canvas: Canvas, plan: Plan, pane: Rect, marker: tuple[float, float, float] | None) -> None:
        self._canvas, self.plan, self._pane, self._marker = canvas, plan, pane, marker
        self._roomy = pane.height > 520 and pane.width > 280
        top, bottom = (_HEADING, pane.bottom - _FOOTER) if self._roomy else (30, pane.bottom)
        body = Rect(pane.left, top, pane.right, bottom)
        # A line is π times as long as its circle is wide, so a narrow pane also needs a close-up.
        overview = body.width / np.pi + 44
        bent = np.abs(plan.bent["closed"] - plan.flat["line"]).max() > 0.1 * plan.reach
        if bent and body.height > overview + 170:
            self.figures = [
                Figure(canvas, plan, body._replace(bottom=top + overview), whole=True, detailed=False),
                Figure(canvas, plan, body._replace(top=top + overview + 1), whole=False, detailed=True),
            ]
        else:
            self.figures = [Figure(canvas, plan, body, whole=True, detailed=True)]

    def draw(self) -> None:
        for figure in self.figures:
            figure.draw()
        canvas, pane = self._canvas, self._pane
        canvas.within(pane)
        left = pane.left + _EDGE
        canvas.text((left, 24 if self._roomy else 16), "From above", 17, INK, bold=True)
        for figure in self.figures[1:]:
            self._rule(figure.rect.top)
        if self._roomy:
            self._caption(left)
            self._rule(pane.bottom - _FOOTER)
            self._stretch(left, pane.bottom - _FOOTER + 20)
            self._key(left, pane.bottom - _FOOTER + 46)

    def flat_x_at(self, point: Point) -> float | None:
        """The x in the level of the point on the line or the curve that is under the pointer."""
        plan = self.plan
        for figure in self.figures:
            if figure.rect.holds(point):
                at = figure.to_plan(point)
                on_line = float(np.clip(at[0], -plan.reach, plan.reach))
                x, miss = min(
                    plan.flat_point_near(at), (on_line, np.hypot(at[0] - on_line, at[1])), key=lambda each: each[1]
                )
                if miss < figure.points_to_metres(_HOVER_REACH):
                    return float(wrapped(x + plan.anchor, plan.bending.period))
        return None

    def _rule(self, y: float) -> None:
        y = round(y) + 0.5
        self._canvas.line([(self._pane.left + _EDGE, y), (self._pane.right - _EDGE, y)], 1, faded(FAINT, 0.6))

    def _caption(self, left: float) -> None:
        bending, reach = self.plan.bending, self.plan.reach
        name = bending.bend.name
        if self._marker:
            x, y, z = (metres(value, 2) for value in self._marker)
            self._canvas.text((left, 45), f"Pointer at x = {x}, y = {y}, z = {z} m", 12, HOVER)
            return
        text = f"{name}: {metres(2 * reach)} m of level"
        if bending.amount and "turn_angle" in bending.bend.functions:
            text += f" make {metres(self.plan.whole_angle, 0)}°"
        if bending.amount < 1:
            text += f", {bending.amount:.0%} bent" if bending.amount else ", unrolled flat"
        self._canvas.text((left, 45), text, 12, SOFT)

    def _stretch(self, left: float, y: float) -> None:
        canvas, plan = self._canvas, self.plan
        near, here, far = plan.stretches
        color = INK if abs(here - 1) < 0.05 else ink("#c0392f")
        left += canvas.text((left, y), f"Stretch ×{here:.2f}", 13, color, bold=True) + 10
        rest = f"×{near:.2f} at z = −{STRETCH_DEPTH:g} m,  ×{far:.2f} at z = {STRETCH_DEPTH:g} m"
        if left + canvas.text_width(rest, 12) < self._pane.right - 6:
            canvas.text((left, y), rest, 12, SOFT)

    def _key(self, left: float, y: float) -> None:
        canvas, x = self._canvas, left
        for name, color in _KEY.items():
            width = 16 + canvas.text_width(name, 12)
            if x + width > self._pane.right - 6:
                x, y = left, y + 20
            canvas.box(Rect(x, y - 5, x + 11, y + 5), color, 2)
            canvas.text((x + 16, y), name, 12, SOFT)
            x += width + 9
