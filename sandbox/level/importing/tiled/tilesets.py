"""Resolves Tiled's global tile ids (GIDs) to sprite regions, labels and collision shapes."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from sandbox.level.assets.cache import resolve_asset_path
from sandbox.level.files.errors import format_value
from sandbox.level.files.limits import SPRITE_FRAMES
from sandbox.level.importing.map_files import MapFiles, ParsedFile
from sandbox.level.importing.source_map import AnimationFrame, ItemKind, MapLabels, SpriteRegion, parse_color
from sandbox.level.importing.tiled.collision import collision_outlines
from sandbox.level.importing.tiled.format import TiledImage, TiledTile, TiledTileset
from sandbox.level.importing.tiled.properties import PropertyTypes
from sandbox.level.importing.tiled.tmx import parse_xml
from sandbox.util.types import Point

TILE_ID_MASK = 0x0FFFFFFF

_FLIP_BITS = {"d": 1 << 29, "x": 1 << 31, "y": 1 << 30}  # in the order that they are applied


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


@dataclass
class LoadedTileset:
    """A tileset and the tiles resolved so far. The maps of a world share those that are files of their own."""

    keys: TiledTileset
    folder: Path
    resolved: dict[tuple[int, str], ResolvedTile] = field(default_factory=dict)  # by tile id and flip

    @cached_property
    def _tiles(self) -> dict[int, TiledTile]:
        return {tile.id: tile for tile in self.keys.tiles}

    def tile(self, tile_id: int) -> TiledTile:
        return self._tiles.get(tile_id) or TiledTile.model_construct(id=tile_id)


class SharedDefinitions:
    """What the maps of a world and their templates have in common: their project's classes, and tileset files."""

    def __init__(self, files: MapFiles) -> None:
        self.types, self.tilesets = PropertyTypes(files), dict[Path, LoadedTileset]()


class TileResolver:
    """Looks up tiles by GID in the tilesets of a map or a template."""

    def __init__(
        self, files: MapFiles, folder: Path, references: list[TiledTileset], shared: SharedDefinitions
    ) -> None:
        self._files, self._shared, self._cache = files, shared, dict[int, ResolvedTile]()
        self._tilesets = [
            (reference.firstgid, self._load(reference, folder))
            for reference in sorted(references, key=lambda reference: -reference.firstgid)
        ]
        self._tilesets.append((0, LoadedTileset(TiledTileset(), folder)))

    def __getitem__(self, gid: int) -> ResolvedTile:
        if gid not in self._cache:
            first_gid, tileset = next(entry for entry in self._tilesets if entry[0] <= gid & TILE_ID_MASK)
            key = (gid & TILE_ID_MASK) - first_gid, "".join(name for name, bit in _FLIP_BITS.items() if gid & bit)
            if key not in tileset.resolved:
                tileset.resolved[key] = self._resolve(tileset, *key)
            self._cache[gid] = tileset.resolved[key]
        return self._cache[gid]

    def _load(self, reference: TiledTileset, folder: Path) -> LoadedTileset:
        if not reference.source:
            return LoadedTileset(reference, folder)
        path = resolve_asset_path(folder, reference.source)
        self._files.track(path)
        if self._files.stamps[path] is None:
            self._files.warn(f'the tileset "{reference.source}" is not there, so its tiles are plain blocks')
            return LoadedTileset(reference, folder)
        if (key := path.resolve()) not in self._shared.tilesets:
            self._shared.tilesets[key] = LoadedTileset(
                parse_file(self._files, path).validate(TiledTileset), path.parent
            )
        return self._shared.tilesets[key]

    def _resolve(self, tileset: LoadedTileset, tile_id: int, flip: str) -> ResolvedTile:
        tile = tileset.tile(tile_id)
        region, size = self._sprite_region(tileset, tile, flip)
        frames = self._frames(tileset, tile, flip)
        groups = [tile.objectgroup] if tile.objectgroup else tile.layers
        objects = [obj for group in groups for obj in group.objects if min(size) > 0]
        sprite = self._files.sprite(region._replace(flip="")) if region and objects else None
        shapes = [shape for obj in objects for shape in collision_outlines(obj, size, flip, sprite)]
        legacy_properties = tileset.keys.tileproperties.get(tile.id, {})
        properties = {key: value for obj in objects for key, value in obj.properties.items()}
        properties |= legacy_properties | tile.properties
        own_fields = self._shared.types.fields(tile.declared_properties or legacy_properties, tileset.folder)
        fields = self._shared.types.with_defaults(tile.class_name, own_fields)
        properties = self._shared.types.untyped_defaults(tile.class_name) | properties
        labels = MapLabels(tuple(filter(None, (tile.class_name, *(obj.class_name for obj in objects)))), properties)
        kind = ItemKind(
            labels,
            frames[0].region if frames else region,  # Tiled shows the first frame, which may be another tile
            tuple(shapes),
            frames=frames if len(frames) > 1 else (),
            has_own_image=bool(tile.image),
            tile_name="" if region else _tile_name(tileset.keys, tile),
            class_name=tile.class_name,
            fields=fields,
        )
        return ResolvedTile(kind, (size[1], size[0]) if "d" in flip else size, tileset.keys)

    def _frames(self, tileset: LoadedTileset, tile: TiledTile, flip: str) -> tuple[AnimationFrame, ...]:
        if len(tile.animation) > SPRITE_FRAMES.maximum:
            self._files.fail(
                f"a tile of {format_value(tileset.keys.name)} has {SPRITE_FRAMES.message(len(tile.animation))}"
            )
        return tuple(
            AnimationFrame(region, frame.duration / 1000)
            for frame in tile.animation
            if (region := self._sprite_region(tileset, tileset.tile(frame.tileid), flip)[0])
        )

    def _sprite_region(self, tileset: LoadedTileset, tile: TiledTile, flip: str) -> tuple[SpriteRegion | None, Point]:
        """Return the tile's region, or None if its image is missing, and its size in pixels before flipping."""
        owner: TiledImage = tile if tile.image or tile.imagedata else tileset.keys
        path = image_path(self._files, tileset.folder, owner)
        bitmap = self._files.bitmap(path) if path else None
        height, width = bitmap.pixels.shape[:2] if bitmap else (owner.imageheight, owner.imagewidth)
        rect = tile.x, tile.y, tile.width or width, tile.height or height
        if owner is not tile:
            rect = _sheet_rect(tileset.keys, tile.id, width)
        region = SpriteRegion(path, rect, flip, parse_color(owner.transparentcolor)[0]) if path and bitmap else None
        return region, rect[2:]


def _tile_name(tileset: TiledTileset, tile: TiledTile) -> str:
    """Return the name that a tile would have if its image were there; or if the tileset is missing too, its number."""
    if tile.image:
        return PureWindowsPath(tile.image).stem
    if tileset.image and tileset.imagewidth:
        return "{} {},{}".format(
            PureWindowsPath(tileset.image).stem, *_sheet_rect(tileset, tile.id, tileset.imagewidth)
        )
    return f"{PureWindowsPath(tileset.source or '').stem or 'tile'} #{tile.id}"


def image_path(files: MapFiles, folder: Path, owner: TiledImage) -> Path | None:
    """Return the file of a tileset's, a tile's or a layer's image, if it has one."""
    if owner.image:
        return resolve_asset_path(folder, owner.image)
    return files.embedded_image(owner.imagedata) if owner.imagedata else None


def _sheet_rect(tileset: TiledTileset, tile_id: int, image_width: int) -> tuple[int, int, int, int]:
    """Return a tile's place in its sheet. As in Tiled, `columns` is ignored, since the image may have been widened."""
    stride_x, stride_y = tileset.tilewidth + tileset.spacing, tileset.tileheight + tileset.spacing
    row, column = divmod(tile_id, max((image_width - tileset.margin + tileset.spacing) // max(stride_x, 1), 1))
    return tileset.margin + column * stride_x, tileset.margin + row * stride_y, tileset.tilewidth, tileset.tileheight
