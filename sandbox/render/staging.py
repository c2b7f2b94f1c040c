"""Brings flat instances to the anchor: which copies of a loop are drawn, and the flat box of each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sandbox.render.cast import Group
from sandbox.render.faces import counting
from sandbox.render.lattice import Visibility
from sandbox.render.looks.pieces import ANGLE, AT, SCALE, TURN
from sandbox.render.meshes import Mesh, packed
from sandbox.render.slicing import Fineness
from sandbox.state import Floats, Integers


@dataclass
class Tally:
    triangles: int = 0
    draw_calls: int = 0


@dataclass(frozen=True)
class Staged:
    """Instances measured from the anchor, ready to be culled and drawn by any pass."""

    meshes: list[Mesh]
    mesh_of: Integers
    instances: Floats
    lows: Floats
    highs: Floats
    fineness: Fineness

    def draw(self, visibility: Visibility | None, tally: Tally) -> None:
        chosen = np.flatnonzero(visibility.of(self.lows, self.highs)) if visibility else np.arange(len(self.lows))
        chosen = chosen[np.argsort(self.mesh_of[chosen], kind="stable")]
        instances, first = packed(self.instances[chosen]), 0
        for mesh, count in zip(self.meshes, np.bincount(self.mesh_of[chosen]).tolist(), strict=False):
            if not count:
                continue
            mesh.draw(instances[first : first + count], self.fineness)
            first += count
            tally.triangles += mesh.triangles * count
            tally.draw_calls += 1


def stage(
    group: Group,
    instances: Floats,
    anchor: float,
    window: tuple[float, float],
    period: float,
    *,
    closed: bool,
    fineness: Fineness,
) -> Staged:
    """Each copy that reaches into the window. Where its ends meet (`closed`), nothing may be drawn at both."""
    present = (instances[:, SCALE] > 1e-4).all(1)
    instances, mesh_of = instances[present], group.mesh_of[present]
    instances[:, 0] -= anchor  # still in float64, so that distance from the origin costs no precision
    lows, highs = _boxes(instances, group.boxes[mesh_of])
    left, right = lows[:, 0], highs[:, 0]
    if not period:
        rows = np.flatnonzero((right >= window[0]) & (left <= window[1]))
        return Staged(group.meshes, mesh_of[rows], instances[rows], lows[rows], highs[rows], fineness)
    if closed:
        first = np.ceil((window[0] - (left + right) / 2) / period)
        counts = np.full(len(first), round((window[1] - window[0]) / period))
    else:
        first = np.ceil((window[0] - right) / period)
        counts = np.maximum(np.floor((window[1] - left) / period) - first + 1, 0).astype(np.int64)
    rows = np.repeat(np.arange(len(counts)), counts)
    shifts = (first[rows] + counting(counts)) * period
    instances, lows, highs = instances[rows], lows[rows], highs[rows]
    for array in (instances, lows, highs):
        array[:, 0] += shifts
    return Staged(group.meshes, mesh_of[rows], instances, lows, highs, fineness)


def _boxes(instances: Floats, boxes: Floats) -> tuple[Floats, Floats]:
    lows, highs = boxes[:, 0] * instances[:, SCALE], boxes[:, 1] * instances[:, SCALE]
    turned = ((instances[:, ANGLE] != 0) | (instances[:, TURN] != 0))[:, None]
    reach = np.linalg.norm(np.maximum(-lows, highs), axis=1, keepdims=True)
    return instances[:, AT] + np.where(turned, -reach, lows), instances[:, AT] + np.where(turned, reach, highs)
