"""Creates an OpenGL 3.3 core context, with a window or without one."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

from sandbox.util.machine_error import MachineError
from sandbox.util.signals import restoring_signals

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # standard output is for results
os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")  # or Windows upscales, and blurs, on a high-DPI display
os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")  # or the click that focuses the window is lost

with restoring_signals():  # pygame would install handlers for SIGSEGV, SIGQUIT and others
    import pygame

_MIN_VERSION = (3, 3)
_VR_VERSION = (4, 5)  # SteamVR wants 4.3 or more, and most drivers give just the version that is asked for
_HEADLESS_DRIVERS = ("offscreen", "dummy", "evdev")
_ADVICE = {
    "linux": "On Debian or Ubuntu: sudo apt-get install libegl1 libgl1 libgl1-mesa-dri",
    "win32": "Install your graphics card's driver, or Mesa's software renderer (opengl32.dll).",
}


class NoOpenGLError(MachineError):
    """OpenGL 3.3 is not available. The message says what to install."""

    def __init__(self, cause: object) -> None:
        advice = _ADVICE.get(sys.platform, "Update the system's graphics drivers.")
        super().__init__(f"Drawing needs OpenGL 3.3, which this machine did not give ({cause}).\n{advice}")


def has_display() -> bool:
    """Initialise SDL's video, and return whether it can show a window."""
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"} & os.environ.keys():
        return False
    try:
        _init_video()
    except pygame.error:
        return False
    if pygame.display.get_driver() in _HEADLESS_DRIVERS:
        pygame.display.quit()
        return False
    return True


def open_window(title: str, size: tuple[int, int], *, hidden: bool = False, for_vr: bool = False) -> pygame.Window:
    """Open a window and make its context current. Import OpenGL only after this, or it may change SDL's driver."""
    try:
        window = _create_window(title, size, hidden, (_VR_VERSION, _MIN_VERSION) if for_vr else (_MIN_VERSION,))
        from OpenGL import GL

        version = (GL.glGetString(GL.GL_VERSION) or b"no context").decode(errors="replace")
    except (pygame.error, ImportError, OSError, AttributeError) as error:
        raise NoOpenGLError(error) from None
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _MIN_VERSION:  # with no driver, Windows gives its own 1.1
        raise NoOpenGLError(version)
    return window


def _create_window(
    title: str, size: tuple[int, int], hidden: bool, versions: tuple[tuple[int, int], ...]
) -> pygame.Window:
    """Create a window with the first of `versions` of OpenGL that the driver provides."""
    _init_video()
    for attribute, value in (
        (pygame.GL_CONTEXT_MAJOR_VERSION, versions[0][0]),
        (pygame.GL_CONTEXT_MINOR_VERSION, versions[0][1]),
        (pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE),
        (pygame.GL_CONTEXT_FLAGS, pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG),  # as on macOS, which has no other kind
        (pygame.GL_DEPTH_SIZE, 24),
        *((channel, 8) for channel in (pygame.GL_RED_SIZE, pygame.GL_GREEN_SIZE, pygame.GL_BLUE_SIZE)),
    ):
        pygame.display.gl_set_attribute(attribute, value)
    try:
        return pygame.Window(title, size, opengl=True, hidden=hidden, resizable=True, allow_high_dpi=True)
    except pygame.error:
        if not versions[1:]:
            raise
    return _create_window(title, size, hidden, versions[1:])


@cache
def headless_context() -> pygame.Window:
    """Return the process's one hidden window, whose context serves for off-screen rendering."""
    offscreen = sys.platform == "linux" and not pygame.display.get_init()
    with _temporary_environment({"SDL_VIDEODRIVER": "offscreen"} if offscreen else {}):
        return open_window("Bendbox", (16, 16), hidden=True)


def _init_video() -> None:
    """Initialise SDL's video without signal handlers.

    They would turn SIGINT and SIGTERM into quit events, which a program with no window never reads.
    """
    with _temporary_environment({"SDL_NO_SIGNAL_HANDLERS": "1"}), restoring_signals():
        pygame.display.init()


@contextmanager
def _temporary_environment(values: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables within a block. SDL_VIDEODRIVER is always restored: importing OpenGL may set it."""
    previous = {name: os.environ.get(name) for name in (*values, "SDL_VIDEODRIVER")}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in previous.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value
