"""A figure of the diagram as somewhere to select and drag."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sandbox.state import FloatArray, Point


class DiagramPlane(NamedTuple):
    axes: tuple[int, int]  # of the flat level, that it shows
    to_level: Callable[
        [Point], FloatArray | None
    ]  # from points on the page to a place in the level; None if it is off it


def anchored_plane(
    anchor: FloatArray, axes: tuple[int, int], from_anchor: Callable[[Point], FloatArray | None]
) -> DiagramPlane:
    return DiagramPlane(axes, lambda point: None if (found := from_anchor(point)) is None else found + anchor)
