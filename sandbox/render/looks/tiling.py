"""A tiling, and the lattice of cubes over it, each as one rigid prop: in the conformal map of a space of radius 1.

Every tile is made of the same triangle, mirrored. So the picture is the same whichever tile is taken as the centre.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from sandbox.level.space import ORIGIN
from sandbox.level.tiling import Tiles, Tiling
from sandbox.render.faces import OWN, Faces, paint, rgb, together
from sandbox.render.looks.prisms import box
from sandbox.state import Floats

REACH = 4.5  # radii to the furthest tile's centre, beyond the central tile's own corners

_MOST_TILES = 900
_SPECK = 0.1  # radii; a tile that looks smaller has no border
_FINEST = 8  # pieces along each side of a triangle
_BORDER = 0.045  # of the way from a tile's edge to its centre
_GROUT = paint("#fffdf6")
_MIRROR = np.diag([1.0, 1, -1, 1])
_MOST_COLUMNS = 300
_CUBES = {1: (0.025, math.pi / 9), -1: (0.04, 0.26)}  # by sign, in radii: their size, and the step between layers
_CUBE_COLORS = ("#b0309a", "#e2483d", "#ff8f2b", "#ffd83b", "#7cc254", "#2fa9a0", "#4f8fe6", "#8a5cc7")


@lru_cache(maxsize=4)
def tiled(tiling: Tiling, colors: tuple[str, str] | None, depth: float) -> Faces:
    """`depth` radii under the plane y = 0. With no `colors`, bare and with texture coordinates.

    An instance's colour is added to every other tile, and taken from the rest.
    """
    tiles = tiling.tiles(tiling.to_corner + REACH)
    distances = tiling.space.distance(tiles.motions[..., 3])
    nearest = np.argsort(distances, kind="stable")[:_MOST_TILES]
    # As large as it looks from the nearest corner of the central tile.
    sizes = tiling.to_corner / np.cosh((distances[nearest] - tiling.to_corner).clip(0) / 2) ** 2
    pieces = np.ceil(np.full(len(nearest), 7 * tiling.to_corner) if tiling.sign > 0 else 5 * sizes).clip(1, _FINEST)
    pieces[(sizes < _SPECK) & (tiling.sign < 0)] = 0
    parts = []
    for count in np.unique(pieces).astype(int).tolist():
        chosen = nearest[pieces == count]
        parts += _slices(tiling, tiles.motions[chosen], _shades(tiling, tiles)[chosen], count, colors, depth)
    return together(parts)


def _shades(tiling: Tiling, tiles: Tiles) -> Floats:
    """From 1 for one colour to -1 for the other. With an odd q, two will not do."""
    if tiling.q % 2 == 0:
        return np.asarray(1.0 - 2 * (tiles.steps % 2))
    shades, centres = np.zeros(len(tiles.steps)), tiles.motions[..., 3]
    if tiling.sign > 0:  # no tile is ever taken as a new centre, so each can have a shade of its own
        touching = centres @ centres.T > math.cos(2 * tiling.to_edge) - 1e-6
        for tile in range(len(shades)):
            shades[tile] = next(
                each for each in (1, -1, 0.35, -0.35, 0) if each not in shades[:tile][touching[tile, :tile]]
            )
    return shades


def _slices(
    tiling: Tiling, motions: Floats, shades: Floats, pieces: int, colors: tuple[str, str] | None, depth: float
) -> list[Faces]:
    space, border = tiling.space, _BORDER if colors and pieces else 0.0
    pieces = max(pieces, 1)
    middle, corner = tiling.point(tiling.to_edge, 0), tiling.point(tiling.to_corner, 0.5)
    outward = [*np.linspace(0, 1 - border, pieces + 1), *([1] if border else [])]
    # Straight lines are straight in the Klein model, which is where these are cut.
    rim = np.linspace(middle, corner, pieces + 1)
    points = ORIGIN * (1 - np.array(outward))[:, None, None] + rim * np.array(outward)[:, None, None]
    points /= np.sqrt((points**2 * space.metric).sum(-1, keepdims=True))
    quads = np.stack([points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]], 2).reshape(-1, 4, 4)
    uv, in_border = space.mapped(quads)[..., ::2], np.arange(len(quads)) >= pieces**2
    quads = quads * space.cos(depth) - (0, space.sin(depth), 0, 0)
    parts = []
    for mirrored, hand in enumerate((np.eye(4), _MIRROR)):
        placed = np.einsum("tij,qcj->tqci", (motions[:, None] @ tiling.turns @ hand).reshape(-1, 4, 4), quads)
        paints = np.broadcast_to(OWN, (len(placed), len(quads), 1, 4)).copy()
        if colors:
            sides = np.repeat(shades, tiling.p) + (0 if shades.any() else 1 - 2 * mirrored)  # or else slices do
            paints[..., :3] = (rgb(colors[0]) + rgb(colors[1])) / 2 * (1 - 0.035 * mirrored)
            paints[..., 3], paints[:, in_border] = sides[:, None, None], _GROUT
        corners = space.mapped(placed).reshape(-1, 4, 3)
        parts.append(
            Faces.of(corners, (0, 1, 0), paints.reshape(-1, 1, 4), glow=1, uv=np.tile(uv, (len(placed), 1, 1)))
        )
    return parts


@lru_cache(maxsize=2)
def cubes_over(tiling: Tiling) -> Faces:
    """Straight columns of cubes, one over each edge of each tile, with a colour for each height."""
    space, tiles = tiling.space, tiling.tiles(math.tau if tiling.sign > 0 else tiling.to_corner + 2)
    stands = tiles.motions[: _MOST_COLUMNS // tiling.p, None] @ tiling.turns @ space.shift((0.6 * tiling.to_edge, 0, 0))
    (rows, triangles), parts = box((_CUBES[tiling.sign][0],) * 3).indexed(), []
    corners = space.unmapped(rows[triangles, :3].astype(np.float64))
    for layer, color in enumerate(_CUBE_COLORS):
        raised = stands.reshape(-1, 4, 4) @ space.shift((0, (3.5 - layer) * _CUBES[tiling.sign][1], 0))
        placed = space.mapped(np.einsum("tij,qcj->tqci", raised, corners)).reshape(-1, 3, 3)
        normals = np.cross(placed[:, 1] - placed[:, 0], placed[:, 2] - placed[:, 0])
        parts.append(
            Faces.of(
                placed, (normals / np.linalg.norm(normals, axis=1, keepdims=True))[:, None], paint(color), glow=0.3
            )
        )
    return together(parts)
