"""Joins the ends of a looped level for the bodies that move freely.

The ground exists three times over, so a body behaves the same at x and at x ± width. All free bodies are kept in
one window, a width long, whose cut lies in a gap between them: then any two that are close are close in pymunk too.
A floor level that also loops in z has a second seam, along its other axis.
"""

from __future__ import annotations

import numpy as np
import pymunk

from sandbox.sim.objects.dynamic_bodies import DynamicBody
from sandbox.sim.physics.body_reader import fast_max
from sandbox.sim.physics.world import PhysicsWorld
from sandbox.sim.player.platformer_controller import PlayerController
from sandbox.util.types import FloatArray

_CLEARANCE = 0.05  # m between the cut and any body


class Wraparound:
    def __init__(self, world: PhysicsWorld, bodies: list[DynamicBody], axis: int) -> None:
        self._world, self._bodies, self._axis = world, bodies, axis
        self._period = world.layout.periods[axis]
        self._direction = pymunk.Vec2d(1 - axis, axis)
        self._range_start = -self._period / 2  # m, the window's left end; always from -period to 0
        self._radii = np.array([each.bounding_radius for each in bodies])
        self._positions: FloatArray | None = None
        self._span = np.inf, -np.inf  # m that those cover
        self._clones: dict[DynamicBody, _SeamClone] = {}

    def before_step(self, places: FloatArray, player: PlayerController) -> None:
        """`places` is where the loose bodies are."""
        capsule = player.mover
        x = capsule.y if self._axis else capsule.x
        margin = _CLEARANCE + self._world.max_displacement
        own = capsule.radius + margin + player.params.corner_correction
        if self._bodies and places is not self._positions:  # it is the same array for as long as they sleep
            self._positions, xs = places, places[:, self._axis]
            self._span = -fast_max(self._radii - xs), fast_max(xs + self._radii)
        left, right = self._span[0] - margin, self._span[1] + margin
        if min(left, x - own) < self._range_start or max(right, x + own) > self._range_start + self._period:
            self._move_cut(np.append(places[:, self._axis], x), np.append(self._radii + margin, own), player)
        elif self._clones:
            self._set_clones([])

    def sync_clones(self) -> None:
        for twin in self._clones.values():
            twin.sync()

    def after_step(self) -> None:
        for twin in self._clones.values():
            twin.merge()

    def _move_cut(self, xs: FloatArray, reaches: FloatArray, player: PlayerController) -> None:
        period = self._period
        middle, size = _widest_gap(xs % period, reaches, period)
        if size > 0:
            self._range_start = middle % period - period
        elif abs((xs[-1] - self._range_start) % period - period / 2) > period / 4:
            self._range_start = (xs[-1] + period / 2) % period - period
        shifts = -period * np.floor((xs - self._range_start) / period)
        for index in np.flatnonzero(shifts[:-1]):
            body = self._bodies[index].body
            self._world.teleport(body, body.position + self._direction * shifts[index])
        capsule = player.mover
        capsule.x, capsule.y = (capsule.x, capsule.y) + self._direction * float(shifts[-1])
        at_cut = (xs + shifts - reaches)[:-1] < self._range_start + reaches.max()
        self._set_clones([] if size > 0 else [self._bodies[index] for index in np.flatnonzero(at_cut)])

    def _set_clones(self, bodies: list[DynamicBody]) -> None:
        for loose in [each for each in self._clones if each not in bodies]:
            self._clones.pop(loose).remove()
        for loose in bodies:
            if loose not in self._world.cloned:
                self._clones[loose] = _SeamClone(loose, self._direction * self._period)


def _widest_gap(xs: FloatArray, reaches: FloatArray, period: float) -> tuple[float, float]:
    """The middle and the size of the widest stretch of a loop that no body covers; a size below 0 if none."""
    order = np.argsort(xs - reaches, kind="stable")
    starts, ends = (xs - reaches)[order], (xs + reaches)[order]
    covered = np.maximum(np.maximum.accumulate(ends), ends.max() - period)
    gaps = np.append(starts[1:], starts[0] + period) - covered
    widest = int(gaps.argmax())
    return float(covered[widest] + gaps[widest] / 2), float(gaps[widest])


class _SeamClone:
    """Where bodies fill the whole loop there is no gap, so those at the cut also stand at its other side.

    Each of the pair has half the mass and they share the outcome of each step, which conserves momentum.
    """

    def __init__(self, loose: DynamicBody, shift: pymunk.Vec2d) -> None:
        self._original, self._shift = loose, shift
        loose.world.cloned.add(loose)
        self._full_mass_and_moment = loose.body.mass, loose.body.moment
        self._body = pymunk.Body()
        for body in (loose.body, self._body):
            body.mass, body.moment = self._full_mass_and_moment[0] / 2, self._full_mass_and_moment[1] / 2
        self.sync()
        loose.world.space.add(self._body)
        self._shape = loose.add_shape(self._body)
        loose.world.flush()

    def sync(self) -> None:
        real, twin = self._original.body, self._body
        twin.position, twin.angle = real.position + self._shift, real.angle
        twin.velocity, twin.angular_velocity = real.velocity, real.angular_velocity

    def merge(self) -> None:
        real, twin = self._original.body, self._body
        real.position = (real.position + twin.position - self._shift) / 2
        real.angle = (real.angle + twin.angle) / 2
        real.velocity = (real.velocity + twin.velocity) / 2
        real.angular_velocity = (real.angular_velocity + twin.angular_velocity) / 2

    def remove(self) -> None:
        world = self._original.world
        world.space.remove(self._shape, self._body)
        del world.colliders[self._shape]
        world.cloned.remove(self._original)
        self._original.body.mass, self._original.body.moment = self._full_mass_and_moment
