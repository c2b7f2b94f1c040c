"""Lifetime management for OpenXR handles."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import xr
from OpenGL import GL

_MAX_GL_ERRORS = 8  # a lost context may report errors forever


class HandleStack:
    """Owns OpenXR objects, and destroys them in reverse order of creation."""

    def __init__(self) -> None:
        self._stack: list[tuple[Any, Callable[[Any], None]]] = []

    def push(self, handle: Any, destroy: Callable[[Any], None]) -> Any:
        self._stack.append((handle, destroy))
        clear_gl_errors()
        return handle

    def free(self) -> None:
        while self._stack:
            handle, destroy = self._stack.pop()
            with suppress(xr.XrException):  # a stopped runtime has nothing left to free
                destroy(handle)
            clear_gl_errors()


def clear_gl_errors() -> None:
    """Discard OpenGL errors. SteamVR leaves its own in our context, and PyOpenGL would raise them later."""
    for _ in range(_MAX_GL_ERRORS):
        if not GL.glGetError():
            return
