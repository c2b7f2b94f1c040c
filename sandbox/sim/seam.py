"""Joins the ends of a looped level for the bodies that move freely.

The ground exists three times over, so a body behaves the same at x and at x ± width. All free bodies are kept in
one window, a width long, whose cut lies in a gap between them: then any two that are close are close in pymunk too.
A floor level that also loops in z has a second seam, along its other axis.
"""

from __future__ import annotations

import numpy as np
import pymunk

from sandbox.sim.loose import LooseBody
from sandbox.sim.motion import greatest
from sandbox.sim.player import Player
from sandbox.sim.world import World
from sandbox.state import Floats

_CLEARANCE = 0.05  # m between the cut and any body


class Seam:
    def __init__(self, world: World, bodies: list[LooseBody], axis: int) -> None:
        self._world, self._bodies, self._axis = world, bodies, axis
        self._period = world.layout.periods[axis]
        self._way = pymunk.Vec2d(1 - axis, axis)
        self._low = -self._period / 2  # m, the window's left end; always from -period to 0
        self._reaches = np.array([each.reach for each in bodies])
        self._places: Floats | None = None
        self._span = np.inf, -np.inf  # m that those cover
        self._twins: dict[LooseBody, _Twin] = {}

    def before_step(self, places: Floats, player: Player) -> None:
        """`places` is where the loose bodies are."""
        capsule = player.capsule
        x = capsule.y if self._axis else capsule.x
        margin = _CLEARANCE + self._world.fastest_travel
        own = capsule.radius + margin + player.feel.corner_correction
        if self._bodies and places is not self._places:  # it is the same array for as long as they sleep
            self._places, xs = places, places[:, self._axis]
            self._span = -greatest(self._reaches - xs), greatest(xs + self._reaches)
        left, right = self._span[0] - margin, self._span[1] + margin
        if min(left, x - own) < self._low or max(right, x + own) > self._low + self._period:
            self._cut_again(np.append(places[:, self._axis], x), np.append(self._reaches + margin, own), player)
        elif self._twins:
            self._keep_twins([])

    def lead_twins(self) -> None:
        for twin in self._twins.values():
            twin.lead()

    def after_step(self) -> None:
        for twin in self._twins.values():
            twin.merge()

    def _cut_again(self, xs: Floats, reaches: Floats, player: Player) -> None:
        period = self._period
        middle, size = _widest_gap(xs % period, reaches, period)
        if size > 0:
            self._low = middle % period - period
        elif abs((xs[-1] - self._low) % period - period / 2) > period / 4:
            self._low = (xs[-1] + period / 2) % period - period
        shifts = -period * np.floor((xs - self._low) / period)
        for index in np.flatnonzero(shifts[:-1]):
            body = self._bodies[index].body
            self._world.shift(body, body.position + self._way * shifts[index])
        capsule = player.capsule
        capsule.x, capsule.y = (capsule.x, capsule.y) + self._way * float(shifts[-1])
        at_cut = (xs + shifts - reaches)[:-1] < self._low + reaches.max()
        self._keep_twins([] if size > 0 else [self._bodies[index] for index in np.flatnonzero(at_cut)])

    def _keep_twins(self, bodies: list[LooseBody]) -> None:
        for loose in [each for each in self._twins if each not in bodies]:
            self._twins.pop(loose).remove()
        for loose in bodies:
            if loose not in self._world.twinned:
                self._twins[loose] = _Twin(loose, self._way * self._period)


def _widest_gap(xs: Floats, reaches: Floats, period: float) -> tuple[float, float]:
    """The middle and the size of the widest stretch of a loop that no body covers; a size below 0 if none."""
    order = np.argsort(xs - reaches, kind="stable")
    starts, ends = (xs - reaches)[order], (xs + reaches)[order]
    covered = np.maximum(np.maximum.accumulate(ends), ends.max() - period)
    gaps = np.append(starts[1:], starts[0] + period) - covered
    widest = int(gaps.argmax())
    return float(covered[widest] + gaps[widest] / 2), float(gaps[widest])


class _Twin:
    """Where bodies fill the whole loop there is no gap, so those at the cut also stand at its other side.

    Each of the pair has half the mass and they share the outcome of each step, which conserves momentum.
    """

    def __init__(self, loose: LooseBody, shift: pymunk.Vec2d) -> None:
        self._loose, self._shift = loose, shift
        loose.world.twinned.add(loose)
        self._whole = loose.body.mass, loose.body.moment
        self._body = pymunk.Body()
        for body in (loose.body, self._body):
            body.mass, body.moment = self._whole[0] / 2, self._whole[1] / 2
        self.lead()
        loose.world.space.add(self._body)
        self._shape = loose.add_shape(self._body)
        loose.world.finish()

    def lead(self) -> None:
        real, twin = self._loose.body, self._body
        twin.position, twin.angle = real.position + self._shift, real.angle
        twin.velocity, twin.angular_velocity = real.velocity, real.angular_velocity

    def merge(self) -> None:
        real, twin = self._loose.body, self._body
        real.position = (real.position + twin.position - self._shift) / 2
        real.angle = (real.angle + twin.angle) / 2
        real.velocity = (real.velocity + twin.velocity) / 2
        real.angular_velocity = (real.angular_velocity + twin.angular_velocity) / 2

    def remove(self) -> None:
        world = self._loose.world
        world.space.remove(self._shape, self._body)
        del world.parts[self._shape]
        world.twinned.remove(self._loose)
        self._loose.body.mass, self._loose.body.moment = self._whole
