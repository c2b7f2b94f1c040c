"""Finds a route, and believes it only once the real simulation has been played along it to a win."""

from __future__ import annotations

import heapq
import math
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import partial
from itertools import count

import numpy as np

from sandbox.analysis.solving.crate_pushing import push_body
from sandbox.analysis.solving.platformer_search import PlatformerSearch
from sandbox.analysis.solving.result import SolveResult
from sandbox.analysis.solving.search import Inputs, MoveTier, RouteSearch, SearchNode, SearchResults
from sandbox.analysis.solving.search_world import SearchWorld
from sandbox.analysis.solving.top_down_search import FLOOR_CELL, TopDownSearch
from sandbox.level.loading import Level
from sandbox.level.objects.builtin import Coin, Goal
from sandbox.level.replay import Replay
from sandbox.sim.simulation import Simulation
from sandbox.state import NEVER, TICK_RATE, Command, Snapshot
from sandbox.util.maths import wrap, wrap_point
from sandbox.util.types import Point

SolverTask = Iterator[None]  # it yields every few milliseconds, so that it can be stopped

_MAX_DIVERGENCE = 0.15  # m between the rehearsal and the real thing
_MIN_SETTLE_TICKS = 40  # ticks; bodies that are still sooner were never really moving
_MAX_REPAIRS = 8
_MAX_PUSHES = 3  # one after another
_EXPLORE_STALL_TICKS = 30_000  # ticks of search with no new ground
_PUSH_CLEARANCE = 3.0  # m from a push, within which new ground is only where the crate stood
_COIN_TIME = 10.0  # s, once the goal is settled
# What to try first.
_SEARCH, _REPAIR, _PUSH, _REFINE = range(4)


class Solver:
    """`find_route`, then `explore`; either can be left off at any point, and `outcome` says how things stand."""

    def __init__(self, level: Level, saved: Mapping[str, Replay] | None = None) -> None:
        """`saved` routes, by name, are tried first. Only their input counts, not the parameters that they carry."""
        self._level, self._saved = level.with_values({"explorer.mode": "off"}), saved or {}
        self._coins = {number for number, each in enumerate(level.layout.objects) if isinstance(each, Coin)}
        (x, y), periods = level.layout.spawn, level.layout.periods
        goals = (each.at for each in level.layout.objects if isinstance(each, Goal))
        gaps = [math.hypot(*wrap_point((at[0] - x, at[1] - y), periods)) for at in goals]
        self._has_goal, self._results, self._order = bool(gaps), SearchResults((min(gaps, default=0), (x, y))), count()
        self._route: Replay | None = None
        self._source, self._repairs, self._exploring = "", 0, False
        self._task_queue: list[tuple[float, int, Callable[[], SolverTask]]] = []
        self._current_task: SolverTask = iter(())
        self._search: RouteSearch | None = None
        self._waits: set[int] = set()  # the ticks that have been waited for
        self._finished = False
        self._schedule(_SEARCH, partial(self._search_from, (), 0))

    def find_route(self) -> SolverTask:
        for name, replay in self._saved.items() if self._has_goal else ():
            if self._route is None:
                yield from self._verify(replay.inputs, replay.ticks + TICK_RATE)
                self._source = name if self._route else ""
        yield from self._run_tasks(lambda: self._route is not None or not self._has_goal)

    def explore(self, *, all_ground: bool = False) -> SolverTask:
        """Go on for the coins; with `all_ground`, also for as long as new ground keeps turning up."""
        self._exploring, findings, last_gain = True, self._results, (-1, 0)
        if self._search:
            self._search.seek_coins()

        def enough() -> bool:
            nonlocal last_gain
            if (known := len(findings.ground_points) + len(findings.cells)) != last_gain[0]:
                last_gain = known, findings.ticks
            return self._coins <= findings.coins and not (
                all_ground and findings.ticks < last_gain[1] + _EXPLORE_STALL_TICKS
            )

        yield from self._run_tasks(enough)

    def result(self) -> SolveResult:
        findings, periods = self._results, self._level.layout.periods
        cells = (np.reshape(sorted(findings.cells), (-1, 2)) + 0.5) * FLOOR_CELL
        gap, nearest = findings.nearest
        return SolveResult(
            "won" if self._route else "no route" if self._has_goal else "no goal",
            self._route or (_make_replay(findings.nearest_inputs, findings.nearest_ticks) if self._has_goal else None),
            self._source,
            self._finished,
            wrap_point(nearest, periods),
            gap,
            tuple(sorted(self._coins - findings.coins)),
            np.vstack([cells, np.reshape(sorted(findings.ground_points), (-1, 2))]),
            self._exploring or (self._has_goal and not self._route),
        )

    def _run_tasks(self, enough: Callable[[], bool]) -> SolverTask:
        self._finished = False
        while not enough():
            if next(self._current_task, self) is self:
                if not self._task_queue:
                    break
                self._current_task = heapq.heappop(self._task_queue)[2]()
            yield
        self._finished = True

    def _schedule(self, rank: float, work: Callable[[], SolverTask]) -> None:
        heapq.heappush(self._task_queue, (rank, next(self._order), work))

    def _search_from(self, inputs: Inputs, ticks: int, avoid: tuple[Point, ...] = (), pushes: int = 0) -> SolverTask:
        simulation = Simulation(self._level)
        yield from _yield_each_second(simulation.play(ticks, _make_replay(inputs, ticks)))
        search = self._start_search(simulation, inputs, avoid)
        yield from self._run_search(search, pushes)
        if not pushes:
            self._schedule(_REFINE, partial(self._refine, search))

    def _start_search(self, simulation: Simulation, inputs: Inputs, avoid: tuple[Point, ...] = ()) -> RouteSearch:
        rehearsal = SearchWorld(self._level, simulation.snapshot, simulation.save_state())
        search = (TopDownSearch if self._level.layout.on_floor else PlatformerSearch)(
            rehearsal, self._results, inputs, avoid
        )
        search.begin()
        return search

    def _refine(self, search: RouteSearch) -> SolverTask:
        search.refine()
        yield from self._run_search(search, 0)

    def _run_search(self, search: RouteSearch, pushes: int, deepest: MoveTier = MoveTier.AIR) -> SolverTask:
        self._search, known = search, len(search.bumps)
        if self._exploring:
            search.seek_coins()
        for _ in search.run(deepest):
            if (win := search.win) and not self._exploring:
                search.win = None
                yield from self._verify_or_repair(search, win, pushes)
                if self._route is None and self._repairs < _MAX_REPAIRS:
                    self._repairs += 1
                    return
            yield
        yield from search.try_near_misses()
        for (body, command), node in list(search.bumps.items())[known:] if pushes < _MAX_PUSHES else ():
            self._schedule(
                _PUSH + pushes / _MAX_PUSHES, partial(self._try_push, search, node, body, command, pushes + 1)
            )

    def _verify_or_repair(self, search: RouteSearch, win: SearchNode, pushes: int) -> SolverTask:
        """If crates have upset the plan: let them settle first, go on from where they left the player, or keep away."""
        inputs = search.inputs_to(win)
        played = yield from self._verify(inputs, win.state.tick + TICK_RATE // 2)
        if self._route or self._repairs >= _MAX_REPAIRS:
            return
        line, periods = win.ancestry(), self._level.layout.periods
        for node in line:
            (x, y), deaths = played[node.state.tick]
            if deaths or math.hypot(*wrap_point((x - node.state.x, y - node.state.y), periods)) > _MAX_DIVERGENCE:
                break
        start, settled = line[0].state.tick, search.world.settled_at
        if settled > start + _MIN_SETTLE_TICKS and settled not in self._waits:
            self._waits.add(settled)
            self._schedule(
                _SEARCH, partial(self._search_from, (*search.prefix, (start, Command())), settled, (), pushes)
            )
        if not deaths:
            self._schedule(_SEARCH, partial(self._search_from, search.inputs_to(node), node.state.tick, (), pushes))
        avoid = (*search.avoid, (node.state.x, node.state.y))
        self._schedule(_REPAIR, partial(self._search_from, search.prefix, start, avoid, pushes))

    def _verify(self, inputs: Inputs, ticks: int) -> Generator[None, None, list[tuple[Point, int]]]:
        """Play it from the start. Returns where the player was at each tick, and how often they had died."""
        simulation = Simulation(self._level)
        played = [(simulation.snapshot.player.at, 0)]
        for snapshot in simulation.play(ticks, Replay(inputs)):
            played.append((snapshot.player.at, snapshot.deaths))
            if snapshot.won:
                self._route = _make_replay(inputs, snapshot.tick)
                break
            if not snapshot.tick % TICK_RATE:
                yield
        self._results.coins |= self._coins.intersection(np.flatnonzero(simulation.snapshot.touched != NEVER).tolist())
        return played

    def _try_push(self, before: RouteSearch, node: SearchNode, body: int, command: Command, pushes: int) -> SolverTask:
        """Only a push that opens something up gets a whole search of its own."""
        simulation, inputs = Simulation(self._level), before.inputs_to(node)
        yield from _yield_each_second(simulation.play(node.state.tick, Replay(inputs)))
        if not (yield from push_body(simulation, body, command)):
            return
        inputs, findings = simulation.recording().inputs, self._results
        search, stood, coins = self._start_search(simulation, inputs), set(findings.ground_points), len(findings.coins)
        if not isinstance(search, PlatformerSearch):
            yield from self._run_search(search, pushes)
            return
        search.skip_known_ground()
        yield from self._run_search(search, _MAX_PUSHES, MoveTier.JUMP)
        spot, period = node.state, self._level.layout.period
        gains = any(
            abs(y - spot.y) > 0.3 or abs(wrap(x - spot.x, period)) > _PUSH_CLEARANCE
            for x, y in findings.ground_points - stood
        )
        if (
            gains
            or coins < len(findings.coins)
            or search.switch_states(search.world.start) != before.switch_states(spot)
        ):
            self._schedule(_SEARCH, partial(self._search_from, inputs, simulation.tick, (), pushes))


def solve(
    level: Level,
    saved: Mapping[str, Replay],
    seconds: float,
    *,
    coins: bool,
    heartbeat: Callable[[], None] = lambda: None,
) -> SolveResult:
    """`pulse` is called every few milliseconds, and may raise."""
    solver, deadline = Solver(level, saved), time.monotonic() + seconds
    if run_until(solver.find_route(), deadline, heartbeat) and coins:
        settled = solver.result().status != "no route"
        run_until(solver.explore(), min(deadline, time.monotonic() + _COIN_TIME) if settled else deadline, heartbeat)
    return solver.result()


def run_until(work: SolverTask, deadline: float, pulse: Callable[[], None]) -> bool:
    """Returns whether it ended before `time.monotonic` passed the deadline."""
    for _ in work:
        pulse()
        if time.monotonic() > deadline:
            return False
    return True


def _yield_each_second(snapshots: Iterator[Snapshot]) -> SolverTask:
    return (None for each in snapshots if not each.tick % TICK_RATE)


def _make_replay(inputs: Inputs, ticks: int) -> Replay:
    """With no entry that changes nothing, and all let go at the end."""
    by_tick = dict(entry for entry in inputs if entry[0] < ticks) | {ticks: Command()}
    tidy = list[tuple[int, Command]]()
    for tick, command in by_tick.items():
        if not tidy or tidy[-1][1] != command:
            tidy.append((tick, command))
    return Replay(tuple(tidy), (), ticks)
