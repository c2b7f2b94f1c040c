"""Remembers what was last made from given sources."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

ValueT = TypeVar("ValueT")


class Memo(Generic[ValueT]):
    def __init__(self) -> None:
        self._last: tuple[Any, ValueT] | None = None

    def get(self, sources: Any, make: Callable[[], ValueT]) -> ValueT:
        """What `make` last gave, unless its sources have changed."""
        made = self._last[1] if self._last and self._last[0] == sources else make()
        self._last = sources, made  # the newest of equal sources, which compare fastest next time
        return made
