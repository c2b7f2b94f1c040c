"""The places in a level that are worth jumping for, and which of them have not been reached yet."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator
from typing import Any

import numpy as np
import pymunk
import shapely

from sandbox.analysis.solving.search_world import SearchState, SearchWorld
from sandbox.sim.objects.moving_platforms_and_enemies import EnemyBody, MovingPlatformBody
from sandbox.sim.objects.switches import ControlBehaviour
from sandbox.sim.objects.triggers import CoinBehaviour, GoalBehaviour, HazardBehaviour, LadderBehaviour, SpringBehaviour
from sandbox.sim.physics.world import ALL_SHAPES, ColliderKind
from sandbox.sim.player.platformer_controller import PlayerController
from sandbox.util.maths import wrap
from sandbox.util.types import BoolArray, FloatArray, Point

GROUND, CRATE, LADDER, ENEMY_HEAD, OBJECT = range(5)  # the last is reached all at once, by its number
SPACING = 0.25  # m along the ground

_MAX_POINTS_PER_EDGE = 40_000
_STEER_BACK_DISTANCE = 2.5  # m behind the player that a jump can still be steered to
_ROW = np.dtype(
    [("x", float), ("y", float), ("spread", float), ("slope", float), ("kind", np.int8), ("number", np.int64)]
)


class JumpTargets:
    """`y` is the least height of the feet that will do, and `spread` how far to either side."""

    def __init__(self, rehearsal: SearchWorld) -> None:
        self._period = rehearsal.layout.period
        rows = np.array([*_standable_ground_rows(rehearsal), *_object_rows(rehearsal), *_path_rows(rehearsal)], _ROW)
        self.rows = rows[np.lexsort((rows["y"], rows["x"], rows["kind"]))]
        self._x, self._y, self._kind = (np.ascontiguousarray(self.rows[name]) for name in ("x", "y", "kind"))
        self.ground_count = int((self._kind == GROUND).sum())  # these come first

    def unreached(self, known: Container[Point] = ()) -> BoolArray:
        """All of them, but for the `known` points of the ground."""
        return np.array([point not in known for point in self.rows[["x", "y"]].tolist()], bool)

    def stood_on(self, spot: SearchState, radius: float) -> BoolArray:
        across = np.abs(wrap(self._x - spot.x, self._period))
        near = np.abs(self._y - spot.y) <= 0.13 + (across + radius) * self.rows["slope"]
        return np.asarray((self._kind <= CRATE) & (across <= radius + SPACING) & near)

    def near(self, spot: SearchState, kind: int) -> BoolArray:
        return np.asarray(
            (self._kind == kind) & (np.hypot(wrap(self._x - spot.x, self._period), self._y - spot.y) < 1.2)
        )

    def of_object(self, number: int) -> BoolArray:
        return np.asarray((self._kind == OBJECT) & (self.rows["number"] == number))

    def useful_directions(self, unreached: BoolArray, spot: SearchState, player: PlayerController) -> tuple[int, ...]:
        """Which of left, none and right could lead to one within this flight, were nothing in the way."""
        feel, flight, motion, rows = player.params, player.jump_physics, spot.movement, self.rows[unreached]
        rise, jumps = max(motion.speed_y, 0), feel.air_jumps - motion.air_jumps_used
        if motion.grounded or motion.climbing or motion.coyote_ticks:
            rise, jumps = max(rise, flight.jump_speed + max(motion.platform_speed_y, 0)), feel.air_jumps
        top = (
            spot.y + flight.max_jump_rise(rise) + jumps * feel.jump_height + feel.width / 4
        )  # a round foot catches an edge
        rows = rows[rows["y"] <= top]
        drop, across = top - rows["y"], wrap(rows["x"] - spot.x, self._period)
        falling = np.maximum(np.sqrt(2 * drop / (flight.gravity * feel.fall_gravity)), drop / feel.fall_speed)
        seconds = rise / flight.gravity + (0.3 + 2.5 * jumps) * feel.jump_time + falling
        speed = max(feel.run_speed, abs(motion.speed_x)) + abs(motion.platform_speed_x)
        near = np.abs(across) <= speed * seconds + rows["spread"] + feel.width
        across, room = across[near], _STEER_BACK_DISTANCE + rows["spread"][near]
        found = (across < room).any(), (np.abs(across) < room).any(), (across > -room).any()
        return tuple(way for way, any_there in zip((-1, 0, 1), found, strict=True) if any_there)


def _standable_ground_rows(rehearsal: SearchWorld) -> Iterator[tuple[Any, ...]]:
    """Where nobody can stand, jump after jump would be tried in vain."""
    world, height = rehearsal.game.world, rehearsal.player.mover.height
    for row in _ground_rows(rehearsal):
        x, y = row[:2]
        hits = (
            world.colliders[hit.shape] for hit in world.space.point_query((x, y + 0.15), 0.1, ALL_SHAPES) if hit.shape
        )
        if any(isinstance(part.owner, HazardBehaviour) or part.kind is ColliderKind.DYNAMIC for part in hits):
            continue
        if not shapely.contains_xy(world.solid, x, y + 0.9 * height):
            yield row


def _ground_rows(rehearsal: SearchWorld) -> Iterator[tuple[Any, ...]]:
    layout, walkable = rehearsal.layout, rehearsal.player.mover.min_floor_normal_y
    half = layout.half_sizes[0]
    for shape, part in rehearsal.game.world.colliders.items():
        if (
            layout.on_floor
            or layout.terrain
            or part.kind > ColliderKind.DYNAMIC
            or (part.body and part.kind is not ColliderKind.DYNAMIC)
        ):
            continue
        for (start_x, start_y), (end_x, end_y) in _edges(shape):
            length = math.hypot(end_x - start_x, end_y - start_y)
            left, right = max(end_x, -half), min(start_x, half)  # the top of an anticlockwise outline runs leftward
            if right > left and start_x - end_x >= walkable * length and start_y < layout.bounds[3] + 1e3:
                slope, kind = (
                    (start_y - end_y) / (start_x - end_x),
                    CRATE if part.kind is ColliderKind.DYNAMIC else GROUND,
                )
                count = min(math.ceil((right - left) / SPACING), _MAX_POINTS_PER_EDGE)
                for x in (left + (np.arange(count) + 0.5) * (right - left) / count).tolist():
                    yield x, end_y + (x - end_x) * slope, 0, abs(slope), kind, -1


def _edges(shape: pymunk.Shape) -> list[tuple[Any, Any]]:
    if isinstance(shape, pymunk.Segment):
        return [(shape.a, shape.b)]
    if isinstance(shape, pymunk.Poly) and shape.body:
        corners = [shape.body.local_to_world(each) for each in shape.get_vertices()]
        return list(zip(corners, corners[1:] + corners[:1], strict=True))
    return []


def _object_rows(rehearsal: SearchWorld) -> Iterator[tuple[Any, ...]]:
    height, boxes = rehearsal.player.mover.height, rehearsal.layout.boxes
    for each in rehearsal.game.behaviours:
        left, bottom, right, top = boxes[each.index].tolist()
        if isinstance(each, CoinBehaviour | GoalBehaviour | SpringBehaviour | ControlBehaviour):
            yield (left + right) / 2, bottom - height, (right - left) / 2, 0, OBJECT, each.index
        elif isinstance(each, LadderBehaviour):
            for y in np.arange(bottom - height + 0.1, top, max(1, (top - bottom) / 200)).tolist():
                yield (left + right) / 2, y, (right - left) / 2, 0, LADDER, each.index


def _path_rows(rehearsal: SearchWorld) -> Iterator[tuple[Any, ...]]:
    for mover in (each.body for each in rehearsal.path_bounds):
        if isinstance(mover, MovingPlatformBody) or (isinstance(mover, EnemyBody) and mover.obj.stompable):
            outline: FloatArray = mover.obj.outline()
            spread = np.abs(outline[:, 0]).max()
            top = outline[:, 1].max()
            kind = OBJECT if isinstance(mover, MovingPlatformBody) else ENEMY_HEAD
            for distance in np.linspace(0, mover.path.length, min(int(mover.path.length) + 2, 200)).tolist():
                x, y = mover.path.position_at(distance)
                yield x, y + top, spread, 0, kind, mover.index
