"""Owns ImGui, and lays out everything that it shows."""

from __future__ import annotations

import pygame
from imgui_bundle import ImVec2, imgui, implot
from imgui_bundle.python_backends.opengl_backend_programmable import ProgrammablePipelineRenderer

from sandbox.app.actions import Actions
from sandbox.app.cursor import Cursor
from sandbox.app.desk import Desk
from sandbox.app.editor.editor import Editor
from sandbox.app.foresight import Foresight
from sandbox.app.gui import backend, badge, help_sheet, inspector, overlays
from sandbox.app.gui.footer import Footer
from sandbox.app.gui.panel import Panel
from sandbox.app.gui.questions import Questions
from sandbox.app.gui.style import apply_style
from sandbox.app.gui.timeline_bar import TimelineBar
from sandbox.app.scout import Scout
from sandbox.app.thrower import Thrower
from sandbox.app.viewport import Viewport
from sandbox.app.vr.visit import Visit
from sandbox.app.workbench import Workbench

_LEAVING_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_ESCAPE, pygame.K_TAB)
_PRESSES = (imgui.internal.InputEventType.mouse_button, imgui.internal.InputEventType.key)


class Gui:
    def __init__(
        self,
        bench: Workbench,
        desk: Desk,
        viewport: Viewport,
        cursor: Cursor,
        actions: Actions,
        *,
        editor: Editor,
        thrower: Thrower,
        foresight: Foresight,
        scout: Scout,
        visit: Visit,
    ) -> None:
        self._bench, self._desk, self._viewport, self._cursor, self._scout = (bench, desk, viewport, cursor, scout)
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        self._plots = implot.create_context()
        implot.set_current_context(self._plots)
        self._io = imgui.get_io()
        self._io.set_ini_filename("")  # leave no imgui.ini in the user's folder
        self._io.config_drag_click_to_input_text = True
        self._context.config_nav_windowing_key_next = self._context.config_nav_windowing_key_prev = 0  # Ctrl+Tab
        apply_style()
        self.panel = Panel(bench, desk, viewport, thrower, editor, actions)
        self.questions = Questions(bench, desk, viewport, actions.files)
        self.timeline = TimelineBar(bench, viewport, actions.play)
        self._footer = Footer(bench, desk, viewport, cursor, foresight, visit)
        backend.share_clipboard()
        self.listening: bool | None = None  # whether SDL is sending text
        self.settling = False  # a click or a key may be about to enter or leave a field
        self._renderer = ProgrammablePipelineRenderer()  # type: ignore[no-untyped-call]

    @property
    def has_pointer(self) -> bool:
        return self._io.want_capture_mouse

    @property
    def has_keyboard(self) -> bool:
        return self._io.want_text_input

    @property
    def in_use(self) -> bool:
        """A control is being dragged or typed in."""
        return imgui.is_any_item_active()

    def finish_typing(self) -> None:
        backend.press_enter()
        self.settling = True

    def lags_behind(self, event: pygame.Event) -> bool:
        """Whether it is a click on the picture, from a pointer that ImGui last saw over a window of its own."""
        jumped = event.type == pygame.MOUSEBUTTONDOWN and self.has_pointer and not self._on_panel(event)
        return jumped and self._has_yet_to_take(imgui.internal.InputEventType.mouse_pos)

    def is_left_by(self, event: pygame.Event) -> bool:
        """Whether it is a click on the picture while a field has the keys."""
        pressed = event.type == pygame.MOUSEBUTTONDOWN and event.button <= pygame.BUTTON_RIGHT
        return pressed and self.has_keyboard and not self.has_pointer

    def close_lists(self) -> bool:
        """Returns whether any had been dropped down."""
        if opened := imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
            imgui.internal.close_popup_to_level(0, True)
        return opened

    def handle(self, event: pygame.Event) -> None:
        unseen = event.type == pygame.MOUSEMOTION and self._cursor.captured
        backend.feed(pygame.Event(pygame.WINDOWLEAVE) if unseen else event)
        self.settling |= self._may_move_focus(event)

    def build(self, seconds: float) -> None:
        bench, desk, viewport, io = self._bench, self._desk, self._viewport, self._io
        io.display_size, io.delta_time = ImVec2(*self._viewport.window.size), max(seconds, 1e-4)
        io.display_framebuffer_scale = ImVec2(self._viewport.density, self._viewport.density)
        self.settling = self.settling and self._has_yet_to_take(*_PRESSES)
        imgui.new_frame()  # it takes one press at a time, and tells a frame later whether a field has the keys
        self._footer.build(self.timeline.build())
        under_badge = badge.build(self._scout, bench, desk, viewport)
        overlays.pointer_readout(self._cursor, bench, viewport)
        if desk.panel:
            self.panel.build()
        if desk.graph:
            overlays.graph(desk, viewport, under_badge)
        if desk.inspector:
            inspector.build(bench, desk, viewport)
        if desk.help:
            help_sheet.build(bench, viewport)
        overlays.banner(bench, viewport)
        self.questions.build()
        imgui.render()
        self._listen_for_text(self.has_keyboard)

    def draw(self) -> None:
        self._renderer.render(imgui.get_draw_data())

    def free(self) -> None:
        imgui.set_current_context(self._context)
        self.panel.node_editor.free()
        self._renderer.shutdown()
        implot.destroy_context(self._plots)
        imgui.destroy_context(self._context)

    def _has_yet_to_take(self, *kinds: imgui.internal.InputEventType) -> bool:
        return any(each.type in kinds for each in self._context.input_events_queue)

    def _on_panel(self, click: pygame.Event) -> bool:
        return bool(self._desk.panel and click.pos[0] < self._viewport.panel_width)

    def _may_move_focus(self, event: pygame.Event) -> bool:
        if event.type == pygame.MOUSEBUTTONDOWN:
            return self.has_keyboard or self._on_panel(event)
        return event.type == pygame.KEYDOWN and event.key in _LEAVING_KEYS and self.has_keyboard

    def _listen_for_text(self, typing: bool) -> None:
        """Only in a field: an input method, as for Japanese, would otherwise take the letter keys for itself."""
        if typing != self.listening:
            self.listening = typing
            (pygame.key.start_text_input if typing else pygame.key.stop_text_input)()
