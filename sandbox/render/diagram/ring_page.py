"""The diagram for a bend that has an angle: the level's line and its curve, from above."""

from __future__ import annotations

import numpy as np

from sandbox.render.canvas import Canvas, Rect, scale_alpha
from sandbox.render.diagram.colors import BAND_COLORS, CAMERA, CULLED
from sandbox.render.diagram.page import Page, format_bend_amount
from sandbox.render.diagram.ring_figure import RingFigure
from sandbox.render.diagram.ring_plan import STRETCH_DEPTH, RingGeometry
from sandbox.render.diagram.sheets import DiagramPlane
from sandbox.render.overlay import format_metres
from sandbox.state import FloatArray, Point, Triple, wrap

_LEGEND = {**BAND_COLORS, "in view": scale_alpha(CAMERA, 0.3), "culled": CULLED}
_HOVER_DISTANCE = 22  # points from a line


class RingPage(Page):
    def __init__(self, canvas: Canvas, plan: RingGeometry, pane: Rect, marker: Triple | None) -> None:
        super().__init__(canvas, plan.frame, pane, marker)
        self.geometry, body = plan, self._body
        # A line is π times as long as its circle is wide, so a narrow pane also needs a close-up.
        overview = body.width / np.pi + 44
        bent = np.abs(plan.bent["closed"] - plan.flat["line"]).max() > 0.1 * plan.half_length
        if bent and body.height > overview + 170:
            self.figures = [
                RingFigure(canvas, plan, body._replace(bottom=body.top + overview), overview=True, detailed=False),
                RingFigure(canvas, plan, body._replace(top=body.top + overview + 1), overview=False, detailed=True),
            ]
        else:
            self.figures = [RingFigure(canvas, plan, body, overview=True, detailed=True)]

    def draw(self) -> None:
        plan, bending = self.geometry, self.geometry.bending
        for figure in self.figures:
            figure.draw()
        angle = f" make {format_metres(plan.total_angle, 0)}°" if bending.amount else ""
        self._draw_heading(
            "From above",
            f"{bending.bend.name}: {format_metres(2 * plan.half_length)} m of level{angle}{format_bend_amount(bending.amount)}",
        )
        for figure in self.figures[1:]:
            self._draw_divider(figure.rect.top)
        near, here, far = plan.stretches
        self._draw_footer(
            here, f"×{near:.2f} at z = −{STRETCH_DEPTH:g} m,  ×{far:.2f} at z = {STRETCH_DEPTH:g} m", _LEGEND
        )

    def drag_plane_at(self, point: Point) -> DiagramPlane | None:
        """The line or the curve, whichever is nearer."""
        plan, figure = self.geometry, next((each for each in self.figures if each.rect.contains(point)), None)
        if figure is None:
            return None
        start = figure.from_page(point)
        on_curve = plan.flat_point_near(start)[1] < abs(start[1])

        def place_of(point: Point) -> FloatArray:
            at = figure.from_page(point)
            x, z = plan.unbend(at) if on_curve else at
            return np.array([x + plan.anchor, 0, z])

        return DiagramPlane((0, 2), place_of)

    def flat_point_at(self, point: Point) -> Triple | None:
        """The place in the level of the point on the line or the curve that is under the pointer."""
        plan = self.geometry
        for figure in self.figures:
            if figure.rect.contains(point):
                at = figure.from_page(point)
                on_line = float(np.clip(at[0], -plan.half_length, plan.half_length))
                x, miss = min(
                    plan.flat_point_near(at), (on_line, np.hypot(at[0] - on_line, at[1])), key=lambda each: each[1]
                )
                if miss < figure.points_to_metres(_HOVER_DISTANCE):
                    x, height = float(wrap(x + plan.anchor, plan.bending.period)), plan.frame.snapshot.player.at[1]
                    return x, plan.frame.level.layout.platform_top_at(x, height, default=height), 0.0
        return None
