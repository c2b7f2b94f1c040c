"""The sizes of the panes and the other choices that the window remembers from one run to the next."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from sandbox.render.view import DIAGRAM_FRACTION, PaneLayout

MIN_EDITOR_PANEL_WIDTH = 220  # points


def _between(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"limits": (low, high)})


@dataclass
class Layout:
    """What is remembered. To remember another boolean or number, add a field: the settings file follows."""

    menu_bar: bool = True
    panes: PaneLayout = "split"  # in play
    window_width: int = _between(1280, 320, 16384)  # points, as are the other widths
    window_height: int = _between(720, 200, 16384)
    panel_width: int = _between(400, 380, 900)
    editor_panel_width: int = _between(280, MIN_EDITOR_PANEL_WIDTH, 600)
    properties_width: int = _between(310, MIN_EDITOR_PANEL_WIDTH, 600)
    properties_fraction: float = _between(0.55, 0.15, 0.85)  # of the right panel's height, for its upper part
    node_editor_fraction: float = _between(0.64, 0.3, 0.85)  # of the window's width
    diagram_fraction: float = _between(DIAGRAM_FRACTION, 0.2, 0.7)  # of the viewport's width
    show_grid: bool = True
    show_jump_arc: bool = True
    snap_step: float = _between(0.25, 0, 100)  # m; 0 is off

    def set_clamped(self, name: str, value: float) -> None:
        """Set a number, keeping it within its field's limits, and whole if the field is."""
        declared = next(each for each in fields(self) if each.name == name)
        low, high = declared.metadata["limits"]
        value = min(max(value, low), high)
        setattr(self, name, round(value) if declared.type == "int" else float(value))

    def reset(self) -> None:
        """Go back to the defaults. The window keeps its size."""
        for each in fields(self):
            if not each.name.startswith("window_"):
                setattr(self, each.name, each.default)
