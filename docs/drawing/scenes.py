"""Pictures and films of levels, with no window."""

import json
import re
import shutil
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

from docs.drawing.sources import DOCS, FOLDER, PANEL, example, meadow, played, write_guide_project
from docs.drawing.tools import row
from docs.drawing.windows import node_editor, throw_lab
from sandbox import Command, Simulation, load_level, load_replay, screenshot
from sandbox.level.files.paths import LEVELS, SHADERS
from sandbox.level.objects.tilesets.autotile import CORNERS, LAYOUTS, UNUSED
from sandbox.terrain.graph import GraphSampler
from sandbox.testing.screenshot import draw_checked, renderer_for
from sandbox.testing.video import VideoClip

FILMS = {
    "orbit": (3, 1000, 1720),
    "spire": (2, 130, 850),
    "tinker": (1, 620, 1340),
}  # the level, and its first and last tick

# The level, the tick and the parameters that show a bend best. One that is not here is shown on the meadow.
GALLERY = {
    "ring": ("meadow", 20, {}),
    "log": ("islands", 130, {}),
    "planet": ("globe", 110, {}),
    "tower": ("keep", 150, {}),
    "runner": ("road", 90, {}),
    "spiral": ("meadow", 20, {"camera": {"distance": 19, "pitch": 12}}),
    "sphere": ("garden", 0, {}),
    "hyperbolic": ("meadow", 20, {}),
    "twist": ("meadow", 20, {"twist.rate": 8, "camera.distance": 17, "look.backdrop": False}),
}


def gallery():
    pictures = {}
    for name in dict.fromkeys([*GALLERY, *sorted(path.stem for path in SHADERS.glob("bends/*.glsl"))]):
        level, tick, params = GALLERY.get(name, ("meadow", 20, {}))
        pictures[name] = played(level, tick, (320, 260), **params, bend={"kind": name})
    return row(pictures, columns=5)


def autotile_layouts(side=27):
    """Each layout of an auto-tile block, with a dark edge wherever a tile joins nothing."""
    pictures = {}
    bits = np.array([[128, 1, 2, 0], [64, 256, 4, 0], [32, 16, 8, 0], [0, 0, 0, 0]])
    for name, layout in LAYOUTS.items():
        picture = Image.new("RGB", (12 * side + 20, 7 * side + 6), "white")
        edge = side // 2 if layout.matched == CORNERS else 5
        parts = [edge, side - 1 - 2 * edge, edge, 1]  # pixels across an edge, the middle, the other edge and the gap
        for (y, x), mask in np.ndenumerate(layout.masks):
            joined = np.where((mask | 256) & bits, 2, 1) * (bits > 0) * (mask != UNUSED)
            colors = np.uint8([(255, 255, 255), (47, 107, 69), (169, 224, 107)])[joined]
            picture.paste(Image.fromarray(colors.repeat(parts, 0).repeat(parts, 1)), (x * side + 4, y * side))
        pictures[json.dumps(name)] = picture
    return row(pictures, 3)


def scripted_level():
    with tempfile.TemporaryDirectory() as folder:
        write_guide_project(Path(folder))
        simulation = Simulation(level := load_level(folder))
        for tick in range(50):
            simulation.step(Command(right=tick < 30, jump=tick > 15, buttons={"fire"} if tick % 14 == 5 else ()))
        return screenshot(level, replay=simulation.recording(), size=(1280, 520), view="scene")


def hero():
    """The hero and the script on the sprites page."""
    page, params = (DOCS / "sprites.md").read_text(encoding="utf-8"), {"look.hud": False, "look.sun_elevation": 38}
    params |= {"camera": {"distance": 5, "field_of_view": 56, "aim_height": 0.9, "look_ahead": 0, "lag": 0}}
    project, script = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("json", "python"))
    moves = {
        "run": ("", [Command(right=True)] * 17),
        "jump": ("", [Command(right=True)] * 6 + [Command(right=True, jump=True)] * 8),
        "climb": ('{"type": "ladder", "at": [0, 2], "size": [1, 4]},', [Command(up=True)] * 22),
        "dash": ("", [Command()] * 3 + [Command(buttons={"dash"})] * 7),
    }
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree(LEVELS, folder := Path(name, "levels"))
        (folder / "bendbox.json").write_text(json.dumps(json.loads(project) | {"scripts": ["dash.py"]}))
        (folder / "dash.py").write_text(script, encoding="utf-8")
        pictures = {}
        for label, (extra, commands) in moves.items():
            text = (LEVELS / "meadow.json").read_text(encoding="utf-8")
            (folder / "hero.json").write_text(text.replace('"objects": [', f'"objects": [{extra}'), encoding="utf-8")
            simulation = Simulation(level := load_level(folder / "hero.json", params))
            for command in commands:
                simulation.step(command)
            pictures[label] = screenshot(level, replay=simulation.recording(), size=(316, 340), view="scene")
    return row(pictures)


def looking_up(level, degrees):
    simulation = Simulation(load_level(level))
    for _ in range(120):
        simulation.step(Command(turn=(0, degrees, 0)))
    return screenshot(level, replay=simulation.recording(), size=PANEL, view="scene")


def curved_pictures():
    outside, lattice = {"view": "outside"}, {"lattice": True}
    tilings = {
        "{5, 4}": ("court", 5, 4),
        "{7, 3}": ("court", 7, 3),
        "{4, 6}": ("court", 4, 6),
        "{3, 5} on the sphere": ("garden", 3, 5),
    }
    maps = {"Poincaré": ("court", 1400, False), "Klein": ("court", 1400, True), "globe": ("garden", 400, False)}
    return {
        "garden": row(
            {
                "ahead": played("garden", 0),
                "looking up": looking_up("garden", 55),
                "from outside": played("garden", 0, explorer=outside),
            }
        ),
        "lap": row({f"{tick // 20} m": played("garden", tick, (320, 220)) for tick in range(0, 1920, 240)}, 4),
        "court": row(
            {
                "inside": played("court", 0),
                "the lattice": played("court", 0, space=lattice),
                "from outside": played("court", 0, explorer=outside),
            }
        ),
        "curved": row(
            {kind: played("meadow", 20, (640, 400), bend={"kind": kind}) for kind in ("sphere", "hyperbolic")}
        ),
        "tilings": row(
            {
                name: played(level, 0, (320, 300), explorer=outside, tiling={"p": p, "q": q, "show": True})
                for name, (level, p, q) in tilings.items()
            }
        ),
        "maps": row(
            {
                name: played(level, tick, (1180, 640), "split", space={"klein": klein}).crop((755, 0, 1180, 640))
                for name, (level, tick, klein) in maps.items()
            }
        ),
    }


def operators():
    """Each from above, with its least in black."""
    noise = {"op": "simplex", "scale": 30}
    nodes = {
        "simplex": noise | {"octaves": 3},
        "perlin": {"op": "perlin"},
        **{f"voronoi {each}": {"op": "voronoi", "distance": each} for each in ("d0", "d1", "d1-d0")},
        "discrete": {"op": "discrete"},
        "flowers": {"op": "flowers", "scale": 30},
        "slice": {"op": "slice", "input": "noise", "width": 0.15},
        "distort": {"op": "distort", "input": "discrete", "by": "noise", "along": [5, 5]},
        "gradient": {
            "op": "gradient",
            "input": "simplex",
            "stops": [[-0.1, "#4fb9c9"], [0, "#f3dfa6"], [0.3, "#62b056"]],
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        level = {"width": 64, "edges": "open", "spawn": [0, 0], "terrain": {"nodes": nodes | {"noise": noise}}}
        (path := Path(folder, "level.json")).write_text(json.dumps(level), encoding="utf-8")
        sample = GraphSampler(
            load_level(path).layout.terrain, np.linspace(0, 100, 250), np.linspace(70, 0, 175)[:, None]
        )
    values = {name: sample[name] for name in nodes}
    shades = {
        name: each if each.shape[-1] == 3 else (each[..., 0] - each.min()) / np.ptp(each)
        for name, each in values.items()
    }
    return row({name: Image.fromarray((each * 255).astype(np.uint8)) for name, each in shades.items()}, 5)


def vr_pictures():
    modes = {"side_by_side": (900, 300), "anaglyph": (380, 300), "panorama": (1286, 643)}
    sheet = Image.new("RGB", (1286, 949), "white")
    for (mode, size), at in zip(modes.items(), ((0, 0), (906, 0), (0, 306)), strict=True):
        sheet.paste(played("meadow", 20, size, stereo={"mode": mode}), at)
    scales = {
        f"vr.scale = {scale}": meadow(
            20, (640, 420), vr={"emulate": True, "scale": scale}, camera={"field_of_view": 115}
        )
        for scale in (1, 16)
    }
    return {"stereo": sheet, "scales": row(scales), "lab": throw_lab()}


def endless_pictures():
    field = played("city", 300, (1180, 760), "split").crop((755, 370, 1180, 670))
    return {
        "endless": row(
            {name: played(name, tick) for name, tick in (("hills", 200), ("archipelago", 0), ("city", 200))}
        ),
        "operators": operators(),
        "cities": row({"on a platformer": example("endless-worlds.md", 1, (640, 300)), "in the diagram": field}).crop(
            (0, 0, 1071, 330)
        ),
        "nodes": node_editor(),
    }


def write_film(name):
    """A few seconds of an example game's replay."""
    (number, first, last), folder, fps = FILMS[name], LEVELS / "games" / name, 20
    level = load_level(folder / f"{number}.json", {"look.hud": False})
    clip = VideoClip(level, load_replay(folder / f"replays/{number}.json"), fps, (480, 270), "scene", last / 120)
    renderer, frames = renderer_for(level), []
    for view in islice(clip.views(), first * fps // 120, None):
        draw_checked(renderer, view)
        frames.append(renderer.image())
    # As a GIF it would be five times the size.
    frames[0].save(FOLDER / f"{name}.webp", save_all=True, append_images=frames[1:], duration=1000 // fps, quality=60)
