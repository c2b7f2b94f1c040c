"""Builds the meshes and instances of a level's objects, in flat float64 coordinates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sandbox.level.level_data import LevelData
from sandbox.level.loading import Level
from sandbox.level.objects.base import ObjectDef
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache
from sandbox.render.scene.instance_table import STATIC_KEY, InstanceTable, PlacedPart, place_part
from sandbox.render.scene.object_looks import ObjectLooks
from sandbox.render.scene.static_geometry import GeometrySource, StaticGeometry, StaticPart
from sandbox.state import Snapshot
from sandbox.state_table import EngineFields
from sandbox.util.types import FloatArray


class _BuiltObject(NamedTuple):
    """The parts of one object, and what they were built from."""

    obj: ObjectDef
    engine: EngineFields
    static: list[StaticPart]
    placed: list[PlacedPart]


class ObjectMeshes:
    """A level's objects as one batch. What can never change is merged into chunks, and the rest is instanced."""

    def __init__(
        self,
        mesh_cache: MeshCache,
        looks: ObjectLooks,
        layout: LevelData,
        indices: Sequence[int] | None = None,
        geometry: GeometrySource | None = None,
        earlier: ObjectMeshes | None = None,
    ) -> None:
        """`layout` may hold only some of the level's objects; `indices` then gives the index of each in the level.

        `geometry` merges what is static; pass the same one after a reload, to keep the meshes that have not changed.
        The parts of unedited objects are taken from `earlier`, which must have the same mesh cache.
        """
        geometry = geometry or StaticGeometry()
        self.looks, self._mesh_cache, self._layout = looks, mesh_cache, layout
        options, _, _, errors = looks.sources
        self.table = InstanceTable(layout, errors, on_water=options.on_water)
        static, placed = list[StaticPart](), dict[int, list[PlacedPart]]()
        self._reusable: dict[int, _BuiltObject] = {}  # by key
        known = earlier._reusable if earlier and earlier._style == self._style else {}
        for index, (key, obj) in enumerate(zip(indices or range(len(layout.objects)), layout.objects, strict=True)):
            if not obj.is_merged_ground and index not in layout.zones:
                built = known.get(key)
                if built and built.obj is obj and built.engine == looks.cache.engine(key):
                    self._reusable[key] = built
                else:
                    built = self._build_object(key, index)
                static += built.static
                placed[index] = built.placed
        if indices is None:
            placed |= {key: looks.placed(mesh_cache, key) for key in looks.cache.keys_outside_layout()}
        placed[STATIC_KEY] = [
            PlacedPart.static(mesh, rows[0])
            for mesh, rows in geometry.meshes(mesh_cache, layout, looks.sources, static)
        ]
        self._replace(placed)

    @property
    def batch(self) -> MeshBatch:
        return self.table.batch

    def update(self, level: Level, snapshot: Snapshot) -> None:
        """Replace the instances of whatever has been spawned, removed or redrawn since the last snapshot."""
        placed = {key: self.looks.placed(self._mesh_cache, key) for key in sorted(self.looks.advance(level, snapshot))}
        # Most changes to a mechanic's look are to its HUD text alone.
        if placed := {key: parts for key, parts in placed.items() if parts or self.table.has(key)}:
            for key in placed:  # its earlier meshes may now be freed
                self._reusable.pop(key, None)
            self._replace(placed)
            self._mesh_cache.keep_only(self.batch.meshes)

    def instances_at(self, snapshot: Snapshot) -> FloatArray:
        return self.table.instances_at(snapshot)

    @property
    def _style(self) -> tuple[object, ...]:
        """What every object's parts depend on, besides the object."""
        layout, (options, assets, *_) = self._layout, self.looks.sources
        return options, assets, layout.registry, layout.periods, layout.on_floor, self.looks.is_started

    def _replace(self, placed: dict[int, list[PlacedPart]]) -> None:
        self.table.replace(placed)
        self.bitmaps = frozenset(mesh.material.bitmap for mesh in self.batch.meshes if mesh.material.bitmap)

    def _build_object(self, key: int, index: int) -> _BuiltObject:
        written, (obj, parts) = self._layout.objects[index], self.looks.parts(key)
        built = _BuiltObject(written, self.looks.cache.engine(key), [], [])
        if obj is None:
            return built
        is_static = not (obj.moves or obj.rigid or self.looks.can_change(key))
        for part in parts:
            if is_static and not (part.animation or part.instanced):
                built.static.append(StaticPart(index, obj, part))
            else:
                built.placed.append(place_part(self._mesh_cache, self._layout, index, obj, part))
        # A project's look may fail, show text or name a file, all of which are noted only when it is called.
        if not written.from_project and self.looks.cache.is_constant(key):
            self._reusable[key] = built
        return built
