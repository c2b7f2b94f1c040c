"""Puts a shader's text together from its files, and takes a compiler's errors back to them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from sandbox.level.bends import Bend
from sandbox.level.files.errors import LevelError, Problem
from sandbox.level.files.paths import SHADERS, display_path
from sandbox.level.files.text_file import TextFile, read_text

_INCLUDE = re.compile(r'\s*#include\s+"([^"]+)"')
# Mesa writes 0:12(5): error, NVIDIA 0(12) : error, and AMD, Intel and Apple ERROR: 0:12:
_ERROR = re.compile(
    r"\d+:(\d+)\((\d+)\): (?:preprocessor )?error: (.*)|\d+\((\d+)\) ?: error \w*: (.*)|ERROR: \d+:(\d+): (.*)"
)
_MAX_ERRORS = 4  # the rest usually follow from these

# What a bend's file gets when it does not define these itself.
_DEFAULT_FUNCTIONS = {
    "shown": "bool shown(vec3 p) { return true; }",
    "viewer": "vec3 viewer() { return vec3(0.0, 0.0, -10.0); }",
    "scrolls": "bool scrolls() { return false; }",
    "turn_angle": "float turn_angle(vec3 p) { return 0.0; }",
}


@dataclass
class ShaderSource:
    lines: list[str] = field(default_factory=list)
    origins: list[tuple[Path, int]] = field(default_factory=list)  # the file and line of each

    @property
    def text(self) -> str:
        # Some compilers refuse anything but ASCII, even in comments.
        return "\n".join(self.lines).encode("ascii", "replace").decode() + "\n"

    def parse_errors(self, log: str) -> list[Problem]:
        found = []
        for match in list(_ERROR.finditer(log))[:_MAX_ERRORS]:
            number = int(match[1] or match[4] or match[6])
            path, line = self.origins[max(0, min(number, len(self.origins)) - 1)]
            message = (match[3] or match[5] or match[7]).strip()
            found.append(Problem(display_path(path), message, line, max(1, int(match[2] or 1))))
        return found or [Problem(display_path(self.origins[0][0]), " ".join(log.split()), 1)]


def preprocess(path: Path, bend: Bend | None, switches: tuple[str, ...] = ()) -> ShaderSource:
    """`#include "name"` takes a file beside this one, and `#include "bend"` the current bend."""
    body = ShaderSource()
    _add_file(body, read_text(path), bend, ())
    # Only the switches that it reads, so that a program which another does not change is not compiled again.
    text = body.text
    head = ["#version 330 core", *(f"#define BB_{name}" for name in switches if f"BB_{name}" in text)]
    return ShaderSource(head + body.lines, [(path, 1)] * len(head) + body.origins)


def _add_line(source: ShaderSource, line: str, path: Path, number: int) -> None:
    source.lines.append(line)
    source.origins.append((path, number))


def _add_file(source: ShaderSource, file: TextFile, bend: Bend | None, within: tuple[Path, ...]) -> None:
    within = (*within, file.path)
    lines = file.text.replace("\r\n", "\n").rstrip().split("\n")
    for number, line in enumerate(lines, 1):
        include = _INCLUDE.match(line)
        if not include:
            _add_line(source, line, file.path, number)
        elif include[1] == "bend" and bend and bend.file.path not in within:
            _add_bend(source, bend, within)
        elif (path := _resolve_include(file.path.parent, include[1])) in within or not path.is_file():
            cause = "includes itself" if path in within else "is not a file beside this one"
            raise LevelError(Problem(display_path(file.path), f'"{include[1]}" {cause}', number))
        else:
            _add_file(source, read_text(path), bend, within)


def _resolve_include(folder: Path, name: str) -> Path:
    """A bundled bend still works when it is copied beside a level without the files that it includes."""
    bundled = SHADERS / "bends" / name
    return bundled if not (folder / name).is_file() and bundled.is_file() else folder / name


def _add_bend(source: ShaderSource, bend: Bend, within: tuple[Path, ...]) -> None:
    _add_file(source, bend.file, bend, within)
    end = source.origins[-1]
    # An unclosed brace trips on the next line, which must therefore still count as the bend's.
    _add_line(source, "void bb_end_of_bend() {}", *end)
    code = re.sub(r"//[^\n]*|/\*[\s\S]*?\*/", "", "\n".join(source.lines))  # with what it includes
    if bend.curvature_sign:
        _add_line(source, "#define BB_CURVED", *end)
    if re.search(r"\bvec3\s+bend_rigid\s*\(", code):
        _add_line(source, "#define BB_OWN_RIGID", *end)
    for name, stand_in in _DEFAULT_FUNCTIONS.items():
        if not re.search(rf"\b(?:vec3|bool|float)\s+{name}\s*\(", code):
            _add_line(source, stand_in, *end)
