"""Takes the views of a frame that a plan lists, and puts them together in the picture and the headset."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from OpenGL import GL

from sandbox.render.draw_list import RenderStats
from sandbox.render.frame import Frame
from sandbox.render.frame_builder import with_camera
from sandbox.render.gl.resources import Framebuffer, RenderTexture, Size
from sandbox.render.gl.shader_cache import Defines, ShaderCache
from sandbox.render.overlay.canvas import Canvas, Rect
from sandbox.render.overlay.scene_overlay import SceneOverlay
from sandbox.render.passes.lighting import Sun
from sandbox.render.passes.scene_passes import ScenePasses
from sandbox.render.passes.stereo import COPY_UNIFORMS, SubView
from sandbox.render.passes.vr_overlay import VrOverlay
from sandbox.render.view import View

_LINE_REFERENCE_HEIGHT = 900  # pixels of height; in a larger eye, lines are wider


class EyeTargets(Protocol):
    """A headset's pictures for one frame."""

    @property
    def size(self) -> Size: ...

    def fill(self, eye: int, paint: Callable[[], None]) -> None:
        """Call `paint` with that eye's picture bound."""


class Compositor:
    def __init__(self, shaders: ShaderCache, scene: ScenePasses, canvas: Canvas) -> None:
        self._shaders, self._passes, self._canvas, self._vr_overlay = shaders, scene, canvas, VrOverlay(shaders)
        self._subview_target: RenderTexture | None = None
        self._stats = RenderStats()

    def draw(
        self,
        view: View,
        frame: Frame,
        sun: Sun,
        shots: list[SubView],
        picture: Framebuffer,
        headset: EyeTargets | None,
        tally: RenderStats,
    ) -> None:
        """With no shots, the frame's own camera goes straight into the picture, and the lens has yet to finish it."""
        size, self._stats = (view.scene_width, view.size[1]), tally
        if view.vr_pose:
            self._vr_overlay.update_hud(frame, view.vr_pose, self._canvas, tally)
        if size[0] and not shots:
            self._draw_view(view, frame, sun, picture, size)
        for number, shot in enumerate(shots):
            self._render_subview(view, with_camera(frame, shot.camera), sun, shot.size)
            if headset:
                headset.fill(number, lambda: self._composite(COPY_UNIFORMS))
            if shot.span:
                Framebuffer(picture.handle, (shot.span[1], size[1]), picture.left + shot.span[0]).bind()
                self._composite(shot.uniforms, shot.defines)

    def free(self) -> None:
        self._vr_overlay.free()
        if self._subview_target:
            self._subview_target.free()

    def _draw_view(self, view: View, frame: Frame, sun: Sun, picture: Framebuffer, size: Size) -> None:
        self._passes.draw(frame, sun, picture, size, self._stats)
        if view.vr_pose:
            self._vr_overlay.draw(frame, view.vr_pose, self._stats)

    def _render_subview(self, view: View, frame: Frame, sun: Sun, size: Size) -> None:
        """Leaves the finished view bound as a texture."""
        if self._subview_target and self._subview_target.size != size:
            self._subview_target.free()
            self._subview_target = None
        shot = self._subview_target = self._subview_target or RenderTexture(size, depth=True)
        self._draw_view(view, frame, sun, shot, size)
        self._passes.postprocess.apply(frame, shot, size, self._stats)
        if view.lines:
            density = self._canvas.density = max(size[1] / _LINE_REFERENCE_HEIGHT, view.density)
            SceneOverlay(self._canvas, frame, Rect(0, 0, size[0] / density, size[1] / density)).draw_lines(view)
            self._canvas.flush(self._shaders["canvas"], shot, self._stats)
        shot.color.bind()

    def _composite(self, uniforms: dict[str, Any], switches: Defines = ()) -> None:
        """Only the channels that it gives anything to are written."""
        red, green, blue = uniforms["u_colors"].any(1).tolist()
        GL.glColorMask(red, green, blue, True)
        self._passes.postprocess.draw_fullscreen("compose", uniforms, self._stats, switches)
        GL.glColorMask(True, True, True, True)
