"""Converts the layers of an LDtk level."""

from __future__ import annotations

from itertools import product
from pathlib import Path

from sandbox.level.assets.cache import resolve_asset_path
from sandbox.level.files.limits import MAP_CELLS, STAMPS
from sandbox.level.importing.ldtk.entities import entity_item
from sandbox.level.importing.ldtk.format import (
    LdtkDefinitions,
    LdtkEntity,
    LdtkEntityDefinition,
    LdtkLayer,
    LdtkLayerDefinition,
    LdtkLevel,
    LdtkTile,
    LdtkTileset,
)
from sandbox.level.importing.ldtk.slopes import slope_shapes
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.placement import transform_layer
from sandbox.level.importing.source_map import ItemKind, MapItem, MapLabels, MapLayer, SpriteRegion

_FLIPS = ("", "x", "y", "xy")
_MIN_PARALLAX_SCALE = 0.01


class LayerReader:
    """Converts levels' layers. The same tile or IntGrid value has the same kind in every level."""

    def __init__(self, files: MapFiles, definitions: LdtkDefinitions) -> None:
        self._files, self._folder = files, files.path.parent
        self._tilesets: dict[int | None, LdtkTileset] = {tileset.uid: tileset for tileset in definitions.tilesets}
        self._layers = {layer.uid: layer for layer in definitions.layers}
        self._entities = {entity.uid: entity for entity in definitions.entities}
        self._kinds: dict[object, ItemKind] = {}

    def layers(self, level: LdtkLevel) -> list[MapLayer]:
        """Return the level's layers, back to front."""
        return [*self._background_layers(level), *(self._layer(each, level) for each in reversed(level.layers or []))]

    def definition_of(self, entity: LdtkEntity) -> LdtkEntityDefinition:
        return self._entities.get(entity.definition) or LdtkEntityDefinition.model_validate({})

    def _background_layers(self, level: LdtkLevel) -> list[MapLayer]:
        if not (level.image and level.background):
            return []
        left, top, width, height = (max(round(value), 0) for value in level.background.crop)
        region = SpriteRegion(resolve_asset_path(self._folder, level.image), (left, top, width, height))
        if level.image_mode == "Repeat":
            items = self._repeated_background(level, region.path)
        else:
            (x, y), scale = level.background.corner, level.background.scale
            size = width * scale[0], height * scale[1]
            items = [MapItem(ItemKind(region=region), (x + size[0] / 2, y + size[1] / 2), size)]
        return [MapLayer("background image", "image", 1, items, MapLabels())]

    def _repeated_background(self, level: LdtkLevel, path: Path) -> list[MapItem]:
        """Return copies of the image that fill the level, lined up at its pivot and cropped at its edges."""
        if not (bitmap := self._files.bitmap(path)):
            return []
        height, width = bitmap.pixels.shape[:2]
        if excess := self._files.count(STAMPS, (level.width // width + 1) * (level.height // height + 1)):
            self._files.fail(excess)
        runs = _repeats(width, level.width, level.image_pivot_x), _repeats(height, level.height, level.image_pivot_y)
        items = []
        for (left, x, w), (top, y, h) in product(*runs):
            region = SpriteRegion(path, (left, top, w, h))
            items.append(
                MapItem(self._kinds.setdefault(region, ItemKind(region=region)), (x + w / 2, y + h / 2), (w, h))
            )
        return items

    def _layer(self, instance: LdtkLayer, level: LdtkLevel) -> MapLayer:
        definition = self._layers.get(instance.definition) or LdtkLayerDefinition.model_validate({"uid": 0})
        self._count(instance)
        layer = MapLayer(
            instance.name,
            "cells",
            0,
            [],
            MapLabels((instance.name,)),
            instance.visible,
            instance.opacity,
            origin=(instance.x, instance.y),
            cell_size=(float(instance.grid_size), float(instance.grid_size)),
            parallax=(1 - definition.parallax_x, 1 - definition.parallax_y),
        )
        tiles = [self._tile_item(instance, definition, tile) for tile in instance.grid_tiles + instance.auto_tiles]
        tiled_cells, tiles = {tile.cell for tile in tiles}, [tile for tile in tiles if _is_inside(tile, level)]
        if instance.type == "Entities":
            layer.content, layer.items = "objects", [self._entity_item(instance, each) for each in instance.entities]
        elif instance.type == "IntGrid":
            layer.items, layer.decals, layer.solid_by_default = self._int_grid_items(instance, definition), tiles, True
        elif instance.type == "AutoLayer":  # it only decorates another layer's cells
            layer.decals = tiles
        else:
            layer.items = tiles
        counts_items = layer.content == "objects" or layer.solid_by_default
        layer.count = len(layer.items) if counts_items else len(tiled_cells)
        if definition.parallax_scaling and layer.parallax != (1, 1):
            # LDtk shrinks such a layer towards the level's top left, and displaces it by the view's centre from there.
            offset = level.width / 2 * definition.parallax_x, level.height / 2 * definition.parallax_y
            return transform_layer(layer, offset, scale=max(layer.parallax[0], _MIN_PARALLAX_SCALE))
        return layer

    def _count(self, layer: LdtkLayer) -> None:
        stamps = len(layer.grid_tiles) + len(layer.auto_tiles)
        if excess := self._files.count(MAP_CELLS, len(layer.values or layer.cells or ())) or self._files.count(
            STAMPS, stamps
        ):
            self._files.fail(excess)

    def _int_grid_items(self, layer: LdtkLayer, definition: LdtkLayerDefinition) -> list[MapItem]:
        groups = {group.uid: group.identifier for group in definition.groups}
        names = {
            entry.value or place: (entry.identifier, groups.get(entry.group))
            for place, entry in enumerate(definition.values, 1)
        }
        filled = [(index, value) for index, value in enumerate(layer.values) if value]
        filled = filled or [(cell.index, cell.value + 1) for cell in layer.cells or ()]
        cells = {(index % layer.columns, index // layer.columns): value for index, value in filled}
        kinds, side = {}, layer.grid_size
        for value in set(cells.values()):
            labels = MapLabels((*filter(None, names.get(value, ())), str(value)))
            shapes = slope_shapes(labels.names, value, cells)
            key = layer.name, value, *(shape.tobytes() for shape in shapes)
            kinds[value] = self._kinds.setdefault(key, ItemKind(labels, shapes=shapes))
        return [
            MapItem(kinds[value], (layer.x + (x + 0.5) * side, layer.y + (y + 0.5) * side), (side, side), cell=(x, y))
            for (x, y), value in cells.items()
        ]

    def _tile_item(self, layer: LdtkLayer, definition: LdtkLayerDefinition, tile: LdtkTile) -> MapItem:
        tileset = self._tilesets.get(layer.tileset)
        side, key = tileset.grid_size if tileset else layer.grid_size, (layer.tileset, tile.src, tile.f, tile.a)
        if key not in self._kinds:
            labels = MapLabels(tuple(tag.name for tag in (tileset.tags if tileset else ()) if tile.t in tag.tiles))
            region = self._sprite_region(layer.tileset, (*tile.src, side, side), _FLIPS[tile.f])
            self._kinds[key] = ItemKind(labels, region, opacity=tile.a)
        # A hand-placed tile of another size than its cell is aligned by the layer's pivot.
        (x, y), spare = tile.px, layer.grid_size - side if layer.type == "Tiles" else 0
        centre = (
            layer.x + x + side / 2 + spare * definition.tile_pivot_x,
            layer.y + y + side / 2 + spare * definition.tile_pivot_y,
        )
        return MapItem(
            self._kinds[key], centre, (side, side), cell=(int(x // layer.grid_size), int(y // layer.grid_size))
        )

    def _entity_item(self, layer: LdtkLayer, entity: LdtkEntity) -> MapItem:
        tile = entity.tile
        region = (
            self._sprite_region(tile.tileset, tile.old_rect or (tile.x, tile.y, tile.w, tile.h), "") if tile else None
        )
        item = entity_item(entity, self.definition_of(entity), layer, region, self._folder)
        if excess := self._files.count(STAMPS, len(item.kind.patches)):
            self._files.fail(excess)
        return item

    def _sprite_region(self, uid: int | None, rect: tuple[int, int, int, int], flip: str) -> SpriteRegion | None:
        """Return a region of a tileset, or None if it has no image file, as with LDtk's built-in icons."""
        tileset = self._tilesets.get(uid)
        if not (tileset and tileset.path):
            return None
        return SpriteRegion(resolve_asset_path(self._folder, tileset.path), rect, flip)


def _is_inside(tile: MapItem, level: LdtkLevel) -> bool:
    """Return whether any of a tile is in its level. LDtk hides those that a rule or an offset puts outside it."""
    (x, y), reach = tile.centre, tile.size[0] / 2
    return -reach < x < level.width + reach and -reach < y < level.height + reach


def _repeats(image: int, level: int, pivot: float) -> list[tuple[int, int, int]]:
    """Return, along one axis, each copy's first pixel in the image, its start in the level and its length."""
    starts = range(-(round((image - level) * pivot) % image), level, image)
    return [(max(-start, 0), max(start, 0), min(start + image, level) - max(start, 0)) for start in starts]
