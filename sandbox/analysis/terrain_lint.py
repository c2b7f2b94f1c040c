"""Warnings about a terrain that is valid, but is probably not what was meant."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from sandbox.level.document import Place
from sandbox.level.graph import NODES
from sandbox.level.limits import PROBLEMS
from sandbox.level.loading import Level
from sandbox.level.nodes import Wired
from sandbox.level.objects import Checkpoint, Coin, Enemy, Goal, Hazard, Spring
from sandbox.level.problems import shown
from sandbox.level.terrain import Terrain
from sandbox.terrain.land import Land, land_of
from sandbox.terrain.room import room_near

_SOUNDED = 200.0  # m either side of the spawn


def terrain_findings(level: Level) -> Iterator[tuple[Place, str]]:
    if land := land_of(level.layout):
        yield from _unused(land.terrain)
        yield from _out_of_range(land.terrain)
        yield from _buried(level, land)
        yield from _stranded(level, land) if land.on_floor else _flooded(level, land)


def _unused(terrain: Terrain) -> Iterator[tuple[Place, str]]:
    waiting: list[Wired] = [user for _, user in terrain.users()]
    unused = dict(terrain.nodes)
    while waiting:
        waiting += [unused.pop(str(source)) for source in waiting.pop().sources().values() if source in unused]
    for name in unused:
        yield (*NODES, name), f'nothing uses the node {shown(name)}; give it as a "height", "color" or "density"'


def _out_of_range(terrain: Terrain) -> Iterator[tuple[Place, str]]:
    for place, user in terrain.users():
        if isinstance(density := user.sources().get("density"), float) and not 0 <= density <= 1:
            yield (*place, "density"), '"density" is a chance from 0 to 1; to get more, lower "spacing"'
    for name, node in terrain.named:
        if node.op == "divide" and node.sources()["b"] == 0:
            yield (*NODES, name, "b"), "this divides by 0"


def _buried(level: Level, land: Land) -> Iterator[tuple[Place, str]]:
    layout = level.layout
    met = [
        number
        for number, thing in enumerate(layout.objects)
        if isinstance(thing, Checkpoint | Coin | Enemy | Goal | Hazard | Spring)
    ]
    for number in met[: PROBLEMS.most]:
        thing = layout.objects[number]
        ground = land.ground_at(thing.at[0], thing.at[1] * land.on_floor)
        if ground > (0 if land.on_floor else thing.at[1]):
            yield (
                layout.places[number],
                f"this {thing.kind} is inside the terrain, whose height there is {ground:.2f} m",
            )


def _stranded(level: Level, land: Land) -> Iterator[tuple[Place, str]]:
    spawn = level.layout.spawn
    x, z = room_near(land, spawn, level.params.player.width / 2)
    if land.ground_at(x, z) > 0:
        yield ("terrain", "height"), "all the ground near the spawn is above 0, and on a floor level that is solid"
    elif math.dist(spawn, (x, z)) > 8:
        yield level.layout.spawn_place, f"the spawn is inside the terrain, so the player starts at [{x:.12g}, {z:.12g}]"


def _flooded(level: Level, land: Land) -> Iterator[tuple[Place, str]]:
    xs = level.layout.spawn[0] + np.arange(-_SOUNDED, _SOUNDED)
    heights = land.heights(xs, 0)
    if level.params.look.sea and heights.min() < -0.5:
        where = f"{heights.min():.1f} m at x = {xs[heights.argmin()]:.12g}"
        yield ("terrain", "height"), f'the ground goes under the sea, to {where}; raise it, or turn "look.sea" off'
    elif level.params.look.sea and heights.max() < 0.1:
        yield ("terrain",), 'the ground is level with the sea, which hides it; give a "height" above 0'
