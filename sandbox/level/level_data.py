"""What stands where in a level: everything in its file but the parameters."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
import shapely
from numpy.typing import ArrayLike
from pydantic import Field

from sandbox.level.files import limits
from sandbox.level.files.errors import LevelError, closest_match, format_value
from sandbox.level.geometry.polygons import translate_shape, weld
from sandbox.level.objects.art import ArtLayer, read_art
from sandbox.level.objects.base import ObjectDef, PathFollower
from sandbox.level.objects.builtin import Hazard, Platform, Scenery, Zone
from sandbox.level.objects.floor_heights import place_on_floor
from sandbox.level.objects.groups import ObjectCache, ObjectExpander, RepeatRow, check_targets
from sandbox.level.objects.props import Prop, read_props
from sandbox.level.objects.tiles import LevelContents, read_tiles
from sandbox.level.parsing.fields import AnyCase, Coordinate, DocumentReader, FileModel, Length, Position, Version
from sandbox.level.parsing.json_document import JsonDocument, JsonPath, normalize_word
from sandbox.level.terrain.definitions import MAX_TERRAIN_HEIGHT, TerrainDef, read_terrain
from sandbox.util.maths import wrap_point
from sandbox.util.types import FloatArray, Point

Edges = Literal["loop", "walls", "respawn", "open"]

_KILL_MARGIN = 20.0  # m under the lowest solid thing at which the player respawns, by default
_OBJECT_DTYPE = np.dtype(
    [("at", float, 2), ("outline", float, 4), ("stops", float, 4), ("thickness", float), ("offset", float)]
    + [
        (name, bool)
        for name in (
            "platform",
            "hazard",
            "scenery",
            "zone",
            "axis_aligned",
            "rigid",
            "moves",
            "ground",
            "hidden",
            "names_files",
        )
    ]
)
_AREA_CELL = 8.0  # m, as in limits.AREA


class LevelFile(FileModel):
    """The top of a level's file."""

    version: Version = 1
    """The format's version."""
    name: str | None = None
    """Shown in the window; by default the file's name."""
    width: Annotated[Length, Field(ge=2)]
    """Metres from end to end; x runs from -width/2 to width/2."""
    plane: Annotated[Literal["wall", "floor"], AnyCase] = "wall"
    """Played upright, or on the ground with no gravity; there the second number of each pair is z."""
    length: Annotated[Length, Field(ge=2)] | None = None
    """On a floor level: metres from end to end in z, where `edges` then apply too. By default z has no ends."""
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
    groups: dict[str, Any] = Field(default_factory=dict)
    """Lists of objects by name, which an object of the type `group` puts down."""
    art: list[Any] = Field(default_factory=list)
    """Layers of flat pictures."""
    props: list[Any] = Field(default_factory=list)
    """Scenery for curved space, placed by angles."""
    terrain: Any = None
    """Land without end, with its scatter and its city; it needs `"edges": "open"`."""
    notes: Any = None
    """Anything you like."""
    schema_url: Any = Field(default=None, alias="$schema")
    """For your editor; not read."""


@dataclass(frozen=True)
class LevelData:
    name: str
    width: float  # m
    edges: Edges
    spawn: Point  # m
    objects: tuple[ObjectDef, ...]  # tiles included
    explicit_kill_y: float | None = None  # m
    props: tuple[Prop, ...] = ()
    terrain: TerrainDef | None = None
    art: tuple[ArtLayer, ...] = ()
    on_floor: bool = False  # the second number of each pair is z, and not y
    length: float = 0.0  # m in z, if a floor level has ends there
    json_paths: tuple[JsonPath, ...] = field(default=(), compare=False)  # where each object is written
    spawn_json_path: JsonPath = field(default=(), compare=False)
    repeat_rows: tuple[RepeatRow, ...] = field(default=(), compare=False)  # each use of `repeat`, in groups too

    @property
    def period(self) -> float:
        """Metres after which the level repeats, or 0 if it does not."""
        return self.width if self.edges == "loop" else 0.0

    @cached_property
    def periods(self) -> Point:
        """The same along both axes of play."""
        return self.period, self.length if self.period else 0.0

    @cached_property
    def seam_shifts(self) -> tuple[Point, ...]:
        """The shifts at which a thing must also exist, for whatever is on the other side of a seam."""
        across, along = ((-period, 0.0, period) if period else (0.0,) for period in self.periods)
        return tuple(product(across, along))

    @cached_property
    def half_sizes(self) -> Point:
        """Metres from the middle to the ends along both axes of play; infinite where there are none."""
        return (math.inf, math.inf) if self.edges == "open" else (self.width / 2, self.length / 2 or math.inf)

    @property
    def axes(self) -> tuple[int, int, int]:
        """Which of x, y and z are the first and second axes of play, and the one across them."""
        return (0, 2, 1) if self.on_floor else (0, 1, 2)

    def to_3d(self, points: ArrayLike, offset: ArrayLike = 0.0) -> FloatArray:
        """Points of play as (x, y, z), `offset` metres from the plane of play."""
        points = np.asarray(points, np.float64)
        found = np.empty((*points.shape[:-1], 3))
        found[..., self.axes[:2]], found[..., self.axes[2]] = points, offset
        return found

    def to_2d(self, point: Sequence[float] | FloatArray) -> Point:
        return float(point[0]), float(point[self.axes[1]])

    @cached_property
    def object_table(self) -> Any:
        """A record of `_FACTS` for each object. All that is asked of every object after an edit comes from this."""
        return np.array([_table_row(thing) for thing in self.objects], _OBJECT_DTYPE)

    def with_objects(self, things: Mapping[int, ObjectDef]) -> LevelData:
        """With some objects replaced, at a cost that hardly grows with the rest."""
        objects, facts = list(self.objects), self.object_table.copy()
        for number, thing in things.items():
            objects[number], facts[number] = thing, _table_row(thing)
        other = replace(self, objects=tuple(objects))
        vars(other).update(object_table=facts, art_boxes=self.art_boxes)
        return other

    @cached_property
    def zones(self) -> dict[int, Zone]:
        things = ((number, self.objects[number]) for number in np.flatnonzero(self.object_table["zone"]).tolist())
        return {number: thing for number, thing in things if isinstance(thing, Zone)}

    @cached_property
    def kill_y(self) -> float:
        if self.on_floor:
            return -math.inf
        if self.explicit_kill_y is not None:
            return self.explicit_kill_y
        lowest = min(self.spawn[1], -MAX_TERRAIN_HEIGHT) if self.terrain else self.spawn[1]
        return float(self._platform_boxes[:, 1].min(initial=lowest)) - _KILL_MARGIN

    @cached_property
    def local_boxes(self) -> FloatArray:
        """Left, bottom, right and top of each object, about its `at`."""
        return np.asarray(self.object_table["outline"])

    @cached_property
    def sizes_3d(self) -> FloatArray:
        """The size of each along x, y and z."""
        boxes = self.local_boxes
        return self.to_3d(boxes[:, 2:] - boxes[:, :2], self.object_table["thickness"])

    @cached_property
    def boxes(self) -> FloatArray:
        """The same in the level, over all of each one's path."""
        return np.asarray(self.object_table["stops"] + self.local_boxes)

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top of what is played in."""
        played = self.boxes[~(self.object_table["scenery"] | self.object_table["zone"])]
        x, y = self.spawn
        left, bottom, right, top = np.vstack([played, (x - 1, y, x + 1, y + 2)]).T
        halves = np.array(self.half_sizes)
        low = np.where(np.isinf(halves), (left.min(), bottom.min()), -halves).tolist()
        high = np.where(np.isinf(halves), (right.max(), top.max()), halves).tolist()
        return low[0], low[1], high[0], high[1]

    def bounds_around(self, at: Point) -> tuple[float, float, float, float]:
        """The same; but of endless land, one width about a point of play."""
        if self.terrain is None:
            return self.bounds
        across, along = self.width / 2, self.width / (3 if self.on_floor else 8)
        return at[0] - across, at[1] - along, at[0] + across, at[1] + along

    @cached_property
    def art_boxes(self) -> FloatArray:
        """The low and the high corner, in space, of each layer of art."""
        layers = [(each.corners().reshape(-1, 2), each) for each in self.art if len(each.stamps)]
        return np.reshape(
            [[(*flat.min(0), each.z), (*flat.max(0), each.z + each.depth)] for flat, each in layers], (-1, 2, 3)
        )

    @cached_property
    def type_counts(self) -> Counter[type[ObjectDef]]:
        return Counter(map(type, self.objects))

    @cached_property
    def _platform_boxes(self) -> FloatArray:
        return np.asarray(self.boxes[self.object_table["platform"]])

    def platform_top_at(self, x: float, near: float, default: float) -> float:
        """The height of the platform top at x that is nearest to the height `near`."""
        boxes = self._platform_boxes
        tops = boxes[(boxes[:, 0] <= x) & (x <= boxes[:, 2]), 3]
        return float(tops[np.abs(tops - near).argmin()]) if len(tops) else default

    def name_of(self, index: int) -> str:
        thing = self.objects[index]
        return thing.id or f"{thing.kind}#{index}"

    def index_of(self, thing: ObjectDef) -> int | None:
        """Where an object of an earlier version of the level is in this one: by its id, or else unedited."""
        same = (
            index for index, each in enumerate(self.objects) if (each.id == thing.id if thing.id else each == thing)
        )
        return next(same, None)

    def polygon(self, thing: ObjectDef) -> Any:
        """Where an object starts; on a loop, the copy within the level."""
        return shapely.Polygon(thing.outline() + wrap_point(thing.at, self.periods))

    @cached_property
    def ground_shape(self) -> Any:
        """All of the ground, as one shape."""
        shape = self.union_of(thing for thing in self.objects if thing.is_ground)
        shapely.prepare(shape)
        return shape

    def union_of(self, things: Iterable[ObjectDef]) -> Any:
        """The objects as one shape with no inner edges. On a loop it runs a whole width past both ends."""
        shape = weld([self.polygon(thing) for thing in things])
        if not self.period or shape.is_empty:
            return shape
        return weld([translate_shape(shape, *shift) for shift in self.seam_shifts])


def _table_row(thing: ObjectDef) -> tuple[Any, ...]:
    kind, names_files = thing.kind, bool(thing.image or thing.model or thing.sprite or thing.billboard_image)
    kinds = (kind == each.kind for each in (Platform, Hazard, Scenery, Zone))
    measures = thing.at, thing.local_box(), _path_bounds(thing), thing.thickness, thing.offset
    return (
        *measures,
        *kinds,
        thing.is_axis_aligned,
        thing.rigid,
        thing.moves,
        thing.is_ground,
        thing.hidden,
        names_files,
    )


def _path_bounds(thing: ObjectDef) -> tuple[float, ...]:
    if not (isinstance(thing, PathFollower) and thing.path):
        return thing.at * 2
    xs, ys = zip(thing.at, *thing.path, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def read_level_data(document: JsonDocument, cache: ObjectCache | None = None) -> LevelData:
    """`known` remembers objects from one reading to the next, so that only those that changed are validated."""
    reader = DocumentReader(document)
    entries = reader.read_dict(document.data, (), "a level")
    if entries is None:
        raise LevelError(*reader.problems)
    top = reader.read(LevelFile, entries, (), "a level")
    contents, rows = _read_contents(reader, entries, cache)
    if top and top.spawn:
        contents.spawns.insert(0, (top.spawn, ("spawn",)))
    for _, place in contents.spawns[1:]:
        reader.report(place, 'this is a second spawn; keep one "spawn" or one P')
    # A P may be in tiles that could not be read, and a misspelt key has been reported as that.
    explained = (
        (reader.problems and "tiles" in entries) or closest_match("spawn", entries) or closest_match("tiles", entries)
    )
    if not contents.spawns and entries.get("spawn") is None and not explained:
        reader.report((), 'a level needs "spawn": [x, y], or a P in its tiles')
    _check_ids(reader, entries.get("objects"))
    _check_plane(reader, entries, contents.on_floor)
    check_targets(reader, () if reader.problems else contents.objects)
    art = read_art(reader, entries.get("art"), contents.on_floor)
    props = read_props(reader, entries.get("props"))
    terrain = read_terrain(reader, entries.get("terrain"), contents.on_floor)
    if top and terrain and top.edges != "open":
        reader.report(("terrain",), 'terrain has no end, so the level needs "edges": "open"', at_key=True)
    if reader.problems or top is None:
        raise LevelError(*reader.problems)
    things = [thing for thing, _ in contents.objects]
    layout = LevelData(
        name=top.name or document.file.path.stem,
        width=top.width,
        edges=top.edges,
        spawn=contents.spawns[0][0],
        objects=tuple(place_on_floor(things) if contents.on_floor else things),
        props=props,
        terrain=terrain,
        art=art,
        on_floor=contents.on_floor,
        length=top.length or 0.0,
        explicit_kill_y=top.kill_y,
        spawn_json_path=contents.spawns[0][1],
        json_paths=tuple(place for _, place in contents.objects),
        repeat_rows=tuple(rows),
    )
    _check_area(reader, layout)
    return layout


def _check_area(reader: DocumentReader, layout: LevelData) -> None:
    cells = np.ceil(layout.sizes_3d / _AREA_CELL)
    cells[list(layout.zones)] = 0  # they are not drawn
    squares = (cells * np.roll(cells, 1, axis=1)).max(1, initial=0)  # on its largest side
    if len(squares):
        reader.check_limit(layout.json_paths[squares.argmax()], limits.AREA, int(squares.sum()))


def _read_contents(
    reader: DocumentReader, entries: dict[str, Any], known: ObjectCache | None
) -> tuple[LevelContents, list[RepeatRow]]:
    contents = LevelContents(normalize_word(entries.get("plane")) == "floor")
    objects, tiles = entries.get("objects"), entries.get("tiles")
    objects = objects if isinstance(objects, list) else []
    reader.check_limit(("objects",), limits.OBJECTS, len(objects))
    placer = ObjectExpander(reader, entries.get("groups"), contents.on_floor)
    for index, things in enumerate(placer.expand_all(objects, {} if known is None else known)):
        contents.objects += [(thing, ("objects", index)) for thing in things]
    if isinstance(tiles, list):
        reader.check_limit(("tiles",), limits.TILE_LAYERS, len(tiles))
        for index, raw in enumerate(tiles):
            read_tiles(reader, raw, ("tiles", index), contents)
    elif tiles is not None:
        read_tiles(reader, tiles, ("tiles",), contents)
    return contents, placer.repeat_rows


def _check_plane(reader: DocumentReader, entries: dict[str, Any], on_floor: bool) -> None:
    if on_floor and entries.get("kill_y") is not None:
        reader.report(("kill_y",), 'nothing falls on a floor level, so it takes no "kill_y"', at_key=True)
    if not on_floor and entries.get("length") is not None:
        reader.report(("length",), '"length" needs "plane": "floor"; did you mean "width"?', at_key=True)


def _check_ids(reader: DocumentReader, objects: Any) -> None:
    """In the text as written, so that an object with another mistake counts too."""
    seen: dict[str, int] = {}
    for index, raw in enumerate(objects if isinstance(objects, list) else ()):
        name = (
            next((value for key, value in raw.items() if normalize_word(key) == "id"), None)
            if isinstance(raw, dict)
            else None
        )
        if isinstance(name, str) and seen.setdefault(name, index) != index:
            line = reader.document.problem(("objects", seen[name]), "").line
            reader.report(
                ("objects", index, "id"), f"the id {format_value(name)} is taken, on line {line}; choose another"
            )
