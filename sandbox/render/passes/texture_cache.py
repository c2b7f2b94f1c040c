"""Pictures on the GPU: each whole, or as an atlas with a layer for each tile."""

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

IMAGE_TEXTURE_UNIT = 1  # the shadow map has the first

_MAX_PIXEL_ART_SIZE = 64  # pixels; an image or a tile no larger than this is drawn crisp

Pixels = NDArray[np.uint8]


class TextureCache:
    def __init__(self) -> None:
        self._textures: dict[tuple[Bitmap, TextureAtlas | None], tuple[int, dict[str, Any]]] = {}

    def bind(self, picture: Bitmap, atlas: TextureAtlas | None) -> dict[str, Any]:
        """Returns the uniforms that go with it."""
        GL.glActiveTexture(GL.GL_TEXTURE0 + IMAGE_TEXTURE_UNIT)
        if (picture, atlas) not in self._textures:
            with _reporting_out_of_memory(picture):
                self._textures[picture, atlas] = _upload(picture, atlas)
        handle, uniforms = self._textures[picture, atlas]
        GL.glBindTexture(GL.GL_TEXTURE_2D_ARRAY if atlas else GL.GL_TEXTURE_2D, handle)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        return uniforms

    def keep_only(self, pictures: frozenset[Bitmap]) -> None:
        for key in [key for key in self._textures if key[0] not in pictures]:
            GL.glDeleteTextures([self._textures.pop(key)[0]])


def split_atlas(pixels: Pixels, atlas: TextureAtlas) -> Pixels:
    """As (tiles, height, width, 4). Pixels that are left over, at the right and the bottom, are not used."""
    rows, columns = min(atlas.rows, pixels.shape[0]), min(atlas.columns, pixels.shape[1])
    height, width = pixels.shape[0] // rows, pixels.shape[1] // columns
    cut = pixels[: rows * height, : columns * width].reshape(rows, height, columns, width, 4)
    return cut.swapaxes(1, 2).reshape(-1, height, width, 4)


@contextmanager
def _reporting_out_of_memory(picture: Bitmap) -> Iterator[None]:
    try:
        yield
    except GL.GLError as error:
        if error.err != GL.GL_OUT_OF_MEMORY:
            raise
        size = "{1}x{0}".format(*picture.pixels.shape)
        raise MachineError(f"There is no graphics memory left for a {size} image. Use fewer or smaller ones.") from None


def _upload(picture: Bitmap, atlas: TextureAtlas | None) -> tuple[int, dict[str, Any]]:
    layers = (split_atlas(picture.pixels, atlas) if atlas else picture.pixels[None])[:, ::-1].copy()
    if not picture.opaque:
        layers[..., :3] = layers[..., :3].astype(np.uint16) * layers[..., 3:] // 255
    count, height, width, _ = layers.shape
    handle, kind = int(GL.glGenTextures(1)), GL.GL_TEXTURE_2D_ARRAY if atlas else GL.GL_TEXTURE_2D
    GL.glBindTexture(kind, handle)
    if atlas:
        GL.glTexImage3D(kind, 0, GL.GL_RGBA8, width, height, count, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, layers)
    else:
        GL.glTexImage2D(kind, 0, GL.GL_RGBA8, width, height, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, layers)
    GL.glTexParameteri(kind, GL.GL_TEXTURE_MAX_LEVEL, picture.max_mip_levels)
    GL.glGenerateMipmap(kind)
    crisp = picture.pixelated or max(width, height) <= _MAX_PIXEL_ART_SIZE
    GL.glTexParameteri(kind, GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST if crisp else GL.GL_LINEAR)
    GL.glTexParameteri(kind, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
    for name in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
        GL.glTexParameteri(kind, name, GL.GL_CLAMP_TO_EDGE if atlas or picture.pixelated else GL.GL_REPEAT)
    return handle, {
        "u_atlas": (count, atlas.random_rotation),
        "u_atlas_mean": layers.mean((0, 1, 2)) / 255,
    } if atlas else {}
