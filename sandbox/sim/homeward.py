"""Where the level's origin is, from a tile that may be any distance away in hyperbolic space."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sandbox.level.space import CurvedSpace
from sandbox.state import FloatArray

_REVISIT_WINDOW = 16  # tiles
_MAX_W = 1e100  # for w, whose square must not overflow
_MAX_ORTHONORMALISED_W = math.cosh(8)


class _TileVisit(NamedTuple):
    crossing: FloatArray  # from the tile before
    origin_transform: FloatArray | None


class OriginTracker:
    """Undoing a walk of d radii magnifies rounding by e^2d. So a tile that is come back to gets its old answer."""

    def __init__(self, space: CurvedSpace, *, origin_known: bool) -> None:
        self._space, self._visits = space, [_TileVisit(np.eye(4), np.eye(4) if origin_known else None)]

    @property
    def origin_transform(self) -> FloatArray | None:
        return self._visits[-1].origin_transform

    def cross_edge(self, crossing: FloatArray) -> None:
        space, since = self._space, crossing
        for back in range(1, min(_REVISIT_WINDOW, len(self._visits)) + 1):
            visit = self._visits[-back]
            if abs(since[3, 3] - 1) < 1e-3:  # the same tile, perhaps turned round
                turn = np.eye(4)
                turn[:3, :3] = space.orthonormalize(since)[:3, :3]
                self._visits[-back:] = [_TileVisit(visit.crossing @ turn, self._rebase(visit.origin_transform, turn))]
                return
            since = visit.crossing @ since
            if since[3, 3] > 1e5:  # further than this, rounding could pass for a return
                break
        self._visits.append(_TileVisit(crossing, self._rebase(self.origin_transform, crossing)))

    def _rebase(self, home: FloatArray | None, motion: FloatArray) -> FloatArray | None:
        if home is None or abs(home[3, 3]) > _MAX_W:
            return None
        home = self._space.inverse(motion) @ home
        return self._space.orthonormalize(home) if home[3, 3] < _MAX_ORTHONORMALISED_W else home
