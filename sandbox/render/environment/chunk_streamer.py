"""Makes something for each chunk: at once if it is needed now, and otherwise a step at a time, within a budget."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable
from typing import Generic, TypeVar

from sandbox.util.types import Cell

Content = TypeVar("Content")
BuildSteps = Generator[None, None, Content]  # it yields wherever it can wait for a later frame

_REBUILD_BUDGET = 0.03  # s in a frame for replacing what an edit has outdated


class ChunkStreamer(Generic[Content]):
    def __init__(
        self,
        make: Callable[[Cell, Content], BuildSteps[None]],
        blank: Callable[[], Content],
        free: Callable[[Content], None],
    ) -> None:
        """`make` fills in a `blank`, so that one which is given up half made can be freed too."""
        self._build, self._create_empty, self._free = make, blank, free
        self.ready: dict[Cell, Content] = {}
        self._stale: dict[Cell, Content] = {}
        self._job: tuple[Cell, Content, BuildSteps[None]] | None = None

    def invalidate(self) -> None:
        """What `make` makes has changed."""
        self._cancel_job()
        self._evict(self._stale, self.ready.keys() & self._stale.keys())
        self._stale, self.ready = self._stale | self.ready, {}

    def get(self, needed: list[Cell], kept: set[Cell], *, blocking: bool) -> list[Content]:
        """Unless it is `patient`, the outdated stand in for a few frames, and are replaced in the order given."""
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
            self._job = cell, (made := self._create_empty()), self._build(cell, made)
        try:
            next(self._job[2])
        except StopIteration:
            self.ready[cell], self._job = self._job[1], None
            self._evict(self._stale, self._stale.keys() & {cell})

    def _cancel_job(self) -> None:
        if self._job:
            self._free(self._job[1])
        self._job = None

    def _evict(self, shelf: dict[Cell, Content], cells: set[Cell]) -> None:
        for cell in cells:
            self._free(shelf.pop(cell))
