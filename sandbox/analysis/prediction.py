"""What recorded input would do from a moment on, in the level as it is now."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from sandbox.analysis.timeline import Keyframe
from sandbox.level.level_data import LevelData
from sandbox.level.loading import Level
from sandbox.level.params.builtin import Params
from sandbox.level.replay import Replay
from sandbox.sim.preview_world import PreviewWorld
from sandbox.sim.save_state import IndexRemap
from sandbox.state import TICK_RATE, PlayerState, Snapshot, Trail
from sandbox.util.caching import Memo
from sandbox.util.types import Point

TrailSample = tuple[int, PlayerState, int]  # the tick, the player, and the deaths so far


class Predictor:
    """It keeps its copy of the world, and its table from the last old layout, for as long as they serve."""

    def __init__(self) -> None:
        self._preview: PreviewWorld | None = None
        self._remap_cache = Memo[IndexRemap]()

    def remap_snapshot(self, then: LevelData, snapshot: Snapshot, level: Level) -> Snapshot:
        """A snapshot of an earlier version of the level, for this one."""
        return snapshot if then is level.layout else self._index_remap(then, level).remap_snapshot(snapshot)

    def predict(self, moment: Keyframe, tick: int, level: Level, script: Replay, ticks: int) -> Iterator[TrailSample]:
        """From `tick` on. The moment may be a little earlier, and up to there its own parameters hold."""
        if not self._preview or self._preview.game.layout is not level.layout:
            self._preview = PreviewWorld(level)
        sketch, then, bookmark = self._preview, moment.revision.layout, moment.save_state
        snapshot = self.remap_snapshot(then, moment.snapshot, level)
        if snapshot is not moment.snapshot:
            bookmark = self._index_remap(then, level).remap_save_state(bookmark, snapshot)
        sketch.restore(level.with_values(moment.gameplay_values), snapshot, bookmark)
        for now in range(snapshot.tick, tick + ticks + 1):
            if now == tick:
                sketch.set_level(level)
            if now >= tick:
                yield now, sketch.game.player.state(), sketch.game.state.deaths
            for event in script.events_at(now):
                if event.position:
                    sketch.game.place(event.position)
            sketch.step(script.command(now))

    def _index_remap(self, then: LevelData, level: Level) -> IndexRemap:
        return self._remap_cache.get((then, level.layout), lambda: IndexRemap(then, level.layout))


def trail_samples(snapshots: Iterable[Snapshot]) -> list[TrailSample]:
    return [(each.tick, each.player, each.deaths) for each in snapshots]


def build_trail(steps: list[TrailSample], params: Params) -> Trail:
    """A ghost is left out where it would stand in the last one, or in the player."""
    gap, ghosts, deaths = max(round(params.timeline.ghost_gap * TICK_RATE), 1), [], list[Point]()
    last_tick, last, _ = steps[0]
    for (_, before, died), (tick, player, dead) in pairwise(steps):
        deaths += [before.at] * (dead > died)
        if tick // gap > last_tick // gap:
            last_tick = tick
            if math.dist(player.at, last.at) > params.player.width:
                ghosts.append((tick, last := player))
    return Trail(np.array([player.at for _, player, _ in steps]), tuple(ghosts), tuple(deaths))
