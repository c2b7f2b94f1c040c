"""Decodes the cells of a tile layer, and never unpacks more than its size says that it has.

Reads a Tiled map, in either syntax.
"""

from __future__ import annotations

import base64
import binascii
import math
import zlib
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from sandbox.level.assets.cache import resolve_asset_path
from sandbox.level.files.errors import format_value
from sandbox.level.files.limits import MAP_CELLS, STAMPS
from sandbox.level.geometry.polygons import rotate_points
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.source_map import (
    ItemKind,
    MapItem,
    MapLabels,
    MapLayer,
    SourceMap,
    SpriteRegion,
    parse_color,
)
from sandbox.level.importing.tiled import format as tiled
from sandbox.level.importing.tiled.format import TiledCells
from sandbox.level.importing.tiled.tilesets import TILE_ID_MASK, ResolvedTile, TileResolver, object_outline, parse_file
from sandbox.level.parsing.json_document import JsonPath
from sandbox.util.types import IntArray, Point


def _decode_cells(cells: TiledCells, encoding: str, compression: str) -> IntArray:
    """The global tile ids, flips included, by row and column. Raises ValueError, whose text is the cause."""
    count = cells.width * cells.height
    if encoding == "base64" and isinstance(cells.data, str):
        packed = _decompress(cells.data, compression, 4 * count + 4)
        ids = np.frombuffer(packed[: len(packed) // 4 * 4], "<u4").astype(np.int64)
    elif encoding in ("csv", "base64"):
        written = cells.data.replace(",", " ").split() if isinstance(cells.data, str) else cells.data
        try:
            ids = np.array([tile.get("gid", 0) for tile in cells.tiles] or written or [], np.int64)
        except (ValueError, TypeError, OverflowError):
            raise ValueError("its cells should be whole numbers") from None
    else:
        raise ValueError(f"its encoding should be csv or base64, not {format_value(encoding)}")
    if ids.shape != (count,):
        found = "more" if ids.size > count else f"{ids.size:,}"
        raise ValueError(f"it has {found} cells, where its size is {cells.width} by {cells.height}")
    if ((ids < 0) | (ids >= 2**32)).any():
        raise ValueError("its cells should be tile numbers, from 0 up")
    return ids.reshape(cells.height, cells.width)


def _decompress(text: str, compression: str, most: int) -> bytes:
    import zstandard

    try:
        packed = base64.b64decode(text)
    except (binascii.Error, ValueError):
        raise ValueError("its base64 is damaged") from None
    try:
        if compression in ("zlib", "gzip"):
            return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, most)
        if compression == "zstd":
            return zstandard.ZstdDecompressor().stream_reader(packed).read(most)
    except (zlib.error, zstandard.ZstdError):
        raise ValueError(f"its {compression} data is damaged") from None
    if compression:
        raise ValueError(f"its compression should be gzip, zlib or zstd, not {format_value(compression)}")
    return packed


_MAX_REPEATS = 64  # of an image layer, along each axis


class TiledReader:
    def __init__(self, files: MapFiles) -> None:
        self._files, self._file = files, parse_file(files, files.path)
        self._map = self._file.validate(tiled.TiledMap)
        if self._map.orientation != "orthogonal":
            name = "isometric (staggered)" if self._map.orientation == "staggered" else self._map.orientation
            self._file.fail(("orientation",), f"this map is {name[:40]}; only orthogonal maps can be opened")
        self._cell_size = float(self._map.tilewidth), float(self._map.tileheight)
        self._tilesets = TileResolver(files, files.path.parent, self._map.tilesets)
        self._templates: dict[Path, tuple[tiled.TiledObject, TileResolver]] = {}
        self._layers: list[MapLayer] = []
        self._repeating: list[tuple[MapLayer, bool, bool]] = []
        self._notes: list[str] = []
        self._cell_count = self._filled_count = 0

    def read(self) -> SourceMap:
        self._read_layers(self._map.layers, MapLayer("", "objects", 0, [], MapLabels()), ())
        bounds = self._bounds()
        for layer, across, down in self._repeating:
            layer.items = _repeat_image(layer.items[0], bounds, (across, down))
        self._notes += ["Animated tiles are drawn still."] * self._tilesets.uses_animation
        return SourceMap(
            self._files.path.stem,
            self._cell_size,
            bounds,
            self._layers,
            parse_color(self._map.backgroundcolor)[0],
            self._notes,
        )

    def _read_layers(self, written: list[tiled.TiledLayer], group: MapLayer, place: JsonPath) -> None:
        for index, each in enumerate(written):
            layer, here = _child_layer(group, each), (*place, "layers", index)
            if (each.parallaxx, each.parallaxy) != (1, 1):
                self._notes.append(f"The parallax of {format_value(layer.name)} is left out.")
            if each.type == "group":
                self._read_layers(each.layers, layer, here)
                continue
            if each.type == "tilelayer":
                self._read_cells(layer, each, here)
            elif each.type == "imagelayer":
                self._read_image(layer, each)
            else:
                objects = [self._apply_template(one) for one in each.objects]
                objects = sorted(objects, key=lambda one: one[0].y) if each.draworder == "topdown" else objects
                layer.items, layer.count = [_object_item(*one, layer.origin) for one in objects], len(objects)
            self._layers.append(layer)

    def _read_cells(self, layer: MapLayer, written: tiled.TiledLayer, place: JsonPath) -> None:
        layer.content, layer.cell_size, found = "cells", self._cell_size, list[tuple[int, int, int]]()
        empty = self._map.infinite and not (
            written.data or written.tiles if not isinstance(written.data, str) else written.data.strip()
        )
        for chunk in written.chunks or ([] if empty else [written]):
            self._cell_count += chunk.width * chunk.height
            if self._cell_count > MAP_CELLS.maximum:
                self._file.fail(place, MAP_CELLS.message(self._cell_count))
            try:
                ids = _decode_cells(chunk, written.encoding, written.compression)
            except ValueError as error:
                self._file.fail((*place, "data"), f"the layer {format_value(layer.name)} cannot be read: {error}")
            rows, columns = np.nonzero(ids & TILE_ID_MASK)
            self._filled_count += len(rows)
            if self._filled_count > STAMPS.maximum:
                self._file.fail(place, STAMPS.message(self._filled_count))
            found += zip(
                (rows + chunk.y).tolist(), (columns + chunk.x).tolist(), ids[rows, columns].tolist(), strict=True
            )
        down, right = (-1 if word in self._map.renderorder else 1 for word in ("up", "left"))
        found.sort(key=lambda each: (down * each[0], right * each[1]))
        layer.items = [_tile_item(self._tilesets[gid], layer, column, row) for row, column, gid in found]
        layer.count = len(found)

    def _read_image(self, layer: MapLayer, written: tiled.TiledLayer) -> None:
        layer.content, path = "image", resolve_asset_path(self._files.path.parent, written.image)
        if picture := self._files.bitmap(path) if written.image else None:
            (height, width), (x, y) = picture.pixels.shape[:2], layer.origin
            kind = ItemKind(region=SpriteRegion(path, transparent_color=parse_color(written.transparentcolor)[0]))
            layer.items = [MapItem(kind, (x + written.x + width / 2, y + written.y + height / 2), (width, height))]
            layer.count = 1
            self._repeating.append((layer, written.repeatx, written.repeaty))

    def _apply_template(self, written: tiled.TiledObject) -> tuple[tiled.TiledObject, TileResolver]:
        if not written.template:
            return written, self._tilesets
        path = resolve_asset_path(self._files.path.parent, written.template)
        if path not in self._templates:
            template = parse_file(self._files, path).validate(tiled.TiledTemplate)
            tilesets = TileResolver(
                self._files, path.parent, [template.tileset] if template.tileset else template.tilesets
            )
            self._templates[path] = template.object or [*template.objects, tiled.TiledObject()][0], tilesets
        base, tilesets = self._templates[path]
        own = {name: getattr(written, name) for name in written.model_fields_set}
        return base.model_copy(
            update=own | {"properties": base.properties | written.properties}
        ), self._tilesets if written.gid else tilesets

    def _bounds(self) -> tuple[float, float, float, float]:
        """An endless map's size says nothing of where its cells are."""
        if not self._map.infinite:
            return 0, 0, max(self._map.width, 1) * self._cell_size[0], max(self._map.height, 1) * self._cell_size[1]
        cells = [item for layer in self._layers if layer.content == "cells" for item in layer.items]
        items = cells or [item for layer in self._layers for item in layer.items]
        places = np.reshape([item.centre for item in items] or [(0, 0)], (-1, 2))
        left, top = (places.min(0) - np.multiply(self._cell_size, (2.5, 6.5))).tolist()
        right, bottom = (places.max(0) + np.multiply(self._cell_size, (2.5, 0.5))).tolist()
        return left, top, right, bottom


def _child_layer(group: MapLayer, written: tiled.TiledLayer) -> MapLayer:
    """A group hands its offset, its tint and its labels down."""
    tint, alpha = parse_color(written.tintcolor)
    mixed = bytes(
        a * b // 255
        for a, b in zip(*(bytes.fromhex((each or "#ffffff")[1:]) for each in (tint, group.tint)), strict=True)
    )
    labels = MapLabels(
        (*filter(None, (written.class_name, written.name)), *group.labels.names),
        {**group.labels.properties, **written.properties},
    )
    name = f"{group.name}/{written.name}" if group.name else written.name
    origin = (group.origin[0] + written.offsetx, group.origin[1] + written.offsety)
    return MapLayer(
        name,
        "objects",
        0,
        [],
        labels,
        group.visible and written.visible,
        group.opacity * written.opacity * alpha,
        f"#{mixed.hex()}",
        origin,
    )


def _tile_item(tile: ResolvedTile, layer: MapLayer, column: int, row: int) -> MapItem:
    """A tile that is larger than its cell stands on the cell's bottom left corner."""
    (across, down), (width, height), tileset = layer.cell_size, tile.size, tile.tileset
    room = width, height
    if tileset.tilerendersize == "grid" or not width * height:
        fit = min(across / width, down / height) if tileset.fillmode != "stretch" and width * height else 0
        room, (width, height) = layer.cell_size, (width * fit, height * fit) if fit else layer.cell_size
    x = layer.origin[0] + column * across + tileset.tileoffset.x
    y = layer.origin[1] + (row + 1) * down + tileset.tileoffset.y
    return MapItem(tile.kind, (x + room[0] / 2, y - room[1] / 2), (width, height), cell=(column, row))


def _object_item(written: tiled.TiledObject, tilesets: TileResolver, origin: Point) -> MapItem:
    corner = np.add(origin, (written.x, written.y))
    labels = MapLabels(tuple(filter(None, (written.class_name, written.name))), written.properties)
    line: tuple[Point, ...] = ()
    if written.gid:
        kind, natural, tileset = tilesets[written.gid]
        size, align = np.abs([written.width or natural[0], written.height or natural[1]]), tileset.objectalignment
        align = "bottomleft" if align in ("", "unspecified") else align
        shares = 0.5 * (("left" in align) - ("right" in align)), 0.5 * (("top" in align) - ("bottom" in align))
        middle = size * shares + np.multiply(
            (tileset.tileoffset.x, tileset.tileoffset.y), size / np.maximum(natural, 1)
        )
        labels = MapLabels(labels.names + kind.labels.names, {**kind.labels.properties, **labels.properties})
        kind = replace(kind, labels=labels, region=kind.region if written.visible else None, opacity=written.opacity)
    else:
        points = object_outline(written)
        middle, size = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0)
        shaped = bool(written.polygon or written.ellipse or written.capsule) and size.all()
        kind = ItemKind(
            labels,
            shapes=((points - middle) / size,) if shaped else (),
            geometry="text" if written.text else "line" if written.polyline else "area" if size.any() else "point",
        )
        line = (
            tuple(map(tuple, (rotate_points(points, written.rotation) + corner).tolist())) if written.polyline else ()
        )
    x, y = (corner + rotate_points(middle, written.rotation)).tolist()
    return MapItem(kind, (x, y), (float(size[0]), float(size[1])), written.rotation, polyline=line)


def _repeat_image(item: MapItem, bounds: tuple[float, ...], along: tuple[bool, bool]) -> list[MapItem]:
    spans = []
    for middle, size, low, high, repeats in zip(item.centre, item.size, bounds[:2], bounds[2:], along, strict=True):
        first, last = (math.floor((end - middle) / size + 0.5) * repeats for end in (low, high))
        spans.append([middle + step * size for step in range(first, last + 1)[:_MAX_REPEATS]])
    return [item._replace(centre=(x, y)) for x, y in product(*spans)]
