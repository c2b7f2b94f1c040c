"""OpenXR objects that are destroyed together, the last made first."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import xr


class Handles:
    def __init__(self) -> None:
        self._kept: list[tuple[Any, Callable[[Any], None]]] = []

    def keep(self, handle: Any, destroy: Callable[[Any], None]) -> Any:
        self._kept.append((handle, destroy))
        return handle

    def free(self) -> None:
        while self._kept:
            handle, destroy = self._kept.pop()
            with suppress(xr.XrException):  # a runtime that has gone has nothing left to free
                destroy(handle)
