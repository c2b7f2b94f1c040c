"""The regular tiling {p, q} of the plane y = 0, in a curved space whose radius is 1."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from sandbox.level.geometry.curved_space import ORIGIN, CurvedSpace, plane_rotation
from sandbox.level.params.builtin import TilingParams
from sandbox.util.types import FloatArray, IntArray

_MAX_TILES = 2500


class TilingPatch(NamedTuple):
    isometries: FloatArray  # each takes the central tile to another
    steps: IntArray  # edges crossed to get there


@dataclass(frozen=True)
class Tiling:
    """q regular p-gons at each corner. The central one has the middle of an edge on the x axis."""

    p: int
    q: int

    @classmethod
    def from_params(cls, params: TilingParams, sign: int) -> Tiling:
        """What the parameters ask for; or, if that does not fit, {5, 3} or {5, 4}."""
        fitting = [q for q in range(3, 99) if cls(params.p, q).sign == sign and params.q in (0, q)]
        return cls(params.p, fitting[0]) if fitting else cls(5, 3 if sign > 0 else 4)

    @property
    def sign(self) -> int:
        """Of the curvature that it needs."""
        return int(np.sign(4 - (self.p - 2) * (self.q - 2)))

    @cached_property
    def space(self) -> CurvedSpace:
        return CurvedSpace(self.sign, 1.0)

    @cached_property
    def inradius(self) -> float:
        """From a tile's centre."""
        return self._arc_cos(math.cos(math.pi / self.q) / math.sin(math.pi / self.p))

    @cached_property
    def circumradius(self) -> float:
        return self._arc_cos(1 / (math.tan(math.pi / self.p) * math.tan(math.pi / self.q)))

    @cached_property
    def period(self) -> float:
        """A distance along x after which it repeats, colours and all."""
        half_edge = self._arc_cos(math.cos(math.pi / self.p) / math.sin(math.pi / self.q))
        return 4 * (self.inradius + self.p % 2 * (self.circumradius + self.q % 2 * half_edge))

    @cached_property
    def edge_rotations(self) -> FloatArray:
        """Each takes the central tile's first edge to another."""
        return np.array([plane_rotation(0, 2, edge * math.tau / self.p) for edge in range(self.p)])

    @cached_property
    def neighbour_isometries(self) -> FloatArray:
        """For each edge, the motion that takes the central tile to its neighbour there."""
        return np.asarray(
            self.edge_rotations @ self.space.translation((2 * self.inradius, 0, 0)) @ plane_rotation(0, 2, math.pi)
        )

    def point(self, distance: float, turn: float) -> FloatArray:
        """So far from the centre, and so many edges round."""
        return np.asarray(
            plane_rotation(0, 2, turn * math.tau / self.p) @ self.space.translation((distance, 0, 0)) @ ORIGIN
        )

    def edge_crossed(self, point: FloatArray) -> int | None:
        """The edge of the central tile that a point is furthest beyond, if any."""
        x, _, z, w = point.tolist()
        edge = round(math.atan2(z, x) * self.p / math.tau) % self.p
        along = x * math.cos(edge * math.tau / self.p) + z * math.sin(edge * math.tau / self.p)
        beyond = along * self.space.cos(self.inradius) - w * self.space.sin(self.inradius)
        return edge if beyond > 1e-9 else None

    def patch(self, reach: float) -> TilingPatch:
        """Those whose centres are within `reach`, in order of steps."""
        return _build_patch(self, reach)

    def _arc_cos(self, value: float) -> float:
        return math.acos(value) if self.sign > 0 else math.acosh(value)


@lru_cache(maxsize=8)
def _build_patch(tiling: Tiling, reach: float) -> TilingPatch:
    space, rings = tiling.space, [np.eye(4)[None]]
    while len(rings[-1]) and sum(map(len, rings)) < _MAX_TILES:
        found = (rings[-1][:, None] @ tiling.neighbour_isometries).reshape(-1, 4, 4)
        found = found[space.distance(found[..., 3]) <= reach]
        known = np.concatenate([*rings[-2:], found])[..., 3]
        cosines = found[..., 3] * space.metric @ known.T
        firsts = (np.abs(cosines - 1) < 1e-3).argmax(1)  # every centre is the same as itself, if as no earlier one
        rings.append(found[firsts == np.arange(len(found)) + len(known) - len(found)])
    return TilingPatch(np.concatenate(rings), np.repeat(np.arange(len(rings)), [len(ring) for ring in rings]))


def tiling_error(params: TilingParams, sign: int) -> str:
    """Why the parameters give no tiling of the space, and which would; empty if they give one."""
    chosen, (p, q) = Tiling.from_params(params, sign), (params.p, params.q)
    if chosen.p == p and q in (0, chosen.q):
        return ""
    kinds = {1: "the sphere", 0: "the flat plane", -1: "hyperbolic space"}
    cause = f"{{{p}, {q}}} tiles {kinds[Tiling(p, q).sign]}, not {kinds[sign]}"
    if q < 3:
        cause = f"{q} tiles cannot make a corner" if q else f"no tiling of {kinds[sign]} has {p} sides to a tile"
    if sign > 0:
        return f"{cause}; tiling.p and tiling.q can be {{3, 3}}, {{4, 3}}, {{5, 3}}, {{3, 4}} or {{3, 5}}"
    least_q = next(each for each in range(3, 9) if Tiling(p, each).sign < 0)
    return f"{cause}; that needs (p − 2)(q − 2) > 4, so with tiling.p = {p}, tiling.q can be {least_q} or more"
