"""From another editor's file to the text of a level, with an account of what was guessed."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sandbox.level.files.errors import Problem, format_value
from sandbox.level.importing.builders.classify import KindRoles, RoleClassifier
from sandbox.level.importing.builders.gltf_builder import GltfBuilder
from sandbox.level.importing.builders.level_json import format_level
from sandbox.level.importing.builders.map_builder import MapBuilder
from sandbox.level.importing.ldtk import LdtkReader
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.overrides import MapOverrides, overrides_path, read_overrides
from sandbox.level.importing.source_map import MapLayer
from sandbox.level.importing.tiled.reader import TiledReader
from sandbox.level.parsing.json_document import JsonDocument, JsonPath, flatten_params, normalize_word


@dataclass
class Conversion:
    text: str = ""
    layers: list[dict[str, Any]] = field(default_factory=list)  # as `import --json` prints them
    notes: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def summary_lines(self) -> list[str]:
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


def convert_map(files: MapFiles, folder: Path, flags: MapOverrides | None = None) -> Conversion:
    """For a level that will be in `folder`. Raises LevelError."""
    files.track(overrides_path(files.path))
    told, flags = read_overrides(files.path), flags or MapOverrides()
    roles, suffix, found = told.roles | flags.roles, files.path.suffix.lower(), Conversion()
    if suffix in (".glb", ".gltf"):
        scene = GltfBuilder(files, roles, folder)
        level, found.notes = scene.build(), scene.notes
        found.layers = [
            {"name": name, "role": role, "objects": 1, "roles": {role: 1}} for name, role in scene.roles.items()
        ]
    else:
        source = LdtkReader(files).read(flags.level or told.level) if suffix == ".ldtk" else TiledReader(files).read()
        guesser = RoleClassifier(source, roles)
        builder = MapBuilder(source, guesser.roles, files, folder, flags.scale or told.scale)
        level, found.layers = builder.build(), [_layer_summary(*each) for each in guesser.roles.items()]
        found.notes = [*source.notes, *guesser.notes, *builder.notes, *_ignored_item_notes(guesser.roles)]
        for message in guesser.invalid_role_messages():
            files.warn(message)
        for name, message in guesser.unused_overrides().items():
            _warn_about_override(files, ("roles", name), message, by_flag=name in map(normalize_word, flags.roles))
    if (flags.level or told.level) and suffix != ".ldtk":
        _warn_about_override(
            files, ("level",), "only an LDtk project has levels to choose from", by_flag=bool(flags.level)
        )
    level["params"] |= (
        {name: value for name, _, value in flatten_params(told.params)} if isinstance(told.params, dict) else {}
    )
    found.text, found.warnings = format_level(level), files.warnings
    return found


def _warn_about_override(files: MapFiles, place: JsonPath, message: str, *, by_flag: bool) -> None:
    """Something that the user said, at the place where they said it."""
    if by_flag or not overrides_path(files.path).exists():
        files.warn(message)
    else:
        files.warnings.append(JsonDocument.read(overrides_path(files.path)).problem(place, message, at_key=True))


def _layer_summary(layer: MapLayer, roles: KindRoles) -> dict[str, Any]:
    counts = Counter(roles[item.kind] for item in layer.items)
    telling = (role for role, _ in counts.most_common() if role not in ("scenery", "ignore"))
    role = next(telling, "scenery" if counts["scenery"] or layer.decals else "ignore")
    return {
        "name": layer.name,
        "role": role,
        "cells" if layer.content == "cells" else "objects": layer.count,
        "roles": dict(counts.most_common()),
    }


def _ignored_item_notes(roles: dict[MapLayer, KindRoles]) -> list[str]:
    notes = []
    for layer, own in roles.items():
        names = Counter(
            [*item.kind.labels.names, f"unnamed {item.kind.geometry}"][0]
            for item in layer.items
            if own[item.kind] == "ignore"
        )
        if names:
            listed = ", ".join(format_value(name) + f" ×{count}" * (count > 1) for name, count in names.most_common(8))
            notes.append(f"Left out of {format_value(layer.name)}: {listed}{', and more' * (len(names) > 8)}.")
    return notes
