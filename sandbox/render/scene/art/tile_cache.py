"""Builds and caches the meshes of the tile layers' pictures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap
from sandbox.level.level_data import LevelData
from sandbox.level.objects.tilesets.pictures import TileArt
from sandbox.render.geometry.materials import ART
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, MeshInstances, chunk_instance
from sandbox.render.looks.world.tile_layers import TileLayerFaces
from sandbox.util.caching import Memo

_LAYER_GAP = 0.005  # m by which a layer is drawn in front of an earlier one at the same depth


class TileMeshes(NamedTuple):
    """The pictures of all of a level's tile layers."""

    opaque: MeshBatch
    translucent: list[MeshBatch]  # back to front
    bitmaps: frozenset[Bitmap]


class TileArtCache:
    """Owns the `TileMeshes` of a level. An edit rebuilds only the chunks that it changed."""

    def __init__(self) -> None:
        self._mesh_cache, self._meshes = MeshCache(), Memo[TileMeshes]()
        self._chunks: dict[Hashable, MeshInstances] = {}

    def get(self, layout: LevelData, assets: Assets) -> TileMeshes:
        sources = [assets.bitmaps.get(art.tileset.image) for art in layout.tile_art]
        key = layout.tile_art, sources, layout.periods, layout.on_floor
        return self._meshes.get(key, lambda: self._build(layout, sources))

    def free(self) -> None:
        self._mesh_cache.keep_only([])
        self._meshes, self._chunks = Memo(), {}

    def _build(self, layout: LevelData, sources: list[Bitmap | None]) -> TileMeshes:
        earlier, self._chunks, users = self._chunks, {}, Counter[float]()
        opaque: MeshInstances = []
        planes: list[tuple[float, MeshInstances]] = []  # each with its distance from the viewer
        for art, source in (each for each in zip(layout.tile_art, sources, strict=True) if each[0].pieces):
            fronts = _fronts(art, layout.on_floor)
            lift = _LAYER_GAP * max(users[each] for each in fronts)
            users.update(fronts)
            layer = TileLayerFaces(art, source, layout.periods, layout.on_floor, lift)
            meshes = self._layer_meshes(layer, layout, earlier)
            opaque += [each for each in meshes if each[0].material.name != ART]
            planes.append((max(fronts) - lift, [each for each in meshes if each[0].material.name == ART]))
        used = [mesh for chunk in self._chunks.values() for mesh, _ in chunk]
        self._mesh_cache.keep_only(used)
        return TileMeshes(
            MeshBatch.from_meshes(opaque),
            [MeshBatch.from_meshes(plane) for _, plane in sorted(planes, key=lambda each: -each[0]) if plane],
            frozenset(mesh.material.bitmap for mesh in used if mesh.material.bitmap),
        )

    def _layer_meshes(
        self, layer: TileLayerFaces, layout: LevelData, earlier: Mapping[Hashable, MeshInstances]
    ) -> MeshInstances:
        meshes: MeshInstances = []
        for chunk in layer.chunks():
            self._chunks[chunk.key] = earlier.get(chunk.key) or [
                chunk_instance(self._mesh_cache, *part, layout.to_3d(chunk.origin)) for part in layer.faces(chunk)
            ]
            meshes += self._chunks[chunk.key]
        return meshes


def _fronts(art: TileArt, on_floor: bool) -> set[float]:
    """Return how far from the viewer each of a layer's pictures is, in metres from the play plane."""
    return {
        round((-centre if on_floor else centre) - thickness / 2, 3)
        for centre, thickness in {each.slab for each in art.pieces}
    }
