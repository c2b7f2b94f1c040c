"""What happens to the scene's pixels after the world is drawn: smoothing, depth of field and the vignette."""

from __future__ import annotations

from typing import Any

from OpenGL import GL

from sandbox.level.params.builtin import Params
from sandbox.render.draw_list import RenderStats
from sandbox.render.frame import Frame
from sandbox.render.gl.resources import (
    Framebuffer,
    RenderTarget,
    RenderTexture,
    Size,
    Texture,
    VertexArray,
    attach_texture,
    resize_target,
)
from sandbox.render.gl.shader_cache import ShaderCache

_MAX_BLUR_RADIUS = 0.016  # of the picture's height
_FULL_BLUR_DEFOCUS = 0.62  # how far off focus that is reached, as 1 - focus / distance


class PostProcess:
    """An effect that is off has no buffer and no pass."""

    def __init__(self, shaders: ShaderCache) -> None:
        self._shaders, self._empty_vertex_array = shaders, VertexArray()
        self._msaa_target: RenderTarget | None = None
        self._dof_target: _DofTarget | None = None
        self._max_samples = int(GL.glGetIntegerv(GL.GL_MAX_SAMPLES))

    def scene_target(self, params: Params, picture: Framebuffer, size: Size) -> Framebuffer:
        """Where to draw the world."""
        if self._dof_target and (self._dof_target.size != size or not params.look.depth_of_field):
            self._dof_target.free()
            self._dof_target = None
        if params.look.depth_of_field:
            self._dof_target = self._dof_target or _DofTarget(size)
        if params.render.antialias:
            self._msaa_target = resize_target(self._msaa_target, size, depth=True, samples=min(4, self._max_samples))
            return self._msaa_target
        return self._dof_target or picture

    def apply(self, frame: Frame, picture: Framebuffer, size: Size, tally: RenderStats) -> None:
        """Call before drawing over the scene. It may wait for the painting, so call it late."""
        params = frame.level.params
        if params.render.antialias and self._msaa_target:
            self._msaa_target.blit_to(self._dof_target or picture, depth=bool(self._dof_target))
        picture.bind(size)
        if self._dof_target:
            self._apply_depth_of_field(frame, self._dof_target, picture, tally)
        if params.look.vignette:
            GL.glEnable(GL.GL_BLEND)
            GL.glBlendFunc(GL.GL_ZERO, GL.GL_SRC_COLOR)
            self.draw_fullscreen("vignette", {"u_strength": params.look.vignette}, tally)
            GL.glDisable(GL.GL_BLEND)

    def draw_fullscreen(
        self, name: str, uniforms: dict[str, Any], tally: RenderStats, switches: tuple[str, ...] = ()
    ) -> bool:
        """Run a shader over the whole pane. Returns False if it has never compiled."""
        if program := self._shaders.variant(name, switches):
            program.use(uniforms)
            self._empty_vertex_array.bind()
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
            tally.add_draw_call(1)
        return program is not None

    def free(self) -> None:
        for each in (self._empty_vertex_array, self._msaa_target, self._dof_target):
            if each:
                each.free()

    def _apply_depth_of_field(self, frame: Frame, sharp: _DofTarget, picture: Framebuffer, tally: RenderStats) -> None:
        in_focus, to_infinity = frame.camera.depth_at_focus(max(frame.camera.distance, 0.5))
        widest = frame.level.params.look.depth_of_field * _MAX_BLUR_RADIUS * sharp.size[1]
        sharp.with_coc.bind()
        sharp.color.bind()
        sharp.depth.bind(1)
        marked = self.draw_fullscreen(
            "defocus", {"u_depth": 1, "u_defocus": (in_focus, 1 / (to_infinity * _FULL_BLUR_DEFOCUS))}, tally
        )
        picture.bind(sharp.size)
        sharp.with_coc.color.bind()
        if not (marked and self.draw_fullscreen("blur", {"u_size": sharp.size, "u_widest": widest}, tally)):
            sharp.blit_to(picture)
            picture.bind(sharp.size)


class _DofTarget(RenderTexture):
    """A shader can read its depth too; and it has a second target, for that shader to write."""

    def __init__(self, size: Size) -> None:
        self.with_coc = RenderTexture(size, GL.GL_NEAREST)
        super().__init__(size, GL.GL_NEAREST)
        self.depth = Texture(size, GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_COMPONENT, GL.GL_NEAREST)
        attach_texture(GL.GL_DEPTH_ATTACHMENT, self.depth.handle)

    def free(self) -> None:
        super().free()
        self.with_coc.free()
        self.depth.free()
