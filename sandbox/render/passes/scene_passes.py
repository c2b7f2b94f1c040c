"""The passes over the bent world: shadows, the picture, the wireframe and picking."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np
from OpenGL import GL

from sandbox.render.bend.bend_state import BendState, DrawRange
from sandbox.render.bend.culling import Frustum, RigidCuller
from sandbox.render.draw_list import Culler, DrawList, RenderStats
from sandbox.render.frame import Frame
from sandbox.render.geometry.faces import PLAYER_ID, rgb
from sandbox.render.gl.resources import Framebuffer, RenderTarget, Size, Texture, blending
from sandbox.render.gl.shader_cache import ShaderCache
from sandbox.render.passes.lighting import Sun, billboard_uniforms, light_uniforms, sky_uniforms
from sandbox.render.passes.mesh_pass import MeshPass, transform_uniforms
from sandbox.render.passes.postprocess import PostProcess
from sandbox.render.passes.texture_cache import TextureCache
from sandbox.render.scene.reach_mask import ReachTexture
from sandbox.util.types import FloatArray, Triple

_SIDE_VIEW_BACKGROUND = (0.93, 0.955, 0.975)
_UNLIT_UNIFORMS = {"u_ink": (0, 0, 0, 0), "u_lit": 0}
_WIREFRAME_UNIFORMS = {"u_ink": (0.1, 0.12, 0.22, 0.75)}


class ScenePasses:
    def __init__(self, shaders: ShaderCache) -> None:
        self._shaders, self._textures, self.postprocess = shaders, TextureCache(), PostProcess(shaders)
        self._pick_target = RenderTarget((1, 1), [GL.GL_RGBA8, GL.GL_RGBA32F], depth=True)
        self._reach_texture = ReachTexture()
        self._shadow_maps: dict[int, _ShadowMap] = {}  # by size

    def draw_shadows(self, frame: Frame, sun: Sun, tally: RenderStats, *, shared: bool = False) -> None:
        """A map that is `shared` serves other cameras than the frame's, so it has all that the sun reaches."""
        if sun.shadow_size not in self._shadow_maps:
            self._shadow_maps[sun.shadow_size] = _ShadowMap(sun.shadow_size)
        self._shadow_maps[sun.shadow_size].bind()
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        horizon, space = frame.environment.horizon, frame.bend_state.space
        casters: Culler = frame.culler and RigidCuller(Frustum.from_matrix(sun.shadow_matrix))
        if frame.culling_grid and shared:
            casters = frame.culling_grid.cull(sun.shadow_matrix)
        elif frame.culling_grid:
            floor = min(
                frame.culling_grid.min_bent_height(frame.content_bounds[0][1]), horizon.height if horizon else np.inf
            )
            casters = frame.culling_grid.cull_shadow_casters(
                frame.camera.view_projection, sun.shadow_matrix, sun.to_sun, floor
            )
        with _world_gl_state():
            on_the_map = {"from_inside": False, "u_space": (space.curvature if space else 0, 0)}
            self._vertex_color_pass(frame, sun.shadow_matrix, tally, on_the_map).draw(
                frame.opaque, casters, casters_only=True
            )

    def draw(self, frame: Frame, sun: Sun, picture: Framebuffer, size: Size, tally: RenderStats) -> None:
        """Into the left of `picture`, once the lens has finished it."""
        params, matrix = frame.level.params, frame.camera.view_projection
        target, backing = self.postprocess.scene_target(params, picture, size), _clear_color(frame)
        target.bind(size)
        target.clear(backing, size)
        if params.look.shadows:
            self._shadow_maps[sun.shadow_size].texture.bind()
        self._textures.keep_only(frame.bitmaps)
        with _world_gl_state():
            if params.debug.wireframe:
                GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
                GL.glPolygonOffset(1, 2)
            if params.look.plain:
                self._vertex_color_pass(frame, matrix, tally).draw(frame.opaque, frame.culler)
            else:
                self._draw_lit(frame, sun, tally)
            GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        if backing is None:
            GL.glEnable(GL.GL_DEPTH_TEST)
            self.postprocess.draw_fullscreen("sky", light_uniforms(frame, sun) | sky_uniforms(frame), tally)
            GL.glDisable(GL.GL_DEPTH_TEST)
        self._draw_transparent(frame, sun, tally)
        if params.debug.wireframe:
            self._draw_wireframe(frame, tally)
        GL.glFlush()  # the software renderer's threads paint while Python lays out the diagram

    def pick(self, frame: Frame, size: Size, pixel: tuple[float, float], layers: list[DrawList]) -> FloatArray | None:
        """The flat point from the anchor, and the object's number, of what `layers` show at a pixel."""
        (width, height), (x, y) = size, pixel
        one_pixel = np.diag([width, height, 1.0, 1.0])
        one_pixel[:2, 3] = width - 2 * x, 2 * y - height
        matrix = one_pixel @ frame.camera.view_projection
        self._pick_target.bind()
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glClearBufferfv(GL.GL_COLOR, 1, np.full(4, -1, np.float32))
        with _world_gl_state():
            self._vertex_color_pass(frame, matrix, RenderStats()).draw(
                layers, frame.culling_grid.cull(matrix) if frame.culling_grid else None
            )
        found: FloatArray = self._pick_target.read_pixels(np.float32)[0, 0].astype(np.float64)
        return found if found[3] >= 0 else None

    def free(self) -> None:
        self._textures.keep_only(frozenset())
        self.postprocess.free()
        self._reach_texture.free()
        for each in (self._pick_target, *self._shadow_maps.values()):
            each.free()

    def _draw_lit(self, frame: Frame, sun: Sun, tally: RenderStats) -> None:
        params, matrix, surround = frame.level.params, frame.camera.view_projection, frame.environment
        brush, heat = self._lit_pass(frame, frame.bend_state, frame.draw_range, sun, tally), params.debug.stretch
        hides_player = frame.level.layout.terrain and frame.level.layout.on_floor and not frame.explorer_view
        if hides_player or frame.reach_mask:
            self._with_reach_tint(frame, brush, tally).draw(frame.opaque[1:], frame.culler)
            if hides_player:
                self._draw_player_silhouette(frame, tally)
            brush = self._lit_pass(frame, frame.bend_state, frame.draw_range, sun, tally)
            brush.draw(frame.opaque[:1], frame.culler)
        else:
            brush.draw(frame.opaque, frame.culler)
        if frame.open_world:
            brush.draw(frame.open_world.grass, frame.culler)
        brush.draw(surround.cubes, None)
        if frame.explorer_view:
            self._draw_tiles(frame, brush)
            return
        sight: Culler = frame.culler
        if surround.bend_state is not frame.bend_state:
            brush = self._lit_pass(frame, surround.bend_state, surround.bend_state.draw_range, sun, tally)
            sight = sight and Frustum.from_matrix(matrix)
        # A platformer's sea is the largest thing in the picture, so shadows on it are part of the costlier look.
        cheap = MeshPass(self._shaders, "simple", brush.uniforms | _UNLIT_UNIFORMS | {"u_lit": 1}, tally)
        (brush if heat else cheap).draw(surround.backdrop, sight)
        far_below = (
            surround.tiling_placement is not None and surround.tiling_placement.opacity == 1
        )  # under a curved space
        shadowed = frame.level.layout.on_floor or (params.render.antialias and not far_below)
        brush = self._with_reach_tint(frame, brush, tally) if frame.level.layout.on_floor else brush
        (brush if heat or shadowed else cheap).draw(surround.sea, None)

    def _draw_transparent(self, frame: Frame, sun: Sun, tally: RenderStats) -> None:
        """After the sky, which shows through these."""
        params, lit = frame.level.params, partial(self._lit_pass, frame, frame.bend_state, frame.draw_range, sun, tally)
        if frame.environment.tiling_placement and not frame.explorer_view:
            with _world_gl_state():
                self._draw_tiles(frame, lit())
        if frame.art and not params.debug.stretch:
            with _world_gl_state():
                _draw_art(frame, self._with_reach_tint(frame, lit(), tally))
        if frame.ghosts:
            with _world_gl_state():
                _draw_ghosts(
                    frame,
                    self._vertex_color_pass(frame, frame.camera.view_projection, tally) if params.look.plain else lit(),
                )

    def _draw_wireframe(self, frame: Frame, tally: RenderStats) -> None:
        with _world_gl_state():
            GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_LINE)
            wires = self._vertex_color_pass(frame, frame.camera.view_projection, tally, _WIREFRAME_UNIFORMS)
            wires.draw(frame.opaque, frame.culler)
            wires.draw(frame.environment.tiles + (frame.environment.sea if frame.level.layout.on_floor else []), None)
            GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_FILL)

    def _with_reach_tint(self, frame: Frame, brush: MeshPass, tally: RenderStats) -> MeshPass:
        """The same brush, but for showing the ground that can be reached."""
        if frame.reach_mask is None or frame.level.params.debug.stretch:
            return brush
        uniforms = brush.uniforms | self._reach_texture.bind(frame.reach_mask, frame.level.layout, frame.anchor)
        return MeshPass(self._shaders, "world", uniforms, tally, self._textures)

    def _draw_player_silhouette(self, frame: Frame, tally: RenderStats) -> None:
        """Nobody chose where a terrain's hills and houses stand, so the player shows through them."""
        tint = {"u_ink": (*(rgb(frame.level.params.player.color) * 0.6 + 0.25), 1)}
        GL.glDepthFunc(GL.GL_GREATER)
        GL.glDepthMask(False)
        self._vertex_color_pass(frame, frame.camera.view_projection, tally, tint).draw(
            [frame.opaque[0].filter_object(PLAYER_ID)], frame.culler
        )
        GL.glDepthMask(True)
        GL.glDepthFunc(GL.GL_LEQUAL)

    def _draw_tiles(self, frame: Frame, brush: MeshPass) -> None:
        """From either side, since a flier can go under them; and behind any of the level that lies in their plane."""
        strength = frame.environment.tiling_placement.opacity if frame.environment.tiling_placement else 0
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glPolygonOffset(2, 4)
        with blending(strength) if strength < 1 else nullcontext():
            brush.draw(frame.environment.tiles, None)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)

    def _lit_pass(self, frame: Frame, bending: BendState, window: DrawRange, sun: Sun, tally: RenderStats) -> MeshPass:
        uniforms = (
            transform_uniforms(bending, window, frame.camera.view_projection)
            | light_uniforms(frame, sun)
            | billboard_uniforms(frame)
        )
        return MeshPass(
            self._shaders, "world", uniforms, tally, self._textures, heat_map=frame.level.params.debug.stretch
        )

    def _vertex_color_pass(
        self, frame: Frame, matrix: FloatArray, tally: RenderStats, extra: dict[str, Any] | None = None
    ) -> MeshPass:
        uniforms = (
            transform_uniforms(frame.bend_state, frame.draw_range, matrix)
            | billboard_uniforms(frame)
            | _UNLIT_UNIFORMS
            | (extra or {})
        )
        return MeshPass(self._shaders, "simple", uniforms, tally)


def _draw_art(frame: Frame, brush: MeshPass) -> None:
    """From either side. It writes no depth, or layers in one plane would flicker."""
    GL.glDisable(GL.GL_CULL_FACE)
    GL.glDepthMask(False)
    with blending():
        brush.draw(frame.art, frame.culler)
    GL.glDepthMask(True)


def _draw_ghosts(frame: Frame, brush: MeshPass) -> None:
    """Depth first, so that only the nearest surface of each is blended in. Faint ones must hide none of the others."""
    for ghosts, faint in reversed(frame.ghosts):
        if not faint:
            GL.glColorMask(False, False, False, False)
            brush.draw([ghosts], frame.culler)
            GL.glColorMask(True, True, True, True)
        GL.glDepthMask(False)
        with blending(0.25 if faint else 0.6):
            brush.draw([ghosts], frame.culler)
        GL.glDepthMask(True)


def _clear_color(frame: Frame) -> Triple | None:
    """The colour behind everything; None for the sky."""
    look = frame.level.params.look
    if look.plain or not frame.camera.orthographic:
        return (0, 0, 0) if look.plain else None
    if frame.level.layout.art and look.sky == look.horizon:  # a map's own background
        return tuple(rgb(look.sky).tolist())
    if not frame.level.layout.on_floor:
        return _SIDE_VIEW_BACKGROUND
    red, green, blue = (rgb(look.water if look.sea else look.ground) + _SIDE_VIEW_BACKGROUND) / 2
    return red, green, blue


class _ShadowMap(RenderTarget):
    def __init__(self, size: int) -> None:
        super().__init__((size, size), [])
        self.texture = Texture(self.size, GL.GL_DEPTH_COMPONENT16, GL.GL_DEPTH_COMPONENT, GL.GL_LINEAR)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, self.texture.handle, 0)

    def free(self) -> None:
        super().free()
        self.texture.free()


@contextmanager
def _world_gl_state() -> Iterator[None]:
    switches = [GL.GL_DEPTH_TEST, GL.GL_CULL_FACE, *(GL.GL_CLIP_DISTANCE0 + plane for plane in range(3))]
    for switch in switches:
        GL.glEnable(switch)
    GL.glDepthFunc(GL.GL_LEQUAL)
    yield
    for switch in switches:
        GL.glDisable(switch)
