"""Draw lists: mesh instances relative to the anchor, repeated for each lap in range, with bounds for culling."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import chain
from typing import Any, Protocol

import numpy as np

from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.render.bend.bend_state import UNBOUNDED, BendState, DrawRange
from sandbox.render.bend.culling import Frustum, GridCuller, RigidCuller
from sandbox.render.bend.lattice import MAX_LINEAR_ERROR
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
from sandbox.util.types import BoolArray, FloatArray, IntArray, Point

_BROAD_PHASE_THRESHOLD = 600  # instances, above which a rough first cull saves time
_MAX_OWN_LAPS = 64  # of an instance that is longer than this many laps of a loop, only the middle is drawn

# A bare frustum is for geometry that is not bent; None culls nothing.
Culler = GridCuller | RigidCuller | Frustum | None


class Drawable(Protocol):
    """Anything that a `MeshPass` can draw: a source of instanced draw calls."""

    @property
    def uniforms(self) -> dict[str, Any]: ...

    @property
    def tessellation(self) -> Tessellation: ...

    def batches(self, culler: Culler) -> Iterator[tuple[Mesh, PackedRows]]: ...


@dataclass(frozen=True)
class DrawList:
    """Mesh instances relative to the anchor, which any pass can cull and draw."""

    meshes: list[Mesh]
    mesh_indices: IntArray  # for each instance
    instances: FloatArray
    lows: FloatArray  # each instance's bounding box: flat, or already bent if the instance is rigid
    highs: FloatArray
    rigid: BoolArray  # for each instance
    tessellation: Tessellation
    uniforms: dict[str, Any] = field(default_factory=dict)  # override the pass's uniforms for this list
    bounding_spheres: FloatArray | None = None  # curved space only; for each rigid instance, a 4D centre and a radius
    sprite_meshes: BoolArray | None = None  # as in `MeshBatch`
    is_culled: bool = True  # False for what is nearly always in view

    def batches(self, culler: Culler) -> Iterator[tuple[Mesh, PackedRows]]:
        """Yield each mesh with those of its instances that survive culling, packed for the GPU."""
        if not self.is_culled:
            return iter(self._all_packed)
        if self.sprite_meshes is None:
            return self._packed(self._visible(culler).nonzero()[0])
        others, sprites = self._sprites_apart
        return chain(others.batches(culler), sprites)

    @cached_property
    def _all_packed(self) -> list[tuple[Mesh, PackedRows]]:
        """Every pass shares these, so they are also uploaded once."""
        return list(self._packed(np.arange(len(self.instances))))

    @cached_property
    def _sprites_apart(self) -> tuple[DrawList, list[tuple[Mesh, PackedRows]]]:
        """The instances to cull, and the batches of the animated sprites, which every pass shares.

        Culling a quad would cost more than drawing it.
        """
        assert self.sprite_meshes is not None
        is_sprite = self.sprite_meshes.take(self.mesh_indices)
        others = replace(self, **self._arrays((~is_sprite).nonzero()[0]), sprite_meshes=None)
        return others, list(self._packed(is_sprite.nonzero()[0]))

    def _arrays(self, rows: IntArray) -> dict[str, Any]:
        return {name: getattr(self, name)[rows] for name in ("mesh_indices", "instances", "lows", "highs", "rigid")}

    def _visible(self, culler: Culler) -> BoolArray:
        lows, highs, rigid = self.lows, self.highs, self.rigid
        visible = culler.boxes_visible(lows, highs) if culler else np.ones(len(lows), bool)
        if isinstance(culler, RigidCuller) and culler.spheres_visible and self.bounding_spheres is not None:
            visible[rigid] = culler.spheres_visible(self.bounding_spheres)
        elif isinstance(culler, GridCuller | RigidCuller) and culler.frustum and rigid.any():
            visible[rigid] = culler.frustum.boxes_visible(lows[rigid], highs[rigid])
        return visible

    def _packed(self, indices: IntArray) -> Iterator[tuple[Mesh, PackedRows]]:
        indices = indices.take(self.mesh_indices.take(indices).argsort(kind="stable"))
        rows = self.instances.take(indices, 0)
        if "u_anchor" in self.uniforms:
            rows[:, OFFSET] += self.uniforms["u_anchor"]
        instances, first = pack_instances(rows), 0
        for mesh, count in zip(self.meshes, np.bincount(self.mesh_indices[indices]).tolist(), strict=False):
            if count:
                yield mesh, instances[first : first + count]
                first += count

    def filter_object(self, object_id: int) -> DrawList:
        """Return a list of only one object's instances."""
        rows = np.flatnonzero(self.instances[:, OWNER_ID] == object_id)
        return replace(self, **self._arrays(rows), bounding_spheres=None)

    def with_pivot(self, pivot: FloatArray) -> DrawList:
        """Return a list whose rigid instances are bent as one body about `pivot`, and are never culled."""
        lows = np.where(self.rigid[:, None], np.nan, self.lows)
        return replace(self, lows=lows, uniforms=self.uniforms | {"u_pivot": (*pivot, 1)}) if self.rigid.any() else self

    def with_rigid_bounds(self, batch: MeshBatch, bend_state: BendState) -> DrawList:
        """Return a list whose rigid instances have their bounds in bent space.

        A rigid object can stick out of the culling cells that it is in, but never out of a sphere about its foot.
        """
        if not self.rigid.any():
            return self
        rows, lows, highs = self.rigid, self.lows.copy(), self.highs.copy()
        feet = self.instances[rows, OFFSET].copy()
        feet[:, 1] += batch.foot_ys[self.mesh_indices[rows]] * self.instances[rows, SCALE][:, 1]
        radii = np.linalg.norm(np.maximum(feet - lows[rows], highs[rows] - feet), axis=1, keepdims=True)
        bent, spheres = bend_state.estimate(feet)[0], None
        if bend_state.space is None:
            radii = radii + 2 * MAX_LINEAR_ERROR
        else:
            radii = bend_state.space.distance(bend_state.space.from_conformal(radii * (1, 0, 0)))[:, None]
            spheres = np.hstack([bend_state.space.from_conformal(bent), radii])
            bent, radii = _project_spheres(bend_state.space, spheres)
        lows[rows], highs[rows] = bent - radii, bent + radii
        return replace(self, lows=lows, highs=highs, bounding_spheres=spheres)


def _project_spheres(space: CurvedSpace, spheres: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the centres and radii of spheres in the conformal map; NaN for one that contains the antipode."""
    ends = space.distance(spheres[:, :4])[:, None] + spheres[:, 4:] * (-1, 1)
    ends[(ends[:, 1] > 3.1 * space.radius) & (space.sign > 0)] = np.nan
    near, far = (2 * space.sin(ends / 2) / space.cos(ends / 2)).T[..., None]
    directions = spheres[:, :3] / np.maximum(np.linalg.norm(spheres[:, :3], axis=1, keepdims=True), 1e-12)
    return directions * (near + far) / 2, (far - near) / 2


def build_draw_list(
    batch: MeshBatch,
    instances: FloatArray,
    anchor: FloatArray,
    draw_range: DrawRange,
    periods: Point = (0, 0),
    *,
    closed_loop: bool = False,
    tessellation: Tessellation,
    origin: FloatArray | None = None,
) -> DrawList:
    """Build a draw list with every copy of the instances that overlaps `draw_range`.

    With `closed_loop`, the two ends of the range meet in x, so no instance is drawn at both. The GPU gets positions
    relative to the floating `origin`, which stay the same from frame to frame, or else relative to the anchor.
    """
    mesh_indices = batch.mesh_indices
    if len(instances) > _BROAD_PHASE_THRESHOLD and draw_range.right < UNBOUNDED:
        near = _broad_phase(batch, instances, anchor[0], draw_range, periods[0])
        if len(near) < len(instances):
            instances, mesh_indices = instances.take(near, 0), mesh_indices.take(near)
    present = (reduce(np.minimum, instances[:, SCALE].T) > 1e-7).nonzero()[0]
    instances, mesh_indices = instances.take(present, 0), mesh_indices.take(present)
    instances[:, OFFSET] -= anchor  # still in float64, so that distance from the origin costs no precision
    lows, highs = _instance_bounds(instances, batch.boxes.take(mesh_indices, 0))
    for axis, period in zip((0, 2), periods, strict=True):
        if axis and not period and draw_range.far == UNBOUNDED:
            break
        rows, shifts = _lap_copies(
            lows[:, axis], highs[:, axis], draw_range.along(axis), period, closed_loop and not axis
        )
        if rows is None:
            continue
        instances, lows, highs = (each.take(rows, 0) for each in (instances, lows, highs))
        mesh_indices = mesh_indices.take(rows)
        for array in (instances, lows, highs):
            array[:, axis] += shifts
    uniforms = {} if origin is None else {"u_anchor": anchor - origin}
    rigid = ~np.isnan(batch.foot_ys[mesh_indices])
    return DrawList(
        batch.meshes, mesh_indices, instances, lows, highs, rigid, tessellation, uniforms, None, batch.sprite_meshes
    )


def _broad_phase(
    batch: MeshBatch, instances: FloatArray, anchor_x: float, draw_range: DrawRange, period: float
) -> IntArray:
    """Return the indices of the instances that could overlap the draw range in x, at any rotation."""
    scales = instances[:, SCALE].T
    radii = batch.radii.take(batch.mesh_indices) * np.maximum(np.maximum(scales[0], scales[1]), scales[2])
    gaps = instances[:, 0] - (anchor_x + (draw_range.left + draw_range.right) / 2)
    gaps = np.abs(gaps - period * np.rint(gaps / period) if period else gaps)  # much quicker than `wrap`'s division
    return np.flatnonzero(gaps <= radii + (draw_range.right - draw_range.left) / 2)


def _lap_copies(
    starts: FloatArray, ends: FloatArray, span: Point, period: float, closed_loop: bool
) -> tuple[IntArray | None, Any]:
    """Find the copies of intervals that overlap `span`. Returns each copy's source index, and its shift in metres.

    The indices are None if each interval is its own only copy.
    """
    if not period:
        inside = (ends >= span[0]) & (starts <= span[1])
        return None if inside.all() else np.flatnonzero(inside), 0.0
    if closed_loop:
        first = np.ceil((span[0] - (starts + ends) / 2) / period)
        counts = np.full(len(first), round((span[1] - span[0]) / period))
    else:
        first = np.ceil((span[0] - ends) / period)
        counts = np.maximum(np.floor((span[1] - starts) / period) - first + 1, 0).astype(np.int64)
        excess = np.maximum(counts - int((span[1] - span[0]) / period) - _MAX_OWN_LAPS, 0)
        first, counts = first + excess // 2, counts - excess
    if not first.any() and (counts == 1).all():
        return None, 0.0
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, (first[rows] + run_indices(counts)) * period


def _instance_bounds(instances: FloatArray, boxes: FloatArray) -> tuple[FloatArray, FloatArray]:
    # With a row for each axis, numpy's inner loops run over the instances, which is several times quicker.
    columns = np.ascontiguousarray(instances.T)
    lows, highs = np.ascontiguousarray(boxes.transpose(1, 2, 0)) * columns[SCALE]
    tilted = (columns[ROTATION_Z] != 0) | (columns[ROTATION_X] != 0)
    if (turned := tilted | (columns[ROTATION_Y] != 0)).any():
        radius = np.linalg.norm(np.maximum(-lows, highs), axis=0)
        rotated = np.array([turned, tilted, turned])  # rotating about y keeps the y bounds
        lows, highs = np.where(rotated, -radius, lows), np.where(rotated, radius, highs)
    return (columns[OFFSET] + lows).T, (columns[OFFSET] + highs).T
