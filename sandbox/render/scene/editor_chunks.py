"""A large level at rest, made patch by patch, so that an edit remakes only the patches that it touches."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap
from sandbox.level.level_data import LevelData
from sandbox.level.objects.base import ObjectDef
from sandbox.render.bend.bend_state import DrawRange
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, MeshInstances
from sandbox.render.geometry.tessellation import MESH_CHUNK_SIZE
from sandbox.render.looks.world.ground import MeshOptions
from sandbox.render.scene.object_meshes import ObjectMeshes
from sandbox.state import Snapshot, static_snapshot
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray

LARGE_LEVEL_OBJECTS = 600  # objects


class EditorChunkCache:
    """Ground is joined within a patch only, and an object's number in the picture is that within its patch."""

    def __init__(self) -> None:
        self.batch, self.bitmaps = MeshBatch.from_meshes([]), frozenset[Bitmap]()
        self._store = MeshCache()
        self._chunks: dict[complex, tuple[list[ObjectDef], MeshInstances]] = {}
        self._layout: LevelData | None = None
        self._cache_key: object = None
        self._chunk_range: FloatArray = np.zeros((2, 2))  # in patches, along x and z

    def update(
        self, layout: LevelData, setting: MeshOptions, assets: Assets, anchor: FloatArray, window: DrawRange
    ) -> EditorChunkCache:
        """Only the patches that reach into the window are made."""
        if (conditions := (setting, assets, layout.periods, layout.on_floor)) != self._cache_key:
            self._cache_key, self._chunks, self._layout = conditions, {}, None
        span = np.floor((np.reshape(window, (2, 2)) + anchor[::2, None]) / MESH_CHUNK_SIZE) + (-1, 2)
        if layout is not self._layout or (span != self._chunk_range).any():
            self._layout, self._chunk_range, before, self._chunks = layout, span, self._chunks, {}
            for key, things in _objects_by_chunk(layout, span * MESH_CHUNK_SIZE).items():
                same = key in before and before[key][0] == things
                self._chunks[key] = (
                    things,
                    before[key][1] if same else self._build_chunk(layout, things, setting, assets),
                )
            self.batch = MeshBatch.from_meshes([each for _, drawn in self._chunks.values() for each in drawn])
            self._store.keep_only(self.batch.meshes)
            self.bitmaps = frozenset(mesh.material.bitmap for mesh in self.batch.meshes if mesh.material.bitmap)
        return self

    def instances_at(self, _snapshot: Snapshot) -> FloatArray:
        return self.batch.instances

    def free(self) -> None:
        self._store.keep_only([])
        self._chunks, self._layout = {}, None

    def _build_chunk(
        self, layout: LevelData, things: list[ObjectDef], setting: MeshOptions, assets: Assets
    ) -> MeshInstances:
        part = replace(layout, objects=tuple(things), edges="loop" if layout.period else "open", art=())
        cast = ObjectMeshes(self._store, part, setting, assets)
        rows = cast.instances_at(static_snapshot(len(things), (0, 0), (0, 0)))
        return [(mesh, rows[cast.batch.mesh_indices == number]) for number, mesh in enumerate(cast.batch.meshes)]


def _objects_by_chunk(layout: LevelData, span: FloatArray) -> dict[complex, list[ObjectDef]]:
    keys, near = (
        np.floor(layout.object_table["at"] / MESH_CHUNK_SIZE) @ np.array([1, 1j]),
        np.ones(len(layout.objects), bool),
    )
    for axis in range(1 + layout.on_floor):
        low, high = layout.boxes[:, axis], layout.boxes[:, axis + 2]
        near &= (
            np.abs(wrap((low + high) / 2 - span[axis].mean(), layout.periods[axis]))
            <= (high - low + np.ptp(span[axis])) / 2
        )
    patches: dict[complex, list[ObjectDef]] = {}
    for number in np.flatnonzero(np.isin(keys, keys[near])).tolist():
        patches.setdefault(complex(keys[number]), []).append(layout.objects[number])
    return patches
