"""`check`: finds the files meant, and reports on each."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click

from sandbox.analysis.lint import lint
from sandbox.level.assets import AssetShelf
from sandbox.level.folders import Kind, json_files_under, kind_of
from sandbox.level.loading import check_params_file, conversion_of, open_level
from sandbox.level.paths import as_path, display_path
from sandbox.level.problems import LevelError, Problem
from sandbox.level.replay import load_replay
from sandbox.machine import MachineError

if TYPE_CHECKING:
    from sandbox.render.renderer import Renderer

_NO_OPENGL = "There is no OpenGL 3.3 here, so bends were not compiled, and the lints that need them were left out."


@dataclass
class Verdict:
    path: str
    kind: Kind
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


class Checker:
    def __init__(self, settings: dict[str, str], *, strict: bool) -> None:
        self._settings, self._strict = settings, strict
        self._printed: set[Problem] = set()  # levels share params.json and bends, whose problems are told once
        self._lacks_opengl, self._shelf = False, AssetShelf()
        self._passed_over: list[str] = []

    def run(self, names: Iterable[str], *, as_json: bool) -> bool:
        """Returns whether everything passed."""
        verdicts = []
        for verdict in self._verdicts(names):
            verdicts.append(verdict)
            if not as_json:
                self._print(verdict)
        for path in self._passed_over:
            click.echo(f"{path}: passed over, since it is not a level, a replay or params.json", err=True)
        if self._lacks_opengl:
            click.echo(_NO_OPENGL, err=True)
        passed = all(map(self._passes, verdicts))
        if as_json:
            files: list[dict[str, Any]] = [asdict(each) | {"ok": self._passes(each)} for each in verdicts]
            click.echo(json.dumps({"ok": passed, "bends_checked": not self._lacks_opengl, "files": files}))
        return passed

    def _passes(self, verdict: Verdict) -> bool:
        return not verdict.errors and not (self._strict and verdict.warnings)

    def _verdicts(self, names: Iterable[str]) -> Iterator[Verdict]:
        for name in names:
            path = as_path(name)
            if not path.is_dir():
                kind = kind_of(path) if path.is_file() else "level"
                yield self._judge(name, "level" if kind == "other" else kind)
                continue
            kinds = {each: kind_of(each) for each in json_files_under(path)}
            yield from (self._judge(str(each), kind) for each, kind in kinds.items() if kind != "other")
            others = [
                each
                for each, kind in kinds.items()
                if kind == "other" and not each.name.endswith((".schema.json", ".bendbox.json"))
            ]
            self._passed_over += map(display_path, others)
            if not {"level", "replay"} & set(kinds.values()):
                yield Verdict(name, "other", [Problem(name, "there are no levels in this folder", 1)])

    def _judge(self, name: str, kind: Kind) -> Verdict:
        verdict = Verdict(display_path(as_path(name)), kind)
        try:
            if kind == "replay":
                load_replay(name)
            elif kind == "params":
                check_params_file(as_path(name))
            else:
                level, conversion = open_level(name, self._settings, "--set"), conversion_of(name)
                verdict.errors = [*self._shelf.of(level).problems, *level.tiling_problems()]
                verdict.warnings = lint(level, self._renderer.check(level) if self._renderer else None)
                verdict.warnings += conversion.warnings if conversion else []
                for line in conversion.account() if conversion else ():
                    click.echo(line, err=True)
        except LevelError as error:
            verdict.errors = list(dict.fromkeys([*verdict.errors, *error.problems]))
        return verdict

    @cached_property
    def _renderer(self) -> Renderer | None:
        from sandbox.testing.screenshot import headless_renderer

        try:
            return headless_renderer()
        except MachineError:
            self._lacks_opengl = True
            return None

    def _print(self, verdict: Verdict) -> None:
        for problem in verdict.errors:
            if problem not in self._printed:
                click.echo(problem, err=True)
        self._printed.update(verdict.errors)
        for warning in verdict.warnings:
            click.echo(f"{warning.place}: warning: {warning.message}", err=True)
        counts = {"error": len(verdict.errors), "warning": len(verdict.warnings)}
        found = ", ".join(f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count)
        click.echo(f"{verdict.path}: {found or 'ok'}", err=not self._passes(verdict))
