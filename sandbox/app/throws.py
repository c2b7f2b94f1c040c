"""A throw that has been made: what each estimator makes of it, and where that would have sent it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sandbox.level.loading import Level
from sandbox.level.params import ThrowParams
from sandbox.level.samples import Samples
from sandbox.level.shapes import edges_along
from sandbox.render.view import Lines
from sandbox.sim.estimators import ESTIMATORS, spin_of
from sandbox.state import Floats, Triple

COLORS = dict(
    zip(ESTIMATORS, ("#ffc21f", "#b48cf2", "#ff7a66", "#f78fd0", "#5fd39a", "#58a6ff", "#3fd8e6"), strict=True)
)

_LONGEST_FLIGHT = 4.0  # s
_FASTEST_SPIN = 3600.0  # °/s


@dataclass(frozen=True, eq=False)
class Throw:
    """The samples are in the hand's own space: the room for a controller, and the flat level for the mouse."""

    samples: Samples
    level: Level
    start: Floats  # m, flat
    ground: float  # m, the height that the thing was taken from
    carry: Floats  # 2 by 3: from a velocity of the hand to one in the plane of play
    axis: Floats  # that a turn of the hand about is anticlockwise in that plane
    drift: Floats  # m/s at which the hand's space was itself moving through the level

    @property
    def feel(self) -> ThrowParams:
        return self.level.params.throw

    @cached_property
    def velocities(self) -> dict[str, Floats]:
        return {name: self._velocity(name) for name in ESTIMATORS}

    def launch(self) -> Triple:
        """As a Command has it."""
        x, y = self._velocity(self.feel.estimator).tolist()
        spin = np.degrees(spin_of(self.samples, self.feel, self.feel.estimator) @ self.axis)
        return round(x, 4), round(y, 4), round(float(np.clip(spin, -_FASTEST_SPIN, _FASTEST_SPIN)), 2)

    @cached_property
    def arcs(self) -> dict[str, Floats]:
        """From the release, with nothing in the way: until it lands, or on a floor has all but stopped."""
        return {name: self._arc(velocity) for name, velocity in self.velocities.items()}

    def reach(self, name: str) -> float:
        """Metres from the release to the end of its arc, along the ground."""
        end = self.arcs[name][-1]
        return float(np.linalg.norm(end) if self.level.layout.on_floor else abs(end[0]))

    @cached_property
    def lines(self) -> tuple[Lines, ...]:
        """The chosen estimator's is on top."""
        names = sorted(ESTIMATORS, key=lambda name: name == self.feel.estimator)
        edges = {name: edges_along(arc) + self.start for name, arc in self.arcs.items()}
        return tuple(Lines(edges[name], COLORS[name], 3.5 if name == names[-1] else 2) for name in names)

    def _velocity(self, name: str) -> Floats:
        velocity = self.carry @ ESTIMATORS[name](self.samples, self.feel) * self.feel.power + self.drift
        return np.asarray(velocity * min(self.feel.top_speed / max(float(np.linalg.norm(velocity)), 1e-9), 1))

    def _arc(self, velocity: Floats) -> Floats:
        physics, shares = self.level.params.physics, np.linspace(0, 1, 41)[:, None]
        if self.level.layout.on_floor:
            drag = max(physics.floor_drag, 1e-6)
            return np.asarray(velocity * shares * -np.expm1(-drag * _LONGEST_FLIGHT) / drag)
        gravity, height, seconds = physics.gravity, max(self.start[1] - self.ground, 0), _LONGEST_FLIGHT
        if gravity > 0:
            seconds = min((velocity[1] + np.sqrt(velocity[1] ** 2 + 2 * gravity * height)) / gravity, seconds)
        return np.asarray(velocity * shares * seconds - np.array([0, gravity / 2]) * (shares * seconds) ** 2)
