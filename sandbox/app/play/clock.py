"""Turns the time that frames take into whole ticks."""

from __future__ import annotations

from sandbox.state import TICK_RATE

MAX_FRAME_TIME = 0.1  # s; after a longer stall the game goes on from where it was, instead of racing to catch up


class TickClock:
    def __init__(self) -> None:
        self.paused = False
        self.speed = 1.0  # game seconds to a real one
        self._accumulator = 0.0  # ticks
        self._queued_steps = 0

    @property
    def fraction(self) -> float:
        """How far the picture is from the last tick but one to the last."""
        return 1.0 if self.paused else self._accumulator

    def step_once(self) -> None:
        self.paused, self._queued_steps = True, self._queued_steps + 1

    def ticks_for(self, seconds: float) -> int:
        if self.paused:
            steps, self._queued_steps = self._queued_steps, 0
            return steps
        self._accumulator += min(seconds, MAX_FRAME_TIME) * self.speed * TICK_RATE
        ticks = int(self._accumulator)
        self._accumulator -= ticks
        return ticks
