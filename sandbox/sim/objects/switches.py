"""Switches and pressure plates, and their links to the doors and platforms that they control."""

from __future__ import annotations

from typing import Any

import pymunk

from sandbox.level.objects import builtin
from sandbox.level.objects.groups import target_ids
from sandbox.sim.objects.behaviour import Behaviour, behaviour_for
from sandbox.sim.physics.world import BLOCKING_SHAPES, ColliderKind
from sandbox.sim.player.platformer_controller import PlayerController
from sandbox.state import NEVER, TICK_RATE

_DEBOUNCE_TICKS = 12  # ticks; a touch that is interrupted for less counts as the same touch


class ControlBehaviour(Behaviour):
    """The base of switches and plates. `touched` is true for as long as the control is on."""

    def build(self) -> None:
        self.add_sensor()
        self.pressed_at = NEVER  # the last tick at which it was touched

    @property
    def tick_counter(self) -> int:
        return self.pressed_at

    def set_tick_counter(self, ticks: int) -> None:
        self.pressed_at = ticks

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        self.pressed_at = self.game_state.tick

    def after_touches(self) -> None:
        """Turn on or off, once all of this tick's touches have been handled."""
        self.set_on(self.game_state.tick - self.pressed_at <= max(self.obj.time * TICK_RATE, _DEBOUNCE_TICKS))

    def set_on(self, on: bool) -> None:
        if on != self.touched:
            self.game_state.set_touched(self.index, on=on)

    def inherit_state(self, old: Any) -> None:
        super().inherit_state(old)
        self.pressed_at = old.pressed_at


@behaviour_for(builtin.Switch)
class SwitchBehaviour(ControlBehaviour):
    """A switch that toggles at each touch; or, if it has a `time`, stays on for that long after one."""

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        if not self.obj.time and self.game_state.tick - self.pressed_at > _DEBOUNCE_TICKS:
            self.set_on(not self.touched)
        super().on_touch(player, shape)

    def after_touches(self) -> None:
        if self.obj.time:
            super().after_touches()


@behaviour_for(builtin.Plate)
class PlateBehaviour(ControlBehaviour):
    """A pressure plate, which is on while the player or a dynamic body is on it."""

    def build(self) -> None:
        super().build()
        # Bodies are found with shape queries, since a sensor does not report one that has fallen asleep on it.
        self._query_body = pymunk.Body(1, 1)  # a shape holds its body weakly, and crashes if that is collected
        self._query_shapes = [pymunk.Poly(self._query_body, outline.tolist()) for outline in self.world_outlines()]
        for query_shape in self._query_shapes:
            query_shape.filter = BLOCKING_SHAPES

    def after_touches(self) -> None:
        world = self.world
        if any(
            world.colliders[hit.shape].kind is ColliderKind.DYNAMIC
            for query_shape in self._query_shapes
            for hit in world.space.shape_query(query_shape)
        ):
            self.pressed_at = self.game_state.tick
        super().after_touches()


def connect_controls(behaviours: list[Behaviour]) -> list[ControlBehaviour]:
    """Give each target the list of its controls, and return all the controls."""
    controls = [each for each in behaviours if isinstance(each, ControlBehaviour)]
    by_target: dict[str, list[Behaviour]] = {}
    for control in controls:
        for name in control.obj.targets:
            by_target.setdefault(name, []).append(control)
    for each in behaviours if controls else ():
        each.controls = [control for name in sorted(target_ids(each.obj)) for control in by_target.get(name, ())]
    return controls
