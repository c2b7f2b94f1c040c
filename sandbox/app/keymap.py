"""The table of tool keys, which `actions.py` fills, and the name that an event has in it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import pygame

if TYPE_CHECKING:
    from sandbox.app.program import Program

Handler = Callable[["Program"], None]

_PAD = {pygame.CONTROLLER_BUTTON_Y: "T", pygame.CONTROLLER_BUTTON_START: "P", pygame.CONTROLLER_BUTTON_BACK: "R"}
# For layouts with no Latin letters, where a tool key is known only by its place.
_BY_PLACE = {pygame.KSCAN_A + index: chr(ord("A") + index) for index in range(26)}
# And the digits always are, since on some layouts they need Shift.
_DIGITS = {pygame.KSCAN_1 + index: digit for index, digit in enumerate("1234567890")}


class Action(NamedTuple):
    group: str
    keys: tuple[str, ...]
    help: str
    run: Handler | None = None  # None for what the controls or the mouse do


ACTIONS: list[Action] = []


def action(group: str, keys: str, help: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        ACTIONS.append(Action(group, tuple(keys.split()), help, handler))
        return handler

    return register


def handler_for(event: pygame.Event) -> Handler | None:
    name = None
    if event.type == pygame.CONTROLLERBUTTONDOWN:
        name = _PAD.get(event.button)
    elif event.type == pygame.KEYDOWN:
        name = _DIGITS.get(event.scancode) or pygame.key.name(event.key, use_compat=False)
        name = name if name.isascii() and name else _BY_PLACE.get(event.scancode, "")
        name = (
            "Ctrl+" + "Shift+" * bool(event.mod & pygame.KMOD_SHIFT and name == "Z") + name
            if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI)
            else name
        )
    return next((each.run for each in ACTIONS if each.run and name in each.keys), None)
