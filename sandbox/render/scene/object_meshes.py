"""Builds the meshes and instances of a level's objects, in flat float64 coordinates."""

from __future__ import annotations

import math
from collections import defaultdict

import numpy as np

from sandbox.level.assets.cache import Assets
from sandbox.level.level_data import LevelData
from sandbox.level.objects.base import DynamicDef, ObjectDef
from sandbox.render.geometry.faces import FIRST_OBJECT_ID, Faces, merge_faces, rgb
from sandbox.render.geometry.instances import ROTATION_Y, ROTATION_Z
from sandbox.render.geometry.materials import Material
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, MeshInstances, build_chunks
from sandbox.render.looks.appearance import ground_material, object_parts
from sandbox.render.looks.registry import Animation, AnimationInput, MeshPart, plain_look
from sandbox.render.looks.world.ground import MeshOptions, ground_faces
from sandbox.state import ANGLE as MOTION_ANGLE
from sandbox.state import NEVER, TICK, VELOCITY_X, VELOCITY_Y, Snapshot, X, Y
from sandbox.util.caching import Memo
from sandbox.util.maths import wrap_point
from sandbox.util.types import FloatArray, IntArray

_SUBMERGED_FRACTION = 0.22  # of a floating dynamic body's height


class ObjectMeshes:
    """A level's objects as one batch. Static geometry is merged into chunks, and the rest is instanced."""

    def __init__(self, mesh_cache: MeshCache, layout: LevelData, options: MeshOptions, assets: Assets) -> None:
        self.layout, self._mesh_cache, self._options = layout, mesh_cache, options
        self._angle_column = ROTATION_Y if layout.on_floor else ROTATION_Z  # rotation in the play plane
        self._static_faces: defaultdict[Material, list[Faces]] = defaultdict(list)
        self._entries: MeshInstances = []
        self._object_index_list: list[int] = []
        self._animated: defaultdict[Animation, list[int]] = defaultdict(list)
        for faces, pattern in ground_faces(layout, options):
            self._static_faces[ground_material(pattern, assets, layout.periods)].append(faces)
        for index, obj in enumerate(layout.objects):
            if not obj.is_merged_ground and index not in layout.zones and (options.plain or not obj.hidden):
                for part in plain_look(obj) if options.plain else object_parts(obj, assets):
                    self._add_part(index, obj, part)
        self._object_indices = np.array(self._object_index_list, np.int64)
        self._is_dynamic = np.array(
            [isinstance(layout.objects[index], DynamicDef) for index in self._object_index_list], bool
        )
        self._heights = layout.sizes_3d[self._object_indices, 1]
        for material, static_faces in self._static_faces.items():
            self._entries += build_chunks(
                mesh_cache,
                merge_faces(static_faces),
                material,
                second_axis=layout.axes[1],
                span=2 if layout.on_floor or material.patterned else 1,
            )
        self.batch = MeshBatch.from_meshes(self._entries)
        self.bitmaps = frozenset(mesh.material.bitmap for mesh in self.batch.meshes if mesh.material.bitmap)
        self._static_faces.clear()
        self._moving_rows = Memo[tuple[IntArray, IntArray]]()

    def instances_at(self, snapshot: Snapshot) -> FloatArray:
        """Return the batch's instances, moved and animated for a snapshot."""
        instances, object_indices, angle_column = self.batch.instances.copy(), self._object_indices, self._angle_column
        moving, motion_rows = self._moving_rows.get(snapshot.moving.tobytes(), lambda: self._find_moving_rows(snapshot))
        motion = snapshot.motion.take(motion_rows, 0)
        instances[moving, 0], instances[moving, self.layout.axes[1]] = motion[:, X], motion[:, Y]
        # A dynamic body's whole angle is in `motion`; a kinematic one adds the angle from the level file.
        instances[moving, angle_column] = (
            motion[:, MOTION_ANGLE] + instances[moving, angle_column] * ~self._is_dynamic[moving]
        )
        now, velocities = snapshot.tick - snapshot.lag, np.zeros((len(object_indices), 2))
        velocities[moving] = motion[:, VELOCITY_X : VELOCITY_Y + 1] * (1, self.layout.on_floor)
        for animation, rows in self._animated.items():
            animated, touched = instances[rows], snapshot.touched[object_indices[rows]]
            ages = np.where(touched == NEVER, np.inf, np.maximum(now - touched, 0) * TICK)
            animation(animated, AnimationInput(now * TICK, ages, *velocities[rows].T))
            instances[rows] = animated
        if self._options.on_water:
            afloat = np.flatnonzero(self._is_dynamic)
            instances[afloat, 1] += self._heights[afloat] * (
                0.04 * np.sin(2 * now * TICK + object_indices[afloat]) - _SUBMERGED_FRACTION
            )
        return instances

    def _find_moving_rows(self, snapshot: Snapshot) -> tuple[IntArray, IntArray]:
        """Return the indices of the instances that move, and each one's row in `snapshot.motion`."""
        row_of = np.full(len(snapshot.touched), -1)
        row_of[snapshot.moving] = np.arange(len(snapshot.moving))
        moving = np.flatnonzero(row_of[self._object_indices] >= 0)
        return moving, row_of[self._object_indices[moving]]

    def _add_part(self, index: int, obj: ObjectDef, part: MeshPart) -> None:
        layout, angle, material = self.layout, math.radians(obj.angle), part.material
        centre = layout.to_3d(wrap_point(obj.at, layout.periods), obj.offset)
        if not (part.animation or obj.moves or part.instanced or obj.rigid):
            faces = part.faces.transformed(centre, part.scale, -angle if layout.on_floor else angle, layout.axes[2])
            self._static_faces[material].append(faces.with_object(obj.base_color, FIRST_OBJECT_ID + index))
            return
        if obj.rigid:
            bottom = -obj.thickness / 2 if layout.on_floor else obj.local_box()[1]
            material = material._replace(foot_y=round(bottom / part.scale[1], 6))
        if part.animation:
            self._animated[part.animation].append(len(self._entries))
        turn_axis = layout.axes[1] if isinstance(obj, DynamicDef) or obj.angle else 2 if part.yaws else 0
        instance = np.array([(*centre, 0, *part.scale, 0, *rgb(obj.base_color), FIRST_OBJECT_ID + index)])
        instance[0, self._angle_column] = angle
        self._entries.append((self._mesh_cache.instanced_mesh(part.faces, part.scale, turn_axis, material), instance))
        self._object_index_list.append(index)
