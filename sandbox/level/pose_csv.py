"""Reads and writes CSV files of hand poses that lead up to a throw."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np

from sandbox.level.files.errors import LevelError, Problem, format_value
from sandbox.level.files.paths import display_path
from sandbox.level.files.text_file import TextFile, read_text
from sandbox.util.types import FloatArray

MIN_SAMPLES = 3  # at different times

_REQUIRED_COLUMNS, _QUATERNION_COLUMNS = ("t", "x", "y", "z"), ("qx", "qy", "qz", "qw")
_DELIMITERS = (";", "\t", ",", "|", " ")
_UNITS = {
    "t": {
        "s": 1,
        "sec": 1,
        "secs": 1,
        "seconds": 1,
        "ms": 1e-3,
        "millis": 1e-3,
        "us": 1e-6,
        "μs": 1e-6,
        "µs": 1e-6,
        "ns": 1e-9,
    },
    "x": {"m": 1, "metres": 1, "meters": 1, "cm": 1e-2, "mm": 1e-3},
}
_COLUMN_ALIASES = {
    **dict.fromkeys(("t", "time", "timestamp", "seconds"), "t"),
    **{f"{before}{axis}": axis for before in ("", "p", "pos", "position") for axis in "xyz"},
    **{f"{before}{axis}": f"q{axis}" for before in ("q", "quat", "rot", "rotation", "orientation") for axis in "xyzw"},
}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet error such as #DIV/0!
_MAX_VALUE = 1e19  # a time in nanoseconds since 1970 fits


@dataclass(frozen=True, eq=False)
class PoseSamples:
    """Timed poses of a hand. The last sample is the moment of release."""

    times: FloatArray  # s
    positions: FloatArray  # m
    orientations: FloatArray | None = None  # quaternions

    def save(self, path: Path) -> None:
        names, columns = [*_REQUIRED_COLUMNS], [self.times - self.times[0], self.positions]
        if self.orientations is not None:
            names, columns = names + [*_QUATERNION_COLUMNS], [*columns, self.orientations]
        rows = (",".join(map(repr, row)) for row in np.column_stack(columns).tolist())
        TextFile(path, "\n".join([",".join(names), *rows, ""])).save()


def read_pose_samples(path: Path) -> PoseSamples:
    """Read a CSV file, detecting its delimiter, columns and units. Raises LevelError."""
    return _CsvReader(path).read()


class _Header(NamedTuple):
    """The layout of a CSV file, from its header row or, without one, from its number of columns."""

    start: int  # the index of the first data line
    delimiter: str
    width: int  # cells
    columns: dict[str, tuple[int, float]]  # each name's column index, and its factor to seconds or metres


class _CsvReader:
    def __init__(self, path: Path) -> None:
        self._source = display_path(path)
        lines = enumerate(re.split(r"\r\n|\r|\n", read_text(path).text), 1)
        self._lines = [(line_number, line) for line_number, line in lines if line.strip(' \t,;|"')]

    def read(self) -> PoseSamples:
        rows = list(self._read_rows(self._find_header()))
        for (_, before), (line, row) in pairwise(rows):
            if row[0] < before[0]:
                self._fail(line, f"time goes back, from {before[0]:.12g} to {row[0]:.12g} s; put the release last")
        if (count := len({row[0] for _, row in rows})) < MIN_SAMPLES:
            found = f"{count} sample{'s' * (count != 1)}{' at different times' * (len(rows) > count)}"
            self._fail(
                self._lines[-1][0],
                f"too few samples: there {'is' if count == 1 else 'are'} {found}, and a throw needs {MIN_SAMPLES}",
            )
        table = np.array([row for _, row in rows])
        orientations = table[:, 4:] if table.shape[1] > len(_REQUIRED_COLUMNS) else None
        for index in np.flatnonzero(np.linalg.norm(orientations, axis=1) < 1e-6) if orientations is not None else ():
            self._fail(
                rows[index][0], "qx, qy, qz and qw are all 0, which is no orientation; 0, 0, 0, 1 is no rotation"
            )
        return PoseSamples(
            table[:, 0],
            table[:, 1:4],
            None if orientations is None else orientations / np.linalg.norm(orientations, axis=1, keepdims=True),
        )

    def _find_header(self) -> _Header:
        best_match: tuple[int, list[str]] = (1, [])
        for index, (line, text) in enumerate(self._lines[:50]):
            for delimiter in _DELIMITERS:
                cells = _split_cells(text.lstrip("#"), delimiter)
                named = [(column, *found) for column, cell in enumerate(cells) if (found := _parse_column_name(cell))]
                names = [name for _, name, _ in named]
                if set(_REQUIRED_COLUMNS) <= set(names):
                    self._check_names(line, names)
                    return _Header(
                        index + 1, delimiter, len(cells), {name: (column, unit) for column, name, unit in named}
                    )
                if (
                    len(cells) in (4, 8)
                    and not best_match[1]
                    and not text.startswith("#")
                    and all(_parse_number(cell) is not None for cell in cells)
                ):
                    default_columns = enumerate((_REQUIRED_COLUMNS + _QUATERNION_COLUMNS)[: len(cells)])
                    return _Header(
                        index, delimiter, len(cells), {name: (column, 1) for column, name in default_columns}
                    )
                best_match = (line, names) if len(names) > max(len(best_match[1]), 1) else best_match
        missing = ", ".join(name for name in _REQUIRED_COLUMNS if name not in best_match[1])
        if best_match[1]:
            cause = f"there is no column {missing}"
        else:
            cause = "there is no row of column names" if self._lines else "the file is empty"
        return self._fail(best_match[0], f"{cause}; a throw needs the columns t, x, y and z")

    def _check_names(self, line: int, names: list[str]) -> None:
        for name in names:
            if names.count(name) > 1:
                self._fail(line, f"two columns both mean {name}; keep one")
        if (missing := [name for name in _QUATERNION_COLUMNS if name not in names]) and len(missing) < len(
            _QUATERNION_COLUMNS
        ):
            self._fail(line, f"an orientation needs qx, qy, qz and qw, but there is no {', '.join(missing)}")

    def _read_rows(self, header: _Header) -> Iterator[tuple[int, list[float]]]:
        start, delimiter, width, columns = header
        wanted = [name for name in _REQUIRED_COLUMNS + _QUATERNION_COLUMNS if name in columns]
        for line, text in self._lines[start:]:
            if _COMMENT.match(text):
                continue
            cells, row = _split_cells(text, delimiter), []
            if any(cell.strip() for cell in cells[width:]):
                advice = "with decimal commas, separate the cells with ;"
                self._fail(line, f"this row has {len(cells)} cells for {width} columns; {advice}")
            for name in wanted:
                column, unit = columns[name]
                cell = cells[column] if column < len(cells) else ""
                if (value := _parse_number(cell)) is None:
                    at = sum(len(each) + 1 for each in cells[:column]) + 1
                    self._fail(
                        line,
                        f"{name} should be a finite number, not {format_value(cell) if cell.strip() else 'empty'}",
                        at,
                    )
                row.append(value * unit)
            yield line, row

    def _fail(self, line: int, message: str, column: int = 1) -> NoReturn:
        raise LevelError(Problem(self._source, message, line, column))


def _split_cells(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return text.split()
    try:
        return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [text]


def _parse_column_name(cell: str) -> tuple[str, float] | None:
    """Parse a heading such as `T`, `Pos X (mm)` or `time_ms` into its standard name and its unit's factor."""
    words = re.findall(r"[^\W_]+", cell.lower())
    if name := _COLUMN_ALIASES.get("".join(words)):
        return name, 1
    name = _COLUMN_ALIASES.get("".join(words[:-1]), "")
    unit = _UNITS["t" if name == "t" else "x"].get(words[-1]) if name in _REQUIRED_COLUMNS else None
    return (name, unit) if unit else None


def _parse_number(cell: str) -> float | None:
    text = cell.strip().replace("−", "-").replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) and math.fabs(float(text)) < _MAX_VALUE else None
