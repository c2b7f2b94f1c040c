"""The part of the window that shows the level, and the mouse cursor within it.

Sizes are in points (logical pixels) unless the name says pixels.
"""

from __future__ import annotations

import pygame

from sandbox.app.layout import MIN_EDITOR_PANEL_WIDTH, Layout
from sandbox.app.platform.window import Window
from sandbox.app.play.session import Session
from sandbox.app.ui_state import UiState
from sandbox.level.files.errors import Problem
from sandbox.render.passes.picking import Pick
from sandbox.render.renderer import Renderer
from sandbox.render.view import DIAGRAM_FRACTION, PaneLayout, View
from sandbox.util.types import Point

MENU_BAR_HEIGHT = 24  # points

_MIN_WIDTH, _MIN_SPLIT_WIDTH = 200, 480  # points beside the panel: for any view, and for the split view
_MIN_EDITING_WIDTH = 100  # points; the editor's left panel cannot be closed, so any strip beside it is the view
_MIN_UPRIGHT_SPLIT_WIDTH = 640  # points, of a view that is higher than wide; with less the diagram is a thin strip
MIN_FULL_EDITOR_WIDTH = 2 * MIN_EDITOR_PANEL_WIDTH + _MIN_WIDTH  # points of a window with both editor panels

_SNAP, _FINE_SNAP = 0.25, 0.01  # m


class Viewport:
    """The viewport's rectangle in the window, its current mode, and the View that was last drawn in it."""

    def __init__(self, window: Window, renderer: Renderer, session: Session, ui: UiState) -> None:
        self.window, self.renderer, self._session, self._ui = window, renderer, session, ui
        self.in_vr = False  # a headset or its emulator moves the camera
        self.trail_problems: list[Problem] = []  # a script's error in the predicted future
        self.sound_errors: list[Problem] = []  # files that cannot be played
        self.sound_warnings: list[Problem] = []  # names in scripts that no sound has
        self.view = View(session.level, session.snapshot, window.pixels, ui.panes)  # drawn in the last frame

    @property
    def problems(self) -> list[Problem]:
        """The errors and warnings that the banner shows."""
        session, renderer = self._session, self.renderer
        predicted = () if session.failure else self.trail_problems  # or the same error would show twice
        errors = dict.fromkeys([*session.problems, *session.script_problems, *renderer.problems, *predicted])
        return [*errors, *renderer.warnings, *self.sound_errors, *self.warnings]

    @property
    def warnings(self) -> list[Problem]:
        """Those of `problems` that the banner shows as mere warnings."""
        return [*self._session.warnings, *self.sound_warnings, *self.import_warnings]

    @property
    def import_warnings(self) -> list[Problem]:
        conversion = self._session.files.conversion
        return conversion.warnings if conversion else []

    @property
    def side_view(self) -> bool:
        return self._session.level.params.camera.mode == "side" and not self.in_vr

    @property
    def exploring(self) -> bool:
        """Whether the explorer has the camera and the movement keys."""
        suspended = self.side_view or self._session.editing or self._ui.playtest_overview
        return self._session.simulation.snapshot.explorer is not None and not suspended

    @property
    def editing_nodes(self) -> bool:
        return self._ui.panel_open and self._ui.page == "nodes" and self._session.level.layout.terrain is not None

    @property
    def shows_editor_panels(self) -> bool:
        return self._ui.panel_open and self._ui.page == "editor" and self._session.editing

    @property
    def fits_both_panes(self) -> bool:
        width, height = self.size
        return not (self.left and width < _MIN_SPLIT_WIDTH) and width >= min(height, _MIN_UPRIGHT_SPLIT_WIDTH)

    @property
    def is_covered(self) -> bool:
        """Whether the window is so narrow that the side panel lies over the viewport."""
        return self._ui.panel_open and not self.left

    @property
    def panes(self) -> PaneLayout:
        """The panes to show: the user's choice, unless the diagram has no room or no use."""
        cramped = not self.fits_both_panes and self._ui.panes == "split"
        needs_room = self.editing_nodes or self._ui.throw_lab_open or self._ui.map_page_open
        needs_room |= self._ui.playtests_page_open or self._ui.playtest_overview
        needs_room |= self._ui.playtest_opened and self._ui.panel_open
        return "scene" if cramped or self.side_view or needs_room else self._ui.panes

    @property
    def density(self) -> float:
        """Pixels per point."""
        return self.window.pixels[0] / self.window.size[0]

    @property
    def panel_width(self) -> int:
        """The side panel's width, in points."""
        layout = self._ui.layout
        if self.shows_editor_panels:
            return self._fitted(layout.editor_panel_width, MIN_EDITOR_PANEL_WIDTH, self.properties_width)
        if self.editing_nodes:
            return max(Layout.panel_width, round(self.window.size[0] * layout.node_editor_fraction))
        return self._fitted(layout.panel_width, Layout.panel_width, 0)

    def _fitted(self, width: int, least: int, others: int) -> int:
        """Narrow a panel, as far as `least` points, to leave room for the viewport beside `others` points."""
        return min(width, max(self.window.size[0] - others - _MIN_WIDTH, least))

    @property
    def left(self) -> int:
        """The viewport's left edge, in points. In a narrow window it is 0, and the panel overlaps the viewport."""
        least = _MIN_EDITING_WIDTH if self.shows_editor_panels else _MIN_WIDTH
        return self.panel_width if self._ui.panel_open and self.window.size[0] >= self.panel_width + least else 0

    @property
    def top(self) -> int:
        """The viewport's top edge, in points."""
        return MENU_BAR_HEIGHT * self._ui.layout.menu_bar

    @property
    def properties_width(self) -> int:
        """The width of the editor's right panel in points, or 0 if it is closed or has no room."""
        if not self.shows_editor_panels or self.window.size[0] < MIN_FULL_EDITOR_WIDTH:
            return 0
        layout = self._ui.layout
        left = min(layout.editor_panel_width, Layout.editor_panel_width)
        return self._fitted(layout.properties_width, MIN_EDITOR_PANEL_WIDTH, left)

    @property
    def right(self) -> int:
        """The viewport's right edge, in points."""
        return self.window.size[0] - self.properties_width

    @property
    def size(self) -> tuple[int, int]:
        """The viewport's size, in points."""
        return self.right - self.left, max(self.window.size[1] - self.top, 1)

    @property
    def full_size(self) -> tuple[int, int]:
        """The size that the viewport would have with no menu bar, in points. A saved screenshot has this size."""
        return self.size[0], self.window.size[1]

    @property
    def framing_aspect(self) -> float:
        """The aspect ratio of the scene pane with no panel open and the divider where it starts."""
        width, height = self.window.size
        return (width - round(width * DIAGRAM_FRACTION) * (self.panes == "split")) / height

    @property
    def pixels(self) -> tuple[int, int]:
        width, height = round(self.right * self.density) - self.left_pixels, self.window.pixels[1]
        return max(width, 1), max(height - round(self.top * self.density), 1)

    @property
    def left_pixels(self) -> int:
        return round(self.left * self.density)

    @property
    def metres_per_point(self) -> float:
        """The scale of the last frame at the camera's target, or 0 before the first."""
        if (frame := self.renderer.frame) is None:
            return 0
        half_height = frame.camera.half_size[1] * (1 if frame.camera.orthographic else frame.camera.distance)
        return 2 * half_height / self.size[1]

    def contains(self, pixel: Point) -> bool:
        """Return whether a pixel, measured from the viewport's top left, is inside it."""
        return 0 <= pixel[0] < self.pixels[0] and pixel[1] >= 0

    @property
    def scene_span(self) -> tuple[float, float]:
        """The left and right edges of the scene pane in points, or of the whole viewport if it shows no scene."""
        return self.left, self.left + (self.view.scene_width or self.view.size[0]) / self.density


class Cursor:
    """The cursor's position, what it hovers over, and whether the window has captured it."""

    def __init__(self, viewport: Viewport, session: Session) -> None:
        self._viewport, self._session = viewport, session
        self._window_position: Point | None = None  # points
        self.hover: Pick | None = None
        self.captured = False  # for the explorer's mouse look

    @property
    def position(self) -> Point | None:
        """The position in points from the viewport's top left, or None if it is unknown."""
        at, viewport = self._window_position, self._viewport
        return at and (at[0] - viewport.left, at[1] - viewport.top)

    @property
    def pixel(self) -> Point | None:
        """The position in framebuffer pixels from the viewport's top left."""
        density = self._viewport.density
        return self.position and ((self.position[0] + 0.5) * density, (self.position[1] + 0.5) * density)

    @property
    def snapped_position(self) -> Point | None:
        """The hovered position in the level, snapped to 0.25 m, or to 0.01 m while Shift is held."""
        if self.hover is None:
            return None
        snap = _FINE_SNAP if pygame.key.get_mods() & pygame.KMOD_SHIFT else _SNAP
        position = self._session.level.layout.to_2d(self.hover.position)
        x, y = (round(round(value / snap) * snap, 2) + 0.0 for value in position)
        return x, y

    def track(self, event: pygame.Event) -> None:
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN) and not self.captured:
            self._window_position = event.pos[0], event.pos[1]

    def clear_position(self) -> None:
        self._window_position = None

    def capture(self, captured: bool) -> None:
        if captured != self.captured:
            self.captured, self._window_position = captured, None
            self._viewport.window.capture_mouse(captured)

    def pick(self) -> Pick | None:
        """Find what the last frame drew under the cursor."""
        return self._viewport.renderer.pick(self.pixel) if self.pixel and self._viewport.contains(self.pixel) else None
