"""Reads one level of an LDtk project."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from sandbox.level.assets import beside
from sandbox.level.document import Place
from sandbox.level.importing.files import Count, Foreign, MapFiles, Parsed, Pixels
from sandbox.level.importing.roles import role_in
from sandbox.level.importing.source import Cutting, Item, Kind, Labels, Layer, Source, color_of
from sandbox.level.problems import shown, suggest
from sandbox.state import Point

_Share = Annotated[float, Field(ge=0, le=1)]
_FLIPS = ("", "x", "y", "xy")


class _Value(Foreign):
    value: int = 0
    uid: int = 0
    identifier: str | None = None
    group: int = Field(0, alias="groupUid")


class _LayerDefinition(Foreign):
    uid: int
    values: list[_Value] = Field(default_factory=list, alias="intGridValues")
    groups: list[_Value] = Field(default_factory=list, alias="intGridValuesGroups")


class _Tag(Foreign):
    name: str = Field(alias="enumValueId")
    tiles: list[int] = Field(alias="tileIds")


class _Tileset(Foreign):
    uid: int
    path: str | None = Field(None, alias="relPath")
    grid: Count = Field(alias="tileGridSize")
    tags: list[_Tag] = Field(default_factory=list, alias="enumTags")


class _Definitions(Foreign):
    layers: list[_LayerDefinition] = Field(default_factory=list)
    tilesets: list[_Tileset] = Field(default_factory=list)


class _Tile(Foreign):
    px: tuple[Pixels, Pixels]
    src: tuple[Count, Count]
    f: Annotated[int, Field(ge=0, le=3)] = 0
    t: int = 0
    a: _Share = 1


class _Part(Foreign):
    tileset: int = Field(alias="tilesetUid")
    x: Count = 0
    y: Count = 0
    w: Count = 0
    h: Count = 0


class _Field(Foreign):
    name: str = Field(alias="__identifier")
    value: Any = Field(None, alias="__value")


class _Entity(Foreign):
    name: str = Field(alias="__identifier")
    tags: list[str] = Field(default_factory=list, alias="__tags")
    pivot: tuple[Pixels, Pixels] = Field((0, 0), alias="__pivot")
    tile: _Part | None = Field(None, alias="__tile")
    px: tuple[Pixels, Pixels]
    width: Count = 16
    height: Count = 16
    fields: list[_Field] = Field(default_factory=list, alias="fieldInstances")


class _Layer(Foreign):
    name: str = Field(alias="__identifier")
    type: str = Field(alias="__type")
    columns: Annotated[int, Field(ge=1)] = Field(alias="__cWid")
    grid: Annotated[int, Field(ge=1, le=10**5)] = Field(alias="__gridSize")
    opacity: _Share = Field(1, alias="__opacity")
    x: Pixels = Field(0, alias="__pxTotalOffsetX")
    y: Pixels = Field(0, alias="__pxTotalOffsetY")
    tileset: int | None = Field(None, alias="__tilesetDefUid")
    definition: int = Field(0, alias="layerDefUid")
    visible: bool = True
    values: list[int] = Field(default_factory=list, alias="intGridCsv")
    placed: list[_Tile] = Field(default_factory=list, alias="gridTiles")
    automatic: list[_Tile] = Field(default_factory=list, alias="autoLayerTiles")
    entities: list[_Entity] = Field(default_factory=list, alias="entityInstances")


class _Backdrop(Foreign):
    corner: tuple[Pixels, Pixels] = Field(alias="topLeftPx")
    scale: tuple[Pixels, Pixels]
    crop: tuple[Pixels, Pixels, Pixels, Pixels] = Field(alias="cropRect")


class _Level(Foreign):
    name: str = Field(alias="identifier")
    width: Annotated[int, Field(ge=1, le=10**8)] = Field(alias="pxWid")
    height: Annotated[int, Field(ge=1, le=10**8)] = Field(alias="pxHei")
    color: str = Field("", alias="__bgColor")
    image: str | None = Field(None, alias="bgRelPath")
    backdrop: _Backdrop | None = Field(None, alias="__bgPos")
    file: str | None = Field(None, alias="externalRelPath")
    layers: list[_Layer] | None = Field(None, alias="layerInstances")


class _World(Foreign):
    name: str = Field("", alias="identifier")
    levels: list[_Level] = Field(default_factory=list)


class _Project(_World):
    definitions: _Definitions = Field(alias="defs")
    worlds: list[_World] = Field(default_factory=list)


class LdtkReader:
    def __init__(self, files: MapFiles) -> None:
        self._files, self._file = files, Parsed.of_json(files.text(files.path))
        project = self._file.read(_Project)
        self._tilesets: dict[int | None, _Tileset] = {each.uid: each for each in project.definitions.tilesets}
        self._definitions = {each.uid: each for each in project.definitions.layers}
        self._levels = {level.name: level for level in project.levels}
        self._levels |= {f"{world.name}/{level.name}": level for world in project.worlds for level in world.levels}
        self._kinds: dict[object, Kind] = {}

    def source(self, wanted: str | None) -> Source:
        name = self._chosen(wanted)
        level = self._levels[name]
        if level.layers is None and level.file:
            level = Parsed.of_json(self._files.text(beside(self._files.path.parent, level.file))).read(_Level)
        layers = [*self._backdrop(level), *(self._layer(each) for each in reversed(level.layers or []))]
        grid = float(
            next((each.grid for each in level.layers or () if each.type == "IntGrid"), 0)
            or max((each.grid for each in level.layers or ()), default=16)
        )
        others = [each for each in self._levels if each != name]
        notes = [f"This is the level {name}. The others are {', '.join(others)}."] if others else []
        height = next((each.height for other in self._levels.values() for each in _players_in(other)), 0)
        bounds, background = (0, 0, level.width, level.height), color_of(level.color)[0]
        return Source(level.name, (grid, grid), bounds, layers, background, notes, height)

    def _chosen(self, wanted: str | None) -> str:
        """By default the first that has a player in it."""
        place: Place = ("levels",)
        if not self._levels:
            self._file.refuse(place, "this project has no levels")
        if wanted is None:
            peopled = (name for name, level in self._levels.items() if _players_in(level))
            return next(peopled, next(iter(self._levels)))
        for name in self._levels:
            if wanted.strip().lower() in (name.lower(), name.lower().rpartition("/")[2]):
                return name
        return self._file.refuse(place, f"there is no level {shown(wanted)}{suggest(wanted, self._levels)}")

    def _backdrop(self, level: _Level) -> list[Layer]:
        if not (level.image and level.backdrop):
            return []
        left, top, width, height = (max(round(each), 0) for each in level.backdrop.crop)
        kind = Kind(cutting=Cutting(beside(self._files.path.parent, level.image), (left, top, width, height)))
        (x, y), size = level.backdrop.corner, (width * level.backdrop.scale[0], height * level.backdrop.scale[1])
        return [Layer("background image", "image", 1, [Item(kind, (x + size[0] / 2, y + size[1] / 2), size)], Labels())]

    def _layer(self, written: _Layer) -> Layer:
        cell = float(written.grid), float(written.grid)
        layer = Layer(
            written.name,
            "cells",
            0,
            [],
            Labels((written.name,)),
            written.visible,
            written.opacity,
            origin=(written.x, written.y),
            cell=cell,
        )
        tiles = [self._tile(written, each) for each in written.placed + written.automatic]
        if written.type == "Entities":
            layer.form, layer.items = "objects", [self._entity(written, each) for each in written.entities]
        elif written.type == "IntGrid":
            layer.items, layer.decals, layer.meant_to_collide = self._values(written), tiles, True
        elif written.type == "AutoLayer":  # it only dresses another layer's cells
            layer.decals = tiles
        else:
            layer.items = tiles
        layer.count = (
            len(layer.items)
            if layer.form == "objects" or layer.meant_to_collide
            else len({each.cell for each in tiles})
        )
        return layer

    def _values(self, written: _Layer) -> list[Item]:
        definition = self._definitions.get(written.definition) or _LayerDefinition(uid=0)
        groups = {each.uid: each.identifier for each in definition.groups}
        known = {each.value: each for each in definition.values}
        kinds = {}
        for value in set(written.values):
            named = known.get(value) or _Value.model_validate({})
            kinds[value] = Kind(Labels(tuple(filter(None, (named.identifier, groups.get(named.group), str(value))))))
        cells = ((kinds[value], *divmod(index, written.columns)) for index, value in enumerate(written.values) if value)
        return [
            Item(kind, _middle(written, column, row), (written.grid, written.grid), cell=(column, row))
            for kind, row, column in cells
        ]

    def _tile(self, layer: _Layer, tile: _Tile) -> Item:
        tileset = self._tilesets.get(layer.tileset)
        side, key = tileset.grid if tileset else layer.grid, (layer.tileset, tile.src, tile.f, tile.a)
        if key not in self._kinds:
            labels = Labels(tuple(tag.name for tag in (tileset.tags if tileset else ()) if tile.t in tag.tiles))
            self._kinds[key] = Kind(
                labels, self._cutting(layer.tileset, (*tile.src, side, side), _FLIPS[tile.f]), opacity=tile.a
            )
        x, y = tile.px
        return Item(
            self._kinds[key],
            (layer.x + x + side / 2, layer.y + y + side / 2),
            (side, side),
            cell=(int(x // layer.grid), int(y // layer.grid)),
        )

    def _entity(self, layer: _Layer, entity: _Entity) -> Item:
        part, fields = entity.tile, {each.name: each.value for each in entity.fields}
        cutting = self._cutting(part.tileset, (part.x, part.y, part.w, part.h), "") if part else None
        x = layer.x + entity.px[0] + (0.5 - entity.pivot[0]) * entity.width
        y = layer.y + entity.px[1] + (0.5 - entity.pivot[1]) * entity.height
        # Its points are cells, and it stands in each as it stands in its own.
        column, row = (entity.px[0] - 0.01) // layer.grid, (entity.px[1] - 0.01) // layer.grid
        stops = [
            (x + (across - column) * layer.grid, y + (down - row) * layer.grid) for across, down in _cells_in(fields)
        ]
        return Item(
            Kind(Labels((entity.name, *entity.tags), fields), cutting),
            (x, y),
            (entity.width, entity.height),
            line=((x, y), *stops) if stops else (),
        )

    def _cutting(self, uid: int | None, part: tuple[int, int, int, int], flip: str) -> Cutting | None:
        """LDtk's own icons have no file."""
        tileset = self._tilesets.get(uid)
        return Cutting(beside(self._files.path.parent, tileset.path), part, flip) if tileset and tileset.path else None


def _players_in(level: _Level) -> list[_Entity]:
    return [each for layer in level.layers or () for each in layer.entities if role_in(each.name) == "spawn"]


def _middle(layer: _Layer, column: int, row: int) -> Point:
    return layer.x + (column + 0.5) * layer.grid, layer.y + (row + 0.5) * layer.grid


def _cells_in(fields: dict[str, Any]) -> list[tuple[int, int]]:
    """The first field that is a point, or a list of them."""
    for value in fields.values():
        points = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
        if cells := [
            (each["cx"], each["cy"]) for each in points if type(each.get("cx")) is type(each.get("cy")) is int
        ]:
            return cells
    return []
