"""Builds a `Frame` from a `View`."""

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
from sandbox.render.crowd.data import Crowd
from sandbox.render.environment.curved_space import ExplorerView, TilingMeshes, backdrop_tiling
from sandbox.render.environment.environment_builder import Aabb, Environment, EnvironmentBuilder
from sandbox.render.frame import Frame
from sandbox.render.geometry.mesh_batch import MeshBatch
from sandbox.render.geometry.tessellation import Tessellation
from sandbox.render.gl.shader_cache import ShaderCache
from sandbox.render.scene.art.scrolling import ArtView
from sandbox.render.scene.bounds import culling_grid_lines, find_bend_problems, include_environment, level_bounds
from sandbox.render.scene.scene_builder import DrawContext, SceneBuilder
from sandbox.render.view import View
from sandbox.state import Snapshot
from sandbox.util.caching import Memo
from sandbox.util.types import BoolArray, FloatArray

_ART_REACH = 4  # camera distances above and below the view's centre, over which art repeats


class FrameBuilder:
    """Builds frames. What it derives from the level and the bend is cached until its inputs change."""

    def __init__(self, shaders: ShaderCache) -> None:
        self.problems: list[Problem] = []
        self.probe, self.scene_builder = BendProbe(), SceneBuilder()
        self._shaders, self._environment, self._asset_cache = shaders, EnvironmentBuilder(), AssetCache()
        self._tiling_meshes = TilingMeshes()
        self._bend_state = Memo[BendState]()
        self._flat_bend_state = Memo[BendState]()
        self._tessellation, self._grid_lines = TessellationCache(), Memo[tuple[FloatArray, ...]]()
        self._budgeted_tessellation = Memo[tuple[Tessellation, list[Problem]]]()
        self._bounds, self._culling_grid, self._bend_problems = Memo[Aabb](), Memo[CullingGrid](), Memo[list[Problem]]()

    @property
    def assets(self) -> Assets:
        return self.scene_builder.assets

    def invisible_sprites(self, level: Level) -> list[Problem]:
        return list(self._asset_cache.invisible_sprites(level))

    def bend_state(self, level: Level) -> BendState:
        """Return the level's bend state. The side view is always flat."""
        amount = 0.0 if level.params.camera.mode == "side" else level.params.bend.amount
        return self._cached_bend_state(level, amount, self._bend_state)

    def prepare(self, level: Level) -> tuple[BendState, Tessellation]:
        """Load the level's assets, measure its bend, and update `problems`.

        A tolerance that would exceed the triangle budget is reported, and a coarser tessellation is returned.
        """
        bend_state, asset_problems = self.bend_state(level), self._load_assets(level)
        bounds, look = self._content_bounds(level.layout, bend_state), level.params.look
        requested = self._tessellation.get(bend_state, *bounds, level.params.render.tolerance)
        tessellation, budget_problems = self._budgeted_tessellation.get(
            (level.document, level.layout, requested), lambda: fit_triangle_budget(level, requested)
        )
        bends_environment = (look.sea or look.backdrop) and not look.plain and not bend_state.bend.flat_surroundings
        self.problems = (
            asset_problems
            + budget_problems
            + level.tiling_problems()
            + self._bend_problems.get(
                (bend_state, level.layout, bends_environment),
                lambda: find_bend_problems(
                    bend_state, *(include_environment(level.layout, bounds) if bends_environment else bounds)
                ),
            )
        )
        return bend_state, tessellation

    def build(self, view: View, aspect: float) -> Frame:
        """Build the frame for a view whose scene pane is `aspect` times as wide as it is high."""
        level, snapshot, layout = view.level, view.snapshot, view.level.layout
        bend_state, tessellation = self.prepare(level)
        bend_state.begin_frame(live=view.live)
        _ = bend_state.mirrored  # now, since llvmpipe would compile the probe again for a pass's clip planes
        if level.explored and snapshot.explorer and bend_state.space:
            explorer_view = ExplorerView(snapshot.explorer, bend_state.space, level.params.explorer.view == "inside")
            return self._build_explorer_frame(view, bend_state, tessellation, explorer_view, aspect)
        follow_point, vr_origin = _follow_point(view, bend_state), None
        anchor = bend_state.anchor_for(follow_point)
        draw_range = bend_state.draw_range
        bounds = self._content_bounds(layout, bend_state)
        if level.params.camera.mode == "side":
            anchor, draw_range = _side_view_range(level, snapshot, aspect)
        if view.vr_pose:
            subject = camera_subject(level, snapshot, bend_state, anchor)
            vr_origin = build_vr_origin(level, view.vr_pose, bend_state, subject, aspect)
            camera = head_camera(level, vr_origin, view.vr_pose)
        else:
            camera = build_camera(level, snapshot, bend_state, anchor, aspect, view.framing_aspect)
        environment = self._build_environment(level, bend_state, anchor, bounds)
        origin = _floating_origin(view, anchor)
        context = DrawContext(anchor, draw_range, layout.periods, tessellation, origin, view.live, view.editing)
        frame = self._build_frame(view, bend_state, context, camera, environment)
        frame = replace(frame, follow_point=follow_point, vr_origin=vr_origin)
        if not level.params.render.culling:
            return frame
        lines = self._grid_lines.get(
            (layout, self.assets, bend_state, draw_range), lambda: culling_grid_lines(layout, bounds, draw_range)
        )
        # Most edits leave the level's bounds as they are, and so keep the grid.
        cache_key = bend_state, [each.tobytes() for each in lines]
        grid = self._culling_grid.get(cache_key, lambda: CullingGrid(bend_state, *lines))
        return with_camera(replace(frame, culling_grid=grid), camera)

    def backdrop_batch(self, level: Level) -> MeshBatch:
        return self._environment.backdrop_batch(level, self.bend_state(level))

    def measure_vr_alignment(self, view: View) -> tuple[bool, float]:
        """Return whether the level is stationary round the VR origin, and the player's bearing in radians."""
        assert view.vr_pose is not None
        level, bend_state = view.level, self.prepare(view.level)[0]
        if level.explored:
            return False, 0.0
        player_position = bend_state.relative_to_anchor(
            level.layout.to_3d(view.snapshot.player.at), bend_state.anchor_for(_follow_point(view, bend_state))
        )
        eye = vr_origin_position(level, bend_state, vr_floor_height(level, view.vr_pose))
        return bend_state.stationary, bearing(eye, np.nan_to_num(bend_state.evaluate(player_position).bent))

    def free(self) -> None:
        self.probe.free()
        self._environment.free()
        self._tiling_meshes.free()
        self.scene_builder.free()

    def _load_assets(self, level: Level) -> list[Problem]:
        """Load the level's assets and return any errors, in which case the last good assets are kept."""
        try:
            self.scene_builder.assets = self._asset_cache.load(level)
        except LevelError as error:
            return list(error.problems)
        return []

    def _cached_bend_state(self, level: Level, amount: float, memo: Memo[BendState]) -> BendState:
        bend, layout = self._shaders.bend, level.layout
        uniforms = bend_uniforms(bend, layout, level.params)
        inputs = self._shaders["probe"], bend, uniforms, amount, level.params.render.draw_distance, layout.periods
        space = level.space if bend.curvature_sign else None  # the bend in the shaders may be the last good one
        return memo.get((*inputs, space), lambda: BendState(self.probe, *inputs, space))

    def _content_bounds(self, layout: LevelData, bend_state: BendState) -> Aabb:
        low, high = self._bounds.get((layout, self.assets), lambda: level_bounds(layout, self.assets))
        if bend_state.space and not layout.on_floor:  # the anchor can be at any height within the level
            half_height = high[1] - low[1] + 2
            return np.array([0, -half_height, low[2]]), np.array([0, half_height, high[2]])
        return low, high

    def _build_environment(self, level: Level, bend_state: BendState, anchor: FloatArray, bounds: Aabb) -> Environment:
        flat = (
            self._cached_bend_state(level, 0.0, self._flat_bend_state)
            if bend_state.bend.flat_surroundings
            else bend_state
        )
        environment = self._environment.build(level, bend_state, flat, anchor, bounds)
        if not (bend_state.space and bend_state.full_space and environment.horizon):
            return environment
        placement = backdrop_tiling(level, bend_state.space, bend_state.full_space.radius, anchor)
        if level.layout.on_floor or not placement.opacity:
            return environment
        depth = min((bounds[1][2] + 0.5) / bend_state.full_space.radius, 1.0)
        tiles, cubes = self._tiling_meshes.draw_lists(level, bend_state.space, placement, round(depth, 3))
        tiles = [] if level.layout.terrain else tiles  # they would intersect the terrain
        return replace(environment, tiling_placement=placement, tiles=tiles, cubes=cubes)

    def _build_explorer_frame(
        self, view: View, base_state: BendState, tessellation: Tessellation, explorer_view: ExplorerView, aspect: float
    ) -> Frame:
        level, params, space = view.level, view.level.params, explorer_view.space
        bend_state = base_state.with_motion(
            explorer_view.foot_to_map @ explorer_view.level_to_foot, from_inside=explorer_view.inside
        )
        camera, placement = (
            explorer_view.camera(level, space.radius * bend_state.amount, aspect),
            explorer_view.ground_tiling(level),
        )
        vr_origin = None
        if view.vr_pose:
            vr_origin = build_explorer_vr_origin(level, view.vr_pose, explorer_view.viewpoint, camera)
            camera = head_camera(level, vr_origin, view.vr_pose)
        tiles, cubes = ([], []) if params.look.plain else self._tiling_meshes.draw_lists(level, space, placement, 0.0)
        environment = Environment(
            bend_state, explorer_view.horizon(), tiling_placement=placement, tiles=tiles, cubes=cubes
        )
        # A loop repeats only round a sphere. Elsewhere the level is drawn once, and the explorer can leave it.
        periods, anchor = (level.layout.period * (space.sign > 0), 0), explorer_view.anchor
        context = DrawContext(
            anchor, bend_state.draw_range, periods, tessellation, _floating_origin(view, anchor), view.live
        )
        frame = self._build_frame(view, bend_state, context, camera, environment)
        if explorer_view.viewpoint.origin_transform is None:
            frame = replace(frame, opaque=[], art=[], ghosts=(), crowd_ghosts=None, crowd_paths=None, open_world=None)
        explorer = (
            []
            if explorer_view.inside
            else [self.scene_builder.build_explorer(level, view.snapshot, explorer_view, tessellation)]
        )
        return with_camera(
            replace(frame, opaque=frame.opaque + explorer, explorer_view=explorer_view, vr_origin=vr_origin), camera
        )

    def _build_frame(
        self, view: View, bend_state: BendState, context: DrawContext, camera: Camera, environment: Environment
    ) -> Frame:
        """Build a frame that has no culler yet."""
        context = context._replace(base_level=view.base_level)
        crowd = view.crowd or Crowd()
        opaque = self.scene_builder.build_opaque(
            view.level, view.snapshot, bend_state, context, with_player=not crowd.replaces_player
        )
        ghosts = self.scene_builder.build_ghosts(view.level, view.snapshot, view.trails, bend_state, context)
        return Frame(
            level=view.level,
            snapshot=view.snapshot,
            bend_state=bend_state,
            follow_point=context.anchor,
            anchor=context.anchor,
            draw_range=context.draw_range,
            camera=camera,
            content_bounds=self._content_bounds(view.level.layout, bend_state),
            opaque=opaque,
            art=self.scene_builder.build_art(
                view.level, bend_state, context, _art_view(view, bend_state, context, camera)
            ),
            art_frame_shifts=self.scene_builder.art_frame_shifts(view.level, view.snapshot.tick),
            open_world=self.scene_builder.build_open_world(view.level, context),
            bitmaps=self.scene_builder.bitmaps(view.level, ghosts),
            environment=environment,
            culler=None,
            trails=view.trails,
            ghosts=ghosts,
            crowd_ghosts=self.scene_builder.build_crowd_ghosts(view.level, crowd.ghosts, bend_state, context),
            crowd_paths=self.scene_builder.build_paths(view.level, crowd.paths, bend_state, context),
            density=max(view.density, view.screen_density),
            screen_text=self.scene_builder.screen_text,
            reach_mask=view.reach_mask,
        )


def with_camera(frame: Frame, camera: Camera) -> Frame:
    """Return the frame with another camera, and a culler for that camera."""
    culler: GridCuller | RigidCuller | None = None
    if frame.culling_grid:
        occluded = _sea_occlusion_test(frame.environment, camera, frame.draw_range)
        culler = frame.culling_grid.cull(camera.view_projection, occluded)
    elif frame.explorer_view and frame.level.params.render.culling:
        inside = frame.explorer_view.inside
        culler = (
            RigidCuller(None, camera.spheres_visible)
            if inside
            else RigidCuller(Frustum.from_matrix(camera.view_projection))
        )
    return replace(frame, camera=camera, culler=culler)


def _art_view(view: View, bend_state: BendState, context: DrawContext, camera: Camera) -> ArtView:
    """Return what places the art that scrolls or repeats. The side view is a plan, so nothing scrolls in it."""
    left, right = context.anchor[0] + np.array(context.draw_range.along(0))
    if camera.orthographic:
        return ArtView((left, camera.eye[1] - camera.half_size[1], right, camera.eye[1] + camera.half_size[1]))
    x, y = view.snapshot.focus[0], view.snapshot.focus[1] + view.level.params.camera.aim_height
    reach = _ART_REACH * camera.distance / camera.subject.scale
    return ArtView((left, y - reach, right, y + reach), (x, y), bend_state.ends_meet)


def _follow_point(view: View, bend_state: BendState) -> FloatArray:
    level, snapshot = view.level, view.snapshot
    follow_point = level.layout.to_3d(snapshot.focus if view.flying else snapshot.player.at)
    if bend_state.space and not level.layout.on_floor:
        height = vr_floor_height(level, view.vr_pose) if view.vr_pose else snapshot.focus[1]
        follow_point[1] = height + level.params.camera.aim_height
    return follow_point


def _floating_origin(view: View, anchor: FloatArray) -> FloatArray | None:
    """Return an open level's floating origin: the snapshot's, unless the view is far from the player."""
    layout, origin, world = view.level.layout, view.snapshot.origin, view.level.params.world
    if layout.edges != "open":
        return None
    if not world.floating_origin or np.abs(anchor[::2] - origin).max() > world.block:
        origin = update_origin(origin, layout.to_2d(anchor), layout, world)
    return np.array([origin[0], 0, origin[1]])


def _side_view_range(level: Level, snapshot: Snapshot, aspect: float) -> tuple[FloatArray, DrawRange]:
    """Return the anchor and the draw range of the side view."""
    layout, (x, y, *half_sizes) = level.layout, side_view_rect(level, snapshot, aspect)
    laps = MAX_FLOOR_LAPS if layout.periods[1] else MAX_LAPS
    half_x, half_z = (min(half, laps * period or half) for half, period in zip(half_sizes, layout.periods, strict=True))
    if layout.on_floor:
        return np.array([x, 0, y]), DrawRange(-half_x, half_x, -half_z, half_z)
    return np.array([x, 0, 0]), DrawRange(-half_x, half_x)


def _sea_occlusion_test(
    environment: Environment, camera: Camera, draw_range: DrawRange
) -> Callable[[FloatArray], BoolArray] | None:
    """Return a test for whether the sea hides bent points, or None unless the camera is above a sea that can."""
    sea, (x, y, z) = environment.occluder, camera.eye
    over_sea = draw_range.left < x < draw_range.right and draw_range.near < z < draw_range.far
    if sea and environment.horizon and over_sea and y > environment.horizon.height_at(camera.eye) + 1:
        return partial(sea.occludes, camera.eye)
    return None
