"""`check`: finds the files meant, and reports on each."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from sandbox.analysis.lint import lint
from sandbox.level.assets.cache import AssetCache
from sandbox.level.discovery import FileKind, classify_file, walk_json_files
from sandbox.level.files.errors import LevelError, Problem
from sandbox.level.files.paths import as_path, display_path
from sandbox.level.loading import Level, check_params_file, conversion_of, open_level
from sandbox.level.replay import load_replay
from sandbox.util.machine_error import MachineError

if TYPE_CHECKING:
    from sandbox.analysis.solving.result import SolveResult
    from sandbox.render.renderer import Renderer

_NO_OPENGL = "There is no OpenGL 3.3 here, so bends were not compiled, and the lints that need them were left out."


@dataclass
class FileResult:
    path: str
    kind: FileKind
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    solve: dict[str, Any] | None = None


class SolveOptions(NamedTuple):
    seconds: float  # for each level
    routes: Path | None


class Checker:
    def __init__(self, settings: dict[str, str], *, strict: bool, solve_options: SolveOptions | None = None) -> None:
        self._settings, self._strict, self._solve_options = settings, strict, solve_options
        self._to_solve: list[tuple[FileResult, Level]] = []
        self._printed: set[Problem] = set()  # levels share params.json and bends, whose problems are told once
        self._lacks_opengl, self._assets = False, AssetCache()
        self._skipped: list[str] = []

    def run(self, names: Iterable[str], *, as_json: bool) -> bool:
        """Returns whether everything passed."""
        verdicts = []
        for verdict in self._check_all(names):
            verdicts.append(verdict)
            if not as_json and not (self._to_solve and self._to_solve[-1][0] is verdict):
                self._print(verdict)
        if self._solve_options and self._to_solve:
            self._solve(self._solve_options, quiet=as_json)
        for path in self._skipped:
            click.echo(f"{path}: passed over, since it is not a level, a replay or params.json", err=True)
        if self._lacks_opengl:
            click.echo(_NO_OPENGL, err=True)
        passed = all(map(self._passes, verdicts))
        if as_json:
            files: list[dict[str, Any]] = [_result_json(each) | {"ok": self._passes(each)} for each in verdicts]
            click.echo(json.dumps({"ok": passed, "bends_checked": not self._lacks_opengl, "files": files}))
        return passed

    def _passes(self, verdict: FileResult) -> bool:
        lost = verdict.solve is not None and verdict.solve["result"] == "no route"
        return not verdict.errors and not lost and not (self._strict and verdict.warnings)

    def _check_all(self, names: Iterable[str]) -> Iterator[FileResult]:
        for name in names:
            path = as_path(name)
            if not path.is_dir():
                kind = classify_file(path) if path.is_file() else "level"
                yield self._check_file(name, "level" if kind == "other" else kind)
                continue
            kinds = {each: classify_file(each) for each in walk_json_files(path)}
            yield from (self._check_file(str(each), kind) for each, kind in kinds.items() if kind != "other")
            others = [
                each
                for each, kind in kinds.items()
                if kind == "other" and not each.name.endswith((".schema.json", ".bendbox.json"))
            ]
            self._skipped += map(display_path, others)
            if not {"level", "replay"} & set(kinds.values()):
                yield FileResult(name, "other", [Problem(name, "there are no levels in this folder", 1)])

    def _check_file(self, name: str, kind: FileKind) -> FileResult:
        verdict = FileResult(display_path(as_path(name)), kind)
        try:
            if kind == "replay":
                load_replay(name)
            elif kind == "params":
                check_params_file(as_path(name))
            else:
                level, conversion = open_level(name, self._settings, "--set"), conversion_of(name)
                verdict.errors = [*self._assets.load(level).problems, *level.tiling_problems()]
                verdict.errors += [each for found in level.broken_bends.values() for each in found]  # in use or not
                verdict.warnings = lint(level, self._renderer.check(level) if self._renderer else None)
                verdict.warnings += self._assets.invisible_sprites(level)
                verdict.warnings += conversion.warnings if conversion else []
                for line in conversion.summary_lines() if conversion else ():
                    click.echo(line, err=True)
                if self._solve_options and not verdict.errors:
                    self._to_solve.append((verdict, level))
        except LevelError as error:
            verdict.errors = list(dict.fromkeys([*verdict.errors, *error.problems]))
        return verdict

    def _solve(self, solving: SolveOptions, *, quiet: bool) -> None:
        from sandbox.analysis.solving.batch import SolveJob
        from sandbox.analysis.solving.result import NOT_TRIED
        from sandbox.cli.solving import missed_coin_warnings, outcome_json, solve_with_progress

        paths = [level.document.file.path for _, level in self._to_solve]
        outcomes = solve_with_progress(
            [SolveJob(path, self._settings, solving.seconds, True, solving.routes) for path in paths]
        )
        taken: dict[Path, Path] = {}
        for (verdict, level), outcome, path in zip(self._to_solve, outcomes, paths, strict=True):
            verdict.solve = outcome_json(level, outcome)
            verdict.warnings += missed_coin_warnings(level, outcome)
            if solving.routes:
                verdict.errors += _store_route(outcome, path, solving.routes, taken)
            if not quiet:
                self._print(verdict, outcome.summary)
        if lost := [
            each.path
            for (each, _), outcome in zip(self._to_solve, outcomes, strict=True)
            if outcome.status == "no route"
        ]:
            click.echo(f"No route found in: {', '.join(lost)}\nThe search does not try {NOT_TRIED}.", err=True)

    @cached_property
    def _renderer(self) -> Renderer | None:
        from sandbox.testing.screenshot import headless_renderer

        try:
            return headless_renderer()
        except MachineError:
            self._lacks_opengl = True
            return None

    def _print(self, verdict: FileResult, summary: str = "") -> None:
        for problem in verdict.errors:
            if problem not in self._printed:
                click.echo(problem, err=True)
        self._printed.update(verdict.errors)
        for warning in verdict.warnings:
            click.echo(f"{warning.place}: warning: {warning.message}", err=True)
        counts = {"error": len(verdict.errors), "warning": len(verdict.warnings)}
        found = ", ".join(f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count)
        if summary:  # which is a result, whatever it says
            state = found or ("ok" if self._passes(verdict) else "")
            click.echo(f"{verdict.path}: {'; '.join(filter(None, (state, summary)))}")
        else:
            click.echo(f"{verdict.path}: {found or 'ok'}", err=not self._passes(verdict))


def _result_json(verdict: FileResult) -> dict[str, Any]:
    return {key: value for key, value in asdict(verdict).items() if value is not None}


def _store_route(outcome: SolveResult, level: Path, folder: Path, taken: dict[Path, Path]) -> list[Problem]:
    """`taken` is the level of each route so far."""
    from sandbox.analysis.solving.route_files import route_path, save_route

    path = route_path(level, folder)
    if outcome.status != "won" or not outcome.route:
        return []
    if (other := taken.setdefault(path, level)).resolve() != level.resolve():
        return [Problem(display_path(level), f"its route would replace that of {display_path(other)}; rename one", 1)]
    try:
        if outcome.source != display_path(path) and (note := save_route(outcome.route, path)):
            click.echo(note, err=True)
    except LevelError as error:
        return list(error.problems)
    return []
