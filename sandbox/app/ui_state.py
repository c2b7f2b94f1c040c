"""How the window is arranged, and what the user is being told."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sandbox.render.passes.picking import Pick
from sandbox.render.view import PaneLayout

PanelPage = Literal["parameters", "nodes", "lab", "editor"]

PANEL_WIDTH = 400  # points
PANEL_COLOR = "#1f2739"

_MAX_NOTICES = 4
_GRAPH_FRAMES = 180


class Notice(NamedTuple):
    text: str
    warning: bool
    expires_at: float  # s on the desk's clock


@dataclass
class UiState:
    panes: PaneLayout = "split"
    panel_open: bool = False
    page: PanelPage = "parameters"  # of the panel
    quit_dialog_open: bool = False  # the user is being asked about unsaved work
    copy_dialog_open: bool = False  # the user is being offered a copy of an installed level
    help_open: bool = False
    graph_open: bool = False
    inspector_open: bool = False
    selected: Pick | None = None
    running: bool = True  # the main loop goes on
    time: float = 0.0  # s since the start
    notices: list[Notice] = field(default_factory=list)
    frame_times: deque[float] = field(default_factory=lambda: deque(maxlen=_GRAPH_FRAMES))  # s

    @property
    def throw_lab_open(self) -> bool:
        return self.panel_open and self.page == "lab"

    def notify(self, text: str, *, warning: bool = False, seconds: float = 0) -> None:
        topic = text.partition(": ")[0]  # a notice takes the place of an older one that begins alike
        others = [notice for notice in self.notices if notice.text.partition(": ")[0] != topic]
        self.notices = [*others, Notice(text, warning, self.time + (seconds or (8 if warning else 3.5)))][
            -_MAX_NOTICES:
        ]

    def dismiss(self, start: str) -> None:
        self.notices = [notice for notice in self.notices if not notice.text.startswith(start)]

    def advance(self, seconds: float) -> None:
        self.time += seconds
        self.frame_times.append(seconds)
        self.notices = [notice for notice in self.notices if notice.expires_at > self.time]
