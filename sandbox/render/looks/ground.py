"""Still platforms, joined where they touch, so that no edge shows between tiles or at the seam."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from sandbox.level.layout import Layout
from sandbox.level.objects import Platform
from sandbox.level.shapes import polygons, weld, within_lap, without
from sandbox.level.things import MATERIAL_COLORS, Patterned, Thing
from sandbox.render.faces import GROUND, NOTHING, Faces, paint, together
from sandbox.render.looks.islands import SHORE_REACH, island, shore
from sandbox.render.looks.prisms import box, prism
from sandbox.render.looks.turf import turf
from sandbox.render.looks.turned import lathe
from sandbox.render.slicing import clipped
from sandbox.render.styles import Atlas, Style
from sandbox.state import Point

_WATER_SIZE, _LAND_SIZE = 4.0, 2.0  # m, of their patterns
EARTH = "#c08a5a"
_TALLEST_END = 200.0  # m either side of the spawn to which an end's wall or fence is drawn


class Setting(NamedTuple):
    """What the parameters decide about the objects' meshes."""

    plain: bool = False
    water: str = ""  # its colour, if the level is a floor of water

    @property
    def wet(self) -> bool:
        return bool(self.water)


class Finish(NamedTuple):
    """A surface's pattern, as the level writes it."""

    material: str | None = None
    image: str | None = None
    size: float = 1.0  # m
    casts: bool = True  # a shadow
    atlas: Atlas | None = None

    @classmethod
    def of(cls, thing: Patterned) -> Finish:
        if not (thing.material or thing.image):
            return cls()
        atlas = Atlas(*thing.atlas, thing.atlas_turns) if thing.atlas else None
        return cls(thing.material, thing.image, thing.pattern_size or 1.0, atlas=atlas)


class Kind(NamedTuple):
    """Platforms that are alike in all of this are joined."""

    offset: float
    thickness: float
    on_floor: bool
    color: str
    grassy: bool
    finish: Finish

    @classmethod
    def of(cls, thing: Platform) -> Kind:
        return cls(thing.offset, thing.thickness, thing.on_floor, thing.paint, thing.grassy, Finish.of(thing))


def ground(layout: Layout, setting: Setting) -> list[tuple[Faces, Finish]]:
    kinds: dict[Kind, list[Thing]] = {}
    for thing in layout.objects:
        if isinstance(thing, Platform) and thing.is_joined and (setting.plain or not thing.hidden):
            kinds.setdefault(Kind.of(thing), []).append(thing)
    shapes = [layout.merged(things) for things in kinds.values()]
    pieces, kind_of = shapely.get_parts(np.array(shapes, object), return_index=True)
    tree, planes, parts = shapely.STRtree(pieces), [kind[:2] for kind in kinds], []
    for number, (kind, shape) in enumerate(zip(kinds, shapes, strict=True)):
        # Two colours in the same place and plane would flicker: the one written later wins.
        near = np.unique(tree.query(polygons(shape))[1]).tolist()
        later = [pieces[each] for each in near if kind_of[each] > number and planes[kind_of[each]] == kind[:2]]
        visible = without(shape, weld(later)) if later else shape
        for faces, finish in body(shapely.to_wkb(visible), kind, layout.periods, setting.plain):
            parts.append((faces.placed(layout.in_space((0, 0), kind.offset)).owned(kind.color, GROUND), finish))
    for sandy in (True, False) if setting.wet else ():
        awash = [shape for kind, shape in zip(kinds, shapes, strict=True) if _is_awash(kind) and kind.grassy == sandy]
        parts += _shore(shapely.to_wkb(weld(awash)), sandy, layout.periods, setting.water) if awash else []
    return parts if setting.plain or layout.art else [*parts, (_ends(layout), Finish())]


def floor_style(wet: bool, periods: Point) -> Style:
    return Style("water" if wet else "grass").across_level(_WATER_SIZE if wet else _LAND_SIZE, periods)


def _is_awash(kind: Kind) -> bool:
    return abs(kind.offset) < kind.thickness / 2 + 0.1


@lru_cache(maxsize=64)
def body(shape_bytes: bytes, kind: Kind, periods: Point, plain: bool) -> list[tuple[Faces, Finish]]:
    """A shape made solid, about the plane of play."""
    # The ends that this makes are cut off again, further in.
    shape = weld([within_lap(shapely.from_wkb(shape_bytes), periods, 1 + kind.on_floor)])
    if shape.is_empty:
        return []
    if plain:
        parts = [(prism(shape, kind.thickness, periods=periods), Finish())]
    elif kind.grassy:
        earth = paint("#ffffff" if kind.finish.image else MATERIAL_COLORS.get(kind.finish.material or "", EARTH))
        if kind.on_floor:
            grass, soil = island(shape, kind.thickness, earth, periods)
        else:
            grass, soil = turf(shape, kind.thickness, kind.offset, earth, periods)
        parts = [(grass, Finish()), (soil, kind.finish)]
    else:
        parts = [(prism(shape, kind.thickness, bevel=0.07, pattern=0.025, periods=periods), kind.finish)]
    parts = [(_one_lap(faces, periods), finish) for faces, finish in parts]
    return [(faces.laid() if kind.on_floor else faces, finish) for faces, finish in parts if len(faces.counts)]


@lru_cache(maxsize=8)
def _shore(shape_bytes: bytes, sandy: bool, periods: Point, water: str) -> list[tuple[Faces, Finish]]:
    faces = shore(within_lap(shapely.from_wkb(shape_bytes), periods, SHORE_REACH + 2), sandy, periods)
    return [(_one_lap(faces, periods).laid().owned(water, NOTHING), Finish(casts=False))]


def _one_lap(faces: Faces, periods: Point) -> Faces:
    for axis, period in enumerate(periods):
        if period and len((faces := clipped(faces, axis, -period / 2, period / 2)).counts):
            low, high = faces.ranges(axis)
            faces = faces.take((high > -period / 2) | (low < high))  # an end exactly on the seam is drawn once
    return faces


def _ends(layout: Layout) -> Faces:
    if layout.edges not in _ENDS:
        return together([])
    end, (across, along), middle = _ENDS[layout.edges], layout.half_sizes, layout.spawn[1]
    bottom, top = np.clip(layout.bounds[1::2], middle - _TALLEST_END, middle + _TALLEST_END)
    if layout.length:
        bottom, top = -along, along - 2
    elif layout.on_floor:
        bottom, top = middle - _TALLEST_END, middle + _TALLEST_END
    parts = [end(top - bottom + 2).placed((side * (across + 0.06), (top + bottom) / 2 + 1, 0)) for side in (-1, 1)]
    if layout.length:
        parts += [end(layout.width).placed((0, side * (along + 0.06), 0), angle=math.pi / 2) for side in (-1, 1)]
    faces = together(parts).owned("#dfe3ea", NOTHING)
    return faces.laid() if layout.on_floor else faces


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
