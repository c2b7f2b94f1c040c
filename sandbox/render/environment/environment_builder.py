"""Builds the draw lists of the backdrop and the sea, relative to the anchor."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import BendState, DrawRange
from sandbox.render.bend.sampling import sample_box
from sandbox.render.bend.tessellation_metric import TessellationCache
from sandbox.render.draw_list import DrawList, build_draw_list
from sandbox.render.environment.curved_space import TilingPlacement
from sandbox.render.environment.sea import Horizon, SeaGrid
from sandbox.render.geometry.faces import Faces
from sandbox.render.geometry.instances import instance_at
from sandbox.render.geometry.materials import DEFAULT_MATERIAL, Material
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache, build_chunks
from sandbox.render.geometry.tessellation import NO_TESSELLATION
from sandbox.render.looks.world import backdrop
from sandbox.render.looks.world.ground import floor_material
from sandbox.util.caching import Memo
from sandbox.util.maths import smoothstep
from sandbox.util.types import FloatArray

SEA_NEAR_DISTANCE = 24.0  # m in front of the play plane

_BACKDROP_TOLERANCE_FACTOR = 20  # times the tolerance; the backdrop is far away, and its shapes are already round
# By the sign of the curvature, in radii: beyond the rim, or where a sphere is lost in haze.
_CURVED_SPACE_CLEARANCE = {-1: 2.6, 1: 12}
_SHORE_DEPTH = 4.0  # m either side of the play plane, where a platformer's sea must meet its ground

_NO_CHECKER = {"u_checks": np.zeros(3)}  # a floor's PATTERN column fades its material instead

Aabb = tuple[FloatArray, FloatArray]  # the low and high corners of an axis-aligned box


@dataclass(frozen=True)
class Environment:
    """The sky, sea and backdrop of one frame."""

    bend_state: BendState  # the level's; or a flat one, if the bend has flat surroundings
    horizon: Horizon | None = None  # None when there is no sky
    occluder: Horizon | None = None  # the sea hides whatever is behind this
    backdrop: list[DrawList] = field(default_factory=list)
    sea: list[DrawList] = field(default_factory=list)
    tiling_placement: TilingPlacement | None = None  # this and the next two are for curved space only
    tiles: list[DrawList] = field(default_factory=list)
    cubes: list[DrawList] = field(default_factory=list)
    backdrop_offset: FloatArray = field(default_factory=lambda: np.zeros(3))  # m in y and z, from the anchor


class EnvironmentBuilder:
    """Builds each frame's `Environment`, and caches its meshes between frames."""

    def __init__(self) -> None:
        self._backdrop_meshes, self._sea_meshes = MeshCache(), MeshCache()
        self._backdrop_batch, self._sea_batch = Memo[MeshBatch](), Memo[MeshBatch]()
        self._backdrop_list, self._sea_list = Memo[DrawList](), Memo[DrawList]()
        self._far_tessellation, self._near_tessellation = TessellationCache(), TessellationCache()
        self._depths, self._clearance, self._horizon = Memo[list[float]](), Memo[FloatArray](), Memo[Horizon]()

    def build(
        self, level: Level, bend_state: BendState, flat_state: BendState, anchor: FloatArray, content_bounds: Aabb
    ) -> Environment:
        """Build the environment. `flat_state` replaces the bend for surroundings that stay flat."""
        look = level.params.look
        if look.plain or level.params.camera.mode == "side":
            return Environment(bend_state)
        if level.layout.on_floor:
            return self._build_for_floor(level, bend_state, anchor)
        offset = np.array([0, backdrop.sea_level(level.layout), 0])
        if bend_state.full_space:
            clearance = (
                _CURVED_SPACE_CLEARANCE[bend_state.full_space.sign] * bend_state.full_space.radius * bend_state.amount
            )
            offset += (0, -clearance - anchor[1], clearance)
            anchor, bend_state = anchor * (1, 0, 1), flat_state
        elif bend_state.bend.flat_surroundings:
            offset += self._clearance.get(
                (bend_state, level.layout), lambda: _compute_clearance(bend_state, content_bounds)
            )
            bend_state = flat_state
        sea_grid = self._platformer_sea_grid(level, bend_state, offset[1])
        draw_range = bend_state.draw_range._replace(near=sea_grid.draw_range.near, far=sea_grid.draw_range.far)
        horizon = self._horizon.get((bend_state, offset[1]), lambda: Horizon.fit(bend_state, offset[1], draw_range))
        if horizon.drop[1]:  # objects would show through the far sea, so extend the mesh to the draw distance
            sea_grid = self._platformer_sea_grid(level, bend_state, offset[1], bend_state.draw_distance)
        # Raise the clouds above the terrain.
        rise = np.array([0, max(content_bounds[1][1], 0) if level.layout.terrain and not bend_state.space else 0, 0])
        backdrop_lists = [self._backdrop_draw_list(level, bend_state, anchor, offset + rise)] if look.backdrop else []
        return Environment(
            bend_state,
            horizon,
            None,
            backdrop_lists,
            [self._sea_draw_list(sea_grid, DEFAULT_MATERIAL, offset)] if look.sea else [],
            backdrop_offset=offset + rise,
        )

    def backdrop_batch(self, level: Level, bend_state: BendState) -> MeshBatch:
        """Return one period of a platformer's hills and clouds, standing on y = 0."""
        on_ring = bend_state.bend.fixed_anchor and not bend_state.bend.flat_surroundings
        amount = 0 if level.bend.is_identity else level.params.bend.amount
        parts = backdrop.backdrop_faces(
            backdrop.backdrop_period(level.layout), not level.layout.terrain, on_ring, amount
        )
        return self._backdrop_batch.get(parts, lambda: self._build_backdrop_batch(parts))

    def free(self) -> None:
        for cache in (self._backdrop_meshes, self._sea_meshes):
            cache.keep_only([])

    def _build_for_floor(self, level: Level, bend_state: BendState, anchor: FloatArray) -> Environment:
        look, origin = level.params.look, np.zeros(3)
        material = floor_material(look.sea, level.layout.periods)
        steps = self._near_tessellation.get(bend_state, origin, origin, level.params.render.tolerance).aligned_steps
        sea_grid = SeaGrid(
            bend_state.draw_range,
            (steps[0], steps[2]),
            bend_state.draws_whole_level,
            look.water if look.sea else look.ground,
        )
        uniforms = {"u_uv_shift": material.uv_offset_at(anchor)[::2]} | (
            {} if level.params.debug.stretch else _NO_CHECKER
        )
        sea = [replace(self._sea_draw_list(sea_grid, material, origin), uniforms=uniforms)]
        if level.layout.terrain and not look.sea:  # the terrain is the floor
            sea = []
        horizon = self._horizon.get((bend_state, 0), lambda: Horizon.fit(bend_state, 0, bend_state.draw_range))
        if bend_state.space and bend_state.space.sign < 0:  # all of the floor is within the rim
            horizon = replace(horizon, opacity=1 - float(smoothstep(0, 0.3, bend_state.amount)))
        return Environment(bend_state, horizon, sea_grid.occluder(horizon) if horizon.exact else None, [], sea)

    def _platformer_sea_grid(
        self, level: Level, bend_state: BendState, height: float, min_distance: float = 0
    ) -> SeaGrid:
        near, far = self._depths.get(
            (bend_state.program, bend_state.uniforms, bend_state.bend.flat_surroundings),
            lambda: [
                bend_state.shown_distance((0, 0, side), float(not bend_state.bend.flat_surroundings))
                for side in (-1, 1)
            ],
        )
        near = -min(near * 0.999, max(SEA_NEAR_DISTANCE, min_distance))
        far = min(far * 0.999, max(backdrop.BACKDROP_DEPTH, min_distance))
        steps = NO_TESSELLATION.aligned_steps
        if not bend_state.bend.flat_surroundings:
            shore = np.array([0, height, -_SHORE_DEPTH]), np.array([0, height, _SHORE_DEPTH])
            steps = self._near_tessellation.get(bend_state, *shore, level.params.render.tolerance).aligned_steps
        draw_range = bend_state.draw_range._replace(near=near, far=far)
        return SeaGrid(draw_range, (steps[0], steps[2]), bend_state.draws_whole_level, level.params.look.water)

    def _sea_draw_list(self, sea_grid: SeaGrid, material: Material, offset: FloatArray) -> DrawList:
        def build_batch() -> MeshBatch:
            faces = sea_grid.floor_faces(material.uv_scale) if material.uv_scale else sea_grid.platformer_faces()
            batch = MeshBatch.from_meshes(
                [(self._sea_meshes.instanced_mesh(faces, (1, 1, 1), material=material), instance_at(np.zeros(3)))]
            )
            self._sea_meshes.keep_only(batch.meshes)
            return batch

        batch = self._sea_batch.get((sea_grid, material), build_batch)
        draw_range = DrawRange(*sea_grid.draw_range[:2])
        return self._sea_list.get(
            (batch.meshes, offset.tolist()),
            lambda: replace(
                build_draw_list(batch, batch.instances, -offset, draw_range, tessellation=NO_TESSELLATION),
                is_culled=False,
            ),
        )

    def _backdrop_draw_list(
        self, level: Level, bend_state: BendState, anchor: FloatArray, offset: FloatArray
    ) -> DrawList:
        period, tessellation = backdrop.backdrop_period(level.layout), NO_TESSELLATION
        if not bend_state.bend.flat_surroundings:
            corner = offset + (0, backdrop.BACKDROP_HEIGHT, backdrop.BACKDROP_DEPTH)
            tessellation = self._far_tessellation.get(
                bend_state, offset, corner, level.params.render.tolerance * _BACKDROP_TOLERANCE_FACTOR
            )
        draw_range, closed_loop = bend_state.draw_range, bend_state.ends_meet
        batch = self.backdrop_batch(level, bend_state)
        return self._backdrop_list.get(
            (batch.meshes, (*(anchor - offset),), draw_range, closed_loop, tessellation),
            lambda: build_draw_list(
                batch,
                batch.instances,
                anchor - offset,
                draw_range,
                (period, 0),
                closed_loop=closed_loop,
                tessellation=tessellation,
            ),
        )

    def _build_backdrop_batch(self, parts: tuple[Faces, ...]) -> MeshBatch:
        # Large chunks: a draw call costs the software renderer more than the triangles that culling would save.
        batch = MeshBatch.from_meshes(
            [each for faces in parts for each in build_chunks(self._backdrop_meshes, faces, span=2)]
        )
        self._backdrop_meshes.keep_only(batch.meshes)
        return batch


def _compute_clearance(bend_state: BendState, content_bounds: Aabb) -> FloatArray:
    """Compute how far flat surroundings must move down and back to clear the bent level, in metres."""
    low, high = bend_state.draw_range.to_box(*content_bounds)
    bent = bend_state.evaluate(sample_box(low, high, 512)).bent
    lowest, deepest = np.nanmin(bent[:, 1], initial=low[1]), np.nanmax(bent[:, 2], initial=high[2])
    return np.array([0, lowest - low[1], deepest - high[2]])
