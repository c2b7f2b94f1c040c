"""The compiled shaders. A set that fails to compile leaves the last good one in use."""

from __future__ import annotations

from pathlib import Path

from sandbox.level.bends import NO_BEND, Bend
from sandbox.level.files.errors import LevelError, Problem
from sandbox.render.gl.preprocessor import preprocess
from sandbox.render.gl.resources import ShaderProgram

# By name: the vertex file, the fragment file, and the outputs that are read back.
_PROGRAMS = {
    "probe": ("probe.vert", None, ("v_bent", "v_viewer", "v_angle")),
    "simple": ("vertex_color.vert", "vertex_color.frag", ()),
    "world": ("world.vert", "world.frag", ()),
    "sky": ("fullscreen.vert", "sky.frag", ()),
    "canvas": ("canvas.vert", "canvas.frag", ()),
    "bake": ("bake.vert", None, ("v_bent", "v_normal", "v_flat_point", "v_color")),
    "defocus": ("fullscreen.vert", "dof_coc.frag", ()),
    "blur": ("fullscreen.vert", "dof_blur.frag", ()),
    "vignette": ("fullscreen.vert", "vignette.frag", ()),
    "compose": ("fullscreen.vert", "composite.frag", ()),
    "gear": ("vr_overlay.vert", "vr_overlay.frag", ()),
    "swatch": ("fullscreen.vert", "swatch.frag", ()),
}
_CORE_PROGRAMS = ("probe", "simple", "world", "sky", "canvas")  # the rest are compiled when first wanted
_MAX_CACHED_PROGRAMS = 64  # programs, so that going back to an earlier bend or setting needs no compiling

Defines = tuple[str, ...]  # each is #defined, with BB_ before it
_Variant = tuple[str, Defines]


class ShaderCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.bend = NO_BEND  # the one in the programs, which is not the wanted one while that is broken
        self.problems: list[Problem] = []
        self._current: dict[_Variant, ShaderProgram | None] = {}
        self._previous: dict[_Variant, ShaderProgram | None] = {}  # for the same bend, before the files were read again
        self._compiled: dict[tuple[str, str], ShaderProgram] = {}
        self._latest_sources: dict[
            tuple[str, str, Defines], tuple[str, str]
        ] = {}  # the text for each use, as it now is
        self._requested: tuple[Bend, Defines] | None = None
        self._defines: Defines = ()

    def __getitem__(self, name: str) -> ShaderProgram:
        program = self._current[name, ()]
        assert program is not None
        return program

    @property
    def ready(self) -> bool:
        return bool(self._current)

    def variant(self, name: str, switches: Defines = ()) -> ShaderProgram | None:
        """A program with more switches than the whole picture has; None if it has never compiled."""
        key = name, switches
        if key not in self._current:
            try:
                self._current[key] = self._get_or_compile(name, self.bend, self._defines + switches)
            except LevelError as error:
                self._current[key] = self._previous.get(key)
                self.problems = self.problems or list(error.problems)
        return self._current[key]

    def invalidate(self) -> None:
        """Look at the files again at the next `select`."""
        self._requested = None

    def select(self, bend: Bend, switches: Defines) -> None:
        if self._requested == (bend, switches):
            return
        self._requested, self.problems = (bend, switches), []
        for candidate in (bend, self.bend):
            try:
                programs = {name: self._get_or_compile(name, candidate, switches) for name in _CORE_PROGRAMS}
            except LevelError as error:
                self.problems = self.problems or list(error.problems)
                continue
            self._previous = self._current if candidate == self.bend else {}
            self._current = {(name, ()): program for name, program in programs.items()}
            self.bend, self._defines = candidate, switches
            break
        outdated = self._compiled.keys() - self._latest_sources.values()  # by an edit; each holds a megabyte or two
        for key in outdated.union(list(self._compiled)[:-_MAX_CACHED_PROGRAMS]):
            if self._compiled[key] not in (*self._current.values(), *self._previous.values()):
                self._compiled.pop(key).free()

    def free(self) -> None:
        for program in self._compiled.values():
            program.free()

    def _get_or_compile(self, name: str, bend: Bend, switches: Defines) -> ShaderProgram:
        vertex_file, fragment_file, captured = _PROGRAMS[name]
        vertex = preprocess(self.folder / vertex_file, bend, switches)
        fragment = preprocess(self.folder / fragment_file, None, switches) if fragment_file else None
        key = vertex.text, fragment.text if fragment else ""
        # Taking it out and putting it back keeps the most recently used last.
        known = key in self._compiled
        self._compiled[key] = self._compiled.pop(key) if known else ShaderProgram(vertex, fragment, captured)
        self._latest_sources[name, bend.name, switches] = key
        return self._compiled[key]
