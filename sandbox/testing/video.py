"""The frames of a film: a replay as it was played, or a flight over the level."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from sandbox.analysis.debug_lines import collider_lines
from sandbox.level.level_data import LevelData
from sandbox.level.loading import Level
from sandbox.level.replay import Replay
from sandbox.render.view import PaneLayout, View
from sandbox.sim.simulation import Simulation
from sandbox.state import TICK_RATE, Command, interpolate
from sandbox.terrain.land import Land, land_of
from sandbox.testing.screenshot import renderer_for
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Point

if TYPE_CHECKING:
    from PIL.Image import Image

_FLY_SPEED = 7.0  # m/s
_FLY_SECONDS = (4.0, 30.0)  # s, the least and the most by default
_TERRAIN_SECONDS = 12.0  # s
_TAIL_SECONDS = 1.0  # s after the last input of a replay that states no length
_MOVE_FORWARD = Replay(((0, Command(move=(0, 0, 1))),))  # the explorer's fly-through
_SMOOTHING = 5.0  # m over which the flight's height is averaged


@dataclass(frozen=True)
class VideoClip:
    level: Level
    replay: Replay | None  # with none, it is a fly-through
    fps: int  # frames a second
    size: tuple[int, int]
    panes: PaneLayout
    seconds: float | None = None

    def __len__(self) -> int:
        return max(1, round((self.seconds or self._default_seconds()) * self.fps))

    def frames(self) -> Iterator[Image]:
        renderer = renderer_for(self.level)
        for view in self.views():
            renderer.draw(view)
            yield renderer.image()

    def views(self) -> Iterator[View]:
        simulation = Simulation(self.level)
        replay = self.replay or (_MOVE_FORWARD if self.level.explored else None)
        before, flight = simulation.snapshot, None if replay else self._camera_path()
        for frame in range(len(self)):
            moment = frame * TICK_RATE / self.fps  # ticks
            while simulation.tick < moment:
                before = simulation.snapshot
                simulation.run(1, replay)
            snapshot = simulation.snapshot
            if simulation.tick > moment:
                snapshot = interpolate(before, snapshot, moment % 1, simulation.level.layout.periods)
            view = View(simulation.level, snapshot, self.size, self.panes, collider_lines(simulation, snapshot))
            if flight is not None:
                at = float(flight[frame, 0]), float(flight[frame, 1])
                view = replace(
                    view,
                    level=view.level.with_values({"look.hud": False}),
                    snapshot=replace(snapshot, focus=at),
                    flying=True,
                )
            yield view

    def _camera_path(self) -> FloatArray:
        layout = self.level.layout
        if land := land_of(layout):
            return _terrain_camera_path(land, layout.spawn, np.arange(len(self)) / self.fps * _FLY_SPEED)
        return _level_camera_path(layout, len(self))

    def _default_seconds(self) -> float:
        if self.replay:
            open_ended = not self.replay.inputs or self.replay.inputs[-1][0] >= self.replay.ticks
            return self.replay.ticks / TICK_RATE + _TAIL_SECONDS * open_ended
        if self.level.explored and self.level.space:  # on a sphere, once round
            return float(
                np.clip(math.tau * self.level.space.radius / max(self.level.params.explorer.speed, 1), *_FLY_SECONDS)
            )
        if self.level.layout.terrain:
            return _TERRAIN_SECONDS
        left, _, right, _ = self.level.layout.bounds
        return float(np.clip(max(right - left, self.level.layout.length) / _FLY_SPEED, *_FLY_SECONDS))


def _terrain_camera_path(land: Land, spawn: Point, distances: FloatArray) -> FloatArray:
    """On from the spawn: away from the viewer on a floor level, and else along x over the ground."""
    if land.on_floor:
        return np.column_stack([_follow_valley(land, spawn, distances), spawn[1] + distances])
    xs, about = spawn[0] + distances, np.linspace(-2, 2, 17)
    weights = np.exp(-(about**2))
    return np.column_stack([xs, land.heights(xs[:, None] + about * _SMOOTHING, 0) @ weights / weights.sum()])


def _follow_valley(land: Land, spawn: Point, distances: FloatArray) -> FloatArray:
    """The x at each distance ahead. It drifts away from high ground, and so follows a river."""
    xs, across = [spawn[0]], np.linspace(-_SMOOTHING, _SMOOTHING, 21)
    for distance in range(math.ceil(distances[-1] + 2 * _SMOOTHING)):
        heights = land.heights(xs[-1] + across, spawn[1] + distance).clip(-1)
        weights = np.exp(-2 * (heights - heights.min()))
        xs.append(xs[-1] + 0.35 * across @ weights / weights.sum())
    weights = np.exp(-(((distances[:, None] - np.arange(len(xs))) / _SMOOTHING) ** 2))
    return np.asarray(weights @ xs / weights.sum(1))


def _level_camera_path(layout: LevelData, frames: int) -> FloatArray:
    """Where the camera looks in each frame: once round a loop, so that the film repeats, or else from end to end."""
    left, bottom, right, top = layout.bounds
    if layout.on_floor and layout.length > layout.width:
        along = np.arange(frames) / frames if layout.period else (1 - np.cos(np.linspace(0, math.pi, frames))) / 2
        zs = wrap((layout.spawn[1] if layout.period else bottom) + along * (top - bottom), layout.periods[1])
        return np.column_stack([np.full(frames, layout.spawn[0]), zs])
    if layout.period:
        xs = wrap(layout.spawn[0] + np.arange(frames) * layout.period / frames, layout.period)
    else:
        xs = left + (right - left) * (1 - np.cos(np.linspace(0, math.pi, frames))) / 2
    if layout.on_floor:
        return np.column_stack([xs, np.full(frames, layout.spawn[1])])
    soundings, heights = np.linspace(left, right, 257)[:-1], [layout.spawn[1]]
    for x in soundings:
        heights.append(layout.platform_top_at(x, heights[-1] + 2, default=heights[-1]))
    spread = max(_SMOOTHING, (right - left) / 256)
    weights = np.exp(-((wrap(xs[:, None] - soundings, layout.period) / spread) ** 2))
    return np.column_stack([xs, weights @ heights[1:] / weights.sum(1)])
