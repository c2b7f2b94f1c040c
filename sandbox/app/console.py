"""Tells the terminal what the window shows, once each: there an editor can follow a mistake to its line."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from sandbox.app.play.session import Session
from sandbox.app.ui_state import UiState
from sandbox.level.files.errors import Problem

if TYPE_CHECKING:
    from sandbox.level.importing.convert import Conversion


class ConsoleReporter:
    def __init__(self, desk: UiState) -> None:
        self._ui = desk
        self._printed: list[Problem | str] = []
        self._import_report: list[str] = []

    def report_level_opened(self, bench: Session) -> None:
        """As a level opens."""
        for note in bench.startup_notes:
            self._ui.notify(note, warning=True)
        self._import_report = []
        self.report_import(bench.files.conversion)

    def report_import(self, conversion: Conversion | None) -> None:
        if conversion and (account := list(conversion.summary_lines())) != self._import_report:
            self._import_report = account
            print("\n".join(account), file=sys.stderr)
            self._ui.notify("Another editor's map: the terminal says what was guessed of it.")

    def print_new(self, problems: list[Problem | str]) -> None:
        for problem in problems:
            if problem not in self._printed:
                print(problem, file=sys.stderr)
        self._printed = problems
