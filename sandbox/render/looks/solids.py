"""The two ways that shapes are made: pushed out from an outline, or turned on a lathe."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from sandbox.level.layout import rings
from sandbox.render.faces import OWN, Faces, joined, mix, together
from sandbox.state import Floats, Point


def light_edge(base: Floats) -> Floats:
    return mix(base, "#fffbe8", 0.38)


def prism(
    shape: Any,
    depth: float,
    paint: Floats = OWN,
    *,
    bevel: float = 0,
    pattern: float = 0,
    edge: Floats | None = None,
    period: float = 0,
) -> Faces:
    """A Shapely shape made `depth` thick about z = 0, with a chamfer in the paint `edge` round both ends.

    With a `period`, its ends are triangulated only up to the seam, so that both sides of that have the same corners.
    """
    edge = light_edge(paint) if edge is None else edge
    parts = []
    for polygon in shapely.get_parts(shape):
        if outlines := rings(polygon):
            parts.append(_prism(outlines, depth / 2, paint, edge, min(bevel, depth / 4), pattern, period))
    return together(parts)


def _prism(
    outlines: list[Floats], half: float, paint: Floats, edge: Floats, bevel: float, pattern: float, period: float
) -> Faces:
    insets, bevel = _inset(outlines, bevel)
    end = shapely.Polygon(insets[0], insets[1:])
    if period:
        end = shapely.intersection(end, shapely.box(-period / 2, end.bounds[1] - 1, period / 2, end.bounds[3] + 1))
    flat = shapely.get_coordinates(shapely.constrained_delaunay_triangles(end)).reshape(-1, 4, 2)[:, :3]
    outer, inner = (np.concatenate([_edges(ring) for ring in each]) for each in (outlines, insets))
    outward = _at_depth(np.concatenate([_outward(ring) for ring in outlines]), 0)[:, None]
    parts = [Faces.of(_band(outer, bevel - half, outer, half - bevel), outward, paint, pattern)]
    for side in (-1, 1):
        parts.append(Faces.of(_at_depth(flat, side * half), (0, 0, side), paint, pattern))
        if bevel:
            chamfer = _band(outer, side * (half - bevel), inner, side * half)
            parts.append(Faces.of(chamfer, outward + np.array([0, 0, side]), edge))
    return joined(*parts)


def _inset(outlines: list[Floats], bevel: float) -> tuple[list[Floats], float]:
    """The outlines moved inward, by less than `bevel` if the shape is too thin for that."""
    for distance in (bevel, bevel / 3) if bevel else ():
        insets = [ring - distance * _mitres(ring) for ring in outlines]
        unturned = all((_outward(a) * _outward(b)).sum(1).min() > 0 for a, b in zip(outlines, insets, strict=True))
        if unturned and shapely.Polygon(insets[0], insets[1:]).is_valid:
            return insets, distance
    return outlines, 0.0


def _edges(ring: Floats) -> Floats:
    return np.stack([ring, np.concatenate([ring[1:], ring[:1]])], axis=1)


def _outward(ring: Floats) -> Floats:
    along = np.diff(ring, axis=0, append=ring[:1])
    return np.asarray(along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-12)[:, None])


def _mitres(ring: Floats) -> Floats:
    after = _outward(ring)
    before = np.concatenate([after[-1:], after[:-1]])
    return np.asarray((before + after) / np.maximum(1 + (before * after).sum(1, keepdims=True), 0.02))


def _at_depth(points: Floats, z: float) -> Floats:
    return np.concatenate([points, np.full((*points.shape[:-1], 1), z)], axis=-1)


def _band(near: Floats, near_z: float, far: Floats, far_z: float) -> Floats:
    return np.concatenate([_at_depth(near, near_z), _at_depth(far[:, ::-1], far_z)], axis=1)


def box(size: Sequence[float], at: ArrayLike = 0, paint: Floats = OWN, bevel: float = 0) -> Faces:
    width, height, depth = size
    return prism(shapely.box(-width / 2, -height / 2, width / 2, height / 2), depth, paint, bevel=bevel).placed(at)


def lathe(
    profile: Sequence[Point] | Floats, sides: int, paint: ArrayLike = OWN, *, smooth: bool = True, glow: float = 0
) -> Faces:
    """(radius, y) points from the bottom up, turned about y. `paint` broadcasts over (bands, sides)."""
    points = np.array(profile, np.float64)
    turns = (np.arange(sides + 1) % sides + 0.5) * math.tau / sides
    outward = _outward(points)[:-1]
    if smooth:
        at_points = np.vstack([outward[0], outward[:-1] + outward[1:], outward[-1]])
        at_points[points[:, 0] < 1e-9, 0] = 0
        normals: Floats = _quads(_turned(at_points / np.hypot(*at_points.T)[:, None], turns))
    else:
        normals = _turned(outward, turns[:-1] + math.pi / sides).reshape(-1, 1, 3)
    paints = np.broadcast_to(paint, (len(points) - 1, sides, 4)).reshape(-1, 1, 4)
    return Faces.of(_quads(_turned(points, turns)), normals, paints, glow=glow)


def _turned(points: Floats, turns: Floats) -> Floats:
    radius, y = points[:, :1], points[:, 1:]
    return np.stack([radius * np.cos(turns), y + 0 * turns, radius * np.sin(turns)], axis=-1)


def _quads(grid: Floats) -> Floats:
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2).reshape(-1, 4, 3)


def blob(sides: int, bands: int, paint: ArrayLike = OWN, *, boxy: float = 1, **options: Any) -> Faces:
    """A ball 1 m across; with `boxy` below 1, a rounded drum."""
    turns = np.linspace(-math.pi / 2, math.pi / 2, bands + 1)
    radii = np.round(np.cos(turns), 12) ** boxy
    heights = np.sign(turns) * np.abs(np.sin(turns)) ** boxy
    return lathe(np.column_stack([radii, heights]) / 2, sides, paint, **options)


def dome(sides: int, bands: int, paint: ArrayLike = OWN, **options: Any) -> Faces:
    """Fills a cube of 1 m, with its open base at the bottom."""
    turns = np.linspace(0, math.pi / 2, bands + 1)
    return lathe(np.column_stack([np.round(np.cos(turns), 12) / 2, np.sin(turns) - 0.5]), sides, paint, **options)
