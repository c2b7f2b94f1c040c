"""Writes a baked level as binary glTF."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from sandbox.level.layout import Layout
from sandbox.level.models import TOWARDS_VIEWER, to_linear
from sandbox.level.pictures import Picture
from sandbox.render.baking import Baked
from sandbox.render.faces import FIRST_OBJECT, GROUND
from sandbox.render.styles import ART, SPRITE, Atlas, Style
from sandbox.render.textures import tiles_of
from sandbox.state import Floats, Integers, Point
from sandbox.weak_cache import weak_cache

HEADROOM = 1.15  # a material's image is this much darker, and the colours under it this much lighter

_MOST_NAMED = 2000  # objects; a level with more has them all in one mesh
_LARGEST_SWATCH = 8  # units of a material a side
_LARGEST_TILE = 256  # pixels
_UNLIT = "KHR_materials_unlit"
_CRISP_SAMPLER = {"magFilter": 9728, "wrapS": 33071, "wrapT": 33071}  # GL_NEAREST, and GL_CLAMP_TO_EDGE

Swatcher = Callable[[str, Point], Picture]  # draws a material, so many units wide and high


class Glb(NamedTuple):
    content: bytes
    triangles: int
    left_out: int  # triangles where the bend shows nothing


def write_glb(layout: Layout, parts: list[Baked], swatch: Swatcher) -> Glb:
    """A named mesh for each object. With nothing to write, the content is empty."""
    by_name: defaultdict[tuple[str, Style], list[tuple[Baked, Integers]]] = defaultdict(list)
    for part in parts:
        triangles, style = part.triangles[part.shown], _as_exported(part.style)
        owners = part.owners[triangles[:, 0]]
        if len(layout.objects) > _MOST_NAMED:
            owners = np.minimum(owners, FIRST_OBJECT)
        for owner in np.unique(owners).tolist():
            by_name[_name(layout, owner), style].append((part, triangles[owners == owner]))
    materials = {style: _material(style, swatch) for style in dict.fromkeys(style for _, style in by_name)}
    scene = trimesh.Scene()
    for (name, style), pieces in by_name.items():
        scene.add_geometry(_mesh(pieces, style, materials[style]), geom_name=name)
    shown = np.concatenate([np.zeros(0, bool), *(part.shown for part in parts)])
    content = scene.export(file_type="glb", include_normals=True, tree_postprocessor=_unlit_sprites) if by_name else b""
    return Glb(content, int(shown.sum()), int((~shown).sum()))


def _unlit_sprites(gltf: dict[str, Any]) -> None:
    """Sprites and art are unlit and crisp, which trimesh's materials cannot say."""
    for material in gltf.get("materials", ()):
        if material["name"] in (ART, SPRITE):
            material["extensions"] = {_UNLIT: {}}
            gltf |= {"extensionsUsed": [_UNLIT], "samplers": [_CRISP_SAMPLER]}
            texture = material["pbrMetallicRoughness"]["baseColorTexture"]
            gltf["textures"].append(gltf["textures"][texture["index"]] | {"sampler": 0})
            texture["index"] = len(gltf["textures"]) - 1


def _name(layout: Layout, owner: int) -> str:
    if owner < FIRST_OBJECT:
        return "ground" if owner == GROUND else "surroundings"
    return "objects" if len(layout.objects) > _MOST_NAMED else layout.name_of(owner - FIRST_OBJECT)


def _as_exported(style: Style) -> Style:
    """A material becomes an image that repeats after a few units, and a whole number of times in its own period."""
    if style.picture and style.atlas:
        return Style(picture=_shuffled(style.picture, style.atlas), period=(_LARGEST_SWATCH, _LARGEST_SWATCH))
    if not style.procedural:
        return Style(style.material, style.picture, period=(1, 1))
    across, up = (max(size for size in range(1, _LARGEST_SWATCH + 1) if not period % size) for period in style.period)
    return Style(style.material, period=(across, up))


@weak_cache(maxsize=16)
def _shuffled(picture: Picture, atlas: Atlas) -> Picture:
    """An engine has no such shader, so random tiles become a larger picture, which does repeat."""
    tiles, chance = tiles_of(picture.pixels, atlas), np.random.default_rng(0)
    side = min(max(tiles.shape[1:3]), _LARGEST_TILE)
    squares = [np.asarray(Image.fromarray(tile).resize((side, side))) for tile in tiles]
    picks = chance.integers((len(tiles), 4 if atlas.turns else 1), size=(_LARGEST_SWATCH, _LARGEST_SWATCH, 2))
    return Picture(np.vstack([np.hstack([np.rot90(squares[tile], turns) for tile, turns in row]) for row in picks]))


def _material(style: Style, swatch: Swatcher) -> Any:
    picture = swatch(style.material, style.period) if style.procedural else style.picture
    cut_out = picture is not None and bool((picture.pixels[..., 3] < 128).any())
    return PBRMaterial(
        name=style.material or ("image" if picture else "paint"),
        baseColorTexture=Image.fromarray(picture.pixels) if picture else None,
        metallicFactor=0.0,
        roughnessFactor=0.9,
        alphaMode="BLEND" if style.material == ART else "MASK" if cut_out else None,
    )


def _mesh(pieces: list[tuple[Baked, Integers]], style: Style, material: Any) -> Any:
    columns: list[Floats] = []
    faces, count = [], 0
    for part, triangles in pieces:
        used, numbers = np.unique(triangles, return_inverse=True)
        columns.append(np.hstack([each[used] for each in (part.bent, part.normals, part.colors, part.uv)]))
        faces.append(numbers.reshape(-1, 3) + count)
        count += len(used)
    positions, normals, colors, opacity, uv = np.split(np.concatenate(columns), (3, 6, 9, 10), axis=1)
    normals[np.linalg.norm(normals, axis=1) < 0.5] = 0, 1, 0  # where the bend squeezes a face to nothing
    visual = TextureVisuals(uv=uv / style.period if style.patterned else None, material=material)
    linear = to_linear(colors * (HEADROOM if style.procedural else 1))
    visual.vertex_attributes["color"] = (np.hstack([linear, opacity]) * 255).round().astype(np.uint8)
    # Turning z round is a mirroring, which also turns each triangle over.
    return trimesh.Trimesh(
        positions * TOWARDS_VIEWER,
        np.concatenate(faces)[:, ::-1],
        vertex_normals=normals * TOWARDS_VIEWER,
        visual=visual,
        process=False,
    )
