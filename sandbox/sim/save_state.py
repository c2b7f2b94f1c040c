"""What a snapshot leaves out of a moment, and how both are carried over to an edited level."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sandbox.level.level_data import LevelData
from sandbox.level.objects.base import ObjectDef
from sandbox.sim.game_state import GameState
from sandbox.sim.player.platformer_controller import MovementState
from sandbox.state import NEVER, Snapshot


class SaveState(NamedTuple):
    movement: MovementState
    game_state: GameState
    counter_indices: tuple[int, ...]  # the objects that have a clock
    tick_counters: tuple[int, ...]


class IndexRemap:
    """From one version of a level to another. As in a reload, only the unedited objects keep their state."""

    def __init__(self, old: LevelData, new: LevelData) -> None:
        waiting: defaultdict[ObjectDef, list[int]] = defaultdict(list)
        for number in reversed(range(len(new.objects))):
            waiting[new.objects[number]].append(number)
        self._new_indices = np.array(
            [same.pop() if (same := waiting.get(each)) else -1 for each in old.objects], np.int64
        )
        self._object_count = len(new.objects)

    def remap_snapshot(self, old: Snapshot) -> Snapshot:
        numbers, touched = self._new_indices, np.full(self._object_count, NEVER, np.int64)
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

    def remap_save_state(self, old: SaveState, renumbered: Snapshot) -> SaveState:
        progress = old.game_state.copy()
        progress.touched = renumbered.touched
        return old._replace(
            game_state=progress, counter_indices=tuple(self._new_indices[list(old.counter_indices)].tolist())
        )
