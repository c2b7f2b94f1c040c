"""The panel and the overlays, in Dear ImGui. None of this is in a screenshot."""

from sandbox.app.gui.gui import Gui
from sandbox.app.gui.panel import PANEL_WIDTH

__all__ = ["PANEL_WIDTH", "Gui"]
