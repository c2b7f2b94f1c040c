"""Paints tile characters into a tile layer, which grows to fit them."""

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
_MAX_NEW_LAYER_WIDTH = 256  # m; a new layer spans a level up to this wide, so growing never shifts its rows


def tile_layers(document: JsonDocument) -> list[tuple[JsonPath, dict[str, Any]]]:
    """Return the JSON path and the keys of each tile layer."""
    tiles = top_level_value(document, "tiles")
    found: list[tuple[JsonPath, Any]] = (
        [(("tiles", index), each) for index, each in enumerate(tiles)]
        if isinstance(tiles, list)
        else [(("tiles",), tiles)]
    )
    return [(json_path, normalize_keys(raw)) for json_path, raw in found if raw is not None]


def tile_names(document: JsonDocument, layer_index: int, on_floor: bool) -> dict[str, str]:
    """Return the name of each character that can be painted on a layer."""
    layers = tile_layers(document)
    legend = TileLayer.model_validate(layers[layer_index][1]).legend if layer_index < len(layers) else {}
    names = {
        char: meaning if isinstance(meaning, str) else meaning.get("type", char)
        for char, meaning in (DEFAULT_LEGEND | legend).items()
    }
    return {
        char: str(name).replace("_", " ")
        for char, name in names.items()
        if normalize_word(name) not in ("empty", "spawn", "ladder" * on_floor)
    }


def target_layer(document: JsonDocument, layout: LevelData, layer_index: int, near: FloatArray) -> TileLayer:
    """Return the layer to paint on, or the empty one that the first stroke will create."""
    layers = tile_layers(document)
    if layer_index < len(layers):
        return TileLayer.model_validate(layers[layer_index][1])
    spanned = layout.edges != "open" and layout.width <= _MAX_NEW_LAYER_WIDTH
    return TileLayer(rows=[], at=(-layout.width / 2 if spanned else math.floor(near[0]), math.floor(near[1])))


def cell_at(layer: TileLayer, layout: LevelData, position: FloatArray) -> tuple[int, int]:
    """Return the column, and the row from the bottom, at a position.

    On a looping level this uses the lap that lies within the layer, or else the one within the level.
    """
    counts, cell = (max(map(len, layer.rows), default=0), len(layer.rows)), []
    for value, start, count, period in zip(position.tolist(), layer.at, counts, layout.periods, strict=True):
        within = (value - start) % period if period else value - start
        cell.append(math.floor((within if within < count * layer.size else wrap(value, period) - start) / layer.size))
    return cell[0], cell[1]


def paint_tiles(
    document: JsonDocument, layout: LevelData, layer_index: int, positions: list[FloatArray], char: str
) -> JsonDocument:
    """Return the document with `char` painted at each of `positions`."""
    layer, layers = target_layer(document, layout, layer_index, positions[0]), tile_layers(document)
    cells = {cell_at(layer, layout, position) for position in positions}
    rows, corner = set_tiles(
        layer, {cell: char for cell in cells if char != EMPTY_TILE or _char_at(layer, *cell) not in " ."}
    )
    if rows == layer.rows:
        return document
    if layer_index < len(layers):
        json_path, keys = layers[layer_index]
        return with_changes(
            document,
            {json_path: keys | {"rows": rows} | ({"at": round_for_json(corner)} if tuple(corner) != layer.at else {})},
        )
    rows_text = format_multiline(document, "[]", (f'"{row}"' for row in rows), "    ")
    return with_value(
        document,
        ("tiles",),
        RawJson(
            format_multiline(
                document, "{}", [f'"at": [{corner[0]:.12g}, {corner[1]:.12g}]', f'"rows": {rows_text}'], "  "
            )
        ),
    )


def _char_at(layer: TileLayer, column: int, row_from_bottom: int) -> str:
    row = layer.rows[-1 - row_from_bottom] if 0 <= row_from_bottom < len(layer.rows) else ""
    return row[column] if 0 <= column < len(row) else EMPTY_TILE


def set_tiles(layer: TileLayer, chars: Mapping[Cell, str]) -> tuple[list[str], FloatArray]:
    """Return a layer's rows and bottom left corner after setting these cells, growing it as needed."""
    width = max(map(len, layer.rows), default=0)
    cells = [
        (x, y)
        for x, y in chars
        if -_MAX_GROWTH < x < width + _MAX_GROWTH and -_MAX_GROWTH < y < len(layer.rows) + _MAX_GROWTH
    ]
    (left, below), (_, top) = -np.min([(0, 0), *cells], axis=0), np.max([(0, len(layer.rows) - 1), *cells], axis=0)
    rows = [EMPTY_TILE * width] * (top + 1 - len(layer.rows)) + layer.rows + [EMPTY_TILE * width] * below
    rows = [EMPTY_TILE * left + row for row in rows]
    for x, y in cells:
        row, column = rows[top - y], x + left
        rows[top - y] = row[:column].ljust(column, EMPTY_TILE) + chars[x, y] + row[column + 1 :]
    return rows, layer.at - np.array([left, below]) * layer.size
