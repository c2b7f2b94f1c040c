"""The keys that restart, pause and step the game, and compare its runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sandbox.app.actions.keymap import action, listed
from sandbox.level.folders import levels_in

if TYPE_CHECKING:
    from sandbox.app.program import Program

_SPEEDS = (1.0, 0.5, 0.2)


listed("Play", ("Arrows", "WASD"), "Run, climb or steer")
listed("Play", ("Space", "Z"), "Jump; with down, drop through")


@action("Play", "R", "Restart")
def _restart(program: Program) -> None:
    program.bench.play_again()


@action("Play", "N", "Next level in the folder")
def _next_level(program: Program) -> None:
    current = program.bench.path
    others = [path for path in levels_in(current.parent) if path != current]
    if others:
        program.open(next((path for path in others if path > current), others[0]))
    else:
        program.desk.say("This is the only level in its folder.")


@action("Time", "P", "Pause, with the timeline and the trail")
def toggle_pause(program: Program) -> None:
    bench = program.bench
    if bench.clock.paused and bench.rewinder.progress is None:
        bench.rewinder.play_on(take_over=program.controls.held)
    else:
        bench.rewinder.seek(bench.rewinder.tick)


@action("Time", ".", "Step one tick")
def _step(program: Program) -> None:
    bench = program.bench
    if bench.rewinder.past and not program.controls.held:
        bench.rewinder.seek(bench.rewinder.tick + 1)
    else:
        bench.rewinder.play_on(take_over=program.controls.held, then=bench.clock.step_once)


@action("Time", ",", "Step back")
def _step_back(program: Program) -> None:
    program.bench.rewinder.seek(program.bench.rewinder.tick - 1)


listed("Time", ("Backspace",), "Hold to rewind")


@action("Time", "L", "Slow motion: half, fifth, off")
def _slow_motion(program: Program) -> None:
    clock = program.bench.clock
    clock.speed = _SPEEDS[(_SPEEDS.index(clock.speed) + 1) % len(_SPEEDS)]


@action("Time", "5", "Pin the parameters")
def pin(program: Program) -> None:
    program.bench.tuning.pin()
    program.bench.apply()
    program.desk.say("Parameters: pinned. Change some, then press 6 to compare the two sets.")


@action("Time", "6", "Pinned or current parameters")
def switch_pinned(program: Program) -> None:
    tuning = program.bench.tuning
    if not tuning.pinned:
        program.desk.say("Parameters: none are pinned yet. Press 5 to pin the current ones.")
        return
    tuning.showing_pinned = not tuning.showing_pinned
    program.bench.apply()
    program.desk.say(f"Parameters: showing the {'pinned' if tuning.showing_pinned else 'current'} set")


@action("Time", "7", "Restart, and watch the route found")
def _watch_route(program: Program) -> None:
    bench, scout = program.bench, program.scout
    if scout.own and scout.own.route:
        program.edit(False)
        bench.restart()
        bench.watch(scout.own.route, 0)
        program.desk.say("Route: " + (scout.own.verdict if scout.own.result == "won" else "the nearest that it came"))
    else:
        cause = "this level has no goal" if scout.own else "still searching" if scout.on else "solve.live is off"
        program.desk.say(f"Route: {cause}.")


@action("Time", "8", "Tint the ground that can be reached")
def _tint(program: Program) -> None:
    program.bench.set_for_now({"solve.tint": "off" if program.tinting else "on"})
    if program.tinting and not program.scout.reach:
        program.desk.say(f"Tint: {'it will show once the search ends' if program.scout.on else 'solve.live is off'}.")
