"""The bundled curved bends on the CPU. The explorer moves their space in every frame, so no lattice could be reused."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.render.bend.probe import BendSamples
from sandbox.render.bend.sampling import low_discrepancy_points
from sandbox.util.types import BoolArray, FloatArray

# These three are those of `shown()` in sphere.glsl and hyperbolic.glsl.
_UNFOLDED_ANGLES = np.array([3.1417, 1.5708, 1.5708])  # rad, along x, y and z
_ANTIPODE_W = -0.95
_MAX_RADII = 25.0

_CHECK_POINTS = (2 * low_discrepancy_points(256) - 1) * (3.4, 1.7, 1.7)  # radii
_MAX_ERROR = 1e-3  # of a point's distance from the centre of the map, plus a metre


def bend_curved(
    space: CurvedSpace, points: FloatArray, motion: FloatArray, *, from_inside: bool
) -> tuple[FloatArray, BoolArray]:
    """Return the bent positions of flat points, and whether each is shown."""
    angles = np.abs(points) / space.radius
    moved = space.from_flat(points.clip(-_MAX_RADII * space.radius, _MAX_RADII * space.radius)) @ motion.T
    if space.sign < 0:
        return space.to_conformal(moved), np.asarray((angles < _MAX_RADII).all(-1))
    shown = (angles <= _UNFOLDED_ANGLES).all(-1) & (from_inside | (moved[..., 3] > _ANTIPODE_W))
    return space.to_conformal(moved), shown


def matches_shader(space: CurvedSpace, evaluate: Callable[[FloatArray], BendSamples]) -> bool:
    """Return whether a bend's GLSL, seen from outside with no motion, is this model. A user's may differ."""
    points = _CHECK_POINTS * space.radius
    samples, (bent, shown) = evaluate(points), bend_curved(space, points, np.eye(4), from_inside=False)
    errors = np.linalg.norm(samples.bent - bent, axis=1) / (1 + np.linalg.norm(bent, axis=1))
    return bool((samples.shown == shown).all() and (errors[shown] < _MAX_ERROR).all())
