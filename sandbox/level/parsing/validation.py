"""Rewords pydantic's validation errors, for our own files and for other editors'."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, get_args

from pydantic import AliasChoices, BaseModel
from pydantic.fields import FieldInfo

from sandbox.level.files.errors import format_value, suggest

ErrorDetails = Mapping[str, Any]  # one entry of ValidationError.errors()

_WORDING = {
    **dict.fromkeys(("float_parsing", "float_type"), "should be a number"),
    **dict.fromkeys(("int_parsing", "int_type", "int_from_float", "int_parsing_size"), "should be a whole number"),
    **dict.fromkeys(("bool_parsing", "bool_type"), "should be true or false"),
    **dict.fromkeys(("tuple_type", "list_type"), "should be a list in [ ]"),
    **dict.fromkeys(("dict_type", "model_type"), "should be an object in {{ }}"),
    "finite_number": "should be a finite number",
    "string_unicode": "should be whole characters",
    "string_type": "should be text in double quotes",
    "greater_than_equal": "should be at least {ge:g}",
    "greater_than": "should be more than {gt:g}",
    "less_than_equal": "should be at most {le:g}",
    "less_than": "should be less than {lt:g}",
    "missing": "should have more entries",  # of a list with a fixed length
    "too_short": "should have at least {min_length} entries",
    "too_long": "should have at most {max_length} entries",
    "value_error": "{error}",
}


class ValueWithHintError(ValueError):
    """A wrong value, with a suggestion that goes at the very end of the message."""

    def __init__(self, requirement: str, hint: str) -> None:
        super().__init__(requirement)
        self.hint = hint


def fields_by_key(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """Each field, under every key that a file may give it."""
    found: dict[str, FieldInfo] = {}
    for name, field in model.model_fields.items():
        alias = field.validation_alias or name
        found |= {str(key): field for key in (alias.choices if isinstance(alias, AliasChoices) else [alias])}
    return found


def innermost_key(model: type[BaseModel], error: ErrorDetails) -> tuple[type[BaseModel], tuple[Any, ...]]:
    """The most deeply nested model that an error is in, and the error's location up to that model's key."""
    owner, location = model, ()
    for depth, part in enumerate(error["loc"], 1):
        if isinstance(part, str):
            owner, location, field = model, error["loc"][:depth], fields_by_key(model).get(part)
            if field is None or (nested := _nested_model(field.annotation)) is None:
                break
            model = nested
    return owner, location


def _nested_model(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_nested_model, get_args(annotation))), None)


def is_missing_key(error: ErrorDetails) -> bool:
    return error["type"] == "missing" and isinstance(error["loc"][-1], str)


def wrong_value_message(subject: str, error: ErrorDetails) -> str:
    """The message for a value that is not what `subject`, usually a quoted key, takes."""
    kind, context, value = error["type"], error.get("ctx", {}), error["input"]
    if kind == "literal_error":
        choices = re.findall("'([^']*)'", context["expected"])
        return f"{subject} cannot be {format_value(value)}{suggest(value, choices)}"
    if kind not in _WORDING:
        return f"{subject} cannot be {format_value(value)}"
    hint = getattr(context.get("error"), "hint", "")
    return f"{subject} {_WORDING[kind].format(**context)}, not {format_value(value)}{hint}"
