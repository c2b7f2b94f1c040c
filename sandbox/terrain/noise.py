"""2D noise functions. Coordinates are in lattice cells.

All randomness comes from hashing integer cells, so the quality is the same at any distance from the origin.
"""

from __future__ import annotations

import math
import zlib

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.util.maths import smoothstep
from sandbox.util.types import FloatArray

Hashes = NDArray[np.uint64]

_GRADIENTS = np.array([(math.cos(angle), math.sin(angle)) for angle in (np.arange(32) + 0.5) * math.tau / 32]).T
_SKEW, _UNSKEW = (math.sqrt(3) - 1) / 2, (3 - math.sqrt(3)) / 6
_SIMPLEX_PEAK = 0.01008020471  # the maximum sum of the three corners' contributions
_CORNERS = np.array([(0, 1, 0, 1), (0, 0, 1, 1)])


def derive_seed(*parts: object) -> int:
    """Return a 32-bit seed that depends on the `repr` of every part."""
    return zlib.crc32(repr(parts).encode())


def hash_cells(column: ArrayLike, row: ArrayLike, seed: ArrayLike) -> Hashes:
    """Return a well-mixed 64-bit hash for each cell."""
    first, second, third = (np.atleast_1d(values).astype(np.int64).view(np.uint64) for values in (column, row, seed))
    mixed: Hashes = first * 0x9E3779B97F4A7C15 + second * 0xD1B54A32D192ED03 + third * 0x8CB92BA72F3D8DD7
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB
    return np.asarray(mixed ^ (mixed >> 31), np.uint64)


def uniform(hashes: Hashes, index: int = 0) -> FloatArray:
    """Return one of the five independent uniform numbers between 0 and 1 that each hash holds."""
    return np.asarray((((hashes >> 12 * index) & 0xFFF) + 0.5) / 0x1000)


def perlin(x: FloatArray, z: FloatArray, seed: ArrayLike) -> FloatArray:
    """Return Perlin gradient noise, from -1 to 1."""
    columns, rows = np.floor(x)[..., None] + _CORNERS[0], np.floor(z)[..., None] + _CORNERS[1]
    dx, dz = x[..., None] - columns, z[..., None] - rows
    dots = _dot_gradients(hash_cells(columns, rows, np.asarray(seed)[..., None]), dx, dz)
    return np.asarray((dots * _fade(1 - np.abs(dx)) * _fade(1 - np.abs(dz))).sum(-1) * math.sqrt(2))


def simplex(x: FloatArray, z: FloatArray, seed: ArrayLike) -> FloatArray:
    """Return simplex noise, from -1 to 1."""
    skewed_x, skewed_z = x + (x + z) * _SKEW, z + (x + z) * _SKEW
    column, row = np.floor(skewed_x), np.floor(skewed_z)
    right = skewed_x - column > skewed_z - row
    columns, rows = np.stack([column, column + right, column + 1], -1), np.stack([row, row + ~right, row + 1], -1)
    dx, dz = skewed_x[..., None] - columns, skewed_z[..., None] - rows
    dx, dz = dx - (dx + dz) * _UNSKEW, dz - (dx + dz) * _UNSKEW
    weights = np.square(np.square(np.maximum(0.5 - dx * dx - dz * dz, 0)))
    dots = _dot_gradients(hash_cells(columns, rows, np.asarray(seed)[..., None]), dx, dz)
    return np.asarray((dots * weights).sum(-1) / _SIMPLEX_PEAK)


def voronoi_sites(
    x: FloatArray, z: FloatArray, seed: int, jitter: float, reach: int
) -> tuple[FloatArray, FloatArray, Hashes]:
    """Return the x and z offsets to the site of each cell within `reach` cells, and its hash, on a new last axis."""
    neighbours = np.indices((2 * reach + 1,) * 2).reshape(2, -1) - reach
    columns, rows = np.floor(x)[..., None] + neighbours[0], np.floor(z)[..., None] + neighbours[1]
    hashes = hash_cells(columns, rows, seed)
    dx = columns - x[..., None] + 0.5 + jitter * (uniform(hashes, 0) - 0.5)
    return dx, rows - z[..., None] + 0.5 + jitter * (uniform(hashes, 1) - 0.5), hashes


def voronoi(x: FloatArray, z: FloatArray, seed: int, jitter: float) -> tuple[FloatArray, FloatArray]:
    """Return the distances to the nearest and second-nearest sites, which can be two cells away."""
    dx, dz, _ = voronoi_sites(x, z, seed, jitter, 2)
    nearest = np.sqrt(np.partition(dx * dx + dz * dz, 1, axis=-1)[..., :2])
    return nearest[..., 0], nearest[..., 1]


def discrete(x: FloatArray, z: FloatArray, seed: int, softness: float) -> FloatArray:
    """Return a random value from 0 to 1 for each cell, blended across its borders by `softness`."""
    columns, rows = np.floor(x - 0.5)[..., None] + _CORNERS[0], np.floor(z - 0.5)[..., None] + _CORNERS[1]
    dx, dz = (
        smoothstep(0, 1, (0.5 - np.abs(coordinate[..., None] - cells - 0.5)) / max(softness, 1e-9) + 0.5)
        for coordinate, cells in ((x, columns), (z, rows))
    )
    return np.asarray((uniform(hash_cells(columns, rows, seed)) * dx * dz).sum(-1))


def flowers(x: FloatArray, z: FloatArray, seed: int, petals: int, radius: float, notch: float) -> FloatArray:
    """Return a flower shape around each Voronoi site: 1 at its centre, falling to 0 at the edge of its petals."""
    dx, dz, hashes = voronoi_sites(x, z, seed, 1, 1)
    angles = np.arctan2(dz, dx) + math.tau * uniform(hashes, 2)
    edges = radius * (1 - notch * (1 - np.abs(np.cos(petals * angles / 2))))
    return np.asarray(np.maximum((1 - np.hypot(dx, dz) / edges).max(-1), 0))


def _dot_gradients(hashes: Hashes, dx: FloatArray, dz: FloatArray) -> FloatArray:
    indices = (hashes >> 59).view(np.int64)
    return np.asarray(_GRADIENTS[0][indices] * dx + _GRADIENTS[1][indices] * dz)


def _fade(t: FloatArray) -> FloatArray:
    """Apply Perlin's quintic fade curve."""
    return t * t * t * (t * (t * 6 - 15) + 10)
