"""How finely meshes must be cut to follow a bend, measured from its own GLSL."""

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

_DIVISIONS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)  # of a chunk; the last is the cap
_AMOUNTS = np.array([1 / 3, 2 / 3, 1.0])
_CURVED_SPACE_MARGIN = (
    0.9  # a curved space's map bends more at one end of a cell than at the middle, where it is measured
)
_DELTA = 0.5  # m
_DIAGONALS = np.array([(1, 1, 1), (1, 1, -1), (1, -1, 1), (1, -1, -1)])


class TessellationCache:
    """The same for every amount, so that the wrap toggle never rebuilds a mesh."""

    def __init__(self) -> None:
        self._memo = Memo[Tessellation]()

    def get(self, bending: BendState, low: FloatArray, high: FloatArray, tolerance: float) -> Tessellation:
        """For the worst place between two heights and depths, anywhere along what is drawn."""
        sources = bending.program, bending.uniforms, bending.bent_draw_range, (*low, *high), tolerance
        return self._memo.get(sources, lambda: _measure_tessellation(bending, low, high, tolerance))


def _measure_tessellation(bending: BendState, low: FloatArray, high: FloatArray, tolerance: float) -> Tessellation:
    curvatures, across_faces = _second_derivatives(bending, *bending.bent_draw_range.to_box(low, high))
    tolerance *= _CURVED_SPACE_MARGIN if bending.space else 1
    most = np.linalg.norm(curvatures, axis=-1).max(-1)
    return Tessellation(
        _choose_steps(across_faces, tolerance), _choose_steps(curvatures, tolerance), tuple((most / tolerance).flat)
    )


def fit_triangle_budget(level: Level, fineness: Tessellation) -> tuple[Tessellation, list[Problem]]:
    """Judged from the objects' sizes, before any mesh is made."""
    layout, problems = level.layout, list[Problem]()
    slanted = ~layout.object_table["axis_aligned"][:, None]
    uncut = layout.object_table["zone"] | layout.object_table["rigid"]
    while True:
        cells = np.ceil(layout.sizes_3d / np.where(slanted, fineness.slanted_steps, fineness.aligned_steps))
        triangles = 4 * (cells * np.roll(cells, 1, axis=1)).sum(1)  # two to a cell, on each of six sides
        triangles[uncut] = 0
        if (
            triangles.sum() <= TRIANGLES.maximum
            or min(*fineness.aligned_steps, *fineness.slanted_steps) >= MESH_CHUNK_SIZE
        ):
            break
        if not problems:
            advice = "raise render.tolerance, or shrink this, the costliest object"
            message = f"{TRIANGLES.message(triangles.sum())}; {advice}"
            problems.append(level.document.problem(layout.json_paths[triangles.argmax()], message))
        square, tilted = (tuple(min(2 * step, MESH_CHUNK_SIZE) for step in steps) for steps in fineness[:2])
        fineness = fineness._replace(aligned_steps=square, slanted_steps=tilted)
    return fineness, problems


def _choose_steps(curvatures: FloatArray, tolerance: float) -> Steps:
    divisions = np.zeros(3, np.int64)
    while True:
        steps = MESH_CHUNK_SIZE / np.take(_DIVISIONS, divisions)
        errors = _chord_error(curvatures, steps)
        if errors.max() <= tolerance:
            return tuple(steps.tolist())
        worst = curvatures[:, :, [errors.argmax()]]
        # Refine the coarsest of the axes that gain much, until none that matters can be refined.
        gains = np.array([errors.max() - _chord_error(worst, steps * (1 - 0.3 * axis))[0] for axis in np.eye(3)])
        gains[divisions == len(_DIVISIONS) - 1] = 0
        if gains.max() < 0.05 * errors.max():
            return tuple(steps.tolist())
        divisions[np.where(gains > gains.max() / 4, steps, 0).argmax()] += 1


def _chord_error(curvatures: FloatArray, steps: FloatArray) -> FloatArray:
    """At each sample, in metres. A cell's diagonals are its worst edges, off by an eighth of the second derivative."""
    diagonals = steps * _DIAGONALS
    weights = (diagonals[:, :, None] * diagonals[:, None]).reshape(4, 9)
    misses = (weights @ curvatures.reshape(9, -1)).reshape(4, -1, 3)
    return np.asarray(np.sqrt((misses**2).sum(-1).max(0)) / 8)


def _second_derivatives(bending: BendState, low: FloatArray, high: FloatArray) -> tuple[FloatArray, FloatArray]:
    """For each pair of axes and each sample; then again, with only what lifts a face in that plane off itself.

    A ring turns a floor's square into a trapezium: its diagonal slides, but stays in the floor.
    """
    points = sample_box(low, high, 256 if bending.space else 64)
    pairs = list(itertools.combinations_with_replacement(range(3), 2))
    nudges = np.eye(3) * _DELTA / 2
    stencil = np.array([[a * nudges[i] + b * nudges[j] for a in (1, -1) for b in (1, -1)] for i, j in pairs])
    asked = np.broadcast_to(points + stencil[:, :, None, None], (len(pairs), 4, len(_AMOUNTS), len(points), 3))
    answers = bending.evaluate(asked, _AMOUNTS[:, None])
    bent = np.where(np.asarray(answers.shown.all(1))[:, None, ..., None], answers.bent, 0).reshape(len(pairs), 4, -1, 3)
    differences = bent[:, 0] - bent[:, 1] - bent[:, 2] + bent[:, 3]
    rounding = 8 * np.finfo(np.float32).eps * np.abs(bent).max((1, -1))
    differences[np.linalg.norm(differences, axis=-1) <= rounding] = 0
    if bending.full_space and bending.full_space.sign > 0:  # its map magnifies what is far from the viewer
        curvatures = np.repeat(_AMOUNTS**2 * bending.full_space.curvature, len(points))
        differences /= ((1 + curvatures / 4 * (bent[:, 0] ** 2).sum(-1)) ** 1.5)[..., None]
    whole, lifting = np.zeros((2, 3, 3, bent.shape[2], 3))
    for (i, j), corners, values in zip(pairs, bent, differences / _DELTA**2, strict=True):
        whole[i, j] = whole[j, i] = values
        if i != j:
            normals = np.cross(corners[0] - corners[3], corners[1] - corners[2])
            values = normals * ((values * normals).sum(1) / np.maximum((normals**2).sum(1), 1e-18))[:, None]
        lifting[i, j] = lifting[j, i] = values
    return whole, lifting
