"""Actions that open and close the side panel and the overlays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from sandbox.app.actions.viewing import ViewActions
from sandbox.app.cursor import Cursor
from sandbox.app.desk import Desk, Page
from sandbox.app.editor.mode import EditMode
from sandbox.app.editor.mouse import EditingMouse
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench


@dataclass(frozen=True)
class PanelActions:
    """Which panel page and overlays are open."""

    bench: Workbench
    desk: Desk
    viewport: Viewport
    cursor: Cursor
    mouse: EditingMouse
    edit_mode: EditMode
    view: ViewActions
    close_popups: Callable[[], bool]  # returns whether any was open

    def toggle_parameters(self) -> None:
        desk = self.desk
        if self.bench.editing:  # its panel stays open
            self._show("editor" if desk.page == "parameters" else "parameters", True)
        else:
            self._show("parameters", self.viewport.editing_nodes or desk.in_lab or not desk.panel)

    def toggle_throw_lab(self) -> None:
        self.edit_mode.set(False)
        self._show("lab", not self.desk.in_lab)

    def toggle_node_editor(self) -> None:
        if self.bench.level.layout.terrain is None:
            self.desk.say('Nodes: this level has no "terrain". The level "hills" has one.')
        else:
            self._show("nodes", not self.viewport.editing_nodes)

    def toggle_help(self) -> None:
        self.desk.help = not self.desk.help

    def toggle_graph(self) -> None:
        self.desk.graph = not self.desk.graph

    def toggle_inspector(self) -> None:
        self.desk.inspector = not (self.desk.inspector or self.bench.editing)

    def close_topmost(self) -> None:
        desk = self.desk
        if self.cursor.captured:
            self.cursor.capture(False)
        elif desk.quitting or desk.copying or self.close_popups() or self.mouse.give_up():
            desk.quitting = desk.copying = False
        elif self.bench.editing and not desk.help:
            self.mouse.editor.reset_tool()
        elif desk.help or desk.inspector or desk.graph or desk.panel:
            desk.help = desk.inspector = desk.graph = desk.panel = False
        else:
            self.view.leave_side_view()

    def _show(self, page: Page, shown: bool) -> None:
        self.desk.panel, self.desk.page = shown, page
        self.cursor.capture(False)
