"""Objects that stay put and act at a touch."""

from __future__ import annotations

import math
from typing import Any

import pymunk

from sandbox.level.objects import builtin
from sandbox.sim.objects.behaviour import Behaviour, behaviour_for
from sandbox.sim.physics.world import ColliderKind
from sandbox.sim.player.platformer_controller import LadderContact, PlayerController
from sandbox.state import TICK

_HAZARD_INSET = 0.08  # m that a hazard's collider is smaller than its picture, so that a graze is forgiven


class TriggerBehaviour(Behaviour):
    def build(self) -> None:
        self.add_sensor()


@behaviour_for(builtin.Coin)
class CoinBehaviour(Behaviour):
    def build(self) -> None:
        world, (x, y) = self.world, self.start_position
        fixed = world.space.static_body
        centres = [(x + across, y + along) for across, along in world.layout.seam_shifts]
        world.add([pymunk.Circle(fixed, self.obj.radius, centre) for centre in centres], ColliderKind.TRIGGER, self)

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        if not self.touched:
            self.game_state.set_touched(self.index)
            self.game_state.coins += 1
            self.game_state.add_burst("sparkle", self.start_position)

    def inherit_state(self, old: Any) -> None:
        super().inherit_state(old)
        self.game_state.coins += self.touched


@behaviour_for(builtin.Hazard)
class HazardBehaviour(Behaviour):
    def build(self) -> None:
        smaller = tuple(max(side - 2 * _HAZARD_INSET, side / 2) for side in self.obj.size)
        self.add_sensor(obj=self.obj.model_copy(update={"size": smaller}))

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        self.game_state.dying = True


@behaviour_for(builtin.Checkpoint)
class CheckpointBehaviour(TriggerBehaviour):
    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        on_floor = self.world.layout.on_floor
        foot = self.start_position if on_floor else (self.start_position[0], shape.bb.bottom)
        if self.game_state.checkpoint != foot:
            self.game_state.checkpoint = foot
            self.game_state.set_touched(self.index)
            self.game_state.add_burst("sparkle", foot if on_floor else (foot[0], shape.bb.top))

    def inherit_state(self, old: Any) -> None:
        super().inherit_state(old)
        if old.game_state.checkpoint and old.game_state.checkpoint[0] == self.start_position[0] and self.touched:
            self.game_state.checkpoint = old.game_state.checkpoint


@behaviour_for(builtin.Goal)
class GoalBehaviour(TriggerBehaviour):
    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        if not self.touched:
            self.game_state.set_touched(self.index)
            self.game_state.won = True
            self.game_state.add_burst("confetti", self.start_position)

    def inherit_state(self, old: Any) -> None:
        super().inherit_state(old)
        self.game_state.won |= self.touched


@behaviour_for(builtin.Ladder)
class LadderBehaviour(Behaviour):
    def build(self) -> None:
        self.add_sensor()
        for outline in self.world_outlines():
            (left, _), (right, top) = outline.min(0).tolist(), outline.max(0).tolist()
            ledge = pymunk.Segment(self.world.space.static_body, (right, top), (left, top), 0)
            self.world.add([ledge], ColliderKind.ONE_WAY)

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        box, spare = shape.bb, player.mover.radius / 2
        if box.left - spare <= player.mover.x <= box.right + spare and (
            player.ladder is None or box.top > player.ladder.top
        ):
            player.ladder = LadderContact((box.left + box.right) / 2, box.top)


@behaviour_for(builtin.Spring)
class SpringBehaviour(Behaviour):
    def build(self) -> None:
        self.add_sensor(ColliderKind.BODY_TRIGGER)
        self._direction = pymunk.Vec2d(0, 1).rotated_degrees(self.obj.angle)

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        speed = player.jump_physics.launch_speed(self._launch_height_from(player.mover.y))
        if self._direction.dot(player.velocity) < 0.9 * speed:
            player.launch(self._direction * speed)
            self.game_state.set_touched(self.index)
        else:
            player.protect_launch(self._direction.y * speed)

    def on_body_touch(self, body: pymunk.Body) -> None:
        gravity = abs(self.world.gravity)
        bottom = min(shape.bb.bottom for shape in body.shapes)
        # pymunk moves before it slows, which gains half a tick's fall over the textbook throw.
        speed = math.sqrt(2 * gravity * self._launch_height_from(bottom)) - gravity * TICK / 2
        along = self._direction.dot(body.velocity)
        if along < 0.9 * speed:
            body.velocity += self._direction * (speed - along)
            self.game_state.set_touched(self.index)

    def _launch_height_from(self, bottom: float) -> float:
        """Metres to rise. What walks in from the side starts below the top, and must reach as high."""
        top = self.start_position[1] + self.obj.size[1] / 2
        below = top - bottom if self._direction.y > 0.999 and not self.world.layout.on_floor else 0.0
        return float(max(self.obj.launch_height + below, 0))
