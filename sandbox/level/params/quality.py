"""Parameter overrides that turn effects off, for each quality setting and kind of view."""

from __future__ import annotations

from sandbox.level.params.builtin import Params
from sandbox.level.params.parameter import ParamValue

_MEDIUM: dict[str, ParamValue] = {"render.antialias": False, "look.depth_of_field": 0.0, "look.vignette": 0.0}
QUALITY_OVERRIDES: dict[str, dict[str, ParamValue]] = {
    "high": {},
    "medium": _MEDIUM,
    "low": _MEDIUM | {"look.shadows": False, "look.waves": 0.0, "look.grass": 0.0},
}
# In VR the eye chooses its own focus and the view has no corners. The desktop's camera mode does not apply.
VR_OVERRIDES: dict[str, ParamValue] = {
    "look.depth_of_field": 0.0,
    "look.vignette": 0.0,
    "camera.mode": "centre",
    "explorer.view": "inside",
}
GRASS_FRACTIONS = {"high": 1.0, "medium": 0.5, "low": 0.0}


def render_overrides(params: Params, explored: bool) -> dict[str, ParamValue]:
    """Return the parameter values that replace the user's own when this view is drawn."""
    if params.look.plain:
        return QUALITY_OVERRIDES["low"] | {"look.fog": 0.0, "debug.stretch": False}
    flat_view: dict[str, ParamValue] = {
        "look.shadows": False,
        "look.vignette": 0.0,
        "look.depth_of_field": 0.0,
        "look.fog": 0.0,
    }
    if params.camera.mode == "side":
        return QUALITY_OVERRIDES[params.render.quality] | flat_view
    # The explorer has no subject to focus on. Seen from outside, a single sun cannot light a whole globe.
    exploring: dict[str, ParamValue] = {"look.depth_of_field": 0.0}
    if params.explorer.view == "outside":
        exploring["look.shadows"] = False
    return QUALITY_OVERRIDES[params.render.quality] | (exploring if explored else {})
