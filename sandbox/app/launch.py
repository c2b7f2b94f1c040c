"""Starts the live program."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from sandbox.app.window import Window
from sandbox.level.paths import find_level
from sandbox.level.replay import Replay
from sandbox.machine import MachineError

if TYPE_CHECKING:
    from sandbox.app.vr.headset import Headset


def launch(
    name: str, settings: Mapping[str, str], replay: Replay | None, tick: int, size: tuple[int, int], *, vr: bool
) -> None:
    path = find_level(name)
    window = Window(size, for_vr=vr)
    from sandbox.app.program import Program  # OpenGL may be imported only once there is a window

    headset = _open_headset() if vr else None
    try:
        program = Program(window, path, settings, headset=headset)
        program.bench.watch(replay, tick)
        program.show_first()
        # An interrupt raised inside one of pymunk's callbacks would be swallowed.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: program.stop())
        program.run()
    finally:
        if headset:
            headset.free()


def _open_headset() -> Headset:
    if sys.platform == "darwin":
        raise MachineError("macOS has no OpenXR. Leave out --vr, and press F5 for an emulated headset.")
    os.environ.setdefault("XR_LOADER_DEBUG", "none")  # or it says in five lines what we say in one
    try:
        from sandbox.app.vr.headset import Headset
    except (ImportError, OSError) as error:
        raise MachineError(f'--vr needs pyopenxr ({error}). In Bendbox\'s folder: pip install ".[vr]"') from None
    return Headset()
