"""Patterns over the plane, in cells. All chance comes from hashing whole cells, so each is as good at any distance."""

from __future__ import annotations

import math
import zlib

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.util.maths import smoothstep
from sandbox.util.types import FloatArray

Hashes = NDArray[np.uint64]

_GRADIENTS = np.array([(math.cos(turn), math.sin(turn)) for turn in (np.arange(32) + 0.5) * math.tau / 32]).T
_SKEW, _UNSKEW = (math.sqrt(3) - 1) / 2, (3 - math.sqrt(3)) / 6
_SIMPLEX_PEAK = 0.01008020471  # the most that three corners can add up to
_CORNERS = np.array([(0, 1, 0, 1), (0, 0, 1, 1)])


def derive_seed(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())


def hash_cells(column: ArrayLike, row: ArrayLike, seed: ArrayLike) -> Hashes:
    """64 well-mixed bits for each cell."""
    first, second, third = (np.atleast_1d(each).astype(np.int64).view(np.uint64) for each in (column, row, seed))
    mixed: Hashes = first * 0x9E3779B97F4A7C15 + second * 0xD1B54A32D192ED03 + third * 0x8CB92BA72F3D8DD7
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB
    return np.asarray(mixed ^ (mixed >> 31), np.uint64)


def uniform(hashes: Hashes, part: int = 0) -> FloatArray:
    """One of the five independent numbers between 0 and 1 that a hash holds."""
    return np.asarray((((hashes >> 12 * part) & 0xFFF) + 0.5) / 0x1000)


def perlin(x: FloatArray, z: FloatArray, seed: ArrayLike) -> FloatArray:
    """From -1 to 1."""
    columns, rows = np.floor(x)[..., None] + _CORNERS[0], np.floor(z)[..., None] + _CORNERS[1]
    across, along = x[..., None] - columns, z[..., None] - rows
    slopes = _dot_gradients(hash_cells(columns, rows, np.asarray(seed)[..., None]), across, along)
    return np.asarray((slopes * _fade(1 - np.abs(across)) * _fade(1 - np.abs(along))).sum(-1) * math.sqrt(2))


def simplex(x: FloatArray, z: FloatArray, seed: ArrayLike) -> FloatArray:
    """From -1 to 1."""
    skewed_x, skewed_z = x + (x + z) * _SKEW, z + (x + z) * _SKEW
    column, row = np.floor(skewed_x), np.floor(skewed_z)
    right = skewed_x - column > skewed_z - row
    columns, rows = np.stack([column, column + right, column + 1], -1), np.stack([row, row + ~right, row + 1], -1)
    across, along = skewed_x[..., None] - columns, skewed_z[..., None] - rows
    across, along = across - (across + along) * _UNSKEW, along - (across + along) * _UNSKEW
    weights = np.square(np.square(np.maximum(0.5 - across * across - along * along, 0)))
    slopes = _dot_gradients(hash_cells(columns, rows, np.asarray(seed)[..., None]), across, along)
    return np.asarray((slopes * weights).sum(-1) / _SIMPLEX_PEAK)


def voronoi_sites(
    x: FloatArray, z: FloatArray, seed: int, jitter: float, reach: int
) -> tuple[FloatArray, FloatArray, Hashes]:
    """The way to the Voronoi point of each cell within `reach` cells, along a new last axis; and its hash."""
    beside = np.indices((2 * reach + 1,) * 2).reshape(2, -1) - reach
    columns, rows = np.floor(x)[..., None] + beside[0], np.floor(z)[..., None] + beside[1]
    hashes = hash_cells(columns, rows, seed)
    across = columns - x[..., None] + 0.5 + jitter * (uniform(hashes, 0) - 0.5)
    return across, rows - z[..., None] + 0.5 + jitter * (uniform(hashes, 1) - 0.5), hashes


def voronoi(x: FloatArray, z: FloatArray, seed: int, jitter: float) -> tuple[FloatArray, FloatArray]:
    """The distances to the nearest point and the next, which can be two cells away."""
    across, along, _ = voronoi_sites(x, z, seed, jitter, 2)
    nearest = np.sqrt(np.partition(across * across + along * along, 1, axis=-1)[..., :2])
    return nearest[..., 0], nearest[..., 1]


def discrete(x: FloatArray, z: FloatArray, seed: int, softness: float) -> FloatArray:
    """From 0 to 1."""
    columns, rows = np.floor(x - 0.5)[..., None] + _CORNERS[0], np.floor(z - 0.5)[..., None] + _CORNERS[1]
    across, along = (
        smoothstep(0, 1, (0.5 - np.abs(place[..., None] - cells - 0.5)) / max(softness, 1e-9) + 0.5)
        for place, cells in ((x, columns), (z, rows))
    )
    return np.asarray((uniform(hash_cells(columns, rows, seed)) * across * along).sum(-1))


def flowers(x: FloatArray, z: FloatArray, seed: int, petals: int, radius: float, notch: float) -> FloatArray:
    """From 0 to 1."""
    across, along, hashes = voronoi_sites(x, z, seed, 1, 1)
    turns = np.arctan2(along, across) + math.tau * uniform(hashes, 2)
    edges = radius * (1 - notch * (1 - np.abs(np.cos(petals * turns / 2))))
    return np.asarray(np.maximum((1 - np.hypot(across, along) / edges).max(-1), 0))


def _dot_gradients(hashes: Hashes, across: FloatArray, along: FloatArray) -> FloatArray:
    ways = (hashes >> 59).view(np.int64)
    return np.asarray(_GRADIENTS[0][ways] * across + _GRADIENTS[1][ways] * along)


def _fade(share: FloatArray) -> FloatArray:
    return share * share * share * (share * (share * 6 - 15) + 10)
