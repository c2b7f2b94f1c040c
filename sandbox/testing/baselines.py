"""Compares a screenshot with its baseline, tolerating the differences between graphics drivers."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sandbox.render.export.png import save_png
from sandbox.render.view import COIN_COUNT_KEY
from sandbox.util.types import BoolArray

_STRONG_CHANGE = 96  # levels of 255; a change this strong counts even in a line one pixel wide
_UPDATE_HINT = "If it is right, run pytest --update-screenshots and commit the baseline."


@dataclass(frozen=True)
class ImageDiff:
    """The pixels that differ between two images of the same size."""

    changed: BoolArray
    max_change: int  # levels of 255, among the changed pixels

    @property
    def area(self) -> int:
        """The number of changed pixels."""
        return int(self.changed.sum())

    @property
    def bounds_text(self) -> str:
        """The bounding box of the changed pixels, for a message."""
        rows, columns = np.nonzero(self.changed)
        return f"x {columns.min()} to {columns.max()}, y {rows.min()} to {rows.max()}"

    def visualise(self, actual: Image.Image) -> Image.Image:
        """Draw the changed pixels in magenta over a pale copy of `actual`, with a halo so that a few stand out."""
        pixels = np.repeat(np.asarray(actual.convert("L"))[..., None] // 3 + 160, 3, axis=2)
        pixels[_box_filter(np.maximum, self.changed, 7)] = (255, 226, 120)
        pixels[self.changed] = (230, 0, 140)
        return Image.fromarray(pixels)


def compare_images(expected: Image.Image, actual: Image.Image, color_tolerance: int) -> ImageDiff:
    """Find the pixels that differ by more than `color_tolerance` levels, other than along an edge.

    Drivers agree on flat colour to a level or two, but each antialiases edges in its own way. So a pixel may take any
    colour between those of its neighbours in the other image, and faint specks are ignored. A tolerance of 0 demands an
    exact match.
    """
    first, second = (np.asarray(image.convert("RGB")).astype(np.int16) for image in (expected, actual))
    differences = np.abs(first - second).max(2)
    changed = differences > color_tolerance
    if color_tolerance and changed.any():
        excess = np.maximum(_excess_over_neighbours(first, second), _excess_over_neighbours(second, first))
        changed = _remove_specks(excess > color_tolerance) | (excess > max(_STRONG_CHANGE, color_tolerance))
    return ImageDiff(changed, int(differences[changed].max(initial=0)))


def _excess_over_neighbours(pixels: NDArray[np.int16], other: NDArray[np.int16]) -> NDArray[np.int16]:
    """Return how far each pixel lies outside the range of the 3 by 3 pixels around it in the other image."""
    return np.asarray(
        np.maximum(_box_filter(np.minimum, other, 3) - pixels, pixels - _box_filter(np.maximum, other, 3)).max(2)
    )


def _remove_specks(mask: BoolArray) -> BoolArray:
    """Keep only the pixels that are part of a full 2 by 2 square (a morphological opening)."""
    squares = np.pad(mask[1:, 1:] & mask[1:, :-1] & mask[:-1, 1:] & mask[:-1, :-1], 1)
    return np.asarray(squares[1:, 1:] | squares[1:, :-1] | squares[:-1, 1:] | squares[:-1, :-1])


def _box_filter(combine: np.ufunc, values: NDArray[Any], side: int) -> NDArray[Any]:
    """Reduce the `side` by `side` square around each value with `combine`, such as `np.maximum`."""
    for _ in range(2):
        padded = np.pad(values, [(side // 2, side // 2)] + [(0, 0)] * (values.ndim - 1), mode="edge")
        values = combine.reduce([padded[shift : shift + len(values)] for shift in range(side)]).swapaxes(0, 1)
    return values


@dataclass(frozen=True)
class Baseline:
    """A stored reference image, and the tolerances for comparing a screenshot with it."""

    path: Path
    color_tolerance: int  # levels of 255
    area_tolerance: int  # pixels

    def find_mismatch(self, actual: Image.Image) -> tuple[str, dict[str, Image.Image]] | None:
        """Compare `actual` with the baseline. Return None if they match, or else a message and the images to save."""
        try:
            with Image.open(self.path) as stored:
                expected = stored.convert("RGB")
        except FileNotFoundError:
            return f"There is no baseline. Look at the actual picture. {_UPDATE_HINT}", {"actual": actual}
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            message = f"The baseline cannot be read ({error}). Look at the actual picture. {_UPDATE_HINT}"
            return message, {"actual": actual}
        images = {"expected": expected, "actual": actual}
        if expected.size != actual.size:
            sizes = "The picture is {}x{}, but its baseline is {}x{}.".format(*actual.size, *expected.size)
            return f"{sizes} {_UPDATE_HINT}", images
        difference = compare_images(expected, actual, self.color_tolerance)
        count, expected_count = actual.info.get(COIN_COUNT_KEY), expected.info.get(COIN_COUNT_KEY)
        if difference.area > self.area_tolerance:
            message = (
                f"{difference.area} pixels changed, by up to {difference.max_change} of 255, "
                f"within {difference.bounds_text} "
                f"(area_tolerance={self.area_tolerance}, color_tolerance={self.color_tolerance})."
            )
        elif count and expected_count and count != expected_count:
            message = f"The coin count reads {count}, but {expected_count} in the baseline."
            difference = compare_images(expected, actual, 0)
        else:
            return None
        return f"{message} {_UPDATE_HINT}", images | {"difference": difference.visualise(actual)}

    def update(self, actual: Image.Image) -> None:
        save_png(actual, self.path)
