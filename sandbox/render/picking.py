"""Finds what is under the pointer by drawing it, so that it is right under any bend."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely

from sandbox.level.layout import Layout
from sandbox.render.faces import FIRST_OBJECT, GROUND, OWN, PLAYER, Faces, together
from sandbox.render.frame import Frame
from sandbox.render.gpu import Size
from sandbox.render.groups import Group
from sandbox.render.instances import AT, AT_X, SCALE_X, unmoved
from sandbox.render.meshes import Mesh
from sandbox.render.sampling import grid
from sandbox.render.scene import Scene
from sandbox.render.slicing import CHUNK
from sandbox.render.staging import Staged, stage
from sandbox.state import Point, Triple

_PLANE_ABOVE = 12.0  # m that the invisible play plane reaches over the level


class Pick(NamedTuple):
    at: Triple  # flat metres in the level
    number: int | None = None  # in Layout.objects
    player: bool = False


class Picker:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        square = np.array([[(0, 0, 0), (CHUNK, 0, 0), (CHUNK, CHUNK, 0), (0, CHUNK, 0)]], np.float64)
        wall = together(Faces.of(square, (0, 0, side), OWN) for side in (-1, 1))
        self._tiles = Mesh(wall), Mesh(wall.laid())

    def pick(self, frame: Frame, size: Size, pixel: Point) -> Pick | None:
        """The object at a pixel, or else the point on the play plane."""
        layout, camera, surround = frame.level.layout, frame.camera, frame.surround
        # The sea is no object, but it hides those over the horizon.
        found = self._scene.pick(frame, size, pixel, frame.actors + (surround.sea if layout.on_floor else []))
        if camera.parallel:  # exact, wherever the pointer is
            across, up = (np.divide(pixel, size) * (2, -2) + (-1, 1)) * camera.spread
            point = camera.subject.origin + across * camera.right + up * camera.up
            found = np.append(point, 0 if found is None else found[3])
        elif found is None and not frame.outing:
            found = self._scene.pick(frame, size, pixel, [self._play_plane(frame)])
        if found is None:
            return None
        at, number = frame.in_level(found[:3]), round(found[3])
        if number == GROUND:
            return Pick(at, _ground_at(layout, at))
        return Pick(at, number - FIRST_OBJECT if number >= FIRST_OBJECT else None, number == PLAYER)

    def free(self) -> None:
        for tile in self._tiles:
            tile.free()

    def _play_plane(self, frame: Frame) -> Staged:
        layout, window, middle = frame.level.layout, frame.window, frame.snapshot.focus[1]
        _, bottom, _, top = layout.bounds_about(frame.snapshot.focus)
        low, high = max(bottom, middle - 100), min(max(top, middle) + _PLANE_ABOVE, middle + 100)
        if layout.on_floor:
            low, high = max(window.near, -100), min(window.far, 100)
        xs, ys = np.arange(window.left, window.right - 1e-6, CHUNK), np.arange(low, high, CHUNK)
        rows = np.repeat(unmoved(np.zeros(3)), len(xs) * len(ys), axis=0)
        rows[:, AT] = layout.in_space(grid(xs, ys).reshape(-1, 2))
        rows[:, SCALE_X] = np.minimum(window.right - rows[:, AT_X], CHUNK) / CHUNK
        group = Group.of([(self._tiles[layout.on_floor], rows)])
        return stage(group, group.instances, frame.anchor * (0, 1, 0), window, fineness=frame.actors[0].fineness)


def _ground_at(layout: Layout, at: Triple) -> int | None:
    """The ground is drawn joined up, so which platform a point belongs to is found by place."""
    candidates, offset = [], at[layout.axes[2]]
    for shift in layout.copies:
        point, boxes = np.add(layout.in_play(at), shift), layout.boxes
        near = ((boxes[:, :2] - 0.5 <= point) & (point <= boxes[:, 2:] + 0.5)).all(1)
        for index in np.flatnonzero(near).tolist():
            if (thing := layout.objects[index]).is_joined:
                across = shapely.Polygon(thing.outline() + thing.at).distance(shapely.Point(point))
                beyond = max(abs(offset - thing.offset) - thing.thickness / 2 - 0.1, 0)
                candidates.append((round(across + beyond, 3), -index))
    return -min(candidates)[1] if candidates else None
