"""The looks and animations of doors, switches and pressure plates.

For a switch or a plate, `AnimationInput.age` is finite only while it is on.
"""

from __future__ import annotations

from functools import cache, lru_cache

import numpy as np

from sandbox.level.objects import builtin
from sandbox.render.geometry.extrude import box
from sandbox.render.geometry.faces import OBJECT_COLOR, Faces, fixed_color, merge_faces, mix_color
from sandbox.render.geometry.instances import COLOR, OFFSET_Y, ROTATION_Z, SCALE_Y
from sandbox.render.geometry.lathe import lathe, sphere
from sandbox.render.looks.registry import AnimationInput, MeshPart, look
from sandbox.util.types import FloatArray

_IRON, _STEEL = fixed_color("#5d6678"), fixed_color("#c5ccd8")
_ON_COLOR = (0.3, 0.8, 0.42)
_LEVER_ANGLE = 0.6  # radians that a lever leans either way


@look.register
def _door(obj: builtin.Door) -> list[MeshPart]:
    return [MeshPart(_door_faces(*obj.size_3d))]


@lru_cache(maxsize=64)
def _door_faces(width: float, height: float, depth: float) -> Faces:
    count = min(max(round(height / 0.6), 1), 60)
    band = box((width, min(0.14, height / 4), depth), color=mix_color(OBJECT_COLOR, "#ffffff", 0.5), bevel=0.02)
    positions = np.outer((np.arange(count) + 0.5) / count - 0.5, (0, height, 0))
    return merge_faces(
        [box((width * 0.88, height, depth * 0.94), bevel=0.04), band.replicated(positions, np.ones(count))]
    )


@look.register
def _switch(obj: builtin.Switch) -> list[MeshPart]:
    size = obj.size_3d[1]
    return [MeshPart(_lever_base(), obj.size_3d), MeshPart(_lever_arm(), (size, size, size), _animate_lever)]


@cache
def _lever_base() -> Faces:
    return box((1, 0.3, 1), (0, -0.35, 0), _IRON, bevel=0.08)


@cache
def _lever_arm() -> Faces:
    """Build the lever's arm, with its hinge at the origin."""
    return merge_faces([lathe([(0.045, 0), (0.045, 0.62)], 6, _STEEL), sphere(10, 6).transformed((0, 0.68, 0), 0.3)])


def _animate_lever(instances: FloatArray, state: AnimationInput) -> None:
    on = _blend_to_on(instances, state)
    instances[:, OFFSET_Y] -= 0.3 * instances[:, SCALE_Y]
    instances[:, ROTATION_Z] += _LEVER_ANGLE * (1 - 2 * on)


@look.register
def _plate(obj: builtin.Plate) -> list[MeshPart]:
    return [MeshPart(_plate_rim(), obj.size_3d), MeshPart(_plate_top(), obj.size_3d, _animate_plate)]


@cache
def _plate_rim() -> Faces:
    return box((1, 0.3, 1), (0, -0.35, 0), _IRON)


@cache
def _plate_top() -> Faces:
    return box((0.84, 1, 0.84), bevel=0.03)


def _animate_plate(instances: FloatArray, state: AnimationInput) -> None:
    instances[:, OFFSET_Y] -= 0.55 * instances[:, SCALE_Y] * _blend_to_on(instances, state)


def _blend_to_on(instances: FloatArray, state: AnimationInput) -> FloatArray:
    """Blend the instances' colour towards the on colour, and return the blend weights, from 0 to 1."""
    on = np.where(np.isfinite(state.age), np.minimum(state.age / 0.08, 1), 0)
    instances[:, COLOR] += (_ON_COLOR - instances[:, COLOR]) * on[:, None]
    return on
