"""The entries of a level's `objects`, as the editor sees and changes them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.document import Document, plain_keys, plain_word
from sandbox.level.fields import Reader
from sandbox.level.floors import stood_on_floor
from sandbox.level.layout import Layout
from sandbox.level.placing import GROUP, Placer
from sandbox.level.problems import raise_any
from sandbox.level.things import Thing
from sandbox.state import Floats, wrapped_point

Keys = dict[str, Any]


def top_level(document: Document, key: str) -> Any:
    return plain_keys(document.data).get(key)


def tidy(values: ArrayLike) -> Any:
    """As a person would write them."""
    return (np.asarray(values, np.float64).round(4) + 0.0).tolist()


def numbers_of(layout: Layout, index: int) -> range:
    """The objects that one entry stands for. They come before the tiles, and in order."""
    return range(*(bisect_left(layout.places, ("objects", each), key=_order) for each in (index, index + 1)))


def _order(place: Any) -> Any:
    return place if place[0] == "objects" else ("objects", float("inf"))


@dataclass(frozen=True, eq=False)
class Entry:
    index: int
    keys: Keys  # as they are written
    things: tuple[Thing, ...]

    @classmethod
    def of(cls, document: Document, layout: Layout, index: int) -> Entry:
        keys = plain_keys(top_level(document, "objects")[index])
        numbers = numbers_of(layout, index)
        return cls(index, keys, layout.objects[numbers.start : numbers.stop])

    @property
    def kind(self) -> str:
        return str(plain_word(self.keys["type"]))

    @property
    def thing(self) -> Thing | None:
        """The one that its keys describe; a group has none."""
        return None if self.kind == GROUP else self.things[0]

    @property
    def at(self) -> Floats:
        return np.array(self.keys.get("at", (0, 0)), np.float64)

    def moved(self, by: Floats, layout: Layout, across: float = 0.0) -> Keys:
        """`across` is away from the plane of play. On a loop it stays within the level."""
        keys, at = dict(self.keys), self.at + by
        keys["at"] = tidy(at := np.array(wrapped_point(at.tolist(), layout.periods)) if by.any() else at)
        if path := getattr(self.thing, "path", None):
            keys["path"] = tidy(path + (at - self.at))
        if across and self.thing:
            keys["y" if layout.on_floor else "z"] = tidy(self.thing.offset + across)
        return keys


def previewed(document: Document, layout: Layout, changes: Mapping[int, Keys]) -> Layout | None:
    """With those entries changed; None if that changes how many objects there are. Raises LevelError."""
    reader, things = Reader(document), dict[int, Thing]()
    placer = Placer(reader, top_level(document, "groups"), layout.on_floor)
    for index, keys in changes.items():
        made, numbers = placer.things(keys, ("objects", index)), numbers_of(layout, index)
        raise_any(reader.problems)
        if len(made) != len(numbers):
            return None
        things |= zip(numbers, stood_on_floor(made) if layout.on_floor else made, strict=True)
    return layout.with_things(things)


def unused(name: str, taken: Iterable[str | None]) -> str:
    """`door`, then `door 2`."""
    known, stem = set(taken), name.rstrip("0123456789").rstrip() or name
    return next(
        each for number in range(1, len(known) + 3) if (each := f"{stem} {number}" if number > 1 else stem) not in known
    )
