"""A private X display, for the window's benchmarks and tests."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pygame

from sandbox.app.platform.window import Window
from sandbox.level.files.paths import LEVELS
from tests.home import settings_in


@contextmanager
def virtual_display(size="1600x900"):
    """Starts Xvfb on a free display, and gives that display's name."""
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL)
    os.close(writer)
    try:
        with os.fdopen(reader) as pipe:
            yield f":{int(pipe.readline())}"
    finally:
        server.terminate()
        server.wait()


@contextmanager
def some_display():
    """The desktop's, or else a virtual one."""
    with ExitStack() as stack:
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
            os.environ["DISPLAY"] = stack.enter_context(virtual_display())
        yield


@contextmanager
def real_window(size=(1280, 720)):
    """With a copy of the bundled levels to spoil, and a home of its own for unsaved work."""
    with ExitStack() as stack:
        stack.enter_context(some_display())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ |= settings_in(folder / "home")
        stack.callback(pygame.quit)
        yield Window(size), shutil.copytree(LEVELS, folder / "levels")
