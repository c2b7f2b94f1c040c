"""Makes something for each chunk: at once if it is needed now, and otherwise a step at a time, within a budget."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable
from typing import Generic, TypeVar

from sandbox.state import Cell

Made = TypeVar("Made")
Job = Generator[None, None, Made]  # it yields wherever it can wait for a later frame

_CATCHING_UP = 0.03  # s in a frame for replacing what an edit has outdated


class Streamer(Generic[Made]):
    def __init__(
        self, make: Callable[[Cell, Made], Job[None]], blank: Callable[[], Made], free: Callable[[Made], None]
    ) -> None:
        """`make` fills in a `blank`, so that one which is given up half made can be freed too."""
        self._make, self._blank, self._free = make, blank, free
        self.ready: dict[Cell, Made] = {}
        self._outdated: dict[Cell, Made] = {}
        self._job: tuple[Cell, Made, Job[None]] | None = None

    def outdate(self) -> None:
        """What `make` makes has changed."""
        self._give_up()
        self._drop(self._outdated, self.ready.keys() & self._outdated.keys())
        self._outdated, self.ready = self._outdated | self.ready, {}

    def get(self, needed: list[Cell], kept: set[Cell], *, patient: bool) -> list[Made]:
        """Unless it is `patient`, the outdated stand in for a few frames, and are replaced in the order given."""
        self._drop(self.ready, self.ready.keys() - kept)
        self._drop(self._outdated, self._outdated.keys() - set(needed))
        if self._job and self._job[0] not in kept:
            self._give_up()
        deadline = time.perf_counter() + _CATCHING_UP
        for cell in needed:
            if patient or cell not in self._outdated or time.perf_counter() < deadline:
                while cell not in self.ready:
                    self._step(cell)
        return [self.ready[cell] if cell in self.ready else self._outdated[cell] for cell in needed]

    def work_ahead(self, cells: Iterable[Cell], deadline: float) -> None:
        for cell in [self._job[0], *cells] if self._job else cells:
            while cell not in self.ready:
                if time.perf_counter() >= deadline:
                    return
                self._step(cell)

    def free(self) -> None:
        self.outdate()
        self._drop(self._outdated, set(self._outdated))

    def _step(self, cell: Cell) -> None:
        if self._job is None or self._job[0] != cell:
            self._give_up()
            self._job = cell, (made := self._blank()), self._make(cell, made)
        try:
            next(self._job[2])
        except StopIteration:
            self.ready[cell], self._job = self._job[1], None
            self._drop(self._outdated, self._outdated.keys() & {cell})

    def _give_up(self) -> None:
        if self._job:
            self._free(self._job[1])
        self._job = None

    def _drop(self, shelf: dict[Cell, Made], cells: set[Cell]) -> None:
        for cell in cells:
            self._free(shelf.pop(cell))
