"""What is drawn and listed for some runs of one level. Each part is worked out when it is first needed."""

from __future__ import annotations

import math
from collections.abc import Sequence, Set
from functools import cached_property

import numpy as np

from sandbox.app.playtests.runs.events import (
    EVENT_COLORS,
    EVENT_SHAPES,
    Cluster,
    EventKind,
    RunEvent,
    cluster_events,
    events_of,
    lowest_marker_height,
)
from sandbox.app.playtests.runs.paths import crowd_paths
from sandbox.app.playtests.runs.tracks import Tracks
from sandbox.level.playtests.run import Playtest
from sandbox.render.crowd.data import Paths, Pins
from sandbox.util.types import IntArray, Point


class ShownRuns:
    """The runs that are shown, with their ghosts, paths, events and pins."""

    def __init__(
        self, runs: Sequence[Playtest], periods: Point, on_floor: bool, give_ups: Set[Playtest] = frozenset()
    ) -> None:
        self.give_ups = give_ups
        self.runs, self._periods, self._on_floor = tuple(runs), periods, on_floor
        self.ticks = max((run.ticks for run in runs), default=0)

    @cached_property
    def tracks(self) -> Tracks:
        return Tracks(self.runs, self._on_floor)

    @cached_property
    def paths(self) -> Paths:
        return crowd_paths(self.runs)

    @cached_property
    def lowest(self) -> float:
        """The height in metres below which no marker is put, and the camera follows no fall."""
        return -math.inf if self._on_floor else lowest_marker_height(self.runs)

    @cached_property
    def event_ticks(self) -> dict[EventKind, IntArray]:
        return {kind: np.array([each.tick for each in events], np.int64) for kind, events in self.events.items()}

    @cached_property
    def events(self) -> dict[EventKind, list[RunEvent]]:
        events = [event for run in self.runs for event in events_of(run, self.lowest, gave_up=run in self.give_ups)]
        return {kind: [each for each in events if each.kind == kind] for kind in EVENT_COLORS}

    @cached_property
    def clusters(self) -> dict[EventKind, list[Cluster]]:
        return {kind: cluster_events(events, self._periods) for kind, events in self.events.items()}

    @cached_property
    def pins(self) -> dict[EventKind, Pins]:
        """A pin for each of `clusters`."""
        return {
            kind: Pins(
                EVENT_SHAPES[kind],
                EVENT_COLORS[kind],
                np.reshape([each.at for each in clusters], (-1, 2)),
                np.array([len(each.events) for each in clusters], np.int64),
            )
            for kind, clusters in self.clusters.items()
        }
