"""The list of points that `map` reads."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from sandbox.level.document import Document
from sandbox.level.fields import FARTHEST, Reader
from sandbox.level.problems import LevelError, raise_any, shown
from sandbox.state import Floats


def read_points(path: Path) -> Floats:
    document = Document.read(path)
    if not isinstance(document.data, list):
        raise LevelError(document.problem((), "points should be a list such as [[16, 2, 0], [-8, 1, 3]]"))
    reader = Reader(document)
    for index, point in enumerate(document.data):
        if not (isinstance(point, list) and len(point) == 3 and all(map(_is_coordinate, point))):
            reader.report((index,), f"a point should be three numbers, [x, y, z], not {shown(point)}")
    raise_any(reader.problems)
    return np.array(document.data, np.float64).reshape(-1, 3)


def _is_coordinate(value: Any) -> bool:
    try:
        return not isinstance(value, bool) and abs(float(value)) <= FARTHEST
    except (TypeError, ValueError):
        return False
