"""Reads the controllers through OpenXR's actions."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
import xr

from sandbox.app.vr.bindings import BINDINGS, INPUTS
from sandbox.app.vr.handles import Handles
from sandbox.app.vr.tracking import Controller, Tracked, Tracking
from sandbox.state import Point

_CLOSES, _OPENS = 0.6, 0.4  # of a trigger's travel; apart, so that one held half way does not flutter
_LOCATED = xr.SPACE_LOCATION_POSITION_VALID_BIT | xr.SPACE_LOCATION_ORIENTATION_VALID_BIT


class Controllers:
    def __init__(self, instance: Any, session: Any, room: Any, handles: Handles) -> None:
        self._session, self._room, self._closed = session, room, [False, False]
        self._hands = [xr.string_to_path(instance, f"/user/hand/{side}") for side in ("left", "right")]
        self._set = handles.keep(
            xr.create_action_set(instance, xr.ActionSetCreateInfo("play", "Play")), xr.destroy_action_set
        )
        self._actions = {name: handles.keep(self._action(name), xr.destroy_action) for name in INPUTS}
        for profile, controls in BINDINGS.items():
            self._suggest(instance, profile, controls)
        self._spaces = [
            [handles.keep(self._space(name, hand), xr.destroy_space) for name in ("grip", "aim")]
            for hand in self._hands
        ]
        xr.attach_session_action_sets(session, xr.SessionActionSetsAttachInfo(action_sets=[self._set]))

    def read(self, time: int) -> Tracking:
        """`time` is OpenXR's, in nanoseconds. All is at rest while the runtime's own menu has the controllers."""
        with suppress(xr.SessionNotFocused):
            xr.sync_actions(
                self._session, xr.ActionsSyncInfo(active_action_sets=[xr.ActiveActionSet(self._set, xr.NULL_PATH)])
            )
        buttons = (name for name, each in INPUTS.items() if each.kind == "BOOLEAN_INPUT")
        pressed = frozenset(name for name in buttons if self._state(xr.get_action_state_boolean, name))
        hands = self._hand(0, time), self._hand(1, time)
        return Tracking(
            time / 1e9, hands=hands, move=self._stick("move"), adjust=self._stick("adjust"), pressed=pressed
        )

    def _action(self, name: str) -> Any:
        kind, label = INPUTS[name]
        wanted = xr.ActionCreateInfo(
            name, xr.ActionType[kind], subaction_paths=self._hands, localized_action_name=label
        )
        return xr.create_action(self._set, wanted)

    def _space(self, name: str, hand: int) -> Any:
        return xr.create_action_space(self._session, xr.ActionSpaceCreateInfo(self._actions[name], hand))

    def _suggest(self, instance: Any, profile: str, controls: dict[str, str]) -> None:
        bindings = [
            xr.ActionSuggestedBinding(
                self._actions[name], xr.string_to_path(instance, f"/user/hand/{path.replace('/', '/input/', 1)}")
            )
            for name, paths in controls.items()
            for path in paths.split()
        ]
        path = xr.string_to_path(instance, f"/interaction_profiles/{profile}")
        xr.suggest_interaction_profile_bindings(
            instance, xr.InteractionProfileSuggestedBinding(path, suggested_bindings=bindings)
        )

    def _hand(self, side: int, time: int) -> Controller:
        squeeze = self._state(xr.get_action_state_float, "grab", self._hands[side])
        self._closed[side] = squeeze > (_OPENS if self._closed[side] else _CLOSES)
        grip, aim = (locate(space, self._room, time) for space in self._spaces[side])
        return Controller(grip, aim, self._closed[side])

    def _stick(self, name: str) -> Point:
        tilt = self._state(xr.get_action_state_vector2f, name)
        return tilt.x, tilt.y

    def _state(self, getter: Any, name: str, hand: int = xr.NULL_PATH) -> Any:
        return getter(self._session, xr.ActionStateGetInfo(self._actions[name], hand)).current_state


def locate(space: Any, room: Any, time: int) -> Tracked | None:
    location = xr.locate_space(space, room, time)
    return tracked(location.pose) if location.location_flags & _LOCATED == _LOCATED else None


def tracked(pose: Any) -> Tracked | None:
    """None if it is no pose at all."""
    place, turn = np.array([*pose.position], np.float64), np.array([*pose.orientation], np.float64)
    return Tracked(place, turn) if np.isfinite(place).all() and 0.5 < np.linalg.norm(turn) < 2 else None
