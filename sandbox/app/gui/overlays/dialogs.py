"""Dialogs for quitting with unsaved work, copying an installed level and resolving a merge conflict."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from sandbox.app.actions.files import FileActions
from sandbox.app.gui.widgets import MARGIN, WARNING_BG, draw_text, item_centre
from sandbox.app.play.session import Session
from sandbox.app.project.level_copy import unused_copy_path
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Viewport
from sandbox.level.files.errors import LevelError
from sandbox.level.parsing.text_merge import MergeSide

_WIDTH, _TOP = 460, 64  # points
_FLAGS = imgui.WindowFlags_.no_title_bar | imgui.WindowFlags_.always_auto_resize | imgui.WindowFlags_.no_move


class Dialogs:
    """Draws whichever dialog is open, and carries out the user's choice."""

    def __init__(self, session: Session, ui: UiState, viewport: Viewport, files: FileActions) -> None:
        self._session, self._ui, self._viewport, self._files = session, ui, viewport, files
        self.button_centres: dict[str, tuple[float, float]] = {}  # points, by label

    def draw(self) -> None:
        session = self._session
        self._ui.quit_dialog_open &= session.autosave.has_unsaved_work
        if self._ui.copy_dialog_open:
            self._draw_copy_dialog(unused_copy_path(session.path))
        elif self._ui.quit_dialog_open:
            self._draw_quit_dialog()
        elif conflict := session.overrides.edits.conflict:
            text = f"{session.path.name} has changed on disk, and conflicts with your edits.\n\n{conflict}\n\n"
            text += "Whichever you choose, the other version is kept as a backup."
            self._draw_dialog(
                text,
                {
                    "Keep mine": partial(self._resolve_conflict, "mine"),
                    "Use the file's": partial(self._resolve_conflict, "theirs"),
                },
            )

    def _draw_copy_dialog(self, path: Path) -> None:
        name = self._session.path.name
        text = f"{name} is part of the installed Bendbox, so changes saved there would be lost in an upgrade.\n\n"
        text += f"Save a copy with your changes as {path.absolute()}, and continue with it?"
        self._draw_dialog(text, {"Save a copy": partial(self._save_copy, path), "Cancel": self._cancel})

    def _draw_quit_dialog(self) -> None:
        session, others = self._session, {"Discard and quit": self._discard_and_quit, "Cancel": self._cancel}
        if session.overrides.unsaved:
            text = f"Your changes to {session.path.name} or its parameters are not saved."
            self._draw_dialog(text, {"Save and quit": self._save_and_quit, **others})
        else:
            text = "Some recovered work is not in use, and has not been saved. Keep it to have it restored next time."
            self._draw_dialog(text, {"Keep and quit": self._quit, **others})

    def _draw_dialog(self, text: str, buttons: dict[str, Callable[[], None]]) -> None:
        """Draw a dialog at the top of the viewport, where it hides the least."""
        width, height = self._viewport.window.size
        dialog_width = min(_WIDTH, width - 2 * MARGIN)
        left = min(max((sum(self._viewport.scene_span) - dialog_width) / 2, MARGIN), width - dialog_width - MARGIN)
        imgui.set_next_window_pos(ImVec2(left, top := min(_TOP, height / 16)))
        imgui.set_next_window_size_constraints(ImVec2(dialog_width, 0), ImVec2(dialog_width, height - top - MARGIN))
        imgui.push_style_color(imgui.Col_.window_bg, WARNING_BG)
        imgui.begin("dialog", None, _FLAGS)
        draw_text(text, width=0)
        for index, (label, on_click) in enumerate(buttons.items()):
            if index:
                imgui.same_line()
            if imgui.button(label):
                on_click()
            self.button_centres[label] = item_centre()
        imgui.end()
        imgui.pop_style_color()

    def _resolve_conflict(self, prefer: MergeSide) -> None:
        try:
            self._ui.notify(
                f"The other version is kept as {self._session.overrides.edits.resolve_conflict(prefer).name}."
            )
            self._session.autosave.mark_saved()
        except OSError as error:
            self._ui.notify(f"Conflict not resolved, because the backup could not be written: {error}", warning=True)
        self._session.apply()

    def _save_and_quit(self) -> None:
        self._files.save()
        if not self._session.overrides.unsaved:
            self._quit()

    def _save_copy(self, path: Path) -> None:
        try:
            self._session.save_as(path)
        except (OSError, LevelError) as error:
            self._ui.notify(f"Not saved, and your changes are kept: {error}", warning=True)
            return
        self._session.apply()
        self._ui.copy_dialog_open = False
        self._ui.notify(f"Saved {path}. Ctrl+S now saves there.")
        if self._ui.quit_dialog_open:
            self._quit()

    def _discard_and_quit(self) -> None:
        self._session.autosave.discard()
        self._quit()

    def _quit(self) -> None:
        self._ui.running = False

    def _cancel(self) -> None:
        self._ui.quit_dialog_open = self._ui.copy_dialog_open = False
