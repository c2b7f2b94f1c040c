"""The diagram for a curved space: its map, and a few figures about where the viewer is."""

from __future__ import annotations

import math

from sandbox.level.space import Space
from sandbox.render.canvas import Canvas, Rect, faded
from sandbox.render.diagram.colors import INK, PLAYER, SIGHT, SOFT
from sandbox.render.diagram.grid_figure import SHAPE_COLORS
from sandbox.render.diagram.map_figure import PATH, MapFigure
from sandbox.render.diagram.page import Page, how_bent
from sandbox.render.diagram.shapes import Shapes
from sandbox.render.diagram.sheets import Sheet, about_anchor
from sandbox.render.frame import Frame
from sandbox.render.overlay import metres
from sandbox.state import Point, Triple

_NOTES = 66  # points under the map
_COMPARED = 20.0  # m, the radius of the circle that is compared with a flat one


class MapPage(Page):
    def __init__(
        self, canvas: Canvas, frame: Frame, space: Space, shapes: Shapes, pane: Rect, marker: Triple | None
    ) -> None:
        super().__init__(canvas, frame, pane, marker)
        self._frame, self._space = frame, space
        self.figures = [
            MapFigure(
                canvas, frame, space, shapes, self._body._replace(bottom=self._body.bottom - _NOTES * self._roomy)
            )
        ]

    @property
    def title(self) -> str:
        return (
            "The globe" if self._space.sign > 0 else "The Klein disk" if self.figures[0].klein else "The Poincaré disk"
        )

    def draw(self) -> None:
        frame, bending = self._frame, self._frame.bending
        self.figures[0].draw(self._marker)
        tiled = frame.surround.tiled
        plane = "ground" if frame.outing or frame.level.layout.on_floor else "plane of play"
        tiles = f", tiled {{{tiled.tiling.p}, {tiled.tiling.q}}}" if tiled and frame.level.params.tiling.show else ""
        self._heading(self.title, f"{bending.bend.name}: the {plane}{tiles}{how_bent(bending.amount)}")
        if self._roomy:
            for row, text in enumerate(self._notes() if bending.amount else ()):
                size = min(12, int(12 * (self._pane.right - self._left - 6) / self._canvas.text_width(text, 12)))
                self._canvas.text((self._left, self._body.bottom - _NOTES + 10 + 19 * row), text, size, SOFT)
            self._rule(self._foot)
            self._canvas.text((self._left, self._foot + 20), self.whereabouts(), 13, INK, bold=True)
            walker = {"explorer": SIGHT, "path": PATH} if frame.outing else {}
            walker |= {"props": SHAPE_COLORS["ground"]} if frame.outing and frame.level.layout.props else {}
            self._key(
                walker | {"player": PLAYER, "in view": faded(SIGHT, 0.3)} | ({} if frame.outing else SHAPE_COLORS)
            )

    def whereabouts(self) -> str:
        if not self._frame.outing:
            x, y = self._frame.snapshot.player.at
            return f"The player is at [{metres(x)}, {metres(y)}]"
        viewpoint = self._frame.outing.viewpoint
        distance = f"{metres(viewpoint.from_start)} m" if math.isfinite(viewpoint.from_start) else "very far"
        flown = f", {metres(viewpoint.height)} m up" if self._frame.level.params.explorer.mode == "fly" else ""
        return f"{metres(viewpoint.walked)} m gone, {distance} from the start{flown}"

    def sheet_at(self, _point: Point) -> Sheet | None:
        return about_anchor(self._frame.anchor, self.figures[0].axes, self.figures[0].flat_point_at)

    def flat_point_at(self, point: Point) -> Triple | None:
        frame, found = self._frame, self.figures[0].flat_point_at(point)
        if found is None or (frame.outing and frame.outing.viewpoint.home is None):
            return None
        return frame.in_level(found)

    def _notes(self) -> list[str]:
        space = self._space
        reach = min(_COMPARED, float(f"{2.5 * space.radius:.1g}"))
        girths = (
            f"{metres(math.tau * abs(space.sin(reach)), 0)} m round; a flat one is {metres(math.tau * reach, 0)} m."
        )
        first = (
            f"Straight on, {metres(math.tau * space.radius)} m brings you home."
            if space.sign > 0
            else "The rim is infinitely far away."
        )
        return [
            f"The radius is {metres(space.radius)} m. {first}",
            f"A circle of radius {reach:g} m is {girths}",
            *["The far side is drawn faint."] * (space.sign > 0),
        ]
