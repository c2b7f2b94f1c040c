"""A small map of each node's values round the player."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from OpenGL import GL

from sandbox.level.level_data import LevelData
from sandbox.render.gl.resources import Texture
from sandbox.terrain.graph import GraphSampler
from sandbox.util.caching import Memo
from sandbox.util.types import FloatArray, Point

_SPAN = 128.0  # m across a floor level's preview; a platformer's is as deep as its landscape, and twice as wide

_PIXELS = 48
_REFRESH_DISTANCE = 32.0  # m that the player moves before they are made again


class NodePreview(NamedTuple):
    texture: Texture
    value_range: tuple[float, float] | None  # of its values; None for colours


class NodePreviewCache:
    def __init__(self) -> None:
        self._previews: dict[str, NodePreview] = {}
        self._memo = Memo[None]()

    def get(self, layout: LevelData, at: Point) -> dict[str, NodePreview]:
        middle = (
            round(at[0] / _REFRESH_DISTANCE) * _REFRESH_DISTANCE,
            round(at[1] / _REFRESH_DISTANCE) * _REFRESH_DISTANCE * layout.on_floor,
        )
        self._memo.get((layout.terrain, layout.on_floor, middle), lambda: self._rebuild(layout, middle))
        return self._previews

    def free(self) -> None:
        for preview in self._previews.values():
            preview.texture.free()
        self._previews = {}

    def _rebuild(self, layout: LevelData, middle: Point) -> None:
        self.free()
        if terrain := layout.terrain:
            shares, depth = np.linspace(0, 1, _PIXELS), terrain.ground.depth
            xs = middle[0] + (shares - 0.5) * (_SPAN if layout.on_floor else 2 * depth)
            zs = middle[1] + (shares - 0.5) * _SPAN if layout.on_floor else shares * depth
            sample = GraphSampler(terrain, xs, zs[::-1, None])
            self._previews = {name: _make_preview(sample[name]) for name in terrain.nodes}


def _make_preview(values: FloatArray) -> NodePreview:
    span = None if values.shape[-1] == 3 else (float(values.min()), float(values.max()))
    if span:  # black is its least, and white its most
        values = (values - span[0]) / (span[1] - span[0]) if span[1] > span[0] else values
    pixels = np.full((_PIXELS, _PIXELS, 4), 255, np.uint8)
    pixels[..., :3] = (values.clip(0, 1) * 255).round()
    texture = Texture((_PIXELS, _PIXELS), GL.GL_RGBA8, GL.GL_RGBA, GL.GL_LINEAR)
    GL.glTexSubImage2D(GL.GL_TEXTURE_2D, 0, 0, 0, _PIXELS, _PIXELS, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
    return NodePreview(texture, span)
