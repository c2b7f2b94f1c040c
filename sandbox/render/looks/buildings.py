"""A city's buildings: walls with windows, a roof, and a pavement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sandbox.render.faces import Faces, rgb, together
from sandbox.state import Floats
from sandbox.terrain import plots
from sandbox.terrain.plots import BASE, HALF, LUCK, TOP

WINDOWS = "windows"  # the material
PAVEMENT_WIDTH = 0.6  # m

_BAY, _STOREY = 1.35, 1.6  # m
_ROOFS = np.array([rgb(color) for color in ("#d9604c", "#e58a52", "#5d8fa8", "#c9544f", "#6f7f9c")])
_PAVEMENT = rgb("#ece6d8")
_GABLED_BELOW, _EAVES = 6.0, 0.18  # m
_SLOPE = 0.62
_BARE = 1.0  # the pattern's strength at which no window shows
_FOOTING, _KERB = 0.3, 0.06  # m
_NEXT, _LAST = [1, 2, 3, 0], [3, 0, 1, 2]  # corners


def buildings(rows: Floats, colors: Sequence[str]) -> Faces:
    """The roofs come first and the pavements last, since what is hidden by then is not shaded."""
    luck, heights = rows[:, LUCK], rows[:, TOP] - rows[:, BASE]
    walls = np.array([rgb(color) for color in colors])[(luck * len(colors)).astype(np.int64)]
    roofs, gabled = _ROOFS[(luck * 97 % 1 * len(_ROOFS)).astype(np.int64)], heights < _GABLED_BELOW
    foot, eaves = _ring(rows, rows[:, BASE] - _FOOTING), _ring(rows, rows[:, TOP])
    sizes = np.ptp(_ring(rows, rows[:, TOP], _EAVES), axis=1)
    sizes[:, 1] = np.maximum(heights + _FOOTING, (rows[:, HALF][:, 1] + _EAVES) * _SLOPE)
    parts = [
        *((faces, sizes[gabled]) for faces in _gables(rows[gabled], walls[gabled], roofs[gabled])),
        *((faces, sizes[~gabled]) for faces in _flat_roofs(rows[~gabled], walls[~gabled], roofs[~gabled])),
        (_sides(foot, eaves, walls, _windows(rows, heights)), sizes),
        _pavements(rows),
    ]
    return together(_of_sizes(*part) for part in parts)


def _of_sizes(faces: Faces, sizes: Floats) -> Faces:
    """Each building is a piece of its own, and has as many of these faces as the next."""
    grain = np.column_stack([sizes, np.ones(len(sizes))])
    return replace(faces, grain=np.repeat(grain, len(faces.counts) // max(len(sizes), 1), axis=0))


def _pavements(rows: Floats) -> tuple[Faces, Floats]:
    """With the size of each. They are in quarters, since a whole one would sag into curved ground."""
    kerbs = _KERB * (1 + rows[:, LUCK] / 3)  # a ray tracer turns two that overlap in one plane black
    corners = _ring(rows, rows[:, BASE] + kerbs, PAVEMENT_WIDTH)
    sides, middles = (corners + corners[:, _NEXT]) / 2, np.broadcast_to(corners.mean(1, keepdims=True), corners.shape)
    quarters = np.stack([corners, sides, middles, sides[:, _LAST]], 2).reshape(-1, 4, 3)
    return _faces(quarters, np.tile(_PAVEMENT, (len(quarters), 1))), np.ptp(corners, axis=1) / 2


def _gables(rows: Floats, walls: Floats, roofs: Floats) -> list[Faces]:
    eaves, rim = _ring(rows, rows[:, TOP]), _ring(rows, rows[:, TOP] + 0.05 - _EAVES * _SLOPE, _EAVES)
    ridge, peaks = (
        (ring[:, (0, 1)] + ring[:, (3, 2)]) / 2 + np.outer((rows[:, HALF][:, 1] + out) * _SLOPE, (0, 1, 0))[:, None]
        for ring, out in ((rim, _EAVES), (eaves, 0))
    )
    slopes = np.concatenate([rim[:, (0, 1)], ridge[:, ::-1], rim[:, (2, 3)], ridge], axis=1).reshape(-1, 4, 3)
    ends = np.concatenate([eaves[:, (3, 0)], peaks[:, :1], eaves[:, (1, 2)], peaks[:, 1:]], axis=1).reshape(-1, 3, 3)
    return [_faces(slopes, np.repeat(roofs, 2, axis=0)), _faces(ends, np.repeat(walls, 2, axis=0))]


def _flat_roofs(rows: Floats, walls: Floats, roofs: Floats) -> list[Faces]:
    top, hut = rows[:, TOP], rows.copy()
    hut[:, plots.AT] += rows[:, plots.WAY] * (rows[:, HALF][:, :1] * (rows[:, LUCK, None] * 31 % 1 - 0.5))
    hut[:, HALF] *= (0.25, 0.35)
    outer, inner, hut_top = _ring(rows, top), _ring(rows, top, -0.35), _ring(hut, top + 0.9)
    return [
        _sides(outer, inner, walls * 0.4 + 0.6),
        _faces(inner, roofs * 0.6 + 0.2),
        _sides(_ring(hut, top), hut_top, walls),
        _faces(hut_top, roofs),
    ]


def _ring(rows: Floats, heights: Floats, grown: float = 0) -> Floats:
    corners = plots.corners(rows, grown)
    return np.stack(np.broadcast_arrays(corners[..., 0], heights[:, None], corners[..., 1]), -1)


def _windows(rows: Floats, heights: Floats) -> Floats:
    """A whole number along each wall and up it, from somewhere of its own in the pattern."""
    bays = np.tile(np.round(2 * rows[:, HALF] / _BAY).clip(1), 2)
    storeys = np.broadcast_to(np.round(heights / _STOREY).clip(1)[:, None], bays.shape)
    spans = np.stack([bays, storeys], -1)[:, :, None] * np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) - (0, 0.1)
    return np.asarray((spans + np.round(rows[:, LUCK] * 200)[:, None, None, None]).reshape(-1, 4, 2))


def _sides(lower: Floats, upper: Floats, colors: Floats, uv: Floats | None = None) -> Faces:
    corners = np.stack([lower, lower[:, _NEXT], upper[:, _NEXT], upper], 2)
    return _faces(corners.reshape(-1, 4, 3), np.repeat(colors, 4, axis=0), uv)


def _faces(corners: Floats, colors: Floats, uv: Floats | None = None) -> Faces:
    """Corners go round anticlockwise as seen from outside."""
    normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 1] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
    paints = np.column_stack([colors, np.zeros(len(colors))])[:, None]
    return Faces.of(corners, normals[:, None], paints, _BARE * (uv is None), uv=0 if uv is None else uv)
