"""What the editor draws over the level: outlines, paths, wires, handles, and the grid at the pointer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from sandbox.app.editor.handles import GizmoHandle
from sandbox.level.layout import LevelData
from sandbox.level.placing import target_ids
from sandbox.level.shapes import polygon_edges, polyline_edges
from sandbox.level.things import ObjectDef
from sandbox.level.tiles import TileLayer
from sandbox.render.view import LineSet
from sandbox.state import FloatArray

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
