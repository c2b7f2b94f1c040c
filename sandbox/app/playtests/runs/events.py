"""The moments of a run that get a marker, and their grouping by place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from sandbox.level.playtests.run import Outcome, Playtest
from sandbox.render.crowd.data import PinShape
from sandbox.util.maths import wrap, wrap_point
from sandbox.util.types import FloatArray, Point

EventKind = Literal["death", "give-up", "mark"]

OUTCOME_COLORS: dict[Outcome, str] = {
    "won": "#1fdc8c",
    "restarted": "#4f7bff",
    "quit": "#ff8f14",
    "error": "#ff4f9a",
    "unfinished": "#c9c2dc",
}
EVENT_COLORS: dict[EventKind, str] = {"death": "#e5342b", "give-up": "#e08200", "mark": "#8f45f0"}  # back to front
EVENT_SHAPES: dict[EventKind, PinShape] = {"death": "cross", "give-up": "square", "mark": "exclamation"}

_CLUSTER_RADIUS = 1.4  # m
_FALL_DEPTH = 0.4  # m below the lowest ground that anyone stood on, at which a fall is marked
_MAX_CLUSTERS = 2000


class RunEvent(NamedTuple):
    """A death, a mark, or the end of a run whose player gave up."""

    kind: EventKind
    run: Playtest
    tick: int
    at: Point  # m, where its marker points
    note: str = ""
    fell_to: Point | None = None  # m, where it happened, if that is below the marker

    @property
    def place(self) -> Point:
        """Where it happened, as the report gives it."""
        return self.fell_to or self.at


class Cluster(NamedTuple):
    """Events of one kind that happened at about the same place, and share a marker."""

    at: Point  # m
    events: tuple[RunEvent, ...]
    place: Point  # m, the mean of where they happened


def events_of(run: Playtest, lowest: float, *, gave_up: bool) -> list[RunEvent]:
    """Return a run's events. One that is lower than `lowest` metres is moved to where the player fell past that."""
    events = [RunEvent("death", run, each.tick, each.at) for each in run.deaths]
    events += [RunEvent("mark", run, each.tick, each.at, each.note) for each in run.marks]
    events += [RunEvent("give-up", run, run.ticks, run.path.end)] * gave_up
    return [
        each if each.at[1] >= lowest else each._replace(at=_fall_point(each, lowest), fell_to=each.at)
        for each in events
    ]


def lowest_marker_height(runs: Sequence[Playtest]) -> float:
    """Return the height under which a platformer's markers would be out of view, as the end of a fall is."""
    heights = [run.path.points[:, 1] for run in runs]
    stood = [each[2:][(each[2:] == each[1:-1]) & (each[2:] == each[:-2])] for each in heights]
    return min((float(each.min()) for each in stood if len(each)), default=-np.inf) - _FALL_DEPTH


def cluster_events(events: Sequence[RunEvent], periods: Point) -> list[Cluster]:
    """Group events round the places that have the most, and return the largest groups first."""
    points = np.reshape([each.at for each in events], (-1, 2))
    _, cells, counts = np.unique(points // _CLUSTER_RADIUS, axis=0, return_inverse=True, return_counts=True)
    free, clusters = np.ones(len(points), bool), list[Cluster]()
    for seed in np.argsort(-counts[cells.ravel()], kind="stable").tolist():
        if free[seed] and len(clusters) < _MAX_CLUSTERS:
            members = np.flatnonzero(
                free & (np.hypot(*offsets_from(points[seed], points, periods).T) < _CLUSTER_RADIUS)
            )
            free[members] = False
            offsets = offsets_from(points[seed], points[members], periods)
            # The most central event's own place, since an average could be inside a wall.
            centre = events[members[np.hypot(*(offsets - offsets.mean(0)).T).argmin()]].at
            grouped = tuple(events[each] for each in members.tolist())
            clusters.append(Cluster(centre, grouped, _mean_place(grouped, periods)))
    return sorted(clusters, key=lambda each: -len(each.events))


def offsets_from(origin: FloatArray, points: FloatArray, periods: Point) -> FloatArray:
    """Return `points - origin`, taking the short way round a loop."""
    offsets: FloatArray = points - origin
    offsets[..., 0], offsets[..., 1] = wrap(offsets[..., 0], periods[0]), wrap(offsets[..., 1], periods[1])
    return offsets


def _mean_place(events: Sequence[RunEvent], periods: Point) -> Point:
    places = np.array([each.place for each in events], float)
    return wrap_point((places[0] + offsets_from(places[0], places, periods).mean(0)).tolist(), periods)


def _fall_point(event: RunEvent, height: float) -> Point:
    path = event.run.path
    above = np.flatnonzero((path.ticks < event.tick) & (path.points[:, 1] >= height))
    return (float(path.points[above[-1], 0]), height) if len(above) else event.at
