"""A level's meshes, subdivided for its bend but not bent, for an engine that will bend them itself."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sandbox.level.assets.clips import Clip
from sandbox.level.assets.sheets import SpriteSheet
from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import DrawRange
from sandbox.render.environment.terrain import MAX_TERRAIN_DISTANCES
from sandbox.render.export.bake import BakedMesh
from sandbox.render.export.batches import (
    floor_batches,
    own_player_batches,
    scenery_batches,
    snapshot_at_rest,
    terrain_batch,
)
from sandbox.render.export.textures import with_one_frame
from sandbox.render.frame import Frame
from sandbox.render.frame_builder import FrameBuilder
from sandbox.render.geometry.faces import (
    FIRST_OBJECT_ID,
    NORMAL,
    OBJECT_ID,
    PATTERN,
    PLAYER_ID,
    POSITION,
    UV,
    VERTEX_COLOR,
)
from sandbox.render.geometry.instances import COLOR, FRAME, OFFSET, OWNER_ID, ROTATION_X, ROTATION_Y, ROTATION_Z, SCALE
from sandbox.render.geometry.materials import ART, Material
from sandbox.render.geometry.mesh import Mesh
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache
from sandbox.render.geometry.tessellation import Tessellation
from sandbox.render.scene.object_meshes import ObjectMeshes
from sandbox.render.scene.scene_builder import DrawContext
from sandbox.render.view import View
from sandbox.state import Snapshot
from sandbox.util.types import FloatArray, IntArray

RGB = slice(VERTEX_COLOR.start, VERTEX_COLOR.start + 3)


@dataclass(frozen=True)
class FlatPart:
    """The triangles of one instance of a mesh that belong to one owner, in the level's coordinates."""

    material: Material
    vertices: FloatArray  # with the columns of `Faces.vertices`; the colours are final
    triangles: IntArray  # clockwise
    object_id: int  # as in a vertex's OBJECT_ID column
    foot: FloatArray | None  # the point that a rigid mesh stands on
    frame: int  # of an animated sprite
    clip: Clip | None

    @property
    def opacity(self) -> FloatArray:
        blended = self.material.name == ART or self.material.translucent
        return self.vertices[:, [PATTERN]] if blended else np.ones((len(self.vertices), 1))

    def as_baked(self) -> BakedMesh:
        rows = self.vertices
        return BakedMesh(
            with_one_frame(self.material, self.frame),
            bent=rows[:, POSITION],
            normals=rows[:, NORMAL],
            flat=rows[:, POSITION],
            colors=rows[:, RGB],
            opacity=self.opacity,
            uv=rows[:, UV],
            object_ids=np.full(len(rows), self.object_id),
            triangles=self.triangles,
            shown=np.ones(len(self.triangles), bool),
        )


def terrain_reach(level: Level) -> float:
    """Return the metres each way from the spawn within which endless terrain is exported flat."""
    return min(level.params.render.draw_distance, MAX_TERRAIN_DISTANCES[level.layout.on_floor])


class FlatMeshes:
    """Makes the flat meshes of a level that the renderer has just checked. Use it before drawing any other level."""

    def __init__(self, level: Level, frame_builder: FrameBuilder) -> None:
        self._level, self._frame_builder, self._scene = level, frame_builder, frame_builder.scene_builder
        self._tessellation = _finest_tessellation(level, frame_builder)
        reach, anchor = terrain_reach(level), level.layout.to_3d(level.layout.spawn) * (1, 0, 1)
        terrain_range = DrawRange(-reach, reach, *((-reach, reach) if level.layout.on_floor else ()))
        self._context = DrawContext(anchor, terrain_range, (0, 0), self._tessellation)

    @property
    def player_sheet(self) -> SpriteSheet | None:
        player = self._scene.assets.player
        return player.sheet if player and not self._level.params.look.plain else None

    def frame(self, snapshot: Snapshot) -> Frame:
        """Return the frame that Bendbox would draw, which has the measured bend, the camera and the environment."""
        return self._frame_builder.build(View(self._level, snapshot, (1280, 720), "scene"), 16 / 9)

    def objects(self, snapshot: Snapshot) -> list[FlatPart]:
        """Return the ground and the objects at rest, without the parts that mechanics add to the player."""
        objects = self._object_meshes(snapshot)
        batch = replace(objects.batch, instances=objects.table.posed(snapshot)[0])
        return [
            part for part in _flatten(batch, self._tessellation, objects.table.clips()) if part.object_id != PLAYER_ID
        ]

    def animated_objects(self, snapshot: Snapshot, keys: Collection[int]) -> list[FlatPart]:
        """Return some objects as they are drawn in a snapshot."""
        objects, object_ids = self._object_meshes(snapshot), {FIRST_OBJECT_ID + key for key in keys}
        batch = replace(objects.batch, instances=objects.instances_at(snapshot))
        return _flatten(batch, self._tessellation, objects.table.clips(), object_ids) if keys else []

    def scenery(self, *, with_coins: bool, blend_modes: tuple[str, ...] = ()) -> list[FlatPart]:
        """Return the terrain, the props and the art. `with_coins` is about those scattered on the terrain."""
        mesh_cache = MeshCache()
        terrain = terrain_batch(self._level, self._scene, mesh_cache, self._context, with_coins=with_coins)
        return self._all_parts([terrain, *scenery_batches(self._level, self._scene, mesh_cache, blend_modes)])

    def floor(self) -> list[FlatPart]:
        """Return a floor level's floor, as far as the level's ends."""
        return self._all_parts(floor_batches(self._level, MeshCache(), self._context.draw_range))

    def own_player(self) -> list[FlatPart]:
        return self._all_parts(own_player_batches(self._level, self._scene))

    def player(self) -> list[FlatPart]:
        """Return the player at the origin, facing the viewer."""
        rest = snapshot_at_rest(self._level)
        player = rest.player._replace(at=(0, 0), facing=0, heading=-math.pi / 2)
        parts = _flatten(self._scene.player_batch(self._level, replace(rest, player=player)), self._tessellation)
        return [part if part.foot is None else replace(part, foot=np.zeros(3)) for part in parts]

    def sea(self, frame: Frame) -> list[FlatPart]:
        """Return the sea or the floor that moves with the anchor, relative to the anchor."""
        batches = [
            (MeshBatch.from_instances(each.meshes, each.mesh_indices, each.instances), each.tessellation)
            for each in frame.environment.sea
        ]
        return [part for each in batches for part in _flatten(*each)]

    def backdrop(self, frame: Frame) -> list[FlatPart]:
        """Return one period of the hills and clouds, standing on y = 0."""
        batch = self._frame_builder.backdrop_batch(self._level)
        return [part for each in frame.environment.backdrop for part in _flatten(batch, each.tessellation)]

    def _all_parts(self, batches: list[MeshBatch]) -> list[FlatPart]:
        return [part for batch in batches for part in _flatten(batch, self._tessellation)]

    def _object_meshes(self, snapshot: Snapshot) -> ObjectMeshes:
        objects = self._scene.object_meshes(self._level, snapshot)
        self._scene.raise_script_error()
        return objects


def _finest_tessellation(level: Level, frame_builder: FrameBuilder) -> Tessellation:
    """Return steps that serve the level's bend with its own values, and with those of each zone."""
    prefix = f"{level.bend.name}."
    changes = [{k: v for k, v in values.items() if k.startswith(prefix)} for values in level.zone_values.values()]
    variants = [level.with_values(each) for each in changes if each]
    aligned, slanted, curvatures = zip(*(frame_builder.prepare(each)[1] for each in (*variants, level)), strict=True)
    steps = (tuple(np.min(each, axis=0).tolist()) for each in (aligned, slanted))
    return Tessellation(next(steps), next(steps), tuple(np.max(curvatures, axis=0).tolist()))


def _flatten(
    batch: MeshBatch, tessellation: Tessellation, clips: Mapping[int, Clip] | None = None, only: Set[int] | None = None
) -> list[FlatPart]:
    """`clips` is by the instance's row. With `only`, just the parts with those object IDs are made."""

    @cache
    def pieces(mesh: Mesh) -> list[tuple[int, FloatArray, IntArray]]:
        return [] if mesh.material.billboard else list(_split_by_owner(mesh, tessellation))  # those need a camera

    parts = []
    for row, (mesh_index, instance) in enumerate(zip(batch.mesh_indices.tolist(), batch.instances, strict=True)):
        material, owner_id = (mesh := batch.meshes[mesh_index]).material, round(instance[OWNER_ID])
        if not instance[SCALE].all() or (only and only.isdisjoint(mesh.faces.vertices[:, OBJECT_ID] + owner_id)):
            continue
        foot = None if material.foot_y is None else instance[OFFSET] + (0, material.foot_y * instance[SCALE][1], 0)
        frame, clip = round(instance[FRAME]), (clips or {}).get(row)
        parts += [
            FlatPart(material, _transformed(vertices, instance), triangles, object_id + owner_id, foot, frame, clip)
            for object_id, vertices, triangles in pieces(mesh)
            if not only or object_id + owner_id in only
        ]
    return parts


def _split_by_owner(mesh: Mesh, tessellation: Tessellation) -> Iterator[tuple[int, FloatArray, IntArray]]:
    rows, triangles = mesh.tessellate(tessellation)
    object_ids = rows[triangles[:, 0], OBJECT_ID].round().astype(np.int64)
    for object_id in np.unique(object_ids).tolist():
        used, indices = np.unique(triangles[object_ids == object_id], return_inverse=True)
        yield object_id, rows[used].astype(np.float64), indices.reshape(-1, 3)


def _transformed(vertices: FloatArray, instance: FloatArray) -> FloatArray:
    """Apply an instance's transform and colour, as transform.glsl does."""
    rotation, placed = np.eye(3), vertices.copy()
    for column, first, second in ((ROTATION_X, 1, 2), (ROTATION_Y, 0, 2), (ROTATION_Z, 0, 1)):
        if angle := instance[column]:
            rotation = rotation @ row_rotation(angle, first, second)
    placed[:, POSITION] = (vertices[:, POSITION] * instance[SCALE]) @ rotation + instance[OFFSET]
    normals = (vertices[:, NORMAL] / instance[SCALE]) @ rotation
    placed[:, NORMAL] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
    placed[:, RGB] += vertices[:, [RGB.stop]] * instance[COLOR]
    return placed


def row_rotation(angle: float, first: int, second: int) -> FloatArray:
    """Return the matrix that turns row vectors by `angle` radians, from the axis `first` towards `second`."""
    rotation = np.eye(3)
    rotation[first, first] = rotation[second, second] = math.cos(angle)
    rotation[first, second], rotation[second, first] = math.sin(angle), -math.sin(angle)
    return rotation
