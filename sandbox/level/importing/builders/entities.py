"""Builds the JSON entries of a map's interactive objects: pickups, enemies, moving platforms and triggers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from sandbox.level.importing.builders.units import UnitConverter
from sandbox.level.importing.source_map import MapItem
from sandbox.level.scripts.registry import BUILTIN_REGISTRY
from sandbox.util.types import Point

_DEFAULT_TRAVEL = 3.0  # m sideways, of a moving platform that the map gives no path
_MIN_TRACK_ASPECT = 12  # length over thickness
_MAX_STRIPS = 200
_DEFAULT_PLATFORM_SIZE = (2.0, 0.4)  # m, for a platform that the map shows only as a path
_MAX_OBJECT_SIZE = 2.0  # m; a longer, thin shape with no sprite marks a path, not a visible object


def entity_entry(role: str, item: MapItem, units: UnitConverter) -> dict[str, Any]:
    """Return the entry for one object."""
    object_type = "platform" if role == "moving" else role
    keys: dict[str, Any] = {"type": object_type, "at": units.position(item.centre)}
    if item.kind.geometry == "point" and object_type != "coin":  # the point marks its feet
        keys["at"] = keys["at"][0], keys["at"][1] + BUILTIN_REGISTRY.default_of(object_type, "size")[1] / 2
    elif item.kind.geometry == "area":
        keys |= {"radius": max(units.size(item)) / 2} if object_type == "coin" else {"size": units.size(item)}
        keys |= {"angle": -item.angle % 360} if item.angle else {}
    if role in ("moving", "enemy"):
        keys |= _path_keys(role, item, units, keys)
    return keys


def trigger_entries(role: str, item: MapItem, units: UnitConverter) -> list[dict[str, Any]]:
    """Return box entries for a hazard, a ladder, a goal or the like.

    These can only be boxes, so an irregular hazard is split into vertical strips.
    """
    if item.kind.geometry == "point":
        return [entity_entry(role, item, units)]
    shape = (
        shapely.LineString([units.position(point) for point in item.polyline]).buffer(0.1)
        if item.kind.geometry == "line" and item.polyline[1:]
        else units.shape(item)
    )
    if shape.is_empty:
        return []
    left, bottom, right, top = shape.bounds
    count = (
        1 if shape.area > 0.8 * shape.envelope.area or role != "hazard" else min(math.ceil(right - left), _MAX_STRIPS)
    )
    cuts = np.linspace(left, right, max(count, 1) + 1)
    strips = [
        strip.bounds
        for strip in shapely.intersection(shape, shapely.box(cuts[:-1], bottom, cuts[1:], top))
        if strip.area > 1e-6
    ]
    return [
        {"type": role, "at": ((x0 + x1) / 2, (y0 + y1) / 2), "size": (max(x1 - x0, 0.01), max(y1 - y0, 0.01))}
        for x0, y0, x1, y1 in strips
    ]


def _path_keys(role: str, item: MapItem, units: UnitConverter, keys: dict[str, Any]) -> dict[str, Any]:
    """Return the `path` of an enemy or a moving platform, and any other keys that it replaces."""
    waypoints, (x, y) = [units.position(point) for point in item.polyline], keys["at"]
    if item.kind.geometry == "line":
        return {"at": waypoints[0], "path": waypoints[1:]} | (
            {"size": _DEFAULT_PLATFORM_SIZE} if role == "moving" else {}
        )
    if waypoints or role == "enemy":
        return {"path": waypoints[1:]} if waypoints else {}
    width, height = units.size(item)
    if ends := _arcade_path(item.kind.labels.properties, (x, y), (width, height), units):
        return {"path": ends}
    # A long, thin bar marks the platform's path.
    thickness, length = sorted((width, height))
    if (
        not item.kind.region
        and (thickness < 0.3 or length > _MIN_TRACK_ASPECT * thickness)
        and length > _MAX_OBJECT_SIZE
    ):
        half_x, half_y = (width / 2, 0) if width > height else (0, height / 2)
        return {"at": (x - half_x, y - half_y), "size": _DEFAULT_PLATFORM_SIZE, "path": [(x + half_x, y + half_y)]}
    return {"path": [(x + (_DEFAULT_TRAVEL if x + _DEFAULT_TRAVEL < units.bounds[2] else -_DEFAULT_TRAVEL), y)]}


def _arcade_path(properties: Mapping[str, Any], position: Point, size: Point, units: UnitConverter) -> list[Point]:
    """Return the path given by the Arcade library's `boundary_*` properties, if there are any.

    They say where the platform's edges turn back, in pixels from the map's left and bottom.
    """
    limits = {}
    for side in ("left", "right", "bottom", "top"):
        try:
            limits[side] = float(properties[f"boundary_{side}"]) / units.scale
        except (KeyError, TypeError, ValueError):
            continue
    if {"bottom", "top"} <= limits.keys():
        return [(position[0], limits["top"] - size[1] / 2), (position[0], limits["bottom"] + size[1] / 2)]
    if {"left", "right"} <= limits.keys():
        return [
            (units.bounds[0] + limits[side] + sign * size[0] / 2, position[1])
            for side, sign in (("right", -1), ("left", 1))
        ]
    return []
