"""What the manual's pictures share: captions, and the program driven off the screen."""

import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sandbox import load_level, load_replay
from sandbox.level.files.paths import LEVELS
from sandbox.render.geometry.glyphs import font_path
from sandbox.testing.screenshot import headless_renderer
from tests.home import settings_in


def row(pictures, columns=None, gap=6):
    """Side by side, each under its name."""
    (width, height), columns = next(iter(pictures.values())).size, columns or len(pictures)
    sheet = Image.new("RGB", (columns * (width + gap) - gap, -(-len(pictures) // columns) * (height + 30)), "white")
    for index, (name, picture) in enumerate(pictures.items()):
        left, top = index % columns * (width + gap), index // columns * (height + 30)
        sheet.paste(picture, (left, top + 30))
        ImageDraw.Draw(sheet).text((left + 4, top + 6), name, "#27324a", ImageFont.truetype(font_path(), 18))
    return sheet


def driven(level, size=(1280, 720), folder=LEVELS, suffix=".json", **settings):
    """The program itself, drawn off the screen. It must neither find nor leave unsaved work."""
    os.environ |= settings_in(tempfile.mkdtemp()) | {"SDL_AUDIODRIVER": "dummy"}  # or a notice may show
    headless_renderer()
    from sandbox.app.application import Application
    from tests.app.driver import Driver, OffscreenWindow

    return Driver(
        Application(OffscreenWindow(size, 1), folder / f"{level}{suffix}", {"render.quality": "high"} | settings)
    )


def seen(driver):
    return Image.fromarray(np.ascontiguousarray(driver.image()))


def with_whole_trails(driver):
    """A trail is predicted over several frames on a busy machine."""
    while driver.app.ghost_trail.computing:
        driver.frames()
    return seen(driver)


def write_meadow_playtests(folder):
    """Bots follow the route after a wait, so many miss the ferry. Some lose their way, and a few leave notes."""
    from tests.playtests import record, save, wandering_bot

    level, route, rng = load_level("meadow"), load_replay("meadow"), np.random.default_rng(3)
    notes = "The ferry left without me", "I can't see where I will land", "Is the purple one friendly?", "Too far?"
    for number in range(36):
        wait, lapse = (0, 9999) if number % 6 == 0 else (int(rng.integers(10, 260)), int(rng.integers(150, 900)))
        wander = wandering_bot(number, level)

        def bot(now, wait=wait, lapse=lapse, wander=wander):
            return route.command(now.tick - wait) if now.tick - wait < lapse else wander(now)

        marks = {wait + (505, 300, 380, 540)[number // 9]: notes[number // 9]} if number % 9 == 1 else {}
        run = record(level, bot, int(rng.integers(1200, 1500)), session=f"{number // 2:016x}", marks=marks)
        run.id = f"{number:016x}"  # not random, since it orders the runs, which breaks ties between clusters
        save(run, folder / f"tester{number // 2 + 1}/run{number % 2 + 1}.json", ("restarted", "quit")[number % 2])


def viewing_playtests(size=(1280, 720), **settings):
    """The playtest viewer, paused where most of the bots miss the meadow's ferry."""
    with tempfile.TemporaryDirectory() as folder:
        write_meadow_playtests(Path(folder))
        driver = driven("meadow", size, **settings)
        viewer = driver.app.playtests
        viewer.load_path(Path(folder))
        while not viewer.in_overview:
            driver.frames()
    viewer.overview.tick, viewer.overview.paused = 490, True
    viewer.look_at((20, 0.3))
    driver.frames(30, 1)
    return driver
