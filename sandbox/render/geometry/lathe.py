"""Shapes turned on a lathe."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.render.geometry.faces import OBJECT_COLOR, Faces
from sandbox.util.types import FloatArray, Point


def lathe(
    profile: Sequence[Point] | FloatArray,
    sides: int,
    color: ArrayLike = OBJECT_COLOR,
    *,
    smooth: bool = True,
    glow: float = 0,
) -> Faces:
    """(radius, y) points from the bottom up, turned about y. `paint` broadcasts over (bands, sides)."""
    points = np.array(profile, np.float64)
    turns = (np.arange(sides + 1) % sides + 0.5) * math.tau / sides
    along = np.diff(points, axis=0)
    outward = along[:, ::-1] * (1, -1) / np.hypot(*along.T)[:, None]
    if smooth:
        at_points = np.vstack([outward[0], outward[:-1] + outward[1:], outward[-1]])
        at_points[points[:, 0] < 1e-9, 0] = 0
        normals: FloatArray = _quads(_revolve(at_points / np.hypot(*at_points.T)[:, None], turns))
    else:
        normals = _revolve(outward, turns[:-1] + math.pi / sides).reshape(-1, 1, 3)
    paints = np.broadcast_to(color, (len(points) - 1, sides, 4)).reshape(-1, 1, 4)
    return Faces.from_corners(_quads(_revolve(points, turns)), normals, paints, glow=glow)


def loft(rings: FloatArray, paints: ArrayLike) -> Faces:
    """Flat faces between (rings, corners, 3) outlines that run from x towards z; outward where they rise."""
    corners = _quads(np.concatenate([rings, rings[:, :1]], axis=1))
    normals = np.cross(corners[:, 3] - corners[:, 1], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return Faces.from_corners(corners, normals[:, None], np.repeat(paints, rings.shape[1], axis=0)[:, None])


def _revolve(points: FloatArray, turns: FloatArray) -> FloatArray:
    radius, y = points[:, :1], points[:, 1:]
    return np.stack([radius * np.cos(turns), y + 0 * turns, radius * np.sin(turns)], axis=-1)


def _quads(grid: FloatArray) -> FloatArray:
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2).reshape(-1, 4, 3)


def sphere(sides: int, bands: int, color: ArrayLike = OBJECT_COLOR, *, exponent: float = 1, **options: Any) -> Faces:
    """A ball 1 m across; with `boxy` below 1, a rounded drum."""
    turns = np.linspace(-math.pi / 2, math.pi / 2, bands + 1)
    radii = np.round(np.cos(turns), 12) ** exponent
    heights = np.sign(turns) * np.abs(np.sin(turns)) ** exponent
    return lathe(np.column_stack([radii, heights]) / 2, sides, color, **options)


def dome(sides: int, bands: int, color: ArrayLike = OBJECT_COLOR, **options: Any) -> Faces:
    """Fills a cube of 1 m, with its open base at the bottom."""
    turns = np.linspace(0, math.pi / 2, bands + 1)
    return lathe(np.column_stack([np.round(np.cos(turns), 12) / 2, np.sin(turns) - 0.5]), sides, color, **options)
