"""The one way from a View to pixels, for the window and for screenshots alike."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from OpenGL import GL

from sandbox.level.assets.images import Bitmap
from sandbox.level.files.errors import Problem, raise_if_any
from sandbox.level.files.paths import SHADERS
from sandbox.level.geometry.curved_space import MIN_EXPLORE_AMOUNT
from sandbox.level.loading import Level
from sandbox.level.params.quality import VR_OVERRIDES, render_overrides
from sandbox.render.bend.bend_state import BendState
from sandbox.render.cameras.vr_origin import with_emulated_vr_pose
from sandbox.render.diagram.colors import BACKGROUND
from sandbox.render.diagram.page_builder import AnyPage, PageBuilder
from sandbox.render.draw_list import RenderStats
from sandbox.render.export.bake import BakedMesh, bake_level
from sandbox.render.frame import Frame
from sandbox.render.frame_builder import FrameBuilder
from sandbox.render.gl.resources import Framebuffer, RenderTarget, resize_target
from sandbox.render.gl.shader_cache import Defines, ShaderCache
from sandbox.render.overlay.canvas import Canvas, Rect
from sandbox.render.overlay.scene_overlay import SceneOverlay
from sandbox.render.overlay.trails import trail_lines
from sandbox.render.passes.compositor import Compositor, EyeTargets
from sandbox.render.passes.lighting import Sun
from sandbox.render.passes.mesh_pass import pattern_defines
from sandbox.render.passes.picking import Pick, Picker
from sandbox.render.passes.scene_passes import ScenePasses
from sandbox.render.passes.stereo import Pane, SubView, plan_for_headset, plan_for_screen
from sandbox.render.view import COIN_COUNT_KEY, View
from sandbox.util.caching import Memo
from sandbox.util.types import FloatArray, Point

if TYPE_CHECKING:
    from PIL.Image import Image

_SWATCH_PIXELS = 128  # to a unit of a material
_DEFAULT_ASPECT = 16 / 9  # of the scene whose view cone is shown when only the diagram is


class Renderer:
    """Needs a current OpenGL context for all of its life."""

    def __init__(self, shader_folder: Path = SHADERS) -> None:
        self.shaders = ShaderCache(shader_folder)
        self.device: str = GL.glGetString(GL.GL_RENDERER).decode()
        self.stats = RenderStats()
        self.timings: dict[str, float] | None = None  # set to a dict to add up seconds by stage
        self.frame: Frame | None = None  # these four are of the last draw
        self.panes: list[Pane] = []
        self.page: AnyPage | None = None
        self._view: View | None = None
        self._coin_count = ""
        self._frame_builder, self._passes, self._canvas = (
            FrameBuilder(self.shaders),
            ScenePasses(self.shaders),
            Canvas(),
        )
        self._picker, self._pages = Picker(self._passes), PageBuilder()
        self._offscreen: RenderTarget | None = None
        self._compositor = Compositor(self.shaders, self._passes, self._canvas)
        self._last_prefetch = 0.0  # s
        self._effective_levels = Memo[Level]()

    @property
    def problems(self) -> list[Problem]:
        """What is wrong in the shaders, or too much to draw. The last good shaders are used meanwhile."""
        return self.shaders.problems + self._frame_builder.problems

    @property
    def warnings(self) -> tuple[Problem, ...]:
        """The images and models that are drawn as placeholders."""
        return self._frame_builder.assets.problems

    @property
    def uniforms(self) -> dict[str, Any]:
        plain = self.frame is not None and self.frame.level.params.look.plain
        return self.shaders["simple" if plain else "world"].uniform_values if self.shaders.ready else {}

    def draw(self, view: View, window: Framebuffer | None = None, headset: EyeTargets | None = None) -> None:
        """Into the window, or else off the screen, for `image`. With a headset, its scene is a mirror of that."""
        view = self._effective_view(view)
        # Going through a copy costs the software renderer 6 ms; but samples resolve only into their own format.
        if window and not view.level.params.render.antialias:
            self._draw(view, window, headset)
            return
        self._offscreen = resize_target(self._offscreen, view.size, depth=True)
        self._draw(view, self._offscreen, headset)
        if window:
            window.bind()
            self._offscreen.blit_to(window)

    def image(self) -> Image:
        """The last picture drawn off the screen."""
        from PIL import Image

        assert self._offscreen is not None
        image = Image.fromarray(np.ascontiguousarray(self._offscreen.read_pixels()[..., :3]))
        image.info[COIN_COUNT_KEY] = self._coin_count
        return image

    def pick(self, pixel: Point) -> Pick | None:
        """What is at a pixel of the last picture, in either pane."""
        view, frame = self._view, self.frame
        if view is None or frame is None:
            return None
        if pixel[0] < view.scene_width:
            if (pane := self.pane_at(pixel)) is None:
                return None
            seen = replace(frame, camera=pane.camera)
            return self._picker.pick(seen, (pane.width, view.size[1]), (pixel[0] - pane.left, pixel[1]))
        point = self.page.flat_point_at((pixel[0] / view.density, pixel[1] / view.density)) if self.page else None
        return None if point is None else Pick(point)

    def pane_at(self, pixel: Point) -> Pane | None:
        return next((pane for pane in self.panes if pane.left <= pixel[0] < pane.left + pane.width), None)

    def measure_vr_alignment(self, view: View) -> tuple[bool, float]:
        """As the theatre's, for a view that is about to be drawn."""
        view = self._effective_view(view)
        self._select_shaders(view.level)
        return self._frame_builder.measure_vr_alignment(view) if self.shaders.ready else (False, 0.0)

    def bend_points(self, level: Level, points: ArrayLike) -> FloatArray:
        """Flat points, measured from the anchor, as the shader bends them."""
        self._select_shaders(self._effective_level(level, ()))
        raise_if_any(self.shaders.problems)
        return self._frame_builder.prepare(level)[0].evaluate(points, level.params.bend.amount).bent

    def check(self, level: Level) -> BendState:
        """Raise LevelError unless the level can be drawn as it asks, in each zone too. Returns its own bend."""
        raise_if_any(level.bend_errors())
        for zones in (*(((number, 1.0),) for number in level.bending_zones), ()):
            drawn = self._effective_level(level, zones)
            self._select_shaders(drawn)
            raise_if_any(self.shaders.problems)
            bending, _ = self._frame_builder.prepare(drawn)
            raise_if_any(self._frame_builder.problems)
        return bending

    def bake(self, level: Level) -> list[BakedMesh]:
        """Raises LevelError."""
        self.check(level)
        return bake_level(level, self._frame_builder, self.shaders)

    def render_swatch(self, pattern: str, units: Point, headroom: float) -> Bitmap:
        """A piece of a material that repeats, with its factors divided by `headroom`."""
        target = RenderTarget((round(units[0] * _SWATCH_PIXELS), round(units[1] * _SWATCH_PIXELS)), [GL.GL_RGBA8])
        try:
            uniforms = {"u_period": units, "u_headroom": headroom, "u_waves": (0, 1)}
            self._passes.postprocess.draw_fullscreen("swatch", uniforms, RenderStats(), pattern_defines(pattern))
            raise_if_any(self.shaders.problems)
            return Bitmap(np.ascontiguousarray(target.read_pixels()))
        finally:
            target.free()

    def warm_up(self, view: View) -> None:
        """Compile now what each zone will need, so that walking into one does not stall the game."""
        looks = {}
        if view.level.layout.terrain:  # all of it, so that none of the last level's stands in
            self.draw(replace(view, size=(64, 36), panes="scene", live=False))
        for number in view.level.layout.zones:
            params = (level := self._effective_level(view.level, ((number, 1.0),))).params
            looks[
                params.bend.kind, _shader_defines(level), not params.look.vignette, not params.look.depth_of_field
            ] = number
        for number in looks.values():
            self.draw(
                replace(view, snapshot=replace(view.snapshot, zones=((number, 1.0),)), size=(64, 36), panes="scene")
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
        ):
            if each:
                each.free()

    def _draw(self, view: View, picture: Framebuffer, headset: EyeTargets | None) -> None:
        self.stats, self._view, self.frame, self.page, self.panes = RenderStats(), view, None, None, []
        self._coin_count = ""
        self._select_shaders(view.level)
        if not self.shaders.ready:
            _clear(picture)
            return
        size = view.scene_width, view.size[1]
        aspect = size[0] / size[1] or _DEFAULT_ASPECT
        with self._timed("prepare"):
            frame = self.frame = self._frame_builder.build(view, aspect)
        view = replace(view, lines=(*trail_lines(frame), *view.lines)) if view.trails else view
        eyes = view.vr_pose.eyes if view.vr_pose else ()
        plan = plan_for_headset(frame, eyes, headset.size, size) if headset and eyes else plan_for_screen(frame, size)
        self.panes = plan.panes
        self._draw_scene(view, frame, plan.subviews, picture, headset if eyes else None)
        if view.live and view.level.layout.terrain:  # while the scene is being painted
            self._prefetch_terrain(view.level.params.world.budget / 1000)
        with self._timed("diagram and overlay"):
            self._draw_overlays(replace(view, lines=()) if plan.subviews else view, frame, picture, aspect)
        if size[0] and not plan.subviews:
            with self._timed("scene"):
                self._passes.postprocess.apply(frame, picture, size, self.stats)
        with self._timed("diagram and overlay"):
            self._canvas.flush(self.shaders["canvas"], picture, self.stats)

    def _prefetch_terrain(self, budget: float) -> None:
        """Seconds in each sixtieth. A slow frame covers more ground, and would fall behind on a fast one's share."""
        before, self._last_prefetch = self._last_prefetch, time.perf_counter()
        sixtieths = min(max(60 * (self._last_prefetch - before), 0.5), 4)
        self._frame_builder.scene_builder.prefetch(self._last_prefetch + budget * sixtieths)

    def _draw_overlays(self, view: View, frame: Frame, picture: Framebuffer, aspect: float) -> None:
        """What starts at the picture's left is left on the canvas."""
        (width, height), split, canvas = view.size, view.scene_width, self._canvas
        density = canvas.density = view.density
        for left, across, camera in reversed(self.panes):
            overlay = SceneOverlay(
                canvas, replace(frame, camera=camera), Rect(0, 0, across / density, height / density)
            )
            overlay.draw(view)
            self._coin_count = overlay.coin_count
            if left:
                canvas.flush(
                    self.shaders["canvas"],
                    Framebuffer(picture.handle, (across, height), picture.left + left),
                    self.stats,
                )
        if split < width:
            pane = Rect(split / density, 0, width / density, height / density)
            self.page = self._pages.build(
                canvas, replace(frame, culler=None) if frame.is_panorama else frame, pane, aspect, view.marker
            )
            self.page.draw()

    def _effective_view(self, view: View) -> View:
        view = with_emulated_vr_pose(view)
        return replace(
            view, level=self._effective_level(view.level, view.snapshot.zones, in_vr=view.vr_pose is not None)
        )

    def _effective_level(self, level: Level, zones: tuple[tuple[int, float], ...], *, in_vr: bool = False) -> Level:
        """With its zones on top, and without the effects that its quality or its view leaves out."""

        def make() -> Level:
            zoned = level if level.params.camera.mode == "side" and not in_vr else level.in_zones(zones)
            if in_vr:  # where no zone may move the viewer
                own = {
                    name: value for name, value in level.params.values.items() if name.startswith(("camera.", "vr."))
                }
                zoned = zoned.with_values(own | VR_OVERRIDES | ({"vr.scale": 1.0} if zoned.explored else {}))
            values = render_overrides(zoned.params, zoned.explored)
            if zoned.params.camera.mode == "side":
                values = values | {"explorer.mode": "off"}
            elif zoned.explored:
                values = values | {"bend.amount": max(zoned.params.bend.amount, MIN_EXPLORE_AMOUNT)}
            return zoned.with_values(values)

        return self._effective_levels.get((id(level), level, zones, in_vr), make)

    def _select_shaders(self, level: Level) -> None:
        self.shaders.select(level.bend, _shader_defines(level))

    def _draw_scene(
        self, view: View, frame: Frame, shots: list[SubView], picture: Framebuffer, headset: EyeTargets | None
    ) -> None:
        sun = Sun.for_frame(frame)
        if (view.scene_width or shots) and frame.level.params.look.shadows:
            with self._timed("shadows"):
                self._passes.draw_shadows(frame, sun, self.stats, shared=bool(shots))
        with self._timed("scene"):
            if shots or view.scene_width < view.size[0]:  # or the scene covers all of it
                _clear(picture)
            self._compositor.draw(view, frame, sun, shots, picture, headset, self.stats)

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        if self.timings is not None:
            GL.glFinish()  # the software renderer's timer queries are wrong
            self.timings[name] = self.timings.get(name, 0.0) + time.perf_counter() - start


def _shader_defines(level: Level) -> Defines:
    look = level.params.look
    switches = {"SHADOWS": look.shadows, "SOFT_EDGES": level.params.render.antialias, "FOG": look.fog > 0}
    return tuple(name for name, on in switches.items() if on)


def _clear(picture: Framebuffer) -> None:
    picture.bind()
    GL.glClearColor(*BACKGROUND)
    GL.glClear(GL.GL_COLOR_BUFFER_BIT)
