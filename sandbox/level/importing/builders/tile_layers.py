"""Converts the cells of a map's layer that are plain ground or ladders to a level's tile layer."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import shapely

from sandbox.level.files.limits import TILES
from sandbox.level.importing.builders.units import UnitConverter
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.source_map import MapItem, MapLayer
from sandbox.util.types import Cell

_SYMBOLS = {"solid": "#", "one_way": "-", "ladder": "H"}
_LEGEND: dict[str, dict[str, Any]] = {
    "solid": {"type": "platform"},
    "one_way": {"type": "platform", "one_way": True},
    "ladder": {"type": "ladder"},
}


def fills_cell(layer: MapLayer, item: MapItem, role: str, units: UnitConverter) -> bool:
    """Return whether the item can be a symbol in a tile layer, with no shape of its own."""
    if role not in _SYMBOLS or not item.cell or layer.cell_size[0] != layer.cell_size[1]:
        return False
    if role == "ladder" or item.size != layer.cell_size:
        return role == "ladder"
    outlines = units.outlines(item)
    if role == "one_way":
        trimmed = units.trim(item)
        return not outlines and trimmed.centre[1] - trimmed.size[1] / 2 < item.centre[1] - 0.45 * item.size[1]
    return not outlines or any(len(outline) == 4 and shapely.Polygon(outline).area > 0.97 for outline in outlines)


def cell_boxes(layer: MapLayer, cells: Collection[Cell], units: UnitConverter, *, join_runs: bool) -> list[Any]:
    """Return a Shapely box for each cell, in order; or with `join_runs`, for each horizontal run of cells."""
    if not cells:
        return []
    first, row = np.array(list(cells)).T
    last = first
    if join_runs:
        order = np.lexsort((first, row))
        column, row = first[order], row[order]
        breaks = np.flatnonzero((np.diff(column) > 1) | (np.diff(row) != 0))
        starts, ends = np.append(0, breaks + 1), np.append(breaks, -1)
        first, last, row = column[starts], column[ends], row[starts]
    (x, y), size = units.position(layer.origin), layer.cell_size[0] / units.scale
    return list(shapely.box(x + first * size, y - (row + 1) * size, x + (last + 1) * size, y - row * size))


def tile_layer_entry(
    layer: MapLayer, roles: Mapping[Cell, str], units: UnitConverter, files: MapFiles, *, hidden: bool
) -> dict[str, Any]:
    """Return the entry for the level's `tiles` key. Raises LevelError if the cells span too large an area."""
    (left, top), (right, bottom) = np.min(list(roles), axis=0).tolist(), np.max(list(roles), axis=0).tolist()
    if (area := (right - left + 1) * (bottom - top + 1)) > TILES.maximum:
        files.fail(TILES.message(area))
    symbols = {cell: _SYMBOLS[role] for cell, role in roles.items()}
    rows = [
        "".join(symbols.get((column, row), ".") for column in range(left, right + 1)) for row in range(top, bottom + 1)
    ]
    at = units.position(
        (layer.origin[0] + left * layer.cell_size[0], layer.origin[1] + (bottom + 1) * layer.cell_size[1])
    )
    legend = {_SYMBOLS[role]: entry | {"hidden": True} for role, entry in _LEGEND.items() if role in roles.values()}
    keys = {"notes": layer.name, "at": at, "size": layer.cell_size[0] / units.scale}
    return keys | ({"legend": legend} if hidden else {}) | {"rows": rows}
