"""Starts the live program."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from sandbox.app.platform.window import Window
from sandbox.level.files.paths import find_level
from sandbox.level.replay import Replay
from sandbox.util.machine_error import MachineError
from sandbox.util.signals import TERMINATING_SIGNALS, handling_signals

if TYPE_CHECKING:
    from sandbox.app.vr.openxr.headset import Headset


def launch(
    name: str,
    settings: Mapping[str, str],
    replay: Replay | None,
    tick: int,
    size: tuple[int, int],
    progress: AbstractContextManager[Callable[[int], None]],
    *,
    vr: bool,
) -> None:
    """`progress` gives a function that is told each tick on the way to `tick`."""
    path = find_level(name)
    window = Window(size, for_vr=vr)
    from sandbox.app.application import Application  # OpenGL may be imported only once there is a window

    headset = _open_headset() if vr else None
    try:
        program = Application(window, path, settings, headset=headset)
        with progress as report:
            program.session.watch_replay(replay, tick, report)
        program.show_first_frame()
        # Between frames, so that no edit is left half made.
        with handling_signals((signal.SIGINT, *TERMINATING_SIGNALS), lambda *_: program.stop()):
            program.run()
    finally:
        if headset:
            headset.free()


def _open_headset() -> Headset:
    if sys.platform == "darwin":
        raise MachineError("macOS has no OpenXR. Leave out --vr, and press F5 for an emulated headset.")
    os.environ.setdefault("XR_LOADER_DEBUG", "none")  # or it says in five lines what we say in one
    try:
        from sandbox.app.vr.openxr.headset import Headset
    except (ImportError, OSError) as error:
        raise MachineError(f'--vr needs pyopenxr ({error}). In Bendbox\'s folder: pip install ".[vr]"') from None
    return Headset()
