"""The editor's state: what is selected, which tool is in hand, and the change that is under way."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Literal

import numpy as np
import pygame

from sandbox.app.desk import Desk
from sandbox.app.draft import Draft
from sandbox.app.editor import commands
from sandbox.app.editor.entries import Entry, Keys, previewed, top_level
from sandbox.app.workbench import Workbench
from sandbox.level.document import Document
from sandbox.level.layout import Layout
from sandbox.level.problems import LevelError
from sandbox.level.writer import with_changes
from sandbox.state import Floats, Point

Tool = Literal["select", "place", "paint", "erase"]

_FINE = 0.01  # m


class Editor:
    def __init__(self, bench: Workbench, desk: Desk) -> None:
        self._bench, self._desk = bench, desk
        self.tool: Tool = "select"
        self.item, self.sign, self.tile_layer = "platform", "#", 0
        self.grid = 0.25  # m; 0 is off
        self.selection: list[int] = []  # among the level's `objects`
        self.pending: dict[int, Keys] = {}  # shown, and not yet written
        self._spawn: Point | None = None  # the same
        self._document: Document | None = None  # that `selection` counts in

    @property
    def draft(self) -> Draft:
        return self._bench.tuning.draft

    def entries(self) -> list[Entry]:
        """As they are written."""
        return [Entry.of(self.draft.document, self.draft.layout, index) for index in self.selection]

    @property
    def step(self) -> float:
        """Metres that places snap to just now."""
        return _FINE if pygame.key.get_mods() & pygame.KMOD_ALT else self.grid or _FINE

    def snap(self, at: Floats) -> Floats:
        return np.round(np.round(at / self.step) * self.step, 6)

    def keep_up(self) -> bool:
        """Follow the selection into a text that undo or a save from outside has changed. Returns whether one has."""
        before, self._document = self._document, self.draft.document
        if before is self._document or before is None:
            return False
        old, new = (top_level(each, "objects") or [] for each in (before, self._document))
        if len(old) != len(new):
            self.selection = list(
                dict.fromkeys(new.index(old[index]) for index in self.selection[:200] if old[index] in new)
            )
        self.pending, self._spawn = {}, None
        return True

    def show(self, changes: dict[int, Keys]) -> None:
        """At once, and with no parsing; `settle` writes them. One that would be at fault leaves the last on show."""
        changes = commands.with_renames(self.draft.document, self.draft.layout, changes)
        if changes == self.pending:
            return
        try:
            layout = previewed(self.draft.document, self.draft.layout, changes)
        except LevelError as error:
            self._refuse(error)
            return
        self.pending = changes
        self._desk.take_back("Not changed")
        if layout is None:  # it has a different number of copies
            self.settle(tuple(changes))
        else:
            self._preview(layout)

    def show_spawn(self, at: Point) -> None:
        layout, self._spawn = replace(self.draft.layout, spawn=at), at
        vars(layout).update(facts=self.draft.layout.facts)
        self._preview(layout)

    def settle(self, gesture: Hashable = None) -> None:
        changes, spawn, document = self.pending, self._spawn, self.draft.document
        self.pending, self._spawn = {}, None
        if changes:
            self.commit(with_changes(document, {("objects", index): keys for index, keys in changes.items()}), gesture)
        elif spawn:
            self.commit(commands.with_spawn(document, self.draft.layout, spawn))

    def give_up(self) -> None:
        self.pending, self._spawn = {}, None
        self._preview(None)

    def commit(self, document: Document, gesture: Hashable = None) -> bool:
        before = self.draft.document, self.draft.preview
        try:
            self.draft.commit(document, gesture)
        except LevelError as error:
            self._refuse(error)
        if self.draft.document is not before[0] or before[1]:
            self._bench.apply()
        self._document = self.draft.document
        return self.draft.document is not before[0]

    def run(self, command: Callable[[Document, Layout, list[Entry]], commands.Result]) -> None:
        """On the selection."""
        self.settle()
        if not self.selection:
            self._desk.say("Select something first: click it, or drag a box round it.")
            return
        document, selection = command(self.draft.document, self.draft.layout, self.entries())
        self.selection = selection if self.commit(document) else self.selection

    def nudge(self, way: Point) -> None:
        by, layout = np.multiply(way, self.step), self.draft.layout
        self.settle()
        self.show({entry.index: entry.moved(by, layout) for entry in self.entries()})

    def reset_tool(self) -> None:
        """Go back to selecting; or, if that is the tool already, select nothing."""
        self.selection = [] if self.tool == "select" else self.selection
        self.tool = "select"

    def select_all(self) -> None:
        self.selection = list(range(len(top_level(self.draft.document, "objects") or ())))

    def _preview(self, layout: Layout | None) -> None:
        self.draft.preview = layout
        self._bench.apply()

    def _refuse(self, error: LevelError) -> None:
        self._desk.say(f"Not changed: {error.problems[0].message}", warning=True)
