"""The diagram for a bend that has an angle: the level's line and its curve, from above."""

from __future__ import annotations

import numpy as np

from sandbox.render.canvas import Canvas, Rect, faded
from sandbox.render.diagram.colors import BAND_COLORS, CULLED, SIGHT
from sandbox.render.diagram.page import Page, how_bent
from sandbox.render.diagram.ring_figure import RingFigure
from sandbox.render.diagram.ring_plan import STRETCH_DEPTH, RingPlan
from sandbox.render.diagram.sheets import Sheet
from sandbox.render.overlay import metres
from sandbox.state import Floats, Point, Triple, wrapped

_KEY = {**BAND_COLORS, "in view": faded(SIGHT, 0.3), "culled": CULLED}
_HOVER_REACH = 22  # points from a line


class RingPage(Page):
    def __init__(self, canvas: Canvas, plan: RingPlan, pane: Rect, marker: Triple | None) -> None:
        super().__init__(canvas, plan.frame, pane, marker)
        self.plan, body = plan, self._body
        # A line is π times as long as its circle is wide, so a narrow pane also needs a close-up.
        overview = body.width / np.pi + 44
        bent = np.abs(plan.bent["closed"] - plan.flat["line"]).max() > 0.1 * plan.reach
        if bent and body.height > overview + 170:
            self.figures = [
                RingFigure(canvas, plan, body._replace(bottom=body.top + overview), whole=True, detailed=False),
                RingFigure(canvas, plan, body._replace(top=body.top + overview + 1), whole=False, detailed=True),
            ]
        else:
            self.figures = [RingFigure(canvas, plan, body, whole=True, detailed=True)]

    def draw(self) -> None:
        plan, bending = self.plan, self.plan.bending
        for figure in self.figures:
            figure.draw()
        angle = f" make {metres(plan.whole_angle, 0)}°" if bending.amount else ""
        self._heading(
            "From above", f"{bending.bend.name}: {metres(2 * plan.reach)} m of level{angle}{how_bent(bending.amount)}"
        )
        for figure in self.figures[1:]:
            self._rule(figure.rect.top)
        near, here, far = plan.stretches
        self._footer(here, f"×{near:.2f} at z = −{STRETCH_DEPTH:g} m,  ×{far:.2f} at z = {STRETCH_DEPTH:g} m", _KEY)

    def sheet_at(self, point: Point) -> Sheet | None:
        """The line or the curve, whichever is nearer."""
        plan, figure = self.plan, next((each for each in self.figures if each.rect.holds(point)), None)
        if figure is None:
            return None
        start = figure.to_plan(point)
        on_curve = plan.flat_point_near(start)[1] < abs(start[1])

        def place_of(point: Point) -> Floats:
            at = figure.to_plan(point)
            x, z = plan.unbent(at) if on_curve else at
            return np.array([x + plan.anchor, 0, z])

        return Sheet((0, 2), place_of)

    def flat_point_at(self, point: Point) -> Triple | None:
        """The place in the level of the point on the line or the curve that is under the pointer."""
        plan = self.plan
        for figure in self.figures:
            if figure.rect.holds(point):
                at = figure.to_plan(point)
                on_line = float(np.clip(at[0], -plan.reach, plan.reach))
                x, miss = min(
                    plan.flat_point_near(at), (on_line, np.hypot(at[0] - on_line, at[1])), key=lambda each: each[1]
                )
                if miss < figure.points_to_metres(_HOVER_REACH):
                    x, height = float(wrapped(x + plan.anchor, plan.bending.period)), plan.frame.snapshot.player.at[1]
                    return x, plan.frame.level.layout.top_at(x, height, otherwise=height), 0.0
        return None
