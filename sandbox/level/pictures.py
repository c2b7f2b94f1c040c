"""Reads images."""

from __future__ import annotations

import io
import warnings
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sandbox.level.limits import PICTURE_SIDE

if TYPE_CHECKING:
    from PIL.Image import Image

# Pillow knows many more, and hands some of those to other programs.
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TGA")


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: NDArray[np.uint8]  # RGBA, top row first


def read_picture(content: bytes) -> Picture:
    """Raises ValueError, whose text is the cause."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise ValueError(PICTURE_SIDE.passed()) from None
    except Exception:  # each format's reader has its own ways to fail
        raise ValueError(f"it is not an image in any of {', '.join(_FORMATS)}") from None
    return picture_of(image)


def picture_of(image: Image) -> Picture:
    from PIL import ImageOps

    if max(image.size) > PICTURE_SIDE.most:
        raise ValueError(PICTURE_SIDE.passed(max(image.size)))
    try:
        with warnings.catch_warnings(action="ignore"):
            image = ImageOps.exif_transpose(image)
            if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip instead of scaling
                image = image.point(lambda value: value / 257)
            return Picture(np.asarray(image.convert("RGBA")))
    except Exception as error:
        raise ValueError(f"the image is damaged ({error})") from None


@cache
def placeholder() -> Picture:
    """The checks that no one takes for art."""
    odd = (np.indices((4, 4)).sum(0) % 2)[..., None]
    return Picture(np.where(odd, (255, 0, 220, 255), (40, 20, 50, 255)).astype(np.uint8))
