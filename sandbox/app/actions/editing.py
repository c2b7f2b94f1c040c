"""The level editor's actions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from sandbox.app.desk import Desk
from sandbox.app.editor import commands
from sandbox.app.editor.editor import Editor
from sandbox.app.editor.mode import EditMode
from sandbox.app.editor.mouse import EditingMouse
from sandbox.app.workbench import Workbench


@dataclass(frozen=True)
class EditorActions:
    """Undo and redo, which also work in play, and commands on the selection."""

    bench: Workbench
    desk: Desk
    editor: Editor
    mouse: EditingMouse
    edit_mode: EditMode
    delete_node: Callable[[], bool]  # returns False unless the node editor is open

    def toggle(self) -> None:
        self.edit_mode.set(not self.bench.editing)

    def undo(self) -> None:
        self._step_history(back=True)

    def redo(self) -> None:
        self._step_history(back=False)

    def delete(self) -> None:
        if not self.delete_node() and self._is_idle:
            self.editor.run(commands.deleted)

    def duplicate(self) -> None:
        if self._is_idle:
            self.editor.run(commands.duplicated)

    def group(self) -> None:
        if self._is_idle:
            self.editor.run(commands.grouped)

    def select_all(self) -> None:
        if self._is_idle:
            self.editor.select_all()

    @property
    def _is_idle(self) -> bool:
        """Editing, with no drag under way."""
        return self.bench.editing and not self.mouse.gesture

    def _step_history(self, *, back: bool) -> None:
        self.mouse.give_up()
        self.editor.settle()
        if cause := self.bench.tuning.draft.step(back=back):
            self.desk.say(cause)
        self.bench.apply()
        self.editor.keep_up()
