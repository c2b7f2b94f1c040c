"""The camera while all runs play: it follows the crowd or one ghost, or is moved freely."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np
import shapely

from sandbox.app.playtests.runs.events import offsets_from
from sandbox.level.level_data import LevelData
from sandbox.level.parsing.fields import MAX_COORDINATE
from sandbox.level.playtests.run import Playtest
from sandbox.util.maths import wrap_point
from sandbox.util.types import FloatArray, Point

CameraMode = Literal["crowd", "ghost", "free"]

_GROUP_RADIUS = 5.0  # m
_SWITCH_RATIO = 1.6  # by which another group must be larger than the one in view, so that the camera does not dither
_MAX_CANDIDATES = 100  # ghosts that are tried as the centre of a group
_LAGS = {"crowd": 0.45, "ghost": 0.18, "free": 0.1}  # s
_BODY_HEIGHT = 0.45  # m above the feet, at which zones are tested
_MAX_GLIDE = 80.0  # m; the camera cuts to anything further, or terrain would be built all along the way


class CrowdCamera:
    """Eases `focus`, the point of the play plane that the level's own camera looks at."""

    def __init__(self, focus: Point) -> None:
        self.mode: CameraMode = "crowd"
        self.run: Playtest | None = None  # whose ghost is followed
        self.focus = self._target = focus
        self.zones: tuple[tuple[int, float], ...] = ()  # the index and the weight of each that the focus is in

    def follow(self, run: Playtest) -> None:
        self.mode, self.run = "ghost", run

    def look_at(self, position: Point, *, cut: bool = False) -> None:
        self.mode, self._target = "free", position
        self.focus = position if cut else self.focus

    def pan(self, delta: FloatArray, layout: LevelData) -> None:
        """Move freely by metres in the play plane."""
        self.look_at(_within_level(delta + self.focus, layout), cut=True)

    def update(self, seconds: float, tick: float, positions: FloatArray, layout: LevelData, lowest: float) -> None:
        """`positions` are the ghosts', and the camera follows no fall below `lowest` metres."""
        if self.mode == "ghost" and self.run:
            self._target = self.run.path.position(tick)
        elif self.mode == "crowd" and len(positions):
            self._target = group_centre(positions, self._target, layout.periods)
        target = self._target if self.mode == "free" else (self._target[0], max(self._target[1], lowest))
        step = offsets_from(np.array(self.focus), np.array(target), layout.periods)
        blend = 1 if np.hypot(*step) > _MAX_GLIDE else -math.expm1(-seconds / _LAGS[self.mode])
        self.focus = _within_level(self.focus + blend * step, layout)
        self._ease_zones(seconds, layout)

    def _ease_zones(self, seconds: float, layout: LevelData) -> None:
        """Let zones change the bend and the camera as they did for the players."""
        weights = dict(self.zones)
        x, y = (np.array(layout.seam_shifts) + self.focus + (0, _BODY_HEIGHT * (not layout.on_floor))).T
        for index, zone in layout.zones.items():
            step = (
                seconds
                / max(zone.ease_time, 1e-6)
                * (1 if shapely.contains_xy(layout.polygon(zone), x, y).any() else -1)
            )
            weights[index] = min(weights.get(index, 0) + step, 1)
        self.zones = tuple((index, weights[index]) for index in layout.zones if weights[index] > 0)


def _within_level(point: FloatArray, layout: LevelData) -> Point:
    halves = np.minimum(np.add(layout.half_sizes, 2), MAX_COORDINATE)
    x, y = np.clip(wrap_point(point.tolist(), layout.periods), -halves, halves).tolist()
    return x, y


def group_centre(positions: FloatArray, current: Point, periods: Point) -> Point:
    """Take one step of mean shift: from `current`, or from a much denser group if there is one."""
    candidates = np.vstack([current, positions[:: math.ceil(len(positions) / _MAX_CANDIDATES)]])
    offsets = offsets_from(candidates[:, None], positions, periods)
    weights = np.exp(-(offsets**2).sum(2) / (2 * _GROUP_RADIUS**2))
    densities = weights.sum(1)
    best = int(densities.argmax()) if densities.max() > _SWITCH_RATIO * densities[0] else 0
    return wrap_point((candidates[best] + weights[best] @ offsets[best] / densities[best]).tolist(), periods)
