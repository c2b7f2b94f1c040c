"""Drives the application at random, in a real window: `python -m tests.robustness.monkey SEED STEPS [MINUTES]`."""

import contextlib
import io
import os
import random
import shutil
import sys
import time
import traceback
import warnings
from collections import Counter

import numpy as np
import pygame
import pytest

from benchmarks.display import real_window
from sandbox import LevelError
from sandbox.level.discovery import list_levels
from sandbox.level.files.paths import SHADERS
from tests.app.driver import Driver
from tests.robustness.corruption import damaged_bytes, damaged_values

MOVES = ["LEFT", "RIGHT", "UP", "DOWN", "SPACE", "a", "d", "w", "s", "z", "q", "BACKSPACE", "PAGEUP"]
TOOLS = [
    *"tbvcjuymxeofkgihrlp0123456788",
    *["TAB", "ESCAPE", "RETURN", "DELETE", "HOME", "COMMA", "PERIOD", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9"],
]
SIZES = [(320, 200), (321, 777), (1100, 201), (640, 400), (900, 520), (900, 520)]
SLOWEST = 60  # s for one step, beyond which it counts as a hang


class Monkey:
    def __init__(self, window, folder, seed):
        from sandbox.app.application import Application

        self.rng, self.window, self.folder = random.Random(seed), window, folder
        self.levels = [*list_levels(folder), *sorted(folder.glob("games/*/[0-9].json"))]  # with scripts and joints
        self.app = Application(window, self.rng.choice(self.levels), {}, folder / "shaders")
        self.driver, self.corrupted = Driver(self.app), {}
        self.app.solver.enabled = True

    def step(self):
        weights = {
            self.move: 6, self.tool: 7, self.shortcut: 3, self.click: 4, self.drag: 5, self.wheel: 1, self.type: 1,
            self.slider: 4, self.reset: 0.4, self.scrub: 2, self.edit: 2, self.resize: 0.7, self.switch: 0.7,
            self.damage: 1.5, self.restore: 2, self.hurry: 1.5, self.command: 4, self.build: 4,
        }  # fmt: skip
        (act,) = self.rng.choices(list(weights), list(weights.values()))
        act()
        self.driver.frames(self.rng.choice([1, 1, 2]), self.rng.choice([0, 1 / 144, 1 / 30, 0.1, 2]))
        self.check()
        return act.__name__

    def check(self):
        from OpenGL import GL

        snapshot, frame = self.app.viewport.view.snapshot, self.app.renderer.frame
        assert GL.glGetError() == GL.GL_NO_ERROR
        assert np.isfinite([*snapshot.player.at, *snapshot.player.velocity, *snapshot.focus]).all()
        assert np.isfinite(snapshot.motion).all()
        assert frame is None or self.app.viewport.problems or np.isfinite(frame.camera.view_projection).all()
        assert not self.app.solver.error
        self.app.ui.running = True
        self.app.ui.file_request = None  # from it, a random click could open and then save a file outside the folder

    def somewhere(self):
        width, height = self.window.size
        return self.rng.randrange(width), self.rng.randrange(height)

    def move(self):
        self.driver.key(self.rng.choice(MOVES), self.rng.choice([pygame.KEYDOWN, pygame.KEYUP]))
        if self.rng.random() < 0.2:
            self.driver.post(pygame.WINDOWFOCUSLOST)

    def tool(self):
        self.driver.tap(self.rng.choice(TOOLS))

    def shortcut(self):
        self.driver.tap(self.rng.choice("zzzyydgas"), mod=pygame.KMOD_CTRL)

    def click(self):
        self.driver.click(*self.somewhere(), self.rng.choice([1, 1, 1, 2, 3, 6]))

    def drag(self, start=None):
        at, button = start or self.somewhere(), 1 if start else self.rng.choice([1, 1, 3])
        self.driver.point(*at)
        self.driver.button(at, True, button)
        for _ in range(2):
            self.driver.frames()
            moved = self.rng.randint(-150, 150), self.rng.randint(-150, 150)
            at = at[0] + moved[0], at[1] + moved[1]
            self.driver.post(pygame.MOUSEMOTION, pos=at, rel=moved)
        if self.rng.random() < 0.2:  # something else happens in mid-drag
            self.rng.choice([self.tool, self.shortcut, self.damage, self.switch])()
        self.driver.frames()
        self.driver.button(at, False, button)

    def wheel(self):
        turn = self.rng.choice([-30, -1, 1, 30])
        self.driver.post(pygame.MOUSEWHEEL, x=0, y=turn, precise_x=0.0, precise_y=float(turn), flipped=False)

    def type(self):
        self.driver.post(pygame.TEXTINPUT, text=self.rng.choice(["0", "-1e9", "nan", "%s", '"', "ж", "7"]))
        self.driver.tap("RETURN")

    def hurry(self):
        """A click on the panel and some keys, all within one frame."""
        at = self.rng.randrange(self.app.viewport.panel_width), self.somewhere()[1]
        self.driver.post(pygame.MOUSEMOTION, pos=at, rel=(0, 0))
        for down in (True, False):
            self.driver.button(at, down)
        self.driver.type(*self.rng.choices(TOOLS + MOVES, k=4))

    def slider(self):
        name, parameter = self.rng.choice(list(self.app.session.files.param_specs.items()))
        ends = {"boolean": (True, False), "choice": parameter.choices, "color": ("#000000", "#ffffff")}
        self.app.gui.panel._tune(name, parameter, self.rng.choice(ends.get(parameter.kind, parameter.slider)))

    def reset(self):
        self.app.session.overrides.tuned.clear()
        self.app.session.overrides.temporary.clear()
        self.app.session.apply()

    def scrub(self):
        if not self.app.session.clock.paused:
            self.driver.frames(5, 0.1)
            self.driver.tap("p")
        if track := self.app.gui.timeline.tracks.get("whole"):
            self.drag((self.rng.uniform(*track[:2]), track[2]))
        if self.rng.random() < 0.6:
            self.driver.tap("p")

    def edit(self):
        """Drag an existing object, which a random click seldom hits."""
        self.app.edit_mode.set(True)
        self.driver.frames()
        if self.app.session.editing and self.app.renderer.panes and (objects := self.app.session.level.layout.objects):
            at = self.driver.pixel_of(self.rng.choice(objects).at)
            self.drag(tuple(at.tolist()) if np.abs(at).max() < 1e4 else None)
        self.app.edit_mode.set(self.rng.random() < 0.4)

    def command(self):
        """Run any row of the action table that is enabled, as the command palette would."""
        from sandbox.app.menus.table import ACTIONS

        self.rng.choice([each for each in ACTIONS if each.is_enabled(self.app.actions)]).run(self.app.actions)

    def build(self):
        """Use one of the editor's tools in the viewport, and then a command on what that left selected."""
        self.app.edit_mode.set(True)
        self.app.editor.tool = self.rng.choice(list(self.app.editor_input.tools))
        self.driver.frames()
        viewport = self.app.viewport
        for _ in range(self.rng.randint(1, 3)):
            self.drag((self.rng.randrange(viewport.left, viewport.right), self.somewhere()[1]))
        self.driver.tap(self.rng.choice("xcvvdzg"), mod=pygame.KMOD_CTRL)

    def resize(self):
        self.window.handle.size = self.rng.choice(SIZES)

    def switch(self):
        self.driver.tap("s", mod=pygame.KMOD_CTRL)
        self.app.open(self.rng.choice(self.levels))

    def damage(self):
        level, kind = self.app.session.path, self.app.session.level.params.bend.kind
        others = "params.json", f"bends/{kind}.glsl", "shaders/sky.frag", "art/lighthouse.obj", "art/banner.png"
        own = [*sorted(level.parent.glob("scripts/*.py"))[:4], level.parent / "bendbox.json"]
        path = self.rng.choice([level, level, *(self.folder / each for each in others), *own])
        if not path.exists() or path in self.corrupted:
            return
        content, way = self.corrupted.setdefault(path, path.read_bytes()), self.rng.randrange(4)
        if way == 0:
            path.unlink()
        elif way == 1 or path.suffix != ".json":
            path.write_bytes(damaged_bytes(content, self.rng))
        else:
            with contextlib.suppress(ValueError, IndexError, LevelError):
                path.write_text(damaged_values(content.decode(), self.rng))

    def restore(self):
        while self.corrupted:
            path, content = self.corrupted.popitem()
            path.write_bytes(content)

    def leave(self):
        self.app.solver.stop()
        self.app.session.autosave.discard()
        self.app.gui.free()
        self.app.renderer.free()


@contextlib.contextmanager
def as_if_large(enabled):
    """Take the paths that only a large level or a long run otherwise does."""
    with pytest.MonkeyPatch.context() as patch:
        if enabled:
            patch.setattr("sandbox.render.scene.scene_builder.DEFERRED_OBJECTS", 0)
            patch.setattr("sandbox.render.scene.scene_builder.LARGE_LEVEL_OBJECTS", 0)
            patch.setattr("sandbox.app.play.rewind._MAX_RESIMULATED_TICKS", 0)
        yield


def run_monkey(window, levels, seed, steps):
    """Run one seed in its own copy of the levels. Returns the count of each action, and any failure."""
    folder, done = shutil.copytree(levels, levels.with_name(str(seed))), Counter()
    shutil.copytree(SHADERS, folder / "shaders")
    shutil.copytree(SHADERS / "bends", folder / "bends")
    os.chdir(folder)
    window.handle.size = 640, 400
    pygame.event.clear()
    monkey = Monkey(window, folder, seed)
    try:
        with (
            as_if_large(seed % 2),
            contextlib.redirect_stderr(io.StringIO()),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            for _ in range(steps):
                start = time.monotonic()
                done[monkey.step()] += 1
                assert time.monotonic() - start < SLOWEST
    except Exception:
        session = monkey.app.session
        state = f"{session.path.name}, {session.overrides.tuned | session.overrides.temporary}, {window.size}"
        return done, f"Seed {seed}, step {done.total()}: {state}\n{traceback.format_exc(-6)}"
    finally:
        monkey.leave()
    return done, None


def main(seed, steps, minutes=0.0):
    """With minutes, one seed after another for that long."""
    warnings.simplefilter("error", RuntimeWarning)  # how numpy reports a NaN
    end, done, faults, home = time.monotonic() + 60 * minutes, Counter(), 0, os.getcwd()  # noqa: PTH109
    with real_window((640, 400)) as (window, levels):
        while not done or time.monotonic() < end:
            acts, fault = run_monkey(window, levels, seed, steps)
            done, faults, seed = done + acts + Counter(rounds=1), faults + bool(fault), seed + 1
            if fault:
                print(fault, flush=True)
        os.chdir(home)
    print(f"{done.total() - done['rounds']} steps, {faults} faults: {dict(done)}")
    return faults


if __name__ == "__main__":
    sys.exit(bool(main(int(sys.argv[1]), int(sys.argv[2]), *map(float, sys.argv[3:]))))
