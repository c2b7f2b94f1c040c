"""What a look is made of, and the table from an object's type to its look."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, singledispatch
from typing import NamedTuple

import shapely

from sandbox.level.things import Round, Thing
from sandbox.render.faces import Faces
from sandbox.render.instances import SCALE
from sandbox.render.looks.prisms import prism
from sandbox.render.looks.turned import blob
from sandbox.render.styles import PLAIN, Style
from sandbox.state import Floats, Point, Triple


class Moment(NamedTuple):
    """What an animation knows about each of its objects."""

    time: float  # s
    age: Floats  # s since it was set off; infinite if it never was
    speed_x: Floats  # m/s
    speed_z: Floats | float = 0.0  # m/s away from the viewer, on a floor level


Animation = Callable[[Floats, Moment], None]  # changes instances in place


@dataclass(frozen=True)
class Piece:
    """A mesh in an object's place. Objects that share `faces` are drawn together, so keep those cached."""

    faces: Faces
    scale: Triple = (1, 1, 1)
    animation: Animation | None = None
    shared: bool = False  # a detailed model that many objects use, so it is instanced even if it never moves
    style: Style = PLAIN
    yaws: bool = False  # its animation turns it far about y, so its depth is subdivided as finely as its width


@singledispatch
def look(thing: Thing) -> list[Piece]:
    """Types register their own; one that has none is drawn as its outline."""
    return [Piece(solid(thing, 0.06))]


def plain_look(thing: Thing) -> list[Piece]:
    """The greybox: its outline, gone when the object's own look would be."""
    animation = vanish if thing.used_up else None
    if isinstance(thing, Round):
        return [Piece(_plain_ball(), thing.bulk, animation)]
    width, height = thing.extent
    outline = tuple((x / width, y / height) for x, y in outline_of(thing))
    return [Piece(slab(outline, 1, 0, thing.on_floor), thing.bulk, animation)]


def solid(thing: Thing, bevel: float) -> Faces:
    """Its outline, at its own size."""
    return slab(outline_of(thing), thing.thickness, bevel, thing.on_floor)


def outline_of(thing: Thing) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in thing.corners().tolist())


def vanish(instances: Floats, moment: Moment) -> None:
    instances[moment.age < float("inf"), SCALE] = 0


@lru_cache(maxsize=1024)
def slab(outline: tuple[Point, ...], depth: float, bevel: float, on_floor: bool) -> Faces:
    faces = prism(shapely.Polygon(outline), depth, bevel=bevel)
    return faces.laid() if on_floor else faces


@lru_cache(maxsize=1)
def _plain_ball() -> Faces:
    return blob(16, 8)
