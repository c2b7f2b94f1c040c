"""The hills and clouds behind a platformer. They repeat, in step with a loop."""

from __future__ import annotations

import random
from functools import lru_cache

from sandbox.level.layout import Layout
from sandbox.render.faces import NOTHING, Faces, together
from sandbox.render.looks.scenery import cloud, hill, pine

DEEPEST = 44.0  # m; nothing of the backdrop is further away
HIGHEST = 24.0  # m above the sea

_USUAL_PERIOD = 64.0  # m

# Depth, spacing, width and height in metres, and colours. A ring widens them, so they start narrow.
_HILLS = (
    (15.0, 10.0, (4.0, 6.0), (1.6, 3.0), ("#86c96a", "#9ad173")),
    (25.0, 7.0, (6.0, 9.0), (3.2, 6.0), ("#4fb987", "#68c585")),
    (37.0, 6.0, (6.5, 10.0), (6.5, 11.0), ("#5f9fd0", "#74b0d4")),
)


def backdrop_period(layout: Layout) -> float:
    if layout.edges == "open":
        return _USUAL_PERIOD
    return layout.width / max(1, round(layout.width / _USUAL_PERIOD))


def sea_level(layout: Layout) -> float:
    """Just over the foot of the lowest thing, so that the level stands in the water."""
    if layout.on_floor or layout.terrain:
        return 0.0
    bottom = layout.bounds[1]
    return bottom + min(0.08, (layout.spawn[1] - bottom) / 2)  # over its chamfer, which would be a flickering line


@lru_cache(maxsize=8)
def distance(period: float, with_hills: bool, ringed: bool) -> Faces:
    """Standing on y = 0. A narrow level makes a tight ring, which widens things more, so there they start narrower."""
    narrowing = min(period / _USUAL_PERIOD, 1) ** 0.7 if ringed else 1
    return _hills_and_clouds(period / narrowing, with_hills).placed(scale=(narrowing, 1, 1))


def _hills_and_clouds(period: float, with_hills: bool) -> Faces:
    chance, parts = random.Random(7), []
    for row, (depth, spacing, widths, heights, colors) in enumerate(_HILLS if with_hills else ()):
        for x in _spaced(chance, period, spacing):
            width, height = chance.uniform(*widths), chance.uniform(*heights)
            z = depth + chance.uniform(-1.5, 1.5)
            parts.append(
                hill().placed((x, height / 2 - 0.1, z), (width, height, 7)).owned(chance.choice(colors), NOTHING)
            )
            if row == 0:
                tree = pine().placed((x + 0.1 * width, height + 0.6, z), (0.95, 2.2, 1.5))
                parts.append(tree.owned("#3f9468", NOTHING))
    for x in _spaced(chance, period, 8):
        size, at = chance.uniform(1.6, 2.6), (x, chance.uniform(9, HIGHEST - 6), chance.uniform(20, 32))
        parts.append(cloud().placed(at, (size * 1.45, size * 1.05, size * 1.4)).owned("#ffffff", NOTHING))
    return together(parts)


def _spaced(chance: random.Random, period: float, spacing: float) -> list[float]:
    count = max(1, round(period / spacing))
    return [((index + chance.uniform(0.2, 0.8)) / count - 0.5) * period for index in range(count)]
