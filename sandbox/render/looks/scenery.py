"""The scenery shapes: trees, bushes, rocks, hills, clouds and bridges. Each fills a 1 m cube."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import shapely

from sandbox.level.objects.builtin import Scenery
from sandbox.render.geometry.extrude import box, extrude
from sandbox.render.geometry.faces import OBJECT_COLOR, Faces, fixed_color, merge_faces, mix_color
from sandbox.render.geometry.lathe import dome, lathe, sphere
from sandbox.render.looks.registry import MeshPart, extrude_object, look
from sandbox.util.types import FloatArray

_BARK = fixed_color("#96653f")
_SUNLIT = mix_color(OBJECT_COLOR, "#eaf58a", 0.22)


@cache
def tree() -> Faces:
    trunk = lathe([(0.1, -0.5), (0.06, -0.38), (0.05, 0)], 6, _BARK)
    crowns = [
        sphere(9, 6, _SUNLIT).transformed((0, 0.22, 0), (0.76, 0.56, 0.76)),
        sphere(8, 5).transformed((-0.22, 0.02, -0.08), (0.56, 0.38, 0.6)),
        sphere(8, 5).transformed((0.22, 0.0, 0.02), (0.56, 0.38, 0.6)),
    ]
    return merge_faces([trunk, *crowns])


@cache
def pine() -> Faces:
    tiers = [
        lathe([(0, bottom), (radius, bottom), (0, top)], 7, tint, smooth=False)
        for radius, bottom, top, tint in (
            (0.5, -0.33, 0.12, OBJECT_COLOR),
            (0.39, -0.08, 0.32, OBJECT_COLOR),
            (0.27, 0.16, 0.5, _SUNLIT),
        )
    ]
    return merge_faces([lathe([(0.08, -0.5), (0.07, -0.3)], 5, _BARK), *tiers])


@cache
def bush() -> Faces:
    mounds = (
        (0, 0, 0.62, 1, _SUNLIT),
        (-0.27, -0.17, 0.46, 0.66, OBJECT_COLOR),
        (0.27, -0.14, 0.46, 0.72, OBJECT_COLOR),
    )
    return merge_faces(
        dome(8, 3, tint).transformed((x, y, 0), (width, height, 1)) for x, y, width, height, tint in mounds
    )


@cache
def rock() -> Faces:
    stone = lathe([(0.45, -0.5), (0.5, -0.1), (0.3, 0.42), (0, 0.5)], 5, smooth=False)
    return merge_faces(
        [stone.transformed((-0.1, 0, 0), (0.8, 1, 1)), stone.transformed((0.3, -0.27, -0.15), 0.46, 0.8, axis=1)]
    )


@cache
def hill() -> Faces:
    return dome(16, 6)


@cache
def cloud() -> Faces:
    puffs = ((0, 0, 0.5, 1), (-0.29, -0.18, 0.42, 0.62), (0.28, -0.14, 0.44, 0.7))
    return merge_faces(
        sphere(8, 5, glow=0.75).transformed((x, y, 0), (width, height, height)) for x, y, width, height in puffs
    )


@cache
def bridge() -> Faces:
    """Build an arched bridge along x."""
    xs = np.linspace(-0.5, 0.5, 15)
    deck = np.column_stack([xs, 0.36 - 3 * xs**2])
    boards = [
        extrude(_strip(deck[index : index + 2], -0.025, 0), 0.9, fixed_color(("#e2b574", "#d6a562")[index % 2]))
        for index in range(len(xs) - 1)
    ]
    parts = [extrude(_strip(deck, -0.065, 0.008), 0.07), extrude(_strip(deck, 0.1, 0.12), 0.06)]
    parts += [box((0.012, 0.14, 0.09), (x, y + 0.07, 0)) for x, y in deck]
    parts += [
        box((0.025, 0.6, 0.12), (side * 0.34, -0.3, 0), mix_color(OBJECT_COLOR, "#4a2c17", 0.35)) for side in (-1, 1)
    ]
    return merge_faces([*boards, *(merge_faces(parts).transformed((0, 0, side * 0.45)) for side in (-1, 1))])


def _strip(line: FloatArray, bottom: float, top: float) -> Any:
    return shapely.Polygon(np.vstack([line + (0, bottom), line[::-1] + (0, top)]))


# A function's name is the value of "shape" in level files.
_SHAPES: dict[str, Callable[[], Faces]] = {
    build.__name__: build for build in (tree, pine, bush, rock, hill, cloud, bridge)
}


@look.register
def _scenery(obj: Scenery) -> list[MeshPart]:
    if obj.shape in _SHAPES:
        return [MeshPart(_SHAPES[obj.shape](), obj.size_3d, instanced=True)]
    return [MeshPart(extrude_object(obj, 0.06))]
