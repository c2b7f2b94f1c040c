"""Regular {p, q} tilings of the plane y = 0, in a curved space of unit radius."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from sandbox.level.geometry.curved_space import ORIGIN, CurvedSpace, plane_rotation
from sandbox.util.types import FloatArray, IntArray

_MAX_TILES = 2500


class SchlafliSymbol(Protocol):
    """A requested {p, q}, such as the `tiling` parameters. A q of 0 asks for the smallest that fits."""

    @property
    def p(self) -> int: ...
    @property
    def q(self) -> int: ...


class TilingPatch(NamedTuple):
    """The tiles around the central one, in breadth-first order."""

    isometries: FloatArray  # each takes the central tile to another
    steps: IntArray  # the number of edges crossed to reach each


@dataclass(frozen=True)
class Tiling:
    """A tiling with q regular p-gons at each vertex. The x axis passes through an edge midpoint of the central tile."""

    p: int
    q: int

    @classmethod
    def from_params(cls, params: SchlafliSymbol, sign: int) -> Tiling:
        """Return the requested tiling if it fits a space of this sign, or else {5, 3} or {5, 4}."""
        fitting = [q for q in range(3, 99) if cls(params.p, q).sign == sign and params.q in (0, q)]
        return cls(params.p, fitting[0]) if fitting else cls(5, 3 if sign > 0 else 4)

    @property
    def sign(self) -> int:
        """The sign of the curvature that the tiling needs."""
        return int(np.sign(4 - (self.p - 2) * (self.q - 2)))

    @cached_property
    def space(self) -> CurvedSpace:
        return CurvedSpace(self.sign, 1.0)

    @cached_property
    def inradius(self) -> float:
        """The distance from a tile's centre to the midpoint of an edge."""
        return self._arc_cos(math.cos(math.pi / self.q) / math.sin(math.pi / self.p))

    @cached_property
    def circumradius(self) -> float:
        """The distance from a tile's centre to a vertex."""
        return self._arc_cos(1 / (math.tan(math.pi / self.p) * math.tan(math.pi / self.q)))

    @cached_property
    def period(self) -> float:
        """A distance along x after which the tiling repeats, colours included."""
        half_edge = self._arc_cos(math.cos(math.pi / self.p) / math.sin(math.pi / self.q))
        return 4 * (self.inradius + self.p % 2 * (self.circumradius + self.q % 2 * half_edge))

    @cached_property
    def edge_rotations(self) -> FloatArray:
        """For each edge of the central tile, the rotation that takes the first edge to it."""
        return np.array([plane_rotation(0, 2, edge * math.tau / self.p) for edge in range(self.p)])

    @cached_property
    def neighbour_isometries(self) -> FloatArray:
        """For each edge, the isometry that takes the central tile to its neighbour across that edge."""
        return np.asarray(
            self.edge_rotations @ self.space.translation((2 * self.inradius, 0, 0)) @ plane_rotation(0, 2, math.pi)
        )

    def point(self, distance: float, direction: float) -> FloatArray:
        """Return the point at `distance` from the centre, in a direction measured in edges (p to a full turn)."""
        return np.asarray(
            plane_rotation(0, 2, direction * math.tau / self.p) @ self.space.translation((distance, 0, 0)) @ ORIGIN
        )

    def edge_crossed(self, point: FloatArray) -> int | None:
        """Return the edge of the central tile that a point is furthest beyond, or None if it is inside."""
        x, _, z, w = point.tolist()
        edge = round(math.atan2(z, x) * self.p / math.tau) % self.p
        along = x * math.cos(edge * math.tau / self.p) + z * math.sin(edge * math.tau / self.p)
        beyond = along * self.space.cos(self.inradius) - w * self.space.sin(self.inradius)
        return edge if beyond > 1e-9 else None

    def patch(self, max_distance: float) -> TilingPatch:
        """Return the tiles whose centres are within `max_distance` of the origin."""
        return _build_patch(self, max_distance)

    def _arc_cos(self, value: float) -> float:
        return math.acos(value) if self.sign > 0 else math.acosh(value)


@lru_cache(maxsize=8)
def _build_patch(tiling: Tiling, max_distance: float) -> TilingPatch:
    space, rings = tiling.space, [np.eye(4)[None]]
    while len(rings[-1]) and sum(map(len, rings)) < _MAX_TILES:
        candidates = (rings[-1][:, None] @ tiling.neighbour_isometries).reshape(-1, 4, 4)
        candidates = candidates[space.distance(candidates[..., 3]) <= max_distance]
        known = np.concatenate([*rings[-2:], candidates])[..., 3]
        cosines = candidates[..., 3] * space.metric @ known.T
        # Drop duplicates: a new centre matches itself and no earlier one.
        first_matches = (np.abs(cosines - 1) < 1e-3).argmax(1)
        rings.append(candidates[first_matches == np.arange(len(candidates)) + len(known) - len(candidates)])
    return TilingPatch(np.concatenate(rings), np.repeat(np.arange(len(rings)), [len(ring) for ring in rings]))


def tiling_error(params: SchlafliSymbol, sign: int) -> str:
    """Explain why the parameters do not tile a space of this sign, and which would. Return "" if they do."""
    chosen, (p, q) = Tiling.from_params(params, sign), (params.p, params.q)
    if chosen.p == p and q in (0, chosen.q):
        return ""
    space_names = {1: "the sphere", 0: "the flat plane", -1: "hyperbolic space"}
    cause = f"{{{p}, {q}}} tiles {space_names[Tiling(p, q).sign]}, not {space_names[sign]}"
    if q < 3:
        cause = f"{q} tiles cannot make a corner" if q else f"no tiling of {space_names[sign]} has {p} sides to a tile"
    if sign > 0:
        return f"{cause}; tiling.p and tiling.q can be {{3, 3}}, {{4, 3}}, {{5, 3}}, {{3, 4}} or {{3, 5}}"
    min_q = next(each for each in range(3, 9) if Tiling(p, each).sign < 0)
    return f"{cause}; that needs (p − 2)(q − 2) > 4, so with tiling.p = {p}, tiling.q can be {min_q} or more"
