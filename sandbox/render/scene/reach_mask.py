"""The ground that the solver has reached, as a mask texture over the play plane."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from sandbox.level.level_data import LevelData
from sandbox.render.gl.resources import Texture
from sandbox.util.types import FloatArray

REACH_TEXTURE_UNIT = 2  # after the shadow map's and the image's

_MAX_TEXELS = 4096  # per side, even if the driver allows more
# By `on_floor`: metres per texel, then the metres that a point covers to the left and below, and right and above.
_RESOLUTIONS = {False: (0.0625, (0.16, 0.3), (0.16, 0.08)), True: (0.25, (0.6, 0.6), (0.6, 0.6))}


@dataclass(frozen=True, eq=False)
class ReachMask:
    """A rectangle of the play plane, with 255 in each texel that the player can reach."""

    mask: NDArray[np.uint8]
    corner: FloatArray  # m
    size: FloatArray  # m; on a loop, one period

    @classmethod
    def from_points(cls, points: FloatArray, layout: LevelData) -> ReachMask | None:
        """Rasterise reached positions into a mask, or return None if there are none."""
        if not len(points):
            return None
        (texel, below, above), periods = _RESOLUTIONS[layout.on_floor], np.array(layout.periods)
        margin = 2 + np.ptp(points, axis=0) / 500  # the border must stay empty, since clamping repeats it
        corner = np.where(periods, -periods / 2, points.min(0) - margin)
        size = np.where(periods, periods, np.ptp(points, axis=0) + 2 * margin)
        counts = np.minimum(np.ceil(size / texel / 4) * 4, _MAX_TEXELS).astype(np.int64)
        first_texels = np.floor((points - below - corner) / size * counts + 0.5).astype(np.int64)
        spans = np.ceil(np.add(below, above) / size * counts).astype(np.int64)
        mask = np.zeros(counts[::-1], np.uint8)
        for dx, dy in np.ndindex(*spans):
            mask[(first_texels[:, 1] + dy) % counts[1], (first_texels[:, 0] + dx) % counts[0]] = 255
        return cls(mask, corner, size)


class ReachTexture:
    """Keeps the current `ReachMask` on the GPU."""

    def __init__(self) -> None:
        self._uploaded: tuple[ReachMask, Texture] | None = None

    def bind(self, reach_mask: ReachMask, layout: LevelData, anchor: FloatArray) -> dict[str, Any]:
        """Bind the mask, uploading it if it is new, and return the uniforms for sampling it."""
        if not self._uploaded or self._uploaded[0] is not reach_mask:
            self.free()
            GL.glActiveTexture(GL.GL_TEXTURE0 + REACH_TEXTURE_UNIT)
            size = reach_mask.mask.shape[1], reach_mask.mask.shape[0]
            self._uploaded = reach_mask, Texture(size, GL.GL_R8, GL.GL_RED, GL.GL_LINEAR)
            GL.glTexSubImage2D(GL.GL_TEXTURE_2D, 0, 0, 0, *size, GL.GL_RED, GL.GL_UNSIGNED_BYTE, reach_mask.mask)
            for name, period in zip((GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T), layout.periods, strict=True):
                GL.glTexParameteri(GL.GL_TEXTURE_2D, name, GL.GL_REPEAT if period else GL.GL_CLAMP_TO_EDGE)
        self._uploaded[1].bind(REACH_TEXTURE_UNIT)
        shift = (np.array(layout.to_2d(anchor)) - reach_mask.corner) / reach_mask.size
        return {
            "u_reach": REACH_TEXTURE_UNIT,
            "u_reach_transform": (*(1 / reach_mask.size), *shift),
            "u_reach_floor": float(layout.on_floor),
        }

    def free(self) -> None:
        if self._uploaded:
            self._uploaded[1].free()
            self._uploaded = None
