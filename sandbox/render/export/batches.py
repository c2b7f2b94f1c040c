"""Collects one copy of what a level draws, at rest, for export."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import DrawRange
from sandbox.render.export.terrain_crop import crop_terrain
from sandbox.render.export.undersides import ground_undersides, slab_under
from sandbox.render.geometry.faces import NO_ID, OBJECT_COLOR, PLAYER_ID, Faces
from sandbox.render.geometry.instances import OWNER_ID
from sandbox.render.geometry.materials import Material
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, build_chunks
from sandbox.render.looks.world.ground import floor_material
from sandbox.render.scene.scene_builder import DrawContext, SceneBuilder
from sandbox.state import Snapshot, static_snapshot

FLOOR_MARGIN = 12.0  # m of floor round the objects, where the floor is endless


def snapshot_at_rest(level: Level) -> Snapshot:
    return static_snapshot(len(level.layout.objects), level.layout.spawn, level.layout.spawn)


def object_batch(level: Level, base_level: Level, snapshot: Snapshot | None, scene: SceneBuilder) -> MeshBatch:
    """Return the objects without their animations, and without the parts that mechanics add to the player."""
    snapshot = snapshot or snapshot_at_rest(level)
    objects = scene.object_meshes(level, snapshot, base_level)
    scene.raise_script_error()
    instances = objects.table.posed(snapshot)[0] if snapshot.scripted else objects.batch.instances
    return replace(objects.batch, instances=instances).take(instances[:, OWNER_ID] != PLAYER_ID)


def own_player_batches(level: Level, scene: SceneBuilder) -> list[MeshBatch]:
    """Return the project's own sprite or model for the player, at the spawn. The default character is left out."""
    if scene.assets.player is None or level.params.look.plain:
        return []
    return [scene.player_batch(level.with_values({"player.rigid": False}), snapshot_at_rest(level))]


def terrain_batch(
    level: Level, scene: SceneBuilder, mesh_cache: MeshCache, context: DrawContext, *, with_coins: bool = True
) -> MeshBatch:
    """Return the terrain within the draw range, and what stands on it."""
    streamed, land = scene.stream_terrain(level, None, context), scene.land(level)
    if streamed is None or land is None:
        return MeshBatch.from_meshes([])
    count = len(streamed[0].instances)
    batch = streamed[0].take(np.arange(count) < count - scene.terrain_coin_count * (not with_coins))
    return crop_terrain(batch, land, mesh_cache, context.anchor, context.draw_range)


def floor_batches(level: Level, mesh_cache: MeshCache, terrain_range: DrawRange) -> list[MeshBatch]:
    """Return a floor level's floor or sea, and a slab under it. A terrain's reaches `terrain_range` from the spawn."""
    layout, look = level.layout, level.params.look
    if not layout.on_floor or (look.plain and not layout.terrain):
        return []
    low, high = np.reshape(layout.bounds, (2, 2)) + np.outer((-1, 1), np.isinf(layout.half_sizes)) * FLOOR_MARGIN
    if layout.terrain:
        low, high = np.add(layout.spawn, terrain_range[::2]), np.add(layout.spawn, terrain_range[1::2])
    parts = [(slab_under(low, high), Material())]
    if not look.plain and (look.sea or not layout.terrain):
        corners = layout.to_3d([[low, (high[0], low[1]), high, (low[0], high[1])]])
        top = Faces.from_corners(corners, (0, 1, 0), OBJECT_COLOR)
        color = look.water if look.sea else look.ground
        parts.insert(0, (top.with_object(color, NO_ID), floor_material(look.sea, layout.periods)))
    return [MeshBatch.from_meshes(build_chunks(mesh_cache, *each, second_axis=2, span=8)) for each in parts]


def scenery_batches(
    level: Level, scene: SceneBuilder, mesh_cache: MeshCache, blend_modes: tuple[str, ...] = ()
) -> list[MeshBatch]:
    """Return the faces that close the ground, the props, and the art, in the blend modes that an engine has."""
    undersides = MeshBatch.from_meshes(build_chunks(mesh_cache, ground_undersides(level), second_axis=2))
    props = [scene.prop_batch(level)] if level.layout.props else []
    return [undersides, *props, *scene.art_batches(level, mesh_cache, blend_modes)]
