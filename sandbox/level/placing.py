"""One entry of `objects` may stand for many: a row that `repeat` makes, or a named group of objects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from sandbox.level import limits
from sandbox.level.document import Place, plain_word
from sandbox.level.fields import FARTHEST, Model, Notes, Pair, Position, Reader, Switch, Whole
from sandbox.level.objects import Control, Door
from sandbox.level.problems import shown, suggest
from sandbox.level.things import Thing
from sandbox.level.tiles import read_object
from sandbox.state import Point

GROUP = "group"

Known = dict[tuple[bool, str], list[Thing]]  # by the plane, and the entry as it is written


class Repeat(Model):
    """A row of copies. Those after the first have `#2`, `#3` and so on after their id."""

    count: Annotated[Whole, Field(ge=1, le=limits.OBJECTS.most)]
    """How many in all."""
    step: Pair = (1, 0)
    """[x, y] in metres from each to the next."""


class Placement(Model):
    """Puts down the objects of one of the level's `groups`."""

    name: str
    """Which group."""
    at: Position
    """Where the group's [0, 0] goes, in metres."""
    id: str | None = None
    """It goes before the ids of the group's objects, with a dot: `gate.door`."""
    mirrored: Switch = False
    """Left for right."""
    notes: Notes = None
    """Anything you like."""


class Row(NamedTuple):
    """An entry with `repeat`, before it is copied."""

    place: Place
    copies: int  # with the first
    step: Point  # m
    things: tuple[Thing, ...]


class Placer:
    def __init__(self, reader: Reader, groups: Any, on_floor: bool) -> None:
        self._reader, self._on_floor = reader, on_floor
        self._written: dict[str, Any] = groups if isinstance(groups, dict) else {}
        self._groups: dict[str, list[Thing]] = {}
        self._open: list[str] = []
        self._placements: Counter[str] = Counter()
        self._made = 0
        self.rows: list[Row] = []
        for name in self._written:  # one that is never placed has its mistakes told too
            self._group(name, ("groups", name))

    def all_things(self, entries: list[Any], known: Known) -> list[list[Thing]]:
        """For each of a level's `objects`. `known` is left with those that are simple and sound."""
        before, found = known.copy(), []
        known.clear()
        for index, raw in enumerate(entries):
            key, problems = (self._on_floor, repr(raw)), len(self._reader.problems)
            found.append(things := before.get(key) or self.things(raw, ("objects", index)))
            self._made += key in before
            if (
                len(things) == 1
                and len(self._reader.problems) == problems
                and (key in before or GROUP not in key[1].lower())
            ):
                known[key] = things
        return found

    def things(self, raw: Any, place: Place) -> list[Thing]:
        """What one entry stands for; nothing, if it is at fault."""
        reader = self._reader
        if (entries := reader.entries(raw, place, "an object")) is None:
            return []
        also = () if "repeat" in entries else ("repeat",)
        repeat = entries.pop("repeat", None)
        if plain_word(entries.get("type")) == GROUP:
            things = self._placed(entries, place, also)
        else:
            things = [thing] if (thing := read_object(reader, entries, place, self._on_floor, also)) else []
        row = None if repeat is None else reader.read(Repeat, repeat, (*place, "repeat"), '"repeat"')
        self._made += len(things) * (row.count if row else 1)
        reader.refuse(place, limits.OBJECTS, self._made)
        if row and row.count > 1:
            self.rows.append(Row(place, row.count, row.step, tuple(things)))
            own = _ids(things)
            things += [
                _renamed(_moved(thing, (row.step[0] * number, row.step[1] * number)), own, "", f"#{number + 1}")
                for number in range(1, row.count)
                for thing in things
            ]
        if things and max(map(abs, things[-1].at)) > FARTHEST:
            reader.report(place, f"this goes further than {FARTHEST:,.0f} m from 0")
        return things

    def _placed(self, entries: dict[str, Any], place: Place, also: tuple[str, ...]) -> list[Thing]:
        placement = self._reader.read(
            Placement, {key: value for key, value in entries.items() if key != "type"}, place, "this group", also
        )
        if placement is None:
            return []
        members = self._group(placement.name, (*place, "name"))
        self._placements[placement.name] += 1
        prefix, own = f"{placement.id or f'{placement.name}{self._placements[placement.name]}'}.", _ids(members)
        return [
            _renamed(_moved(_mirrored(each) if placement.mirrored else each, placement.at), own, prefix, "")
            for each in members
        ]

    def _group(self, name: str, place: Place) -> list[Thing]:
        reader = self._reader
        if name not in self._written:
            reader.report(place, f'there is no group {shown(name)} in "groups"{suggest(name, self._written)}')
        elif name in self._open:
            reader.report(place, f"a group cannot hold itself: {' holds '.join(map(shown, [*self._open, name]))}")
        elif name not in self._groups:
            reader.refuse(place, limits.GROUP_DEPTH, len(self._open) + 1)
            members = self._written[name]
            if not isinstance(members, list):
                reader.report(("groups", name), f"a group should be a list of objects in [ ], not {shown(members)}")
            self._open.append(name)
            entries = enumerate(members if isinstance(members, list) else ())
            self._groups[name] = [
                thing for index, raw in entries for thing in self.things(raw, ("groups", name, index))
            ]
            self._open.pop()
        return self._groups.get(name, [])


def answers_to(thing: Thing) -> set[str]:
    """A copy in a row answers to its own id, and to the first one's."""
    if not thing.id:
        return set()
    in_own_row = "." not in thing.id  # in a row of groups, each copy's controls work that copy alone
    return {thing.id, thing.id.rpartition("#")[0] * in_own_row} - {""}


def check_targets(reader: Reader, things: Sequence[tuple[Thing, Place]]) -> None:
    controls = [(thing, place) for thing, place in things if isinstance(thing, Control)]
    named = {name: thing for thing, _ in (things if controls else ()) for name in answers_to(thing)}
    workable = [name for name, thing in named.items() if thing.switched and thing.moves]
    for control, place in controls:
        for name in control.targets:
            if name not in named:
                reader.report(
                    (*place, "targets"), f"no object has the id {shown(name)}{suggest(name, workable, control.targets)}"
                )
            elif not (named[name].switched and named[name].moves):
                reader.report((*place, "targets"), f'{shown(name)} should be a door, or a platform with a "path"')


def _ids(things: list[Thing]) -> set[str]:
    return {name for thing in things for name in answers_to(thing)}


def _moved(thing: Thing, by: Point) -> Thing:
    changes: dict[str, Any] = {"at": (thing.at[0] + by[0], thing.at[1] + by[1])}
    if path := getattr(thing, "path", None):
        changes["path"] = tuple((x + by[0], y + by[1]) for x, y in path)
    return thing.model_copy(update=changes)


def _mirrored(thing: Thing) -> Thing:
    changes: dict[str, Any] = {"at": (-thing.at[0], thing.at[1]), "angle": 0.0 - thing.angle}
    changes |= {
        key: tuple((-x, y) for x, y in points) for key in ("points", "path") if (points := getattr(thing, key, None))
    }
    if velocity := getattr(thing, "velocity", None):
        changes["velocity"] = (0.0 - velocity[0], velocity[1])
    if isinstance(thing, Door):
        changes["slide"] = thing.slide and (0.0 - thing.slide[0], thing.slide[1])
    return thing.model_copy(update=changes)


def _renamed(thing: Thing, own: set[str], before: str, after: str) -> Thing:
    """A control goes on working the targets that were copied with it."""
    changes: dict[str, Any] = {"id": before + thing.id + after} if thing.id else {}
    if isinstance(thing, Control):
        changes["targets"] = tuple(before + name + after if name in own else name for name in thing.targets)
    return thing.model_copy(update=changes) if changes else thing
