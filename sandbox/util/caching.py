"""Caches for derived data: a single-entry memo, and an LRU cache that does not keep large objects alive."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Generic, TypeVar, cast

ValueT = TypeVar("ValueT")
FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


class Memo(Generic[ValueT]):
    """Caches one value, and recomputes it when its key changes. Keys are compared with `==`, and need no hash."""

    def __init__(self) -> None:
        self._last: tuple[Any, ValueT] | None = None

    @property
    def last(self) -> ValueT | None:
        """The cached value, whatever its key."""
        return self._last[1] if self._last else None

    def get(self, key: Any, compute: Callable[[], ValueT]) -> ValueT:
        """Return the cached value if `key` equals the last one, or else the result of `compute`."""
        value = self._last[1] if self._last and self._last[0] == key else compute()
        self._last = key, value  # keep the newest of equal keys, which compares fastest next time
        return value


def weak_cache(maxsize: int) -> Callable[[FunctionT], FunctionT]:
    """Like `lru_cache`, with a cache for each first argument that is freed along with that argument.

    Use it for data derived from an image or a model, since each hot reload creates a new one. A result must not refer
    to the first argument, or neither is ever freed.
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
