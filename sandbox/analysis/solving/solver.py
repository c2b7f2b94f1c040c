"""Finds a route to the goal, and accepts it only once it has won in the real simulation."""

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

_MAX_DIVERGENCE = 0.15  # m between the search world and the real simulation
_MIN_SETTLE_TICKS = 40  # ticks; bodies that rest sooner were never really moving
_MAX_REPAIRS = 8
_MAX_PUSHES = 3  # one after another
_EXPLORE_STALL_TICKS = 30_000  # ticks of search with no new ground
_PUSH_CLEARANCE = 3.0  # m from a push, within which new ground is only where the crate stood
_COIN_TIME = 10.0  # s to search for coins, once the goal is won or there is none
# Task priorities; the lowest runs first.
_SEARCH, _REPAIR, _PUSH, _REFINE = range(4)


class Solver:
    """Schedules the searches of one level.

    Run `find_route`, and then `explore`. Either can be stopped at any point, and `result` gives what is known so far.
    """

    def __init__(self, level: Level, saved: Mapping[str, Replay] | None = None) -> None:
        """Prepare to solve a level. The `saved` routes are tried first, with their input but not their parameters."""
        self._level, self._saved = level.with_values({"explorer.mode": "off"}), saved or {}
        self._coins = {index for index, each in enumerate(level.layout.objects) if isinstance(each, Coin)}
        (x, y), periods = level.layout.spawn, level.layout.periods
        goals = (each.at for each in level.layout.objects if isinstance(each, Goal))
        distances = [math.hypot(*wrap_point((at[0] - x, at[1] - y), periods)) for at in goals]
        self._has_goal = bool(distances)
        self._results = SearchResults((min(distances, default=0), (x, y)))
        self._order = count()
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
        """Keep searching for the coins; with `all_ground`, also for as long as new ground is being found."""
        self._exploring, results, last_gain = True, self._results, (-1, 0)
        if self._search:
            self._search.seek_coins()

        def enough() -> bool:
            nonlocal last_gain
            if (known := len(results.ground_points) + len(results.cells)) != last_gain[0]:
                last_gain = known, results.ticks
            return self._coins <= results.coins and not (
                all_ground and results.ticks < last_gain[1] + _EXPLORE_STALL_TICKS
            )

        yield from self._run_tasks(enough)

    def result(self) -> SolveResult:
        results, periods = self._results, self._level.layout.periods
        cells = (np.reshape(sorted(results.cells), (-1, 2)) + 0.5) * FLOOR_CELL
        distance, nearest = results.nearest
        return SolveResult(
            "won" if self._route else "no route" if self._has_goal else "no goal",
            self._route or (_make_replay(results.nearest_inputs, results.nearest_ticks) if self._has_goal else None),
            self._source,
            self._finished,
            wrap_point(nearest, periods),
            distance,
            tuple(sorted(self._coins - results.coins)),
            np.vstack([cells, np.reshape(sorted(results.ground_points), (-1, 2))]),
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

    def _schedule(self, priority: float, task: Callable[[], SolverTask]) -> None:
        heapq.heappush(self._task_queue, (priority, next(self._order), task))

    def _search_from(self, inputs: Inputs, ticks: int, avoid: tuple[Point, ...] = (), pushes: int = 0) -> SolverTask:
        simulation = Simulation(self._level)
        yield from _yield_each_second(simulation.play(ticks, _make_replay(inputs, ticks)))
        search = self._start_search(simulation, inputs, avoid)
        yield from self._run_search(search, pushes)
        if not pushes:
            self._schedule(_REFINE, partial(self._refine, search))

    def _start_search(self, simulation: Simulation, inputs: Inputs, avoid: tuple[Point, ...] = ()) -> RouteSearch:
        world = SearchWorld(self._level, simulation.snapshot, simulation.save_state())
        search = (TopDownSearch if self._level.layout.on_floor else PlatformerSearch)(
            world, self._results, inputs, avoid
        )
        search.begin()
        return search

    def _refine(self, search: RouteSearch) -> SolverTask:
        search.refine()
        yield from self._run_search(search, 0)

    def _run_search(self, search: RouteSearch, pushes: int, max_tier: MoveTier = MoveTier.AIR) -> SolverTask:
        self._search, known = search, len(search.bumps)
        if self._exploring:
            search.seek_coins()
        for _ in search.run(max_tier):
            if (win := search.win) and not self._exploring:
                search.win = None
                yield from self._verify_or_repair(search, win, pushes)
                if self._route is None and self._repairs < _MAX_REPAIRS:
                    self._repairs += 1
                    return
            yield
        yield from search.try_near_misses()
        for (body_index, command), node in list(search.bumps.items())[known:] if pushes < _MAX_PUSHES else ():
            self._schedule(
                _PUSH + pushes / _MAX_PUSHES, partial(self._try_push, search, node, body_index, command, pushes + 1)
            )

    def _verify_or_repair(self, search: RouteSearch, win: SearchNode, pushes: int) -> SolverTask:
        """Verify a winning node, and schedule new searches if dynamic bodies made the real simulation diverge.

        They let the bodies settle first, continue from where the player really was, or avoid the point of divergence.
        """
        inputs = search.inputs_to(win)
        played = yield from self._verify(inputs, win.state.tick + TICK_RATE // 2)
        if self._route or self._repairs >= _MAX_REPAIRS:
            return
        nodes, periods = win.ancestry(), self._level.layout.periods
        for node in nodes:
            (x, y), deaths = played[node.state.tick]
            if deaths or math.hypot(*wrap_point((x - node.state.x, y - node.state.y), periods)) > _MAX_DIVERGENCE:
                break
        start, settled = nodes[0].state.tick, search.world.settled_at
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
        """Play input in the real simulation, keeping it if it wins.

        Return the player's position and deaths at each tick.
        """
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

    def _try_push(
        self, parent_search: RouteSearch, node: SearchNode, body_index: int, command: Command, pushes: int
    ) -> SolverTask:
        """Push a dynamic body, and schedule a full search from there only if that opens something up."""
        simulation, inputs = Simulation(self._level), parent_search.inputs_to(node)
        yield from _yield_each_second(simulation.play(node.state.tick, Replay(inputs)))
        if not (yield from push_body(simulation, body_index, command)):
            return
        inputs, results = simulation.recording().inputs, self._results
        search = self._start_search(simulation, inputs)
        known_ground = set(results.ground_points)
        coins = len(results.coins)
        if not isinstance(search, PlatformerSearch):
            yield from self._run_search(search, pushes)
            return
        search.skip_known_ground()
        yield from self._run_search(search, _MAX_PUSHES, MoveTier.JUMP)
        state, period = node.state, self._level.layout.period
        gains = any(
            abs(y - state.y) > 0.3 or abs(wrap(x - state.x, period)) > _PUSH_CLEARANCE
            for x, y in results.ground_points - known_ground
        )
        if (
            gains
            or coins < len(results.coins)
            or search.switch_states(search.world.start) != parent_search.switch_states(state)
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
    """Solve a level within a time limit. `heartbeat` is called every few milliseconds, and may raise to cancel."""
    solver, deadline = Solver(level, saved), time.monotonic() + seconds
    if run_until(solver.find_route(), deadline, heartbeat) and coins:
        settled = solver.result().status != "no route"
        run_until(solver.explore(), min(deadline, time.monotonic() + _COIN_TIME) if settled else deadline, heartbeat)
    return solver.result()


def run_until(task: SolverTask, deadline: float, heartbeat: Callable[[], None]) -> bool:
    """Run a task, and return whether it ended before `time.monotonic` passed the deadline."""
    for _ in task:
        heartbeat()
        if time.monotonic() > deadline:
            return False
    return True


def _yield_each_second(snapshots: Iterator[Snapshot]) -> SolverTask:
    return (None for each in snapshots if not each.tick % TICK_RATE)


def _make_replay(inputs: Inputs, ticks: int) -> Replay:
    """Make a replay with no redundant entries, which releases every button at the end."""
    by_tick = dict(entry for entry in inputs if entry[0] < ticks) | {ticks: Command()}
    entries = list[tuple[int, Command]]()
    for tick, command in by_tick.items():
        if not entries or entries[-1][1] != command:
            entries.append((tick, command))
    return Replay(tuple(entries), (), ticks)
