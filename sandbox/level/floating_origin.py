"""The floating origin: a grid point near the player, to which all positions sent to the GPU are relative."""

from __future__ import annotations

from sandbox.level.level_data import LevelData
from sandbox.level.params.builtin import WorldParams
from sandbox.util.types import Point

_HYSTERESIS = 0.75  # blocks; over half a block, so that pacing at a border does not move the origin to and fro


def update_origin(origin: Point, at: Point, layout: LevelData, world: WorldParams) -> Point:
    """Return the origin, as (x, z), after the player has moved to the point `at` in the play plane."""
    if layout.edges != "open" or not world.floating_origin:
        return 0.0, 0.0
    return _update_axis(origin[0], at[0], world.block), _update_axis(origin[1], at[1] * layout.on_floor, world.block)


def _update_axis(origin: float, position: float, block: float) -> float:
    return (
        origin
        if abs(position - origin) <= _HYSTERESIS * block and not origin % block
        else float(round(position / block) * block)
    )
