"""Thumbnails of each terrain node's output around the player."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from OpenGL import GL

from sandbox.level.level_data import LevelData
from sandbox.render.gl.resources import Texture
from sandbox.terrain.graph import GraphSampler
from sandbox.util.caching import Memo
from sandbox.util.types import FloatArray, Point

_SPAN = 128.0  # m across on a floor level; on a platformer, the terrain's depth sets the size

_PIXELS = 48
_REFRESH_DISTANCE = 32.0  # m that the player moves before the thumbnails are rebuilt


class NodePreview(NamedTuple):
    """One node's thumbnail."""

    texture: Texture
    value_range: tuple[float, float] | None  # min and max; None if the node outputs colours


class NodePreviewCache:
    """Builds the thumbnails, and keeps them until the terrain changes or the player moves away."""

    def __init__(self) -> None:
        self._previews: dict[str, NodePreview] = {}
        self._memo = Memo[None]()

    def get(self, layout: LevelData, position: Point) -> dict[str, NodePreview]:
        centre = (
            round(position[0] / _REFRESH_DISTANCE) * _REFRESH_DISTANCE,
            round(position[1] / _REFRESH_DISTANCE) * _REFRESH_DISTANCE * layout.on_floor,
        )
        self._memo.get((layout.terrain, layout.on_floor, centre), lambda: self._rebuild(layout, centre))
        return self._previews

    def free(self) -> None:
        for preview in self._previews.values():
            preview.texture.free()
        self._previews = {}

    def _rebuild(self, layout: LevelData, centre: Point) -> None:
        self.free()
        if terrain := layout.terrain:
            fractions, depth = np.linspace(0, 1, _PIXELS), terrain.ground.depth
            xs = centre[0] + (fractions - 0.5) * (_SPAN if layout.on_floor else 2 * depth)
            zs = centre[1] + (fractions - 0.5) * _SPAN if layout.on_floor else fractions * depth
            sample = GraphSampler(terrain, xs, zs[::-1, None])
            self._previews = {name: _make_preview(sample[name]) for name in terrain.nodes}


def _make_preview(values: FloatArray) -> NodePreview:
    value_range = None if values.shape[-1] == 3 else (float(values.min()), float(values.max()))
    if value_range:  # black is the minimum, and white the maximum
        values = (
            (values - value_range[0]) / (value_range[1] - value_range[0]) if value_range[1] > value_range[0] else values
        )
    pixels = np.full((_PIXELS, _PIXELS, 4), 255, np.uint8)
    pixels[..., :3] = (values.clip(0, 1) * 255).round()
    texture = Texture((_PIXELS, _PIXELS), GL.GL_RGBA8, GL.GL_RGBA, GL.GL_LINEAR)
    GL.glTexSubImage2D(GL.GL_TEXTURE_2D, 0, 0, 0, _PIXELS, _PIXELS, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
    return NodePreview(texture, value_range)
