"""The keys that open a panel, measure, save or quit."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from sandbox.app.actions.keymap import action, listed
from sandbox.app.actions.viewing import use_camera
from sandbox.app.captures import next_capture
from sandbox.app.guard import guard_lines, what_it_fixes
from sandbox.level.paths import is_installed
from sandbox.level.problems import LevelError
from sandbox.testing.screenshot import save_picture

if TYPE_CHECKING:
    from sandbox.app.program import Program

listed("Throwing", ("Drag",), "Carry a ball or a crate, and throw it")
listed("Throwing", ("Wheel",), "Turn it")


@action("Throwing", "F7", "Throw lab")
def _throw_lab(program: Program) -> None:
    program.edit(False)
    program.desk.panel, program.desk.page = not program.in_lab, "lab"
    program.pointer.hold(False)


@action("Throwing", "F8", "Save the last throw as CSV")
def save_throw(program: Program) -> None:
    if program.thrower.throws:
        _capture(program, ".csv", program.thrower.throws[-1].samples.save)
    else:
        program.desk.say("Throw a ball or a crate first: drag it, and let go.")


@action("Tools", "M", "Flat side view of the whole level")
def toggle_side_view(program: Program) -> None:
    if program.visit.paced:
        program.desk.say("Side view: not while the window mirrors a headset.")
        return
    resting = program.bench.tuning.without_passing("camera.mode")
    use_camera(program, "side" if not program.side_view else "follow" if resting == "side" else None)


@action("Tools", "X", "Copy the pointer's [x, y]; Shift for finer")
def _copy_spot(program: Program) -> None:
    if spot := _spot(program):
        text = f"[{spot[0]:.12g}, {spot[1]:.12g}]"
        _copy(program, text, text)


def _copy(program: Program, text: str, name: str, seconds: float = 0) -> None:
    try:
        pygame.scrap.put_text(text)
        program.desk.say(f"Copied {name}", seconds=seconds)
    except pygame.error as error:
        program.desk.say(f"Could not copy {name} ({error})", warning=True, seconds=seconds)


@action("Tools", "Return", "Play from the pointer")
def _play_from_here(program: Program) -> None:
    if spot := _spot(program):
        program.edit(False)
        program.bench.place(spot)
        if program.side_view:
            toggle_side_view(program)


def _spot(program: Program) -> tuple[float, float] | None:
    program.pointer.hover = program.pointer.pick()
    if program.pointer.spot is None:
        program.desk.say("Point at a place in the level first.")
    return program.pointer.spot


@action("Tools", "Tab", "Parameter panel")
def _panel(program: Program) -> None:
    desk = program.desk
    if program.editor.on:  # its panel stays
        desk.panel, desk.page = True, "editor" if desk.page == "parameters" else "parameters"
    else:
        desk.panel, desk.page = program.editing_nodes or program.in_lab or not desk.panel, "parameters"
    program.pointer.hold(False)


@action("Tools", "F4", "The terrain's node editor")
def _node_editor(program: Program) -> None:
    if program.bench.level.layout.terrain is None:
        program.desk.say('Nodes: this level has no "terrain". The level "hills" has one.')
        return
    program.desk.panel, program.desk.page = not program.editing_nodes, "nodes"
    program.pointer.hold(False)


@action("Tools", "Ctrl+S", "Save edits and tuned values")
def save_tuning(program: Program) -> None:
    program.editor.settle()
    program.desk.take_back("Not saved")
    if program.bench.tuning.unsaved and is_installed(program.bench.path):
        program.desk.copying = True
        return
    try:
        for note in program.bench.save() or ["Nothing has been changed, so there is nothing to save."]:
            program.desk.say(note, seconds=max(3.5, len(note) / 12))
    except LevelError as error:
        program.desk.say(f"Not saved, and your changes are kept. Mend this first: {error.problems[0]}", warning=True)
    except OSError as error:
        program.desk.say(f"Not saved, and your changes are kept: {error}", warning=True)
    program.bench.apply()


@action("Tools", "F2", "Save a screenshot")
def _screenshot(program: Program) -> None:
    _capture(program, ".png", lambda path: save_picture(program.screenshot(), path))


@action("Tools", "F3", "Save the run as a replay, with its test")
def _record(program: Program) -> None:
    replay = program.bench.recording()
    if path := _capture(program, ".json", replay.save):
        lines = guard_lines(program, path)
        with suppress(OSError):  # they are on the screen and the clipboard too
            print(lines, flush=True)
        _copy(program, lines, f"the test for this frame: \n{lines}", seconds=12)
        if caveat := what_it_fixes(replay):
            program.desk.say(caveat, warning=True, seconds=12)


def _capture(program: Program, suffix: str, save: Callable[[Path], None]) -> Path | None:
    path = next_capture(program.bench.path.stem, suffix)
    try:
        save(path)
    except OSError as error:
        program.desk.say(f"Could not save {path}: {error.strerror}", warning=True)
        return None
    program.desk.say(f"Saved {path}")
    return path


@action("Tools", "H F1", "This help")
def _help(program: Program) -> None:
    program.desk.help = not program.desk.help


@action("Tools", "Escape", "Close what is open")
def _close(program: Program) -> None:
    desk = program.desk
    if program.pointer.held:
        program.pointer.hold(False)
        return
    if desk.quitting or desk.copying or program.gui.close_lists() or program.mouse.give_up():
        desk.quitting = desk.copying = False
        return
    if program.editor.on and not desk.help:
        program.editor.selection = [] if program.editor.tool == "select" else program.editor.selection
        program.editor.tool = "select"
        return
    if not (desk.help or desk.inspector or desk.graph or desk.panel) and program.side_view:
        toggle_side_view(program)
    desk.help = desk.inspector = desk.graph = desk.panel = False


@action("Tools", "Ctrl+Q", "Quit")
def _quit(program: Program) -> None:
    program.ask_to_stop()
