"""Still platforms, joined where they touch, so that no edge shows between tiles or at the seam."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from sandbox.level.geometry.polygons import clip_to_lap, polygon_parts, subtract_shape, weld
from sandbox.level.level_data import LevelData
from sandbox.level.objects.base import MATERIAL_COLORS, ObjectDef, SurfaceDef
from sandbox.level.objects.builtin import Platform
from sandbox.render.geometry.extrude import box, extrude
from sandbox.render.geometry.faces import GROUND_ID, NO_ID, Faces, fixed_color, merge_faces
from sandbox.render.geometry.lathe import lathe
from sandbox.render.geometry.materials import Material, TextureAtlas
from sandbox.render.geometry.tessellation import clip_faces
from sandbox.render.looks.world.grassy_ground import (
    SHORE_WIDTH,
    floor_grassy_ground,
    platformer_grassy_ground,
    shore_faces,
)
from sandbox.util.types import Point

_WATER_PATTERN_SIZE, _GRASS_PATTERN_SIZE = 4.0, 2.0  # m, of their patterns
EARTH_COLOR = "#c08a5a"
_MAX_END_EXTENT = 200.0  # m either side of the spawn to which an end's wall or fence is drawn


class MeshOptions(NamedTuple):
    """What the parameters decide about the objects' meshes."""

    plain: bool = False
    water_color: str = ""  # its colour, if the level is a floor of water

    @property
    def on_water(self) -> bool:
        return bool(self.water_color)


class SurfacePattern(NamedTuple):
    """A surface's pattern, as the level writes it."""

    material: str | None = None
    image: str | None = None
    size: float = 1.0  # m
    casts_shadow: bool = True  # a shadow
    atlas: TextureAtlas | None = None

    @classmethod
    def from_object(cls, thing: SurfaceDef) -> SurfacePattern:
        if not (thing.material or thing.image):
            return cls()
        atlas = TextureAtlas(*thing.atlas, thing.atlas_turns) if thing.atlas else None
        return cls(thing.material, thing.image, thing.pattern_size or 1.0, atlas=atlas)


class PlatformKind(NamedTuple):
    """Platforms that are alike in all of this are joined."""

    offset: float
    thickness: float
    on_floor: bool
    color: str
    grassy: bool
    pattern: SurfacePattern

    @classmethod
    def from_platform(cls, thing: Platform) -> PlatformKind:
        return cls(
            thing.offset,
            thing.thickness,
            thing.on_floor,
            thing.base_color,
            thing.has_grass,
            SurfacePattern.from_object(thing),
        )


def ground_faces(layout: LevelData, setting: MeshOptions) -> list[tuple[Faces, SurfacePattern]]:
    kinds: dict[PlatformKind, list[ObjectDef]] = {}
    for thing in layout.objects:
        if isinstance(thing, Platform) and thing.is_merged_ground and (setting.plain or not thing.hidden):
            kinds.setdefault(PlatformKind.from_platform(thing), []).append(thing)
    shapes = [layout.union_of(things) for things in kinds.values()]
    pieces, kind_of = shapely.get_parts(np.array(shapes, object), return_index=True)
    tree, planes, parts = shapely.STRtree(pieces), [kind[:2] for kind in kinds], []
    for number, (kind, shape) in enumerate(zip(kinds, shapes, strict=True)):
        # Two colours in the same place and plane would flicker: the one written later wins.
        near = np.unique(tree.query(polygon_parts(shape))[1]).tolist()
        later = [pieces[each] for each in near if kind_of[each] > number and planes[kind_of[each]] == kind[:2]]
        visible = subtract_shape(shape, weld(later)) if later else shape
        for faces, finish in platform_faces(shapely.to_wkb(visible), kind, layout.periods, setting.plain):
            parts.append(
                (faces.transformed(layout.to_3d((0, 0), kind.offset)).with_object(kind.color, GROUND_ID), finish)
            )
    for sandy in (True, False) if setting.on_water else ():
        awash = [
            shape for kind, shape in zip(kinds, shapes, strict=True) if _touches_water(kind) and kind.grassy == sandy
        ]
        parts += (
            _lap_shore_faces(shapely.to_wkb(weld(awash)), sandy, layout.periods, setting.water_color) if awash else []
        )
    return parts if setting.plain or layout.art else [*parts, (_level_end_faces(layout), SurfacePattern())]


def floor_material(wet: bool, periods: Point) -> Material:
    return Material("water" if wet else "grass").world_mapped(
        _WATER_PATTERN_SIZE if wet else _GRASS_PATTERN_SIZE, periods
    )


def _touches_water(kind: PlatformKind) -> bool:
    return abs(kind.offset) < kind.thickness / 2 + 0.1


@lru_cache(maxsize=64)
def platform_faces(
    shape_bytes: bytes, kind: PlatformKind, periods: Point, plain: bool
) -> list[tuple[Faces, SurfacePattern]]:
    """A shape made solid, about the plane of play."""
    # The ends that this makes are cut off again, further in.
    shape = weld([clip_to_lap(shapely.from_wkb(shape_bytes), periods, 1 + kind.on_floor)])
    if shape.is_empty:
        return []
    if plain:
        parts = [(extrude(shape, kind.thickness, periods=periods), SurfacePattern())]
    elif kind.grassy:
        earth = fixed_color(
            "#ffffff" if kind.pattern.image else MATERIAL_COLORS.get(kind.pattern.material or "", EARTH_COLOR)
        )
        if kind.on_floor:
            grass, soil = floor_grassy_ground(shape, kind.thickness, earth, periods)
        else:
            grass, soil = platformer_grassy_ground(shape, kind.thickness, kind.offset, earth, periods)
        parts = [(grass, SurfacePattern()), (soil, kind.pattern)]
    else:
        parts = [(extrude(shape, kind.thickness, bevel=0.07, pattern=0.025, periods=periods), kind.pattern)]
    parts = [(_clip_to_lap(faces, periods), finish) for faces, finish in parts]
    return [
        (faces.rotated_to_floor() if kind.on_floor else faces, finish) for faces, finish in parts if len(faces.counts)
    ]


@lru_cache(maxsize=8)
def _lap_shore_faces(shape_bytes: bytes, sandy: bool, periods: Point, water: str) -> list[tuple[Faces, SurfacePattern]]:
    faces = shore_faces(clip_to_lap(shapely.from_wkb(shape_bytes), periods, SHORE_WIDTH + 2), sandy, periods)
    return [
        (_clip_to_lap(faces, periods).rotated_to_floor().with_object(water, NO_ID), SurfacePattern(casts_shadow=False))
    ]


def _clip_to_lap(faces: Faces, periods: Point) -> Faces:
    for axis, period in enumerate(periods):
        if period and len((faces := clip_faces(faces, axis, -period / 2, period / 2)).counts):
            low, high = faces.ranges(axis)
            faces = faces.take((high > -period / 2) | (low < high))  # an end exactly on the seam is drawn once
    return faces


def _level_end_faces(layout: LevelData) -> Faces:
    if layout.edges not in _END_BUILDERS:
        return merge_faces([])
    end, (across, along), middle = _END_BUILDERS[layout.edges], layout.half_sizes, layout.spawn[1]
    bottom, top = np.clip(layout.bounds[1::2], middle - _MAX_END_EXTENT, middle + _MAX_END_EXTENT)
    if layout.length:
        bottom, top = -along, along - 2
    elif layout.on_floor:
        bottom, top = middle - _MAX_END_EXTENT, middle + _MAX_END_EXTENT
    parts = [end(top - bottom + 2).transformed((side * (across + 0.06), (top + bottom) / 2 + 1, 0)) for side in (-1, 1)]
    if layout.length:
        parts += [end(layout.width).transformed((0, side * (along + 0.06), 0), angle=math.pi / 2) for side in (-1, 1)]
    faces = merge_faces(parts).with_object("#dfe3ea", NO_ID)
    return faces.rotated_to_floor() if layout.on_floor else faces


def _wall(height: float) -> Faces:
    """Thin, since on a closed ring each stands in the other end's ground."""
    return box((0.12, height, 2.2), bevel=0.03)


def _fence(height: float) -> Faces:
    """Red beams between two posts, where the level's end is deadly."""
    posts = [box((0.12, height, 0.16), (0, 0, side * 1.1), fixed_color("#4a5268")) for side in (-1, 1)]
    count = min(round(height / 0.45), 400)
    places = np.linspace((0, -height / 2, 0), (0, height / 2, 0), count + 2)[1:-1]
    beam = lathe([(0.05, -1.1), (0.05, 1.1)], 4, fixed_color("#ff3b30"), glow=1).transformed(angle=math.pi / 2, axis=0)
    return merge_faces([*posts, beam.replicated(places, np.ones(count))])


_END_BUILDERS = {"walls": _wall, "respawn": _fence}
