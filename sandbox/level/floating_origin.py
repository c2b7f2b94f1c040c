"""The floating origin: the point, on a grid of blocks, from which the GPU is given all places."""

from __future__ import annotations

from sandbox.level.level_data import LevelData
from sandbox.level.params.builtin import WorldParams
from sandbox.util.types import Point

_HYSTERESIS = (
    0.75  # blocks from the origin at which it jumps: well past the border, so that pacing there does not shake it
)


def update_origin(origin: Point, at: Point, layout: LevelData, world: WorldParams) -> Point:
    """Where the origin is, as (x, z), once the player is at a point of play."""
    if layout.edges != "open" or not world.floating_origin:
        return 0.0, 0.0
    return _update_axis(origin[0], at[0], world.block), _update_axis(origin[1], at[1] * layout.on_floor, world.block)


def _update_axis(origin: float, place: float, block: float) -> float:
    return (
        origin
        if abs(place - origin) <= _HYSTERESIS * block and not origin % block
        else float(round(place / block) * block)
    )
