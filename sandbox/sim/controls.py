"""Switches and plates, and the wires from them to doors and platforms."""

from __future__ import annotations

from typing import Any

import pymunk

from sandbox.level import objects
from sandbox.level.placing import answers_to
from sandbox.sim.behaviour import Behaviour, behaviour_of
from sandbox.sim.player import Player
from sandbox.sim.world import STOPS_BODIES, Role
from sandbox.state import NEVER, TICK_RATE

_SETTLING = 12  # ticks; a touch that is broken off for less is the same touch


class Control(Behaviour):
    """It counts as set off for as long as it is on."""

    def build(self) -> None:
        self.add_sensor()
        self.pressed_at = NEVER  # the last tick at which it was being touched

    @property
    def clock(self) -> int:
        return self.pressed_at

    def set_clock(self, ticks: int) -> None:
        self.pressed_at = ticks

    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        self.pressed_at = self.progress.tick

    def settle(self) -> None:
        """After a tick's touches."""
        self.turn(self.progress.tick - self.pressed_at <= max(self.thing.time * TICK_RATE, _SETTLING))

    def turn(self, on: bool) -> None:
        if on != self.touched:
            self.progress.mark(self.index, on=on)

    def adopt(self, old: Any) -> None:
        super().adopt(old)
        self.pressed_at = old.pressed_at


@behaviour_of(objects.Lever)
class Lever(Control):
    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        if not self.thing.time and self.progress.tick - self.pressed_at > _SETTLING:
            self.turn(not self.touched)
        super().meet_player(player, shape)

    def settle(self) -> None:
        if self.thing.time:
            super().settle()


@behaviour_of(objects.Plate)
class Plate(Control):
    def build(self) -> None:
        super().build()
        # Asked about, since a sensor tells nothing of a body that has gone to sleep on it.
        self._probes = [pymunk.Poly(pymunk.Body(1, 1), outline.tolist()) for outline in self.fixed_outlines()]
        for probe in self._probes:
            probe.filter = STOPS_BODIES
        self._bodies = [probe.body for probe in self._probes]

    def settle(self) -> None:
        world = self.world
        if any(
            world.parts[hit.shape].role is Role.LOOSE
            for probe in self._probes
            for hit in world.space.shape_query(probe)
        ):
            self.pressed_at = self.progress.tick
        super().settle()


def wire(behaviours: list[Behaviour]) -> list[Control]:
    """Tell each target of its controls, and return those."""
    controls = [each for each in behaviours if isinstance(each, Control)]
    by_target: dict[str, list[Behaviour]] = {}
    for control in controls:
        for name in control.thing.targets:
            by_target.setdefault(name, []).append(control)
    for each in behaviours if controls else ():
        each.controls = [control for name in sorted(answers_to(each.thing)) for control in by_target.get(name, ())]
    return controls
