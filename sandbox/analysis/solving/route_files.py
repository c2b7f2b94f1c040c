"""Loads and saves routes as replay files."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from sandbox.level.discovery import classify_file
from sandbox.level.files.atomic_write import reporting_write_errors, save_with_backup
from sandbox.level.files.errors import LevelError, Problem
from sandbox.level.files.paths import display_path
from sandbox.level.files.text_file import read_text
from sandbox.level.parsing.json_document import JsonDocument
from sandbox.level.replay import Replay, load_replay


def route_path(level: Path, folder: Path) -> Path:
    return folder / f"{level.stem}.json"


def load_saved_routes(level: Path, folder: Path | None = None) -> dict[str, Replay]:
    """Return a level's saved routes by path: the one in `folder`, then the one in `replays/` beside the level."""
    found = {}
    for path in (route_path(level, each) for each in (folder, level.parent / "replays") if each):
        with suppress(LevelError):  # an invalid file is skipped, and the level is searched instead
            if path.is_file():
                found[display_path(path)] = load_replay(path)
    return found


def save_route(route: Replay, path: Path) -> str:
    """Save a route, and return a note on what became of any file that was there.

    Raises LevelError if that file is not a replay, or if the route cannot be written.
    """
    note = f"{display_path(path)}: it no longer wins, so a new route takes its place" * path.is_file()
    with reporting_write_errors(display_path(path)):
        if note and classify_file(path) != "replay" and _is_json(path):
            raise LevelError(Problem(display_path(path), "this is not a replay, so no route is saved over it", 1))
        if note and not _is_generated_route(path):
            note += f"; the old file is now {save_with_backup(path, route.to_json().encode()).name}"
        else:
            route.save(path)
    return note


def _is_generated_route(path: Path) -> bool:
    """Return whether a replay has only what the solver writes, and so can be overwritten without a backup."""
    try:
        replay = load_replay(path)
        return Replay(replay.inputs, (), replay.ticks).to_json() == read_text(path).text
    except LevelError:
        return False


def _is_json(path: Path) -> bool:
    try:
        JsonDocument.read(path)
    except LevelError:
        return False
    return True
