"""Meshes as arrays of convex faces, in float64, before they are cut up and sent to the GPU."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.util.types import BoolArray, FloatArray, IntArray

# The columns of a vertex.
POSITION, NORMAL, VERTEX_COLOR = slice(0, 3), slice(3, 6), slice(6, 10)
PATTERN, GLOW, OBJECT_ID = 10, 11, 12
UV = slice(13, 15)
VERTEX_WIDTHS = (3, 3, 4, 3, 2)

_NEXT_AXIS, _PREVIOUS_AXIS = [1, 2, 0], [2, 0, 1]  # axes, for cross products
SLANTED = 3  # a column of the grain
_MAX_CHAMFER_WIDTH = 0.15  # m; a slanted face narrower than this twists too little to count

# What the OBJECT column holds, besides an object's number plus FIRST_OBJECT.
NO_ID, PLAYER_ID, GROUND_ID, FIRST_OBJECT_ID = 0, 1, 2, 3


@lru_cache(maxsize=1024)
def rgb(color: str) -> FloatArray:
    channels: FloatArray = np.array(list(bytes.fromhex(color[1:]))) / 255
    channels.flags.writeable = False
    return channels


def fixed_color(color: str) -> FloatArray:
    """A paint is red, green and blue, plus a share of the colour of the object that it is on."""
    return np.append(rgb(color), 0)


OBJECT_COLOR = np.array([0.0, 0, 0, 1])


def mix_color(base: FloatArray, color: str, weight: float) -> FloatArray:
    return base * (1 - weight) + fixed_color(color) * weight


@dataclass(frozen=True, eq=False)
class Faces:
    vertices: FloatArray  # those of each face in turn, clockwise as seen from outside
    counts: IntArray  # how many each face has
    # For each face, the largest extent along x, y and z of any face in its piece, and 1 if any is slanted.
    # A piece is cut as a whole or not at all, since cutting one face and not its neighbour opens a crack.
    component_sizes: FloatArray

    @classmethod
    def from_corners(
        cls,
        corners: FloatArray,
        normals: ArrayLike,
        colors: ArrayLike,
        pattern: ArrayLike = 0,
        glow: float = 0,
        uv: ArrayLike = 0,
    ) -> Faces:
        """One piece from (faces, corners, 3) positions. The rest broadcast, and the normals set the winding."""
        vertices = np.zeros((*corners.shape[:2], sum(VERTEX_WIDTHS)))
        vertices[..., POSITION], vertices[..., NORMAL], vertices[..., VERTEX_COLOR] = corners, normals, colors
        vertices[..., PATTERN], vertices[..., GLOW], vertices[..., UV] = pattern, glow, uv
        spokes = corners - corners[:, :1]
        near, far = spokes[:, 1:-1], spokes[:, 2:]
        area = (
            near[..., _NEXT_AXIS] * far[..., _PREVIOUS_AXIS] - near[..., _PREVIOUS_AXIS] * far[..., _NEXT_AXIS]
        ).sum(1)
        backwards = (area * vertices[..., NORMAL].sum(1)).sum(1) < 0
        vertices[backwards] = vertices[backwards, ::-1]
        sizes = np.ptp(corners, axis=1)
        slanted = (sizes.min(1) > 1e-6) & ((sizes > _MAX_CHAMFER_WIDTH).sum(1) > 1)
        grain = np.broadcast_to([*sizes.max(0, initial=0), slanted.any()], (len(corners), 4))
        return cls(vertices.reshape(-1, vertices.shape[-1]), np.full(len(corners), corners.shape[1]), grain)

    @property
    def starts(self) -> IntArray:
        return np.cumsum(self.counts) - self.counts

    @property
    def next_vertices(self) -> IntArray:
        """For each vertex, the row of the next one round its face."""
        rows, starts = np.arange(len(self.vertices)) + 1, self.starts
        rows[starts + self.counts - 1] = starts
        return rows

    def ranges(self, axis: int) -> tuple[FloatArray, FloatArray]:
        """The least and the most of one coordinate, for each face."""
        values, starts = self.vertices[:, axis], self.starts
        return np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)

    def take(self, chosen: IntArray | BoolArray) -> Faces:
        counts = self.counts[chosen]
        rows = np.repeat(self.starts[chosen], counts) + run_indices(counts)
        return Faces(self.vertices[rows], counts, self.component_sizes[chosen])

    def transformed(self, offset: ArrayLike = 0, scale: ArrayLike = 1, angle: float = 0, axis: int = 2) -> Faces:
        """Scaled, then turned by `angle` radians about an axis, then moved."""
        vertices, scale = self.vertices.copy(), np.asarray(scale)
        vertices[:, POSITION] *= scale
        vertices[:, NORMAL] /= scale
        grain = self.component_sizes.copy()
        grain[:, :3] *= scale
        if angle:
            turn, first, second = np.eye(3), (axis + 1) % 3, (axis + 2) % 3
            turn[first, first] = turn[second, second] = math.cos(angle)
            turn[first, second], turn[second, first] = math.sin(angle), -math.sin(angle)
            vertices[:, POSITION] = vertices[:, POSITION] @ turn
            vertices[:, NORMAL] = vertices[:, NORMAL] @ turn
            grain[:, :3], grain[:, SLANTED] = grain[:, :3] @ np.abs(turn), 1
        vertices[:, POSITION] += np.asarray(offset)
        return Faces(vertices, self.counts, grain)

    def rotated_to_floor(self) -> Faces:
        """Tipped from the wall onto the floor: y becomes z, and what faced the viewer faces up."""
        vertices = self.vertices.copy()
        for columns in (POSITION, NORMAL):
            vertices[:, columns] = self.vertices[:, columns][:, (0, 2, 1)] * (1, -1, 1)
        return Faces(vertices, self.counts, self.component_sizes[:, (0, 2, 1, 3)])

    def with_box_uvs(self, scale: ArrayLike, shift: ArrayLike = 0) -> Faces:
        """With texture coordinates from position × scale + shift, seen from whichever side each face is on."""
        if not len(self.counts):
            return self
        normals = np.add.reduceat(self.vertices[:, NORMAL], self.starts)
        # A chamfer goes with the front or the top, rather than with whichever rounding favours.
        axis = np.repeat((np.abs(normals) * (1, 1.01, 1.02)).argmax(1), self.counts)
        normal_x, _, normal_z = np.repeat(normals, self.counts, axis=0).T
        x, y, z = (self.vertices[:, POSITION] * np.asarray(scale) + np.asarray(shift)).T
        vertices = self.vertices.copy()
        vertices[:, UV.start] = np.choose(axis, [z * np.sign(normal_x), x, -x * np.sign(normal_z)])
        vertices[:, UV.start + 1] = np.where(axis == 1, z, y)
        return replace(self, vertices=vertices)

    def replicated(self, places: FloatArray, scales: FloatArray) -> Faces:
        """A copy at each of `places`, each scaled evenly."""
        vertices = np.tile(self.vertices, (len(places), 1, 1))
        vertices[..., POSITION] = vertices[..., POSITION] * scales[:, None, None] + places[:, None]
        grain = (self.component_sizes * scales[:, None, None]).reshape(-1, 4)
        return Faces(vertices.reshape(-1, vertices.shape[-1]), np.tile(self.counts, len(places)), grain)

    def with_object(self, color: str, number: int) -> Faces:
        """With its object's colour and number written in, to be merged with others."""
        vertices = self.vertices.copy()
        vertices[:, 6:9] += vertices[:, 9:10] * rgb(color)
        vertices[:, 9], vertices[:, OBJECT_ID] = 0, number
        return replace(self, vertices=vertices)

    def triangulate(self) -> tuple[NDArray[np.float32], IntArray]:
        """The distinct vertices, and the triangles between them that have an area."""
        rows = self.vertices.astype(np.float32) + 0  # adding 0 makes -0 the same bytes as 0
        _, firsts, numbers = np.unique(rows.view(f"V{rows.shape[1] * 4}"), return_index=True, return_inverse=True)
        fans = self.counts - 2
        first, step = np.repeat(self.starts, fans), run_indices(fans)
        triangles = np.column_stack([first, first + step + 1, first + step + 2])
        corners = rows[triangles, POSITION]
        return rows[firsts], numbers.ravel()[triangles[(corners != corners[:, (1, 2, 0)]).any(2).all(1)]]


EMPTY_FACES = Faces(np.zeros((0, sum(VERTEX_WIDTHS))), np.zeros(0, np.int64), np.zeros((0, 4)))


def merge_faces(parts: Iterable[Faces]) -> Faces:
    """Separate pieces in one mesh."""
    parts = list(parts) or [EMPTY_FACES]
    return Faces(
        np.concatenate([each.vertices for each in parts]),
        np.concatenate([each.counts for each in parts]),
        np.concatenate([each.component_sizes for each in parts]),
    )


def run_indices(counts: IntArray) -> IntArray:
    """0, 1, 2, ... starting afresh for each count."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
