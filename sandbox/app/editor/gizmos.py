"""The points of a selected object that can be dragged, and what dragging each does to its keys."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from sandbox.app.editor.entries import JsonObject, ObjectEntry, round_for_json
from sandbox.level.things import CircleDef, ObjectDef
from sandbox.state import FloatArray

_ROTATE_HANDLE_OFFSET = 0.7  # m from an object to the handle that turns it
_ANGLE_SNAP = 15.0  # degrees
_MIN_SIZE_FOR_CORNERS = 0.75  # m; on a thinner object their handles would crowd those of the sides
_MIN_SIZE = 0.05  # m
_MERGE_DISTANCE = 0.1  # m; a point that is dropped this near its neighbour goes

Snap = Callable[[FloatArray], FloatArray]


class GizmoHandle(NamedTuple):
    position: FloatArray  # in the plane of play
    kind: str  # size, turn, point or new
    drag_to: Callable[[FloatArray, Snap], JsonObject]  # to a place


def handles_of(entry: ObjectEntry) -> list[GizmoHandle]:
    if (thing := entry.obj) is None:
        return []
    handles = _path_handles(entry, thing)
    if getattr(thing, "points", None):
        handles += _corner_handles(entry, thing)
    elif isinstance(thing, CircleDef):
        return [*handles, GizmoHandle(entry.position + (thing.radius, 0), "size", partial(_drag_radius, entry))]
    else:
        roomy = min(thing.extent) >= _MIN_SIZE_FOR_CORNERS
        sides = (np.array(each) for each in product((-1, 0, 1), repeat=2) if any(each) and (roomy or not all(each)))
        handles += [
            GizmoHandle(
                entry.position + thing.rotate(side * thing.extent / 2), "size", partial(_drag_size, entry, thing, side)
            )
            for side in sides
        ]
    top = thing.corners()[:, 1].max()
    arm = np.array([thing.corners()[:, 0].mean(), top + _ROTATE_HANDLE_OFFSET])
    return [*handles, GizmoHandle(entry.position + thing.rotate(arm), "turn", partial(_drag_rotation, entry, arm))]


def _drag_radius(entry: ObjectEntry, to: FloatArray, snap: Snap) -> JsonObject:
    return entry.keys | {
        "radius": max(round_for_json(snap(np.array([2 * math.dist(to, entry.position), 0]))[0] / 2), _MIN_SIZE)
    }


def _drag_size(entry: ObjectEntry, thing: ObjectDef, side: FloatArray, to: FloatArray, snap: Snap) -> JsonObject:
    """The opposite side stays. The grid is the level's for an upright object, and otherwise its own."""
    size = np.array(thing.extent)
    reach = thing.rotate((to if thing.angle else snap(to)) - entry.position, -1) * side + size / 2
    reach = np.where(side, np.maximum(snap(reach) if thing.angle else reach, _MIN_SIZE), size)
    return entry.keys | {
        "at": round_for_json(entry.position + thing.rotate(side * (reach - size) / 2)),
        "size": round_for_json(reach),
    }


def _drag_rotation(entry: ObjectEntry, arm: FloatArray, to: FloatArray, snap: Snap) -> JsonObject:
    x, y = to - entry.position
    degrees = math.degrees(math.atan2(y, x) - math.atan2(arm[1], arm[0]))
    step = _ANGLE_SNAP if snap(np.full(2, 0.03))[0] != 0.03 else 1
    angle = (round(degrees / step) * step + 180) % 360 - 180
    return (
        entry.keys | {"angle": angle} if angle else {key: value for key, value in entry.keys.items() if key != "angle"}
    )


def _corner_handles(entry: ObjectEntry, thing: ObjectDef) -> list[GizmoHandle]:
    corners = thing.corners()

    def dragged(index: int, new: bool, to: FloatArray, snap: Snap) -> JsonObject:
        points = _move_point(
            corners,
            index,
            thing.rotate(snap(to) - entry.position, -1),
            new=new,
            fewest=3,
            neighbours=corners[[index - 1, (index + (not new)) % len(corners)]],
        )
        return entry.keys | {"points": round_for_json(points)}

    placed = thing.outline() + entry.position
    middles = (placed + np.roll(placed, 1, axis=0)) / 2
    return [
        GizmoHandle(at, look, partial(dragged, index, look == "new"))
        for look, places in (("point", placed), ("new", middles))
        for index, at in enumerate(places)
    ]


def _path_handles(entry: ObjectEntry, thing: ObjectDef) -> list[GizmoHandle]:
    path = np.reshape(getattr(thing, "path", ()), (-1, 2))
    before = np.vstack([entry.position, path])[:-1]

    def dragged(index: int, new: bool, to: FloatArray, snap: Snap) -> JsonObject:
        # A stop is where its centre goes, so it snaps by as much as the object is off the grid.
        stop = entry.position + snap(to - entry.position)
        return entry.keys | {
            "path": round_for_json(
                _move_point(path, index, stop, new=new, fewest=1, neighbours=before[index : index + 1])
            )
        }

    return [
        GizmoHandle(at, look, partial(dragged, index, look == "new"))
        for look, places in (("point", path), ("new", (path + before) / 2))
        for index, at in enumerate(places)
    ]


def _move_point(
    points: FloatArray, index: int, point: FloatArray, *, new: bool, fewest: int, neighbours: FloatArray
) -> FloatArray:
    others = points if new else np.delete(points, index, axis=0)
    if np.linalg.norm(neighbours - point, axis=1).min() < _MERGE_DISTANCE and len(others) >= fewest:
        return others
    return np.insert(others, index, point, axis=0)
