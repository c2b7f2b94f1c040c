"""The process behind the window's badge: it keeps solving the level in play, and the others in its folder."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from ctypes import c_bool
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from sandbox.analysis.solving.result import SolveResult
from sandbox.analysis.solving.route_files import load_saved_routes
from sandbox.analysis.solving.solver import Solver, SolverTask
from sandbox.analysis.solving.worker_process import core_count, init_worker_process, lower_priority
from sandbox.level.bends import Bend
from sandbox.level.discovery import list_levels
from sandbox.level.files.file_stamp import read_stamp
from sandbox.level.files.text_file import TextFile
from sandbox.level.level_data import read_level_data
from sandbox.level.loading import Level, LevelFiles
from sandbox.level.objects.builtin import Goal
from sandbox.level.params.builtin import Params
from sandbox.level.params.parameter import ParamValue
from sandbox.level.params.sources import ParamSource, resolve_params
from sandbox.level.parsing.json_document import JsonDocument
from sandbox.level.replay import Replay

_TIME_SLICE = 0.05  # s of work on one level before the next has its turn
# s after each turn. Priority is not enough where two "cores" are the threads of one, and slow each other by a quarter.
_PAUSE, _FEW_CORES = 0.25, 4
_IDLE_POLL_INTERVAL = 1.0  # s between looks at the neighbours' files
_MAX_CONCURRENT = 8  # neighbours
_MAX_CACHED_RESULTS = 200


class SolveRequest(NamedTuple):
    serial: int
    file: TextFile  # as it is being played, saved or not
    bends: Mapping[str, Bend]
    values: Mapping[str, ParamValue]
    project_values: Mapping[str, ParamValue]  # tuned values that would be saved to params.json
    command_line_values: Mapping[str, ParamValue]  # by --set


class SolveReport(NamedTuple):
    serial: int
    current: SolveResult | None  # None until it is known
    neighbours: Mapping[str, SolveResult | None]  # those with a goal, by name


def serve(connection: Connection, in_play: c_bool) -> None:
    """Until the other end is closed. `in_play` says whether the window's frames matter just now."""
    init_worker_process()
    lower_priority()
    lookout, request = BackgroundSolver(), None
    with suppress(EOFError, OSError):
        while True:
            while request is None or connection.poll():
                request = connection.recv()
            stamps = _folder_stamps(request.file.path)
            for report in lookout.solve_folder(request):
                if report:
                    connection.send(report)
                if connection.poll(_PAUSE if in_play.value and core_count() <= _FEW_CORES else 0):
                    break
            while not connection.poll(_IDLE_POLL_INTERVAL) and stamps == _folder_stamps(request.file.path):
                pass


class BackgroundSolver:
    def __init__(self) -> None:
        self._last_routes: dict[Path, Replay] = {}  # the last that won, which most changes leave as good as it was
        self._cache: dict[object, SolveResult] = {}

    def solve_folder(self, request: SolveRequest) -> Iterator[SolveReport | None]:
        """Yields after each turn of work: a report, if there is news."""
        path, document = request.file.path, JsonDocument(request.file)
        level = Level(read_level_data(document), Params.from_values(request.values), request.bends, document)
        results: dict[Path, SolveResult | None] = {path: None}
        limit, others, told = level.params.solve.time_limit, None, None
        own: SolverTask | None = self._solve(level, limit, results, explore=True)
        while own or others is None or others:
            if own and next(own, self) is self:
                own = None
            if others is None:
                others = deque(self._neighbour_tasks(request, limit, results))
            elif others and next(work := others.popleft(), self) is not self:
                others.insert(min(len(others), _MAX_CONCURRENT - 1), work)
            state = [id(each) for each in results.values()]
            neighbours = {each.stem: outcome for each, outcome in results.items() if each != path}
            yield SolveReport(request.serial, results[path], neighbours) if state != told else None
            told = state

    def _neighbour_tasks(
        self, request: SolveRequest, limit: float, results: dict[Path, SolveResult | None]
    ) -> Iterator[SolverTask]:
        for path in list_levels(request.file.path.parent):
            if (
                path != request.file.path
                and (level := _load_neighbour(path, request))
                and level.layout.type_counts[Goal]
            ):
                results[path] = None
                yield self._solve(level, limit, results, explore=False)

    def _solve(
        self, level: Level, limit: float, results: dict[Path, SolveResult | None], *, explore: bool
    ) -> SolverTask:
        """The `whole` job is to find the ground and the coins that can be reached, too."""
        path = level.document.file.path
        key = path, level.document.file.text, *level.params.gameplay_values.values(), limit, explore
        if key not in self._cache:
            solver = Solver(
                level, ({"": self._last_routes[path]} if path in self._last_routes else {}) | load_saved_routes(path)
            )
            yield from _time_sliced(solver.find_route(), limit)
            outcome = results[path] = solver.result()
            if outcome.route and outcome.status == "won":
                self._last_routes[path] = outcome.route
            if explore and outcome.status != "no route":
                yield from _time_sliced(solver.explore(all_ground=not level.layout.terrain), limit)
                outcome = solver.result()
            self._cache = dict(list(self._cache.items())[-_MAX_CACHED_RESULTS:]) | {key: outcome}
        results[path] = self._cache[key]


def _time_sliced(work: SolverTask, limit: float) -> SolverTask:
    """The limit is in seconds of the processor's time, of which a busy window leaves little."""
    for _ in range(math.ceil(limit / _TIME_SLICE)):
        end = time.process_time() + _TIME_SLICE
        for _ in work:
            if time.process_time() > end:
                break
        else:
            return
        yield


def _load_neighbour(path: Path, request: SolveRequest) -> Level | None:
    """None if it has a mistake, which `check` is there to tell of."""
    files = LevelFiles(path)
    files.read()
    if not files.has_level:
        return None
    layers = (
        files.shared_params,
        ParamSource("", request.project_values),
        files.level_params,
        ParamSource("", request.command_line_values),
    )
    return files.build_level().with_values(resolve_params(files.param_specs, layers).values)


def _folder_stamps(level: Path) -> list[object]:
    with suppress(OSError):
        return [(each, read_stamp(each)) for each in sorted(level.parent.iterdir()) if each != level]
    return []
