"""Objects that stay put and act at a touch."""

from __future__ import annotations

import math
from typing import Any

import pymunk

from sandbox.level import objects
from sandbox.sim.behaviour import Behaviour, behaviour_of
from sandbox.sim.player import Player, Rungs
from sandbox.sim.world import Role
from sandbox.state import TICK

_MERCY = 0.08  # m that a hazard's collider is smaller than its picture, so that a graze is forgiven


class Trigger(Behaviour):
    def build(self) -> None:
        self.add_sensor()


@behaviour_of(objects.Coin)
class Coin(Behaviour):
    def build(self) -> None:
        world, (x, y) = self.world, self.start
        fixed = world.space.static_body
        centres = [(x + across, y + along) for across, along in world.layout.copies]
        world.add([pymunk.Circle(fixed, self.thing.radius, centre) for centre in centres], Role.TRIGGER, self)

    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        if not self.touched:
            self.progress.mark(self.index)
            self.progress.coins += 1
            self.progress.burst("sparkle", self.start)

    def adopt(self, old: Any) -> None:
        super().adopt(old)
        self.progress.coins += self.touched


@behaviour_of(objects.Hazard)
class Hazard(Behaviour):
    def build(self) -> None:
        smaller = tuple(max(side - 2 * _MERCY, side / 2) for side in self.thing.size)
        self.add_sensor(thing=self.thing.model_copy(update={"size": smaller}))

    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        self.progress.doomed = True


@behaviour_of(objects.Checkpoint)
class Checkpoint(Trigger):
    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        on_floor = self.world.layout.on_floor
        foot = self.start if on_floor else (self.start[0], shape.bb.bottom)
        if self.progress.checkpoint != foot:
            self.progress.checkpoint = foot
            self.progress.mark(self.index)
            self.progress.burst("sparkle", foot if on_floor else (foot[0], shape.bb.top))

    def adopt(self, old: Any) -> None:
        super().adopt(old)
        if old.progress.checkpoint and old.progress.checkpoint[0] == self.start[0] and self.touched:
            self.progress.checkpoint = old.progress.checkpoint


@behaviour_of(objects.Goal)
class Goal(Trigger):
    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        if not self.touched:
            self.progress.mark(self.index)
            self.progress.won = True
            self.progress.burst("confetti", self.start)

    def adopt(self, old: Any) -> None:
        super().adopt(old)
        self.progress.won |= self.touched


@behaviour_of(objects.Ladder)
class Ladder(Behaviour):
    def build(self) -> None:
        self.add_sensor()
        for outline in self.fixed_outlines():
            (left, _), (right, top) = outline.min(0).tolist(), outline.max(0).tolist()
            ledge = pymunk.Segment(self.world.space.static_body, (right, top), (left, top), 0)
            self.world.add([ledge], Role.ONE_WAY)

    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        box, spare = shape.bb, player.capsule.radius / 2
        if box.left - spare <= player.capsule.x <= box.right + spare and (
            player.rungs is None or box.top > player.rungs.top
        ):
            player.rungs = Rungs((box.left + box.right) / 2, box.top)


@behaviour_of(objects.Spring)
class Spring(Behaviour):
    def build(self) -> None:
        self.add_sensor(Role.PAD)
        self._way = pymunk.Vec2d(0, 1).rotated_degrees(self.thing.angle)

    def meet_player(self, player: Player, shape: pymunk.Shape) -> None:
        speed = player.flight.speed_for(self._height_from(player.capsule.y))
        if self._way.dot(player.velocity) < 0.9 * speed:
            player.launch(self._way * speed)
            self.progress.mark(self.index)
        else:
            player.protect_launch(self._way.y * speed)

    def meet_body(self, body: pymunk.Body) -> None:
        gravity = abs(self.world.gravity)
        bottom = min(shape.bb.bottom for shape in body.shapes)
        # pymunk moves before it slows, which gains half a tick's fall over the textbook throw.
        speed = math.sqrt(2 * gravity * self._height_from(bottom)) - gravity * TICK / 2
        along = self._way.dot(body.velocity)
        if along < 0.9 * speed:
            body.velocity += self._way * (speed - along)
            self.progress.mark(self.index)

    def _height_from(self, bottom: float) -> float:
        """Metres to rise. What walks in from the side starts below the top, and must reach as high."""
        top = self.start[1] + self.thing.size[1] / 2
        below = top - bottom if self._way.y > 0.999 and not self.world.layout.on_floor else 0.0
        return float(max(self.thing.launch_height + below, 0))
