"""The keys that change what is seen: the bend, the camera, the explorer and the debug views."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sandbox.app.actions.keymap import action, listed, switch
from sandbox.render.view import PANES

if TYPE_CHECKING:
    from sandbox.app.program import Program

_CAMERAS = {
    "follow": "Camera: following the player.",
    "centre": "Camera: at the centre, as in VR. Drag to look round.",
    "orbit": "Camera: outside. Drag to orbit, scroll to zoom.",
}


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
    use_camera(program, mode)
    program.desk.say(_CAMERAS[mode])


def use_camera(program: Program, mode: str | None) -> None:
    """Forget any dragging and zooming. With no mode, the files choose."""
    passing = program.bench.tuning.passing
    for name in [name for name in passing if name.startswith("camera.")]:
        del passing[name]
    program.bench.set_for_now({"camera.mode": mode} if mode else {})


listed("View", ("Drag", "Wheel"), "Look, orbit or pan; zoom")


@action("View", "0", "Undo dragging and zooming")
def _straighten(program: Program) -> None:
    use_camera(program, program.bench.level.params.camera.mode)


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


listed("Curved space", ("WASD", "Arrows"), "Move; left and right arrows turn")
listed("Curved space", ("PageUp", "PageDown"), "Look up and down")
listed("Curved space", ("Click",), "Look with the mouse; again to let go")
listed("Curved space", ("Space", "Z", "Q", "E"), "Flying: up, down, and roll")
listed("Curved space", ("C",), "From inside or outside")


switch("Curved space", "U", "Lattice of cubes", "space.lattice")
switch("Curved space", "Y", "Klein or Poincaré disk", "space.klein")
switch("Debug", "O", "Collider outlines", "debug.colliders")
switch("Debug", "F", "Wireframe", "debug.wireframe")
switch("Debug", "K", "Heat map of the bend's stretch", "debug.stretch")


@action("Debug", "G", "Frame-time graph")
def _graph(program: Program) -> None:
    program.desk.graph = not program.desk.graph


@action("Debug", "I", "Inspector; click a body to see it")
def _inspector(program: Program) -> None:
    program.desk.inspector = not (program.desk.inspector or program.editor.on)
