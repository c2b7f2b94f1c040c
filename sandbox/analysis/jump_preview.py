"""Simulates the player's jumps from any point of a level, as a guide for laying it out."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import shapely

from sandbox.level.level_data import LevelData
from sandbox.level.loading import Level
from sandbox.level.objects.base import ObjectDef
from sandbox.level.objects.builtin import Platform
from sandbox.level.params.builtin import PlayerParams
from sandbox.sim.player.jump_physics import JumpPhysics, jump_arc
from sandbox.sim.preview_world import PreviewWorld
from sandbox.state import TICK, TICK_RATE, Command
from sandbox.terrain.land import land_of
from sandbox.util.caching import Memo
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Point

_REGION = 16.0  # m; the physics world is rebuilt when the take-off moves to another square of this size
_MAX_RANGE = 60.0  # m beyond that square, of the objects in the world
_SNAP_DISTANCE = 1.5  # m; a point this close to a surface, above or inside it, stands on it
_MAX_DROP = 16.0  # m below a point or a take-off, within which ground is looked for
_MAX_FALL = 4.0  # m below the take-off, at which a jump that lands on nothing is cut off
_MAX_TICKS = 4 * TICK_RATE


class SimulatedJump(NamedTuple):
    """One jump at top speed."""

    feet: FloatArray  # m, at each tick; it crosses the seam without wrapping
    landed: bool


class JumpPreview(NamedTuple):
    """The jumps from one point, and the limit of any jump from there."""

    start: Point  # m
    player: PlayerParams  # with any zone at the start applied
    held: tuple[SimulatedJump, SimulatedJump]  # to the left, and to the right
    reach: FloatArray  # m; the outline of where the feet can get to through empty space


class JumpPreviewer:
    """Runs the real character controller among the nearby solids, at rest. It runs no script."""

    def __init__(self) -> None:
        self._region = Memo[tuple[LevelData, PreviewWorld]]()
        self._preview = Memo[JumpPreview]()

    def preview(self, level: Level, point: Point) -> JumpPreview:
        """Return the jumps from the ground under `point`, or from the point itself if there is none."""
        key = level.layout, level.params.gameplay_values, tuple(np.floor_divide(point, _REGION).tolist())
        return self._preview.get((key, point), lambda: self._simulate(level, point, key))

    def _simulate(self, level: Level, point: Point, region_key: object) -> JumpPreview:
        nearby, world = self._region.get(region_key, lambda: _build_region(level, point))
        _stand(world, point)
        start = _ground_near(nearby, point, world.game.player.movement.up) or point
        _stand(world, start)
        player, up = world.game.params.player, world.game.player.movement.up
        held = _jump(world, start, -1), _jump(world, start, 1)
        return JumpPreview(start, player, held, start + reach_outline(player) * (1, up))


def reach_outline(player: PlayerParams) -> FloatArray:
    """Return the limit of the feet about a take-off at (0, 0), from left to right, with air jumps and coyote time."""
    arc = jump_arc(player, True)
    # Each air jump adds another arc. The arc is concave, so the furthest that they go together is one arc, scaled.
    xs, heights = (arc[arc[:, 1].argmax() :] * (1 + player.air_jumps)).T
    delay = round(player.coyote_time * TICK_RATE) * TICK
    drop = JumpPhysics(player).gravity * player.fall_gravity * delay**2 / 2
    late_xs = np.interp(-heights, drop - heights, xs + delay * player.run_speed, left=0)
    right = np.column_stack([np.maximum(xs, late_xs), heights])[heights >= -_MAX_FALL]
    return np.vstack([right[::-1] * (-1, 1), right])


def _build_region(level: Level, point: Point) -> tuple[LevelData, PreviewWorld]:
    layout, centre = level.layout, (np.floor_divide(point, _REGION) + 0.5) * _REGION
    reach = min(float(np.abs(reach_outline(level.params.player)).max()) * 2, _MAX_RANGE) + _REGION / 2
    reach_xy = reach, reach + 2 * _MAX_DROP
    low, high = layout.boxes[:, :2], layout.boxes[:, 2:]
    offsets = (low + high) / 2 - centre
    offsets[:, 0] = wrap(offsets[:, 0], layout.period)
    near = np.flatnonzero((np.abs(offsets) <= (high - low) / 2 + reach_xy).all(1)).tolist()
    objects = (layout.objects[index] for index in near if index in layout.zones or layout.objects[index].is_solid)
    nearby = replace(
        layout,
        objects=tuple(each if each.kind == "zone" else _at_rest(each) for each in objects),
        json_paths=(),
        spawn=point,
        explicit_kill_y=layout.kill_y,
        explicit_kill_top=layout.kill_top,
        registry=layout.registry.without_mechanics(),
    )
    return nearby, PreviewWorld(replace(level, layout=nearby))


def _at_rest(solid: ObjectDef) -> Platform:
    """Return a still platform of a solid's shape."""
    if type(solid) is Platform:
        return solid.model_copy(update={"path": (), "spin": 0}) if solid.moves else solid
    return Platform(at=solid.at, points=tuple(map(tuple, solid.outline().tolist())))


def _ground_near(layout: LevelData, point: Point, up: int) -> Point | None:
    """Return the nearest surface that `point` is above or just inside, for a player whose up is `up`."""
    x, y = wrap(point[0], layout.period), point[1]
    under = np.abs(wrap(layout.object_table["at"][:, 0] - x, layout.period)) <= np.abs(layout.local_boxes).max(1)
    solids = layout.union_of(layout.objects[index] for index in np.flatnonzero(under & layout.object_table["platform"]))
    ray = shapely.LineString([(x, y - up * 2 * _MAX_DROP), (x, y + up * 2 * _SNAP_DISTANCE)])
    tops = [span.bounds[2 + up] for span in shapely.get_parts(solids.intersection(ray)) if span.length]
    tops += [land.ground_at(x)] if (land := land_of(layout)) else []
    tops = [each for each in tops if -_SNAP_DISTANCE <= (y - each) * up <= _MAX_DROP]
    return (point[0], float(min(tops, key=lambda each: abs(each - y)))) if tops else None


def _stand(world: PreviewWorld, at: Point) -> None:
    """Put the player's feet at a point, at rest, with the zones there in full effect."""
    game = world.game
    game.place(at)
    world.settle_zones()
    world.step(Command())  # a change of gravity's direction takes effect in a move
    game.place((at[0], at[1] - game.player.mover.height * (game.player.movement.up < 0)))


def _jump(world: PreviewWorld, start: Point, side: int) -> SimulatedJump:
    _stand(world, start)
    game = world.game
    movement, deaths = game.player.movement, game.state.deaths
    movement.speed_x, movement.jump_held = side * game.params.player.run_speed, False
    movement.coyote_ticks = 2  # so that it can jump from a point in the air too
    command, feet = Command(left=side < 0, right=side > 0, jump=True), [start]
    while len(feet) < _MAX_TICKS and (feet[-1][1] - start[1]) * movement.up > -_MAX_DROP:
        world.step(command)
        if game.state.deaths > deaths:
            break
        x = feet[-1][0] + wrap(game.player.mover.x - feet[-1][0], game.layout.period)
        feet.append((x, game.player.feet_height * game.player.movement.up))
        if game.player.movement.grounded:
            return SimulatedJump(np.array(feet), landed=True)
    shown = takewhile(lambda at: (at[1] - start[1]) * movement.up > -_MAX_FALL, feet)
    return SimulatedJump(np.array(list(shown)), landed=False)
