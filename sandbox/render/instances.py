"""An instance is one drawing of a mesh: a row of float64 until it is packed for the GPU."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from sandbox.state import Floats

# Its columns. ANGLE is about z and TURN about y, in radians; OWNER is as a vertex's OBJECT.
AT, ANGLE, SCALE, TURN, COLOR, OWNER = slice(0, 3), 3, slice(4, 7), 7, slice(8, 11), 11
AT_X, AT_Y, SCALE_X, SCALE_Y, SCALE_Z = 0, 1, 4, 5, 6
COLUMNS = 12
ROLL = 12  # about x: a further column, which only a prop need give

# The columns once it is packed, as place.glsl takes them.
PACKED_WIDTHS = (3, 3, 4, 4, 2)
PACKED_SCALE, PACKED_COLOR, PACKED_OWNER, PACKED_TURNS = slice(3, 6), slice(6, 9), 9, slice(10, 16)
Rows = NDArray[np.float32]


def unmoved(at: Floats) -> Floats:
    """One instance, neither turned nor scaled."""
    return np.array([(*at, 0, 1, 1, 1, 0, 0, 0, 0, 0)], np.float64)


def packed(instances: Floats) -> Rows:
    angles, rolls = instances[:, (ANGLE, TURN)], instances[:, ROLL:]
    turns = np.cos(angles), np.sin(angles), np.cos(rolls), np.sin(rolls)
    columns = instances[:, AT], instances[:, SCALE], instances[:, COLOR.start : ROLL], *turns
    return np.concatenate(columns, axis=1, dtype=np.float32)
