"""The player as pymunk sees them."""

from __future__ import annotations

import math

import pymunk

from sandbox.sim.capsule import CharacterMover
from sandbox.sim.world import SLOP, ColliderKind
from sandbox.state import TICK, Point


class ProxyBody:
    """A body that follows the capsule, so that the solver trades weight and momentum with loose bodies.

    The capsule alone decides where the player is; only the proxy's velocity is read back.
    """

    def __init__(self, capsule: CharacterMover, mass: float) -> None:
        self._world = world = capsule.world
        self.disabled = False  # in a world that is never stepped
        self.body = pymunk.Body(mass, math.inf)
        self.body.position = capsule.x, capsule.y
        low, high = capsule.cap_heights[0], max(capsule.cap_heights[1], capsule.cap_heights[0] + 1e-6)
        # A hair fatter than the capsule, so that whatever the capsule touches is a contact.
        self.shape = pymunk.Segment(self.body, (0, low), (0, high), capsule.radius + SLOP / 2)
        world.space.add(self.body)
        world.add([self.shape], ColliderKind.PLAYER)
        world.flush()

    def drive_to(self, at: Point, velocity: Point) -> None:
        """Make the coming step end at `at`, and reach the solver at `velocity`."""
        if self.disabled:
            return
        body = self.body
        speed_y = velocity[1] - self._world.gravity_y * TICK  # the step adds that gravity back
        pymunk.Body.update_position(body, 0)  # drops the solver's pending overlap correction
        body.position = at[0] - velocity[0] * TICK, at[1] - speed_y * TICK
        body.velocity = velocity[0], speed_y

    def remove(self) -> None:
        self._world.space.remove(self.shape, self.body)
        del self._world.colliders[self.shape]
