"""The badge that shows whether the solver can still win this level and the others in its folder."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from imgui_bundle import ImVec4, imgui

from sandbox.analysis.solving.result import SolveResult
from sandbox.app.gui.widgets import (
    ACCENT,
    DIM,
    ERROR_BG,
    MARGIN,
    OVERLAY_BG,
    SUCCESS,
    TEXT,
    draw_text,
    gui_color,
    overlay_box,
)
from sandbox.app.play.solver_client import SolverClient
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Viewport
from sandbox.render.overlay.stretch_gauge import LEGEND_BOTTOM

_MAX_NAMES = 5
_MAX_WIDTH, _COIN_COUNTER_WIDTH = 320, 140  # points
_WON_ICON, _LOST_ICON, _BUSY_ICON, _SWATCH_ICON = "\uf00c", "\uf00d", "\uf252", "\uf0c8"
_PALE_RED, _VIOLET = gui_color("#ffb3aa"), gui_color("#c4b0ff")


def draw_solver_badge(solver: SolverClient, ui: UiState, viewport: Viewport) -> float:
    """Draw the badge, and return the y in points at which the space below it starts."""
    covered = viewport.problems or ui.help_open or ui.modal_open or viewport.is_covered
    lines = list(badge_lines(solver, viewport)) if solver.active and viewport.view.scene_width and not covered else []
    top = MARGIN + 22.0 * viewport.side_view  # below the side view's ruler
    if viewport.view.level.params.debug.stretch:
        top = LEGEND_BOTTOM * viewport.view.density / viewport.density + 6
    top += viewport.top
    if not lines:
        return top
    unsolved = solver.outcome is not None and solver.outcome.status in ("no route", "error")
    left, right = viewport.scene_span
    if right - left < _MAX_WIDTH + _COIN_COUNTER_WIDTH:  # narrow: show only the verdict, or the failures
        kept = [each for each in lines if each[0] == _LOST_ICON] or lines[:1]
        lines = [(icon, text.partition(": ")[0], color) for icon, text, color in kept]
        if solver.outcome and solver.outcome.error:
            lines.insert(1, ("", solver.outcome.error.place, TEXT))
    with overlay_box("badge", (right - MARGIN, top), (1, 0), ERROR_BG if unsolved else OVERLAY_BG):
        for icon, text, color in lines:
            draw_text(icon, _VIOLET if icon == _SWATCH_ICON else TEXT if unsolved else color)
            imgui.same_line(30)
            draw_text(text, TEXT if unsolved else color, min(_MAX_WIDTH, max(right - left - _COIN_COUNTER_WIDTH, 130)))
        return top + imgui.get_window_height() + 6


def badge_lines(solver: SolverClient, viewport: Viewport) -> Iterator[tuple[str, str, ImVec4]]:
    """Yield the icon, text and colour of each line."""
    outcome = solver.outcome
    if solver.error:
        yield _LOST_ICON, solver.error, ACCENT
        return
    has_goal = solver.has_win_condition
    if has_goal and outcome is None:
        yield _BUSY_ICON, "Searching for a route", DIM
    elif outcome:
        yield from _outcome_lines(outcome)
    if outcome and outcome.explored and (missed := len(outcome.coins_missed)):
        yield "", f"{missed} coin{'s' * (missed > 1)} not reached", ACCENT
    if viewport.view.reach_mask:
        when = "reached" if outcome and outcome.explored else "reached so far"
        yield _SWATCH_ICON, f"Ground {when}: press 8 to hide", _VIOLET
    yield from _other_level_lines(solver.other_levels, quiet=not has_goal)


def _outcome_lines(outcome: SolveResult) -> Iterator[tuple[str, str, ImVec4]]:
    if outcome.status == "won":
        yield _WON_ICON, "Can be won: press 7 to watch", SUCCESS
    elif outcome.error:
        yield _LOST_ICON, "A script failed in the search" + ": press 7 to watch" * bool(outcome.route), TEXT
        yield "", str(outcome.error), TEXT
    elif outcome.status == "no route":
        gap = outcome.goal_distance
        attempt = "No script called game.win()" if gap is None else f"Best attempt came within {gap:.1f} m"
        yield _LOST_ICON, outcome.verdict.capitalize(), TEXT
        yield "", f"{attempt}: press 7 to watch", TEXT


def _other_level_lines(
    other_levels: Mapping[str, SolveResult | None], *, quiet: bool
) -> Iterator[tuple[str, str, ImVec4]]:
    waiting, unsolved = sum(each is None for each in other_levels.values()), False
    for status, text in (("no route", "No route found"), ("error", "A script failed")):
        if names := [name for name, each in other_levels.items() if each and each.status == status]:
            more, unsolved = f" and {len(names) - _MAX_NAMES} more" * (len(names) > _MAX_NAMES), True
            yield _LOST_ICON, f"{text} in {', '.join(names[:_MAX_NAMES])}{more}", _PALE_RED
    if waiting and not quiet:
        yield _BUSY_ICON, f"{len(other_levels) - waiting} of {len(other_levels)} other levels checked", DIM
    elif other_levels and not (unsolved or quiet):
        yield _WON_ICON, f"{len(other_levels)} other level{'s' * (len(other_levels) > 1)} can be won", SUCCESS
