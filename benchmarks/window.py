"""Frames a second and save-to-pixel times in a real window: `python -m benchmarks.window`.

It uses the display if there is one, and Xvfb if not.
"""

import random
import shutil
import time
from statistics import median, quantiles

from benchmarks.display import real_window
from sandbox import load_replay
from sandbox.level.discovery import list_levels
from sandbox.level.files.paths import SHADERS

SAVES = 9

# The file, some text in it, and that text with a place for digits that the driver has never compiled.
EDITS = {
    "params.json: jump height": ("params.json", '"jump_height": 2.4', '"jump_height": 2.4{}'),
    "params.json: ring radius": ("params.json", '"radius": 0', '"radius": 9.{}'),
    "level: move a platform": ("meadow.json", '"at": [5.5, 0.5]', '"at": [5.{}, 0.5]'),
    "fragment shader": ("shaders/world.frag", "0.02", "0.02{}"),
    "vertex shader": ("shaders/world.vert", "0.5 + 0.5", "0.5 + 0.5000{}"),
    "bend": ("bends/ring.glsl", "along = stretch()", "along = 1.000{} * stretch()"),
}


def frame_rate(program, path, amount):
    """Plays the level's winning replay at its true speed."""
    program.open(path)
    program.session.set_temporary({"bend.amount": amount})
    program.frame(0)
    program.session.watch_replay(load_replay(path.stem), 0)
    times, last = [], time.perf_counter()
    while program.session.replay:
        program.frame(times[-1] if times else 0)
        now = time.perf_counter()
        times.append(now - last)
        last = now
    name = f"{path.stem}, {'wrapped' if amount else 'flat'}"
    rate, slow = len(times) / sum(times), 1000 * quantiles(times, n=20)[-1]
    print(f"{name:28}{rate:6.1f} frames a second; 19 in 20 within {slow:.0f} ms")


def save_to_pixel(program, folder, name):
    """A save lands, on average, half way through a frame; the next frame shows it."""
    file, old, new = EDITS[name]
    text, times = (folder / file).read_text(encoding="utf-8"), []
    assert old in text
    for _ in range(SAVES):
        start = time.perf_counter()
        program.frame(1 / 40)
        waited = (time.perf_counter() - start) / 2
        (folder / file).write_text(text.replace(old, new.format(random.randrange(1000, 9999))), encoding="utf-8")
        start = time.perf_counter()
        program.frame(1 / 40)
        times.append(time.perf_counter() - start + waited)
        assert not program.viewport.problems
    (folder / file).write_text(text, encoding="utf-8")
    program.frame(1 / 40)
    print(f"{name:28}{1000 * median(times):6.0f} ms from save to pixel")


def measure(window, folder):
    from sandbox.app.application import Application

    shutil.copytree(SHADERS, folder / "shaders")
    shutil.copytree(SHADERS / "bends", folder / "bends")
    program = Application(window, folder / "meadow.json", {}, folder / "shaders")
    program.freeze_heap()
    print(program.renderer.device)
    for name in EDITS:
        save_to_pixel(program, folder, name)
    for path in list_levels(folder):
        for amount in (1.0, 0.0):
            frame_rate(program, path, amount)


def main():
    with real_window() as (window, folder):
        measure(window, folder)


if __name__ == "__main__":
    main()
