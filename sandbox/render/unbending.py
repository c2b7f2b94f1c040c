"""The way back through any bend, to the plane of play: by Newton's method on the bend's own GLSL."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sandbox.level.things import Loose
from sandbox.render.frame import Frame
from sandbox.state import Floats, X, Y

_NUDGE = 0.02  # m
_STENCIL = np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)]) * _NUDGE
_SHARES = 0.5 ** np.arange(7)  # of a step, tried all at once
_LONGEST_STEP, _CLOSE_ENOUGH = 4.0, 2e-4  # m
_MOST_STEPS = 16

Measure = Callable[[Floats], Floats]


class PlayPlane:
    """As one frame shows it, `offset` metres behind or above. Points on it are flat, and need not be wrapped."""

    def __init__(self, frame: Frame, offset: float | Floats = 0.0) -> None:
        self._frame, self._lift = frame, np.eye(3)[frame.level.layout.axes[2]] * offset

    def bent(self, points: ArrayLike) -> Floats:
        """Points along the last axis but one go with the first: to its side of the seam, or to NaN if it is hidden."""
        frame, flat = self._frame, self._frame.level.layout.in_space(points) + self._lift
        near = flat - frame.anchor
        if not frame.camera.parallel:
            near += frame.bending.from_anchor(flat[..., :1, :], frame.anchor) - near[..., :1, :]
        answers = frame.bending.ask(near)
        return np.where(answers.shown[..., :1, None], answers.bent, np.nan)

    def tangents(self, point: Floats) -> Floats:
        """What the bend makes of a metre along each axis of play, as columns."""
        return np.nan_to_num(_slopes(self.bent(point + _STENCIL)))

    def nearest(self, wanted: Floats, start: Floats, measure: Measure = np.asarray) -> Floats:
        """The point near `start` whose bent place, or the `measure` of that, comes closest to `wanted`."""
        point, here = start, measure(self.bent(start + _STENCIL))
        for _ in range(_MOST_STEPS if np.isfinite(here).all() else 0):
            step = np.linalg.lstsq(_slopes(here), wanted - here[0], rcond=1e-4)[0]
            if (length := float(np.linalg.norm(step))) < _CLOSE_ENOUGH:
                break
            trials = point + _SHARES[:, None] * step * min(_LONGEST_STEP / length, 1)
            there = measure(self.bent(trials[:, None] + _STENCIL))
            misses = np.where(np.isfinite(there).all((1, 2)), np.linalg.norm(there[:, 0] - wanted, axis=1), np.inf)
            if not misses.min() < np.linalg.norm(here[0] - wanted):
                break
            point, here = trials[misses.argmin()], there[misses.argmin()]
        return point


def loose_in(frame: Frame) -> tuple[list[int], Floats]:
    """The number of each crate and ball, and where its middle is drawn: NaN if it is not."""
    layout, snapshot = frame.level.layout, frame.snapshot
    rows = [row for row, number in enumerate(snapshot.moving.tolist()) if isinstance(layout.objects[number], Loose)]
    numbers = snapshot.moving[rows].tolist()
    offsets = np.array([layout.objects[number].offset for number in numbers]).reshape(-1, 1, 1)
    return numbers, PlayPlane(frame, offsets).bent(snapshot.motion[rows, None, X : Y + 1])[:, 0]


def _slopes(around: Floats) -> Floats:
    return np.asarray((around[1:3] - around[3:]).T / (2 * _NUDGE))
