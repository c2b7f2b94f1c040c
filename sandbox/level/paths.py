"""Where the bundled files are, and which file a level's name means."""

from __future__ import annotations

import os
from pathlib import Path

from sandbox.level.problems import LevelError, Problem, suggest

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the data inside the package; a checkout has it alongside.
_DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent

LEVELS = _DATA / "levels"
SHADERS = _DATA / "shaders"
DEFAULT_LEVEL = "meadow"
PARAMS_NAME = "params.json"

PathLike = str | os.PathLike[str]


def levels_in(folder: Path) -> list[Path]:
    """The JSON files of a folder that can be levels, by name."""
    return [
        path
        for path in sorted(folder.glob("*.json"))
        if path.name != PARAMS_NAME and not path.name.endswith(".schema.json") and path.is_file()
    ]


def find_level(name: PathLike) -> Path:
    """The file meant by a path or by a bundled level's name."""
    path = Path(name)
    if os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, never raises on an odd name
        return path
    bundled = {each.stem: each for each in levels_in(LEVELS)}
    if str(name) in bundled:
        return bundled[str(name)]
    raise LevelError(Problem(str(name), "no such file or bundled level" + suggest(path.stem, bundled)))


def display_path(path: Path) -> str:
    """A path as short as it can be while still opening from the current folder."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)
