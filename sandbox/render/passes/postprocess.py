"""Post-processing: MSAA resolve, depth of field and vignette."""

from __future__ import annotations

from typing import Any

from OpenGL import GL

from sandbox.level.params.builtin import Params
from sandbox.render.frame import Frame
from sandbox.render.gl.resources import (
    Framebuffer,
    RenderStats,
    RenderTarget,
    RenderTexture,
    Size,
    Texture,
    VertexArray,
    attach_texture,
    resize_target,
)
from sandbox.render.gl.shader_cache import ShaderCache

_MAX_BLUR_RADIUS = 0.016  # as a fraction of the output's height
_FULL_BLUR_DEFOCUS = 0.62  # where the blur reaches that radius, as 1 - focus / distance


class PostProcess:
    """Owns the intermediate targets and runs the effects. An effect that is off has no buffer and no pass."""

    def __init__(self, shaders: ShaderCache) -> None:
        self._shaders, self._empty_vertex_array = shaders, VertexArray()
        self._msaa_target: RenderTarget | None = None
        self._dof_target: _DofTarget | None = None
        self._max_samples = int(GL.glGetIntegerv(GL.GL_MAX_SAMPLES))

    def scene_target(self, params: Params, output: Framebuffer, size: Size) -> Framebuffer:
        """Return the framebuffer to draw the scene into: `output` itself, unless an effect needs another."""
        if self._dof_target and (self._dof_target.size != size or not params.look.depth_of_field):
            self._dof_target.free()
            self._dof_target = None
        if params.look.depth_of_field:
            self._dof_target = self._dof_target or _DofTarget(size)
        if params.render.antialias:
            self._msaa_target = resize_target(self._msaa_target, size, depth=True, samples=min(4, self._max_samples))
            return self._msaa_target
        return self._dof_target or output

    def apply(self, frame: Frame, output: Framebuffer, size: Size, stats: RenderStats) -> None:
        """Resolve the scene into `output` and apply the effects.

        Call it before drawing overlays, but as late as possible, since it may wait for the scene to finish rendering.
        """
        params = frame.level.params
        if params.render.antialias and self._msaa_target:
            self._msaa_target.blit_to(self._dof_target or output, depth=bool(self._dof_target))
        output.bind(size)
        if self._dof_target:
            self._apply_depth_of_field(frame, self._dof_target, output, stats)
        if params.look.vignette:
            GL.glEnable(GL.GL_BLEND)
            GL.glBlendFunc(GL.GL_ZERO, GL.GL_SRC_COLOR)
            self.draw_fullscreen("vignette", {"u_strength": params.look.vignette}, stats)
            GL.glDisable(GL.GL_BLEND)

    def draw_fullscreen(
        self, name: str, uniforms: dict[str, Any], stats: RenderStats, defines: tuple[str, ...] = ()
    ) -> bool:
        """Run a fragment shader over the whole viewport. Returns False if it has never compiled."""
        if program := self._shaders.variant(name, defines):
            program.use(uniforms)
            self._empty_vertex_array.bind()
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
            stats.add_draw_call(1)
        return program is not None

    def free(self) -> None:
        for each in (self._empty_vertex_array, self._msaa_target, self._dof_target):
            if each:
                each.free()

    def _apply_depth_of_field(self, frame: Frame, source: _DofTarget, output: Framebuffer, stats: RenderStats) -> None:
        focus_depth, to_infinity = frame.camera.depth_at_focus(max(frame.camera.distance, 0.5))
        max_radius = frame.level.params.look.depth_of_field * _MAX_BLUR_RADIUS * source.size[1]
        source.with_coc.bind()
        source.color.bind()
        source.depth.bind(1)
        has_coc = self.draw_fullscreen(
            "dof_coc", {"u_depth": 1, "u_defocus": (focus_depth, 1 / (to_infinity * _FULL_BLUR_DEFOCUS))}, stats
        )
        output.bind(source.size)
        source.with_coc.color.bind()
        if not (
            has_coc and self.draw_fullscreen("dof_blur", {"u_size": source.size, "u_max_radius": max_radius}, stats)
        ):
            source.blit_to(output)
            output.bind(source.size)


class _DofTarget(RenderTexture):
    """The scene's colour and depth as textures, and a second target for colour plus circle of confusion (CoC)."""

    def __init__(self, size: Size) -> None:
        self.with_coc = RenderTexture(size, GL.GL_NEAREST)
        super().__init__(size, GL.GL_NEAREST)
        self.depth = Texture(size, GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_COMPONENT, GL.GL_NEAREST)
        attach_texture(GL.GL_DEPTH_ATTACHMENT, self.depth.handle)

    def free(self) -> None:
        super().free()
        self.with_coc.free()
        self.depth.free()
