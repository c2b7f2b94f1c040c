"""The table of tool keys, and the name that an event has in it."""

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
# With Alt these belong to the desktop: Alt+F4 closes the window, and Alt+Tab leaves it.
_DESKTOP_KEYS = {pygame.K_TAB, *range(pygame.K_F1, pygame.K_F12 + 1)}


class Action(NamedTuple):
    keys: tuple[str, ...]
    help: str
    run: Handler | None = None


# By group, in the order of the manual.
ACTIONS: dict[str, list[Action]] = {
    group: [] for group in ("Play", "Time", "View", "Curved space", "Throwing", "VR", "Tools", "Editor", "Debug")
}


def action(group: str, keys: str, help: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        if taken := [key for key in keys.split() if _bound_to(key)]:
            raise ValueError(f"the key {taken[0]} is taken, so it cannot also be {help!r}")
        ACTIONS[group].append(Action(tuple(keys.split()), help, handler))
        return handler

    return register


def switch(group: str, key: str, help: str, parameter: str) -> None:
    """A key that turns a parameter on and off, without saving it."""
    action(group, key, help)(
        lambda program: program.bench.set_for_now({parameter: not program.bench.level.params[parameter]})
    )


def listed(group: str, keys: tuple[str, ...], help: str) -> None:
    """For the help alone: the controls or the mouse do the work."""
    ACTIONS[group].append(Action(keys, help))


def handler_for(event: pygame.Event) -> Handler | None:
    if event.type not in (pygame.KEYDOWN, pygame.CONTROLLERBUTTONDOWN):
        return None
    return _bound_to(_key_name(event) if event.type == pygame.KEYDOWN else _PAD.get(event.button, ""))


def _bound_to(name: str) -> Handler | None:
    return next((each.run for group in ACTIONS.values() for each in group if each.run and name in each.keys), None)


def _key_name(event: pygame.Event) -> str:
    if event.mod & pygame.KMOD_ALT and event.key in _DESKTOP_KEYS:
        return ""
    name = _DIGITS.get(event.scancode) or pygame.key.name(event.key, use_compat=False)
    name = name if name.isascii() and name else _BY_PLACE.get(event.scancode, "")
    if not event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
        return name
    return "Ctrl+Shift+Z" if event.mod & pygame.KMOD_SHIFT and name == "Z" else f"Ctrl+{name}"
