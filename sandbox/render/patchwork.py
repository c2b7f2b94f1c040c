"""A large level at rest, made patch by patch, so that an edit remakes only the patches that it touches."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sandbox.level.assets import Assets
from sandbox.level.layout import Layout
from sandbox.level.pictures import Picture
from sandbox.level.things import Thing
from sandbox.render.bending import Window
from sandbox.render.cast import Cast
from sandbox.render.groups import Drawn, Group, MeshStore
from sandbox.render.looks.ground import Setting
from sandbox.render.slicing import CHUNK
from sandbox.state import Floats, Snapshot, at_rest, wrapped

LARGE = 600  # objects


class Patchwork:
    """Ground is joined within a patch only, and an object's number in the picture is that within its patch."""

    def __init__(self) -> None:
        self.group, self.pictures = Group.of([]), frozenset[Picture]()
        self._store = MeshStore()
        self._patches: dict[complex, tuple[list[Thing], Drawn]] = {}
        self._layout: Layout | None = None
        self._conditions: object = None
        self._span: Floats = np.zeros((2, 2))  # in patches, along x and z

    def show(self, layout: Layout, setting: Setting, assets: Assets, anchor: Floats, window: Window) -> Patchwork:
        """Only the patches that reach into the window are made."""
        if (conditions := (setting, assets, layout.periods, layout.on_floor)) != self._conditions:
            self._conditions, self._patches, self._layout = conditions, {}, None
        span = np.floor((np.reshape(window, (2, 2)) + anchor[::2, None]) / CHUNK) + (-1, 2)
        if layout is not self._layout or (span != self._span).any():
            self._layout, self._span, before, self._patches = layout, span, self._patches, {}
            for key, things in _by_patch(layout, span * CHUNK).items():
                same = key in before and before[key][0] == things
                self._patches[key] = things, before[key][1] if same else self._made(layout, things, setting, assets)
            self.group = Group.of([each for _, drawn in self._patches.values() for each in drawn])
            self._store.keep_only(self.group.meshes)
            self.pictures = frozenset(mesh.style.picture for mesh in self.group.meshes if mesh.style.picture)
        return self

    def posed(self, _snapshot: Snapshot) -> Floats:
        return self.group.instances

    def free(self) -> None:
        self._store.keep_only([])
        self._patches, self._layout = {}, None

    def _made(self, layout: Layout, things: list[Thing], setting: Setting, assets: Assets) -> Drawn:
        part = replace(layout, objects=tuple(things), edges="loop" if layout.period else "open", art=())
        cast = Cast(self._store, part, setting, assets)
        rows = cast.posed(at_rest(len(things), (0, 0), (0, 0)))
        return [(mesh, rows[cast.group.mesh_of == number]) for number, mesh in enumerate(cast.group.meshes)]


def _by_patch(layout: Layout, span: Floats) -> dict[complex, list[Thing]]:
    keys, near = np.floor(layout.facts["at"] / CHUNK) @ np.array([1, 1j]), np.ones(len(layout.objects), bool)
    for axis in range(1 + layout.on_floor):
        low, high = layout.boxes[:, axis], layout.boxes[:, axis + 2]
        near &= (
            np.abs(wrapped((low + high) / 2 - span[axis].mean(), layout.periods[axis]))
            <= (high - low + np.ptp(span[axis])) / 2
        )
    patches: dict[complex, list[Thing]] = {}
    for number in np.flatnonzero(np.isin(keys, keys[near])).tolist():
        patches.setdefault(complex(keys[number]), []).append(layout.objects[number])
    return patches
