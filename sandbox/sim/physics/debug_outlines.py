"""The physics' own shapes as lines, for the collider view."""

from __future__ import annotations

import math

import numpy as np
import pymunk

from sandbox.level.geometry.polygons import polygon_edges
from sandbox.sim.game import Game
from sandbox.sim.physics.character_mover import CharacterMover
from sandbox.sim.physics.world import ColliderKind
from sandbox.state import ANGLE, Snapshot, X, Y
from sandbox.util.types import FloatArray


class ColliderOutlines:
    def __init__(self, game: Game) -> None:
        self.revision = game.world.revision
        rows = {each.body: row for row, each in enumerate(game.moving)}
        edges, owners = [np.zeros((0, 2, 2))], [np.zeros(0, np.int64)]
        for shape, part in game.world.colliders.items():
            if part.kind is not ColliderKind.PLAYER and (part.body is None or part.body in rows):
                edges.append(_shape_edges(shape))
                owners.append(np.full(len(edges[-1]), rows.get(part.body, -1)))
        self._edges, self._rows = np.concatenate(edges), np.concatenate(owners)

    def edges(self, snapshot: Snapshot, capsule: CharacterMover) -> FloatArray:
        poses = np.vstack([snapshot.motion, np.zeros(6)])[self._rows, None]  # row -1 stands still
        cos, sin = np.cos(poses[..., ANGLE]), np.sin(poses[..., ANGLE])
        x, y = self._edges[..., 0], self._edges[..., 1]
        placed = np.stack([x * cos - y * sin + poses[..., X], x * sin + y * cos + poses[..., Y]], -1)
        body = _circle_points(capsule.radius)
        body[:, 1] += np.where(body[:, 1] > 0, capsule.cap_heights[1], capsule.cap_heights[0])
        return np.concatenate([placed, polygon_edges(body + snapshot.player.at)])


def _shape_edges(shape: pymunk.Shape) -> FloatArray:
    if isinstance(shape, pymunk.Segment):
        return np.array([(shape.a, shape.b)])
    if isinstance(shape, pymunk.Circle):
        return polygon_edges(_circle_points(shape.radius) + shape.offset)
    assert isinstance(shape, pymunk.Poly)
    corners = np.array(shape.get_vertices())
    return polygon_edges(corners + np.sign(corners) * shape.radius)  # only crates, which are centred, have a radius


def _circle_points(radius: float) -> FloatArray:
    turns = (np.arange(20) + 0.5) * math.tau / 20
    return np.asarray(radius * np.column_stack([np.cos(turns), np.sin(turns)]))
