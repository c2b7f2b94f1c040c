"""OpenXR objects that are destroyed together, the last made first."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import xr
from OpenGL import GL

_MAX_GL_ERRORS = 8  # a context that is lost may never run out of them


class HandleStack:
    def __init__(self) -> None:
        self._stack: list[tuple[Any, Callable[[Any], None]]] = []

    def push(self, handle: Any, destroy: Callable[[Any], None]) -> Any:
        self._stack.append((handle, destroy))
        clear_gl_errors()
        return handle

    def free(self) -> None:
        while self._stack:
            handle, destroy = self._stack.pop()
            with suppress(xr.XrException):  # a runtime that has gone has nothing left to free
                destroy(handle)
            clear_gl_errors()


def clear_gl_errors() -> None:
    """SteamVR leaves errors of its own in our context, which PyOpenGL would raise at our next call."""
    for _ in range(_MAX_GL_ERRORS):
        if not GL.glGetError():
            return
