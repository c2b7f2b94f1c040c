"""The diagram for a curved space: its map, and a few figures about where the viewer is."""

from __future__ import annotations

import math

from sandbox.level.space import CurvedSpace
from sandbox.render.canvas import Canvas, Rect, scale_alpha
from sandbox.render.diagram.colors import CAMERA, DARK, MUTED, PLAYER
from sandbox.render.diagram.grid_figure import SHAPE_COLORS
from sandbox.render.diagram.map_figure import _PATH, MapFigure
from sandbox.render.diagram.page import Page, format_bend_amount
from sandbox.render.diagram.shapes import ObjectShapes
from sandbox.render.diagram.sheets import DiagramPlane, anchored_plane
from sandbox.render.frame import Frame
from sandbox.render.overlay import format_metres
from sandbox.state import Point, Triple

_NOTES_HEIGHT = 66  # points under the map
_EXAMPLE_RADIUS = 20.0  # m, the radius of the circle that is compared with a flat one


class MapPage(Page):
    def __init__(
        self, canvas: Canvas, frame: Frame, space: CurvedSpace, shapes: ObjectShapes, pane: Rect, marker: Triple | None
    ) -> None:
        super().__init__(canvas, frame, pane, marker)
        self._frame, self._space = frame, space
        self.figures = [
            MapFigure(
                canvas,
                frame,
                space,
                shapes,
                self._body._replace(bottom=self._body.bottom - _NOTES_HEIGHT * self._is_large),
            )
        ]

    @property
    def title(self) -> str:
        return (
            "The globe" if self._space.sign > 0 else "The Klein disk" if self.figures[0].klein else "The Poincaré disk"
        )

    def draw(self) -> None:
        frame, bending = self._frame, self._frame.bend_state
        self.figures[0].draw(self._marker)
        tiled = frame.environment.tiling_placement
        plane = "ground" if frame.explorer_view or frame.level.layout.on_floor else "plane of play"
        tiles = f", tiled {{{tiled.tiling.p}, {tiled.tiling.q}}}" if tiled and frame.level.params.tiling.show else ""
        self._draw_heading(self.title, f"{bending.bend.name}: the {plane}{tiles}{format_bend_amount(bending.amount)}")
        if self._is_large:
            for row, text in enumerate(self._notes() if bending.amount else ()):
                size = min(12, int(12 * (self._pane.right - self._left - 6) / self._canvas.text_width(text, 12)))
                self._canvas.text((self._left, self._body.bottom - _NOTES_HEIGHT + 10 + 19 * row), text, size, MUTED)
            self._draw_divider(self._footer_top)
            self._canvas.text((self._left, self._footer_top + 20), self.position_text(), 13, DARK, bold=True)
            walker = {"explorer": CAMERA, "path": _PATH} if frame.explorer_view else {}
            walker |= {"props": SHAPE_COLORS["ground"]} if frame.explorer_view and frame.level.layout.props else {}
            self._draw_legend(
                walker
                | {"player": PLAYER, "in view": scale_alpha(CAMERA, 0.3)}
                | ({} if frame.explorer_view else SHAPE_COLORS)
            )

    def position_text(self) -> str:
        if not self._frame.explorer_view:
            x, y = self._frame.snapshot.player.at
            return f"The player is at [{format_metres(x)}, {format_metres(y)}]"
        viewpoint = self._frame.explorer_view.viewpoint
        distance = f"{format_metres(viewpoint.from_start)} m" if math.isfinite(viewpoint.from_start) else "very far"
        flown = f", {format_metres(viewpoint.height)} m up" if self._frame.level.params.explorer.mode == "fly" else ""
        return f"{format_metres(viewpoint.walked)} m gone, {distance} from the start{flown}"

    def drag_plane_at(self, _point: Point) -> DiagramPlane | None:
        return anchored_plane(self._frame.anchor, self.figures[0].axes, self.figures[0].flat_point_at)

    def flat_point_at(self, point: Point) -> Triple | None:
        frame, found = self._frame, self.figures[0].flat_point_at(point)
        if found is None or (frame.explorer_view and frame.explorer_view.viewpoint.origin_transform is None):
            return None
        return frame.to_level_position(found)

    def _notes(self) -> list[str]:
        space = self._space
        reach = min(_EXAMPLE_RADIUS, float(f"{2.5 * space.radius:.1g}"))
        girths = f"{format_metres(math.tau * abs(space.sin(reach)), 0)} m round; a flat one is {format_metres(math.tau * reach, 0)} m."
        first = (
            f"Straight on, {format_metres(math.tau * space.radius)} m brings you home."
            if space.sign > 0
            else "The rim is infinitely far away."
        )
        return [
            f"The radius is {format_metres(space.radius)} m. {first}",
            f"A circle of radius {reach:g} m is {girths}",
            *["The far side is drawn faint."] * (space.sign > 0),
        ]
