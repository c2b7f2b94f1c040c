"""A chunk's ground as a triangulated grid of heights. Rendering, colliders and scatter all read this grid."""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np

from sandbox.level.terrain.definitions import CHUNK_SIDE, MAX_TERRAIN_HEIGHT, TerrainDef
from sandbox.terrain.graph import GraphSampler
from sandbox.util.types import BoolArray, FloatArray, Point

PLAY_STRIP_HALF_DEPTH = 1.5  # m either side of a platformer's plane of play, where the ground does not vary with z

_COARSEN_DISTANCE = 16.0  # m behind the player at which a platformer's rows are twice as far apart


def sampler_at(terrain: TerrainDef, on_floor: bool, x: FloatArray, z: FloatArray) -> GraphSampler:
    """Return a sampler for the positions. On a platformer, z is taken as 0 up to the back of the play strip."""
    return GraphSampler(terrain, x, z if on_floor else np.where(z > PLAY_STRIP_HALF_DEPTH, z, 0))


def ground_heights(sampler: GraphSampler) -> FloatArray:
    return sampler.scalar(sampler.terrain.ground.height).clip(-MAX_TERRAIN_HEIGHT, MAX_TERRAIN_HEIGHT)


@cache
def _row_positions(step: float, depth: float) -> FloatArray:
    """Return the z of each grid row on a platformer. Rows are further apart with distance behind the player."""
    rows = [-PLAY_STRIP_HALF_DEPTH - step, -PLAY_STRIP_HALF_DEPTH, PLAY_STRIP_HALF_DEPTH]
    while rows[-2] < depth:
        rows.append(rows[-1] + step * min(1 + rows[-1] // _COARSEN_DISTANCE, 3))
    return np.array(rows)


class Heightfield:
    """The heights of one chunk on a grid, with positions relative to the chunk's `corner`.

    The grid has an extra line on every side, so that neighbouring chunks agree in slope as well as in height.
    """

    def __init__(self, terrain: TerrainDef, on_floor: bool, corner: Point) -> None:
        ground = terrain.ground
        self.xs = np.arange(-1, CHUNK_SIDE / ground.step + 2) * ground.step
        self.zs = self.xs if on_floor else _row_positions(ground.step, ground.depth)
        self.sampler = sampler_at(terrain, on_floor, corner[0] + self.xs[:, None], corner[1] + self.zs)
        self.heights = ground_heights(self.sampler)
        self._on_floor = on_floor

    @cached_property
    def colors(self) -> FloatArray:
        return self.sampler.color(self.sampler.terrain.ground.color)

    @cached_property
    def points(self) -> FloatArray:
        """The grid's vertices, as (columns, rows, 3)."""
        return np.stack(np.broadcast_arrays(self.xs[:, None], self.heights, self.zs), -1)

    def interpolate(self, values: FloatArray, x: FloatArray, z: FloatArray) -> FloatArray:
        """Interpolate per-vertex `values`, shaped (columns, rows, channels), across the grid's triangles."""
        column = (self.xs.searchsorted(x, "right") - 1).clip(0, len(self.xs) - 2)
        row = (self.zs.searchsorted(z, "right") - 1).clip(0, len(self.zs) - 2)
        u = ((x - self.xs[column]) / (self.xs[column + 1] - self.xs[column]))[..., None]
        v = ((z - self.zs[row]) / (self.zs[row + 1] - self.zs[row]))[..., None]
        right = (u > v)[..., 0]
        first, corner, last = values[column, row], values[column + right, row + ~right], values[column + 1, row + 1]
        return np.asarray(first + (corner - first) * np.maximum(u, v) + (last - corner) * np.minimum(u, v))

    def height_at(self, x: FloatArray, z: FloatArray) -> FloatArray:
        return self.interpolate(self.heights[..., None], x, z)[..., 0]

    @cached_property
    def edges(self) -> FloatArray:
        """The collision edges in the plane of play, with the solid on their left, as (edges, 4, 2).

        Each is the previous vertex, its own two ends, and the next vertex.
        """
        if self._on_floor:
            return self._shoreline()
        profile = np.column_stack([self.xs, self.heights[:, 1]])[::-1]
        return np.stack([profile[index : len(profile) - 3 + index] for index in range(4)], 1)

    def _shoreline(self) -> FloatArray:
        """Return the contour at height 0, in the form of `edges`."""
        corners = triangulate_grid(self.points)
        dry = corners[..., 1] > 0
        crossed = dry.any(1) & ~dry.all(1)
        corners, dry = corners[crossed], dry[crossed]
        next_dry = np.roll(dry, -1, axis=1)
        starts, ends = _sea_level_crossings(corners, dry & ~next_dry), _sea_level_crossings(corners, next_dry & ~dry)
        centres, has_length = corners[..., ::2].mean(1), (starts != ends).any(1)
        in_chunk = ((centres > 0) & (centres < CHUNK_SIDE)).all(1)[has_length]
        pairs = [
            (tuple(start), tuple(end))
            for start, end in zip(starts[has_length].tolist(), ends[has_length].tolist(), strict=True)
        ]
        previous, following = {end: start for start, end in pairs}, dict(pairs)
        rows = [(previous.get(start, start), start, end, following.get(end, end)) for start, end in pairs]
        return np.asarray(np.reshape(rows, (-1, 4, 2))[in_chunk])


def triangulate_grid(grid: FloatArray) -> FloatArray:
    """Split each cell into two triangles, anticlockwise from x to z, as (triangles, 3, channels)."""
    first, right, last, left = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([first, right, last, first, last, left], 2).reshape(-1, 3, grid.shape[-1])


def _sea_level_crossings(corners: FloatArray, sides: BoolArray) -> FloatArray:
    """Return the (x, z) where each selected triangle side crosses height 0.

    Interpolation starts from the submerged end, so that both triangles on a side get exactly the same point.
    """
    one, other = corners[sides], np.roll(corners, -1, axis=1)[sides]
    wet, dry = np.where(one[:, 1:2] > 0, other, one), np.where(one[:, 1:2] > 0, one, other)
    return np.asarray((wet + (dry - wet) * (wet[:, 1:2] / (wet[:, 1:2] - dry[:, 1:2])))[:, ::2])
