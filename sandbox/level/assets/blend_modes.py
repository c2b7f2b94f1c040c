"""The blend modes of the W3C's "Compositing and Blending" and of image editors, for colours from 0 to 1."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sandbox.util.types import FloatArray

_TINY = 1e-6  # stands for 0 in a divisor
_BACKDROPS = (np.arange(16) + 0.5) / 16  # the greys over which a blend mode is fitted


def _hard_light(under: FloatArray, over: FloatArray) -> FloatArray:
    return np.where(over <= 0.5, 2 * under * over, 1 - 2 * (1 - under) * (1 - over))


def _soft_light(under: FloatArray, over: FloatArray) -> FloatArray:
    lifted = np.where(under <= 0.25, ((16 * under - 12) * under + 4) * under, np.sqrt(under))
    return np.asarray(under + (2 * over - 1) * np.where(over <= 0.5, under * (1 - under), lifted - under))


def _luminosity(color: FloatArray) -> FloatArray:
    return np.asarray(color @ np.array([[0.3], [0.59], [0.11]]))


def _with_luminosity(color: FloatArray, model: FloatArray) -> FloatArray:
    wanted, chroma = _luminosity(model), color - _luminosity(color)
    room = np.where(chroma < 0, wanted, 1 - wanted) / np.maximum(np.abs(chroma), _TINY)
    return np.asarray(wanted + chroma * np.minimum(room.min(1, keepdims=True), 1))


def _with_saturation(color: FloatArray, model: FloatArray) -> FloatArray:
    own, wanted = (np.ptp(each, axis=1, keepdims=True) for each in (color, model))
    return np.asarray((color - color.min(1, keepdims=True)) * wanted / np.maximum(own, _TINY))


# Each takes rows of the colour under a layer, and then of the layer's. The result is not clamped.
BLEND_MODES: dict[str, Callable[[FloatArray, FloatArray], FloatArray]] = {
    "multiply": np.multiply,
    "screen": lambda under, over: under + over - under * over,
    "overlay": lambda under, over: _hard_light(over, under),
    "darken": np.minimum,
    "lighten": np.maximum,
    "color_dodge": lambda under, over: under / np.maximum(1 - over, _TINY),
    "color_burn": lambda under, over: 1 - (1 - under) / np.maximum(over, _TINY),
    "hard_light": _hard_light,
    "soft_light": _soft_light,
    "difference": lambda under, over: np.abs(under - over),
    "exclusion": lambda under, over: under + over - 2 * under * over,
    "hue": lambda under, over: _with_luminosity(_with_saturation(over, under), under),
    "saturation": lambda under, over: _with_luminosity(_with_saturation(under, over), under),
    "color": lambda under, over: _with_luminosity(over, under),
    "luminosity": _with_luminosity,
    "add": np.add,
    "subtract": np.subtract,
    "divide": lambda under, over: under / np.maximum(over, _TINY),
}


def fit_alpha_blending(pixels: NDArray[np.uint8], mode: str, tint: FloatArray) -> NDArray[np.uint8]:
    """Return RGBA pixels that, alpha-blended, look most like tinted `pixels` in a mode that treats each channel alone.

    Alpha blending is a straight line in the backdrop's value. So each channel gets a least-squares line, and a pixel
    the least alpha that gives their mean slope and each one's mean. Grey that multiplies or screens is exact.
    """
    sources = np.arange(256)[:, None] / 255 * tint
    results = np.array([BLEND_MODES[mode](np.full_like(sources, each), sources).clip(0, 1) for each in _BACKDROPS])
    slopes = np.tensordot(_BACKDROPS - 0.5, results, 1) / np.square(_BACKDROPS - 0.5).sum()
    slope, shift = (
        table.astype(np.float32)[pixels[..., :3], np.arange(3)] for table in (slopes, results.mean(0) - 0.5)
    )
    alpha = np.maximum(1 - slope.mean(-1), 2 * np.abs(shift).max(-1)).clip(_TINY, 1)[..., None]
    return np.concatenate([255 * (0.5 + shift / alpha), alpha * pixels[..., 3:]], -1).round().astype(np.uint8)
