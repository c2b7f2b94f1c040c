"""Meshes of curved space's tiling and cube lattice. Each is rigid, in the conformal map of a space of radius 1.

Every tile is made of mirrored copies of one triangle, so the result looks the same whichever tile is central.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from sandbox.level.geometry.curved_space import ORIGIN
from sandbox.level.geometry.tiling import Tiling, TilingPatch
from sandbox.render.geometry.extrude import box
from sandbox.render.geometry.faces import OBJECT_COLOR, Faces, fixed_color, merge_faces, rgb
from sandbox.util.types import FloatArray

_TILING_RADIUS = 4.5  # radii to the furthest tile's centre, beyond the central tile's own corners

_MAX_TILES = 900
_MIN_BORDERED_SIZE = 0.1  # radii; a tile that looks smaller has no border
_MAX_SUBDIVISIONS = 8  # along each side of a triangle
_BORDER_FRACTION = 0.045  # of the way from a tile's edge to its centre
_BORDER_COLOR = fixed_color("#fffdf6")
_MIRROR = np.diag([1.0, 1, -1, 1])
_MAX_COLUMNS = 300
# By the sign of the curvature, in radii: a cube's size, and the step between layers.
_CUBES = {1: (0.025, math.pi / 9), -1: (0.04, 0.26)}
_CUBE_COLORS = ("#b0309a", "#e2483d", "#ff8f2b", "#ffd83b", "#7cc254", "#2fa9a0", "#4f8fe6", "#8a5cc7")


@lru_cache(maxsize=4)
def tiling_faces(tiling: Tiling, colors: tuple[str, str] | None, depth: float) -> Faces:
    """Build the tiling, `depth` radii below the plane y = 0. With no `colors` it has no borders, for texturing.

    The instance's colour is added to alternate tiles, and subtracted from the rest.
    """
    tiles = tiling.patch(tiling.circumradius + _TILING_RADIUS)
    distances = tiling.space.distance(tiles.isometries[..., 3])
    nearest = np.argsort(distances, kind="stable")[:_MAX_TILES]
    # Each tile's apparent size from the nearest corner of the central tile.
    sizes = tiling.circumradius / np.cosh((distances[nearest] - tiling.circumradius).clip(0) / 2) ** 2
    subdivisions = np.ceil(np.full(len(nearest), 7 * tiling.circumradius) if tiling.sign > 0 else 5 * sizes).clip(
        1, _MAX_SUBDIVISIONS
    )
    subdivisions[(sizes < _MIN_BORDERED_SIZE) & (tiling.sign < 0)] = 0
    parts = []
    for count in np.unique(subdivisions).astype(int).tolist():
        selected = nearest[subdivisions == count]
        parts += _tile_triangles(
            tiling, tiles.isometries[selected], _shades(tiling, tiles)[selected], count, colors, depth
        )
    return merge_faces(parts)


def _shades(tiling: Tiling, tiles: TilingPatch) -> FloatArray:
    """Return each tile's shade, from 1 for one colour to -1 for the other.

    With an odd q the tiling has no two-colouring: a sphere gets more shades, and hyperbolic space gets 0 throughout.
    """
    if tiling.q % 2 == 0:
        return np.asarray(1.0 - 2 * (tiles.steps % 2))
    shades, centres = np.zeros(len(tiles.steps)), tiles.isometries[..., 3]
    if tiling.sign > 0:  # a sphere is never recentred on another tile, so each can have its own shade
        touching = centres @ centres.T > math.cos(2 * tiling.inradius) - 1e-6
        for tile in range(len(shades)):
            shades[tile] = next(
                each for each in (1, -1, 0.35, -0.35, 0) if each not in shades[:tile][touching[tile, :tile]]
            )
    return shades


def _tile_triangles(
    tiling: Tiling,
    isometries: FloatArray,
    shades: FloatArray,
    subdivisions: int,
    colors: tuple[str, str] | None,
    depth: float,
) -> list[Faces]:
    space, border = tiling.space, _BORDER_FRACTION if colors and subdivisions else 0.0
    subdivisions = max(subdivisions, 1)
    edge_midpoint, corner = tiling.point(tiling.inradius, 0), tiling.point(tiling.circumradius, 0.5)
    outward = [*np.linspace(0, 1 - border, subdivisions + 1), *([1] if border else [])]
    # Subdivide in the Klein model, where geodesics are straight lines.
    rim = np.linspace(edge_midpoint, corner, subdivisions + 1)
    points = ORIGIN * (1 - np.array(outward))[:, None, None] + rim * np.array(outward)[:, None, None]
    points /= np.sqrt((points**2 * space.metric).sum(-1, keepdims=True))
    quads = np.stack([points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]], 2).reshape(-1, 4, 4)
    uv, in_border = space.to_conformal(quads)[..., ::2], np.arange(len(quads)) >= subdivisions**2
    quads = quads * space.cos(depth) - (0, space.sin(depth), 0, 0)
    parts = []
    for mirrored, mirror in enumerate((np.eye(4), _MIRROR)):
        transformed = np.einsum(
            "tij,qcj->tqci", (isometries[:, None] @ tiling.edge_rotations @ mirror).reshape(-1, 4, 4), quads
        )
        vertex_colors = np.broadcast_to(OBJECT_COLOR, (len(transformed), len(quads), 1, 4)).copy()
        if colors:
            # If the tiles have no shades, their triangles alternate instead.
            signs = np.repeat(shades, tiling.p) + (0 if shades.any() else 1 - 2 * mirrored)
            vertex_colors[..., :3] = (rgb(colors[0]) + rgb(colors[1])) / 2 * (1 - 0.035 * mirrored)
            vertex_colors[..., 3], vertex_colors[:, in_border] = signs[:, None, None], _BORDER_COLOR
        corners = space.to_conformal(transformed).reshape(-1, 4, 3)
        parts.append(
            Faces.from_corners(
                corners, (0, 1, 0), vertex_colors.reshape(-1, 1, 4), glow=1, uv=np.tile(uv, (len(transformed), 1, 1))
            )
        )
    return parts


@lru_cache(maxsize=2)
def cube_lattice_faces(tiling: Tiling) -> Faces:
    """Build straight columns of cubes, one for each edge of each tile, coloured by height."""
    space, tiles = tiling.space, tiling.patch(math.tau if tiling.sign > 0 else tiling.circumradius + 2)
    bases = (
        tiles.isometries[: _MAX_COLUMNS // tiling.p, None]
        @ tiling.edge_rotations
        @ space.translation((0.6 * tiling.inradius, 0, 0))
    )
    (rows, triangles), parts = box((_CUBES[tiling.sign][0],) * 3).triangulate(), []
    corners = space.from_conformal(rows[triangles, :3].astype(np.float64))
    for layer, color in enumerate(_CUBE_COLORS):
        raised = bases.reshape(-1, 4, 4) @ space.translation((0, (3.5 - layer) * _CUBES[tiling.sign][1], 0))
        transformed = space.to_conformal(np.einsum("tij,qcj->tqci", raised, corners)).reshape(-1, 3, 3)
        normals = np.cross(transformed[:, 1] - transformed[:, 0], transformed[:, 2] - transformed[:, 0])
        parts.append(
            Faces.from_corners(
                transformed,
                (normals / np.linalg.norm(normals, axis=1, keepdims=True))[:, None],
                fixed_color(color),
                glow=0.3,
            )
        )
    return merge_faces(parts)
