"""Starts the live program."""

from __future__ import annotations

import signal
from collections.abc import Mapping

from sandbox.app.window import Window
from sandbox.level.paths import find_level
from sandbox.level.replay import Replay


def launch(name: str, settings: Mapping[str, str], replay: Replay | None, tick: int, size: tuple[int, int]) -> None:
    path = find_level(name)
    window = Window(size)
    from sandbox.app.program import Program  # OpenGL may be imported only once there is a window

    program = Program(window, path, settings)
    program.bench.watch(replay, tick)
    # An interrupt raised inside one of pymunk's callbacks would be swallowed.
    signal.signal(signal.SIGINT, lambda *_: program.stop())
    program.run()
