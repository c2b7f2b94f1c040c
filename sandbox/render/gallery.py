"""Owns the meshes of a level's art."""

from __future__ import annotations

from typing import NamedTuple

from sandbox.level.assets import Assets
from sandbox.level.layout import Layout
from sandbox.level.pictures import Picture
from sandbox.render.faces import together
from sandbox.render.groups import Group, MeshStore, chunked
from sandbox.render.looks.art import planes, rim
from sandbox.render.memo import Memo


class Hung(NamedTuple):
    planes: list[Group]  # the furthest first
    rims: Group
    pictures: frozenset[Picture]


class Gallery:
    def __init__(self) -> None:
        self._store, self._hung = MeshStore(), Memo[Hung]()

    def of(self, layout: Layout, assets: Assets) -> Hung:
        return self._hung.get((layout.art, layout.art and assets), lambda: self._made(layout, assets))

    def free(self) -> None:
        self._store.keep_only([])

    def _made(self, layout: Layout, assets: Assets) -> Hung:
        flat = planes(layout.art, assets)
        groups = [Group.of(chunked(self._store, faces, style, span=2)) for faces, style in flat]
        rims = Group.of(
            chunked(
                self._store, together(rim(layer, assets) for layer in layout.art if layer.depth and len(layer.stamps))
            )
        )
        self._store.keep_only([mesh for group in (*groups, rims) for mesh in group.meshes])
        return Hung(groups, rims, frozenset(style.picture for _, style in flat if style.picture))
