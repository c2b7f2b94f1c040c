"""Pictures of the window, driven as a user would."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pygame

from docs.drawing.sources import example_file
from docs.drawing.tools import driven, seen, viewing_playtests, with_whole_trails
from sandbox import load_replay
from sandbox.level.files.paths import LEVELS


def trail_frames():
    """A scripted mouse drags the slider up and down."""
    driver = driven("meadow", (1200, 560), **{"camera.yaw": "16", "look.hud": "off", "timeline.trail": "1.6"})
    driver.app.session.restart()
    driver.app.session.watch_replay(load_replay("meadow"), 400)
    driver.app.session.rewinder.seek(10)
    driver.tap("TAB", "v")
    driver.app.gui.panel.search = "player.jump"
    driver.frames(3)
    x, y = driver.app.gui.panel.centres["player.jump_height"]
    driver.point(x - 30, y)
    driver.button((x - 30, y), True)
    for shift in np.sin(np.linspace(0, 2 * np.pi, 20, endpoint=False)):
        driver.point(x - 26 + 24 * shift, y)
        yield with_whole_trails(driver)


def presets():
    """Three presets are saved through the panel, and two are compared."""
    tunings = {
        "floaty": {"jump_height": 3.6, "jump_time": 0.55, "fall_gravity": 0.9},
        "snappy": {"run_speed": 9.0, "jump_height": 2.0, "jump_time": 0.28},
    }
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(LEVELS, folder, dirs_exist_ok=True)
        driver = driven(
            "meadow",
            folder=Path(folder),
            **{
                "camera.yaw": "24",
                "camera.field_of_view": "70",
                "look.hud": "off",
                "timeline.trail": "1.25",
                "timeline.ghost_gap": "0.25",
            },
        )
        session, panel = driver.app.session, driver.app.gui.panel
        session.restart()
        session.watch_replay(load_replay("meadow"), 400)
        session.rewinder.seek(10)
        driver.tap("TAB", "v")
        driver.click(*panel.centres["Presets"])
        for name, values in ({"original": {}} | tunings).items():
            session.overrides.tuned = {f"player.{key}": value for key, value in values.items()}
            panel.presets_page.typed_name = name
            driver.click(*panel.centres["Save preset"])
        for item in ("A", "choose snappy", "B", "choose floaty"):
            driver.frames(2)
            driver.click(*panel.centres[item])
        driver.post(pygame.WINDOWLEAVE)
        driver.frames(3, 5)
        return with_whole_trails(driver)


def node_editor():
    driver = driven("hills")
    driver.tap("F4")
    driver.frames(6)
    driver.click(*driver.app.gui.panel.node_editor.screen_positions["terrain", "nodes", "rolling"])
    driver.frames(3)
    return seen(driver)


def throw_lab():
    """Four throws by a scripted mouse."""
    driver = driven("buckets")
    driver.tap("F7")
    times, chance = np.arange(17)[:, None] / 60, np.random.default_rng(2)
    for x, push in ((-1.5, 1.1), (-0.5, 0.9), (0.5, 1.05), (1.5, 0.95)):
        driver.frames(32, 0.1)
        driver.drag((x, 2.36) + push * times**2 * (7, 15) + chance.normal(0, 0.008, (len(times), 2)))
    driver.post(pygame.WINDOWLEAVE)
    driver.frames(5, 0.1)
    return seen(driver)


def tile_editor():
    with example_file("levels.md", 3) as path:
        driver = driven("level", folder=path.parent, **{"ring.turn": "64", "camera.distance": "8"})
        driver.tap("e", "1")
        driver.app.session.editor_focus = 1.5, 1.5
        driver.app.editor.tiles.layer, driver.app.editor.tiles.brush = 1, {(0, 0): {"tile": 0, "autotile": 47}}
        driver.frames(3, 1)
        driver.click(*driver.app.gui.panel.centres["Warnings"])
        driver.point(*driver.pixel_of((0.4, 0.1)))
        driver.frames(3, 1)
        return seen(driver)


def object_editor():
    driver = driven("playground")
    driver.tap("e")
    driver.app.session.editor_focus = 11, 1.5
    driver.frames(20)
    driver.click(*driver.pixel_of((11.3, 0.3)))
    driver.post(pygame.WINDOWLEAVE)
    driver.frames(3, 1)
    return seen(driver)


def write_orchard(folder):
    """A Tiled map with a switch, its door, and some objects that the importer has doubts about."""
    from tests.level.importing.map_writers import cells, objects, write_tiled

    rows = [
        "........................",
        "................o.o.....",
        "..abc..........----.....",
        "..def...................",
        "..ghi...............*...",
        "...j*.........^^...TTTTT",
        "TTTTTTTTTTTTTTTTTTT#####",
        "########################",
    ]
    trees = dict(zip("abcdefghij", (69, 70, 71, 81, 82, 83, 93, 94, 95, 106), strict=True)) | {"*": 77}
    legends = {"Decor": trees, "Ground": {"T": 10, "#": 33}, "Platforms": {"-": 64}, "Items": {"o": 67, "^": 66}}
    layers = [
        cells(name, [[legend.get(sign, -1) + 1 for sign in line] for line in rows]) for name, legend in legends.items()
    ]
    opens = [{"name": "opens", "type": "object", "value": 2}]
    things = objects(
        "Objects",
        {"type": "Spawn", "x": 184, "y": 96, "point": True},
        {"type": "Door", "x": 275, "y": 48, "width": 10, "height": 48},
        {"type": "Switch", "x": 204, "y": 84, "width": 12, "height": 12, "properties": opens},
        {"type": "Exit", "x": 352, "y": 80, "point": True},
        *({"type": "Grub", "x": x, "y": 84, "width": 14, "height": 12} for x in (90, 118, 146)),
    )
    shutil.copy(LEVELS / "art/tiles.png", folder)
    sheet = {"name": "tiles", "image": "tiles.png", "imagewidth": 192, "imageheight": 144, "columns": 12}
    classes = [{"id": 66, "type": "Spikes"}, {"id": 67, "type": "Gem"}]
    tileset = sheet | {"tilewidth": 16, "tileheight": 16, "tilecount": 108, "tiles": classes}
    write_tiled(folder, *layers, things, file="orchard.tmj", size=(24, 8), tileset=tileset)


def map_page():
    with tempfile.TemporaryDirectory() as folder:
        write_orchard(Path(folder))
        driver = driven("orchard", folder=Path(folder), suffix=".tmj")
        driver.frames(10, 0.1)
        return seen(driver)


def playtest_viewer():
    driver = viewing_playtests(**{"camera.distance": "10.5"})
    driver.click(*driver.app.gui.panel.centres["Deaths"])
    driver.post(pygame.WINDOWLEAVE)
    driver.frames(3)
    return seen(driver)
