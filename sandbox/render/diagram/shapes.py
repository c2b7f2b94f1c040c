"""The level's objects as the grid diagram draws them."""

from __future__ import annotations

import numpy as np
import shapely

from sandbox.level.layout import Layout
from sandbox.level.shapes import polygons, weld
from sandbox.render.faces import counting
from sandbox.state import Flags, Floats, Integers, Snapshot, X, Y, wrapped_point

GROUND, SCENERY, MOVING, HARMFUL, ZONE = range(5)

_MOST = 300  # objects drawn; the largest that are near


class Shapes:
    def __init__(self, layout: Layout) -> None:
        self._layout, facts = layout, layout.facts
        order = {"zone": ZONE, "scenery": SCENERY, "hazard": HARMFUL, "moves": MOVING, "platform": GROUND}
        self._kinds = np.select([facts[name] for name in order], list(order.values()), -1)
        self._places = np.column_stack(wrapped_point(facts["at"].T, layout.periods))
        self._offsets, self._outlined = facts["offset"], facts["ground"] & ~facts["square"]
        self._triangles = self._triangulated()

    def boxes(self, snapshot: Snapshot, anchor: Floats, low: Floats, high: Floats) -> tuple[Floats, Integers, Integers]:
        """Those that reach into a box about the anchor: their corners as (n, 2, 3), their kinds and their numbers."""
        layout, places = self._layout, self._places.copy()
        places[snapshot.moving] = snapshot.motion[:, X : Y + 1]
        halves = layout.sizes[:, layout.axes[2]] / 2
        corners = places[:, None] + layout.outline_boxes.reshape(-1, 2, 2)
        boxes = layout.in_space(corners, self._offsets[:, None] + halves[:, None] * (-1, 1)) - anchor
        boxes, numbers = self._near(boxes[self._kinds >= 0], low, high)
        numbers = np.flatnonzero(self._kinds >= 0)[numbers]
        order = np.argsort(-np.ptp(boxes, axis=1).max(1), kind="stable")[:_MOST]
        return boxes[order], self._kinds[numbers[order]], numbers[order]

    def is_outlined(self, numbers: Integers) -> Flags:
        """Whether `triangles` shows each of these objects better than its box does."""
        return np.asarray(self._outlined[numbers])

    def triangles(self, anchor: Floats, low: Floats, high: Floats) -> Floats:
        """The ground that is not made of boxes, on the plane of play."""
        return self._near(self._triangles - anchor, low, high)[0][: 4 * _MOST]

    def _near(self, shapes: Floats, low: Floats, high: Floats) -> tuple[Floats, Integers]:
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

    def _triangulated(self) -> Floats:
        layout = self._layout
        shape = weld([layout.polygon(layout.objects[number]) for number in np.flatnonzero(self._outlined)[:_MOST]])
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(polygons(shapely.simplify(shape, 0.1))))
        return layout.in_space(shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3])


def quartered(triangles: Floats) -> Floats:
    """Each into four, so that they bend, and can be cut at the sheet's edge."""
    middles = (triangles + np.roll(triangles, 1, axis=1)) / 2
    return np.concatenate([np.stack([triangles, np.roll(middles, -1, axis=1), middles], 2).reshape(-1, 3, 2), middles])


def in_pieces(boxes: Floats, longest: float) -> tuple[Floats, Integers]:
    """Rectangles, given as (n, 2, 2) corners, as quads short enough to bend; and the rectangle that each is from."""
    rows = np.arange(len(boxes))
    for axis in (0, 1):
        sizes = boxes[:, 1, axis] - boxes[:, 0, axis]
        counts = np.ceil(sizes / longest).clip(1, 200).astype(np.int64)
        boxes = np.repeat(boxes, counts, axis=0)
        rows = np.repeat(rows, counts)
        lengths = np.repeat(sizes / counts, counts)
        boxes[:, 0, axis] += counting(counts) * lengths
        boxes[:, 1, axis] = boxes[:, 0, axis] + lengths
    return np.stack([boxes[:, (0, 1, 1, 0), 0], boxes[:, (0, 0, 1, 1), 1]], -1), rows
