"""Chooses the diagram page for a frame's bend."""

from __future__ import annotations

from sandbox.render.diagram.grid_page import GridPage
from sandbox.render.diagram.map_page import MapPage
from sandbox.render.diagram.ring.figure import RingFigure
from sandbox.render.diagram.ring.geometry import RingCache, RingGeometry
from sandbox.render.diagram.ring.page import RingPage
from sandbox.render.diagram.sections import Section, choose_section
from sandbox.render.diagram.shapes import ObjectShapes
from sandbox.render.frame import Frame
from sandbox.render.overlay.canvas import Canvas, Rect
from sandbox.util.caching import Memo
from sandbox.util.types import Triple

AnyPage = RingPage | GridPage | MapPage


class PageBuilder:
    """Builds each frame's page, and caches the data that changes only with the level or the bend."""

    def __init__(self) -> None:
        self._ring_cache, self._ring_figures = RingCache(), Memo[list[RingFigure]]()
        self._shapes, self._section = Memo[ObjectShapes](), Memo[Section]()

    def build(self, canvas: Canvas, frame: Frame, pane: Rect, aspect: float, marker: Triple | None) -> AnyPage:
        layout, bend_state = frame.level.layout, frame.bend_state
        if bend_state.space:
            return MapPage(
                canvas, frame, bend_state.space, self._shapes.get((layout,), lambda: ObjectShapes(layout)), pane, marker
            )
        if (
            "turn_angle" in bend_state.bend.functions
            and not layout.on_floor
            and "diagram" not in bend_state.bend.directives
        ):
            geometry = RingGeometry(frame, self._ring_cache, aspect, marker)
            return RingPage(canvas, geometry, pane, marker, self._ring_figures)
        # The key leaves out the bend's amount, so that the section does not change while the world unrolls.
        key = bend_state.program, bend_state.bend, bend_state.uniforms, bend_state.draw_distance, layout
        section = self._section.get(key, lambda: choose_section(frame))
        return GridPage(canvas, frame, section, self._shapes.get((layout,), lambda: ObjectShapes(layout)), pane, marker)
