"""Tells the terminal what the window shows, once each: there an editor can follow a mistake to its line."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from sandbox.app.desk import Desk
from sandbox.app.workbench import Workbench
from sandbox.level.problems import Problem

if TYPE_CHECKING:
    from sandbox.level.importing.conversion import Conversion


class Herald:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._printed: list[Problem | str] = []
        self._account: list[str] = []

    def greet(self, bench: Workbench) -> None:
        """As a level opens."""
        for note in bench.notes:
            self._desk.say(note, warning=True)
        self._account = []
        self.account_for(bench.files.conversion)

    def account_for(self, conversion: Conversion | None) -> None:
        if conversion and (account := list(conversion.account())) != self._account:
            self._account = account
            print("\n".join(account), file=sys.stderr)
            self._desk.say("Another editor's map: the terminal says what was guessed of it.")

    def print_new(self, problems: list[Problem | str]) -> None:
        for problem in problems:
            if problem not in self._printed:
                print(problem, file=sys.stderr)
        self._printed = problems
