"""What a parameter is. Sliders, `--set`, validation and the reference all read this."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from sandbox.level.files.errors import format_value, suggest
from sandbox.level.parsing.fields import parse_bool, parse_color
from sandbox.level.parsing.json_document import normalize_word

ParamValue = float | int | bool | str
Range = tuple[float, float]


@dataclass(frozen=True)
class Parameter:
    kind: Literal["number", "integer", "boolean", "choice", "color"]
    default: ParamValue
    help: str
    unit: str = ""
    limits: Range = (0, 1)  # what is accepted
    slider: Range = (0, 1)  # the useful part of that
    choices: tuple[str, ...] = ()
    broken_bends: tuple[str, ...] = ()  # the choices that are bends whose own parameters are not known yet

    @property
    def accepts(self) -> str:
        low, high = self.limits
        return {
            "number": f"a number from {low:g} to {high:g} {self.unit}".rstrip(),
            "integer": f"a whole number from {low:g} to {high:g}",
            "boolean": "true or false",
            "choice": " or ".join(self.choices),
            "color": "a colour",
        }[self.kind]

    def is_automatic(self, value: ParamValue) -> bool:
        """Whether this is the 0 that stands for a value worked out from others."""
        return value == 0 and "0 means" in self.help

    @staticmethod
    def format(value: ParamValue) -> str:
        return f"{value:g}" if isinstance(value, float) else str(value).lower()

    def parse(self, raw: Any) -> ParamValue:
        """The value meant by `raw`, or a ValueError that ends a sentence begun by the parameter's name."""
        try:
            return self._convert(raw)
        except ValueError as error:
            hint = suggest(raw, self.choices) if self.kind == "choice" else getattr(error, "hint", "")
            raise ValueError(f"{error}, not {format_value(raw)}{hint}") from None

    def _convert(self, raw: Any) -> ParamValue:
        word = normalize_word(str(raw))
        if self.kind == "color":
            return parse_color(word)
        if self.kind == "boolean":
            return parse_bool(word)
        if self.kind == "choice":
            if word not in self.choices:
                raise ValueError("should be a known name")
            return str(word)
        return self._parse_number(word)

    def _parse_number(self, word: str) -> float:
        low, high = self.limits
        try:
            number = float(word.replace("_", "?"))  # Python would read 1_0 as 10
        except ValueError:
            number = math.nan
        whole = self.kind == "integer"
        if not low <= number <= high or (whole and not number.is_integer()):
            raise ValueError(f"should be {self.accepts}")
        return int(number) if whole else number


def _dataclass_field(parameter: Parameter) -> Any:
    return field(default=parameter.default, metadata={"parameter": parameter})


def number(default: float, unit: str, slider: Range, help: str, limits: Range | None = None) -> Any:
    return _dataclass_field(Parameter("number", float(default), help, unit, limits or slider, slider))


def integer(default: int, slider: Range, help: str, limits: Range | None = None) -> Any:
    return _dataclass_field(Parameter("integer", default, help, "", limits or slider, slider))


def boolean(default: bool, help: str) -> Any:
    return _dataclass_field(Parameter("boolean", default, help))


def choice(choices: tuple[str, ...], help: str) -> Any:
    return _dataclass_field(Parameter("choice", choices[0], help, choices=choices))


def color(default: str, help: str) -> Any:
    return _dataclass_field(Parameter("color", default, help))
