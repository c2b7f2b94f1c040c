"""Changes values in a JSON file's text, and leaves every other character alone."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sandbox.level.files.text_file import TextFile
from sandbox.level.parsing.json_document import JsonDocument, JsonPath, JsonSpan, normalize_word


class RawJson(str):
    """JSON that is laid out already."""


def with_value(document: JsonDocument, place: JsonPath, value: object) -> JsonDocument:
    """The document with `value` at `place`. Objects missing on the way there are made."""
    member = document.root
    for depth, key in enumerate(place):
        child = document.child(member, key)
        if child is None:
            for inner in reversed(place[depth + 1 :]):
                value = {inner: value}
            return _with_entries(document, member, [f"{_to_json(key)}: {_to_json(value)}"])
        member = child
    old = json.loads(document.stripped[member.start : member.end])
    if old == value and isinstance(old, bool) == isinstance(value, bool):
        return document  # 1.50 stays 1.50
    return _splice(document, (member.start, member.end, _to_json(value)))


def without_key(document: JsonDocument, place: JsonPath) -> JsonDocument:
    """The document without one entry of an object, and without its line if it had one to itself."""
    parent = document.find(place[:-1])
    member, siblings, text = document.child(parent, place[-1]), document.children(parent), document.file.text
    if member is None:
        return document
    index, start, end = siblings.index(member), member.key_start, member.end
    comma = re.compile(r"\s*,").match(document.stripped, end) or re.compile(r"[ \t]*,").match(text, end)
    edits = [(comma.end() - 1, comma.end(), "")] if comma else []
    # If it is the last, the one before it becomes so, and loses its comma.
    earlier = [(at := document.stripped.index(",", siblings[index - 1].end), at + 1, "")] if index and not comma else []
    line_start = text.rfind("\n", 0, start) + 1
    if not text[line_start:start].strip() and (rest := re.compile(r"[ \t]*,?[ \t]*\r?\n").match(text, end)):
        start, end, edits = line_start, rest.end(), [each for each in edits if each[0] >= rest.end()]
    return _splice(document, *edits, (start, end, ""), *earlier)


def with_changes(document: JsonDocument, changes: Mapping[JsonPath, Any]) -> JsonDocument:
    """Each of these values in place of one that is there, with only what differs written anew. It parses once."""
    edits = []
    for place, value in changes.items():
        member = document.find(place)
        indent = _indent_at(document.file.text, member.start)
        part = JsonDocument(TextFile(document.file.path, indent + document.file.text[member.start : member.end]))
        edits.append(
            (
                member.start,
                member.end,
                _apply_diff(part, (), part.data, _integral_floats_to_int(value)).file.text[len(indent) :],
            )
        )
    return _splice(document, *sorted(edits, reverse=True))


def with_items(document: JsonDocument, place: JsonPath, values: Sequence[Any]) -> JsonDocument:
    """At the end of the list at `place`. A list that is missing or empty gets a line for each."""
    parent = document.find(place[:-1])
    if (member := document.child(parent, place[-1]) if place else document.root) and document.children(member):
        return _with_entries(document, member, [_to_json(value) for value in values])
    siblings = document.children(parent)
    indent = _indent_at(document.file.text, (member or [parent, *siblings][-1]).key_start) + "  " * (not siblings)
    if (
        member
        and document.stripped[member.start] == "["
        and document.file.text[member.start + 1 : member.end - 1].strip()
    ):
        return _with_entries(document, member, [_to_json(value) for value in values])  # after a comment, which stays
    return with_value(document, place, RawJson(format_multiline(document, "[]", map(_to_json, values), indent)))


def without_items(document: JsonDocument, place: JsonPath, indexes: Collection[int]) -> JsonDocument:
    """Without those entries of a list, or the lines that they had to themselves. Comments stay. It parses once."""
    members, text, edits = document.children(document.find(place)), document.file.text, []
    for index in indexes:
        start, end = members[index].start, members[index].end
        comma = re.compile(r"\s*,").match(document.stripped, end) or re.compile(r"[ \t]*,").match(text, end)
        line_start, rest = text.rfind("\n", 0, start) + 1, re.compile(r"[ \t]*,?[ \t]*(\r?\n)?").match(text, end)
        assert rest is not None
        alone = rest[1] and not text[line_start:start].strip()
        edits.append((line_start if alone else start, rest.start(1) if rest[1] and not alone else rest.end(), ""))
        edits += [(comma.end() - 1, comma.end(), "")] if comma and comma.end() > rest.end() else []
    last = max(set(range(len(members))) - set(indexes), default=-1)
    if 0 <= last < len(members) - 1:  # it has become the last, and loses its comma
        edits.append((at := document.stripped.index(",", members[last].end), at + 1, ""))
    return _splice(document, *sorted(edits, reverse=True))


def with_key_renamed(document: JsonDocument, place: JsonPath, name: str) -> JsonDocument:
    start = document.find(place).key_start
    return _splice(document, (start, json.JSONDecoder().raw_decode(document.stripped, start)[1], _to_json(name)))


def format_multiline(document: JsonDocument, brackets: str, entries: Any, indent: str) -> str:
    """A line for each entry, with the document's own line ends."""
    newline = "\r\n" if "\r\n" in document.file.text else "\n"
    return brackets[0] + ",".join(f"{newline}{indent}  {entry}" for entry in entries) + newline + indent + brackets[1]


def _apply_diff(document: JsonDocument, place: JsonPath, old: Any, new: Any) -> JsonDocument:
    if old == new and isinstance(old, bool) == isinstance(new, bool):
        return document
    if isinstance(old, dict) and isinstance(new, dict):
        old = {key if key in new else normalize_word(key): value for key, value in old.items()}
        for key in new:
            here = (*place, key)
            document = (
                _apply_diff(document, here, old[key], new[key]) if key in old else with_value(document, here, new[key])
            )
        for key in old.keys() - new.keys():
            document = without_key(document, (*place, key))
    elif isinstance(old, list) and isinstance(new, list) and 0 < len(old) <= len(new):
        ahead = len(new) - len(old) if new[len(new) - len(old) :] == old else 0
        for index, value in enumerate(old):
            document = _apply_diff(document, (*place, index), value, new[ahead + index])
        document = _with_first_items(document, place, new[:ahead]) if ahead else document
        document = with_items(document, place, new[len(old) :]) if len(new) > len(old) + ahead else document
    else:
        document = with_value(document, place, new)
    return document


def _with_first_items(document: JsonDocument, place: JsonPath, values: list[Any]) -> JsonDocument:
    parent, text = document.find(place), document.file.text
    start = document.children(parent)[0].start
    gap = (
        re.sub(r"^.*?(?=\r?\n[ \t]*\Z)", "", text[parent.start + 1 : start], flags=re.DOTALL)
        if "\n" in text[parent.start : start]
        else " "
    )
    return _splice(
        document, (start, start, "".join(f"{_to_json(value)},{gap if gap.isspace() else ' '}" for value in values))
    )


def _to_json(value: object) -> str:
    if isinstance(value, RawJson):
        return value
    return json.dumps(_integral_floats_to_int(value), ensure_ascii=False)


def _integral_floats_to_int(value: object) -> object:
    if isinstance(value, dict):
        return {key: _integral_floats_to_int(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_integral_floats_to_int(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _with_entries(document: JsonDocument, parent: JsonSpan, entries: list[str]) -> JsonDocument:
    text, siblings = document.file.text, document.children(parent)
    newline = "\r\n" if "\r\n" in text else "\n"
    closing = parent.end - 1
    # After any comment or trailing comma, so that these stay with the entry that they follow.
    end = len(text[:closing].rstrip())
    if not siblings:
        gap = f"{newline}{_indent_at(text, closing)}  " if "\n" in text[parent.start : closing] else ""
        return _splice(document, (end, end, gap + f",{gap or ' '}".join(entries)))
    last = siblings[-1]
    gap = newline + _indent_at(text, last.key_start) if "\n" in text[last.end : closing] else " "
    entry = f",{gap}".join(entries)
    has_comma = "," in re.sub(r"//[^\n]*|/\*[\s\S]*?\*/", "", text[last.end : closing])
    if has_comma:
        return _splice(document, (end, end, f"{gap}{entry},"))
    return _splice(document, (end, end, gap + entry), (last.end, last.end, ","))


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip())]


def _splice(document: JsonDocument, *edits: tuple[int, int, str]) -> JsonDocument:
    """Apply (start, end, new text) edits, given from the end of the file backwards."""
    text, parts, until = document.file.text, [], len(document.file.text)
    for start, end, new in edits:
        parts += [text[end:until], new]
        until = start
    return document.with_text(text[:until] + "".join(reversed(parts)))
