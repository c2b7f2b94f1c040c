"""Where the level's origin is, from a tile that may be any distance away in hyperbolic space."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sandbox.level.space import Space
from sandbox.state import Floats

_LOOK_BACK = 16  # tiles
_TOO_FAR = 1e100  # for w, whose square must not overflow
_TIDIED_WITHIN = math.cosh(8)


class _Visit(NamedTuple):
    crossing: Floats  # from the tile before
    home: Floats | None


class Homeward:
    """Undoing a walk of d radii magnifies rounding by e^2d. So a tile that is come back to gets its old answer."""

    def __init__(self, space: Space, *, known: bool) -> None:
        self._space, self._path = space, [_Visit(np.eye(4), np.eye(4) if known else None)]

    @property
    def home(self) -> Floats | None:
        return self._path[-1].home

    def cross(self, crossing: Floats) -> None:
        space, since = self._space, crossing
        for back in range(1, min(_LOOK_BACK, len(self._path)) + 1):
            visit = self._path[-back]
            if abs(since[3, 3] - 1) < 1e-3:  # the same tile, perhaps turned round
                turn = np.eye(4)
                turn[:3, :3] = space.tidied(since)[:3, :3]
                self._path[-back:] = [_Visit(visit.crossing @ turn, self._moved(visit.home, turn))]
                return
            since = visit.crossing @ since
            if since[3, 3] > 1e5:  # further than this, rounding could pass for a return
                break
        self._path.append(_Visit(crossing, self._moved(self.home, crossing)))

    def _moved(self, home: Floats | None, motion: Floats) -> Floats | None:
        if home is None or abs(home[3, 3]) > _TOO_FAR:
            return None
        home = self._space.inverse(motion) @ home
        return self._space.tidied(home) if home[3, 3] < _TIDIED_WITHIN else home
