"""The text of a converted level, laid out as a person would write it."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

import shapely

from sandbox.level.shapes import polygons

_STAMPS_TO_A_LINE = 8


def level_text(level: dict[str, Any]) -> str:
    return _laid_out(_rounded(level), "", "") + "\n"


def path_from(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path.absolute(), folder.absolute())).as_posix()
    except ValueError:  # on another drive
        return path.absolute().as_posix()


def shape_keys(shape: Any) -> list[dict[str, Any]]:
    """`at`, and `size` or `points`, for each part of a shape. One with a hole is cut through it."""
    found = []
    for part in polygons(shapely.make_valid(shapely.set_precision(shapely.make_valid(shape), 1e-3))):
        left, bottom, right, top = part.bounds
        if part.interiors:
            cut = part.interiors[0].centroid.x
            halves = shapely.box([left, cut], bottom, [cut, right], top)
            found += [keys for half in shapely.intersection(part, halves) for keys in shape_keys(half)]
        elif part.area > 1e-4:
            at, corners = ((left + right) / 2, (bottom + top) / 2), part.simplify(1e-4).exterior.coords[:-1]
            boxy = abs(part.area - part.envelope.area) < 1e-6
            found.append(
                {"at": at}
                | (
                    {"size": (right - left, top - bottom)}
                    if boxy
                    else {"points": [(x - at[0], y - at[1]) for x, y in corners]}
                )
            )
    return found


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each) for each in value]
    if isinstance(value, float):
        return int(value) if (value := round(float(value), 5)).is_integer() else value
    return value


def _laid_out(value: Any, key: str, indent: str) -> str:
    """An object, a piece or a row of tiles has a line to itself."""
    inner = indent + "  "
    if isinstance(value, dict) and (not indent or key in ("tiles", "art", "params")) and value:
        lines = [f"{json.dumps(name)}: {_laid_out(each, name, inner)}" for name, each in value.items()]
    elif key == "stamps" and value:
        lines = [
            json.dumps(value[first : first + _STAMPS_TO_A_LINE])[1:-1]
            for first in range(0, len(value), _STAMPS_TO_A_LINE)
        ]
    elif isinstance(value, list) and value and key in ("objects", "tiles", "art", "pieces", "rows", "notes"):
        lines = [_laid_out(each, key, inner) for each in value]
    else:
        return json.dumps(value)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"
