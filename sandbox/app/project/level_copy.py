"""Copies a level out of the installed package, where an upgrade would overwrite it."""

from __future__ import annotations

import os
from itertools import count
from pathlib import Path

from sandbox.app.project.param_overrides import ParamOverrides
from sandbox.level.assets.cache import AssetCache
from sandbox.level.files.atomic_write import save_new_files
from sandbox.level.params.sources import with_parameter


def unused_copy_path(level: Path) -> Path:
    """Return an unused path for the copy, in the current folder."""
    names = (f"{level.stem}{f'-{number}' * (number > 1)}{level.suffix}" for number in count(1))
    return next(Path(name) for name in names if not os.path.lexists(name))


def save_copy(overrides: ParamOverrides, path: Path) -> None:
    """Write the level as it is being played, with its images and models. Overwrites nothing. Raises OSError.

    Parameters go into the level itself, since a params.json in that folder would affect other levels too.
    """
    files, level, document = overrides.files, overrides.level(), overrides.edits.document
    shared = {
        name: value
        for name, value in files.shared_params.values.items()
        if name not in files.level_params.values and value != files.param_specs[name].default
    }
    for name, value in (shared | overrides.tuned).items():
        document = with_parameter(document, ("params",), name, value)
    cache = AssetCache()
    cache.load(level)
    assets = {
        path.parent / each.relative_to(level.folder): each for each in cache.paths if each.is_relative_to(level.folder)
    }
    contents = {new: old.read_bytes() for new, old in assets.items() if old.is_file() and not os.path.lexists(new)}
    save_new_files(contents | {path: document.file.text.encode()})
