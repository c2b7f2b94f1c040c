"""Static objects that act when they are touched: coins, hazards, checkpoints, the goal, ladders and springs."""

from __future__ import annotations

import math
from typing import Any

import pymunk

from sandbox.level.objects import builtin
from sandbox.sim.objects.behaviour import Behaviour, behaviour_for
from sandbox.sim.physics.world import ColliderKind
from sandbox.sim.player.platformer_controller import LadderContact, PlayerController
from sandbox.state import TICK

_HAZARD_INSET = 0.08  # m by which a hazard's collider is smaller than its look, so that a graze is forgiven


class TriggerBehaviour(Behaviour):
    """An object whose whole outline is a sensor for the player."""

    def build(self) -> None:
        self.add_sensor()


@behaviour_for(builtin.Coin)
class CoinBehaviour(Behaviour):
    """A coin, which is collected at the first touch."""

    def build(self) -> None:
        world, (x, y) = self.world, self.start_position
        static_body = world.space.static_body
        centres = [(x + shift_x, y + shift_y) for shift_x, shift_y in world.layout.seam_shifts]
        world.add(
            [pymunk.Circle(static_body, self.obj.radius, centre) for centre in centres], ColliderKind.TRIGGER, self
        )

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
    """A hazard, which kills at a touch."""

    def build(self) -> None:
        smaller = tuple(max(side - 2 * _HAZARD_INSET, side / 2) for side in self.obj.size)
        self.add_sensor(obj=self.obj.model_copy(update={"size": smaller}))

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        self.game_state.dying = True


@behaviour_for(builtin.Checkpoint)
class CheckpointBehaviour(TriggerBehaviour):
    """A checkpoint, which becomes the respawn position at a touch."""

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        on_floor = self.world.layout.on_floor
        respawn_position = self.start_position if on_floor else (self.start_position[0], shape.bb.bottom)
        if self.game_state.checkpoint != respawn_position:
            self.game_state.checkpoint = respawn_position
            self.game_state.set_touched(self.index)
            self.game_state.add_burst("sparkle", respawn_position if on_floor else (respawn_position[0], shape.bb.top))

    def inherit_state(self, old: Any) -> None:
        super().inherit_state(old)
        if old.game_state.checkpoint and old.game_state.checkpoint[0] == self.start_position[0] and self.touched:
            self.game_state.checkpoint = old.game_state.checkpoint


@behaviour_for(builtin.Goal)
class GoalBehaviour(TriggerBehaviour):
    """The goal, which wins the level at a touch."""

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
    """A ladder, which the player can climb, with a one-way platform at its top."""

    def build(self) -> None:
        self.add_sensor()
        for outline in self.world_outlines():
            (left, _), (right, top) = outline.min(0).tolist(), outline.max(0).tolist()
            ledge = pymunk.Segment(self.world.space.static_body, (right, top), (left, top), 0)
            self.world.add([ledge], ColliderKind.ONE_WAY)

    def on_touch(self, player: PlayerController, shape: pymunk.Shape) -> None:
        box, margin = shape.bb, player.mover.radius / 2
        if box.left - margin <= player.mover.x <= box.right + margin and (
            player.ladder is None or box.top > player.ladder.top
        ):
            player.ladder = LadderContact((box.left + box.right) / 2, box.top)


@behaviour_for(builtin.Spring)
class SpringBehaviour(Behaviour):
    """A spring, which launches the player and dynamic bodies in the direction that it points."""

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
        # pymunk integrates position before velocity, which gains half a tick's gravity over the textbook launch.
        speed = math.sqrt(2 * gravity * self._launch_height_from(bottom)) - gravity * TICK / 2
        axial_speed = self._direction.dot(body.velocity)
        if axial_speed < 0.9 * speed:
            body.velocity += self._direction * (speed - axial_speed)
            self.game_state.set_touched(self.index)

    def _launch_height_from(self, bottom: float) -> float:
        """Return the launch height in metres for a body whose lowest point is at y = `bottom`.

        An upright spring adds the body's depth below the spring's top, so that side entries reach the same apex.
        """
        top = self.start_position[1] + self.obj.size[1] / 2
        depth_below_top = top - bottom if self._direction.y > 0.999 and not self.world.layout.on_floor else 0.0
        return float(max(self.obj.launch_height + depth_below_top, 0))
