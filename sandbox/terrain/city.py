"""Packs buildings along and across a tangent field.

The plane is divided into Voronoi districts with streets between them. Each is packed alone, so none needs another.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence

import numpy as np

from sandbox.level.terrain.definitions import Attractor, CityDef, TerrainDef
from sandbox.terrain import footprints, noise
from sandbox.terrain.footprints import BASE, CENTRE, DIRECTION, HALF_SIZE, TOP, VARIATION, perpendicular
from sandbox.terrain.heightfield import PLAY_STRIP_HALF_DEPTH, ground_heights, sampler_at
from sandbox.util.types import BoolArray, Cell, FloatArray

_JITTER = 0.5  # of a district
_ROW_COUNT, _BUILDINGS_PER_ROW = 7, 7  # either side of a district's middle: rows, and buildings in each
_ROTATED_FRACTION = 0.2  # the share of buildings that turn their ends to the street
_FILLER_COUNT = 500  # at filling the gaps
_LANE_FRACTION = 0.55  # of a street, which is left round those, and round a district
_SETBACK = PLAY_STRIP_HALF_DEPTH + 2.5  # m; a platformer's buildings stay behind this
_MIN_HEIGHT, _MAX_HEIGHT = 2.0, 300.0  # m


def tangent_field(attractors: Sequence[Attractor], points: FloatArray) -> FloatArray:
    """The direction at each (x, z). Doubled angles are averaged, since a line has no front or back."""
    if not attractors:
        return np.broadcast_to(np.array([1.0, 0.0]), points.shape)
    doubled = np.radians([2 * each.angle for each in attractors])
    weights = 1 / (np.square(points[..., None, :] - [each.at for each in attractors]).sum(-1) + 1e-9)
    angles = np.arctan2((weights * np.sin(doubled)).sum(-1), (weights * np.cos(doubled)).sum(-1)) / 2
    return np.stack([np.cos(angles), np.sin(angles)], -1)


class CityGenerator:
    def __init__(self, terrain: TerrainDef, city: CityDef, on_floor: bool) -> None:
        self._terrain, self._city, self._on_floor = terrain, city, on_floor
        self._seed = noise.derive_seed(terrain.ground.seed, "city", city.seed)
        self._district_size = 7.5 * max(city.size[0] + city.gap, city.size[1] + city.street / 2)  # m

    def districts_overlapping(self, low: FloatArray, high: FloatArray) -> list[Cell]:
        """Those that may reach into a rectangle."""
        first, last = (
            np.floor(np.array([low, high]) / self._district_size + np.array([[-0.4], [0.4]])).astype(np.int64).tolist()
        )
        return [(column, row) for column in range(first[0], last[0] + 1) for row in range(first[1], last[1] + 1)]

    def pack_district(self, cell: Cell) -> Generator[None, None, FloatArray]:
        """Returns a district's buildings. It yields wherever it can wait for a later frame."""
        city, middle = self._city, (np.array(cell) + 0.5) * self._district_size
        across, along, _ = noise.voronoi_sites(np.array(cell[0] + 0.5), np.array(cell[1] + 0.5), self._seed, _JITTER, 2)
        sites = middle + np.column_stack([across, along]) * self._district_size
        site, others = sites[len(sites) // 2], np.delete(sites, len(sites) // 2, axis=0)
        seed, built = noise.derive_seed(self._seed, cell), np.zeros((0, footprints.COLUMN_COUNT))
        in_rows, lane = self._row_candidates(site, seed), max(city.gap, _LANE_FRACTION * city.street)
        yield
        for found, gap in (
            (in_rows, city.gap),
            (self._half_size_candidates(in_rows), city.gap),
            (self._filler_candidates(site, seed), lane),
        ):
            found = found[self._is_inside_district(found, site, others)]
            found = found[~footprints.overlaps(found, built, gap).any(1)]
            built = np.vstack([built, found[_select_greedily(footprints.overlaps(found, found, gap))]])
            yield
        return self._assign_heights(built, seed)

    def _trace_streamlines(
        self, starts: FloatArray, ways: FloatArray, steps: FloatArray, *, across: bool = False
    ) -> FloatArray:
        """The point after each step along the field, or across it, as (steps, starts, 2)."""
        points = [starts]
        for step in steps[..., None]:
            ahead = tangent_field(self._terrain.attractors, points[-1] + ways * step / 2)
            ahead = perpendicular(ahead) if across else ahead
            ways = ahead * np.where((ahead * ways).sum(-1, keepdims=True) < 0, -1, 1)
            points.append(points[-1] + ways * step)
        return np.array(points[1:])

    def _row_candidates(self, site: FloatArray, seed: int) -> FloatArray:
        """Rows follow the field, back to back in pairs, with a street between pairs. The nearest come first."""
        city, attractors, (length, depth) = self._city, self._terrain.attractors, self._city.size
        rungs = np.array(
            [depth + (1.5 * city.gap if row % 2 else max(city.street, 1.5 * city.gap)) for row in range(_ROW_COUNT)]
        )
        rungs[0] /= 2
        sideways = perpendicular(tangent_field(attractors, site)) * np.array([[1], [-1]])
        starts = np.repeat(
            self._trace_streamlines(np.array([site, site]), sideways, rungs[:, None], across=True).reshape(-1, 2), 2, 0
        )
        hashes = noise.hash_cells(np.arange(_BUILDINGS_PER_ROW)[:, None], np.arange(len(starts)), seed)
        turned = noise.uniform(hashes, 1) < _ROTATED_FRACTION
        lengths = length * (1 + city.vary * (2 * noise.uniform(hashes, 0) - 1))
        lengths = np.where(turned, 0.65 * depth, lengths)
        # A side street after every third, and a little to spare for the field's curve.
        spaces = np.where(np.arange(_BUILDINGS_PER_ROW) % 3, 1.2 * city.gap + 0.15, max(city.street, 1.2 * city.gap))[
            :, None
        ]
        ends = np.cumsum(lengths + spaces, axis=0) - spaces[0] / 2
        ways = tangent_field(attractors, starts) * np.resize([1, -1], len(starts))[:, None]
        centres = self._trace_streamlines(starts, ways, np.diff(ends - lengths / 2, axis=0, prepend=0))
        halves = np.stack([lengths, depth * np.where(turned, 1, 1 - 0.15 * noise.uniform(hashes, 2))], -1) / 2
        return self._make_footprints(centres.reshape(-1, 2), halves.reshape(-1, 2), turned.ravel())

    def _half_size_candidates(self, rows: FloatArray) -> FloatArray:
        """Where a building does not fit, either end of it may."""
        rows = rows[rows[:, HALF_SIZE][:, 0] > 0.55 * self._city.size[1]]
        ends = rows[:, DIRECTION] * (rows[:, HALF_SIZE][:, :1] * 0.4)
        centres = np.vstack([rows[:, CENTRE] + ends, rows[:, CENTRE] - ends])
        halves = np.tile(rows[:, HALF_SIZE] * (0.55, 0.85), (2, 1))
        return self._make_footprints(centres, halves, np.zeros(len(centres), bool))

    def _filler_candidates(self, site: FloatArray, seed: int) -> FloatArray:
        """Ever smaller ones, for the wedges that rows leave."""
        hashes = noise.hash_cells(np.arange(_FILLER_COUNT), -1, seed)
        centres = (
            site
            + (np.column_stack([noise.uniform(hashes, 0), noise.uniform(hashes, 1)]) - 0.5) * 1.3 * self._district_size
        )
        halves = np.linspace(0.5, 0.3, _FILLER_COUNT)[:, None] * self._city.size
        turned = noise.uniform(hashes, 2) < 0.5
        return self._make_footprints(centres, np.where(turned[:, None], halves[:, ::-1], halves), turned)

    def _make_footprints(self, centres: FloatArray, halves: FloatArray, turned: BoolArray) -> FloatArray:
        """`halves` is along the field and across it."""
        found, ways = (
            np.zeros((len(centres), footprints.COLUMN_COUNT)),
            tangent_field(self._terrain.attractors, centres),
        )
        found[:, CENTRE], found[:, DIRECTION] = centres, np.where(turned[:, None], perpendicular(ways), ways)
        found[:, HALF_SIZE] = np.where(turned[:, None], halves[:, ::-1], halves)
        return found

    def _is_inside_district(self, found: FloatArray, site: FloatArray, others: FloatArray) -> BoolArray:
        distances = np.linalg.norm(others - site, axis=1)
        ways = ((others - site) / distances[:, None]).T
        reaches = (
            np.abs(found[:, DIRECTION] @ ways) * found[:, HALF_SIZE][:, :1]
            + np.abs(perpendicular(found[:, DIRECTION]) @ ways) * found[:, HALF_SIZE][:, 1:]
        )
        room = distances / 2 - (found[:, CENTRE] - site) @ ways - reaches
        inside = room.min(1) >= max(_LANE_FRACTION * self._city.street, self._city.gap) / 2
        if not self._on_floor:
            corners = footprints.corners(found)
            inside &= (corners[..., 1].min(1) >= _SETBACK) & (corners[..., 1].max(1) <= self._terrain.ground.depth)
        return np.asarray(inside)

    def _assign_heights(self, found: FloatArray, seed: int) -> FloatArray:
        """Those that the density keeps and that are out of the sea, each with its height."""
        city, hashes = self._city, noise.hash_cells(np.arange(len(found)), -2, seed)
        points = np.concatenate([found[:, None, CENTRE], footprints.corners(found)], axis=1)
        sample = sampler_at(self._terrain, self._on_floor, points[..., 0], points[..., 1])
        ground = ground_heights(sample)
        heights = sample.scalar(city.height)[:, 0] * (1 + city.vary * (2 * noise.uniform(hashes, 0) - 1))
        found[:, BASE], found[:, VARIATION] = ground.min(1), noise.uniform(hashes, 1)
        found[:, TOP] = ground.max(1) + heights.clip(_MIN_HEIGHT, _MAX_HEIGHT)
        wanted = noise.uniform(hashes, 2) < sample.scalar(city.density)[:, 0]
        return np.asarray(found[wanted & (ground.min(1) >= 0)])


def _select_greedily(clashes: BoolArray) -> list[int]:
    free, taken = np.ones(len(clashes), bool), []
    for index in range(len(clashes)):
        if free[index]:
            taken.append(index)
            free &= ~clashes[index]
    return taken
