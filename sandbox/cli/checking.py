"""`check`: finds the levels meant, and reports on each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from sandbox.cli.options import level_from
from sandbox.level.loading import Level
from sandbox.level.paths import display_path, levels_in
from sandbox.level.problems import LevelError, Problem
from sandbox.machine import MachineError


def check_all(names: Iterable[str], settings: dict[str, str]) -> bool:
    """Whether every level is sound. A problem that several share, as in params.json, is printed once."""
    reported: set[Problem] = set()
    can_draw = True
    for name in _levels(names):
        try:
            if Path(name).is_dir():
                raise LevelError(Problem(name, "this folder has no levels"))
            level = level_from(name, settings)
            can_draw = can_draw and _compile_bend(level)
            click.echo(f"{display_path(level.document.file.path)}: ok")
        except LevelError as error:
            for problem in error.problems:
                if problem not in reported:
                    click.echo(problem, err=True)
            reported.update(error.problems)
    return not reported


def _levels(names: Iterable[str]) -> Iterator[str]:
    for name in names:
        inside = levels_in(Path(name)) if Path(name).is_dir() else []
        yield from [str(path) for path in inside] or [name]


def _compile_bend(level: Level) -> bool:
    from sandbox.testing.screenshot import headless_renderer

    try:
        renderer = headless_renderer()
    except MachineError:
        click.echo("There is no OpenGL 3.3 here, so bends were not compiled.", err=True)
        return False
    renderer.check(level)
    return True
