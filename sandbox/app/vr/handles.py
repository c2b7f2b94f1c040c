"""OpenXR objects that are destroyed together, the last made first."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import xr
from OpenGL import GL

_MOST_ERRORS = 8  # a context that is lost may never run out of them


class Handles:
    def __init__(self) -> None:
        self._kept: list[tuple[Any, Callable[[Any], None]]] = []

    def keep(self, handle: Any, destroy: Callable[[Any], None]) -> Any:
        self._kept.append((handle, destroy))
        forget_errors()
        return handle

    def free(self) -> None:
        while self._kept:
            handle, destroy = self._kept.pop()
            with suppress(xr.XrException):  # a runtime that has gone has nothing left to free
                destroy(handle)
            forget_errors()


def forget_errors() -> None:
    """SteamVR leaves errors of its own in our context, which PyOpenGL would raise at our next call."""
    for _ in range(_MOST_ERRORS):
        if not GL.glGetError():
            return
