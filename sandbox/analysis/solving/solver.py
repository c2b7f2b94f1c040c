"""Finds a route, and believes it only once the real simulation has been played along it to a win."""

from __future__ import annotations

import heapq
import math
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import partial
from itertools import count

import numpy as np

from sandbox.analysis.solving.floor_search import FLOOR_CELL, FloorSearch
from sandbox.analysis.solving.outcome import Outcome
from sandbox.analysis.solving.pushing import push
from sandbox.analysis.solving.search import Findings, Inputs, Node, Search, Tier
from sandbox.analysis.solving.side_search import SideSearch
from sandbox.level.loading import Level
from sandbox.level.objects import Coin, Goal
from sandbox.level.replay import Replay
from sandbox.sim.rehearsal import Rehearsal
from sandbox.sim.simulation import Simulation
from sandbox.state import NEVER, TICK_RATE, Command, Point, Snapshot, wrapped, wrapped_point

Work = Iterator[None]  # it yields every few milliseconds, so that it can be stopped

_ASTRAY = 0.15  # m between the rehearsal and the real thing
_SETTLED = 40  # ticks; bodies that are still sooner were never really moving
_MOST_REPAIRS = 8
_MOST_PUSHES = 3  # one after another
_PATIENCE = 30_000  # ticks of search with no new ground
_UNCOVERED = 3.0  # m from a push, within which new ground is only where the crate stood
_COIN_TIME = 10.0  # s, once the goal is settled
# What to try first.
_SEARCH, _REPAIR, _PUSH, _FINER = range(4)


class Solver:
    """`find_route`, then `explore`; either can be left off at any point, and `outcome` says how things stand."""

    def __init__(self, level: Level, saved: Mapping[str, Replay] | None = None) -> None:
        """`saved` routes, by name, are tried first. Only their input counts, not the parameters that they carry."""
        self._level, self._saved = level.with_values({"explorer.mode": "off"}), saved or {}
        self._coins = {number for number, each in enumerate(level.layout.objects) if isinstance(each, Coin)}
        (x, y), periods = level.layout.spawn, level.layout.periods
        goals = (each.at for each in level.layout.objects if isinstance(each, Goal))
        gaps = [math.hypot(*wrapped_point((at[0] - x, at[1] - y), periods)) for at in goals]
        self._has_goal, self._findings, self._order = bool(gaps), Findings((min(gaps, default=0), (x, y))), count()
        self._route: Replay | None = None
        self._source, self._repairs, self._exploring = "", 0, False
        self._agenda: list[tuple[float, int, Callable[[], Work]]] = []
        self._current: Work = iter(())
        self._search: Search | None = None
        self._waits: set[int] = set()  # the ticks that have been waited for
        self._finished = False
        self._plan(_SEARCH, partial(self._search_from, (), 0))

    def find_route(self) -> Work:
        for name, replay in self._saved.items() if self._has_goal else ():
            if self._route is None:
                yield from self._confirm(replay.inputs, replay.ticks + TICK_RATE)
                self._source = name if self._route else ""
        yield from self._work(lambda: self._route is not None or not self._has_goal)

    def explore(self, *, all_ground: bool = False) -> Work:
        """Go on for the coins; with `all_ground`, also for as long as new ground keeps turning up."""
        self._exploring, findings, last_gain = True, self._findings, (-1, 0)
        if self._search:
            self._search.seek_coins()

        def enough() -> bool:
            nonlocal last_gain
            if (known := len(findings.stood) + len(findings.cells)) != last_gain[0]:
                last_gain = known, findings.ticks
            return self._coins <= findings.coins and not (all_ground and findings.ticks < last_gain[1] + _PATIENCE)

        yield from self._work(enough)

    def outcome(self) -> Outcome:
        findings, periods = self._findings, self._level.layout.periods
        cells = (np.reshape(sorted(findings.cells), (-1, 2)) + 0.5) * FLOOR_CELL
        gap, nearest = findings.nearest
        return Outcome(
            "won" if self._route else "no route" if self._has_goal else "no goal",
            self._route or (_replay(findings.attempt, findings.attempt_ticks) if self._has_goal else None),
            self._source,
            self._finished,
            wrapped_point(nearest, periods),
            gap,
            tuple(sorted(self._coins - findings.coins)),
            np.vstack([cells, np.reshape(sorted(findings.stood), (-1, 2))]),
            self._exploring or (self._has_goal and not self._route),
        )

    def _work(self, enough: Callable[[], bool]) -> Work:
        self._finished = False
        while not enough():
            if next(self._current, self) is self:
                if not self._agenda:
                    break
                self._current = heapq.heappop(self._agenda)[2]()
            yield
        self._finished = True

    def _plan(self, rank: float, work: Callable[[], Work]) -> None:
        heapq.heappush(self._agenda, (rank, next(self._order), work))

    def _search_from(self, inputs: Inputs, ticks: int, avoid: tuple[Point, ...] = (), pushes: int = 0) -> Work:
        simulation = Simulation(self._level)
        yield from _in_seconds(simulation.play(ticks, _replay(inputs, ticks)))
        search = self._start(simulation, inputs, avoid)
        yield from self._run(search, pushes)
        if not pushes:
            self._plan(_FINER, partial(self._refine, search))

    def _start(self, simulation: Simulation, inputs: Inputs, avoid: tuple[Point, ...] = ()) -> Search:
        rehearsal = Rehearsal(self._level, simulation.snapshot, simulation.bookmark())
        search = (FloorSearch if self._level.layout.on_floor else SideSearch)(rehearsal, self._findings, inputs, avoid)
        search.begin()
        return search

    def _refine(self, search: Search) -> Work:
        search.refine()
        yield from self._run(search, 0)

    def _run(self, search: Search, pushes: int, deepest: Tier = Tier.AIR) -> Work:
        self._search, known = search, len(search.bumps)
        if self._exploring:
            search.seek_coins()
        for _ in search.steps(deepest):
            if (win := search.win) and not self._exploring:
                search.win = None
                yield from self._try(search, win, pushes)
                if self._route is None and self._repairs < _MOST_REPAIRS:
                    self._repairs += 1
                    return
            yield
        yield from search.reach_out()
        for (body, command), node in list(search.bumps.items())[known:] if pushes < _MOST_PUSHES else ():
            self._plan(_PUSH + pushes / _MOST_PUSHES, partial(self._push, search, node, body, command, pushes + 1))

    def _try(self, search: Search, win: Node, pushes: int) -> Work:
        """If crates have upset the plan: let them settle first, go on from where they left the player, or keep away."""
        inputs = search.inputs_to(win)
        played = yield from self._confirm(inputs, win.spot.tick + TICK_RATE // 2)
        if self._route or self._repairs >= _MOST_REPAIRS:
            return
        line, periods = win.line(), self._level.layout.periods
        for node in line:
            (x, y), deaths = played[node.spot.tick]
            if deaths or math.hypot(*wrapped_point((x - node.spot.x, y - node.spot.y), periods)) > _ASTRAY:
                break
        start, settled = line[0].spot.tick, search.rehearsal.settled_at
        if settled > start + _SETTLED and settled not in self._waits:
            self._waits.add(settled)
            self._plan(_SEARCH, partial(self._search_from, (*search.before, (start, Command())), settled, (), pushes))
        if not deaths:
            self._plan(_SEARCH, partial(self._search_from, search.inputs_to(node), node.spot.tick, (), pushes))
        avoid = (*search.avoid, (node.spot.x, node.spot.y))
        self._plan(_REPAIR, partial(self._search_from, search.before, start, avoid, pushes))

    def _confirm(self, inputs: Inputs, ticks: int) -> Generator[None, None, list[tuple[Point, int]]]:
        """Play it from the start. Returns where the player was at each tick, and how often they had died."""
        simulation = Simulation(self._level)
        played = [(simulation.snapshot.player.at, 0)]
        for snapshot in simulation.play(ticks, Replay(inputs)):
            played.append((snapshot.player.at, snapshot.deaths))
            if snapshot.won:
                self._route = _replay(inputs, snapshot.tick)
                break
            if not snapshot.tick % TICK_RATE:
                yield
        self._findings.coins |= self._coins.intersection(np.flatnonzero(simulation.snapshot.touched != NEVER).tolist())
        return played

    def _push(self, before: Search, node: Node, body: int, command: Command, pushes: int) -> Work:
        """Only a push that opens something up gets a whole search of its own."""
        simulation, inputs = Simulation(self._level), before.inputs_to(node)
        yield from _in_seconds(simulation.play(node.spot.tick, Replay(inputs)))
        if not (yield from push(simulation, body, command)):
            return
        inputs, findings = simulation.recording().inputs, self._findings
        search, stood, coins = self._start(simulation, inputs), set(findings.stood), len(findings.coins)
        if not isinstance(search, SideSearch):
            yield from self._run(search, pushes)
            return
        search.pass_over_known_ground()
        yield from self._run(search, _MOST_PUSHES, Tier.JUMP)
        spot, period = node.spot, self._level.layout.period
        gains = any(
            abs(y - spot.y) > 0.3 or abs(wrapped(x - spot.x, period)) > _UNCOVERED for x, y in findings.stood - stood
        )
        if gains or coins < len(findings.coins) or search.wiring(search.rehearsal.start) != before.wiring(spot):
            self._plan(_SEARCH, partial(self._search_from, inputs, simulation.tick, (), pushes))


def solve(
    level: Level, saved: Mapping[str, Replay], seconds: float, *, coins: bool, pulse: Callable[[], None] = lambda: None
) -> Outcome:
    """`pulse` is called every few milliseconds, and may raise."""
    solver, deadline = Solver(level, saved), time.monotonic() + seconds
    if work_until(solver.find_route(), deadline, pulse) and coins:
        settled = solver.outcome().result != "no route"
        work_until(solver.explore(), min(deadline, time.monotonic() + _COIN_TIME) if settled else deadline, pulse)
    return solver.outcome()


def work_until(work: Work, deadline: float, pulse: Callable[[], None]) -> bool:
    """Returns whether it ended before `time.monotonic` passed the deadline."""
    for _ in work:
        pulse()
        if time.monotonic() > deadline:
            return False
    return True


def _in_seconds(snapshots: Iterator[Snapshot]) -> Work:
    return (None for each in snapshots if not each.tick % TICK_RATE)


def _replay(inputs: Inputs, ticks: int) -> Replay:
    """With no entry that changes nothing, and all let go at the end."""
    by_tick = dict(entry for entry in inputs if entry[0] < ticks) | {ticks: Command()}
    tidy = list[tuple[int, Command]]()
    for tick, command in by_tick.items():
        if not tidy or tidy[-1][1] != command:
            tidy.append((tick, command))
    return Replay(tuple(tidy), (), ticks)
