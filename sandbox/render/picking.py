"""Finds what is under the pointer by drawing it, so that it is right under any bend."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely

from sandbox.level.layout import Layout
from sandbox.render.cast import Group
from sandbox.render.faces import FIRST_OBJECT, GROUND, OWN, PLAYER, Faces
from sandbox.render.gpu import Size
from sandbox.render.meshes import Mesh
from sandbox.render.scene import Scene
from sandbox.render.slicing import CHUNK
from sandbox.render.staging import Staged, stage
from sandbox.render.theatre import Frame
from sandbox.state import Point, wrapped

_PLANE_ABOVE = 12.0  # m that the invisible play plane reaches over the level


class Pick(NamedTuple):
    at: tuple[float, float, float]  # flat metres in the level
    number: int | None = None  # in Layout.objects
    player: bool = False


class Picker:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        square = np.array([[(0, 0, 0), (CHUNK, 0, 0), (CHUNK, CHUNK, 0), (0, CHUNK, 0)]], np.float64)
        self._tile = Mesh(Faces.of(square, (0, 0, -1), OWN))

    def pick(self, frame: Frame, size: Size, pixel: Point) -> Pick | None:
        """The object at a pixel, or else the point on the play plane."""
        layout, camera = frame.level.layout, frame.camera
        found = self._scene.pick(frame, size, pixel, frame.actors)
        if camera.parallel:  # exact, wherever the pointer is
            x = camera.eye[0] + (2 * pixel[0] / size[0] - 1) * camera.spread[0]
            y = camera.eye[1] + (1 - 2 * pixel[1] / size[1]) * camera.spread[1]
            found = np.array([x, y, 0, 0 if found is None else found[3]])
        elif found is None:
            found = self._scene.pick(frame, size, pixel, [self._play_plane(frame)])
        if found is None:
            return None
        x, y, z, number = found.tolist()
        at = wrapped(x + frame.anchor, layout.period), y, z
        if number == GROUND:
            return Pick(at, _ground_at(layout, at))
        return Pick(at, round(number) - FIRST_OBJECT if number >= FIRST_OBJECT else None, number == PLAYER)

    def free(self) -> None:
        self._tile.free()

    def _play_plane(self, frame: Frame) -> Staged:
        _, bottom, _, top = frame.level.layout.bounds
        middle, (left, right) = frame.snapshot.focus[1], frame.window
        xs = np.arange(left, right - 1e-6, CHUNK)
        ys = np.arange(max(bottom, middle - 100), min(max(top, middle) + _PLANE_ABOVE, middle + 100), CHUNK)
        rows = [(x, y, 0, 0, min(right - x, CHUNK) / CHUNK, 1, 1, 0, 0, 0, 0, 0) for x in xs for y in ys]
        group = Group.of([(self._tile, np.reshape(rows, (-1, 12)))])
        return stage(group, group.instances, 0, frame.window, 0, closed=False, fineness=frame.actors[0].fineness)


def _ground_at(layout: Layout, at: tuple[float, float, float]) -> int | None:
    """The ground is drawn joined up, so which platform a point belongs to is found by place."""
    x, y, z = at
    candidates = []
    for shift in (0, -layout.period, layout.period) if layout.period else (0,):
        point, boxes = np.array([x + shift, y]), layout.boxes
        near = ((boxes[:, :2] - 0.5 <= point) & (point <= boxes[:, 2:] + 0.5)).all(1)
        for index in np.flatnonzero(near).tolist():
            if (thing := layout.objects[index]).is_ground:
                across = shapely.Polygon(thing.outline() + thing.at).distance(shapely.Point(point))
                candidates.append((round(across + max(abs(z - thing.z) - thing.thickness / 2 - 0.1, 0), 3), -index))
    return -min(candidates)[1] if candidates else None
