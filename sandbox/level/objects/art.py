"""Sprites, and art layers made of many sprites, such as an imported map's tiles."""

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
from sandbox.level.parsing.validation import DocumentReader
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
    """A region of an image, drawn flat, unlit and pixelated."""

    image: FileName = Field(description="A path relative to the level's folder.")
    part: Annotated[tuple[_Pixel, _Pixel, _Pixel, _Pixel], BeforeValidator(_require_four_numbers)] | None = Field(
        default=None, description="The region, [left, top, width, height] in pixels; by default the whole image."
    )
    flip: Annotated[str, BeforeValidator(_parse_flip)] = Field(
        default="", description="`x` flips it horizontally and `y` vertically; `d` swaps its axes first."
    )
    clear: Color | None = Field(default=None, description="A colour in the image that is drawn as transparent.")


def _normalize_sprite(raw: Any) -> Any:
    """Normalise a sprite's keys, and expand a bare path to an object with only `image`."""
    if isinstance(raw, str) and not raw.startswith("{"):  # a "{" means JSON mistyped in the editor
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
    """A sprite that an art layer can stamp many times."""

    size: Size = Field(default=(1, 1), description="[width, height] in metres.")
    angle: Annotated[Number, Field(ge=-36000, le=36000)] = Field(default=0, description="Degrees anticlockwise.")
    opacity: UnitInterval = Field(default=1, description="From 0 (invisible) to 1 (opaque).")


class ArtLayerDef(FileModel):
    """A layer of sprites, with no colliders."""

    pieces: list[Any] = Field(
        description="The sprites that it uses, each with a `size`. A path alone is that whole image, 1 m square."
    )
    stamps: list[Any] = Field(
        description="[piece, x, y] for each sprite drawn: its index in `pieces`, from 0, and its centre in metres. "
        "Later ones are on top."
    )
    name: str = Field(default="", description="A label for your own use.")
    z: Coordinate = Field(default=0, description="Metres away from the viewer.")
    depth: Length | None = Field(default=None, description="Extrudes the layer's outline this many metres behind it.")
    opacity: UnitInterval = Field(default=1, description="From 0 (invisible) to 1 (opaque).")
    color: Color = Field(default="#ffffff", description="A tint.")
    notes: Notes = Field(default=None, description="Your own notes, which are ignored.")


@dataclass(frozen=True)
class ArtLayer:
    """A validated art layer, with its stamps packed into an array."""

    pieces: tuple[ArtPiece, ...]
    packed_stamps: bytes  # bytes rather than an array, so that layers compare by value
    z: float
    depth: float
    opacity: float
    color: str

    @property
    def stamps(self) -> FloatArray:
        """One row of (piece index, x, y) per stamp."""
        return np.frombuffer(self.packed_stamps).reshape(-1, 3)

    def corners(self) -> FloatArray:
        """Return the four corners of each stamp, anticlockwise from its bottom left."""
        square = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
        piece_corners = np.reshape([piece_to_metres(piece, square) for piece in self.pieces], (-1, 4, 2))
        return np.asarray(piece_corners[self.stamps[:, 0].astype(np.int64)] + self.stamps[:, None, 1:])


def piece_to_metres(piece: ArtPiece, points: FloatArray) -> FloatArray:
    """Scale and rotate points from a unit square centred on the origin to the piece's size and angle."""
    return rotate_points(points * piece.size, piece.angle)


def read_art(reader: DocumentReader, raw: Any, on_floor: bool) -> tuple[ArtLayer, ...]:
    raw, layers, count = raw if isinstance(raw, list) else [], [], 0
    reader.check_limit(("art",), limits.ART_LAYERS, len(raw))
    if raw and on_floor:
        reader.report(("art",), 'art stands upright, so a floor level takes no "art"', at_key=True)
    for index, entry in enumerate(raw):
        if (definition := reader.read(ArtLayerDef, entry, ("art", index), "a layer of art")) is None:
            continue
        reader.check_limit(
            ("art", index, "stamps"), limits.STAMPS, count := count + len(definition.stamps) + len(definition.pieces)
        )
        pieces = [
            reader.read(
                ArtPiece,
                {"image": each} if isinstance(each, str) else each,
                ("art", index, "pieces", piece_index),
                "a piece",
            )
            for piece_index, each in enumerate(definition.pieces)
        ]
        stamps = _read_stamps(reader, definition, ("art", index, "stamps"))
        layers.append(
            ArtLayer(
                tuple(filter(None, pieces)),
                stamps.tobytes(),
                definition.z,
                definition.depth or 0,
                definition.opacity,
                definition.color,
            )
        )
    return tuple(layers)


def _read_stamps(reader: DocumentReader, definition: ArtLayerDef, json_path: JsonPath) -> FloatArray:
    for index, stamp in enumerate(definition.stamps):
        well_formed = (
            type(stamp) is list
            and len(stamp) == 3
            and all(type(each) in (int, float) and abs(each) <= MAX_COORDINATE for each in stamp)
        )
        if not (well_formed and stamp[0] in range(len(definition.pieces))):
            expected = f"[piece, x, y], with a piece below {len(definition.pieces)}"
            reader.report((*json_path, index), f"a stamp should be {expected}, not {format_value(stamp)}")
            return np.zeros((0, 3))
    return np.array(definition.stamps, np.float64)
