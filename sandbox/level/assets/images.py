"""Reads images."""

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

# Pillow knows many more, and hands some of those to other programs.
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TGA")


@dataclass(frozen=True, eq=False)
class Bitmap:
    pixels: NDArray[np.uint8]  # RGBA, top row first
    pixelated: bool = False  # never smoothed when it is magnified
    max_mip_levels: int = 1000  # of mipmaps, at most

    @cached_property
    def opaque(self) -> bool:
        return bool((self.pixels[..., 3] == 255).all())


def decode_bitmap(content: bytes) -> Bitmap:
    """Raises ValueError, whose text is the cause."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise ValueError(IMAGE_SIDE.message()) from None
    except Exception:  # each format's reader has its own ways to fail
        raise ValueError(f"it is not an image in any of {', '.join(_FORMATS)}") from None
    return bitmap_from_image(image)


def image_size(path: Path) -> tuple[int, int]:
    """Width and height in pixels, from its header alone; zeros for a file that `read_picture` would refuse."""
    from PIL import Image

    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        if path.is_file():  # a pipe would never end
            with Image.open(path, formats=_FORMATS) as image:
                return image.size if max(image.size) <= IMAGE_SIDE.maximum else (0, 0)
    return 0, 0


def bitmap_from_image(image: Image) -> Bitmap:
    from PIL import ImageOps

    if max(image.size) > IMAGE_SIDE.maximum:
        raise ValueError(IMAGE_SIDE.message(max(image.size)))
    try:
        with warnings.catch_warnings(action="ignore"):
            image = ImageOps.exif_transpose(image)
            if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip instead of scaling
                image = image.point(lambda value: value / 257)
            return Bitmap(np.asarray(image.convert("RGBA")))
    except Exception as error:
        raise ValueError(f"the image is damaged ({error})") from None


@weak_cache(maxsize=4096)
def crop_sprite(picture: Bitmap, part: tuple[int, ...] | None, flip: str, clear: str | None) -> Bitmap:
    """As a Sprite describes it. A part that is off the picture is one clear pixel."""
    left, top, width, height = part or (0, 0, *picture.pixels.shape[1::-1])
    pixels = picture.pixels[top : top + height, left : left + width]
    pixels = pixels.swapaxes(0, 1) if "d" in flip else pixels
    pixels = pixels[:: -1 if "y" in flip else 1, :: -1 if "x" in flip else 1]
    if clear:
        pixels = pixels * (pixels[..., :3] != tuple(bytes.fromhex(clear[1:]))).any(-1, keepdims=True)
    return Bitmap(pixels if pixels.size else np.zeros((1, 1, 4), np.uint8), pixelated=True)


@cache
def placeholder_bitmap() -> Bitmap:
    """The checks that no one takes for art."""
    odd = (np.indices((4, 4)).sum(0) % 2)[..., None]
    return Bitmap(np.where(odd, (255, 0, 220, 255), (40, 20, 50, 255)).astype(np.uint8))
