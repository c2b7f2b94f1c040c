"""The state of the user interface: which panels are open, the selection and the notices."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from sandbox.app.layout import Layout
from sandbox.render.passes.picking import Pick
from sandbox.render.view import PaneLayout

PanelPage = Literal["parameters", "presets", "nodes", "lab", "editor", "map", "playtests"]

PANEL_COLOR = "#1f2739"
_ROLE_COLORS = {
    "solid": "#3f74ff",
    "one_way": "#38c8f0",
    "ladder": "#d99a3d",
    "hazard": "#ff3b3b",
    "enemy": "#c05cff",
    "coin": "#f2c500",
    "spawn": "#3ad13a",
    "goal": "#ff5fc8",
}

_MAX_NOTICES = 4
_GRAPH_FRAMES = 180


class FileRequest(NamedTuple):
    """Asks the file dialog for a path."""

    title: str
    suffixes: tuple[str, ...]  # of the files to list, such as ".png"
    start: Path  # a folder; or, to save, the suggested path
    on_chosen: Callable[[Path], None]
    saves: bool = False  # the file need not exist
    replaces: bool = True  # saving may overwrite a file, after a question
    verb: str = ""  # on the button, if not "Open" or "Save"
    recent: tuple[Path, ...] = ()  # files to offer beside the places
    lists: Callable[[Path], bool] | None = None  # narrows the list further, by a file's content
    takes_folder: bool = False  # a folder may be chosen too


class Question(NamedTuple):
    """Asks the user to choose, in a modal dialog."""

    text: str
    answers: Mapping[str, Callable[[], None]]  # by label; Return gives the first
    cancel: str = "Cancel"


class Notice(NamedTuple):
    """A short message that is shown at the bottom of the viewport until it expires."""

    text: str
    warning: bool
    expires_at: float  # s, compared with UiState.time


@dataclass
class UiState:
    """Interface state that the actions, the input handlers and the GUI share. It does not depend on ImGui."""

    panes: PaneLayout = "split"
    layout: Layout = field(default_factory=Layout)  # remembered between runs
    panel_open: bool = False
    page: PanelPage = "parameters"  # the side panel's page
    quit_dialog_open: bool = False  # asks about unsaved work
    copy_dialog_open: bool = False  # offers to copy an installed level
    file_request: FileRequest | None = None  # the file dialog is open
    question: Question | None = None
    help_open: bool = False
    command_palette_open: bool = False
    graph_open: bool = False
    inspector_open: bool = False
    selected: Pick | None = None
    map_selection: str | None = None  # the key of a row of the Map page
    map_hover: str | None = None  # likewise
    playtest_overview: bool = False  # outside the editor, all of the level's playtests play in place of the game
    playtest_opened: bool = False  # one playtest is on the timeline
    running: bool = True  # False ends the main loop
    time: float = 0.0  # s since the start
    dropped_files: list[Path] = field(default_factory=list)  # in this frame
    notices: list[Notice] = field(default_factory=list)
    frame_times: deque[float] = field(default_factory=lambda: deque(maxlen=_GRAPH_FRAMES))  # s

    @property
    def modal_open(self) -> bool:
        """Whether a dialog is keeping the keys and the mouse from the level."""
        return bool(self.file_request or self.question or self.quit_dialog_open or self.copy_dialog_open)

    @property
    def throw_lab_open(self) -> bool:
        return self.panel_open and self.page == "lab"

    @property
    def map_page_open(self) -> bool:
        return self.panel_open and self.page == "map"

    @property
    def playtests_page_open(self) -> bool:
        return self.panel_open and self.page == "playtests"

    def notify(self, text: str, *, warning: bool = False, seconds: float = 0) -> None:
        """Show a notice. It replaces any older notice with the same text before the first colon."""
        topic = text.partition(": ")[0]
        others = [notice for notice in self.notices if notice.text.partition(": ")[0] != topic]
        expires_at = self.time + (seconds or (8 if warning else 3.5))
        self.notices = [*others, Notice(text, warning, expires_at)][-_MAX_NOTICES:]

    def dismiss(self, prefix: str) -> None:
        """Remove the notices that start with `prefix`."""
        self.notices = [notice for notice in self.notices if not notice.text.startswith(prefix)]

    def advance(self, seconds: float) -> None:
        """Record a frame's duration and expire old notices."""
        self.time += seconds
        self.frame_times.append(seconds)
        self.notices = [notice for notice in self.notices if notice.expires_at > self.time]


def role_color(role: str) -> str:
    """Return the colour of a map's role or object type, in the Map page and in the outlines of the flat view."""
    return _ROLE_COLORS.get(role, "#2fc6b0")
