"""Builds and caches the meshes of a level's art layers."""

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
    """A level's art layers as meshes: transparent planes, and the opaque rims that give them depth."""

    planes: list[MeshBatch]  # back to front
    rims: MeshBatch
    bitmaps: frozenset[Bitmap]


class ArtLayerCache:
    """Owns the `ArtMeshes` of a level, and rebuilds them when its art or assets change."""

    def __init__(self) -> None:
        self._mesh_cache, self._meshes = MeshCache(), Memo[ArtMeshes]()

    def get(self, layout: LevelData, assets: Assets) -> ArtMeshes:
        return self._meshes.get((layout.art, layout.art and assets), lambda: self._build(layout, assets))

    def free(self) -> None:
        self._mesh_cache.keep_only([])

    def _build(self, layout: LevelData, assets: Assets) -> ArtMeshes:
        planes = art_planes(layout.art, assets)
        batches = [
            MeshBatch.from_meshes(build_chunks(self._mesh_cache, faces, material, span=2)) for faces, material in planes
        ]
        rim_faces = merge_faces(art_rim(layer, assets) for layer in layout.art if layer.depth and len(layer.stamps))
        rims = MeshBatch.from_meshes(build_chunks(self._mesh_cache, rim_faces))
        self._mesh_cache.keep_only([mesh for batch in (*batches, rims) for mesh in batch.meshes])
        return ArtMeshes(batches, rims, frozenset(material.bitmap for _, material in planes if material.bitmap))
