"""The level's objects as the grid diagram draws them."""

from __future__ import annotations

import numpy as np
import shapely

from sandbox.level.geometry.polygons import polygon_parts, weld
from sandbox.level.level_data import LevelData
from sandbox.render.geometry.faces import run_indices
from sandbox.state import Snapshot, X, Y
from sandbox.util.maths import wrap_point
from sandbox.util.types import BoolArray, FloatArray, IntArray

GROUND, SCENERY, MOVING, HAZARD, ZONE = range(5)

_MAX_OBJECTS = 300  # objects drawn; the largest that are near


class ObjectShapes:
    def __init__(self, layout: LevelData) -> None:
        self._layout, facts = layout, layout.object_table
        order = {"zone": ZONE, "scenery": SCENERY, "hazard": HAZARD, "moves": MOVING, "platform": GROUND}
        self._kinds = np.select([facts[name] for name in order], list(order.values()), -1)
        self._positions = np.column_stack(wrap_point(facts["at"].T, layout.periods))
        self._offsets, self._polygonal = facts["offset"], facts["ground"] & ~facts["axis_aligned"]
        self._triangles = self._triangulate()

    def boxes(
        self, snapshot: Snapshot, anchor: FloatArray, low: FloatArray, high: FloatArray
    ) -> tuple[FloatArray, IntArray, IntArray]:
        """Those that reach into a box about the anchor: their corners as (n, 2, 3), their kinds and their numbers."""
        layout, places = self._layout, self._positions.copy()
        places[snapshot.moving] = snapshot.motion[:, X : Y + 1]
        halves = layout.sizes_3d[:, layout.axes[2]] / 2
        corners = places[:, None] + layout.local_boxes.reshape(-1, 2, 2)
        boxes = layout.to_3d(corners, self._offsets[:, None] + halves[:, None] * (-1, 1)) - anchor
        boxes, numbers = self._copies_in_box(boxes[self._kinds >= 0], low, high)
        numbers = np.flatnonzero(self._kinds >= 0)[numbers]
        order = np.argsort(-np.ptp(boxes, axis=1).max(1), kind="stable")[:_MAX_OBJECTS]
        return boxes[order], self._kinds[numbers[order]], numbers[order]

    def is_polygonal(self, numbers: IntArray) -> BoolArray:
        """Whether `triangles` shows each of these objects better than its box does."""
        return np.asarray(self._polygonal[numbers])

    def triangles(self, anchor: FloatArray, low: FloatArray, high: FloatArray) -> FloatArray:
        """The ground that is not made of boxes, on the plane of play."""
        return self._copies_in_box(self._triangles - anchor, low, high)[0][: 4 * _MAX_OBJECTS]

    def _copies_in_box(self, shapes: FloatArray, low: FloatArray, high: FloatArray) -> tuple[FloatArray, IntArray]:
        """Each copy that reaches into the box, with the row that it is of."""
        numbers = np.arange(len(shapes))
        for axis, period in ((1, 0.0), *zip((0, 2), self._layout.periods, strict=True)):
            if period:
                laps = np.arange(np.floor(low[axis] / period) - 1, np.ceil(high[axis] / period) + 2)[:16]
                shapes = (shapes + laps[:, None, None, None] * period * np.eye(3)[axis]).reshape(-1, *shapes.shape[1:])
                numbers = np.tile(numbers, len(laps))
            near = (shapes[..., axis].max(1) >= low[axis]) & (shapes[..., axis].min(1) <= high[axis])
            shapes, numbers = shapes[near], numbers[near]
        return shapes, numbers

    def _triangulate(self) -> FloatArray:
        layout = self._layout
        shape = weld(
            [layout.polygon(layout.objects[number]) for number in np.flatnonzero(self._polygonal)[:_MAX_OBJECTS]]
        )
        triangles = shapely.get_parts(
            shapely.constrained_delaunay_triangles(polygon_parts(shapely.simplify(shape, 0.1)))
        )
        return layout.to_3d(shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3])


def subdivide_triangles(triangles: FloatArray) -> FloatArray:
    """Each into four, so that they bend, and can be cut at the sheet's edge."""
    middles = (triangles + np.roll(triangles, 1, axis=1)) / 2
    return np.concatenate([np.stack([triangles, np.roll(middles, -1, axis=1), middles], 2).reshape(-1, 3, 2), middles])


def subdivide_rectangles(boxes: FloatArray, longest: float) -> tuple[FloatArray, IntArray]:
    """Rectangles, given as (n, 2, 2) corners, as quads short enough to bend; and the rectangle that each is from."""
    rows = np.arange(len(boxes))
    for axis in (0, 1):
        sizes = boxes[:, 1, axis] - boxes[:, 0, axis]
        counts = np.ceil(sizes / longest).clip(1, 200).astype(np.int64)
        boxes = np.repeat(boxes, counts, axis=0)
        rows = np.repeat(rows, counts)
        lengths = np.repeat(sizes / counts, counts)
        boxes[:, 0, axis] += run_indices(counts) * lengths
        boxes[:, 1, axis] = boxes[:, 0, axis] + lengths
    return np.stack([boxes[:, (0, 1, 1, 0), 0], boxes[:, (0, 0, 1, 1), 1]], -1), rows
