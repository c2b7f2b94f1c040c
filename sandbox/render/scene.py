"""The passes over the bent world: shadows, the picture, the wireframe and picking."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from OpenGL import GL

from sandbox.level.params import Params
from sandbox.render.bending import cross, unit
from sandbox.render.camera import direction
from sandbox.render.faces import rgb
from sandbox.render.gpu import Size, Surface, Target, Texture, VertexArray, resized
from sandbox.render.lattice import Visibility
from sandbox.render.shaders import Shaders
from sandbox.render.staging import Staged, Tally
from sandbox.render.theatre import Frame
from sandbox.state import Floats

_SHADOW_SIZE = 768  # texels
_SHADOW_REACH = 16.0  # m either side of the middle of the map
_SHADOW_DEPTH = 80.0  # m towards and away from the sun
_SIDE_PAPER = (0.93, 0.955, 0.975)
_EXACT_COLORS = {"u_ink": (0, 0, 0, 0), "u_lit": 0}
_WIRES = {"u_ink": (0.1, 0.12, 0.22, 0.75)}


def has_shadows(params: Params) -> bool:
    return params.look.shadows and not params.look.plain and params.camera.mode != "side"


def is_smoothed(params: Params) -> bool:
    return params.render.antialias and not params.look.plain


class Scene:
    def __init__(self, shaders: Shaders) -> None:
        self._shaders = shaders
        self._no_vertices = VertexArray()
        self._smoothed: Target | None = None
        self._picked = Target((1, 1), [GL.GL_RGBA8, GL.GL_RGBA32F], depth=True)
        size = _SHADOW_SIZE, _SHADOW_SIZE
        self._shadow_map = Texture(size, GL.GL_DEPTH_COMPONENT16, GL.GL_DEPTH_COMPONENT, GL.GL_LINEAR)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
        self._shadow_target = Target(size, [])
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, self._shadow_map.handle, 0)
        self._most_samples = int(GL.glGetIntegerv(GL.GL_MAX_SAMPLES))

    def draw_shadows(self, frame: Frame, tally: Tally) -> None:
        matrix = _shadow_matrix(frame)
        self._shadow_target.bind()
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        casters = None
        if frame.lattice:
            floor = frame.lattice.lowest_above(frame.level.layout.bounds[1])
            casters = frame.lattice.shading(frame.camera.view_projection, matrix, _to_sun(frame), floor)
        with _world_state():
            self._simple(frame, matrix, frame.actors, casters, tally)

    def draw(self, frame: Frame, picture: Surface, size: Size, tally: Tally) -> None:
        """Into the left of `picture`."""
        params = frame.level.params
        target = picture
        if is_smoothed(params):
            target = self._smoothed = resized(self._smoothed, size, depth=True, samples=min(4, self._most_samples))
        target.bind(size)
        has_sky = not params.look.plain and not frame.camera.parallel
        target.clear(None if has_sky else (0, 0, 0) if params.look.plain else _SIDE_PAPER, size)
        with _world_state():
            if params.debug.wireframe:
                GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
                GL.glPolygonOffset(1, 2)
            self._draw_world(frame, tally)
            GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        if has_sky:
            self._draw_sky(frame, tally)
        if params.debug.wireframe:
            with _world_state():
                GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_LINE)
                self._simple(frame, frame.camera.view_projection, frame.actors, frame.visibility, tally, _WIRES)
                GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_FILL)
        GL.glFlush()  # the software renderer's threads paint while Python lays out the diagram

    def finish(self, frame: Frame, picture: Surface) -> None:
        """Call before drawing over the scene. It waits for the painting, so call it late."""
        if is_smoothed(frame.level.params) and self._smoothed:
            self._smoothed.copy_to(picture)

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
            GL.glDisable(GL.GL_CULL_FACE)
            self._simple(frame, matrix, layers, frame.lattice.seen_by(matrix) if frame.lattice else None, Tally())
        found: Floats = self._picked.read(np.float32)[0, 0].astype(np.float64)
        return found if found[3] >= 0 else None

    def free(self) -> None:
        for each in (self._no_vertices, self._smoothed, self._picked, self._shadow_map, self._shadow_target):
            if each:
                each.free()

    def _draw_world(self, frame: Frame, tally: Tally) -> None:
        params, matrix = frame.level.params, frame.camera.view_projection
        if params.look.plain:
            self._simple(frame, matrix, frame.actors, frame.visibility, tally)
            return
        # The sea is the largest thing in the picture, so shadows on it are part of the costlier look.
        shadowed = frame.sea if is_smoothed(params) else []
        light = _light_uniforms(frame)
        self._shadow_map.bind()
        self._shaders["world"].use(_bend_uniforms(frame, matrix) | light)
        for staged in frame.actors + shadowed:
            staged.draw(frame.visibility, tally)
        rest = frame.backdrop + ([] if shadowed else frame.sea)
        self._simple(frame, matrix, rest, frame.visibility, tally, light | {"u_lit": 1})

    def _simple(
        self,
        frame: Frame,
        matrix: Floats,
        layers: list[Staged],
        visibility: Visibility | None,
        tally: Tally,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self._shaders["simple"].use(_bend_uniforms(frame, matrix) | _EXACT_COLORS | (extra or {}))
        for staged in layers:
            staged.draw(visibility, tally)

    def _draw_sky(self, frame: Frame, tally: Tally) -> None:
        camera, look = frame.camera, frame.level.params.look
        rays = np.column_stack([camera.right * camera.spread[0], camera.up * camera.spread[1], camera.forward])
        sky = {
            "u_rays": rays,
            "u_sky": rgb(look.sky),
            "u_water": rgb(look.water if look.sea else look.horizon),
            "u_eye_height": max(camera.eye[1] - frame.sea_height, 0.1),
        }
        self._shaders["sky"].use(sky | _haze_uniforms(frame))
        self._no_vertices.bind()
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
        GL.glDisable(GL.GL_DEPTH_TEST)
        tally.triangles += 1
        tally.draw_calls += 1


@contextmanager
def _world_state() -> Iterator[None]:
    switches = [GL.GL_DEPTH_TEST, GL.GL_CULL_FACE, *(GL.GL_CLIP_DISTANCE0 + plane for plane in range(3))]
    for switch in switches:
        GL.glEnable(switch)
    GL.glDepthFunc(GL.GL_LEQUAL)
    GL.glFrontFace(GL.GL_CW)
    yield
    for switch in switches:
        GL.glDisable(switch)


def _bend_uniforms(frame: Frame, matrix: Floats) -> dict[str, Any]:
    bending = frame.bending
    window = *frame.window, float(not bending.ends_meet)
    return bending.uniforms | {"amount": bending.amount, "u_view_projection": matrix, "u_window": window}


def _haze_uniforms(frame: Frame) -> dict[str, Any]:
    camera, look = frame.camera, frame.level.params.look
    start = float(np.linalg.norm(camera.subject.origin - camera.eye)) + 3 * camera.subject.scale
    return {
        "u_horizon": rgb(look.horizon),
        "u_haze": (start, 0 if camera.parallel else 0.04 * look.haze / camera.subject.scale),
    }


def _light_uniforms(frame: Frame) -> dict[str, Any]:
    layout, look = frame.level.layout, frame.level.params.look
    to_sun, subject = _to_sun(frame), frame.camera.subject
    check = layout.width / (2 * round(layout.width / 2)) if layout.period else 1.0  # m; a whole number to a lap
    return _haze_uniforms(frame) | {
        "u_eye": frame.camera.eye,
        "u_shadow_matrix": _shadow_matrix(frame),
        "u_shadow_lift": 0.09 * subject.scale,
        "u_shadow_texel": 1 / _SHADOW_SIZE,
        "u_to_sun": to_sun,
        "u_flat_to_sun": (to_sun @ subject.right, to_sun @ subject.up, to_sun @ subject.forward),
        "u_up": subject.up,
        "u_sunlight": rgb(look.sun) * 0.39,
        "u_skylight": 0.6 + rgb(look.sky) * 0.22,
        "u_bounce_light": 0.6 + rgb(look.water) * 0.1,
        "u_checks": (frame.anchor % (2 * check), 1 / check),
    }


def _to_sun(frame: Frame) -> Floats:
    """The sun keeps its place over the viewer's shoulder, or half of a ring would be played against the light."""
    look = frame.level.params.look
    return direction(frame.camera.subject, math.radians(180 - look.sun_angle), math.radians(look.sun_height))


def _shadow_matrix(frame: Frame) -> Floats:
    subject, away = frame.camera.subject, -_to_sun(frame)
    right = unit(cross(subject.up, away), subject.right)
    middle = subject.origin - subject.forward * 0.35 * _SHADOW_REACH * subject.scale  # a ring curves towards the viewer
    rows = np.array([right / _SHADOW_REACH, cross(away, right) / _SHADOW_REACH, away / _SHADOW_DEPTH]) / subject.scale
    return np.vstack([np.column_stack([rows, -rows @ middle]), (0, 0, 0, 1)])
