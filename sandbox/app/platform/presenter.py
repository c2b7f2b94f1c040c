"""Puts finished pictures on the screen: at once, or when the next one is about to take their place."""

from __future__ import annotations

from collections.abc import Callable

from OpenGL import GL

from sandbox.app.platform.window import Window
from sandbox.render.gl.resources import Framebuffer, Size, is_software_renderer
from sandbox.render.overlay.canvas import rgba

_SLOW_FRAME = 1 / 50  # s; after a quicker frame the program sleeps, and a picture must not wait for that


class Presenter:
    """A software renderer is still painting when a frame ends. Getting the next one ready meanwhile saves a tenth."""

    def __init__(self, window: Window, panel_color: str) -> None:
        self._window, self._panel_color = window, panel_color
        self._pending_title: str | None = None  # the title that goes with a picture that is not shown yet

    def surface(self, size: Size) -> Framebuffer:
        """For a picture at the window's right."""
        left = self._window.pixels[0] - size[0]
        if left and self._window.pixels[0] % self._window.size[0]:
            # At a fractional density ImGui rounds the panel down, and nothing would paint the pixels left over.
            panel = _HookedSurface(self._window.framebuffer, (left, size[1]), 0, self._present_pending)
            panel.bind()
            panel.clear(rgba(self._panel_color)[:3], panel.size)
        return _HookedSurface(self._window.framebuffer, size, left, self._present_pending)

    def present(self, title: str) -> None:
        self._pending_title = None
        self._window.swap_buffers(title)

    def present_deferred(self, title: str, seconds: float) -> None:
        """Another frame follows at once, and the last took so long."""
        if seconds > _SLOW_FRAME and is_software_renderer():
            self._pending_title = title
            GL.glFlush()
        else:
            self.present(title)

    def _present_pending(self) -> None:
        if self._pending_title is not None:
            self.present(self._pending_title)


class _HookedSurface(Framebuffer):
    def __init__(self, handle: int, size: Size, left: int, before_drawing: Callable[[], None]) -> None:
        super().__init__(handle, size, left)
        self._before_bind = before_drawing

    def bind(self, size: Size | None = None) -> None:
        self._before_bind()
        super().bind(size)
