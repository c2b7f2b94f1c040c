"""Turns rows of text into ordinary objects, joining neighbours into long ones."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from sandbox.level.files import limits
from sandbox.level.files.errors import format_value, suggest
from sandbox.level.objects.base import CircleDef, DynamicDef, MaterialName, ObjectDef, PathFollower
from sandbox.level.objects.builtin import OBJECT_TYPES, SCENERY_COLORS, Platform
from sandbox.level.parsing.fields import Color, Coordinate, DocumentReader, FileModel, FileName, Length, Position
from sandbox.level.parsing.json_document import JsonPath, normalize_word
from sandbox.util.types import Point

DEFAULT_LEGEND = {
    "#": "solid",
    "-": "one_way",
    "H": "ladder",
    "o": "coin",
    "^": "hazard",
    "G": "goal",
    "P": "spawn",
    ".": "empty",
    " ": "empty",
}
_PRESETS: dict[str, dict[str, Any]] = {
    "solid": {"type": "platform"},
    "one_way": {"type": "platform", "one_way": True},
    "slope_up": {"type": "platform", "points": [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5]]},
    "slope_down": {"type": "platform", "points": [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5]]},
}
_MARKERS = ("spawn", "empty")
TILE_NAMES = (*_PRESETS, *_MARKERS, *(kind for kind in OBJECT_TYPES if kind != "zone"))
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.|.")
_WALL_KEYS = {"z": '"y"', "depth": '"height"'}  # and what may have been meant
_FLOOR_KEYS = {"y": '"at" or "z"', "height": '"size" or "depth"'}
_ONE_WAY_HEIGHT = 0.25  # the height of a one-way tile, in cells


class TileLayer(FileModel):
    """A grid written as rows of signs."""

    rows: list[str]
    """Rows of signs, top first."""
    at: Position = (0, 0)
    """The grid's bottom-left corner, [x, y] in metres."""
    size: Annotated[Length, Field(ge=0.01, le=1000)] = 1
    """The side of a tile in metres."""
    legend: dict[str, Any] = Field(default_factory=dict)
    """More signs: each a name such as "crate", or an object without `at`."""
    color: Color | None = None
    """The colour of its solid tiles, which are otherwise grass on earth."""
    z: Coordinate = 0
    """The centre of its tiles in metres away from the viewer; changes only the picture."""
    depth: Length | None = None
    """The thickness of its solid tiles in metres; changes only the picture."""
    y: Coordinate | None = None
    """On a floor level, in place of `z`: the centre of its tiles in metres above the floor."""
    height: Length | None = None
    """On a floor level, in place of `depth`: the height of its solid tiles in metres."""
    material: MaterialName | None = None
    """A pattern over its solid tiles."""
    image: FileName | None = None
    """A picture on each of its solid tiles: a path from the level's folder."""
    notes: Any = None
    """Anything you like."""


@dataclass
class LevelContents:
    """The objects and spawns found so far, each with where it is written."""

    on_floor: bool
    objects: list[tuple[ObjectDef, JsonPath]] = field(default_factory=list)
    spawns: list[tuple[Point, JsonPath]] = field(default_factory=list)
    cell_count: int = 0


def read_object(
    reader: DocumentReader, raw: Any, place: JsonPath, on_floor: bool, extra_keys: Collection[str] = ()
) -> ObjectDef | None:
    """`also` is as for `Reader.read`."""
    entries = reader.read_dict(raw, place, "an object")
    if entries is None or ("type" not in entries and reader.report_misspelling("type", entries, place, "an object")):
        return None
    kind = normalize_word(entries.pop("type", None))
    if not isinstance(kind, str) or kind not in OBJECT_TYPES:
        start = 'an object needs "type"' if kind is None else f"there is no object type {format_value(kind)}"
        hint = suggest(kind or "", [*OBJECT_TYPES, "group"])
        if kind in list(SCENERY_COLORS)[1:]:
            hint = f'; did you mean "type": "scenery", "shape": {format_value(kind)}?'
        reader.report((*place, "type"), start + hint)
        return None
    if on_floor and kind == "ladder":
        reader.report((*place, "type"), "a floor level has no up, so it can have no ladder")
        return None
    if entries.get("points"):
        entries.setdefault("at", (0, 0))
    what = f"this {kind}"
    return reader.read(
        OBJECT_TYPES[kind], _drop_other_plane_keys(reader, entries, place, what, on_floor), place, what, extra_keys
    )


def _drop_other_plane_keys(
    reader: DocumentReader, entries: dict[str, Any], place: JsonPath, what: str, on_floor: bool
) -> dict[str, Any]:
    """The entries, less any that belong to the other kind of level."""
    for key, meant in (_WALL_KEYS if on_floor else _FLOOR_KEYS).items():
        if key in entries:
            del entries[key]
            where = "on a floor level" if on_floor else 'without "plane": "floor"'
            reader.report(
                (*place, key), f"{what} has no key {format_value(key)} {where}; did you mean {meant}?", at_key=True
            )
    return entries


def read_tiles(reader: DocumentReader, raw: Any, place: JsonPath, contents: LevelContents) -> None:
    what, on_floor = "a tile layer", contents.on_floor
    entries = reader.read_dict(raw, place, what)
    if entries is None:
        return
    layer = reader.read(TileLayer, _drop_other_plane_keys(reader, entries, place, what, on_floor), place, what)
    if layer is None:
        return
    contents.cell_count += sum(len(row) or 1 for row in layer.rows)
    reader.check_limit((*place, "rows"), limits.TILES, contents.cell_count)
    reader.check_limit((*place, "legend"), limits.LEGEND_SYMBOLS, len(layer.legend))
    meanings = _read_legend(reader, layer, (*place, "legend"), on_floor)
    runs = {
        sign: list(_find_runs(layer, sign, each.tile_merge))
        for sign, each in meanings.items()
        if isinstance(each, ObjectDef)
    }
    reader.check_limit((*place, "rows"), limits.OBJECTS, len(contents.objects) + sum(map(len, runs.values())))
    for sign, row, column in _unknown_symbols(layer, meanings):
        start = reader.document.find((*place, "rows", row)).start
        known = " ".join(each for each in meanings if each != " ")
        message = f'{format_value(sign)} is not a tile sign; use one of {known}, or add it to "legend"'
        reader.add(reader.document.file.problem_at(_offset_in_string(reader.document.stripped, start, column), message))
    for sign, meaning in meanings.items():
        if meaning == "spawn":
            for row, column, _, _ in _find_runs(layer, sign, None):
                x, y = _cell_corner(layer, row, column)
                contents.spawns.append(((x + layer.size / 2, y + on_floor * layer.size / 2), (*place, "rows", row)))
        elif isinstance(meaning, ObjectDef):
            for run in runs[sign]:
                contents.objects.append((_object_for_run(meaning, layer, run, on_floor), (*place, "rows", run[0])))


def _offset_in_string(text: str, quote: int, index: int) -> int:
    """Where a string's character is written, counting each escape as the one character that it means."""
    characters = _JSON_CHARACTER.finditer(text, quote + 1)
    return next(islice(characters, index, None)).start()


def _read_legend(
    reader: DocumentReader, layer: TileLayer, place: JsonPath, on_floor: bool
) -> dict[str, ObjectDef | str | None]:
    used = set().union(*layer.rows)
    meanings: dict[str, ObjectDef | str | None] = {}
    for sign, entry in (DEFAULT_LEGEND | layer.legend).items():
        if len(sign) != 1:
            reader.report((*place, sign), f"a sign should be one character, not {format_value(sign)}", at_key=True)
        elif sign in used or sign in layer.legend:
            meanings[sign] = _read_legend_entry(reader, layer, entry, (*place, sign), on_floor)
        else:
            meanings[sign] = None
    return meanings


def _read_legend_entry(
    reader: DocumentReader, layer: TileLayer, entry: Any, place: JsonPath, on_floor: bool
) -> ObjectDef | str | None:
    if isinstance(entry, str):
        name = normalize_word(entry)
        if name in _MARKERS:
            return str(name)
        if name not in TILE_NAMES:
            reader.report(place, f"a sign cannot mean {format_value(entry)}{suggest(name, TILE_NAMES)}")
            return None
        entry = _PRESETS.get(name, {"type": name})
    entries = reader.read_dict(entry, place, "a sign's meaning")
    if entries is None:
        return None
    for key in ("at", "id"):
        if key in entries:
            reader.report((*place, key), f"a sign stands for many tiles, so it takes no {format_value(key)}")
    if normalize_word(entries.get("type")) == "zone":
        reader.report(place, 'a zone cannot be a tile; put it in "objects"')
        return None
    offset = {"y": layer.y} if on_floor else {"z": layer.z}
    thing = read_object(reader, {**offset, **entries, "at": (0, 0)}, place, on_floor)
    if isinstance(thing, Platform) and not thing.one_way:
        inherited = ["color", "depth", "height", *(() if thing.material or thing.image else ("material", "image"))]
        styles = {key: getattr(thing, key) or getattr(layer, key) for key in inherited}
        styles["pattern_size"] = thing.pattern_size or (layer.size if styles.get("image") or thing.image else None)
        return thing.model_copy(update=styles)
    return thing


def _unknown_symbols(layer: TileLayer, known: dict[str, Any]) -> Iterator[tuple[str, int, int]]:
    """The first use of each sign that has no meaning."""
    seen = set(known)
    for row, text in enumerate(layer.rows):
        for sign in sorted(set(text) - seen):
            seen.add(sign)
            yield sign, row, text.index(sign)


def _find_runs(layer: TileLayer, sign: str, join: str | None) -> Iterator[tuple[int, int, int, int]]:
    """Each run of a sign: its bottom row, left column, and cells across and up."""
    pattern = re.compile(re.escape(sign) + ("+" if join == "across" else ""))
    rows = layer.rows
    for row, text in enumerate(rows):
        for match in pattern.finditer(text) if sign in text else ():
            column, up = match.start(), 1
            if join == "up":
                if row + 1 < len(rows) and rows[row + 1].startswith(sign, column):
                    continue
                while up <= row and rows[row - up].startswith(sign, column):
                    up += 1
            yield row, column, len(match[0]), up


def _cell_corner(layer: TileLayer, row: int, column: int) -> Point:
    return layer.at[0] + column * layer.size, layer.at[1] + (len(layer.rows) - 1 - row) * layer.size


def _object_for_run(model: ObjectDef, layer: TileLayer, run: tuple[int, int, int, int], on_floor: bool) -> ObjectDef:
    """The legend's object in a run of cells. Its own lengths count in tiles, from the cell's centre."""
    cell, (row, column, across, up) = layer.size, run
    plank = isinstance(model, Platform) and model.one_way
    fill, rest = ((1, _ONE_WAY_HEIGHT), 1.0) if plank else (model.tile_fill, model.tile_align)
    if on_floor and not plank:
        fill, rest = (fill[0], fill[0]), 0
    if model.model_fields_set & {"size", "radius"}:
        fill = model.extent
    width, height = (fill[0] + across - 1) * cell, (fill[1] + up - 1) * cell
    changes: dict[str, Any] = {"radius": width / 2} if isinstance(model, CircleDef) else {"size": (width, height)}
    if points := getattr(model, "points", None):
        changes, rest = {"points": tuple((x * cell, y * cell) for x, y in points)}, 0
    left, bottom = _cell_corner(layer, row, column)
    slack = rest * (up * cell - height) / 2
    turn = model.angle % 360 if not isinstance(model, DynamicDef) else 0
    # A tile turned by quarters sits against the side of the cell that is now its floor.
    shift_x, shift_y = {90: (-slack, 0), 180: (0, -slack), 270: (slack, 0)}.get(round(turn), (0, slack))
    x, y = left + across * cell / 2 + shift_x, bottom + up * cell / 2 + shift_y
    if isinstance(model, PathFollower):
        changes["path"] = tuple((x + right * cell, y + above * cell) for right, above in model.path)
    return model.model_copy(update={**changes, "at": (x, y)})
