"""The passes over the bent world: shadows, the picture, the wireframe and picking."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np
from OpenGL import GL

from sandbox.render.bending import Bending, Window
from sandbox.render.brush import Brush, bend_state
from sandbox.render.faces import PLAYER, rgb
from sandbox.render.frame import Frame
from sandbox.render.gpu import Size, Surface, Target, Texture, blending
from sandbox.render.lattice import Frustum, Unlatticed
from sandbox.render.lens import Lens
from sandbox.render.lighting import Sun, facing_uniforms, light_uniforms, sky_uniforms
from sandbox.render.reach import ReachTexture
from sandbox.render.shaders import Shaders
from sandbox.render.staging import Sight, Staged, Tally
from sandbox.render.textures import Textures
from sandbox.state import Floats, Triple

_SIDE_PAPER = (0.93, 0.955, 0.975)
_EXACT_COLORS = {"u_ink": (0, 0, 0, 0), "u_lit": 0}
_WIRES = {"u_ink": (0.1, 0.12, 0.22, 0.75)}


class Scene:
    def __init__(self, shaders: Shaders) -> None:
        self._shaders, self._textures, self.lens = shaders, Textures(), Lens(shaders)
        self._picked = Target((1, 1), [GL.GL_RGBA8, GL.GL_RGBA32F], depth=True)
        self._reach = ReachTexture()
        self._shadow_maps: dict[int, _ShadowMap] = {}  # by size

    def draw_shadows(self, frame: Frame, sun: Sun, tally: Tally, *, shared: bool = False) -> None:
        """A map that is `shared` serves other cameras than the frame's, so it has all that the sun reaches."""
        if sun.size not in self._shadow_maps:
            self._shadow_maps[sun.size] = _ShadowMap(sun.size)
        self._shadow_maps[sun.size].bind()
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        horizon, space = frame.surround.horizon, frame.bending.space
        casters: Sight = frame.visibility and Unlatticed(Frustum.of_matrix(sun.matrix))
        if frame.lattice and shared:
            casters = frame.lattice.seen_by(sun.matrix)
        elif frame.lattice:
            floor = min(frame.lattice.lowest_above(frame.content[0][1]), horizon.height if horizon else np.inf)
            casters = frame.lattice.shading(frame.camera.view_projection, sun.matrix, sun.toward, floor)
        with _world_state():
            on_the_map = {"from_inside": False, "u_space": (space.curvature if space else 0, 0)}
            self._simple(frame, sun.matrix, tally, on_the_map).draw(frame.actors, casters, casters_only=True)

    def draw(self, frame: Frame, sun: Sun, picture: Surface, size: Size, tally: Tally) -> None:
        """Into the left of `picture`, once the lens has finished it."""
        params, matrix = frame.level.params, frame.camera.view_projection
        target, backing = self.lens.target(params, picture, size), _backing(frame)
        target.bind(size)
        target.clear(backing, size)
        if params.look.shadows:
            self._shadow_maps[sun.size].texture.bind()
        self._textures.keep_only(frame.pictures)
        with _world_state():
            if params.debug.wireframe:
                GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
                GL.glPolygonOffset(1, 2)
            if params.look.plain:
                self._simple(frame, matrix, tally).draw(frame.actors, frame.visibility)
            else:
                self._draw_lit(frame, sun, tally)
            GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        if backing is None:
            GL.glEnable(GL.GL_DEPTH_TEST)
            self.lens.fill("sky", light_uniforms(frame, sun) | sky_uniforms(frame), tally)
            GL.glDisable(GL.GL_DEPTH_TEST)
        self._draw_see_through(frame, sun, tally)
        if params.debug.wireframe:
            self._draw_wires(frame, tally)
        GL.glFlush()  # the software renderer's threads paint while Python lays out the diagram

    def pick(self, frame: Frame, size: Size, pixel: tuple[float, float], layers: list[Staged]) -> Floats | None:
        """The flat point from the anchor, and the object's number, of what `layers` show at a pixel."""
        (width, height), (x, y) = size, pixel
        one_pixel = np.diag([width, height, 1.0, 1.0])
        one_pixel[:2, 3] = width - 2 * x, 2 * y - height
        matrix = one_pixel @ frame.camera.view_projection
        self._picked.bind()
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glClearBufferfv(GL.GL_COLOR, 1, np.full(4, -1, np.float32))
        with _world_state():
            self._simple(frame, matrix, Tally()).draw(layers, frame.lattice.seen_by(matrix) if frame.lattice else None)
        found: Floats = self._picked.read(np.float32)[0, 0].astype(np.float64)
        return found if found[3] >= 0 else None

    def free(self) -> None:
        self._textures.keep_only(frozenset())
        self.lens.free()
        self._reach.free()
        for each in (self._picked, *self._shadow_maps.values()):
            each.free()

    def _draw_lit(self, frame: Frame, sun: Sun, tally: Tally) -> None:
        params, matrix, surround = frame.level.params, frame.camera.view_projection, frame.surround
        brush, heat = self._lit(frame, frame.bending, frame.window, sun, tally), params.debug.stretch
        hides_player = frame.level.layout.terrain and frame.level.layout.on_floor and not frame.outing
        if hides_player or frame.reach:
            self._tinting(frame, brush, tally).draw(frame.actors[1:], frame.visibility)
            if hides_player:
                self._draw_hidden_player(frame, tally)
            brush = self._lit(frame, frame.bending, frame.window, sun, tally)
            brush.draw(frame.actors[:1], frame.visibility)
        else:
            brush.draw(frame.actors, frame.visibility)
        if frame.open_world:
            brush.draw(frame.open_world.grass, frame.visibility)
        brush.draw(surround.cubes, None)
        if frame.outing:
            self._draw_tiles(frame, brush)
            return
        sight: Sight = frame.visibility
        if surround.bending is not frame.bending:
            brush = self._lit(frame, surround.bending, surround.bending.window, sun, tally)
            sight = sight and Frustum.of_matrix(matrix)
        # A platformer's sea is the largest thing in the picture, so shadows on it are part of the costlier look.
        cheap = Brush(self._shaders, "simple", brush.uniforms | _EXACT_COLORS | {"u_lit": 1}, tally)
        (brush if heat else cheap).draw(surround.backdrop, sight)
        far_below = surround.tiled is not None and surround.tiled.strength == 1  # under a curved space
        shadowed = frame.level.layout.on_floor or (params.render.antialias and not far_below)
        brush = self._tinting(frame, brush, tally) if frame.level.layout.on_floor else brush
        (brush if heat or shadowed else cheap).draw(surround.sea, None)

    def _draw_see_through(self, frame: Frame, sun: Sun, tally: Tally) -> None:
        """After the sky, which shows through these."""
        params, lit = frame.level.params, partial(self._lit, frame, frame.bending, frame.window, sun, tally)
        if frame.surround.tiled and not frame.outing:
            with _world_state():
                self._draw_tiles(frame, lit())
        if frame.art and not params.debug.stretch:
            with _world_state():
                _draw_art(frame, self._tinting(frame, lit(), tally))
        if frame.ghosts:
            with _world_state():
                _draw_ghosts(
                    frame, self._simple(frame, frame.camera.view_projection, tally) if params.look.plain else lit()
                )

    def _draw_wires(self, frame: Frame, tally: Tally) -> None:
        with _world_state():
            GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_LINE)
            wires = self._simple(frame, frame.camera.view_projection, tally, _WIRES)
            wires.draw(frame.actors, frame.visibility)
            wires.draw(frame.surround.tiles + (frame.surround.sea if frame.level.layout.on_floor else []), None)
            GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_FILL)

    def _tinting(self, frame: Frame, brush: Brush, tally: Tally) -> Brush:
        """The same brush, but for showing the ground that can be reached."""
        if frame.reach is None or frame.level.params.debug.stretch:
            return brush
        uniforms = brush.uniforms | self._reach.bind(frame.reach, frame.level.layout, frame.anchor)
        return Brush(self._shaders, "world", uniforms, tally, self._textures)

    def _draw_hidden_player(self, frame: Frame, tally: Tally) -> None:
        """Nobody chose where a terrain's hills and houses stand, so the player shows through them."""
        tint = {"u_ink": (*(rgb(frame.level.params.player.color) * 0.6 + 0.25), 1)}
        GL.glDepthFunc(GL.GL_GREATER)
        GL.glDepthMask(False)
        self._simple(frame, frame.camera.view_projection, tally, tint).draw(
            [frame.actors[0].only(PLAYER)], frame.visibility
        )
        GL.glDepthMask(True)
        GL.glDepthFunc(GL.GL_LEQUAL)

    def _draw_tiles(self, frame: Frame, brush: Brush) -> None:
        """From either side, since a flier can go under them; and behind any of the level that lies in their plane."""
        strength = frame.surround.tiled.strength if frame.surround.tiled else 0
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glPolygonOffset(2, 4)
        with blending(strength) if strength < 1 else nullcontext():
            brush.draw(frame.surround.tiles, None)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)

    def _lit(self, frame: Frame, bending: Bending, window: Window, sun: Sun, tally: Tally) -> Brush:
        uniforms = (
            bend_state(bending, window, frame.camera.view_projection)
            | light_uniforms(frame, sun)
            | facing_uniforms(frame)
        )
        return Brush(self._shaders, "world", uniforms, tally, self._textures, heat=frame.level.params.debug.stretch)

    def _simple(self, frame: Frame, matrix: Floats, tally: Tally, extra: dict[str, Any] | None = None) -> Brush:
        uniforms = (
            bend_state(frame.bending, frame.window, matrix) | facing_uniforms(frame) | _EXACT_COLORS | (extra or {})
        )
        return Brush(self._shaders, "simple", uniforms, tally)


def _draw_art(frame: Frame, brush: Brush) -> None:
    """From either side. It writes no depth, or layers in one plane would flicker."""
    GL.glDisable(GL.GL_CULL_FACE)
    GL.glDepthMask(False)
    with blending():
        brush.draw(frame.art, frame.visibility)
    GL.glDepthMask(True)


def _draw_ghosts(frame: Frame, brush: Brush) -> None:
    """Depth first, so that only the nearest surface of each is blended in. Faint ones must hide none of the others."""
    for ghosts, faint in reversed(frame.ghosts):
        if not faint:
            GL.glColorMask(False, False, False, False)
            brush.draw([ghosts], frame.visibility)
            GL.glColorMask(True, True, True, True)
        GL.glDepthMask(False)
        with blending(0.25 if faint else 0.6):
            brush.draw([ghosts], frame.visibility)
        GL.glDepthMask(True)


def _backing(frame: Frame) -> Triple | None:
    """The colour behind everything; None for the sky."""
    look = frame.level.params.look
    if look.plain or not frame.camera.parallel:
        return (0, 0, 0) if look.plain else None
    if frame.level.layout.art and look.sky == look.horizon:  # a map's own background
        return tuple(rgb(look.sky).tolist())
    if not frame.level.layout.on_floor:
        return _SIDE_PAPER
    red, green, blue = (rgb(look.water if look.sea else look.ground) + _SIDE_PAPER) / 2
    return red, green, blue


class _ShadowMap(Target):
    def __init__(self, size: int) -> None:
        super().__init__((size, size), [])
        self.texture = Texture(self.size, GL.GL_DEPTH_COMPONENT16, GL.GL_DEPTH_COMPONENT, GL.GL_LINEAR)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, self.texture.handle, 0)

    def free(self) -> None:
        super().free()
        self.texture.free()


@contextmanager
def _world_state() -> Iterator[None]:
    switches = [GL.GL_DEPTH_TEST, GL.GL_CULL_FACE, *(GL.GL_CLIP_DISTANCE0 + plane for plane in range(3))]
    for switch in switches:
        GL.glEnable(switch)
    GL.glDepthFunc(GL.GL_LEQUAL)
    yield
    for switch in switches:
        GL.glDisable(switch)
