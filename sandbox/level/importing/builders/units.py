"""Converts positions, sizes and shapes from a map's pixels (y down) to a level's metres (y up)."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely

from sandbox.level.assets.images import Bitmap
from sandbox.level.geometry.polygons import rotate_points
from sandbox.level.importing.builders.evidence.tile_art import slope_outlines
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.source_map import ItemKind, MapItem, SourceMap
from sandbox.util.caching import weak_cache
from sandbox.util.types import FloatArray, Point

_UNIT_BOX = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class UnitConverter:
    """Converts from map space to level space, where the centre of the map's bottom edge is [0, 0]."""

    def __init__(self, source: SourceMap, files: MapFiles, scale: float) -> None:
        """`scale` is in pixels per metre."""
        left, _, right, bottom = source.bounds
        self._files, self.scale, self._origin = files, scale, ((left + right) / 2, bottom)
        self.bounds = self.box(source.bounds)
        self._slopes: dict[ItemKind, tuple[FloatArray, ...]] = {}

    def position(self, point: Point) -> Point:
        return (point[0] - self._origin[0]) / self.scale, (self._origin[1] - point[1]) / self.scale

    def to_map_space(self, points: FloatArray) -> FloatArray:
        """Return the pixels at which points of the level are: the inverse of `position`."""
        return np.asarray(points * (self.scale, -self.scale) + self._origin)

    def box(self, bounds: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
        """Convert left, top, right and bottom in the map to left, bottom, right and top in the level."""
        left, top, right, bottom = bounds
        return *self.position((left, bottom)), *self.position((right, top))

    def size(self, item: MapItem) -> Point:
        return max(item.size[0] / self.scale, 0.001), max(item.size[1] / self.scale, 0.001)

    def shape(self, item: MapItem) -> Any:
        """Return the union of the item's collision shapes, or its box if it has none, as Shapely geometry."""
        parts = [
            shapely.make_valid(shapely.Polygon(self._to_level_space(item, outline)))
            for outline in self.outlines(item) or (_UNIT_BOX,)
        ]
        return parts[0] if len(parts) == 1 else shapely.union_all(parts)

    def outlines(self, item: MapItem) -> tuple[FloatArray, ...]:
        """Return the item's collision outlines, as in `ItemKind.shapes`. A cell that shows a slope has that one."""
        if (kind := item.kind).shapes or not item.cell:
            return kind.shapes
        if kind not in self._slopes:
            self._slopes[kind] = slope_outlines(bitmap) if (bitmap := self._files.sprite(kind.region)) else ()
        return self._slopes[kind]

    def trim(self, item: MapItem) -> MapItem:
        """Return the item cropped to the opaque part of its sprite, still in pixels."""
        region, bitmap = item.kind.region, self._files.sprite(item.kind.region)
        if not (region and bitmap):
            return item
        (height, width), (left, top, right, bottom) = bitmap.pixels.shape[:2], _opaque_bounds(bitmap)
        offset = rotate_points(
            np.array([(left + right) / width - 1, (top + bottom) / height - 1]) * item.size / 2, item.angle
        )
        size = item.size[0] * (right - left) / width, item.size[1] * (bottom - top) / height
        # Undo the flips, to get a rectangle of the source image.
        left, right = (width - right, width - left) if "x" in region.flip else (left, right)
        top, bottom = (height - bottom, height - top) if "y" in region.flip else (top, bottom)
        left, top, right, bottom = (top, left, bottom, right) if "d" in region.flip else (left, top, right, bottom)
        x, y = region.rect[:2] if region.rect else (0, 0)
        kind = ItemKind(item.kind.labels, region._replace(rect=(x + left, y + top, right - left, bottom - top)))
        return item._replace(
            kind=kind, centre=(item.centre[0] + float(offset[0]), item.centre[1] + float(offset[1])), size=size
        )

    def _to_level_space(self, item: MapItem, outline: FloatArray) -> FloatArray:
        """Transform an outline, given as fractions of the item's size from its centre."""
        return np.asarray(
            (rotate_points(outline * item.size, item.angle) + item.centre - self._origin) * (1, -1) / self.scale
        )


@weak_cache(maxsize=1)
def _opaque_bounds(bitmap: Bitmap) -> tuple[int, int, int, int]:
    """Return left, top, right and bottom of the opaque pixels, or of the whole bitmap if it has none."""
    rows, columns = np.nonzero(bitmap.pixels[..., 3] > 127)
    if not len(rows):
        return 0, 0, bitmap.pixels.shape[1], bitmap.pixels.shape[0]
    return int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1
