"""A level's props, as rigid instances whose flat places are their angles times the radius."""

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


def build_prop_batch(store: MeshCache, props: tuple[Prop, ...], space: CurvedSpace, assets: Assets) -> MeshBatch:
    drawn: MeshInstances = []
    standing: dict[tuple[Faces, float], Faces] = {}  # so that props that look alike share a mesh
    for prop in props:
        thing, poses = prop.as_scenery(), _prop_instances(prop, space)
        for piece in object_parts(thing, assets):
            rise = round(thing.thickness / 2 / piece.scale[1], 6)
            if (piece.faces, rise) not in standing:
                standing[piece.faces, rise] = piece.faces.transformed((0, rise, 0))
            rows = poses.copy()
            rows[:, SCALE], rows[:, COLOR], rows[:, OWNER_ID] = piece.scale, rgb(thing.base_color), NO_ID
            style = piece.material._replace(foot_y=0.0)
            drawn.append((store.instanced_mesh(standing[piece.faces, rise], (1, 1, 1), material=style), rows))
    return MeshBatch.from_meshes(drawn)


def _prop_instances(prop: Prop, space: CurvedSpace) -> FloatArray:
    first = space.isometry_at(np.radians(prop.angles) * space.radius)
    first = first @ plane_rotation(2, 0, math.radians(prop.yaw)) @ plane_rotation(2, 1, math.radians(prop.tilt))
    distances = np.arange(prop.count) * (prop.spacing or math.tau * space.radius / prop.count)
    rows = np.zeros((prop.count, ROTATION_X + 1))
    distances = distances[(distances < _MAX_DISTANCE * space.radius) | (space.sign > 0)]
    for row, distance in zip(rows, distances, strict=False):
        motion = first @ space.translation((0, 0, distance))
        row[OFFSET] = space.to_flat(motion[:, 3])
        row[[ROTATION_Z, ROTATION_Y, ROTATION_X]] = _euler_angles(
            space.inverse(space.isometry_at(row[OFFSET])) @ motion
        )
    return rows[: len(distances)]


def _euler_angles(turn: FloatArray) -> tuple[float, float, float]:
    """About z, y and x, as transform.glsl takes them."""
    level = math.hypot(turn[0, 0], turn[1, 0])
    if level < 1e-7:  # the other two are then about the same axis
        return math.atan2(-turn[0, 1], turn[1, 1]), math.copysign(math.pi / 2, turn[2, 0]), 0.0
    return math.atan2(turn[1, 0], turn[0, 0]), math.atan2(turn[2, 0], level), math.atan2(turn[2, 1], turn[2, 2])
