"""Builds a level's props as rigid instances. A prop's flat position is its angles times the space's radius."""

from __future__ import annotations

import math

import numpy as np

from sandbox.level.assets.cache import Assets
from sandbox.level.geometry.curved_space import CurvedSpace, plane_rotation
from sandbox.level.objects.props import Prop
from sandbox.render.geometry.faces import NO_ID, Faces, rgb
from sandbox.render.geometry.instances import COLOR, OFFSET, OWNER_ID, ROTATION_X, ROTATION_Y, ROTATION_Z, SCALE
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, MeshInstances
from sandbox.render.looks.appearance import object_parts
from sandbox.util.types import FloatArray

_MAX_DISTANCE = 12.0  # radii; a copy further out in hyperbolic space could never be seen or placed


def build_prop_batch(mesh_cache: MeshCache, props: tuple[Prop, ...], space: CurvedSpace, assets: Assets) -> MeshBatch:
    entries: MeshInstances = []
    raised: dict[tuple[Faces, float], Faces] = {}  # so that props with the same faces share a mesh
    for prop in props:
        obj, poses = prop.as_scenery(), _prop_instances(prop, space)
        for part in object_parts(obj, assets):
            rise = round(obj.thickness / 2 / part.scale[1], 6)
            if (part.faces, rise) not in raised:
                raised[part.faces, rise] = part.faces.transformed((0, rise, 0))
            rows = poses.copy()
            rows[:, SCALE], rows[:, COLOR], rows[:, OWNER_ID] = part.scale, rgb(obj.base_color), NO_ID
            material = part.material._replace(foot_y=0.0)
            entries.append((mesh_cache.instanced_mesh(raised[part.faces, rise], (1, 1, 1), material=material), rows))
    return MeshBatch.from_meshes(entries)


def _prop_instances(prop: Prop, space: CurvedSpace) -> FloatArray:
    """Return an instance row for each copy of a prop, along its geodesic."""
    start = space.isometry_at(np.radians(prop.angles) * space.radius)
    start = start @ plane_rotation(2, 0, math.radians(prop.yaw)) @ plane_rotation(2, 1, math.radians(prop.tilt))
    distances = np.arange(prop.count) * (prop.spacing or math.tau * space.radius / prop.count)
    rows = np.zeros((prop.count, ROTATION_X + 1))
    distances = distances[(distances < _MAX_DISTANCE * space.radius) | (space.sign > 0)]
    for row, distance in zip(rows, distances, strict=False):
        isometry = start @ space.translation((0, 0, distance))
        row[OFFSET] = space.to_flat(isometry[:, 3])
        row[[ROTATION_Z, ROTATION_Y, ROTATION_X]] = _euler_angles(
            space.inverse(space.isometry_at(row[OFFSET])) @ isometry
        )
    return rows[: len(distances)]


def _euler_angles(rotation: FloatArray) -> tuple[float, float, float]:
    """Return a rotation matrix's angles about z, y and x, in radians, as transform.glsl applies them."""
    cos_y = math.hypot(rotation[0, 0], rotation[1, 0])
    if cos_y < 1e-7:  # gimbal lock: the other two rotations share an axis
        return math.atan2(-rotation[0, 1], rotation[1, 1]), math.copysign(math.pi / 2, rotation[2, 0]), 0.0
    return (
        math.atan2(rotation[1, 0], rotation[0, 0]),
        math.atan2(rotation[2, 0], cos_y),
        math.atan2(rotation[2, 1], rotation[2, 2]),
    )
