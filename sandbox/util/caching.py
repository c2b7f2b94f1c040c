"""Remembers what was last made from given sources.

A cache that does not keep large objects alive.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Generic, TypeVar, cast

ValueT = TypeVar("ValueT")


class Memo(Generic[ValueT]):
    def __init__(self) -> None:
        self._last: tuple[Any, ValueT] | None = None

    def get(self, sources: Any, make: Callable[[], ValueT]) -> ValueT:
        """What `make` last gave, unless its sources have changed."""
        made = self._last[1] if self._last and self._last[0] == sources else make()
        self._last = sources, made  # the newest of equal sources, which compare fastest next time
        return made


FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def weak_cache(maxsize: int) -> Callable[[FunctionT], FunctionT]:
    """Like `lru_cache`, with a cache for each first argument that is freed along with that argument.

    For what is derived from an image or a model, of which each save makes a new one. A result must not refer to the
    first argument, or neither is ever freed.
    """

    def decorate(function: FunctionT) -> FunctionT:
        caches = weakref.WeakKeyDictionary[Any, Callable[..., Any]]()

        @wraps(function)
        def cached(owner: Any, *arguments: Any) -> Any:
            if owner not in caches:
                reference = weakref.ref(owner)
                caches[owner] = lru_cache(maxsize)(lambda *rest: function(reference(), *rest))
            return caches[owner](*arguments)

        return cast(FunctionT, cached)

    return decorate
