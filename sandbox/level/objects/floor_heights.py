"""Gives the objects of a floor level the height at which they stand."""

from __future__ import annotations

import numpy as np
import shapely

from sandbox.level.objects.base import ObjectDef
from sandbox.level.objects.builtin import Scenery

_CLOUD_BASE = 7.0  # m


def place_on_floor(things: list[ObjectDef]) -> list[ObjectDef]:
    """Each with a `y`. Scenery stands on the highest still platform under its centre; all else on the floor."""
    stood = [thing if thing.on_floor else _with_base_at(thing, thing.hover_height) for thing in things]
    loose = [number for number, thing in enumerate(things) if isinstance(thing, Scenery) and not thing.on_floor]
    land = [thing for thing in stood if thing.is_ground]
    bases = np.zeros(len(loose))
    if loose and land:
        tree = shapely.STRtree([shapely.Polygon(thing.outline() + thing.at) for thing in land])
        upper, under = tree.query(shapely.points([things[number].at for number in loose]), "intersects")
        np.maximum.at(bases, upper, np.array([thing.offset + thing.thickness / 2 for thing in land])[under])
    for number, base in zip(loose, bases.tolist(), strict=True):
        floats = getattr(things[number], "shape", "") == "cloud"
        stood[number] = _with_base_at(things[number], _CLOUD_BASE if floats else base)
    return stood


def _with_base_at(thing: ObjectDef, base: float) -> ObjectDef:
    return thing.model_copy(update={"y": base + (thing.height or thing.natural_height) / 2})
