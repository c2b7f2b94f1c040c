"""Unsaved changes to a level. They are edits of its text, so saving leaves every other character alone."""

from __future__ import annotations

import textwrap
import zlib
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.app.editor.merging import merged_levels
from sandbox.level.atomic_write import backup_name
from sandbox.level.document import Document, Place
from sandbox.level.layers import zone_problems
from sandbox.level.layout import Layout, read_layout
from sandbox.level.loading import Level, LevelFiles
from sandbox.level.merging import ConflictError, Side
from sandbox.level.problems import LevelError, raise_any
from sandbox.level.text import read_text
from sandbox.level.writer import with_value, without_key

Values = Mapping[Place, Any]  # None takes a key out


class _Step(NamedTuple):
    """Whole texts, so that it can be merged into one that has since been changed on disk."""

    before: bytes
    after: bytes
    gesture: Hashable


class Draft:
    def __init__(self, files: LevelFiles) -> None:
        self._files, self.base = files, files.level().document  # the version on disk that it was made from
        self.document, self.layout = self.base, files.level().layout
        self.preview: Layout | None = None  # shown in its place, in mid-drag
        self.conflict = ""  # with the file as it now is, in words
        self.done: list[_Step] = []
        self.undone: list[_Step] = []

    @property
    def unsaved(self) -> bool:
        return self.document is not self.base

    def over(self, level: Level) -> Level:
        return replace(level, layout=self.preview or self.layout, document=self.document)

    def commit(self, document: Document, gesture: Hashable = None) -> None:
        """Raises LevelError, and then changes nothing. Edits in a row that name one gesture are one step."""
        before, self.preview = self.document.file.text, None
        if document.file.text == before:
            return
        self._become(document)
        goes_on = gesture is not None and self.done and self.done[-1].gesture == gesture
        self.done.append(
            _Step(self.done.pop().before if goes_on else _packed(before), _packed(document.file.text), gesture)
        )
        self.undone = []

    def go_on_with(self, gesture: Hashable) -> None:
        """The last step was the start of this."""
        self.done[-1] = self.done[-1]._replace(gesture=gesture)

    def set_values(self, values: Values) -> None:
        """As `commit`. A slider's drag makes one step."""
        document = self.document
        for place, value in values.items():
            document = without_key(document, place) if value is None else with_value(document, place, value)
        self.commit(document, None if None in values.values() else tuple(values))

    def step(self, *, back: bool) -> str:
        """Undo or redo. Returns why not, if it cannot be done."""
        source, sink = (self.done, self.undone) if back else (self.undone, self.done)
        if not source:
            return f"There is nothing to {'undo' if back else 'redo'}."
        step = source.pop()._replace(gesture=None)
        start, end = map(_unpacked, (step.after, step.before) if back else (step.before, step.after))
        before = self.document.file.text
        with suppress(ConflictError, LevelError):  # a stroke's other tiles do not depend on one that the file has taken
            self._become(self._merged(start, end, before, prefer_tiles="theirs"))
        if self.document.file.text == before != end:
            return "That step is passed over, since the file has been changed in the same place."
        sink.append(step)
        return ""

    def restore(self, base: str, text: str) -> list[str]:
        """What an earlier run left unsaved. Raises LevelError."""
        self.base = self.document = self._parsed(base)
        self.commit(self._parsed(text))
        return self.rebase()

    def rebase(self, prefer: Side | None = None) -> list[str]:
        """Onto the file as it now is. Returns notes for the user."""
        disk, self.preview = self._files.level(), None
        if disk.document is self.base:
            return []
        texts, was_unsaved = (self.base.file.text, self.document.file.text, disk.document.file.text), self.unsaved
        before, self.base, self.conflict = self.base, disk.document, ""
        try:
            self._become(self._merged(*texts, prefer) if was_unsaved else self.base)
        except (ConflictError, LevelError) as error:
            if prefer is None:
                self.base, self.conflict = before, _described(error, texts[2])
                return []
            self._become(self._parsed(texts[1]) if prefer == "mine" else self.base)
        return [f"{self._files.path.name} has changed, and your unsaved edits are merged with it."] * (
            self.unsaved and not prefer and texts[0] != texts[2]
        )

    def settle(self, prefer: Side) -> Path:
        """End a conflict, and return where the other version is kept. Raises OSError, and then nothing is chosen."""
        loser, kept = self._files.level().document if prefer == "mine" else self.document, backup_name(self._files.path)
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
            raise_any(files.problems)
            raise OSError("the file is being changed; save again")
        self.document.file.save()
        files.read()
        return [*notes, f"Saved {files.path.name}.", *self.rebase()]

    def _merged(
        self, base: str, edited: str, other: str, prefer: Side | None = None, prefer_tiles: Side | None = None
    ) -> Document:
        """Raises ConflictError or LevelError."""
        if base == other:
            return self._parsed(edited)
        return merged_levels(self._parsed(base), self._parsed(edited), self._parsed(other), prefer, prefer_tiles)

    def _parsed(self, text: str) -> Document:
        return self._files.level().document.with_text(text)

    def _become(self, document: Document) -> None:
        disk = self._files.level()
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
        layout = read_layout(document, self._files.known)
        raise_any(zone_problems(self._files.declared, document) if layout.zones else [])
        self.document, self.layout = document, layout


def _described(error: Exception, on_disk: str) -> str:
    if isinstance(error, LevelError):
        return f"Together they would be at fault: {error.problems[0].message}"
    mine, theirs = (textwrap.shorten(text, 240) or "(deleted)" for text in error.args)
    start = on_disk.find(error.args[1]) if error.args[1] else -1
    line = f", on line {len(on_disk[: start + 1].splitlines())}" if start >= 0 else ""
    return f"Yours:\n{mine}\n\nThe file's{line}:\n{theirs}"


def _packed(text: str) -> bytes:
    return zlib.compress(text.encode(errors="surrogatepass"), 1)


def _unpacked(packed: bytes) -> str:
    return zlib.decompress(packed).decode(errors="surrogatepass")
