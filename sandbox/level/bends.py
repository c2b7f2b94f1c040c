"""Parses what a bend's GLSL file declares: annotated uniforms, optional functions and `// @` directives."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from sandbox.level.files.errors import LevelError, Problem, format_value, raise_if_any, suggest
from sandbox.level.files.paths import SHADERS
from sandbox.level.files.text_file import TextFile, read_text
from sandbox.level.params.builtin import PARAM_GROUPS
from sandbox.level.params.parameter import Parameter

# The engine sets these, so they need no annotation. It declares some for every bend; a bend may declare the rest.
ENGINE_UNIFORMS = (
    "amount",
    "width",
    "level_loops",
    "level_open",
    "level_floor",
    "level_terrain",
    "motion",
    "from_inside",
)

_KIND_BY_GLSL_TYPE: dict[str, Literal["number", "integer", "boolean"]] = {
    "float": "number",
    "int": "integer",
    "bool": "boolean",
}
_UNIFORM = re.compile(r"^[ \t]*uniform\s+(\w+)\s+([^;\n]*?)\s*;[ \t]*(?://[ \t]*([^\r\n]*))?", re.MULTILINE)
_ANNOTATION = re.compile(r"([^\s\[]+)\s*(?:\[([^\]]*)\])?\s*(?:\[([-+\d][^\]]*)\])?\s*(.*)")
_DIRECTIVE = re.compile(r"^[ \t]*//[ \t]*@(\w+)[ \t]*([^\r\n]*)", re.MULTILINE)
_FUNCTION = re.compile(r"\b(?:vec3|bool|float)\s+(\w+)\s*\(")
_IDENTITY = re.compile(r"(?:vec3\s+)?bend\s*\(\s*vec3\s+(\w+)\s*\)\s*\{\s*return\s+\1\s*;")
_KNOWN_DIRECTIVES = (
    *("anchor fixed", "anchor follow"),
    *("curvature positive", "curvature negative"),
    *("surroundings bent", "surroundings flat"),
    *("diagram above", "diagram side", "diagram front", "diagram corner"),
)
_UNITS = {"metres": "m", "degrees": "°", "seconds": "s"}


@dataclass(frozen=True)
class Bend:
    """A bend's GLSL source, and the parameters, functions and directives parsed from it."""

    name: str
    file: TextFile
    uniforms: Mapping[str, Parameter]
    functions: frozenset[str]
    directives: Mapping[str, str]  # from its `// @name value` lines
    bend_offset: int  # the character offset of the function `bend`

    @property
    def is_fallback(self) -> bool:
        """Whether this is the flat bend that replaces one whose file has never loaded."""
        return self is NO_BEND

    @property
    def is_identity(self) -> bool:
        """Whether `bend` just returns its argument."""
        return bool(_IDENTITY.match(self.file.text, self.bend_offset))

    @property
    def fixed_anchor(self) -> bool:
        return self.directives.get("anchor") == "fixed"

    @property
    def flat_surroundings(self) -> bool:
        return self.directives.get("surroundings") == "flat"

    @property
    def curvature_sign(self) -> int:
        """1 for a spherical space, -1 for a hyperbolic one, and 0 for any other bend."""
        return {"positive": 1, "negative": -1}.get(self.directives.get("curvature", ""), 0)

    def problem(self, message: str) -> Problem:
        return self.file.problem_at(self.bend_offset, message)


def find_bend_files(folder: Path) -> dict[str, Path]:
    """Map each bend that a level in `folder` can use to its file. The level's own bends override bundled ones."""
    found = [*sorted((SHADERS / "bends").glob("*.glsl")), *sorted((folder / "bends").glob("*.glsl"))]
    return {path.stem.lower(): path for path in found if not path.name.startswith(".")}


def read_bends(
    paths: Mapping[str, Path], previous: Mapping[str, Bend]
) -> tuple[dict[str, Bend], dict[str, tuple[Problem, ...]]]:
    """Return every bend by name, and the problems of the broken ones. A broken bend keeps its `previous` version."""
    bends, broken = {}, {}
    for name, path in paths.items():
        # A bend that has never loaded falls back to flat, so that choosing it is not a second error.
        bends[name] = previous.get(name, NO_BEND)
        try:
            if (file := read_text(path)) != bends[name].file:
                bends[name] = read_bend(file)
        except LevelError as error:
            broken[name] = error.problems
    return bends, broken


def read_bend(file: TextFile) -> Bend:
    name = file.path.stem.lower()
    problems: list[Problem] = []
    if name in PARAM_GROUPS or "." in name:
        message = f"a bend's name cannot be {format_value(name)}, which would clash with parameters; rename the file"
        problems.append(file.problem_at(0, message))
    text = re.sub(r"//[^\n]*|/\*[\s\S]*?\*/", _blank_block_comment, file.text)
    code = re.sub(r"//[^\n]*", lambda comment: " " * len(comment[0]), text)
    functions = {match[1]: match.start() for match in _FUNCTION.finditer(code)}
    if "bend" not in functions:
        problems.append(file.problem_at(0, "a bend should define vec3 bend(vec3 p)"))
    uniforms = {}
    for match in _UNIFORM.finditer(text):
        try:
            if match[2] not in ENGINE_UNIFORMS:
                uniforms[match[2]] = _read_uniform(match[1], match[2], match[3] or "")
        except ValueError as error:
            problems.append(file.problem_at(match.start(3 if match[3] else 2), str(error)))
    directives = {}
    for match in _DIRECTIVE.finditer(text):
        directives[match[1]] = match[2].strip()
        if (line := f"{match[1]} {match[2].strip()}") not in _KNOWN_DIRECTIVES:
            message = f"there is no declaration @{line}{suggest(line, _KNOWN_DIRECTIVES)}"
            problems.append(file.problem_at(match.start(1), message))
    raise_if_any(problems)
    return Bend(name, file, uniforms, frozenset(functions), directives, functions["bend"])


def _blank_block_comment(match: re.Match[str]) -> str:
    return match[0] if match[0].startswith("//") else re.sub(r"[^\n]", " ", match[0])


def _read_uniform(glsl_type: str, name: str, annotation: str) -> Parameter:
    if glsl_type not in _KIND_BY_GLSL_TYPE or not name.isidentifier():
        raise ValueError(f"a bend's uniform should be one float, int or bool, not {glsl_type} {name}")
    match = _ANNOTATION.match(annotation)
    example = "// true what it does" if glsl_type == "bool" else "// 1 [0, 5] what it does"
    advice = f"{name} should be followed by its default, range and help, such as {example}"
    if not match or (glsl_type != "bool" and match[2] is None):
        raise ValueError(advice)
    slider = limits = (0.0, 1.0)
    if glsl_type != "bool":
        slider, limits = _read_range(name, match[2]), _read_range(name, match[3] or match[2])
    text = match[4].strip()
    sentence = text[:1].upper() + text[1:] + "." * text[-1:].isalnum()
    zero_is_auto = "0 means" in sentence  # how an annotation declares it; see docs/bends.md
    parameter = Parameter(
        _KIND_BY_GLSL_TYPE[glsl_type], 0, sentence, _parse_unit(text), limits, slider, zero_is_auto=zero_is_auto
    )
    try:
        return replace(parameter, default=parameter.parse(match[1]))
    except ValueError as error:
        raise ValueError(f"{name}'s default {error}") from None


def _parse_unit(help_text: str) -> str:
    """Return the unit that the help begins with, as in "metres from ..." or "degrees per metre ...", or ""."""
    first, *rest = re.findall(r"\w+", help_text.lower()) or [""]
    if first not in _UNITS or "per" not in rest:
        return _UNITS.get(first, "")
    denominator = _UNITS.get(f"{rest[1]}s") if rest[:1] == ["per"] and rest[1:] else None
    return f"{_UNITS[first]}/{denominator}" if denominator else ""


def _read_range(name: str, text: str) -> tuple[float, float]:
    with suppress(ValueError):
        low, high = map(float, text.split(","))
        if -1e9 <= low < high <= 1e9:
            return low, high
    raise ValueError(f"{name}'s range should be two numbers from low to high, such as [0, 5], not [{text}]")


NO_BEND = read_bend(TextFile(Path("none.glsl"), "vec3 bend(vec3 p) { return p; }"))
