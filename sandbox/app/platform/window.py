"""The window on the desktop."""

from __future__ import annotations

import ctypes
import sys
from contextlib import suppress

import pygame

from sandbox.render.gl.context import open_window

_MIN_SIZE = (320, 200)  # points
_MAX_HEIGHT_FRACTION = 0.85  # of the desktop


class Window:
    framebuffer = 0

    def __init__(self, size: tuple[int, int], *, for_vr: bool = False) -> None:
        self.handle = open_window("Bendbox", size, for_vr=for_vr)
        if sys.platform == "win32":  # at 150%, the usual size is all of a laptop's screen, and Windows lets it be
            self.handle.size = size = fit_to_desktop(size, pygame.display.get_desktop_sizes()[0])
            self.handle.position = pygame.WINDOWPOS_CENTERED
        self.handle.minimum_size = min(size[0], _MIN_SIZE[0]), min(size[1], _MIN_SIZE[1])
        self._sdl = find_sdl()
        self.max_fps: int  # a second; 0 for no limit
        self.set_vsync(True)

    def set_vsync(self, kept: bool) -> None:
        """A headset has a beat of its own, which the display's must not hold back."""
        synced = self._sdl is not None and self._sdl.SDL_GL_SetSwapInterval(int(kept)) == 0
        self.max_fps = 0 if not kept else 240 if synced else 60  # a hidden window is not held back by the display

    @property
    def size(self) -> tuple[int, int]:
        """In the units that the pointer's position comes in."""
        width, height = self.handle.size
        return max(width, 1), max(height, 1)

    @property
    def pixels(self) -> tuple[int, int]:
        """The drawable, which on a high-density display is larger than `size`."""
        if self._sdl is None:
            return self.size
        width, height = ctypes.c_int(), ctypes.c_int()
        window = ctypes.c_void_p(self._sdl.SDL_GL_GetCurrentWindow())
        self._sdl.SDL_GL_GetDrawableSize(window, ctypes.byref(width), ctypes.byref(height))
        return max(width.value, 1), max(height.value, 1)

    def capture_mouse(self, held: bool) -> None:
        """Hidden, and never stopped by the screen's edge. pygame's own call is only for its older kind of window."""
        if self._sdl:
            self._sdl.SDL_SetRelativeMouseMode(int(held))

    def swap_buffers(self, title: str) -> None:
        if self.handle.title != title:
            self.handle.title = title
        from OpenGL import GL

        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.framebuffer)  # with another bound, macOS shows nothing
        self.handle.flip()


def fit_to_desktop(size: tuple[int, int], desktop: tuple[int, int]) -> tuple[int, int]:
    """In the same proportions, with room for a title bar and a taskbar."""
    share = min(1.0, desktop[0] / size[0], _MAX_HEIGHT_FRACTION * desktop[1] / size[1])
    return max(round(size[0] * share), 1), max(round(size[1] * share), 1)


def find_sdl() -> ctypes.CDLL | None:
    """The SDL that pygame has loaded, for the few things that pygame does not pass on."""
    with suppress(OSError, AttributeError):
        sdl = ctypes.CDLL("SDL2.dll" if sys.platform == "win32" else pygame.display.__file__)
        sdl.SDL_GL_GetCurrentWindow.restype = ctypes.c_void_p
        return sdl
    return None
