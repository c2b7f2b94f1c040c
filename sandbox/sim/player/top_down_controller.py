"""How the player moves on a floor level: steered any way, with no gravity and no jump."""

from __future__ import annotations

import math

from pymunk import Vec2d

from sandbox.sim.physics.character_mover import CONTACT_DISTANCE, DiscMover
from sandbox.sim.physics.world import ColliderKind
from sandbox.sim.player.platformer_controller import PlayerController
from sandbox.state import TICK, TICK_RATE, Command
from sandbox.util.maths import wrap
from sandbox.util.types import Point

_TURN_TIME = 0.12  # s in which the figure makes most of a turn; it changes only the picture
_WAKE_SPACING = 0.7  # m


class TopDownController(PlayerController):
    """`Motion.run` is its speed along x, and `Motion.rise` along z."""

    mover_class = DiscMover

    @property
    def velocity(self) -> Point:
        return self.movement.speed_x, self.movement.speed_y

    def launch(self, velocity: Point) -> None:
        self.movement.speed_x, self.movement.speed_y = velocity
        self._last_move = None

    def step(self, command: Command, tick: int) -> None:
        capsule, start = self.mover, (self.mover.x, self.mover.y)
        wish = Vec2d(command.x, command.y)
        wish /= max(wish.length, 1)  # a diagonal is no faster
        velocity = self._steered_velocity(wish)
        capsule.move(*velocity * TICK, snap_to_ground=False, ignore_one_way=False)
        self._last_move = velocity * TICK, (capsule.x - start[0], capsule.y - start[1])
        velocity = self._clip_velocity(velocity)
        self.proxy.drive_to((capsule.x, capsule.y), velocity)
        self.movement.speed_x, self.movement.speed_y = velocity
        self._update_animation(wish, math.dist(start, (capsule.x, capsule.y)))

    def after_step(self) -> None:
        if self._dynamic_contacts:
            self.movement.speed_x, self.movement.speed_y = self.proxy.body.velocity

    def _refresh_contacts(self) -> None:
        super()._refresh_contacts()
        self.movement.grounded = True

    def _steered_velocity(self, wish: Vec2d) -> Vec2d:
        feel, velocity = self.params, Vec2d(*self.velocity)
        if velocity.length > feel.run_speed * 1.001 and velocity.dot(wish) >= 0:
            rate = feel.overspeed_braking
        elif not wish.length:
            rate = feel.braking
        else:
            rate = feel.acceleration if velocity.dot(wish) >= 0 else max(feel.braking, feel.acceleration)
        change = wish * feel.run_speed - velocity
        return velocity + change * min(1, rate * TICK / max(change.length, 1e-12))

    def _clip_velocity(self, velocity: Vec2d) -> Vec2d:
        """Walls take the speed that goes into them, and crates all of it over the push speed."""
        self._dynamic_contacts = []
        for contact in self.mover.obstacles:
            normal, owner = Vec2d(*contact.normal), contact.collider.owner
            if contact.collider.kind is ColliderKind.DYNAMIC and contact.gap < CONTACT_DISTANCE / 10:
                self._dynamic_contacts.append(contact)
                if owner and not owner.kickable:
                    velocity -= normal * min(velocity.dot(normal) + self.params.push_speed, 0)
            elif contact.blocked and contact.collider.kind is not ColliderKind.DYNAMIC:
                velocity -= normal * min((velocity - Vec2d(*contact.displacement) * TICK_RATE).dot(normal), 0)
        return velocity

    def _update_animation(self, wish: Vec2d, distance: float) -> None:
        motion = self.movement
        if wish.length:
            motion.heading += wrap(wish.angle - motion.heading, math.tau) * TICK / _TURN_TIME
        passed_a_mark = (motion.stride + distance) // _WAKE_SPACING > motion.stride // _WAKE_SPACING
        motion.stride, self.particle_burst = motion.stride + distance, "wake" if passed_a_mark else None
        self.last_y = self.mover.y
