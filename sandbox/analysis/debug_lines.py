"""Outlines of colliders and zones, as debug lines for the renderer."""

from __future__ import annotations

import numpy as np

from sandbox.level.geometry.polygons import polygon_edges
from sandbox.level.loading import Level
from sandbox.render.view import LineSet
from sandbox.sim.simulation import Simulation
from sandbox.state import Snapshot
from sandbox.util.maths import wrap_point


def collider_lines(simulation: Simulation, snapshot: Snapshot, level: Level | None = None) -> tuple[LineSet, ...]:
    """Return the outlines of the colliders and the zones, if `debug.colliders` is on. The side view always has zones.

    The parameters are those of `level`, if it is given, and otherwise the simulation's.
    """
    layout, params = simulation.level.layout, (level or simulation.level).params
    lines = [LineSet(simulation.collider_edges(snapshot), "#ff1fa8")] if params.debug.colliders else []
    if layout.zones and (params.debug.colliders or params.camera.mode == "side"):
        outlines = [zone.outline() + wrap_point(zone.at, layout.periods) for zone in layout.zones.values()]
        lines.append(LineSet(np.concatenate([polygon_edges(each) for each in outlines]), "#12a5a0", 2))
    return tuple(lines)
