"""Actions that write files, and quitting."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sandbox.app.actions.cursor import copy_to_clipboard
from sandbox.app.captures import next_capture
from sandbox.app.desk import Desk
from sandbox.app.editor.editor import Editor
from sandbox.app.guard import guard_lines, what_it_fixes
from sandbox.app.thrower import Thrower
from sandbox.app.view_builder import ViewBuilder
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench
from sandbox.level.paths import is_installed
from sandbox.level.problems import LevelError
from sandbox.render.png import save_picture


@dataclass(frozen=True)
class FileActions:
    """Saving the level, capturing screenshots, replays and throws, and quitting without losing work."""

    bench: Workbench
    desk: Desk
    viewport: Viewport
    editor: Editor
    thrower: Thrower
    views: ViewBuilder

    def save(self) -> None:
        bench, desk = self.bench, self.desk
        self.editor.settle()
        desk.take_back("Not saved")
        if bench.tuning.unsaved and is_installed(bench.path):
            desk.copying = True
            return
        try:
            for note in bench.save() or ["Nothing has been changed, so there is nothing to save."]:
                desk.say(note, seconds=max(3.5, len(note) / 12))
        except LevelError as error:
            desk.say(f"Not saved, and your changes are kept. Mend this first: {error.problems[0]}", warning=True)
        except OSError as error:
            desk.say(f"Not saved, and your changes are kept: {error}", warning=True)
        bench.apply()

    def save_screenshot(self) -> None:
        self._capture(".png", lambda path: save_picture(self.views.screenshot(), path))

    def save_replay(self) -> None:
        replay = self.bench.recording()
        if path := self._capture(".json", replay.save):
            lines = guard_lines(self.bench, self.viewport.shown.panes, path)
            with suppress(OSError):  # they are on the screen and the clipboard too
                print(lines, flush=True)
            copy_to_clipboard(self.desk, lines, f"the test for this frame: \n{lines}", seconds=12)
            if caveat := what_it_fixes(replay):
                self.desk.say(caveat, warning=True, seconds=12)

    def save_throw(self) -> None:
        if self.thrower.throws:
            self._capture(".csv", self.thrower.throws[-1].samples.save)
        else:
            self.desk.say("Throw a ball or a crate first: drag it, and let go.")

    def request_quit(self) -> None:
        """Asks first if there is unsaved work. A second request changes nothing: one click can send several."""
        self.editor.settle()
        self.bench.autosave.write()
        self.desk.quitting = self.bench.autosave.has_work
        self.desk.running &= self.desk.quitting

    def _capture(self, suffix: str, save: Callable[[Path], None]) -> Path | None:
        path = next_capture(self.bench.path.stem, suffix)
        try:
            save(path)
        except OSError as error:
            self.desk.say(f"Could not save {path}: {error.strerror}", warning=True)
            return None
        self.desk.say(f"Saved {path}")
        return path
