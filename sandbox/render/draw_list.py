"""Brings flat instances to the anchor: which copies of a loop are drawn, and the box of each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.render.bend.bend_state import UNBOUNDED, BendState, DrawRange
from sandbox.render.bend.culling import Frustum, GridCuller, RigidCuller
from sandbox.render.geometry.faces import run_indices
from sandbox.render.geometry.instances import (
    OFFSET,
    OWNER_ID,
    ROTATION_X,
    ROTATION_Y,
    ROTATION_Z,
    SCALE,
    PackedRows,
    pack_instances,
)
from sandbox.render.geometry.mesh import Mesh
from sandbox.render.geometry.mesh_batch import MeshBatch
from sandbox.render.geometry.tessellation import Tessellation
from sandbox.util.maths import wrap
from sandbox.util.types import BoolArray, FloatArray, IntArray, Point

_BROAD_PHASE_THRESHOLD = 300  # instances, from which a rough first sorting saves time

Culler = GridCuller | RigidCuller | Frustum | None  # a frustum alone serves what is not bent; None sees everything


@dataclass
class RenderStats:
    triangles: int = 0
    draw_calls: int = 0

    def add_draw_call(self, triangles: int) -> None:
        self.triangles += triangles
        self.draw_calls += 1


class Drawable(Protocol):
    """What a brush can draw."""

    @property
    def uniforms(self) -> dict[str, Any]: ...

    @property
    def tessellation(self) -> Tessellation: ...

    def batches(self, sight: Culler) -> Iterator[tuple[Mesh, PackedRows]]: ...


@dataclass(frozen=True)
class DrawList:
    """Instances measured from the anchor, ready to be culled and drawn by any pass."""

    meshes: list[Mesh]
    mesh_of: IntArray
    instances: FloatArray
    lows: FloatArray  # flat; but already bent, for rows that are rigid
    highs: FloatArray
    rigid: BoolArray
    tessellation: Tessellation
    uniforms: dict[str, Any] = field(default_factory=dict)  # for these alone
    bounding_spheres: FloatArray | None = (
        None  # in a curved space, for each rigid row: a point of the space, and a radius
    )

    def batches(self, sight: Culler) -> Iterator[tuple[Mesh, PackedRows]]:
        """Each mesh with its instances that may be seen."""
        seen = sight.boxes_visible(self.lows, self.highs) if sight else np.ones(len(self.lows), bool)
        if isinstance(sight, RigidCuller) and sight.spheres_visible and self.bounding_spheres is not None:
            seen[self.rigid] = sight.spheres_visible(self.bounding_spheres)
        elif isinstance(sight, GridCuller | RigidCuller) and sight.frustum and self.rigid.any():
            seen[self.rigid] = sight.frustum.boxes_visible(self.lows[self.rigid], self.highs[self.rigid])
        chosen = np.flatnonzero(seen)
        chosen = chosen[np.argsort(self.mesh_of[chosen], kind="stable")]
        rows = self.instances[chosen]
        rows[:, OFFSET] += self.uniforms.get("u_anchor", 0)
        instances, first = pack_instances(rows), 0
        for mesh, count in zip(self.meshes, np.bincount(self.mesh_of[chosen]).tolist(), strict=False):
            if count:
                yield mesh, instances[first : first + count]
                first += count

    def filter_object(self, owner: int) -> DrawList:
        rows = self.instances[:, OWNER_ID] == owner
        arrays = {name: getattr(self, name)[rows] for name in ("mesh_of", "instances", "lows", "highs", "rigid")}
        return replace(self, **arrays, bounding_spheres=None)

    def with_pivot(self, foot: FloatArray) -> DrawList:
        """Its rigid rows are the parts of one figure, which is never culled."""
        lows = np.where(self.rigid[:, None], np.nan, self.lows)
        return replace(self, lows=lows, uniforms=self.uniforms | {"u_pivot": (*foot, 1)}) if self.rigid.any() else self

    def with_rigid_bounds(self, group: MeshBatch, bending: BendState) -> DrawList:
        """A rigid thing sticks out of the cells that it is in, but never out of a ball about its foot."""
        if not self.rigid.any():
            return self
        rows, lows, highs = self.rigid, self.lows.copy(), self.highs.copy()
        feet = self.instances[rows, OFFSET].copy()
        feet[:, 1] += group.foot_ys[self.mesh_of[rows]] * self.instances[rows, SCALE][:, 1]
        radii = np.linalg.norm(np.maximum(feet - lows[rows], highs[rows] - feet), axis=1, keepdims=True)
        bent = bending.evaluate(feet).bent
        balls = None
        if bending.space:
            radii = bending.space.distance(bending.space.from_conformal(radii * (1, 0, 0)))[:, None]
            balls = np.hstack([bending.space.from_conformal(bent), radii])
            bent, radii = _project_spheres(bending.space, balls)
        lows[rows], highs[rows] = bent - radii, bent + radii
        return replace(self, lows=lows, highs=highs, bounding_spheres=balls)


def _project_spheres(space: CurvedSpace, balls: FloatArray) -> tuple[FloatArray, FloatArray]:
    """A ball is a ball in the conformal map too, with another centre and radius; NaN if it holds the antipode."""
    ends = space.distance(balls[:, :4])[:, None] + balls[:, 4:] * (-1, 1)
    ends[(ends[:, 1] > 3.1 * space.radius) & (space.sign > 0)] = np.nan
    near, far = (2 * space.sin(ends / 2) / space.cos(ends / 2)).T[..., None]
    ways = balls[:, :3] / np.maximum(np.linalg.norm(balls[:, :3], axis=1, keepdims=True), 1e-12)
    return ways * (near + far) / 2, (far - near) / 2


def build_draw_list(
    group: MeshBatch,
    instances: FloatArray,
    anchor: FloatArray,
    window: DrawRange,
    periods: Point = (0, 0),
    *,
    closed_loop: bool = False,
    tessellation: Tessellation,
    origin: FloatArray | None = None,
) -> DrawList:
    """Each copy that reaches into the window. Where its ends in x meet (`closed`), nothing may be drawn at both.

    The GPU is given places from `origin`, which stay the same from frame to frame; or else from the anchor.
    """
    mesh_of = group.mesh_indices
    if len(instances) > _BROAD_PHASE_THRESHOLD and window.right < UNBOUNDED:
        near = _broad_phase(group, instances, anchor[0], window, periods[0])
        instances, mesh_of = instances.take(near, 0), mesh_of.take(near)
    present = (instances[:, SCALE] > 1e-7).all(1)
    instances, mesh_of = instances[present], mesh_of[present]
    instances[:, OFFSET] -= anchor  # still in float64, so that distance from the origin costs no precision
    lows, highs = _instance_bounds(instances, group.boxes[mesh_of])
    for axis, period in zip((0, 2), periods, strict=True):
        if axis and not period and window.far == UNBOUNDED:
            break
        rows, shifts = _lap_copies(lows[:, axis], highs[:, axis], window.along(axis), period, closed_loop and not axis)
        instances, mesh_of, lows, highs = instances[rows], mesh_of[rows], lows[rows], highs[rows]
        for array in (instances, lows, highs):
            array[:, axis] += shifts
    uniforms = {} if origin is None else {"u_anchor": anchor - origin}
    return DrawList(
        group.meshes, mesh_of, instances, lows, highs, ~np.isnan(group.foot_ys[mesh_of]), tessellation, uniforms
    )


def _broad_phase(
    group: MeshBatch, instances: FloatArray, anchor_x: float, window: DrawRange, period: float
) -> IntArray:
    """The rows that could reach into the window, however they are turned."""
    scales = instances[:, SCALE].T
    reaches = group.radii.take(group.mesh_indices) * np.maximum(np.maximum(scales[0], scales[1]), scales[2])
    gaps = np.abs(wrap(instances[:, 0] - (anchor_x + (window.left + window.right) / 2), period))
    return np.flatnonzero(gaps <= reaches + (window.right - window.left) / 2)


def _lap_copies(starts: FloatArray, ends: FloatArray, span: Point, period: float, closed: bool) -> tuple[IntArray, Any]:
    """The row that each copy is of, and its shift."""
    if not period:
        return np.flatnonzero((ends >= span[0]) & (starts <= span[1])), 0.0
    if closed:
        first = np.ceil((span[0] - (starts + ends) / 2) / period)
        counts = np.full(len(first), round((span[1] - span[0]) / period))
    else:
        first = np.ceil((span[0] - ends) / period)
        counts = np.maximum(np.floor((span[1] - starts) / period) - first + 1, 0).astype(np.int64)
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, (first[rows] + run_indices(counts)) * period


def _instance_bounds(instances: FloatArray, boxes: FloatArray) -> tuple[FloatArray, FloatArray]:
    lows, highs = boxes[:, 0] * instances[:, SCALE], boxes[:, 1] * instances[:, SCALE]
    tipped = instances[:, (ROTATION_Z, ROTATION_X)].any(1, keepdims=True)
    reach = np.linalg.norm(np.maximum(-lows, highs), axis=1, keepdims=True)
    turned = tipped | ((instances[:, ROTATION_Y, None] != 0) & (True, False, True))  # a turn about y leaves y alone
    return instances[:, OFFSET] + np.where(turned, -reach, lows), instances[:, OFFSET] + np.where(turned, reach, highs)
