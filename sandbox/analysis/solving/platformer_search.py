"""The moves of a platformer. A jump is followed to its end in one go; changes of mind in the air come second."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from sandbox.analysis.solving.jump_targets import ENEMY_HEAD, LADDER, JumpTargets
from sandbox.analysis.solving.search import FINE, Inputs, MoveTier, RouteSearch, SearchNode, StateKey
from sandbox.analysis.solving.search_world import SearchState
from sandbox.sim.objects.moving_platforms_and_enemies import MovingPlatformBody
from sandbox.sim.physics.world import ColliderKind
from sandbox.state import TICK_RATE, Command
from sandbox.util.types import BoolArray

_MAX_WALK_TICKS, _MAX_AIR_TICKS = 130, 900  # ticks
_CRATE_PENALTY = 120  # ticks
_MIN_WAIT, _MAX_WAIT = 3 * TICK_RATE, 300 * TICK_RATE
_BOARDING_DISTANCE = 3.0  # m from a lift's middle, within which it is worth waiting for
_NEAR_MISS_NODES = 16  # footings
_DIRECTIONS = (-1, 0, 1)


@cache
def _command(way: int = 0, vertical: int = 0, *, jump: bool = False) -> Command:
    return Command(left=way < 0, right=way > 0, up=vertical > 0, down=vertical < 0, jump=jump)


class PlatformerSearch(RouteSearch):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.jump_targets = JumpTargets(self.world)
        self._unreached: dict[Hashable, BoolArray] = {}  # by wiring, since an open door makes every way new
        self._reached_objects: set[Hashable] = set()
        self._waited: set[Hashable] = set()

    def skip_known_ground(self) -> None:
        """Jump only for what no other search has reached."""
        self._unreached[self.switch_states(self.world.start)] = self.jump_targets.unreached(self.results.ground_points)

    def expand(self, node: SearchNode, tier: MoveTier) -> None:
        self.world.restore(node.state)
        steers = [] if tier is MoveTier.JUMP else list(self._steering_commands(node.state))
        jumps = [] if tier is MoveTier.WALK else list(self._jump_commands(node.state))
        if tier is MoveTier.WALK:
            self.enqueue(node, MoveTier.JUMP)
        for command in steers:
            self._move(node, command, press_jump=False)
        for command in jumps:
            self._move(node, command, press_jump=True)
        if tier is MoveTier.JUMP and node.state.movement.grounded:
            self._wait_for_platforms(node)

    def try_near_misses(self) -> Iterator[None]:
        for node, way in product(self.nearest_grounded_nodes(_NEAR_MISS_NODES), _DIRECTIONS):
            self.world.restore(node.state)
            if not node.state.movement.jump_held:
                inputs = ((node.state.tick, _command(way, jump=True)),)
                for _ in range(_MAX_AIR_TICKS):
                    if not self.step(node, inputs) or _is_supported(spot := self.world.save()):
                        break
                    self.update_nearest(SearchNode(spot, node, inputs))
            yield

    def _wait_for_platforms(self, node: SearchNode) -> None:
        """In one go. Second by second, with every jump tried at each, a slow one would outlast the patience."""
        spot = node.state
        for lift, clock in self.world.kinematic_bodies_in_range(spot):
            key = lift.index, spot.x // _BOARDING_DISTANCE, spot.y // _BOARDING_DISTANCE, self.switch_states(spot)
            if (
                not isinstance(lift, MovingPlatformBody)
                or lift.next_tick_counter(clock) <= clock
                or key in self._waited
            ):
                continue
            gap, ticks = lift.closest_approach((spot.x, spot.y), clock)
            if gap < _BOARDING_DISTANCE and _MIN_WAIT < ticks < _MAX_WAIT:
                self._waited.add(key)
                self.world.restore(spot)
                inputs = ((spot.tick, _command()),)
                if all(self.step(node, inputs) for _ in range(ticks - _MIN_WAIT // 4)):
                    later = self.world.save()
                    self.visit(SearchNode(later, node, inputs, node.penalty - ticks), (("waited", key), ()))

    def _steering_commands(self, spot: SearchState) -> Iterator[Command]:
        motion = spot.movement
        if spot.ladder:
            yield from (_command(0, vertical) for vertical in (1, -1))
        if _is_supported(spot):
            yield from (_command(way) for way in _DIRECTIONS if way or self.phases(spot))
        else:
            holds = (True, False) if motion.jumping and motion.jump_held and motion.speed_y > 0 else (motion.jump_held,)
            yield from (_command(way, jump=hold) for way in self._useful_directions(spot) for hold in holds)

    def _jump_commands(self, spot: SearchState) -> Iterator[Command]:
        player, motion = self.world.player, spot.movement
        if motion.grounded and (ground := player.mover.ground) and ground.collider.kind is ColliderKind.ONE_WAY:
            yield _command(0, -1, jump=True)
        at_wall = player.params.wall_jump and player.wall_jump_direction()
        if _is_supported(spot) or motion.coyote_ticks > 1 or at_wall or motion.air_jumps_used < player.params.air_jumps:
            yield from (_command(way, jump=True) for way in self._useful_directions(spot))

    def _useful_directions(self, spot: SearchState) -> tuple[int, ...]:
        """Leaving out the flights that can reach nothing new is what makes a search end in seconds."""
        player = self.world.player
        if player.params.wall_jump or self.layout.terrain or self.timers(spot):
            return _DIRECTIONS
        return self.jump_targets.useful_directions(self._unreached_at(spot), spot, player)

    def _move(self, node: SearchNode, command: Command, *, press_jump: bool) -> None:
        rehearsal, last = self.world, node.state
        rehearsal.restore(last)
        inputs: Inputs = ()
        if press_jump and last.movement.jump_held:
            inputs = ((last.tick, _command(int(command.x), int(command.y))),)
            if not self.step(node, inputs):
                return
            last = rehearsal.save()
        inputs += ((last.tick, command),)
        from_air, start_key = not _is_supported(node.state), self._key(last)
        for ticks in range(1, _MAX_AIR_TICKS):
            alive = self.step(node, inputs)
            spot = rehearsal.save()
            for each in rehearsal.touched_triggers:
                self._reach_object(spot, each.index)
            if not alive:
                return
            if _is_supported(spot):
                ended = not _is_supported(last) or ticks >= _MAX_WALK_TICKS
                if ended or (not ticks % 2 and self._key(spot) != start_key):
                    self._visit_supported(SearchNode(spot, node, inputs, node.penalty))
                    return
                if (spot.x, spot.y) == (last.x, last.y) and command != _command() and ticks > 4:
                    return
            elif not self._visit_airborne(node, inputs, last, spot, ticks, stop_if_seen=from_air):
                return
            last = spot

    def _visit_airborne(
        self, node: SearchNode, inputs: Inputs, last: SearchState, spot: SearchState, ticks: int, *, stop_if_seen: bool
    ) -> bool:
        """Note what can be done from this moment of a flight. Returns whether to go on with it."""
        motion, player = spot.movement, self.world.player
        if spot.touched is not last.touched and motion.speed_y > last.movement.speed_y + 1:  # off a spring or an enemy
            self._unreached_at(spot)[self.jump_targets.near(spot, ENEMY_HEAD)] = False
            self.visit(SearchNode(spot, node, inputs, node.penalty), self._air_key(spot))
            return False
        if (
            not motion.jumping
            and (last.movement.grounded or last.movement.coyote_ticks == 2)
            and last is not node.state
        ):
            place, moment = self._key(last)
            self.visit(SearchNode(last, node, inputs, node.penalty), (("brink", last.movement.grounded, place), moment))
        if spot.ladder and not last.ladder:
            self.visit(SearchNode(spot, node, inputs, node.penalty), self._air_key(spot))
        at_wall = player.params.wall_jump and last.movement.speed_x and not motion.speed_x
        if not (at_wall or ticks % self.resolution.air_interval == (self.resolution is FINE)):
            return True
        if not self._useful_directions(spot):
            return False
        new = self.visit(SearchNode(spot, node, inputs, node.penalty), self._air_key(spot, timed=False), in_air=True)
        return new or not stop_if_seen or ticks == 1

    def _visit_supported(self, node: SearchNode) -> None:
        spot, capsule, footholds = node.state, self.world.player.mover, self.jump_targets
        ground = capsule.ground if spot.movement.grounded else None
        if ground and ground.collider.kind is ColliderKind.DYNAMIC:
            node.penalty += _CRATE_PENALTY
        elif ground and ground.collider.owner:
            self._reach_object(spot, ground.collider.owner.index)
        if self.visit(node, self._key(spot)):
            reached = (
                footholds.stood_on(spot, capsule.radius) if spot.movement.grounded else footholds.near(spot, LADDER)
            )
            unreached = self._unreached_at(spot)
            new = np.flatnonzero((reached & unreached)[: footholds.ground_count])
            self.results.ground_points.update(footholds.rows[["x", "y"]][new].tolist())
            if self.layout.terrain and spot.movement.grounded:
                self.results.ground_points.add((round(spot.x, 1), round(spot.y, 1)))
            unreached &= ~reached

    def _reach_object(self, spot: SearchState, number: int) -> None:
        if (key := (self.switch_states(spot), number)) not in self._reached_objects:
            self._reached_objects.add(key)
            self._unreached_at(spot)[self.jump_targets.of_object(number)] = False

    def _unreached_at(self, spot: SearchState) -> BoolArray:
        if (wiring := self.switch_states(spot)) not in self._unreached:
            self._unreached[wiring] = self.jump_targets.unreached()
        return self._unreached[wiring]

    def _key(self, spot: SearchState) -> StateKey:
        cell, motion = self.resolution.cell_size, spot.movement
        running = int(motion.speed_x / max(0.9 * self.world.player.params.run_speed, 1e-6))
        place = spot.x // cell, round(spot.y / cell), motion.climbing
        return (place, running, self.switch_states(spot)), self.phases(spot)

    def _air_key(self, spot: SearchState, *, timed: bool = True) -> StateKey:
        motion, step = spot.movement, 6 * self.resolution.cell_size  # m/s
        speeds = round((motion.speed_x + motion.platform_speed_x) / step), round(motion.speed_y / step)
        place = spot.x // self.resolution.cell_size, spot.y // self.resolution.cell_size
        holding = motion.jumping and motion.jump_held and motion.speed_y > 0
        moment = self.phases(spot)[:1] if timed or self.resolution is FINE else ()
        return (place, speeds, holding, motion.air_jumps_used, self.switch_states(spot)), moment


def _is_supported(spot: SearchState) -> bool:
    return spot.movement.grounded or spot.movement.climbing
