"""The edges of every collider, for the `debug.colliders` view."""

from __future__ import annotations

import math

import numpy as np
import pymunk

from sandbox.level.geometry.polygons import polygon_edges
from sandbox.sim.physics.character_mover import CharacterMover
from sandbox.sim.physics.world import ColliderKind, PhysicsWorld
from sandbox.state import ANGLE, Snapshot, X, Y
from sandbox.util.types import FloatArray


class ColliderOutlines:
    """The colliders' edges in body space, cached for one revision of a physics world."""

    def __init__(self, world: PhysicsWorld, bodies: list[pymunk.Body | None]) -> None:
        """Collect the edges. `bodies` gives the body in each row of `Snapshot.motion`."""
        self.revision = world.revision
        rows = {body: row for row, body in enumerate(bodies)}
        edges, edge_rows = [np.zeros((0, 2, 2))], [np.zeros(0, np.int64)]
        for shape, collider in world.colliders.items():
            if collider.kind is not ColliderKind.PLAYER and (collider.body is None or collider.body in rows):
                edges.append(_shape_edges(shape))
                edge_rows.append(np.full(len(edges[-1]), rows.get(collider.body, -1)))
        self._edges, self._rows = np.concatenate(edges), np.concatenate(edge_rows)

    def edges(self, snapshot: Snapshot, mover: CharacterMover) -> FloatArray:
        """Return every edge, the player's too, posed as in `snapshot`: (start, end) pairs of points in metres."""
        poses = np.vstack([snapshot.motion, np.zeros(6)])[self._rows, None]  # row -1 is for static shapes
        cos, sin = np.cos(poses[..., ANGLE]), np.sin(poses[..., ANGLE])
        x, y = self._edges[..., 0], self._edges[..., 1]
        transformed = np.stack([x * cos - y * sin + poses[..., X], x * sin + y * cos + poses[..., Y]], -1)
        capsule = _circle_points(mover.radius)
        capsule[:, 1] += np.where(capsule[:, 1] > 0, mover.cap_heights[1], mover.cap_heights[0])
        return np.concatenate([transformed, polygon_edges(capsule + snapshot.player.at)])


def _shape_edges(shape: pymunk.Shape) -> FloatArray:
    if isinstance(shape, pymunk.Segment):
        return np.array([(shape.a, shape.b)])
    if isinstance(shape, pymunk.Circle):
        return polygon_edges(_circle_points(shape.radius) + shape.offset)
    assert isinstance(shape, pymunk.Poly)
    corners = np.array(shape.get_vertices())
    return polygon_edges(corners + np.sign(corners) * shape.radius)  # only crates, which are centred, have a radius


def _circle_points(radius: float) -> FloatArray:
    angles = (np.arange(20) + 0.5) * math.tau / 20
    return np.asarray(radius * np.column_stack([np.cos(angles), np.sin(angles)]))
