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


def without_key(document: Document, place: Place) -> Document:
    """The document without one entry of an object, and without its line if it had one to itself."""
    parent = document.find(place[:-1])
    member, siblings, text = document.child(parent, place[-1]), document.members(parent), document.file.text
    if member is None:
        return document
    index, start, end = siblings.index(member), member.key_start, member.end
    comma = re.compile(r"\s*,").match(document.bare, end) or re.compile(r"[ \t]*,").match(text, end)
    edits = [(comma.end() - 1, comma.end(), "")] if comma else []
    # If it is the last, the one before it becomes so, and loses its comma.
    earlier = [(at := document.bare.index(",", siblings[index - 1].end), at + 1, "")] if index and not comma else []
    line_start = text.rfind("\n", 0, start) + 1
    if not text[line_start:start].strip() and (rest := re.compile(r"[ \t]*,?[ \t]*\r?\n").match(text, end)):
        start, end, edits = line_start, rest.end(), [each for each in edits if each[0] >= rest.end()]
    return _spliced(document, *edits, (start, end, ""), *earlier)


def _written(value: object) -> str:
    return json.dumps(_whole(value), ensure_ascii=False)


def _whole(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_whole(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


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
