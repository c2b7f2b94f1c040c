"""Tells from a tile's pixels what it shows: a block, a slope, a ledge, spikes, a ladder, a coin, or none of those."""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sandbox.level.assets.images import Bitmap
from sandbox.util.caching import weak_cache
from sandbox.util.types import FloatArray

Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
Look = Literal["block", "slope", "ledge", "spikes", "ladder", "coin", "sparse"]

_MAX_SIDE = 64  # pixels; a larger sprite is subsampled
_BLOCK_FILL = 0.72  # of the tile's area
_OPAQUE_ALPHA = 200
_SLOPE_HEIGHTS = np.array([0, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1])  # of a tile; snapping to these joins neighbours
_MAX_SLOPE_MISMATCH = 0.18  # of a slope's area, to allow for grass and outlines


def thumbnail(bitmap: Bitmap) -> Pixels:
    height, width = bitmap.pixels.shape[:2]
    return bitmap.pixels[:: -(-height // _MAX_SIDE), :: -(-width // _MAX_SIDE)]


def is_plain(pixels: Pixels) -> bool:
    """Return whether the tile is all one colour."""
    return bool((pixels == pixels[0, 0]).all())


def look_of(pixels: Pixels, backdrop: Pixels | None = None) -> Look:
    """Classify a tile. Pixels equal to those of the `backdrop` tile count as transparent, as in opaque tile sets."""
    opaque = pixels[..., 3] >= _OPAQUE_ALPHA
    if backdrop is not None and backdrop.shape == pixels.shape:
        opaque &= (pixels != backdrop).any(axis=2)
    if opaque.all():
        return "block"
    if not opaque.any() or min(opaque.shape) < 4:
        return "sparse"
    red, green, blue = pixels[opaque][:, :3].mean(axis=0)
    is_green = green > 1.08 * max(red, blue)  # grass has the outline of spikes
    is_grey = min(red, green, blue) > 0.75 * max(red, green, blue)  # and earth may have it on its sides and underneath
    if not is_green and any(_has_teeth(np.rot90(opaque, turns)) for turns in range(4 if is_grey else 1)):
        return "spikes"
    if _has_rungs(opaque):
        return "ladder"
    is_gold = red >= green > 0.6 * red and green > 1.5 * blue and red > 150
    has_glow = (pixels[..., 3] > 20).sum() > 1.3 * (pixels[..., 3] >= _OPAQUE_ALPHA).sum()
    if is_gold and not has_glow and _is_disc(opaque):
        return "coin"
    filled = _between_ends(opaque) & _between_ends(opaque.T).T
    if filled.mean() >= _BLOCK_FILL and filled[: -(-len(filled) // 4)].any(axis=0).mean() >= 0.7:
        return "block"
    if filled.mean() >= 0.4 and filled[-1].mean() >= 0.85 and max(filled[:, 0].mean(), filled[:, -1].mean()) >= 0.85:
        return "slope"
    return "ledge" if _is_slab(filled) else "sparse"


@weak_cache(maxsize=1)
def slope_outlines(bitmap: Bitmap) -> tuple[FloatArray, ...]:
    """Return the outline of a tile that shows a straight slope or a low step, as in `ItemKind.shapes`; or none."""
    opaque = thumbnail(bitmap)[..., 3] > 127
    y, x = ((np.arange(side) + 0.5) / side for side in opaque.shape)
    heights = opaque.mean(axis=0)
    if opaque.all() or len(x) < 4:
        return ()
    ends = np.polyval(np.polyfit(x, heights, 1), [[0], [1]])
    left, right = _SLOPE_HEIGHTS[np.abs(_SLOPE_HEIGHTS - ends).argmin(axis=1)]
    under_line = 1 - y[:, None] < left + (right - left) * x
    if (
        left == right == 1
        or left == right == 0
        or (under_line != opaque).mean() > _MAX_SLOPE_MISMATCH * under_line.mean()
    ):
        return ()
    corners = dict.fromkeys([(-0.5, 0.5), (-0.5, 0.5 - left), (0.5, 0.5 - right), (0.5, 0.5)])
    return (np.array(list(corners)),)


def _between_ends(mask: Mask) -> Mask:
    """Fill each row from its first set pixel to its last."""
    return np.asarray(np.logical_or.accumulate(mask, 1) & np.logical_or.accumulate(mask[:, ::-1], 1)[:, ::-1])


def _run_starts(row: Mask) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(row.astype(np.int8), prepend=0) == 1)


def _has_teeth(mask: Mask) -> bool:
    """Return whether it shows a row of equal, evenly spaced points that widen to a base at the bottom."""
    heights, width = mask.sum(axis=0), mask.shape[1]
    tall = int(heights.max())
    if tall < 0.2 * len(mask) or mask[-1].mean() < 0.7 or (mask[:-1] & ~mask[1:]).sum() > 0.15 * width:
        return False
    base = int(heights[width // 8 : width - width // 8].min())
    if base > 0.4 * len(mask):  # a block with a jagged edge
        return False
    tips = _run_starts(heights >= tall - 0.15 * (tall - base))
    if not 2 <= len(tips) <= 5 or tall - base < max(0.2 * len(mask), 3) or np.ptp(np.diff(tips)) > 0.07 * width:
        return False
    near_tip, near_base = ((heights > base + share * (tall - base)).mean() for share in (0.85, 0.2))
    is_spread = abs(float(tips[1] - tips[0]) * len(tips) / width - 1) < 0.25
    return bool(is_spread and near_tip <= 0.5 * near_base and near_base >= 0.55)


def _has_rungs(mask: Mask) -> bool:
    """Return whether it shows two rails from top to bottom, joined by rungs."""
    is_rail = mask.mean(axis=0) >= 0.95
    if len(rails := _run_starts(is_rail)) != 2 or rails[1] - rails[0] < 0.35 * mask.shape[1]:
        return False
    between = mask[:, rails[0] : rails[1]][:, ~is_rail[rails[0] : rails[1]]]
    is_rung = between.all(axis=1)
    return bool(0.12 <= is_rung.mean() <= 0.8 and between[~is_rung].mean() < 0.35)


def _is_disc(mask: Mask) -> bool:
    """Return whether it shows an upright ellipse in the middle of the tile."""
    rows, columns = np.nonzero(mask)
    height, width = np.ptp(rows) + 1, np.ptp(columns) + 1
    centred = np.abs(np.array([rows.mean() + 0.5, columns.mean() + 0.5]) / mask.shape - 0.5).max() < 0.1
    is_round = 0.55 <= width / height <= 1.1 and 0.7 <= len(rows) / (width * height) <= 0.92
    return bool(centred and is_round and height >= 0.3 * len(mask) and mask.mean() < 0.7)


def _is_slab(filled: Mask) -> bool:
    """Return whether it has a level top across nearly its whole width, and is not a fringe along its bottom edge."""
    drawn = filled.any(axis=0)
    tops = filled.argmax(axis=0)[drawn]
    level = np.abs(tops - np.median(tops)) <= 0.07 * len(filled)
    return bool(level.sum() >= 0.75 * filled.shape[1] and np.median(tops) <= 0.55 * len(filled))
