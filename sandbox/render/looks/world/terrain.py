"""A chunk's ground: a platformer's cut open in front like a diorama, and a floor level's with its shallows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sandbox.render.geometry.faces import (
    GLOW,
    NO_ID,
    NORMAL,
    OBJECT_COLOR,
    PATTERN,
    POSITION,
    VERTEX_COLOR,
    VERTEX_WIDTHS,
    Faces,
    fixed_color,
    merge_faces,
    mix_color,
)
from sandbox.render.geometry.tessellation import clip_faces
from sandbox.render.looks.world.ground import EARTH_COLOR
from sandbox.terrain.heightfield import PLAY_STRIP_HALF_DEPTH, Heightfield, triangulate_grid
from sandbox.util.types import FloatArray

_GRASS_LIP = 0.3  # m of turf over the cut
_MIN_EARTH_DEPTH = 4.0  # m from the lowest ground in a chunk, or from the sea if that is lower, to the foot of the cut
_NEAR_DEPTH = 6.0  # m behind the player; beyond this the ground is cut only for a much tighter bend
_FAR_COARSENING = 3.0
_CHECKER_STRENGTH = 0.012
_MIN_SHORE_SLOPE = 0.3  # slope
# Each is flat on the water, a step above the last: the depths that it covers, its height, its paint and its glow.
_SHALLOWS = (
    (-0.7, -0.08, 0.05, mix_color(OBJECT_COLOR, "#c8f7e6", 0.3), 0.3),
    (-0.08, 0.1, 0.1, fixed_color("#f4fdff"), 0.6),
)


def platformer_terrain(relief: Heightfield, *, patterned: bool) -> tuple[Faces, Faces]:
    """Its top, and the earth at its front and back."""
    grid, step = _vertex_grid(relief), relief.xs[1] - relief.xs[0]
    split = min(int(relief.zs[1:-1].searchsorted(_NEAR_DEPTH)), grid.shape[1] - 1)
    near, far = grid[:, : split + 1], grid[:, split:]
    # The far part starts under the near one, since the two may be cut differently.
    tucked = far[:, :1] - np.pad([0, 0.3, 0.3], (0, 7))
    parts = [
        _surface(near, (step, 2 * step, 2 * PLAY_STRIP_HALF_DEPTH), patterned),
        _surface(
            np.concatenate([tucked, far], axis=1), (step / _FAR_COARSENING, step / _FAR_COARSENING, step), patterned
        ),
    ]
    if not patterned:
        parts[1].vertices[:, PATTERN] = 0  # so far off, checks would only shimmer
    front, back, foot = grid[:, 0], grid[:, -1], min(float(grid[..., 1].min()), 0) - _MIN_EARTH_DEPTH
    foot = np.floor(foot / 8) * 8
    turf = np.pad(front[:, 6:9] * 0.9, ((0, 0), (0, 1)))
    earth = [
        _skirt(
            front, front[:, 1], front[:, 1] - _GRASS_LIP, -1, np.stack([turf[:-1], turf[1:], turf[1:], turf[:-1]], 1), 0
        ),
        _skirt(front, front[:, 1] - _GRASS_LIP, np.full(len(front), foot), -1, fixed_color(EARTH_COLOR), 0.04),
        _skirt(back, back[:, 1], np.full(len(back), foot), 1, fixed_color(EARTH_COLOR), 0.04),
    ]
    return merge_faces(parts), merge_faces(earth)


def floor_terrain(relief: Heightfield, water: str, *, patterned: bool) -> tuple[Faces, Faces]:
    """Its top, and what lies on the water round it. With no `water`, what would be under that is flat."""
    step = relief.xs[1] - relief.xs[0]
    heights, whole = relief.heights[1:-1, 1:-1], _surface(_vertex_grid(relief), (step, 2 * step, step), patterned)
    if not water and heights.max() <= 0:
        return _flatten(whole, 0), merge_faces([])
    top = whole if heights.min() > 0 else _clip_heights(whole, 0, np.inf)
    if not water:
        return merge_faces([top, _flatten(_clip_heights(whole, -np.inf, 0), 0)]), merge_faces([])
    shallows, whole = [], _steepen_shore(whole)
    for low, high, height, color, glow in _SHALLOWS:
        band = _flatten(_clip_heights(whole, low, high), height)
        band.vertices[:, VERTEX_COLOR], band.vertices[:, PATTERN], band.vertices[:, GLOW] = color, 0, glow
        shallows.append(band.with_object(water, NO_ID))
    return top, merge_faces(shallows)


def earth_skirt(edges: FloatArray, foot: float, side: int, grain: FloatArray) -> Faces:
    """A wall that faces along x, from each (start, end) down to `foot`. It is cut as the ground of that `grain` is."""
    if not len(edges):
        return merge_faces([])
    lower = edges[:, ::-1] * (1, 0, 1) + (0, foot, 0)
    return replace(
        Faces.from_corners(np.concatenate([edges, lower], axis=1), (side, 0, 0), fixed_color(EARTH_COLOR), 0.04),
        component_sizes=grain,
    )


def _vertex_grid(relief: Heightfield) -> FloatArray:
    """The grid without its extra lines: position, normal, colour, and how far the pattern fades."""
    heights, xs, zs = relief.heights, relief.xs, relief.zs
    along_x = (heights[2:, 1:-1] - heights[:-2, 1:-1]) / (xs[2:] - xs[:-2])[:, None]
    along_z = (heights[1:-1, 2:] - heights[1:-1, :-2]) / (zs[2:] - zs[:-2])
    normals = np.stack([-along_x, np.ones(along_x.shape), -along_z], -1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    fades = 1 - relief.sampler[relief.sampler.terrain.ground.pattern].clip(0, 1)
    return np.concatenate([relief.points[1:-1, 1:-1], normals, relief.colors[1:-1, 1:-1], fades[1:-1, 1:-1]], axis=-1)


def _surface(grid: FloatArray, grain: tuple[float, ...], patterned: bool) -> Faces:
    corners = triangulate_grid(grid)[:, ::-1]
    vertices = np.zeros((len(corners), 3, sum(VERTEX_WIDTHS)))
    vertices[..., :9], vertices[..., PATTERN] = corners[..., :9], corners[..., 9] if patterned else _CHECKER_STRENGTH
    # Every chunk has the same grain, so that neighbours are cut alike.
    return Faces(
        vertices.reshape(-1, vertices.shape[-1]),
        np.full(len(corners), 3),
        np.broadcast_to([*grain, 1.0], (len(corners), 4)),
    )


def _skirt(
    edge: FloatArray, tops: FloatArray, bottoms: FloatArray, side: int, paints: FloatArray, pattern: float
) -> Faces:
    upper, lower = (np.column_stack([edge[:, 0], heights, edge[:, 2]]) for heights in (tops, bottoms))
    faces = Faces.from_corners(
        np.stack([upper[:-1], upper[1:], lower[1:], lower[:-1]], 1), (0, 0, side), paints, pattern
    )
    return replace(
        faces,
        component_sizes=np.broadcast_to(
            [edge[1, 0] - edge[0, 0], 64, 2 * PLAY_STRIP_HALF_DEPTH, 1], faces.component_sizes.shape
        ),
    )


def _clip_heights(faces: Faces, low: float, high: float) -> Faces:
    bottoms, tops = faces.ranges(1)
    return clip_faces(faces.take((tops > low) & (bottoms < high) | (tops == high)), 1, low, high)


def _steepen_shore(faces: Faces) -> Faces:
    """A gentle shore's heights, as if it were steeper. Foam then keeps to it, and does not cover a shallow sea."""
    vertices = faces.vertices.copy()
    slopes = np.hypot(*vertices[:, NORMAL][:, ::2].T) / vertices[:, NORMAL][:, 1]
    vertices[:, 1] = (vertices[:, 1] - 1e-3) * np.maximum(_MIN_SHORE_SLOPE / slopes.clip(1e-4), 1)
    return replace(faces, vertices=vertices)


def _flatten(faces: Faces, height: float) -> Faces:
    vertices = faces.vertices.copy()
    vertices[:, POSITION.start + 1], vertices[:, NORMAL] = height, (0, 1, 0)
    return replace(faces, vertices=vertices)
