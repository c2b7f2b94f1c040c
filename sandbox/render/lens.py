"""What happens to the scene's pixels after the world is drawn: smoothing, depth of field and the vignette."""

from __future__ import annotations

from typing import Any

from OpenGL import GL

from sandbox.level.params import Params
from sandbox.render.frame import Frame
from sandbox.render.gpu import Readable, Size, Surface, Target, Texture, VertexArray, attach, resized
from sandbox.render.shaders import Shaders
from sandbox.render.staging import Tally

_WIDEST_BLUR = 0.016  # of the picture's height
_FULL_BLUR = 0.62  # how far off focus that is reached, as 1 - focus / distance


class Lens:
    """An effect that is off has no buffer and no pass."""

    def __init__(self, shaders: Shaders) -> None:
        self._shaders, self._no_vertices = shaders, VertexArray()
        self._smoothed: Target | None = None
        self._sharp: _Sharp | None = None
        self._most_samples = int(GL.glGetIntegerv(GL.GL_MAX_SAMPLES))

    def target(self, params: Params, picture: Surface, size: Size) -> Surface:
        """Where to draw the world."""
        if self._sharp and (self._sharp.size != size or not params.look.depth_of_field):
            self._sharp.free()
            self._sharp = None
        if params.look.depth_of_field:
            self._sharp = self._sharp or _Sharp(size)
        if params.render.antialias:
            self._smoothed = resized(self._smoothed, size, depth=True, samples=min(4, self._most_samples))
            return self._smoothed
        return self._sharp or picture

    def finish(self, frame: Frame, picture: Surface, size: Size, tally: Tally) -> None:
        """Call before drawing over the scene. It may wait for the painting, so call it late."""
        params = frame.level.params
        if params.render.antialias and self._smoothed:
            self._smoothed.copy_to(self._sharp or picture, depth=bool(self._sharp))
        picture.bind(size)
        if self._sharp:
            self._blur(frame, self._sharp, picture, tally)
        if params.look.vignette:
            GL.glEnable(GL.GL_BLEND)
            GL.glBlendFunc(GL.GL_ZERO, GL.GL_SRC_COLOR)
            self.fill("vignette", {"u_strength": params.look.vignette}, tally)
            GL.glDisable(GL.GL_BLEND)

    def fill(self, name: str, uniforms: dict[str, Any], tally: Tally, switches: tuple[str, ...] = ()) -> bool:
        """Run a shader over the whole pane. Returns False if it has never compiled."""
        if program := self._shaders.variant(name, switches):
            program.use(uniforms)
            self._no_vertices.bind()
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
            tally.add_call(1)
        return program is not None

    def free(self) -> None:
        for each in (self._no_vertices, self._smoothed, self._sharp):
            if each:
                each.free()

    def _blur(self, frame: Frame, sharp: _Sharp, picture: Surface, tally: Tally) -> None:
        in_focus, to_infinity = frame.camera.depth_scale(max(frame.camera.distance, 0.5))
        widest = frame.level.params.look.depth_of_field * _WIDEST_BLUR * sharp.size[1]
        sharp.marked.bind()
        sharp.color.bind()
        sharp.depth.bind(1)
        marked = self.fill("defocus", {"u_depth": 1, "u_defocus": (in_focus, 1 / (to_infinity * _FULL_BLUR))}, tally)
        picture.bind(sharp.size)
        sharp.marked.color.bind()
        if not (marked and self.fill("blur", {"u_size": sharp.size, "u_widest": widest}, tally)):
            sharp.copy_to(picture)
            picture.bind(sharp.size)


class _Sharp(Readable):
    """A shader can read its depth too; and it has a second target, for that shader to write."""

    def __init__(self, size: Size) -> None:
        self.marked = Readable(size, GL.GL_NEAREST)
        super().__init__(size, GL.GL_NEAREST)
        self.depth = Texture(size, GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_COMPONENT, GL.GL_NEAREST)
        attach(GL.GL_DEPTH_ATTACHMENT, self.depth.handle)

    def free(self) -> None:
        super().free()
        self.marked.free()
        self.depth.free()
