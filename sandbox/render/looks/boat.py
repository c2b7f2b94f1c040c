"""The boat that the player sails on a floor of water. It is one player wide, with its bow towards -z."""

from __future__ import annotations

import math
from functools import cache

import numpy as np
import shapely

from sandbox.render.faces import GLOW, OBJECT_COLOR, Faces, fixed_color, merge_faces, mix_color
from sandbox.render.looks.prisms import extrude
from sandbox.render.looks.turned import lathe, loft

_BOAT_SEAT = (0.12, 0.33)  # the height of the deck, and how far aft of the middle the player stands

_HULL_SIDE = [(0.0, -0.86), (0.22, -0.6), (0.38, -0.28), (0.44, 0.1), (0.41, 0.45), (0.3, 0.72)]  # x and z
_WOOD, _WHITE = fixed_color("#dba765"), fixed_color("#fff8ec")


@cache
def _boat() -> Faces:
    outline = np.array([*_HULL_SIDE, *((-x, z) for x, z in _HULL_SIDE[:0:-1])])
    levels = ((-0.1, 0.7), (0.09, 0.88), (0.2, 0.96), (0.27, 1), (0.27, 0.86), (_BOAT_SEAT[0], 0.8), (_BOAT_SEAT[0], 0))
    rings = np.array([np.insert(outline * size, 1, height, axis=1) for height, size in levels])
    paints = [fixed_color("#31547e"), _WHITE, OBJECT_COLOR, _WHITE, mix_color(_WOOD, "#5c3514", 0.3), _WOOD]
    mast = lathe([(0.035, 0), (0.022, 1.45), (0, 1.47)], 5, fixed_color("#96653f"))
    sail = extrude(shapely.Polygon([(0.03, 0.42), (0.74, 0.46), (0.5, 0.98), (0.03, 1.36)]), 0.02, _WHITE)
    sail.vertices[:, GLOW] = 0.7  # the sun shines through it
    flag = extrude(shapely.Polygon([(0, 1.33), (-0.26, 1.4), (0, 1.47)]), 0.02)
    rig = merge_faces([mast, sail, flag]).transformed((0, 0, -0.27), angle=-math.radians(28), axis=1)
    return merge_faces([loft(rings, paints), rig])
