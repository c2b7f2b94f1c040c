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

from sandbox.level.objects import Coin, Goal
from sandbox.sim.movers import Door, Mover
from sandbox.sim.rehearsal import Rehearsal, Spot
from sandbox.state import NEVER, TICK_RATE, Command, Floats, Point, wrapped

Inputs = tuple[tuple[int, Command], ...]
Key = tuple[Hashable, Hashable]  # states with the same are taken for one: the place, and the moment

_GREED = 2.0  # the weight of the way still to go, against the time taken
_REPEAT_COST = 60  # ticks, for each earlier visit to the same place
_PLACES = 1000  # in a level for which a grain's patience is meant
_BEYOND = 12.0  # m past the last object, where a level has no end


class Tier(IntEnum):
    """Walking on new ground is cheap, and spares most jumps, so it always comes first. The rest share the work."""

    WALK = 0
    JUMP = 1
    AGAIN = 2  # at a known place, but at another moment
    AIR = 3


_SHARES = {Tier.JUMP: 5, Tier.AGAIN: 3, Tier.AIR: 2}


class Grain(NamedTuple):
    cell: float  # m; states closer than this count as one
    air_step: int  # ticks between the moments of a flight at which the input may change
    movers: int  # how many of the nearest movers' phases tell states apart
    patience: tuple[float, float]  # ticks that AGAIN and AIR may each spend without reaching anywhere new


COARSE, FINE = Grain(0.5, 12, 1, (150_000, 20_000)), Grain(0.25, 5, 2, (40_000, 60_000))


@dataclass(slots=True, eq=False)
class Node:
    spot: Spot
    parent: Node | None = None
    inputs: Inputs = ()  # since the parent
    toll: int = 0  # ticks of penalty, for leaning on what may shift

    def line(self) -> list[Node]:
        """From the root to here."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]


@dataclass
class Findings:
    """What all the searches of one level add to."""

    nearest: tuple[float, Point]  # the least metres to a goal, and from where
    attempt: Inputs = ()  # which leads there
    attempt_ticks: int = 0
    coins: set[int] = field(default_factory=set)  # the numbers of those touched
    cells: set[tuple[int, int]] = field(default_factory=set)  # of a floor, that were crossed
    stood: set[Point] = field(default_factory=set)  # points of the ground
    ticks: int = 0  # rehearsed


class Search:
    def __init__(self, rehearsal: Rehearsal, findings: Findings, before: Inputs, avoid: tuple[Point, ...]) -> None:
        """`before` is what led to the rehearsal's start. No move passes near a place in `avoid`."""
        self.rehearsal, self.findings, self.before, self.avoid = rehearsal, findings, before, avoid
        self.grain, self.layout = COARSE, rehearsal.layout
        self.win: Node | None = None
        self.bumps: dict[tuple[int, Command], Node] = {}  # by the loose body, and the way that it would be pushed
        self._goals = self._centres(Goal)
        self._coins, self._targets, self._haste = self._centres(Coin), _array(self._goals), 1.0
        self._seeks_coins = False
        self._seen: set[Hashable] = set()
        self._visits: Counter[Hashable] = Counter()
        self._queues: list[list[tuple[float, int, Node, float]]] = [[] for _ in Tier]  # the last is a surcharge
        self._spent, self._order, self._footings = [0] * len(Tier), count(), list[Node]()
        self._spent_at_gain = list(self._spent)
        self._pace = TICK_RATE / max(rehearsal.player.feel.run_speed, 0.1)  # ticks to a metre
        left, bottom, right, top = self.layout.bounds
        self._limits = left - _BEYOND, bottom - _BEYOND, right + _BEYOND, top + _BEYOND

    def begin(self) -> None:
        self.rehearsal.restore(self.rehearsal.start)
        self.offer(Node(self.rehearsal.start), ("start", ()))

    def steps(self, deepest: Tier = Tier.AIR) -> Iterator[None]:
        """Yields after each state, until there are no more."""
        while waiting := [each for each in Tier if self._queues[each] and each <= deepest and self._is_hopeful(each)]:
            tier = min(waiting, key=self._claim)
            cost, _, node, surcharge = heapq.heappop(self._queues[tier])
            if self._seeks_coins and self._cost(node) + surcharge > cost + 1:  # the coin that it was near is found
                self.queue(node, tier, surcharge)
            else:
                ticks = self.findings.ticks
                self.expand(node, tier)
                self._spent[tier] += self.findings.ticks - ticks
            yield

    def refine(self) -> None:
        """Start again from every footing that is known, and tell more states apart."""
        self.grain, self._seen = FINE, set()
        self._visits.clear()
        self._spent_at_gain = list(self._spent)
        for node in self._footings:
            self.queue(node, Tier.AGAIN)

    def seek_coins(self) -> None:
        """How long the way to one takes is of no account."""
        self._seeks_coins, self._haste = True, 0.1
        self._aim()
        for queue in self._queues:
            queue[:] = sorted((self._cost(node) + more, order, node, more) for _, order, node, more in queue)

    def inputs_to(self, node: Node) -> Inputs:
        return self.before + tuple(entry for each in node.line() for entry in each.inputs)

    def expand(self, node: Node, tier: Tier) -> None:
        raise NotImplementedError

    def reach_out(self) -> Iterator[None]:
        """With no route: the moves that were left out as hopeless, so that the nearest attempt shows a near miss."""
        yield from ()

    def nearest_footings(self, count: int) -> list[Node]:
        if not self._goals or self._seeks_coins:
            return []
        return heapq.nsmallest(count, self._footings, key=lambda each: self._distance(each.spot, self._targets))

    def offer(self, node: Node, key: Key, *, in_air: bool = False) -> bool:
        """Queue a state, unless one like it has been seen."""
        if key in self._seen:
            return False
        self._seen.add(key)
        place = (node.spot.x // 1, node.spot.y // 1) if in_air else key[0]
        visits = self._visits[place]
        self._visits[place] += 1
        if not visits:
            self._spent_at_gain = list(self._spent)
        self.queue(node, Tier.AIR if in_air else Tier.AGAIN if visits else Tier.WALK, _REPEAT_COST * visits)
        if not in_air:
            self._footings.append(node)
            self.note_nearness(node)
        return True

    def queue(self, node: Node, tier: Tier, surcharge: float = 0) -> None:
        heapq.heappush(self._queues[tier], (self._cost(node) + surcharge, next(self._order), node, surcharge))

    def is_new(self, key: Key) -> bool:
        return key not in self._seen

    def step(self, start: Node, inputs: Inputs) -> bool:
        """One tick of a move that began at `start`. Returns False if the move must be given up."""
        rehearsal, command = self.rehearsal, inputs[-1][1]
        rehearsal.step(command)
        self.findings.ticks += 1
        for each in rehearsal.met:
            if each.index in self._coins and each.index not in self.findings.coins:
                self.findings.coins.add(each.index)
                self._aim()
            elif each.index in self._goals and self.win is None and not self._seeks_coins:
                self.win = Node(rehearsal.save(), start, inputs)
        capsule, (left, bottom, right, top) = rehearsal.player.capsule, self._limits
        if body := rehearsal.bumped:
            if rehearsal.player.motion.grounded and not command.jump:
                self.bumps.setdefault((body.index, command), Node(rehearsal.save(), start, inputs))
            return False
        if self.avoid and any(math.dist(each, (capsule.x, capsule.y)) < self.grain.cell for each in self.avoid):
            return False
        inside = left < capsule.x < right and (bottom < capsule.y < top or not self.layout.on_floor)
        return inside and not rehearsal.dead

    def wiring(self, spot: Spot) -> Hashable:
        """Which switches are on, and which of their doors and platforms have left home."""
        if not spot.clocks:
            return ()
        states = zip(self.rehearsal.wired, spot.clocks, strict=True)
        return tuple(clock > 0 if each.driven else bool(spot.touched[each.index] != NEVER) for each, clock in states)

    def timers(self, spot: Spot) -> tuple[int, ...]:
        """Half seconds since each switch that will soon go off was let go of."""
        states = zip(self.rehearsal.game.controls, spot.clocks, strict=False)
        running = (clock for each, clock in states if each.thing.time and spot.touched[each.index] != NEVER)
        return tuple((spot.tick - clock) * 2 // TICK_RATE for clock in running)

    def phases(self, spot: Spot) -> tuple[Hashable, ...]:
        """What tells two visits to one place apart. Where this is empty, waiting changes nothing."""
        near = self.rehearsal.in_sight(spot)[: self.grain.movers] if self.rehearsal.tracks else []
        return *((mover.index, _phase(mover, clock, self.grain)) for mover, clock in near), *self.timers(spot)

    def _is_hopeful(self, tier: Tier) -> bool:
        """A larger level gets longer, since it has more places where the one way on could be."""
        if tier < Tier.AGAIN:
            return True
        patience = self.grain.patience[tier - Tier.AGAIN] * max(len(self._visits) / _PLACES, 1)
        return self._spent[tier] - self._spent_at_gain[tier] < patience

    def _claim(self, tier: Tier) -> float:
        return -1 if tier is Tier.WALK else self._spent[tier] / _SHARES[tier]

    def _aim(self) -> None:
        if self._seeks_coins:
            self._targets = _array({key: at for key, at in self._coins.items() if key not in self.findings.coins})

    def _cost(self, node: Node) -> float:
        distance = self._distance(node.spot, self._targets) if len(self._targets) else 0
        return self._haste * node.spot.tick + node.toll + _GREED * self._pace * distance

    def _distance(self, spot: Spot, targets: Floats) -> float:
        across, along = self.layout.periods
        return float(np.hypot(wrapped(targets[0] - spot.x, across), wrapped(targets[1] - spot.y, along)).min())

    def note_nearness(self, node: Node) -> None:
        findings, spot = self.findings, node.spot
        if self._goals and not self._seeks_coins and (gap := self._distance(spot, self._targets)) < findings.nearest[0]:
            findings.nearest = gap, (spot.x, spot.y)
            findings.attempt, findings.attempt_ticks = self.inputs_to(node), spot.tick

    def _centres(self, kind: type) -> dict[int, Point]:
        return {number: each.at for number, each in enumerate(self.layout.objects) if isinstance(each, kind)}


def _array(points: dict[int, Point]) -> Floats:
    """The xs and the ys; with no points, empty."""
    return np.array(list(points.values()), float).T


def _phase(mover: Mover, clock: int, grain: Grain) -> int:
    speed = max(mover.thing.speed, 1e-6)
    ticks = min(max(2 * grain.cell / speed * TICK_RATE, 8), TICK_RATE)
    cycle = math.inf if isinstance(mover, Door) else max(2 * mover.route.length / speed * TICK_RATE, 1)
    return int(clock % min(cycle, 600 * TICK_RATE) // ticks)
