"""From a map's pixels to a level's metres: places, outlines, and the part of a picture that is not clear."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely

from sandbox.level.importing.files import MapFiles
from sandbox.level.importing.source import Item, Kind, Source
from sandbox.level.pictures import Picture
from sandbox.level.shapes import rotated
from sandbox.state import Floats, Point
from sandbox.weak_cache import weak_cache

_BOX = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class Ruler:
    def __init__(self, source: Source, files: MapFiles, scale: float) -> None:
        """`scale` is pixels to a metre. The middle of the map's bottom edge becomes [0, 0]."""
        left, top, right, bottom = source.bounds
        self._files, self.scale, self._origin = files, scale, ((left + right) / 2, bottom)
        self.bounds = (*self.place((left, bottom)), *self.place((right, top)))

    def place(self, at: Point) -> Point:
        return (at[0] - self._origin[0]) / self.scale, (self._origin[1] - at[1]) / self.scale

    def size(self, item: Item) -> Point:
        return max(item.size[0] / self.scale, 0.001), max(item.size[1] / self.scale, 0.001)

    def shape(self, item: Item) -> Any:
        """Its collision shapes, or else all of it."""
        parts = [shapely.make_valid(shapely.Polygon(self._corners(item, each))) for each in item.kind.shapes or (_BOX,)]
        return parts[0] if len(parts) == 1 else shapely.union_all(parts)

    def trimmed(self, item: Item) -> Item:
        """Without the clear margins of its picture."""
        cutting, picture = item.kind.cutting, self._files.sprite(item.kind.cutting)
        if not (cutting and picture):
            return item
        (height, width), (left, top, right, bottom) = picture.pixels.shape[:2], _opaque_part(picture)
        middle = rotated(
            np.array([(left + right) / width - 1, (top + bottom) / height - 1]) * item.size / 2, item.angle
        )
        size = item.size[0] * (right - left) / width, item.size[1] * (bottom - top) / height
        # Back through its flips, to the part of the image.
        left, right = (width - right, width - left) if "x" in cutting.flip else (left, right)
        top, bottom = (height - bottom, height - top) if "y" in cutting.flip else (top, bottom)
        left, top, right, bottom = (top, left, bottom, right) if "d" in cutting.flip else (left, top, right, bottom)
        x, y = cutting.part[:2] if cutting.part else (0, 0)
        kind = Kind(item.kind.labels, cutting._replace(part=(x + left, y + top, right - left, bottom - top)))
        return item._replace(kind=kind, at=(item.at[0] + float(middle[0]), item.at[1] + float(middle[1])), size=size)

    def _corners(self, item: Item, shares: Floats) -> Floats:
        return np.asarray((rotated(shares * item.size, item.angle) + item.at - self._origin) * (1, -1) / self.scale)


@weak_cache(maxsize=1)
def _opaque_part(picture: Picture) -> tuple[int, int, int, int]:
    rows, columns = np.nonzero(picture.pixels[..., 3] > 127)
    if not len(rows):
        return 0, 0, picture.pixels.shape[1], picture.pixels.shape[0]
    return int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1
