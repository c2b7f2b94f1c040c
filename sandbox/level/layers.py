"""Where parameter values come from, and which source wins."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sandbox.level.bends import NO_BEND, Bend
from sandbox.level.declaring import Parameter, Value
from sandbox.level.document import Document, Place, flattened, plain_keys, plain_word
from sandbox.level.fields import FORMAT_VERSION, VERSION_ADVICE
from sandbox.level.limits import PROBLEMS
from sandbox.level.params import BUILT_IN, Params
from sandbox.level.problems import LevelError, Problem, raise_any, shown, suggest
from sandbox.level.writer import with_value

Declared = Mapping[str, Parameter]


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


def zone_problems(declared: Declared, document: Document) -> list[Problem]:
    """In the text as written, so that they are told together with the level's other mistakes."""
    objects, problems = _raw_at(document, ("objects",)), list[Problem]()
    for index, raw in enumerate(objects if isinstance(objects, list) else ()):
        if isinstance(raw, dict) and plain_word(plain_keys(raw).get("type")) == "zone":
            try:
                read_layer(declared, document, ("objects", index, "params"))
            except LevelError as error:
                problems += error.problems
    return problems[: PROBLEMS.most]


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
            raw = plain_keys(raw).get(str(key), {})
        else:
            raw = raw[key] if isinstance(raw, list) and isinstance(key, int) else {}
    return raw


def _read_values(declared: Declared, raw: Mapping[str, Any]) -> tuple[dict[str, Value], list[tuple[Place, str, bool]]]:
    """The good values, and each mistake's place, message, and whether it is in the key."""
    values: dict[str, Value] = {}
    mistakes: list[tuple[Place, str, bool]] = []
    for name, where, value in flattened(raw):
        if len(mistakes) > PROBLEMS.most:
            break
        if name == "version":
            if str(value).strip() != str(FORMAT_VERSION):
                mistakes.append((where, f'"version" {VERSION_ADVICE}, not {shown(value)}', False))
        elif "bend.kind" in declared and name.partition(".")[0] in declared["bend.kind"].unread:
            continue  # that bend's own mistake is the one to mend
        elif name not in declared:
            mistakes.append((where, f"there is no parameter {shown(name)}{suggest(name, declared)}", True))
        elif name in values:
            mistakes.append((where, f"{name} is given twice; keep one", True))
        else:
            try:
                values[name] = declared[name].read(value)
            except ValueError as error:
                mistakes.append((where, f"{name} {error}", False))
    return values, mistakes
