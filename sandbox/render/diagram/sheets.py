"""A figure of the diagram as somewhere to select and drag."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sandbox.state import Floats, Point


class Sheet(NamedTuple):
    axes: tuple[int, int]  # of the flat level, that it shows
    place_of: Callable[[Point], Floats | None]  # from points on the page to a place in the level; None if it is off it


def about_anchor(anchor: Floats, axes: tuple[int, int], from_anchor: Callable[[Point], Floats | None]) -> Sheet:
    return Sheet(axes, lambda point: None if (found := from_anchor(point)) is None else found + anchor)
