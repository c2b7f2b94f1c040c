"""Resolves Tiled's global tile ids (GIDs) to sprite regions, labels and collision shapes."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.level.assets.cache import resolve_asset_path
from sandbox.level.geometry.polygons import rotate_points
from sandbox.level.importing.map_files import MapFiles, ParsedFile
from sandbox.level.importing.source_map import ItemKind, MapLabels, SpriteRegion, parse_color
from sandbox.level.importing.tiled.format import TiledImage, TiledObject, TiledTile, TiledTileset
from sandbox.level.importing.tiled.tmx import parse_xml
from sandbox.util.types import FloatArray, Point

TILE_ID_MASK = 0x0FFFFFFF

_FLIP_BITS = {"d": 1 << 29, "x": 1 << 31, "y": 1 << 30}  # in the order that they are applied
_CIRCLE_ANGLES = np.linspace(0, math.tau, 24, endpoint=False)
_UNIT_SQUARE = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])


class ResolvedTile(NamedTuple):
    """The tile that a GID refers to, with the GID's flips applied."""

    kind: ItemKind
    size: Point  # pixels, after flipping
    tileset: TiledTileset


def parse_file(files: MapFiles, path: Path) -> ParsedFile:
    """Parse a file as XML or JSON, going by its first character. The suffix only decides for an empty file."""
    file = files.read_text(path)
    first = file.text.lstrip()[:1] or "<" * (path.suffix.lower() in (".tmx", ".tsx", ".tx"))
    return parse_xml(file) if first == "<" else ParsedFile.from_json(file)


def object_outline(shape: TiledObject) -> FloatArray:
    """Return the object's vertices in pixels, relative to its x and y and before rotation."""
    if corners := shape.polygon or shape.polyline:
        return np.array([(corner.x, corner.y) for corner in corners])
    size = np.array([shape.width, shape.height])
    circle = np.column_stack([np.cos(_CIRCLE_ANGLES + 0.1), np.sin(_CIRCLE_ANGLES + 0.1)])
    if shape.capsule:
        return np.asarray(size / 2 + circle * size.min() / 2 + np.sign(circle) * (size - size.min()) / 2)
    return np.asarray(
        (np.column_stack([np.cos(_CIRCLE_ANGLES), np.sin(_CIRCLE_ANGLES)]) / 2 + 0.5 if shape.ellipse else _UNIT_SQUARE)
        * size
    )


class TileResolver:
    """Looks up tiles by GID in the tilesets of a map or a template."""

    def __init__(self, files: MapFiles, folder: Path, references: list[TiledTileset]) -> None:
        self._files, self._cache = files, dict[int, ResolvedTile]()
        self.uses_animation = False  # true once an animated tile has been looked up
        self._tilesets: list[tuple[int, TiledTileset, dict[int, TiledTile], Path]] = []
        for reference in sorted(references, key=lambda reference: -reference.firstgid):
            tileset, image_folder = reference, folder
            if reference.source:
                path = resolve_asset_path(folder, reference.source)
                files.track(path)
                if files.stamps[path] is None:
                    files.warn(f'the tileset "{reference.source}" is not there, so its tiles are plain blocks')
                else:
                    tileset, image_folder = parse_file(files, path).validate(TiledTileset), path.parent
            self._tilesets.append(
                (reference.firstgid, tileset, {tile.id: tile for tile in tileset.tiles}, image_folder)
            )

    def __getitem__(self, gid: int) -> ResolvedTile:
        if gid not in self._cache:
            self._cache[gid] = self._resolve(
                gid & TILE_ID_MASK, "".join(name for name, bit in _FLIP_BITS.items() if gid & bit)
            )
        return self._cache[gid]

    def _resolve(self, tile_id: int, flip: str) -> ResolvedTile:
        first_gid, tileset, tiles, folder = next(
            (entry for entry in self._tilesets if entry[0] <= tile_id), (0, TiledTileset(), {}, Path())
        )
        tile = tiles.get(tile_id - first_gid) or TiledTile(id=tile_id - first_gid)
        self.uses_animation |= tile.animation
        region, size = self._sprite_region(tileset, tile, folder, flip)
        groups = [tile.objectgroup] if tile.objectgroup else tile.layers
        objects = [obj for group in groups for obj in group.objects if min(size) > 0]
        shapes = [(rotate_points(object_outline(obj), obj.rotation) + (obj.x, obj.y)) / size - 0.5 for obj in objects]
        signs = np.array([-1 if axis in flip else 1 for axis in "xy"])
        shapes = [
            shape[:, :: -1 if "d" in flip else 1] * signs
            for shape in shapes
            if len(shape) > 2 and np.ptp(shape, axis=0).all()
        ]
        properties = {key: value for obj in objects for key, value in obj.properties.items()}
        properties |= tileset.tileproperties.get(tile.id, {}) | tile.properties
        labels = MapLabels(tuple(filter(None, (tile.class_name, *(obj.class_name for obj in objects)))), properties)
        return ResolvedTile(
            ItemKind(labels, region, tuple(shapes)), (size[1], size[0]) if "d" in flip else size, tileset
        )

    def _sprite_region(
        self, tileset: TiledTileset, tile: TiledTile, folder: Path, flip: str
    ) -> tuple[SpriteRegion | None, Point]:
        """Return the tile's region, or None if its image is missing, and its size in pixels before flipping."""
        image_owner: TiledImage = tile if tile.image else tileset
        path = resolve_asset_path(folder, image_owner.image)
        bitmap = self._files.bitmap(path) if image_owner.image else None
        height, width = bitmap.pixels.shape[:2] if bitmap else (image_owner.imageheight, image_owner.imagewidth)
        rect = tile.x, tile.y, tile.width or width, tile.height or height
        if not tile.image:
            stride_x, stride_y = tileset.tilewidth + tileset.spacing, tileset.tileheight + tileset.spacing
            row, column = divmod(
                tile.id, max(tileset.columns or (width - tileset.margin + tileset.spacing) // max(stride_x, 1), 1)
            )
            rect = (
                tileset.margin + column * stride_x,
                tileset.margin + row * stride_y,
                tileset.tilewidth,
                tileset.tileheight,
            )
        region = SpriteRegion(path, rect, flip, parse_color(image_owner.transparentcolor)[0]) if bitmap else None
        return region, rect[2:]
