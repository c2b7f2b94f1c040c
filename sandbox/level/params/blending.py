"""Part way from one set of parameter values to another: for zones, and for changing bends in play."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from sandbox.level.objects.builtin import Zone
from sandbox.level.params.parameter import Parameter, ParamValue
from sandbox.level.params.sources import ParamSpecs
from sandbox.util.maths import ease_in_out

ParamValues = Mapping[str, ParamValue]


def read_zone_values(declared: ParamSpecs, zone: Zone) -> dict[str, ParamValue]:
    """Mistakes are told when the level is read. One can still be here, while a bend that it names is broken."""
    values = {}
    for name, raw in zone.params:
        with suppress(KeyError, ValueError):
            values[name] = declared[name].parse(raw)
    return values


def blend_params(
    declared: ParamSpecs, start: ParamValues, changes: ParamValues, weight: float
) -> dict[str, ParamValue]:
    """`start` with `changes` eased in, from a share of 0 to 1."""
    end = {**start, **changes}
    if weight >= 1:
        return end
    values = {**start} | {
        name: _interpolate(declared[name], start[name], end[name], ease_in_out(weight)) for name in changes
    }
    if any(_changes_bend_abruptly(declared, name, start, end) for name in changes):
        # Unroll the one, and roll up the other: at no moment is there a shape that neither would make.
        side = start if weight < 0.5 else end
        values |= {name: side[name] for name in changes if _affects_bend(name, start, end)}
        values["bend.amount"] = float(side["bend.amount"]) * ease_in_out(abs(1 - 2 * weight))
    return values


def _affects_bend(name: str, start: ParamValues, end: ParamValues) -> bool:
    return name == "bend.kind" or name.partition(".")[0] in (start["bend.kind"], end["bend.kind"])


def _changes_bend_abruptly(declared: ParamSpecs, name: str, start: ParamValues, end: ParamValues) -> bool:
    """Whether this changes the bend, with no values in between to go through."""
    return (
        _affects_bend(name, start, end)
        and start[name] != end[name]
        and _is_discrete(declared[name], start[name], end[name])
    )


def _is_discrete(parameter: Parameter, start: ParamValue, end: ParamValue) -> bool:
    return parameter.kind != "number" or parameter.is_automatic(start) or parameter.is_automatic(end)


def _interpolate(parameter: Parameter, start: ParamValue, end: ParamValue, share: float) -> ParamValue:
    if parameter.kind == "color":
        channels = zip(bytes.fromhex(str(start)[1:]), bytes.fromhex(str(end)[1:]), strict=True)
        return "#" + bytes(round(first + (second - first) * share) for first, second in channels).hex()
    if parameter.kind == "integer":
        return round(int(start) + (int(end) - int(start)) * share)
    if _is_discrete(parameter, start, end):
        return start if share < 0.5 else end
    return float(start) + (float(end) - float(start)) * share
