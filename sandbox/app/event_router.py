"""Decides who gets each window event: a dialog, the GUI, the editor, the game or an action."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from sandbox.app.actions import Actions
from sandbox.app.editor.controller import EditorInput
from sandbox.app.game_mode import GameMode
from sandbox.app.input.buttons import is_shortcut
from sandbox.app.input.event_queue import EventQueue
from sandbox.app.input.mouse import MouseInput
from sandbox.app.input.movement import ExplorerInput, PlayerInput
from sandbox.app.menus.action import Handler
from sandbox.app.menus.keymap import Keymap, works_while_typing
from sandbox.app.menus.runner import ActionRunner
from sandbox.app.play.session import Session
from sandbox.app.playtests.input import PlaytestInput
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Cursor, Viewport
from sandbox.app.vr.mode import VrMode

if TYPE_CHECKING:
    from sandbox.app.gui.root import Gui


@dataclass
class EventRouter:
    """Offers each event to the window's parts in order of priority, until one takes it."""

    session: Session
    ui: UiState
    viewport: Viewport
    cursor: Cursor
    gui: Gui
    actions: Actions
    keymap: Keymap
    action_runner: ActionRunner
    editor_input: EditorInput
    player_input: PlayerInput
    explorer_input: ExplorerInput
    mouse_input: MouseInput
    playtest_input: PlaytestInput
    vr_mode: VrMode
    game: GameMode | None
    _queue: EventQueue = field(default_factory=EventQueue, init=False)
    _deferred_handlers: list[Handler] = field(default_factory=list, init=False)

    def handle_events(self) -> bool:
        """Handle the events that are ready, and return whether there were any.

        A level that one of them opens is there for the next.
        """
        self.actions.levels.update()
        had_events = False
        for event in self._queue.events(self.gui):
            had_events = True
            self._handle(event)
            self.actions.levels.update()
            self.gui.await_dialog_focus()
        return had_events

    def run_deferred(self) -> None:
        """Run the handlers that were waiting for typed text to be committed."""
        while self._deferred_handlers and not self.gui.wants_keyboard:
            self._deferred_handlers.pop(0)(self.actions)

    def _handle(self, event: pygame.Event) -> None:
        gui = self.gui
        if self.ui.modal_open and self._handle_in_dialog(event):
            return
        gui.handle(event)
        self.cursor.track(event)
        self.player_input.buttons.track_releases(event)
        if self.game:
            if self.game.asks_to_quit(event):
                self.ui.running = False
            else:
                self.game.handle(event)
        elif event.type == pygame.DROPFILE:
            self.ui.dropped_files.append(Path(event.file))
        elif not (event.type == pygame.KEYDOWN and event.key != pygame.K_ESCAPE and gui.list_open):
            self._handle_with_tools(event)

    def _handle_with_tools(self, event: pygame.Event) -> None:
        gui = self.gui
        if self.action_runner.handle(event, over_gui=gui.wants_mouse):
            return
        mode_input = self.editor_input if self.session.editing else self.playtest_input
        if mode_input.handle(event, over_gui=gui.wants_mouse, typing=gui.wants_keyboard):
            return
        if self.vr_mode.emulator:
            self.vr_mode.emulator.handle(event, gui.wants_mouse)
        self.mouse_input.handle(event, gui.wants_mouse, may_grab=not self.vr_mode.emulator)
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self._run_after_typing(lambda actions: actions.files.request_quit())
        if self.session.editing or (gui.wants_keyboard and event.type == pygame.KEYDOWN):
            self._handle_controls(event)
        else:
            self._handle_in_play(event)

    def _handle_in_dialog(self, event: pygame.Event) -> bool:
        """Keep presses from the level while a dialog is open. Releases go on, so that no key sticks."""
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.ui.file_request = self.ui.question = None
        if event.type not in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN, pygame.MOUSEWHEEL, pygame.CONTROLLERBUTTONDOWN):
            return False
        if event.type == pygame.KEYDOWN:
            (self.gui.file_dialog if self.ui.file_request else self.gui.dialogs).handle_key(event)
        if not (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
            self.gui.handle(event)
        return True

    def _handle_in_play(self, event: pygame.Event) -> None:
        """Offer an event to the project's buttons first, since they win over the tools."""
        buttons, session = self.player_input.buttons, self.session
        if (
            session.clock.paused
            and not session.rewinder.will_resume
            and is_shortcut(event)
            and self.keymap.action_for(event)
        ):
            buttons.forget_taps()  # Ctrl may be one of the buttons
        else:
            event = buttons.without_bound_modifiers(event)
        was_waiting, control = buttons.tool_key_next, buttons.press(event)
        if buttons.tool_key_next and not was_waiting:
            self.ui.notify("Next key: for the tools, not for the game.")
        elif was_waiting and not buttons.tool_key_next:
            self.ui.dismiss("Next key")
        if control is None:
            self._handle_controls(event)
            return
        session.take_over()
        if not buttons.map.takes_from_movement(control):
            self._handle_movement(event)

    def _handle_controls(self, event: pygame.Event) -> None:
        """Give an event to movement, to rewinding or to a tool."""
        gui, shortcut, action = self.gui, is_shortcut(event), self.keymap.action_for(event)
        if event.type == pygame.KEYDOWN and gui.wants_keyboard and not shortcut:
            self.player_input.release_keys()
            self.explorer_input.release()
        elif not (shortcut or (action and action.editor_only)) and self._handle_movement(event):
            self.session.take_over()
        elif self._is_rewind_event(event):
            self.session.rewinder.set_rewinding(event.type in (pygame.KEYDOWN, pygame.CONTROLLERBUTTONDOWN))
        elif action:
            if not (shortcut and gui.wants_keyboard):
                action.run_from_key(self.actions)
            elif works_while_typing(action):
                self._run_after_typing(action.run_from_key)

    def _run_after_typing(self, handler: Handler) -> None:
        """Run a handler once any text being typed has been committed, so that the text counts as a change."""
        if not self.gui.wants_keyboard and not self._deferred_handlers:
            handler(self.actions)
            return
        if not self._deferred_handlers:
            self.gui.commit_text()
        self._deferred_handlers.append(handler)

    def _handle_movement(self, event: pygame.Event) -> bool:
        """Feed an event to both movement inputs, and return whether it moves the one in control.

        Both get every event, so that no key sticks when control passes between the player and the explorer.
        """
        player, explorer = self.player_input.handle(event), self.explorer_input.handle(event)
        return explorer if self.viewport.exploring else player

    def _is_rewind_event(self, event: pygame.Event) -> bool:
        """Whether the event presses or releases rewind. In the editors, Backspace deletes instead."""
        if event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            return bool(event.button == pygame.CONTROLLER_BUTTON_LEFTSHOULDER and not self.session.editing)
        if event.type == pygame.KEYDOWN:
            deletes = self.session.editing or self.viewport.editing_nodes or self.gui.wants_keyboard
            return event.key == pygame.K_BACKSPACE and not deletes
        return event.type == pygame.WINDOWFOCUSLOST or (event.type == pygame.KEYUP and event.key == pygame.K_BACKSPACE)
