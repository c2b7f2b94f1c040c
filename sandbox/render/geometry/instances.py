"""An instance is one drawing of a mesh: a row of float64 until it is packed for the GPU."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from sandbox.util.types import FloatArray

# Its columns. ANGLE is about z and TURN about y, in radians; OWNER is as a vertex's OBJECT.
OFFSET, ROTATION_Z, SCALE, ROTATION_Y, COLOR, OWNER_ID = slice(0, 3), 3, slice(4, 7), 7, slice(8, 11), 11
OFFSET_X, OFFSET_Y, SCALE_X, SCALE_Y, SCALE_Z = 0, 1, 4, 5, 6
INSTANCE_COLUMNS = 12
ROTATION_X = 12  # about x: a further column, which only a prop need give

# The columns once it is packed, as transform.glsl takes them.
PACKED_WIDTHS = (3, 3, 4, 4, 2)
PACKED_SCALE, PACKED_COLOR, PACKED_OWNER_ID, PACKED_ROTATION = slice(3, 6), slice(6, 9), 9, slice(10, 16)
PackedRows = NDArray[np.float32]


def instance_at(at: FloatArray) -> FloatArray:
    """One instance, neither turned nor scaled."""
    return np.array([(*at, 0, 1, 1, 1, 0, 0, 0, 0, 0)], np.float64)


def pack_instances(instances: FloatArray) -> PackedRows:
    angles, rolls = instances[:, (ROTATION_Z, ROTATION_Y)], instances[:, ROTATION_X:]
    turns = np.cos(angles), np.sin(angles), np.cos(rolls), np.sin(rolls)
    columns = instances[:, OFFSET], instances[:, SCALE], instances[:, COLOR.start : ROTATION_X], *turns
    return np.concatenate(columns, axis=1, dtype=np.float32)
