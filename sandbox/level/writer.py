"""Changes one value in a JSON file's text, and leaves every other character alone."""

from __future__ import annotations

import json
import re
from dataclasses import replace

from sandbox.level.document import Document, Member, Place


def with_value(document: Document, place: Place, value: object) -> Document:
    """The document with `value` at `place`. Objects missing on the way there are made."""
    member = document.root
    for depth, key in enumerate(place):
        child = document.child(member, key)
        if child is None:
            for inner in reversed(place[depth + 1 :]):
                value = {inner: value}
            return _with_entry(document, member, f"{_written(key)}: {_written(value)}")
        member = child
    old = json.loads(document.bare[member.start : member.end])
    if old == value and isinstance(old, bool) == isinstance(value, bool):
        return document  # 1.50 stays 1.50
    return _spliced(document, (member.start, member.end, _written(value)))


def _written(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, ensure_ascii=False)


def _with_entry(document: Document, parent: Member, entry: str) -> Document:
    text, siblings = document.file.text, document.members(parent)
    newline = "\r\n" if "\r\n" in text else "\n"
    closing = parent.end - 1
    # After any comment or trailing comma, so that these stay with the entry that they follow.
    end = len(text[:closing].rstrip())
    if not siblings:
        if "\n" in text[parent.start : closing]:
            entry = f"{newline}{_indent_at(text, closing)}  {entry}"
        return _spliced(document, (end, end, entry))
    last = siblings[-1]
    gap = newline + _indent_at(text, last.key_start) if "\n" in text[last.end : closing] else " "
    has_comma = "," in re.sub(r"//[^\n]*|/\*[\s\S]*?\*/", "", text[last.end : closing])
    if has_comma:
        return _spliced(document, (end, end, f"{gap}{entry},"))
    return _spliced(document, (end, end, gap + entry), (last.end, last.end, ","))


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip())]


def _spliced(document: Document, *edits: tuple[int, int, str]) -> Document:
    """Apply (start, end, new text) edits, given from the end of the file backwards."""
    text = document.file.text
    for start, end, new in edits:
        text = text[:start] + new + text[end:]
    return Document(replace(document.file, text=text))
