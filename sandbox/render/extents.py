"""The flat box that a level fills, and what is asked of the bend over it."""

from __future__ import annotations

import numpy as np

from sandbox.level.assets import Assets
from sandbox.level.layout import Layout
from sandbox.level.problems import Problem
from sandbox.level.terrain import CHUNK_SIDE
from sandbox.render.bending import Bending, Window
from sandbox.render.lattice import Lattice
from sandbox.render.looks.backdrop import DEEPEST, HIGHEST, sea_level
from sandbox.render.looks.dressing import fitted_bulk
from sandbox.render.sampling import samples
from sandbox.render.slicing import CHUNK
from sandbox.render.surroundings import NEAREST_SEA, Box
from sandbox.state import Floats
from sandbox.terrain.land import land_of
from sandbox.terrain.relief import PATH

_MARGIN = 6.0  # m round the level's objects, for the player and whatever is thrown


def heights_and_depths(layout: Layout, assets: Assets) -> Box:
    """The low and high corners of what the level's objects span. Along the axes that the anchor travels, 0."""
    drawn = ~layout.facts["zone"]
    middles = layout.in_space((layout.boxes[:, :2] + layout.boxes[:, 2:]) / 2, layout.facts["offset"])
    sizes = layout.in_space(layout.boxes[:, 2:] - layout.boxes[:, :2], layout.sizes[:, layout.axes[2]])
    lows, highs = middles - sizes / 2, middles + sizes / 2
    for number, thing in enumerate(layout.objects if assets.models else ()):
        if model := assets.model_of(thing):
            bulk, sunk = fitted_bulk(thing, model)
            middle = middles[number] - (0, sunk, 0)
            lows[number] = np.minimum(lows[number], middle - bulk / 2)
            highs[number] = np.maximum(highs[number], middle + bulk / 2)
    start, kept = layout.in_space(layout.spawn), np.array([0, 1, not layout.on_floor])
    low, high = np.vstack([lows[drawn], start - (0, 0, 1)]).min(0), np.vstack([highs[drawn], start + (0, 0, 1)]).max(0)
    low, high = np.vstack([low, layout.art_boxes[:, 0]]).min(0), np.vstack([high, layout.art_boxes[:, 1]]).max(0)
    if land := land_of(layout):
        lowest, highest = land.survey(start[0], start[2])
        low, high = np.minimum(low, (0, lowest - 1, -PATH)), np.maximum(high, (0, highest + 2, PATH))
    return low * kept, (high + (0, 1, 0)) * kept


def with_surroundings(layout: Layout, content: Box) -> Box:
    if layout.on_floor:
        return content
    sea = sea_level(layout)
    return np.minimum(content[0], (0, sea, -NEAREST_SEA)), np.maximum(content[1], (0, sea + HIGHEST, DEEPEST))


def faults(bending: Bending, low: Floats, high: Floats) -> list[Problem]:
    points = samples(*bending.window.round(low, high), 2000)
    broken = points[bending.ask(points).broken]
    if not len(broken):
        return []
    x, y, z = broken[np.linalg.norm(broken, axis=1).argmin()].round(2) + 0.0
    where = f"at p = ({x:g}, {y:g}, {z:g}) with amount = {bending.amount:.2g}"
    advice = "keep it finite, or leave such places out with bool shown(vec3 p)"
    return [bending.bend.problem(f"bend returns NaN or infinity {where}; {advice}")]


def lattice_over(layout: Layout, content: Box, bending: Bending, window: Window) -> Lattice:
    (_, bottom, front), (_, top, back) = content
    margin = CHUNK + CHUNK_SIDE * bool(layout.terrain)
    across, along = ((low - margin, high + margin) for low, high in (window.along(0), window.along(2)))
    if layout.on_floor:
        ys = np.array([bottom - 1, (3 * bottom + top) / 4 + 0.5, top + 0.5, top + _MARGIN])
        return Lattice(bending, np.linspace(*across, 33), ys, np.linspace(*along, 33))
    ys = _lines(bottom, top, 4, sea_level(layout) - _MARGIN, sea_level(layout) + HIGHEST)
    zs = _lines(front, back, 3, -NEAREST_SEA - 1, DEEPEST + 1)
    if layout.terrain:  # its landscape is full of trees, and its foot and its peaks go beyond what is played in
        ys = np.concatenate([[ys[0] - 4 * CHUNK], ys, [ys[-1] + 8 * CHUNK]])
        zs = np.union1d(zs[:-2], np.linspace(zs[-3], max(layout.terrain.ground.depth, back) + CHUNK, 7))
    return Lattice(bending, np.linspace(*across, 65), ys, zs)


def _lines(low: float, high: float, cells: int, least: float, most: float) -> Floats:
    """Fine cells over the level's own objects, and two coarse ones on either side for all else."""
    low, high = low - 0.25, high + 0.25
    before, after = (np.linspace(min(least, low - _MARGIN), low, 3), np.linspace(high, max(most, high + _MARGIN), 3))
    return np.concatenate([before[:-1], np.linspace(low, high, cells + 1), after[1:]])
