"""Merges the editor's changes with another's: tiles by their places in the level, and all else as text.

As text, a row means another place once either side has grown its layer.
"""

from __future__ import annotations

import math

from sandbox.app.editor.entries import tidy
from sandbox.app.editor.painting import EMPTY, tile_layers, with_signs
from sandbox.level.document import Document
from sandbox.level.merging import ConflictError, Side, merged
from sandbox.level.tiles import TileLayer
from sandbox.level.writer import Verbatim, with_changes, with_value
from sandbox.state import Cell

_FARTHEST = 400  # cells between two versions' corners, beyond which they are not the same grid


def merged_levels(
    base: Document, edited: Document, other: Document, prefer: Side | None = None, prefer_tiles: Side | None = None
) -> Document:
    """`edited`, which is "mine", is `base` after the editor's work. Raises ConflictError or LevelError."""
    layers: dict[int, TileLayer] = {}
    others = _layers(other)
    for number, (old, mine) in enumerate(zip(_layers(base), _layers(edited), strict=False)):
        match = _match(old, number, others, same_count=len(others) == len(tile_layers(base)))
        if match is not None and old not in (mine, others[match]):
            layers[match] = _merged_layer(old, mine, others[match], prefer or prefer_tiles)
            place, _ = tile_layers(base)[number]
            written = base.find(place)  # put back, so that the text has no change of mine there
            edited = with_value(edited, place, Verbatim(base.file.text[written.start : written.end]))
    result = other.with_text(merged(base.file.text, edited.file.text, other.file.text, prefer))
    for number, layer in layers.items():
        (place, keys), before = tile_layers(result)[number], others[number]
        changes = {"rows": layer.rows, "at": tidy(layer.at), "size": layer.size}
        changes = {key: value for key, value in changes.items() if getattr(layer, key) != getattr(before, key)}
        result = with_changes(result, {place: keys | changes})
    return result


def _layers(document: Document) -> list[TileLayer]:
    return [TileLayer.model_validate(keys) for _, keys in tile_layers(document)]


def _match(old: TileLayer, number: int, others: list[TileLayer], *, same_count: bool) -> int | None:
    """Which of the other's layers it has become."""
    tiles = _tiles(old, old) or {}
    shared = [len(tiles.items() & (_tiles(each, old) or {}).items()) for each in others]
    if same_count and (shared[number] or not any(shared)):
        return number
    return shared.index(max(shared)) if any(shared) else None


def _merged_layer(old: TileLayer, mine: TileLayer, theirs: TileLayer, prefer: Side | None) -> TileLayer:
    before, own, others = (_tiles(each, theirs) for each in (old, mine, theirs))
    if before is None or own is None or others is None:
        if prefer is None:
            raise ConflictError("Tiles painted on a layer", "That layer on another grid")
        return mine if prefer == "mine" else theirs
    changes = {
        cell: own.get(cell, EMPTY) for cell in before | own if own.get(cell) not in (before.get(cell), others.get(cell))
    }
    clashes = sorted(cell for cell in changes if others.get(cell) != before.get(cell))
    if clashes and prefer is None:
        x, y = (start + (count + 0.5) * theirs.size for start, count in zip(theirs.at, clashes[0], strict=True))
        where = f" in the tile at [{x:g}, {y:g}]" + f", and {len(clashes) - 1} more" * bool(clashes[1:])
        raise ConflictError(changes[clashes[0]] + where, others.get(clashes[0], EMPTY) + where)
    for cell in clashes if prefer == "theirs" else ():
        del changes[cell]
    rows, (x, y) = with_signs(theirs, changes)
    return theirs.model_copy(update={"rows": rows, "at": (x, y)})


def _tiles(layer: TileLayer, grid: TileLayer) -> dict[Cell, str] | None:
    """By column and row from the corner of `grid`; None if they are not on that grid."""
    shifts = [(own - other) / grid.size for own, other in zip(layer.at, grid.at, strict=True)]
    whole = all(abs(each) <= _FARTHEST and math.isclose(each, round(each), abs_tol=0.02) for each in shifts)
    if layer.size != grid.size or not whole:
        return None
    across, up = map(round, shifts)
    rows = enumerate(reversed(layer.rows), up)
    return {(x, y): sign for y, row in rows for x, sign in enumerate(row, across) if sign not in (EMPTY, " ")}
