"""A map as any editor's reader gives it: in that editor's pixels, with y down, and with nothing yet guessed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sandbox.util.types import Cell, FloatArray, Point


class SpriteRegion(NamedTuple):
    """As a Sprite, but with the image's whole path."""

    path: Path
    rect: tuple[int, int, int, int] | None = None
    flip: str = ""
    transparent_color: str | None = None


@dataclass(frozen=True, eq=False)
class MapLabels:
    """What an author has said about a tile, an object or a layer."""

    names: tuple[str, ...] = ()  # its class and its name, the more telling first
    properties: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class ItemKind:
    """What all the cells that have one tile share; an object has one of its own."""

    labels: MapLabels = field(default_factory=MapLabels)
    region: SpriteRegion | None = None
    shapes: tuple[FloatArray, ...] = ()  # its outlines, in shares of its size about its middle; none means all of it
    opacity: float = 1.0
    geometry: Literal["area", "point", "line", "text"] = "area"


class MapItem(NamedTuple):
    kind: ItemKind
    centre: Point  # its centre
    size: Point
    angle: float = 0.0  # degrees clockwise
    cell: Cell | None = None
    polyline: tuple[Point, ...] = ()  # that it runs along, or travels along


@dataclass(eq=False)
class MapLayer:
    name: str  # after those of its groups, with slashes
    content: Literal["cells", "objects", "image"]
    count: int  # of cells that are not empty, or of objects
    items: list[MapItem]
    labels: MapLabels
    visible: bool = True
    opacity: float = 1.0
    tint: str = "#ffffff"
    origin: Point = (0.0, 0.0)  # the top left of cell 0, 0
    cell_size: Point = (0.0, 0.0)
    decals: list[MapItem] = field(default_factory=list)  # pictures that go with its cells, and mean nothing themselves
    solid_by_default: bool = False  # its cells are solid unless they say otherwise


@dataclass
class SourceMap:
    name: str
    tile_size: Point
    bounds: tuple[float, float, float, float]  # left, top, right and bottom
    layers: list[MapLayer]  # from the back to the front
    background: str | None = None
    notes: list[str] = field(default_factory=list)
    player_height: float = 0.0  # pixels, in any level of its project, so that they all get one scale


def parse_color(text: str) -> tuple[str | None, float]:
    """From `#RRGGBB` or `#AARRGGBB`, with its alpha."""
    match = re.fullmatch("#?([0-9a-f]{2})?([0-9a-f]{6})", text.lower())
    return (f"#{match[2]}", int(match[1] or "ff", 16) / 255) if match else (None, 1.0)
