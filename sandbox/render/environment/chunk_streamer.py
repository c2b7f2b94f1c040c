"""Streams per-chunk content: built at once if it is needed now, and otherwise incrementally within a time budget."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable
from typing import Generic, TypeVar

from sandbox.util.types import Cell

Content = TypeVar("Content")
BuildSteps = Generator[None, None, Content]  # yields wherever it may be suspended until a later frame

_REBUILD_BUDGET = 0.03  # s per frame for rebuilding chunks that an edit has made stale


class ChunkStreamer(Generic[Content]):
    """Builds, caches and evicts the content of terrain chunks, by cell.

    `build` fills in an object from `create_empty`, so that a cancelled build can be freed too.
    """

    def __init__(
        self,
        build: Callable[[Cell, Content], BuildSteps[None]],
        create_empty: Callable[[], Content],
        free: Callable[[Content], None],
    ) -> None:
        self._build, self._create_empty, self._free = build, create_empty, free
        self.ready: dict[Cell, Content] = {}
        self._stale: dict[Cell, Content] = {}
        self._job: tuple[Cell, Content, BuildSteps[None]] | None = None

    def invalidate(self) -> None:
        """Mark every chunk as stale, because the inputs of `build` have changed."""
        self._cancel_job()
        self._evict(self._stale, self.ready.keys() & self._stale.keys())
        self._stale, self.ready = self._stale | self.ready, {}

    def get(self, needed: list[Cell], kept: set[Cell], *, blocking: bool) -> list[Content]:
        """Return the content of the `needed` cells, building what is missing, and evict cells that are not `kept`.

        Unless `blocking`, stale content is returned for a few frames while it is rebuilt, in the order of `needed`.
        """
        self._evict(self.ready, self.ready.keys() - kept)
        self._evict(self._stale, self._stale.keys() - set(needed))
        if self._job and self._job[0] not in kept:
            self._cancel_job()
        deadline = time.perf_counter() + _REBUILD_BUDGET
        for cell in needed:
            if blocking or cell not in self._stale or time.perf_counter() < deadline:
                while cell not in self.ready:
                    self._step(cell)
        return [self.ready[cell] if cell in self.ready else self._stale[cell] for cell in needed]

    def prefetch(self, cells: Iterable[Cell], deadline: float) -> None:
        """Build cells in advance, until `time.perf_counter()` reaches `deadline`."""
        for cell in [self._job[0], *cells] if self._job else cells:
            while cell not in self.ready:
                if time.perf_counter() >= deadline:
                    return
                self._step(cell)

    def free(self) -> None:
        self.invalidate()
        self._evict(self._stale, set(self._stale))

    def _step(self, cell: Cell) -> None:
        if self._job is None or self._job[0] != cell:
            self._cancel_job()
            self._job = cell, (content := self._create_empty()), self._build(cell, content)
        try:
            next(self._job[2])
        except StopIteration:
            self.ready[cell], self._job = self._job[1], None
            self._evict(self._stale, self._stale.keys() & {cell})

    def _cancel_job(self) -> None:
        if self._job:
            self._free(self._job[1])
        self._job = None

    def _evict(self, contents: dict[Cell, Content], cells: set[Cell]) -> None:
        for cell in cells:
            self._free(contents.pop(cell))
