"""Switches between playing and editing."""

from __future__ import annotations

from sandbox.app.desk import Desk
from sandbox.app.editor.editor import Editor
from sandbox.app.editor.mouse import EditingMouse
from sandbox.app.mouse_grip import MouseGrip
from sandbox.app.workbench import Workbench


class EditMode:
    """Enters and leaves the editor, ending whatever drag is under way."""

    def __init__(self, bench: Workbench, desk: Desk, editor: Editor, mouse: EditingMouse, grip: MouseGrip) -> None:
        self._bench, self._desk, self._editor, self._mouse, self._grip = bench, desk, editor, mouse, grip
        self._panes_in_play = desk.panes

    def set(self, editing: bool) -> None:
        bench, desk = self._bench, self._desk
        if editing and (bench.files.conversion or not bench.files.has_level):
            advice = "this is another editor's map. Edit it there, or make a level of it with `bendbox import`."
            desk.say(f"Not editing: {advice if bench.files.conversion else 'mend the file first.'}", warning=True)
        elif editing != bench.editing:
            self._mouse.give_up()
            self._editor.settle()
            self._grip.drop()
            bench.edit(editing)
            self._editor.keep_up()
            desk.panel, desk.page = editing, "editor" if editing else "parameters"
            desk.inspector, desk.selected = False, None
            self._panes_in_play, desk.panes = desk.panes, "scene" if editing else self._panes_in_play
