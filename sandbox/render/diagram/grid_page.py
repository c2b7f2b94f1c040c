"""The diagram for any bend: a section of the level as it is bent, over the same or the plane of play, flat."""

from __future__ import annotations

import numpy as np

from sandbox.render.canvas import Canvas, Rect
from sandbox.render.diagram.colors import MUTED, SEAM
from sandbox.render.diagram.grid_figure import _CULLED_CELL, _DRAWN_CELL, _ZONE_COLOR, SHAPE_COLORS, GridFigure
from sandbox.render.diagram.page import Page, format_bend_amount
from sandbox.render.diagram.sections import Section, play_plane_section
from sandbox.render.diagram.shapes import ObjectShapes
from sandbox.render.diagram.sheets import DiagramPlane, anchored_plane
from sandbox.render.frame import Frame
from sandbox.render.overlay import format_metres
from sandbox.render.stretch import measure_stretch
from sandbox.state import Point, Triple

_LEGEND = {**SHAPE_COLORS, "drawn": _DRAWN_CELL, "culled": _CULLED_CELL}
_MIN_FLAT_HEIGHT = 110  # points of height
_SUBTITLE_HEIGHT = 16  # points


class GridPage(Page):
    def __init__(
        self, canvas: Canvas, frame: Frame, section: Section, shapes: ObjectShapes, pane: Rect, marker: Triple | None
    ) -> None:
        super().__init__(canvas, frame, pane, marker)
        self._frame, self.section, body, flat = frame, section, self._body, play_plane_section(frame, section)
        rects = [body] if section.unbent or frame.level.layout.terrain else _split_body(body, flat)
        self.figures = [
            GridFigure(canvas, frame, each, shapes, rect, bent=each is section)
            for each, rect in zip((section, flat), rects, strict=False)
        ]

    def draw(self) -> None:
        frame, layout = self._frame, self._frame.level.layout
        for figure in self.figures:
            figure.draw(self._marker)
        along = "xyz"[self.section.axes[0]]
        caption = f"{frame.bend_state.bend.name}: {format_metres(np.ptp(self.section.spans[0]), 0)} m along {along}"
        self._draw_heading(
            self.section.title,
            caption
            + format_bend_amount(frame.bend_state.amount)
            + "; the pale grid is flat" * (frame.bend_state.amount > 0 and not self.section.unbent),
        )
        for rect in (figure.rect for figure in self.figures[1:]):
            if rect.left == self._pane.left:
                self._draw_divider(rect.top - _SUBTITLE_HEIGHT)
            view = "from above: x and z" if layout.on_floor else "from the front: x"
            self._canvas.text((rect.left + 18, rect.top - 2), f"The flat level, {view} in metres", 12, MUTED)
        reading = measure_stretch(frame, self._marker)
        worst = reading.stretch[np.abs(np.log(np.maximum(reading.stretch, 1e-6))).argmax()]
        self._draw_footer(
            worst,
            f"at the {reading.label}:  {reading.text}",
            _LEGEND | ({"seam": SEAM} if layout.period else {}) | ({"zone": _ZONE_COLOR} if layout.zones else {}),
        )

    def drag_plane_at(self, point: Point) -> DiagramPlane | None:
        figure = next((each for each in self.figures if each.rect.contains(point)), None)
        return anchored_plane(self._frame.anchor, figure.axes, figure.flat_point_at) if figure else None

    def flat_point_at(self, point: Point) -> Triple | None:
        for figure in self.figures:
            if figure.rect.contains(point) and (found := figure.flat_point_at(point)) is not None:
                return self._frame.to_level_position(found)
        return None


def _split_body(body: Rect, flat: Section) -> list[Rect]:
    """Room for the bent figure, and beside or under it for the flat one if there is enough."""
    width, height = np.ptp(flat.bounds, axis=0).clip(1e-3)
    if body.width > max(1.3 * body.height, 600) and width < 2 * height:
        divide = body.centre[0] + 60
        return [body._replace(right=divide), body._replace(left=divide, top=body.top + _SUBTITLE_HEIGHT)]
    if body.height < 3 * _MIN_FLAT_HEIGHT:
        return [body]
    wanted = (body.width - 52) * height / width + 52 + _SUBTITLE_HEIGHT
    divide = body.bottom - min(max(wanted, _MIN_FLAT_HEIGHT), body.height / 2)
    return [body._replace(bottom=divide), body._replace(top=divide + _SUBTITLE_HEIGHT)]
