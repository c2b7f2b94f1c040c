"""Switches and plates, and the wires from them to doors and platforms."""

from __future__ import annotations

from typing import Any

import pymunk

from sandbox.level.objects import builtin
from sandbox.level.objects.groups import target_ids
from sandbox.sim.objects.behaviour import Behaviour, behaviour_for
from sandbox.sim.physics.world import BLOCKING_SHAPES, ColliderKind
from sandbox.sim.player.platformer_controller import PlayerController
from sandbox.state import NEVER, TICK_RATE

_DEBOUNCE_TICKS = 12  # ticks; a touch that is broken off for less is the same touch


class ControlBehaviour(Behaviour):
    """It counts as set off for as long as it is on."""

    def build(self) -> None:
        self.add_sensor()
        self.pressed_at = NEVER  # the last tick at which it was being touched

    @property
    def tick_counter(self) -> int:
        return self.pressed_at

    def set_tick_counter(self, ticks: int) -> None:
        self.pressed_at = ticks

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        self.pressed_at = self.game_state.tick

    def after_touches(self) -> None:
        """After a tick's touches."""
        self.set_on(self.game_state.tick - self.pressed_at <= max(self.obj.time * TICK_RATE, _DEBOUNCE_TICKS))

    def set_on(self, on: bool) -> None:
        if on != self.touched:
            self.game_state.set_touched(self.index, on=on)

    def inherit_state(self, old: Any) -> None:
        super().inherit_state(old)
        self.pressed_at = old.pressed_at


@behaviour_for(builtin.Switch)
class SwitchBehaviour(ControlBehaviour):
    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        if not self.obj.time and self.game_state.tick - self.pressed_at > _DEBOUNCE_TICKS:
            self.set_on(not self.touched)
        super().on_touch(player, shape)

    def after_touches(self) -> None:
        if self.obj.time:
            super().after_touches()


@behaviour_for(builtin.Plate)
class PlateBehaviour(ControlBehaviour):
    def build(self) -> None:
        super().build()
        # Asked about, since a sensor tells nothing of a body that has gone to sleep on it.
        self._query_shapes = [pymunk.Poly(pymunk.Body(1, 1), outline.tolist()) for outline in self.world_outlines()]
        for probe in self._query_shapes:
            probe.filter = BLOCKING_SHAPES
        self._query_bodies = [probe.body for probe in self._query_shapes]

    def after_touches(self) -> None:
        world = self.world
        if any(
            world.colliders[hit.shape].kind is ColliderKind.DYNAMIC
            for probe in self._query_shapes
            for hit in world.space.shape_query(probe)
        ):
            self.pressed_at = self.game_state.tick
        super().after_touches()


def connect_controls(behaviours: list[Behaviour]) -> list[ControlBehaviour]:
    """Tell each target of its controls, and return those."""
    controls = [each for each in behaviours if isinstance(each, ControlBehaviour)]
    by_target: dict[str, list[Behaviour]] = {}
    for control in controls:
        for name in control.obj.targets:
            by_target.setdefault(name, []).append(control)
    for each in behaviours if controls else ():
        each.controls = [control for name in sorted(target_ids(each.obj)) for control in by_target.get(name, ())]
    return controls
