"""A terrain in chunks. Each is a pure function of the terrain and its cell, so it can be dropped and made again."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from functools import cached_property, lru_cache
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.layout import Layout
from sandbox.level.terrain import CHUNK_SIDE, Terrain
from sandbox.state import Cell, Floats, Point
from sandbox.terrain import noise, plots
from sandbox.terrain.city import Districts
from sandbox.terrain.relief import PATH, Relief, heights_of, sample_at
from sandbox.terrain.scatter import Spots, strewn

_RECENT = 16  # chunks kept that nobody is using
_DISTRICTS = 96
_SURVEY = 3000  # places that are looked at to judge the heights


class Chunk:
    """Each part is made when it is first asked for. Places are measured from `corner`, an (x, z)."""

    def __init__(self, land: Land, cell: Cell) -> None:
        self._land, self.cell, self._spots = land, cell, dict[int, Spots]()
        self.corner: Point = cell[0] * CHUNK_SIDE, cell[1] * CHUNK_SIDE

    @cached_property
    def relief(self) -> Relief:
        return Relief(self._land.terrain, self._land.on_floor, self.corner)

    @cached_property
    def districts(self) -> list[Cell]:
        land = self._land
        return (
            land.districts.touching(np.array(self.corner), np.add(self.corner, land.chunk_size))
            if land.districts
            else []
        )

    @cached_property
    def buildings(self) -> Floats:
        """All that come near it."""
        found = np.vstack([np.zeros((0, plots.COLUMNS)), *map(self._land.district, self.districts)])
        found[:, plots.AT] -= self.corner
        corners = plots.corners(found, 2.0)
        return np.asarray(found[((corners.max(1) > 0) & (corners.min(1) < self._land.chunk_size)).all(1)])

    @property
    def own_buildings(self) -> Floats:
        """Those whose middles are in it."""
        middles = self.buildings[:, plots.AT]
        return self.buildings[((middles >= 0) & (middles < self._land.chunk_size)).all(1)]

    def spots(self, layer: int) -> Spots:
        if layer not in self._spots:
            self._spots[layer] = self.strew(layer, math.inf)
        return self._spots[layer]

    def strew(self, layer: int, depth: float) -> Spots:
        """Afresh; and on a platformer, no further back than `depth` metres."""
        land = self._land
        return strewn(
            land.terrain, layer, land.on_floor, self.corner, self.relief, self.buildings, min(depth, land.chunk_size[1])
        )


class Land:
    """On a platformer there is one row of chunks, each as deep as the landscape."""

    def __init__(self, terrain: Terrain, on_floor: bool) -> None:
        self.terrain, self.on_floor = terrain, on_floor
        self.chunk_size: Point = CHUNK_SIDE, CHUNK_SIDE if on_floor else terrain.ground.depth
        self.districts = Districts(terrain, terrain.city, on_floor) if terrain.city else None
        sizes = [layer.extent[0] * (1 + layer.vary) for layer in terrain.scatter]
        sizes += [math.hypot(*terrain.city.size) * (1 + terrain.city.vary)] if terrain.city else []
        self.overhang = 0.6 * max(sizes, default=0)  # m that a thing can stick out of its chunk
        self._chunks, self._recent = WeakValueDictionary[Cell, Chunk](), deque[Chunk](maxlen=_RECENT)
        self._buildings: dict[Cell, Floats] = {}

    def chunk(self, cell: Cell) -> Chunk:
        if (chunk := self._chunks.get(cell)) is None:
            chunk = self._chunks[cell] = Chunk(self, cell)
            self._recent.append(chunk)
        return chunk

    def district(self, cell: Cell) -> Floats:
        for _ in self.packing(cell):
            pass
        return self._buildings[cell]

    def packing(self, cell: Cell) -> Iterator[None]:
        """Get a district ready, in steps."""
        assert self.districts is not None
        known = cell in self._buildings  # taking it out and putting it back keeps the most recently used last
        self._buildings[cell] = self._buildings.pop(cell) if known else (yield from self.districts.packing(cell))
        if len(self._buildings) > _DISTRICTS:
            del self._buildings[next(iter(self._buildings))]

    def cells(self, low: ArrayLike, high: ArrayLike) -> list[Cell]:
        """Of the chunks that reach into a rectangle of (x, z)."""
        (left, near), (right, far) = np.floor(np.array([low, high]) / CHUNK_SIDE).astype(np.int64).tolist()
        rows = range(near, far + 1) if self.on_floor else (0,)
        return [(column, row) for column in range(left, right + 1) for row in rows]

    def heights(self, x: ArrayLike, z: ArrayLike) -> Floats:
        """Straight from the graph. The ground is this at its vertices, and flat between them."""
        return heights_of(sample_at(self.terrain, self.on_floor, np.asarray(x), np.asarray(z)))

    def ground_at(self, x: float, z: float = 0.0) -> float:
        """The height of the ground itself."""
        chunk = self.chunk(self.cells((x, z), (x, z))[0])
        return float(chunk.relief.height_at(np.array([x - chunk.corner[0]]), np.array([z - chunk.corner[1]]))[0])

    def survey(self, x: float, z: float) -> tuple[float, float]:
        """About the lowest and the highest that anything in play stands, within a kilometre of a place."""
        hashes = noise.hashed(np.arange(_SURVEY), 0, 0)
        xs, zs = (start + 2000 * (noise.chance(hashes, axis) - 0.5) for axis, start in enumerate((x, z)))
        sample = sample_at(self.terrain, self.on_floor, xs, zs if self.on_floor else np.full(_SURVEY, PATH))
        heights, city = heights_of(sample), self.terrain.city
        if not self.on_floor:
            return float(heights.min()), float(heights.max())
        tallest = [layer.extent[1] * (1 + layer.vary) + layer.rise for layer in self.terrain.scatter]
        tallest += [min(float(sample.number(city.height).max()), 300) * (1 + city.vary)] if city else []
        return 0.0, max(float(heights.max()), 0) + max([0.0, *tallest])


def land_of(layout: Layout) -> Land | None:
    """Play and drawing share one, so that neither makes a chunk that the other has."""
    return _land(layout.terrain, layout.on_floor) if layout.terrain else None


_land = lru_cache(maxsize=2)(Land)
