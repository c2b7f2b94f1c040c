"""How the player moves on a floor level: steered any way, with no gravity and no jump."""

from __future__ import annotations

import math

from pymunk import Vec2d

from sandbox.sim.capsule import NEAR, Puck
from sandbox.sim.player import Player
from sandbox.sim.world import Role
from sandbox.state import TICK, TICK_RATE, Command, Point, wrapped

_TURN_TIME = 0.12  # s in which the figure makes most of a turn; it changes only the picture
_WAKE_SPACING = 0.7  # m


class FloorPlayer(Player):
    """`Motion.run` is its speed along x, and `Motion.rise` along z."""

    collider = Puck

    @property
    def velocity(self) -> Point:
        return self.motion.run, self.motion.rise

    def launch(self, velocity: Point) -> None:
        self.motion.run, self.motion.rise = velocity
        self._last_move = None

    def step(self, command: Command, tick: int) -> None:
        capsule, start = self.capsule, (self.capsule.x, self.capsule.y)
        wish = Vec2d(command.x, command.y)
        wish /= max(wish.length, 1)  # a diagonal is no faster
        velocity = self._steered(wish)
        capsule.move(*velocity * TICK, keep_ground=False, through_ledges=False)
        self._last_move = velocity * TICK, (capsule.x - start[0], capsule.y - start[1])
        velocity = self._against_obstacles(velocity)
        self.proxy.aim((capsule.x, capsule.y), velocity)
        self.motion.run, self.motion.rise = velocity
        self._show_movement(wish, math.dist(start, (capsule.x, capsule.y)))

    def take_momentum(self) -> None:
        if self._bumped:
            self.motion.run, self.motion.rise = self.proxy.body.velocity

    def _look_round(self) -> None:
        super()._look_round()
        self.motion.grounded = True

    def _steered(self, wish: Vec2d) -> Vec2d:
        feel, velocity = self.feel, Vec2d(*self.velocity)
        if velocity.length > feel.run_speed * 1.001 and velocity.dot(wish) >= 0:
            rate = feel.overspeed_braking
        elif not wish.length:
            rate = feel.braking
        else:
            rate = feel.acceleration if velocity.dot(wish) >= 0 else max(feel.braking, feel.acceleration)
        change = wish * feel.run_speed - velocity
        return velocity + change * min(1, rate * TICK / max(change.length, 1e-12))

    def _against_obstacles(self, velocity: Vec2d) -> Vec2d:
        """Walls take the speed that goes into them, and crates all of it over the push speed."""
        self._bumped = []
        for contact in self.capsule.obstacles:
            normal, owner = Vec2d(*contact.normal), contact.part.owner
            if contact.part.role is Role.LOOSE and contact.gap < NEAR / 10:
                self._bumped.append(contact)
                if owner and not owner.kicked:
                    velocity -= normal * min(velocity.dot(normal) + self.feel.push_speed, 0)
            elif contact.blocked and contact.part.role is not Role.LOOSE:
                velocity -= normal * min((velocity - Vec2d(*contact.travel) * TICK_RATE).dot(normal), 0)
        return velocity

    def _show_movement(self, wish: Vec2d, distance: float) -> None:
        motion = self.motion
        if wish.length:
            motion.heading += wrapped(wish.angle - motion.heading, math.tau) * TICK / _TURN_TIME
        passed_a_mark = (motion.stride + distance) // _WAKE_SPACING > motion.stride // _WAKE_SPACING
        motion.stride, self.kicked_up = motion.stride + distance, "wake" if passed_a_mark else None
        self.last_y = self.capsule.y
