"""Composites the visible layers of an Aseprite file."""

from __future__ import annotations

import numpy as np

from sandbox.level.assets.aseprite.document import Document, Frame, Layer, Pixels
from sandbox.level.assets.blend_modes import BLEND_MODES
from sandbox.level.assets.clips import Flipbook, check_flipbook_size

_TINY = 1e-6  # stands for 0 in a divisor
_MODE_NAMES = (
    "multiply", "screen", "overlay", "darken", "lighten", "color_dodge", "color_burn", "hard_light", "soft_light",
    "difference", "exclusion", "hue", "saturation", "color", "luminosity", "add", "subtract", "divide",
)  # fmt: skip
_BLEND_MODES = {number: BLEND_MODES[name] for number, name in enumerate(_MODE_NAMES, 1)}  # as Aseprite numbers them


def flatten_all(document: Document) -> Flipbook:
    """Composite every frame. Raises ValueError if there are too many."""
    check_flipbook_size(len(document.frames), document.width, document.height)
    pixels = np.stack([flatten(document, frame) for frame in document.frames])
    return Flipbook(pixels, tuple(frame.duration for frame in document.frames), document.tags)


def flatten(document: Document, frame: Frame) -> Pixels:
    """Composite one frame to RGBA."""
    canvas = np.zeros((document.height, document.width, 4), np.uint8)
    for index, cel in sorted(frame.cels.items(), key=lambda each: (each[0] + each[1].z_index, each[1].z_index)):
        layer, left, top = document.layers[index], max(cel.x, 0), max(cel.y, 0)
        source = cel.pixels[top - cel.y :, left - cel.x :]
        target = canvas[top : top + source.shape[0], left : left + source.shape[1]]
        source = _to_rgba(source[: target.shape[0], : target.shape[1]], document, frame, layer)
        _composite(target, source, layer.opacity * cel.opacity, layer.blend_mode)
    return canvas


def _to_rgba(pixels: Pixels, document: Document, frame: Frame, layer: Layer) -> Pixels:
    if pixels.shape[2] == 1:
        palette = frame.palette.copy()
        palette[document.transparent_index] *= layer.background
        return np.asarray(palette[pixels[..., 0]])
    return pixels[..., (0, 0, 0, 1)] if pixels.shape[2] == 2 else pixels


def _composite(target: Pixels, source: Pixels, opacity: float, blend_mode: int) -> None:
    """Draw `source` over `target`. Most pixels of pixel art simply replace what is under them, which is quicker."""
    blend, mixed = _BLEND_MODES.get(blend_mode), source[..., 3] > 0
    if opacity == 1:
        replaced = mixed & ((target[..., 3] == 0) | ((source[..., 3] == 255) & (blend is None)))
        np.copyto(target, source, where=replaced[..., None])
        mixed &= ~replaced
    (under, under_alpha), (over, over_alpha) = (np.hsplit(each[mixed] / 255, [3]) for each in (target, source))
    over_alpha = over_alpha * opacity
    if blend:
        over = over + under_alpha * (blend(under, over).clip(0, 1) - over)
    alpha = over_alpha + under_alpha * (1 - over_alpha)
    color = under + (over - under) * over_alpha / np.maximum(alpha, _TINY)
    target[mixed] = (np.hstack([color, alpha]) * 255).round()
