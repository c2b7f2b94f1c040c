"""Which zones the player is in, and how far each has eased in."""

from __future__ import annotations

import numpy as np
import shapely

from sandbox.level.layout import Layout
from sandbox.level.shapes import shifted
from sandbox.sim.capsule import Capsule
from sandbox.state import TICK, wrapped_point


class Zones:
    def __init__(self, layout: Layout, capsule: Capsule, old: Zones | None = None) -> None:
        """A zone that the player starts in acts in full at once; one that was there before a reload eases on."""
        self._layout = layout
        self._numbers = np.array([number for number in layout.zones for _ in layout.copies], np.int64)
        polygons = [layout.polygon(zone) for zone in layout.zones.values()]
        self._tree = shapely.STRtree([shifted(polygon, *shift) for polygon in polygons for shift in layout.copies])
        known = {old._layout.zones[number]: share for number, share in old.shares} if old else {}
        unedited = set(old._layout.zones.values()) if old else set()
        inside = self._holding(capsule)
        shares = (
            (number, known.get(zone, 0.0) if zone in unedited else float(number in inside))
            for number, zone in layout.zones.items()
        )
        self.shares: tuple[tuple[int, float], ...] = tuple((number, share) for number, share in shares if share)

    def step(self, capsule: Capsule) -> None:
        if not len(self._numbers):
            return
        inside, before, shares = self._holding(capsule), dict(self.shares), []
        for number in sorted({*inside, *before}):
            change = TICK / max(self._layout.zones[number].time, TICK)
            share = round(before.get(number, 0.0) + (change if number in inside else -change), 12)
            if share > 1e-9:
                shares.append((number, 1.0 if share > 1 - 1e-9 else share))
        self.shares = tuple(shares)

    def _holding(self, capsule: Capsule) -> list[int]:
        """The zones that the middle of the player is in."""
        middle = wrapped_point((capsule.x, capsule.y + sum(capsule.spine) / 2), self._layout.periods)
        return list(self._numbers[self._tree.query(shapely.Point(middle), "intersects")].tolist())
