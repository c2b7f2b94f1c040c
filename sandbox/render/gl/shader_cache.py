"""Compiles and caches shader programs and their variants."""

from __future__ import annotations

from pathlib import Path

from sandbox.level.bends import NO_BEND, Bend
from sandbox.level.files.errors import LevelError, Problem
from sandbox.render.gl.preprocessor import preprocess
from sandbox.render.gl.resources import ShaderProgram

# By name: the vertex shader, the fragment shader, and the varyings that transform feedback captures.
_PROGRAMS = {
    "probe": ("probe.vert", None, ("v_bent", "v_viewer", "v_angle")),
    "vertex_color": ("vertex_color.vert", "vertex_color.frag", ()),
    "world": ("world.vert", "world.frag", ()),
    "sky": ("sky.vert", "sky.frag", ()),
    "canvas": ("canvas.vert", "canvas.frag", ()),
    "path": ("path.vert", "path.frag", ()),
    "bake": ("bake.vert", None, ("v_bent", "v_normal", "v_flat_point", "v_color")),
    "dof_coc": ("fullscreen.vert", "dof_coc.frag", ()),
    "dof_blur": ("fullscreen.vert", "dof_blur.frag", ()),
    "vignette": ("fullscreen.vert", "vignette.frag", ()),
    "composite": ("fullscreen.vert", "composite.frag", ()),
    "vr_overlay": ("vr_overlay.vert", "vr_overlay.frag", ()),
    "swatch": ("fullscreen.vert", "swatch.frag", ()),
}
_CORE_PROGRAMS = ("probe", "vertex_color", "world", "sky", "canvas")  # the rest compile on first use
_MAX_CACHED_PROGRAMS = 64  # so that returning to an earlier bend or setting needs no recompiling

Defines = tuple[str, ...]  # each is #defined with the prefix BB_
_Variant = tuple[str, Defines]


class ShaderCache:
    """The programs for the current bend. If they fail to compile, the last good ones stay in use."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.bend = NO_BEND  # the one compiled in: the last good one, if the requested one has errors
        self.problems: list[Problem] = []
        self._current: dict[_Variant, ShaderProgram | None] = {}
        self._previous: dict[_Variant, ShaderProgram | None] = {}  # the same bend's, from before the last reload
        self._compiled: dict[tuple[str, str], ShaderProgram] = {}  # by vertex and fragment source
        self._latest_sources: dict[tuple[str, str, Defines], tuple[str, str]] = {}  # by program, bend and defines
        self._requested: tuple[Bend, Defines] | None = None
        self._defines: Defines = ()

    def __getitem__(self, name: str) -> ShaderProgram:
        program = self._current[name, ()]
        assert program is not None
        return program

    @property
    def ready(self) -> bool:
        return bool(self._current)

    def variant(self, name: str, defines: Defines = ()) -> ShaderProgram | None:
        """Return a program with `defines` added to the frame's own, or None if it has never compiled."""
        key = name, defines
        if key not in self._current:
            try:
                self._current[key] = self._get_or_compile(name, self.bend, self._defines + defines)
            except LevelError as error:
                self._current[key] = self._previous.get(key)
                self.problems = self.problems or list(error.problems)
        return self._current[key]

    def invalidate(self) -> None:
        """Make the next `select` read the shader files again."""
        self._requested = None

    def select(self, bend: Bend, defines: Defines) -> None:
        """Switch to the programs for a bend and frame-wide defines. Compile errors go to `problems`."""
        if self._requested == (bend, defines):
            return
        self._requested, self.problems = (bend, defines), []
        for candidate in (bend, self.bend):
            try:
                programs = {name: self._get_or_compile(name, candidate, defines) for name in _CORE_PROGRAMS}
            except LevelError as error:
                self.problems = self.problems or list(error.problems)
                continue
            self._previous = self._current if candidate == self.bend else {}
            self._current = {(name, ()): program for name, program in programs.items()}
            self.bend, self._defines = candidate, defines
            break
        outdated = self._compiled.keys() - self._latest_sources.values()  # since an edit; each holds 1 or 2 MB
        for key in outdated.union(list(self._compiled)[:-_MAX_CACHED_PROGRAMS]):
            if self._compiled[key] not in (*self._current.values(), *self._previous.values()):
                self._compiled.pop(key).free()

    def free(self) -> None:
        for program in self._compiled.values():
            program.free()

    def _get_or_compile(self, name: str, bend: Bend, defines: Defines) -> ShaderProgram:
        vertex_file, fragment_file, varyings = _PROGRAMS[name]
        vertex = preprocess(self.folder / vertex_file, bend, defines)
        fragment = preprocess(self.folder / fragment_file, None, defines) if fragment_file else None
        key = vertex.text, fragment.text if fragment else ""
        # Reinserting it keeps the dict in least-recently-used order.
        cached = key in self._compiled
        self._compiled[key] = self._compiled.pop(key) if cached else ShaderProgram(vertex, fragment, varyings)
        self._latest_sources[name, bend.name, defines] = key
        return self._compiled[key]
