"""The part of the window that shows the level, beside the side panel."""

from __future__ import annotations

from sandbox.app.desk import PANEL_WIDTH, UiState
from sandbox.app.window import Window
from sandbox.app.workbench import Session
from sandbox.level.problems import Problem
from sandbox.render.renderer import Renderer
from sandbox.render.view import PaneLayout, View

_NODE_EDITOR_FRACTION = 0.64  # of the window's width
_MIN_WIDTH, _MIN_SPLIT_WIDTH = 200, 480  # points beside the panel: for any view, and for both panes


class Viewport:
    """The viewport's place in the window, which kind of view it has, and what was last drawn in it."""

    def __init__(self, window: Window, renderer: Renderer, bench: Session, desk: UiState) -> None:
        self.window, self.renderer, self._session, self._ui = window, renderer, bench, desk
        self.in_vr = False  # a headset or its emulator moves the camera
        self.view = View(bench.level, bench.snapshot, window.pixels, desk.panes)  # in the last frame

    @property
    def problems(self) -> list[Problem]:
        """The errors and warnings that the banner shows."""
        bench, renderer = self._session, self.renderer
        of_map = bench.files.conversion.warnings if bench.files.conversion else ()
        return [*bench.problems, *renderer.problems, *renderer.warnings, *bench.warnings, *of_map]

    @property
    def side_view(self) -> bool:
        return self._session.level.params.camera.mode == "side" and not self.in_vr

    @property
    def exploring(self) -> bool:
        return self._session.simulation.snapshot.explorer is not None and not (self.side_view or self._session.editing)

    @property
    def editing_nodes(self) -> bool:
        return self._ui.panel_open and self._ui.page == "nodes" and self._session.level.layout.terrain is not None

    @property
    def panes(self) -> PaneLayout:
        """The user's choice, unless there is no room or no use for the diagram."""
        cramped = self.left and self.size[0] < _MIN_SPLIT_WIDTH and self._ui.panes == "split"
        return "scene" if cramped or self.side_view or self.editing_nodes or self._ui.throw_lab_open else self._ui.panes

    @property
    def density(self) -> float:
        """Pixels per point."""
        return self.window.pixels[0] / self.window.size[0]

    @property
    def panel_width(self) -> int:
        """Points."""
        return max(PANEL_WIDTH, round(self.window.size[0] * _NODE_EDITOR_FRACTION) * self.editing_nodes)

    @property
    def left(self) -> int:
        """Points. In a narrow window the panel lies over the viewport instead of beside it."""
        return self.panel_width if self._ui.panel_open and self.window.size[0] >= self.panel_width + _MIN_WIDTH else 0

    @property
    def size(self) -> tuple[int, int]:
        """Points."""
        return self.window.size[0] - self.left, self.window.size[1]

    @property
    def pixels(self) -> tuple[int, int]:
        width, height = self.window.pixels
        return max(width - round(self.left * self.density), 1), height

    @property
    def scene_span(self) -> tuple[float, float]:
        """The left and right of the scene pane in points, or of the whole viewport when that shows no scene."""
        return self.left, self.left + (self.view.scene_width or self.view.size[0]) / self.density
