"""Turns JSON syntax errors into messages that say what was expected and how to fix it."""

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
    """Return the offset of a space to replace with a comma, if the error is two values with no comma between."""
    end = _end_of_value(text, error.pos)
    follows = error.msg == _NO_COMMA and end < error.pos and re.match(r'["{\[\d-]', text[error.pos : error.pos + 1])
    return end if follows else None


def syntax_problem(file: TextFile, text: str, error: json.JSONDecodeError) -> Problem:
    """Describe a JSON syntax error. `text` is the file's text with its comments blanked out."""
    if not text.strip():
        return file.problem_at(0, "the file is empty; expected JSON")
    word = next(iter(text[error.pos : error.pos + 200].split()), "")[:24]
    bracket_offset = _innermost_open_bracket(text, error.pos)
    bracket = (
        f"the {text[bracket_offset]} on line {file.problem_at(bracket_offset, '').line}"
        if bracket_offset is not None
        else ""
    )
    expected, offset = _EXPECTED.get(error.msg, error.msg), error.pos
    if error.msg == _NO_COMMA and bracket_offset is not None:
        # The comma belongs after the last value, which is often on the previous line.
        expected = f"a comma, or a {']' if text[bracket_offset] == '[' else '}'} to close {bracket}"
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
    stack: list[int] = []
    for match in BRACKET_OR_STRING.finditer(text, 0, offset):
        if match[0] in "[{":
            stack.append(match.start())
        elif match[0] in "]}" and stack:
            stack.pop()
    return stack[-1] if stack else None
