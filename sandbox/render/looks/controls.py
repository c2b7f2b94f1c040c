"""The looks of doors, switches and plates. A control counts as set off for as long as it is on."""

from __future__ import annotations

from functools import cache, lru_cache

import numpy as np

from sandbox.level import objects
from sandbox.render.faces import OWN, Faces, mix, paint, together
from sandbox.render.instances import ANGLE, AT_Y, COLOR, SCALE_Y
from sandbox.render.looks.pieces import Moment, Piece, look
from sandbox.render.looks.prisms import box
from sandbox.render.looks.turned import blob, lathe
from sandbox.state import Floats

_IRON, _STEEL = paint("#5d6678"), paint("#c5ccd8")
_ON = (0.3, 0.8, 0.42)
_THROW = 0.6  # radians that a lever leans either way


@look.register
def _door(thing: objects.Door) -> list[Piece]:
    return [Piece(_door_model(*thing.bulk))]


@lru_cache(maxsize=64)
def _door_model(width: float, height: float, depth: float) -> Faces:
    count = min(max(round(height / 0.6), 1), 60)
    band = box((width, min(0.14, height / 4), depth), paint=mix(OWN, "#ffffff", 0.5), bevel=0.02)
    places = np.outer((np.arange(count) + 0.5) / count - 0.5, (0, height, 0))
    return together([box((width * 0.88, height, depth * 0.94), bevel=0.04), band.scattered(places, np.ones(count))])


@look.register
def _lever(thing: objects.Lever) -> list[Piece]:
    size = thing.bulk[1]
    return [Piece(_lever_foot(), thing.bulk), Piece(_lever_arm(), (size, size, size), _lean)]


@cache
def _lever_foot() -> Faces:
    return box((1, 0.3, 1), (0, -0.35, 0), _IRON, bevel=0.08)


@cache
def _lever_arm() -> Faces:
    """About its hinge."""
    return together([lathe([(0.045, 0), (0.045, 0.62)], 6, _STEEL), blob(10, 6).placed((0, 0.68, 0), 0.3)])


def _lean(instances: Floats, moment: Moment) -> None:
    on = _turned_on(instances, moment)
    instances[:, AT_Y] -= 0.3 * instances[:, SCALE_Y]
    instances[:, ANGLE] += _THROW * (1 - 2 * on)


@look.register
def _plate(thing: objects.Plate) -> list[Piece]:
    return [Piece(_plate_rim(), thing.bulk), Piece(_plate_top(), thing.bulk, _sink)]


@cache
def _plate_rim() -> Faces:
    return box((1, 0.3, 1), (0, -0.35, 0), _IRON)


@cache
def _plate_top() -> Faces:
    return box((0.84, 1, 0.84), bevel=0.03)


def _sink(instances: Floats, moment: Moment) -> None:
    instances[:, AT_Y] -= 0.55 * instances[:, SCALE_Y] * _turned_on(instances, moment)


def _turned_on(instances: Floats, moment: Moment) -> Floats:
    """How far each has gone over, from 0 to 1; and it takes the colour for that."""
    on = np.where(np.isfinite(moment.age), np.minimum(moment.age / 0.08, 1), 0)
    instances[:, COLOR] += (_ON - instances[:, COLOR]) * on[:, None]
    return on
