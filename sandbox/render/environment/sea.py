"""The sea, or a floor level's land: one sheet that stays with the anchor, and is finest there."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sandbox.render.bending import DrawRange
from sandbox.render.faces import NO_ID, OBJECT_COLOR, Faces
from sandbox.render.horizon import Horizon
from sandbox.render.sampling import grid_points
from sandbox.render.vectors import smoothstep
from sandbox.state import FloatArray, Point

FLOOR_GLOW = 0.3

_DOUBLING_DISTANCE = 12.0  # m from the anchor at which the step is twice as long
_MAX_STEP_FACTOR = 4  # times the step at the anchor
_MAX_LINES = 90  # each way from the anchor
_RIPPLE_STRENGTH = 0.022
_RIPPLE_DISTANCE = 24.0  # m in front of the play plane


class SeaGrid(NamedTuple):
    draw_range: DrawRange
    steps: Point  # m along x and z, at the anchor
    uniform_x: bool  # no part is nearer the player than another, so the step along x does not grow
    color: str

    def floor_faces(self, units: tuple[float, ...]) -> Faces:
        """With texture coordinates of so many `units` to a metre."""
        corners = self._quads(np.zeros(0))
        uv = corners[..., ::2] * units[::2]
        # Its pattern fades towards the rim, where the far sea takes over with none.
        fade = smoothstep(0.5, 1, np.abs(corners[..., ::2]).max(-1) / max(map(abs, self.draw_range)))
        return Faces.from_corners(corners, (0, 1, 0), OBJECT_COLOR, fade, FLOOR_GLOW, uv).with_object(self.color, NO_ID)

    def platformer_faces(self) -> Faces:
        """Its ripples die away from the level."""
        depths = np.array([near := max(self.draw_range.near, -_RIPPLE_DISTANCE), near * 0.45, 2, 12])
        corners = self._quads(depths[depths < self.draw_range.far])
        strengths = -_RIPPLE_STRENGTH * np.interp(corners[..., 2], depths, (0, 1, 1, 0)) - 1e-6  # below 0 means stripes
        return Faces.from_corners(corners, (0, 1, 0), OBJECT_COLOR, strengths, glow=1).with_object(self.color, NO_ID)

    def occluder(self, horizon: Horizon) -> Horizon:
        """Lowered by as much as the sheet's flat faces can sag below it."""
        squares = np.square([_limit_step(self.steps[axis // 2], *self.draw_range.along(axis)) for axis in (0, 2)])
        height, drop = (
            horizon.height - horizon.drop @ squares / 2,
            horizon.drop * (1 + squares / (2 * _DOUBLING_DISTANCE**2)),
        )
        return replace(horizon, height=float(height) - 0.02, drop=drop)

    def _quads(self, more_depths: FloatArray) -> FloatArray:
        xs = _grid_lines(*self.draw_range.along(0), self.steps[0], self.uniform_x)
        zs = np.union1d(_grid_lines(*self.draw_range.along(2), self.steps[1], False), more_depths)
        points = grid_points(xs, np.zeros(1), zs)[:, 0]
        return np.stack([points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]], 2).reshape(-1, 4, 3)


def _limit_step(wanted: float, low: float, high: float) -> float:
    return max(wanted, max(-low, high) / _MAX_LINES / 2)


def _grid_lines(low: float, high: float, step: float, even: bool) -> FloatArray:
    step, stops = _limit_step(step, low, high), [0.0]
    while stops[-1] < max(-low, high):
        stops.append(stops[-1] + step * (1 if even else min(1 + stops[-1] / _DOUBLING_DISTANCE, _MAX_STEP_FACTOR)))
    return np.unique(np.clip([*np.negative(stops), *stops], low, high))
