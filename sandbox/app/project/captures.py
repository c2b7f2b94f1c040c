"""File names for the screenshots, replays and throws that the application saves."""

from __future__ import annotations

from itertools import count
from pathlib import Path

CAPTURE_FOLDER = Path("captures")


def next_capture_path(stem: str, suffix: str) -> Path:
    """Return the first unused numbered path, so that nothing is overwritten."""
    paths = (CAPTURE_FOLDER / f"{stem}-{number}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())
