"""The flat box that a level fills, and what is asked of the bend over it."""

from __future__ import annotations

import numpy as np

from sandbox.level.assets.cache import Assets
from sandbox.level.files.errors import Problem
from sandbox.level.level_data import LevelData
from sandbox.level.terrain.definitions import CHUNK_SIDE
from sandbox.render.bend.bend_state import BendState, DrawRange
from sandbox.render.bend.culling import CullingGrid
from sandbox.render.bend.sampling import sample_box
from sandbox.render.environment.environment_builder import SEA_NEAR_DISTANCE, Aabb
from sandbox.render.geometry.tessellation import MESH_CHUNK_SIZE
from sandbox.render.looks.appearance import fitted_model_size
from sandbox.render.looks.world.backdrop import BACKDROP_DEPTH, BACKDROP_HEIGHT, sea_level
from sandbox.terrain.heightfield import PLAY_STRIP_HALF_DEPTH
from sandbox.terrain.land import land_of
from sandbox.util.types import FloatArray

_MARGIN = 6.0  # m round the level's objects, for the player and whatever is thrown


def level_bounds(layout: LevelData, assets: Assets) -> Aabb:
    """The low and high corners of what the level's objects span. Along the axes that the anchor travels, 0."""
    drawn = ~layout.object_table["zone"]
    middles = layout.to_3d((layout.boxes[:, :2] + layout.boxes[:, 2:]) / 2, layout.object_table["offset"])
    sizes = layout.to_3d(layout.boxes[:, 2:] - layout.boxes[:, :2], layout.sizes_3d[:, layout.axes[2]])
    lows, highs = middles - sizes / 2, middles + sizes / 2
    for number, thing in enumerate(layout.objects if assets.models else ()):
        if model := assets.model_for(thing):
            bulk, sunk = fitted_model_size(thing, model)
            middle = middles[number] - (0, sunk, 0)
            lows[number] = np.minimum(lows[number], middle - bulk / 2)
            highs[number] = np.maximum(highs[number], middle + bulk / 2)
    start, kept = layout.to_3d(layout.spawn), np.array([0, 1, not layout.on_floor])
    low, high = np.vstack([lows[drawn], start - (0, 0, 1)]).min(0), np.vstack([highs[drawn], start + (0, 0, 1)]).max(0)
    low, high = np.vstack([low, layout.art_boxes[:, 0]]).min(0), np.vstack([high, layout.art_boxes[:, 1]]).max(0)
    if land := land_of(layout):
        lowest, highest = land.estimate_height_range(start[0], start[2])
        low, high = (
            np.minimum(low, (0, lowest - 1, -PLAY_STRIP_HALF_DEPTH)),
            np.maximum(high, (0, highest + 2, PLAY_STRIP_HALF_DEPTH)),
        )
    return low * kept, (high + (0, 1, 0)) * kept


def include_environment(layout: LevelData, content: Aabb) -> Aabb:
    if layout.on_floor:
        return content
    sea = sea_level(layout)
    return np.minimum(content[0], (0, sea, -SEA_NEAR_DISTANCE)), np.maximum(
        content[1], (0, sea + BACKDROP_HEIGHT, BACKDROP_DEPTH)
    )


def find_bend_problems(bending: BendState, low: FloatArray, high: FloatArray) -> list[Problem]:
    points = sample_box(*bending.draw_range.to_box(low, high), 2000)
    broken = points[bending.evaluate(points).non_finite]
    if not len(broken):
        return []
    x, y, z = broken[np.linalg.norm(broken, axis=1).argmin()].round(2) + 0.0
    where = f"at p = ({x:g}, {y:g}, {z:g}) with amount = {bending.amount:.2g}"
    advice = "keep it finite, or leave such places out with bool shown(vec3 p)"
    return [bending.bend.problem(f"bend returns NaN or infinity {where}; {advice}")]


def build_culling_grid(layout: LevelData, content: Aabb, bending: BendState, window: DrawRange) -> CullingGrid:
    (_, bottom, front), (_, top, back) = content
    margin = MESH_CHUNK_SIZE + CHUNK_SIDE * bool(layout.terrain)
    across, along = ((low - margin, high + margin) for low, high in (window.along(0), window.along(2)))
    if layout.on_floor:
        ys = np.array([bottom - 1, (3 * bottom + top) / 4 + 0.5, top + 0.5, top + _MARGIN])
        return CullingGrid(bending, np.linspace(*across, 33), ys, np.linspace(*along, 33))
    ys = _grid_lines(bottom, top, 4, sea_level(layout) - _MARGIN, sea_level(layout) + BACKDROP_HEIGHT)
    zs = _grid_lines(front, back, 3, -SEA_NEAR_DISTANCE - 1, BACKDROP_DEPTH + 1)
    if layout.terrain:  # its landscape is full of trees, and its foot and its peaks go beyond what is played in
        ys = np.concatenate([[ys[0] - 4 * MESH_CHUNK_SIZE], ys, [ys[-1] + 8 * MESH_CHUNK_SIZE]])
        zs = np.union1d(zs[:-2], np.linspace(zs[-3], max(layout.terrain.ground.depth, back) + MESH_CHUNK_SIZE, 7))
    return CullingGrid(bending, np.linspace(*across, 65), ys, zs)


def _grid_lines(low: float, high: float, cells: int, least: float, most: float) -> FloatArray:
    """Fine cells over the level's own objects, and two coarse ones on either side for all else."""
    low, high = low - 0.25, high + 0.25
    before, after = (np.linspace(min(least, low - _MARGIN), low, 3), np.linspace(high, max(most, high + _MARGIN), 3))
    return np.concatenate([before[:-1], np.linspace(low, high, cells + 1), after[1:]])
