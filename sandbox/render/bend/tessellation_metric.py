"""Chooses how finely meshes are tessellated to follow a bend, from second derivatives of its GLSL."""

from __future__ import annotations

import itertools

import numpy as np

from sandbox.level.files.errors import Problem
from sandbox.level.files.limits import TRIANGLES
from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import BendState
from sandbox.render.bend.sampling import sample_box
from sandbox.render.geometry.tessellation import MESH_CHUNK_SIZE, Steps, Tessellation
from sandbox.util.caching import Memo
from sandbox.util.types import FloatArray

_DIVISIONS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)  # steps per chunk; the last is the limit
_AMOUNTS = np.array([1 / 3, 2 / 3, 1.0])
# Scales the tolerance: a conformal map curves more at one end of a cell than at its centre, where it is measured.
_CURVED_SPACE_MARGIN = 0.9
_DELTA = 0.5  # m
_DIAGONALS = np.array([(1, 1, 1), (1, 1, -1), (1, -1, 1), (1, -1, -1)])


class TessellationCache:
    """Caches the tessellation for a bend. One serves every amount, so animating that never rebuilds a mesh."""

    def __init__(self) -> None:
        self._memo = Memo[Tessellation]()

    def get(self, bend_state: BendState, low: FloatArray, high: FloatArray, tolerance: float) -> Tessellation:
        """Return steps that meet `tolerance` throughout the draw range, between the y and z of `low` and `high`."""
        cache_key = bend_state.program, bend_state.uniforms, bend_state.bent_draw_range, (*low, *high), tolerance
        return self._memo.get(cache_key, lambda: _measure_tessellation(bend_state, low, high, tolerance))


def _measure_tessellation(bend_state: BendState, low: FloatArray, high: FloatArray, tolerance: float) -> Tessellation:
    curvatures, normal_curvatures = _second_derivatives(bend_state, *bend_state.bent_draw_range.to_box(low, high))
    tolerance *= _CURVED_SPACE_MARGIN if bend_state.space else 1
    largest = np.linalg.norm(curvatures, axis=-1).max(-1)
    return Tessellation(
        _choose_steps(normal_curvatures, tolerance),
        _choose_steps(curvatures, tolerance),
        tuple((largest / tolerance).flat),
    )


def fit_triangle_budget(level: Level, tessellation: Tessellation) -> tuple[Tessellation, list[Problem]]:
    """Coarsen a tessellation until the level fits the triangle limit, and report it if that was needed.

    The count is estimated from the objects' sizes, before any mesh is built.
    """
    layout, problems = level.layout, list[Problem]()
    slanted = ~layout.object_table["axis_aligned"][:, None]
    untessellated = layout.object_table["zone"] | layout.object_table["rigid"]
    while True:
        cells = np.ceil(layout.sizes_3d / np.where(slanted, tessellation.slanted_steps, tessellation.aligned_steps))
        triangles = 4 * (cells * np.roll(cells, 1, axis=1)).sum(1)  # two per cell, on each of six sides
        triangles[untessellated] = 0
        if (
            triangles.sum() <= TRIANGLES.maximum
            or min(*tessellation.aligned_steps, *tessellation.slanted_steps) >= MESH_CHUNK_SIZE
        ):
            break
        if not problems:
            advice = "raise render.tolerance, or shrink this, the costliest object"
            message = f"{TRIANGLES.message(triangles.sum())}; {advice}"
            problems.append(level.document.problem(layout.json_paths[triangles.argmax()], message))
        aligned_steps, slanted_steps = (
            tuple(min(2 * step, MESH_CHUNK_SIZE) for step in steps) for steps in tessellation[:2]
        )
        tessellation = tessellation._replace(aligned_steps=aligned_steps, slanted_steps=slanted_steps)
    return tessellation, problems


def _choose_steps(curvatures: FloatArray, tolerance: float) -> Steps:
    divisions = np.zeros(3, np.int64)
    while True:
        steps = MESH_CHUNK_SIZE / np.take(_DIVISIONS, divisions)
        errors = _chord_error(curvatures, steps)
        if errors.max() <= tolerance:
            return tuple(steps.tolist())
        worst = curvatures[:, :, [errors.argmax()]]
        # Refine the coarsest axis among those that reduce the error much. Stop when none of them can be refined.
        gains = np.array([errors.max() - _chord_error(worst, steps * (1 - 0.3 * axis))[0] for axis in np.eye(3)])
        gains[divisions == len(_DIVISIONS) - 1] = 0
        if gains.max() < 0.05 * errors.max():
            return tuple(steps.tolist())
        divisions[np.where(gains > gains.max() / 4, steps, 0).argmax()] += 1


def _chord_error(curvatures: FloatArray, steps: FloatArray) -> FloatArray:
    """Return the error in metres at each sample: an eighth of the second derivative along a cell's worst diagonal."""
    diagonals = steps * _DIAGONALS
    weights = (diagonals[:, :, None] * diagonals[:, None]).reshape(4, 9)
    errors = (weights @ curvatures.reshape(9, -1)).reshape(4, -1, 3)
    return np.asarray(np.sqrt((errors**2).sum(-1).max(0)) / 8)


def _second_derivatives(bend_state: BendState, low: FloatArray, high: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the bend's second derivatives for each pair of axes and each sample, in two versions.

    The first is complete. In the second, a mixed derivative keeps only its part along the normal of a face in that
    plane. A ring turns a square of floor into a trapezium, for instance: its diagonal slides, but stays in the floor.
    """
    points = sample_box(low, high, 256 if bend_state.space else 64)
    pairs = list(itertools.combinations_with_replacement(range(3), 2))
    offsets = np.eye(3) * _DELTA / 2
    stencil = np.array([[a * offsets[i] + b * offsets[j] for a in (1, -1) for b in (1, -1)] for i, j in pairs])
    inputs = np.broadcast_to(points + stencil[:, :, None, None], (len(pairs), 4, len(_AMOUNTS), len(points), 3))
    samples = bend_state.evaluate(inputs, _AMOUNTS[:, None])
    bent = np.where(np.asarray(samples.shown.all(1))[:, None, ..., None], samples.bent, 0).reshape(len(pairs), 4, -1, 3)
    differences = bent[:, 0] - bent[:, 1] - bent[:, 2] + bent[:, 3]
    rounding = 8 * np.finfo(np.float32).eps * np.abs(bent).max((1, -1))
    differences[np.linalg.norm(differences, axis=-1) <= rounding] = 0
    if bend_state.full_space and bend_state.full_space.sign > 0:  # a sphere's map magnifies what is far away
        curvatures = np.repeat(_AMOUNTS**2 * bend_state.full_space.curvature, len(points))
        differences /= ((1 + curvatures / 4 * (bent[:, 0] ** 2).sum(-1)) ** 1.5)[..., None]
    full, along_normal = np.zeros((2, 3, 3, bent.shape[2], 3))
    for (i, j), corners, values in zip(pairs, bent, differences / _DELTA**2, strict=True):
        full[i, j] = full[j, i] = values
        if i != j:
            normals = np.cross(corners[0] - corners[3], corners[1] - corners[2])
            values = normals * ((values * normals).sum(1) / np.maximum((normals**2).sum(1), 1e-18))[:, None]
        along_normal[i, j] = along_normal[j, i] = values
    return full, along_normal
