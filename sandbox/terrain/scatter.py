"""Scatters objects over a chunk on a world-aligned jittered grid, with at most one in each grid cell."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sandbox.level.terrain.definitions import CHUNK_SIDE, ScatterDef, TerrainDef
from sandbox.terrain import footprints, noise
from sandbox.terrain.heightfield import PLAY_STRIP_HALF_DEPTH, Heightfield, sampler_at
from sandbox.util.types import FloatArray, IntArray, Point

_JITTER = {"scenery": 0.75, "grass": 1.0, "coin": 0.0}  # as a fraction of a grid cell


class ScatterPoints(NamedTuple):
    """The instances of one scatter layer in one chunk, as parallel arrays."""

    ids: IntArray  # stable: the same each time that the chunk is generated
    positions: FloatArray  # of each one's base, relative to the chunk's corner
    scales: FloatArray  # multiples of the layer's size
    variation: FloatArray  # a random number from 0 to 1
    colors: FloatArray | None


def scatter_layer(
    terrain: TerrainDef,
    layer_index: int,
    on_floor: bool,
    corner: Point,
    heightfield: Heightfield,
    buildings: FloatArray,
    depth: float,
) -> ScatterPoints:
    """Generate one layer's instances in a chunk. On a platformer they extend `depth` metres back."""
    layer = terrain.scatter[layer_index]
    x, z, hashes = _candidates(
        layer, noise.derive_seed(terrain.ground.seed, "scatter", layer_index, layer.seed), on_floor, corner, depth
    )
    if layer.type == "grass":  # too many to evaluate the graph for each
        densities = heightfield.interpolate(heightfield.sampler[layer.density], x, z)[:, 0]
    else:
        densities = sampler_at(terrain, on_floor, corner[0] + x, corner[1] + z).scalar(layer.density)
    chosen = noise.uniform(hashes, 2) < densities
    x, z, hashes = x[chosen], z[chosen], hashes[chosen]
    heights, afloat = heightfield.height_at(x, z), layer.type == "coin" and on_floor
    low, high = layer.heights or ((-math.inf, 0) if afloat else (0, math.inf))
    kept = (low <= heights) & (heights <= high)
    if len(buildings):
        kept &= ~footprints.contain(buildings, np.column_stack([x, z]), layer.extent[0] / 2)
    x, z, hashes, heights = x[kept], z[kept], hashes[kept], heights[kept]
    colors = heightfield.colors if layer.color is None else heightfield.sampler.color(layer.color)
    return ScatterPoints(
        hashes.view(np.int64),
        np.column_stack([x, (np.maximum(heights, 0) if on_floor else heights) + layer.effective_lift, z]),
        1 + layer.vary * (layer.type != "coin") * (2 * noise.uniform(hashes, 3) - 1),
        noise.uniform(hashes, 4),
        heightfield.interpolate(colors, x, z) if layer.color or (layer.type == "grass" and not layer.image) else None,
    )


def _candidates(
    layer: ScatterDef, seed: int, on_floor: bool, corner: Point, depth: float
) -> tuple[FloatArray, FloatArray, noise.Hashes]:
    """Return the x and z, relative to `corner`, and the hash of every grid point that falls in the chunk."""
    spacing, in_play_plane = layer.effective_spacing, layer.type == "coin" and not on_floor
    near, far = 0.0, CHUNK_SIDE
    if not on_floor:
        near = 0.15 - PLAY_STRIP_HALF_DEPTH if layer.type == "grass" else PLAY_STRIP_HALF_DEPTH + layer.extent[0] / 2
        far = depth
    columns, rows = (
        np.arange(math.floor((start + low) / spacing), math.floor((start + high) / spacing) + 1)
        for start, low, high in ((corner[0], 0, CHUNK_SIDE), (corner[1], near, far))
    )
    columns, rows = (indices.ravel() for indices in np.broadcast_arrays(columns[:, None], 0 if in_play_plane else rows))
    hashes = noise.hash_cells(columns, rows, seed)
    x, z = (
        (cells + 0.5 + _JITTER[layer.type] * (noise.uniform(hashes, axis) - 0.5)) * spacing - corner[axis]
        for axis, cells in enumerate((columns, rows))
    )
    kept = (x >= 0) & (x < CHUNK_SIDE) & (in_play_plane | ((z >= near) & (z < far)))
    return x[kept], z[kept] * (not in_play_plane), hashes[kept]
