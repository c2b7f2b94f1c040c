"""Takes the views of a frame that a plan lists, and puts them together in the picture and the headset."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from OpenGL import GL

from sandbox.render.canvas import Canvas, Rect
from sandbox.render.frame import Frame
from sandbox.render.gear import Gear
from sandbox.render.gpu import Readable, Size, Surface
from sandbox.render.lighting import Sun
from sandbox.render.overlay import Overlay
from sandbox.render.scene import Scene
from sandbox.render.shaders import Shaders, Switches
from sandbox.render.staging import Tally
from sandbox.render.stereo import WHOLE, Shot
from sandbox.render.theatre import through
from sandbox.render.view import View

_LINES_DRAWN_FOR = 900  # pixels of height; in a larger eye, lines are wider


class Eyepieces(Protocol):
    """A headset's pictures for one frame."""

    @property
    def size(self) -> Size: ...

    def fill(self, eye: int, paint: Callable[[], None]) -> None:
        """Call `paint` with that eye's picture bound."""


class Studio:
    def __init__(self, shaders: Shaders, scene: Scene, canvas: Canvas) -> None:
        self._shaders, self._scene, self._canvas, self._gear = shaders, scene, canvas, Gear(shaders)
        self._shot: Readable | None = None
        self._tally = Tally()

    def draw(
        self,
        view: View,
        frame: Frame,
        sun: Sun,
        shots: list[Shot],
        picture: Surface,
        headset: Eyepieces | None,
        tally: Tally,
    ) -> None:
        """With no shots, the frame's own camera goes straight into the picture, and the lens has yet to finish it."""
        size, self._tally = (view.scene_width, view.size[1]), tally
        if view.presence:
            self._gear.letter(frame, view.presence, self._canvas, tally)
        if size[0] and not shots:
            self._draw_view(view, frame, sun, picture, size)
        for number, shot in enumerate(shots):
            self._shoot(view, through(frame, shot.camera), sun, shot.size)
            if headset:
                headset.fill(number, lambda: self._compose(WHOLE))
            if shot.span:
                Surface(picture.handle, (shot.span[1], size[1]), picture.left + shot.span[0]).bind()
                self._compose(shot.uniforms, shot.switches)

    def free(self) -> None:
        self._gear.free()
        if self._shot:
            self._shot.free()

    def _draw_view(self, view: View, frame: Frame, sun: Sun, picture: Surface, size: Size) -> None:
        self._scene.draw(frame, sun, picture, size, self._tally)
        if view.presence:
            self._gear.draw(frame, view.presence, self._tally)

    def _shoot(self, view: View, frame: Frame, sun: Sun, size: Size) -> None:
        """Leaves the finished view bound as a texture."""
        if self._shot and self._shot.size != size:
            self._shot.free()
            self._shot = None
        shot = self._shot = self._shot or Readable(size, depth=True)
        self._draw_view(view, frame, sun, shot, size)
        self._scene.lens.finish(frame, shot, size, self._tally)
        if view.lines:
            density = self._canvas.density = max(size[1] / _LINES_DRAWN_FOR, view.density)
            Overlay(self._canvas, frame, Rect(0, 0, size[0] / density, size[1] / density)).draw_lines(view)
            self._canvas.flush(self._shaders["canvas"], shot, self._tally)
        shot.color.bind()

    def _compose(self, uniforms: dict[str, Any], switches: Switches = ()) -> None:
        """Only the channels that it gives anything to are written."""
        red, green, blue = uniforms["u_colors"].any(1).tolist()
        GL.glColorMask(red, green, blue, True)
        self._scene.lens.fill("compose", uniforms, self._tally, switches)
        GL.glColorMask(True, True, True, True)
