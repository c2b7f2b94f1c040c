"""What each tool key does. The help overlay and the manual list them in this order."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from sandbox.app.captures import next_capture
from sandbox.app.editor import commands
from sandbox.app.guard import guard_lines, what_it_fixes
from sandbox.app.keymap import ACTIONS, Action, Handler, action, handler_for
from sandbox.level.folders import levels_in
from sandbox.level.problems import LevelError
from sandbox.render.view import PANES
from sandbox.testing.screenshot import save_picture

if TYPE_CHECKING:
    from sandbox.app.editor.editor import Editor
    from sandbox.app.program import Program
    from sandbox.app.vr.rig import Rig

__all__ = ["ACTIONS", "Handler", "handler_for"]  # taken from here, they come with the table filled

_CAMERAS = {
    "follow": "Camera: following the player.",
    "centre": "Camera: at the centre, as in VR. Drag to look round.",
    "orbit": "Camera: outside. Drag to orbit, scroll to zoom.",
}
_SPEEDS = (1.0, 0.5, 0.2)


ACTIONS += [
    Action("Play", ("Arrows", "WASD"), "Run, climb or steer"),
    Action("Play", ("Space", "Z"), "Jump; with down, drop through"),
]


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


ACTIONS += [Action("Time", ("Backspace",), "Hold to rewind")]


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


@action("View", "T", "Unroll or wrap the world")
def _toggle_wrap(program: Program) -> None:
    program.bench.toggle_wrap()


@action("View", "B", "Next bend")
def _next_bend(program: Program) -> None:
    names, current = list(program.bench.level.bends), program.bench.level.params.bend.kind
    name = names[(names.index(current) + 1) % len(names)] if current in names else names[0]
    program.bench.set_for_now({"bend.kind": name})
    program.desk.say(f"Bend: {name}")


@action("View", "V", "Split, scene or diagram")
def _next_panes(program: Program) -> None:
    panes = PANES[: 2 if program.editor.on else None]  # the editor needs its scene
    program.desk.panes = panes[(panes.index(program.desk.panes) + 1) % len(panes)]


@action("View", "C", "Camera: follow, centre, orbit")
def _next_camera(program: Program) -> None:
    if program.exploring:
        inside = program.bench.level.params.explorer.view == "inside"
        program.bench.set_for_now({"explorer.view": "outside" if inside else "inside"})
        return
    modes = [*_CAMERAS, "follow"]
    current = program.bench.level.params.camera.mode
    mode = modes[modes.index(current) + 1] if current in modes else "follow"
    _use_camera(program, mode)
    program.desk.say(_CAMERAS[mode])


def _use_camera(program: Program, mode: str | None) -> None:
    """Forget any dragging and zooming. With no mode, the files choose."""
    passing = program.bench.tuning.passing
    for name in [name for name in passing if name.startswith("camera.")]:
        del passing[name]
    program.bench.set_for_now({"camera.mode": mode} if mode else {})


ACTIONS += [Action("View", ("Drag", "Wheel"), "Look, orbit or pan; zoom")]


@action("View", "0", "Undo dragging and zooming")
def _straighten(program: Program) -> None:
    _use_camera(program, program.bench.level.params.camera.mode)


@action("Curved space", "J", "Explorer: walk, fly, off")
def _explore(program: Program) -> None:
    level = program.bench.level
    if level.space is None:
        curved = " or ".join(name for name, bend in level.bends.items() if bend.curvature_sign)
        program.desk.say(f"Explorer: it needs a curved space. Press B until the bend is {curved}.")
        return
    mode = {"off": "walk", "walk": "fly", "fly": "off"}[level.params.explorer.mode]
    program.bench.set_for_now({"explorer.mode": mode})
    program.desk.say(f"Explorer: {mode}")


ACTIONS += [
    Action("Curved space", ("WASD", "Arrows"), "Move; left and right arrows turn"),
    Action("Curved space", ("PageUp", "PageDown"), "Look up and down"),
    Action("Curved space", ("Click",), "Look with the mouse; again to let go"),
    Action("Curved space", ("Space", "Z", "Q", "E"), "Flying: up, down, and roll"),
    Action("Curved space", ("C",), "From inside or outside"),
]


@action("Curved space", "U", "Lattice of cubes")
def _lattice(program: Program) -> None:
    program.bench.set_for_now({"space.lattice": not program.bench.level.params.space.lattice})


@action("Curved space", "Y", "Klein or Poincaré disk")
def _klein(program: Program) -> None:
    program.bench.set_for_now({"space.klein": not program.bench.level.params.space.klein})


ACTIONS += [
    Action("Throwing", ("Drag",), "Carry a ball or a crate, and throw it"),
    Action("Throwing", ("Wheel",), "Turn it"),
]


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


@action("VR", "F5", "Emulate a headset; with --vr, reconnect")
def _visit(program: Program) -> None:
    if program.visit.headset:
        program.visit.headset.connect()
    else:
        if program.side_view:
            _side_view(program)
        program.bench.set_for_now({"vr.emulate": not program.bench.level.params.vr.emulate})


@action("VR", "F6", "Stereo: side by side, red and cyan, 360°")
def _stereo(program: Program) -> None:
    modes = program.bench.files.declared["stereo.mode"].choices
    mode = modes[(modes.index(program.bench.level.params.stereo.mode) + 1) % len(modes)]
    program.bench.set_for_now({"stereo.mode": mode})
    program.desk.say(f"Stereo: {mode.replace('_', ' ')}{', once you leave the side view' * program.side_view}")


def _in_vr(keys: str, help: str, run: Callable[[Rig], None]) -> None:
    @action("VR", keys, help)
    def handler(program: Program) -> None:
        if program.visit.rig:
            run(program.visit.rig)
        else:
            program.desk.say(f"{help}: this is for VR. F5 emulates a headset.")


_in_vr("Home", "Recentre", lambda rig: rig.recentre())
_in_vr("1", "Snap turn left", lambda rig: rig.snap(-1))
_in_vr("2", "Snap turn right", lambda rig: rig.snap(1))
_in_vr("3", "Shrink the world to a toy", lambda rig: rig.rescale(1))
_in_vr("4", "Grow it to life size", lambda rig: rig.rescale(-1))


@action("Tools", "M", "Flat side view of the whole level")
def _side_view(program: Program) -> None:
    if program.visit.paced:
        program.desk.say("Side view: not while the window mirrors a headset.")
        return
    resting = program.bench.tuning.without_passing("camera.mode")
    _use_camera(program, "side" if not program.side_view else "follow" if resting == "side" else None)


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
            _side_view(program)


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
    try:
        for note in program.bench.tuning.save() or ["Nothing has been changed, so there is nothing to save."]:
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
        print(lines := guard_lines(program, path), flush=True)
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


@action("Editor", "E F9", "Edit the level, or play on")
def _edit(program: Program) -> None:
    program.edit(not program.editor.on)


@action("Editor", "Ctrl+Z", "Undo")
def undo(program: Program) -> None:
    _step_history(program, back=True)


@action("Editor", "Ctrl+Y Ctrl+Shift+Z", "Redo")
def redo(program: Program) -> None:
    _step_history(program, back=False)


def _step_history(program: Program, *, back: bool) -> None:
    program.mouse.give_up()
    program.editor.settle()
    if cause := program.bench.tuning.draft.step(back=back):
        program.desk.say(cause)
    program.bench.apply()
    program.editor.keep_up()


@action("Editor", "Delete Backspace", "Delete objects, or a node")
def _delete(program: Program) -> None:
    if program.editing_nodes and (terrain := program.bench.level.layout.terrain):
        program.gui.panel.node_editor.delete_chosen(terrain)
    elif program.editor.on and not program.mouse.gesture:
        program.editor.run(commands.deleted)


def _while_editing(keys: str, help: str, run: Callable[[Editor], None]) -> None:
    @action("Editor", keys, help)
    def handler(program: Program) -> None:
        if program.editor.on and not (program.mouse.gesture or program.gui.has_keyboard):
            run(program.editor)


_while_editing("Ctrl+D", "Duplicate", lambda editor: editor.run(commands.duplicated))
_while_editing("Ctrl+G", "Make a group", lambda editor: editor.run(commands.grouped))
_while_editing("Ctrl+A", "Select all", lambda editor: editor.select_all())
ACTIONS += [
    Action("Editor", ("Arrows",), "Nudge; with Alt, off the grid"),
    Action("Editor", ("WASD", "Right drag"), "Pan"),
]


@action("Debug", "O", "Collider outlines")
def _colliders(program: Program) -> None:
    program.bench.set_for_now({"debug.colliders": not program.bench.level.params.debug.colliders})


@action("Debug", "F", "Wireframe")
def _wireframe(program: Program) -> None:
    program.bench.set_for_now({"debug.wireframe": not program.bench.level.params.debug.wireframe})


@action("Debug", "K", "Heat map of the bend's stretch")
def _stretch(program: Program) -> None:
    program.bench.set_for_now({"debug.stretch": not program.bench.level.params.debug.stretch})


@action("Debug", "G", "Frame-time graph")
def _graph(program: Program) -> None:
    program.desk.graph = not program.desk.graph


@action("Debug", "I", "Inspector; click a body to see it")
def _inspector(program: Program) -> None:
    program.desk.inspector = not (program.desk.inspector or program.editor.on)


@action("Debug", "H F1", "This help")
def _help(program: Program) -> None:
    program.desk.help = not program.desk.help


@action("Debug", "Escape", "Close what is open")
def _close(program: Program) -> None:
    desk = program.desk
    if program.pointer.held:
        program.pointer.hold(False)
        return
    if desk.quitting or program.gui.close_lists() or program.mouse.give_up():
        desk.quitting = False
        return
    if program.editor.on and not desk.help:
        program.editor.selection = [] if program.editor.tool == "select" else program.editor.selection
        program.editor.tool = "select"
        return
    if not (desk.help or desk.inspector or desk.graph or desk.panel) and program.side_view:
        _side_view(program)
    desk.help = desk.inspector = desk.graph = desk.panel = False


@action("Debug", "Ctrl+Q", "Quit")
def _quit(program: Program) -> None:
    program.ask_to_stop()
