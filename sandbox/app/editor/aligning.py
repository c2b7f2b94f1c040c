"""Brings versions of a layer of tiles to the same columns, so that merging their rows as text moves no tile."""

from __future__ import annotations

from sandbox.app.editor.entries import tidy
from sandbox.app.editor.painting import EMPTY, tile_layers
from sandbox.level.document import Document
from sandbox.level.tiles import TileLayer
from sandbox.level.writer import with_changes

_FARTHEST = 10_000  # cells; a layer that has gone further was moved, not grown


def aligned(*versions: Document) -> list[Document]:
    """The first is what the others were made from. A layer that all of those changed grows as far left as any has."""
    documents = list(versions)
    for written in zip(*map(tile_layers, versions), strict=False):
        base, *changed = layers = [TileLayer.model_validate(keys) for _, keys in written]
        if any(each == base or each.size != base.size for each in changed):
            continue
        grown = [_columns_grown(base, each) for each in layers]
        for number, ((place, keys), layer) in enumerate(zip(written, layers, strict=True)):
            if lacking := max(grown) - grown[number]:
                at, rows = (
                    tidy((layer.at[0] - lacking * layer.size, layer.at[1])),
                    [EMPTY * lacking + row for row in layer.rows],
                )
                documents[number] = with_changes(documents[number], {place: keys | {"at": at, "rows": rows}})
    return documents


def _columns_grown(base: TileLayer, layer: TileLayer) -> int:
    """At its left. 0 if its corner was moved and its tiles went along."""
    across, up = ((before - now) / base.size for before, now in zip(base.at, layer.at, strict=True))
    if abs(across - round(across)) > 1e-3 or abs(across) > _FARTHEST:
        return 0
    old, new = _tiles(base), _tiles(layer)
    stayed = sum((column + round(across), row + round(up), sign) in new for column, row, sign in old)
    return round(across) if stayed >= len(old & new) else 0


def _tiles(layer: TileLayer) -> set[tuple[int, int, str]]:
    """Each by its column, and its row from the bottom."""
    rows = enumerate(reversed(layer.rows))
    return {(column, row, sign) for row, text in rows for column, sign in enumerate(text) if sign not in (EMPTY, " ")}
