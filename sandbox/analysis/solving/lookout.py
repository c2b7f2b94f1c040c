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

from sandbox.analysis.solving.outcome import Outcome
from sandbox.analysis.solving.processes import become_worker, core_count, give_way
from sandbox.analysis.solving.saved import saved_routes
from sandbox.analysis.solving.solver import Solver, Work
from sandbox.level.bends import Bend
from sandbox.level.declaring import Value
from sandbox.level.document import Document
from sandbox.level.file_stamp import stamp_of
from sandbox.level.folders import levels_in
from sandbox.level.layers import Layer, resolve
from sandbox.level.layout import read_layout
from sandbox.level.loading import Level, LevelFiles
from sandbox.level.objects import Goal
from sandbox.level.params import Params
from sandbox.level.replay import Replay
from sandbox.level.text import TextFile

_TURN = 0.05  # s of work on one level before the next has its turn
# s after each turn. Priority is not enough where two "cores" are the threads of one, and slow each other by a quarter.
_REST, _FEW_CORES = 0.25, 4
_IDLE_GLANCE = 1.0  # s between looks at the neighbours' files
_MOST_AT_ONCE = 8  # neighbours
_MOST_REMEMBERED = 200


class Request(NamedTuple):
    serial: int
    file: TextFile  # as it is being played, saved or not
    bends: Mapping[str, Bend]
    values: Mapping[str, Value]
    shared: Mapping[str, Value]  # tuned values that would be saved to params.json
    given: Mapping[str, Value]  # by --set


class Report(NamedTuple):
    serial: int
    own: Outcome | None  # None until it is known
    neighbours: Mapping[str, Outcome | None]  # those with a goal, by name


def serve(connection: Connection, in_play: c_bool) -> None:
    """Until the other end is closed. `in_play` says whether the window's frames matter just now."""
    become_worker()
    give_way()
    lookout, request = Lookout(), None
    with suppress(EOFError, OSError):
        while True:
            while request is None or connection.poll():
                request = connection.recv()
            stamps = _stamps(request.file.path)
            for report in lookout.survey(request):
                if report:
                    connection.send(report)
                if connection.poll(_REST if in_play.value and core_count() <= _FEW_CORES else 0):
                    break
            while not connection.poll(_IDLE_GLANCE) and stamps == _stamps(request.file.path):
                pass


class Lookout:
    def __init__(self) -> None:
        self._routes: dict[Path, Replay] = {}  # the last that won, which most changes leave as good as it was
        self._known: dict[object, Outcome] = {}

    def survey(self, request: Request) -> Iterator[Report | None]:
        """Yields after each turn of work: a report, if there is news."""
        path, document = request.file.path, Document(request.file)
        level = Level(read_layout(document), Params.of(request.values), request.bends, document)
        results: dict[Path, Outcome | None] = {path: None}
        limit, others, told = level.params.solve.time_limit, None, None
        own: Work | None = self._solve(level, limit, results, whole=True)
        while own or others is None or others:
            if own and next(own, self) is self:
                own = None
            if others is None:
                others = deque(self._neighbours(request, limit, results))
            elif others and next(work := others.popleft(), self) is not self:
                others.insert(min(len(others), _MOST_AT_ONCE - 1), work)
            state = [id(each) for each in results.values()]
            neighbours = {each.stem: outcome for each, outcome in results.items() if each != path}
            yield Report(request.serial, results[path], neighbours) if state != told else None
            told = state

    def _neighbours(self, request: Request, limit: float, results: dict[Path, Outcome | None]) -> Iterator[Work]:
        for path in levels_in(request.file.path.parent):
            if path != request.file.path and (level := _open(path, request)) and level.layout.counts[Goal]:
                results[path] = None
                yield self._solve(level, limit, results, whole=False)

    def _solve(self, level: Level, limit: float, results: dict[Path, Outcome | None], *, whole: bool) -> Work:
        """The `whole` job is to find the ground and the coins that can be reached, too."""
        path = level.document.file.path
        key = path, level.document.file.text, *level.params.in_play.values(), limit, whole
        if key not in self._known:
            solver = Solver(level, ({"": self._routes[path]} if path in self._routes else {}) | saved_routes(path))
            yield from _in_turns(solver.find_route(), limit)
            outcome = results[path] = solver.outcome()
            if outcome.route and outcome.result == "won":
                self._routes[path] = outcome.route
            if whole and outcome.result != "no route":
                yield from _in_turns(solver.explore(all_ground=not level.layout.terrain), limit)
                outcome = solver.outcome()
            self._known = dict(list(self._known.items())[-_MOST_REMEMBERED:]) | {key: outcome}
        results[path] = self._known[key]


def _in_turns(work: Work, limit: float) -> Work:
    """The limit is in seconds of the processor's time, of which a busy window leaves little."""
    for _ in range(math.ceil(limit / _TURN)):
        end = time.process_time() + _TURN
        for _ in work:
            if time.process_time() > end:
                break
        else:
            return
        yield


def _open(path: Path, request: Request) -> Level | None:
    """None if it has a mistake, which `check` is there to tell of."""
    files = LevelFiles(path)
    files.read()
    if not files.has_level:
        return None
    layers = files.shared, Layer("", request.shared), files.own, Layer("", request.given)
    return files.level().with_values(resolve(files.declared, layers).values)


def _stamps(level: Path) -> list[object]:
    with suppress(OSError):
        return [(each, stamp_of(each)) for each in sorted(level.parent.iterdir()) if each != level]
    return []
