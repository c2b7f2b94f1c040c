"""Still platforms, joined where they touch, so that no edge shows between tiles or at the seam."""

from __future__ import annotations

import math
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import shapely

from sandbox.level.layout import Layout
from sandbox.level.objects import Platform, Thing
from sandbox.level.shapes import polygons, rings, shifted, weld
from sandbox.render.faces import GROUND, NORMAL, NOTHING, OWN, Faces, counting, mix, paint, together
from sandbox.render.looks.prisms import box, prism
from sandbox.render.looks.turned import lathe
from sandbox.render.slicing import clipped
from sandbox.state import Floats

_EARTH = paint("#c08a5a")
_EARTH_EDGE, _GRASS_EDGE = mix(_EARTH, "#f3d3a4", 0.35), mix(OWN, "#f1f7a8", 0.45)
_TALLEST_END = 200.0  # m above and below the spawn to which an end's wall or fence is drawn
_CAP = 0.26  # m of grass on top
_OVERHANG = 0.07  # m that it juts out in front and behind
_MOST_DECORATIONS = 3000  # of each kind, for one style of ground


class _Style(NamedTuple):
    z: float
    depth: float
    color: str
    grassy: bool


def ground(layout: Layout, plain: bool) -> Faces:
    styles: dict[_Style, list[Thing]] = {}
    for thing in layout.objects:
        if isinstance(thing, Platform) and thing.is_ground:
            styles.setdefault(_Style(thing.z, thing.thickness, thing.paint, thing.grassy), []).append(thing)
    shapes = [layout.merged(things) for things in styles.values()]
    pieces, style_of = shapely.get_parts(np.array(shapes, object), return_index=True)
    tree, planes, parts = shapely.STRtree(pieces), [style[:2] for style in styles], []
    for number, (style, shape) in enumerate(zip(styles, shapes, strict=True)):
        # Two colours in the same place and plane would flicker: the one written later wins.
        near = np.unique(tree.query(polygons(shape))[1]).tolist()
        later = [pieces[each] for each in near if style_of[each] > number and planes[style_of[each]] == style[:2]]
        visible = _without(shape, weld(later)) if later else shape
        parts.append(_styled(shapely.to_wkb(visible), style, layout.period, plain))
    if layout.edges in _ENDS and not plain:
        bottom, top = np.clip(layout.bounds[1::2], layout.spawn[1] - _TALLEST_END, layout.spawn[1] + _TALLEST_END)
        end = _ENDS[layout.edges](top - bottom + 2).owned("#dfe3ea", NOTHING)
        parts += [end.placed((side * (layout.width / 2 + 0.06), (top + bottom) / 2 + 1, 0)) for side in (-1, 1)]
    return together(parts)


def _without(shape: Any, other: Any) -> Any:
    return weld(shapely.difference(shape, other))


@lru_cache(maxsize=64)
def _styled(shape_bytes: bytes, style: _Style, period: float, plain: bool) -> Faces:
    shape = shapely.from_wkb(shape_bytes)
    if period and not shape.is_empty:  # the ends that this makes are cut off below
        _, bottom, _, top = shape.bounds
        shape = weld([shapely.intersection(shape, shapely.box(-period / 2 - 1, bottom, period / 2 + 1, top))])
    if shape.is_empty:
        return together([])
    if plain:
        faces = prism(shape, style.depth, period=period)
    elif style.grassy:
        faces = _turf(shape, style, period)
    else:
        faces = prism(shape, style.depth, bevel=0.07, pattern=0.025, period=period)
    if period:
        faces = clipped(faces, 0, -period / 2, period / 2)
        low, high = faces.ranges(0)
        faces = faces.take((high > -period / 2) | (low < high))  # an end exactly on the seam is drawn once
    return faces.placed((0, 0, style.z)).owned(style.color, GROUND)


def _turf(shape: Any, style: _Style, period: float) -> Faces:
    cap = _without(shape, shifted(shape, 0, -_CAP))
    earth = _without(shape, cap)
    soil = prism(earth, style.depth, _EARTH, bevel=0.06, pattern=0.04, edge=_EARTH_EDGE, period=period)
    grass = prism(cap, style.depth + 2 * _OVERHANG, bevel=0.06, pattern=0.028, edge=_GRASS_EDGE, period=period)
    normals = soil.vertices[soil.starts, NORMAL]
    uncovered = (normals[:, 1] < 0.6) | (normals[:, 2] != 0)  # the cap hides the earth's top, but not its chamfer
    parts = [grass, soil.take(uncovered)]
    outlines = rings(shape)
    starts = np.concatenate(outlines)
    ends = np.concatenate([np.roll(ring, -1, axis=0) for ring in outlines])
    tops = starts[:, 0] - ends[:, 0] > 0.6 * np.hypot(*(ends - starts).T)
    return together([*parts, *_decorations(ends[tops], starts[tops], earth, style)])


def _along(lefts: Floats, rights: Floats, spacing: float) -> Floats:
    """Points on the given edges where x is in the middle of a cell of `spacing` metres."""
    first, last = np.ceil(lefts[:, 0] / spacing - 0.02), np.floor(rights[:, 0] / spacing + 0.02)
    counts = np.maximum(last - first, 0).astype(np.int64)
    counts[np.cumsum(counts) > _MOST_DECORATIONS] = 0
    xs = (np.repeat(first, counts) + counting(counts) + 0.5) * spacing
    lefts, rights = np.repeat(lefts, counts, axis=0), np.repeat(rights, counts, axis=0)
    slopes = (rights[:, 1] - lefts[:, 1]) / (rights[:, 0] - lefts[:, 0])
    return np.column_stack([xs, lefts[:, 1] + (xs - lefts[:, 0]) * slopes, np.zeros(len(xs))])


def _chance(points: Floats, salt: int) -> Floats:
    """From 0 to 1, and always the same for a place, so that an edit elsewhere moves no flower."""
    cells = np.round(points[:, :2] * 16).astype(np.int64).view(np.uint64)
    mixed = (cells[:, 0] * np.uint64(73856093) + cells[:, 1] + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray((mixed >> np.uint64(40)) / 2**24)


def _decorations(lefts: Floats, rights: Floats, earth: Any, style: _Style) -> list[Faces]:
    half = style.depth / 2
    shapely.prepare(earth)
    fringe = _along(lefts, rights, 0.5) - (0, _CAP, 0)
    fringe = fringe[shapely.contains_xy(earth, fringe[:, 0], fringe[:, 1] - 0.2)]
    sizes = 0.8 + 0.2 * _chance(fringe, 1)
    parts = [_scallop(side).scattered(fringe + (0, 0, side * (half + 0.012)), sizes) for side in (-1, 1)]
    spots = _along(lefts, rights, 1)
    for salt, (model, share) in enumerate(((_tuft(), 0.25), (_flower("#ffffff"), 0.09), (_flower("#ffd84d"), 0.06))):
        chosen = spots[_chance(spots, 10 + salt) < share * style.depth / 2]
        chosen[:, 2] = (2 * _chance(chosen, 20 + salt) - 1) * max(half - 0.2, 0)
        chosen = chosen[np.abs(chosen[:, 2] + style.z) > 0.45]  # the path stays clear
        parts.append(model.scattered(chosen, 0.8 + 0.5 * _chance(chosen, 30 + salt)))
    return parts


@cache
def _scallop(side: int) -> Faces:
    turns = np.linspace(0, math.pi, 5)
    corners = np.column_stack([0.3 * np.cos(turns), 0.06 - 0.24 * np.sin(turns), np.zeros(5)])
    return Faces.of(corners[None], (0, 0, side), mix(OWN, "#2f6b2a", 0.15))


@cache
def _tuft() -> Faces:
    blade = lathe([(0.05, -0.03), (0, 0.28)], 3, mix(OWN, "#2f7d32", 0.25))
    return together(blade.placed((-0.12 * angle, 0, 0), 1 - abs(angle) / 2, angle) for angle in (-0.5, 0, 0.45))


@cache
def _flower(color: str) -> Faces:
    stem = lathe([(0.02, -0.03), (0.015, 0.18)], 3, mix(OWN, "#2f7d32", 0.4))
    return together([stem, lathe([(0, 0.15), (0.1, 0.22), (0, 0.27)], 5, paint(color), glow=0.7)])


def _wall(height: float) -> Faces:
    """Thin, since on a closed ring each stands in the other end's ground."""
    return box((0.12, height, 2.2), bevel=0.03)


def _fence(height: float) -> Faces:
    """Red beams between two posts, where the level's end is deadly."""
    posts = [box((0.12, height, 0.16), (0, 0, side * 1.1), paint("#4a5268")) for side in (-1, 1)]
    count = min(round(height / 0.45), 400)
    places = np.linspace((0, -height / 2, 0), (0, height / 2, 0), count + 2)[1:-1]
    beam = lathe([(0.05, -1.1), (0.05, 1.1)], 4, paint("#ff3b30"), glow=1).placed(angle=math.pi / 2, axis=0)
    return together([*posts, beam.scattered(places, np.ones(count))])


_ENDS = {"walls": _wall, "respawn": _fence}
