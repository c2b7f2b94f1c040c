"""The root of the GUI: owns the ImGui context and draws every panel and overlay."""

from __future__ import annotations

import pygame
from imgui_bundle import ImVec2, imgui, implot
from imgui_bundle.python_backends.opengl_backend_programmable import ProgrammablePipelineRenderer

from sandbox.app.actions import Actions
from sandbox.app.editor.controller import EditorInput
from sandbox.app.game_mode import GameMode
from sandbox.app.gui import pygame_backend
from sandbox.app.gui.editor.objects.scene_overlay import draw_object_overlay
from sandbox.app.gui.game.screens import GameScreens
from sandbox.app.gui.menus.command_palette import CommandPalette
from sandbox.app.gui.menus.menu_bar import MenuBar
from sandbox.app.gui.overlays.dialogs import Dialogs
from sandbox.app.gui.overlays.file_dialog import FileDialog
from sandbox.app.gui.overlays.footer import Footer
from sandbox.app.gui.overlays.help import Help
from sandbox.app.gui.overlays.inspector import Inspector
from sandbox.app.gui.overlays.script_output import draw_recent_output
from sandbox.app.gui.overlays.solver_badge import draw_solver_badge
from sandbox.app.gui.overlays.status import draw_cursor_readout, draw_frame_graph, draw_problem_banner
from sandbox.app.gui.overlays.timeline_bar import TimelineBar
from sandbox.app.gui.panels.pane_edges import draw_pane_edges
from sandbox.app.gui.panels.side_panel import SidePanel
from sandbox.app.gui.playtests.overview_bar import OverviewBar
from sandbox.app.gui.playtests.run_banner import RunBanner, draw_moment_tooltip
from sandbox.app.gui.textures import GuiTextures
from sandbox.app.gui.widgets import MARGIN, apply_style
from sandbox.app.input.throwing import GrabInput
from sandbox.app.menus.keymap import Keymap
from sandbox.app.menus.runner import ActionRunner
from sandbox.app.play.ghost_trail import GhostTrail
from sandbox.app.play.session import Session
from sandbox.app.play.solver_client import SolverClient
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Cursor, Viewport
from sandbox.app.vr.mode import VrMode

_UNDER_HUD = 56  # points from the viewport's top
_UNFOCUS_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_ESCAPE, pygame.K_TAB)
_PRESS_EVENTS = (imgui.internal.InputEventType.mouse_button, imgui.internal.InputEventType.key)


class Gui:
    """Feeds events to ImGui, builds its windows each frame, and reports whether it wants the mouse or keyboard."""

    def __init__(
        self,
        session: Session,
        ui: UiState,
        viewport: Viewport,
        cursor: Cursor,
        actions: Actions,
        *,
        editor_input: EditorInput,
        keymap: Keymap,
        runner: ActionRunner,
        grab_input: GrabInput,
        ghost_trail: GhostTrail,
        solver: SolverClient,
        vr_mode: VrMode,
        game: GameMode | None = None,
    ) -> None:
        self._session, self._ui, self._viewport, self._cursor, self._solver = (session, ui, viewport, cursor, solver)
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        self._plot_context = implot.create_context()
        implot.set_current_context(self._plot_context)
        self._io = imgui.get_io()
        self._io.set_ini_filename("")  # leave no imgui.ini in the user's folder
        self._io.config_drag_click_to_input_text = True
        self._context.config_nav_windowing_key_next = self._context.config_nav_windowing_key_prev = 0  # no Ctrl+Tab
        apply_style()
        self._textures = GuiTextures()
        self.panel = SidePanel(session, ui, viewport, grab_input, editor_input, self._textures, actions, keymap)
        self.file_dialog = FileDialog(session, ui, viewport, self.panel.centres, self._textures)
        self.dialogs = Dialogs(session, ui, viewport, actions.files)
        self.timeline = TimelineBar(session, viewport, actions.play)
        self._playtests = actions.playtests
        self.overview_bar = OverviewBar(actions.playtests, viewport, self.panel.centres)
        self._run_banner = RunBanner(actions.playtests, viewport, self.panel.centres)
        self._footer = Footer(
            session, ui, viewport, cursor, ghost_trail, vr_mode, keymap, editor_input, self._playtests
        )
        self.inspector, self.help = Inspector(session, ui, viewport), Help(session, viewport, keymap)
        self.menu_bar = MenuBar(keymap, runner)
        self.command_palette = CommandPalette(ui, viewport, keymap, runner, self.panel.search_parameters)
        self._runner, self._cursor_shape = runner, pygame.SYSTEM_CURSOR_ARROW
        self._editor_input = editor_input
        self._game = game and (game, GameScreens(game, session))
        pygame_backend.connect_clipboard()
        self.text_input_active: bool | None = None  # whether SDL is sending text
        self.focus_changing = False  # a queued click or key may be about to enter or leave a text field
        self._renderer = ProgrammablePipelineRenderer()  # type: ignore[no-untyped-call]

    @property
    def wants_mouse(self) -> bool:
        return self._io.want_capture_mouse or self._ui.modal_open

    @property
    def wants_keyboard(self) -> bool:
        return self._io.want_text_input

    @property
    def list_open(self) -> bool:
        """Whether a menu or a drop-down list is open, and so takes the keys."""
        has_own_keys = self.wants_keyboard or self._ui.modal_open or self._ui.command_palette_open
        return imgui.is_popup_open("", imgui.PopupFlags_.any_popup) and not has_own_keys

    @property
    def item_active(self) -> bool:
        """Whether a widget is being dragged or typed in."""
        return imgui.is_any_item_active()

    def commit_text(self) -> None:
        """Commit the text being typed, as if Enter had been pressed. The command palette closes instead."""
        self._ui.command_palette_open = False
        pygame_backend.press_enter()
        self.focus_changing = True

    def await_dialog_focus(self) -> None:
        """Hold back typing until the file dialog's name field, or the command palette, has the keyboard."""
        has_field = self.file_dialog.has_text_field or self._ui.command_palette_open
        self.focus_changing |= has_field and not self.wants_keyboard

    def has_stale_hover(self, event: pygame.Event) -> bool:
        """Whether the event is a click in the viewport while ImGui still thinks the cursor is over the GUI."""
        jumped = event.type == pygame.MOUSEBUTTONDOWN and self.wants_mouse and not self._on_panel(event)
        return jumped and self._has_queued(imgui.internal.InputEventType.mouse_pos)

    def loses_focus_on(self, event: pygame.Event) -> bool:
        """Whether the event is a click in the viewport while a text field has the keyboard."""
        pressed = event.type == pygame.MOUSEBUTTONDOWN and event.button <= pygame.BUTTON_RIGHT
        return pressed and self.wants_keyboard and not self.wants_mouse

    def close_popups(self) -> bool:
        """Close any open drop-down list, and return whether there was one."""
        if opened := imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
            imgui.internal.close_popup_to_level(0, True)
        return opened

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.KEYMAPCHANGED:
            self._viewport.window.forget_keyboard()
        hidden = event.type == pygame.MOUSEMOTION and self._cursor.captured
        pygame_backend.feed_event(pygame.Event(pygame.WINDOWLEAVE) if hidden else event)
        self.focus_changing |= self._may_move_focus(event)

    def build(self, seconds: float) -> None:
        """Lay out this frame's windows and run their widgets."""
        io = self._io
        io.display_size, io.delta_time = ImVec2(*self._viewport.window.size), max(seconds, 1e-4)
        io.display_framebuffer_scale = ImVec2(self._viewport.density, self._viewport.density)
        self.focus_changing = self.focus_changing and self._has_queued(*_PRESS_EVENTS)
        navigation = imgui.ConfigFlags_.nav_enable_keyboard  # at other times, the arrows and Space are the game's
        io.config_flags = io.config_flags | navigation if self.list_open else io.config_flags & ~navigation
        imgui.new_frame()  # ImGui takes one press per frame, and reports keyboard focus a frame later
        self._draw_game(*self._game) if self._game else self._draw_tools()
        self._show_cursor()
        imgui.render()
        typing_in_game = bool(self._game and self._game[0].typing)
        self._set_text_input(self.wants_keyboard or self.file_dialog.has_text_field or typing_in_game)
        self.await_dialog_focus()

    def _draw_game(self, game: GameMode, screens: GameScreens) -> None:
        """Draw a game's screens, and the errors. Lints are for the designer."""
        screens.draw(self._viewport.window.size)
        if not game.shows_problems:
            return
        lints = [*self._session.warnings, *self._viewport.import_warnings]
        errors = [each for each in self._viewport.problems if each not in lints]
        draw_problem_banner(self._session, self._viewport, [*errors, *game.flow.problems])

    def _draw_tools(self) -> None:
        session, ui, viewport = self._session, self._ui, self._viewport
        bottom = self._footer.draw((self.overview_bar if self._playtests.in_overview else self.timeline).draw())
        under_badge = self._draw_corner()
        draw_cursor_readout(self._cursor, session, viewport)
        if ui.panel_open:
            self.panel.draw()
        if session.editing:
            draw_object_overlay(self._editor_input, viewport, self.panel.centres)
        problems = [each for each in viewport.problems if not (ui.map_page_open and each in viewport.import_warnings)]
        top = max(draw_problem_banner(session, viewport, problems), viewport.top + _UNDER_HUD)
        if (under_run := self._run_banner.draw(top)) > top:
            top = under_badge = under_run
        if ui.graph_open:
            draw_frame_graph(ui, viewport, under_badge)
        if ui.inspector_open:
            self.inspector.draw(top, bottom)
        elif not ui.help_open:
            draw_recent_output(session, viewport, top)
        if ui.help_open:
            self.help.draw()
        elif not ui.modal_open:
            draw_pane_edges(ui, viewport, self.panel.centres)
        if ui.layout.menu_bar:
            self.menu_bar.draw()
        self.command_palette.draw()
        self.dialogs.draw()
        self.file_dialog.draw()

    def _draw_corner(self) -> float:
        """Draw a playtest's tooltip, or else the solver's badge, and return the y in points under that."""
        playtests, viewport = self._playtests, self._viewport
        if playtests.highlighted and not self.wants_mouse and not self._editor_input.drag:
            draw_moment_tooltip(playtests.highlighted, "Click to open" * playtests.takes_clicks)
        if playtests.in_overview or playtests.opening or playtests.opened:
            return viewport.top + MARGIN + 22 * viewport.side_view
        return draw_solver_badge(self._solver, self._ui, viewport)

    def render(self) -> None:
        self._renderer.render(imgui.get_draw_data())
        self._textures.free_unused()

    def free(self) -> None:
        imgui.set_current_context(self._context)
        self.panel.node_editor.free()
        self._textures.free()
        self._renderer.shutdown()
        implot.destroy_context(self._plot_context)
        imgui.destroy_context(self._context)

    def _show_cursor(self) -> None:
        aiming = self._runner.awaiting_click and not self.wants_mouse
        shape = pygame.SYSTEM_CURSOR_CROSSHAIR if aiming else pygame_backend.wanted_cursor()
        if shape != self._cursor_shape:
            self._cursor_shape = shape
            self._viewport.window.set_cursor(shape)

    def _has_queued(self, *kinds: imgui.internal.InputEventType) -> bool:
        return any(each.type in kinds for each in self._context.input_events_queue)

    def _on_panel(self, click: pygame.Event) -> bool:
        viewport = self._viewport
        left, right = viewport.panel_width, viewport.window.size[0] - viewport.properties_width
        return bool(self._ui.panel_open and not left <= click.pos[0] < right)

    def _may_move_focus(self, event: pygame.Event) -> bool:
        if event.type == pygame.MOUSEBUTTONDOWN:
            return self.wants_keyboard or self._on_panel(event) or (self._ui.inspector_open and self.wants_mouse)
        return event.type == pygame.KEYDOWN and event.key in _UNFOCUS_KEYS and self.wants_keyboard

    def _set_text_input(self, typing: bool) -> None:
        """Enable SDL text input only in a field. Otherwise an IME, as for Japanese, would swallow the letter keys."""
        if typing != self.text_input_active:
            self.text_input_active = typing
            (pygame.key.start_text_input if typing else pygame.key.stop_text_input)()
