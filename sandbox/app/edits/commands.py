"""Edits that add, delete, duplicate or group objects. Most return the new document and the entries to select."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from sandbox.app.edits.entries import JsonObject, ObjectEntry, round_for_json, top_level_value, unused_name
from sandbox.level.level_data import LevelData
from sandbox.level.objects.groups import GROUP_TYPE
from sandbox.level.objects.tiles import DEFAULT_LEGEND
from sandbox.level.parsing.json_document import JsonDocument, JsonPath, normalize_keys, normalize_word
from sandbox.level.parsing.json_edit import (
    RawJson,
    format_multiline,
    with_changes,
    with_items,
    with_key_renamed,
    with_value,
    without_items,
)
from sandbox.util.types import Point

EditResult = tuple[JsonDocument, list[int]]


def add_entries(document: JsonDocument, entries: list[JsonObject]) -> EditResult:
    """Append entries to `objects`."""
    count = len(top_level_value(document, "objects") or ())
    return with_items(document, ("objects",), entries), list(range(count, count + len(entries)))


def delete_entries(document: JsonDocument, layout: LevelData, entries: list[ObjectEntry]) -> EditResult:
    """Delete entries, and remove their ids from the `targets` of any control."""
    deleted_ids = {obj.id for entry in entries for obj in entry.objects if obj.id}
    indices = {entry.index for entry in entries}
    changes: dict[JsonPath, JsonObject] = {
        ("objects", index): keys for index, keys in _retarget(document, layout, dict.fromkeys(deleted_ids)).items()
    }
    return without_items(with_changes(document, changes) if changes else document, ("objects",), indices), []


def duplicate_entries(document: JsonDocument, layout: LevelData, entries: list[ObjectEntry]) -> EditResult:
    """Copy entries next to the originals. A control that is copied with its targets controls the copies."""
    boxes = np.array(
        [np.add(obj.local_box(), obj.at * 2) for entry in entries for obj in entry.objects] or [(0, 0, 1, 1)]
    )
    width = float(boxes[:, 2].max() - boxes[:, 0].min())
    delta = np.array([np.ceil(2 * width) / 2, 0] if width <= 8 else [0, np.ceil(boxes[:, 3].max() - boxes[:, 1].min())])
    taken = [normalize_keys(raw).get("id") for raw in top_level_value(document, "objects")]
    names: dict[str, str] = {}
    for entry in entries:
        if name := entry.keys.get("id"):
            names[name] = unused_name(name, [*taken, *names.values()])
    copies = [
        entry.moved_by(delta, layout) | ({"id": names[entry.keys["id"]]} if entry.keys.get("id") else {})
        for entry in entries
    ]
    for entry, keys in zip(entries, copies, strict=True):
        if targets := getattr(entry.obj, "targets", None):
            keys["targets"] = [names.get(name, name) for name in targets]
    return add_entries(document, copies)


def group_entries(document: JsonDocument, layout: LevelData, entries: list[ObjectEntry]) -> EditResult:
    """Move entries into a new group, and place that group where they were."""
    name = unused_name(GROUP_TYPE, top_level_value(document, "groups") or {})
    origin = np.floor(np.min([entry.position for entry in entries], axis=0))
    members = []
    for entry in entries:
        path = getattr(entry.obj, "path", None)
        members.append(
            entry.keys
            | {"at": round_for_json(entry.position - origin)}
            | ({"path": round_for_json(path - origin)} if path else {})
        )
    document = without_items(document, ("objects",), [entry.index for entry in entries])
    if not top_level_value(document, "groups"):
        document = with_value(document, ("groups",), RawJson(format_multiline(document, "{}", [f'"{name}": []'], "  ")))
    return add_entries(
        with_items(document, ("groups", name), members),
        [{"type": GROUP_TYPE, "name": name, "at": round_for_json(origin)}],
    )


def propagate_id_renames(
    document: JsonDocument, layout: LevelData, changes: dict[int, JsonObject]
) -> dict[int, JsonObject]:
    """Extend `changes` so that controls follow any target whose id they rename."""
    before = {
        index: ObjectEntry.of(document, layout, index).keys.get("id")
        for index, keys in changes.items()
        if keys.get("id")
    }
    names = {old: changes[index]["id"] for index, old in before.items() if old and old != changes[index]["id"]}
    return _retarget(document, layout, names) | changes


def _retarget(document: JsonDocument, layout: LevelData, names: Mapping[str, str | None]) -> dict[int, JsonObject]:
    """Return new keys for each control that targets one of these ids. An id that maps to None is dropped."""
    changes = {}
    for obj, json_path in zip(layout.objects, layout.json_paths, strict=True) if names else ():
        if names.keys() & set(targets := getattr(obj, "targets", ())) and json_path[0] == "objects":
            entry = ObjectEntry.of(document, layout, int(json_path[1]))
            if entry.obj is obj:
                changes[entry.index] = entry.keys | {
                    "targets": [new for old in targets if (new := names.get(old, old))]
                }
    return changes


def rename_group(document: JsonDocument, old: str, new: str) -> JsonDocument:
    """Rename a group and every placement of it."""
    lists = {("objects",): top_level_value(document, "objects")} | {
        ("groups", name): members for name, members in top_level_value(document, "groups").items()
    }
    for json_path, members in lists.items():
        for index, raw in enumerate(members):
            keys = normalize_keys(raw)
            if normalize_word(keys.get("type")) == GROUP_TYPE and keys.get("name") == old:
                document = with_value(document, (*json_path, index, "name"), new)
    return with_key_renamed(document, ("groups", old), new)


def set_spawn(document: JsonDocument, layout: LevelData, position: Point) -> JsonDocument:
    """Move the spawn. A spawn tile is replaced by a `spawn` key, which is not limited to the grid."""
    if (json_path := layout.spawn_json_path) != ("spawn",):
        legend = normalize_keys(document.subdocument(json_path[:-2]).data).get("legend", {})
        replacements = {
            char: "." for char, meaning in (DEFAULT_LEGEND | legend).items() if normalize_word(meaning) == "spawn"
        }
        document = with_value(
            document, json_path, document.subdocument(json_path).data.translate(str.maketrans(replacements))
        )
    return with_value(document, ("spawn",), round_for_json(position))
