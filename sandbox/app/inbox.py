"""The window's events in order, each kept back until it is known whether ImGui or the game should have it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import Protocol

import pygame

_TYPING = (pygame.KEYDOWN, pygame.KEYUP, pygame.TEXTINPUT)
_SHORTCUT = pygame.KMOD_CTRL | pygame.KMOD_ALT | pygame.KMOD_GUI


class TextFocus(Protocol):
    """What the queue needs to know of the GUI's text fields."""

    listening: bool | None
    settling: bool

    def lags_behind(self, event: pygame.Event) -> bool: ...
    def is_left_by(self, event: pygame.Event) -> bool: ...
    def finish_typing(self) -> None: ...


class Inbox:
    """ImGui takes several frames over a click. A Backspace typed meanwhile would delete the object, not a digit."""

    def __init__(self) -> None:
        self._waiting = deque[pygame.Event]()
        self._leaving: pygame.Event | None = None  # the last click that ended some typing

    def events(self, gui: TextFocus) -> Iterator[pygame.Event]:
        """Handle each before asking for the next."""
        for event in pygame.event.get():
            self._waiting.append(event)
            if not gui.listening and (text := _text_of(event)):  # SDL sends none of its own until a field asks
                self._waiting.append(pygame.Event(pygame.TEXTINPUT, text=text))
        while self._waiting and not self._must_wait(self._waiting[0], gui):
            yield self._waiting.popleft()

    def _must_wait(self, event: pygame.Event, gui: TextFocus) -> bool:
        if gui.lags_behind(event):
            return True
        if event is not self._leaving and gui.is_left_by(event):
            self._leaving = event  # the field's text goes to the selection that it was typed for
            gui.finish_typing()
        return gui.settling and (event is self._leaving or event.type in _TYPING)


def _text_of(event: pygame.Event) -> str:
    """Without SDL's text, pygame knows what Shift does only to letters."""
    text: str = getattr(event, "unicode", "") if event.type == pygame.KEYDOWN else ""
    if not (text and text.isprintable()) or event.mod & _SHORTCUT:
        return ""
    return text if text.isalpha() or not event.mod & pygame.KMOD_SHIFT else ""
