"""From another editor's file to the text of a level, with an account of what was guessed."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sandbox.level.document import Document, Place, flattened, plain_word
from sandbox.level.importing.building import Builder
from sandbox.level.importing.files import MapFiles
from sandbox.level.importing.gltf import GltfBuilder
from sandbox.level.importing.guessing import Guesser, Roles
from sandbox.level.importing.ldtk import LdtkReader
from sandbox.level.importing.overrides import Overrides, path_beside, read_overrides
from sandbox.level.importing.source import Layer
from sandbox.level.importing.tiled import TiledReader
from sandbox.level.importing.written import level_text
from sandbox.level.problems import Problem, shown


@dataclass
class Conversion:
    text: str = ""
    layers: list[dict[str, Any]] = field(default_factory=list)  # as `import --json` prints them
    notes: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def account(self) -> list[str]:
        """A line for each layer, and then the notes."""
        width, lines = max((len(each["name"]) for each in self.layers), default=0), []
        for each in self.layers:
            unit = "cells" if "cells" in each else "objects"
            parts = (
                [f"{count} {role}" for role, count in each["roles"].items()]
                if len(each["roles"]) > 1
                else [each["role"]]
            )
            name = "".join(letter if letter.isprintable() else "?" for letter in each["name"])
            lines.append(
                f"{name:{width}}  {each[unit]:6} {unit[: -1 if each[unit] == 1 else None]:8} {', '.join(parts)}"
            )
        return lines + self.notes


def convert(files: MapFiles, folder: Path, flags: Overrides | None = None) -> Conversion:
    """For a level that will be in `folder`. Raises LevelError."""
    files.note(path_beside(files.path))
    told, flags = read_overrides(files.path), flags or Overrides()
    roles, suffix, found = told.roles | flags.roles, files.path.suffix.lower(), Conversion()
    if suffix in (".glb", ".gltf"):
        scene = GltfBuilder(files, roles, folder)
        level, found.notes = scene.level(), scene.notes
        found.layers = [
            {"name": name, "role": role, "objects": 1, "roles": {role: 1}} for name, role in scene.roles.items()
        ]
    else:
        source = (
            LdtkReader(files).source(flags.level or told.level) if suffix == ".ldtk" else TiledReader(files).source()
        )
        guesser = Guesser(source, roles)
        builder = Builder(source, guesser.roles, files, folder, flags.scale or told.scale)
        level, found.layers = builder.level(), [_described(*each) for each in guesser.roles.items()]
        found.notes = [*source.notes, *guesser.notes, *builder.notes, *_left_out(guesser.roles)]
        for message in guesser.mistakes():
            files.warn(message)
        for name, message in guesser.unused().items():
            _warn_of(files, ("roles", name), message, by_flag=name in map(plain_word, flags.roles))
    if (flags.level or told.level) and suffix != ".ldtk":
        _warn_of(files, ("level",), "only an LDtk project has levels to choose from", by_flag=bool(flags.level))
    level["params"] |= (
        {name: value for name, _, value in flattened(told.params)} if isinstance(told.params, dict) else {}
    )
    found.text, found.warnings = level_text(level), files.warnings
    return found


def _warn_of(files: MapFiles, place: Place, message: str, *, by_flag: bool) -> None:
    """Something that the user said, at the place where they said it."""
    if by_flag or not path_beside(files.path).exists():
        files.warn(message)
    else:
        files.warnings.append(Document.read(path_beside(files.path)).problem(place, message, at_key=True))


def _described(layer: Layer, roles: Roles) -> dict[str, Any]:
    counts = Counter(roles[item.kind] for item in layer.items)
    telling = (role for role, _ in counts.most_common() if role not in ("scenery", "ignore"))
    role = next(telling, "scenery" if counts["scenery"] or layer.decals else "ignore")
    return {
        "name": layer.name,
        "role": role,
        "cells" if layer.form == "cells" else "objects": layer.count,
        "roles": dict(counts.most_common()),
    }


def _left_out(roles: dict[Layer, Roles]) -> list[str]:
    notes = []
    for layer, own in roles.items():
        names = Counter(
            [*item.kind.labels.names, f"unnamed {item.kind.form}"][0]
            for item in layer.items
            if own[item.kind] == "ignore"
        )
        if names:
            listed = ", ".join(shown(name) + f" ×{count}" * (count > 1) for name, count in names.most_common(8))
            notes.append(f"Left out of {shown(layer.name)}: {listed}{', and more' * (len(names) > 8)}.")
    return notes
