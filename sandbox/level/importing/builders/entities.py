"""The objects of a map that move, vanish or act at a touch, as a level writes them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from sandbox.level.importing.builders.art_layers import sprite_keys
from sandbox.level.importing.builders.units import UnitConverter
from sandbox.level.importing.source_map import MapItem
from sandbox.level.objects.builtin import OBJECT_TYPES
from sandbox.util.types import Point

_MAX_STRIPS = 200
_DEFAULT_PLATFORM_SIZE = (2.0, 0.4)  # m, for a platform of which only the way is drawn
_MAX_OBJECT_SIZE = 2.0  # m; a larger shape with no picture is an unseen area, and a smaller one is a thing


def entity_entry(role: str, item: MapItem, ruler: UnitConverter, folder: Path | None) -> dict[str, Any]:
    """With a `folder`, it keeps its picture."""
    kind = "platform" if role == "moving" else role
    keys: dict[str, Any] = {"type": kind, "at": ruler.position(item.centre)}
    if item.kind.geometry == "point" and kind != "coin":  # it stands there
        keys["at"] = keys["at"][0], keys["at"][1] + OBJECT_TYPES[kind].model_fields["size"].default[1] / 2
    elif item.kind.geometry == "area":
        keys |= {"radius": max(ruler.size(item)) / 2} if kind == "coin" else {"size": ruler.size(item)}
        keys |= {"angle": -item.angle % 360} if item.angle else {}
    if role in ("moving", "enemy"):
        keys |= _path_keys(role, item, ruler, keys)
    return keys | ({"sprite": sprite_keys(item.kind.region, folder)} if folder and item.kind.region else {})


def trigger_entries(role: str, item: MapItem, ruler: UnitConverter, *, hide: bool) -> list[dict[str, Any]]:
    """Hazards, ladders and goals are boxes, so any other shape is cut into upright strips."""
    if item.kind.geometry == "point":
        return [entity_entry(role, item, ruler, None)]
    shape = (
        shapely.LineString([ruler.position(each) for each in item.polyline]).buffer(0.1)
        if item.kind.geometry == "line" and item.polyline[1:]
        else ruler.shape(item)
    )
    if shape.is_empty:
        return []
    left, bottom, right, top = shape.bounds
    count = (
        1 if shape.area > 0.8 * shape.envelope.area or role != "hazard" else min(math.ceil(right - left), _MAX_STRIPS)
    )
    lines = np.linspace(left, right, max(count, 1) + 1)
    strips = [
        each.bounds
        for each in shapely.intersection(shape, shapely.box(lines[:-1], bottom, lines[1:], top))
        if each.area > 1e-6
    ]
    unseen = hide and (
        item.kind.region
        or item.cell
        or (role == "hazard" and max(right - left, top - bottom) > _MAX_OBJECT_SIZE)
        or role == "ladder"
    )
    return [
        {"type": role, "at": ((x0 + x1) / 2, (y0 + y1) / 2), "size": (max(x1 - x0, 0.01), max(y1 - y0, 0.01))}
        | ({"hidden": True} if unseen else {})
        for x0, y0, x1, y1 in strips
    ]


def _path_keys(role: str, item: MapItem, ruler: UnitConverter, keys: dict[str, Any]) -> dict[str, Any]:
    stops, (x, y) = [ruler.position(each) for each in item.polyline], keys["at"]
    if item.kind.geometry == "line":
        return {"at": stops[0], "path": stops[1:]} | ({"size": _DEFAULT_PLATFORM_SIZE} if role == "moving" else {})
    if stops or role == "enemy":
        return {"path": stops[1:]} if stops else {}
    width, height = ruler.size(item)
    if ends := _arcade_path(item.kind.labels.properties, (x, y), (width, height), ruler):
        return {"path": ends}
    if (
        not item.kind.region and min(width, height) < 0.3 and max(width, height) > _MAX_OBJECT_SIZE
    ):  # a thin bar that marks its way
        across, up = (width / 2, 0) if width > height else (0, height / 2)
        return {"at": (x - across, y - up), "size": _DEFAULT_PLATFORM_SIZE, "path": [(x + across, y + up)]}
    return {"path": [(x + 3, y)]}


def _arcade_path(properties: Mapping[str, Any], at: Point, size: Point, ruler: UnitConverter) -> list[Point]:
    """Arcade's way: the pixels from the map's left and bottom that its edges turn back at."""
    found = {}
    for side in ("left", "right", "bottom", "top"):
        try:
            found[side] = float(properties[f"boundary_{side}"]) / ruler.scale
        except (KeyError, TypeError, ValueError):
            continue
    if {"bottom", "top"} <= found.keys():
        return [(at[0], found["top"] - size[1] / 2), (at[0], found["bottom"] + size[1] / 2)]
    if {"left", "right"} <= found.keys():
        return [
            (ruler.bounds[0] + found[side] + way * size[0] / 2, at[1]) for side, way in (("right", -1), ("left", 1))
        ]
    return []
