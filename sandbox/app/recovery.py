"""Recovery copies: unsaved work on disk, apart from the level, so that it outlives a crash.

Each window writes a copy of its own, and holds a lock on it for as long as it runs. A copy with no lock is an orphan,
which the next window on that level may claim.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import uuid
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sandbox.level.atomic_write import save_bytes
from sandbox.level.paths import is_installed

if TYPE_CHECKING:
    from filelock import BaseFileLock

# The level's name, the digests of its paths (the real one first), and what tells one window's copy from another's.
_FILE_NAME = re.compile(r".*-((?:[0-9a-f]{12})+)(?:\.[0-9a-f]{8})?\.json", re.DOTALL)
_DIGEST_LENGTH = 12


class RecoveryFiles:
    """The recovery copies of one level, as one window sees them. It removes only those that it has claimed."""

    def __init__(self, level: Path) -> None:
        self._level, self._folder = level.absolute(), Path(click.get_app_dir("bendbox"), "unsaved")
        # A link may become a plain file, or the other way round, so a level is known by each of its paths.
        paths = level.resolve(), level.parent.resolve() / level.name, Path(os.path.normpath(self._level))
        self._digests = [
            hashlib.sha256(os.fsencode(each)).hexdigest()[:_DIGEST_LENGTH] for each in dict.fromkeys(paths)
        ]
        token = uuid.uuid4().hex[:8]
        self._locations = [self._folder / f"{level.stem[:40]}-{''.join(self._digests)}.{token}.json"]
        if not is_installed(level):  # a second place, which may be on another disk
            self._locations.append(self._level.with_name(f".{level.name}.{token}.unsaved"))
        self._claimed: dict[Path, BaseFileLock] = {}
        self._last_written: dict[str, Any] | None = None

    def orphans(self) -> list[Path]:
        """The copies that no running window holds, newest first."""
        beside = re.compile(rf"\.{re.escape(self._level.name)}(\.[0-9a-f]{{8}})?\.unsaved")
        found = [each for each in _files_in(self._folder) if self._belongs_to_level(each.name)]
        found += [each for each in _files_in(self._level.parent) if beside.fullmatch(each.name)]
        times = {}
        for path in found:
            if path not in self._claimed and self.claim(path):
                with suppress(OSError):
                    times[path] = path.stat().st_mtime_ns
                self.release(path)
        return sorted(times, key=lambda path: -times[path])

    def claim(self, path: Path) -> bool:
        """Take a copy as this window's. Returns False if another window has it."""
        from filelock import FileLock, Timeout

        lock = self._claimed.get(path) or FileLock(f"{path}.lock", blocking=False)
        try:
            if not lock.is_locked:
                lock.acquire()
        except Timeout:
            return False
        except OSError:
            pass  # a folder that takes no lock file must not keep the work in it from coming back
        self._claimed[path] = lock
        return True

    def release(self, *paths: Path) -> None:
        """Leave these copies, or all that are claimed, on disk for another window."""
        for path in paths or list(self._claimed):
            lock = self._claimed.pop(path)
            lock.release()
            if not os.path.lexists(path):
                with suppress(OSError):
                    Path(lock.lock_file).unlink()

    def write(self, work: dict[str, Any]) -> bool:
        """This copy takes the place of any that was claimed before. Returns False if it can be written nowhere."""
        if work == self._last_written and any(each in self._claimed and each.exists() for each in self._locations):
            return True
        for path in self._locations:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                self.claim(path)
                save_bytes(path, json.dumps({"level": str(self._level), **work}).encode())
                self._last_written = work
                self._remove([each for each in self._claimed if each != path])
                return True
        return False

    def remove(self) -> None:
        self._remove(list(self._claimed))

    def _remove(self, paths: list[Path]) -> None:
        for path in paths:
            with suppress(OSError):
                path.unlink()
            self.release(path)

    def _belongs_to_level(self, name: str) -> bool:
        """Not if the two only share a link, which has since been pointed at another level."""
        match = _FILE_NAME.fullmatch(name)
        theirs = re.findall(f".{{{_DIGEST_LENGTH}}}", match[1]) if match else [""]
        return self._digests[0] in theirs or theirs[0] in self._digests


def _files_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.iterdir())
    return []
