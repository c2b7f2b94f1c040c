"""Which control of each kind of controller does what. A runtime maps other controllers onto these."""

from __future__ import annotations

from typing import NamedTuple


class XrAction(NamedTuple):
    kind: str  # OpenXR's action type
    label: str  # for the runtime's own screen of bindings


ACTIONS = {
    "grip": XrAction("POSE_INPUT", "Hand"),
    "aim": XrAction("POSE_INPUT", "Pointer"),
    "grab": XrAction("FLOAT_INPUT", "Grab"),
    "move": XrAction("VECTOR2F_INPUT", "Run, climb or steer"),
    "adjust": XrAction("VECTOR2F_INPUT", "Snap turn and scale"),
    "jump": XrAction("BOOLEAN_INPUT", "Jump"),
    "recentre": XrAction("BOOLEAN_INPUT", "Recentre"),
    "unroll": XrAction("BOOLEAN_INPUT", "Unroll or wrap the world"),
    "lean": XrAction("BOOLEAN_INPUT", "Hold and tip to run"),
}

_POSES = {"grip": "left/grip/pose right/grip/pose", "aim": "left/aim/pose right/aim/pose"}
_STICKS = _POSES | {"move": "left/thumbstick", "adjust": "right/thumbstick", "recentre": "right/b/click"}
_TRIGGERS = "left/trigger/value right/trigger/value"

# By interaction profile and input: each hand and control, parted by spaces.
PROFILE_BINDINGS = {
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
