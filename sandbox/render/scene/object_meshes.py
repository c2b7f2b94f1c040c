"""A level's objects, as meshes and rows of instances in flat float64 coordinates."""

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

_SUBMERGED_FRACTION = 0.22  # of its height, that a loose body floats under the water


class ObjectMeshes:
    """What never changes is merged into chunks; the rest are instances."""

    def __init__(self, store: MeshCache, layout: LevelData, setting: MeshOptions, assets: Assets) -> None:
        self.layout, self._store, self._options = layout, store, setting
        self._angle_column = (
            ROTATION_Y if layout.on_floor else ROTATION_Z
        )  # the column of an angle in the plane of play
        self._static_faces: defaultdict[Material, list[Faces]] = defaultdict(list)
        self._entries: MeshInstances = []
        self._object_index_list: list[int] = []
        self._animated: defaultdict[Animation, list[int]] = defaultdict(list)
        for faces, finish in ground_faces(layout, setting):
            self._static_faces[ground_material(finish, assets, layout.periods)].append(faces)
        for number, thing in enumerate(layout.objects):
            if not thing.is_merged_ground and number not in layout.zones and (setting.plain or not thing.hidden):
                for piece in plain_look(thing) if setting.plain else object_parts(thing, assets):
                    self._add_part(number, thing, piece)
        self._object_indices = np.array(self._object_index_list, np.int64)
        self._is_dynamic = np.array(
            [isinstance(layout.objects[number], DynamicDef) for number in self._object_index_list], bool
        )
        self._heights = layout.sizes_3d[self._object_indices, 1]
        for style, parts in self._static_faces.items():
            self._entries += build_chunks(
                store,
                merge_faces(parts),
                style,
                second_axis=layout.axes[1],
                span=2 if layout.on_floor or style.patterned else 1,
            )
        self.batch = MeshBatch.from_meshes(self._entries)
        self.bitmaps = frozenset(mesh.material.bitmap for mesh in self.batch.meshes if mesh.material.bitmap)
        self._static_faces.clear()
        self._moving_rows = Memo[tuple[IntArray, IntArray]]()

    def instances_at(self, snapshot: Snapshot) -> FloatArray:
        """The group's instances at this moment."""
        instances, owners, spin = self.batch.instances.copy(), self._object_indices, self._angle_column
        moving, motion_rows = self._moving_rows.get(snapshot.moving.tobytes(), lambda: self._find_moving_rows(snapshot))
        motion = snapshot.motion.take(motion_rows, 0)
        instances[moving, 0], instances[moving, self.layout.axes[1]] = motion[:, X], motion[:, Y]
        # A loose body's angle is all in its motion; a driven one keeps the angle that it was written with.
        instances[moving, spin] = motion[:, MOTION_ANGLE] + instances[moving, spin] * ~self._is_dynamic[moving]
        now, speeds = snapshot.tick - snapshot.lag, np.zeros((len(owners), 2))
        speeds[moving] = motion[:, VELOCITY_X : VELOCITY_Y + 1] * (1, self.layout.on_floor)
        for animation, rows in self._animated.items():
            part, touched = instances[rows], snapshot.touched[owners[rows]]
            ages = np.where(touched == NEVER, np.inf, np.maximum(now - touched, 0) * TICK)
            animation(part, AnimationInput(now * TICK, ages, *speeds[rows].T))
            instances[rows] = part
        if self._options.on_water:
            afloat = np.flatnonzero(self._is_dynamic)
            instances[afloat, 1] += self._heights[afloat] * (
                0.04 * np.sin(2 * now * TICK + owners[afloat]) - _SUBMERGED_FRACTION
            )
        return instances

    def _find_moving_rows(self, snapshot: Snapshot) -> tuple[IntArray, IntArray]:
        """The instances that move, and the row of `motion` for each."""
        row_of = np.full(len(snapshot.touched), -1)
        row_of[snapshot.moving] = np.arange(len(snapshot.moving))
        moving = np.flatnonzero(row_of[self._object_indices] >= 0)
        return moving, row_of[self._object_indices[moving]]

    def _add_part(self, number: int, thing: ObjectDef, piece: MeshPart) -> None:
        layout, angle, style = self.layout, math.radians(thing.angle), piece.material
        centre = layout.to_3d(wrap_point(thing.at, layout.periods), thing.offset)
        if not (piece.animation or thing.moves or piece.instanced or thing.rigid):
            faces = piece.faces.transformed(centre, piece.scale, -angle if layout.on_floor else angle, layout.axes[2])
            self._static_faces[style].append(faces.with_object(thing.base_color, FIRST_OBJECT_ID + number))
            return
        if thing.rigid:
            bottom = -thing.thickness / 2 if layout.on_floor else thing.local_box()[1]
            style = style._replace(foot_y=round(bottom / piece.scale[1], 6))
        if piece.animation:
            self._animated[piece.animation].append(len(self._entries))
        turns = layout.axes[1] if isinstance(thing, DynamicDef) or thing.angle else 2 if piece.yaws else 0
        instance = np.array([(*centre, 0, *piece.scale, 0, *rgb(thing.base_color), FIRST_OBJECT_ID + number)])
        instance[0, self._angle_column] = angle
        self._entries.append((self._store.instanced_mesh(piece.faces, piece.scale, turns, style), instance))
        self._object_index_list.append(number)
