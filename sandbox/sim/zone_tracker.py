"""Which zones the player is in, and how far each has eased in."""

from __future__ import annotations

import numpy as np
import shapely

from sandbox.level.geometry.polygons import translate_shape
from sandbox.level.level_data import LevelData
from sandbox.sim.physics.character_mover import CharacterMover
from sandbox.state import TICK_RATE
from sandbox.util.maths import wrap_point


class ZoneTracker:
    weights: tuple[tuple[int, float], ...]
    _ticks: dict[int, int]  # for which each acting zone has eased in

    def __init__(self, layout: LevelData, capsule: CharacterMover, old: ZoneTracker | None = None) -> None:
        """A zone that the player starts in acts in full at once; one that was there before a reload eases on."""
        self._layout = layout
        self._indices = np.array([number for number in layout.zones for _ in layout.seam_shifts], np.int64)
        polygons = [layout.polygon(zone) for zone in layout.zones.values()]
        self._tree = shapely.STRtree(
            [translate_shape(polygon, *shift) for polygon in polygons for shift in layout.seam_shifts]
        )
        self._ease_ticks = {number: max(round(zone.time * TICK_RATE), 1) for number, zone in layout.zones.items()}
        known = {zone: old._ticks.get(number, 0) for number, zone in old._layout.zones.items()} if old else {}
        inside = self._zones_containing(capsule)
        self._set_ticks(
            {
                number: known.get(zone, self._ease_ticks[number] * (number in inside))
                for number, zone in layout.zones.items()
            }
        )

    def step(self, capsule: CharacterMover) -> None:
        if self._ease_ticks:
            inside = self._zones_containing(capsule)
            acting = sorted({*inside, *self._ticks})
            self._set_ticks({number: self._ticks.get(number, 0) + (1 if number in inside else -1) for number in acting})

    def restore(self, shares: tuple[tuple[int, float], ...]) -> None:
        self._set_ticks({number: round(share * self._ease_ticks[number]) for number, share in shares})

    def _set_ticks(self, ticks: dict[int, int]) -> None:
        self._ticks = {number: min(count, self._ease_ticks[number]) for number, count in ticks.items() if count > 0}
        self.weights = tuple((number, count / self._ease_ticks[number]) for number, count in self._ticks.items())

    def _zones_containing(self, capsule: CharacterMover) -> list[int]:
        """The zones that the middle of the player is in."""
        middle = wrap_point((capsule.x, capsule.y + sum(capsule.cap_heights) / 2), self._layout.periods)
        return list(self._indices[self._tree.query(shapely.Point(middle), "intersects")].tolist())
