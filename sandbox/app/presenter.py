"""Puts finished pictures on the screen: at once, or when the next one is about to take their place."""

from __future__ import annotations

from collections.abc import Callable

from OpenGL import GL

from sandbox.app.window import Window
from sandbox.render.canvas import ink
from sandbox.render.gpu import Size, Surface, is_software

_SLOW = 1 / 50  # s; after a quicker frame the program sleeps, and a picture must not wait for that


class Presenter:
    """A software renderer is still painting when a frame ends. Getting the next one ready meanwhile saves a tenth."""

    def __init__(self, window: Window, panel_color: str) -> None:
        self._window, self._panel_color = window, panel_color
        self._waiting: str | None = None  # the title that goes with a picture that is not shown yet

    def surface(self, size: Size) -> Surface:
        """For a picture at the window's right."""
        left = self._window.pixels[0] - size[0]
        if left and self._window.pixels[0] % self._window.size[0]:
            # At a fractional density ImGui rounds the panel down, and nothing would paint the pixels left over.
            panel = _Watched(self._window.framebuffer, (left, size[1]), 0, self._catch_up)
            panel.bind()
            panel.clear(ink(self._panel_color)[:3], panel.size)
        return _Watched(self._window.framebuffer, size, left, self._catch_up)

    def show(self, title: str) -> None:
        self._waiting = None
        self._window.show(title)

    def show_soon(self, title: str, seconds: float) -> None:
        """Another frame follows at once, and the last took so long."""
        if seconds > _SLOW and is_software():
            self._waiting = title
            GL.glFlush()
        else:
            self.show(title)

    def _catch_up(self) -> None:
        if self._waiting is not None:
            self.show(self._waiting)


class _Watched(Surface):
    def __init__(self, handle: int, size: Size, left: int, before_drawing: Callable[[], None]) -> None:
        super().__init__(handle, size, left)
        self._before_drawing = before_drawing

    def bind(self, size: Size | None = None) -> None:
        self._before_drawing()
        super().bind(size)
