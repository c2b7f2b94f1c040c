"""The compiled shaders. A set that fails to compile leaves the last good one in use."""

from __future__ import annotations

from pathlib import Path

from sandbox.level.bends import Bend
from sandbox.level.loading import NO_BEND
from sandbox.level.problems import LevelError, Problem
from sandbox.render.gpu import Program
from sandbox.render.sources import Source, assemble

# By name: the vertex file, the fragment file, and the outputs that are read back.
_RECIPES = {
    "probe": ("probe.vert", None, ("v_bent", "v_viewer", "v_angle")),
    "simple": ("simple.vert", "simple.frag", ()),
    "world": ("world.vert", "world.frag", ()),
    "sky": ("sky.vert", "sky.frag", ()),
    "canvas": ("canvas.vert", "canvas.frag", ()),
}
_KEPT = 24  # programs, so that going back to an earlier bend or setting needs no compiling

_Key = tuple[str, str]


class Shaders:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.bend = NO_BEND  # the one in the programs, which is not the wanted one while that is broken
        self.problems: list[Problem] = []
        self._current: dict[str, Program] = {}
        self._compiled: dict[_Key, Program] = {}
        self._wanted: tuple[Bend, tuple[str, ...]] | None = None

    def __getitem__(self, name: str) -> Program:
        return self._current[name]

    @property
    def ready(self) -> bool:
        return bool(self._current)

    def reread(self) -> None:
        """Look at the files again at the next `select`."""
        self._wanted = None

    def select(self, bend: Bend, defines: tuple[str, ...]) -> None:
        if self._wanted == (bend, defines):
            return
        self._wanted, self.problems = (bend, defines), []
        for candidate in (bend, self.bend):
            try:
                self._current = {name: self._program(name, candidate, defines) for name in _RECIPES}
                self.bend = candidate
                break
            except LevelError as error:
                self.problems = self.problems or list(error.problems)
        for key in list(self._compiled)[:-_KEPT]:
            if self._compiled[key] not in self._current.values():
                self._compiled.pop(key).free()

    def free(self) -> None:
        for program in self._compiled.values():
            program.free()

    def _program(self, name: str, bend: Bend, defines: tuple[str, ...]) -> Program:
        vertex_file, fragment_file, captured = _RECIPES[name]
        vertex = assemble(self.folder / vertex_file, bend)
        fragment = self._fragment(fragment_file, defines) if fragment_file else None
        key = vertex.text, fragment.text if fragment else ""
        # Taking it out and putting it back keeps the most recently used last.
        known = key in self._compiled
        self._compiled[key] = self._compiled.pop(key) if known else Program(vertex, fragment, captured)
        return self._compiled[key]

    def _fragment(self, file: str, defines: tuple[str, ...]) -> Source:
        text = assemble(self.folder / file, None).text
        return assemble(self.folder / file, None, tuple(name for name in defines if name in text))
