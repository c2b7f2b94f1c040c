"""What the meshes that one shader can draw together have in common."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sandbox.level.assets.images import Bitmap
from sandbox.util.types import FloatArray, Point

ART = "art"  # the material of see-through pictures, whose faces are drawn in the order of their glow
SPRITE = "sprite"  # the material of an unlit picture in an object's place

_DEFAULT_UV_PERIOD = 256  # units; float32 still has a ten-thousandth of one there


class TextureAtlas(NamedTuple):
    columns: int
    rows: int
    random_rotation: bool


class Material(NamedTuple):
    name: str = ""
    bitmap: Bitmap | None = None
    uv_period: Point = (
        _DEFAULT_UV_PERIOD,
        _DEFAULT_UV_PERIOD,
    )  # units of the pattern after which it repeats, along x and z
    uv_scale: tuple[float, ...] = ()  # to a metre along x, y and z, if it is mapped by place in the level
    foot_y: float | None = None  # the height in the mesh at which it stands, if it is rigid
    casts_shadow: bool = True  # a shadow
    atlas: TextureAtlas | None = None  # if the picture is one
    billboard: bool = False

    @property
    def patterned(self) -> bool:
        return bool(self.name or self.bitmap)

    @property
    def procedural(self) -> bool:
        """Whether its pattern comes from materials.glsl."""
        return bool(self.name) and self.name not in (ART, SPRITE)

    def world_mapped(self, size: float, periods: Point) -> Material:
        """Mapped by place, `size` metres to a unit; or as near as makes a whole number of units to a lap."""
        counts = [max(1, round(period / size)) if period else _DEFAULT_UV_PERIOD for period in periods]
        x, z = (count / period if period else 1 / size for count, period in zip(counts, periods, strict=True))
        return self._replace(uv_period=(counts[0], counts[1]), uv_scale=(x, 1 / size, z))

    def uv_offset_at(self, place: FloatArray) -> FloatArray:
        """Where a place is in the pattern, kept small."""
        return np.asarray(place * self.uv_scale % (self.uv_period[0], self.uv_period[1], self.uv_period[1]))


DEFAULT_MATERIAL = Material()
