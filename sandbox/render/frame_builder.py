"""Keeps what is derived from the level and the bend, and makes it again only when its sources change."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from sandbox.level.assets.cache import AssetCache, Assets
from sandbox.level.files.errors import LevelError, Problem
from sandbox.level.floating_origin import update_origin
from sandbox.level.level_data import LevelData
from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import MAX_FLOOR_LAPS, MAX_LAPS, BendState, DrawRange, bend_uniforms
from sandbox.render.bend.culling import CullingGrid, Frustum, GridCuller, RigidCuller
from sandbox.render.bend.probe import BendProbe
from sandbox.render.bend.tessellation_metric import TessellationCache, fit_triangle_budget
from sandbox.render.cameras.camera import Camera, build_camera, camera_subject, side_view_rect
from sandbox.render.cameras.vr_origin import (
    bearing,
    build_explorer_vr_origin,
    build_vr_origin,
    head_camera,
    vr_floor_height,
    vr_origin_position,
)
from sandbox.render.environment.curved_space import ExplorerView, TilingMeshes, backdrop_tiling
from sandbox.render.environment.environment_builder import Aabb, Environment, EnvironmentBuilder
from sandbox.render.frame import Frame
from sandbox.render.geometry.tessellation import Tessellation
from sandbox.render.gl.shader_cache import ShaderCache
from sandbox.render.scene.bounds import build_culling_grid, find_bend_problems, include_environment, level_bounds
from sandbox.render.scene.scene_builder import DrawContext, SceneBuilder
from sandbox.render.view import View
from sandbox.state import Snapshot
from sandbox.util.caching import Memo
from sandbox.util.types import BoolArray, FloatArray


class FrameBuilder:
    def __init__(self, shaders: ShaderCache) -> None:
        self.problems: list[Problem] = []
        self.probe, self.scene_builder = BendProbe(), SceneBuilder()
        self._shaders, self._environment, self._asset_cache = shaders, EnvironmentBuilder(), AssetCache()
        self._tiling_meshes, self._bend_state, self._flat_bend_state = (
            TilingMeshes(),
            Memo[BendState](),
            Memo[BendState](),
        )
        self._tessellation, self._budgeted_tessellation = (
            TessellationCache(),
            Memo[tuple[Tessellation, list[Problem]]](),
        )
        self._bounds, self._culling_grid, self._bend_problems = Memo[Aabb](), Memo[CullingGrid](), Memo[list[Problem]]()

    @property
    def assets(self) -> Assets:
        return self.scene_builder.assets

    def bend_state(self, level: Level) -> BendState:
        return self._cached_bend_state(
            level, 0.0 if level.params.camera.mode == "side" else level.params.bend.amount, self._bend_state
        )

    def prepare(self, level: Level) -> tuple[BendState, Tessellation]:
        """Take in the level's files, and note any problem. Too fine a tolerance is one, and is not followed."""
        bending, refused = self.bend_state(level), self._load_assets(level)
        content, look = self._content_bounds(level.layout, bending), level.params.look
        wanted = self._tessellation.get(bending, *content, level.params.render.tolerance)
        fineness, excess = self._budgeted_tessellation.get(
            (level.document, level.layout, wanted), lambda: fit_triangle_budget(level, wanted)
        )
        surrounded = (look.sea or look.backdrop) and not look.plain and not bending.bend.flat_surroundings
        self.problems = (
            refused
            + excess
            + level.tiling_problems()
            + self._bend_problems.get(
                (bending, level.layout, surrounded),
                lambda: find_bend_problems(
                    bending, *(include_environment(level.layout, content) if surrounded else content)
                ),
            )
        )
        return bending, fineness

    def build(self, view: View, aspect: float) -> Frame:
        level, snapshot, layout = view.level, view.snapshot, view.level.layout
        bending, fineness = self.prepare(level)
        if level.explored and snapshot.explorer and bending.space:
            outing = ExplorerView(snapshot.explorer, bending.space, level.params.explorer.view == "inside")
            return self._build_explorer_frame(view, bending, fineness, outing, aspect)
        followed, stand = _follow_point(view, bending), None
        anchor, window, content = (
            bending.anchor_for(followed),
            bending.draw_range,
            self._content_bounds(layout, bending),
        )
        if level.params.camera.mode == "side":
            anchor, window = _side_view_range(level, snapshot, aspect)
        if view.vr_pose:
            stand = build_vr_origin(
                level, view.vr_pose, bending, camera_subject(level, snapshot, bending, anchor), aspect
            )
            camera = head_camera(level, stand, view.vr_pose)
        else:
            camera = build_camera(level, snapshot, bending, anchor, aspect)
        surround = self._build_environment(level, bending, anchor, content)
        placing = DrawContext(
            anchor, window, layout.periods, fineness, _floating_origin(view, anchor), view.live, view.editing
        )
        frame = replace(
            self._build_frame(view, bending, placing, camera, surround), follow_point=followed, vr_origin=stand
        )
        if not level.params.render.culling:
            return frame
        sources = layout, self.assets, bending, window
        lattice = self._culling_grid.get(sources, lambda: build_culling_grid(layout, content, bending, window))
        return with_camera(replace(frame, culling_grid=lattice), camera)

    def measure_vr_alignment(self, view: View) -> tuple[bool, float]:
        """Whether the level stands still round a VR player, and the bearing of the player's figure from there."""
        assert view.vr_pose is not None
        level, bending = view.level, self.prepare(view.level)[0]
        if level.explored:
            return False, 0.0
        figure = bending.relative_to_anchor(
            level.layout.to_3d(view.snapshot.player.at), bending.anchor_for(_follow_point(view, bending))
        )
        eye = vr_origin_position(level, bending, vr_floor_height(level, view.vr_pose))
        return bending.stationary, bearing(eye, np.nan_to_num(bending.evaluate(figure).bent))

    def free(self) -> None:
        self.probe.free()
        self._environment.free()
        self._tiling_meshes.free()
        self.scene_builder.free()

    def _load_assets(self, level: Level) -> list[Problem]:
        """If they are refused, the last good ones stay."""
        try:
            self.scene_builder.assets = self._asset_cache.load(level)
        except LevelError as error:
            return list(error.problems)
        return []

    def _cached_bend_state(self, level: Level, amount: float, memo: Memo[BendState]) -> BendState:
        bend, layout = self._shaders.bend, level.layout
        uniforms = bend_uniforms(bend, layout, level.params)
        sources = self._shaders["probe"], bend, uniforms, amount, level.params.render.draw_distance, layout.periods
        space = level.space if bend.curvature_sign else None  # the bend in the shaders may be the last good one
        return memo.get((*sources, space), lambda: BendState(self.probe, *sources, space))

    def _content_bounds(self, layout: LevelData, bending: BendState) -> Aabb:
        low, high = self._bounds.get((layout, self.assets), lambda: level_bounds(layout, self.assets))
        if bending.space and not layout.on_floor:  # the anchor may be at any height among them
            reach = high[1] - low[1] + 2
            return np.array([0, -reach, low[2]]), np.array([0, reach, high[2]])
        return low, high

    def _build_environment(self, level: Level, bending: BendState, anchor: FloatArray, content: Aabb) -> Environment:
        flat = self._cached_bend_state(level, 0.0, self._flat_bend_state) if bending.bend.flat_surroundings else bending
        surround = self._environment.build(level, bending, flat, anchor, content)
        if not (bending.space and bending.full_space and surround.horizon):
            return surround
        where = backdrop_tiling(level, bending.space, bending.full_space.radius, anchor)
        if level.layout.on_floor or not where.opacity:
            return surround
        depth = min((content[1][2] + 0.5) / bending.full_space.radius, 1.0)
        tiles, cubes = self._tiling_meshes.draw_lists(level, bending.space, where, round(depth, 3))
        tiles = [] if level.layout.terrain else tiles  # they would cut through the landscape
        return replace(surround, tiling_placement=where, tiles=tiles, cubes=cubes)

    def _build_explorer_frame(
        self, view: View, still: BendState, fineness: Tessellation, outing: ExplorerView, aspect: float
    ) -> Frame:
        level, params, space = view.level, view.level.params, outing.space
        bending = still.with_motion(outing.foot_to_map @ outing.level_to_foot, from_inside=outing.inside)
        camera, where = outing.camera(level, space.radius * bending.amount, aspect), outing.ground_tiling(level)
        stand = None
        if view.vr_pose:
            stand = build_explorer_vr_origin(level, view.vr_pose, outing.viewpoint, camera)
            camera = head_camera(level, stand, view.vr_pose)
        tiles, cubes = ([], []) if params.look.plain else self._tiling_meshes.draw_lists(level, space, where, 0.0)
        surround = Environment(bending, outing.horizon(), tiling_placement=where, tiles=tiles, cubes=cubes)
        # A loop is repeated only as it goes round a sphere: elsewhere the level is a place, which can be left.
        periods, anchor = (level.layout.period * (space.sign > 0), 0), outing.anchor
        placing = DrawContext(anchor, bending.draw_range, periods, fineness, _floating_origin(view, anchor), view.live)
        frame = self._build_frame(view, bending, placing, camera, surround)
        if outing.viewpoint.origin_transform is None:
            frame = replace(frame, opaque=[], art=[], ghosts=(), open_world=None)
        walker = [] if outing.inside else [self.scene_builder.build_explorer(level, view.snapshot, outing, fineness)]
        return with_camera(replace(frame, opaque=frame.opaque + walker, explorer_view=outing, vr_origin=stand), camera)

    def _build_frame(
        self, view: View, bending: BendState, placing: DrawContext, camera: Camera, surround: Environment
    ) -> Frame:
        """With nothing culled."""
        actors = self.scene_builder.build_opaque(view.level, view.snapshot, bending, placing)
        return Frame(
            level=view.level,
            snapshot=view.snapshot,
            bend_state=bending,
            follow_point=placing.anchor,
            anchor=placing.anchor,
            draw_range=placing.draw_range,
            camera=camera,
            content_bounds=self._content_bounds(view.level.layout, bending),
            opaque=actors,
            art=self.scene_builder.build_art(view.level, bending, placing),
            open_world=self.scene_builder.build_open_world(view.level, placing),
            bitmaps=self.scene_builder.bitmaps(view.level, placing),
            environment=surround,
            culler=None,
            trails=view.trails,
            ghosts=self.scene_builder.build_ghosts(view.level, view.snapshot, view.trails, bending, placing),
            reach_mask=view.reach_mask,
        )


def with_camera(frame: Frame, camera: Camera) -> Frame:
    """The same moment through a camera, and culled for that one."""
    sight: GridCuller | RigidCuller | None = None
    if frame.culling_grid:
        sight = frame.culling_grid.cull(
            camera.view_projection, _sea_occlusion_test(frame.environment, camera, frame.draw_range)
        )
    elif frame.explorer_view and frame.level.params.render.culling:
        inside = frame.explorer_view.inside
        sight = (
            RigidCuller(None, camera.spheres_visible)
            if inside
            else RigidCuller(Frustum.from_matrix(camera.view_projection))
        )
    return replace(frame, camera=camera, culler=sight)


def _follow_point(view: View, bending: BendState) -> FloatArray:
    level, snapshot = view.level, view.snapshot
    followed = level.layout.to_3d(snapshot.focus if view.flying else snapshot.player.at)
    if bending.space and not level.layout.on_floor:
        height = vr_floor_height(level, view.vr_pose) if view.vr_pose else snapshot.focus[1]
        followed[1] = height + level.params.camera.aim_height
    return followed


def _floating_origin(view: View, anchor: FloatArray) -> FloatArray | None:
    """The snapshot's, unless the view has gone far from the player."""
    layout, origin, world = view.level.layout, view.snapshot.origin, view.level.params.world
    if layout.edges != "open":
        return None
    if not world.floating_origin or np.abs(anchor[::2] - origin).max() > world.block:
        origin = update_origin(origin, layout.to_2d(anchor), layout, world)
    return np.array([origin[0], 0, origin[1]])


def _side_view_range(level: Level, snapshot: Snapshot, aspect: float) -> tuple[FloatArray, DrawRange]:
    layout, (x, y, *halves) = level.layout, side_view_rect(level, snapshot, aspect)
    laps = MAX_FLOOR_LAPS if layout.periods[1] else MAX_LAPS
    across, along = (min(half, laps * period or half) for half, period in zip(halves, layout.periods, strict=True))
    if layout.on_floor:
        return np.array([x, 0, y]), DrawRange(-across, across, -along, along)
    return np.array([x, 0, 0]), DrawRange(-across, across)


def _sea_occlusion_test(
    surround: Environment, camera: Camera, window: DrawRange
) -> Callable[[FloatArray], BoolArray] | None:
    sea, (x, y, z) = surround.occluder, camera.eye
    over_sea = window.left < x < window.right and window.near < z < window.far
    if sea and surround.horizon and over_sea and y > surround.horizon.height_at(camera.eye) + 1:
        return partial(sea.occludes, camera.eye)
    return None
