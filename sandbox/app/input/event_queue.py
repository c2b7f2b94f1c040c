"""Queues window events in order, holding each back until it is known whether ImGui or the game should get it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import Protocol

import pygame

_TYPING_EVENTS = (pygame.KEYDOWN, pygame.KEYUP, pygame.TEXTINPUT)
_SHORTCUT_MODIFIERS = pygame.KMOD_CTRL | pygame.KMOD_ALT | pygame.KMOD_GUI


class TextFocus(Protocol):
    """What the event queue needs to know about the GUI's text fields. `Gui` implements it."""

    text_input_active: bool | None
    focus_changing: bool

    def has_stale_hover(self, event: pygame.Event) -> bool: ...
    def loses_focus_on(self, event: pygame.Event) -> bool: ...
    def commit_text(self) -> None: ...


class EventQueue:
    """Delays events while ImGui's keyboard focus is changing.

    ImGui takes several frames to process a click. A Backspace typed meanwhile would delete the object, not a digit.
    """

    def __init__(self) -> None:
        self._pending = deque[pygame.Event]()
        self._unfocusing_click: pygame.Event | None = None  # the last click that left a text field

    def events(self, gui: TextFocus) -> Iterator[pygame.Event]:
        """Yield the events that are ready. Handle each one before taking the next."""
        for event in pygame.event.get():
            self._pending.append(event)
            if not gui.text_input_active and (text := _typed_text(event)):  # SDL sends text only to a focused field
                self._pending.append(pygame.Event(pygame.TEXTINPUT, text=text))
        while self._pending and not self._must_wait(self._pending[0], gui):
            yield self._pending.popleft()

    def _must_wait(self, event: pygame.Event, gui: TextFocus) -> bool:
        if gui.has_stale_hover(event):
            return True
        if event is not self._unfocusing_click and gui.loses_focus_on(event):
            self._unfocusing_click = event  # commit the text before the click changes the selection
            gui.commit_text()
        return gui.focus_changing and (event is self._unfocusing_click or event.type in _TYPING_EVENTS)


def _typed_text(event: pygame.Event) -> str:
    """Return the text that a key press types, if known. Without SDL text input, Shift is known only for letters."""
    text: str = getattr(event, "unicode", "") if event.type == pygame.KEYDOWN else ""
    if not (text and text.isprintable()) or event.mod & _SHORTCUT_MODIFIERS:
        return ""
    return text if text.isalpha() or not event.mod & pygame.KMOD_SHIFT else ""
