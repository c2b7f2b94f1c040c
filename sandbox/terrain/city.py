"""Packs buildings along and across a tangent field.

The plane is divided into Voronoi districts with streets between them. Each is packed alone, so none needs another.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence

import numpy as np

from sandbox.level.terrain import Attractor, City, Terrain
from sandbox.state import Cell, Flags, Floats
from sandbox.terrain import noise, plots
from sandbox.terrain.plots import AT, BASE, HALF, LUCK, TOP, WAY, leftward
from sandbox.terrain.relief import PATH, heights_of, sample_at

_JITTER = 0.5  # of a district
_ROWS, _PLACES = 7, 7  # either side of a district's middle: rows, and buildings in each
_ACROSS = 0.2  # the share of buildings that turn their ends to the street
_TRIES = 500  # at filling the gaps
_LANE = 0.55  # of a street, which is left round those, and round a district
_SET_BACK = PATH + 2.5  # m; a platformer's buildings stay behind this
_LOWEST, _TALLEST = 2.0, 300.0  # m


def field(attractors: Sequence[Attractor], points: Floats) -> Floats:
    """The direction at each (x, z). Doubled angles are averaged, since a line has no front or back."""
    if not attractors:
        return np.broadcast_to(np.array([1.0, 0.0]), points.shape)
    doubled = np.radians([2 * each.angle for each in attractors])
    weights = 1 / (np.square(points[..., None, :] - [each.at for each in attractors]).sum(-1) + 1e-9)
    angles = np.arctan2((weights * np.sin(doubled)).sum(-1), (weights * np.cos(doubled)).sum(-1)) / 2
    return np.stack([np.cos(angles), np.sin(angles)], -1)


class Districts:
    def __init__(self, terrain: Terrain, city: City, on_floor: bool) -> None:
        self._terrain, self._city, self._on_floor = terrain, city, on_floor
        self._seed = noise.seed_of(terrain.ground.seed, "city", city.seed)
        self._side = 7.5 * max(city.size[0] + city.gap, city.size[1] + city.street / 2)  # m

    def touching(self, low: Floats, high: Floats) -> list[Cell]:
        """Those that may reach into a rectangle."""
        first, last = np.floor(np.array([low, high]) / self._side + np.array([[-0.4], [0.4]])).astype(np.int64).tolist()
        return [(column, row) for column in range(first[0], last[0] + 1) for row in range(first[1], last[1] + 1)]

    def packing(self, cell: Cell) -> Generator[None, None, Floats]:
        """Returns a district's buildings. It yields wherever it can wait for a later frame."""
        city, middle = self._city, (np.array(cell) + 0.5) * self._side
        across, along, _ = noise.sites(np.array(cell[0] + 0.5), np.array(cell[1] + 0.5), self._seed, _JITTER, 2)
        sites = middle + np.column_stack([across, along]) * self._side
        site, others = sites[len(sites) // 2], np.delete(sites, len(sites) // 2, axis=0)
        seed, built = noise.seed_of(self._seed, cell), np.zeros((0, plots.COLUMNS))
        in_rows, lane = self._in_rows(site, seed), max(city.gap, _LANE * city.street)
        yield
        for found, gap in ((in_rows, city.gap), (self._halved(in_rows), city.gap), (self._fillers(site, seed), lane)):
            found = found[self._inside(found, site, others)]
            found = found[~plots.clashes(found, built, gap).any(1)]
            built = np.vstack([built, found[_first_come(plots.clashes(found, found, gap))]])
            yield
        return self._raised(built, seed)

    def _traced(self, starts: Floats, ways: Floats, steps: Floats, *, across: bool = False) -> Floats:
        """The point after each step along the field, or across it, as (steps, starts, 2)."""
        points = [starts]
        for step in steps[..., None]:
            ahead = field(self._terrain.attractors, points[-1] + ways * step / 2)
            ahead = leftward(ahead) if across else ahead
            ways = ahead * np.where((ahead * ways).sum(-1, keepdims=True) < 0, -1, 1)
            points.append(points[-1] + ways * step)
        return np.array(points[1:])

    def _in_rows(self, site: Floats, seed: int) -> Floats:
        """Rows follow the field, back to back in pairs, with a street between pairs. The nearest come first."""
        city, attractors, (length, depth) = self._city, self._terrain.attractors, self._city.size
        rungs = np.array(
            [depth + (1.5 * city.gap if row % 2 else max(city.street, 1.5 * city.gap)) for row in range(_ROWS)]
        )
        rungs[0] /= 2
        sideways = leftward(field(attractors, site)) * np.array([[1], [-1]])
        starts = np.repeat(
            self._traced(np.array([site, site]), sideways, rungs[:, None], across=True).reshape(-1, 2), 2, 0
        )
        hashes = noise.hashed(np.arange(_PLACES)[:, None], np.arange(len(starts)), seed)
        turned = noise.chance(hashes, 1) < _ACROSS
        lengths = length * (1 + city.vary * (2 * noise.chance(hashes, 0) - 1))
        lengths = np.where(turned, 0.65 * depth, lengths)
        # A side street after every third, and a little to spare for the field's curve.
        spaces = np.where(np.arange(_PLACES) % 3, 1.2 * city.gap + 0.15, max(city.street, 1.2 * city.gap))[:, None]
        ends = np.cumsum(lengths + spaces, axis=0) - spaces[0] / 2
        ways = field(attractors, starts) * np.resize([1, -1], len(starts))[:, None]
        centres = self._traced(starts, ways, np.diff(ends - lengths / 2, axis=0, prepend=0))
        halves = np.stack([lengths, depth * np.where(turned, 1, 1 - 0.15 * noise.chance(hashes, 2))], -1) / 2
        return self._plots(centres.reshape(-1, 2), halves.reshape(-1, 2), turned.ravel())

    def _halved(self, rows: Floats) -> Floats:
        """Where a building does not fit, either end of it may."""
        rows = rows[rows[:, HALF][:, 0] > 0.55 * self._city.size[1]]
        ends = rows[:, WAY] * (rows[:, HALF][:, :1] * 0.4)
        centres = np.vstack([rows[:, AT] + ends, rows[:, AT] - ends])
        halves = np.tile(rows[:, HALF] * (0.55, 0.85), (2, 1))
        return self._plots(centres, halves, np.zeros(len(centres), bool))

    def _fillers(self, site: Floats, seed: int) -> Floats:
        """Ever smaller ones, for the wedges that rows leave."""
        hashes = noise.hashed(np.arange(_TRIES), -1, seed)
        centres = site + (np.column_stack([noise.chance(hashes, 0), noise.chance(hashes, 1)]) - 0.5) * 1.3 * self._side
        halves = np.linspace(0.5, 0.3, _TRIES)[:, None] * self._city.size
        turned = noise.chance(hashes, 2) < 0.5
        return self._plots(centres, np.where(turned[:, None], halves[:, ::-1], halves), turned)

    def _plots(self, centres: Floats, halves: Floats, turned: Flags) -> Floats:
        """`halves` is along the field and across it."""
        found, ways = np.zeros((len(centres), plots.COLUMNS)), field(self._terrain.attractors, centres)
        found[:, AT], found[:, WAY] = centres, np.where(turned[:, None], leftward(ways), ways)
        found[:, HALF] = np.where(turned[:, None], halves[:, ::-1], halves)
        return found

    def _inside(self, found: Floats, site: Floats, others: Floats) -> Flags:
        distances = np.linalg.norm(others - site, axis=1)
        ways = ((others - site) / distances[:, None]).T
        reaches = (
            np.abs(found[:, WAY] @ ways) * found[:, HALF][:, :1]
            + np.abs(leftward(found[:, WAY]) @ ways) * found[:, HALF][:, 1:]
        )
        room = distances / 2 - (found[:, AT] - site) @ ways - reaches
        inside = room.min(1) >= max(_LANE * self._city.street, self._city.gap) / 2
        if not self._on_floor:
            corners = plots.corners(found)
            inside &= (corners[..., 1].min(1) >= _SET_BACK) & (corners[..., 1].max(1) <= self._terrain.ground.depth)
        return np.asarray(inside)

    def _raised(self, found: Floats, seed: int) -> Floats:
        """Those that the density keeps and that are out of the sea, each with its height."""
        city, hashes = self._city, noise.hashed(np.arange(len(found)), -2, seed)
        points = np.concatenate([found[:, None, AT], plots.corners(found)], axis=1)
        sample = sample_at(self._terrain, self._on_floor, points[..., 0], points[..., 1])
        ground = heights_of(sample)
        heights = sample.number(city.height)[:, 0] * (1 + city.vary * (2 * noise.chance(hashes, 0) - 1))
        found[:, BASE], found[:, LUCK] = ground.min(1), noise.chance(hashes, 1)
        found[:, TOP] = ground.max(1) + heights.clip(_LOWEST, _TALLEST)
        wanted = noise.chance(hashes, 2) < sample.number(city.density)[:, 0]
        return np.asarray(found[wanted & (ground.min(1) >= 0)])


def _first_come(clashes: Flags) -> list[int]:
    free, taken = np.ones(len(clashes), bool), []
    for index in range(len(clashes)):
        if free[index]:
            taken.append(index)
            free &= ~clashes[index]
    return taken
