"""A level's props, as rigid instances whose flat places are their angles times the radius."""

from __future__ import annotations

import math

import numpy as np

from sandbox.level.assets import Assets
from sandbox.level.props import Prop
from sandbox.level.space import Space, rotation
from sandbox.render.faces import NOTHING, Faces, rgb
from sandbox.render.groups import Drawn, Group, MeshStore
from sandbox.render.instances import ANGLE, AT, COLOR, OWNER, ROLL, SCALE, TURN
from sandbox.render.looks.dressing import dressed
from sandbox.state import Floats

_FARTHEST = 12.0  # radii; a copy further out in hyperbolic space could never be seen or placed


def prop_group(store: MeshStore, props: tuple[Prop, ...], space: Space, assets: Assets) -> Group:
    drawn: Drawn = []
    standing: dict[tuple[Faces, float], Faces] = {}  # so that props that look alike share a mesh
    for prop in props:
        thing, poses = prop.as_scenery(), _poses(prop, space)
        for piece in dressed(thing, assets):
            rise = round(thing.thickness / 2 / piece.scale[1], 6)
            if (piece.faces, rise) not in standing:
                standing[piece.faces, rise] = piece.faces.placed((0, rise, 0))
            rows = poses.copy()
            rows[:, SCALE], rows[:, COLOR], rows[:, OWNER] = piece.scale, rgb(thing.paint), NOTHING
            style = piece.style._replace(foot=0.0)
            drawn.append((store.model(standing[piece.faces, rise], (1, 1, 1), style=style), rows))
    return Group.of(drawn)


def _poses(prop: Prop, space: Space) -> Floats:
    first = space.frame(np.radians(prop.angles) * space.radius)
    first = first @ rotation(2, 0, math.radians(prop.yaw)) @ rotation(2, 1, math.radians(prop.tilt))
    distances = np.arange(prop.count) * (prop.spacing or math.tau * space.radius / prop.count)
    rows = np.zeros((prop.count, ROLL + 1))
    distances = distances[(distances < _FARTHEST * space.radius) | (space.sign > 0)]
    for row, distance in zip(rows, distances, strict=False):
        motion = first @ space.shift((0, 0, distance))
        row[AT] = space.flat(motion[:, 3])
        row[[ANGLE, TURN, ROLL]] = _angles(space.inverse(space.frame(row[AT])) @ motion)
    return rows[: len(distances)]


def _angles(turn: Floats) -> tuple[float, float, float]:
    """About z, y and x, as place.glsl takes them."""
    level = math.hypot(turn[0, 0], turn[1, 0])
    if level < 1e-7:  # the other two are then about the same axis
        return math.atan2(-turn[0, 1], turn[1, 1]), math.copysign(math.pi / 2, turn[2, 0]), 0.0
    return math.atan2(turn[1, 0], turn[0, 0]), math.atan2(turn[2, 0], level), math.atan2(turn[2, 1], turn[2, 2])
