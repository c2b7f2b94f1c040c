"""Builds and caches the meshes of a level's art layers."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sandbox.level.assets.blend_modes import fit_alpha_blending
from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap
from sandbox.level.level_data import LevelData
from sandbox.level.objects.art import ArtLayer
from sandbox.render.geometry.faces import merge_faces, rgb
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, build_chunks
from sandbox.render.looks.art.atlas import ArtAnimations, ArtAtlas
from sandbox.render.looks.art.layers import ArtPlane, art_planes, art_rim
from sandbox.render.scene.art.scrolling import ArtView, ScrollingPlane
from sandbox.util.caching import Memo

_EXPORT_GAP = 0.001  # m between exported layers of one z, which another engine would not draw in order


class ArtMeshes(NamedTuple):
    """A level's art layers as meshes: transparent planes, and the opaque rims that give them depth."""

    planes: list[ScrollingPlane]  # back to front
    rims: MeshBatch
    bitmaps: frozenset[Bitmap] = frozenset()
    animations: ArtAnimations | None = None


class ArtLayerCache:
    """Owns the `ArtMeshes` of a level, and rebuilds them when its art or assets change."""

    def __init__(self) -> None:
        self._mesh_cache, self._meshes = MeshCache(), Memo[ArtMeshes]()

    def get(self, layout: LevelData, assets: Assets) -> ArtMeshes:
        return self._meshes.get((layout.art, layout.art and assets, layout.period), lambda: self._build(layout, assets))

    def free(self) -> None:
        self._mesh_cache.keep_only([])

    def _build(self, layout: LevelData, assets: Assets) -> ArtMeshes:
        art = _build_meshes(list(layout.art), layout.period, assets, self._mesh_cache)
        batches = (*(plane.batch for plane in art.planes), art.rims)
        self._mesh_cache.keep_only([mesh for batch in batches for mesh in batch.meshes])
        return art


def exported_art(
    layout: LevelData, assets: Assets, mesh_cache: MeshCache, blend_modes: Collection[str]
) -> list[MeshBatch]:
    """Return the rims and then the planes, at rest and repeated over the level.

    A layer whose mode is neither normal nor one of `blend_modes` is approximated by alpha blending.
    """
    layers = [layer for layer in layout.art if len(layer.stamps)]
    gaps = [_EXPORT_GAP * sum(other.z == layer.z for other in layers[:index]) for index, layer in enumerate(layers)]
    layers = [replace(layer, z=layer.z - gap) for layer, gap in zip(layers, gaps, strict=True)]
    kept = [layer for layer in layers if layer.blend in ("normal", *blend_modes)]
    planes = art_planes(kept, _atlas_of(kept, assets)) if kept else []
    planes += [_alpha_blended(layer, assets) for layer in layers if layer.blend not in ("normal", *blend_modes)]
    left, bottom, right, top = layout.bounds
    heights = np.append(layout.art_boxes[..., 1], (bottom, top))
    view = ArtView((left, heights.min(), right, heights.max()), ends_meet=bool(layout.period))
    placed = (ScrollingPlane.build(plane, layout.period, mesh_cache).placed(view) for plane in planes)
    return [_rims(layers, assets, mesh_cache), *placed]


def _alpha_blended(layer: ArtLayer, assets: Assets) -> ArtPlane:
    (plane,) = art_planes([replace(layer, blend="normal", color="#ffffff")], atlas := _atlas_of([layer], assets))
    bitmap = replace(atlas.bitmap, pixels=fit_alpha_blending(atlas.bitmap.pixels, layer.blend, rgb(layer.color)))
    return plane._replace(material=plane.material._replace(bitmap=bitmap))


def _atlas_of(layers: list[ArtLayer], assets: Assets) -> ArtAtlas:
    return ArtAtlas((piece for layer in layers for piece in layer.pieces), assets)


def _rims(layers: list[ArtLayer], assets: Assets, mesh_cache: MeshCache) -> MeshBatch:
    faces = merge_faces(art_rim(layer, assets) for layer in layers if layer.depth)
    return MeshBatch.from_meshes(build_chunks(mesh_cache, faces))


def _build_meshes(layers: list[ArtLayer], lap: float, assets: Assets, mesh_cache: MeshCache) -> ArtMeshes:
    layers = [layer for layer in layers if len(layer.stamps)]
    rims = _rims(layers, assets, mesh_cache)
    if not layers:
        return ArtMeshes([], rims)
    atlas = _atlas_of(layers, assets)
    planes = [ScrollingPlane.build(plane, lap, mesh_cache) for plane in art_planes(layers, atlas)]
    return ArtMeshes(planes, rims, frozenset([atlas.bitmap]), atlas.animations)
