"""Says what is wrong with JSON that does not parse, in the terms of whoever typed it."""

from __future__ import annotations

import json
import re

from sandbox.level.files.errors import Problem
from sandbox.level.files.text_file import TextFile

STRING_PATTERN = r'"(?:[^"\\\n]|\\.)*+"?'
BRACKET_OR_STRING = re.compile(STRING_PATTERN + r"|[\[\]{}]")

_NO_COMMA = "Expecting ',' delimiter"
_EXPECTED = {
    "Expecting value": "a value",
    "Expecting ':' delimiter": "a colon after the key",
    "Expecting property name enclosed in double quotes": "a key in double quotes",
    "Extra data": "nothing after the last closing bracket",
    "Unterminated string starting at": "a closing quote for this text",
    "Invalid control character at": "a closing quote before the end of the line",
    "Invalid \\escape": "\\\\ for a backslash",
}
_HINTS = {
    ("'", "\u201c", "\u201d", "\u2018"): '; use straight double quotes, "',
    ("True", "False", "TRUE", "FALSE"): "; write true or false in small letters",
    ("#",): "; a comment begins with //, and a colour goes in double quotes",
    (".", "-."): "; a number begins with a digit, as in 0.5",
}


def find_missing_comma(text: str, error: json.JSONDecodeError) -> int | None:
    """Where a comma can stand in for a space, if one value simply follows another."""
    end = _end_of_value(text, error.pos)
    follows = error.msg == _NO_COMMA and end < error.pos and re.match(r'["{\[\d-]', text[error.pos : error.pos + 1])
    return end if follows else None


def syntax_problem(file: TextFile, text: str, error: json.JSONDecodeError) -> Problem:
    """`text` is the file's, with its comments blanked."""
    if not text.strip():
        return file.problem_at(0, "the file is empty; expected JSON")
    word = next(iter(text[error.pos : error.pos + 200].split()), "")[:24]
    opened = _innermost_open_bracket(text, error.pos)
    bracket = f"the {text[opened]} on line {file.problem_at(opened, '').line}" if opened is not None else ""
    expected, offset = _EXPECTED.get(error.msg, error.msg), error.pos
    if error.msg == _NO_COMMA and opened is not None:
        # It belongs after the last value, which is often a line up.
        expected = f"a comma, or a {']' if text[opened] == '[' else '}'} to close {bracket}"
        offset = _end_of_value(text, error.pos)
    hint = next((each for start, each in _HINTS.items() if word.startswith(start)), "")
    line = text[text.rfind("\n", 0, error.pos) + 1 : error.pos]
    if '"\\"' in line:
        hint = '; a backslash is written twice, as in "\\\\"'
    elif line.endswith('"') and word[:1].isalnum():
        hint = "; a quote may be missing earlier on this line"
    elif error.msg.startswith("Expecting property name") and word.startswith(("{", "]")):
        hint = f"; is {bracket} closed?"
    return file.problem_at(offset, f"expected {expected}, but {f'found {word}' if word else 'the file ends'}{hint}")


def _end_of_value(text: str, offset: int) -> int:
    return len(text[:offset].rstrip())


def _innermost_open_bracket(text: str, offset: int) -> int | None:
    opened: list[int] = []
    for match in BRACKET_OR_STRING.finditer(text, 0, offset):
        if match[0] in "[{":
            opened.append(match.start())
        elif match[0] in "]}" and opened:
            opened.pop()
    return opened[-1] if opened else None
