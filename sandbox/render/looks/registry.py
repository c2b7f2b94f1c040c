"""What a look is made of, and the table from an object's type to its look."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, singledispatch
from typing import NamedTuple

import shapely

from sandbox.level.objects.base import CircleDef, ObjectDef
from sandbox.render.geometry.extrude import extrude
from sandbox.render.geometry.faces import Faces
from sandbox.render.geometry.instances import SCALE
from sandbox.render.geometry.lathe import sphere
from sandbox.render.geometry.materials import DEFAULT_MATERIAL, Material
from sandbox.util.types import FloatArray, Point, Triple


class AnimationInput(NamedTuple):
    """What an animation knows about each of its objects."""

    time: float  # s
    age: FloatArray  # s since it was set off; infinite if it never was
    speed_x: FloatArray  # m/s
    speed_z: FloatArray | float = 0.0  # m/s away from the viewer, on a floor level


Animation = Callable[[FloatArray, AnimationInput], None]  # changes instances in place


@dataclass(frozen=True)
class MeshPart:
    """A mesh in an object's place. Objects that share `faces` are drawn together, so keep those cached."""

    faces: Faces
    scale: Triple = (1, 1, 1)
    animation: Animation | None = None
    instanced: bool = False  # a detailed model that many objects use, so it is instanced even if it never moves
    material: Material = DEFAULT_MATERIAL
    yaws: bool = False  # its animation turns it far about y, so its depth is subdivided as finely as its width


@singledispatch
def look(thing: ObjectDef) -> list[MeshPart]:
    """Types register their own; one that has none is drawn as its outline."""
    return [MeshPart(extrude_object(thing, 0.06))]


def plain_look(thing: ObjectDef) -> list[MeshPart]:
    """The greybox: its outline, gone when the object's own look would be."""
    animation = hide_when_touched if thing.consumable else None
    if isinstance(thing, CircleDef):
        return [MeshPart(_plain_ball(), thing.size_3d, animation)]
    width, height = thing.extent
    outline = tuple((x / width, y / height) for x, y in _outline_of(thing))
    return [MeshPart(_extrude_outline(outline, 1, 0, thing.on_floor), thing.size_3d, animation)]


def extrude_object(thing: ObjectDef, bevel: float) -> Faces:
    """Its outline, at its own size."""
    return _extrude_outline(_outline_of(thing), thing.thickness, bevel, thing.on_floor)


def _outline_of(thing: ObjectDef) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in thing.corners().tolist())


def hide_when_touched(instances: FloatArray, moment: AnimationInput) -> None:
    instances[moment.age < float("inf"), SCALE] = 0


@lru_cache(maxsize=1024)
def _extrude_outline(outline: tuple[Point, ...], depth: float, bevel: float, on_floor: bool) -> Faces:
    faces = extrude(shapely.Polygon(outline), depth, bevel=bevel)
    return faces.rotated_to_floor() if on_floor else faces


@lru_cache(maxsize=1)
def _plain_ball() -> Faces:
    return sphere(16, 8)
