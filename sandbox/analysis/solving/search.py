"""A best-first search over moves of the real player. What a move is depends on the kind of level."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count
from typing import NamedTuple

import numpy as np

from sandbox.analysis.solving.search_world import SearchState, SearchWorld
from sandbox.level.objects.builtin import Coin, Goal
from sandbox.sim.objects.moving_platforms_and_enemies import DoorBody, KinematicBody
from sandbox.state import NEVER, TICK_RATE, Command
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Point

Inputs = tuple[tuple[int, Command], ...]
StateKey = tuple[Hashable, Hashable]  # states with the same are taken for one: the place, and the moment

_HEURISTIC_WEIGHT = 2.0  # the weight of the way still to go, against the time taken
_REVISIT_COST = 60  # ticks, for each earlier visit to the same place
_REFERENCE_CELL_COUNT = 1000  # in a level for which a grain's patience is meant
_BOUNDS_MARGIN = 12.0  # m past the last object, where a level has no end


class MoveTier(IntEnum):
    """Walking on new ground is cheap, and spares most jumps, so it always comes first. The rest share the work."""

    WALK = 0
    JUMP = 1
    REVISIT = 2  # at a known place, but at another moment
    AIR = 3


_TIER_WEIGHTS = {MoveTier.JUMP: 5, MoveTier.REVISIT: 3, MoveTier.AIR: 2}


class SearchResolution(NamedTuple):
    cell_size: float  # m; states closer than this count as one
    air_interval: int  # ticks between the moments of a flight at which the input may change
    phase_count: int  # how many of the nearest movers' phases tell states apart
    stall_budgets: tuple[float, float]  # ticks that AGAIN and AIR may each spend without reaching anywhere new


COARSE, FINE = SearchResolution(0.5, 12, 1, (150_000, 20_000)), SearchResolution(0.25, 5, 2, (40_000, 60_000))


@dataclass(slots=True, eq=False)
class SearchNode:
    state: SearchState
    parent: SearchNode | None = None
    inputs: Inputs = ()  # since the parent
    penalty: int = 0  # ticks of penalty, for leaning on what may shift

    def ancestry(self) -> list[SearchNode]:
        """From the root to here."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]


@dataclass
class SearchResults:
    """What all the searches of one level add to."""

    nearest: tuple[float, Point]  # the least metres to a goal, and from where
    nearest_inputs: Inputs = ()  # which leads there
    nearest_ticks: int = 0
    coins: set[int] = field(default_factory=set)  # the numbers of those touched
    cells: set[tuple[int, int]] = field(default_factory=set)  # of a floor, that were crossed
    ground_points: set[Point] = field(default_factory=set)  # points of the ground
    ticks: int = 0  # rehearsed


class RouteSearch:
    def __init__(
        self, rehearsal: SearchWorld, findings: SearchResults, before: Inputs, avoid: tuple[Point, ...]
    ) -> None:
        """`before` is what led to the rehearsal's start. No move passes near a place in `avoid`."""
        self.world, self.results, self.prefix, self.avoid = rehearsal, findings, before, avoid
        self.resolution, self.layout = COARSE, rehearsal.layout
        self.win: SearchNode | None = None
        self.bumps: dict[tuple[int, Command], SearchNode] = {}  # by the loose body, and the way that it would be pushed
        self._goals = self._centres(Goal)
        self._coins, self._targets, self._time_weight = self._centres(Coin), _coordinate_array(self._goals), 1.0
        self._seeks_coins = False
        self._seen: set[Hashable] = set()
        self._visits: Counter[Hashable] = Counter()
        self._queues: list[list[tuple[float, int, SearchNode, float]]] = [
            [] for _ in MoveTier
        ]  # the last is a surcharge
        self._ticks_spent, self._order, self._grounded_nodes = [0] * len(MoveTier), count(), list[SearchNode]()
        self._ticks_spent_at_progress = list(self._ticks_spent)
        self._ticks_per_metre = TICK_RATE / max(rehearsal.player.params.run_speed, 0.1)  # ticks to a metre
        left, bottom, right, top = self.layout.bounds
        self._bounds = left - _BOUNDS_MARGIN, bottom - _BOUNDS_MARGIN, right + _BOUNDS_MARGIN, top + _BOUNDS_MARGIN

    def begin(self) -> None:
        self.world.restore(self.world.start)
        self.visit(SearchNode(self.world.start), ("start", ()))

    def run(self, deepest: MoveTier = MoveTier.AIR) -> Iterator[None]:
        """Yields after each state, until there are no more."""
        while waiting := [
            each for each in MoveTier if self._queues[each] and each <= deepest and self._has_budget(each)
        ]:
            tier = min(waiting, key=self._tier_priority)
            cost, _, node, surcharge = heapq.heappop(self._queues[tier])
            if self._seeks_coins and self._cost(node) + surcharge > cost + 1:  # the coin that it was near is found
                self.enqueue(node, tier, surcharge)
            else:
                ticks = self.results.ticks
                self.expand(node, tier)
                self._ticks_spent[tier] += self.results.ticks - ticks
            yield

    def refine(self) -> None:
        """Start again from every footing that is known, and tell more states apart."""
        self.resolution, self._seen = FINE, set()
        self._visits.clear()
        self._ticks_spent_at_progress = list(self._ticks_spent)
        for node in self._grounded_nodes:
            self.enqueue(node, MoveTier.REVISIT)

    def seek_coins(self) -> None:
        """How long the way to one takes is of no account."""
        self._seeks_coins, self._time_weight = True, 0.1
        self._update_targets()
        for queue in self._queues:
            queue[:] = sorted((self._cost(node) + more, order, node, more) for _, order, node, more in queue)

    def inputs_to(self, node: SearchNode) -> Inputs:
        return self.prefix + tuple(entry for each in node.ancestry() for entry in each.inputs)

    def expand(self, node: SearchNode, tier: MoveTier) -> None:
        raise NotImplementedError

    def try_near_misses(self) -> Iterator[None]:
        """With no route: the moves that were left out as hopeless, so that the nearest attempt shows a near miss."""
        yield from ()

    def nearest_grounded_nodes(self, count: int) -> list[SearchNode]:
        if not self._goals or self._seeks_coins:
            return []
        return heapq.nsmallest(count, self._grounded_nodes, key=lambda each: self._distance(each.state, self._targets))

    def visit(self, node: SearchNode, key: StateKey, *, in_air: bool = False) -> bool:
        """Queue a state, unless one like it has been seen."""
        if key in self._seen:
            return False
        self._seen.add(key)
        place = (node.state.x // 1, node.state.y // 1) if in_air else key[0]
        visits = self._visits[place]
        self._visits[place] += 1
        if not visits:
            self._ticks_spent_at_progress = list(self._ticks_spent)
        self.enqueue(
            node, MoveTier.AIR if in_air else MoveTier.REVISIT if visits else MoveTier.WALK, _REVISIT_COST * visits
        )
        if not in_air:
            self._grounded_nodes.append(node)
            self.update_nearest(node)
        return True

    def enqueue(self, node: SearchNode, tier: MoveTier, surcharge: float = 0) -> None:
        heapq.heappush(self._queues[tier], (self._cost(node) + surcharge, next(self._order), node, surcharge))

    def is_new(self, key: StateKey) -> bool:
        return key not in self._seen

    def step(self, start: SearchNode, inputs: Inputs) -> bool:
        """One tick of a move that began at `start`. Returns False if the move must be given up."""
        rehearsal, command = self.world, inputs[-1][1]
        rehearsal.step(command)
        self.results.ticks += 1
        for each in rehearsal.touched_triggers:
            if each.index in self._coins and each.index not in self.results.coins:
                self.results.coins.add(each.index)
                self._update_targets()
            elif each.index in self._goals and self.win is None and not self._seeks_coins:
                self.win = SearchNode(rehearsal.save(), start, inputs)
        capsule, (left, bottom, right, top) = rehearsal.player.mover, self._bounds
        if body := rehearsal.bumped_body:
            if rehearsal.player.movement.grounded and not command.jump:
                self.bumps.setdefault((body.index, command), SearchNode(rehearsal.save(), start, inputs))
            return False
        if self.avoid and any(
            math.dist(each, (capsule.x, capsule.y)) < self.resolution.cell_size for each in self.avoid
        ):
            return False
        inside = left < capsule.x < right and (bottom < capsule.y < top or not self.layout.on_floor)
        return inside and not rehearsal.dead

    def switch_states(self, spot: SearchState) -> Hashable:
        """Which switches are on, and which of their doors and platforms have left home."""
        if not spot.tick_counters:
            return ()
        states = zip(self.world.switchable, spot.tick_counters, strict=True)
        return tuple(clock > 0 if each.kinematic else bool(spot.touched[each.index] != NEVER) for each, clock in states)

    def timers(self, spot: SearchState) -> tuple[int, ...]:
        """Half seconds since each switch that will soon go off was let go of."""
        states = zip(self.world.game.controls, spot.tick_counters, strict=False)
        running = (clock for each, clock in states if each.obj.time and spot.touched[each.index] != NEVER)
        return tuple((spot.tick - clock) * 2 // TICK_RATE for clock in running)

    def phases(self, spot: SearchState) -> tuple[Hashable, ...]:
        """What tells two visits to one place apart. Where this is empty, waiting changes nothing."""
        near = (
            self.world.kinematic_bodies_in_range(spot)[: self.resolution.phase_count] if self.world.path_bounds else []
        )
        return *((mover.index, _phase(mover, clock, self.resolution)) for mover, clock in near), *self.timers(spot)

    def _has_budget(self, tier: MoveTier) -> bool:
        """A larger level gets longer, since it has more places where the one way on could be."""
        if tier < MoveTier.REVISIT:
            return True
        patience = self.resolution.stall_budgets[tier - MoveTier.REVISIT] * max(
            len(self._visits) / _REFERENCE_CELL_COUNT, 1
        )
        return self._ticks_spent[tier] - self._ticks_spent_at_progress[tier] < patience

    def _tier_priority(self, tier: MoveTier) -> float:
        return -1 if tier is MoveTier.WALK else self._ticks_spent[tier] / _TIER_WEIGHTS[tier]

    def _update_targets(self) -> None:
        if self._seeks_coins:
            self._targets = _coordinate_array(
                {key: at for key, at in self._coins.items() if key not in self.results.coins}
            )

    def _cost(self, node: SearchNode) -> float:
        distance = self._distance(node.state, self._targets) if len(self._targets) else 0
        return self._time_weight * node.state.tick + node.penalty + _HEURISTIC_WEIGHT * self._ticks_per_metre * distance

    def _distance(self, spot: SearchState, targets: FloatArray) -> float:
        across, along = self.layout.periods
        return float(np.hypot(wrap(targets[0] - spot.x, across), wrap(targets[1] - spot.y, along)).min())

    def update_nearest(self, node: SearchNode) -> None:
        findings, spot = self.results, node.state
        if self._goals and not self._seeks_coins and (gap := self._distance(spot, self._targets)) < findings.nearest[0]:
            findings.nearest = gap, (spot.x, spot.y)
            findings.nearest_inputs, findings.nearest_ticks = self.inputs_to(node), spot.tick

    def _centres(self, kind: type) -> dict[int, Point]:
        return {number: each.at for number, each in enumerate(self.layout.objects) if isinstance(each, kind)}


def _coordinate_array(points: dict[int, Point]) -> FloatArray:
    """The xs and the ys; with no points, empty."""
    return np.array(list(points.values()), float).T


def _phase(mover: KinematicBody, clock: int, grain: SearchResolution) -> int:
    speed = max(mover.obj.speed, 1e-6)
    ticks = min(max(2 * grain.cell_size / speed * TICK_RATE, 8), TICK_RATE)
    cycle = math.inf if isinstance(mover, DoorBody) else max(2 * mover.path.length / speed * TICK_RATE, 1)
    return int(clock % min(cycle, 600 * TICK_RATE) // ticks)
