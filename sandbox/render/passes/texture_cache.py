"""Uploads bitmaps as textures: whole, or for an atlas as an array texture with a layer for each tile."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from sandbox.level.assets.images import Bitmap
from sandbox.render.geometry.materials import TextureAtlas
from sandbox.util.machine_error import MachineError

IMAGE_TEXTURE_UNIT = 1  # the shadow map has unit 0

_MAX_PIXEL_ART_SIZE = 64  # pixels; an image or a tile up to this size is magnified without filtering

Pixels = NDArray[np.uint8]


class TextureCache:
    """Owns the textures of materials, each uploaded when it is first bound."""

    def __init__(self) -> None:
        self._textures: dict[tuple[Bitmap, TextureAtlas | None], tuple[int, dict[str, Any]]] = {}

    def bind(self, bitmap: Bitmap, atlas: TextureAtlas | None) -> dict[str, Any]:
        """Bind a bitmap's texture, and return the uniforms for sampling it."""
        GL.glActiveTexture(GL.GL_TEXTURE0 + IMAGE_TEXTURE_UNIT)
        if (bitmap, atlas) not in self._textures:
            with _reporting_out_of_memory(bitmap):
                self._textures[bitmap, atlas] = _upload(bitmap, atlas)
        handle, uniforms = self._textures[bitmap, atlas]
        GL.glBindTexture(GL.GL_TEXTURE_2D_ARRAY if atlas else GL.GL_TEXTURE_2D, handle)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        return uniforms

    def keep_only(self, bitmaps: frozenset[Bitmap]) -> None:
        for key in [key for key in self._textures if key[0] not in bitmaps]:
            GL.glDeleteTextures([self._textures.pop(key)[0]])


def split_atlas(pixels: Pixels, atlas: TextureAtlas) -> Pixels:
    """Split an atlas into (tiles, height, width, 4). Leftover pixels at the right and the bottom are dropped."""
    rows, columns = min(atlas.rows, pixels.shape[0]), min(atlas.columns, pixels.shape[1])
    height, width = pixels.shape[0] // rows, pixels.shape[1] // columns
    tiles = pixels[: rows * height, : columns * width].reshape(rows, height, columns, width, 4)
    return tiles.swapaxes(1, 2).reshape(-1, height, width, 4)


@contextmanager
def _reporting_out_of_memory(bitmap: Bitmap) -> Iterator[None]:
    try:
        yield
    except GL.GLError as error:
        if error.err != GL.GL_OUT_OF_MEMORY:
            raise
        size = "{1}x{0}".format(*bitmap.pixels.shape)
        raise MachineError(f"There is no graphics memory left for a {size} image. Use fewer or smaller ones.") from None


def _upload(bitmap: Bitmap, atlas: TextureAtlas | None) -> tuple[int, dict[str, Any]]:
    layers = (split_atlas(bitmap.pixels, atlas) if atlas else bitmap.pixels[None])[:, ::-1].copy()
    if not bitmap.opaque:  # premultiply the alpha
        layers[..., :3] = layers[..., :3].astype(np.uint16) * layers[..., 3:] // 255
    count, height, width, _ = layers.shape
    handle, target = int(GL.glGenTextures(1)), GL.GL_TEXTURE_2D_ARRAY if atlas else GL.GL_TEXTURE_2D
    GL.glBindTexture(target, handle)
    if atlas:
        GL.glTexImage3D(target, 0, GL.GL_RGBA8, width, height, count, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, layers)
    else:
        GL.glTexImage2D(target, 0, GL.GL_RGBA8, width, height, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, layers)
    GL.glTexParameteri(target, GL.GL_TEXTURE_MAX_LEVEL, bitmap.max_mip_levels)
    GL.glGenerateMipmap(target)
    pixelated = bitmap.pixelated or max(width, height) <= _MAX_PIXEL_ART_SIZE
    GL.glTexParameteri(target, GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST if pixelated else GL.GL_LINEAR)
    GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
    for name in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
        GL.glTexParameteri(target, name, GL.GL_CLAMP_TO_EDGE if atlas or bitmap.pixelated else GL.GL_REPEAT)
    if not atlas:
        return handle, {}
    return handle, {"u_atlas": (count, atlas.random_rotation), "u_atlas_mean": layers.mean((0, 1, 2)) / 255}
