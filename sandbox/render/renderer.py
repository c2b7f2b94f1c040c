"""The renderer's entry point: draws a `View`, for the window and for screenshots alike."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from OpenGL import GL

from sandbox.level.assets.cache import Assets
from sandbox.level.assets.images import Bitmap
from sandbox.level.files.errors import Problem, raise_if_any
from sandbox.level.files.paths import SHADERS
from sandbox.level.geometry.curved_space import MIN_EXPLORE_AMOUNT
from sandbox.level.loading import Level
from sandbox.level.params.quality import VR_OVERRIDES, render_overrides
from sandbox.render.bend.bend_state import BendState
from sandbox.render.diagram.colors import BACKGROUND
from sandbox.render.diagram.page_builder import AnyPage, PageBuilder
from sandbox.render.export.bake import BakedMesh, bake_level
from sandbox.render.export.flat_meshes import FlatMeshes
from sandbox.render.frame import Frame
from sandbox.render.frame_builder import FrameBuilder
from sandbox.render.gl.resources import Framebuffer, RenderStats, RenderTarget, resize_target
from sandbox.render.gl.shader_cache import Defines, ShaderCache
from sandbox.render.overlay.canvas import Canvas, Rect
from sandbox.render.overlay.scene_overlay import SceneOverlay
from sandbox.render.overlay.trails import trail_lines
from sandbox.render.passes.compositor import Compositor, EyeTargets
from sandbox.render.passes.lighting import NO_SUN, Sun
from sandbox.render.passes.mesh_pass import pattern_defines
from sandbox.render.passes.picking import Pick, Picker
from sandbox.render.passes.scene_passes import ScenePasses
from sandbox.render.passes.stereo import Pane, SubView, plan_for_headset, plan_for_screen
from sandbox.render.thumbnails import ThumbnailRenderer
from sandbox.render.view import COIN_COUNT_KEY, View, with_emulated_vr_pose
from sandbox.state import DrivenParam, Snapshot
from sandbox.util.caching import Memo
from sandbox.util.types import FloatArray, Point

if TYPE_CHECKING:
    from PIL.Image import Image

_SWATCH_PIXELS = 128  # per unit of a pattern
_DEFAULT_ASPECT = 16 / 9  # of the camera whose view cone the diagram shows when there is no scene pane


class Renderer:
    """Draws views, picks from the last one drawn, and bakes levels for export.

    It needs a current OpenGL context for all of its life. If a script's look fails, a `strict` renderer raises
    ScriptError. Any other keeps the last good look, or the default one, and lists the error in `problems`.
    """

    def __init__(self, shader_folder: Path = SHADERS, *, strict: bool = False) -> None:
        self.strict = strict
        self.shaders = ShaderCache(shader_folder)
        self.device: str = GL.glGetString(GL.GL_RENDERER).decode()
        self.stats = RenderStats()
        self.timings: dict[str, float] | None = None  # set this to a dict to accumulate seconds by stage
        self.frame: Frame | None = None  # this and the next four describe the last draw
        self.panes: list[Pane] = []
        self.page: AnyPage | None = None
        self._view: View | None = None
        self._coin_count = ""
        self._frame_builder = FrameBuilder(self.shaders)
        self._passes = ScenePasses(self.shaders)
        self._canvas = Canvas()
        self._picker, self._pages = Picker(self._passes), PageBuilder()
        self._offscreen: RenderTarget | None = None
        self._compositor = Compositor(self.shaders, self._passes, self._canvas)
        self._last_prefetch = 0.0  # s
        self._effective_levels = Memo[Level]()

    @property
    def problems(self) -> list[Problem]:
        """Errors in the shaders, the bend or a look, and exceeded budgets. The last good ones stay in use meanwhile."""
        looks = self._frame_builder.scene_builder.script_errors.problems
        return self.shaders.problems + self._frame_builder.problems + looks

    @property
    def warnings(self) -> tuple[Problem, ...]:
        """Problems with the images and models that are drawn as placeholders."""
        return (*self.level_warnings, *self.script_warnings)

    @property
    def level_warnings(self) -> tuple[Problem, ...]:
        """Those of `warnings` that are about files that the level names. `check` finds them all."""
        return self._frame_builder.assets.problems

    @property
    def script_warnings(self) -> tuple[Problem, ...]:
        """Those of `warnings` that are about files that scripts name. Each is found when it is first drawn."""
        return self._frame_builder.scene_builder.script_assets.problems

    @cached_property
    def thumbnails(self) -> ThumbnailRenderer:
        """Draws objects for the editor's palette, with the shaders of the last frame."""
        return ThumbnailRenderer(self.shaders)

    @property
    def assets(self) -> Assets:
        """The images and models of the level that was last drawn."""
        return self._frame_builder.assets

    @property
    def uniforms(self) -> dict[str, Any]:
        """The main shader program's uniforms as last set, for the inspector."""
        plain = self.frame is not None and self.frame.level.params.look.plain
        return self.shaders["vertex_color" if plain else "world"].uniform_values if self.shaders.ready else {}

    def draw(self, view: View, window: Framebuffer | None = None, headset: EyeTargets | None = None) -> None:
        """Draw a view into the window, or with no window off screen, for `image` to read.

        With a headset, both eyes are drawn too, and the scene pane mirrors the first.
        """
        view = self._effective_view(view)
        # Drawing off screen and blitting costs the software renderer 6 ms, but MSAA resolves only into its own format.
        if window and not view.level.params.render.antialias:
            self._draw(view, window, headset)
        else:
            self._offscreen = resize_target(self._offscreen, view.size, depth=True)
            self._draw(view, self._offscreen, headset)
            if window:
                window.bind()
                self._offscreen.blit_to(window)
        if self.strict:
            self._frame_builder.scene_builder.raise_script_error()

    def image(self) -> Image:
        """Return the last frame that was drawn off screen."""
        from PIL import Image

        assert self._offscreen is not None
        image = Image.fromarray(np.ascontiguousarray(self._offscreen.read_pixels()[..., :3]))
        image.info[COIN_COUNT_KEY] = self._coin_count
        return image

    def pick(self, pixel: Point) -> Pick | None:
        """Return what is at a pixel of the last frame, in the scene or in the diagram."""
        view, frame = self._view, self.frame
        if view is None or frame is None:
            return None
        if pixel[0] < view.scene_width:
            if (pane := self.pane_at(pixel)) is None:
                return None
            pane_frame = replace(frame, camera=pane.camera)
            return self._picker.pick(pane_frame, (pane.width, view.size[1]), (pixel[0] - pane.left, pixel[1]))
        point = self.page.flat_point_at((pixel[0] / view.density, pixel[1] / view.density)) if self.page else None
        return None if point is None else Pick(point)

    def pane_at(self, pixel: Point) -> Pane | None:
        return next((pane for pane in self.panes if pane.left <= pixel[0] < pane.left + pane.width), None)

    def pane_index_at(self, pixel: Point) -> int:
        """Return the index in `panes` of the one at a pixel, or else 0, even if the last frame had none."""
        return self.panes.index(pane) if (pane := self.pane_at(pixel)) else 0

    def measure_vr_alignment(self, view: View) -> tuple[bool, float]:
        """Return `FrameBuilder.measure_vr_alignment` for a view that is about to be drawn."""
        view = self._effective_view(view)
        self._select_shaders(view.level)
        return self._frame_builder.measure_vr_alignment(view) if self.shaders.ready else (False, 0.0)

    def bend_points(self, level: Level, points: ArrayLike) -> FloatArray:
        """Run the level's bend on flat points relative to the anchor."""
        self._select_shaders(self._effective_level(level, ()))
        raise_if_any(self.shaders.problems)
        return self._frame_builder.prepare(level)[0].evaluate(points, level.params.bend.amount).bent

    def invisible_sprites(self, level: Level) -> list[Problem]:
        """Return a warning for each sprite whose region lies outside its image."""
        return self._frame_builder.invisible_sprites(level)

    def check(self, level: Level) -> BendState:
        """Raise LevelError unless the level can be drawn, in each zone too. Returns its bend state outside any zone."""
        raise_if_any(level.bend_errors())
        for zones in (*(((zone_index, 1.0),) for zone_index in level.bending_zones), ()):
            effective = self._effective_level(level, zones)
            self._select_shaders(effective)
            raise_if_any(self.shaders.problems)
            bend_state, _ = self._frame_builder.prepare(effective)
            raise_if_any(self._frame_builder.problems)
        return bend_state

    def bake(self, level: Level, snapshot: Snapshot | None = None) -> list[BakedMesh]:
        """Return the level's meshes as the bend deforms them. Raises LevelError if it cannot be drawn.

        Objects are as a snapshot has them, or with none as they are written.
        """
        self.check(level)
        return bake_level(level, snapshot, self._frame_builder, self.shaders)

    def flat_meshes(self, level: Level) -> FlatMeshes:
        """Return the source of the level's unbent, subdivided meshes. Raises LevelError if it cannot be drawn."""
        self.check(level)
        return FlatMeshes(level, self._frame_builder)

    def render_swatch(self, pattern: str, units: Point, headroom: float) -> Bitmap:
        """Render a tileable piece of a procedural pattern, `units` in size, with its values divided by `headroom`."""
        target = RenderTarget((round(units[0] * _SWATCH_PIXELS), round(units[1] * _SWATCH_PIXELS)), [GL.GL_RGBA8])
        try:
            uniforms = {"u_period": units, "u_headroom": headroom, "u_waves": (0, 1)}
            self._passes.postprocess.draw_fullscreen("swatch", uniforms, RenderStats(), pattern_defines(pattern))
            raise_if_any(self.shaders.problems)
            return Bitmap(np.ascontiguousarray(target.read_pixels()))
        finally:
            target.free()

    def warm_up(self, view: View) -> None:
        """Compile the shaders that each zone needs now, so that entering one does not stall the game."""
        zone_by_variant = {}
        if view.level.layout.terrain:  # build all of it now, so that no chunk of the previous level is shown meanwhile
            self.draw(replace(view, size=(64, 36), panes="scene", live=False))
        for zone_index in view.level.layout.zones:
            params = (level := self._effective_level(view.level, ((zone_index, 1.0),))).params
            key = params.bend.kind, _shader_defines(level), not params.look.vignette, not params.look.depth_of_field
            zone_by_variant[key] = zone_index
        for zone_index in zone_by_variant.values():
            self.draw(
                replace(view, snapshot=replace(view.snapshot, zones=((zone_index, 1.0),)), size=(64, 36), panes="scene")
            )

    def free(self) -> None:
        for each in (
            self.shaders,
            self._frame_builder,
            self._passes,
            self._canvas,
            self._picker,
            self._offscreen,
            self._compositor,
            vars(self).get("thumbnails"),
        ):
            if each:
                each.free()

    def _draw(self, view: View, target: Framebuffer, headset: EyeTargets | None) -> None:
        self.stats, self._view, self.frame, self.page, self.panes = RenderStats(), view, None, None, []
        self._coin_count = ""
        self._select_shaders(view.level)
        if not self.shaders.ready:
            _clear(target)
            return
        size = view.scene_width, view.size[1]
        aspect = size[0] / size[1] or _DEFAULT_ASPECT
        with self._timed("prepare"):
            frame = self.frame = self._frame_builder.build(view, aspect)
        view = replace(view, lines=(*trail_lines(frame), *view.lines)) if view.trails else view
        eyes = view.vr_pose.eyes if view.vr_pose else ()
        plan = plan_for_headset(frame, eyes, headset.size, size) if headset and eyes else plan_for_screen(frame, size)
        self.panes = plan.panes
        self._draw_scene(view, frame, plan.subviews, target, headset if eyes else None)
        if view.live and view.level.layout.terrain:  # while the GPU draws the scene
            self._prefetch_terrain(view.level.params.world.budget / 1000)
        with self._timed("diagram and overlay"):
            self._draw_overlays(replace(view, lines=()) if plan.subviews else view, frame, target, aspect)
        if size[0] and not plan.subviews:
            with self._timed("scene"):
                self._passes.postprocess.apply(frame, target, size, self.stats)
        with self._timed("diagram and overlay"):
            self._canvas.flush(self.shaders["canvas"], target, self.stats)

    def _prefetch_terrain(self, budget: float) -> None:
        """Build terrain ahead of the camera, for `budget` seconds per 1/60 s since the last call.

        The time scales because a slow frame covers more ground, and would fall behind on a fixed amount.
        """
        previous, self._last_prefetch = self._last_prefetch, time.perf_counter()
        sixtieths = min(max(60 * (self._last_prefetch - previous), 0.5), 4)
        self._frame_builder.scene_builder.prefetch(self._last_prefetch + budget * sixtieths)

    def _draw_overlays(self, view: View, frame: Frame, target: Framebuffer, aspect: float) -> None:
        """Queue each pane's overlay and the diagram. The caller must flush the canvas for the leftmost pane."""
        (width, height), split, canvas = view.size, view.scene_width, self._canvas
        density = canvas.density = view.density
        for left, pane_width, camera in reversed(self.panes):
            overlay = SceneOverlay(
                canvas, replace(frame, camera=camera), Rect(0, 0, pane_width / density, height / density)
            )
            overlay.draw(view)
            self._coin_count = overlay.coin_count
            if left:
                region = Framebuffer(target.handle, (pane_width, height), target.left + left)
                canvas.flush(self.shaders["canvas"], region, self.stats)
        if split < width:
            pane = Rect(split / density, 0, width / density, height / density)
            self.page = self._pages.build(
                canvas, replace(frame, culler=None) if frame.is_panorama else frame, pane, aspect, view.marker
            )
            self.page.draw()

    def _effective_view(self, view: View) -> View:
        view = with_emulated_vr_pose(view)
        snapshot = view.snapshot
        level = self._effective_level(view.level, snapshot.zones, snapshot.driven, in_vr=view.vr_pose is not None)
        return replace(view, level=level, base_level=view.level)

    def _effective_level(
        self,
        level: Level,
        zones: tuple[tuple[int, float], ...],
        driven: tuple[DrivenParam, ...] = (),
        *,
        in_vr: bool = False,
    ) -> Level:
        """Return the level as it is drawn: with zones and driven parameters, and without effects that are omitted."""

        def make() -> Level:
            zoned = level if level.params.camera.mode == "side" and not in_vr else level.in_zones(zones, driven)
            if in_vr:  # a zone or a script must not move a VR viewer
                viewer_params = {
                    name: value for name, value in level.params.values.items() if name.startswith(("camera.", "vr."))
                }
                zoned = zoned.with_values(viewer_params | VR_OVERRIDES | ({"vr.scale": 1.0} if zoned.explored else {}))
            overrides = render_overrides(zoned.params, zoned.explored)
            if zoned.params.camera.mode == "side":
                overrides = overrides | {"explorer.mode": "off"}
            elif zoned.explored:
                overrides = overrides | {"bend.amount": max(zoned.params.bend.amount, MIN_EXPLORE_AMOUNT)}
            return zoned.with_values(overrides)

        return self._effective_levels.get((id(level), level, zones, driven, in_vr), make)

    def _select_shaders(self, level: Level) -> None:
        self.shaders.select(level.bend, _shader_defines(level))

    def _draw_scene(
        self, view: View, frame: Frame, subviews: list[SubView], target: Framebuffer, headset: EyeTargets | None
    ) -> None:
        sun = NO_SUN if frame.level.params.look.plain else Sun.for_frame(frame)
        if (view.scene_width or subviews) and frame.level.params.look.shadows:
            with self._timed("shadows"):
                self._passes.shadows.draw(frame, sun, self.stats, shared=bool(subviews))
        with self._timed("scene"):
            if subviews or view.scene_width < view.size[0]:  # otherwise the scene overwrites every pixel
                _clear(target)
            self._compositor.draw(view, frame, sun, subviews, target, headset, self.stats)

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        if self.timings is not None:
            GL.glFinish()  # the software renderer's timer queries are wrong
            self.timings[name] = self.timings.get(name, 0.0) + time.perf_counter() - start


def _shader_defines(level: Level) -> Defines:
    look = level.params.look
    enabled = {"SHADOWS": look.shadows, "SOFT_EDGES": level.params.render.antialias, "FOG": look.fog > 0}
    return tuple(name for name, on in enabled.items() if on)


def _clear(target: Framebuffer) -> None:
    target.bind()
    GL.glClearColor(*BACKGROUND)
    GL.glClear(GL.GL_COLOR_BUFFER_BIT)
