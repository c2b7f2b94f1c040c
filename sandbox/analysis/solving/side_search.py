"""The moves of a platformer. A jump is followed to its end in one go; changes of mind in the air come second."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from sandbox.analysis.solving.footholds import HEAD, RUNG, Footholds
from sandbox.analysis.solving.search import FINE, Inputs, Key, Node, Search, Tier
from sandbox.sim.movers import Lift
from sandbox.sim.rehearsal import Spot
from sandbox.sim.world import Role
from sandbox.state import TICK_RATE, Command, Flags

_LONGEST_STEP, _LONGEST_FLIGHT = 130, 900  # ticks
_CRATE_TOLL = 120  # ticks
_SHORT_WAIT, _LONGEST_WAIT = 3 * TICK_RATE, 300 * TICK_RATE
_BUS_STOP = 3.0  # m from a lift's middle, within which it is worth waiting for
_LAST_TRIES = 16  # footings
_WAYS = (-1, 0, 1)


@cache
def _held(way: int = 0, vertical: int = 0, *, jump: bool = False) -> Command:
    return Command(left=way < 0, right=way > 0, up=vertical > 0, down=vertical < 0, jump=jump)


class SideSearch(Search):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.footholds = Footholds(self.rehearsal)
        self._unreached: dict[Hashable, Flags] = {}  # by wiring, since an open door makes every way new
        self._noted: set[Hashable] = set()
        self._waited: set[Hashable] = set()

    def pass_over_known_ground(self) -> None:
        """Jump only for what no other search has reached."""
        self._unreached[self.wiring(self.rehearsal.start)] = self.footholds.unreached(self.findings.stood)

    def expand(self, node: Node, tier: Tier) -> None:
        self.rehearsal.restore(node.spot)
        steers = [] if tier is Tier.JUMP else list(self._steers(node.spot))
        jumps = [] if tier is Tier.WALK else list(self._jumps(node.spot))
        if tier is Tier.WALK:
            self.queue(node, Tier.JUMP)
        for command in steers:
            self._move(node, command, presses=False)
        for command in jumps:
            self._move(node, command, presses=True)
        if tier is Tier.JUMP and node.spot.motion.grounded:
            self._wait_for_lifts(node)

    def reach_out(self) -> Iterator[None]:
        for node, way in product(self.nearest_footings(_LAST_TRIES), _WAYS):
            self.rehearsal.restore(node.spot)
            if not node.spot.motion.jump_held:
                inputs = ((node.spot.tick, _held(way, jump=True)),)
                for _ in range(_LONGEST_FLIGHT):
                    if not self.step(node, inputs) or _has_footing(spot := self.rehearsal.save()):
                        break
                    self.note_nearness(Node(spot, node, inputs))
            yield

    def _wait_for_lifts(self, node: Node) -> None:
        """In one go. Second by second, with every jump tried at each, a slow one would outlast the patience."""
        spot = node.spot
        for lift, clock in self.rehearsal.in_sight(spot):
            key = lift.index, spot.x // _BUS_STOP, spot.y // _BUS_STOP, self.wiring(spot)
            if not isinstance(lift, Lift) or lift.ticks_after(clock) <= clock or key in self._waited:
                continue
            gap, ticks = lift.next_nearest((spot.x, spot.y), clock)
            if gap < _BUS_STOP and _SHORT_WAIT < ticks < _LONGEST_WAIT:
                self._waited.add(key)
                self.rehearsal.restore(spot)
                inputs = ((spot.tick, _held()),)
                if all(self.step(node, inputs) for _ in range(ticks - _SHORT_WAIT // 4)):
                    later = self.rehearsal.save()
                    self.offer(Node(later, node, inputs, node.toll - ticks), (("waited", key), ()))

    def _steers(self, spot: Spot) -> Iterator[Command]:
        motion = spot.motion
        if spot.rungs:
            yield from (_held(0, vertical) for vertical in (1, -1))
        if _has_footing(spot):
            yield from (_held(way) for way in _WAYS if way or self.phases(spot))
        else:
            holds = (True, False) if motion.jumping and motion.jump_held and motion.rise > 0 else (motion.jump_held,)
            yield from (_held(way, jump=hold) for way in self._ways(spot) for hold in holds)

    def _jumps(self, spot: Spot) -> Iterator[Command]:
        player, motion = self.rehearsal.player, spot.motion
        if motion.grounded and (ground := player.capsule.ground) and ground.part.role is Role.ONE_WAY:
            yield _held(0, -1, jump=True)
        at_wall = player.feel.wall_jump and player.wall_side()
        if _has_footing(spot) or motion.coyote > 1 or at_wall or motion.air_jumps_used < player.feel.air_jumps:
            yield from (_held(way, jump=True) for way in self._ways(spot))

    def _ways(self, spot: Spot) -> tuple[int, ...]:
        """Leaving out the flights that can reach nothing new is what makes a search end in seconds."""
        player = self.rehearsal.player
        if player.feel.wall_jump or self.layout.terrain or self.timers(spot):
            return _WAYS
        return self.footholds.ways_to_any(self._unreached_at(spot), spot, player)

    def _move(self, node: Node, command: Command, *, presses: bool) -> None:
        rehearsal, last = self.rehearsal, node.spot
        rehearsal.restore(last)
        inputs: Inputs = ()
        if presses and last.motion.jump_held:
            inputs = ((last.tick, _held(int(command.x), int(command.y))),)
            if not self.step(node, inputs):
                return
            last = rehearsal.save()
        inputs += ((last.tick, command),)
        from_air, start_key = not _has_footing(node.spot), self._key(last)
        for ticks in range(1, _LONGEST_FLIGHT):
            alive = self.step(node, inputs)
            spot = rehearsal.save()
            for each in rehearsal.met:
                self._reach_object(spot, each.index)
            if not alive:
                return
            if _has_footing(spot):
                ended = not _has_footing(last) or ticks >= _LONGEST_STEP
                if ended or (not ticks % 2 and self._key(spot) != start_key):
                    self._stand(Node(spot, node, inputs, node.toll))
                    return
                if (spot.x, spot.y) == (last.x, last.y) and command != _held() and ticks > 4:
                    return
            elif not self._fly(node, inputs, last, spot, ticks, merges=from_air):
                return
            last = spot

    def _fly(self, node: Node, inputs: Inputs, last: Spot, spot: Spot, ticks: int, *, merges: bool) -> bool:
        """Note what can be done from this moment of a flight. Returns whether to go on with it."""
        motion, player = spot.motion, self.rehearsal.player
        if spot.touched is not last.touched and motion.rise > last.motion.rise + 1:  # off a spring or an enemy
            self._unreached_at(spot)[self.footholds.beside(spot, HEAD)] = False
            self.offer(Node(spot, node, inputs, node.toll), self._air_key(spot))
            return False
        if not motion.jumping and (last.motion.grounded or last.motion.coyote == 2) and last is not node.spot:
            place, moment = self._key(last)
            self.offer(Node(last, node, inputs, node.toll), (("brink", last.motion.grounded, place), moment))
        if spot.rungs and not last.rungs:
            self.offer(Node(spot, node, inputs, node.toll), self._air_key(spot))
        at_wall = player.feel.wall_jump and last.motion.run and not motion.run
        if not (at_wall or ticks % self.grain.air_step == (self.grain is FINE)):
            return True
        if not self._ways(spot):
            return False
        new = self.offer(Node(spot, node, inputs, node.toll), self._air_key(spot, timed=False), in_air=True)
        return new or not merges or ticks == 1

    def _stand(self, node: Node) -> None:
        spot, capsule, footholds = node.spot, self.rehearsal.player.capsule, self.footholds
        ground = capsule.ground if spot.motion.grounded else None
        if ground and ground.part.role is Role.LOOSE:
            node.toll += _CRATE_TOLL
        elif ground and ground.part.owner:
            self._reach_object(spot, ground.part.owner.index)
        if self.offer(node, self._key(spot)):
            reached = footholds.stood_on(spot, capsule.radius) if spot.motion.grounded else footholds.beside(spot, RUNG)
            unreached = self._unreached_at(spot)
            new = np.flatnonzero((reached & unreached)[: footholds.ground_count])
            self.findings.stood.update(footholds.rows[["x", "y"]][new].tolist())
            if self.layout.terrain and spot.motion.grounded:
                self.findings.stood.add((round(spot.x, 1), round(spot.y, 1)))
            unreached &= ~reached

    def _reach_object(self, spot: Spot, number: int) -> None:
        if (key := (self.wiring(spot), number)) not in self._noted:
            self._noted.add(key)
            self._unreached_at(spot)[self.footholds.of_object(number)] = False

    def _unreached_at(self, spot: Spot) -> Flags:
        if (wiring := self.wiring(spot)) not in self._unreached:
            self._unreached[wiring] = self.footholds.unreached()
        return self._unreached[wiring]

    def _key(self, spot: Spot) -> Key:
        cell, motion = self.grain.cell, spot.motion
        running = int(motion.run / max(0.9 * self.rehearsal.player.feel.run_speed, 1e-6))
        place = spot.x // cell, round(spot.y / cell), motion.climbing
        return (place, running, self.wiring(spot)), self.phases(spot)

    def _air_key(self, spot: Spot, *, timed: bool = True) -> Key:
        motion, step = spot.motion, 6 * self.grain.cell  # m/s
        speeds = round((motion.run + motion.carry_x) / step), round(motion.rise / step)
        place = spot.x // self.grain.cell, spot.y // self.grain.cell
        holding = motion.jumping and motion.jump_held and motion.rise > 0
        moment = self.phases(spot)[:1] if timed or self.grain is FINE else ()
        return (place, speeds, holding, motion.air_jumps_used, self.wiring(spot)), moment


def _has_footing(spot: Spot) -> bool:
    return spot.motion.grounded or spot.motion.climbing
