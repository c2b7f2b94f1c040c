"""The diagram for any bend: a section of the level as it is bent, over the same or the plane of play, flat."""

from __future__ import annotations

import numpy as np

from sandbox.render.canvas import Canvas, Rect
from sandbox.render.diagram.colors import SEAM, SOFT
from sandbox.render.diagram.grid_figure import IN_VIEW, LEFT_OUT, SHAPE_COLORS, ZONE_COLOR, GridFigure
from sandbox.render.diagram.page import Page, how_bent
from sandbox.render.diagram.sections import Section, plane_of_play
from sandbox.render.diagram.shapes import Shapes
from sandbox.render.diagram.sheets import Sheet, about_anchor
from sandbox.render.frame import Frame
from sandbox.render.overlay import metres
from sandbox.render.stretch import gauge
from sandbox.state import Point, Triple

_KEY = {**SHAPE_COLORS, "drawn": IN_VIEW, "culled": LEFT_OUT}
_LEAST_FLAT = 110  # points of height
_SUBTITLE = 16  # points


class GridPage(Page):
    def __init__(
        self, canvas: Canvas, frame: Frame, section: Section, shapes: Shapes, pane: Rect, marker: Triple | None
    ) -> None:
        super().__init__(canvas, frame, pane, marker)
        self._frame, self.section, body, flat = frame, section, self._body, plane_of_play(frame, section)
        rects = [body] if section.still or frame.level.layout.terrain else _divided(body, flat)
        self.figures = [
            GridFigure(canvas, frame, each, shapes, rect, bent=each is section)
            for each, rect in zip((section, flat), rects, strict=False)
        ]

    def draw(self) -> None:
        frame, layout = self._frame, self._frame.level.layout
        for figure in self.figures:
            figure.draw(self._marker)
        along = "xyz"[self.section.axes[0]]
        caption = f"{frame.bending.bend.name}: {metres(np.ptp(self.section.spans[0]), 0)} m along {along}"
        self._heading(
            self.section.title,
            caption
            + how_bent(frame.bending.amount)
            + "; the pale grid is flat" * (frame.bending.amount > 0 and not self.section.still),
        )
        for rect in (figure.rect for figure in self.figures[1:]):
            if rect.left == self._pane.left:
                self._rule(rect.top - _SUBTITLE)
            view = "from above: x and z" if layout.on_floor else "from the front: x"
            self._canvas.text((rect.left + 18, rect.top - 2), f"The flat level, {view} in metres", 12, SOFT)
        reading = gauge(frame, self._marker)
        worst = reading.stretch[np.abs(np.log(np.maximum(reading.stretch, 1e-6))).argmax()]
        self._footer(
            worst,
            f"at the {reading.where}:  {reading.text}",
            _KEY | ({"seam": SEAM} if layout.period else {}) | ({"zone": ZONE_COLOR} if layout.zones else {}),
        )

    def sheet_at(self, point: Point) -> Sheet | None:
        figure = next((each for each in self.figures if each.rect.holds(point)), None)
        return about_anchor(self._frame.anchor, figure.axes, figure.flat_point_at) if figure else None

    def flat_point_at(self, point: Point) -> Triple | None:
        for figure in self.figures:
            if figure.rect.holds(point) and (found := figure.flat_point_at(point)) is not None:
                return self._frame.in_level(found)
        return None


def _divided(body: Rect, flat: Section) -> list[Rect]:
    """Room for the bent figure, and beside or under it for the flat one if there is enough."""
    width, height = np.ptp(flat.bounds, axis=0).clip(1e-3)
    if body.width > max(1.3 * body.height, 600) and width < 2 * height:
        divide = body.centre[0] + 60
        return [body._replace(right=divide), body._replace(left=divide, top=body.top + _SUBTITLE)]
    if body.height < 3 * _LEAST_FLAT:
        return [body]
    wanted = (body.width - 52) * height / width + 52 + _SUBTITLE
    divide = body.bottom - min(max(wanted, _LEAST_FLAT), body.height / 2)
    return [body._replace(bottom=divide), body._replace(top=divide + _SUBTITLE)]
