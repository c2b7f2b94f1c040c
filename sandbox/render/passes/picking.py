"""Finds what is under the pointer by drawing it, so that it is right under any bend."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely

from sandbox.level.level_data import LevelData
from sandbox.render.bend.sampling import grid_points
from sandbox.render.draw_list import DrawList, build_draw_list
from sandbox.render.frame import Frame
from sandbox.render.geometry.faces import FIRST_OBJECT_ID, GROUND_ID, OBJECT_COLOR, PLAYER_ID, Faces, merge_faces
from sandbox.render.geometry.instances import OFFSET, OFFSET_X, SCALE_X, instance_at
from sandbox.render.geometry.mesh import Mesh
from sandbox.render.geometry.mesh_batch import MeshBatch
from sandbox.render.geometry.tessellation import MESH_CHUNK_SIZE
from sandbox.render.gl.resources import Size
from sandbox.render.passes.scene_passes import ScenePasses
from sandbox.util.types import Point, Triple

_PLANE_HEADROOM = 12.0  # m that the invisible play plane reaches over the level


class Pick(NamedTuple):
    position: Triple  # flat metres in the level
    object_index: int | None = None  # in Layout.objects
    is_player: bool = False


class Picker:
    def __init__(self, scene: ScenePasses) -> None:
        self._passes = scene
        square = np.array(
            [[(0, 0, 0), (MESH_CHUNK_SIZE, 0, 0), (MESH_CHUNK_SIZE, MESH_CHUNK_SIZE, 0), (0, MESH_CHUNK_SIZE, 0)]],
            np.float64,
        )
        wall = merge_faces(Faces.from_corners(square, (0, 0, side), OBJECT_COLOR) for side in (-1, 1))
        self._plane_tiles = Mesh(wall), Mesh(wall.rotated_to_floor())

    def pick(self, frame: Frame, size: Size, pixel: Point) -> Pick | None:
        """The object at a pixel, or else the point on the play plane."""
        layout, camera, surround = frame.level.layout, frame.camera, frame.environment
        # The sea is no object, but it hides those over the horizon.
        found = self._passes.pick(frame, size, pixel, frame.opaque + (surround.sea if layout.on_floor else []))
        if camera.orthographic:  # exact, wherever the pointer is
            across, up = (np.divide(pixel, size) * (2, -2) + (-1, 1)) * camera.half_size
            point = camera.subject.origin + across * camera.right + up * camera.up
            found = np.append(point, 0 if found is None else found[3])
        elif found is None and not frame.explorer_view:
            found = self._passes.pick(frame, size, pixel, [self._play_plane(frame)])
        if found is None:
            return None
        at, number = frame.to_level_position(found[:3]), round(found[3])
        if number == GROUND_ID:
            return Pick(at, _ground_object_at(layout, at))
        return Pick(at, number - FIRST_OBJECT_ID if number >= FIRST_OBJECT_ID else None, number == PLAYER_ID)

    def free(self) -> None:
        for tile in self._plane_tiles:
            tile.free()

    def _play_plane(self, frame: Frame) -> DrawList:
        layout, window, middle = frame.level.layout, frame.draw_range, frame.snapshot.focus[1]
        _, bottom, _, top = layout.bounds_around(frame.snapshot.focus)
        low, high = max(bottom, middle - 100), min(max(top, middle) + _PLANE_HEADROOM, middle + 100)
        if layout.on_floor:
            low, high = max(window.near, -100), min(window.far, 100)
        xs, ys = np.arange(window.left, window.right - 1e-6, MESH_CHUNK_SIZE), np.arange(low, high, MESH_CHUNK_SIZE)
        rows = np.repeat(instance_at(np.zeros(3)), len(xs) * len(ys), axis=0)
        rows[:, OFFSET] = layout.to_3d(grid_points(xs, ys).reshape(-1, 2))
        rows[:, SCALE_X] = np.minimum(window.right - rows[:, OFFSET_X], MESH_CHUNK_SIZE) / MESH_CHUNK_SIZE
        group = MeshBatch.from_meshes([(self._plane_tiles[layout.on_floor], rows)])
        return build_draw_list(
            group, group.instances, frame.anchor * (0, 1, 0), window, tessellation=frame.opaque[0].tessellation
        )


def _ground_object_at(layout: LevelData, at: Triple) -> int | None:
    """The ground is drawn joined up, so which platform a point belongs to is found by place."""
    candidates, offset = [], at[layout.axes[2]]
    for shift in layout.seam_shifts:
        point, boxes = np.add(layout.to_2d(at), shift), layout.boxes
        near = ((boxes[:, :2] - 0.5 <= point) & (point <= boxes[:, 2:] + 0.5)).all(1)
        for index in np.flatnonzero(near).tolist():
            if (thing := layout.objects[index]).is_merged_ground:
                across = shapely.Polygon(thing.outline() + thing.at).distance(shapely.Point(point))
                beyond = max(abs(offset - thing.offset) - thing.thickness / 2 - 0.1, 0)
                candidates.append((round(across + beyond, 3), -index))
    return -min(candidates)[1] if candidates else None
