"""The level editor's keys."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sandbox.app.actions.keymap import action, listed
from sandbox.app.editor import commands

if TYPE_CHECKING:
    from sandbox.app.editor.editor import Editor
    from sandbox.app.program import Program


@action("Editor", "E F9", "Edit the level, or play on")
def _edit(program: Program) -> None:
    program.edit(not program.editor.on)


@action("Editor", "Ctrl+Z", "Undo")
def undo(program: Program) -> None:
    _step_history(program, back=True)


@action("Editor", "Ctrl+Y Ctrl+Shift+Z", "Redo")
def redo(program: Program) -> None:
    _step_history(program, back=False)


def _step_history(program: Program, *, back: bool) -> None:
    program.mouse.give_up()
    program.editor.settle()
    if cause := program.bench.tuning.draft.step(back=back):
        program.desk.say(cause)
    program.bench.apply()
    program.editor.keep_up()


@action("Editor", "Delete Backspace", "Delete objects, or a node")
def _delete(program: Program) -> None:
    if program.editing_nodes and (terrain := program.bench.level.layout.terrain):
        program.gui.panel.node_editor.delete_chosen(terrain)
    elif program.editor.on and not program.mouse.gesture:
        program.editor.run(commands.deleted)


def _while_editing(keys: str, help: str, run: Callable[[Editor], None]) -> None:
    @action("Editor", keys, help)
    def handler(program: Program) -> None:
        if program.editor.on and not (program.mouse.gesture or program.gui.has_keyboard):
            run(program.editor)


_while_editing("Ctrl+D", "Duplicate", lambda editor: editor.run(commands.duplicated))
_while_editing("Ctrl+G", "Make a group", lambda editor: editor.run(commands.grouped))
_while_editing("Ctrl+A", "Select all", lambda editor: editor.select_all())
listed("Editor", ("Arrows",), "Nudge; with Alt, off the grid")
listed("Editor", ("WASD", "Right drag"), "Pan")
