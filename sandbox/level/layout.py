"""What stands where in a level: everything in its file but the parameters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import shapely
from pydantic import Field

from sandbox.level import limits
from sandbox.level.document import Document, Place, plain_word
from sandbox.level.fields import AnyCase, Coordinate, Length, Model, Position, Reader, Version
from sandbox.level.objects import Platform, Scenery, Thing, Traveller
from sandbox.level.problems import LevelError, shown
from sandbox.level.shapes import shifted, weld
from sandbox.level.tiles import Contents, read_object, read_tiles
from sandbox.state import Floats, Point, wrapped

Edges = Literal["loop", "walls", "respawn", "open"]

_FALL = 20.0  # m under the lowest solid thing at which the player respawns, by default
_SQUARE = 8.0  # m, as in limits.AREA


class LevelFile(Model):
    """The top of a level's file."""

    version: Version = 1
    """The format's version."""
    name: str | None = None
    """Shown in the window; by default the file's name."""
    width: Annotated[Length, Field(ge=2)]
    """Metres from end to end; x runs from -width/2 to width/2."""
    edges: Annotated[Edges, AnyCase] = "loop"
    """The ends are joined, walled, deadly, or not there."""
    spawn: Position | None = None
    """Where the player's feet start, [x, y] in metres; or put a `P` in the tiles."""
    kill_y: Coordinate | None = None
    """Falling below this respawns; by default 20 m under the lowest solid thing."""
    params: Any = None
    """Parameters for this level alone, nested or dotted."""
    tiles: Any = None
    """A tile layer, or a list of them."""
    objects: list[Any] = Field(default_factory=list)
    """The objects, each with a `type`."""
    notes: Any = None
    """Anything you like."""
    schema_url: Any = Field(default=None, alias="$schema")
    """For your editor; not read."""


@dataclass(frozen=True)
class Layout:
    name: str
    width: float  # m
    edges: Edges
    spawn: Point  # m
    objects: tuple[Thing, ...]  # tiles included
    given_kill_y: float | None = None  # m
    places: tuple[Place, ...] = field(default=(), compare=False)  # where each object is written
    spawn_place: Place = field(default=(), compare=False)

    @property
    def period(self) -> float:
        """Metres after which the level repeats, or 0 if it does not."""
        return self.width if self.edges == "loop" else 0.0

    @cached_property
    def kill_y(self) -> float:
        if self.given_kill_y is not None:
            return self.given_kill_y
        return float(self._platform_boxes[:, 1].min(initial=self.spawn[1])) - _FALL

    @cached_property
    def outline_boxes(self) -> Floats:
        """Left, bottom, right and top of each object, about its `at`."""
        return np.array([thing.box() for thing in self.objects], np.float64).reshape(-1, 4)

    @cached_property
    def sizes(self) -> Floats:
        """The width, height and thickness of each."""
        boxes = self.outline_boxes
        return np.column_stack([boxes[:, 2:] - boxes[:, :2], [thing.thickness for thing in self.objects]])

    @cached_property
    def boxes(self) -> Floats:
        """The same in the level, over all of each one's path."""
        stops: Floats = np.array([_span_of_stops(thing) for thing in self.objects]).reshape(-1, 4)
        return stops + self.outline_boxes

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top of what is played in."""
        played = self.boxes[np.array([not isinstance(thing, Scenery) for thing in self.objects], bool)]
        x, y = self.spawn
        left, bottom, right, top = np.vstack([played, (x - 1, y, x + 1, y + 2)]).T
        half = self.width / 2
        ends = (float(left.min()), float(right.max())) if self.edges == "open" else (-half, half)
        return ends[0], float(bottom.min()), ends[1], float(top.max())

    @cached_property
    def counts(self) -> Counter[type[Thing]]:
        return Counter(map(type, self.objects))

    @cached_property
    def _platform_boxes(self) -> Floats:
        return np.asarray(self.boxes[np.array([isinstance(thing, Platform) for thing in self.objects], bool)])

    def top_at(self, x: float, near: float, otherwise: float) -> float:
        """The height of the platform top at x that is nearest to the height `near`."""
        boxes = self._platform_boxes
        tops = boxes[(boxes[:, 0] <= x) & (x <= boxes[:, 2]), 3]
        return float(tops[np.abs(tops - near).argmin()]) if len(tops) else otherwise

    def name_of(self, index: int) -> str:
        thing = self.objects[index]
        return thing.id or f"{thing.kind}#{index}"

    def number_of(self, thing: Thing) -> int | None:
        """Where an object of an earlier version of the level is in this one: by its id, or else unedited."""
        same = (
            index for index, each in enumerate(self.objects) if (each.id == thing.id if thing.id else each == thing)
        )
        return next(same, None)

    def polygon(self, thing: Thing) -> Any:
        """Where an object starts; on a loop, the copy within the level."""
        x, y = thing.at
        return shapely.Polygon(thing.outline() + np.array([wrapped(x, self.period), y]))

    @cached_property
    def solid(self) -> Any:
        """All of the ground, as one shape."""
        shape = self.merged(thing for thing in self.objects if thing.is_ground)
        shapely.prepare(shape)
        return shape

    def merged(self, things: Iterable[Thing]) -> Any:
        """The objects as one shape with no inner edges. On a loop it runs a whole width past both ends."""
        shape = weld([self.polygon(thing) for thing in things])
        if not self.period or shape.is_empty:
            return shape
        return weld([shifted(shape, x, 0) for x in (-self.period, 0, self.period)])


def _span_of_stops(thing: Thing) -> tuple[float, ...]:
    if not (isinstance(thing, Traveller) and thing.path):
        return thing.at * 2
    xs, ys = zip(thing.at, *thing.path, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def read_layout(document: Document) -> Layout:
    reader = Reader(document)
    entries = reader.entries(document.data, (), "a level")
    if entries is None:
        raise LevelError(*reader.problems)
    top = reader.read(LevelFile, entries, (), "a level")
    contents = _read_contents(reader, entries)
    if top and top.spawn:
        contents.spawns.insert(0, (top.spawn, ("spawn",)))
    for _, place in contents.spawns[1:]:
        reader.report(place, 'this is a second spawn; keep one "spawn" or one P')
    if not contents.spawns and entries.get("spawn") is None and not (reader.problems and "tiles" in entries):
        reader.report((), 'a level needs "spawn": [x, y], or a P in its tiles')
    _check_ids(reader, entries.get("objects"))
    if reader.problems or top is None:
        raise LevelError(*reader.problems)
    layout = Layout(
        name=top.name or document.file.path.stem,
        width=top.width,
        edges=top.edges,
        spawn=contents.spawns[0][0],
        objects=tuple(thing for thing, _ in contents.things),
        given_kill_y=top.kill_y,
        spawn_place=contents.spawns[0][1],
        places=tuple(place for _, place in contents.things),
    )
    cells = np.ceil(layout.sizes / _SQUARE)
    squares = (cells * np.roll(cells, 1, axis=1)).max(1, initial=0)  # on its largest side
    if len(squares):
        reader.refuse(layout.places[squares.argmax()], limits.AREA, int(squares.sum()))
    return layout


def _read_contents(reader: Reader, entries: dict[str, Any]) -> Contents:
    contents = Contents()
    objects, tiles = entries.get("objects"), entries.get("tiles")
    objects = objects if isinstance(objects, list) else []
    reader.refuse(("objects",), limits.OBJECTS, len(objects))
    for index, raw in enumerate(objects):
        if thing := read_object(reader, raw, ("objects", index)):
            contents.things.append((thing, ("objects", index)))
    if isinstance(tiles, list):
        reader.refuse(("tiles",), limits.TILE_LAYERS, len(tiles))
        for index, raw in enumerate(tiles):
            read_tiles(reader, raw, ("tiles", index), contents)
    elif tiles is not None:
        read_tiles(reader, tiles, ("tiles",), contents)
    return contents


def _check_ids(reader: Reader, objects: Any) -> None:
    """In the text as written, so that an object with another mistake counts too."""
    seen: dict[str, int] = {}
    for index, raw in enumerate(objects if isinstance(objects, list) else ()):
        name = (
            next((value for key, value in raw.items() if plain_word(key) == "id"), None)
            if isinstance(raw, dict)
            else None
        )
        if isinstance(name, str) and seen.setdefault(name, index) != index:
            line = reader.document.problem(("objects", seen[name]), "").line
            reader.report(("objects", index, "id"), f"the id {shown(name)} is taken, on line {line}; choose another")
