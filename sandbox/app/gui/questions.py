"""Dialogs: whether to save on quitting, whether to copy an installed level, and which version to keep."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui

from sandbox.app.actions.tools import save_tuning
from sandbox.app.gui.overlays import EDGE, scene_span
from sandbox.app.gui.style import CAUTION, item_middle, words
from sandbox.app.level_copy import copy_path
from sandbox.level.merging import Side
from sandbox.level.problems import LevelError

if TYPE_CHECKING:
    from sandbox.app.program import Program

_WIDTH, _TOP = 460, 64  # points
_FLAGS = imgui.WindowFlags_.no_title_bar | imgui.WindowFlags_.always_auto_resize | imgui.WindowFlags_.no_move


class Questions:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.on_screen: dict[str, tuple[float, float]] = {}  # the middle of each button, in points

    def build(self) -> None:
        program, bench = self._program, self._program.bench
        program.desk.quitting &= bench.autosave.has_work
        if program.desk.copying:
            self._offer_copy(copy_path(bench.path))
        elif program.desk.quitting:
            self._ask_to_quit()
        elif conflict := bench.tuning.draft.conflict:
            text = f"{bench.path.name} has been saved from elsewhere, and clashes with your edits.\n\n{conflict}\n\n"
            text += "Whichever you choose, the other is kept beside it."
            self._ask(
                text, {"Keep mine": partial(self._settle, "mine"), "Take the file's": partial(self._settle, "theirs")}
            )

    def _offer_copy(self, path: Path) -> None:
        name = self._program.bench.path.name
        text = f"{name} is part of the installed Bendbox, so changes saved there would be lost in an upgrade.\n\n"
        text += f"Save a copy with your changes as {path.absolute()}, and go on with that?"
        self._ask(text, {"Save a copy": partial(self._save_copy, path), "Cancel": self._stay})

    def _ask_to_quit(self) -> None:
        bench, others = self._program.bench, {"Discard and quit": self._discard_and_quit, "Stay": self._stay}
        if bench.tuning.unsaved:
            text = f"Your changes to {bench.path.name} or its parameters are not saved."
            self._ask(text, {"Save and quit": self._save_and_quit, **others})
        else:
            text = (
                "Recovered work that is no longer in use has not been saved. If you keep it, it comes back next time."
            )
            self._ask(text, {"Keep and quit": self._program.stop, **others})

    def _ask(self, text: str, answers: dict[str, Callable[[], None]]) -> None:
        """At the top, where it hides the least of what is asked about."""
        width, height = self._program.window.size
        across = min(_WIDTH, width - 2 * EDGE)
        left = min(max((sum(scene_span(self._program)) - across) / 2, EDGE), width - across - EDGE)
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
        program = self._program
        try:
            program.desk.say(f"The other version is kept as {program.bench.tuning.draft.settle(prefer).name}.")
            program.bench.autosave.note_saved()
        except OSError as error:
            program.desk.say(f"Nothing is chosen yet, since the other version cannot be kept: {error}", warning=True)
        program.bench.apply()

    def _save_and_quit(self) -> None:
        save_tuning(self._program)
        if not self._program.bench.tuning.unsaved:
            self._program.stop()

    def _save_copy(self, path: Path) -> None:
        program = self._program
        try:
            program.bench.save_as(path)
        except (OSError, LevelError) as error:
            program.desk.say(f"Not saved, and your changes are kept: {error}", warning=True)
            return
        program.bench.apply()
        program.desk.copying = False
        program.desk.say(f"Saved {path}. Ctrl+S now saves there.")
        if program.desk.quitting:
            program.stop()

    def _discard_and_quit(self) -> None:
        self._program.bench.autosave.discard()
        self._program.stop()

    def _stay(self) -> None:
        self._program.desk.quitting = self._program.desk.copying = False
