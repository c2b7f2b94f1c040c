"""Draws staged meshes in one pass, each with the shader and the picture that its style needs."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from OpenGL import GL

from sandbox.render.bending import ENDLESS, Bending, Window
from sandbox.render.gpu import Program, is_software
from sandbox.render.shaders import Shaders, Switches
from sandbox.render.staging import Layer, Sight, Tally
from sandbox.render.styles import Style
from sandbox.render.textures import PICTURE_UNIT, Textures
from sandbox.state import Floats

_HAND_OVER = 4000  # triangles
_USUAL: dict[str, Any] = {
    "u_image": PICTURE_UNIT,
    "u_uv_shift": (0, 0),
    "u_uv_scale": 1,
    "u_pivot": (0, 0, 0, 0),
    "u_anchor": (0, 0, 0),
}


def bend_state(bending: Bending, window: Window, matrix: Floats) -> dict[str, Any]:
    """The uniforms that place.glsl needs."""
    left, right = (-ENDLESS, ENDLESS) if bending.ends_meet else window.along(0)
    cuts = left, window.near, right, window.far
    hand, curvature = -1 if bending.mirrored else 1, bending.space.curvature if bending.space else 0
    return (
        bending.uniforms
        | {"amount": bending.amount, "u_view_projection": matrix, "u_window": cuts, "u_hand": hand}
        | {"u_space": (curvature, bending.uniforms["from_inside"])}
    )


def material_switches(material: str) -> Switches:
    return "MAPPED", material.upper()


class Brush:
    """Only one with `textures` draws patterns. `heat` colours everything by its stretch instead."""

    def __init__(
        self,
        shaders: Shaders,
        name: str,
        uniforms: dict[str, Any],
        tally: Tally,
        textures: Textures | None = None,
        *,
        heat: bool = False,
    ) -> None:
        self._shaders, self._name, self.uniforms, self._tally = shaders, name, _USUAL | uniforms, tally
        self._textures, self._heat = textures, heat
        self._unusual: dict[Program, Iterable[str]] = {}  # the uniforms that are not as the pass has them

    def draw(self, layers: Iterable[Layer], sight: Sight, *, casters_only: bool = False) -> None:
        for staged in layers:
            style, usable = None, False
            for mesh, instances in staged.batches(sight):
                if mesh.style != style:
                    style = mesh.style
                    usable = (style.casts or not casters_only) and self.use(style, staged.uniforms)
                if usable:
                    mesh.draw(instances, staged.fineness)
                    self._note_drawn(mesh.triangles * len(instances))

    def use(self, style: Style, uniforms: dict[str, Any]) -> bool:
        """Returns False if no shader for it compiles."""
        placing = ("BILLBOARD",) if style.billboard else () if style.foot is None else ("RIGID",)
        variant = partial(self._shaders.variant, self._name)
        tint = ("REACH",) if "u_reach" in self.uniforms and not style.billboard else ()
        program = variant(self._pattern(style) + placing + tint) or variant(placing)
        if program is None:
            return False
        usual = {
            name: self.uniforms[name] for name in self._unusual.get(program, self.uniforms) if name in self.uniforms
        }
        program.use(usual | {"u_foot": style.foot or 0, "u_period": style.period} | uniforms)
        self._unusual[program] = uniforms
        GL.glFrontFace(GL.GL_CW if self.uniforms["u_hand"] > 0 else GL.GL_CCW)
        if self._textures and style.picture:
            program.use(self._textures.bind(style.picture, style.atlas))
        return True

    def _note_drawn(self, triangles: int) -> None:
        """A software renderer paints nothing until it is flushed, so its threads would idle meanwhile."""
        before = self._tally.triangles
        self._tally.add_call(triangles)
        if before // _HAND_OVER != self._tally.triangles // _HAND_OVER and is_software():
            GL.glFlush()

    def _pattern(self, style: Style) -> Switches:
        if self._heat:
            return ("HEAT",)
        still_water = style.material == "water" and self._textures and not self.uniforms["u_waves"][1]
        if not self._textures or not style.patterned or still_water:
            return ()
        if style.material or not style.picture:
            return material_switches(style.material)
        return material_switches("atlas" if style.atlas else "image") + (() if style.picture.opaque else ("HOLES",))
