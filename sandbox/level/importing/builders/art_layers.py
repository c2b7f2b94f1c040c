"""Converts a map's tile and image graphics to a level's art layers."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sandbox.level.importing.builders.level_json import relative_path
from sandbox.level.importing.source_map import MapLayer, SpriteRegion
from sandbox.util.types import Point

# Metres. The player runs midway between the two, along the top of the ground.
FRONT_Z, BACK_Z = -0.5, 0.5


def sprite_keys(region: SpriteRegion, folder: Path) -> dict[str, Any]:
    """Return the JSON keys of a sprite, with its image path relative to `folder`."""
    keys = {
        "image": relative_path(folder, region.path),
        "part": region.rect,
        "flip": region.flip,
        "clear": region.transparent_color,
    }
    return {key: value for key, value in keys.items() if value}


class ArtLayerBuilder:
    """Collects stamps into one art layer for each combination of map layer, z and solidity."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._layers: dict[tuple[MapLayer, float, bool], tuple[dict[Any, int], list[tuple[int, float, float]]]] = {}

    def __bool__(self) -> bool:
        return bool(self._layers)

    def add_stamp(
        self, layer: MapLayer, z: float, solid: bool, piece: tuple[SpriteRegion, Point, float, float], position: Point
    ) -> None:
        """Add one instance of a piece, which is a region, a size, an angle and an opacity."""
        pieces, stamps = self._layers.setdefault((layer, z, solid), ({}, []))
        stamps.append((pieces.setdefault(piece, len(pieces)), *position))

    def entries(self) -> list[dict[str, Any]]:
        """Return the value of the level's `art` key."""
        entries = []
        for (layer, z, solid), (pieces, stamps) in self._layers.items():
            keys = {"name": layer.name, "z": z} | ({"depth": BACK_Z - FRONT_Z} if solid else {})
            keys |= _without_defaults({"opacity": layer.opacity, "color": layer.tint}, 1, "#ffffff")
            piece_entries = [
                sprite_keys(region, self._folder)
                | _without_defaults({"size": size, "angle": angle, "opacity": opacity}, (1, 1), 0, 1)
                for region, size, angle, opacity in pieces
            ]
            entries.append(keys | {"pieces": piece_entries, "stamps": stamps})
        return entries


def _without_defaults(keys: dict[str, Any], *defaults: Any) -> dict[str, Any]:
    """Drop each key whose value is its default. `defaults` are in the order of the keys."""
    return {key: value for (key, value), default in zip(keys.items(), defaults, strict=True) if value != default}
