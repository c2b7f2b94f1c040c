"""`sweep`: one parameter at several values, in several levels."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from sandbox.analysis.solving.batch import Job
from sandbox.analysis.solving.outcome import NOT_TRIED, Outcome
from sandbox.app.captures import next_capture
from sandbox.cli import solving
from sandbox.cli.options import level_from, writing
from sandbox.cli.running import simulated
from sandbox.level.declaring import Parameter, Value
from sandbox.level.folders import json_files_under, kind_of
from sandbox.level.layers import given_layer
from sandbox.level.loading import Level
from sandbox.level.objects import Goal
from sandbox.level.params import changes_play
from sandbox.level.paths import as_path, display_path
from sandbox.level.problems import LevelError, Problem, raise_any
from sandbox.level.replay import Replay
from sandbox.machine import MachineError
from sandbox.state import TICK

_FORM = "should be NAME=FROM:TO or NAME=A,B,C, such as player.jump_height=1:3"


class Sweep:
    def __init__(
        self,
        names: Sequence[str],
        span: str,
        steps: int,
        settings: dict[str, str],
        replay: Replay | None,
        tick: int | None,
    ) -> None:
        name, equals, values = span.partition("=")
        if not equals or not any(sign in values for sign in ":,"):
            raise click.BadParameter(f"{span!r} {_FORM}", param_hint="the last argument")
        if not names:
            raise click.UsageError(f"Name a level or a folder before {span!r}.")
        self.name, self._settings = name.strip().lower(), settings
        self._moment = replay and replay.leaving_free(self.name), tick
        self.levels = [level for each in names for level in self._levels(each)]
        self.values = self._values(values, steps)
        self.outcomes: list[list[Outcome]] = []  # by level, then by value

    def solve(self, seconds: float) -> None:
        """What only changes the picture needs one search for each level."""
        values = self.values if changes_play(self.name) else self.values[:1]
        jobs = [
            Job(level.document.file.path, {**self._settings, self.name: value}, seconds, coins=False)
            for level in self.levels
            for value in values
        ]
        found = iter(solving.solved(jobs))
        self.outcomes = [[next(found) for _ in values] * (len(self.values) // len(values)) for _ in self.levels]

    def draw(self, output: Path | None) -> Path | None:
        """Returns where the sheet is. Unless one was asked for by name, a machine that cannot draw does without."""
        from sandbox.render.png import save_picture
        from sandbox.testing.contact_sheet import Cell, contact_sheet

        rows = [
            [
                Cell(level.with_values({self.name: value}), f"{self.name} = {Parameter.written(value)}", outcome)
                for value, outcome in zip(self.values, outcomes, strict=True)
            ]
            for level, outcomes in zip(self.levels, self.outcomes, strict=True)
        ]
        try:
            routes = changes_play(self.name) and self._moment == (None, None)
            sheet = contact_sheet(rows, *self._moment, simulated, routes=routes)
        except MachineError as error:
            if output:
                self.report(None, as_json=False)
                raise
            click.echo(f"No contact sheet was drawn. {error}", err=True)
            return None
        output = output or next_capture("sweep", ".png")
        try:
            with writing(output):
                save_picture(sheet, output)
        except LevelError:
            self.report(None, as_json=False)  # the search may have taken minutes
            raise
        return output

    def report(self, sheet: Path | None, *, as_json: bool) -> None:
        if as_json:
            levels = [
                {
                    "path": display_path(level.document.file.path),
                    "results": [_as_json(level, each) for each in outcomes],
                }
                for level, outcomes in zip(self.levels, self.outcomes, strict=True)
            ]
            click.echo(
                json.dumps({"name": self.name, "values": self.values, "levels": levels, "sheet": sheet and str(sheet)})
            )
            return
        console = Console()
        (console if console.is_terminal else Console(width=10_000)).print(self._table())
        if sheet:
            click.echo(sheet)
        if lost := [each for row in self.outcomes for each in row if each.result == "no route"]:
            timed = "* The time limit ended this search. " * any(not each.finished for each in lost)
            click.echo(f"{timed}The search does not try {NOT_TRIED}.", err=True)

    def _table(self) -> Table:
        """A column for each level, since there may be more values than a terminal is wide for."""
        columns = (
            Column(Text(level.document.file.path.stem), footer=Text(self._where_won(outcomes)), overflow="fold")
            for level, outcomes in zip(self.levels, self.outcomes, strict=True)
        )
        table = Table(
            Column(Text(self.name), footer="Can be won at", overflow="fold"), *columns, box=box.SIMPLE, show_footer=True
        )
        for value, outcomes in zip(self.values, zip(*self.outcomes, strict=True), strict=True):
            table.add_row(Text(Parameter.written(value)), *map(_cell, outcomes))
        return table

    def _where_won(self, outcomes: list[Outcome]) -> str:
        runs = groupby(zip(self.values, outcomes, strict=True), lambda each: each[1].result == "won")
        won = [[Parameter.written(value) for value, _ in run] for wins, run in runs if wins]
        if isinstance(self.values[0], str | bool):
            return ", ".join(value for run in won for value in run) or "-"
        return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in won) or "-"

    def _levels(self, name: str) -> Iterator[Level]:
        """Of a folder, those with a goal, if it has any."""
        if not (path := as_path(name)).is_dir():
            yield level_from(name, self._settings)
            return
        levels = [level_from(each, self._settings) for each in json_files_under(path) if kind_of(each) == "level"]
        if not levels:
            raise LevelError(Problem(name, "there are no levels in this folder", 1))
        yield from [each for each in levels if each.layout.counts[Goal]] or levels

    def _values(self, text: str, steps: int) -> list[Value]:
        values = [self._read(each) for each in text.split(":" if ":" in text else ",")]
        if ":" in text and len(values) != 2:
            raise click.BadParameter(f"{text!r} {_FORM}", param_hint="the last argument")
        first, last = values[0], values[-1]
        if ":" in text and not isinstance(first, str | bool) and not isinstance(last, str):
            digits = 2 - math.floor(math.log10(abs(last - first) or 1))  # to a hundredth of the range, or finer
            between = [first + (last - first) * step / (steps - 1) for step in range(1, steps - 1)]
            values = [
                first,
                *(round(each) if isinstance(first, int) else round(each, digits) for each in between),
                last,
            ]
        return list(dict.fromkeys(values))

    def _read(self, text: str) -> Value:
        """In every level, since each folder has its own bends."""
        layers = [given_layer(level.declared, "sweep", {self.name: text}) for level in self.levels]
        for level, layer in zip(self.levels, layers, strict=True):  # a broken bend that is swept is in use
            own = () if layer.values else level.broken_bends.get(self.name.rpartition(".")[0], ())
            raise_any([*own, *level.with_values(layer.values).bend_errors()])
        return layers[0].values[self.name]


def _as_json(level: Level, outcome: Outcome) -> dict[str, object]:
    return {key: value for key, value in solving.as_json(level, outcome).items() if key != "coins_missed"}


def _cell(outcome: Outcome) -> Text:
    if outcome.result == "won" and outcome.route:
        return Text(f"won, {outcome.route.ticks * TICK:.1f} s" + " (saved route)" * bool(outcome.source), "green")
    return (
        Text("no goal", "dim")
        if outcome.result == "no goal"
        else Text("no route" + "*" * (not outcome.finished), "red")
    )
