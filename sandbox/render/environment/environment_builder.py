"""The backdrop and the sea, brought to the anchor."""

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

_BACKDROP_TOLERANCE_FACTOR = 20  # times the tolerance; the backdrop is far away, and round already
_CURVED_SPACE_CLEARANCE = {-1: 2.6, 1: 12}  # radii, by sign: beyond the rim, or where a sphere is lost in haze
_SHORE_DEPTH = 4.0  # m either side of the play plane, where a platformer's sea must meet its ground

_NO_CHECKER = {"u_checks": np.zeros(3)}  # a floor's vertices use their strength to fade its pattern

Aabb = tuple[FloatArray, FloatArray]


@dataclass(frozen=True)
class Environment:
    bend_state: BendState  # the level's; or a flat one, if the bend leaves its surroundings alone
    horizon: Horizon | None = None  # None when there is no sky
    occluder: Horizon | None = None  # what is behind this is hidden by the sea
    backdrop: list[DrawList] = field(default_factory=list)
    sea: list[DrawList] = field(default_factory=list)
    tiling_placement: TilingPlacement | None = None  # these three are a curved space's
    tiles: list[DrawList] = field(default_factory=list)
    cubes: list[DrawList] = field(default_factory=list)


class EnvironmentBuilder:
    def __init__(self) -> None:
        self._backdrop_meshes, self._sea_meshes = MeshCache(), MeshCache()
        self._backdrop_batch, self._sea_batch, self._backdrop_list = (
            Memo[MeshBatch](),
            Memo[MeshBatch](),
            Memo[DrawList](),
        )
        self._far_tessellation, self._near_tessellation = TessellationCache(), TessellationCache()
        self._depths, self._clearance, self._horizon = Memo[list[float]](), Memo[FloatArray](), Memo[Horizon]()

    def build(
        self, level: Level, bending: BendState, flat: BendState, anchor: FloatArray, content: Aabb
    ) -> Environment:
        look = level.params.look
        if look.plain or level.params.camera.mode == "side":
            return Environment(bending)
        if level.layout.on_floor:
            return self._build_for_floor(level, bending, anchor)
        place = np.array([0, backdrop.sea_level(level.layout), 0])
        if bending.full_space:
            clear = _CURVED_SPACE_CLEARANCE[bending.full_space.sign] * bending.full_space.radius * bending.amount
            place += (0, -clear - anchor[1], clear)
            anchor, bending = anchor * (1, 0, 1), flat
        elif bending.bend.flat_surroundings:
            place += self._clearance.get((bending, level.layout), lambda: _compute_clearance(bending, content))
            bending = flat
        sheet = self._platformer_sea_grid(level, bending, place[1])
        window = bending.draw_range._replace(near=sheet.draw_range.near, far=sheet.draw_range.far)
        horizon = self._horizon.get((bending, place[1]), lambda: Horizon.fit(bending, place[1], window))
        if horizon.drop[1]:  # what is under the far sea would show through it, so the mesh goes as far as things do
            sheet = self._platformer_sea_grid(level, bending, place[1], bending.draw_distance)
        # The clouds must clear the land.
        rise = np.array([0, max(content[1][1], 0) if level.layout.terrain and not bending.space else 0, 0])
        hills = [self._backdrop_draw_list(level, bending, anchor, place + rise)] if look.backdrop else []
        return Environment(
            bending, horizon, None, hills, [self._sea_draw_list(sheet, DEFAULT_MATERIAL, place)] if look.sea else []
        )

    def free(self) -> None:
        for store in (self._backdrop_meshes, self._sea_meshes):
            store.keep_only([])

    def _build_for_floor(self, level: Level, bending: BendState, anchor: FloatArray) -> Environment:
        look, origin = level.params.look, np.zeros(3)
        style = floor_material(look.sea, level.layout.periods)
        steps = self._near_tessellation.get(bending, origin, origin, level.params.render.tolerance).aligned_steps
        sheet = SeaGrid(
            bending.draw_range, (steps[0], steps[2]), bending.draws_whole_level, look.water if look.sea else look.ground
        )
        uniforms = {"u_uv_shift": style.uv_offset_at(anchor)[::2]} | ({} if level.params.debug.stretch else _NO_CHECKER)
        sea = [replace(self._sea_draw_list(sheet, style, origin), uniforms=uniforms)]
        if level.layout.terrain and not look.sea:  # the terrain is the floor
            sea = []
        horizon = self._horizon.get((bending, 0), lambda: Horizon.fit(bending, 0, bending.draw_range))
        if bending.space and bending.space.sign < 0:  # all of the floor is within the rim
            horizon = replace(horizon, opacity=1 - float(smoothstep(0, 0.3, bending.amount)))
        return Environment(bending, horizon, sheet.occluder(horizon) if horizon.exact else None, [], sea)

    def _platformer_sea_grid(self, level: Level, bending: BendState, height: float, reach: float = 0) -> SeaGrid:
        near, far = self._depths.get(
            (bending.program, bending.uniforms, bending.bend.flat_surroundings),
            lambda: [
                bending.shown_distance((0, 0, side), float(not bending.bend.flat_surroundings)) for side in (-1, 1)
            ],
        )
        near, far = (
            -min(near * 0.999, max(SEA_NEAR_DISTANCE, reach)),
            min(far * 0.999, max(backdrop.BACKDROP_DEPTH, reach)),
        )
        steps = NO_TESSELLATION.aligned_steps
        if not bending.bend.flat_surroundings:
            shore = np.array([0, height, -_SHORE_DEPTH]), np.array([0, height, _SHORE_DEPTH])
            steps = self._near_tessellation.get(bending, *shore, level.params.render.tolerance).aligned_steps
        window = bending.draw_range._replace(near=near, far=far)
        return SeaGrid(window, (steps[0], steps[2]), bending.draws_whole_level, level.params.look.water)

    def _sea_draw_list(self, sheet: SeaGrid, style: Material, place: FloatArray) -> DrawList:
        def make() -> MeshBatch:
            faces = sheet.floor_faces(style.uv_scale) if style.uv_scale else sheet.platformer_faces()
            group = MeshBatch.from_meshes(
                [(self._sea_meshes.instanced_mesh(faces, (1, 1, 1), material=style), instance_at(np.zeros(3)))]
            )
            self._sea_meshes.keep_only(group.meshes)
            return group

        group = self._sea_batch.get((sheet, style), make)
        return build_draw_list(
            group, group.instances, -place, DrawRange(*sheet.draw_range[:2]), tessellation=NO_TESSELLATION
        )

    def _backdrop_draw_list(self, level: Level, bending: BendState, anchor: FloatArray, place: FloatArray) -> DrawList:
        period, fineness = backdrop.backdrop_period(level.layout), NO_TESSELLATION
        if not bending.bend.flat_surroundings:
            corner = place + (0, backdrop.BACKDROP_HEIGHT, backdrop.BACKDROP_DEPTH)
            fineness = self._far_tessellation.get(
                bending, place, corner, level.params.render.tolerance * _BACKDROP_TOLERANCE_FACTOR
            )
        ringed = bending.bend.fixed_anchor and not bending.bend.flat_surroundings
        faces = backdrop.backdrop_faces(period, not level.layout.terrain, ringed)
        window, closed = bending.draw_range, bending.ends_meet
        group = self._backdrop_batch.get((faces,), lambda: self._build_backdrop_batch(faces))
        return self._backdrop_list.get(
            (faces, (*(anchor - place),), window, closed, fineness),
            lambda: build_draw_list(
                group, group.instances, anchor - place, window, (period, 0), closed_loop=closed, tessellation=fineness
            ),
        )

    def _build_backdrop_batch(self, faces: Faces) -> MeshBatch:
        # Large chunks: a draw call costs the software renderer more than the triangles that culling would save.
        group = MeshBatch.from_meshes(build_chunks(self._backdrop_meshes, faces, span=2))
        self._backdrop_meshes.keep_only(group.meshes)
        return group


def _compute_clearance(bending: BendState, content: Aabb) -> FloatArray:
    """How far unbent surroundings must move down and back, to stay clear of the bent level."""
    low, high = bending.draw_range.to_box(*content)
    bent = bending.evaluate(sample_box(low, high, 512)).bent
    lowest, deepest = np.nanmin(bent[:, 1], initial=low[1]), np.nanmax(bent[:, 2], initial=high[2])
    return np.array([0, lowest - low[1], deepest - high[2]])
