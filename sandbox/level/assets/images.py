"""Decodes image files into bitmaps, and crops sprites out of them."""

from __future__ import annotations

import io
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sandbox.level.files.limits import IMAGE_SIDE
from sandbox.util.caching import weak_cache

if TYPE_CHECKING:
    from PIL.Image import Image

# Pillow supports many more formats, and runs external programs for some of them.
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TGA")


@dataclass(frozen=True, eq=False)
class Bitmap:
    """Decoded pixels, and how to sample them."""

    pixels: NDArray[np.uint8]  # RGBA, top row first
    pixelated: bool = False  # magnify with nearest-neighbour filtering
    max_mip_levels: int = 1000

    @cached_property
    def opaque(self) -> bool:
        return bool((self.pixels[..., 3] == 255).all())


def decode_bitmap(content: bytes) -> Bitmap:
    """Decode the bytes of an image file. Raises ValueError with the cause."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise ValueError(IMAGE_SIDE.message()) from None
    except Exception:  # each format's decoder raises its own exceptions
        raise ValueError(f"it is not an image in any of {', '.join(_FORMATS)}") from None
    return bitmap_from_image(image)


def image_size(path: Path) -> tuple[int, int]:
    """Read the width and height in pixels from the header alone. Return zeros if `decode_bitmap` would reject it."""
    from PIL import Image

    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        if path.is_file():  # a pipe would never end
            with Image.open(path, formats=_FORMATS) as image:
                return image.size if max(image.size) <= IMAGE_SIDE.maximum else (0, 0)
    return 0, 0


def bitmap_from_image(image: Image) -> Bitmap:
    """Convert a Pillow image to upright RGBA. Raises ValueError if it is too large or corrupt."""
    from PIL import ImageOps

    if max(image.size) > IMAGE_SIDE.maximum:
        raise ValueError(IMAGE_SIDE.message(max(image.size)))
    try:
        with warnings.catch_warnings(action="ignore"):
            image = ImageOps.exif_transpose(image)
            if image.mode.startswith("I"):  # 16-bit greyscale, which `convert` would clip instead of scaling
                image = image.point(lambda value: value / 257)
            return Bitmap(np.asarray(image.convert("RGBA")))
    except Exception as error:
        raise ValueError(f"the image is damaged ({error})") from None


@weak_cache(maxsize=4096)
def crop_sprite(bitmap: Bitmap, part: tuple[int, ...] | None, flip: str, clear: str | None) -> Bitmap:
    """Apply a Sprite's `part`, `flip` and `clear`. A part outside the bitmap gives one transparent pixel."""
    left, top, width, height = part or (0, 0, *bitmap.pixels.shape[1::-1])
    pixels = bitmap.pixels[top : top + height, left : left + width]
    pixels = pixels.swapaxes(0, 1) if "d" in flip else pixels
    pixels = pixels[:: -1 if "y" in flip else 1, :: -1 if "x" in flip else 1]
    if clear:
        pixels = pixels * (pixels[..., :3] != tuple(bytes.fromhex(clear[1:]))).any(-1, keepdims=True)
    return Bitmap(pixels if pixels.size else np.zeros((1, 1, 4), np.uint8), pixelated=True)


@cache
def placeholder_bitmap() -> Bitmap:
    """Return the magenta checkerboard that replaces a missing image."""
    odd = (np.indices((4, 4)).sum(0) % 2)[..., None]
    return Bitmap(np.where(odd, (255, 0, 220, 255), (40, 20, 50, 255)).astype(np.uint8))
