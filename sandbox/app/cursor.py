"""Where the mouse cursor is, in the viewport and in the level."""

from __future__ import annotations

import pygame

from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench
from sandbox.render.picking import Pick
from sandbox.state import Point

_SNAP, _FINE_SNAP = 0.25, 0.01  # m


class Cursor:
    """The cursor's position, what it hovers over, and whether the window has captured it."""

    def __init__(self, viewport: Viewport, bench: Workbench) -> None:
        self._viewport, self._bench = viewport, bench
        self._position: Point | None = None  # in the window
        self.hover: Pick | None = None
        self.captured = False  # for the explorer's mouse look

    @property
    def at(self) -> Point | None:
        """Points from the viewport's top left."""
        return self._position and (self._position[0] - self._viewport.left, self._position[1])

    @property
    def pixel(self) -> Point | None:
        density = self._viewport.density
        return self.at and ((self.at[0] + 0.5) * density, (self.at[1] + 0.5) * density)

    @property
    def spot(self) -> Point | None:
        """The hovered position in the level, snapped as a designer would write it."""
        if self.hover is None:
            return None
        snap = _FINE_SNAP if pygame.key.get_mods() & pygame.KMOD_SHIFT else _SNAP
        at = self._bench.level.layout.in_play(self.hover.at)
        x, y = (round(round(value / snap) * snap, 2) + 0.0 for value in at)
        return x, y

    def track(self, event: pygame.Event) -> None:
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN) and not self.captured:
            self._position = event.pos[0], event.pos[1]

    def forget_position(self) -> None:
        self._position = None

    def capture(self, captured: bool) -> None:
        if captured != self.captured:
            self.captured, self._position = captured, None
            self._viewport.window.hold_mouse(captured)

    def pick(self) -> Pick | None:
        return self._viewport.renderer.pick(self.pixel) if self.pixel and self.pixel[0] >= 0 else None
