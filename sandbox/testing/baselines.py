"""Holds one picture against its baseline, and keeps the evidence when they differ."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from sandbox.render.png import save_picture
from sandbox.render.view import COIN_COUNT
from sandbox.testing.compare import compare

_UPDATE = "If it is right, run pytest --update-screenshots and commit the baseline."


@dataclass(frozen=True)
class Baseline:
    path: Path
    color_tolerance: int  # levels of 255
    area_tolerance: int  # pixels

    def examine(self, actual: Image.Image) -> tuple[str, dict[str, Image.Image]] | None:
        """None if the picture matches; or else what is wrong, and the pictures that show it."""
        try:
            with Image.open(self.path) as stored:
                expected = stored.convert("RGB")
        except FileNotFoundError:
            return f"There is no baseline. Look at the actual picture. {_UPDATE}", {"actual": actual}
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            return f"The baseline cannot be read ({error}). Look at the actual picture. {_UPDATE}", {"actual": actual}
        pictures = {"expected": expected, "actual": actual}
        if expected.size != actual.size:
            sizes = "The picture is {}x{}, but its baseline is {}x{}.".format(*actual.size, *expected.size)
            return f"{sizes} {_UPDATE}", pictures
        difference = compare(expected, actual, self.color_tolerance)
        count, expected_count = actual.info.get(COIN_COUNT), expected.info.get(COIN_COUNT)
        if difference.area > self.area_tolerance:
            message = (
                f"{difference.area} pixels changed, by up to {difference.strongest} of 255, within {difference.place} "
                f"(area_tolerance={self.area_tolerance}, color_tolerance={self.color_tolerance})."
            )
        elif count and expected_count and count != expected_count:
            message = f"The coin count reads {count}, but {expected_count} in the baseline."
            difference = compare(expected, actual, 0)
        else:
            return None
        return f"{message} {_UPDATE}", pictures | {"difference": difference.picture(actual)}

    def update(self, actual: Image.Image) -> None:
        save_picture(actual, self.path)
