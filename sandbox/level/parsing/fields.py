"""The pydantic base model and the field types that Bendbox's own file formats share."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from sandbox.level.files.errors import suggest
from sandbox.level.parsing.json_document import normalize_word
from sandbox.level.parsing.validation import ValueWithHintError

FORMAT_VERSION = 1
VERSION_REQUIREMENT = f"should be {FORMAT_VERSION} (a newer file needs a newer Bendbox)"
MAX_COORDINATE = 2e9  # m from the origin
MAX_LENGTH = 1e5  # m, for any single dimension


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
    """Normalise `#rgb`, `#rrggbb` or a CSS colour name to `#rrggbb`. Raises ValueError for anything else."""
    text = text.strip().lower()
    if re.fullmatch("#[0-9a-f]{6}", text):
        return text
    from PIL import ImageColor

    if not re.fullmatch("#[0-9a-f]{3}", text) and text not in ImageColor.colormap:
        lacks_hash = re.fullmatch("[0-9a-f]{3}|[0-9a-f]{6}", text)
        hint = f'; did you mean "#{text}"?' if lacks_hash else suggest(text, ImageColor.colormap)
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
Notes = Annotated[Any, BeforeValidator(lambda _: None)]  # discarded, so that editing a note changes nothing
Stick = Annotated[tuple[InputAxis, InputAxis], BeforeValidator(_require_pair)]
TwoNumbers, ThreeNumbers = BeforeValidator(_require_pair), BeforeValidator(_require_triple)
Color = Annotated[str, BeforeValidator(lambda value: parse_color(str(value)))]
Boolean = Annotated[bool, BeforeValidator(parse_bool)]
FileName = Annotated[str, AfterValidator(parse_file_name)]
Version = Annotated[Integer, AfterValidator(_require_known_version)]
AnyCase = BeforeValidator(normalize_word)


def is_known_version(value: Any) -> bool:
    """Whether `value` is valid as a `Version`, for a file that has no model."""
    try:
        TypeAdapter(Version).validate_python(value)
    except ValidationError:
        return False
    return True


class FileModel(BaseModel):
    """Base class for a JSON object in one of Bendbox's files.

    A field's `description` is its help in tooltips, error messages, the JSON Schemas and the reference pages.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
