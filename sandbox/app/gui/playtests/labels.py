"""The words, icons and colours with which the GUI shows runs and their events."""

from __future__ import annotations

from imgui_bundle import ImVec4

from sandbox.analysis.playtests.formatting import count_text, time_text
from sandbox.app.gui.widgets import gui_color
from sandbox.app.playtests.runs.events import OUTCOME_COLORS, EventKind
from sandbox.level.playtests.run import Outcome, Playtest

DOT_ICON = "\uf111"
# The markers' colours, lightened for a dark panel.
EVENT_ICONS: dict[EventKind, tuple[str, ImVec4]] = {
    "death": ("\uf00d", gui_color("#ff7468")),
    "give-up": ("\uf04d", gui_color("#ffa733")),
    "mark": ("\uf06a", gui_color("#bb8cff")),
}
OUTCOME_LABELS: dict[Outcome, str] = {
    "won": "Won",
    "restarted": "Restarted",
    "quit": "Quit",
    "error": "Error",
    "unfinished": "Unfinished",
}


def outcome_color(outcome: Outcome) -> ImVec4:
    return gui_color(OUTCOME_COLORS[outcome])


def run_name(run: Playtest) -> str:
    """Lead with the folder or the zip that it came in, since its file's name is long and says little."""
    return f"{run.sender}, run {run.id[:8]}" if run.sender else run.source.removesuffix(".json")


def run_summary(run: Playtest) -> str:
    """Return, say, "Won at 0:41.2, 3 deaths"."""
    deaths = f", {count_text(len(run.deaths), 'death')}" * bool(run.deaths)
    return f"{OUTCOME_LABELS[run.outcome]} at {time_text(run.seconds)}{deaths}"
