"""Merges the editor's changes with another's: tiles by their places in the level, and all else as text.

As text, a row means another place once either side has grown its layer.
"""

from __future__ import annotations

import math

from sandbox.app.edits.entries import round_for_json
from sandbox.app.edits.tile_paint import EMPTY_TILE, set_tiles, tile_layers
from sandbox.level.objects.tiles import TileLayer
from sandbox.level.parsing.json_document import JsonDocument
from sandbox.level.parsing.json_edit import RawJson, with_changes, with_value
from sandbox.level.parsing.text_merge import MergeConflictError, MergeSide, merge_texts
from sandbox.util.types import Cell

_MAX_GRID_SHIFT = 400  # cells between two versions' corners, beyond which they are not the same grid


def merge_levels(
    base: JsonDocument,
    edited: JsonDocument,
    other: JsonDocument,
    prefer: MergeSide | None = None,
    prefer_tiles: MergeSide | None = None,
) -> JsonDocument:
    """`edited`, which is "mine", is `base` after the editor's work. Raises ConflictError or LevelError."""
    layers: dict[int, TileLayer] = {}
    others = _parse_layers(other)
    for number, (old, mine) in enumerate(zip(_parse_layers(base), _parse_layers(edited), strict=False)):
        match = _matching_layer(old, number, others, same_count=len(others) == len(tile_layers(base)))
        if match is not None and old not in (mine, others[match]):
            layers[match] = _merge_layer(old, mine, others[match], prefer or prefer_tiles)
            place, _ = tile_layers(base)[number]
            written = base.find(place)  # put back, so that the text has no change of mine there
            edited = with_value(edited, place, RawJson(base.file.text[written.start : written.end]))
    result = other.with_text(merge_texts(base.file.text, edited.file.text, other.file.text, prefer))
    for number, layer in layers.items():
        (place, keys), before = tile_layers(result)[number], others[number]
        changes = {"rows": layer.rows, "at": round_for_json(layer.at), "size": layer.size}
        changes = {key: value for key, value in changes.items() if getattr(layer, key) != getattr(before, key)}
        result = with_changes(result, {place: keys | changes})
    return result


def _parse_layers(document: JsonDocument) -> list[TileLayer]:
    return [TileLayer.model_validate(keys) for _, keys in tile_layers(document)]


def _matching_layer(old: TileLayer, number: int, others: list[TileLayer], *, same_count: bool) -> int | None:
    """Which of the other's layers it has become."""
    tiles = _tiles_on_grid(old, old) or {}
    shared = [len(tiles.items() & (_tiles_on_grid(each, old) or {}).items()) for each in others]
    if same_count and (shared[number] or not any(shared)):
        return number
    return shared.index(max(shared)) if any(shared) else None


def _merge_layer(old: TileLayer, mine: TileLayer, theirs: TileLayer, prefer: MergeSide | None) -> TileLayer:
    before, own, others = (_tiles_on_grid(each, theirs) for each in (old, mine, theirs))
    if before is None or own is None or others is None:
        if prefer is None:
            raise MergeConflictError("Tiles painted on a layer", "That layer on another grid")
        return mine if prefer == "mine" else theirs
    changes = {
        cell: own.get(cell, EMPTY_TILE)
        for cell in before | own
        if own.get(cell) not in (before.get(cell), others.get(cell))
    }
    clashes = sorted(cell for cell in changes if others.get(cell) != before.get(cell))
    if clashes and prefer is None:
        x, y = (start + (count + 0.5) * theirs.size for start, count in zip(theirs.at, clashes[0], strict=True))
        where = f" in the tile at [{x:g}, {y:g}]" + f", and {len(clashes) - 1} more" * bool(clashes[1:])
        raise MergeConflictError(changes[clashes[0]] + where, others.get(clashes[0], EMPTY_TILE) + where)
    for cell in clashes if prefer == "theirs" else ():
        del changes[cell]
    rows, (x, y) = set_tiles(theirs, changes)
    return theirs.model_copy(update={"rows": rows, "at": (x, y)})


def _tiles_on_grid(layer: TileLayer, grid: TileLayer) -> dict[Cell, str] | None:
    """By column and row from the corner of `grid`; None if they are not on that grid."""
    shifts = [(own - other) / grid.size for own, other in zip(layer.at, grid.at, strict=True)]
    whole = all(abs(each) <= _MAX_GRID_SHIFT and math.isclose(each, round(each), abs_tol=0.02) for each in shifts)
    if layer.size != grid.size or not whole:
        return None
    across, up = map(round, shifts)
    rows = enumerate(reversed(layer.rows), up)
    return {(x, y): sign for y, row in rows for x, sign in enumerate(row, across) if sign not in (EMPTY_TILE, " ")}
