"""Which control of each kind of controller does what. A runtime maps other controllers onto these."""

from __future__ import annotations

from typing import NamedTuple


class Input(NamedTuple):
    kind: str  # OpenXR's action type
    label: str  # for the runtime's own screen of bindings


INPUTS = {
    "grip": Input("POSE_INPUT", "Hand"),
    "aim": Input("POSE_INPUT", "Pointer"),
    "grab": Input("FLOAT_INPUT", "Grab"),
    "move": Input("VECTOR2F_INPUT", "Run, climb or steer"),
    "adjust": Input("VECTOR2F_INPUT", "Snap turn and scale"),
    "jump": Input("BOOLEAN_INPUT", "Jump"),
    "recentre": Input("BOOLEAN_INPUT", "Recentre"),
    "unroll": Input("BOOLEAN_INPUT", "Unroll or wrap the world"),
    "lean": Input("BOOLEAN_INPUT", "Hold and tip to run"),
}

_POSES = {"grip": "left/grip/pose right/grip/pose", "aim": "left/aim/pose right/aim/pose"}
_STICKS = _POSES | {"move": "left/thumbstick", "adjust": "right/thumbstick", "recentre": "right/b/click"}
_TRIGGERS = "left/trigger/value right/trigger/value"

# By interaction profile and input: each hand and control, parted by spaces.
BINDINGS = {
    "oculus/touch_controller": _STICKS
    | {
        "grab": f"{_TRIGGERS} left/squeeze/value right/squeeze/value",
        "jump": "right/a/click left/x/click",
        "unroll": "left/y/click",
    },
    # The Index's squeeze value rises as soon as fingers lie on the handle, so it takes force to grab.
    "valve/index_controller": _STICKS
    | {
        "grab": f"{_TRIGGERS} left/squeeze/force right/squeeze/force",
        "jump": "right/a/click left/a/click",
        "unroll": "left/b/click",
    },
    "khr/simple_controller": _POSES
    | {
        "grab": "right/select/click",
        "jump": "right/menu/click",
        "lean": "left/select/click",
        "recentre": "left/menu/click",
    },
}
