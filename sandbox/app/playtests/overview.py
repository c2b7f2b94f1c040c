"""All of a level's runs playing at once: their shared clock, the camera and the world round them."""

from __future__ import annotations

from dataclasses import replace

from sandbox.app.play.clock import MAX_FRAME_TIME
from sandbox.app.playtests.camera import CrowdCamera
from sandbox.app.playtests.idle_world import IdleWorld
from sandbox.app.playtests.runs.shown_runs import ShownRuns
from sandbox.level.loading import Level
from sandbox.render.crowd.data import Ghosts
from sandbox.state import TICK_RATE, Snapshot
from sandbox.util.caching import Memo

_SPEEDS = (1.0, 0.5, 0.2, 4.0, 2.0)
_REWIND_SPEED = 4.0
_END_HOLD = TICK_RATE  # ticks after the last run has ended, before all start again
_WORLD_BUDGET = 0.015  # s per frame


class Overview:
    """Plays stored paths, so any tick can be shown at once."""

    def __init__(self, level: Level) -> None:
        self.tick, self.speed = 0.0, 1.0
        self.paused = False
        self.scrubbing = self.rewinding = False  # the bar is being dragged; the rewind key is held
        self.camera = CrowdCamera(level.layout.spawn)
        self.ghosts: Ghosts | None = None
        self._world = Memo[IdleWorld]()

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def step(self, ticks: int) -> None:
        self.paused, self.tick = True, max(round(self.tick) + ticks, 0)

    def next_speed(self) -> None:
        self.speed = _SPEEDS[(_SPEEDS.index(self.speed) + 1) % len(_SPEEDS)]

    def advance(self, seconds: float, shown: ShownRuns, level: Level) -> None:
        rate = -_REWIND_SPEED if self.rewinding else 0 if self.paused or self.scrubbing else self.speed
        self.tick = max(self.tick + rate * min(seconds, MAX_FRAME_TIME) * TICK_RATE, 0)
        if rate <= 0:
            self.tick = min(self.tick, shown.ticks)
        elif self.tick > shown.ticks + _END_HOLD:
            self.tick = 0
        self.ghosts = shown.tracks.ghosts_at(self.tick)
        self.camera.update(seconds, self.tick, self.ghosts.positions, level.layout, shown.lowest)
        self._world_of(level).simulate_to(self.tick, _WORLD_BUDGET)

    def snapshot(self, level: Level) -> Snapshot:
        return replace(self._world_of(level).snapshot(self.tick), focus=self.camera.focus, zones=self.camera.zones)

    def _world_of(self, level: Level) -> IdleWorld:
        return self._world.get((id(level.layout), level.layout), lambda: IdleWorld(level))
