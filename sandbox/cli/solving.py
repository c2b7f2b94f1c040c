"""What `check --solve` and `sweep` share: the progress bar, and the words for what was not found."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from sandbox.analysis.solving.batch import SolveJob, solve_all
from sandbox.analysis.solving.result import SolveResult
from sandbox.level.files.errors import Problem
from sandbox.level.loading import Level
from sandbox.util.machine_error import MachineError

_MAX_COINS_LISTED = 20


def solve_with_progress(jobs: Sequence[SolveJob]) -> list[SolveResult]:
    console = Console(stderr=True)
    columns = TextColumn("Searching"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=len(jobs))
        try:
            with closing(solve_all(jobs, lambda done: bar.update(task, completed=done))) as outcomes:
                return list(outcomes)
        except BrokenProcessPool:
            raise MachineError("A search's process was ended from outside, perhaps for want of memory.") from None


def missed_coin_warnings(level: Level, outcome: SolveResult) -> list[Problem]:
    """Each at its place in the file."""
    layout, missed = level.layout, outcome.coins_missed
    when, found = "" if outcome.finished else " in the time allowed", []
    for index, number in enumerate(missed[:_MAX_COINS_LISTED], 1):
        (x, y), rest = layout.objects[number].at, len(missed) - index
        more = f"; nor to {rest} more, which --json lists" if rest and index == _MAX_COINS_LISTED else ""
        found.append(
            level.document.problem(layout.json_paths[number], f"no way found{when} to the coin at [{x:g}, {y:g}]{more}")
        )
    return found


def outcome_json(level: Level, outcome: SolveResult) -> dict[str, Any]:
    described: dict[str, Any] = {"result": outcome.status, "finished": outcome.finished}
    if outcome.status == "won" and outcome.route:
        described |= {"ticks": outcome.route.ticks, "saved_route": outcome.source or None}
    elif outcome.status == "no route":
        described |= {"nearest": outcome.nearest, "gap": outcome.goal_distance}
    return described | {"coins_missed": [level.layout.objects[number].at for number in outcome.coins_missed]}
