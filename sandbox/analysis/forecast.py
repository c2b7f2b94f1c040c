"""What recorded input would do from a moment on, in the level as it is now."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from sandbox.analysis.timeline import Moment
from sandbox.level.layout import Layout
from sandbox.level.loading import Level
from sandbox.level.params import Params
from sandbox.level.replay import Replay
from sandbox.render.memo import Memo
from sandbox.sim.bookmark import Renumbering
from sandbox.sim.sketch import Sketch
from sandbox.state import TICK_RATE, PlayerState, Point, Snapshot, Trail

Step = tuple[int, PlayerState, int]  # the tick, the player, and the deaths so far


class Forecaster:
    """It keeps its copy of the world, and its table from the last old layout, for as long as they serve."""

    def __init__(self) -> None:
        self._sketch: Sketch | None = None
        self._renumbering = Memo[Renumbering]()

    def carried_over(self, then: Layout, snapshot: Snapshot, level: Level) -> Snapshot:
        """A snapshot of an earlier version of the level, for this one."""
        return snapshot if then is level.layout else self._table(then, level).snapshot(snapshot)

    def steps(self, moment: Moment, tick: int, level: Level, script: Replay, ticks: int) -> Iterator[Step]:
        """From `tick` on. The moment may be a little earlier, and up to there its own parameters hold."""
        if not self._sketch or self._sketch.game.layout is not level.layout:
            self._sketch = Sketch(level)
        sketch, then, bookmark = self._sketch, moment.edition.layout, moment.bookmark
        snapshot = self.carried_over(then, moment.snapshot, level)
        if snapshot is not moment.snapshot:
            bookmark = self._table(then, level).bookmark(bookmark, snapshot)
        sketch.return_to(level.with_values(moment.in_play), snapshot, bookmark)
        for now in range(snapshot.tick, tick + ticks + 1):
            if now == tick:
                sketch.use(level)
            if now >= tick:
                yield now, sketch.game.player.state(), sketch.game.progress.deaths
            for event in script.events_at(now):
                if event.place:
                    sketch.game.place(event.place)
            sketch.step(script.command(now))

    def _table(self, then: Layout, level: Level) -> Renumbering:
        return self._renumbering.get((then, level.layout), lambda: Renumbering(then, level.layout))


def steps_of(snapshots: Iterable[Snapshot]) -> list[Step]:
    return [(each.tick, each.player, each.deaths) for each in snapshots]


def trail_of(steps: list[Step], params: Params) -> Trail:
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
