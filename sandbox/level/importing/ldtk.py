"""Reads one level of an LDtk project into a `SourceMap`."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from sandbox.level.assets.cache import resolve_asset_path
from sandbox.level.files.errors import format_value, suggest
from sandbox.level.importing.map_files import Count, ExternalModel, MapFiles, ParsedFile, Pixels
from sandbox.level.importing.roles import role_from_name
from sandbox.level.importing.source_map import (
    ItemKind,
    MapItem,
    MapLabels,
    MapLayer,
    SourceMap,
    SpriteRegion,
    parse_color,
)
from sandbox.level.parsing.json_document import JsonPath
from sandbox.util.types import Point

_Fraction = Annotated[float, Field(ge=0, le=1)]
_FLIPS = ("", "x", "y", "xy")


class _IntGridValue(ExternalModel):
    value: int = 0
    uid: int = 0
    identifier: str | None = None
    group: int = Field(0, alias="groupUid")


class _LayerDefinition(ExternalModel):
    uid: int
    values: list[_IntGridValue] = Field(default_factory=list, alias="intGridValues")
    groups: list[_IntGridValue] = Field(default_factory=list, alias="intGridValuesGroups")


class _EnumTag(ExternalModel):
    name: str = Field(alias="enumValueId")
    tiles: list[int] = Field(alias="tileIds")


class _Tileset(ExternalModel):
    uid: int
    path: str | None = Field(None, alias="relPath")
    grid_size: Count = Field(alias="tileGridSize")
    tags: list[_EnumTag] = Field(default_factory=list, alias="enumTags")


class _Definitions(ExternalModel):
    layers: list[_LayerDefinition] = Field(default_factory=list)
    tilesets: list[_Tileset] = Field(default_factory=list)


class _Tile(ExternalModel):
    px: tuple[Pixels, Pixels]
    src: tuple[Count, Count]
    f: Annotated[int, Field(ge=0, le=3)] = 0
    t: int = 0
    a: _Fraction = 1


class _TileRect(ExternalModel):
    tileset: int = Field(alias="tilesetUid")
    x: Count = 0
    y: Count = 0
    w: Count = 0
    h: Count = 0


class _Field(ExternalModel):
    name: str = Field(alias="__identifier")
    value: Any = Field(None, alias="__value")


class _Entity(ExternalModel):
    name: str = Field(alias="__identifier")
    tags: list[str] = Field(default_factory=list, alias="__tags")
    pivot: tuple[Pixels, Pixels] = Field((0, 0), alias="__pivot")
    tile: _TileRect | None = Field(None, alias="__tile")
    px: tuple[Pixels, Pixels]
    width: Count = 16
    height: Count = 16
    fields: list[_Field] = Field(default_factory=list, alias="fieldInstances")


class _Layer(ExternalModel):
    name: str = Field(alias="__identifier")
    type: str = Field(alias="__type")
    columns: Annotated[int, Field(ge=1)] = Field(alias="__cWid")
    grid_size: Annotated[int, Field(ge=1, le=10**5)] = Field(alias="__gridSize")
    opacity: _Fraction = Field(1, alias="__opacity")
    x: Pixels = Field(0, alias="__pxTotalOffsetX")
    y: Pixels = Field(0, alias="__pxTotalOffsetY")
    tileset: int | None = Field(None, alias="__tilesetDefUid")
    definition: int = Field(0, alias="layerDefUid")
    visible: bool = True
    values: list[int] = Field(default_factory=list, alias="intGridCsv")
    grid_tiles: list[_Tile] = Field(default_factory=list, alias="gridTiles")
    auto_tiles: list[_Tile] = Field(default_factory=list, alias="autoLayerTiles")
    entities: list[_Entity] = Field(default_factory=list, alias="entityInstances")


class _BackgroundPlacement(ExternalModel):
    corner: tuple[Pixels, Pixels] = Field(alias="topLeftPx")
    scale: tuple[Pixels, Pixels]
    crop: tuple[Pixels, Pixels, Pixels, Pixels] = Field(alias="cropRect")


class _Level(ExternalModel):
    name: str = Field(alias="identifier")
    width: Annotated[int, Field(ge=1, le=10**8)] = Field(alias="pxWid")
    height: Annotated[int, Field(ge=1, le=10**8)] = Field(alias="pxHei")
    color: str = Field("", alias="__bgColor")
    image: str | None = Field(None, alias="bgRelPath")
    background: _BackgroundPlacement | None = Field(None, alias="__bgPos")
    file: str | None = Field(None, alias="externalRelPath")
    layers: list[_Layer] | None = Field(None, alias="layerInstances")


class _World(ExternalModel):
    name: str = Field("", alias="identifier")
    levels: list[_Level] = Field(default_factory=list)


class _Project(_World):
    definitions: _Definitions = Field(alias="defs")
    worlds: list[_World] = Field(default_factory=list)


class LdtkReader:
    """Parses an LDtk project file and converts one of its levels."""

    def __init__(self, files: MapFiles) -> None:
        self._files, self._file = files, ParsedFile.from_json(files.read_text(files.path))
        project = self._file.validate(_Project)
        self._tilesets: dict[int | None, _Tileset] = {tileset.uid: tileset for tileset in project.definitions.tilesets}
        self._definitions = {layer.uid: layer for layer in project.definitions.layers}
        self._levels = {level.name: level for level in project.levels}
        self._levels |= {f"{world.name}/{level.name}": level for world in project.worlds for level in world.levels}
        self._kinds: dict[object, ItemKind] = {}

    def read(self, level_name: str | None) -> SourceMap:
        """Convert the named level; by default, the first that contains a player."""
        name = self._choose_level(level_name)
        level = self._levels[name]
        if level.layers is None and level.file:
            file = self._files.read_text(resolve_asset_path(self._files.path.parent, level.file))
            level = ParsedFile.from_json(file).validate(_Level)
        layers = [*self._background_layers(level), *(self._read_layer(layer) for layer in reversed(level.layers or []))]
        grid_size = float(
            next((layer.grid_size for layer in level.layers or () if layer.type == "IntGrid"), 0)
            or max((layer.grid_size for layer in level.layers or ()), default=16)
        )
        others = [other for other in self._levels if other != name]
        notes = [f"This is the level {name}. The others are {', '.join(others)}."] if others else []
        height = next((entity.height for other in self._levels.values() for entity in _player_entities(other)), 0)
        bounds, background = (0, 0, level.width, level.height), parse_color(level.color)[0]
        return SourceMap(level.name, (grid_size, grid_size), bounds, layers, background, notes, height)

    def _choose_level(self, level_name: str | None) -> str:
        """Return the level's full name. `level_name` may differ in case, and may omit the world."""
        json_path: JsonPath = ("levels",)
        if not self._levels:
            self._file.fail(json_path, "this project has no levels")
        if level_name is None:
            with_player = (name for name, level in self._levels.items() if _player_entities(level))
            return next(with_player, next(iter(self._levels)))
        for name in self._levels:
            if level_name.strip().lower() in (name.lower(), name.lower().rpartition("/")[2]):
                return name
        return self._file.fail(
            json_path, f"there is no level {format_value(level_name)}{suggest(level_name, self._levels)}"
        )

    def _background_layers(self, level: _Level) -> list[MapLayer]:
        if not (level.image and level.background):
            return []
        left, top, width, height = (max(round(value), 0) for value in level.background.crop)
        kind = ItemKind(
            region=SpriteRegion(resolve_asset_path(self._files.path.parent, level.image), (left, top, width, height))
        )
        (x, y), size = level.background.corner, (width * level.background.scale[0], height * level.background.scale[1])
        return [
            MapLayer(
                "background image", "image", 1, [MapItem(kind, (x + size[0] / 2, y + size[1] / 2), size)], MapLabels()
            )
        ]

    def _read_layer(self, instance: _Layer) -> MapLayer:
        cell_size = float(instance.grid_size), float(instance.grid_size)
        layer = MapLayer(
            instance.name,
            "cells",
            0,
            [],
            MapLabels((instance.name,)),
            instance.visible,
            instance.opacity,
            origin=(instance.x, instance.y),
            cell_size=cell_size,
        )
        tiles = [self._tile_item(instance, tile) for tile in instance.grid_tiles + instance.auto_tiles]
        if instance.type == "Entities":
            layer.content = "objects"
            layer.items = [self._entity_item(instance, entity) for entity in instance.entities]
        elif instance.type == "IntGrid":
            layer.items, layer.decals, layer.solid_by_default = self._int_grid_items(instance), tiles, True
        elif instance.type == "AutoLayer":  # it only decorates another layer's cells
            layer.decals = tiles
        else:
            layer.items = tiles
        layer.count = (
            len(layer.items)
            if layer.content == "objects" or layer.solid_by_default
            else len({tile.cell for tile in tiles})
        )
        return layer

    def _int_grid_items(self, instance: _Layer) -> list[MapItem]:
        definition = self._definitions.get(instance.definition) or _LayerDefinition(uid=0)
        groups = {group.uid: group.identifier for group in definition.groups}
        entries = {entry.value: entry for entry in definition.values}
        kinds = {}
        for value in set(instance.values):
            entry = entries.get(value) or _IntGridValue.model_validate({})
            kinds[value] = ItemKind(
                MapLabels(tuple(filter(None, (entry.identifier, groups.get(entry.group), str(value)))))
            )
        cells = (
            (kinds[value], *divmod(index, instance.columns)) for index, value in enumerate(instance.values) if value
        )
        return [
            MapItem(
                kind, _cell_centre(instance, column, row), (instance.grid_size, instance.grid_size), cell=(column, row)
            )
            for kind, row, column in cells
        ]

    def _tile_item(self, layer: _Layer, tile: _Tile) -> MapItem:
        tileset = self._tilesets.get(layer.tileset)
        side, key = tileset.grid_size if tileset else layer.grid_size, (layer.tileset, tile.src, tile.f, tile.a)
        if key not in self._kinds:
            labels = MapLabels(tuple(tag.name for tag in (tileset.tags if tileset else ()) if tile.t in tag.tiles))
            self._kinds[key] = ItemKind(
                labels, self._sprite_region(layer.tileset, (*tile.src, side, side), _FLIPS[tile.f]), opacity=tile.a
            )
        x, y = tile.px
        return MapItem(
            self._kinds[key],
            (layer.x + x + side / 2, layer.y + y + side / 2),
            (side, side),
            cell=(int(x // layer.grid_size), int(y // layer.grid_size)),
        )

    def _entity_item(self, layer: _Layer, entity: _Entity) -> MapItem:
        rect, fields = entity.tile, {field.name: field.value for field in entity.fields}
        region = self._sprite_region(rect.tileset, (rect.x, rect.y, rect.w, rect.h), "") if rect else None
        x = layer.x + entity.px[0] + (0.5 - entity.pivot[0]) * entity.width
        y = layer.y + entity.px[1] + (0.5 - entity.pivot[1]) * entity.height
        # Path points are cells. The entity keeps the same offset within each as within its starting cell.
        column, row = (entity.px[0] - 0.01) // layer.grid_size, (entity.px[1] - 0.01) // layer.grid_size
        waypoints = [
            (x + (to_column - column) * layer.grid_size, y + (to_row - row) * layer.grid_size)
            for to_column, to_row in _path_cells(fields)
        ]
        return MapItem(
            ItemKind(MapLabels((entity.name, *entity.tags), fields), region),
            (x, y),
            (entity.width, entity.height),
            polyline=((x, y), *waypoints) if waypoints else (),
        )

    def _sprite_region(self, uid: int | None, rect: tuple[int, int, int, int], flip: str) -> SpriteRegion | None:
        """Return a region of a tileset, or None if it has no image file, as with LDtk's built-in icons."""
        tileset = self._tilesets.get(uid)
        return (
            SpriteRegion(resolve_asset_path(self._files.path.parent, tileset.path), rect, flip)
            if tileset and tileset.path
            else None
        )


def _player_entities(level: _Level) -> list[_Entity]:
    return [
        entity for layer in level.layers or () for entity in layer.entities if role_from_name(entity.name) == "spawn"
    ]


def _cell_centre(layer: _Layer, column: int, row: int) -> Point:
    return layer.x + (column + 0.5) * layer.grid_size, layer.y + (row + 0.5) * layer.grid_size


def _path_cells(fields: dict[str, Any]) -> list[tuple[int, int]]:
    """Return the cells of the first field that holds a point or a list of points."""
    for value in fields.values():
        points = [entry for entry in (value if isinstance(value, list) else [value]) if isinstance(entry, dict)]
        if cells := [
            (point["cx"], point["cy"]) for point in points if type(point.get("cx")) is type(point.get("cy")) is int
        ]:
            return cells
    return []
