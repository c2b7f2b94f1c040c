"""Generates a city by packing buildings along and across a tangent field.

The plane is divided into Voronoi districts with streets between them. Each district is packed independently.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence

import numpy as np

from sandbox.level.terrain.definitions import Attractor, CityDef, TerrainDef
from sandbox.terrain import footprints, noise
from sandbox.terrain.footprints import BASE, CENTRE, DIRECTION, HALF_SIZE, TOP, VARIATION, perpendicular
from sandbox.terrain.heightfield import PLAY_STRIP_HALF_DEPTH, ground_heights, sampler_at
from sandbox.util.types import BoolArray, Cell, FloatArray

_JITTER = 0.5  # as a fraction of a district's size
_ROW_COUNT, _BUILDINGS_PER_ROW = 7, 7  # on each side of a district's site
_ROTATED_FRACTION = 0.2  # of buildings, which face the street with their short side
_FILLER_COUNT = 500  # candidates tried in the gaps
_LANE_FRACTION = 0.55  # of a street's width, left around filler buildings and around each district
_SETBACK = PLAY_STRIP_HALF_DEPTH + 2.5  # m; a platformer's buildings stay behind this
_MIN_HEIGHT, _MAX_HEIGHT = 2.0, 300.0  # m


def tangent_field(attractors: Sequence[Attractor], points: FloatArray) -> FloatArray:
    """Return the unit direction at each (x, z). Doubled angles are averaged, since a line has no front or back."""
    if not attractors:
        return np.broadcast_to(np.array([1.0, 0.0]), points.shape)
    doubled = np.radians([2 * attractor.angle for attractor in attractors])
    weights = 1 / (np.square(points[..., None, :] - [attractor.at for attractor in attractors]).sum(-1) + 1e-9)
    angles = np.arctan2((weights * np.sin(doubled)).sum(-1), (weights * np.cos(doubled)).sum(-1)) / 2
    return np.stack([np.cos(angles), np.sin(angles)], -1)


class CityGenerator:
    """Lays out a city's buildings one district at a time, as rows of footprints."""

    def __init__(self, terrain: TerrainDef, city: CityDef, on_floor: bool) -> None:
        self._terrain, self._city, self._on_floor = terrain, city, on_floor
        self._seed = noise.derive_seed(terrain.ground.seed, "city", city.seed)
        self._district_size = 7.5 * max(city.size[0] + city.gap, city.size[1] + city.street / 2)  # m

    def districts_overlapping(self, low: FloatArray, high: FloatArray) -> list[Cell]:
        """Return the cells of the districts that may overlap a rectangle of (x, z)."""
        first, last = (
            np.floor(np.array([low, high]) / self._district_size + np.array([[-0.4], [0.4]])).astype(np.int64).tolist()
        )
        return [(column, row) for column in range(first[0], last[0] + 1) for row in range(first[1], last[1] + 1)]

    def pack_district(self, cell: Cell) -> Generator[None, None, FloatArray]:
        """Return a district's buildings. This generator yields between steps, so the work can span several frames."""
        city, centre = self._city, (np.array(cell) + 0.5) * self._district_size
        dx, dz, _ = noise.voronoi_sites(np.array(cell[0] + 0.5), np.array(cell[1] + 0.5), self._seed, _JITTER, 2)
        sites = centre + np.column_stack([dx, dz]) * self._district_size
        site, other_sites = sites[len(sites) // 2], np.delete(sites, len(sites) // 2, axis=0)
        seed, accepted = noise.derive_seed(self._seed, cell), np.zeros((0, footprints.COLUMN_COUNT))
        in_rows, lane = self._row_candidates(site, seed), max(city.gap, _LANE_FRACTION * city.street)
        yield
        for candidates, gap in (
            (in_rows, city.gap),
            (self._half_size_candidates(in_rows), city.gap),
            (self._filler_candidates(site, seed), lane),
        ):
            candidates = candidates[self._is_inside_district(candidates, site, other_sites)]
            candidates = candidates[~footprints.overlaps(candidates, accepted, gap).any(1)]
            accepted = np.vstack(
                [accepted, candidates[_select_greedily(footprints.overlaps(candidates, candidates, gap))]]
            )
            yield
        return self._assign_heights(accepted, seed)

    def _trace_streamlines(
        self, starts: FloatArray, directions: FloatArray, steps: FloatArray, *, across: bool = False
    ) -> FloatArray:
        """Return the point after each step along the field, or across it, as (steps, starts, 2)."""
        points = [starts]
        for step in steps[..., None]:
            ahead = tangent_field(self._terrain.attractors, points[-1] + directions * step / 2)
            ahead = perpendicular(ahead) if across else ahead
            directions = ahead * np.where((ahead * directions).sum(-1, keepdims=True) < 0, -1, 1)
            points.append(points[-1] + directions * step)
        return np.array(points[1:])

    def _row_candidates(self, site: FloatArray, seed: int) -> FloatArray:
        """Return footprints in rows that follow the field, nearest to the site first.

        Rows stand back to back in pairs, with a street between pairs.
        """
        city, attractors, (length, depth) = self._city, self._terrain.attractors, self._city.size
        row_steps = np.array(
            [depth + (1.5 * city.gap if row % 2 else max(city.street, 1.5 * city.gap)) for row in range(_ROW_COUNT)]
        )
        row_steps[0] /= 2
        sideways = perpendicular(tangent_field(attractors, site)) * np.array([[1], [-1]])
        starts = np.repeat(
            self._trace_streamlines(np.array([site, site]), sideways, row_steps[:, None], across=True).reshape(-1, 2),
            2,
            0,
        )
        hashes = noise.hash_cells(np.arange(_BUILDINGS_PER_ROW)[:, None], np.arange(len(starts)), seed)
        rotated = noise.uniform(hashes, 1) < _ROTATED_FRACTION
        lengths = length * (1 + city.vary * (2 * noise.uniform(hashes, 0) - 1))
        lengths = np.where(rotated, 0.65 * depth, lengths)
        # Leave a side street after every third building, and some slack for the field's curvature.
        slots = np.arange(_BUILDINGS_PER_ROW)[:, None]
        spaces = np.where(slots % 3, 1.2 * city.gap + 0.15, max(city.street, 1.2 * city.gap))
        ends = np.cumsum(lengths + spaces, axis=0) - spaces[0] / 2
        directions = tangent_field(attractors, starts) * np.resize([1, -1], len(starts))[:, None]
        centres = self._trace_streamlines(starts, directions, np.diff(ends - lengths / 2, axis=0, prepend=0))
        half_sizes = np.stack([lengths, depth * np.where(rotated, 1, 1 - 0.15 * noise.uniform(hashes, 2))], -1) / 2
        return self._make_footprints(centres.reshape(-1, 2), half_sizes.reshape(-1, 2), rotated.ravel())

    def _half_size_candidates(self, rows: FloatArray) -> FloatArray:
        """Return a smaller footprint at each end of each long one, to try where the whole does not fit."""
        rows = rows[rows[:, HALF_SIZE][:, 0] > 0.55 * self._city.size[1]]
        offsets = rows[:, DIRECTION] * (rows[:, HALF_SIZE][:, :1] * 0.4)
        centres = np.vstack([rows[:, CENTRE] + offsets, rows[:, CENTRE] - offsets])
        half_sizes = np.tile(rows[:, HALF_SIZE] * (0.55, 0.85), (2, 1))
        return self._make_footprints(centres, half_sizes, np.zeros(len(centres), bool))

    def _filler_candidates(self, site: FloatArray, seed: int) -> FloatArray:
        """Return randomly placed footprints of decreasing size, to fill the wedges that the rows leave."""
        hashes = noise.hash_cells(np.arange(_FILLER_COUNT), -1, seed)
        centres = (
            site
            + (np.column_stack([noise.uniform(hashes, 0), noise.uniform(hashes, 1)]) - 0.5) * 1.3 * self._district_size
        )
        half_sizes = np.linspace(0.5, 0.3, _FILLER_COUNT)[:, None] * self._city.size
        rotated = noise.uniform(hashes, 2) < 0.5
        return self._make_footprints(centres, np.where(rotated[:, None], half_sizes[:, ::-1], half_sizes), rotated)

    def _make_footprints(self, centres: FloatArray, half_sizes: FloatArray, rotated: BoolArray) -> FloatArray:
        """Return footprints aligned with the field. `half_sizes` are measured along the field and across it."""
        rows = np.zeros((len(centres), footprints.COLUMN_COUNT))
        directions = tangent_field(self._terrain.attractors, centres)
        rows[:, CENTRE], rows[:, DIRECTION] = centres, np.where(rotated[:, None], perpendicular(directions), directions)
        rows[:, HALF_SIZE] = np.where(rotated[:, None], half_sizes[:, ::-1], half_sizes)
        return rows

    def _is_inside_district(self, candidates: FloatArray, site: FloatArray, other_sites: FloatArray) -> BoolArray:
        """Return whether each footprint is clear of its district's borders and, on a platformer, of the play strip."""
        distances = np.linalg.norm(other_sites - site, axis=1)
        normals = ((other_sites - site) / distances[:, None]).T
        extents = (
            np.abs(candidates[:, DIRECTION] @ normals) * candidates[:, HALF_SIZE][:, :1]
            + np.abs(perpendicular(candidates[:, DIRECTION]) @ normals) * candidates[:, HALF_SIZE][:, 1:]
        )
        clearance = distances / 2 - (candidates[:, CENTRE] - site) @ normals - extents
        inside = clearance.min(1) >= max(_LANE_FRACTION * self._city.street, self._city.gap) / 2
        if not self._on_floor:
            corners = footprints.corners(candidates)
            inside &= (corners[..., 1].min(1) >= _SETBACK) & (corners[..., 1].max(1) <= self._terrain.ground.depth)
        return np.asarray(inside)

    def _assign_heights(self, buildings: FloatArray, seed: int) -> FloatArray:
        """Give each building its heights, and drop those that are in the sea or that the density rejects."""
        city, hashes = self._city, noise.hash_cells(np.arange(len(buildings)), -2, seed)
        points = np.concatenate([buildings[:, None, CENTRE], footprints.corners(buildings)], axis=1)
        sampler = sampler_at(self._terrain, self._on_floor, points[..., 0], points[..., 1])
        ground = ground_heights(sampler)
        heights = sampler.scalar(city.height)[:, 0] * (1 + city.vary * (2 * noise.uniform(hashes, 0) - 1))
        buildings[:, BASE], buildings[:, VARIATION] = ground.min(1), noise.uniform(hashes, 1)
        buildings[:, TOP] = ground.max(1) + heights.clip(_MIN_HEIGHT, _MAX_HEIGHT)
        kept = noise.uniform(hashes, 2) < sampler.scalar(city.density)[:, 0]
        return np.asarray(buildings[kept & (ground.min(1) >= 0)])


def _select_greedily(overlaps: BoolArray) -> list[int]:
    """Return the indices, in order, of the footprints that overlap none selected before them."""
    free, taken = np.ones(len(overlaps), bool), []
    for index in range(len(overlaps)):
        if free[index]:
            taken.append(index)
            free &= ~overlaps[index]
    return taken
