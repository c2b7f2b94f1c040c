"""The explorer's controls: keys, sticks and the mouse, as the same Command that all else makes."""

from __future__ import annotations

import pygame

from sandbox.level.params import ExplorerParams
from sandbox.state import TICK_RATE, Command

_RIGHT, _UP, _FORWARD, _YAW, _PITCH, _ROLL = range(6)
# By physical key: which of the six it drives, and which way.
_EXPLORER_KEYS = {
    pygame.KSCAN_W: (_FORWARD, 1),
    pygame.KSCAN_UP: (_FORWARD, 1),
    pygame.KSCAN_S: (_FORWARD, -1),
    pygame.KSCAN_DOWN: (_FORWARD, -1),
    pygame.KSCAN_D: (_RIGHT, 1),
    pygame.KSCAN_A: (_RIGHT, -1),
    pygame.KSCAN_SPACE: (_UP, 1),
    pygame.KSCAN_Z: (_UP, -1),
    pygame.KSCAN_RIGHT: (_YAW, 1),
    pygame.KSCAN_LEFT: (_YAW, -1),
    pygame.KSCAN_PAGEUP: (_PITCH, 1),
    pygame.KSCAN_PAGEDOWN: (_PITCH, -1),
    pygame.KSCAN_E: (_ROLL, 1),
    pygame.KSCAN_Q: (_ROLL, -1),
}
_EXPLORER_BUTTONS = {
    pygame.CONTROLLER_BUTTON_A: (_UP, 1),
    pygame.CONTROLLER_BUTTON_B: (_UP, -1),
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: (_ROLL, 1),
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: (_ROLL, -1),
}
EXPLORER_AXES = {
    pygame.CONTROLLER_AXIS_LEFTX: (_RIGHT, 1),
    pygame.CONTROLLER_AXIS_LEFTY: (_FORWARD, -1),
    pygame.CONTROLLER_AXIS_RIGHTX: (_YAW, 1),
    pygame.CONTROLLER_AXIS_RIGHTY: (_PITCH, -1),
}

_MAX_TURN_RATE = 1e5  # °/s, as in a replay


class ExplorerInput:
    def __init__(self) -> None:
        self._held: dict[tuple[int, int], tuple[int, int]] = {}  # by device and key
        self._mouse_delta = [0.0, 0.0]  # points that the mouse has moved right and up, and the view has not yet

    def handle(self, event: pygame.Event) -> bool:
        """Returns whether the event was a press that steers."""
        if event.type == pygame.KEYDOWN and event.scancode in _EXPLORER_KEYS:
            self._held[-1, event.scancode] = _EXPLORER_KEYS[event.scancode]
            return True
        if event.type == pygame.CONTROLLERBUTTONDOWN and event.button in _EXPLORER_BUTTONS:
            self._held[event.instance_id, event.button] = _EXPLORER_BUTTONS[event.button]
            return True
        if event.type == pygame.KEYUP:
            self._held.pop((-1, event.scancode), None)
        elif event.type == pygame.CONTROLLERBUTTONUP:
            self._held.pop((event.instance_id, event.button), None)
        elif event.type in (pygame.WINDOWFOCUSLOST, pygame.CONTROLLERDEVICEREMOVED):
            self.release()
        return False

    def release(self) -> None:
        self._held, self._mouse_delta = {}, [0.0, 0.0]

    def look(self, right: float, up: float) -> None:
        self._mouse_delta = [self._mouse_delta[0] + right, self._mouse_delta[1] + up]

    def command(self, feel: ExplorerParams, tilts: dict[int, float]) -> Command:
        """All of the mouse's movement goes into the next tick, so that the view never lags behind it."""
        amounts = [0.0] * 6
        for (index, way), tilt in (
            *((each, 1) for each in set(self._held.values())),
            *((EXPLORER_AXES[axis], tilt) for axis, tilt in tilts.items()),
        ):
            amounts[index] += way * tilt
        right, up, forward, *turns = (max(-1.0, min(1.0, amount)) for amount in amounts)
        looked, self._mouse_delta = [*self._mouse_delta, 0], [0.0, 0.0]
        rates = (
            turn * feel.turn_speed + points * feel.mouse_speed * TICK_RATE
            for turn, points in zip(turns, looked, strict=True)
        )
        yaw, pitch, roll = (round(max(-_MAX_TURN_RATE, min(_MAX_TURN_RATE, rate)), 6) for rate in rates)
        return Command(move=(right, up, forward), turn=(yaw, pitch, roll))
