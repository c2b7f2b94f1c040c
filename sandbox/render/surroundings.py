"""The backdrop and the sea, brought to the anchor."""

from __future__ import annotations

import numpy as np

from sandbox.level.loading import Level
from sandbox.render.bending import Bending
from sandbox.render.cast import Group, MeshStore, chunked
from sandbox.render.faces import Faces
from sandbox.render.fineness import FinenessMemo
from sandbox.render.looks import backdrop
from sandbox.render.memo import Memo
from sandbox.render.slicing import Fineness
from sandbox.render.staging import Staged, stage

NEAREST_SEA = 24.0  # m in front of the play plane

_SLACK = 20  # times the tolerance; it is all far away, and round already

_Placing = tuple[float, tuple[float, float], float]  # the anchor, the window and the period


class Surroundings:
    def __init__(self) -> None:
        # Large chunks: a draw call costs the software renderer more than the triangles that culling would save.
        self._distance, self._sea = _Layer(span=2), _Layer(span=4)
        self._fineness, self._nearest = FinenessMemo(), Memo[float]()

    def staged(
        self, level: Level, bending: Bending, anchor: float, window: tuple[float, float]
    ) -> tuple[list[Staged], list[Staged]]:
        """The backdrop and the sea."""
        look = level.params.look
        if look.plain or level.params.camera.mode == "side":
            return [], []
        period, height = backdrop.backdrop_period(level.layout), backdrop.sea_level(level.layout)
        box = np.array([0, height, 0]), np.array([0, height + backdrop.HIGHEST, backdrop.DEEPEST])
        fineness = self._fineness.get(bending, *box, level.params.render.tolerance * _SLACK)
        nearest = self._nearest.get((bending.program, bending.uniforms), lambda: bending.shown_until((0, 0, -1), 1))
        water = backdrop.sea(period, min(nearest * 0.999, NEAREST_SEA), look.water)
        how = height, (anchor, window, period), bending.ends_meet, fineness
        far = [self._distance.staged(backdrop.distance(period), *how)] if look.backdrop else []
        return far, [self._sea.staged(water, *how)] if look.sea else []

    def free(self) -> None:
        for layer in (self._distance, self._sea):
            layer.store.keep_only([])


class _Layer:
    def __init__(self, span: int) -> None:
        self.store, self._span = MeshStore(), span
        self._group, self._staged = Memo[Group](), Memo[Staged]()

    def staged(self, faces: Faces, height: float, placing: _Placing, closed: bool, fineness: Fineness) -> Staged:
        group = self._group.get((faces, height), lambda: self._chunked(faces, height))
        return self._staged.get(
            (faces, height, placing, closed, fineness),
            lambda: stage(group, group.instances, *placing, closed=closed, fineness=fineness),
        )

    def _chunked(self, faces: Faces, height: float) -> Group:
        group = Group.of(chunked(self.store, faces, height, self._span))
        self.store.keep_only(group.meshes)
        return group
