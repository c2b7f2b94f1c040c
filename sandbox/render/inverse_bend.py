"""The way back through any bend, to the plane of play: by Newton's method on the bend's own GLSL."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.objects.base import DynamicDef
from sandbox.render.frame import Frame
from sandbox.state import X, Y
from sandbox.util.types import FloatArray

_DELTA = 0.02  # m
_STENCIL = np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)]) * _DELTA
_LINE_SEARCH_FRACTIONS = 0.5 ** np.arange(7)  # of a step, tried all at once
_MAX_STEP, _TOLERANCE = 4.0, 2e-4  # m
_MAX_ITERATIONS = 16

Projection = Callable[[FloatArray], FloatArray]


class PlayPlane:
    """As one frame shows it, `offset` metres behind or above. Points on it are flat, and need not be wrapped."""

    def __init__(self, frame: Frame, offset: float | FloatArray = 0.0) -> None:
        self._frame, self._offset = frame, np.eye(3)[frame.level.layout.axes[2]] * offset

    def bend_points(self, points: ArrayLike) -> FloatArray:
        """Points along the last axis but one go with the first: to its side of the seam, or to NaN if it is hidden."""
        frame, flat = self._frame, self._frame.level.layout.to_3d(points) + self._offset
        near = flat - frame.anchor
        if not frame.camera.orthographic:
            near += frame.bend_state.relative_to_anchor(flat[..., :1, :], frame.anchor) - near[..., :1, :]
        answers = frame.bend_state.evaluate(near)
        return np.where(answers.shown[..., :1, None], answers.bent, np.nan)

    def tangents(self, point: FloatArray) -> FloatArray:
        """What the bend makes of a metre along each axis of play, as columns."""
        return np.nan_to_num(_jacobian(self.bend_points(point + _STENCIL)))

    def invert(self, wanted: FloatArray, start: FloatArray, project: Projection = np.asarray) -> FloatArray:
        """The point near `start` whose bent place, or the `measure` of that, comes closest to `wanted`."""
        point, here = start, project(self.bend_points(start + _STENCIL))
        for _ in range(_MAX_ITERATIONS if np.isfinite(here).all() else 0):
            step = np.linalg.lstsq(_jacobian(here), wanted - here[0], rcond=1e-4)[0]
            if (length := float(np.linalg.norm(step))) < _TOLERANCE:
                break
            trials = point + _LINE_SEARCH_FRACTIONS[:, None] * step * min(_MAX_STEP / length, 1)
            there = project(self.bend_points(trials[:, None] + _STENCIL))
            misses = np.where(np.isfinite(there).all((1, 2)), np.linalg.norm(there[:, 0] - wanted, axis=1), np.inf)
            if not misses.min() < np.linalg.norm(here[0] - wanted):
                break
            point, here = trials[misses.argmin()], there[misses.argmin()]
        return point


def dynamic_object_positions(frame: Frame) -> tuple[list[int], FloatArray]:
    """The number of each crate and ball, and where its middle is drawn: NaN if it is not."""
    layout, snapshot = frame.level.layout, frame.snapshot
    rows = [
        row for row, number in enumerate(snapshot.moving.tolist()) if isinstance(layout.objects[number], DynamicDef)
    ]
    numbers = snapshot.moving[rows].tolist()
    offsets = np.array([layout.objects[number].offset for number in numbers]).reshape(-1, 1, 1)
    return numbers, PlayPlane(frame, offsets).bend_points(snapshot.motion[rows, None, X : Y + 1])[:, 0]


def _jacobian(around: FloatArray) -> FloatArray:
    return np.asarray((around[1:3] - around[3:]).T / (2 * _DELTA))
