"""Gets an OpenGL 3.3 core context, with a window or without one."""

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
os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")  # or Windows blows up a blurred picture on a dense display
os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")  # or the first click on coming from a text editor is lost

with restoring_signals():  # pygame would take SIGSEGV, SIGQUIT and others
    import pygame

_MIN_VERSION = (3, 3)
_VR_VERSION = (4, 5)  # SteamVR wants 4.3 or more, and most drivers give just the version that is asked for
_HEADLESS_DRIVERS = ("offscreen", "dummy", "evdev")
_ADVICE = {
    "linux": "On Debian or Ubuntu: sudo apt-get install libegl1 libgl1 libgl1-mesa-dri",
    "win32": "Install your graphics card's driver, or Mesa's software renderer (opengl32.dll).",
}


class NoOpenGLError(MachineError):
    def __init__(self, cause: object) -> None:
        advice = _ADVICE.get(sys.platform, "Update the system's graphics drivers.")
        super().__init__(f"Drawing needs OpenGL 3.3, which this machine did not give ({cause}).\n{advice}")


def has_display() -> bool:
    """Start SDL's video, and say whether a person could see a window."""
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
    """A window whose context is current. Import OpenGL only after this: that can change SDL's choice of driver."""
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
    """The context for pictures made without a window; one for the process."""
    offscreen = sys.platform == "linux" and not pygame.display.get_init()
    with _temporary_environment({"SDL_VIDEODRIVER": "offscreen"} if offscreen else {}):
        return open_window("Bendbox", (16, 16), hidden=True)


def _init_video() -> None:
    """SDL would turn SIGINT and SIGTERM into quit events, which a program with no window never reads."""
    with _temporary_environment({"SDL_NO_SIGNAL_HANDLERS": "1"}), restoring_signals():
        pygame.display.init()


@contextmanager
def _temporary_environment(values: Mapping[str, str]) -> Iterator[None]:
    """Sets environment variables for a while. SDL_VIDEODRIVER is always put back, since importing OpenGL may set it."""
    before = {name: os.environ.get(name) for name in (*values, "SDL_VIDEODRIVER")}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value
