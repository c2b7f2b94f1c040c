"""Changes to a level's text that add, remove or gather objects. Each returns the new text, and what to select in it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from sandbox.app.editor.entries import Entry, Keys, tidy, top_level, unused
from sandbox.level.document import Document, Place, plain_keys, plain_word
from sandbox.level.layout import Layout
from sandbox.level.placing import GROUP
from sandbox.level.tiles import SIGNS
from sandbox.level.writer import (
    Verbatim,
    laid_out,
    with_changes,
    with_items,
    with_key_renamed,
    with_value,
    without_items,
)
from sandbox.state import Point

Result = tuple[Document, list[int]]


def added(document: Document, entries: list[Keys]) -> Result:
    count = len(top_level(document, "objects") or ())
    return with_items(document, ("objects",), entries), list(range(count, count + len(entries)))


def deleted(document: Document, layout: Layout, entries: list[Entry]) -> Result:
    """Controls forget what has gone."""
    gone = {thing.id for entry in entries for thing in entry.things if thing.id}
    indexes = {entry.index for entry in entries}
    changes: dict[Place, Keys] = {
        ("objects", index): keys for index, keys in _retargeted(document, layout, dict.fromkeys(gone)).items()
    }
    return without_items(with_changes(document, changes) if changes else document, ("objects",), indexes), []


def duplicated(document: Document, layout: Layout, entries: list[Entry]) -> Result:
    """Beside the originals. Controls that are copied with their targets work the copies."""
    boxes = np.array(
        [np.add(thing.box(), thing.at * 2) for entry in entries for thing in entry.things] or [(0, 0, 1, 1)]
    )
    width = float(boxes[:, 2].max() - boxes[:, 0].min())
    by = np.array([np.ceil(2 * width) / 2, 0] if width <= 8 else [0, np.ceil(boxes[:, 3].max() - boxes[:, 1].min())])
    taken = [plain_keys(raw).get("id") for raw in top_level(document, "objects")]
    names: dict[str, str] = {}
    for entry in entries:
        if name := entry.keys.get("id"):
            names[name] = unused(name, [*taken, *names.values()])
    copies = [
        entry.moved(by, layout) | ({"id": names[entry.keys["id"]]} if entry.keys.get("id") else {}) for entry in entries
    ]
    for entry, keys in zip(entries, copies, strict=True):
        if targets := getattr(entry.thing, "targets", None):
            keys["targets"] = [names.get(name, name) for name in targets]
    return added(document, copies)


def grouped(document: Document, layout: Layout, entries: list[Entry]) -> Result:
    """They become a group, which is put down where they were."""
    name = unused(GROUP, top_level(document, "groups") or {})
    origin = np.floor(np.min([entry.at for entry in entries], axis=0))
    members = []
    for entry in entries:
        path = getattr(entry.thing, "path", None)
        members.append(entry.keys | {"at": tidy(entry.at - origin)} | ({"path": tidy(path - origin)} if path else {}))
    document = without_items(document, ("objects",), [entry.index for entry in entries])
    if not top_level(document, "groups"):
        document = with_value(document, ("groups",), Verbatim(laid_out(document, "{}", [f'"{name}": []'], "  ")))
    return added(with_items(document, ("groups", name), members), [{"type": GROUP, "name": name, "at": tidy(origin)}])


def with_renames(document: Document, layout: Layout, changes: dict[int, Keys]) -> dict[int, Keys]:
    """Controls follow a target to its new id."""
    before = {
        index: Entry.of(document, layout, index).keys.get("id") for index, keys in changes.items() if keys.get("id")
    }
    names = {old: changes[index]["id"] for index, old in before.items() if old and old != changes[index]["id"]}
    return _retargeted(document, layout, names) | changes


def _retargeted(document: Document, layout: Layout, names: Mapping[str, str | None]) -> dict[int, Keys]:
    """The new keys of each control that works one of these ids. An id that becomes None is dropped."""
    changes = {}
    for thing, place in zip(layout.objects, layout.places, strict=True) if names else ():
        if names.keys() & set(targets := getattr(thing, "targets", ())) and place[0] == "objects":
            entry = Entry.of(document, layout, int(place[1]))
            if entry.thing is thing:
                changes[entry.index] = entry.keys | {
                    "targets": [new for old in targets if (new := names.get(old, old))]
                }
    return changes


def renamed_group(document: Document, old: str, new: str) -> Document:
    """With every placement of it."""
    lists = {("objects",): top_level(document, "objects")} | {
        ("groups", name): members for name, members in top_level(document, "groups").items()
    }
    for place, members in lists.items():
        for index, raw in enumerate(members):
            keys = plain_keys(raw)
            if plain_word(keys.get("type")) == GROUP and keys.get("name") == old:
                document = with_value(document, (*place, index, "name"), new)
    return with_key_renamed(document, ("groups", old), new)


def with_spawn(document: Document, layout: Layout, at: Point) -> Document:
    """One that was a tile becomes a key, which can be anywhere."""
    if (place := layout.spawn_place) != ("spawn",):
        legend = plain_keys(document.part(place[:-2]).data).get("legend", {})
        signs = {sign: "." for sign, meaning in (SIGNS | legend).items() if plain_word(meaning) == "spawn"}
        document = with_value(document, place, document.part(place).data.translate(str.maketrans(signs)))
    return with_value(document, ("spawn",), tidy(at))
