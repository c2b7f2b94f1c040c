"""Tiled's tilesets: from a global tile id to its picture, its labels and its collision shapes."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.level.assets import beside
from sandbox.level.importing import tiled_format as tiled
from sandbox.level.importing.files import MapFiles, Parsed
from sandbox.level.importing.source import Cutting, Kind, Labels, color_of
from sandbox.level.importing.tmx import parse_xml
from sandbox.level.shapes import rotated
from sandbox.state import Floats, Point

ID_BITS = 0x0FFFFFFF

_FLIPS = {"d": 1 << 29, "x": 1 << 31, "y": 1 << 30}  # in the order that they are done
_ROUND = np.linspace(0, math.tau, 24, endpoint=False)
_BOX = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])


class Tile(NamedTuple):
    kind: Kind
    size: Point  # pixels, after flipping
    tileset: tiled.Tileset


def parse(files: MapFiles, path: Path) -> Parsed:
    """Either syntax, whatever the file is called."""
    file = files.text(path)
    first = file.text.lstrip()[:1] or "<" * (path.suffix.lower() in (".tmx", ".tsx", ".tx"))
    return parse_xml(file) if first == "<" else Parsed.of_json(file)


def outline(shape: tiled.Object) -> Floats:
    """From its own x and y, before it is turned."""
    if corners := shape.polygon or shape.polyline:
        return np.array([(each.x, each.y) for each in corners])
    size, circle = np.array([shape.width, shape.height]), np.column_stack([np.cos(_ROUND + 0.1), np.sin(_ROUND + 0.1)])
    if shape.capsule:
        return np.asarray(size / 2 + circle * size.min() / 2 + np.sign(circle) * (size - size.min()) / 2)
    return np.asarray((np.column_stack([np.cos(_ROUND), np.sin(_ROUND)]) / 2 + 0.5 if shape.ellipse else _BOX) * size)


class Tilesets:
    def __init__(self, files: MapFiles, folder: Path, written: list[tiled.Tileset]) -> None:
        self._files, self._tiles = files, dict[int, Tile]()
        self.animated = False  # some tile that is used is
        self._sets: list[tuple[int, tiled.Tileset, dict[int, tiled.Tile], Path]] = []
        for each in sorted(written, key=lambda each: -each.firstgid):
            tileset, home = each, folder
            if each.source:
                path = beside(folder, each.source)
                files.note(path)
                if files.stamps[path] is None:
                    files.warn(f'the tileset "{each.source}" is not there, so its tiles are plain blocks')
                else:
                    tileset, home = parse(files, path).read(tiled.Tileset), path.parent
            self._sets.append((each.firstgid, tileset, {tile.id: tile for tile in tileset.tiles}, home))

    def __getitem__(self, gid: int) -> Tile:
        if gid not in self._tiles:
            self._tiles[gid] = self._tile(gid & ID_BITS, "".join(name for name, bit in _FLIPS.items() if gid & bit))
        return self._tiles[gid]

    def _tile(self, number: int, flip: str) -> Tile:
        first, tileset, tiles, folder = next(
            (each for each in self._sets if each[0] <= number), (0, tiled.Tileset(), {}, Path())
        )
        own = tiles.get(number - first) or tiled.Tile(id=number - first)
        self.animated |= own.animation
        cutting, size = self._cutting(tileset, own, folder, flip)
        groups = [own.objectgroup] if own.objectgroup else own.layers
        objects = [each for group in groups for each in group.objects if min(size) > 0]
        shapes = [(rotated(outline(each), each.rotation) + (each.x, each.y)) / size - 0.5 for each in objects]
        signs = np.array([-1 if axis in flip else 1 for axis in "xy"])
        shapes = [
            shape[:, :: -1 if "d" in flip else 1] * signs
            for shape in shapes
            if len(shape) > 2 and np.ptp(shape, axis=0).all()
        ]
        properties = {key: value for each in objects for key, value in each.properties.items()}
        properties |= tileset.tileproperties.get(own.id, {}) | own.properties
        labels = Labels(tuple(filter(None, (own.kind, *(each.kind for each in objects)))), properties)
        return Tile(Kind(labels, cutting, tuple(shapes)), (size[1], size[0]) if "d" in flip else size, tileset)

    def _cutting(
        self, tileset: tiled.Tileset, own: tiled.Tile, folder: Path, flip: str
    ) -> tuple[Cutting | None, Point]:
        holder: tiled.Pictured = own if own.image else tileset
        path = beside(folder, holder.image)
        picture = self._files.picture(path) if holder.image else None
        height, width = picture.pixels.shape[:2] if picture else (holder.imageheight, holder.imagewidth)
        part = own.x, own.y, own.width or width, own.height or height
        if not own.image:
            across, down = tileset.tilewidth + tileset.spacing, tileset.tileheight + tileset.spacing
            row, column = divmod(
                own.id, max(tileset.columns or (width - tileset.margin + tileset.spacing) // max(across, 1), 1)
            )
            part = tileset.margin + column * across, tileset.margin + row * down, tileset.tilewidth, tileset.tileheight
        return Cutting(path, part, flip, color_of(holder.transparentcolor)[0]) if picture else None, part[2:]
