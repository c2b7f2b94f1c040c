"""An open level from above: the blocks and the floating origin, the chunks, and a city's field."""

from __future__ import annotations

import math
from weakref import WeakKeyDictionary

import numpy as np

from sandbox.level.terrain import CHUNK_SIDE
from sandbox.render.canvas import Canvas, Ink, Rect, faded, ink
from sandbox.render.diagram.colors import INK, PLAYER, SOFT
from sandbox.render.diagram.labels import Labels
from sandbox.render.frame import Frame, OpenWorld
from sandbox.render.overlay import metres
from sandbox.render.sampling import grid
from sandbox.state import Floats, Integers, Point
from sandbox.terrain import plots
from sandbox.terrain.city import field
from sandbox.terrain.land import Chunk
from sandbox.terrain.relief import Relief

ORIGIN, FIELD, AHEAD = ink("#8a5cc7"), ink("#d9822b"), ink("#e6e3d8")

_DRAWN = ink("#dcedfd")
_FILLS = np.array([ink("#b9dba4"), ink("#7fbf6a"), ink("#8a93a8")])  # low ground, high ground, buildings
_BUILDING = 2
_HIGH = 2.0  # m
_CAPTION = 24  # points
_FIELD_STEP = 15  # points
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])

_footprints = WeakKeyDictionary[Chunk, tuple[Floats, Integers]]()


class WorldFigure:
    def __init__(self, canvas: Canvas, frame: Frame, world: OpenWorld, rect: Rect) -> None:
        self._canvas, self._frame, self._world, self._whole = canvas, frame, world, rect
        self.rect = rect._replace(
            left=rect.left + 18, top=rect.top + _CAPTION, right=rect.right - 18, bottom=rect.bottom - 6
        )
        self.labels, self._block = Labels(canvas, self.rect), frame.level.params.world.block
        self._on_floor, size = frame.level.layout.on_floor, np.array([self.rect.width, self.rect.height])
        reach = max(0.6 * self._block, 76 * bool(world.land))
        self._scale = float(
            size[self._on_floor * 1] / (2 * reach * (1 if self._on_floor else 1.8))
        )  # points to a metre
        depth = min(world.land.chunk_size[1], size[1] / self._scale - 8) if world.land else 0
        self._middle = frame.anchor[::2] * (1, self._on_floor) + (0, 0 if self._on_floor else depth / 2)
        self._low, self._high = (self._middle + side * size / 2 / self._scale for side in (-1, 1))

    def draw(self) -> None:
        canvas, world, frame = self._canvas, self._world, self._frame
        canvas.within(self._whole)
        canvas.text((self.rect.left, self._whole.top + 13), self.caption, 12, SOFT)
        canvas.within(self.rect)
        canvas.box(self.rect, ink("#ffffff"), 4)
        if world.land:
            self._land(world.land.chunk_size)
        self._blocks()
        if world.land and world.land.terrain.city:
            self._field()
        player = self.to_page(frame.followed[::2])
        self.labels.keep_clear(player, 7)
        self._origin()
        canvas.dots(player, 6.3, ink("#ffffff"))
        canvas.dots(player, 4.6, PLAYER)

    @property
    def caption(self) -> str:
        x, _, z = self._world.origin
        if not self._frame.level.params.world.floating_origin:
            grain = float(np.spacing(np.float32(np.abs(self._frame.anchor).max())))
            return (
                f"The origin is fixed at 0, so places here snap to {grain:.2g} m"
                if grain > 1e-4
                else "The origin is fixed at 0"
            )
        return f"{self._block} m blocks from above; origin at x = {_far(x)}{f', z = {_far(z)}' * self._on_floor}"

    def to_page(self, points: Floats) -> Floats:
        return np.asarray(self.rect.centre + (points - self._middle) * (self._scale, -self._scale))

    def _land(self, size: Point) -> None:
        world, gap = self._world, 0.5 / self._scale
        drawn = {chunk.cell for chunk in world.chunks}
        for cells, color in (([cell for cell in world.made if cell not in drawn], AHEAD), (list(drawn), _DRAWN)):
            corners = np.reshape(cells, (-1, 1, 2)) * CHUNK_SIDE + gap + _SQUARE * np.subtract(size, 2 * gap)
            self._canvas.quads(self.to_page(corners), color)
        for chunk in world.chunks:
            if chunk not in _footprints:
                _footprints[chunk] = _footprint(chunk, self._on_floor)
        if parts := [_footprints[chunk] for chunk in world.chunks]:
            quads, kinds = (np.concatenate(each) for each in zip(*parts, strict=True))
            self._canvas.quads(self.to_page(quads[kinds < _BUILDING]), _FILLS[kinds[kinds < _BUILDING]])
            self._canvas.quads(
                self.to_page(quads[kinds == _BUILDING]),
                _FILLS[_BUILDING],
                smoothed=self._frame.level.params.render.antialias,
            )

    def _blocks(self) -> None:
        """The origin is in the middle of its block."""
        for axis in range(1 + self._on_floor):
            first, last = (math.ceil(each[axis] / self._block - 0.5) for each in (self._low, self._high))
            places = (np.arange(first, last) + 0.5) * self._block
            lines = grid(places, np.array([self._low[1 - axis], self._high[1 - axis]]))[..., :: 1 - 2 * axis]
            self._canvas.line(self.to_page(lines), 1.2, faded(ORIGIN, 0.75))
        if not self._on_floor:
            self._canvas.line(self.to_page(np.array([(self._low[0], 0), (self._high[0], 0)])), 1.3, INK)

    def _origin(self) -> None:
        true, canvas = self.to_page(self._world.origin[::2]), self._canvas
        at = true.clip(np.add(self.rect[:2], 9), np.subtract(self.rect[2:], 9))
        away = math.dist(self._world.origin[::2], self._frame.anchor[::2])
        if math.dist(at, true) > 9:  # it is out of the figure
            self.labels.add(at, f"origin: {_far(away)} m this way", ORIGIN, gap=0)
            return
        canvas.segments(at - np.eye(2) * 7, at + np.eye(2) * 7, 4.5, ink("#ffffff"))
        canvas.segments(at - np.eye(2) * 7, at + np.eye(2) * 7, 2, ORIGIN)
        self.labels.keep_clear(at, 7)
        self.labels.add(at, "origin", ORIGIN, gap=10)

    def _field(self) -> None:
        assert self._world.land is not None
        attractors, step = self._world.land.terrain.attractors, _FIELD_STEP / self._scale
        xs, zs = (
            np.arange(math.ceil(low / step), high / step) * step
            for low, high in zip(self._low, self._high, strict=True)
        )
        points = grid(xs, zs).reshape(-1, 2)
        self._strokes(points, field(attractors, points), 4, 1, faded(FIELD, 0.6))
        places = np.reshape([each.at for each in attractors], (-1, 2)).astype(np.float64)
        self._strokes(places, field(attractors, places), 11, 3, FIELD)
        self._canvas.dots(self.to_page(places), 3.5, FIELD)

    def _strokes(self, points: Floats, ways: Floats, reach: float, width: float, color: Ink) -> None:
        at, half = self.to_page(points), ways * (reach, -reach)
        self._canvas.segments(at - half, at + half, width, color)


def _far(value: float) -> str:
    return metres(value, 0) if abs(value) < 1e4 else f"{value:,.0f}".replace("-", "−")


def _footprint(chunk: Chunk, on_floor: bool) -> tuple[Floats, Integers]:
    """Quads, each with the number of its fill. A platformer has land everywhere, so only its buildings are shown."""
    land, kinds = _runs(chunk.relief) if on_floor else (np.zeros((0, 4, 2)), np.zeros(0, np.int64))
    buildings = plots.corners(chunk.own_buildings)
    return np.concatenate([land, buildings]) + chunk.corner, np.append(kinds, np.full(len(buildings), _BUILDING))


def _runs(relief: Relief) -> tuple[Floats, Integers]:
    """Of alike ground, along x."""
    lines = np.linspace(0, CHUNK_SIDE, 11)
    heights = relief.height_at(*np.meshgrid(middles := (lines[1:] + lines[:-1]) / 2, middles))
    kinds = np.pad((heights > 0).astype(np.int64) + (heights > _HIGH), ((0, 0), (1, 1))) - 1
    rows, starts = np.nonzero(np.diff(kinds, axis=1))
    runs = np.flatnonzero(kinds[rows, starts + 1] >= 0)
    lows = lines[np.column_stack([starts[runs], rows[runs]])]
    highs = lines[np.column_stack([starts[runs + 1], rows[runs] + 1])]
    return lows[:, None] + (highs - lows)[:, None] * _SQUARE, kinds[rows[runs], starts[runs] + 1]
