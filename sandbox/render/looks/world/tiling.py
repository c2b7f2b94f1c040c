"""A tiling, and the lattice of cubes over it, each as one rigid prop: in the conformal map of a space of radius 1.

Every tile is made of the same triangle, mirrored. So the picture is the same whichever tile is taken as the centre.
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
_MAX_SUBDIVISIONS = 8  # pieces along each side of a triangle
_BORDER_FRACTION = 0.045  # of the way from a tile's edge to its centre
_BORDER_COLOR = fixed_color("#fffdf6")
_MIRROR = np.diag([1.0, 1, -1, 1])
_MAX_COLUMNS = 300
_CUBES = {1: (0.025, math.pi / 9), -1: (0.04, 0.26)}  # by sign, in radii: their size, and the step between layers
_CUBE_COLORS = ("#b0309a", "#e2483d", "#ff8f2b", "#ffd83b", "#7cc254", "#2fa9a0", "#4f8fe6", "#8a5cc7")


@lru_cache(maxsize=4)
def tiling_faces(tiling: Tiling, colors: tuple[str, str] | None, depth: float) -> Faces:
    """`depth` radii under the plane y = 0. With no `colors`, bare and with texture coordinates.

    An instance's colour is added to every other tile, and taken from the rest.
    """
    tiles = tiling.patch(tiling.circumradius + _TILING_RADIUS)
    distances = tiling.space.distance(tiles.isometries[..., 3])
    nearest = np.argsort(distances, kind="stable")[:_MAX_TILES]
    # As large as it looks from the nearest corner of the central tile.
    sizes = tiling.circumradius / np.cosh((distances[nearest] - tiling.circumradius).clip(0) / 2) ** 2
    pieces = np.ceil(np.full(len(nearest), 7 * tiling.circumradius) if tiling.sign > 0 else 5 * sizes).clip(
        1, _MAX_SUBDIVISIONS
    )
    pieces[(sizes < _MIN_BORDERED_SIZE) & (tiling.sign < 0)] = 0
    parts = []
    for count in np.unique(pieces).astype(int).tolist():
        chosen = nearest[pieces == count]
        parts += _tile_triangles(tiling, tiles.isometries[chosen], _shades(tiling, tiles)[chosen], count, colors, depth)
    return merge_faces(parts)


def _shades(tiling: Tiling, tiles: TilingPatch) -> FloatArray:
    """From 1 for one colour to -1 for the other. With an odd q, two will not do."""
    if tiling.q % 2 == 0:
        return np.asarray(1.0 - 2 * (tiles.steps % 2))
    shades, centres = np.zeros(len(tiles.steps)), tiles.isometries[..., 3]
    if tiling.sign > 0:  # no tile is ever taken as a new centre, so each can have a shade of its own
        touching = centres @ centres.T > math.cos(2 * tiling.inradius) - 1e-6
        for tile in range(len(shades)):
            shades[tile] = next(
                each for each in (1, -1, 0.35, -0.35, 0) if each not in shades[:tile][touching[tile, :tile]]
            )
    return shades


def _tile_triangles(
    tiling: Tiling, motions: FloatArray, shades: FloatArray, pieces: int, colors: tuple[str, str] | None, depth: float
) -> list[Faces]:
    space, border = tiling.space, _BORDER_FRACTION if colors and pieces else 0.0
    pieces = max(pieces, 1)
    middle, corner = tiling.point(tiling.inradius, 0), tiling.point(tiling.circumradius, 0.5)
    outward = [*np.linspace(0, 1 - border, pieces + 1), *([1] if border else [])]
    # Straight lines are straight in the Klein model, which is where these are cut.
    rim = np.linspace(middle, corner, pieces + 1)
    points = ORIGIN * (1 - np.array(outward))[:, None, None] + rim * np.array(outward)[:, None, None]
    points /= np.sqrt((points**2 * space.metric).sum(-1, keepdims=True))
    quads = np.stack([points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]], 2).reshape(-1, 4, 4)
    uv, in_border = space.to_conformal(quads)[..., ::2], np.arange(len(quads)) >= pieces**2
    quads = quads * space.cos(depth) - (0, space.sin(depth), 0, 0)
    parts = []
    for mirrored, hand in enumerate((np.eye(4), _MIRROR)):
        placed = np.einsum("tij,qcj->tqci", (motions[:, None] @ tiling.edge_rotations @ hand).reshape(-1, 4, 4), quads)
        paints = np.broadcast_to(OBJECT_COLOR, (len(placed), len(quads), 1, 4)).copy()
        if colors:
            sides = np.repeat(shades, tiling.p) + (0 if shades.any() else 1 - 2 * mirrored)  # or else slices do
            paints[..., :3] = (rgb(colors[0]) + rgb(colors[1])) / 2 * (1 - 0.035 * mirrored)
            paints[..., 3], paints[:, in_border] = sides[:, None, None], _BORDER_COLOR
        corners = space.to_conformal(placed).reshape(-1, 4, 3)
        parts.append(
            Faces.from_corners(
                corners, (0, 1, 0), paints.reshape(-1, 1, 4), glow=1, uv=np.tile(uv, (len(placed), 1, 1))
            )
        )
    return parts


@lru_cache(maxsize=2)
def cube_lattice_faces(tiling: Tiling) -> Faces:
    """Straight columns of cubes, one over each edge of each tile, with a colour for each height."""
    space, tiles = tiling.space, tiling.patch(math.tau if tiling.sign > 0 else tiling.circumradius + 2)
    stands = (
        tiles.isometries[: _MAX_COLUMNS // tiling.p, None]
        @ tiling.edge_rotations
        @ space.translation((0.6 * tiling.inradius, 0, 0))
    )
    (rows, triangles), parts = box((_CUBES[tiling.sign][0],) * 3).triangulate(), []
    corners = space.from_conformal(rows[triangles, :3].astype(np.float64))
    for layer, color in enumerate(_CUBE_COLORS):
        raised = stands.reshape(-1, 4, 4) @ space.translation((0, (3.5 - layer) * _CUBES[tiling.sign][1], 0))
        placed = space.to_conformal(np.einsum("tij,qcj->tqci", raised, corners)).reshape(-1, 3, 3)
        normals = np.cross(placed[:, 1] - placed[:, 0], placed[:, 2] - placed[:, 0])
        parts.append(
            Faces.from_corners(
                placed,
                (normals / np.linalg.norm(normals, axis=1, keepdims=True))[:, None],
                fixed_color(color),
                glow=0.3,
            )
        )
    return merge_faces(parts)
