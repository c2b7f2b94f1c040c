"""Painting, while the file is saved from elsewhere. The truth is a table of where each version has its tiles."""

import json
import random

import numpy as np
import pytest

from sandbox.app.edits.buffer import EditBuffer
from sandbox.app.edits.tile_paint import paint_tiles
from sandbox.level.loading import LevelFiles

START = {"at": [4, 4], "rows": ["o...", ".H..", "####"]}


def tiles(layer):
    (left, bottom), rows = layer["at"], enumerate(reversed(layer["rows"]))
    return {(left + x, bottom + y): sign for y, row in rows for x, sign in enumerate(row) if sign != "."}


def drafted(draft, number=0):
    return tiles(json.loads(draft.document.file.text)["tiles"][number])


def paint_then_save(path, strokes, layers):
    def write(layers):
        path.write_text(json.dumps({"width": 64, "spawn": [0, 0], "tiles": layers}, indent=1))
        files.read()

    files = LevelFiles(path)
    write([START])
    draft = EditBuffer(files)
    for cell, sign in strokes.items():
        draft.commit(paint_tiles(draft.document, draft.layout, 0, [np.add(cell, 0.5)], sign), "one stroke")
    write(layers)
    draft.rebase()
    return draft


def changed_elsewhere(chance):
    """Rows come and go, the layer grows or moves either way, and one tile changes."""
    rows, left = [list(row) for row in START["rows"]], chance.choice([0, 0, 2])
    for _ in range(chance.randrange(3)):
        rows.insert(chance.randrange(len(rows) + 1), list("^..^"))
    if chance.random() < 0.3:
        del rows[chance.randrange(len(rows))]
    chance.choice(rows)[chance.randrange(4)] = "-"
    at = [4 - left + chance.choice([0, 0, 3]), 4 - chance.randrange(3)]
    return {"at": at, "rows": ["." * left + "".join(row) for row in rows]}


@pytest.mark.parametrize("seed", range(60))
def test_no_tile_lands_where_neither_version_had_it(tmp_path, seed):
    chance, before = random.Random(seed), tiles(START)
    strokes = {(chance.randrange(1, 10), chance.randrange(1, 9)): chance.choice("GG.") for _ in range(4)}
    strokes = {cell: sign for cell, sign in strokes.items() if sign != before.get(cell, ".")} or {(0, 0): "G"}
    theirs, prefer = changed_elsewhere(chance), chance.choice(["mine", "theirs"])
    draft, on_disk = paint_then_save(tmp_path / "level.json", strokes, [theirs]), tiles(theirs)
    clashes = {cell for cell, sign in strokes.items() if on_disk.get(cell, ".") not in (sign, before.get(cell, "."))}
    assert bool(draft.conflict) == bool(clashes)
    if clashes:
        draft.resolve_conflict(prefer)
    wanted = on_disk | {cell: sign for cell, sign in strokes.items() if prefer == "mine" or cell not in clashes}
    assert drafted(draft) == {cell: sign for cell, sign in wanted.items() if sign != "."}
    if not any(on_disk.get(cell) != before.get(cell) for cell in strokes):
        assert (draft.step_history(back=True), drafted(draft)) == ("", on_disk)


def test_paint_follows_its_layer_when_another_is_put_before_it(tmp_path):
    new, grown = {"at": [0, 9], "rows": ["oo"]}, {"at": [4, 3], "rows": [*START["rows"], "^..^"]}
    draft = paint_then_save(tmp_path / "level.json", {(5, 2): "G"}, [new, grown])
    assert (drafted(draft, 0), drafted(draft, 1)) == (tiles(new), tiles(grown) | {(5, 2): "G"})


@pytest.mark.parametrize("prefer", ["mine", "theirs"])
def test_a_layer_that_has_left_its_grid_is_chosen_whole(tmp_path, prefer):
    theirs = START | {"at": [4.5, 4]}
    draft = paint_then_save(tmp_path / "level.json", {(1, 2): "G"}, [theirs])
    assert "another grid" in draft.conflict
    draft.resolve_conflict(prefer)
    assert drafted(draft) == (tiles(START) | {(1, 2): "G"} if prefer == "mine" else tiles(theirs))


def test_undo_takes_back_the_rest_of_a_stroke_that_lost_a_tile_to_the_file(tmp_path):
    theirs = START | {"rows": ["o.^.", *START["rows"][1:]]}
    draft = paint_then_save(tmp_path / "level.json", dict.fromkeys([(5, 6), (6, 6), (7, 6)], "#"), [theirs])
    draft.resolve_conflict("theirs")
    assert (draft.step_history(back=True), drafted(draft)) == ("", tiles(theirs))
    assert (draft.step_history(back=False), drafted(draft)) == ("", tiles(theirs) | {(5, 6): "#", (7, 6): "#"})


def test_a_stroke_that_lost_every_tile_is_passed_over(tmp_path):
    theirs = START | {"rows": ["o.^.", *START["rows"][1:]]}
    draft = paint_then_save(tmp_path / "level.json", {(6, 6): "#"}, [theirs])
    draft.resolve_conflict("theirs")
    assert "passed over" in draft.step_history(back=True)
    assert drafted(draft) == tiles(theirs)
