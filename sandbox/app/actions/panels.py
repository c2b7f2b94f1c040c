"""Actions that open and close the side panel and the overlays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from sandbox.app.actions.view import ViewActions
from sandbox.app.editor.controller import EditMode, EditorInput
from sandbox.app.play.session import Session
from sandbox.app.ui_state import PanelPage, UiState
from sandbox.app.viewport import Cursor, Viewport


@dataclass(frozen=True)
class PanelActions:
    """Which panel page and overlays are open."""

    session: Session
    ui: UiState
    viewport: Viewport
    cursor: Cursor
    editor_input: EditorInput
    edit_mode: EditMode
    view: ViewActions
    close_popups: Callable[[], bool]  # returns whether any was open

    def toggle_parameters(self) -> None:
        desk = self.ui
        if self.session.editing:  # its panel stays open
            self._show("editor" if desk.page == "parameters" else "parameters", True)
        else:
            self._show("parameters", self.viewport.editing_nodes or desk.throw_lab_open or not desk.panel_open)

    def toggle_throw_lab(self) -> None:
        self.edit_mode.set(False)
        self._show("lab", not self.ui.throw_lab_open)

    def toggle_node_editor(self) -> None:
        if self.session.level.layout.terrain is None:
            self.ui.notify('Nodes: this level has no "terrain". The level "hills" has one.')
        else:
            self._show("nodes", not self.viewport.editing_nodes)

    def toggle_help(self) -> None:
        self.ui.help_open = not self.ui.help_open

    def toggle_graph(self) -> None:
        self.ui.graph_open = not self.ui.graph_open

    def toggle_inspector(self) -> None:
        self.ui.inspector_open = not (self.ui.inspector_open or self.session.editing)

    def close_topmost(self) -> None:
        desk = self.ui
        if self.cursor.captured:
            self.cursor.capture(False)
        elif desk.quit_dialog_open or desk.copy_dialog_open or self.close_popups() or self.editor_input.cancel_drag():
            desk.quit_dialog_open = desk.copy_dialog_open = False
        elif self.session.editing and not desk.help_open:
            self.editor_input.editor.reset_tool()
        elif desk.help_open or desk.inspector_open or desk.graph_open or desk.panel_open:
            desk.help_open = desk.inspector_open = desk.graph_open = desk.panel_open = False
        else:
            self.view.leave_side_view()

    def _show(self, page: PanelPage, shown: bool) -> None:
        self.ui.panel_open, self.ui.page = shown, page
        self.cursor.capture(False)
