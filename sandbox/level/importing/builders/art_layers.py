"""Turns a map's pictures into a level's layers of art."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sandbox.level.importing.builders.level_json import relative_path
from sandbox.level.importing.source_map import MapLayer, SpriteRegion
from sandbox.util.types import Point

# In metres of z. The player runs along the middle of the ground's rim, between the two.
FRONT_Z, BACK_Z = -0.5, 0.5


def sprite_keys(cutting: SpriteRegion, folder: Path) -> dict[str, Any]:
    keys = {
        "image": relative_path(folder, cutting.path),
        "part": cutting.rect,
        "flip": cutting.flip,
        "clear": cutting.transparent_color,
    }
    return {key: value for key, value in keys.items() if value}


class ArtLayerBuilder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._layers: dict[tuple[MapLayer, float, bool], tuple[dict[Any, int], list[tuple[int, float, float]]]] = {}

    def __bool__(self) -> bool:
        return bool(self._layers)

    def add_stamp(
        self, layer: MapLayer, z: float, solid: bool, piece: tuple[SpriteRegion, Point, float, float], at: Point
    ) -> None:
        """A piece is its cutting, its size, its angle and its opacity."""
        pieces, stamps = self._layers.setdefault((layer, z, solid), ({}, []))
        stamps.append((pieces.setdefault(piece, len(pieces)), *at))

    def entries(self) -> list[dict[str, Any]]:
        found = []
        for (layer, z, solid), (pieces, stamps) in self._layers.items():
            keys = {"name": layer.name, "z": z} | ({"depth": BACK_Z - FRONT_Z} if solid else {})
            keys |= _without_defaults({"opacity": layer.opacity, "color": layer.tint}, 1, "#ffffff")
            own = [
                sprite_keys(cutting, self._folder)
                | _without_defaults({"size": size, "angle": angle, "opacity": opacity}, (1, 1), 0, 1)
                for cutting, size, angle, opacity in pieces
            ]
            found.append(keys | {"pieces": own, "stamps": stamps})
        return found


def _without_defaults(keys: dict[str, Any], *usual: Any) -> dict[str, Any]:
    return {key: value for (key, value), each in zip(keys.items(), usual, strict=True) if value != each}
