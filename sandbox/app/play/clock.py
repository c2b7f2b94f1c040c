"""The fixed timestep: converts frame times into whole ticks."""

from __future__ import annotations

from sandbox.state import TICK_RATE

MAX_FRAME_TIME = 0.1  # s; longer frames are clamped, so that the game does not race to catch up after a stall


class TickClock:
    """A fixed-timestep accumulator, with pause, single stepping and slow motion."""

    def __init__(self) -> None:
        self.paused = False
        self.speed = 1.0  # game seconds per real second
        self._accumulator = 0.0  # ticks
        self._queued_steps = 0

    @property
    def fraction(self) -> float:
        """The interpolation weight between the previous tick and the latest one, from 0 to 1."""
        return 1.0 if self.paused else self._accumulator

    def step_once(self) -> None:
        self.paused, self._queued_steps = True, self._queued_steps + 1

    def ticks_for(self, seconds: float) -> int:
        """Add a frame's duration, and return how many ticks to run."""
        if self.paused:
            steps, self._queued_steps = self._queued_steps, 0
            return steps
        self._accumulator += min(seconds, MAX_FRAME_TIME) * self.speed * TICK_RATE
        ticks = int(self._accumulator)
        self._accumulator -= ticks
        return ticks
