"""One entry of `objects` may stand for many: a row that `repeat` makes, or a named group of objects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from sandbox.level.files import limits
from sandbox.level.files.errors import format_value, suggest
from sandbox.level.objects.base import ObjectDef
from sandbox.level.objects.builtin import ControlDef, Door
from sandbox.level.objects.tiles import read_object
from sandbox.level.parsing.fields import (
    MAX_COORDINATE,
    Boolean,
    DocumentReader,
    FileModel,
    Integer,
    Notes,
    Pair,
    Position,
)
from sandbox.level.parsing.json_document import JsonPath, normalize_word
from sandbox.util.types import Point

GROUP_TYPE = "group"

ObjectCache = dict[tuple[bool, str], list[ObjectDef]]  # by the plane, and the entry as it is written


class Repeat(FileModel):
    """A row of copies. Those after the first have `#2`, `#3` and so on after their id."""

    count: Annotated[Integer, Field(ge=1, le=limits.OBJECTS.maximum)]
    """How many in all."""
    step: Pair = (1, 0)
    """[x, y] in metres from each to the next."""


class GroupInstance(FileModel):
    """Puts down the objects of one of the level's `groups`."""

    name: str
    """Which group."""
    at: Position
    """Where the group's [0, 0] goes, in metres."""
    id: str | None = None
    """It goes before the ids of the group's objects, with a dot: `gate.door`."""
    mirrored: Boolean = False
    """Left for right."""
    notes: Notes = None
    """Anything you like."""


class RepeatRow(NamedTuple):
    """An entry with `repeat`, before it is copied."""

    json_path: JsonPath
    copies: int  # with the first
    step: Point  # m
    objects: tuple[ObjectDef, ...]


class ObjectExpander:
    def __init__(self, reader: DocumentReader, groups: Any, on_floor: bool) -> None:
        self._reader, self._on_floor = reader, on_floor
        self._raw_groups: dict[str, Any] = groups if isinstance(groups, dict) else {}
        self._groups: dict[str, list[ObjectDef]] = {}
        self._group_stack: list[str] = []
        self._instance_counts: Counter[str] = Counter()
        self._object_count = 0
        self.repeat_rows: list[RepeatRow] = []
        for name in self._raw_groups:  # one that is never placed has its mistakes told too
            self._read_group(name, ("groups", name))

    def expand_all(self, entries: list[Any], known: ObjectCache) -> list[list[ObjectDef]]:
        """For each of a level's `objects`. `known` is left with those that are simple and sound."""
        before, found = known.copy(), []
        known.clear()
        for index, raw in enumerate(entries):
            key, problems = (self._on_floor, repr(raw)), len(self._reader.problems)
            found.append(things := before.get(key) or self.expand(raw, ("objects", index)))
            self._object_count += key in before
            if (
                len(things) == 1
                and len(self._reader.problems) == problems
                and (key in before or GROUP_TYPE not in key[1].lower())
            ):
                known[key] = things
        return found

    def expand(self, raw: Any, place: JsonPath) -> list[ObjectDef]:
        """What one entry stands for; nothing, if it is at fault."""
        reader = self._reader
        if (entries := reader.read_dict(raw, place, "an object")) is None:
            return []
        also = () if "repeat" in entries else ("repeat",)
        repeat = entries.pop("repeat", None)
        if normalize_word(entries.get("type")) == GROUP_TYPE:
            things = self._instantiate_group(entries, place, also)
        else:
            things = [thing] if (thing := read_object(reader, entries, place, self._on_floor, also)) else []
        row = None if repeat is None else reader.read(Repeat, repeat, (*place, "repeat"), '"repeat"')
        self._object_count += len(things) * (row.count if row else 1)
        reader.check_limit(place, limits.OBJECTS, self._object_count)
        if row and row.count > 1:
            self.repeat_rows.append(RepeatRow(place, row.count, row.step, tuple(things)))
            own = _ids(things)
            things += [
                _rename(_translate(thing, (row.step[0] * number, row.step[1] * number)), own, "", f"#{number + 1}")
                for number in range(1, row.count)
                for thing in things
            ]
        if things and max(map(abs, things[-1].at)) > MAX_COORDINATE:
            reader.report(place, f"this goes further than {MAX_COORDINATE:,.0f} m from 0")
        return things

    def _instantiate_group(self, entries: dict[str, Any], place: JsonPath, also: tuple[str, ...]) -> list[ObjectDef]:
        placement = self._reader.read(
            GroupInstance, {key: value for key, value in entries.items() if key != "type"}, place, "this group", also
        )
        if placement is None:
            return []
        members = self._read_group(placement.name, (*place, "name"))
        self._instance_counts[placement.name] += 1
        prefix, own = f"{placement.id or f'{placement.name}{self._instance_counts[placement.name]}'}.", _ids(members)
        return [
            _rename(_translate(_mirror(each) if placement.mirrored else each, placement.at), own, prefix, "")
            for each in members
        ]

    def _read_group(self, name: str, place: JsonPath) -> list[ObjectDef]:
        reader = self._reader
        if name not in self._raw_groups:
            reader.report(place, f'there is no group {format_value(name)} in "groups"{suggest(name, self._raw_groups)}')
        elif name in self._group_stack:
            reader.report(
                place, f"a group cannot hold itself: {' holds '.join(map(format_value, [*self._group_stack, name]))}"
            )
        elif name not in self._groups:
            reader.check_limit(place, limits.GROUP_DEPTH, len(self._group_stack) + 1)
            members = self._raw_groups[name]
            if not isinstance(members, list):
                reader.report(
                    ("groups", name), f"a group should be a list of objects in [ ], not {format_value(members)}"
                )
            self._group_stack.append(name)
            entries = enumerate(members if isinstance(members, list) else ())
            self._groups[name] = [
                thing for index, raw in entries for thing in self.expand(raw, ("groups", name, index))
            ]
            self._group_stack.pop()
        return self._groups.get(name, [])


def target_ids(thing: ObjectDef) -> set[str]:
    """A copy in a row answers to its own id, and to the first one's."""
    if not thing.id:
        return set()
    in_own_row = "." not in thing.id  # in a row of groups, each copy's controls work that copy alone
    return {thing.id, thing.id.rpartition("#")[0] * in_own_row} - {""}


def check_targets(reader: DocumentReader, things: Sequence[tuple[ObjectDef, JsonPath]]) -> None:
    controls = [(thing, place) for thing, place in things if isinstance(thing, ControlDef)]
    named = {name: thing for thing, _ in (things if controls else ()) for name in target_ids(thing)}
    workable = [name for name, thing in named.items() if thing.switchable and thing.moves]
    for control, place in controls:
        for name in control.targets:
            if name not in named:
                reader.report(
                    (*place, "targets"),
                    f"no object has the id {format_value(name)}{suggest(name, workable, control.targets)}",
                )
            elif not (named[name].switchable and named[name].moves):
                reader.report(
                    (*place, "targets"), f'{format_value(name)} should be a door, or a platform with a "path"'
                )


def _ids(things: list[ObjectDef]) -> set[str]:
    return {name for thing in things for name in target_ids(thing)}


def _translate(thing: ObjectDef, by: Point) -> ObjectDef:
    changes: dict[str, Any] = {"at": (thing.at[0] + by[0], thing.at[1] + by[1])}
    if path := getattr(thing, "path", None):
        changes["path"] = tuple((x + by[0], y + by[1]) for x, y in path)
    return thing.model_copy(update=changes)


def _mirror(thing: ObjectDef) -> ObjectDef:
    changes: dict[str, Any] = {"at": (-thing.at[0], thing.at[1]), "angle": 0.0 - thing.angle}
    changes |= {
        key: tuple((-x, y) for x, y in points) for key in ("points", "path") if (points := getattr(thing, key, None))
    }
    if velocity := getattr(thing, "velocity", None):
        changes["velocity"] = (0.0 - velocity[0], velocity[1])
    if isinstance(thing, Door):
        changes["slide"] = thing.slide and (0.0 - thing.slide[0], thing.slide[1])
    return thing.model_copy(update=changes)


def _rename(thing: ObjectDef, own: set[str], before: str, after: str) -> ObjectDef:
    """A control goes on working the targets that were copied with it."""
    changes: dict[str, Any] = {"id": before + thing.id + after} if thing.id else {}
    if isinstance(thing, ControlDef):
        changes["targets"] = tuple(before + name + after if name in own else name for name in thing.targets)
    return thing.model_copy(update=changes) if changes else thing
