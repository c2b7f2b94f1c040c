"""Surfaces of revolution (lathe, sphere and dome) and lofts."""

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
    """Revolve a profile of (radius, y) points, listed bottom up, about y. `color` broadcasts over (bands, sides)."""
    points = np.array(profile, np.float64)
    angles = (np.arange(sides + 1) % sides + 0.5) * math.tau / sides
    tangents = np.diff(points, axis=0)
    outward = tangents[:, ::-1] * (1, -1) / np.hypot(*tangents.T)[:, None]
    if smooth:
        point_normals = np.vstack([outward[0], outward[:-1] + outward[1:], outward[-1]])
        point_normals[points[:, 0] < 1e-9, 0] = 0
        normals: FloatArray = _quads(_revolve(point_normals / np.hypot(*point_normals.T)[:, None], angles))
    else:
        normals = _revolve(outward, angles[:-1] + math.pi / sides).reshape(-1, 1, 3)
    colors = np.broadcast_to(color, (len(points) - 1, sides, 4)).reshape(-1, 1, 4)
    return Faces.from_corners(_quads(_revolve(points, angles)), normals, colors, glow=glow)


def loft(rings: FloatArray, colors: ArrayLike) -> Faces:
    """Join (rings, corners, 3) outlines with flat-shaded quads.

    Each ring winds from x towards z. A quad faces outward where the rings rise.
    """
    corners = _quads(np.concatenate([rings, rings[:, :1]], axis=1))
    normals = np.cross(corners[:, 3] - corners[:, 1], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return Faces.from_corners(corners, normals[:, None], np.repeat(colors, rings.shape[1], axis=0)[:, None])


def _revolve(points: FloatArray, angles: FloatArray) -> FloatArray:
    radius, y = points[:, :1], points[:, 1:]
    return np.stack([radius * np.cos(angles), y + 0 * angles, radius * np.sin(angles)], axis=-1)


def _quads(grid: FloatArray) -> FloatArray:
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2).reshape(-1, 4, 3)


def sphere(sides: int, bands: int, color: ArrayLike = OBJECT_COLOR, *, exponent: float = 1, **options: Any) -> Faces:
    """Make a sphere 1 m across. An `exponent` below 1 squares its profile off into a rounded cylinder."""
    angles = np.linspace(-math.pi / 2, math.pi / 2, bands + 1)
    radii = np.round(np.cos(angles), 12) ** exponent
    heights = np.sign(angles) * np.abs(np.sin(angles)) ** exponent
    return lathe(np.column_stack([radii, heights]) / 2, sides, color, **options)


def dome(sides: int, bands: int, color: ArrayLike = OBJECT_COLOR, **options: Any) -> Faces:
    """Make a dome that fills a 1 m cube, open at the bottom."""
    angles = np.linspace(0, math.pi / 2, bands + 1)
    return lathe(np.column_stack([np.round(np.cos(angles), 12) / 2, np.sin(angles) - 0.5]), sides, color, **options)
