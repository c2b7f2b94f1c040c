"""What a snapshot leaves out of a moment, and how both are carried over to an edited level."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sandbox.level.layout import Layout
from sandbox.level.things import Thing
from sandbox.sim.player import Motion
from sandbox.sim.progress import Progress
from sandbox.state import NEVER, Snapshot


class Bookmark(NamedTuple):
    motion: Motion
    progress: Progress
    numbers: tuple[int, ...]  # the objects that have a clock
    clocks: tuple[int, ...]


class Renumbering:
    """From one version of a level to another. As in a reload, only the unedited objects keep their state."""

    def __init__(self, old: Layout, new: Layout) -> None:
        waiting: defaultdict[Thing, list[int]] = defaultdict(list)
        for number in reversed(range(len(new.objects))):
            waiting[new.objects[number]].append(number)
        self._numbers = np.array([same.pop() if (same := waiting.get(each)) else -1 for each in old.objects], np.int64)
        self._count = len(new.objects)

    def snapshot(self, old: Snapshot) -> Snapshot:
        numbers, touched = self._numbers, np.full(self._count, NEVER, np.int64)
        touched[numbers[numbers >= 0]] = old.touched[numbers >= 0]
        rows = np.flatnonzero(numbers[old.moving] >= 0)
        return replace(
            old,
            moving=numbers[old.moving[rows]],
            names=tuple(old.names[row] for row in rows),
            motion=old.motion[rows],
            touched=touched,
            zones=tuple((int(numbers[zone]), share) for zone, share in old.zones if numbers[zone] >= 0),
            held=None,
        )

    def bookmark(self, old: Bookmark, renumbered: Snapshot) -> Bookmark:
        progress = old.progress.copy()
        progress.touched = renumbered.touched
        return old._replace(progress=progress, numbers=tuple(self._numbers[list(old.numbers)].tolist()))
