"""The entries of a level's `objects`, as the editor sees and changes them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.files.errors import raise_if_any
from sandbox.level.level_data import LevelData
from sandbox.level.objects.base import ObjectDef
from sandbox.level.objects.floor_heights import place_on_floor
from sandbox.level.objects.groups import GROUP_TYPE, ObjectExpander
from sandbox.level.parsing.json_document import JsonDocument, normalize_keys, normalize_word
from sandbox.level.parsing.validation import DocumentReader
from sandbox.util.maths import wrap_point
from sandbox.util.types import FloatArray

JsonObject = dict[str, Any]


def top_level_value(document: JsonDocument, key: str) -> Any:
    return normalize_keys(document.data).get(key)


def round_for_json(values: ArrayLike) -> Any:
    """As a person would write them."""
    return (np.asarray(values, np.float64).round(4) + 0.0).tolist()


def object_indices(layout: LevelData, index: int) -> range:
    """The objects that one entry stands for. They come before the tiles, and in order."""
    return range(*(bisect_left(layout.json_paths, ("objects", each), key=_sort_key) for each in (index, index + 1)))


def _sort_key(place: Any) -> Any:
    return place if place[0] == "objects" else ("objects", float("inf"))


@dataclass(frozen=True, eq=False)
class ObjectEntry:
    index: int
    keys: JsonObject  # as they are written
    objects: tuple[ObjectDef, ...]

    @classmethod
    def of(cls, document: JsonDocument, layout: LevelData, index: int) -> ObjectEntry:
        keys = normalize_keys(top_level_value(document, "objects")[index])
        numbers = object_indices(layout, index)
        return cls(index, keys, layout.objects[numbers.start : numbers.stop])

    @property
    def kind(self) -> str:
        return str(normalize_word(self.keys["type"]))

    @property
    def obj(self) -> ObjectDef | None:
        """The one that its keys describe; a group has none."""
        return None if self.kind == GROUP_TYPE else self.objects[0]

    @property
    def position(self) -> FloatArray:
        return np.array(self.keys.get("at", (0, 0)), np.float64)

    def moved_by(self, by: FloatArray, layout: LevelData, across: float = 0.0) -> JsonObject:
        """`across` is away from the plane of play. On a loop it stays within the level."""
        keys, at = dict(self.keys), self.position + by
        keys["at"] = round_for_json(at := np.array(wrap_point(at.tolist(), layout.periods)) if by.any() else at)
        if path := getattr(self.obj, "path", None):
            keys["path"] = round_for_json(path + (at - self.position))
        if across and self.obj:
            keys["y" if layout.on_floor else "z"] = round_for_json(self.obj.offset + across)
        return keys


def preview_changes(document: JsonDocument, layout: LevelData, changes: Mapping[int, JsonObject]) -> LevelData | None:
    """With those entries changed; None if that changes how many objects there are. Raises LevelError."""
    reader, things = DocumentReader(document), dict[int, ObjectDef]()
    placer = ObjectExpander(reader, top_level_value(document, "groups"), layout.on_floor)
    for index, keys in changes.items():
        made, numbers = placer.expand(keys, ("objects", index)), object_indices(layout, index)
        raise_if_any(reader.problems)
        if len(made) != len(numbers):
            return None
        things |= zip(numbers, place_on_floor(made) if layout.on_floor else made, strict=True)
    return layout.with_objects(things)


def unused_name(name: str, taken: Iterable[str | None]) -> str:
    """`door`, then `door 2`."""
    known, stem = set(taken), name.rstrip("0123456789").rstrip() or name
    return next(
        each for number in range(1, len(known) + 3) if (each := f"{stem} {number}" if number > 1 else stem) not in known
    )
