"""Converts LDtk's entities: their places, their typed fields and the way that their tiles fill them."""

from __future__ import annotations

import math
from itertools import pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.level.assets.cache import resolve_asset_path
from sandbox.level.importing.ldtk.format import LdtkEntity, LdtkEntityDefinition, LdtkLayer
from sandbox.level.importing.source_map import (
    ItemKind,
    MapItem,
    MapLabels,
    MapPoint,
    ObjectReference,
    SpritePatch,
    SpriteRegion,
    parse_color,
)
from sandbox.util.types import Point

_MAX_REPEATS = 64  # of a tile along each axis of an entity; beyond that, the copies are stretched
_MAX_CELL = 10**7


class _Span(NamedTuple):
    """Along one axis, a run of a tile's pixels and the run of the entity's that it is drawn over."""

    source_start: int
    source_length: int
    start: float
    length: float


def entity_size(entity: LdtkEntity, definition: LdtkEntityDefinition) -> tuple[int, int]:
    width, height = entity.width, entity.height
    return definition.width if width is None else width, definition.height if height is None else height


def entity_item(
    entity: LdtkEntity, definition: LdtkEntityDefinition, layer: LdtkLayer, region: SpriteRegion | None, folder: Path
) -> MapItem:
    """Convert an entity whose tile, if it has one, is `region`. File names in its fields are relative to `folder`."""
    size, pivot = entity_size(entity, definition), entity.pivot or (definition.pivot_x, definition.pivot_y)
    x = layer.x + entity.px[0] + (0.5 - pivot[0]) * size[0]
    y = layer.y + entity.px[1] + (0.5 - pivot[1]) * size[1]
    properties = {field.name: field.value for field in entity.fields}
    # A pivot on the right or bottom edge lies on the border of the next cell, so LDtk steps back a pixel.
    column, row = ((px - (side == 1)) // layer.grid_size for px, side in zip(entity.px, pivot, strict=True))
    # Path points are cells. The entity keeps the same offset within each as within its starting cell.
    waypoints = [
        (x + (to_column - column) * layer.grid_size, y + (to_row - row) * layer.grid_size)
        for to_column, to_row in _path_cells(properties)
    ]
    fields = {field.name: _typed_value(field.value, field.type, layer, folder) for field in entity.fields}
    kind = ItemKind(
        MapLabels((entity.name, *entity.tags), properties),
        region,
        opacity=definition.opacity,
        patches=_patches(size, pivot, definition, region) if region else (),
        object_id=entity.iid,
        class_name=entity.name,
        fields={name: value for name, value in fields.items() if value is not None},
    )
    return MapItem(kind, (x, y), size, polyline=((x, y), *waypoints) if waypoints else ())


def _cell(value: Any) -> tuple[int, int] | None:
    """Return the column and row of a Point field's value."""
    numbers: Any = (value.get("cx"), value.get("cy")) if isinstance(value, dict) else (None, None)
    return numbers if all(type(number) is int and abs(number) <= _MAX_CELL for number in numbers) else None


def _path_cells(properties: dict[str, Any]) -> list[tuple[int, int]]:
    """Return the cells of the first field that holds a point or a list of points."""
    for value in properties.values():
        if cells := list(filter(None, map(_cell, value if isinstance(value, list) else [value]))):
            return cells
    return []


def _typed_value(value: Any, field_type: str, layer: LdtkLayer, folder: Path) -> Any:
    """Return a field's value as `ItemKind.fields` holds it. An enum's value is its name."""
    if isinstance(value, list):
        return [_typed_value(entry, field_type, layer, folder) for entry in value if entry is not None]
    if cell := _cell(value):
        return MapPoint(layer.x + (cell[0] + 0.5) * layer.grid_size, layer.y + (cell[1] + 0.5) * layer.grid_size)
    if isinstance(value, dict) and "entityIid" in value:
        return ObjectReference(str(value["entityIid"]))
    match field_type.removeprefix("Array<").removesuffix(">"), value:
        case "Color", str():
            return parse_color(value)[0] or value
        case "FilePath", str():
            return resolve_asset_path(folder, value)
    return value


def _patches(
    size: tuple[int, int], pivot: Point, definition: LdtkEntityDefinition, region: SpriteRegion
) -> tuple[SpritePatch, ...]:
    """Return the parts that the tile is drawn in, or none if it is simply stretched over the entity."""
    left, top, width, height = region.rect or (0, 0, 0, 0)
    mode = definition.render_mode
    if mode == "Stretch" or (width, height) == size or not width * height * size[0] * size[1]:
        return ()
    if mode in ("Repeat", "NineSlice"):
        above, right, below, beside = (definition.borders * (mode == "NineSlice") + [0] * 4)[:4]
        columns, rows = _sliced_spans(width, size[0], beside, right), _sliced_spans(height, size[1], above, below)
    else:
        ratios = size[0] / width, size[1] / height
        scale = 1 if mode.startswith("FullSize") else max(ratios) if mode == "Cover" else min(ratios)
        columns, rows = ([_scaled_span(*axis, scale, mode)] for axis in zip((width, height), size, pivot, strict=True))
    patches = tuple(
        SpritePatch(
            region._replace(rect=(left + x.source_start, top + y.source_start, x.source_length, y.source_length)),
            ((x.start + x.length / 2) / size[0] - 0.5, (y.start + y.length / 2) / size[1] - 0.5),
            (x.length / size[0], y.length / size[1]),
        )
        for y, x in product(rows, columns)
    )
    return () if patches == (SpritePatch(region, (0, 0), (1, 1)),) else patches


def _scaled_span(tile: int, box: int, pivot: float, scale: float, mode: str) -> _Span:
    """Scale a tile about the entity's pivot. Two of the modes also crop it about the pivot."""
    if mode in ("Cover", "FullSizeCropped") and tile * scale > box:
        kept = max(round(box / scale), 1)
        return _Span(round((tile - kept) * min(max(pivot, 0), 1)), kept, 0, box)
    return _Span(0, tile, (box - tile * scale) * pivot, tile * scale)


def _sliced_spans(tile: int, box: int, first: int, last: int) -> list[_Span]:
    """Keep a border of `first` and of `last` pixels at the two ends, and repeat the tile's middle between them."""
    middle, gap = tile - first - last, box - first - last
    if middle <= 0 or gap < 0:
        return [_Span(0, tile, 0, box)]
    stretch = max(gap / middle / _MAX_REPEATS, 1)
    cuts = [min(index * middle * stretch, gap) for index in range(math.ceil(gap / middle / stretch) + 1)]
    repeats = [
        _Span(first, round((end - start) / stretch), first + start, end - start) for start, end in pairwise(cuts)
    ]
    spans = _Span(0, first, 0, first), *repeats, _Span(tile - last, last, box - last, last)
    return [span for span in spans if span.source_length]
