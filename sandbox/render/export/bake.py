"""The level's meshes as the shader bends them, read back from the GPU."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from OpenGL import GL

from sandbox.level.files.errors import raise_if_any
from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import BendState, DrawRange
from sandbox.render.draw_list import RenderStats, build_draw_list
from sandbox.render.export.terrain_crop import crop_terrain
from sandbox.render.frame_builder import FrameBuilder
from sandbox.render.geometry.faces import NO_ID, OBJECT_COLOR, OBJECT_ID, PATTERN, UV, Faces
from sandbox.render.geometry.instances import PACKED_OWNER_ID, PackedRows
from sandbox.render.geometry.materials import ART, Material
from sandbox.render.geometry.mesh import Mesh
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, build_chunks
from sandbox.render.geometry.tessellation import Tessellation
from sandbox.render.gl.shader_cache import ShaderCache
from sandbox.render.looks.world.ground import floor_material
from sandbox.render.passes.mesh_pass import MeshPass, transform_uniforms
from sandbox.render.scene.scene_builder import DrawContext
from sandbox.util.types import BoolArray, FloatArray, IntArray

_OUTPUT_WIDTH = 13  # floats, as bake.vert gives them
_FLOOR_MARGIN = 12.0  # m round the objects, where a floor has no ends


@dataclass(frozen=True)
class BakedMesh:
    """One mesh in one place. The arrays but the last two have a row for each vertex."""

    material: Material
    bent: FloatArray
    normals: FloatArray
    flat: FloatArray  # from the anchor
    colors: FloatArray
    opacity: FloatArray
    uv: FloatArray
    object_ids: IntArray  # as in a vertex's OBJECT column
    triangles: IntArray
    shown: BoolArray  # for each triangle


def bake_level(level: Level, theatre: FrameBuilder, shaders: ShaderCache) -> list[BakedMesh]:
    """The whole level once, at rest. The anchor is at the spawn, or along a loop at its middle."""
    layout, (left, bottom, right, top) = level.layout, level.layout.bounds
    reach = max(right - left, (top - bottom) * layout.on_floor) + _FLOOR_MARGIN
    reach = level.params.render.draw_distance - 1 if layout.terrain else reach
    reaches = [period / 2 or reach for period in layout.periods[: 1 + layout.on_floor]]
    level = level.with_values({"render.draw_distance": max(reaches) + 1})
    bending, fineness = theatre.prepare(level)
    raise_if_any(theatre.problems)
    anchor = bending.anchor_for(layout.to_3d(np.where(layout.periods, 0, layout.spawn)))
    store, groups = MeshCache(), [theatre.scene_builder.object_meshes(level).batch]
    terrain = theatre.scene_builder.stream_terrain(
        level, None, DrawContext(anchor, bending.draw_range, (0, 0), fineness)
    )
    land = theatre.scene_builder.land(level)
    piece = crop_terrain(terrain[0], land, store, anchor, bending.draw_range) if terrain and land else None
    groups += [piece] if piece else []
    if layout.on_floor and not level.params.look.plain and (level.params.look.sea or not terrain):
        groups.append(_floor_batch(level, store, bending.draw_range if terrain else None))
    groups += [theatre.scene_builder.prop_batch(level)] if layout.props else []
    groups += theatre.scene_builder.art_batches(level)
    oven = _Baker(theatre, shaders, bending, fineness)
    try:
        return [baked for group in groups for baked in oven.bake(group, anchor, keep_whole=group is piece)]
    finally:
        store.keep_only([])


def _floor_batch(level: Level, store: MeshCache, window: DrawRange | None) -> MeshBatch:
    layout, look = level.layout, level.params.look
    low, high = np.reshape(layout.bounds, (2, 2)) + np.outer((-1, 1), np.isinf(layout.half_sizes)) * _FLOOR_MARGIN
    if window:
        low, high = np.add(layout.spawn, window[::2]), np.add(layout.spawn, window[1::2])
    corners = layout.to_3d([[low, (high[0], low[1]), high, (low[0], high[1])]])
    faces = Faces.from_corners(corners, (0, 1, 0), OBJECT_COLOR).with_object(
        look.water if look.sea else look.ground, NO_ID
    )
    return MeshBatch.from_meshes(
        build_chunks(store, faces, floor_material(look.sea, layout.periods), second_axis=2, span=8)
    )


class _Baker:
    def __init__(self, theatre: FrameBuilder, shaders: ShaderCache, bending: BendState, fineness: Tessellation) -> None:
        self._probe, self._shaders, self._tessellation = theatre.probe, shaders, fineness
        window, half, self._mirrored = bending.draw_range, bending.period / 2, bending.mirrored
        # What reaches over a loop's seam is kept whole, where the picture would show the rest in the next lap.
        self._whole_lap = bool(half) and min(-window.left, window.right) > half - 1e-3
        self._draw_range = window._replace(left=-half, right=half) if self._whole_lap else window
        self._pass = MeshPass(shaders, "bake", transform_uniforms(bending, self._draw_range, np.eye(4)), RenderStats())

    def bake(self, group: MeshBatch, anchor: FloatArray, *, keep_whole: bool) -> Iterator[BakedMesh]:
        """Unless it is to stay `whole`, its triangles outside the window are not shown."""
        staged = build_draw_list(
            group, group.instances, anchor, DrawRange(-np.inf, np.inf), tessellation=self._tessellation
        )
        for mesh, instances in staged.batches(None):
            if not mesh.material.billboard:  # they face a camera, and there is none
                yield from self._bake_instances(mesh, instances, keep_whole or self._whole_lap)

    def _bake_instances(self, mesh: Mesh, instances: PackedRows, whole: bool) -> Iterator[BakedMesh]:
        rows, triangles = mesh.tessellate(self._tessellation)
        triangles = triangles[:, ::-1] if self._mirrored else triangles
        answers = np.zeros((len(instances), len(rows), _OUTPUT_WIDTH), np.float32)
        if not self._pass.bind_material(mesh.material, {}):
            raise_if_any(self._shaders.problems)
        mesh.bind(instances, self._tessellation)
        self._probe.capture(lambda: GL.glDrawArraysInstanced(GL.GL_POINTS, 0, len(rows), len(instances)), answers)
        for found, instance in zip(answers.astype(np.float64), instances, strict=True):
            bent, valid, normals, flat, colors = np.split(found, (3, 4, 7, 10), axis=1)
            xs = flat[triangles, 0].mean(1)
            inside = whole | ((xs >= self._draw_range.left) & (xs <= self._draw_range.right))
            owners = (rows[:, OBJECT_ID] + instance[PACKED_OWNER_ID]).round().astype(np.int64)
            shown = inside & (valid[triangles, 0] > 0).all(1)
            opacity = rows[:, [PATTERN]].astype(np.float64) if mesh.material.name == ART else np.ones((len(rows), 1))
            yield BakedMesh(
                mesh.material,
                bent,
                normals,
                flat,
                colors,
                opacity,
                rows[:, UV].astype(np.float64),
                owners,
                triangles,
                shown,
            )
