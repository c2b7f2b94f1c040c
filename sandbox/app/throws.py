"""A throw that has been made: what each estimator makes of it, and where that would have sent it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sandbox.level.loading import Level
from sandbox.level.params import ThrowParams
from sandbox.level.samples import PoseSamples
from sandbox.level.shapes import polyline_edges
from sandbox.render.view import LineSet
from sandbox.sim.estimators import ESTIMATORS, estimate_angular_velocity
from sandbox.state import FloatArray, Triple

ESTIMATOR_COLORS = dict(
    zip(ESTIMATORS, ("#ffc21f", "#b48cf2", "#ff7a66", "#f78fd0", "#5fd39a", "#58a6ff", "#3fd8e6"), strict=True)
)

_MAX_FLIGHT_TIME = 4.0  # s
_MAX_SPIN = 3600.0  # °/s


@dataclass(frozen=True, eq=False)
class ThrowRecord:
    """The samples are in the hand's own space: the room for a controller, and the flat level for the mouse."""

    samples: PoseSamples
    level: Level
    start: FloatArray  # m, flat
    ground_height: float  # m, the height that the thing was taken from
    to_play_plane: FloatArray  # 2 by 3: from a velocity of the hand to one in the plane of play
    spin_axis: FloatArray  # that a turn of the hand about is anticlockwise in that plane
    base_velocity: FloatArray  # m/s at which the hand's space was itself moving through the level

    @property
    def params(self) -> ThrowParams:
        return self.level.params.throw

    @cached_property
    def velocities(self) -> dict[str, FloatArray]:
        return {name: self._velocity(name) for name in ESTIMATORS}

    def launch(self) -> Triple:
        """As a Command has it."""
        x, y = self._velocity(self.params.estimator).tolist()
        spin = np.degrees(estimate_angular_velocity(self.samples, self.params, self.params.estimator) @ self.spin_axis)
        return round(x, 4), round(y, 4), round(float(np.clip(spin, -_MAX_SPIN, _MAX_SPIN)), 2)

    @cached_property
    def arcs(self) -> dict[str, FloatArray]:
        """From the release, with nothing in the way: until it lands, or on a floor has all but stopped."""
        return {name: self._arc(velocity) for name, velocity in self.velocities.items()}

    def distance(self, name: str) -> float:
        """Metres from the release to the end of its arc, along the ground."""
        end = self.arcs[name][-1]
        return float(np.linalg.norm(end) if self.level.layout.on_floor else abs(end[0]))

    @cached_property
    def lines(self) -> tuple[LineSet, ...]:
        """The chosen estimator's is on top."""
        names = sorted(ESTIMATORS, key=lambda name: name == self.params.estimator)
        edges = {name: polyline_edges(arc) + self.start for name, arc in self.arcs.items()}
        return tuple(LineSet(edges[name], ESTIMATOR_COLORS[name], 3.5 if name == names[-1] else 2) for name in names)

    def _velocity(self, name: str) -> FloatArray:
        velocity = (
            self.to_play_plane @ ESTIMATORS[name](self.samples, self.params) * self.params.power + self.base_velocity
        )
        return np.asarray(velocity * min(self.params.top_speed / max(float(np.linalg.norm(velocity)), 1e-9), 1))

    def _arc(self, velocity: FloatArray) -> FloatArray:
        physics, shares = self.level.params.physics, np.linspace(0, 1, 41)[:, None]
        if self.level.layout.on_floor:
            drag = max(physics.floor_drag, 1e-6)
            return np.asarray(velocity * shares * -np.expm1(-drag * _MAX_FLIGHT_TIME) / drag)
        gravity, height, seconds = physics.gravity, max(self.start[1] - self.ground_height, 0), _MAX_FLIGHT_TIME
        if gravity > 0:
            seconds = min((velocity[1] + np.sqrt(velocity[1] ** 2 + 2 * gravity * height)) / gravity, seconds)
        return np.asarray(velocity * shares * seconds - np.array([0, gravity / 2]) * (shares * seconds) ** 2)
