"""What the editor draws over the level: outlines, paths, wires, handles, and the grid at the pointer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from sandbox.app.editor.handles import Handle
from sandbox.level.layout import Layout
from sandbox.level.placing import answers_to
from sandbox.level.shapes import edges_along, edges_round
from sandbox.level.things import Thing
from sandbox.level.tiles import TileLayer
from sandbox.render.view import Lines
from sandbox.state import Floats

SELECTED = "#ffc21f"

DARK, _PATH, _WIRE, _UNSEEN = "#27324a", "#ffffff", "#ff5fa2", "#12a5a0"
_HANDLES = {"size": ("#ffffff", 8), "turn": ("#5fd39a", 10), "point": ("#58a6ff", 10), "new": ("#bfdcff", 6)}  # points
_ROOMY, _LEAST_SHARE = 44, 0.45  # points across an object with handles of full size; of that size
_MOST = 400  # outlines


def outlines(things: Iterable[Thing], color: str, width: float) -> Iterator[Lines]:
    by_offset: dict[float, list[Floats]] = {}
    for thing, _ in zip(things, range(_MOST), strict=False):
        by_offset.setdefault(face_of(thing), []).append(edges_round(thing.outline() + thing.at))
    return (Lines(np.concatenate(edges), color, width, offset) for offset, edges in by_offset.items())


def face_of(thing: Thing) -> float:
    """Where its outline is drawn: on the side that is seen, so that it hugs the picture."""
    if thing.kind == "zone":
        return 0.0
    flat = thing.kind in ("coin", "ball", "goal", "checkpoint", "ladder", "scenery") or thing.sprite
    return thing.offset + (thing.thickness / 2 if thing.on_floor else 0 if flat else -thing.thickness / 2)


def unseen(layout: Layout) -> Iterator[Lines]:
    numbers = np.flatnonzero(layout.facts["zone"] | layout.facts["hidden"])[:_MOST]
    return outlines((layout.objects[number] for number in numbers.tolist()), _UNSEEN, 1.5)


def links(layout: Layout, things: list[Thing]) -> Iterator[Lines]:
    """Where each travels, and what it works."""
    for thing in things[:20]:
        stops = getattr(thing, "path", None) or (
            [np.add(thing.at, opening)] if (opening := getattr(thing, "opening", None)) else []
        )
        if stops:
            route = np.array([thing.at, *stops])
            yield Lines(edges_along(route), _PATH, 2, face_of(thing))
            yield Lines(edges_round(thing.outline() + route[-1]), _PATH, 1, face_of(thing))
        if targets := set(getattr(thing, "targets", ())):
            ends = [(thing.at, each.at) for each in layout.objects if each.id and answers_to(each) & targets]
            yield Lines(np.reshape(ends, (-1, 2, 2)), _WIRE, 2)


def dots(handles: list[Handle], offset: float, room: float) -> Iterator[Lines]:
    """On an object that is just `room` points across, they shrink, or they would hide it."""
    share = min(max(room / _ROOMY, _LEAST_SHARE), 1)
    for look, (color, width) in _HANDLES.items():
        if places := [(handle.at, handle.at) for handle in handles if handle.look == look]:
            for ink, across in ((DARK, width + 3), (color, width)):
                yield Lines(np.array(places), ink, across * share, offset)


def brush(layer: TileLayer, at: Floats, color: str, *, on_paper: bool) -> Iterator[Lines]:
    """The cell that would be painted, among its neighbours."""
    corner = layer.at + np.floor((at - layer.at) / layer.size) * layer.size
    steps = np.arange(-2.0, 4)
    upright = np.array([[(step, -2.5), (step, 3.5)] for step in steps])
    grid = corner + np.concatenate([upright, upright[..., ::-1]]) * layer.size
    yield Lines(grid, DARK if on_paper else "#ffffff", 0.7)
    yield Lines(edges_round(corner + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * layer.size), color, 3)
