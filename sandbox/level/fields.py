"""The kinds of value that files hold, and the wording when one is wrong."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from sandbox.level.document import Document, Place, plain_keys, plain_word
from sandbox.level.helps import helps_of
from sandbox.level.limits import PROBLEMS, Limit
from sandbox.level.problems import LevelError, Problem, nearest, shown, suggest
from sandbox.level.validation import (
    ErrorDetails,
    ValueWithHintError,
    fields_by_key,
    innermost_key,
    is_missing_key,
    wrong_value,
)

FORMAT_VERSION = 1
VERSION_ADVICE = f"should be {FORMAT_VERSION} (a newer file needs a newer Bendbox)"
FARTHEST = 2e9  # m from the origin
LONGEST = 1e5  # m, for any one size


def _a_plain_number(value: Any) -> Any:
    if isinstance(value, bool) or (isinstance(value, str) and "_" in value):  # pydantic would take true for 1
        raise ValueError("should be a number")
    return value


def _a_pair(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("should be two numbers, such as [2, 0.5]")
    return value


def _a_triple(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError("should be three numbers, such as [1, 0, 0.5]")
    return value


def _a_known_version(version: int) -> int:
    if version != FORMAT_VERSION:
        raise ValueError(VERSION_ADVICE)
    return version


def read_file_name(name: str) -> str:
    if not name.strip() or "\0" in name:
        raise ValueError('should be the path of a file, such as "art/sign.png"')
    return name.strip()


def read_switch(value: Any) -> bool:
    word = plain_word(str(value))
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("should be true or false")
    return word in ("true", "yes", "on", "1")


@lru_cache(maxsize=1024)
def read_color(text: str) -> str:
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


Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_a_plain_number)]
Whole = Annotated[int, BeforeValidator(_a_plain_number)]
Coordinate = Annotated[Number, Field(ge=-FARTHEST, le=FARTHEST)]
Length = Annotated[Number, Field(ge=0.001, le=LONGEST)]
Speed = Annotated[Number, Field(ge=-1000, le=1000)]
Tilt = Annotated[Number, Field(ge=-1, le=1)]
Size = Annotated[tuple[Length, Length], BeforeValidator(_a_pair)]
Velocity = Annotated[tuple[Speed, Speed], BeforeValidator(_a_pair)]
Pair = Annotated[tuple[Coordinate, Coordinate], BeforeValidator(_a_pair)]
Position = Pair
Share = Annotated[Number, Field(ge=0, le=1)]
Seed = Annotated[Whole, Field(ge=0, le=2**32)]
Notes = Annotated[Any, BeforeValidator(lambda _: None)]  # they are for people: editing one is no change
Stick = Annotated[tuple[Tilt, Tilt], BeforeValidator(_a_pair)]
two_numbers, three_numbers = BeforeValidator(_a_pair), BeforeValidator(_a_triple)
Color = Annotated[str, BeforeValidator(lambda value: read_color(str(value)))]
Switch = Annotated[bool, BeforeValidator(read_switch)]
FileName = Annotated[str, AfterValidator(read_file_name)]
Version = Annotated[Whole, AfterValidator(_a_known_version)]
AnyCase = BeforeValidator(plain_word)


def _add_helps(schema: dict[str, Any], model: type[BaseModel]) -> None:
    for key, text in _helps_by_key(model).items():
        schema["properties"][key]["description"] = text


def _helps_by_key(model: type[BaseModel]) -> dict[str, str]:
    helps = helps_of(model)
    return {field.alias or name: helps[name] for name, field in model.model_fields.items() if name in helps}


class Model(BaseModel):
    """Something written in a file. The text under each field is its help."""

    model_config = ConfigDict(frozen=True, extra="forbid", json_schema_extra=_add_helps, defer_build=True)


ModelType = TypeVar("ModelType", bound=Model)

# What other tools call these keys.
_OTHER_NAMES = {
    **dict.fromkeys(("x", "y", "pos", "position", "center", "centre"), ("at",)),
    **dict.fromkeys(("w", "h", "width", "height", "scale", "size", "radius"), ("size", "radius")),
    **dict.fromkeys(("rotation", "rotate"), ("angle",)),
    "name": ("id",),
    "texture": ("image",),
    "mesh": ("model",),
    "tint": ("color",),
}


class Reader:
    """Validates the parts of one document, and gathers every problem instead of stopping at the first."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.problems = list(document.slips)

    def report(self, place: Place, message: str, *, at_key: bool = False) -> None:
        self.add(self.document.problem(place, message, at_key=at_key))

    def add(self, *problems: Problem) -> None:
        for problem in problems:
            if len(self.problems) >= PROBLEMS.most:
                raise LevelError(
                    *self.problems, replace(problem, message=f"{PROBLEMS.passed()}, so reading stopped here")
                )
            self.problems.append(problem)

    def refuse(self, place: Place, limit: Limit, amount: int) -> None:
        """Stop at once if `amount` is over the limit."""
        if amount > limit.most:
            raise LevelError(*self.problems, self.document.problem(place, limit.passed(amount), at_key=True))

    def entries(self, raw: Any, place: Place, what: str) -> dict[str, Any] | None:
        """A JSON object with its keys made plain."""
        if not isinstance(raw, dict):
            self.report(place, f"{what} should be an object in {{ }}, not {shown(raw)}")
            return None
        entries: dict[str, Any] = {}
        for key, value in raw.items():
            if plain_word(key) in entries:
                self.report((*place, key), f"{shown(plain_word(key))} is given twice; keep one", at_key=True)
            entries[plain_word(key)] = value
        return entries

    def read(
        self, model: type[ModelType], raw: Any, place: Place, what: str, also: Collection[str] = ()
    ) -> ModelType | None:
        """`also` are keys that may be written here and are not, which the caller would have read itself."""
        entries = self.entries(raw, place, what)
        if entries is None:
            return None
        try:
            return model.model_validate(entries)
        except ValidationError as failure:
            self._report_errors(model, failure.errors(include_url=False), entries, place, what, also)
            return None

    def report_misspelling(self, key: str, entries: Iterable[str], place: Place, what: str) -> bool:
        """For a missing key that decides which others there may be. Returns whether it is there, misspelt."""
        if (typed := nearest(key, entries)) is not None:
            self.report((*place, typed), f"{what} has no key {shown(typed)}; did you mean {shown(key)}?", at_key=True)
        return typed is not None

    def _report_errors(
        self,
        model: type[Model],
        errors: Sequence[ErrorDetails],
        entries: dict[str, Any],
        place: Place,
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
                meant = _meant_key(key, [each for each in keys if each not in present])
                misspelt.add((*path, meant))
                hint = f"; did you mean {shown(meant)}?" if meant else suggest(key, keys, present)
                self.report((*place, *location), f"{subject} has no key {shown(key)}{hint}", at_key=True)
            elif is_missing_key(error):
                if location not in misspelt:
                    self.report((*place, *path), f"{subject} needs {shown(key)}. {_helps_by_key(owner).get(key, '')}")
            elif not location:
                self.report(place, f"{what} {error['ctx']['error']}")
            elif not _is_short_of_valid_entries(error):
                self.report((*place, *error["loc"]), wrong_value(shown(key), error))


def _keys_at(raw: Any, path: Place) -> Collection[str]:
    for part in path:
        raw = plain_keys(raw)[part] if isinstance(part, str) else raw[part]
    return plain_keys(raw)


def _meant_key(typed: str, absent: list[str]) -> str | None:
    return next((each for each in _OTHER_NAMES.get(typed, ()) if each in absent), None) or nearest(typed, absent)


def _is_short_of_valid_entries(error: ErrorDetails) -> bool:
    """pydantic also calls a list too short when it is its entries that failed."""
    return bool(error["type"] == "too_short" and len(error["input"]) >= error["ctx"]["min_length"])
