"""What the meshes that one shader can draw together have in common."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sandbox.level.pictures import Picture
from sandbox.state import Floats, Point

ART = "art"  # the material of see-through pictures, whose faces are drawn in the order of their glow
SPRITE = "sprite"  # the material of an unlit picture in an object's place

_ENDLESS_PERIOD = 256  # units; float32 still has a ten-thousandth of one there


class Atlas(NamedTuple):
    columns: int
    rows: int
    turns: bool


class Style(NamedTuple):
    material: str = ""
    picture: Picture | None = None
    period: Point = (_ENDLESS_PERIOD, _ENDLESS_PERIOD)  # units of the pattern after which it repeats, along x and z
    units: tuple[float, ...] = ()  # to a metre along x, y and z, if it is mapped by place in the level
    foot: float | None = None  # the height in the mesh at which it stands, if it is rigid
    casts: bool = True  # a shadow
    atlas: Atlas | None = None  # if the picture is one
    billboard: bool = False

    @property
    def patterned(self) -> bool:
        return bool(self.material or self.picture)

    @property
    def procedural(self) -> bool:
        """Whether its pattern comes from materials.glsl."""
        return bool(self.material) and self.material not in (ART, SPRITE)

    def across_level(self, size: float, periods: Point) -> Style:
        """Mapped by place, `size` metres to a unit; or as near as makes a whole number of units to a lap."""
        counts = [max(1, round(period / size)) if period else _ENDLESS_PERIOD for period in periods]
        x, z = (count / period if period else 1 / size for count, period in zip(counts, periods, strict=True))
        return self._replace(period=(counts[0], counts[1]), units=(x, 1 / size, z))

    def shift_at(self, place: Floats) -> Floats:
        """Where a place is in the pattern, kept small."""
        return np.asarray(place * self.units % (self.period[0], self.period[1], self.period[1]))


PLAIN = Style()
