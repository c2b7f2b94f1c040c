"""An object's look with what its file adds: a material, an image or a model."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from sandbox.level.assets import Assets
from sandbox.level.models import Model
from sandbox.level.objects import Ball, Crate, Platform, Scenery
from sandbox.level.pictures import Picture, placeholder
from sandbox.level.things import GRASS, Thing
from sandbox.render.faces import Faces, rgb, together
from sandbox.render.looks import controls, playthings, scenery  # noqa: F401 - importing registers their looks
from sandbox.render.looks.billboards import billboard_style, on_vertices
from sandbox.render.looks.facing import face_heading, model_animation
from sandbox.render.looks.ground import Finish, Kind, body
from sandbox.render.looks.pieces import Piece, look, plain_look, solid, vanish
from sandbox.render.looks.sprites import sprite_look
from sandbox.render.styles import PLAIN, Style
from sandbox.state import Floats, Point, Triple
from sandbox.weak_cache import weak_cache


def ground_style(finish: Finish, assets: Assets, periods: Point) -> Style:
    style = _style(finish, assets)
    return style.across_level(finish.size, periods) if style.patterned else style


def dressed(thing: Thing, assets: Assets) -> list[Piece]:
    pieces = _bare(thing, assets)
    if thing.billboard_size is None:
        return pieces
    picture = assets.picture(thing.billboard_image) if thing.billboard_image else None
    color, style = thing.billboard_color or ("#ffffff" if picture else GRASS), billboard_style(picture)
    first, rest = pieces[0], tuple((piece.faces, piece.scale) for piece in pieces[1:])
    faces = on_vertices(first.faces, first.scale, rest, thing.billboard_size, color, bool(picture))
    # They stay on the vertices of a sprite or a model that turns round.
    animation = first.animation if thing.sprite or thing.model else vanish if thing.used_up else None
    return [*pieces, Piece(faces, animation=animation, shared=True, style=style)]


def _bare(thing: Thing, assets: Assets) -> list[Piece]:
    if thing.sprite:
        return sprite_look(thing, thing.sprite, assets)
    if thing.model:
        return _modelled(thing, assets.model_of(thing), assets)
    if isinstance(thing, Platform) and thing.grassy:
        parts = body(shapely.to_wkb(shapely.Polygon(thing.corners())), Kind.of(thing), (0, 0), False)
        return [_finished(Piece(faces), thing, finish, assets) for faces, finish in parts]
    # A picture needs a clear face, and planks, a frame or stripes would hide a material's own.
    boxy = isinstance(thing, Crate | Platform) or getattr(thing, "shape", "") == "box"
    bevel = 0.05 if thing.material and not isinstance(thing, Scenery) else 0  # a wall's ends must meet unseen
    pieces = look(thing)
    if thing.image or thing.material:
        pieces = [Piece(solid(thing, bevel))] if boxy else plain_look(thing) if isinstance(thing, Ball) else pieces
    return [_finished(piece, thing, Finish.of(thing), assets) for piece in pieces]


def _style(finish: Finish, assets: Assets) -> Style:
    picture = assets.picture(finish.image) if finish.image else None
    atlas = finish.atlas if finish.image in assets.pictures else None
    return Style(finish.material or "", picture, casts=finish.casts, atlas=atlas)


def _finished(piece: Piece, thing: Thing, finish: Finish, assets: Assets) -> Piece:
    if finish == Finish():
        return piece
    once = bool(finish.image) and not thing.pattern_size and not thing.atlas
    sizes = thing.bulk if once else (finish.size,) * 3
    return replace(piece, faces=_mapped(piece.faces, piece.scale, sizes), style=_style(finish, assets))


@weak_cache(maxsize=1024)
def _mapped(faces: Faces, scale: Triple, sizes: Triple) -> Faces:
    """From its low corner, so that a pattern starts whole."""
    units = np.divide(scale, sizes)
    return faces.mapped(units, -faces.vertices[:, :3].min(0) * units)


def _modelled(thing: Thing, model: Model | None, assets: Assets) -> list[Piece]:
    animation = model_animation(thing)
    if model is None:
        faces = _mapped(solid(thing, 0), (1, 1, 1), (1, 1, 1))
        return [Piece(faces, animation=animation, style=Style(picture=placeholder()))]
    (scale, sunk), yaws = _fit(thing, model), animation is face_heading
    pieces = [
        Piece(faces, scale, animation, shared=True, style=Style(picture=picture) if picture else PLAIN, yaws=yaws)
        for faces, picture in _model_faces(model, thing.paint, round(sunk / scale[1], 6))
    ]
    return [piece if piece.style.picture else _finished(piece, thing, Finish.of(thing), assets) for piece in pieces]


def fitted_bulk(thing: Thing, model: Model) -> tuple[Floats, float]:
    """The size at which a model is drawn, and how far its middle is below the object's, in metres."""
    scale, sunk = _fit(thing, model)
    return (model.bounds[1] - model.bounds[0]) * scale, sunk


def _fit(thing: Thing, model: Model) -> tuple[Triple, float]:
    """Its scale, and how many metres its middle is below the object's, so that both stand at the same height."""
    low, high = model.bounds
    own = np.maximum(high - low, 1e-6 * max(float((high - low).max()), 1e-9))
    ratios = np.divide(thing.bulk, own)
    sized = not isinstance(thing, Scenery) or "size" in thing.model_fields_set or bool(thing.points)
    thick = bool(thing.depth or thing.height)
    given = np.array((sized, thick, sized) if thing.on_floor else (sized, sized, thick))
    if thing.fit == "inside":
        ratios = np.full(3, ratios[given].min() if given.any() else 1.0)
    # With no height to go by, it stays centred on `at`; but on a floor everything has a floor to stand on.
    sunk = (thing.bulk[1] - own[1] * ratios[1]) / 2 if given[1] or thing.on_floor else 0.0
    x, y, z = ratios.tolist()
    return (x, y, z), float(sunk)


@weak_cache(maxsize=256)
def _model_faces(model: Model, tint: str, sunk: float) -> list[tuple[Faces, Picture | None]]:
    middle, by_picture = np.add(*model.bounds) / 2 + (0, sunk, 0), dict[Picture | None, list[Faces]]()
    for part in model.parts:
        paints = np.concatenate([part.colors * rgb(tint), np.zeros((len(part.colors), 3, 1))], axis=-1)
        by_picture.setdefault(part.picture, []).append(
            Faces.of(part.corners - middle, part.normals, paints, uv=part.uv)
        )
    merged = {picture: together(parts) for picture, parts in by_picture.items()}
    # The model is one piece: cutting one part and not the next would open a crack.
    grain: Floats = np.max([faces.grain.max(0) for faces in merged.values()], axis=0)
    return [(replace(faces, grain=np.broadcast_to(grain, faces.grain.shape)), key) for key, faces in merged.items()]
