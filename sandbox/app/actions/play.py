"""Actions that restart, pause and step the game, and compare its runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sandbox.app.editor.mode import EditMode
from sandbox.app.flow.level_order import LevelOrder
from sandbox.app.input.movement import PlayerInput
from sandbox.app.play.session import Session
from sandbox.app.play.solver_client import SolverClient
from sandbox.app.playtests.viewer import PlaytestViewer
from sandbox.app.ui_state import UiState
from sandbox.level.carried_state import CarriedState
from sandbox.level.discovery import list_levels
from sandbox.state import TICK_RATE

_SPEEDS = (1.0, 0.5, 0.2)


@dataclass(frozen=True)
class PlayActions:
    """Restarting, time control and the solver's route. While all playtests play, it controls their clock."""

    session: Session
    ui: UiState
    player_input: PlayerInput
    solver: SolverClient
    edit_mode: EditMode
    open_level: Callable[[Path, CarriedState | None], None]
    playtests: PlaytestViewer

    @property
    def paused(self) -> bool:
        return (self.playtests.overview if self.playtests.in_overview else self.session.clock).paused

    def restart(self) -> None:
        if not self.playtests.restart():
            self.session.play_again()

    def next_level(self) -> None:
        """Open the next level. After a win, it starts with the state that the mechanics carry."""
        if (win := self.session.win) and (path := LevelOrder(self.session).next_level()):
            self.open_level(path, win.carried)
        else:
            self._switch_level(1)

    def previous_level(self) -> None:
        self._switch_level(-1)

    def toggle_pause(self) -> None:
        rewinder = self.session.rewinder
        if self.playtests.in_overview:
            self.playtests.overview.toggle_pause()
        elif self.session.clock.paused and not rewinder.is_resuming:
            rewinder.resume(take_over=self.player_input.active)
        else:
            rewinder.seek(rewinder.tick)

    def step_forward(self) -> None:
        rewinder = self.session.rewinder
        if self.playtests.in_overview:
            self.playtests.overview.step(1)
        elif rewinder.rewound and not self.player_input.active:
            rewinder.seek(rewinder.tick + 1)
        else:
            rewinder.resume(take_over=self.player_input.active, then=self.session.clock.step_once)

    def step_back(self) -> None:
        self._rewind(1)

    def rewind_second(self) -> None:
        self._rewind(TICK_RATE)

    def next_speed(self) -> None:
        clock = self.session.clock
        if self.playtests.in_overview:
            self.playtests.overview.next_speed()
        else:
            clock.speed = _SPEEDS[(_SPEEDS.index(clock.speed) + 1) % len(_SPEEDS)]

    def watch_route(self) -> None:
        outcome = self.solver.outcome
        if outcome and outcome.route:
            self.edit_mode.set(False)
            self.playtests.play_level()
            self.session.restart()
            self.session.watch_replay(outcome.route, 0)
            self.ui.notify("Route: " + (outcome.verdict if outcome.status != "no route" else "the closest attempt"))
        else:
            reason = (
                ("a script failed" if outcome.error else "this level has no goal")
                if outcome
                else "still searching"
                if self.solver.active
                else "solve.live is off"
            )
            self.ui.notify(f"Route: {reason}.")

    def toggle_reach_tint(self) -> None:
        self.session.set_temporary({"solve.tint": "off" if self.solver.shows_reach(self.session) else "on"})
        if self.solver.shows_reach(self.session) and not self.solver.reach:
            self.ui.notify(
                f"Tint: {'it will show once the search ends' if self.solver.active else 'solve.live is off'}."
            )

    def _rewind(self, ticks: int) -> None:
        if self.playtests.in_overview:
            self.playtests.overview.step(-ticks)
        else:
            self.session.rewinder.seek(self.session.rewinder.tick - ticks)

    def _switch_level(self, step: int) -> None:
        """Open a neighbour in the project's `levels`, or if it lists none, in the level's folder."""
        current, project = self.session.path, self.session.files.project.project
        listed = list({each.resolve(): each for each in project.levels if each.is_file()}.values()) if project else []
        levels = listed or sorted({current, *list_levels(current.parent)})
        index = next((index for index, each in enumerate(levels) if each.resolve() == current.resolve()), None)
        if index is None:
            self.open_level(levels[0 if step > 0 else -1], None)
        elif levels[1:]:
            self.open_level(levels[(index + step) % len(levels)], None)
        else:
            self.ui.notify(f"This is the only level in its {'project' if listed else 'folder'}.")
