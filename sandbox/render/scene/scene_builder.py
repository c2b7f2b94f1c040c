"""All that acts in a picture: the player, the level's objects and its props, with the meshes that they need."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap
from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.level.loading import Level
from sandbox.level.params.quality import GRASS_FRACTIONS
from sandbox.render.bend.bend_state import BendState, DrawRange
from sandbox.render.draw_list import DrawList, build_draw_list
from sandbox.render.environment.curved_space import UNLIMITED_RANGE, ExplorerView
from sandbox.render.environment.grass import GrassRenderer
from sandbox.render.environment.terrain import MAX_TERRAIN_DISTANCES, TerrainMeshes
from sandbox.render.frame import OpenWorld
from sandbox.render.geometry.materials import DEFAULT_MATERIAL, Material
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache
from sandbox.render.geometry.tessellation import Tessellation
from sandbox.render.looks.character import explorer_meshes, player_meshes
from sandbox.render.looks.particles import particle_meshes
from sandbox.render.looks.world.ground import MeshOptions
from sandbox.render.scene.art_cache import ArtLayerCache
from sandbox.render.scene.editor_chunks import LARGE_LEVEL_OBJECTS, EditorChunkCache
from sandbox.render.scene.object_meshes import ObjectMeshes
from sandbox.render.scene.props import build_prop_batch
from sandbox.state import Snapshot, Trail
from sandbox.terrain.land import Land, land_of
from sandbox.util.caching import Memo
from sandbox.util.types import FloatArray, Point

_FAINT_GHOST_COLOR = "#e8ecf5"


class DrawContext(NamedTuple):
    anchor: FloatArray
    draw_range: DrawRange
    periods: Point
    tessellation: Tessellation
    origin: FloatArray | None = None  # the floating one, on an open level
    live: bool = False  # these two are as in a view
    editing: bool = False

    def draw_list(self, bending: BendState, group: MeshBatch, instances: FloatArray | None = None) -> DrawList:
        """At rest, unless it is given its instances."""
        instances = group.instances if instances is None else instances
        return build_draw_list(
            group,
            instances,
            self.anchor,
            self.draw_range,
            self.periods,
            closed_loop=bending.stationary,
            tessellation=self.tessellation,
            origin=self.origin,
        )


class SceneBuilder:
    def __init__(self) -> None:
        self.assets = Assets()
        self._level_meshes, self._character_meshes, self._prop_meshes = MeshCache(), MeshCache(), MeshCache()
        self._objects, self._props, self._land = Memo[ObjectMeshes](), Memo[MeshBatch](), Memo[Land | None]()
        self._terrain, self._grass, self._art_cache = TerrainMeshes(), GrassRenderer(), ArtLayerCache()
        self._editor_chunks, self._ghosts = EditorChunkCache(), Memo[list[tuple[MeshBatch, bool]]]()

    def object_meshes(self, level: Level) -> ObjectMeshes:
        def make() -> ObjectMeshes:
            cast = ObjectMeshes(self._level_meshes, level.layout, mesh_options_for(level), self.assets)
            self._level_meshes.keep_only(cast.batch.meshes)
            return cast

        return self._objects.get((level.layout, mesh_options_for(level), self.assets), make)

    def _objects_for(self, level: Level, placing: DrawContext) -> ObjectMeshes | EditorChunkCache:
        if placing.editing and len(level.layout.objects) > LARGE_LEVEL_OBJECTS:
            return self._editor_chunks.update(
                level.layout, mesh_options_for(level), self.assets, placing.anchor, placing.draw_range
            )
        return self.object_meshes(level)

    def prop_batch(self, level: Level) -> MeshBatch:
        space = level.space or CurvedSpace(1, level.layout.width / math.tau)

        def make() -> MeshBatch:
            group = build_prop_batch(self._prop_meshes, level.layout.props, space, self.assets)
            self._prop_meshes.keep_only(group.meshes)
            return group

        return self._props.get((level.layout.props, space, self.assets), make)

    def bitmaps(self, level: Level, placing: DrawContext) -> frozenset[Bitmap]:
        meshes = [*(self.prop_batch(level).meshes if level.layout.props else ()), *self._grass.meshes.values()]
        pictures = {mesh.material.bitmap for mesh in meshes if mesh.material.bitmap}
        return (
            self._objects_for(level, placing).bitmaps
            | self._terrain.bitmaps
            | pictures
            | self._art_cache.get(level.layout, self.assets).bitmaps
        )

    def land(self, level: Level) -> Land | None:
        return self._land.get((level.layout.terrain, level.layout.on_floor), lambda: land_of(level.layout))

    def stream_terrain(
        self, level: Level, snapshot: Snapshot | None, placing: DrawContext
    ) -> tuple[MeshBatch, FloatArray] | None:
        """What is in the window, and its instances; with no snapshot, at rest."""
        if (land := self.land(level)) is None:
            self._terrain.free()
            return None
        most = MAX_TERRAIN_DISTANCES[land.on_floor]
        window = DrawRange(*np.clip(placing.draw_range, -most, most).tolist())
        self._terrain.stream(
            land,
            mesh_options_for(level),
            self.assets,
            placing.anchor,
            window,
            placing.tessellation,
            blocking=not placing.live,
        )
        return self._terrain.animated_batch(snapshot)

    def build_open_world(self, level: Level, placing: DrawContext) -> OpenWorld | None:
        """Call after `actors`."""
        land, params = self.land(level), level.params
        if land is None or placing.origin is None:
            self._grass.free()
            return None if placing.origin is None else OpenWorld(placing.origin)
        shown = not params.look.plain and params.camera.mode != "side"
        share = params.look.grass * GRASS_FRACTIONS[params.render.quality] * shown
        self._grass.stream(
            land,
            self.assets,
            placing.anchor,
            placing.origin,
            params.look.grass_distance,
            share,
            blocking=not placing.live,
        )
        chunks = [patch.chunk for patch in self._terrain.chunks if patch.chunk]
        return OpenWorld(placing.origin, land, chunks, self._terrain.streamer.ready.keys(), [self._grass])

    def prefetch(self, deadline: float) -> None:
        """Make terrain that will soon be in view, until `time.perf_counter` passes the deadline."""
        self._grass.prefetch(deadline)
        self._terrain.prefetch(deadline)

    def build_opaque(
        self, level: Level, snapshot: Snapshot, bending: BendState, placing: DrawContext
    ) -> list[DrawList]:
        layout, anchor, cast = level.layout, placing.anchor, self._objects_for(level, placing)
        placed = partial(placing.draw_list, bending)
        extras, feet = (
            self._player_batch(level, snapshot),
            bending.relative_to_anchor(layout.to_3d(snapshot.player.at), anchor),
        )
        actors = [
            placed(extras).with_pivot(feet),
            placed(cast.batch, cast.instances_at(snapshot)).with_rigid_bounds(cast.batch, bending),
        ]
        if layout.props:  # each once, and whole
            group, lap = self.prop_batch(level), placing.periods[0] * (not level.explored)
            span = DrawRange(-lap / 2, lap / 2) if lap else UNLIMITED_RANGE
            staged = build_draw_list(
                group, group.instances, anchor, span, (lap, 0), closed_loop=True, tessellation=placing.tessellation
            )
            actors.append(staged.with_rigid_bounds(group, bending))
        if layout.art and not level.params.look.plain:
            actors.append(placed(self._art_cache.get(layout, self.assets).rims))
        if terrain := self.stream_terrain(level, snapshot, placing):
            actors.append(placed(*terrain).with_rigid_bounds(terrain[0], bending))
        return actors

    def build_art(self, level: Level, bending: BendState, placing: DrawContext) -> list[DrawList]:
        planes = [] if level.params.look.plain else self._art_cache.get(level.layout, self.assets).planes
        return [placing.draw_list(bending, each) for each in planes]

    def art_batches(self, level: Level) -> list[MeshBatch]:
        """The art layers' solid rims, then their planes from the furthest."""
        if level.params.look.plain or not level.layout.art:
            return []
        meshes = self._art_cache.get(level.layout, self.assets)
        return [meshes.rims, *meshes.planes]

    def build_ghosts(
        self, level: Level, snapshot: Snapshot, trails: tuple[Trail, ...], bending: BendState, placing: DrawContext
    ) -> list[tuple[DrawList, bool]]:
        """For each trail that has any, with whether it is faint."""
        groups = self._ghosts.get(
            (trails, level.params.player, mesh_options_for(level), level.layout.on_floor),
            lambda: [(self._ghost_batch(level, snapshot, each), each.faint) for each in trails if each.ghosts],
        )
        return [(placing.draw_list(bending, group), faint) for group, faint in groups]

    def build_explorer(
        self, level: Level, snapshot: Snapshot, outing: ExplorerView, fineness: Tessellation
    ) -> DrawList:
        """The explorer, as seen from outside."""
        rise, style = outing.viewpoint.height - level.params.explorer.eye_height, Material(foot_y=0.0)
        parts = explorer_meshes(outing.viewpoint, snapshot, level.params.player)
        group = MeshBatch.from_meshes(
            [(self._character_meshes.instanced_mesh(faces, (1, 1, 1), material=style), rows) for faces, rows in parts]
        )
        staged = build_draw_list(
            group, group.instances, np.zeros(3), UNLIMITED_RANGE, tessellation=fineness
        ).with_pivot(np.zeros(3))
        return replace(
            staged, uniforms=staged.uniforms | {"motion": outing.foot_to_map @ outing.space.translation((0, rise, 0))}
        )

    def free(self) -> None:
        self._terrain.free()
        self._grass.free()
        self._art_cache.free()
        self._editor_chunks.free()
        for store in (self._level_meshes, self._character_meshes, self._prop_meshes):
            store.keep_only([])

    def _ghost_batch(self, level: Level, snapshot: Snapshot, trail: Trail) -> MeshBatch:
        feel = replace(level.params.player, color=_FAINT_GHOST_COLOR) if trail.faint else level.params.player
        moments = (replace(snapshot, tick=tick, lag=0, player=player) for tick, player in trail.ghosts)
        parts = [part for each in moments for part in player_meshes(each, feel, level.layout, mesh_options_for(level))]
        size = (max(feel.width, feel.height),) * 3
        return MeshBatch.from_meshes(
            [
                (self._character_meshes.instanced_mesh(faces, size, material=DEFAULT_MATERIAL), rows)
                for faces, rows in parts
            ]
        )

    def _player_batch(self, level: Level, snapshot: Snapshot) -> MeshBatch:
        """The player, and the particles."""
        layout, feel, setting = level.layout, level.params.player, mesh_options_for(level)
        size, style = max(feel.width, feel.height), Material(foot_y=0.0 if feel.rigid else None)
        parts = [(faces, rows, style) for faces, rows in player_meshes(snapshot, feel, layout, setting)]
        parts += [
            (faces, rows, DEFAULT_MATERIAL)
            for faces, rows in particle_meshes(snapshot, layout, setting.on_water)
            if not setting.plain
        ]
        return MeshBatch.from_meshes(
            [
                (self._character_meshes.instanced_mesh(faces, (size,) * 3, material=each), rows)
                for faces, rows, each in parts
            ]
        )


def mesh_options_for(level: Level) -> MeshOptions:
    look = level.params.look
    return MeshOptions(look.plain, look.water if level.layout.on_floor and look.sea and not look.plain else "")
