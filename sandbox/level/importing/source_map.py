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


def parse_color(text: str) -> tuple[str | None, float]:
    """Parse `#RRGGBB` or `#AARRGGBB` into `#rrggbb` and an alpha from 0 to 1. The colour is None if invalid."""
    match = re.fullmatch("#?([0-9a-f]{2})?([0-9a-f]{6})", text.lower())
    return (f"#{match[2]}", int(match[1] or "ff", 16) / 255) if match else (None, 1.0)
