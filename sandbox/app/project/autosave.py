"""Recovery copies: unsaved work on disk, apart from the level, so that it outlives a crash.

Each window writes a copy of its own, and holds a lock on it for as long as it runs. A copy with no lock is an orphan,
which the next window on that level may claim.

Keeps a window's unsaved work in a recovery copy, and brings back the work that an earlier run left.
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
from pydantic import BaseModel

from sandbox.app.edits.buffer import EditBuffer
from sandbox.app.project.param_overrides import ParamOverrides
from sandbox.level.files.atomic_write import save_bytes
from sandbox.level.files.errors import LevelError
from sandbox.level.files.paths import is_installed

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


class _RecoveryData(BaseModel, defer_build=True):
    tuned: dict[str, Any] = {}
    base: str = ""  # the level's text when the edits began
    text: str | None = None  # the edited text


class Autosave:
    """Recovered work stays on disk until it is saved or discarded, even if it is undone or cannot be applied."""

    def __init__(self, tuning: ParamOverrides) -> None:
        self._overrides, self._files = tuning, RecoveryFiles(tuning.files.path)
        self._seeking_orphan = True  # for an orphan that can be restored
        self._recovered = False  # work has come back, and has been neither saved nor discarded
        self._unapplied: dict[str, Any] = {}  # recovered values that no parameter takes just now
        self._reported: set[str] = set()
        self._first: RecoveryFiles | None = None  # of the level that the window opened with, if it has moved on

    @property
    def has_unsaved_work(self) -> bool:
        """Whether quitting should ask first."""
        return bool(self._overrides.unsaved or self._recovered or self._unapplied)

    def recover(self) -> list[str]:
        """Call at the start and after each reload, since a mended file may let work come back. Returns new notes."""
        notes = self._restore_newest() if self._seeking_orphan and not self._overrides.edits.unsaved else []
        self._apply_recovered_values()
        if self._unapplied:
            notes.append(f"Recovered values that fit no parameter are kept for later: {', '.join(self._unapplied)}.")
        notes = [note for note in notes if note not in self._reported]
        self._reported.update(notes)
        return notes

    def write(self) -> bool:
        """Bring the copy up to date. Returns False if there is unsaved work that a crash would lose."""
        draft, tuned = self._overrides.edits, self._unapplied | self._overrides.tuned
        work: dict[str, Any] = {"tuned": tuned} if tuned else {}
        if draft.unsaved:
            work |= {"base": draft.base.file.text, "text": draft.document.file.text}
        if self._recovered and not self._overrides.unsaved:  # one Ctrl+Z must not cost a whole day's work
            return True
        if self._first:  # the same command that was crashed out of must bring the tuned values back
            self._first.write({"tuned": tuned}) if tuned else self._first.remove()
        if not work:
            self._files.remove()
        return not work or self._files.write(work)

    def mark_saved(self) -> None:
        """All that was recovered is now in the user's own files."""
        self._recovered = False
        self.write()

    def discard(self) -> None:
        self._overrides.tuned, self._overrides.edits = {}, EditBuffer(self._overrides.files)
        self._unapplied = {}
        self.mark_saved()

    def transfer_to(self, successor: Autosave) -> None:
        """The tuned values have gone along to another level. Their old copy goes only once the new one is written."""
        successor._unapplied |= self._unapplied
        successor._recovered |= self._recovered and bool(self._overrides.tuned)
        if self._recovered and not self._overrides.tuned:  # its copy holds work that was undone, and stays as it is
            self._files.release()
            successor._first = self._first
        else:
            successor._first = self._first or self._files
        if successor.write() and successor._first is not self._files:
            self._files.remove()

    def close(self) -> None:
        """Leave any copy for the next window on this level."""
        for files in filter(None, (self._files, self._first)):
            files.release()

    def _restore_newest(self) -> list[str]:
        orphans, notes = self._files.orphans(), list[str]()
        if orphans and not self._overrides.files.has_level:
            return ["Unsaved work: it is kept, and will come back once the level is fixed."]
        for index, path in enumerate(orphans):
            if not self._files.claim(path):
                continue
            try:
                notes += self._restore(path)
            except (OSError, LevelError, ValueError) as error:
                self._files.release(path)
                notes.append(f"Some unsaved work cannot be restored: {_describe_error(error)}. It is kept in {path}")
                continue
            self._seeking_orphan = False
            more = ["More unsaved work, from another window, will come back when this level is next opened."]
            return notes + more * bool(orphans[index + 1 :])
        self._seeking_orphan = bool(notes)
        return notes

    def _restore(self, path: Path) -> list[str]:
        tuning, work = self._overrides, _RecoveryData.model_validate(json.loads(path.read_bytes()))
        notes = []
        if work.text is not None:
            draft = EditBuffer(tuning.files)
            notes = draft.restore(work.base, work.text)
            tuning.edits = draft
        self._unapplied |= work.tuned
        self._apply_recovered_values()
        self._recovered = bool(tuning.unsaved)
        return ["Unsaved work: it is back from the last run. Ctrl+S saves it.", *notes] if self._recovered else []

    def _apply_recovered_values(self) -> None:
        tuning = self._overrides
        for name in [name for name in self._unapplied if name in tuning.files.param_specs]:
            try:
                value = tuning.files.param_specs[name].parse(self._unapplied[name])
            except ValueError:
                continue
            del self._unapplied[name]
            if name not in tuning.tuned and value != tuning.files.build_level().params[name]:
                tuning.tuned[name] = value


def _describe_error(error: Exception) -> str:
    if isinstance(error, LevelError):
        return error.problems[0].message
    return str(error.strerror) if isinstance(error, OSError) else "its copy is damaged"
