"""The sea, or a floor level's land: one sheet that stays with the anchor, and is finest there."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sandbox.render.bending import Window
from sandbox.render.faces import NOTHING, OWN, Faces
from sandbox.render.horizon import Horizon
from sandbox.render.sampling import grid
from sandbox.render.vectors import smoothstep
from sandbox.state import Floats, Point

FLOOR_GLOW = 0.3

_DOUBLING = 12.0  # m from the anchor at which the step is twice as long
_COARSEST = 4  # times the step at the anchor
_MOST_LINES = 90  # each way from the anchor
_RIPPLES = 0.022
_RIPPLE_REACH = 24.0  # m in front of the play plane


class Sheet(NamedTuple):
    window: Window
    steps: Point  # m along x and z, at the anchor
    even: bool  # no part is nearer the player than another, so the step along x does not grow
    color: str

    def floor(self, units: tuple[float, ...]) -> Faces:
        """With texture coordinates of so many `units` to a metre."""
        corners = self._corners(np.zeros(0))
        uv = corners[..., ::2] * units[::2]
        # Its pattern fades towards the rim, where the far sea takes over with none.
        fade = smoothstep(0.5, 1, np.abs(corners[..., ::2]).max(-1) / max(map(abs, self.window)))
        return Faces.of(corners, (0, 1, 0), OWN, fade, FLOOR_GLOW, uv).owned(self.color, NOTHING)

    def under_platformer(self) -> Faces:
        """Its ripples die away from the level."""
        depths = np.array([near := max(self.window.near, -_RIPPLE_REACH), near * 0.45, 2, 12])
        corners = self._corners(depths[depths < self.window.far])
        strengths = -_RIPPLES * np.interp(corners[..., 2], depths, (0, 1, 1, 0)) - 1e-6  # below 0 means stripes
        return Faces.of(corners, (0, 1, 0), OWN, strengths, glow=1).owned(self.color, NOTHING)

    def under(self, horizon: Horizon) -> Horizon:
        """Lowered by as much as the sheet's flat faces can sag below it."""
        squares = np.square([_step(self.steps[axis // 2], *self.window.along(axis)) for axis in (0, 2)])
        height, drop = horizon.height - horizon.drop @ squares / 2, horizon.drop * (1 + squares / (2 * _DOUBLING**2))
        return replace(horizon, height=float(height) - 0.02, drop=drop)

    def _corners(self, more_depths: Floats) -> Floats:
        xs = _lines(*self.window.along(0), self.steps[0], self.even)
        zs = np.union1d(_lines(*self.window.along(2), self.steps[1], False), more_depths)
        points = grid(xs, np.zeros(1), zs)[:, 0]
        return np.stack([points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]], 2).reshape(-1, 4, 3)


def _step(wanted: float, low: float, high: float) -> float:
    return max(wanted, max(-low, high) / _MOST_LINES / 2)


def _lines(low: float, high: float, step: float, even: bool) -> Floats:
    step, stops = _step(step, low, high), [0.0]
    while stops[-1] < max(-low, high):
        stops.append(stops[-1] + step * (1 if even else min(1 + stops[-1] / _DOUBLING, _COARSEST)))
    return np.unique(np.clip([*np.negative(stops), *stops], low, high))
