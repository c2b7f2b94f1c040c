"""What Godot draws of an exported project, against Bendbox's own picture. `make test-godot` runs this."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sandbox import Command, Simulation
from sandbox.level.files.paths import SHADERS
from tests.engines.godot import held, play
from tests.helpers import block, draw, thing, write_bend

SIZE = 1280, 720
MARKER = 0.4  # m across
# None is the mirror image of another, so a picture that is the wrong way round cannot match.
LEVEL_MARKERS = {"#ff0000": (-5, 1.5, 0), "#00ff00": (7, 3.2, 0), "#0000ff": (2.5, 4.4, 2), "#ffff00": (-1.5, 2.4, -2)}
RIGID_MARKER = {"#ff00ff": (5, 1, 1)}
# Those that own_markers.gd adds in Godot. The last three kinds are not repeated across the seam.
OWN_MARKERS = {"#00ffff": (-3, 3.6, 1), "#ffffff": (4, 2.2, -1), "#ff8000": (-0.5, 3.8, 0)}
OWN_MARKERS |= {"#8000ff": (6, 4.5, 0), "#0080ff": (3, 1.2, -1), "#80ff80": (1, 5, 1)}
OWN_KINDS = "mesh", "own_shader", "changed", "csg", "multimesh", "grid"
DUNES = """// Dunes, seen in a mirror.
#define PI 3.14159265
uniform float height; // 1.2 [0, 4] metres from rest to crest
uniform int crests;   // 3 [1, 8] in a lap
mat2 rotation(float a) { return mat2(cos(a), sin(a), -sin(a), cos(a)); }
vec3 bend(vec3 p) {
    p.y += amount * height * sin(2 * PI * crests * p.x / width);
    p.yz *= rotation(0.02 * amount * p.x);
    return p * vec3(1 - 2 * amount, 1, 1);
}
"""
CASES = {path.stem: {"bend.kind": path.stem} for path in sorted((SHADERS / "bends").glob("*.glsl"))}
CASES["dunes"] = {"bend.kind": "dunes", "dunes.height": 0.7}
CASES["ring"] |= {"ring.radius": 8, "ring.keep_shape": True, "camera.yaw": 6, "camera.tilt": -4}
CASES["ring from its centre"] = {"camera.mode": "centre"}
CASES["ring half unrolled"] = {"bend.amount": 0.5}


def marker_level(markers, params, start):
    """The player starts `start` metres before the markers, which lie either side of the seam."""
    boxes = [
        thing("scenery", 32 + x, y, z=z, size=[MARKER] * 2, depth=MARKER, color=color, rigid=color in RIGID_MARKER)
        for color, (x, y, z) in markers.items()
    ]
    look = {"look.plain": True, "look.hud": False, "render.antialias": False, "player.color": "#404040"}
    objects = [block(-32, -1, 32, 0, color="#404040"), *boxes]
    return {"width": 64, "spawn": [32 - start, 0], "objects": objects, "params": params | look}


def centre_of(image, color, near=(SIZE[0] / 2, SIZE[1] / 2), tolerance=40):
    """The mean pixel of the copy of a marker that is nearest a point; a flat loop or a spiral shows several."""
    wanted = np.array(tuple(bytes.fromhex(color[1:])))
    pixels = np.argwhere(np.abs(np.asarray(image)[..., :3] - wanted).max(-1) < tolerance)[:, ::-1]
    assert len(pixels) > 4, f"{color} is not in view"
    nearest = pixels[np.linalg.norm(pixels - near, axis=1).argmin()]
    return pixels[np.linalg.norm(pixels - nearest, axis=1) < 60].mean(0)


@pytest.mark.parametrize("name", CASES)
def test_markers_land_within_two_pixels(export, display, renderer, make_level, tmp_path, name):
    write_bend(tmp_path, "dunes", DUNES)
    (path := tmp_path / "exported.json").write_text(
        json.dumps(marker_level(LEVEL_MARKERS | RIGID_MARKER, CASES[name], 3))
    )
    own = [
        {"kind": kind, "at": (x - 32, y, z), "size": MARKER, "color": color}
        for kind, (color, (x, y, z)) in zip(OWN_KINDS, OWN_MARKERS.items(), strict=True)
    ]
    project, picture, markers = export(path)[1], tmp_path / "godot.png", LEVEL_MARKERS | RIGID_MARKER | OWN_MARKERS
    (project / "markers.json").write_text(json.dumps(own))
    script = Path(__file__).with_name("own_markers.gd")
    play(project, {"commands": held((60, 1), (300, 0)), "script": script, "picture": picture}, display=display)
    keys = marker_level(markers, CASES[name], 3)
    simulation = Simulation(level := make_level(*keys.pop("objects"), floor=False, **keys))
    for tick in range(360):
        simulation.step(Command(right=tick < 60))
    ours, theirs = draw(renderer, level, simulation.snapshot, SIZE), Image.open(picture)
    found = {color: centre_of(theirs, color) for color in markers}
    only_copies = {color: [found[color]] for color in list(OWN_MARKERS)[-3:]}
    misses = [np.linalg.norm(centre_of(ours, color, *only_copies.get(color, ())) - found[color]) for color in markers]
    print(f"{name}: the worst marker is {max(misses):.2f} pixels off")
    assert max(misses) < 2
    different = np.abs(np.asarray(ours, int)[..., :3] - np.asarray(theirs, int)[..., :3]).max(-1) > 40
    assert different.mean() < 0.005, "nothing should be missing, or drawn where the bend shows nothing"


@pytest.mark.parametrize("name", ["meadow", "islands"])
def test_a_bundled_level_looks_as_it_does_in_bendbox(export, display, renderer, tmp_path, name):
    level, project = export(name)
    play(project, {"commands": held((10, 0)), "picture": tmp_path / "godot.png"}, display=display)
    level = level.with_values({"look.vignette": 0, "look.depth_of_field": 0})
    ours, theirs = draw(renderer, level, Simulation(level).run(10), SIZE), Image.open(tmp_path / "godot.png")
    assert np.abs(np.asarray(ours, int)[..., :3] - np.asarray(theirs, int)[..., :3]).mean() < 8


def test_art_blends_as_it_does_in_bendbox(export, display, renderer, tmp_path):
    def layer(color, x, size, **keys):
        return {"z": 2, "pieces": [{"background": color, "size": size}], "stamps": [[0, x, 3]]} | keys

    modes = {"add": "#604020", "multiply": "#ff8040", "screen": "#909090"}  # the last is exact only in grey
    art = [layer(color, 3 * x - 3, (2, 2), blend=mode, opacity=0.8) for x, (mode, color) in enumerate(modes.items())]
    params = {"bend.kind": "flat", "look.hud": False, "look.haze": 0, "look.vignette": 0, "look.depth_of_field": 0}
    keys = {"objects": [block(-20, -1, 20, 0)], "art": [layer("#3070b0", 0, (12, 4)), *art], "params": params}
    level, project = export({"width": 64, "spawn": [0, 0]} | keys)
    play(project, {"commands": held((10, 0)), "picture": tmp_path / "godot.png"}, display=display)
    ours, theirs = draw(renderer, level, Simulation(level).run(10), SIZE), Image.open(tmp_path / "godot.png")
    for color in ("#7da3ca", "#304347", "#8db1d4"):  # by the W3C's formulas
        assert centre_of(theirs, color, tolerance=5) == pytest.approx(centre_of(ours, color, tolerance=5), abs=20)
