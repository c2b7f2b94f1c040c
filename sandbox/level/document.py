"""A JSON file that knows where each of its values is written."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.level.problems import LevelError, Problem, raise_any, shown
from sandbox.level.text import TextFile, read_text

Place = tuple[str | int, ...]  # the keys and indexes that lead to a value

MOST_NESTING = 64

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(_STRING + r"|[\[{]\s*+,|,(?=\s*+[\]}])")
_BRACKET = re.compile(_STRING + r"|[\[\]{}]")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(parse_int=float)  # only measures values; float takes any number of digits

_SYNTAX = {
    "Expecting value": "expected a value",
    "Expecting ',' delimiter": "expected a comma or a closing bracket",
    "Expecting ':' delimiter": "expected a colon after the key",
    "Expecting property name enclosed in double quotes": "expected a key in double quotes",
    "Extra data": "expected nothing after the last closing bracket",
    "Unterminated string starting at": "expected a closing quote for this text",
    "Invalid control character at": "expected a closing quote before the end of the line",
    "Invalid \\escape": "expected \\\\ for a backslash",
}


class Member(NamedTuple):
    """One entry of an object or a list, by offsets into the text."""

    key: str | int
    key_start: int
    start: int
    end: int


def plain_word(word: Any) -> Any:
    """A key or a name without the letter case and stray spaces that people type."""
    return word.strip().lower() if isinstance(word, str) else word


class Document:
    """Parsed JSON. Comments and trailing commas are allowed, and repeated keys are not."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.bare = file.text  # the text with comments and trailing commas blanked, so that offsets hold
        self._members: dict[int, list[Member]] = {}
        self._has_repeats = False
        self.data = self._parse()
        self._check_nesting()
        if self._has_repeats:
            raise_any(list(self._repeats(self.root)))

    @classmethod
    def read(cls, path: Path) -> Document:
        return cls(read_text(path))

    @property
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
        exact = next((each for each in members if each.key == key), None)
        return exact or next((each for each in members if plain_word(each.key) == key), None)

    def find(self, place: Place) -> Member:
        """The value at `place`, or the nearest one that encloses it."""
        member = self.root
        for key in place:
            child = self.child(member, key)
            if child is None:
                break
            member = child
        return member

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
        try:
            return self._decode()
        except json.JSONDecodeError as error:
            raise LevelError(self._syntax_problem(error)) from None

    def _decode(self) -> Any:
        try:
            return json.loads(self.bare, object_pairs_hook=self._make_object, parse_int=_whole_number)
        except RecursionError:
            self._check_nesting()
            raise

    def _make_object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        made = dict(pairs)
        self._has_repeats |= len(made) < len(pairs)
        return made

    def _check_nesting(self) -> None:
        depth = 0
        for match in _BRACKET.finditer(self.bare):
            depth += (match[0] in "[{") - (match[0] in "]}")
            if depth > MOST_NESTING:
                message = f"brackets are nested more than {MOST_NESTING} deep, which is the limit"
                raise LevelError(self.file.problem_at(match.start(), message))

    def _syntax_problem(self, error: json.JSONDecodeError) -> Problem:
        if not self.bare.strip():
            return self.file.problem_at(0, "the file is empty; expected JSON")
        expected = _SYNTAX.get(error.msg, error.msg)
        rest = self.bare[error.pos : error.pos + 200].split()
        found = f"found {rest[0][:24]}" if rest else "the file ends"
        offset = error.pos
        if error.msg == "Expecting ',' delimiter":  # it belongs after the last value, often a line up
            offset = len(self.bare[:offset].rstrip())
        return self.file.problem_at(offset, f"{expected}, but {found}")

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

    def _repeats(self, parent: Member) -> Iterator[Problem]:
        seen: set[str | int] = set()
        for member in self.members(parent):
            if member.key in seen:
                yield self.file.problem_at(member.key_start, f"{shown(member.key)} is given twice; keep one")
            seen.add(member.key)
            yield from self._repeats(member)


def _whole_number(digits: str) -> int | float:
    # Python refuses very long integers; as a float, one fails later with its place.
    return int(digits) if len(digits) < 19 else float(digits)


def _blank_comment(match: re.Match[str]) -> str:
    return match[0] if match[0][0] == '"' else re.sub(r"[^\r\n]", " ", match[0])


def _blank_comma(match: re.Match[str]) -> str:
    return " " if match[0] == "," else match[0]
