"""Where parameter values come from, and which source wins."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sandbox.level.bends import NO_BEND, Bend
from sandbox.level.files.errors import LevelError, Problem, closest_match, format_value, raise_if_any, suggest
from sandbox.level.files.limits import PROBLEMS
from sandbox.level.params.builtin import BUILTIN_PARAMS, PARAM_GROUPS, Params
from sandbox.level.params.parameter import Parameter, ParamValue
from sandbox.level.parsing.fields import FORMAT_VERSION, VERSION_REQUIREMENT
from sandbox.level.parsing.json_document import JsonDocument, JsonPath, flatten_params, normalize_keys, normalize_word
from sandbox.level.parsing.json_edit import with_value

ParamSpecs = Mapping[str, Parameter]
_ParamError = tuple[JsonPath, str, bool]  # its place, its message, and whether it is in the key


@dataclass(frozen=True)
class ParamSource:
    """The values that one source sets."""

    label: str
    values: Mapping[str, ParamValue] = field(default_factory=dict)


def collect_param_specs(bends: Mapping[str, Bend]) -> dict[str, Parameter]:
    """Every parameter that exists beside these bends."""
    own = {
        f"{bend.name}.{name.lower()}": parameter for bend in bends.values() for name, parameter in bend.uniforms.items()
    }
    unread = tuple(name for name, bend in bends.items() if bend is NO_BEND)
    return (
        BUILTIN_PARAMS
        | own
        | {"bend.kind": replace(BUILTIN_PARAMS["bend.kind"], choices=tuple(bends), broken_bends=unread)}
    )


def resolve_params(declared: ParamSpecs, layers: Iterable[ParamSource]) -> Params:
    """Later layers win."""
    values = {name: parameter.default for name, parameter in declared.items()}
    for layer in layers:
        values |= {name: value for name, value in layer.values.items() if name in declared}
    return Params.from_values(values)


def read_param_source(declared: ParamSpecs, document: JsonDocument, place: JsonPath = ()) -> ParamSource:
    """The parameters written at `place` in a file, nested or dotted."""
    raw = _raw_at(document, place)
    if not isinstance(raw, dict):
        raise LevelError(
            *document.recovered_errors,
            document.problem(place, f"parameters should be an object in {{ }}, not {format_value(raw)}"),
        )
    values, mistakes = _read_values(declared, raw)
    found = [document.problem((*place, *where), text, at_key=at_key) for where, text, at_key in mistakes]
    raise_if_any(found + document.recovered_errors)
    return ParamSource(document.file.path.name, values)


def zone_problems(declared: ParamSpecs, document: JsonDocument, place: JsonPath = ("objects",)) -> list[Problem]:
    """Of the list of objects at `place`, as written, so that they are told with the level's other mistakes."""
    objects, problems = _raw_at(document, place), list[Problem]()
    for index, raw in enumerate(objects if isinstance(objects, list) else ()):
        if isinstance(raw, dict) and normalize_word(normalize_keys(raw).get("type")) == "zone":
            try:
                read_param_source(declared, document, (*place, index, "params"))
            except LevelError as error:
                problems += error.problems
    return problems[: PROBLEMS.maximum]


def grouped_zone_problems(declared: ParamSpecs, document: JsonDocument) -> list[Problem]:
    """Of the zones in a valid level's groups. Format 1 opens with these, and leaves out the wrong parameters."""
    names = _raw_at(document, ("groups",))
    return [each for name in names for each in zone_problems(declared, document, ("groups", name))][: PROBLEMS.maximum]


def parse_param_source(declared: ParamSpecs, label: str, given: Mapping[str, Any]) -> ParamSource:
    """Parameters that come from the command line or from Python."""
    values, mistakes = _read_values(declared, given)
    raise_if_any([Problem(label, text) for _, text, _ in mistakes])
    return ParamSource(label, values)


def with_parameter(document: JsonDocument, place: JsonPath, name: str, value: ParamValue) -> JsonDocument:
    """The document with one parameter set, where it already is or else in the file's own style."""
    written = {each: where for each, where, _ in flatten_params(_raw_at(document, place))}
    group, _, key = name.partition(".")
    dotted = any("." in each for each in written) and all(len(where) == 1 for where in written.values())
    return with_value(document, (*place, *written.get(name, (name,) if dotted else (group, key))), value)


def _raw_at(document: JsonDocument, place: JsonPath) -> Any:
    raw = document.data
    for key in place:
        if isinstance(raw, dict):
            raw = raw[key] if key in raw else normalize_keys(raw).get(str(key), {})  # a group's name is exact
        else:
            raw = raw[key] if isinstance(raw, list) and isinstance(key, int) else {}
    return raw


def _read_values(declared: ParamSpecs, raw: Mapping[str, Any]) -> tuple[dict[str, ParamValue], list[_ParamError]]:
    """The good values, and the mistakes."""
    values: dict[str, ParamValue] = {}
    mistakes: list[_ParamError] = []
    entries = list(flatten_params(raw))
    present = {name for name, _, _ in entries} | normalize_keys(raw).keys()
    for name, where, value in entries:
        if len(mistakes) > PROBLEMS.maximum:
            break
        if name == "version":
            if str(value).strip() != str(FORMAT_VERSION):
                mistakes.append((where, f'"version" {VERSION_REQUIREMENT}, not {format_value(value)}', False))
        elif name not in declared:
            if not _belongs_to_broken_bend(declared, name):  # that bend's own mistake is the one to mend
                mistakes.append(_unknown_name_error(declared, name, where, value, present))
        elif name in values:
            mistakes.append((where, f"{name} is given twice; keep one", True))
        else:
            try:
                values[name] = declared[name].parse(value)
            except ValueError as error:
                mistakes.append((where, f"{name} {error}", False))
    return values, list(dict.fromkeys(mistakes))


def _belongs_to_broken_bend(declared: ParamSpecs, name: str) -> bool:
    """A file that is named like a built-in group, such as player.glsl, has no claim on that group's parameters."""
    bend = name.rpartition(".")[0]
    return "bend.kind" in declared and bend in declared["bend.kind"].broken_bends and bend not in PARAM_GROUPS


def _unknown_name_error(
    declared: ParamSpecs, name: str, where: JsonPath, value: Any, present: Collection[str]
) -> _ParamError:
    group, _, key = name.partition(".")
    groups = dict.fromkeys(each.partition(".")[0] for each in declared)
    if name in groups:
        return (
            where,
            f"{format_value(name)} should be an object in {{ }} that holds its parameters, not {format_value(value)}",
            False,
        )
    start = f"there is no parameter {format_value(name)}"
    if name in BUILTIN_PARAMS:
        return where, f"{start} in a replay, which holds only those that change how a run goes", True
    if len(where) > 1 and group not in groups:
        return where[:1], f"there is no parameter group {format_value(group)}{suggest(group, groups, present)}", True
    absent = [each for each in (*declared, "version", "notes") if each not in present]
    in_another_group = (each for each in absent if key and each.partition(".")[2] == key)
    if meant := closest_match(name, absent) or next(in_another_group, None):
        return where, f"{start}; did you mean {format_value(meant)}?", True
    return where, start + suggest(name, (each for each in declared if each.startswith(f"{group}.")), present), True
