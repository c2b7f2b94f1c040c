"""Where the mouse cursor is, in the viewport and in the level."""

from __future__ import annotations

import pygame

from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Session
from sandbox.render.picking import Pick
from sandbox.state import Point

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
