"""Switches between playing and editing."""

from __future__ import annotations

from sandbox.app.desk import UiState
from sandbox.app.editor.editor import LevelEditor
from sandbox.app.editor.mouse import EditorInput
from sandbox.app.mouse_grip import MouseGrab
from sandbox.app.workbench import Session


class EditMode:
    """Enters and leaves the editor, ending whatever drag is under way."""

    def __init__(self, bench: Session, desk: UiState, editor: LevelEditor, mouse: EditorInput, grip: MouseGrab) -> None:
        self._session, self._ui, self._editor, self._editor_input, self._mouse_grab = bench, desk, editor, mouse, grip
        self._play_panes = desk.panes

    def set(self, editing: bool) -> None:
        bench, desk = self._session, self._ui
        if editing and (bench.files.conversion or not bench.files.has_level):
            advice = "this is another editor's map. Edit it there, or make a level of it with `bendbox import`."
            desk.notify(f"Not editing: {advice if bench.files.conversion else 'mend the file first.'}", warning=True)
        elif editing != bench.editing:
            self._editor_input.cancel_drag()
            self._editor.commit_pending()
            self._mouse_grab.drop()
            bench.set_editing(editing)
            self._editor.sync_selection()
            desk.panel_open, desk.page = editing, "editor" if editing else "parameters"
            desk.inspector_open, desk.selected = False, None
            self._play_panes, desk.panes = desk.panes, "scene" if editing else self._play_panes
