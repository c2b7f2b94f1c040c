"""Routes in files."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from sandbox.level.document import Document
from sandbox.level.folders import kind_of
from sandbox.level.paths import display_path
from sandbox.level.problems import LevelError, Problem
from sandbox.level.replay import Replay, load_replay


def route_path(level: Path, folder: Path) -> Path:
    return folder / f"{level.stem}.json"


def saved_routes(level: Path, folder: Path | None = None) -> dict[str, Replay]:
    """By their paths: the one in `folder`, then the one in `replays/` beside the level."""
    found = {}
    for path in (route_path(level, each) for each in (folder, level.parent / "replays") if each):
        with suppress(LevelError):  # a search takes its place
            if path.is_file():
                found[display_path(path)] = load_replay(path)
    return found


def save_route(route: Replay, path: Path) -> None:
    """Raises LevelError. Only a replay is ever overwritten; a file that cannot be read is moved aside."""
    try:
        if path.is_file() and kind_of(path) != "replay":
            if _is_json(path):
                raise LevelError(Problem(display_path(path), "this is not a replay, so no route is saved over it", 1))
            path.replace(path.with_name(f"{path.name}.broken"))
        route.save(path)
    except OSError as error:
        raise LevelError(Problem(display_path(path), f"cannot write here: {error.strerror or error}")) from None


def _is_json(path: Path) -> bool:
    try:
        Document.read(path)
    except LevelError:
        return False
    return True
