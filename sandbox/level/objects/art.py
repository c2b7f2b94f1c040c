"""Flat pictures in a level: sprites, and layers of them, such as a map from another editor brings."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from sandbox.level.files import limits
from sandbox.level.files.errors import format_value
from sandbox.level.geometry.polygons import rotate_points
from sandbox.level.parsing.fields import (
    MAX_COORDINATE,
    Color,
    Coordinate,
    DocumentReader,
    FileModel,
    FileName,
    Integer,
    Length,
    Notes,
    Number,
    Size,
    UnitInterval,
    parse_file_name,
)
from sandbox.level.parsing.json_document import JsonPath, normalize_keys
from sandbox.util.types import FloatArray

_Pixel = Annotated[Integer, Field(ge=0, le=10**6)]


def _require_four_numbers(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 4:
        raise ValueError("should be four numbers, such as [32, 0, 16, 16]")
    return value


def _parse_flip(value: Any) -> Any:
    if not isinstance(value, str) or not re.fullmatch("[dxy]{0,3}", value.lower()):
        raise ValueError('should be some of the letters d, x and y, such as "x"')
    return value.lower()


class Sprite(FileModel):
    """A part of an image, drawn flat, unlit and crisp."""

    image: FileName
    """A path from the level's folder."""
    part: Annotated[tuple[_Pixel, _Pixel, _Pixel, _Pixel], BeforeValidator(_require_four_numbers)] | None = None
    """[left, top, width, height] in pixels; by default all of it."""
    flip: Annotated[str, BeforeValidator(_parse_flip)] = ""
    """`x` mirrors it and `y` turns it over; `d` swaps its axes first."""
    clear: Color | None = None
    """A colour in the image that stands for transparent."""


def _normalize_sprite(raw: Any) -> Any:
    """A path alone is short for an object with only `image`."""
    if isinstance(raw, str) and not raw.startswith("{"):  # which is JSON that was mistyped in the editor
        return {"image": parse_file_name(raw)}
    if isinstance(raw, Sprite):
        return raw
    if not isinstance(raw, dict):
        raise ValueError('should be the path of an image, or an object such as {"image": "items.png", "flip": "x"}')
    if len(keys := normalize_keys(raw)) < len(raw):
        raise ValueError("should give each key once")
    return keys


SpriteOrPath = Annotated[Sprite, BeforeValidator(_normalize_sprite)]


class ArtPiece(Sprite):
    """A sprite that a layer of art stamps."""

    size: Size = (1, 1)
    """[width, height] in metres."""
    angle: Annotated[Number, Field(ge=-36000, le=36000)] = 0
    """Degrees anticlockwise."""
    opacity: UnitInterval = 1
    """0 is unseen."""


class ArtLayerDef(FileModel):
    """A layer of flat pictures, with no colliders."""

    pieces: list[Any]
    """The sprites that it uses, each with a `size`. A path alone is that whole image, 1 m square."""
    stamps: list[Any]
    """[piece, x, y] for each: its number in `pieces`, from 0, and its centre in metres. Later ones are on top."""
    name: str = ""
    """For you to know it by."""
    z: Coordinate = 0
    """Metres away from the viewer."""
    depth: Length | None = None
    """Its outline is drawn solid, for this many metres behind it."""
    opacity: UnitInterval = 1
    """0 is unseen."""
    color: Color = "#ffffff"
    """A tint."""
    notes: Notes = None
    """Anything you like."""


@dataclass(frozen=True)
class ArtLayer:
    pieces: tuple[ArtPiece, ...]
    packed_stamps: bytes  # so that layers compare by value
    z: float
    depth: float
    opacity: float
    color: str

    @property
    def stamps(self) -> FloatArray:
        return np.frombuffer(self.packed_stamps).reshape(-1, 3)

    def corners(self) -> FloatArray:
        """Of each stamp, anticlockwise from its bottom left."""
        square = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
        own = np.reshape([piece_to_metres(piece, square) for piece in self.pieces], (-1, 4, 2))
        return np.asarray(own[self.stamps[:, 0].astype(np.int64)] + self.stamps[:, None, 1:])


def piece_to_metres(piece: ArtPiece, points: FloatArray) -> FloatArray:
    """From shares of its size about its middle, to metres."""
    return rotate_points(points * piece.size, piece.angle)


def read_art(reader: DocumentReader, raw: Any, on_floor: bool) -> tuple[ArtLayer, ...]:
    raw, layers, count = raw if isinstance(raw, list) else [], [], 0
    reader.check_limit(("art",), limits.ART_LAYERS, len(raw))
    if raw and on_floor:
        reader.report(("art",), 'art stands upright, so a floor level takes no "art"', at_key=True)
    for index, entry in enumerate(raw):
        if (file := reader.read(ArtLayerDef, entry, ("art", index), "a layer of art")) is None:
            continue
        reader.check_limit(
            ("art", index, "stamps"), limits.STAMPS, count := count + len(file.stamps) + len(file.pieces)
        )
        pieces = [
            reader.read(
                ArtPiece,
                {"image": each} if isinstance(each, str) else each,
                ("art", index, "pieces", number),
                "a piece",
            )
            for number, each in enumerate(file.pieces)
        ]
        stamps = _read_stamps(reader, file, ("art", index, "stamps"))
        layers.append(
            ArtLayer(tuple(filter(None, pieces)), stamps.tobytes(), file.z, file.depth or 0, file.opacity, file.color)
        )
    return tuple(layers)


def _read_stamps(reader: DocumentReader, file: ArtLayerDef, place: JsonPath) -> FloatArray:
    for number, stamp in enumerate(file.stamps):
        numbers = (
            type(stamp) is list
            and len(stamp) == 3
            and all(type(each) in (int, float) and abs(each) <= MAX_COORDINATE for each in stamp)
        )
        if not (numbers and stamp[0] in range(len(file.pieces))):
            reader.report(
                (*place, number),
                f"a stamp should be [piece, x, y], with a piece below {len(file.pieces)}, not {format_value(stamp)}",
            )
            return np.zeros((0, 3))
    return np.array(file.stamps, np.float64)
