"""Billboards: grass tufts and images that face the camera. transform.glsl describes their vertex format."""

from __future__ import annotations

from functools import cache

import numpy as np

from sandbox.level.assets.images import Bitmap
from sandbox.level.files.limits import BILLBOARDS
from sandbox.render.geometry.faces import NO_ID, NORMAL, OBJECT_COLOR, POSITION, Faces, mix_color
from sandbox.render.geometry.materials import Material
from sandbox.util.caching import weak_cache
from sandbox.util.types import Point, Triple

# For each blade: the x of its root, the x of its tip, and its height.
_BLADES = ((-0.2, -0.5, 0.62), (-0.09, -0.2, 0.92), (0.03, 0.06, 1.0), (0.13, 0.3, 0.78), (0.22, 0.5, 0.55))
_BLADE_HALF_WIDTH = 0.085
_GLOW = 0.25


def billboard_material(bitmap: Bitmap | None) -> Material:
    return Material(bitmap=bitmap, casts_shadow=False, billboard=True)


@cache
def billboard_faces(textured: bool) -> Faces:
    """Build a textured quad or a tuft, 1 m wide and high. A tuft is opaque, so it needs no blending or sorting."""
    if textured:
        corners = np.array([[(-0.5, 0, 0), (0.5, 0, 0), (0.5, 1, 0), (-0.5, 1, 0)]])
        faces = Faces.from_corners(
            corners, (0, 0, -1), OBJECT_COLOR, glow=_GLOW, uv=corners[..., :2] * 0.98 + (0.5, 0.01)
        )
    else:
        blades = [
            [(x - _BLADE_HALF_WIDTH, -0.05, 0), (x + _BLADE_HALF_WIDTH, -0.05, 0), (tip, top, 0)]
            for x, tip, top in _BLADES
        ]
        root, sunlit = mix_color(OBJECT_COLOR, "#1f5d2a", 0.16), mix_color(OBJECT_COLOR, "#f4ffa8", 0.32)
        faces = Faces.from_corners(np.array(blades), (0, 0, -1), np.array([root, root, sunlit]), glow=_GLOW)
    faces.vertices[:, NORMAL] = faces.vertices[:, POSITION]
    return faces


@weak_cache(maxsize=64)
def billboards_on_vertices(
    first: Faces, first_scale: Triple, rest: tuple[tuple[Faces, Triple], ...], size: Point, color: str, textured: bool
) -> Faces:
    """Put a billboard on each distinct vertex of some scaled meshes. The result is cached while `first` lives."""
    meshes = (first, first_scale), *rest
    points = np.unique(np.vstack([faces.vertices[:, POSITION] * scale for faces, scale in meshes]).round(4), axis=0)
    points = points[:: -(-len(points) // BILLBOARDS.maximum)]
    billboard = billboard_faces(textured).with_object(color, NO_ID)
    billboard.vertices[:, POSITION] = billboard.vertices[:, NORMAL] = billboard.vertices[:, POSITION] * (*size, 0)
    faces = billboard.replicated(points, np.ones(len(points)))
    faces.vertices[:, NORMAL.stop - 1] = np.repeat(points @ (0.2, 0.3, 0.1), len(billboard.vertices))
    return faces
