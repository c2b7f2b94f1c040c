"""Keeps a window's unsaved work in a recovery copy, and brings back the work that an earlier run left."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sandbox.app.draft import EditBuffer
from sandbox.app.recovery import RecoveryFiles
from sandbox.app.tuning import ParamOverrides
from sandbox.level.problems import LevelError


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
