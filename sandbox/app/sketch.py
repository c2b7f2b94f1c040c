"""Unsaved changes to a level's terrain. They are edits of its text, so saving leaves every other character alone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sandbox.level.document import Document, Place, plain_word
from sandbox.level.fields import Reader
from sandbox.level.layout import Layout
from sandbox.level.loading import Level, LevelFiles
from sandbox.level.problems import LevelError, raise_any
from sandbox.level.terrain import Terrain, read_terrain
from sandbox.level.writer import with_value, without_key

Step = Mapping[Place, Any]  # new values; None takes a key out


class Sketch:
    def __init__(self, files: LevelFiles) -> None:
        self._files = files
        self.steps: list[Step] = []
        self._base = files.level()
        self._edited: tuple[Layout, Document] = self._base.layout, self._base.document

    def over(self, level: Level) -> Level:
        return replace(level, layout=self._edited[0], document=self._edited[1]) if self.steps else level

    def edit(self, step: Step) -> None:
        """Raises LevelError, and changes nothing, if the terrain would be at fault. A drag makes one step."""
        same = (
            bool(self.steps)
            and self.steps[-1].keys() == step.keys()
            and None not in (*step.values(), *self.steps[-1].values())
        )
        self._edited = self._after(self._edited[1] if self.steps else self._base.document, step)
        self.steps = [*self.steps[: -1 if same else None], step]

    def undo(self) -> None:
        self._replay(self.steps[:-1])

    def rebase(self) -> list[str]:
        """Onto the file as it now is. An edit there beats one here. Returns a note for each that is given up."""
        before, self._base = self._base.document, self._files.level()
        if before is self._base.document:
            return []
        steps = self.steps
        self._replay(
            [
                step
                for step in steps
                if all(_text_at(before, place) == _text_at(self._base.document, place) for place in step)
            ]
        )
        lost = dict.fromkeys(".".join(map(str, next(iter(step)))) for step in steps if step not in self.steps)
        return [f"{self._files.path.name} has changed, which takes the place of your unsaved {name}." for name in lost]

    def save(self) -> list[str]:
        """Raises LevelError or OSError, and then keeps the changes."""
        if not self.steps:
            return []
        self._files.read()
        notes = self.rebase()
        if self._base.document.file != Document.read(self._files.path).file:  # it is broken: leave it to be mended
            raise_any(self._files.problems)
            raise OSError("the file is being changed; save again")
        if self.steps:
            self._edited[1].file.save()
            notes.append(f"Saved the terrain to {self._files.path.name}.")
        self.steps = []
        self._files.read()
        return notes + self.rebase()

    def _replay(self, steps: list[Step]) -> None:
        self.steps = []
        for step in steps:
            try:
                self._edited = self._after(self._edited[1] if self.steps else self._base.document, step)
            except LevelError:
                continue
            self.steps.append(step)

    def _after(self, document: Document, step: Step) -> tuple[Layout, Document]:
        for place, value in step.items():
            if isinstance(place[-2], int) and _text_at(document, place[:-1]) is None:
                raise LevelError(document.problem(place, "that layer has gone"))
            document = without_key(document, place) if value is None else with_value(document, place, value)
        return replace(self._base.layout, terrain=self._terrain(document)), document

    def _terrain(self, document: Document) -> Terrain | None:
        reader, entries = Reader(document), {plain_word(key): value for key, value in document.data.items()}
        terrain = read_terrain(reader, entries.get("terrain"), self._base.layout.on_floor)
        if self._base.layout.terrain is None:
            reader.report((), "the level has no terrain now")
        raise_any(reader.problems)
        return terrain


def _text_at(document: Document, place: Place) -> str | None:
    member = document.root
    for key in place:
        if (child := document.child(member, key)) is None:
            return None
        member = child
    return "".join(document.bare[member.start : member.end].split())
