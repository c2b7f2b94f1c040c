"""The editor-independent form of a map that every reader produces: in pixels, with y down and no roles assigned."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sandbox.util.types import Cell, FloatArray, Point


class SpriteRegion(NamedTuple):
    """A rectangle of an image file. Like `Sprite`, but with a resolved path."""

    path: Path
    rect: tuple[int, int, int, int] | None = None
    flip: str = ""
    transparent_color: str | None = None


class AnimationFrame(NamedTuple):
    """One frame of an animated tile."""

    region: SpriteRegion
    seconds: float  # with 0 the animation stops here, as in Tiled


class SpritePatch(NamedTuple):
    """Part of an item's picture, where that is repeated, sliced or fitted. Both pairs are fractions of its size."""

    region: SpriteRegion
    centre: Point  # from the item's
    size: Point


class MapText(NamedTuple):
    """The content of a text object."""

    text: str
    pixel_size: float = 16
    color: str = "#000000"
    opacity: float = 1.0
    bold: bool = False
    wraps: bool = False
    alignment: Point = (0.0, 0.0)  # within its box: 0 is left or top, and 1 right or bottom


class ObjectReference(NamedTuple):
    """A property's value that refers to another object, by its `ItemKind.object_id`."""

    object_id: str


class MapPoint(NamedTuple):
    """A property's value that is a position in the map, in pixels."""

    x: float
    y: float


@dataclass(frozen=True, eq=False)
class MapLabels:
    """The names and custom properties that the author gave a tile, an object or a layer."""

    names: tuple[str, ...] = ()  # its class and its name, the more informative first
    properties: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class ItemKind:
    """The data shared by all cells that use the same tile. Each object has a kind of its own."""

    labels: MapLabels = field(default_factory=MapLabels)
    region: SpriteRegion | None = None
    shapes: tuple[
        FloatArray, ...
    ] = ()  # collision outlines, as fractions of its size from its centre; none: a full box
    opacity: float = 1.0
    geometry: Literal["area", "point", "line", "text"] = "area"
    frames: tuple[AnimationFrame, ...] = ()  # if it is animated
    patches: tuple[SpritePatch, ...] = ()  # if given, these are drawn in place of `region` stretched over the item
    text: MapText | None = None
    has_own_image: bool = False  # it is a tile of an image collection, so its file's name describes it
    tile_name: str = ""  # of a tile whose image is missing, which tells it from the others
    object_id: str = ""  # of an object; unique in the whole map or world
    class_name: str = ""  # a Tiled class, or an LDtk entity's identifier
    object_name: str = ""
    # Its properties or fields, with their types: numbers, flags, text, "#rrggbb", a Path, an ObjectReference, a
    # MapPoint, or a list or a dict of those.
    fields: Mapping[str, Any] = field(default_factory=dict)


class MapItem(NamedTuple):
    """One placed tile, object or image. Lengths are in pixels."""

    kind: ItemKind
    centre: Point
    size: Point
    angle: float = 0.0  # degrees clockwise
    cell: Cell | None = None
    polyline: tuple[Point, ...] = ()  # the vertices of a line object, or the path of a moving one


@dataclass(eq=False)
class MapLayer:
    """A layer of cells, of objects or of one image. Group layers have been flattened into their children."""

    name: str  # prefixed with the names of its groups, separated by slashes
    content: Literal["cells", "objects", "image"]
    count: int  # the number of non-empty cells, or of objects
    items: list[MapItem]
    labels: MapLabels
    visible: bool = True
    opacity: float = 1.0
    tint: str = "#ffffff"
    origin: Point = (0.0, 0.0)  # the top left of cell 0, 0
    cell_size: Point = (0.0, 0.0)
    decals: list[MapItem] = field(default_factory=list)  # tiles drawn over its cells, which have no role
    solid_by_default: bool = False  # its cells are solid unless labelled otherwise
    parallax: Point = (1.0, 1.0)  # how far it moves with the view, as in Tiled: 1 with the level, and 0 not at all
    blend: str = "normal"  # a blend mode, by Tiled's name
    repeats: tuple[bool, bool] = (False, False)  # an image layer, along x and y
    room: str = ""  # in a joined world, the name of the level or the map that it comes from


class MapRoom(NamedTuple):
    """One level or map of a joined world."""

    name: str
    bounds: tuple[float, float, float, float]  # left, top, right and bottom
    background: str | None = None


@dataclass
class SourceMap:
    """A whole map as read from a Tiled or LDtk file. Lengths are in pixels."""

    name: str
    tile_size: Point
    bounds: tuple[float, float, float, float]  # left, top, right and bottom
    layers: list[MapLayer]  # back to front
    background: str | None = None
    notes: list[str] = field(default_factory=list)
    player_height: float = 0.0  # taken from any level of the project, so that all of them get the same scale
    parallax_origin: Point = (0.0, 0.0)  # the view's centre at which no layer is displaced
    rooms: list[MapRoom] = field(default_factory=list)  # if it is a joined world; the player starts in the first
    levels: list[str] = field(default_factory=list)  # all those of its LDtk project or Tiled world, by `--level` name
    level: str = ""  # the one of those that was read, or in which a joined world starts


def parse_color(text: str) -> tuple[str | None, float]:
    """Parse `#RRGGBB` or `#AARRGGBB` into `#rrggbb` and an alpha from 0 to 1. The colour is None if invalid."""
    match = re.fullmatch("#?([0-9a-f]{2})?([0-9a-f]{6})", text.lower())
    return (f"#{match[2]}", int(match[1] or "ff", 16) / 255) if match else (None, 1.0)
