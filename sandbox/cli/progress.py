"""Shows the progress of long work on standard error. Work that ends within two seconds shows none."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

_SHOW_DELAY = 2.0  # s
_LINE_INTERVAL = 10.0  # s between lines, where there is no terminal to draw a bar in


@contextmanager
def progress(label: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the amount done so far."""
    due = time.monotonic() + _SHOW_DELAY
    update_bar: Callable[[int], None] | None = None

    def report(done: int) -> None:
        nonlocal due, update_bar
        if time.monotonic() < due:
            return
        if sys.stderr.isatty():
            update_bar = update_bar or stack.enter_context(_progress_bar(label, total))
            update_bar(done)
        else:
            due = time.monotonic() + _LINE_INTERVAL
            print_progress(label, done, total, unit)

    with ExitStack() as stack:
        yield report


def print_progress(label: str, done: int, total: int, unit: str) -> None:
    click.echo(f"{label}: {done:,} of {total:,} {unit} ({done / total:.0%})", err=True)


@contextmanager
def _progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
