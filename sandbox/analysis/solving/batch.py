"""Solves many levels at once, on all cores."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ProcessPoolExecutor, wait
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import NamedTuple

from sandbox.analysis.solving.outcome import Outcome
from sandbox.analysis.solving.processes import SPAWN, become_worker, core_count, starting_workers
from sandbox.analysis.solving.saved import saved_routes
from sandbox.analysis.solving.solver import solve
from sandbox.level.declaring import Value
from sandbox.level.loading import open_level

_GLANCE = 0.1  # s between looks at how things stand

_called_off: Event | None = None  # in a worker


class Job(NamedTuple):
    level: Path
    settings: Mapping[str, Value]
    seconds: float
    coins: bool
    routes: Path | None = None

    def run(self, pulse: Callable[[], None]) -> Outcome:
        level, saved = open_level(self.level, self.settings, "--set"), saved_routes(self.level, self.routes)
        return solve(level, saved, self.seconds, coins=self.coins, pulse=now_and_then(pulse))


def solve_all(jobs: Sequence[Job], progress: Callable[[float], None]) -> Generator[Outcome, None, None]:
    """In order. `progress` is told how many are done; one under way counts as the share of its time that it has had."""
    cores = core_count()
    if min(cores, len(jobs)) > 1:
        yield from _in_parallel(jobs, min(cores, len(jobs), 60), progress)  # Windows allows no more
        return
    for done, job in enumerate(jobs):
        start = time.monotonic()
        yield job.run(lambda: progress(done + (time.monotonic() - start) / job.seconds))  # noqa: B023


def now_and_then(call: Callable[[], None]) -> Callable[[], None]:
    due = 0.0

    def sometimes() -> None:
        nonlocal due
        if (now := time.monotonic()) > due:
            due = now + _GLANCE
            call()

    return sometimes


def _in_parallel(jobs: Sequence[Job], cores: int, progress: Callable[[float], None]) -> Iterator[Outcome]:
    with starting_workers():  # an Event starts the resource tracker's process
        called_off, starts = SPAWN.Event(), dict[int, float]()
    pool = ProcessPoolExecutor(cores, SPAWN, _start_worker, (called_off,))
    try:
        with starting_workers():
            futures = [pool.submit(_work, job) for job in jobs]
        for future in futures:
            while not wait([future], _GLANCE).done:
                open_jobs, now = [index for index, each in enumerate(futures) if not each.done()], time.monotonic()
                shares = (
                    min((now - starts.setdefault(each, now)) / jobs[each].seconds, 1) for each in open_jobs[:cores]
                )
                progress(len(jobs) - len(open_jobs) + sum(shares))
            yield future.result()
    finally:
        called_off.set()
        pool.shutdown(cancel_futures=True)


def _start_worker(called_off: Event) -> None:
    global _called_off
    _called_off = called_off
    become_worker()


def _work(job: Job) -> Outcome:
    def pulse() -> None:
        if _called_off and _called_off.is_set():
            raise CancelledError

    return job.run(pulse)
