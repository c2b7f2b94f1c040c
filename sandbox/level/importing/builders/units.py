"""From a map's pixels to a level's metres: places, outlines, and the part of a picture that is not clear."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely

from sandbox.level.assets.images import Bitmap
from sandbox.level.geometry.polygons import rotate_points
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.source_map import ItemKind, MapItem, SourceMap
from sandbox.util.caching import weak_cache
from sandbox.util.types import FloatArray, Point

_UNIT_BOX = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class UnitConverter:
    def __init__(self, source: SourceMap, files: MapFiles, scale: float) -> None:
        """`scale` is pixels to a metre. The middle of the map's bottom edge becomes [0, 0]."""
        left, top, right, bottom = source.bounds
        self._files, self.scale, self._origin = files, scale, ((left + right) / 2, bottom)
        self.bounds = (*self.position((left, bottom)), *self.position((right, top)))

    def position(self, at: Point) -> Point:
        return (at[0] - self._origin[0]) / self.scale, (self._origin[1] - at[1]) / self.scale

    def size(self, item: MapItem) -> Point:
        return max(item.size[0] / self.scale, 0.001), max(item.size[1] / self.scale, 0.001)

    def shape(self, item: MapItem) -> Any:
        """Its collision shapes, or else all of it."""
        parts = [
            shapely.make_valid(shapely.Polygon(self._to_level_space(item, each)))
            for each in item.kind.shapes or (_UNIT_BOX,)
        ]
        return parts[0] if len(parts) == 1 else shapely.union_all(parts)

    def trim(self, item: MapItem) -> MapItem:
        """Without the clear margins of its picture."""
        cutting, picture = item.kind.region, self._files.sprite(item.kind.region)
        if not (cutting and picture):
            return item
        (height, width), (left, top, right, bottom) = picture.pixels.shape[:2], _opaque_bounds(picture)
        middle = rotate_points(
            np.array([(left + right) / width - 1, (top + bottom) / height - 1]) * item.size / 2, item.angle
        )
        size = item.size[0] * (right - left) / width, item.size[1] * (bottom - top) / height
        # Back through its flips, to the part of the image.
        left, right = (width - right, width - left) if "x" in cutting.flip else (left, right)
        top, bottom = (height - bottom, height - top) if "y" in cutting.flip else (top, bottom)
        left, top, right, bottom = (top, left, bottom, right) if "d" in cutting.flip else (left, top, right, bottom)
        x, y = cutting.rect[:2] if cutting.rect else (0, 0)
        kind = ItemKind(item.kind.labels, cutting._replace(rect=(x + left, y + top, right - left, bottom - top)))
        return item._replace(
            kind=kind, centre=(item.centre[0] + float(middle[0]), item.centre[1] + float(middle[1])), size=size
        )

    def _to_level_space(self, item: MapItem, shares: FloatArray) -> FloatArray:
        return np.asarray(
            (rotate_points(shares * item.size, item.angle) + item.centre - self._origin) * (1, -1) / self.scale
        )


@weak_cache(maxsize=1)
def _opaque_bounds(picture: Bitmap) -> tuple[int, int, int, int]:
    rows, columns = np.nonzero(picture.pixels[..., 3] > 127)
    if not len(rows):
        return 0, 0, picture.pixels.shape[1], picture.pixels.shape[0]
    return int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1
