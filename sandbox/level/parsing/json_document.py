"""Parses JSON with comments, and maps each value back to its position in the text."""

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

JsonPath = tuple[str | int, ...]  # the keys and indices that lead to a value

_COMMENT = re.compile(STRING_PATTERN + r"|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(STRING_PATTERN + r"|[\[{]\s*+,|,(?=\s*+[\]}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(parse_int=float)  # only used to find where values end; float takes any number of digits

_RETRY_BUDGET = 8_000_000  # total characters that may be parsed again to recover from missing commas


class JsonSpan(NamedTuple):
    """The character offsets of one entry of a JSON object or list."""

    key: str | int
    key_start: int
    start: int
    end: int


def normalize_word(word: Any) -> Any:
    """Lower-case and strip a key or a name. Anything but a string is returned unchanged."""
    return word.strip().lower() if isinstance(word, str) else word


def normalize_keys(raw: Mapping[str, Any]) -> dict[str, Any]:
    return {normalize_word(key): value for key, value in raw.items()}


def flatten_params(raw: Mapping[str, Any], parent: JsonPath = ()) -> Iterator[tuple[str, JsonPath, Any]]:
    """Yield the dotted name, JSON path and value of each parameter, whether written nested or dotted."""
    for key, value in raw.items():
        if normalize_word(key) in ("$schema", "notes"):
            continue
        if isinstance(value, Mapping) and not parent and "." not in key:
            yield from flatten_params(value, (key,))
        else:
            json_path = *parent, key
            yield (
                ".".join(normalize_word(word) for part in json_path for word in str(part).split(".")),
                json_path,
                value,
            )


class JsonDocument:
    """A parsed JSON file, which may have comments and trailing commas.

    Whoever reads `data` must also report `recovered_errors`.
    """

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.stripped = file.text  # comments and trailing commas become spaces, so offsets still match
        self._children: dict[int, list[JsonSpan]] = {}
        self._by_key: dict[int, dict[str | int, JsonSpan]] = {}
        self._dicts_with_duplicates: list[dict[str, Any]] = []
        self.recovered_errors: list[Problem] = []  # missing commas and duplicate keys, which do not stop parsing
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
        """Find an entry by index, by exact key or by normalised key."""
        spans = self.children(parent)
        if isinstance(key, int):
            return spans[key] if key < len(spans) else None
        if parent.start not in self._by_key:  # the last of duplicate keys wins, as it does in `data`
            normalized = {normalize_word(each.key): each for each in spans}
            self._by_key[parent.start] = normalized | {each.key: each for each in spans}
        return self._by_key[parent.start].get(key)

    def find(self, json_path: JsonPath) -> JsonSpan:
        """Return the span at `json_path`, or of its deepest ancestor that exists."""
        span = self.root
        for key in json_path:
            child = self.child(span, key)
            if child is None:
                break
            span = child
        return span

    def with_text(self, text: str) -> JsonDocument:
        return JsonDocument(replace(self.file, text=text))

    def subdocument(self, json_path: JsonPath) -> JsonDocument:
        """Return one value as its own document, padded so that problems keep their line and column."""
        span = self.find(json_path)
        padding = re.sub(r"[^\n]", " ", self.stripped[: span.start])
        return JsonDocument(TextFile(self.file.path, padding + self.stripped[span.start : span.end]))

    def problem(self, json_path: JsonPath, message: str, *, at_key: bool = False) -> Problem:
        """Create a problem located at the value at `json_path`, or with `at_key` at its key."""
        span = self.find(json_path)
        return self.file.problem_at(span.key_start if at_key else span.start, message)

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
        result = dict(pairs)
        if len(result) < len(pairs):
            self._dicts_with_duplicates.append(result)
        return result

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
        match = _SEPARATORS.match(self.stripped, offset)
        return match.end() if match else offset

    def _duplicate_key_problems(self) -> Iterator[Problem]:
        dict_ids = set(map(id, self._dicts_with_duplicates))
        for json_path in _json_paths_of(dict_ids, self.data, ()) if dict_ids else ():
            seen: set[str | int] = set()
            for span in self.children(self.find(json_path)):
                if span.key in seen:
                    yield self.file.problem_at(span.key_start, f"{format_value(span.key)} is given twice; keep one")
                seen.add(span.key)


def _json_paths_of(dict_ids: set[int], value: Any, json_path: JsonPath) -> Iterator[JsonPath]:
    """Yield the JSON path of each container whose `id` is in `dict_ids`."""
    if id(value) in dict_ids:
        yield json_path
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(inner, dict | list):
            yield from _json_paths_of(dict_ids, inner, (*json_path, key))


def _nesting_depth(data: Any) -> int:
    depth, values = 0, [data]
    while values := [each for each in values if type(each) in (dict, list)]:
        depth += 1
        values = list(chain.from_iterable(each.values() if type(each) is dict else each for each in values))
    return depth


def _parse_int(digits: str) -> int | float:
    # Python refuses very long integers. As a float, one fails validation later, with its position.
    return int(digits) if len(digits) < 19 else float(digits)


def _blank_comment(match: re.Match[str]) -> str:
    return match[0] if match[0][0] == '"' else re.sub(r"[^\r\n]", " ", match[0])


def _blank_comma(match: re.Match[str]) -> str:
    return " " if match[0] == "," else match[0]
