"""Dialogs: whether to save on quitting, whether to copy an installed level, and which version to keep."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from sandbox.app.actions.files import FileActions
from sandbox.app.gui.overlays.status import MARGIN
from sandbox.app.gui.widgets import WARNING_BG, draw_text, item_centre
from sandbox.app.play.session import Session
from sandbox.app.project.level_copy import unused_copy_path
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Viewport
from sandbox.level.files.errors import LevelError
from sandbox.level.parsing.text_merge import MergeSide

_WIDTH, _TOP = 460, 64  # points
_FLAGS = imgui.WindowFlags_.no_title_bar | imgui.WindowFlags_.always_auto_resize | imgui.WindowFlags_.no_move


class Dialogs:
    def __init__(self, bench: Session, desk: UiState, viewport: Viewport, files: FileActions) -> None:
        self._session, self._ui, self._viewport, self._files = bench, desk, viewport, files
        self.button_centres: dict[str, tuple[float, float]] = {}  # the middle of each button, in points

    def draw(self) -> None:
        bench = self._session
        self._ui.quit_dialog_open &= bench.autosave.has_unsaved_work
        if self._ui.copy_dialog_open:
            self._draw_copy_dialog(unused_copy_path(bench.path))
        elif self._ui.quit_dialog_open:
            self._draw_quit_dialog()
        elif conflict := bench.overrides.edits.conflict:
            text = f"{bench.path.name} has been saved from elsewhere, and clashes with your edits.\n\n{conflict}\n\n"
            text += "Whichever you choose, the other is kept beside it."
            self._draw_dialog(
                text,
                {
                    "Keep mine": partial(self._resolve_conflict, "mine"),
                    "Take the file's": partial(self._resolve_conflict, "theirs"),
                },
            )

    def _draw_copy_dialog(self, path: Path) -> None:
        name = self._session.path.name
        text = f"{name} is part of the installed Bendbox, so changes saved there would be lost in an upgrade.\n\n"
        text += f"Save a copy with your changes as {path.absolute()}, and go on with that?"
        self._draw_dialog(text, {"Save a copy": partial(self._save_copy, path), "Cancel": self._cancel})

    def _draw_quit_dialog(self) -> None:
        bench, others = self._session, {"Discard and quit": self._discard_and_quit, "Stay": self._cancel}
        if bench.overrides.unsaved:
            text = f"Your changes to {bench.path.name} or its parameters are not saved."
            self._draw_dialog(text, {"Save and quit": self._save_and_quit, **others})
        else:
            text = (
                "Recovered work that is no longer in use has not been saved. If you keep it, it comes back next time."
            )
            self._draw_dialog(text, {"Keep and quit": self._quit, **others})

    def _draw_dialog(self, text: str, answers: dict[str, Callable[[], None]]) -> None:
        """At the top, where it hides the least of what is asked about."""
        width, height = self._viewport.window.size
        across = min(_WIDTH, width - 2 * MARGIN)
        left = min(max((sum(self._viewport.scene_span) - across) / 2, MARGIN), width - across - MARGIN)
        imgui.set_next_window_pos(ImVec2(left, top := min(_TOP, height / 16)))
        imgui.set_next_window_size_constraints(ImVec2(across, 0), ImVec2(across, height - top - MARGIN))
        imgui.push_style_color(imgui.Col_.window_bg, WARNING_BG)
        imgui.begin("question", None, _FLAGS)
        draw_text(text, width=0)
        for index, (label, answer) in enumerate(answers.items()):
            if index:
                imgui.same_line()
            if imgui.button(label):
                answer()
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
            self._ui.notify(f"Nothing is chosen yet, since the other version cannot be kept: {error}", warning=True)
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
