"""Renders the subviews of a `ViewPlan`, and composites them into the output and the headset."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from OpenGL import GL

from sandbox.render.frame import Frame
from sandbox.render.frame_builder import with_camera
from sandbox.render.gl.resources import Framebuffer, RenderStats, RenderTexture, Size
from sandbox.render.gl.shader_cache import Defines, ShaderCache
from sandbox.render.overlay.canvas import Canvas, Rect
from sandbox.render.overlay.scene_overlay import SceneOverlay
from sandbox.render.passes.lighting import Sun
from sandbox.render.passes.scene_passes import ScenePasses
from sandbox.render.passes.stereo import COPY_UNIFORMS, SubView
from sandbox.render.passes.vr_overlay import VrOverlay
from sandbox.render.view import View

_LINE_REFERENCE_HEIGHT = 900  # pixels; lines are drawn wider in a taller eye image


class EyeTargets(Protocol):
    """A headset's render targets for one frame."""

    @property
    def size(self) -> Size: ...

    def render_eye(self, eye: int, draw: Callable[[], None]) -> None:
        """Call `draw` with that eye's target bound."""


class Compositor:
    """Draws the scene pane, either directly or by compositing subviews for stereo, VR or a panorama."""

    def __init__(self, shaders: ShaderCache, passes: ScenePasses, canvas: Canvas) -> None:
        self._shaders, self._passes, self._canvas, self._vr_overlay = shaders, passes, canvas, VrOverlay(shaders)
        self._subview_target: RenderTexture | None = None
        self._stats = RenderStats()

    def draw(
        self,
        view: View,
        frame: Frame,
        sun: Sun,
        subviews: list[SubView],
        target: Framebuffer,
        headset: EyeTargets | None,
        stats: RenderStats,
    ) -> None:
        """Draw the scene. With no subviews it uses the frame's camera, and the caller must apply post-processing."""
        size, self._stats = (view.scene_width, view.size[1]), stats
        if view.vr_pose:
            self._vr_overlay.update_hud(frame, view.vr_pose, self._canvas, stats)
        if size[0] and not subviews:
            self._draw_view(view, frame, sun, target, size)
        for eye, subview in enumerate(subviews):
            self._render_subview(view, with_camera(frame, subview.camera), sun, subview.size)
            if headset:
                headset.render_eye(eye, lambda: self._composite(COPY_UNIFORMS))
            if subview.span:
                Framebuffer(target.handle, (subview.span[1], size[1]), target.left + subview.span[0]).bind()
                self._composite(subview.uniforms, subview.defines)

    def free(self) -> None:
        self._vr_overlay.free()
        if self._subview_target:
            self._subview_target.free()

    def _draw_view(self, view: View, frame: Frame, sun: Sun, target: Framebuffer, size: Size) -> None:
        self._passes.draw(frame, sun, target, size, self._stats)
        if view.vr_pose:
            self._vr_overlay.draw(frame, view.vr_pose, self._stats)

    def _render_subview(self, view: View, frame: Frame, sun: Sun, size: Size) -> None:
        """Render and post-process one subview, and leave it bound as a texture."""
        if self._subview_target and self._subview_target.size != size:
            self._subview_target.free()
            self._subview_target = None
        texture = self._subview_target = self._subview_target or RenderTexture(size, depth=True)
        self._draw_view(view, frame, sun, texture, size)
        self._passes.postprocess.apply(frame, texture, size, self._stats)
        if view.lines:
            density = self._canvas.density = max(size[1] / _LINE_REFERENCE_HEIGHT, view.density)
            SceneOverlay(self._canvas, frame, Rect(0, 0, size[0] / density, size[1] / density)).draw_lines(view)
            self._canvas.flush(self._shaders["canvas"], texture, self._stats)
        texture.color.bind()

    def _composite(self, uniforms: dict[str, Any], defines: Defines = ()) -> None:
        """Draw the bound subview into the bound target, writing only the channels that `u_color_matrix` feeds."""
        red, green, blue = uniforms["u_color_matrix"].any(1).tolist()
        GL.glColorMask(red, green, blue, True)
        self._passes.postprocess.draw_fullscreen("composite", uniforms, self._stats, defines)
        GL.glColorMask(True, True, True, True)
