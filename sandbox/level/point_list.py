"""Reads the JSON list of 3D points that `bendbox map` takes."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from sandbox.level.files.errors import LevelError, format_value, raise_if_any
from sandbox.level.parsing.fields import MAX_COORDINATE
from sandbox.level.parsing.json_document import JsonDocument
from sandbox.level.parsing.validation import DocumentReader
from sandbox.util.types import FloatArray


def read_points(path: Path) -> FloatArray:
    document = JsonDocument.read(path)
    if not isinstance(document.data, list):
        raise LevelError(document.problem((), "points should be a list such as [[16, 2, 0], [-8, 1, 3]]"))
    reader = DocumentReader(document)
    for index, point in enumerate(document.data):
        if not (isinstance(point, list) and len(point) == 3 and all(map(_is_coordinate, point))):
            reader.report((index,), f"a point should be three numbers, [x, y, z], not {format_value(point)}")
    raise_if_any(reader.problems)
    return np.array(document.data, np.float64).reshape(-1, 3)


def _is_coordinate(value: Any) -> bool:
    try:
        return not isinstance(value, bool) and abs(float(value)) <= MAX_COORDINATE
    except (TypeError, ValueError):
        return False
