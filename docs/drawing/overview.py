"""The README's first picture: a dash, its ghosts, another bend, and playtesters' runs."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import pygame
from PIL import Image, ImageDraw, ImageFont

from docs.drawing.sources import DOCS
from docs.drawing.tools import driven, row, viewing_playtests, with_whole_trails
from sandbox import Command, Simulation, load_level, screenshot
from sandbox.level.files.paths import LEVELS
from sandbox.render.geometry.glyphs import font_path

SIZE = (640, 330)  # pixels, of each of the four
WINDOW = (1280, 720)
SYNTAX_COLORS = {
    r'"[^"]*"': "#a9e06b",
    r"\b(class|def|if|and|self)\b": "#c9a7ff",
    r"\b(\d+|True|False)\b": "#ffc46b",
    r"\b(Mechanic|button|setting|state)\b": "#7fd4f0",
}


def listing(code):
    picture = Image.new("RGB", SIZE, "#1d2436")
    font = ImageFont.truetype(font_path().parents[1] / "Inconsolata-Medium.ttf", 17)
    for number, line in enumerate(code.splitlines()):
        colors = ["#e8ecf4"] * len(line)
        for pattern, color in reversed(SYNTAX_COLORS.items()):
            for match in re.finditer(pattern, line):
                colors[match.start() : match.end()] = [color] * len(match[0])
        for column, (character, color) in enumerate(zip(line, colors, strict=True)):
            ImageDraw.Draw(picture).text((14 + 8.6 * column, 10 + 19.5 * number), character, color, font)
    return picture


def dash_over_the_gap(level):
    simulation = Simulation(level)
    simulation.place((20.6, 0))
    for tick in range(190):
        simulation.step(Command(right=tick < 150, jump=34 < tick < 110, buttons={"dash"} if tick == 72 else ()))
    return simulation.recording()


def ghosts(folder, replay):
    settings = {"look.hud": "off", "timeline.trail": "1.4", "timeline.ghost_gap": "0.1", "camera.yaw": "30"}
    driver = driven("meadow", WINDOW, folder, **settings)
    session = driver.app.session
    session.restart()
    session.watch_replay(replay, 190)
    session.rewinder.seek(20)
    driver.tap("v")
    return middle_of(driver)


def middle_of(driver):
    """The scene, without the window's bars."""
    driver.post(pygame.WINDOWLEAVE)
    driver.frames(3, 5)
    return with_whole_trails(driver).resize(SIZE, Image.Resampling.LANCZOS, (160, 75, 1120, 570))


def tower_and_planet():
    pair, half = Image.new("RGB", SIZE, "white"), (SIZE[0] // 2 - 1, SIZE[1])
    for level, tick, left in (("keep", 150, 0), ("globe", 110, half[0] + 2)):
        picture = screenshot(level, replay=level, tick=tick, size=half, view="scene", params={"look.hud": False})
        pair.paste(picture, (left, 0))
    return pair


def overview():
    page = (DOCS / "scripting.md").read_text(encoding="utf-8")
    script = re.search(r"# scripts/dash.py\n(.*?)```", page, re.DOTALL)[1]
    with tempfile.TemporaryDirectory() as temporary:
        shutil.copytree(LEVELS, folder := Path(temporary, "levels"))
        (folder / "bendbox.json").write_text(json.dumps({"scripts": ["dash.py"]}))
        (folder / "dash.py").write_text(script, encoding="utf-8")
        replay = dash_over_the_gap(load_level(folder / "meadow.json"))
        future = ghosts(folder, replay)
    viewer = viewing_playtests(WINDOW, **{"camera.distance": "13"})
    viewer.tap("TAB", "TAB")  # to the parameters, and then no panel
    panels = {
        "Write a mechanic": listing(script[script.index("class") :]),
        "See its future": future,
        "Bend the world": tower_and_planet(),
        "Hand it on, and watch every playtest at once": middle_of(viewer),
    }
    return row(panels, 2)
