"""Reads a Tiled map, in either syntax."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from sandbox.level.assets import beside
from sandbox.level.document import Place
from sandbox.level.importing import tiled_format as tiled
from sandbox.level.importing.files import MapFiles
from sandbox.level.importing.source import Cutting, Item, Kind, Labels, Layer, Source, color_of
from sandbox.level.importing.tiled_cells import decoded
from sandbox.level.importing.tiled_tiles import ID_BITS, Tile, Tilesets, outline, parse
from sandbox.level.limits import MAP_CELLS, STAMPS
from sandbox.level.problems import shown
from sandbox.level.shapes import rotated
from sandbox.state import Point

_MOST_REPEATS = 64  # of an image layer, along each axis


class TiledReader:
    def __init__(self, files: MapFiles) -> None:
        self._files, self._file = files, parse(files, files.path)
        self._map = self._file.read(tiled.Map)
        if self._map.orientation != "orthogonal":
            name = "isometric (staggered)" if self._map.orientation == "staggered" else self._map.orientation
            self._file.refuse(("orientation",), f"this map is {name[:40]}; only orthogonal maps can be opened")
        self._cell = float(self._map.tilewidth), float(self._map.tileheight)
        self._tiles = Tilesets(files, files.path.parent, self._map.tilesets)
        self._templates: dict[Path, tuple[tiled.Object, Tilesets]] = {}
        self._layers: list[Layer] = []
        self._repeating: list[tuple[Layer, bool, bool]] = []
        self._notes: list[str] = []
        self._cells = self._filled = 0

    def source(self) -> Source:
        self._walk(self._map.layers, Layer("", "objects", 0, [], Labels()), ())
        bounds = self._bounds()
        for layer, across, down in self._repeating:
            layer.items = _repeated(layer.items[0], bounds, (across, down))
        self._notes += ["Animated tiles are drawn still."] * self._tiles.animated
        return Source(
            self._files.path.stem, self._cell, bounds, self._layers, color_of(self._map.backgroundcolor)[0], self._notes
        )

    def _walk(self, written: list[tiled.Layer], group: Layer, place: Place) -> None:
        for index, each in enumerate(written):
            layer, here = _within(group, each), (*place, "layers", index)
            if (each.parallaxx, each.parallaxy) != (1, 1):
                self._notes.append(f"The parallax of {shown(layer.name)} is left out.")
            if each.type == "group":
                self._walk(each.layers, layer, here)
                continue
            if each.type == "tilelayer":
                self._read_cells(layer, each, here)
            elif each.type == "imagelayer":
                self._read_image(layer, each)
            else:
                objects = [self._with_template(one) for one in each.objects]
                objects = sorted(objects, key=lambda one: one[0].y) if each.draworder == "topdown" else objects
                layer.items, layer.count = [_object(*one, layer.origin) for one in objects], len(objects)
            self._layers.append(layer)

    def _read_cells(self, layer: Layer, written: tiled.Layer, place: Place) -> None:
        layer.form, layer.cell, found = "cells", self._cell, list[tuple[int, int, int]]()
        empty = self._map.infinite and not (
            written.data or written.tiles if not isinstance(written.data, str) else written.data.strip()
        )
        for chunk in written.chunks or ([] if empty else [written]):
            self._cells += chunk.width * chunk.height
            if self._cells > MAP_CELLS.most:
                self._file.refuse(place, MAP_CELLS.passed(self._cells))
            try:
                ids = decoded(chunk, written.encoding, written.compression)
            except ValueError as error:
                self._file.refuse((*place, "data"), f"the layer {shown(layer.name)} cannot be read: {error}")
            rows, columns = np.nonzero(ids & ID_BITS)
            self._filled += len(rows)
            if self._filled > STAMPS.most:
                self._file.refuse(place, STAMPS.passed(self._filled))
            found += zip(
                (rows + chunk.y).tolist(), (columns + chunk.x).tolist(), ids[rows, columns].tolist(), strict=True
            )
        down, right = (-1 if word in self._map.renderorder else 1 for word in ("up", "left"))
        found.sort(key=lambda each: (down * each[0], right * each[1]))
        layer.items = [_in_cell(self._tiles[gid], layer, column, row) for row, column, gid in found]
        layer.count = len(found)

    def _read_image(self, layer: Layer, written: tiled.Layer) -> None:
        layer.form, path = "image", beside(self._files.path.parent, written.image)
        if picture := self._files.picture(path) if written.image else None:
            (height, width), (x, y) = picture.pixels.shape[:2], layer.origin
            kind = Kind(cutting=Cutting(path, clear=color_of(written.transparentcolor)[0]))
            layer.items = [Item(kind, (x + written.x + width / 2, y + written.y + height / 2), (width, height))]
            layer.count = 1
            self._repeating.append((layer, written.repeatx, written.repeaty))

    def _with_template(self, written: tiled.Object) -> tuple[tiled.Object, Tilesets]:
        if not written.template:
            return written, self._tiles
        path = beside(self._files.path.parent, written.template)
        if path not in self._templates:
            template = parse(self._files, path).read(tiled.Template)
            tilesets = Tilesets(self._files, path.parent, [template.tileset] if template.tileset else template.tilesets)
            self._templates[path] = template.object or [*template.objects, tiled.Object()][0], tilesets
        base, tilesets = self._templates[path]
        own = {name: getattr(written, name) for name in written.model_fields_set}
        return base.model_copy(
            update=own | {"properties": base.properties | written.properties}
        ), self._tiles if written.gid else tilesets

    def _bounds(self) -> tuple[float, float, float, float]:
        """An endless map's size says nothing of where its cells are."""
        if not self._map.infinite:
            return 0, 0, max(self._map.width, 1) * self._cell[0], max(self._map.height, 1) * self._cell[1]
        cells = [item for layer in self._layers if layer.form == "cells" for item in layer.items]
        items = cells or [item for layer in self._layers for item in layer.items]
        places = np.reshape([item.at for item in items] or [(0, 0)], (-1, 2))
        left, top = (places.min(0) - np.multiply(self._cell, (2.5, 6.5))).tolist()
        right, bottom = (places.max(0) + np.multiply(self._cell, (2.5, 0.5))).tolist()
        return left, top, right, bottom


def _within(group: Layer, written: tiled.Layer) -> Layer:
    """A group hands its offset, its tint and its labels down."""
    tint, alpha = color_of(written.tintcolor)
    mixed = bytes(
        a * b // 255
        for a, b in zip(*(bytes.fromhex((each or "#ffffff")[1:]) for each in (tint, group.tint)), strict=True)
    )
    labels = Labels(
        (*filter(None, (written.kind, written.name)), *group.labels.names),
        {**group.labels.properties, **written.properties},
    )
    name = f"{group.name}/{written.name}" if group.name else written.name
    origin = (group.origin[0] + written.offsetx, group.origin[1] + written.offsety)
    return Layer(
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


def _in_cell(tile: Tile, layer: Layer, column: int, row: int) -> Item:
    """A tile that is larger than its cell stands on the cell's bottom left corner."""
    (across, down), (width, height), tileset = layer.cell, tile.size, tile.tileset
    room = width, height
    if tileset.tilerendersize == "grid" or not width * height:
        fit = min(across / width, down / height) if tileset.fillmode != "stretch" and width * height else 0
        room, (width, height) = layer.cell, (width * fit, height * fit) if fit else layer.cell
    x = layer.origin[0] + column * across + tileset.tileoffset.x
    y = layer.origin[1] + (row + 1) * down + tileset.tileoffset.y
    return Item(tile.kind, (x + room[0] / 2, y - room[1] / 2), (width, height), cell=(column, row))


def _object(written: tiled.Object, tilesets: Tilesets, origin: Point) -> Item:
    corner = np.add(origin, (written.x, written.y))
    labels = Labels(tuple(filter(None, (written.kind, written.name))), written.properties)
    line: tuple[Point, ...] = ()
    if written.gid:
        kind, natural, tileset = tilesets[written.gid]
        size, align = np.abs([written.width or natural[0], written.height or natural[1]]), tileset.objectalignment
        align = "bottomleft" if align in ("", "unspecified") else align
        shares = 0.5 * (("left" in align) - ("right" in align)), 0.5 * (("top" in align) - ("bottom" in align))
        middle = size * shares + np.multiply(
            (tileset.tileoffset.x, tileset.tileoffset.y), size / np.maximum(natural, 1)
        )
        labels = Labels(labels.names + kind.labels.names, {**kind.labels.properties, **labels.properties})
        kind = replace(kind, labels=labels, cutting=kind.cutting if written.visible else None, opacity=written.opacity)
    else:
        points = outline(written)
        middle, size = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0)
        shaped = bool(written.polygon or written.ellipse or written.capsule) and size.all()
        kind = Kind(
            labels,
            shapes=((points - middle) / size,) if shaped else (),
            form="text" if written.text else "line" if written.polyline else "area" if size.any() else "point",
        )
        line = tuple(map(tuple, (rotated(points, written.rotation) + corner).tolist())) if written.polyline else ()
    x, y = (corner + rotated(middle, written.rotation)).tolist()
    return Item(kind, (x, y), (float(size[0]), float(size[1])), written.rotation, line=line)


def _repeated(item: Item, bounds: tuple[float, ...], along: tuple[bool, bool]) -> list[Item]:
    spans = []
    for middle, size, low, high, repeats in zip(item.at, item.size, bounds[:2], bounds[2:], along, strict=True):
        first, last = (math.floor((end - middle) / size + 0.5) * repeats for end in (low, high))
        spans.append([middle + step * size for step in range(first, last + 1)[:_MOST_REPEATS]])
    return [item._replace(at=(x, y)) for x, y in product(*spans)]
