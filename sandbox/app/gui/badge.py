"""Whether the level and its neighbours can still be won."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from imgui_bundle import ImVec4, imgui

from sandbox.analysis.solving.outcome import Outcome
from sandbox.app.desk import Desk
from sandbox.app.gui.overlays import EDGE
from sandbox.app.gui.style import ACCENT, ALARM, DIM, GLASS, GOOD, TEXT, box, tone, words
from sandbox.app.scout import Scout
from sandbox.app.viewport import Viewport
from sandbox.app.workbench import Workbench
from sandbox.level.objects import Goal
from sandbox.render.stretch import KEY_BOTTOM

_MOST_NAMED = 5
_WIDTH, _COIN_COUNT = 320, 140  # points: at the most, and to leave clear
_WON, _LOST, _BUSY, _SWATCH = "\uf00c", "\uf00d", "\uf252", "\uf0c8"
_PALE_RED, _VIOLET = tone("#ffb3aa"), tone("#c4b0ff")


def build(scout: Scout, bench: Workbench, desk: Desk, viewport: Viewport) -> float:
    """Returns the highest place that is left free under it."""
    covered = viewport.problems or desk.help or desk.quitting or desk.copying
    lines = list(lines_of(scout, bench, viewport)) if scout.on and viewport.shown.scene_width and not covered else []
    top = EDGE + 22.0 * viewport.side_view  # under its ruler
    if viewport.shown.level.params.debug.stretch:
        top = KEY_BOTTOM * viewport.shown.density / viewport.density + 6
    if not lines:
        return top
    lost = scout.own is not None and scout.own.result == "no route"
    left, right = viewport.scene_span
    if right - left < _WIDTH + _COIN_COUNT:  # only the verdict, and any level that is broken
        kept = [each for each in lines if each[0] == _LOST] or lines[:1]
        lines = [(icon, text.partition(": ")[0], color) for icon, text, color in kept]
    with box("badge", (right - EDGE, top), (1, 0), ALARM if lost else GLASS):
        for icon, text, color in lines:
            words(icon, _VIOLET if icon == _SWATCH else TEXT if lost else color)
            imgui.same_line(30)
            words(text, TEXT if lost else color, min(_WIDTH, max(right - left - _COIN_COUNT, 130)))
        return top + imgui.get_window_height() + 6


def lines_of(scout: Scout, bench: Workbench, viewport: Viewport) -> Iterator[tuple[str, str, ImVec4]]:
    own = scout.own
    if scout.trouble:
        yield _LOST, scout.trouble, ACCENT
        return
    has_goal = bench.level.layout.counts[Goal] > 0
    if has_goal and own is None:
        yield _BUSY, "Looking for a route", DIM
    elif own and own.result == "won":
        yield _WON, "Can be won: press 7 to watch", GOOD
    elif own and own.result == "no route":
        yield _LOST, own.verdict.capitalize(), TEXT
        yield "", f"It came within {own.gap:.1f} m: press 7 to watch", TEXT
    if own and own.explored and (missed := len(own.coins_missed)):
        yield "", f"{missed} coin{'s' * (missed > 1)} not reached", ACCENT
    if viewport.shown.reach:
        when = "that was reached: press 8 to hide" if own and own.explored else "reached earlier; still looking"
        yield _SWATCH, f"Ground {when}", _VIOLET
    yield from _of_neighbours(scout.neighbours, quiet=not has_goal)


def _of_neighbours(neighbours: Mapping[str, Outcome | None], *, quiet: bool) -> Iterator[tuple[str, str, ImVec4]]:
    lost = [name for name, each in neighbours.items() if each and each.result == "no route"]
    waiting = sum(each is None for each in neighbours.values())
    if lost:
        more = f" and {len(lost) - _MOST_NAMED} more" * (len(lost) > _MOST_NAMED)
        yield _LOST, f"No route found in {', '.join(lost[:_MOST_NAMED])}{more}", _PALE_RED
    if waiting and not quiet:
        yield _BUSY, f"{len(neighbours) - waiting} of {len(neighbours)} other levels tried", DIM
    elif neighbours and not (lost or quiet):
        yield _WON, f"{len(neighbours)} other level{'s' * (len(neighbours) > 1)} can be won", GOOD
