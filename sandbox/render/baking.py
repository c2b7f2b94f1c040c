"""The level's meshes as the shader bends them, read back from the GPU."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from OpenGL import GL

from sandbox.level.loading import Level
from sandbox.level.problems import raise_any
from sandbox.render.bending import Bending, Window
from sandbox.render.brush import Brush, bend_state
from sandbox.render.cropping import cropped
from sandbox.render.faces import NOTHING, OBJECT, OWN, PATTERN, UV, Faces
from sandbox.render.groups import Group, MeshStore, chunked
from sandbox.render.instances import PACKED_OWNER, Rows
from sandbox.render.looks.ground import floor_style
from sandbox.render.meshes import Mesh
from sandbox.render.shaders import Shaders
from sandbox.render.slicing import Fineness
from sandbox.render.staging import Tally, stage
from sandbox.render.styles import ART, Style
from sandbox.render.theatre import Theatre
from sandbox.render.troupe import Placing
from sandbox.state import Flags, Floats, Integers

_ANSWER_WIDTH = 13  # floats, as bake.vert gives them
_FLOOR_MARGIN = 12.0  # m round the objects, where a floor has no ends


@dataclass(frozen=True)
class Baked:
    """One mesh in one place. The arrays but the last two have a row for each vertex."""

    style: Style
    bent: Floats
    normals: Floats
    flat: Floats  # from the anchor
    colors: Floats  # with opacity
    uv: Floats
    owners: Integers  # as in a vertex's OBJECT column
    triangles: Integers
    shown: Flags  # for each triangle


def bake(level: Level, theatre: Theatre, shaders: Shaders) -> list[Baked]:
    """The whole level once, at rest. The anchor is at the spawn, or along a loop at its middle."""
    layout, (left, bottom, right, top) = level.layout, level.layout.bounds
    reach = max(right - left, (top - bottom) * layout.on_floor) + _FLOOR_MARGIN
    reach = level.params.render.draw_distance - 1 if layout.terrain else reach
    reaches = [period / 2 or reach for period in layout.periods[: 1 + layout.on_floor]]
    level = level.with_values({"render.draw_distance": max(reaches) + 1})
    bending, fineness = theatre.prepare(level)
    raise_any(theatre.problems)
    anchor = bending.anchor(layout.in_space(np.where(layout.periods, 0, layout.spawn)))
    store, groups = MeshStore(), [theatre.troupe.cast(level).group]
    terrain = theatre.troupe.terrain(level, None, Placing(anchor, bending.window, (0, 0), fineness))
    land = theatre.troupe.land(level)
    piece = cropped(terrain[0], land, store, anchor, bending.window) if terrain and land else None
    groups += [piece] if piece else []
    if layout.on_floor and not level.params.look.plain and (level.params.look.sea or not terrain):
        groups.append(_floor(level, store, bending.window if terrain else None))
    groups += [theatre.troupe.props(level)] if layout.props else []
    groups += theatre.troupe.art_groups(level)
    oven = _Oven(theatre, shaders, bending, fineness)
    try:
        return [baked for group in groups for baked in oven.bake(group, anchor, whole=group is piece)]
    finally:
        store.keep_only([])


def _floor(level: Level, store: MeshStore, window: Window | None) -> Group:
    layout, look = level.layout, level.params.look
    low, high = np.reshape(layout.bounds, (2, 2)) + np.outer((-1, 1), np.isinf(layout.half_sizes)) * _FLOOR_MARGIN
    if window:
        low, high = np.add(layout.spawn, window[::2]), np.add(layout.spawn, window[1::2])
    corners = layout.in_space([[low, (high[0], low[1]), high, (low[0], high[1])]])
    faces = Faces.of(corners, (0, 1, 0), OWN).owned(look.water if look.sea else look.ground, NOTHING)
    return Group.of(chunked(store, faces, floor_style(look.sea, layout.periods), upward=2, span=8))


class _Oven:
    def __init__(self, theatre: Theatre, shaders: Shaders, bending: Bending, fineness: Fineness) -> None:
        self._probe, self._shaders, self._fineness = theatre.probe, shaders, fineness
        window, half, self._mirrored = bending.window, bending.period / 2, bending.mirrored
        # What reaches over a loop's seam is kept whole, where the picture would show the rest in the next lap.
        self._whole_lap = bool(half) and min(-window.left, window.right) > half - 1e-3
        self._window = window._replace(left=-half, right=half) if self._whole_lap else window
        self._brush = Brush(shaders, "bake", bend_state(bending, self._window, np.eye(4)), Tally())

    def bake(self, group: Group, anchor: Floats, *, whole: bool) -> Iterator[Baked]:
        """Unless it is to stay `whole`, its triangles outside the window are not shown."""
        staged = stage(group, group.instances, anchor, Window(-np.inf, np.inf), fineness=self._fineness)
        for mesh, instances in staged.batches(None):
            if not mesh.style.billboard:  # they face a camera, and there is none
                yield from self._instances(mesh, instances, whole or self._whole_lap)

    def _instances(self, mesh: Mesh, instances: Rows, whole: bool) -> Iterator[Baked]:
        rows, triangles = mesh.subdivided(self._fineness)
        triangles = triangles[:, ::-1] if self._mirrored else triangles
        answers = np.zeros((len(instances), len(rows), _ANSWER_WIDTH), np.float32)
        if not self._brush.use(mesh.style, {}):
            raise_any(self._shaders.problems)
        mesh.bind(instances, self._fineness)
        self._probe.capture(lambda: GL.glDrawArraysInstanced(GL.GL_POINTS, 0, len(rows), len(instances)), answers)
        for found, instance in zip(answers.astype(np.float64), instances, strict=True):
            bent, valid, normals, flat, colors = np.split(found, (3, 4, 7, 10), axis=1)
            xs = flat[triangles, 0].mean(1)
            inside = whole | ((xs >= self._window.left) & (xs <= self._window.right))
            owners = (rows[:, OBJECT] + instance[PACKED_OWNER]).round().astype(np.int64)
            shown = inside & (valid[triangles, 0] > 0).all(1)
            colors = np.column_stack([colors, rows[:, PATTERN] if mesh.style.material == ART else np.ones(len(rows))])
            yield Baked(
                mesh.style, bent, normals, flat, colors, rows[:, UV].astype(np.float64), owners, triangles, shown
            )
