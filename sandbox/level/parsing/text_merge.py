"""Joins two sets of changes to one text: by lines, and where both change the same lines, by values."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from sandbox.level.parsing.json_errors import STRING_PATTERN

MergeSide = Literal["mine", "theirs"]

_TOKEN = re.compile(STRING_PATTERN + r"|[\w.+-]+|\s+|.", re.DOTALL)
_MAX_TOKENS = 20_000  # in lines that both change; the comparison is quadratic at worst


class MergeConflictError(Exception):
    """Both changed the same value. Its arguments are the lines that have it: mine, then theirs."""


class _Hunk(NamedTuple):
    start: int
    end: int
    mine: bool
    text: str


def merge_texts(base: str, mine: str, theirs: str, prefer: MergeSide | None = None) -> str:
    """Raises ConflictError, unless a side is preferred."""
    if base in (mine, theirs) or mine == theirs:
        return theirs if base == mine else mine
    return _merge_sequences([text.splitlines(keepends=True) for text in (base, mine, theirs)], prefer, by_lines=True)


def _merge_sequences(versions: list[list[str]], prefer: MergeSide | None, *, by_lines: bool) -> str:
    base, parts, done = versions[0], [], 0
    for cluster in _group_overlapping(
        sorted(_diff(base, versions[1], True) + _diff(base, versions[2], False)), by_lines
    ):
        start, end = cluster[0].start, max(each.end for each in cluster)
        old = "".join(base[start:end])
        mine, theirs = (
            _apply_hunks(base, start, end, [each for each in cluster if each.mine == side]) for side in (True, False)
        )
        parts += ["".join(base[done:start]), _resolve_region(old, mine, theirs, prefer, by_lines=by_lines)]
        done = end
    return "".join(parts + base[done:])


def _resolve_region(old: str, mine: str, theirs: str, prefer: MergeSide | None, *, by_lines: bool) -> str:
    if old in (mine, theirs) or mine == theirs:
        return theirs if old == mine else mine
    if not old:  # both added something here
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
    """To the end of one list, which gave its last line a comma."""
    start = f"{old.rstrip()},"
    if mine.startswith(start) and theirs.startswith(start):
        return theirs.rstrip() + mine[len(start) - 1 :]
    return None


def _diff(base: list[str], changed: list[str], mine: bool) -> list[_Hunk]:
    first = _common_prefix_length(base, changed)
    last = _common_prefix_length(base[first:][::-1], changed[first:][::-1])
    before, after = base[first : len(base) - last], changed[first : len(changed) - last]
    hunks = []
    for tag, start, end, low, high in SequenceMatcher(None, before, after, autojunk=len(before) > 2000).get_opcodes():
        if tag == "replace" and end - start == high - low:  # line for line, so that a neighbour's change is no conflict
            hunks += [
                _Hunk(first + start + step, first + start + step + 1, mine, after[low + step])
                for step in range(end - start)
            ]
        elif tag != "equal":
            hunks.append(_Hunk(first + start, first + end, mine, "".join(after[low:high])))
    return hunks


def _common_prefix_length(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))


def _group_overlapping(hunks: list[_Hunk], by_lines: bool) -> list[list[_Hunk]]:
    """Those that overlap. Within a line, those that only touch are too close to be sure of."""
    clusters: list[list[_Hunk]] = []
    reach = -1
    for hunk in hunks:
        same_gap = clusters and hunk.start == hunk.end == clusters[-1][-1].start
        if hunk.start < reach or same_gap or (hunk.start == reach and not by_lines):
            clusters[-1].append(hunk)
        else:
            clusters.append([hunk])
        reach = max(reach, hunk.end)
    return clusters


def _apply_hunks(base: list[str], start: int, end: int, hunks: list[_Hunk]) -> str:
    parts = []
    for hunk in hunks:
        parts += [*base[start : hunk.start], hunk.text]
        start = hunk.end
    return "".join(parts + base[start:end])
