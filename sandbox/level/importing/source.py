"""A map as any editor's reader gives it: in that editor's pixels, with y down, and with nothing yet guessed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sandbox.state import Cell, Floats, Point


class Cutting(NamedTuple):
    """As a Sprite, but with the image's whole path."""

    path: Path
    part: tuple[int, int, int, int] | None = None
    flip: str = ""
    clear: str | None = None


@dataclass(frozen=True, eq=False)
class Labels:
    """What an author has said about a tile, an object or a layer."""

    names: tuple[str, ...] = ()  # its class and its name, the more telling first
    properties: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Kind:
    """What all the cells that have one tile share; an object has one of its own."""

    labels: Labels = field(default_factory=Labels)
    cutting: Cutting | None = None
    shapes: tuple[Floats, ...] = ()  # its outlines, in shares of its size about its middle; none means all of it
    opacity: float = 1.0
    form: Literal["area", "point", "line", "text"] = "area"


class Item(NamedTuple):
    kind: Kind
    at: Point  # its centre
    size: Point
    angle: float = 0.0  # degrees clockwise
    cell: Cell | None = None
    line: tuple[Point, ...] = ()  # that it runs along, or travels along


@dataclass(eq=False)
class Layer:
    name: str  # after those of its groups, with slashes
    form: Literal["cells", "objects", "image"]
    count: int  # of cells that are not empty, or of objects
    items: list[Item]
    labels: Labels
    visible: bool = True
    opacity: float = 1.0
    tint: str = "#ffffff"
    origin: Point = (0.0, 0.0)  # the top left of cell 0, 0
    cell: Point = (0.0, 0.0)
    decals: list[Item] = field(default_factory=list)  # pictures that go with its cells, and mean nothing themselves
    meant_to_collide: bool = False  # its cells are solid unless they say otherwise


@dataclass
class Source:
    name: str
    tile: Point
    bounds: tuple[float, float, float, float]  # left, top, right and bottom
    layers: list[Layer]  # from the back to the front
    background: str | None = None
    notes: list[str] = field(default_factory=list)
    player_height: float = 0.0  # pixels, in any level of its project, so that they all get one scale


def color_of(text: str) -> tuple[str | None, float]:
    """From `#RRGGBB` or `#AARRGGBB`, with its alpha."""
    match = re.fullmatch("#?([0-9a-f]{2})?([0-9a-f]{6})", text.lower())
    return (f"#{match[2]}", int(match[1] or "ff", 16) / 255) if match else (None, 1.0)
