"""Part way from one set of parameter values to another: for zones, and for changing bends in play."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from sandbox.level.declaring import Parameter, Value
from sandbox.level.layers import Declared
from sandbox.level.objects import Zone

Values = Mapping[str, Value]


def zone_values(declared: Declared, zone: Zone) -> dict[str, Value]:
    """Mistakes are told when the level is read. One can still be here, while a bend that it names is broken."""
    values = {}
    for name, raw in zone.params:
        with suppress(KeyError, ValueError):
            values[name] = declared[name].read(raw)
    return values


def blended(declared: Declared, start: Values, changes: Values, share: float) -> dict[str, Value]:
    """`start` with `changes` eased in, from a share of 0 to 1."""
    end = {**start, **changes}
    if share >= 1:
        return end
    values = {**start} | {name: _between(declared[name], start[name], end[name], _eased(share)) for name in changes}
    if any(_would_jump(declared, name, start, end) for name in changes):
        # Unroll the one, and roll up the other: at no moment is there a shape that neither would make.
        side = start if share < 0.5 else end
        values |= {name: side[name] for name in changes if _shapes_world(name, start, end)}
        values["bend.amount"] = float(side["bend.amount"]) * _eased(abs(1 - 2 * share))
    return values


def _eased(share: float) -> float:
    return share * share * (3 - 2 * share)


def _shapes_world(name: str, start: Values, end: Values) -> bool:
    return name == "bend.kind" or name.partition(".")[0] in (start["bend.kind"], end["bend.kind"])


def _would_jump(declared: Declared, name: str, start: Values, end: Values) -> bool:
    """Whether this changes the bend, with no values in between to go through."""
    return (
        _shapes_world(name, start, end)
        and start[name] != end[name]
        and _in_steps(declared[name], start[name], end[name])
    )


def _in_steps(parameter: Parameter, start: Value, end: Value) -> bool:
    return parameter.kind != "number" or parameter.is_automatic(start) or parameter.is_automatic(end)


def _between(parameter: Parameter, start: Value, end: Value, share: float) -> Value:
    if parameter.kind == "color":
        channels = zip(bytes.fromhex(str(start)[1:]), bytes.fromhex(str(end)[1:]), strict=True)
        return "#" + bytes(round(first + (second - first) * share) for first, second in channels).hex()
    if parameter.kind == "whole":
        return round(int(start) + (int(end) - int(start)) * share)
    if _in_steps(parameter, start, end):
        return start if share < 0.5 else end
    return float(start) + (float(end) - float(start)) * share
