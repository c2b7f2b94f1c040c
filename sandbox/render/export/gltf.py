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

from sandbox.level.assets.images import Bitmap
from sandbox.level.assets.models import FLIP_Z, srgb_to_linear
from sandbox.level.level_data import LevelData
from sandbox.render.export.bake import BakedMesh
from sandbox.render.geometry.faces import FIRST_OBJECT_ID, GROUND_ID
from sandbox.render.geometry.materials import ART, SPRITE, Material, TextureAtlas
from sandbox.render.passes.texture_cache import split_atlas
from sandbox.util.caching import weak_cache
from sandbox.util.types import FloatArray, IntArray, Point

HEADROOM = 1.15  # a material's image is this much darker, and the colours under it this much lighter

_MAX_NAMED_OBJECTS = 2000  # objects; a level with more has them all in one mesh
_MAX_SWATCH_UNITS = 8  # units of a material a side
_MAX_TILE_SIZE = 256  # pixels
_UNLIT = "KHR_materials_unlit"
_NEAREST_SAMPLER = {"magFilter": 9728, "wrapS": 33071, "wrapT": 33071}  # GL_NEAREST, and GL_CLAMP_TO_EDGE

SwatchRenderer = Callable[[str, Point], Bitmap]  # draws a material, so many units wide and high


class Glb(NamedTuple):
    content: bytes
    triangles: int
    omitted_triangles: int  # triangles where the bend shows nothing


def write_glb(layout: LevelData, parts: list[BakedMesh], swatch: SwatchRenderer) -> Glb:
    """A named mesh for each object. With nothing to write, the content is empty."""
    by_name: defaultdict[tuple[str, Material], list[tuple[BakedMesh, IntArray]]] = defaultdict(list)
    for part in parts:
        triangles, style = part.triangles[part.shown], _exportable_material(part.material)
        owners = part.object_ids[triangles[:, 0]]
        if len(layout.objects) > _MAX_NAMED_OBJECTS:
            owners = np.minimum(owners, FIRST_OBJECT_ID)
        for owner in np.unique(owners).tolist():
            by_name[_mesh_name(layout, owner), style].append((part, triangles[owners == owner]))
    materials = {style: _pbr_material(style, swatch) for style in dict.fromkeys(style for _, style in by_name)}
    scene = trimesh.Scene()
    for (name, style), pieces in by_name.items():
        scene.add_geometry(_merge_meshes(pieces, style, materials[style]), geom_name=name)
    shown = np.concatenate([np.zeros(0, bool), *(part.shown for part in parts)])
    content = (
        scene.export(file_type="glb", include_normals=True, tree_postprocessor=_mark_sprites_unlit) if by_name else b""
    )
    return Glb(content, int(shown.sum()), int((~shown).sum()))


def _mark_sprites_unlit(gltf: dict[str, Any]) -> None:
    """Sprites and art are unlit and crisp, which trimesh's materials cannot say."""
    for material in gltf.get("materials", ()):
        if material["name"] in (ART, SPRITE):
            material["extensions"] = {_UNLIT: {}}
            gltf |= {"extensionsUsed": [_UNLIT], "samplers": [_NEAREST_SAMPLER]}
            texture = material["pbrMetallicRoughness"]["baseColorTexture"]
            gltf["textures"].append(gltf["textures"][texture["index"]] | {"sampler": 0})
            texture["index"] = len(gltf["textures"]) - 1


def _mesh_name(layout: LevelData, owner: int) -> str:
    if owner < FIRST_OBJECT_ID:
        return "ground" if owner == GROUND_ID else "surroundings"
    return "objects" if len(layout.objects) > _MAX_NAMED_OBJECTS else layout.name_of(owner - FIRST_OBJECT_ID)


def _exportable_material(style: Material) -> Material:
    """A material becomes an image that repeats after a few units, and a whole number of times in its own period."""
    if style.bitmap and style.atlas:
        return Material(bitmap=_bake_atlas(style.bitmap, style.atlas), uv_period=(_MAX_SWATCH_UNITS, _MAX_SWATCH_UNITS))
    if not style.procedural:
        return Material(style.name, style.bitmap, uv_period=(1, 1))
    across, up = (
        max(size for size in range(1, _MAX_SWATCH_UNITS + 1) if not period % size) for period in style.uv_period
    )
    return Material(style.name, uv_period=(across, up))


@weak_cache(maxsize=16)
def _bake_atlas(picture: Bitmap, atlas: TextureAtlas) -> Bitmap:
    """An engine has no such shader, so random tiles become a larger picture, which does repeat."""
    tiles, chance = split_atlas(picture.pixels, atlas), np.random.default_rng(0)
    side = min(max(tiles.shape[1:3]), _MAX_TILE_SIZE)
    squares = [np.asarray(Image.fromarray(tile).resize((side, side))) for tile in tiles]
    picks = chance.integers(
        (len(tiles), 4 if atlas.random_rotation else 1), size=(_MAX_SWATCH_UNITS, _MAX_SWATCH_UNITS, 2)
    )
    return Bitmap(np.vstack([np.hstack([np.rot90(squares[tile], turns) for tile, turns in row]) for row in picks]))


def _pbr_material(style: Material, swatch: SwatchRenderer) -> Any:
    picture = swatch(style.name, style.uv_period) if style.procedural else style.bitmap
    cut_out = picture is not None and bool((picture.pixels[..., 3] < 128).any())
    return PBRMaterial(
        name=style.name or ("image" if picture else "paint"),
        baseColorTexture=Image.fromarray(picture.pixels) if picture else None,
        metallicFactor=0.0,
        roughnessFactor=0.9,
        alphaMode="BLEND" if style.name == ART else "MASK" if cut_out else None,
    )


def _merge_meshes(pieces: list[tuple[BakedMesh, IntArray]], style: Material, material: Any) -> Any:
    columns: list[FloatArray] = []
    faces, count = [], 0
    for part, triangles in pieces:
        used, numbers = np.unique(triangles, return_inverse=True)
        columns.append(
            np.hstack([each[used] for each in (part.bent, part.normals, part.colors, part.opacity, part.uv)])
        )
        faces.append(numbers.reshape(-1, 3) + count)
        count += len(used)
    positions, normals, colors, opacity, uv = np.split(np.concatenate(columns), (3, 6, 9, 10), axis=1)
    normals[np.linalg.norm(normals, axis=1) < 0.5] = 0, 1, 0  # where the bend squeezes a face to nothing
    visual = TextureVisuals(uv=uv / style.uv_period if style.patterned else None, material=material)
    linear = srgb_to_linear(colors * (HEADROOM if style.procedural else 1))
    visual.vertex_attributes["color"] = (np.hstack([linear, opacity]) * 255).round().astype(np.uint8)
    # Turning z round is a mirroring, which also turns each triangle over.
    return trimesh.Trimesh(
        positions * FLIP_Z,
        np.concatenate(faces)[:, ::-1],
        vertex_normals=normals * FLIP_Z,
        visual=visual,
        process=False,
    )
