"""The text under each field of a model, which is its help. pydantic can read these too, but at every start.

The kinds of value that files hold, and the wording when one is wrong.
"""

from __future__ import annotations

import ast
import inspect
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from sandbox.level.files.errors import LevelError, Problem, closest_match, format_value, suggest
from sandbox.level.files.limits import PROBLEMS, Limit
from sandbox.level.parsing.json_document import JsonDocument, JsonPath, normalize_keys, normalize_word
from sandbox.level.parsing.validation import (
    ErrorDetails,
    ValueWithHintError,
    fields_by_key,
    innermost_key,
    is_missing_key,
    wrong_value_message,
)


def helps_of(model: type) -> dict[str, str]:
    """By the fields' names, with those that it inherits."""
    owners = (each for each in reversed(model.__mro__) if each.__module__.startswith("sandbox."))
    return {name: text for each in owners for name, text in _read(each.__module__).get(each.__name__, {}).items()}


@cache
def _read(module: str) -> dict[str, dict[str, str]]:
    classes = (
        each for each in ast.parse(inspect.getsource(sys.modules[module])).body if isinstance(each, ast.ClassDef)
    )
    return {each.name: _texts_in(each) for each in classes}


def _texts_in(definition: ast.ClassDef) -> dict[str, str]:
    found = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found


FORMAT_VERSION = 1
VERSION_REQUIREMENT = f"should be {FORMAT_VERSION} (a newer file needs a newer Bendbox)"
MAX_COORDINATE = 2e9  # m from the origin
MAX_LENGTH = 1e5  # m, for any one size


def _require_number(value: Any) -> Any:
    if isinstance(value, bool) or (isinstance(value, str) and "_" in value):  # pydantic would take true for 1
        raise ValueError("should be a number")
    return value


def _require_pair(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("should be two numbers, such as [2, 0.5]")
    return value


def _require_triple(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError("should be three numbers, such as [1, 0, 0.5]")
    return value


def _require_known_version(version: int) -> int:
    if version != FORMAT_VERSION:
        raise ValueError(VERSION_REQUIREMENT)
    return version


def parse_file_name(name: str) -> str:
    if not name.strip() or "\0" in name:
        raise ValueError('should be the path of a file, such as "art/sign.png"')
    return name.strip()


def parse_bool(value: Any) -> bool:
    word = normalize_word(str(value))
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("should be true or false")
    return word in ("true", "yes", "on", "1")


@lru_cache(maxsize=1024)
def parse_color(text: str) -> str:
    """`#rgb`, `#rrggbb` or a CSS colour name, as `#rrggbb`."""
    text = text.strip().lower()
    if re.fullmatch("#[0-9a-f]{6}", text):
        return text
    from PIL import ImageColor

    if not re.fullmatch("#[0-9a-f]{3}", text) and text not in ImageColor.colormap:
        bare = re.fullmatch("[0-9a-f]{3}|[0-9a-f]{6}", text)
        hint = f'; did you mean "#{text}"?' if bare else suggest(text, ImageColor.colormap)
        raise ValueWithHintError('should be a colour, such as "#6ab04c", "#fa0" or "teal"', hint)
    return "#" + bytes(ImageColor.getrgb(text)[:3]).hex()


Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_require_number)]
Integer = Annotated[int, BeforeValidator(_require_number)]
Coordinate = Annotated[Number, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Length = Annotated[Number, Field(ge=0.001, le=MAX_LENGTH)]
Speed = Annotated[Number, Field(ge=-1000, le=1000)]
InputAxis = Annotated[Number, Field(ge=-1, le=1)]
Size = Annotated[tuple[Length, Length], BeforeValidator(_require_pair)]
Velocity = Annotated[tuple[Speed, Speed], BeforeValidator(_require_pair)]
Pair = Annotated[tuple[Coordinate, Coordinate], BeforeValidator(_require_pair)]
Position = Pair
UnitInterval = Annotated[Number, Field(ge=0, le=1)]
Seed = Annotated[Integer, Field(ge=0, le=2**32)]
Notes = Annotated[Any, BeforeValidator(lambda _: None)]  # they are for people: editing one is no change
Stick = Annotated[tuple[InputAxis, InputAxis], BeforeValidator(_require_pair)]
TwoNumbers, ThreeNumbers = BeforeValidator(_require_pair), BeforeValidator(_require_triple)
Color = Annotated[str, BeforeValidator(lambda value: parse_color(str(value)))]
Boolean = Annotated[bool, BeforeValidator(parse_bool)]
FileName = Annotated[str, AfterValidator(parse_file_name)]
Version = Annotated[Integer, AfterValidator(_require_known_version)]
AnyCase = BeforeValidator(normalize_word)


def _add_helps(schema: dict[str, Any], model: type[BaseModel]) -> None:
    for key, text in _helps_by_key(model).items():
        schema["properties"][key]["description"] = text


def _helps_by_key(model: type[BaseModel]) -> dict[str, str]:
    helps = helps_of(model)
    return {field.alias or name: helps[name] for name, field in model.model_fields.items() if name in helps}


class FileModel(BaseModel):
    """Something written in a file. The text under each field is its help."""

    model_config = ConfigDict(frozen=True, extra="forbid", json_schema_extra=_add_helps, defer_build=True)


FileModelT = TypeVar("FileModelT", bound=FileModel)

# What other tools call these keys.
_KEY_SYNONYMS = {
    **dict.fromkeys(("x", "y", "pos", "position", "center", "centre"), ("at",)),
    **dict.fromkeys(("w", "h", "width", "height", "scale", "size", "radius"), ("size", "radius")),
    **dict.fromkeys(("rotation", "rotate"), ("angle",)),
    "name": ("id",),
    "texture": ("image",),
    "mesh": ("model",),
    "tint": ("color",),
}


class DocumentReader:
    """Validates the parts of one document, and gathers every problem instead of stopping at the first."""

    def __init__(self, document: JsonDocument) -> None:
        self.document = document
        self.problems = list(document.recovered_errors)

    def report(self, place: JsonPath, message: str, *, at_key: bool = False) -> None:
        self.add(self.document.problem(place, message, at_key=at_key))

    def add(self, *problems: Problem) -> None:
        for problem in problems:
            if len(self.problems) >= PROBLEMS.maximum:
                raise LevelError(
                    *self.problems, replace(problem, message=f"{PROBLEMS.message()}, so reading stopped here")
                )
            self.problems.append(problem)

    def check_limit(self, place: JsonPath, limit: Limit, amount: int) -> None:
        """Stop at once if `amount` is over the limit."""
        if amount > limit.maximum:
            raise LevelError(*self.problems, self.document.problem(place, limit.message(amount), at_key=True))

    def read_dict(self, raw: Any, place: JsonPath, what: str) -> dict[str, Any] | None:
        """A JSON object with its keys made plain."""
        if not isinstance(raw, dict):
            self.report(place, f"{what} should be an object in {{ }}, not {format_value(raw)}")
            return None
        entries: dict[str, Any] = {}
        for key, value in raw.items():
            if normalize_word(key) in entries:
                self.report((*place, key), f"{format_value(normalize_word(key))} is given twice; keep one", at_key=True)
            entries[normalize_word(key)] = value
        return entries

    def read(
        self, model: type[FileModelT], raw: Any, place: JsonPath, what: str, extra_keys: Collection[str] = ()
    ) -> FileModelT | None:
        """`also` are keys that may be written here and are not, which the caller would have read itself."""
        entries = self.read_dict(raw, place, what)
        if entries is None:
            return None
        try:
            return model.model_validate(entries)
        except ValidationError as failure:
            self._report_errors(model, failure.errors(include_url=False), entries, place, what, extra_keys)
            return None

    def report_misspelling(self, key: str, entries: Iterable[str], place: JsonPath, what: str) -> bool:
        """For a missing key that decides which others there may be. Returns whether it is there, misspelt."""
        if (typed := closest_match(key, entries)) is not None:
            self.report(
                (*place, typed),
                f"{what} has no key {format_value(typed)}; did you mean {format_value(key)}?",
                at_key=True,
            )
        return typed is not None

    def _report_errors(
        self,
        model: type[FileModel],
        errors: Sequence[ErrorDetails],
        entries: dict[str, Any],
        place: JsonPath,
        what: str,
        also: Collection[str],
    ) -> None:
        misspelt = set()
        for error in sorted(errors, key=is_missing_key):  # last, since one that is only misspelt is not missing
            owner, location = innermost_key(model, error)
            path, key = location[:-1], location[-1] if location else ""
            subject = f"{what}'s {path[-1]}" if path else what
            if error["type"] == "extra_forbidden":
                keys, present = [*fields_by_key(owner), *(() if path else also)], _keys_at(entries, path)
                meant = _intended_key(key, [each for each in keys if each not in present])
                misspelt.add((*path, meant))
                hint = f"; did you mean {format_value(meant)}?" if meant else suggest(key, keys, present)
                self.report((*place, *location), f"{subject} has no key {format_value(key)}{hint}", at_key=True)
            elif is_missing_key(error):
                if location not in misspelt:
                    self.report(
                        (*place, *path), f"{subject} needs {format_value(key)}. {_helps_by_key(owner).get(key, '')}"
                    )
            elif not location:
                self.report(place, f"{what} {error['ctx']['error']}")
            elif not _is_spurious_too_short(error):
                self.report((*place, *error["loc"]), wrong_value_message(format_value(key), error))


def _keys_at(raw: Any, path: JsonPath) -> Collection[str]:
    for part in path:
        raw = normalize_keys(raw)[part] if isinstance(part, str) else raw[part]
    return normalize_keys(raw)


def _intended_key(typed: str, absent: list[str]) -> str | None:
    return next((each for each in _KEY_SYNONYMS.get(typed, ()) if each in absent), None) or closest_match(typed, absent)


def _is_spurious_too_short(error: ErrorDetails) -> bool:
    """pydantic also calls a list too short when it is its entries that failed."""
    return bool(error["type"] == "too_short" and len(error["input"]) >= error["ctx"]["min_length"])
