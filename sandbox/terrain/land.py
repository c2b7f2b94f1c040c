"""Generates and caches terrain chunks.

A chunk is a pure function of the terrain's definition and its cell, so it can be dropped and generated again.
"""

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

_MAX_RECENT_CHUNKS = 16  # kept alive even when unreferenced
_MAX_CACHED_DISTRICTS = 96
_HEIGHT_SAMPLES = 3000  # random positions sampled to estimate the range of heights


class TerrainChunk:
    """One chunk's heightfield, buildings and scatter, each generated on first use.

    Positions are relative to `corner`, which is an (x, z).
    """

    def __init__(self, land: Land, cell: Cell) -> None:
        self._land, self.cell, self._scatter = land, cell, dict[int, ScatterPoints]()
        self.corner: Point = cell[0] * CHUNK_SIDE, cell[1] * CHUNK_SIDE

    @cached_property
    def heightfield(self) -> Heightfield:
        return Heightfield(self._land.terrain, self._land.on_floor, self.corner)

    @cached_property
    def districts(self) -> list[Cell]:
        """The cells of the city districts that may overlap the chunk."""
        land = self._land
        return (
            land.city_generator.districts_overlapping(np.array(self.corner), np.add(self.corner, land.chunk_size))
            if land.city_generator
            else []
        )

    @cached_property
    def buildings(self) -> FloatArray:
        """The footprints of all buildings in or near the chunk."""
        rows = np.vstack([np.zeros((0, footprints.COLUMN_COUNT)), *map(self._land.district_buildings, self.districts)])
        rows[:, footprints.CENTRE] -= self.corner
        corners = footprints.corners(rows, 2.0)
        return np.asarray(rows[((corners.max(1) > 0) & (corners.min(1) < self._land.chunk_size)).all(1)])

    @property
    def own_buildings(self) -> FloatArray:
        """The footprints of the buildings whose centres are in the chunk."""
        centres = self.buildings[:, footprints.CENTRE]
        return self.buildings[((centres >= 0) & (centres < self._land.chunk_size)).all(1)]

    def scatter_points(self, layer_index: int) -> ScatterPoints:
        """Return the instances of a scatter layer, cached."""
        if layer_index not in self._scatter:
            self._scatter[layer_index] = self.generate_scatter(layer_index, math.inf)
        return self._scatter[layer_index]

    def generate_scatter(self, layer_index: int, depth: float) -> ScatterPoints:
        """Generate a scatter layer without caching it; on a platformer, no further back than `depth` metres."""
        land = self._land
        return scatter_layer(
            land.terrain,
            layer_index,
            land.on_floor,
            self.corner,
            self.heightfield,
            self.buildings,
            min(depth, land.chunk_size[1]),
        )


class Land:
    """The generated terrain of a level, as chunks made on demand.

    A floor level has a 2D grid of chunks. A platformer has one row of them, each as deep as the landscape.
    """

    def __init__(self, terrain: TerrainDef, on_floor: bool) -> None:
        self.terrain, self.on_floor = terrain, on_floor
        self.chunk_size: Point = CHUNK_SIDE, CHUNK_SIDE if on_floor else terrain.ground.depth
        self.city_generator = CityGenerator(terrain, terrain.city, on_floor) if terrain.city else None
        sizes = [layer.extent[0] * (1 + layer.vary) for layer in terrain.scatter]
        sizes += [math.hypot(*terrain.city.size) * (1 + terrain.city.vary)] if terrain.city else []
        self.overhang = 0.6 * max(sizes, default=0)  # m that an object can extend beyond its chunk
        self._chunks = WeakValueDictionary[Cell, TerrainChunk]()
        self._recent = deque[TerrainChunk](maxlen=_MAX_RECENT_CHUNKS)
        self._districts: dict[Cell, FloatArray] = {}

    def chunk(self, cell: Cell) -> TerrainChunk:
        if (chunk := self._chunks.get(cell)) is None:
            chunk = self._chunks[cell] = TerrainChunk(self, cell)
            self._recent.append(chunk)
        return chunk

    def district_buildings(self, cell: Cell) -> FloatArray:
        """Return the footprints of a district's buildings, generating them now if need be."""
        for _ in self.prepare_district(cell):
            pass
        return self._districts[cell]

    def prepare_district(self, cell: Cell) -> Iterator[None]:
        """Generate and cache a district's buildings, yielding between steps."""
        assert self.city_generator is not None
        cached = cell in self._districts  # reinserting it keeps the dict in least recently used order
        self._districts[cell] = (
            self._districts.pop(cell) if cached else (yield from self.city_generator.pack_district(cell))
        )
        if len(self._districts) > _MAX_CACHED_DISTRICTS:
            del self._districts[next(iter(self._districts))]

    def cells_overlapping(self, low: ArrayLike, high: ArrayLike) -> list[Cell]:
        """Return the cells of the chunks that overlap a rectangle of (x, z)."""
        (left, near), (right, far) = np.floor(np.array([low, high]) / CHUNK_SIDE).astype(np.int64).tolist()
        rows = range(near, far + 1) if self.on_floor else (0,)
        return [(column, row) for column in range(left, right + 1) for row in rows]

    def heights(self, x: ArrayLike, z: ArrayLike) -> FloatArray:
        """Evaluate heights directly from the graph. The ground mesh matches them at its vertices only."""
        return ground_heights(sampler_at(self.terrain, self.on_floor, np.asarray(x), np.asarray(z)))

    def ground_at(self, x: float, z: float = 0.0) -> float:
        """Return the height of the ground mesh, which is linear between its vertices."""
        chunk = self.chunk(self.cells_overlapping((x, z), (x, z))[0])
        return float(chunk.heightfield.height_at(np.array([x - chunk.corner[0]]), np.array([z - chunk.corner[1]]))[0])

    def estimate_height_range(self, x: float, z: float) -> tuple[float, float]:
        """Estimate the lowest and highest y of anything in the play area, within a kilometre of (x, z)."""
        hashes = noise.hash_cells(np.arange(_HEIGHT_SAMPLES), 0, 0)
        xs, zs = (start + 2000 * (noise.uniform(hashes, axis) - 0.5) for axis, start in enumerate((x, z)))
        sampler = sampler_at(
            self.terrain, self.on_floor, xs, zs if self.on_floor else np.full(_HEIGHT_SAMPLES, PLAY_STRIP_HALF_DEPTH)
        )
        heights, city = ground_heights(sampler), self.terrain.city
        if not self.on_floor:
            return float(heights.min()), float(heights.max())
        tallest = [layer.extent[1] * (1 + layer.vary) + layer.effective_lift for layer in self.terrain.scatter]
        tallest += [min(float(sampler.scalar(city.height).max()), 300) * (1 + city.vary)] if city else []
        return 0.0, max(float(heights.max()), 0) + max([0.0, *tallest])


def land_of(layout: LevelData) -> Land | None:
    """Return the level's land, if it has terrain. The simulation and the renderer share it, and so its chunks."""
    return _cached_land(layout.terrain, layout.on_floor) if layout.terrain else None


_cached_land = lru_cache(maxsize=2)(Land)
