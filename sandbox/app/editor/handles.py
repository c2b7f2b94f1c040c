"""The points of a selected object that can be dragged, and what dragging each does to its keys."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from sandbox.app.editor.entries import Entry, Keys, tidy
from sandbox.level.things import Round, Thing
from sandbox.state import Floats

_ARM = 0.7  # m from an object to the handle that turns it
_TURN_SNAP = 15.0  # degrees
_ROOM_FOR_CORNERS = 0.75  # m; on a thinner object their handles would crowd those of the sides
_SMALLEST = 0.05  # m
_JOINED = 0.1  # m; a point that is dropped this near its neighbour goes

Snap = Callable[[Floats], Floats]


class Handle(NamedTuple):
    at: Floats  # in the plane of play
    look: str  # size, turn, point or new
    dragged: Callable[[Floats, Snap], Keys]  # to a place


def handles_of(entry: Entry) -> list[Handle]:
    if (thing := entry.thing) is None:
        return []
    handles = _path_handles(entry, thing)
    if getattr(thing, "points", None):
        handles += _corner_handles(entry, thing)
    elif isinstance(thing, Round):
        return [*handles, Handle(entry.at + (thing.radius, 0), "size", partial(_with_radius, entry))]
    else:
        roomy = min(thing.extent) >= _ROOM_FOR_CORNERS
        sides = (np.array(each) for each in product((-1, 0, 1), repeat=2) if any(each) and (roomy or not all(each)))
        handles += [
            Handle(entry.at + thing.turned(side * thing.extent / 2), "size", partial(_resized, entry, thing, side))
            for side in sides
        ]
    top = thing.corners()[:, 1].max()
    arm = np.array([thing.corners()[:, 0].mean(), top + _ARM])
    return [*handles, Handle(entry.at + thing.turned(arm), "turn", partial(_turned, entry, arm))]


def _with_radius(entry: Entry, to: Floats, snap: Snap) -> Keys:
    return entry.keys | {"radius": max(tidy(snap(np.array([2 * math.dist(to, entry.at), 0]))[0] / 2), _SMALLEST)}


def _resized(entry: Entry, thing: Thing, side: Floats, to: Floats, snap: Snap) -> Keys:
    """The opposite side stays. The grid is the level's for an upright object, and otherwise its own."""
    size = np.array(thing.extent)
    reach = thing.turned((to if thing.angle else snap(to)) - entry.at, -1) * side + size / 2
    reach = np.where(side, np.maximum(snap(reach) if thing.angle else reach, _SMALLEST), size)
    return entry.keys | {"at": tidy(entry.at + thing.turned(side * (reach - size) / 2)), "size": tidy(reach)}


def _turned(entry: Entry, arm: Floats, to: Floats, snap: Snap) -> Keys:
    x, y = to - entry.at
    degrees = math.degrees(math.atan2(y, x) - math.atan2(arm[1], arm[0]))
    step = _TURN_SNAP if snap(np.full(2, 0.03))[0] != 0.03 else 1
    angle = (round(degrees / step) * step + 180) % 360 - 180
    return (
        entry.keys | {"angle": angle} if angle else {key: value for key, value in entry.keys.items() if key != "angle"}
    )


def _corner_handles(entry: Entry, thing: Thing) -> list[Handle]:
    corners = thing.corners()

    def dragged(index: int, new: bool, to: Floats, snap: Snap) -> Keys:
        points = _with_point(
            corners,
            index,
            thing.turned(snap(to) - entry.at, -1),
            new=new,
            fewest=3,
            neighbours=corners[[index - 1, (index + (not new)) % len(corners)]],
        )
        return entry.keys | {"points": tidy(points)}

    placed = thing.outline() + entry.at
    middles = (placed + np.roll(placed, 1, axis=0)) / 2
    return [
        Handle(at, look, partial(dragged, index, look == "new"))
        for look, places in (("point", placed), ("new", middles))
        for index, at in enumerate(places)
    ]


def _path_handles(entry: Entry, thing: Thing) -> list[Handle]:
    path = np.reshape(getattr(thing, "path", ()), (-1, 2))
    before = np.vstack([entry.at, path])[:-1]

    def dragged(index: int, new: bool, to: Floats, snap: Snap) -> Keys:
        # A stop is where its centre goes, so it snaps by as much as the object is off the grid.
        stop = entry.at + snap(to - entry.at)
        return entry.keys | {
            "path": tidy(_with_point(path, index, stop, new=new, fewest=1, neighbours=before[index : index + 1]))
        }

    return [
        Handle(at, look, partial(dragged, index, look == "new"))
        for look, places in (("point", path), ("new", (path + before) / 2))
        for index, at in enumerate(places)
    ]


def _with_point(points: Floats, index: int, point: Floats, *, new: bool, fewest: int, neighbours: Floats) -> Floats:
    others = points if new else np.delete(points, index, axis=0)
    if np.linalg.norm(neighbours - point, axis=1).min() < _JOINED and len(others) >= fewest:
        return others
    return np.insert(others, index, point, axis=0)
