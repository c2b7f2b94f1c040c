"""The part of the window that shows the level, beside the side panel.

Where the mouse cursor is, in the viewport and in the level.
"""

from __future__ import annotations

import pygame

from sandbox.app.platform.window import Window
from sandbox.app.play.session import Session
from sandbox.app.ui_state import PANEL_WIDTH, UiState
from sandbox.level.files.errors import Problem
from sandbox.render.passes.picking import Pick
from sandbox.render.renderer import Renderer
from sandbox.render.view import PaneLayout, View
from sandbox.util.types import Point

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


_SNAP, _FINE_SNAP = 0.25, 0.01  # m


class Cursor:
    """The cursor's position, what it hovers over, and whether the window has captured it."""

    def __init__(self, viewport: Viewport, bench: Session) -> None:
        self._viewport, self._session = viewport, bench
        self._window_position: Point | None = None  # in the window
        self.hover: Pick | None = None
        self.captured = False  # for the explorer's mouse look

    @property
    def position(self) -> Point | None:
        """Points from the viewport's top left."""
        return self._window_position and (self._window_position[0] - self._viewport.left, self._window_position[1])

    @property
    def pixel(self) -> Point | None:
        density = self._viewport.density
        return self.position and ((self.position[0] + 0.5) * density, (self.position[1] + 0.5) * density)

    @property
    def snapped_position(self) -> Point | None:
        """The hovered position in the level, snapped as a designer would write it."""
        if self.hover is None:
            return None
        snap = _FINE_SNAP if pygame.key.get_mods() & pygame.KMOD_SHIFT else _SNAP
        at = self._session.level.layout.to_2d(self.hover.position)
        x, y = (round(round(value / snap) * snap, 2) + 0.0 for value in at)
        return x, y

    def track(self, event: pygame.Event) -> None:
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN) and not self.captured:
            self._window_position = event.pos[0], event.pos[1]

    def clear_position(self) -> None:
        self._window_position = None

    def capture(self, captured: bool) -> None:
        if captured != self.captured:
            self.captured, self._window_position = captured, None
            self._viewport.window.capture_mouse(captured)

    def pick(self) -> Pick | None:
        return self._viewport.renderer.pick(self.pixel) if self.pixel and self.pixel[0] >= 0 else None
