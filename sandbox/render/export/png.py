"""Saves a rendered image as a PNG, with the HUD's coin count as a text chunk."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.level.files.atomic_write import atomic_replace
from sandbox.render.view import COIN_COUNT_KEY

if TYPE_CHECKING:
    from PIL.Image import Image


def save_png(image: Image, path: Path) -> None:
    from PIL.PngImagePlugin import PngInfo

    metadata = PngInfo()
    metadata.add_text(COIN_COUNT_KEY, image.info.get(COIN_COUNT_KEY, ""))
    with atomic_replace(path) as temporary:
        image.save(temporary, "PNG", pnginfo=metadata)
