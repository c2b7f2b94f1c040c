"""A terrain in chunks. Each is a pure function of the terrain and its cell, so it can be dropped and made again."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from functools import cached_property, lru_cache
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.level_data import LevelData
from sandbox.level.terrain.definitions import CHUNK_SIDE, TerrainDef
from sandbox.terrain import footprints, noise
from sandbox.terrain.city import CityGenerator
from sandbox.terrain.heightfield import PLAY_STRIP_HALF_DEPTH, Heightfield, ground_heights, sampler_at
from sandbox.terrain.scatter import ScatterPoints, scatter_layer
from sandbox.util.types import Cell, FloatArray, Point

_MAX_RECENT_CHUNKS = 16  # chunks kept that nobody is using
_MAX_CACHED_DISTRICTS = 96
_HEIGHT_SAMPLES = 3000  # places that are looked at to judge the heights


class TerrainChunk:
    """Each part is made when it is first asked for. Places are measured from `corner`, an (x, z)."""

    def __init__(self, land: Land, cell: Cell) -> None:
        self._land, self.cell, self._scatter = land, cell, dict[int, ScatterPoints]()
        self.corner: Point = cell[0] * CHUNK_SIDE, cell[1] * CHUNK_SIDE

    @cached_property
    def heightfield(self) -> Heightfield:
        return Heightfield(self._land.terrain, self._land.on_floor, self.corner)

    @cached_property
    def districts(self) -> list[Cell]:
        land = self._land
        return (
            land.city_generator.districts_overlapping(np.array(self.corner), np.add(self.corner, land.chunk_size))
            if land.city_generator
            else []
        )

    @cached_property
    def buildings(self) -> FloatArray:
        """All that come near it."""
        found = np.vstack([np.zeros((0, footprints.COLUMN_COUNT)), *map(self._land.district_buildings, self.districts)])
        found[:, footprints.CENTRE] -= self.corner
        corners = footprints.corners(found, 2.0)
        return np.asarray(found[((corners.max(1) > 0) & (corners.min(1) < self._land.chunk_size)).all(1)])

    @property
    def own_buildings(self) -> FloatArray:
        """Those whose middles are in it."""
        middles = self.buildings[:, footprints.CENTRE]
        return self.buildings[((middles >= 0) & (middles < self._land.chunk_size)).all(1)]

    def scatter_points(self, layer: int) -> ScatterPoints:
        if layer not in self._scatter:
            self._scatter[layer] = self.generate_scatter(layer, math.inf)
        return self._scatter[layer]

    def generate_scatter(self, layer: int, depth: float) -> ScatterPoints:
        """Afresh; and on a platformer, no further back than `depth` metres."""
        land = self._land
        return scatter_layer(
            land.terrain,
            layer,
            land.on_floor,
            self.corner,
            self.heightfield,
            self.buildings,
            min(depth, land.chunk_size[1]),
        )


class Land:
    """On a platformer there is one row of chunks, each as deep as the landscape."""

    def __init__(self, terrain: TerrainDef, on_floor: bool) -> None:
        self.terrain, self.on_floor = terrain, on_floor
        self.chunk_size: Point = CHUNK_SIDE, CHUNK_SIDE if on_floor else terrain.ground.depth
        self.city_generator = CityGenerator(terrain, terrain.city, on_floor) if terrain.city else None
        sizes = [layer.extent[0] * (1 + layer.vary) for layer in terrain.scatter]
        sizes += [math.hypot(*terrain.city.size) * (1 + terrain.city.vary)] if terrain.city else []
        self.overhang = 0.6 * max(sizes, default=0)  # m that a thing can stick out of its chunk
        self._chunks, self._recent = (
            WeakValueDictionary[Cell, TerrainChunk](),
            deque[TerrainChunk](maxlen=_MAX_RECENT_CHUNKS),
        )
        self._districts: dict[Cell, FloatArray] = {}

    def chunk(self, cell: Cell) -> TerrainChunk:
        if (chunk := self._chunks.get(cell)) is None:
            chunk = self._chunks[cell] = TerrainChunk(self, cell)
            self._recent.append(chunk)
        return chunk

    def district_buildings(self, cell: Cell) -> FloatArray:
        for _ in self.prepare_district(cell):
            pass
        return self._districts[cell]

    def prepare_district(self, cell: Cell) -> Iterator[None]:
        """Get a district ready, in steps."""
        assert self.city_generator is not None
        known = cell in self._districts  # taking it out and putting it back keeps the most recently used last
        self._districts[cell] = (
            self._districts.pop(cell) if known else (yield from self.city_generator.pack_district(cell))
        )
        if len(self._districts) > _MAX_CACHED_DISTRICTS:
            del self._districts[next(iter(self._districts))]

    def cells_overlapping(self, low: ArrayLike, high: ArrayLike) -> list[Cell]:
        """Of the chunks that reach into a rectangle of (x, z)."""
        (left, near), (right, far) = np.floor(np.array([low, high]) / CHUNK_SIDE).astype(np.int64).tolist()
        rows = range(near, far + 1) if self.on_floor else (0,)
        return [(column, row) for column in range(left, right + 1) for row in rows]

    def heights(self, x: ArrayLike, z: ArrayLike) -> FloatArray:
        """Straight from the graph. The ground is this at its vertices, and flat between them."""
        return ground_heights(sampler_at(self.terrain, self.on_floor, np.asarray(x), np.asarray(z)))

    def ground_at(self, x: float, z: float = 0.0) -> float:
        """The height of the ground itself."""
        chunk = self.chunk(self.cells_overlapping((x, z), (x, z))[0])
        return float(chunk.heightfield.height_at(np.array([x - chunk.corner[0]]), np.array([z - chunk.corner[1]]))[0])

    def estimate_height_range(self, x: float, z: float) -> tuple[float, float]:
        """About the lowest and the highest that anything in play stands, within a kilometre of a place."""
        hashes = noise.hash_cells(np.arange(_HEIGHT_SAMPLES), 0, 0)
        xs, zs = (start + 2000 * (noise.uniform(hashes, axis) - 0.5) for axis, start in enumerate((x, z)))
        sample = sampler_at(
            self.terrain, self.on_floor, xs, zs if self.on_floor else np.full(_HEIGHT_SAMPLES, PLAY_STRIP_HALF_DEPTH)
        )
        heights, city = ground_heights(sample), self.terrain.city
        if not self.on_floor:
            return float(heights.min()), float(heights.max())
        tallest = [layer.extent[1] * (1 + layer.vary) + layer.effective_lift for layer in self.terrain.scatter]
        tallest += [min(float(sample.scalar(city.height).max()), 300) * (1 + city.vary)] if city else []
        return 0.0, max(float(heights.max()), 0) + max([0.0, *tallest])


def land_of(layout: LevelData) -> Land | None:
    """Play and drawing share one, so that neither makes a chunk that the other has."""
    return _cached_land(layout.terrain, layout.on_floor) if layout.terrain else None


_cached_land = lru_cache(maxsize=2)(Land)
