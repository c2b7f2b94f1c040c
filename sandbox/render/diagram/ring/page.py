"""The diagram page for a bend with a turn angle, such as a ring: the flat line and the bent curve, from above."""

from __future__ import annotations

from functools import partial

import numpy as np

from sandbox.render.diagram.colors import BAND_COLORS, CAMERA, CULLED
from sandbox.render.diagram.page import DiagramPlane, Page, format_bend_amount
from sandbox.render.diagram.ring.curves import STRETCH_DEPTH
from sandbox.render.diagram.ring.figure import RingFigure
from sandbox.render.diagram.ring.geometry import RingGeometry
from sandbox.render.overlay.canvas import Canvas, Rect, scale_alpha
from sandbox.render.overlay.scene_overlay import format_metres
from sandbox.util.caching import Memo
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Point, Triple

_LEGEND = {**BAND_COLORS, "in view": scale_alpha(CAMERA, 0.3), "culled": CULLED}
_HOVER_DISTANCE = 22  # points from a line
_MIN_CLOSE_UP_HEIGHT = 170  # points
_OPEN_CLOSE_UP_HEIGHT = 330  # points; with less, an open level's page does without the overview, since it has a map


class RingPage(Page):
    """The page for a ring: one figure, or in a narrow pane an overview and a close-up."""

    def __init__(
        self, canvas: Canvas, geometry: RingGeometry, pane: Rect, marker: Triple | None, figures: Memo[list[RingFigure]]
    ) -> None:
        """`figures` keeps the last frame's, whose fixed shapes serve until the diagram's anchor or its size changes."""
        super().__init__(canvas, geometry.frame, pane, marker, _LEGEND)
        self.geometry, bend_state = geometry, geometry.bend_state
        follows_player = not bend_state.period and bend_state.amount < 1  # see `RingFigure._fit`
        key = geometry.fixed, self._body, bool(self.world), canvas.density, follows_player and geometry.player_x
        self.figures = figures.get(key, self._lay_out)

    def _lay_out(self) -> list[RingFigure]:
        canvas, geometry, body = self._canvas, self.geometry, self._body
        # A line is π times as long as its circle is wide, so a narrow pane also needs a close-up.
        overview_height = body.width / np.pi + 44
        bent = geometry.fixed.is_bent
        figure = partial(RingFigure, canvas, geometry)
        if (
            bent
            and self.world
            and body.height < overview_height + _OPEN_CLOSE_UP_HEIGHT
            and body.width < 2.4 * body.height
        ):
            return [figure(body, overview=False, detailed=True, alone=True)]
        if bent and body.height > overview_height + _MIN_CLOSE_UP_HEIGHT:
            spare = max(
                body.height - overview_height - (body.width + 40), 0
            )  # when the close-up is as wide as it can be
            divider = body.top + overview_height + spare / 2
            return [
                figure(body._replace(bottom=divider), overview=True, detailed=False),
                figure(body._replace(top=divider + 1), overview=False, detailed=True),
            ]
        return [figure(body, overview=True, detailed=True)]

    def draw(self) -> None:
        geometry, bend_state = self.geometry, self.geometry.bend_state
        for figure in self.figures:
            figure.draw(geometry)
        angle = f" make {format_metres(geometry.fixed.total_angle, 0)}°" if bend_state.amount else ""
        length = format_metres(2 * geometry.half_length)
        caption = f"{bend_state.bend.name}: {length} m of level{angle}{format_bend_amount(bend_state.amount)}"
        self._draw_heading("From above", caption)
        for figure in self.figures[1:]:
            self._draw_divider(figure.rect.top)
        near, here, far = geometry.stretches
        self._draw_footer(here, f"×{near:.2f} at z = −{STRETCH_DEPTH:g} m,  ×{far:.2f} at z = {STRETCH_DEPTH:g} m")

    def drag_plane_at(self, point: Point) -> DiagramPlane | None:
        """Return the plane in which a drag from this page point moves: along the line or the curve, if nearer."""
        geometry, figure = self.geometry, next((each for each in self.figures if each.rect.contains(point)), None)
        if figure is None:
            return None
        start = figure.from_page(point)
        on_curve = geometry.flat_point_near(start)[1] < abs(start[1])

        def to_level(point: Point) -> FloatArray:
            position = figure.from_page(point)
            x, z = geometry.unbend(position) if on_curve else position
            return np.array([x + geometry.anchor, 0, z])

        return DiagramPlane((0, 2), to_level)

    def flat_point_at(self, point: Point) -> Triple | None:
        """Return the level position under a page point that is near the line or the curve."""
        geometry = self.geometry
        for figure in self.figures:
            if figure.rect.contains(point):
                position = figure.from_page(point)
                on_line = float(np.clip(position[0], -geometry.half_length, geometry.half_length))
                x, error = min(
                    geometry.flat_point_near(position),
                    (on_line, np.hypot(position[0] - on_line, position[1])),
                    key=lambda each: each[1],
                )
                if error < figure.points_to_metres(_HOVER_DISTANCE):
                    x, height = (
                        float(wrap(x + geometry.anchor, geometry.bend_state.period)),
                        geometry.frame.snapshot.player.at[1],
                    )
                    return x, geometry.frame.level.layout.platform_top_at(x, height, default=height), 0.0
        return None
