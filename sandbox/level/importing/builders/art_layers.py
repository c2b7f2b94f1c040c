"""Converts a map's tiles, images and text to a level's art layers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args

import shapely

from sandbox.level.files.errors import format_value
from sandbox.level.files.limits import ART_TEXT
from sandbox.level.importing.builders.object_sprites import patch_item, sprite_keys
from sandbox.level.importing.builders.units import UnitConverter
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.roles import GROUND_ROLES, SCRIPT_ROLE
from sandbox.level.importing.source_map import (
    AnimationFrame,
    ItemKind,
    MapItem,
    MapLayer,
    MapText,
    SourceMap,
    SpriteRegion,
)
from sandbox.level.objects.art import MAX_PARALLAX, MIN_REPEAT, BlendMode
from sandbox.level.parsing.fields import MAX_LENGTH
from sandbox.util.types import Point

# Metres. The player runs midway between the two, along the top of the ground.
FRONT_Z, BACK_Z = -0.5, 0.5
SPRITE_ROLES = ("coin", "enemy", "crate", "moving", SCRIPT_ROLE)  # these keep their sprites, instead of becoming art
_FOREGROUND_WORDS = ("foreground", "fg", "front", "above", "overlay")
_INERT_ROLES = ("scenery", "ignore", "spawn")  # which the player cannot touch
_DEFAULTS = {"size": (1, 1), "angle": 0, "opacity": 1, "color": "#ffffff", "bold": False, "wrap": False}


class MapArt(NamedTuple):
    """A map's picture: the value of the level's `art` key, the parameters that go with it, and notes for the user."""

    entries: list[dict[str, Any]]
    params: dict[str, Any]
    notes: list[str]


class _Piece(NamedTuple):
    content: SpriteRegion | MapText
    frames: tuple[AnimationFrame, ...]
    size: Point  # m
    angle: float  # degrees anticlockwise
    opacity: float


def build_art(
    source: SourceMap,
    roles: Mapping[MapLayer, Mapping[ItemKind, str]],
    files: MapFiles,
    units: UnitConverter,
    folder: Path,
    solid: Any,
) -> MapArt:
    """Convert a map's sprites. Ground, and whatever is drawn over it, is in front of the player; the rest behind.

    `solid` is the union of the solid ground, in metres. Image paths are written relative to `folder`.
    """
    builder = _ArtBuilder(source, files, units, folder, solid)
    entries = [entry for layer in source.layers if layer.visible for entry in builder.convert(layer, roles[layer])]
    notes = list(dict.fromkeys(builder.notes))
    if not any("image" in piece for entry in entries for piece in entry["pieces"]):
        return MapArt(entries, {}, notes)  # it keeps the default surroundings
    look: dict[str, Any] = {"look.backdrop": False, "look.sea": False, "look.haze": 0}
    if color := source.background:
        look |= {"look.sky": color, "look.horizon": color}
    return MapArt(_room_backgrounds(source, units) + entries, look, notes)


class _ArtBuilder:
    """Converts a map's layers, which it must be given from back to front."""

    def __init__(self, source: SourceMap, files: MapFiles, units: UnitConverter, folder: Path, solid: Any) -> None:
        self._source, self._files, self._units, self._folder, self._solid = source, files, units, folder, solid
        shapely.prepare(solid)
        self._past_ground, self._characters = False, 0
        self.notes: list[str] = []

    def convert(self, layer: MapLayer, roles: Mapping[ItemKind, str]) -> list[dict[str, Any]]:
        """Return an art layer for each combination of z and solidity that a map's layer has."""
        is_inert = all(role in _INERT_ROLES for role in roles.values())
        motion = self._motion_keys(layer) if is_inert else {}
        items = layer.items[:1] if "repeat" in motion else [*layer.items, *layer.decals]
        ground_cells = {item.cell for item in layer.items if roles.get(item.kind) in GROUND_ROLES}
        self._past_ground |= bool(ground_cells)
        in_front = any(word in layer.name.lower().replace("_", " ").split() for word in _FOREGROUND_WORDS)
        in_front |= self._past_ground and layer.blend != "normal"  # light or shade, which falls on the player too
        groups: dict[tuple[float, bool], tuple[dict[_Piece, int], list[tuple[int, float, float]]]] = {}
        for item in items:
            if (role := roles.get(item.kind, "scenery")) in (*SPRITE_ROLES, "spawn", "ignore"):
                continue
            is_ground = role in GROUND_ROLES or (bool(layer.decals) and item.cell in ground_cells)
            z = FRONT_Z if in_front or is_ground or self._covers_ground(item, moves=bool(motion)) else BACK_Z
            for piece, centre in self._pieces(item):
                pieces, stamps = groups.setdefault((z, is_ground), ({}, []))
                stamps.append((pieces.setdefault(piece, len(pieces)), *self._units.position(centre)))
        if groups and layer.parallax != (1, 1) and "parallax" not in motion:
            cause = "it must keep to its room" if is_inert else "the player can touch it"
            self.notes.append(f"{format_value(layer.name)} has no parallax here, since {cause}.")
        if groups and not layer.opacity:
            self.notes.append(f"{format_value(layer.name)} cannot be seen, since its opacity is 0.")
        keys = _without_defaults(opacity=layer.opacity, color=layer.tint) | motion
        keys |= self._blend_keys(layer) if groups else {}
        return [
            {"name": layer.name, "z": z}
            | ({"depth": BACK_Z - FRONT_Z} if is_ground else {})
            | keys
            | {"pieces": [self._piece_keys(piece) for piece in pieces], "stamps": stamps}
            for (z, is_ground), (pieces, stamps) in groups.items()
        ]

    def _covers_ground(self, item: MapItem, *, moves: bool) -> bool:
        """Return whether an item is drawn over ground. One that scrolls or repeats may come to be, anywhere."""
        if not self._past_ground or moves:
            return self._past_ground
        x, y = self._units.position(item.centre)
        low = y - 0.4 * self._units.size(item)[1]  # a slope's cell is solid only there
        return bool(shapely.contains_xy(self._solid, x, y) or (item.cell and shapely.contains_xy(self._solid, x, low)))

    def _pieces(self, item: MapItem) -> Iterator[tuple[_Piece, Point]]:
        """Yield the pieces that draw an item, each with its centre in pixels."""
        kind, angle, size = item.kind, -item.angle % 360, self._units.size
        if kind.text:
            if self._has_room_for(kind.text):
                yield _Piece(kind.text, (), size(item), angle, kind.opacity * kind.text.opacity), item.centre
        elif kind.patches:
            for patch in (each for each in kind.patches if self._files.sprite(each.region)):
                part = patch_item(item, patch)
                width, height = (
                    max(round(side, 6), 0.001) for side in size(part)
                )  # so that equal patches share a piece
                yield _Piece(patch.region, (), (width, height), angle, kind.opacity), part.centre
        elif kind.region and self._files.sprite(kind.region):
            frames = kind.frames if all(self._files.sprite(frame.region) for frame in kind.frames) else ()
            yield _Piece(kind.region, frames, size(item), angle, kind.opacity), item.centre

    def _has_room_for(self, text: MapText) -> bool:
        before, self._characters = self._characters, self._characters + len(text.text)
        if before <= ART_TEXT.maximum < self._characters:
            self._files.warn(f"some text objects are left out: {ART_TEXT.message()}")
        return bool(text.text.strip()) and self._characters <= ART_TEXT.maximum

    def _piece_keys(self, piece: _Piece) -> dict[str, Any]:
        content, placement = piece.content, _without_defaults(size=piece.size, angle=piece.angle, opacity=piece.opacity)
        if isinstance(content, SpriteRegion):
            return sprite_keys(content, self._folder, piece.frames) | placement
        font_size = min(max(content.pixel_size / self._units.scale, 0.001), MAX_LENGTH)
        style = _without_defaults(color=content.color, bold=content.bold, wrap=content.wraps)
        return {"text": content.text, "font_size": font_size, "align": content.alignment} | style | placement

    def _motion_keys(self, layer: MapLayer) -> dict[str, Any]:
        """Return a layer's parallax and repeat. In a world, a repeating image keeps to its room, and so has neither."""
        keys: dict[str, Any] = {}
        if any(layer.repeats) and layer.items:
            if self._source.rooms:
                return {}
            sizes = self._units.size(layer.items[0])
            keys["repeat"] = [
                max(size, MIN_REPEAT) * repeats for size, repeats in zip(sizes, layer.repeats, strict=True)
            ]
        if layer.parallax != (1, 1):
            keys["parallax"] = [min(max(factor, -MAX_PARALLAX), MAX_PARALLAX) for factor in layer.parallax]
            keys["parallax_origin"] = self._units.position(self._source.parallax_origin)
        return keys

    def _blend_keys(self, layer: MapLayer) -> dict[str, Any]:
        if (mode := layer.blend.replace("-", "_")) not in get_args(BlendMode):
            name, unknown = format_value(layer.name), format_value(layer.blend)
            self.notes.append(f"{name} is drawn normally, since its blend mode {unknown} is unknown.")
            return {}
        return {} if mode == "normal" else {"blend": mode}


def _room_backgrounds(source: SourceMap, units: UnitConverter) -> list[dict[str, Any]]:
    """Return a layer of plain rectangles, for the rooms whose colour is not the sky's."""
    pieces: list[dict[str, Any]] = []
    stamps = []
    for _, (left, top, right, bottom), color in source.rooms:
        if color and color != source.background:
            stamps.append((len(pieces), *units.position(((left + right) / 2, (top + bottom) / 2))))
            size = [max(side / units.scale, 0.001) for side in (right - left, bottom - top)]
            pieces.append({"background": color, "size": size})
    return [{"name": "Rooms", "z": BACK_Z, "pieces": pieces, "stamps": stamps}] if pieces else []


def _without_defaults(**keys: Any) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value != _DEFAULTS[key]}
