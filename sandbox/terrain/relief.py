"""The ground of one chunk, as a grid of triangles. The picture, the colliders and the scatter all read this."""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np

from sandbox.level.terrain import CHUNK_SIDE, HIGHEST_LAND, Terrain
from sandbox.state import Flags, Floats, Point
from sandbox.terrain.graph import Sample

PATH = 1.5  # m either side of a platformer's plane of play, where the ground is the same as on it

_COARSER = 16.0  # m behind the player at which a platformer's rows are twice as far apart


def sample_at(terrain: Terrain, on_floor: bool, x: Floats, z: Floats) -> Sample:
    return Sample(terrain, x, z if on_floor else np.where(z > PATH, z, 0))


def heights_of(sample: Sample) -> Floats:
    return sample.number(sample.terrain.ground.height).clip(-HIGHEST_LAND, HIGHEST_LAND)


@cache
def _rows(step: float, depth: float) -> Floats:
    rows = [-PATH - step, -PATH, PATH]
    while rows[-2] < depth:
        rows.append(rows[-1] + step * min(1 + rows[-1] // _COARSER, 3))
    return np.array(rows)


class Relief:
    """Places are measured from `corner`. The grid has one more line all round, so that borders agree in slope too."""

    def __init__(self, terrain: Terrain, on_floor: bool, corner: Point) -> None:
        ground = terrain.ground
        self.xs = np.arange(-1, CHUNK_SIDE / ground.step + 2) * ground.step
        self.zs = self.xs if on_floor else _rows(ground.step, ground.depth)
        self.sample = sample_at(terrain, on_floor, corner[0] + self.xs[:, None], corner[1] + self.zs)
        self.heights = heights_of(self.sample)
        self._on_floor = on_floor

    @cached_property
    def colors(self) -> Floats:
        return self.sample.color(self.sample.terrain.ground.color)

    @cached_property
    def points(self) -> Floats:
        return np.stack(np.broadcast_arrays(self.xs[:, None], self.heights, self.zs), -1)

    def between(self, values: Floats, x: Floats, z: Floats) -> Floats:
        """Values of the grid, with a last axis, as they are across its triangles."""
        column = (self.xs.searchsorted(x, "right") - 1).clip(0, len(self.xs) - 2)
        row = (self.zs.searchsorted(z, "right") - 1).clip(0, len(self.zs) - 2)
        across = ((x - self.xs[column]) / (self.xs[column + 1] - self.xs[column]))[..., None]
        along = ((z - self.zs[row]) / (self.zs[row + 1] - self.zs[row]))[..., None]
        right = (across > along)[..., 0]
        first, corner, last = values[column, row], values[column + right, row + ~right], values[column + 1, row + 1]
        return np.asarray(
            first + (corner - first) * np.maximum(across, along) + (last - corner) * np.minimum(across, along)
        )

    def height_at(self, x: Floats, z: Floats) -> Floats:
        return self.between(self.heights[..., None], x, z)[..., 0]

    @cached_property
    def edges(self) -> Floats:
        """In the plane of play, with the solid on their left: the point before each, its two ends, and the next."""
        if self._on_floor:
            return self._shore()
        profile = np.column_stack([self.xs, self.heights[:, 1]])[::-1]
        return np.stack([profile[index : len(profile) - 3 + index] for index in range(4)], 1)

    def _shore(self) -> Floats:
        """Where the ground rises above 0."""
        corners = triangles(self.points)
        dry = corners[..., 1] > 0
        crossed = dry.any(1) & ~dry.all(1)
        corners, dry = corners[crossed], dry[crossed]
        after = np.roll(dry, -1, axis=1)
        starts, ends = _crossings(corners, dry & ~after), _crossings(corners, after & ~dry)
        middles, real = corners[..., ::2].mean(1), (starts != ends).any(1)
        own = ((middles > 0) & (middles < CHUNK_SIDE)).all(1)[real]
        pairs = [
            (tuple(start), tuple(end)) for start, end in zip(starts[real].tolist(), ends[real].tolist(), strict=True)
        ]
        before, beyond = {end: start for start, end in pairs}, dict(pairs)
        rows = [(before.get(start, start), start, end, beyond.get(end, end)) for start, end in pairs]
        return np.asarray(np.reshape(rows, (-1, 4, 2))[own])


def triangles(grid: Floats) -> Floats:
    """Two to a cell, anticlockwise from x to z, as (triangles, 3, values)."""
    first, right, last, left = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([first, right, last, first, last, left], 2).reshape(-1, 3, grid.shape[-1])


def _crossings(corners: Floats, sides: Flags) -> Floats:
    """From the wet end, so that both triangles on a side get the very same point."""
    one, other = corners[sides], np.roll(corners, -1, axis=1)[sides]
    wet, dry = np.where(one[:, 1:2] > 0, other, one), np.where(one[:, 1:2] > 0, one, other)
    return np.asarray((wet + (dry - wet) * (wet[:, 1:2] / (wet[:, 1:2] - dry[:, 1:2])))[:, ::2])
