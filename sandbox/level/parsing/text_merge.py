"""Three-way merge of JSON text: by lines, then by tokens where both sides changed the same lines.

A general line merge such as diff3 would report a conflict for edits on adjacent lines, which are routine here.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from sandbox.level.parsing.json_errors import STRING_PATTERN

MergeSide = Literal["mine", "theirs"]

_TOKEN = re.compile(STRING_PATTERN + r"|[\w.+-]+|\s+|.", re.DOTALL)
_MAX_TOKENS = 20_000  # per conflicting region; the diff is quadratic at worst


class MergeConflictError(Exception):
    """Both sides changed the same value. The arguments are the conflicting text: mine, then theirs."""


class _Hunk(NamedTuple):
    """One side's replacement of `base[start:end]` with `text`."""

    start: int
    end: int
    mine: bool
    text: str


def merge_texts(base: str, mine: str, theirs: str, prefer: MergeSide | None = None) -> str:
    """Merge two edits of `base`. A conflict goes to the `prefer` side, or else raises MergeConflictError."""
    if base in (mine, theirs) or mine == theirs:
        return theirs if base == mine else mine
    return _merge_sequences([text.splitlines(keepends=True) for text in (base, mine, theirs)], prefer, by_lines=True)


def _merge_sequences(versions: list[list[str]], prefer: MergeSide | None, *, by_lines: bool) -> str:
    base, parts, merged_to = versions[0], [], 0
    for group in _group_overlapping(sorted(_diff(base, versions[1], True) + _diff(base, versions[2], False)), by_lines):
        start, end = group[0].start, max(each.end for each in group)
        old = "".join(base[start:end])
        mine, theirs = (
            _apply_hunks(base, start, end, [each for each in group if each.mine == side]) for side in (True, False)
        )
        parts += ["".join(base[merged_to:start]), _resolve_region(old, mine, theirs, prefer, by_lines=by_lines)]
        merged_to = end
    return "".join(parts + base[merged_to:])


def _resolve_region(old: str, mine: str, theirs: str, prefer: MergeSide | None, *, by_lines: bool) -> str:
    """Merge one region that either side or both changed."""
    if old in (mine, theirs) or mine == theirs:
        return theirs if old == mine else mine
    if not old:  # both sides inserted here
        return theirs + mine
    tokens = [_TOKEN.findall(text) for text in (old, mine, theirs)]
    if by_lines and (joined := _merge_list_appends(old, mine, theirs)):
        return joined
    if by_lines and max(map(len, tokens)) <= _MAX_TOKENS:
        with suppress(MergeConflictError):
            return _merge_sequences(tokens, prefer, by_lines=False)
    if prefer is None:
        raise MergeConflictError(mine, theirs)
    return mine if prefer == "mine" else theirs


def _merge_list_appends(old: str, mine: str, theirs: str) -> str | None:
    """Merge two appends to the same list, each of which added a comma to its old last line. Otherwise return None."""
    prefix = f"{old.rstrip()},"
    if mine.startswith(prefix) and theirs.startswith(prefix):
        return theirs.rstrip() + mine[len(prefix) - 1 :]
    return None


def _diff(base: list[str], changed: list[str], mine: bool) -> list[_Hunk]:
    prefix = _common_prefix_length(base, changed)
    suffix = _common_prefix_length(base[prefix:][::-1], changed[prefix:][::-1])
    before, after = base[prefix : len(base) - suffix], changed[prefix : len(changed) - suffix]
    hunks = []
    matcher = SequenceMatcher(None, before, after, autojunk=len(before) > 2000)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "replace" and end - start == new_end - new_start:
            # One hunk per line, so that a change to the next line is not a conflict.
            hunks += [
                _Hunk(prefix + start + offset, prefix + start + offset + 1, mine, after[new_start + offset])
                for offset in range(end - start)
            ]
        elif tag != "equal":
            hunks.append(_Hunk(prefix + start, prefix + end, mine, "".join(after[new_start:new_end])))
    return hunks


def _common_prefix_length(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))


def _group_overlapping(hunks: list[_Hunk], by_lines: bool) -> list[list[_Hunk]]:
    """Group sorted hunks that overlap. Token hunks that merely touch are grouped too, being too close to trust."""
    groups: list[list[_Hunk]] = []
    group_end = -1
    for hunk in hunks:
        same_insertion_point = groups and hunk.start == hunk.end == groups[-1][-1].start
        if hunk.start < group_end or same_insertion_point or (hunk.start == group_end and not by_lines):
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
        group_end = max(group_end, hunk.end)
    return groups


def _apply_hunks(base: list[str], start: int, end: int, hunks: list[_Hunk]) -> str:
    parts = []
    for hunk in hunks:
        parts += [*base[start : hunk.start], hunk.text]
        start = hunk.end
    return "".join(parts + base[start:end])
