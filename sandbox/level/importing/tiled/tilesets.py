"""Tiled's tilesets: from a global tile id to its picture, its labels and its collision shapes."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.level.assets.cache import resolve_asset_path
from sandbox.level.geometry.polygons import rotate_points
from sandbox.level.importing.map_files import MapFiles, ParsedFile
from sandbox.level.importing.source_map import ItemKind, MapLabels, SpriteRegion, parse_color
from sandbox.level.importing.tiled import format as tiled
from sandbox.level.importing.tiled.tmx import parse_xml
from sandbox.util.types import FloatArray, Point

TILE_ID_MASK = 0x0FFFFFFF

_FLIP_BITS = {"d": 1 << 29, "x": 1 << 31, "y": 1 << 30}  # in the order that they are done
_CIRCLE_ANGLES = np.linspace(0, math.tau, 24, endpoint=False)
_UNIT_SQUARE = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])


class ResolvedTile(NamedTuple):
    kind: ItemKind
    size: Point  # pixels, after flipping
    tileset: tiled.TiledTileset


def parse_file(files: MapFiles, path: Path) -> ParsedFile:
    """Either syntax, whatever the file is called."""
    file = files.read_text(path)
    first = file.text.lstrip()[:1] or "<" * (path.suffix.lower() in (".tmx", ".tsx", ".tx"))
    return parse_xml(file) if first == "<" else ParsedFile.from_json(file)


def object_outline(shape: tiled.TiledObject) -> FloatArray:
    """From its own x and y, before it is turned."""
    if corners := shape.polygon or shape.polyline:
        return np.array([(each.x, each.y) for each in corners])
    size, circle = (
        np.array([shape.width, shape.height]),
        np.column_stack([np.cos(_CIRCLE_ANGLES + 0.1), np.sin(_CIRCLE_ANGLES + 0.1)]),
    )
    if shape.capsule:
        return np.asarray(size / 2 + circle * size.min() / 2 + np.sign(circle) * (size - size.min()) / 2)
    return np.asarray(
        (np.column_stack([np.cos(_CIRCLE_ANGLES), np.sin(_CIRCLE_ANGLES)]) / 2 + 0.5 if shape.ellipse else _UNIT_SQUARE)
        * size
    )


class TileResolver:
    def __init__(self, files: MapFiles, folder: Path, written: list[tiled.TiledTileset]) -> None:
        self._files, self._cache = files, dict[int, ResolvedTile]()
        self.uses_animation = False  # some tile that is used is
        self._tilesets: list[tuple[int, tiled.TiledTileset, dict[int, tiled.TiledTile], Path]] = []
        for each in sorted(written, key=lambda each: -each.firstgid):
            tileset, home = each, folder
            if each.source:
                path = resolve_asset_path(folder, each.source)
                files.track(path)
                if files.stamps[path] is None:
                    files.warn(f'the tileset "{each.source}" is not there, so its tiles are plain blocks')
                else:
                    tileset, home = parse_file(files, path).validate(tiled.TiledTileset), path.parent
            self._tilesets.append((each.firstgid, tileset, {tile.id: tile for tile in tileset.tiles}, home))

    def __getitem__(self, gid: int) -> ResolvedTile:
        if gid not in self._cache:
            self._cache[gid] = self._resolve(
                gid & TILE_ID_MASK, "".join(name for name, bit in _FLIP_BITS.items() if gid & bit)
            )
        return self._cache[gid]

    def _resolve(self, number: int, flip: str) -> ResolvedTile:
        first, tileset, tiles, folder = next(
            (each for each in self._tilesets if each[0] <= number), (0, tiled.TiledTileset(), {}, Path())
        )
        own = tiles.get(number - first) or tiled.TiledTile(id=number - first)
        self.uses_animation |= own.animation
        cutting, size = self._sprite_region(tileset, own, folder, flip)
        groups = [own.objectgroup] if own.objectgroup else own.layers
        objects = [each for group in groups for each in group.objects if min(size) > 0]
        shapes = [
            (rotate_points(object_outline(each), each.rotation) + (each.x, each.y)) / size - 0.5 for each in objects
        ]
        signs = np.array([-1 if axis in flip else 1 for axis in "xy"])
        shapes = [
            shape[:, :: -1 if "d" in flip else 1] * signs
            for shape in shapes
            if len(shape) > 2 and np.ptp(shape, axis=0).all()
        ]
        properties = {key: value for each in objects for key, value in each.properties.items()}
        properties |= tileset.tileproperties.get(own.id, {}) | own.properties
        labels = MapLabels(tuple(filter(None, (own.class_name, *(each.class_name for each in objects)))), properties)
        return ResolvedTile(
            ItemKind(labels, cutting, tuple(shapes)), (size[1], size[0]) if "d" in flip else size, tileset
        )

    def _sprite_region(
        self, tileset: tiled.TiledTileset, own: tiled.TiledTile, folder: Path, flip: str
    ) -> tuple[SpriteRegion | None, Point]:
        holder: tiled.TiledImage = own if own.image else tileset
        path = resolve_asset_path(folder, holder.image)
        picture = self._files.bitmap(path) if holder.image else None
        height, width = picture.pixels.shape[:2] if picture else (holder.imageheight, holder.imagewidth)
        part = own.x, own.y, own.width or width, own.height or height
        if not own.image:
            across, down = tileset.tilewidth + tileset.spacing, tileset.tileheight + tileset.spacing
            row, column = divmod(
                own.id, max(tileset.columns or (width - tileset.margin + tileset.spacing) // max(across, 1), 1)
            )
            part = tileset.margin + column * across, tileset.margin + row * down, tileset.tilewidth, tileset.tileheight
        return SpriteRegion(path, part, flip, parse_color(holder.transparentcolor)[0]) if picture else None, part[2:]
