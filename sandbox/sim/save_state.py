"""Save states, for rewinding and prediction, and how they carry over to an edited level."""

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
    """The state that a `Snapshot` leaves out. With both, `Game.restore` can continue from that tick."""

    movement: MovementState
    game_state: GameState
    counter_indices: tuple[int, ...]  # the objects that have a tick counter
    tick_counters: tuple[int, ...]


class IndexRemap:
    """Maps object indices from one revision of a level to another. As in a reload, only unedited objects keep state."""

    def __init__(self, old: LevelData, new: LevelData) -> None:
        unmatched: defaultdict[ObjectDef, list[int]] = defaultdict(list)
        for index in reversed(range(len(new.objects))):
            unmatched[new.objects[index]].append(index)
        self._new_indices = np.array(
            [same.pop() if (same := unmatched.get(each)) else -1 for each in old.objects], np.int64
        )
        self._object_count = len(new.objects)

    def remap_snapshot(self, old: Snapshot) -> Snapshot:
        new_indices, touched = self._new_indices, np.full(self._object_count, NEVER, np.int64)
        touched[new_indices[new_indices >= 0]] = old.touched[new_indices >= 0]
        rows = np.flatnonzero(new_indices[old.moving] >= 0)
        return replace(
            old,
            moving=new_indices[old.moving[rows]],
            names=tuple(old.names[row] for row in rows),
            motion=old.motion[rows],
            touched=touched,
            zones=tuple((int(new_indices[zone]), weight) for zone, weight in old.zones if new_indices[zone] >= 0),
            held=None,
        )

    def remap_save_state(self, old: SaveState, remapped: Snapshot) -> SaveState:
        """Remap a save state, given its snapshot from `remap_snapshot`."""
        game_state = old.game_state.copy()
        game_state.touched = remapped.touched
        return old._replace(
            game_state=game_state, counter_indices=tuple(self._new_indices[list(old.counter_indices)].tolist())
        )
