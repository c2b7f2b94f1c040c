"""Paints signs into a layer of tiles, which grows to take them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.app.edits.entries import round_for_json, top_level_value
from sandbox.level.level_data import LevelData
from sandbox.level.objects.tiles import DEFAULT_LEGEND, TileLayer
from sandbox.level.parsing.json_document import JsonDocument, JsonPath, normalize_keys, normalize_word
from sandbox.level.parsing.json_edit import RawJson, format_multiline, with_changes, with_value
from sandbox.util.maths import wrap
from sandbox.util.types import Cell, FloatArray

EMPTY_TILE = "."

_MAX_GROWTH = 500  # cells by which one stroke may grow a layer
_MAX_NEW_LAYER_WIDTH = 256  # m; a first layer spans a level up to this wide, so that growing never shifts its rows


def tile_layers(document: JsonDocument) -> list[tuple[JsonPath, dict[str, Any]]]:
    tiles = top_level_value(document, "tiles")
    found: list[tuple[JsonPath, Any]] = (
        [(("tiles", index), each) for index, each in enumerate(tiles)]
        if isinstance(tiles, list)
        else [(("tiles",), tiles)]
    )
    return [(place, normalize_keys(raw)) for place, raw in found if raw is not None]


def tile_names(document: JsonDocument, number: int, on_floor: bool) -> dict[str, str]:
    """What each sign of a layer is called."""
    layers = tile_layers(document)
    legend = TileLayer.model_validate(layers[number][1]).legend if number < len(layers) else {}
    names = {
        sign: meaning if isinstance(meaning, str) else meaning.get("type", sign)
        for sign, meaning in (DEFAULT_LEGEND | legend).items()
    }
    return {
        sign: str(name).replace("_", " ")
        for sign, name in names.items()
        if normalize_word(name) not in ("empty", "spawn", "ladder" * on_floor)
    }


def target_layer(document: JsonDocument, layout: LevelData, number: int, near: FloatArray) -> TileLayer:
    """The layer, or the one that the first stroke will make."""
    layers = tile_layers(document)
    if number < len(layers):
        return TileLayer.model_validate(layers[number][1])
    spanned = layout.edges != "open" and layout.width <= _MAX_NEW_LAYER_WIDTH
    return TileLayer(rows=[], at=(-layout.width / 2 if spanned else math.floor(near[0]), math.floor(near[1])))


def cell_at(layer: TileLayer, layout: LevelData, at: FloatArray) -> tuple[int, int]:
    """The column, and the row from the bottom. On a loop: of the copy in the layer, or else in the level."""
    counts, cell = (max(map(len, layer.rows), default=0), len(layer.rows)), []
    for value, start, count, period in zip(at.tolist(), layer.at, counts, layout.periods, strict=True):
        within = (value - start) % period if period else value - start
        cell.append(math.floor((within if within < count * layer.size else wrap(value, period) - start) / layer.size))
    return cell[0], cell[1]


def paint_tiles(
    document: JsonDocument, layout: LevelData, number: int, places: list[FloatArray], sign: str
) -> JsonDocument:
    layer, layers = target_layer(document, layout, number, places[0]), tile_layers(document)
    cells = {cell_at(layer, layout, at) for at in places}
    rows, at = set_tiles(
        layer, {cell: sign for cell in cells if sign != EMPTY_TILE or _char_at(layer, *cell) not in " ."}
    )
    if rows == layer.rows:
        return document
    if number < len(layers):
        place, keys = layers[number]
        return with_changes(
            document, {place: keys | {"rows": rows} | ({"at": round_for_json(at)} if tuple(at) != layer.at else {})}
        )
    written = format_multiline(document, "[]", (f'"{row}"' for row in rows), "    ")
    return with_value(
        document,
        ("tiles",),
        RawJson(format_multiline(document, "{}", [f'"at": [{at[0]:.12g}, {at[1]:.12g}]', f'"rows": {written}'], "  ")),
    )


def _char_at(layer: TileLayer, column: int, up: int) -> str:
    row = layer.rows[-1 - up] if 0 <= up < len(layer.rows) else ""
    return row[column] if 0 <= column < len(row) else EMPTY_TILE


def set_tiles(layer: TileLayer, signs: Mapping[Cell, str]) -> tuple[list[str], FloatArray]:
    """Its rows and its corner, once it has grown to take these."""
    width = max(map(len, layer.rows), default=0)
    cells = [
        (x, y)
        for x, y in signs
        if -_MAX_GROWTH < x < width + _MAX_GROWTH and -_MAX_GROWTH < y < len(layer.rows) + _MAX_GROWTH
    ]
    (left, below), (_, top) = -np.min([(0, 0), *cells], axis=0), np.max([(0, len(layer.rows) - 1), *cells], axis=0)
    rows = [EMPTY_TILE * width] * (top + 1 - len(layer.rows)) + layer.rows + [EMPTY_TILE * width] * below
    rows = [EMPTY_TILE * left + row for row in rows]
    for x, y in cells:
        row, column = rows[top - y], x + left
        rows[top - y] = row[:column].ljust(column, EMPTY_TILE) + signs[x, y] + row[column + 1 :]
    return rows, layer.at - np.array([left, below]) * layer.size
