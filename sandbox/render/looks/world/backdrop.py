"""The hills and clouds behind a platformer. They repeat a whole number of times in a lap."""

from __future__ import annotations

import random
from functools import lru_cache

import numpy as np

from sandbox.level.level_data import LevelData
from sandbox.render.geometry.faces import NO_ID, Faces, merge_faces
from sandbox.render.looks.scenery import cloud, hill, pine
from sandbox.util.types import FloatArray, Triple

BACKDROP_DEPTH = 44.0  # m; the backdrop's far limit
BACKDROP_HEIGHT = 24.0  # m above the sea

_DEFAULT_PERIOD = 64.0  # m
_FLAT_CLOUD_WIDENING = 2.3

# Per row: depth, spacing, and ranges of width and height, in metres; then colours. Narrow, since a ring widens them.
_HILL_ROWS = (
    (15.0, 10.0, (4.0, 6.0), (1.6, 3.0), ("#86c96a", "#9ad173")),
    (25.0, 7.0, (6.0, 9.0), (3.2, 6.0), ("#4fb987", "#68c585")),
    (37.0, 6.0, (6.5, 10.0), (6.5, 11.0), ("#5f9fd0", "#74b0d4")),
)


def backdrop_period(layout: LevelData) -> float:
    if layout.edges == "open":
        return _DEFAULT_PERIOD
    return layout.width / max(1, round(layout.width / _DEFAULT_PERIOD))


def sea_level(layout: LevelData) -> float:
    """Return the sea's height: just above the base of the lowest object, so that the level stands in the water."""
    if layout.on_floor or layout.terrain:
        return 0.0
    bottom = layout.bounds[1]
    return bottom + min(0.08, (layout.spawn[1] - bottom) / 2)  # above its bevel, which would be a flickering line


@lru_cache(maxsize=8)
def backdrop_faces(period: float, with_hills: bool, on_ring: bool, amount: float) -> tuple[Faces, ...]:
    """Build one period of the backdrop, standing on y = 0. `amount` is the bend's, from 0 to 1.

    A short level makes a tight ring, which widens the backdrop more, so it is narrowed to compensate. Unrolling takes
    that widening away, so the clouds are then widened themselves: under every bend, or they would jump when it is
    changed. They are then a separate mesh, since only they change.
    """
    narrowing = min(period / _DEFAULT_PERIOD, 1) ** 0.7 if on_ring else 1
    hills, clouds = _hills_and_clouds(period / narrowing, with_hills)
    widening = 1 + (_FLAT_CLOUD_WIDENING / narrowing - 1) * (1 - amount) ** 2
    sky = merge_faces(cloud().transformed(position, size * (widening, 1, 1)) for position, size in clouds)
    parts = hills, sky.with_object("#ffffff", NO_ID)
    return tuple(
        each.transformed(scale=(narrowing, 1, 1)) for each in ([merge_faces(parts)] if widening == 1 else parts)
    )


@lru_cache(maxsize=8)
def _hills_and_clouds(period: float, with_hills: bool) -> tuple[Faces, list[tuple[Triple, FloatArray]]]:
    """Return the hills, and each cloud's position and size in metres."""
    rng, parts = random.Random(7), []
    for row, (depth, spacing, widths, heights, colors) in enumerate(_HILL_ROWS if with_hills else ()):
        for x in _jittered_positions(rng, period, spacing):
            width, height = rng.uniform(*widths), rng.uniform(*heights)
            z = depth + rng.uniform(-1.5, 1.5)
            parts.append(
                hill().transformed((x, height / 2 - 0.1, z), (width, height, 7)).with_object(rng.choice(colors), NO_ID)
            )
            if row == 0:
                tree = pine().transformed((x + 0.1 * width, height + 0.6, z), (0.95, 2.2, 1.5))
                parts.append(tree.with_object("#3f9468", NO_ID))
    clouds = []
    for x in _jittered_positions(rng, period, 8):
        size, position = rng.uniform(1.6, 2.6), (x, rng.uniform(9, BACKDROP_HEIGHT - 6), rng.uniform(20, 32))
        clouds.append((position, size * np.array([1.45, 1.05, 1.4])))
    return merge_faces(parts), clouds


def _jittered_positions(rng: random.Random, period: float, spacing: float) -> list[float]:
    count = max(1, round(period / spacing))
    return [((index + rng.uniform(0.2, 0.8)) / count - 0.5) * period for index in range(count)]
