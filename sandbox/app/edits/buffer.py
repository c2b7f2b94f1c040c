"""Unsaved changes to a level. They are edits of its text, so saving leaves every other character alone."""

from __future__ import annotations

import textwrap
import zlib
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.app.edits.merge import merge_levels
from sandbox.level.files.atomic_write import next_backup_path
from sandbox.level.files.errors import LevelError, raise_if_any
from sandbox.level.files.text_file import read_text
from sandbox.level.level_data import LevelData, read_level_data
from sandbox.level.loading import Level, LevelFiles
from sandbox.level.params.sources import zone_problems
from sandbox.level.parsing.json_document import JsonDocument, JsonPath
from sandbox.level.parsing.json_edit import with_value, without_key
from sandbox.level.parsing.text_merge import MergeConflictError, MergeSide

JsonChanges = Mapping[JsonPath, Any]  # None takes a key out


class _UndoStep(NamedTuple):
    """Whole texts, so that it can be merged into one that has since been changed on disk."""

    before: bytes
    after: bytes
    merge_key: Hashable


class EditBuffer:
    def __init__(self, files: LevelFiles) -> None:
        self._files, self.base = files, files.build_level().document  # the version on disk that it was made from
        self.document, self.layout = self.base, files.build_level().layout
        self.preview: LevelData | None = None  # shown in its place, in mid-drag
        self.conflict = ""  # with the file as it now is, in words
        self.undo_stack: list[_UndoStep] = []
        self.redo_stack: list[_UndoStep] = []

    @property
    def unsaved(self) -> bool:
        return self.document is not self.base

    def apply_to(self, level: Level) -> Level:
        return replace(level, layout=self.preview or self.layout, document=self.document)

    def commit(self, document: JsonDocument, gesture: Hashable = None) -> None:
        """Raises LevelError, and then changes nothing. Edits in a row that name one gesture are one step."""
        before, self.preview = self.document.file.text, None
        if document.file.text == before:
            return
        self._set_document(document)
        goes_on = gesture is not None and self.undo_stack and self.undo_stack[-1].merge_key == gesture
        self.undo_stack.append(
            _UndoStep(
                self.undo_stack.pop().before if goes_on else _compress(before), _compress(document.file.text), gesture
            )
        )
        self.redo_stack = []

    def set_merge_key(self, gesture: Hashable) -> None:
        """The last step was the start of this."""
        self.undo_stack[-1] = self.undo_stack[-1]._replace(merge_key=gesture)

    def set_values(self, values: JsonChanges) -> None:
        """As `commit`. A slider's drag makes one step."""
        document = self.document
        for place, value in values.items():
            document = without_key(document, place) if value is None else with_value(document, place, value)
        self.commit(document, None if None in values.values() else tuple(values))

    def step_history(self, *, back: bool) -> str:
        """Undo or redo. Returns why not, if it cannot be done."""
        source, sink = (self.undo_stack, self.redo_stack) if back else (self.redo_stack, self.undo_stack)
        if not source:
            return f"There is nothing to {'undo' if back else 'redo'}."
        step = source.pop()._replace(merge_key=None)
        start, end = map(_decompress, (step.after, step.before) if back else (step.before, step.after))
        before = self.document.file.text
        with suppress(
            MergeConflictError, LevelError
        ):  # a stroke's other tiles do not depend on one that the file has taken
            self._set_document(self._merge(start, end, before, prefer_tiles="theirs"))
        if self.document.file.text == before != end:
            return "That step is passed over, since the file has been changed in the same place."
        sink.append(step)
        return ""

    def restore(self, base: str, text: str) -> list[str]:
        """What an earlier run left unsaved. Raises LevelError."""
        self.base = self.document = self._parse(base)
        self.commit(self._parse(text))
        return self.rebase()

    def rebase(self, prefer: MergeSide | None = None) -> list[str]:
        """Onto the file as it now is. Returns notes for the user."""
        disk, self.preview = self._files.build_level(), None
        if disk.document is self.base:
            return []
        texts, was_unsaved = (self.base.file.text, self.document.file.text, disk.document.file.text), self.unsaved
        before, self.base, self.conflict = self.base, disk.document, ""
        try:
            self._set_document(self._merge(*texts, prefer) if was_unsaved else self.base)
        except (MergeConflictError, LevelError) as error:
            if prefer is None:
                self.base, self.conflict = before, _describe_conflict(error, texts[2])
                return []
            self._set_document(self._parse(texts[1]) if prefer == "mine" else self.base)
        return [f"{self._files.path.name} has changed, and your unsaved edits are merged with it."] * (
            self.unsaved and not prefer and texts[0] != texts[2]
        )

    def resolve_conflict(self, prefer: MergeSide) -> Path:
        """End a conflict, and return where the other version is kept. Raises OSError, and then nothing is chosen."""
        loser, kept = (
            self._files.build_level().document if prefer == "mine" else self.document,
            next_backup_path(self._files.path),
        )
        replace(loser.file, path=kept).save()
        self.rebase(prefer)
        return kept

    def save(self) -> list[str]:
        """Raises LevelError or OSError, and then keeps the changes."""
        if not self.unsaved:
            return []
        files = self._files
        files.read()
        notes = self.rebase()
        if self.conflict:
            raise OSError("the file has changed in the same place; choose a version first")
        if files.path.exists() and self.base.file != read_text(files.path):  # it is broken: leave it to be mended
            raise_if_any(files.problems)
            raise OSError("the file is being changed; save again")
        self.document.file.save()
        files.read()
        return [*notes, f"Saved {files.path.name}.", *self.rebase()]

    def _merge(
        self, base: str, edited: str, other: str, prefer: MergeSide | None = None, prefer_tiles: MergeSide | None = None
    ) -> JsonDocument:
        """Raises ConflictError or LevelError."""
        if base == other:
            return self._parse(edited)
        return merge_levels(self._parse(base), self._parse(edited), self._parse(other), prefer, prefer_tiles)

    def _parse(self, text: str) -> JsonDocument:
        return self._files.build_level().document.with_text(text)

    def _set_document(self, document: JsonDocument) -> None:
        disk = self._files.build_level()
        if document.file.text == self.base.file.text and self.base is disk.document:
            self.document, self.layout = disk.document, disk.layout
            return
        if document.file.converted or not self._files.has_level:
            cause = (
                "this is another editor's map; `bendbox import` makes a level of it"
                if document.file.converted
                else "mend the file first"
            )
            raise LevelError(document.problem((), cause))
        layout = read_level_data(document, self._files.object_cache)
        raise_if_any(zone_problems(self._files.param_specs, document) if layout.zones else [])
        self.document, self.layout = document, layout


def _describe_conflict(error: Exception, on_disk: str) -> str:
    if isinstance(error, LevelError):
        return f"Together they would be at fault: {error.problems[0].message}"
    mine, theirs = (textwrap.shorten(text, 240) or "(deleted)" for text in error.args)
    start = on_disk.find(error.args[1]) if error.args[1] else -1
    line = f", on line {len(on_disk[: start + 1].splitlines())}" if start >= 0 else ""
    return f"Yours:\n{mine}\n\nThe file's{line}:\n{theirs}"


def _compress(text: str) -> bytes:
    return zlib.compress(text.encode(errors="surrogatepass"), 1)


def _decompress(packed: bytes) -> str:
    return zlib.decompress(packed).decode(errors="surrogatepass")
