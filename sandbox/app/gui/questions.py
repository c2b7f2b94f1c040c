"""Dialogs: whether to save on quitting, whether to copy an installed level, and which version to keep."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from sandbox.app.actions.files import FileActions
from sandbox.app.desk import Desk
from sandbox.app.gui.overlays import EDGE
from sandbox.app.gui.style import CAUTION, item_middle, words
from sandbox.app.level_copy import copy_path
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench
from sandbox.level.merging import Side
from sandbox.level.problems import LevelError

_WIDTH, _TOP = 460, 64  # points
_FLAGS = imgui.WindowFlags_.no_title_bar | imgui.WindowFlags_.always_auto_resize | imgui.WindowFlags_.no_move


class Questions:
    def __init__(self, bench: Workbench, desk: Desk, viewport: Viewport, files: FileActions) -> None:
        self._bench, self._desk, self._viewport, self._files = bench, desk, viewport, files
        self.on_screen: dict[str, tuple[float, float]] = {}  # the middle of each button, in points

    def build(self) -> None:
        bench = self._bench
        self._desk.quitting &= bench.autosave.has_work
        if self._desk.copying:
            self._offer_copy(copy_path(bench.path))
        elif self._desk.quitting:
            self._ask_to_quit()
        elif conflict := bench.tuning.draft.conflict:
            text = f"{bench.path.name} has been saved from elsewhere, and clashes with your edits.\n\n{conflict}\n\n"
            text += "Whichever you choose, the other is kept beside it."
            self._ask(
                text, {"Keep mine": partial(self._settle, "mine"), "Take the file's": partial(self._settle, "theirs")}
            )

    def _offer_copy(self, path: Path) -> None:
        name = self._bench.path.name
        text = f"{name} is part of the installed Bendbox, so changes saved there would be lost in an upgrade.\n\n"
        text += f"Save a copy with your changes as {path.absolute()}, and go on with that?"
        self._ask(text, {"Save a copy": partial(self._save_copy, path), "Cancel": self._stay})

    def _ask_to_quit(self) -> None:
        bench, others = self._bench, {"Discard and quit": self._discard_and_quit, "Stay": self._stay}
        if bench.tuning.unsaved:
            text = f"Your changes to {bench.path.name} or its parameters are not saved."
            self._ask(text, {"Save and quit": self._save_and_quit, **others})
        else:
            text = (
                "Recovered work that is no longer in use has not been saved. If you keep it, it comes back next time."
            )
            self._ask(text, {"Keep and quit": self._quit, **others})

    def _ask(self, text: str, answers: dict[str, Callable[[], None]]) -> None:
        """At the top, where it hides the least of what is asked about."""
        width, height = self._viewport.window.size
        across = min(_WIDTH, width - 2 * EDGE)
        left = min(max((sum(self._viewport.scene_span) - across) / 2, EDGE), width - across - EDGE)
        imgui.set_next_window_pos(ImVec2(left, top := min(_TOP, height / 16)))
        imgui.set_next_window_size_constraints(ImVec2(across, 0), ImVec2(across, height - top - EDGE))
        imgui.push_style_color(imgui.Col_.window_bg, CAUTION)
        imgui.begin("question", None, _FLAGS)
        words(text, width=0)
        for index, (label, answer) in enumerate(answers.items()):
            if index:
                imgui.same_line()
            if imgui.button(label):
                answer()
            self.on_screen[label] = item_middle()
        imgui.end()
        imgui.pop_style_color()

    def _settle(self, prefer: Side) -> None:
        try:
            self._desk.say(f"The other version is kept as {self._bench.tuning.draft.settle(prefer).name}.")
            self._bench.autosave.note_saved()
        except OSError as error:
            self._desk.say(f"Nothing is chosen yet, since the other version cannot be kept: {error}", warning=True)
        self._bench.apply()

    def _save_and_quit(self) -> None:
        self._files.save()
        if not self._bench.tuning.unsaved:
            self._quit()

    def _save_copy(self, path: Path) -> None:
        try:
            self._bench.save_as(path)
        except (OSError, LevelError) as error:
            self._desk.say(f"Not saved, and your changes are kept: {error}", warning=True)
            return
        self._bench.apply()
        self._desk.copying = False
        self._desk.say(f"Saved {path}. Ctrl+S now saves there.")
        if self._desk.quitting:
            self._quit()

    def _discard_and_quit(self) -> None:
        self._bench.autosave.discard()
        self._quit()

    def _quit(self) -> None:
        self._desk.running = False

    def _stay(self) -> None:
        self._desk.quitting = self._desk.copying = False
