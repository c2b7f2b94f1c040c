"""Which effects each quality leaves out."""

from __future__ import annotations

from sandbox.level.declaring import Value
from sandbox.level.params import Params

_MEDIUM: dict[str, Value] = {"render.antialias": False, "look.depth_of_field": 0.0, "look.vignette": 0.0}
LEFT_OUT: dict[str, dict[str, Value]] = {
    "high": {},
    "medium": _MEDIUM,
    "low": _MEDIUM | {"look.shadows": False, "look.waves": 0.0},
}


def as_drawn(params: Params) -> dict[str, Value]:
    """The effects that are not drawn as they are set, with the values that they are drawn at."""
    if params.look.plain:
        return LEFT_OUT["low"] | {"look.fog": 0.0, "debug.stretch": False}
    flat_view: dict[str, Value] = {
        "look.shadows": False,
        "look.vignette": 0.0,
        "look.depth_of_field": 0.0,
        "look.fog": 0.0,
    }
    return LEFT_OUT[params.render.quality] | (flat_view if params.camera.mode == "side" else {})
