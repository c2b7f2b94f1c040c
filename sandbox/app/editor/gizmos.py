"""The points of a selected object that can be dragged, and what dragging each does to its keys.

What the editor draws over the level: outlines, paths, wires, handles, and the grid at the pointer.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from sandbox.app.edits.entries import JsonObject, ObjectEntry, round_for_json
from sandbox.level.geometry.polygons import polygon_edges, polyline_edges
from sandbox.level.level_data import LevelData
from sandbox.level.objects.base import CircleDef, ObjectDef
from sandbox.level.objects.groups import target_ids
from sandbox.level.objects.tiles import TileLayer
from sandbox.render.view import LineSet
from sandbox.util.types import FloatArray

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


SELECTION_COLOR = "#ffc21f"

OUTLINE_COLOR, _PATH_COLOR, _LINK_COLOR, _INVISIBLE_COLOR = "#27324a", "#ffffff", "#ff5fa2", "#12a5a0"
_HANDLE_STYLES = {
    "size": ("#ffffff", 8),
    "turn": ("#5fd39a", 10),
    "point": ("#58a6ff", 10),
    "new": ("#bfdcff", 6),
}  # points
_FULL_HANDLE_SPAN, _MIN_HANDLE_SCALE = 44, 0.45  # points across an object with handles of full size; of that size
_MAX_OUTLINES = 400  # outlines


def outlines(things: Iterable[ObjectDef], color: str, width: float) -> Iterator[LineSet]:
    by_offset: dict[float, list[FloatArray]] = {}
    for thing, _ in zip(things, range(_MAX_OUTLINES), strict=False):
        by_offset.setdefault(outline_offset(thing), []).append(polygon_edges(thing.outline() + thing.at))
    return (LineSet(np.concatenate(edges), color, width, offset) for offset, edges in by_offset.items())


def outline_offset(thing: ObjectDef) -> float:
    """Where its outline is drawn: on the side that is seen, so that it hugs the picture."""
    if thing.kind == "zone":
        return 0.0
    flat = thing.kind in ("coin", "ball", "goal", "checkpoint", "ladder", "scenery") or thing.sprite
    return thing.offset + (thing.thickness / 2 if thing.on_floor else 0 if flat else -thing.thickness / 2)


def invisible_outlines(layout: LevelData) -> Iterator[LineSet]:
    numbers = np.flatnonzero(layout.object_table["zone"] | layout.object_table["hidden"])[:_MAX_OUTLINES]
    return outlines((layout.objects[number] for number in numbers.tolist()), _INVISIBLE_COLOR, 1.5)


def link_lines(layout: LevelData, things: list[ObjectDef]) -> Iterator[LineSet]:
    """Where each travels, and what it works."""
    for thing in things[:20]:
        stops = getattr(thing, "path", None) or (
            [np.add(thing.at, opening)] if (opening := getattr(thing, "opening", None)) else []
        )
        if stops:
            route = np.array([thing.at, *stops])
            yield LineSet(polyline_edges(route), _PATH_COLOR, 2, outline_offset(thing))
            yield LineSet(polygon_edges(thing.outline() + route[-1]), _PATH_COLOR, 1, outline_offset(thing))
        if targets := set(getattr(thing, "targets", ())):
            ends = [(thing.at, each.at) for each in layout.objects if each.id and target_ids(each) & targets]
            yield LineSet(np.reshape(ends, (-1, 2, 2)), _LINK_COLOR, 2)


def handle_dots(handles: list[GizmoHandle], offset: float, room: float) -> Iterator[LineSet]:
    """On an object that is just `room` points across, they shrink, or they would hide it."""
    share = min(max(room / _FULL_HANDLE_SPAN, _MIN_HANDLE_SCALE), 1)
    for look, (color, width) in _HANDLE_STYLES.items():
        if places := [(handle.position, handle.position) for handle in handles if handle.kind == look]:
            for ink, across in ((OUTLINE_COLOR, width + 3), (color, width)):
                yield LineSet(np.array(places), ink, across * share, offset)


def brush_lines(layer: TileLayer, at: FloatArray, color: str, *, on_paper: bool) -> Iterator[LineSet]:
    """The cell that would be painted, among its neighbours."""
    corner = layer.at + np.floor((at - layer.at) / layer.size) * layer.size
    steps = np.arange(-2.0, 4)
    upright = np.array([[(step, -2.5), (step, 3.5)] for step in steps])
    grid = corner + np.concatenate([upright, upright[..., ::-1]]) * layer.size
    yield LineSet(grid, OUTLINE_COLOR if on_paper else "#ffffff", 0.7)
    yield LineSet(polygon_edges(corner + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * layer.size), color, 3)
