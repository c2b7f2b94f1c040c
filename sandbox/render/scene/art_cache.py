"""Owns the meshes of a level's art."""

from __future__ import annotations

from typing import NamedTuple

from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap
from sandbox.level.level_data import LevelData
from sandbox.render.geometry.faces import merge_faces
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, build_chunks
from sandbox.render.looks.art_layers import art_planes, art_rim
from sandbox.util.caching import Memo


class ArtMeshes(NamedTuple):
    planes: list[MeshBatch]  # the furthest first
    rims: MeshBatch
    bitmaps: frozenset[Bitmap]


class ArtLayerCache:
    def __init__(self) -> None:
        self._store, self._meshes = MeshCache(), Memo[ArtMeshes]()

    def get(self, layout: LevelData, assets: Assets) -> ArtMeshes:
        return self._meshes.get((layout.art, layout.art and assets), lambda: self._build(layout, assets))

    def free(self) -> None:
        self._store.keep_only([])

    def _build(self, layout: LevelData, assets: Assets) -> ArtMeshes:
        flat = art_planes(layout.art, assets)
        groups = [MeshBatch.from_meshes(build_chunks(self._store, faces, style, span=2)) for faces, style in flat]
        rims = MeshBatch.from_meshes(
            build_chunks(
                self._store,
                merge_faces(art_rim(layer, assets) for layer in layout.art if layer.depth and len(layer.stamps)),
            )
        )
        self._store.keep_only([mesh for group in (*groups, rims) for mesh in group.meshes])
        return ArtMeshes(groups, rims, frozenset(style.bitmap for _, style in flat if style.bitmap))
