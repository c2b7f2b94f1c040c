"""Builds the draw lists for the player, objects, props, art layers and terrain."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sandbox.api.looks import Part
from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap
from sandbox.level.assets.script_assets import ScriptAssetCache
from sandbox.level.files.errors import ScriptError
from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.level.loading import Level
from sandbox.level.params.quality import GRASS_FRACTIONS
from sandbox.level.scripts.registry import Registry
from sandbox.level.scripts.views import ScriptErrorLog
from sandbox.render.bend.bend_state import BendState, DrawRange
from sandbox.render.crowd.data import Ghosts, Paths
from sandbox.render.crowd.ghosts import GhostPoses
from sandbox.render.crowd.paths import PathMeshes
from sandbox.render.draw_list import Drawable, DrawList, build_draw_list
from sandbox.render.environment.curved_space import UNLIMITED_RANGE, ExplorerView
from sandbox.render.environment.grass import GrassRenderer
from sandbox.render.environment.terrain import MAX_TERRAIN_DISTANCES, TerrainMeshes
from sandbox.render.geometry.materials import Material
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache
from sandbox.render.geometry.tessellation import Tessellation
from sandbox.render.looks.character import explorer_meshes
from sandbox.render.looks.particles import particle_meshes
from sandbox.render.looks.parts.convert import forget_looks
from sandbox.render.looks.player import player_parts
from sandbox.render.looks.world.ground import MeshOptions
from sandbox.render.scene.art.layer_cache import ArtLayerCache, exported_art
from sandbox.render.scene.art.scrolling import ArtView
from sandbox.render.scene.art.tile_cache import TileArtCache
from sandbox.render.scene.deferred_ground import DEFERRED_OBJECTS
from sandbox.render.scene.editor_chunks import LARGE_LEVEL_OBJECTS, EditorChunkCache
from sandbox.render.scene.ghosts import ghost_batch
from sandbox.render.scene.object_looks import LookSources, ObjectLooks
from sandbox.render.scene.object_meshes import ObjectMeshes
from sandbox.render.scene.props import build_prop_batch
from sandbox.render.scene.static_geometry import DeferredGeometry, StaticGeometry
from sandbox.state import Snapshot, Trail
from sandbox.terrain.heightfield import PLAY_STRIP_HALF_DEPTH
from sandbox.terrain.land import Land, TerrainChunk, land_of
from sandbox.util.caching import Memo
from sandbox.util.garbage import paused_collection
from sandbox.util.types import Cell, FloatArray, Point

_FEW_INSTANCES = 24  # of the player and the particles, which are quicker to draw than to cull
_CHARACTER_GREY = 0.62  # of the default character's body, which a ghost's tint turns into its full colour


class OpenWorld(NamedTuple):
    """The part of a frame that only an open level has: its floating origin, and any streamed terrain and grass."""

    origin: FloatArray
    land: Land | None = None
    chunks: Sequence[TerrainChunk] = ()  # those that are drawn
    loaded_cells: Collection[Cell] = ()  # of those chunks, and of any that are prefetched
    grass: Sequence[Drawable] = ()

    def heights_at(self, x: FloatArray, z: FloatArray) -> FloatArray:
        """Return the ground's height at each flat point, or minus infinity where no chunk is drawn."""
        heights, (width, depth) = np.full(x.shape, -np.inf), self.land.chunk_size if self.land else (0, 0)
        front = 0 if self.land and self.land.on_floor else -PLAY_STRIP_HALF_DEPTH
        low, high = (x.min(), z.min()), (x.max(), z.max())
        for chunk in self.chunks:
            left, near = chunk.corner
            if low[0] - width < left <= high[0] and low[1] - depth < near <= high[1] - front:
                inside = (left <= x) & (x < left + width) & (near + front <= z) & (z < near + depth)
                heights[inside] = chunk.heightfield.height_at(x[inside] - left, z[inside] - near)
        return heights


class DrawContext(NamedTuple):
    """What all the draw lists of one frame share: the anchor, the draw range and the tessellation."""

    anchor: FloatArray
    draw_range: DrawRange
    periods: Point
    tessellation: Tessellation
    origin: FloatArray | None = None  # the floating origin, on an open level
    live: bool = False  # this and `editing` are as in `View`
    editing: bool = False
    base_level: Level | None = None  # as in `View`

    def draw_list(self, bend_state: BendState, batch: MeshBatch, instances: FloatArray | None = None) -> DrawList:
        """Build a draw list for a batch, from `instances` if given, or else from the batch's own, at rest."""
        instances = batch.instances if instances is None else instances
        return build_draw_list(
            batch,
            instances,
            self.anchor,
            self.draw_range,
            self.periods,
            closed_loop=bend_state.stationary,
            tessellation=self.tessellation,
            origin=self.origin,
        )


class SceneBuilder:
    """Builds the draw lists for everything in a level, and owns and caches their meshes."""

    def __init__(self) -> None:
        self.assets = Assets()
        self._level_meshes, self._character_meshes, self._prop_meshes = MeshCache(), MeshCache(), MeshCache()
        self._objects, self._props, self._land = Memo[ObjectMeshes](), Memo[MeshBatch](), Memo[Land | None]()
        self._terrain, self._grass, self._art_cache = TerrainMeshes(), GrassRenderer(), ArtLayerCache()
        self._deferred_geometry = DeferredGeometry()
        self._editor_chunks, self._ghosts = (
            EditorChunkCache(self._deferred_geometry.ground),
            Memo[list[tuple[MeshBatch, bool]]](),
        )
        self.script_assets, self.script_errors, self._ghost_meshes = ScriptAssetCache(), ScriptErrorLog(), MeshCache()
        self._drawn_objects: ObjectMeshes | EditorChunkCache = self._editor_chunks
        self._registry: Registry | None = None
        self._static_geometry, self._tile_cache = StaticGeometry(), TileArtCache()
        self._player_meshes, self._player_bitmaps = MeshCache(), frozenset[Bitmap]()
        self._ghost_poses, self._path_meshes = GhostPoses(), PathMeshes()

    @property
    def screen_text(self) -> Sequence[Part]:
        """The `hud` and `banner` parts, as of the last `build_opaque`."""
        return self._drawn_objects.looks.cache.screen_text if isinstance(self._drawn_objects, ObjectMeshes) else ()

    def object_meshes(
        self, level: Level, snapshot: Snapshot, base_level: Level | None = None, *, deferred: bool = False
    ) -> ObjectMeshes:
        """Return the level's objects with their looks as of a snapshot. `base_level` is as in `View`.

        If `deferred`, static meshes are built only when they are drawn.
        """
        sources, base_level = self._look_sources(level), base_level or level

        @paused_collection()
        def make() -> ObjectMeshes:
            self.script_assets.restart()
            self.script_errors.clear(keep_timeouts=True)
            looks = ObjectLooks(base_level, snapshot, sources)
            if deferred:
                self._static_geometry = StaticGeometry()  # the meshes that it knows are about to be freed
            else:
                self._deferred_geometry.free()
            geometry = self._deferred_geometry if deferred else self._static_geometry
            objects = ObjectMeshes(self._level_meshes, looks, level.layout, None, geometry, self._objects.last)
            self._level_meshes.keep_only(objects.batch.meshes)
            return objects

        key = level.layout, sources, self.script_assets.version, snapshot.scripted, deferred
        objects = self._objects.get(key, make)
        objects.update(base_level, snapshot)
        return objects

    def raise_script_error(self) -> None:
        """Raise the first error of a look, if there is one. The next frame then calls every look afresh."""
        try:
            self.script_errors.raise_first()
        except ScriptError:
            self.script_errors, self._objects = ScriptErrorLog(), Memo()
            raise

    def _look_sources(self, level: Level) -> LookSources:
        if (registry := level.layout.registry) is not self._registry:
            if self._registry and self._registry.has_scripts:
                forget_looks()
            self._registry, self.script_errors = registry, ScriptErrorLog()
            self.script_assets.restart()
        self.script_assets.refresh(level)
        return LookSources(mesh_options_for(level), self.assets, self.script_assets, self.script_errors)

    def _objects_for(self, level: Level, snapshot: Snapshot, context: DrawContext) -> ObjectMeshes | EditorChunkCache:
        count = len(level.layout.objects)
        if context.editing and count > LARGE_LEVEL_OBJECTS:
            sources = self._look_sources(level)
            return self._editor_chunks.update(level, snapshot, sources, context.anchor, context.draw_range)
        return self.object_meshes(level, snapshot, context.base_level, deferred=count > DEFERRED_OBJECTS)

    def prop_batch(self, level: Level) -> MeshBatch:
        space = level.space or CurvedSpace(1, level.layout.width / math.tau)

        def make() -> MeshBatch:
            batch = build_prop_batch(self._prop_meshes, level.layout.props, space, self.assets)
            self._prop_meshes.keep_only(batch.meshes)
            return batch

        return self._props.get((level.layout.props, space, self.assets), make)

    def bitmaps(self, level: Level, ghosts: list[tuple[DrawList, bool]]) -> frozenset[Bitmap]:
        """Return every bitmap that the frame uses, so that other textures can be freed. Call `build_opaque` first."""
        meshes = [*(self.prop_batch(level).meshes if level.layout.props else ()), *self._grass.meshes.values()]
        meshes += [mesh for draw_list, _ in ghosts for mesh in draw_list.meshes]
        bitmaps = {mesh.material.bitmap for mesh in meshes if mesh.material.bitmap}
        return (
            self._drawn_objects.bitmaps
            | self._player_bitmaps
            | self._terrain.bitmaps
            | bitmaps
            | self._art_cache.get(level.layout, self.assets).bitmaps
            | self._tile_cache.get(level.layout, self.assets).bitmaps
        )

    def land(self, level: Level) -> Land | None:
        return self._land.get((level.layout.terrain, level.layout.on_floor), lambda: land_of(level.layout))

    def stream_terrain(
        self, level: Level, snapshot: Snapshot | None, context: DrawContext
    ) -> tuple[MeshBatch, FloatArray] | None:
        """Stream in the terrain within the draw range.

        Returns its batch, and its instances: at rest with no snapshot.
        """
        if (land := self.land(level)) is None:
            self._terrain.free()
            return None
        limit = MAX_TERRAIN_DISTANCES[land.on_floor]
        draw_range = DrawRange(*np.clip(context.draw_range, -limit, limit).tolist())
        self._terrain.stream(
            land,
            mesh_options_for(level),
            self.assets,
            context.anchor,
            draw_range,
            context.tessellation,
            blocking=not context.live,
        )
        return self._terrain.animated_batch(snapshot)

    @property
    def terrain_coin_count(self) -> int:
        """How many of the last instances from `stream_terrain` are coins."""
        return self._terrain.coin_count

    def build_open_world(self, level: Level, context: DrawContext) -> OpenWorld | None:
        """Stream in the grass and collect the terrain's chunks. Call it after `build_opaque`, which streams those."""
        land, params = self.land(level), level.params
        if land is None or context.origin is None:
            self._grass.free()
            return None if context.origin is None else OpenWorld(context.origin)
        shown = not params.look.plain and params.camera.mode != "side"
        density = params.look.grass * GRASS_FRACTIONS[params.render.quality] * shown
        self._grass.stream(
            land,
            self.assets,
            context.anchor,
            context.origin,
            params.look.grass_distance,
            density,
            blocking=not context.live,
        )
        chunks = [meshes.chunk for meshes in self._terrain.chunks if meshes.chunk]
        return OpenWorld(context.origin, land, chunks, self._terrain.streamer.ready.keys(), [self._grass])

    def prefetch(self, deadline: float) -> None:
        """Build terrain and grass that will soon be in view, until `time.perf_counter` passes the deadline."""
        self._grass.prefetch(deadline)
        self._terrain.prefetch(deadline)

    def build_opaque(
        self, level: Level, snapshot: Snapshot, bend_state: BendState, context: DrawContext, *, with_player: bool = True
    ) -> list[DrawList]:
        """Build the opaque draw lists: the player's first, then the objects', props, art, tiles and terrain."""
        layout, anchor = level.layout, context.anchor
        objects = self._drawn_objects = self._objects_for(level, snapshot, context)
        to_draw_list = partial(context.draw_list, bend_state)
        player_batch = self.player_batch(level, snapshot)  # even if it is not drawn, so that ghosts have its images
        player_batch = player_batch if with_player else MeshBatch.from_meshes([])
        feet = bend_state.relative_to_anchor(layout.to_3d(snapshot.player.at), anchor)
        player = to_draw_list(player_batch).with_pivot(feet)
        draw_lists = [
            replace(player, is_culled=False) if len(player.instances) <= _FEW_INSTANCES else player,
            to_draw_list(objects.batch, objects.instances_at(snapshot)).with_rigid_bounds(objects.batch, bend_state),
        ]
        if layout.props:  # each is drawn once, and is never clipped
            batch, lap = self.prop_batch(level), context.periods[0] * (not level.explored)
            prop_range = DrawRange(-lap / 2, lap / 2) if lap else UNLIMITED_RANGE
            draw_list = build_draw_list(
                batch,
                batch.instances,
                anchor,
                prop_range,
                (lap, 0),
                closed_loop=True,
                tessellation=context.tessellation,
            )
            draw_lists.append(draw_list.with_rigid_bounds(batch, bend_state))
        if layout.art and not level.params.look.plain:
            draw_lists.append(to_draw_list(self._art_cache.get(layout, self.assets).rims))
        if layout.tile_art and not level.params.look.plain:
            draw_lists.append(to_draw_list(self._tile_cache.get(layout, self.assets).opaque))
        if terrain := self.stream_terrain(level, snapshot, context):
            draw_lists.append(to_draw_list(*terrain).with_rigid_bounds(terrain[0], bend_state))
        return draw_lists

    def build_art(self, level: Level, bend_state: BendState, context: DrawContext, view: ArtView) -> list[DrawList]:
        """Build the transparent draw lists, back to front."""
        if level.params.look.plain:
            return []
        layout, draw_lists = level.layout, []
        for plane in self._art_cache.get(layout, self.assets).planes:
            # A plane that repeats already has its copies for every lap.
            own_context = context._replace(periods=(0, 0)) if plane.repeats else context
            draw_lists.append(own_context.draw_list(bend_state, plane.placed(view)))
        tiles = self._tile_cache.get(layout, self.assets).translucent
        return draw_lists + [context.draw_list(bend_state, each) for each in tiles]

    def art_frame_shifts(self, level: Level, tick: int) -> FloatArray | None:
        """Return `ArtAnimations.shifts_at` a tick, or None if no art is animated."""
        animations = self._art_cache.get(level.layout, self.assets).animations
        return animations.shifts_at(tick) if animations else None

    def art_batches(self, level: Level, mesh_cache: MeshCache, blend_modes: tuple[str, ...]) -> list[MeshBatch]:
        """Return, for export, the opaque parts of the art and of the tile layers' pictures, then their planes."""
        if level.params.look.plain:
            return []
        rims, *planes = exported_art(level.layout, self.assets, mesh_cache, blend_modes)
        tiles = self._tile_cache.get(level.layout, self.assets)
        return [each for each in (rims, tiles.opaque, *planes, *tiles.translucent) if each.meshes]

    def build_ghosts(
        self, level: Level, snapshot: Snapshot, trails: tuple[Trail, ...], bend_state: BendState, context: DrawContext
    ) -> list[tuple[DrawList, bool]]:
        """Build a draw list for each trail that has ghosts, paired with whether the trail is faint."""
        sources = LookSources(mesh_options_for(level), self.assets, self.script_assets, self.script_errors)

        def make() -> list[tuple[MeshBatch, bool]]:
            batches = [
                (
                    ghost_batch(self._ghost_meshes, context.base_level or level, snapshot, trail, sources),
                    trail.faint and not trail.color,
                )
                for trail in trails
                if trail.ghosts or trail.object_ghosts
            ]
            self._ghost_meshes.keep_only([mesh for batch, _ in batches for mesh in batch.meshes])
            return batches

        key = (
            trails,
            level.params.player,
            level.params.camera,
            sources,
            self.script_assets.version,
            level.layout.on_floor,
        )
        return [
            (context.draw_list(bend_state, batch).with_rigid_bounds(batch, bend_state), faint)
            for batch, faint in self._ghosts.get(key, make)
        ]

    def build_crowd_ghosts(
        self, level: Level, ghosts: Ghosts | None, bend_state: BendState, context: DrawContext
    ) -> DrawList | None:
        if ghosts is None or not len(ghosts.ids):
            return None
        batch = self._ghost_poses.batch(level, ghosts, mesh_options_for(level), self.assets.player)
        draw_list = context.draw_list(bend_state, batch)
        grey = 1.0 if self.assets.player else _CHARACTER_GREY
        return replace(draw_list, uniforms=draw_list.uniforms | {"u_ghost_grey": grey})

    def build_paths(
        self, level: Level, paths: Paths | None, bend_state: BendState, context: DrawContext
    ) -> DrawList | None:
        if paths is None or not len(paths.segments):
            self._path_meshes.free()
            return None
        return context.draw_list(bend_state, self._path_meshes.batch(paths, level.layout))

    def build_explorer(
        self, level: Level, snapshot: Snapshot, explorer_view: ExplorerView, tessellation: Tessellation
    ) -> DrawList:
        """Build the draw list for the explorer's character, which the outside view shows."""
        rise, material = explorer_view.viewpoint.height - level.params.explorer.eye_height, Material(foot_y=0.0)
        parts = explorer_meshes(explorer_view.viewpoint, snapshot, level.params.player)
        batch = MeshBatch.from_meshes(
            [
                (self._character_meshes.instanced_mesh(faces, (1, 1, 1), material=material), rows)
                for faces, rows in parts
            ]
        )
        draw_list = build_draw_list(batch, batch.instances, np.zeros(3), UNLIMITED_RANGE, tessellation=tessellation)
        draw_list = draw_list.with_pivot(np.zeros(3))
        motion = explorer_view.foot_to_map @ explorer_view.space.translation((0, rise, 0))
        return replace(draw_list, uniforms=draw_list.uniforms | {"motion": motion})

    def free(self) -> None:
        self._terrain.free()
        self._grass.free()
        self._art_cache.free()
        self._tile_cache.free()
        self._editor_chunks.free()
        self._deferred_geometry.free()
        self._ghost_poses.free()
        self._path_meshes.free()
        for mesh_cache in (self._level_meshes, self._character_meshes, self._prop_meshes, self._ghost_meshes):
            mesh_cache.keep_only([])
        self._player_meshes.keep_only([])

    def player_batch(self, level: Level, snapshot: Snapshot) -> MeshBatch:
        """Build a batch of the player and the particles."""
        layout, params, options = level.layout, level.params.player, mesh_options_for(level)
        size, foot_y = max(params.width, params.height), 0.0 if params.rigid else None
        self.script_assets.check_player_animation(self.assets, snapshot.player.animation)
        entries = [
            (self._player_meshes.instanced_mesh(faces, scale, material=material._replace(foot_y=foot_y)), rows)
            for faces, rows, material, scale in player_parts(
                snapshot, level.params, layout, options, self.assets.player
            )
        ]
        self._player_meshes.keep_only([mesh for mesh, _ in entries])
        self._player_bitmaps = frozenset(mesh.material.bitmap for mesh, _ in entries if mesh.material.bitmap)
        entries += [
            (self._character_meshes.instanced_mesh(faces, (size,) * 3), rows)
            for faces, rows in particle_meshes(snapshot, layout, options.on_water)
            if not options.plain
        ]
        return MeshBatch.from_meshes(entries)


def mesh_options_for(level: Level) -> MeshOptions:
    look = level.params.look
    return MeshOptions(look.plain, look.water if level.layout.on_floor and look.sea and not look.plain else "")
