"""Brings flat instances to the anchor: which copies of a loop are drawn, and the box of each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from sandbox.level.space import Space
from sandbox.render.bending import ENDLESS, Bending, Window
from sandbox.render.faces import counting
from sandbox.render.groups import Group
from sandbox.render.instances import ANGLE, AT, OWNER, ROLL, SCALE, TURN, Rows, packed
from sandbox.render.lattice import Frustum, Unlatticed, Visibility
from sandbox.render.meshes import Mesh
from sandbox.render.slicing import Fineness
from sandbox.state import Flags, Floats, Integers, Point, wrapped

_MANY = 300  # instances, from which a rough first sorting saves time

Sight = Visibility | Unlatticed | Frustum | None  # a frustum alone serves what is not bent; None sees everything


@dataclass
class Tally:
    triangles: int = 0
    draw_calls: int = 0

    def add_call(self, triangles: int) -> None:
        self.triangles += triangles
        self.draw_calls += 1


class Layer(Protocol):
    """What a brush can draw."""

    @property
    def uniforms(self) -> dict[str, Any]: ...

    @property
    def fineness(self) -> Fineness: ...

    def batches(self, sight: Sight) -> Iterator[tuple[Mesh, Rows]]: ...


@dataclass(frozen=True)
class Staged:
    """Instances measured from the anchor, ready to be culled and drawn by any pass."""

    meshes: list[Mesh]
    mesh_of: Integers
    instances: Floats
    lows: Floats  # flat; but already bent, for rows that are rigid
    highs: Floats
    rigid: Flags
    fineness: Fineness
    uniforms: dict[str, Any] = field(default_factory=dict)  # for these alone
    balls: Floats | None = None  # in a curved space, for each rigid row: a point of the space, and a radius

    def batches(self, sight: Sight) -> Iterator[tuple[Mesh, Rows]]:
        """Each mesh with its instances that may be seen."""
        seen = sight.of(self.lows, self.highs) if sight else np.ones(len(self.lows), bool)
        if isinstance(sight, Unlatticed) and sight.from_inside and self.balls is not None:
            seen[self.rigid] = sight.from_inside(self.balls)
        elif isinstance(sight, Visibility | Unlatticed) and sight.frustum and self.rigid.any():
            seen[self.rigid] = sight.frustum.of(self.lows[self.rigid], self.highs[self.rigid])
        chosen = np.flatnonzero(seen)
        chosen = chosen[np.argsort(self.mesh_of[chosen], kind="stable")]
        rows = self.instances[chosen]
        rows[:, AT] += self.uniforms.get("u_anchor", 0)
        instances, first = packed(rows), 0
        for mesh, count in zip(self.meshes, np.bincount(self.mesh_of[chosen]).tolist(), strict=False):
            if count:
                yield mesh, instances[first : first + count]
                first += count

    def only(self, owner: int) -> Staged:
        rows = self.instances[:, OWNER] == owner
        arrays = {name: getattr(self, name)[rows] for name in ("mesh_of", "instances", "lows", "highs", "rigid")}
        return replace(self, **arrays, balls=None)

    def standing_at(self, foot: Floats) -> Staged:
        """Its rigid rows are the parts of one figure, which is never culled."""
        lows = np.where(self.rigid[:, None], np.nan, self.lows)
        return replace(self, lows=lows, uniforms=self.uniforms | {"u_pivot": (*foot, 1)}) if self.rigid.any() else self

    def with_rigid_bounds(self, group: Group, bending: Bending) -> Staged:
        """A rigid thing sticks out of the cells that it is in, but never out of a ball about its foot."""
        if not self.rigid.any():
            return self
        rows, lows, highs = self.rigid, self.lows.copy(), self.highs.copy()
        feet = self.instances[rows, AT].copy()
        feet[:, 1] += group.feet[self.mesh_of[rows]] * self.instances[rows, SCALE][:, 1]
        radii = np.linalg.norm(np.maximum(feet - lows[rows], highs[rows] - feet), axis=1, keepdims=True)
        bent = bending.ask(feet).bent
        balls = None
        if bending.space:
            radii = bending.space.distance(bending.space.unmapped(radii * (1, 0, 0)))[:, None]
            balls = np.hstack([bending.space.unmapped(bent), radii])
            bent, radii = _on_map(bending.space, balls)
        lows[rows], highs[rows] = bent - radii, bent + radii
        return replace(self, lows=lows, highs=highs, balls=balls)


def _on_map(space: Space, balls: Floats) -> tuple[Floats, Floats]:
    """A ball is a ball in the conformal map too, with another centre and radius; NaN if it holds the antipode."""
    ends = space.distance(balls[:, :4])[:, None] + balls[:, 4:] * (-1, 1)
    ends[(ends[:, 1] > 3.1 * space.radius) & (space.sign > 0)] = np.nan
    near, far = (2 * space.sin(ends / 2) / space.cos(ends / 2)).T[..., None]
    ways = balls[:, :3] / np.maximum(np.linalg.norm(balls[:, :3], axis=1, keepdims=True), 1e-12)
    return ways * (near + far) / 2, (far - near) / 2


def stage(
    group: Group,
    instances: Floats,
    anchor: Floats,
    window: Window,
    periods: Point = (0, 0),
    *,
    closed: bool = False,
    fineness: Fineness,
    origin: Floats | None = None,
) -> Staged:
    """Each copy that reaches into the window. Where its ends in x meet (`closed`), nothing may be drawn at both.

    The GPU is given places from `origin`, which stay the same from frame to frame; or else from the anchor.
    """
    mesh_of = group.mesh_of
    if len(instances) > _MANY and window.right < ENDLESS:
        near = _near(group, instances, anchor[0], window, periods[0])
        instances, mesh_of = instances.take(near, 0), mesh_of.take(near)
    present = (instances[:, SCALE] > 1e-7).all(1)
    instances, mesh_of = instances[present], mesh_of[present]
    instances[:, AT] -= anchor  # still in float64, so that distance from the origin costs no precision
    lows, highs = _boxes(instances, group.boxes[mesh_of])
    for axis, period in zip((0, 2), periods, strict=True):
        if axis and not period and window.far == ENDLESS:
            break
        rows, shifts = _copies(lows[:, axis], highs[:, axis], window.along(axis), period, closed and not axis)
        instances, mesh_of, lows, highs = instances[rows], mesh_of[rows], lows[rows], highs[rows]
        for array in (instances, lows, highs):
            array[:, axis] += shifts
    uniforms = {} if origin is None else {"u_anchor": anchor - origin}
    return Staged(group.meshes, mesh_of, instances, lows, highs, ~np.isnan(group.feet[mesh_of]), fineness, uniforms)


def _near(group: Group, instances: Floats, anchor_x: float, window: Window, period: float) -> Integers:
    """The rows that could reach into the window, however they are turned."""
    scales = instances[:, SCALE].T
    reaches = group.reaches.take(group.mesh_of) * np.maximum(np.maximum(scales[0], scales[1]), scales[2])
    gaps = np.abs(wrapped(instances[:, 0] - (anchor_x + (window.left + window.right) / 2), period))
    return np.flatnonzero(gaps <= reaches + (window.right - window.left) / 2)


def _copies(starts: Floats, ends: Floats, span: Point, period: float, closed: bool) -> tuple[Integers, Any]:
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
    return rows, (first[rows] + counting(counts)) * period


def _boxes(instances: Floats, boxes: Floats) -> tuple[Floats, Floats]:
    lows, highs = boxes[:, 0] * instances[:, SCALE], boxes[:, 1] * instances[:, SCALE]
    tipped = instances[:, (ANGLE, ROLL)].any(1, keepdims=True)
    reach = np.linalg.norm(np.maximum(-lows, highs), axis=1, keepdims=True)
    turned = tipped | ((instances[:, TURN, None] != 0) & (True, False, True))  # a turn about y leaves y alone
    return instances[:, AT] + np.where(turned, -reach, lows), instances[:, AT] + np.where(turned, reach, highs)
