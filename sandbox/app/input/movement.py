"""Keyboard and gamepad, boiled down to one Command a tick."""

from __future__ import annotations

from contextlib import suppress

import pygame
from pygame._sdl2 import controller

from sandbox.state import Command

# By physical key, so that WASD is the same cluster on every layout.
_PLAYER_KEYS = {
    pygame.KSCAN_LEFT: "left",
    pygame.KSCAN_A: "left",
    pygame.KSCAN_RIGHT: "right",
    pygame.KSCAN_D: "right",
    pygame.KSCAN_UP: "up",
    pygame.KSCAN_W: "up",
    pygame.KSCAN_DOWN: "down",
    pygame.KSCAN_S: "down",
    pygame.KSCAN_SPACE: "jump",
    pygame.KSCAN_Z: "jump",
}
_PLAYER_BUTTONS = {
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "down",
    pygame.CONTROLLER_BUTTON_A: "jump",
    pygame.CONTROLLER_BUTTON_B: "jump",
}
_DEAD_ZONE, _FULL_DEFLECTION = 0.2, 0.9  # of the stick's travel
_KEYBOARD = -1  # in place of a gamepad's number


class PlayerInput:
    def __init__(self) -> None:
        self._held: dict[tuple[int, int], str] = {}  # by device and key
        self._tapped: set[str] = set()  # pressed since the last tick, even if already let go
        self._axes: dict[tuple[int, int], float] = {}
        self._pads: dict[int, controller.Controller] = {}
        self._jump_was_held = False
        with suppress(pygame.error):  # the keyboard is enough
            controller.init()

    def handle(self, event: pygame.Event) -> bool:
        """Returns whether the event was a press that steers the player."""
        if event.type == pygame.KEYDOWN and event.scancode in _PLAYER_KEYS:
            return self._press((_KEYBOARD, event.scancode), _PLAYER_KEYS[event.scancode])
        if event.type == pygame.CONTROLLERBUTTONDOWN and event.button in _PLAYER_BUTTONS:
            return self._press((event.instance_id, event.button), _PLAYER_BUTTONS[event.button])
        if event.type == pygame.KEYUP:
            self._held.pop((_KEYBOARD, event.scancode), None)
        elif event.type == pygame.CONTROLLERBUTTONUP:
            self._held.pop((event.instance_id, event.button), None)
        elif event.type == pygame.CONTROLLERAXISMOTION:
            self._axes[event.instance_id, event.axis] = quantise_axis(event.value / 32767)
        elif event.type == pygame.CONTROLLERDEVICEADDED:
            with suppress(pygame.error):
                pad = controller.Controller(event.device_index)
                self._pads[pad.as_joystick().get_instance_id()] = pad
        elif event.type == pygame.CONTROLLERDEVICEREMOVED:
            self._pads.pop(event.instance_id, None)
            self._release_device(event.instance_id)
        elif event.type == pygame.WINDOWFOCUSLOST:  # no key-up will come
            self._held, self._axes, self._tapped = {}, {}, set()
        return False

    @property
    def active(self) -> bool:
        """Whether anything is steering."""
        return bool(self._held or self.axis(pygame.CONTROLLER_AXIS_LEFTX) or self.axis(pygame.CONTROLLER_AXIS_LEFTY))

    def release_keys(self) -> None:
        self._release_device(_KEYBOARD)

    def command(self) -> Command:
        held, tapped, self._tapped = {*self._held.values(), *self._tapped}, self._tapped, set()
        if "jump" in tapped and self._jump_was_held:
            # Let go and pressed again within one frame: the game must see the gap.
            held.remove("jump")
            self._tapped.add("jump")
        self._jump_was_held = "jump" in held
        stick = self.axis(pygame.CONTROLLER_AXIS_LEFTX), 0.0 - self.axis(pygame.CONTROLLER_AXIS_LEFTY)
        return Command.holding(held, stick=stick)

    def _press(self, key: tuple[int, int], button: str) -> bool:
        if key not in self._held:
            self._held[key] = button
            self._tapped.add(button)
        return True

    def _release_device(self, device: int) -> None:
        self._held = {key: button for key, button in self._held.items() if key[0] != device}
        self._axes = {key: tilt for key, tilt in self._axes.items() if key[0] != device}

    def axis(self, axis: int) -> float:
        return max((tilt for (_, each), tilt in self._axes.items() if each == axis), key=abs, default=0.0)


def quantise_axis(raw: float) -> float:
    """In steps of a twentieth, which keeps a trembling thumb out of replays."""
    size = min(max(abs(raw) - _DEAD_ZONE, 0) / (_FULL_DEFLECTION - _DEAD_ZONE), 1)
    return round(size * 20) * (1 if raw > 0 else -1) / 20
