"""Converts another editor's file to level JSON, and reports what was guessed."""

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
from sandbox.level.importing.builders.scripted.builder import ScriptedBuilder
from sandbox.level.importing.builders.scripted.matching import TypeMatcher, scripted_types
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.overrides import MapOverrides, overrides_path, read_overrides
from sandbox.level.importing.reading import read_source
from sandbox.level.importing.report import LayerRows, MapReport, node_row
from sandbox.level.importing.roles import ROLES
from sandbox.level.importing.source_map import MapLayer
from sandbox.level.parsing.json_document import JsonDocument, JsonPath, normalize_word
from sandbox.level.scripts.registry import BUILTIN_REGISTRY, Registry


@dataclass
class Conversion:
    """The result of an import: the level's JSON text, each layer's role, and notes and warnings for the user."""

    text: str = ""
    layers: list[dict[str, Any]] = field(default_factory=list)  # as `import --json` prints them
    notes: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    is_world: bool = False  # it joins several levels or maps
    report: MapReport = field(default_factory=MapReport)  # for the window

    def summary_lines(self) -> list[str]:
        """Return a table row for each layer, followed by the notes."""
        width, lines = max((len(layer["name"]) for layer in self.layers), default=0), []
        for layer in self.layers:
            unit = "cells" if "cells" in layer else "objects"
            parts = (
                [f"{count} {role}" for role, count in layer["roles"].items()]
                if len(layer["roles"]) > 1
                else [layer["role"]]
            )
            name = "".join(letter if letter.isprintable() else "?" for letter in layer["name"])
            lines.append(
                f"{name:{width}}  {layer[unit]:6} {unit[: -1 if layer[unit] == 1 else None]:8} {', '.join(parts)}"
            )
        return lines + self.notes


def convert_map(
    files: MapFiles, folder: Path, flags: MapOverrides | None = None, registry: Registry = BUILTIN_REGISTRY
) -> Conversion:
    """Convert a map to a level whose asset paths are relative to `folder`, and whose types are those of `registry`.

    `flags` take precedence over the overrides file. Raises LevelError if the map is invalid.
    """
    files.track(overrides_path(files.path))
    suffix, flags = files.path.suffix.lower(), flags or MapOverrides()
    is_scene = suffix in (".glb", ".gltf")
    overrides = read_overrides(files.path, () if is_scene else scripted_types(registry)).with_flags(flags)
    if is_scene:
        level, conversion = _convert_scene(files, folder, overrides)
    else:
        level, conversion = _convert_layers(files, folder, overrides, flags, registry)
    if overrides.level and suffix not in (".ldtk", ".world") and not conversion.is_world:
        message = "only an LDtk project has levels to choose from, or a Tiled world"
        _warn_about_override(files, ("level",), message, by_flag=bool(flags.level))
    level["params"] |= overrides.flat_params
    conversion.text, conversion.warnings = format_level(level), files.warnings
    return conversion


def _convert_scene(files: MapFiles, folder: Path, overrides: MapOverrides) -> tuple[dict[str, Any], Conversion]:
    if unknown := [role for role in overrides.roles.values() if role not in ROLES]:
        files.fail(f"a node can be given a role, but not the object type {format_value(unknown[0])}")
    builder, keys = GltfBuilder(files, overrides.roles, folder), {normalize_word(key): key for key in overrides.roles}
    level = builder.build()
    layers = [{"name": name, "role": role, "objects": 1, "roles": {role: 1}} for name, role in builder.roles.items()]
    rows = [
        node_row(name, role, builder.reasons[name], builder.outlines[name], keys.get(normalize_word(name)))
        for name, role in builder.roles.items()
    ]
    return level, Conversion(layers=layers, notes=builder.notes, report=MapReport(rows))


def _convert_layers(
    files: MapFiles, folder: Path, overrides: MapOverrides, flags: MapOverrides, registry: Registry
) -> tuple[dict[str, Any], Conversion]:
    """Convert a Tiled or an LDtk map. `overrides` include the `flags`."""
    source = read_source(files, level=overrides.level, world=overrides.world)
    types = TypeMatcher(source, overrides.roles, registry)
    classifier, scripted = (
        RoleClassifier(source, types.roles, types.reasons, files),
        ScriptedBuilder(source, types, files, folder),
    )
    builder = MapBuilder(
        source, classifier.roles, files, folder, overrides.scale, params=overrides.flat_params, scripted=scripted.build
    )
    level = builder.build()
    scripted.link(level["objects"], builder.object_entries)
    for message in (*classifier.invalid_role_messages(), *classifier.doubts):
        files.warn(message)
    for name, message in classifier.unused_overrides().items():
        _warn_about_override(files, ("roles", name), message, by_flag=name in map(normalize_word, flags.roles))
    report = MapReport(
        LayerRows(classifier, types, builder.units, files).rows(),
        tuple(types.choices),
        builder.units.scale,
        scale_is_set=overrides.scale is not None,
        levels=tuple(source.levels),
        level=source.level,
        doubt_messages=tuple(classifier.doubts),
    )
    return level, Conversion(
        layers=[_layer_summary(layer, roles, types) for layer, roles in classifier.roles.items()],
        notes=[
            *source.notes,
            *classifier.notes,
            *builder.notes,
            *scripted.notes,
            *_ignored_item_notes(classifier.roles),
        ],
        is_world=bool(source.rooms),
        report=report,
    )


def _warn_about_override(files: MapFiles, json_path: JsonPath, message: str, *, by_flag: bool) -> None:
    """Warn about an override: at its key in the overrides file, or at the map if it came from a flag."""
    if by_flag or not overrides_path(files.path).exists():
        files.warn(message)
    else:
        files.warnings.append(JsonDocument.read(overrides_path(files.path)).problem(json_path, message, at_key=True))


def _layer_summary(layer: MapLayer, roles: KindRoles, types: TypeMatcher) -> dict[str, Any]:
    """Return the layer's entry in `import --json`. Its role is its commonest gameplay role or type, if any."""
    shown = {kind: model.kind if (model := types.type_of(layer, kind)) else role for kind, role in roles.items()}
    counts = Counter(shown[item.kind] for item in layer.items)
    gameplay_roles = (role for role, _ in counts.most_common() if role not in ("scenery", "ignore"))
    role = next(gameplay_roles, "scenery" if counts["scenery"] or layer.decals else "ignore")
    return {
        "name": layer.name,
        "role": role,
        "cells" if layer.content == "cells" else "objects": layer.count,
        "roles": dict(counts.most_common()),
    }


def _ignored_item_notes(roles: dict[MapLayer, KindRoles]) -> list[str]:
    """Return a note for each layer that has ignored items, naming the commonest."""
    notes = []
    for layer, layer_roles in roles.items():
        names = Counter(
            [*item.kind.labels.names, f"unnamed {item.kind.geometry}"][0]
            for item in layer.items
            if layer_roles[item.kind] == "ignore"
        )
        if names:
            listed = ", ".join(format_value(name) + f" ×{count}" * (count > 1) for name, count in names.most_common(8))
            notes.append(f"Left out of {format_value(layer.name)}: {listed}{', and more' * (len(names) > 8)}.")
    return notes
