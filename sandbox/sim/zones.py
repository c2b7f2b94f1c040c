"""Which zones the player is in, and how far each has eased in."""

from __future__ import annotations

import numpy as np
import shapely

from sandbox.level.layout import Layout
from sandbox.level.shapes import shifted
from sandbox.sim.capsule import Capsule
from sandbox.state import TICK_RATE, wrapped_point


class Zones:
    shares: tuple[tuple[int, float], ...]
    _ticks: dict[int, int]  # for which each acting zone has eased in

    def __init__(self, layout: Layout, capsule: Capsule, old: Zones | None = None) -> None:
        """A zone that the player starts in acts in full at once; one that was there before a reload eases on."""
        self._layout = layout
        self._numbers = np.array([number for number in layout.zones for _ in layout.copies], np.int64)
        polygons = [layout.polygon(zone) for zone in layout.zones.values()]
        self._tree = shapely.STRtree([shifted(polygon, *shift) for polygon in polygons for shift in layout.copies])
        self._lengths = {number: max(round(zone.time * TICK_RATE), 1) for number, zone in layout.zones.items()}
        known = {zone: old._ticks.get(number, 0) for number, zone in old._layout.zones.items()} if old else {}
        inside = self._holding(capsule)
        self._keep(
            {
                number: known.get(zone, self._lengths[number] * (number in inside))
                for number, zone in layout.zones.items()
            }
        )

    def step(self, capsule: Capsule) -> None:
        if self._lengths:
            inside = self._holding(capsule)
            acting = sorted({*inside, *self._ticks})
            self._keep({number: self._ticks.get(number, 0) + (1 if number in inside else -1) for number in acting})

    def return_to(self, shares: tuple[tuple[int, float], ...]) -> None:
        self._keep({number: round(share * self._lengths[number]) for number, share in shares})

    def _keep(self, ticks: dict[int, int]) -> None:
        self._ticks = {number: min(count, self._lengths[number]) for number, count in ticks.items() if count > 0}
        self.shares = tuple((number, count / self._lengths[number]) for number, count in self._ticks.items())

    def _holding(self, capsule: Capsule) -> list[int]:
        """The zones that the middle of the player is in."""
        middle = wrapped_point((capsule.x, capsule.y + sum(capsule.spine) / 2), self._layout.periods)
        return list(self._numbers[self._tree.query(shapely.Point(middle), "intersects")].tolist())
