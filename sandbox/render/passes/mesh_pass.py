"""Draws staged meshes in one pass, each with the shader and the picture that its style needs."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from OpenGL import GL

from sandbox.render.bend.bend_state import UNBOUNDED, BendState, DrawRange
from sandbox.render.draw_list import Culler, Drawable, RenderStats
from sandbox.render.geometry.materials import Material
from sandbox.render.gl.resources import ShaderProgram, is_software_renderer
from sandbox.render.gl.shader_cache import Defines, ShaderCache
from sandbox.render.passes.texture_cache import IMAGE_TEXTURE_UNIT, TextureCache
from sandbox.util.types import FloatArray

_FLUSH_INTERVAL = 4000  # triangles
_DEFAULT_UNIFORMS: dict[str, Any] = {
    "u_image": IMAGE_TEXTURE_UNIT,
    "u_uv_shift": (0, 0),
    "u_uv_scale": 1,
    "u_pivot": (0, 0, 0, 0),
    "u_anchor": (0, 0, 0),
}


def transform_uniforms(bending: BendState, window: DrawRange, matrix: FloatArray) -> dict[str, Any]:
    """The uniforms that transform.glsl needs."""
    left, right = (-UNBOUNDED, UNBOUNDED) if bending.ends_meet else window.along(0)
    cuts = left, window.near, right, window.far
    hand, curvature = -1 if bending.mirrored else 1, bending.space.curvature if bending.space else 0
    return (
        bending.uniforms
        | {"amount": bending.amount, "u_view_projection": matrix, "u_window": cuts, "u_hand": hand}
        | {"u_space": (curvature, bending.uniforms["from_inside"])}
    )


def pattern_defines(material: str) -> Defines:
    return "MAPPED", material.upper()


class MeshPass:
    """Only one with `textures` draws patterns. `heat` colours everything by its stretch instead."""

    def __init__(
        self,
        shaders: ShaderCache,
        name: str,
        uniforms: dict[str, Any],
        tally: RenderStats,
        textures: TextureCache | None = None,
        *,
        heat_map: bool = False,
    ) -> None:
        self._shaders, self._shader_name, self.uniforms, self._stats = (
            shaders,
            name,
            _DEFAULT_UNIFORMS | uniforms,
            tally,
        )
        self._textures, self._heat_map = textures, heat_map
        self._overridden: dict[ShaderProgram, Iterable[str]] = {}  # the uniforms that are not as the pass has them

    def draw(self, layers: Iterable[Drawable], sight: Culler, *, casters_only: bool = False) -> None:
        for staged in layers:
            style, usable = None, False
            for mesh, instances in staged.batches(sight):
                if mesh.material != style:
                    style = mesh.material
                    usable = (style.casts_shadow or not casters_only) and self.bind_material(style, staged.uniforms)
                if usable:
                    mesh.draw(instances, staged.tessellation)
                    self._record_draw(mesh.triangle_count * len(instances))

    def bind_material(self, style: Material, uniforms: dict[str, Any]) -> bool:
        """Returns False if no shader for it compiles."""
        placing = ("BILLBOARD",) if style.billboard else () if style.foot_y is None else ("RIGID",)
        variant = partial(self._shaders.variant, self._shader_name)
        tint = ("REACH",) if "u_reach" in self.uniforms and not style.billboard else ()
        program = variant(self._surface_defines(style) + placing + tint) or variant(placing)
        if program is None:
            return False
        usual = {
            name: self.uniforms[name] for name in self._overridden.get(program, self.uniforms) if name in self.uniforms
        }
        program.use(usual | {"u_foot": style.foot_y or 0, "u_period": style.uv_period} | uniforms)
        self._overridden[program] = uniforms
        GL.glFrontFace(GL.GL_CW if self.uniforms["u_hand"] > 0 else GL.GL_CCW)
        if self._textures and style.bitmap:
            program.use(self._textures.bind(style.bitmap, style.atlas))
        return True

    def _record_draw(self, triangles: int) -> None:
        """A software renderer paints nothing until it is flushed, so its threads would idle meanwhile."""
        before = self._stats.triangles
        self._stats.add_draw_call(triangles)
        if before // _FLUSH_INTERVAL != self._stats.triangles // _FLUSH_INTERVAL and is_software_renderer():
            GL.glFlush()

    def _surface_defines(self, style: Material) -> Defines:
        if self._heat_map:
            return ("HEAT",)
        still_water = style.name == "water" and self._textures and not self.uniforms["u_waves"][1]
        if not self._textures or not style.patterned or still_water:
            return ()
        if style.name or not style.bitmap:
            return pattern_defines(style.name)
        return pattern_defines("atlas" if style.atlas else "image") + (() if style.bitmap.opaque else ("HOLES",))
