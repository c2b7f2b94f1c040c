"""Turns the time that frames take into whole ticks."""

from __future__ import annotations

from sandbox.state import TICK_RATE

LONGEST_FRAME = 0.1  # s; after a longer stall the game goes on from where it was, instead of racing to catch up


class TickClock:
    def __init__(self) -> None:
        self.paused = False
        self.speed = 1.0  # game seconds to a real one
        self._owed = 0.0  # ticks
        self._steps = 0

    @property
    def fraction(self) -> float:
        """How far the picture is from the last tick but one to the last."""
        return 1.0 if self.paused else self._owed

    def step_once(self) -> None:
        self.paused, self._steps = True, self._steps + 1

    def ticks_for(self, seconds: float) -> int:
        if self.paused:
            steps, self._steps = self._steps, 0
            return steps
        self._owed += min(seconds, LONGEST_FRAME) * self.speed * TICK_RATE
        ticks = int(self._owed)
        self._owed -= ticks
        return ticks
