"""Mistakes in files, each with its place."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice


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


def raise_any(problems: list[Problem]) -> None:
    if problems:
        raise LevelError(*problems)


def shown(value: object) -> str:
    """A value as its author wrote it, cut short for a message."""
    parts = json.JSONEncoder(ensure_ascii=False, default=str, skipkeys=True).iterencode(value)
    text = "".join(islice(parts, 61)).encode(errors="backslashreplace").decode()
    return text if len(text) <= 60 else text[:57] + "..."


def suggest(word: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else the choices."""
    choices = list(known)
    text = str(word)[:100]
    nearest = [name for name in choices if name.endswith("." + text)]
    nearest = nearest or difflib.get_close_matches(text, choices, n=1)
    if nearest:
        return f"; did you mean {shown(nearest[0])}?"
    return f"; the choices are {', '.join(choices)}" if 0 < len(choices) <= 20 else ""
