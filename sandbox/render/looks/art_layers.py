"""A level's layers of art: their sprites packed into one picture, their stamps as faces, and their solid rims."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap
from sandbox.level.files.limits import IMAGE_SIDE
from sandbox.level.objects.art import ArtLayer, piece_to_metres
from sandbox.render.geometry.faces import GLOW, Faces, merge_faces, rgb
from sandbox.render.geometry.materials import ART, Material
from sandbox.render.looks.sprites import UNIT_SQUARE, opaque_outline, sprite_bitmap
from sandbox.util.types import FloatArray

_PADDING, _MIP_LEVELS = 8, 3  # pixels of each sprite's own edge round it, which keep that many mipmaps from bleeding
_HUGE_COMPONENT = (
    1e6  # m; a grain that has every face cut on the world's grid, so that those which overlap share a chunk
)
_RIM_GLOW = 0.35


def art_planes(layers: tuple[ArtLayer, ...], assets: Assets) -> list[tuple[Faces, Material]]:
    """One for each z, the furthest first. Within one, a face's glow is its place in the order of drawing."""
    layers = tuple(layer for layer in layers if len(layer.stamps))
    if not layers:
        return []
    pictures = [[sprite_bitmap(piece, assets) for piece in layer.pieces] for layer in layers]
    sheet, places = _pack_atlas(list(dict.fromkeys(each for own in pictures for each in own)))
    by_depth: dict[float, list[Faces]] = {}
    for layer, own in zip(layers, pictures, strict=True):
        numbers, corners = layer.stamps[:, 0].astype(np.int64), layer.corners()
        uv = np.array([places[picture] for picture in own])[numbers]
        cover = np.array([piece.opacity for piece in layer.pieces])[numbers, None] * layer.opacity
        corners = np.concatenate([corners, np.full((len(corners), 4, 1), layer.z)], axis=2)
        by_depth.setdefault(layer.z, []).append(
            Faces.from_corners(corners, (0, 0, -1), (*rgb(layer.color), 0), cover, uv=uv)
        )
    found = []
    for z in sorted(by_depth, reverse=True):
        faces = merge_faces(by_depth[z])
        faces.vertices[:, GLOW] = np.repeat(np.arange(len(faces.counts)), faces.counts)
        found.append(
            (
                replace(faces, component_sizes=np.full_like(faces.component_sizes, _HUGE_COMPONENT) * (1, 1, 0, 0)),
                Material(ART, sheet, casts_shadow=False),
            )
        )
    return found


def art_rim(layer: ArtLayer, assets: Assets) -> Faces:
    """Edges where two tiles meet are left out."""
    edges, colors, numbers = [np.zeros((0, 2, 2))], [np.zeros((0, 3))], layer.stamps[:, 0]
    order = np.argsort(numbers, kind="stable")
    groups = np.split(layer.stamps[order, 1:], np.searchsorted(numbers[order], np.arange(1, len(layer.pieces))))
    for piece, places in zip(layer.pieces, groups, strict=False):
        own, paints = opaque_outline(sprite_bitmap(piece, assets))
        edges.append((piece_to_metres(piece, own) + places[:, None, None]).reshape(-1, 2, 2))
        colors.append(np.tile(paints, (len(places), 1)))
    ends, paints = np.concatenate(edges), np.concatenate(colors) * rgb(layer.color)
    along = ends[:, 1] - ends[:, 0]
    keys = np.column_stack([ends.mean(1), np.abs(along)]).round(3) + 0.0
    _, first, group = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    facing = np.sign((along * along[first[group.ravel()]]).sum(1))
    kept = np.bincount(group.ravel(), facing < 0)[group.ravel()] == 0
    ends, along, paints = ends[kept], along[kept], paints[kept]
    depths = np.broadcast_to(layer.z + np.array([0.002, 0.002, layer.depth, layer.depth])[:, None], (len(ends), 4, 1))
    normals = np.column_stack([along[:, 1], -along[:, 0], 0 * along[:, 0]]) / np.hypot(*along.T)[:, None]
    corners = np.concatenate([ends[:, (0, 1, 1, 0)], depths], axis=2)
    return Faces.from_corners(corners, normals[:, None], np.pad(paints, ((0, 0), (0, 1)))[:, None], glow=_RIM_GLOW)


def _pack_atlas(pictures: list[Bitmap], shrink: int = 1) -> tuple[Bitmap, dict[Bitmap, FloatArray]]:
    """On shelves, the tallest first; with the corners of each. If they do not fit, every second pixel is left out."""
    parts = {each: each.pixels[::shrink, ::shrink] for each in sorted(pictures, key=lambda each: -len(each.pixels))}
    cells = {
        each: [-(-side // _PADDING) * _PADDING + 2 * _PADDING for side in part.shape[:2]]
        for each, part in parts.items()
    }
    width = max(
        math.isqrt(sum(high * wide for high, wide in cells.values())) * 5 // 4, *(wide for _, wide in cells.values())
    )
    corners, x, top, bottom = {}, 0, 0, 0
    for each, (high, wide) in cells.items():
        x, top = (0, bottom) if x + wide > width else (x, top)
        corners[each], x, bottom = (x, top), x + wide, max(bottom, top + high)
    width = -(-width // _PADDING) * _PADDING
    if max(width, bottom) > IMAGE_SIDE.maximum and shrink < IMAGE_SIDE.maximum:
        return _pack_atlas(pictures, 2 * shrink)
    sheet, places = np.zeros((bottom, width, 4), np.uint8), {}
    for each, (x, y) in corners.items():
        (high, wide), (rows, columns) = cells[each], parts[each].shape[:2]
        margins = (_PADDING, high - rows - _PADDING), (_PADDING, wide - columns - _PADDING), (0, 0)
        sheet[y : y + high, x : x + wide] = np.pad(parts[each], margins, mode="edge")
        places[each] = (UNIT_SQUARE * (columns, rows) + (x + _PADDING, bottom - y - _PADDING - rows)) / (width, bottom)
    return Bitmap(sheet, pixelated=True, max_mip_levels=_MIP_LEVELS), places
