"""Gives a triangle to each IntGrid value that is named as a slope. LDtk has no collision shapes of its own."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from sandbox.level.importing.keywords import split_words, word_forms
from sandbox.util.types import Cell, FloatArray


def slope_shapes(names: Sequence[str], value: int, cells: Mapping[Cell, int]) -> tuple[FloatArray, ...]:
    """Return the outline of a value's cells as in `ItemKind.shapes`, or none if they are blocks.

    Authors disagree on which way "slope left" faces, so the right angle goes where the neighbouring cells are.
    """
    if not any(word_forms(split_words(name)) & {"slope", "ramp"} for name in names):
        return ()
    own = [cell for cell, each in cells.items() if each == value]
    x, y = (_filled_side(own, cells, step) / 2 for step in ((1, 0), (0, 1)))
    return (np.array([(x, y), (-x, y), (x, -y)]),) if x and y else ()


def _filled_side(own: Sequence[Cell], cells: Collection[Cell], step: Cell) -> int:
    """Return 1 if most of the cells have a neighbour only at `step`, -1 if only opposite it, and otherwise 0."""
    dx, dy = step
    balance = sum(((x + dx, y + dy) in cells) - ((x - dx, y - dy) in cells) for x, y in own)
    return int(np.sign(balance)) if 2 * abs(balance) > len(own) else 0
