"""An object's look with what its file adds: a material, an image or a model."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap, placeholder_bitmap
from sandbox.level.assets.models import Model
from sandbox.level.objects.base import GRASS_COLOR, ObjectDef
from sandbox.level.objects.builtin import Ball, Crate, Platform, Scenery
from sandbox.render.geometry.faces import Faces, merge_faces, rgb
from sandbox.render.geometry.materials import DEFAULT_MATERIAL, Material
from sandbox.render.looks import objects, scenery, switches  # noqa: F401 - importing registers their looks
from sandbox.render.looks.billboards import billboard_material, billboards_on_vertices
from sandbox.render.looks.facing import face_heading, model_animation
from sandbox.render.looks.registry import MeshPart, extrude_object, hide_when_touched, look, plain_look
from sandbox.render.looks.sprites import sprite_look
from sandbox.render.looks.world.ground import PlatformKind, SurfacePattern, platform_faces
from sandbox.util.caching import weak_cache
from sandbox.util.types import FloatArray, Point, Triple


def ground_material(finish: SurfacePattern, assets: Assets, periods: Point) -> Material:
    style = _material_for(finish, assets)
    return style.world_mapped(finish.size, periods) if style.patterned else style


def object_parts(thing: ObjectDef, assets: Assets) -> list[MeshPart]:
    pieces = _base_parts(thing, assets)
    if thing.billboard_size is None:
        return pieces
    picture = assets.bitmap(thing.billboard_image) if thing.billboard_image else None
    color, style = thing.billboard_color or ("#ffffff" if picture else GRASS_COLOR), billboard_material(picture)
    first, rest = pieces[0], tuple((piece.faces, piece.scale) for piece in pieces[1:])
    faces = billboards_on_vertices(first.faces, first.scale, rest, thing.billboard_size, color, bool(picture))
    # They stay on the vertices of a sprite or a model that turns round.
    animation = first.animation if thing.sprite or thing.model else hide_when_touched if thing.consumable else None
    return [*pieces, MeshPart(faces, animation=animation, instanced=True, material=style)]


def _base_parts(thing: ObjectDef, assets: Assets) -> list[MeshPart]:
    if thing.sprite:
        return sprite_look(thing, thing.sprite, assets)
    if thing.model:
        return _model_parts(thing, assets.model_for(thing), assets)
    if isinstance(thing, Platform) and thing.has_grass:
        parts = platform_faces(
            shapely.to_wkb(shapely.Polygon(thing.corners())), PlatformKind.from_platform(thing), (0, 0), False
        )
        return [_apply_pattern(MeshPart(faces), thing, finish, assets) for faces, finish in parts]
    # A picture needs a clear face, and planks, a frame or stripes would hide a material's own.
    boxy = isinstance(thing, Crate | Platform) or getattr(thing, "shape", "") == "box"
    bevel = 0.05 if thing.material and not isinstance(thing, Scenery) else 0  # a wall's ends must meet unseen
    pieces = look(thing)
    if thing.image or thing.material:
        pieces = (
            [MeshPart(extrude_object(thing, bevel))]
            if boxy
            else plain_look(thing)
            if isinstance(thing, Ball)
            else pieces
        )
    return [_apply_pattern(piece, thing, SurfacePattern.from_object(thing), assets) for piece in pieces]


def _material_for(finish: SurfacePattern, assets: Assets) -> Material:
    picture = assets.bitmap(finish.image) if finish.image else None
    atlas = finish.atlas if finish.image in assets.bitmaps else None
    return Material(finish.material or "", picture, casts_shadow=finish.casts_shadow, atlas=atlas)


def _apply_pattern(piece: MeshPart, thing: ObjectDef, finish: SurfacePattern, assets: Assets) -> MeshPart:
    if finish == SurfacePattern():
        return piece
    once = bool(finish.image) and not thing.pattern_size and not thing.atlas
    sizes = thing.size_3d if once else (finish.size,) * 3
    return replace(
        piece, faces=_with_pattern_uvs(piece.faces, piece.scale, sizes), material=_material_for(finish, assets)
    )


@weak_cache(maxsize=1024)
def _with_pattern_uvs(faces: Faces, scale: Triple, sizes: Triple) -> Faces:
    """From its low corner, so that a pattern starts whole."""
    units = np.divide(scale, sizes)
    return faces.with_box_uvs(units, -faces.vertices[:, :3].min(0) * units)


def _model_parts(thing: ObjectDef, model: Model | None, assets: Assets) -> list[MeshPart]:
    animation = model_animation(thing)
    if model is None:
        faces = _with_pattern_uvs(extrude_object(thing, 0), (1, 1, 1), (1, 1, 1))
        return [MeshPart(faces, animation=animation, material=Material(bitmap=placeholder_bitmap()))]
    (scale, sunk), yaws = _fit_model(thing, model), animation is face_heading
    pieces = [
        MeshPart(
            faces,
            scale,
            animation,
            instanced=True,
            material=Material(bitmap=picture) if picture else DEFAULT_MATERIAL,
            yaws=yaws,
        )
        for faces, picture in _model_faces(model, thing.base_color, round(sunk / scale[1], 6))
    ]
    return [
        piece if piece.material.bitmap else _apply_pattern(piece, thing, SurfacePattern.from_object(thing), assets)
        for piece in pieces
    ]


def fitted_model_size(thing: ObjectDef, model: Model) -> tuple[FloatArray, float]:
    """The size at which a model is drawn, and how far its middle is below the object's, in metres."""
    scale, sunk = _fit_model(thing, model)
    return (model.bounds[1] - model.bounds[0]) * scale, sunk


def _fit_model(thing: ObjectDef, model: Model) -> tuple[Triple, float]:
    """Its scale, and how many metres its middle is below the object's, so that both stand at the same height."""
    low, high = model.bounds
    own = np.maximum(high - low, 1e-6 * max(float((high - low).max()), 1e-9))
    ratios = np.divide(thing.size_3d, own)
    sized = not isinstance(thing, Scenery) or "size" in thing.model_fields_set or bool(thing.points)
    thick = bool(thing.depth or thing.height)
    given = np.array((sized, thick, sized) if thing.on_floor else (sized, sized, thick))
    if thing.fit == "inside":
        ratios = np.full(3, ratios[given].min() if given.any() else 1.0)
    # With no height to go by, it stays centred on `at`; but on a floor everything has a floor to stand on.
    sunk = (thing.size_3d[1] - own[1] * ratios[1]) / 2 if given[1] or thing.on_floor else 0.0
    x, y, z = ratios.tolist()
    return (x, y, z), float(sunk)


@weak_cache(maxsize=256)
def _model_faces(model: Model, tint: str, sunk: float) -> list[tuple[Faces, Bitmap | None]]:
    middle, by_picture = np.add(*model.bounds) / 2 + (0, sunk, 0), dict[Bitmap | None, list[Faces]]()
    for part in model.parts:
        paints = np.concatenate([part.colors * rgb(tint), np.zeros((len(part.colors), 3, 1))], axis=-1)
        by_picture.setdefault(part.bitmap, []).append(
            Faces.from_corners(part.corners - middle, part.normals, paints, uv=part.uv)
        )
    merged = {picture: merge_faces(parts) for picture, parts in by_picture.items()}
    # The model is one piece: cutting one part and not the next would open a crack.
    grain: FloatArray = np.max([faces.component_sizes.max(0) for faces in merged.values()], axis=0)
    return [
        (replace(faces, component_sizes=np.broadcast_to(grain, faces.component_sizes.shape)), key)
        for key, faces in merged.items()
    ]
