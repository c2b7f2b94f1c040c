"""Limits on a level's images and models taken together, each of which may be within its own limit."""

from __future__ import annotations

from sandbox.level.limits import TOTAL_IMAGE_PIXELS, TOTAL_MODEL_TRIANGLES


class OverBudgetError(Exception):
    """Its text is the amount and the limit."""


class AssetBudget:
    """Running totals of pixels and triangles."""

    def __init__(self) -> None:
        self._pixels = self._triangles = 0

    def add(self, *, pixels: int = 0, triangles: int = 0) -> None:
        self._pixels, self._triangles = self._pixels + pixels, self._triangles + triangles
        for limit, total in ((TOTAL_IMAGE_PIXELS, self._pixels), (TOTAL_MODEL_TRIANGLES, self._triangles)):
            if total > limit.maximum:
                raise OverBudgetError(limit.message(total))
