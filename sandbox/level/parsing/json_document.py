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

from sandbox.level.files.errors import LevelError, Problem, format_value
from sandbox.level.files.limits import NESTING, PROBLEMS
from sandbox.level.files.text_file import TextFile, read_text
from sandbox.level.parsing.json_errors import BRACKET_OR_STRING, STRING_PATTERN, find_missing_comma, syntax_problem

JsonPath = tuple[str | int, ...]  # the keys and indexes that lead to a value

_COMMENT = re.compile(STRING_PATTERN + r"|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(STRING_PATTERN + r"|[\[{]\s*+,|,(?=\s*+[\]}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(parse_int=float)  # only measures values; float takes any number of digits

_RETRY_BUDGET = 8_000_000  # characters parsed again, in all, to get past missing commas


class JsonSpan(NamedTuple):
    """One entry of an object or a list, by offsets into the text."""

    key: str | int
    key_start: int
    start: int
    end: int


def normalize_word(word: Any) -> Any:
    """A key or a name without the letter case and stray spaces that people type."""
    return word.strip().lower() if isinstance(word, str) else word


def normalize_keys(raw: Mapping[str, Any]) -> dict[str, Any]:
    return {normalize_word(key): value for key, value in raw.items()}


def flatten_params(raw: Mapping[str, Any], where: JsonPath = ()) -> Iterator[tuple[str, JsonPath, Any]]:
    """The dotted name, the place and the value of each parameter in an object that may nest them."""
    for key, value in raw.items():
        if normalize_word(key) in ("$schema", "notes"):
            continue
        if isinstance(value, Mapping) and not where and "." not in key:
            yield from flatten_params(value, (key,))
        else:
            place = *where, key
            yield ".".join(normalize_word(word) for part in place for word in str(part).split(".")), place, value


class JsonDocument:
    """Parsed JSON. Comments and trailing commas are allowed. Whoever reads `data` must report `slips`."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.stripped = file.text  # the text with comments and trailing commas blanked, so that offsets hold
        self._children: dict[int, list[JsonSpan]] = {}
        self._by_key: dict[int, dict[str | int, JsonSpan]] = {}
        self._dicts_with_duplicates: list[dict[str, Any]] = []
        self.recovered_errors: list[Problem] = []  # missing commas and repeated keys, past which reading can go on
        self.data = self._parse()
        if _nesting_depth(self.data) > NESTING.maximum:
            self._check_nesting()
        self.recovered_errors += islice(self._duplicate_key_problems(), PROBLEMS.maximum)

    @classmethod
    def read(cls, path: Path) -> JsonDocument:
        return cls(read_text(path))

    @cached_property
    def root(self) -> JsonSpan:
        start = len(self.stripped) - len(self.stripped.lstrip())
        return JsonSpan("", start, start, len(self.stripped.rstrip()))

    def children(self, parent: JsonSpan) -> list[JsonSpan]:
        if parent.start not in self._children:
            self._children[parent.start] = list(self._scan_children(parent.start))
        return self._children[parent.start]

    def child(self, parent: JsonSpan, key: str | int) -> JsonSpan | None:
        members = self.children(parent)
        if isinstance(key, int):
            return members[key] if key < len(members) else None
        if parent.start not in self._by_key:  # of a repeated key the last counts, as it does in `data`
            plain = {normalize_word(each.key): each for each in members}
            self._by_key[parent.start] = plain | {each.key: each for each in members}
        return self._by_key[parent.start].get(key)

    def find(self, place: JsonPath) -> JsonSpan:
        """The value at `place`, or the nearest one that encloses it."""
        member = self.root
        for key in place:
            child = self.child(member, key)
            if child is None:
                break
            member = child
        return member

    def with_text(self, text: str) -> JsonDocument:
        return JsonDocument(replace(self.file, text=text))

    def subdocument(self, place: JsonPath) -> JsonDocument:
        """One value as a document of its own, whose problems still point into the whole file."""
        member = self.find(place)
        before = re.sub(r"[^\n]", " ", self.stripped[: member.start])
        return JsonDocument(TextFile(self.file.path, before + self.stripped[member.start : member.end]))

    def problem(self, place: JsonPath, message: str, *, at_key: bool = False) -> Problem:
        member = self.find(place)
        return self.file.problem_at(member.key_start if at_key else member.start, message)

    def _parse(self) -> Any:
        try:
            return self._decode()
        except json.JSONDecodeError:
            self.stripped = _TRAILING_COMMA.sub(_blank_comma, _COMMENT.sub(_blank_comment, self.stripped))
        while True:
            try:
                return self._decode()
            except json.JSONDecodeError as error:
                comma = find_missing_comma(self.stripped, error)
                if comma is None or len(self.recovered_errors) >= min(
                    PROBLEMS.maximum, _RETRY_BUDGET // len(self.stripped)
                ):
                    raise LevelError(*self.recovered_errors, syntax_problem(self.file, self.stripped, error)) from None
            self.recovered_errors.append(self.file.problem_at(comma, "a comma is missing here"))
            self.stripped = f"{self.stripped[:comma]},{self.stripped[comma + 1 :]}"

    def _decode(self) -> Any:
        self._dicts_with_duplicates = []
        try:
            return json.loads(self.stripped, object_pairs_hook=self._make_object, parse_int=_parse_int)
        except RecursionError:
            self._check_nesting()
            raise

    def _make_object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        made = dict(pairs)
        if len(made) < len(pairs):
            self._dicts_with_duplicates.append(made)
        return made

    def _check_nesting(self) -> None:
        depth = 0
        for match in BRACKET_OR_STRING.finditer(self.stripped):
            depth += (match[0] in "[{") - (match[0] in "]}")
            if depth > NESTING.maximum:
                raise LevelError(self.file.problem_at(match.start(), NESTING.message()))

    def _scan_children(self, start: int) -> Iterator[JsonSpan]:
        opening = self.stripped[start]
        if opening not in "[{":
            return
        offset, index = self._skip_separators(start + 1), 0
        while self.stripped[offset] not in "]}":
            key, value_start = index, offset
            if opening == "{":
                key, key_end = _DECODER.raw_decode(self.stripped, offset)
                value_start = self._skip_separators(key_end)
            _, end = _DECODER.raw_decode(self.stripped, value_start)
            yield JsonSpan(key, offset, value_start, end)
            offset, index = self._skip_separators(end), index + 1

    def _skip_separators(self, offset: int) -> int:
        gap = _SEPARATORS.match(self.stripped, offset)
        return gap.end() if gap else offset

    def _duplicate_key_problems(self) -> Iterator[Problem]:
        marked = set(map(id, self._dicts_with_duplicates))
        for place in _json_paths_of(marked, self.data, ()) if marked else ():
            seen: set[str | int] = set()
            for member in self.children(self.find(place)):
                if member.key in seen:
                    yield self.file.problem_at(member.key_start, f"{format_value(member.key)} is given twice; keep one")
                seen.add(member.key)


def _json_paths_of(marked: set[int], value: Any, place: JsonPath) -> Iterator[JsonPath]:
    if id(value) in marked:
        yield place
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(inner, dict | list):
            yield from _json_paths_of(marked, inner, (*place, key))


def _nesting_depth(data: Any) -> int:
    depth, layer = 0, [data]
    while layer := [each for each in layer if type(each) in (dict, list)]:
        depth += 1
        layer = list(chain.from_iterable(each.values() if type(each) is dict else each for each in layer))
    return depth


def _parse_int(digits: str) -> int | float:
    # Python refuses very long integers; as a float, one fails later with its place.
    return int(digits) if len(digits) < 19 else float(digits)


def _blank_comment(match: re.Match[str]) -> str:
    return match[0] if match[0][0] == '"' else re.sub(r"[^\r\n]", " ", match[0])


def _blank_comma(match: re.Match[str]) -> str:
    return " " if match[0] == "," else match[0]
