"""The physics' own shapes as lines, for the collider view."""

from __future__ import annotations

import math

import numpy as np
import pymunk

from sandbox.level.shapes import edges_round
from sandbox.sim.capsule import Capsule
from sandbox.sim.game import Game
from sandbox.sim.world import Role
from sandbox.state import ANGLE, Floats, Snapshot, X, Y


class Outlines:
    def __init__(self, game: Game) -> None:
        self.revision = game.world.revision
        rows = {each.body: row for row, each in enumerate(game.moving)}
        edges, owners = [np.zeros((0, 2, 2))], [np.zeros(0, np.int64)]
        for shape, part in game.world.parts.items():
            if part.role is not Role.PLAYER and (part.body is None or part.body in rows):
                edges.append(_edges(shape))
                owners.append(np.full(len(edges[-1]), rows.get(part.body, -1)))
        self._edges, self._rows = np.concatenate(edges), np.concatenate(owners)

    def edges(self, snapshot: Snapshot, capsule: Capsule) -> Floats:
        poses = np.vstack([snapshot.motion, np.zeros(6)])[self._rows, None]  # row -1 stands still
        cos, sin = np.cos(poses[..., ANGLE]), np.sin(poses[..., ANGLE])
        x, y = self._edges[..., 0], self._edges[..., 1]
        placed = np.stack([x * cos - y * sin + poses[..., X], x * sin + y * cos + poses[..., Y]], -1)
        body = _circle(capsule.radius)
        body[:, 1] += np.where(body[:, 1] > 0, capsule.spine[1], capsule.spine[0])
        return np.concatenate([placed, edges_round(body + snapshot.player.at)])


def _edges(shape: pymunk.Shape) -> Floats:
    if isinstance(shape, pymunk.Segment):
        return np.array([(shape.a, shape.b)])
    if isinstance(shape, pymunk.Circle):
        return edges_round(_circle(shape.radius) + shape.offset)
    assert isinstance(shape, pymunk.Poly)
    corners = np.array(shape.get_vertices())
    return edges_round(corners + np.sign(corners) * shape.radius)  # only crates, which are centred, have a radius


def _circle(radius: float) -> Floats:
    turns = (np.arange(20) + 0.5) * math.tau / 20
    return np.asarray(radius * np.column_stack([np.cos(turns), np.sin(turns)]))
