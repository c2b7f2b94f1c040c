"""Actions that restart, pause and step the game, and compare its runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sandbox.app.controls import Controls
from sandbox.app.desk import Desk
from sandbox.app.editor.mode import EditMode
from sandbox.app.scout import Scout
from sandbox.app.workbench import Workbench
from sandbox.level.folders import levels_in

_SPEEDS = (1.0, 0.5, 0.2)


@dataclass(frozen=True)
class PlayActions:
    """Restarting, time control, pinned parameters and the found route."""

    bench: Workbench
    desk: Desk
    controls: Controls
    scout: Scout
    edit_mode: EditMode
    open_level: Callable[[Path], None]

    def restart(self) -> None:
        self.bench.play_again()

    def next_level(self) -> None:
        current = self.bench.path
        others = [path for path in levels_in(current.parent) if path != current]
        if others:
            self.open_level(next((path for path in others if path > current), others[0]))
        else:
            self.desk.say("This is the only level in its folder.")

    def toggle_pause(self) -> None:
        rewinder = self.bench.rewinder
        if self.bench.clock.paused and rewinder.progress is None:
            rewinder.play_on(take_over=self.controls.held)
        else:
            rewinder.seek(rewinder.tick)

    def step_forward(self) -> None:
        rewinder = self.bench.rewinder
        if rewinder.past and not self.controls.held:
            rewinder.seek(rewinder.tick + 1)
        else:
            rewinder.play_on(take_over=self.controls.held, then=self.bench.clock.step_once)

    def step_back(self) -> None:
        self.bench.rewinder.seek(self.bench.rewinder.tick - 1)

    def next_speed(self) -> None:
        clock = self.bench.clock
        clock.speed = _SPEEDS[(_SPEEDS.index(clock.speed) + 1) % len(_SPEEDS)]

    def pin(self) -> None:
        self.bench.tuning.pin()
        self.bench.apply()
        self.desk.say("Parameters: pinned. Change some, then press 6 to compare the two sets.")

    def toggle_pinned(self) -> None:
        tuning = self.bench.tuning
        if not tuning.pinned:
            self.desk.say("Parameters: none are pinned yet. Press 5 to pin the current ones.")
            return
        tuning.showing_pinned = not tuning.showing_pinned
        self.bench.apply()
        self.desk.say(f"Parameters: showing the {'pinned' if tuning.showing_pinned else 'current'} set")

    def watch_route(self) -> None:
        outcome = self.scout.own
        if outcome and outcome.route:
            self.edit_mode.set(False)
            self.bench.restart()
            self.bench.watch(outcome.route, 0)
            self.desk.say("Route: " + (outcome.verdict if outcome.result == "won" else "the nearest that it came"))
        else:
            cause = "this level has no goal" if outcome else "still searching" if self.scout.on else "solve.live is off"
            self.desk.say(f"Route: {cause}.")

    def toggle_tint(self) -> None:
        self.bench.set_for_now({"solve.tint": "off" if self.scout.tints(self.bench) else "on"})
        if self.scout.tints(self.bench) and not self.scout.reach:
            self.desk.say(f"Tint: {'it will show once the search ends' if self.scout.on else 'solve.live is off'}.")
