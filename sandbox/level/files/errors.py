"""Mistakes in files, each with its place."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import islice

_MIN_SIMILARITY = 0.7  # the least similarity, from 0 to 1, of a word that is suggested


@dataclass(frozen=True)
class Problem:
    source: str  # a path, or where else the value came from, such as "--set"
    message: str
    line: int = 0  # from 1; 0 when the source is not a file
    column: int = 1

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}:{self.column}" if self.line else self.source

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"

    def as_warning(self) -> Problem:
        """With a message that says that it is only a warning."""
        return replace(self, message=f"warning: {self.message}")


class LevelError(Exception):
    """A level, parameter, shader or replay is at fault. Each line of the message is one problem."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = tuple(sorted(dict.fromkeys(problems), key=lambda each: (each.source, each.line, each.column)))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class BendboxWarning(UserWarning):
    """Its text is a whole line for the user, with its place."""


class ReplayWarning(BendboxWarning):
    """A run has parted from the hashes in its replay. It went on all the same."""


class PlaceholderWarning(BendboxWarning):
    """An image or a model could not be read. The picture was made all the same, with a placeholder."""


def raise_if_any(problems: list[Problem]) -> None:
    if problems:
        raise LevelError(*problems)


def format_value(value: object) -> str:
    """A value as its author wrote it, cut short for a message."""
    parts = json.JSONEncoder(ensure_ascii=False, default=str, skipkeys=True).iterencode(value)
    text = "".join(islice(parts, 61)).encode(errors="backslashreplace").decode()
    return text if len(text) <= 60 else text[:57] + "..."


def suggest(word: object, known: Iterable[str], present: Collection[str] = ()) -> str:
    """The end of a message about an unknown word: a near one, or else the choices. None of `present` is near."""
    choices = list(known)
    if (meant := closest_match(word, (name for name in choices if name not in present))) is not None:
        return f"; did you mean {format_value(meant)}?"
    return f"; the choices are {', '.join(choices)}" if 0 < len(choices) <= 20 else ""


def closest_match(word: object, known: Iterable[str]) -> str | None:
    """The name that `word` is most likely a misspelling of, if it is near any."""
    text = str(word)[:100].strip().lower()
    scores = {name: _dotted_similarity(text, name.lower()) for name in known if name != word}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] >= _MIN_SIMILARITY else None


def _dotted_similarity(typed: str, name: str) -> float:
    """That of the least similar dotted part, so that a shared prefix or file extension counts for nothing."""
    same_letters = re.sub(r"[\W_]", "", typed) == re.sub(r"[\W_]", "", name) != ""  # as in player_run_speed
    if same_letters or name.endswith("." + typed) or name.startswith(typed + "."):
        return 1.0
    typed_parts, parts = typed.split("."), name.split(".")
    if len(typed_parts) == len(parts):
        return min(map(_similarity, typed_parts, parts))
    return _similarity(typed, parts[-1]) if len(typed_parts) == 1 else 0.0


def _similarity(typed: str, name: str) -> float:
    """From 0 to 1. Some slips score low in a short word, and count as near all the same."""
    if typed == name:
        return 1.0
    pairs = zip(typed, name, strict=True) if len(typed) == len(name) else ()
    wrong = [(one, other) for one, other in pairs if one != other]
    one_letter, swapped = len(wrong) == 1 and len(name) > 2, len(wrong) == 2 and wrong[0] == wrong[1][::-1]
    slip = one_letter or swapped or (len(typed) > 2 and typed in name.split("_"))
    matcher = difflib.SequenceMatcher(None, typed, name)
    ratio = (
        matcher.ratio()
        if matcher.real_quick_ratio() >= _MIN_SIMILARITY and matcher.quick_ratio() >= _MIN_SIMILARITY
        else 0.0
    )
    return max(ratio, _MIN_SIMILARITY * slip)
