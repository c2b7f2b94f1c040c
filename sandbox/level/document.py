"""A JSON file that knows where each of its values is written."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.level.limits import NESTING, PROBLEMS
from sandbox.level.problems import LevelError, Problem, shown
from sandbox.level.syntax import BRACKET, STRING, missing_comma, syntax_problem
from sandbox.level.text import TextFile, read_text

Place = tuple[str | int, ...]  # the keys and indexes that lead to a value

_COMMENT = re.compile(STRING + r"|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(STRING + r"|[\[{]\s*+,|,(?=\s*+[\]}])")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(parse_int=float)  # only measures values; float takes any number of digits

_RETRY_BUDGET = 8_000_000  # characters parsed again, in all, to get past missing commas


class Member(NamedTuple):
    """One entry of an object or a list, by offsets into the text."""

    key: str | int
    key_start: int
    start: int
    end: int


def plain_word(word: Any) -> Any:
    """A key or a name without the letter case and stray spaces that people type."""
    return word.strip().lower() if isinstance(word, str) else word


def plain_keys(raw: Mapping[str, Any]) -> dict[str, Any]:
    return {plain_word(key): value for key, value in raw.items()}


def flattened(raw: Mapping[str, Any], where: Place = ()) -> Iterator[tuple[str, Place, Any]]:
    """The dotted name, the place and the value of each parameter in an object that may nest them."""
    for key, value in raw.items():
        if plain_word(key) in ("$schema", "notes"):
            continue
        if isinstance(value, Mapping) and not where and "." not in key:
            yield from flattened(value, (key,))
        else:
            place = *where, key
            yield ".".join(plain_word(word) for part in place for word in str(part).split(".")), place, value


class Document:
    """Parsed JSON. Comments and trailing commas are allowed. Whoever reads `data` must report `slips`."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.bare = file.text  # the text with comments and trailing commas blanked, so that offsets hold
        self._members: dict[int, list[Member]] = {}
        self._by_key: dict[int, dict[str | int, Member]] = {}
        self._with_repeats: list[dict[str, Any]] = []
        self.slips: list[Problem] = []  # missing commas and repeated keys, past which reading can go on
        self.data = self._parse()
        if _depth(self.data) > NESTING.most:
            self._refuse_nesting()
        self.slips += islice(self._repeats(), PROBLEMS.most)

    @classmethod
    def read(cls, path: Path) -> Document:
        return cls(read_text(path))

    @cached_property
    def root(self) -> Member:
        start = len(self.bare) - len(self.bare.lstrip())
        return Member("", start, start, len(self.bare.rstrip()))

    def members(self, parent: Member) -> list[Member]:
        if parent.start not in self._members:
            self._members[parent.start] = list(self._walk(parent.start))
        return self._members[parent.start]

    def child(self, parent: Member, key: str | int) -> Member | None:
        members = self.members(parent)
        if isinstance(key, int):
            return members[key] if key < len(members) else None
        if parent.start not in self._by_key:  # of a repeated key the last counts, as it does in `data`
            plain = {plain_word(each.key): each for each in members}
            self._by_key[parent.start] = plain | {each.key: each for each in members}
        return self._by_key[parent.start].get(key)

    def find(self, place: Place) -> Member:
        """The value at `place`, or the nearest one that encloses it."""
        member = self.root
        for key in place:
            child = self.child(member, key)
            if child is None:
                break
            member = child
        return member

    def with_text(self, text: str) -> Document:
        return Document(replace(self.file, text=text))

    def part(self, place: Place) -> Document:
        """One value as a document of its own, whose problems still point into the whole file."""
        member = self.find(place)
        before = re.sub(r"[^\n]", " ", self.bare[: member.start])
        return Document(TextFile(self.file.path, before + self.bare[member.start : member.end]))

    def problem(self, place: Place, message: str, *, at_key: bool = False) -> Problem:
        member = self.find(place)
        return self.file.problem_at(member.key_start if at_key else member.start, message)

    def _parse(self) -> Any:
        try:
            return self._decode()
        except json.JSONDecodeError:
            self.bare = _TRAILING_COMMA.sub(_blank_comma, _COMMENT.sub(_blank_comment, self.bare))
        while True:
            try:
                return self._decode()
            except json.JSONDecodeError as error:
                comma = missing_comma(self.bare, error)
                if comma is None or len(self.slips) >= min(PROBLEMS.most, _RETRY_BUDGET // len(self.bare)):
                    raise LevelError(*self.slips, syntax_problem(self.file, self.bare, error)) from None
            self.slips.append(self.file.problem_at(comma, "a comma is missing here"))
            self.bare = f"{self.bare[:comma]},{self.bare[comma + 1 :]}"

    def _decode(self) -> Any:
        self._with_repeats = []
        try:
            return json.loads(self.bare, object_pairs_hook=self._make_object, parse_int=_whole_number)
        except RecursionError:
            self._refuse_nesting()
            raise

    def _make_object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        made = dict(pairs)
        if len(made) < len(pairs):
            self._with_repeats.append(made)
        return made

    def _refuse_nesting(self) -> None:
        depth = 0
        for match in BRACKET.finditer(self.bare):
            depth += (match[0] in "[{") - (match[0] in "]}")
            if depth > NESTING.most:
                raise LevelError(self.file.problem_at(match.start(), NESTING.passed()))

    def _walk(self, start: int) -> Iterator[Member]:
        opening = self.bare[start]
        if opening not in "[{":
            return
        offset, index = self._skip(start + 1), 0
        while self.bare[offset] not in "]}":
            key, value_start = index, offset
            if opening == "{":
                key, key_end = _DECODER.raw_decode(self.bare, offset)
                value_start = self._skip(key_end)
            _, end = _DECODER.raw_decode(self.bare, value_start)
            yield Member(key, offset, value_start, end)
            offset, index = self._skip(end), index + 1

    def _skip(self, offset: int) -> int:
        gap = _GAP.match(self.bare, offset)
        return gap.end() if gap else offset

    def _repeats(self) -> Iterator[Problem]:
        marked = set(map(id, self._with_repeats))
        for place in _places_of(marked, self.data, ()) if marked else ():
            seen: set[str | int] = set()
            for member in self.members(self.find(place)):
                if member.key in seen:
                    yield self.file.problem_at(member.key_start, f"{shown(member.key)} is given twice; keep one")
                seen.add(member.key)


def _places_of(marked: set[int], value: Any, place: Place) -> Iterator[Place]:
    if id(value) in marked:
        yield place
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(inner, dict | list):
            yield from _places_of(marked, inner, (*place, key))


def _depth(data: Any) -> int:
    depth, layer = 0, [data]
    while layer := [each for each in layer if type(each) in (dict, list)]:
        depth += 1
        layer = list(chain.from_iterable(each.values() if type(each) is dict else each for each in layer))
    return depth


def _whole_number(digits: str) -> int | float:
    # Python refuses very long integers; as a float, one fails later with its place.
    return int(digits) if len(digits) < 19 else float(digits)


def _blank_comment(match: re.Match[str]) -> str:
    return match[0] if match[0][0] == '"' else re.sub(r"[^\r\n]", " ", match[0])


def _blank_comma(match: re.Match[str]) -> str:
    return " " if match[0] == "," else match[0]
