"""Where parameter values come from, and which source wins."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sandbox.level.bends import NO_BEND, Bend
from sandbox.level.declaring import Parameter, Value
from sandbox.level.document import Document, Place, flattened, plain_keys, plain_word
from sandbox.level.fields import FORMAT_VERSION, VERSION_ADVICE
from sandbox.level.limits import PROBLEMS
from sandbox.level.params import BUILT_IN, GROUPS, Params
from sandbox.level.problems import LevelError, Problem, nearest, raise_any, shown, suggest
from sandbox.level.writer import with_value

Declared = Mapping[str, Parameter]
_Mistake = tuple[Place, str, bool]  # its place, its message, and whether it is in the key


@dataclass(frozen=True)
class Layer:
    """The values that one source sets."""

    label: str
    values: Mapping[str, Value] = field(default_factory=dict)


def declare(bends: Mapping[str, Bend]) -> dict[str, Parameter]:
    """Every parameter that exists beside these bends."""
    own = {
        f"{bend.name}.{name.lower()}": parameter for bend in bends.values() for name, parameter in bend.uniforms.items()
    }
    unread = tuple(name for name, bend in bends.items() if bend is NO_BEND)
    return BUILT_IN | own | {"bend.kind": replace(BUILT_IN["bend.kind"], choices=tuple(bends), unread=unread)}


def resolve(declared: Declared, layers: Iterable[Layer]) -> Params:
    """Later layers win."""
    values = {name: parameter.default for name, parameter in declared.items()}
    for layer in layers:
        values |= {name: value for name, value in layer.values.items() if name in declared}
    return Params.of(values)


def read_layer(declared: Declared, document: Document, place: Place = ()) -> Layer:
    """The parameters written at `place` in a file, nested or dotted."""
    raw = _raw_at(document, place)
    if not isinstance(raw, dict):
        raise LevelError(
            *document.slips, document.problem(place, f"parameters should be an object in {{ }}, not {shown(raw)}")
        )
    values, mistakes = _read_values(declared, raw)
    found = [document.problem((*place, *where), text, at_key=at_key) for where, text, at_key in mistakes]
    raise_any(found + document.slips)
    return Layer(document.file.path.name, values)


def zone_problems(declared: Declared, document: Document, place: Place = ("objects",)) -> list[Problem]:
    """Of the list of objects at `place`, as written, so that they are told with the level's other mistakes."""
    objects, problems = _raw_at(document, place), list[Problem]()
    for index, raw in enumerate(objects if isinstance(objects, list) else ()):
        if isinstance(raw, dict) and plain_word(plain_keys(raw).get("type")) == "zone":
            try:
                read_layer(declared, document, (*place, index, "params"))
            except LevelError as error:
                problems += error.problems
    return problems[: PROBLEMS.most]


def grouped_zone_problems(declared: Declared, document: Document) -> list[Problem]:
    """Of the zones in a valid level's groups. Format 1 opens with these, and leaves out the wrong parameters."""
    names = _raw_at(document, ("groups",))
    return [each for name in names for each in zone_problems(declared, document, ("groups", name))][: PROBLEMS.most]


def given_layer(declared: Declared, label: str, given: Mapping[str, Any]) -> Layer:
    """Parameters that come from the command line or from Python."""
    values, mistakes = _read_values(declared, given)
    raise_any([Problem(label, text) for _, text, _ in mistakes])
    return Layer(label, values)


def with_parameter(document: Document, place: Place, name: str, value: Value) -> Document:
    """The document with one parameter set, where it already is or else in the file's own style."""
    written = {each: where for each, where, _ in flattened(_raw_at(document, place))}
    group, _, key = name.partition(".")
    dotted = any("." in each for each in written) and all(len(where) == 1 for where in written.values())
    return with_value(document, (*place, *written.get(name, (name,) if dotted else (group, key))), value)


def _raw_at(document: Document, place: Place) -> Any:
    raw = document.data
    for key in place:
        if isinstance(raw, dict):
            raw = raw[key] if key in raw else plain_keys(raw).get(str(key), {})  # a group's name is exact
        else:
            raw = raw[key] if isinstance(raw, list) and isinstance(key, int) else {}
    return raw


def _read_values(declared: Declared, raw: Mapping[str, Any]) -> tuple[dict[str, Value], list[_Mistake]]:
    """The good values, and the mistakes."""
    values: dict[str, Value] = {}
    mistakes: list[_Mistake] = []
    entries = list(flattened(raw))
    present = {name for name, _, _ in entries} | plain_keys(raw).keys()
    for name, where, value in entries:
        if len(mistakes) > PROBLEMS.most:
            break
        if name == "version":
            if str(value).strip() != str(FORMAT_VERSION):
                mistakes.append((where, f'"version" {VERSION_ADVICE}, not {shown(value)}', False))
        elif name not in declared:
            if not _is_of_unread_bend(declared, name):  # that bend's own mistake is the one to mend
                mistakes.append(_unknown(declared, name, where, value, present))
        elif name in values:
            mistakes.append((where, f"{name} is given twice; keep one", True))
        else:
            try:
                values[name] = declared[name].read(value)
            except ValueError as error:
                mistakes.append((where, f"{name} {error}", False))
    return values, list(dict.fromkeys(mistakes))


def _is_of_unread_bend(declared: Declared, name: str) -> bool:
    """A file that is named like a built-in group, such as player.glsl, has no claim on that group's parameters."""
    bend = name.rpartition(".")[0]
    return "bend.kind" in declared and bend in declared["bend.kind"].unread and bend not in GROUPS


def _unknown(declared: Declared, name: str, where: Place, value: Any, present: Collection[str]) -> _Mistake:
    group, _, key = name.partition(".")
    groups = dict.fromkeys(each.partition(".")[0] for each in declared)
    if name in groups:
        return where, f"{shown(name)} should be an object in {{ }} that holds its parameters, not {shown(value)}", False
    start = f"there is no parameter {shown(name)}"
    if name in BUILT_IN:
        return where, f"{start} in a replay, which holds only those that change how a run goes", True
    if len(where) > 1 and group not in groups:
        return where[:1], f"there is no parameter group {shown(group)}{suggest(group, groups, present)}", True
    absent = [each for each in (*declared, "version", "notes") if each not in present]
    in_another_group = (each for each in absent if key and each.partition(".")[2] == key)
    if meant := nearest(name, absent) or next(in_another_group, None):
        return where, f"{start}; did you mean {shown(meant)}?", True
    return where, start + suggest(name, (each for each in declared if each.startswith(f"{group}.")), present), True
