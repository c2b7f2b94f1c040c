"""Flat pictures as faces: one in an object's place, and the solid rim behind one that is ground."""

from __future__ import annotations

from functools import cache

import numpy as np
import shapely

from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap, crop_sprite, placeholder_bitmap
from sandbox.level.geometry.polygons import boundary_rings, polygon_edges
from sandbox.level.objects.art import Sprite
from sandbox.level.objects.base import CircleDef, ObjectDef
from sandbox.render.geometry.faces import OBJECT_COLOR, Faces, merge_faces
from sandbox.render.geometry.materials import SPRITE, Material
from sandbox.render.looks.facing import sprite_animation
from sandbox.render.looks.registry import MeshPart
from sandbox.util.caching import weak_cache
from sandbox.util.types import FloatArray

UNIT_SQUARE = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])

_MAX_OUTLINE_CELLS = 32  # along a side, at most


def sprite_bitmap(sprite: Sprite, assets: Assets) -> Bitmap:
    whole = assets.bitmaps.get(sprite.image)
    return crop_sprite(whole, sprite.part, sprite.flip, sprite.clear) if whole else placeholder_bitmap()


def sprite_look(thing: ObjectDef, sprite: Sprite, assets: Assets) -> list[MeshPart]:
    picture, (width, height, depth) = sprite_bitmap(sprite, assets), thing.size_3d
    if isinstance(thing, CircleDef) and not thing.on_floor:  # it keeps its proportions
        height, width = (np.divide(picture.pixels.shape[:2], max(picture.pixels.shape[:2])) * width).tolist()
    style = Material(SPRITE, picture, casts_shadow=False)
    return [MeshPart(_quad(thing.on_floor), (width, height, depth), sprite_animation(thing), True, style)]


@cache
def _quad(on_floor: bool) -> Faces:
    corners = np.column_stack([UNIT_SQUARE - 0.5, np.zeros(4)])[None]
    faces = merge_faces(Faces.from_corners(corners, (0, 0, side), OBJECT_COLOR, uv=UNIT_SQUARE) for side in (-1, 1))
    return faces.rotated_to_floor() if on_floor else faces


@weak_cache(maxsize=1)
def opaque_outline(picture: Bitmap) -> tuple[FloatArray, FloatArray]:
    """The edges round what is opaque, in shares of its size about its middle; and the colour just inside each."""
    rows, columns = (
        np.linspace(0, side, min(side, _MAX_OUTLINE_CELLS), endpoint=False) + side / min(side, _MAX_OUTLINE_CELLS) / 2
        for side in picture.pixels.shape[:2]
    )
    coarse = picture.pixels[::-1][rows.astype(np.int64)][:, columns.astype(np.int64)]
    opaque, size = coarse[..., 3] > 127, np.array(coarse.shape[1::-1])
    row, column = np.nonzero(np.diff(opaque, axis=1, prepend=False, append=False))
    shape = shapely.union_all(shapely.box(column[::2], row[::2], column[1::2], row[::2] + 1)).simplify(0.8)
    edges = np.concatenate([np.zeros((0, 2, 2)), *map(polygon_edges, boundary_rings(shape))])
    along = edges[:, 1] - edges[:, 0]
    inward = along[:, ::-1] * (-1, 1) / np.linalg.norm(along, axis=1, keepdims=True)
    # At several places, and deep enough to be past a drawn outline.
    shares = np.linspace(0.1, 0.9, 8)[:, None, None, None]
    depths = (np.array([0.08, 0.14]) * size.min() + 0.5)[:, None, None]
    x, y = np.moveaxis((edges[:, 0] + shares * along + depths * inward).clip(0, size - 1).astype(np.int64), -1, 0)
    weights = coarse[y, x, 3:] + 1e-3
    return edges / size - 0.5, (coarse[y, x, :3] * weights).sum((0, 1)) / weights.sum((0, 1)) / 255
