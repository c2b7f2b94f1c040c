"""Builds a level from a `SourceMap` whose items have been given roles."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import shapely

from sandbox.level.geometry.polygons import weld
from sandbox.level.importing.builders.art_layers import SPRITE_ROLES, build_art
from sandbox.level.importing.builders.classify import KindRoles
from sandbox.level.importing.builders.entities import entity_entry, trigger_entries
from sandbox.level.importing.builders.level_draft import LevelDraft, entry_box
from sandbox.level.importing.builders.object_sprites import object_sprite
from sandbox.level.importing.builders.playability.art_coverage import Collider, Picture, covered_by_art
from sandbox.level.importing.builders.playability.play_through import PlayThrough
from sandbox.level.importing.builders.playability.rooms import enclose_rooms
from sandbox.level.importing.builders.tile_layers import cell_boxes, fills_cell, tile_layer_entry
from sandbox.level.importing.builders.units import UnitConverter
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.roles import GROUND_ROLES, SCRIPT_ROLE
from sandbox.level.importing.source_map import MapItem, MapLayer, SourceMap
from sandbox.util.types import Cell

_PLAYER_HEIGHT = 0.9  # m
_MIN_TILE_SIZE = 12  # pixels; with smaller tiles a player is two of them tall
_MAX_CORRIDOR_TILES = 4  # a player of up to this many tiles is taken to pass corridors that are just high enough
_TIGHT_FIT = 0.8  # the factor on the player's size that is tried first, if the player does not fit the map
_LINE_THICKNESS = 0.1  # m, of ground that is drawn as a line
_DEFAULT_PARAMS = {"camera.pitch": 12}
_MAX_TESTED_COLLIDERS = 100_000  # with more than this, art is taken to cover them all


@dataclass(eq=False)
class _Part:
    """An item that collides or is a trigger. It is a cell of a tile layer, a shape of ground, or some objects."""

    layer: MapLayer
    item: MapItem
    role: str
    hidden: bool
    cell: Cell | None = None
    shape: Any = None
    entries: list[dict[str, Any]] = field(default_factory=list)


class MapBuilder:
    """Converts a classified map to tile layers, platforms, objects and art layers."""

    def __init__(
        self,
        source: SourceMap,
        roles: dict[MapLayer, KindRoles],
        files: MapFiles,
        folder: Path,
        scale: float | None,
        *,
        params: Mapping[str, Any] | None = None,
        scripted: Callable[[UnitConverter], list[dict[str, Any]]] | None = None,
    ) -> None:
        """Image paths are written relative to `folder`. `scale` is in pixels per metre; None has it guessed.

        `params` are those that the user has set, by dotted name. `scripted` returns the entries of a project's types.
        """
        self._source, self._roles, self._files, self._folder = source, roles, files, folder
        self._scale, self._params, self._scripted = scale, params or {}, scripted
        self._shows: dict[tuple[MapLayer, Any], bool] = {}
        self.notes: list[str] = []
        self._begin(*((scale, "as you said") if scale else self._guess_scale()))

    def build(self) -> dict[str, Any]:
        """Return the level's JSON data."""
        play = self._lay_out()
        if scale := self._scale_to_fit(play):
            self._begin(scale, "so that the player fits through the map's passages")
            play = self._lay_out()
        draft = self._draft
        draft.objects += self._scripted(self.units) if self._scripted else []
        art = build_art(self._source, self._roles, self._files, self.units, self._folder, self._solid)
        self.notes += draft.notes + art.notes
        for warning in draft.warnings:
            self._files.warn(warning)
        layers = {key: value for key, value in (("tiles", self._tiles), ("art", art.entries)) if value}
        return draft.finish(layers, play.level_params() | _DEFAULT_PARAMS | art.params)

    def _begin(self, scale: float, reason: str) -> None:
        self.units = UnitConverter(self._source, self._files, scale)
        self._draft = LevelDraft(self._source.name, self.units.bounds)
        self._draft.notes.append(f"A metre is {scale:.4g} pixels, {reason}.")
        self._tiles: list[dict[str, Any]] = []
        self.object_entries: dict[str, dict[str, Any]] = {}  # by `object_id`, for scripted objects to link to

    def _lay_out(self) -> PlayThrough:
        """Fill the draft with all that the player meets, and choose the start and the movement."""
        parts = {layer: self._read_layer(layer) for layer in self._source.layers}
        self._solid = weld(self._draft.shapes["solid"])
        self._hide_covered([part for each in parts.values() for part in each if not part.hidden])
        for layer, layer_parts in parts.items():
            self._add_parts(layer, layer_parts)
        self._drop_enemies_to_ground()
        if rooms := [self.units.box(room.bounds) for room in self._source.rooms]:
            enclose_rooms(self._draft, rooms, self._solid)
        has_scripts = any(SCRIPT_ROLE in roles.values() for roles in self._roles.values())
        is_one_room = len(self._source.levels) > 1 and not rooms
        tile_size = self._source.tile_size[0] / self.units.scale
        return PlayThrough(
            self._draft, self._params, rooms, tile_size=tile_size, has_scripts=has_scripts, is_one_room=is_one_room
        )

    def _guess_scale(self) -> tuple[float, str]:
        """Return pixels per metre, and the reason to give the user."""
        tile_size = min(self._source.tile_size)
        heights = [
            item.size[1] for layer, roles in self._roles.items() for item in layer.items if roles[item.kind] == "spawn"
        ]
        height = heights[0] if heights else self._source.player_height
        if 1.25 * tile_size < height < 8 * tile_size:
            tiles = math.ceil(height / tile_size - 0.05)
            corridor = tiles * tile_size if tiles <= _MAX_CORRIDOR_TILES else math.inf  # must be a metre high
            return float(min(round(height / _PLAYER_HEIGHT), corridor)), "which makes the player as tall as the map's"
        if tile_size >= _MIN_TILE_SIZE:
            return tile_size, "one tile"
        return 2 * tile_size, "two tiles, since they are small"

    def _scale_to_fit(self, play: PlayThrough) -> float | None:
        """Return a smaller scale, if the guessed one makes the player too large for the way through the map."""
        if self._scale or not play.is_blocked:
            return None
        guess, tile_size = self.units.scale, min(self._source.tile_size)
        scales = [float(round(_TIGHT_FIT * guess)), 2 * tile_size, tile_size]
        smaller = sorted({each for each in scales if tile_size <= each < guess}, reverse=True)
        return next((each for each in smaller if play.opens_up_when_shrunk(each / guess)), None)

    def _role(self, layer: MapLayer, item: MapItem) -> str:
        return self._roles[layer].get(item.kind, "scenery")

    def _is_drawn(self, layer: MapLayer, item: MapItem) -> bool:
        """Return whether the item has a sprite that loads and is not blank, in a layer that can be seen."""
        if (key := (layer, item.kind)) not in self._shows:
            bitmap = self._files.sprite(item.kind.region) if layer.visible else None
            self._shows[key] = bool(bitmap and layer.opacity * item.kind.opacity * bitmap.pixels[..., 3].max() > 16)
        return self._shows[key]

    def _read_layer(self, layer: MapLayer) -> list[_Part]:
        """Give the draft the layer's shapes and objects. Return its parts, hidden so far only by their own sprites."""
        parts, draft = [], self._draft
        for item in layer.items:
            role = self._role(layer, item)
            if role in ("scenery", "ignore", SCRIPT_ROLE):
                continue
            drawn, first = self._is_drawn(layer, item), len(draft.objects)
            if fills_cell(layer, item, role, self.units):
                parts.append(_Part(layer, item, role, drawn, cell=item.cell))
            elif role in GROUND_ROLES:
                parts.append(_Part(layer, item, role, drawn, shape=self._ground_shape(item, role)))
                draft.shapes[role].append(parts[-1].shape)
            elif role == "spawn":
                x, y = self.units.position(item.centre)
                draft.spawn_markers.append((x, y - self.units.size(item)[1] / 2))
            elif role in SPRITE_ROLES:
                body = self.units.trim(item)
                look = {"sprite": object_sprite(item, body, self.units, self._folder)} if drawn else {}
                draft.objects.append(entity_entry(role, body, self.units) | look)
            else:
                parts.append(self._read_trigger(layer, item, role, drawn=drawn))
            if item.kind.object_id and len(draft.objects) > first:
                self.object_entries[item.kind.object_id] = draft.objects[first]
        for role in (*GROUND_ROLES, "ladder"):
            cells = [part.cell for part in parts if part.cell and part.role == role]
            draft.shapes[role] += cell_boxes(layer, cells, self.units, join_runs=True)
        return parts

    def _ground_shape(self, item: MapItem, role: str) -> Any:
        if item.kind.geometry == "line" and item.polyline[1:]:
            return shapely.LineString([self.units.position(point) for point in item.polyline]).buffer(
                _LINE_THICKNESS / 2, cap_style="flat", join_style="mitre"
            )
        untrimmed = self.units.outlines(item) or (item.cell and role == "solid")
        return self.units.shape(item if untrimmed else self.units.trim(item))

    def _read_trigger(self, layer: MapLayer, item: MapItem, role: str, *, drawn: bool) -> _Part:
        body = item if item.kind.shapes or role == "ladder" else self.units.trim(item)
        entries = trigger_entries(role, body, self.units)
        boxes = [shapely.box(*entry_box(entry)) for entry in entries]
        self._draft.objects += entries
        if role in self._draft.shapes:
            self._draft.shapes[role] += boxes
        shape = boxes[0] if len(boxes) == 1 else shapely.union_all(boxes)
        return _Part(layer, item, role, drawn, shape=shape, entries=entries)

    def _hide_covered(self, parts: list[_Part]) -> None:
        """Hide each of the parts that the art of other items shows. The rest keep their default looks."""
        # An area marked as a goal or a spring keeps its look: art that happens to be there does not say what it does.
        parts = [each for each in parts if each.role in self._draft.shapes or each.item.cell or each.item.kind.region]
        art = [(layer, self._art_items(layer)) for layer in self._source.layers if parts and layer.parallax == (1, 1)]
        if not any(items for _, items in art):
            return
        covered = [True] * len(parts)
        if len(parts) <= _MAX_TESTED_COLLIDERS:
            picture = Picture(art, self._files, self.units)
            covered = covered_by_art(self._colliders(parts), self._solid, picture, self.units.bounds)
        for part, is_covered in zip(parts, covered, strict=True):
            part.hidden = is_covered
        if counts := Counter(part.role for part in parts if not part.hidden):
            listed = ", ".join(f"{count} {role}" for role, count in counts.most_common())
            self._draft.notes.append(f"These have no art, so they get the default looks: {listed}.")

    def _art_items(self, layer: MapLayer) -> list[MapItem]:
        return [
            item
            for item in (*layer.items, *layer.decals)
            if self._role(layer, item) not in (*SPRITE_ROLES, "spawn", "ignore") and self._is_drawn(layer, item)
        ]

    def _colliders(self, parts: list[_Part]) -> list[Collider]:
        cells: dict[MapLayer, list[Cell]] = {}
        for part in parts:
            if part.cell:
                cells.setdefault(part.layer, []).append(part.cell)
        boxes = {layer: iter(cell_boxes(layer, each, self.units, join_runs=False)) for layer, each in cells.items()}
        return [
            Collider(part.role, next(boxes[part.layer]) if part.cell else part.shape, part.item.cell and part.layer)
            for part in parts
        ]

    def _add_parts(self, layer: MapLayer, parts: list[_Part]) -> None:
        cells: dict[bool, dict[Cell, str]] = {True: {}, False: {}}
        ground: dict[tuple[str, bool], list[Any]] = {}
        for part in parts:
            if part.cell:
                cells[part.hidden][part.cell] = part.role
            elif part.role in GROUND_ROLES:
                ground.setdefault((part.role, part.hidden), []).append(part.shape)
            for entry in part.entries if part.hidden else ():
                entry["hidden"] = True
        for hidden, roles in cells.items():
            if roles:
                self._tiles.append(tile_layer_entry(layer, roles, self.units, self._files, hidden=hidden))
        for (role, hidden), shapes in ground.items():
            for shape in [weld(shapes)] if role == "solid" else shapes:
                self._draft.add_platforms(role, shape, **({"hidden": True} if hidden else {}))

    def _drop_enemies_to_ground(self) -> None:
        """Move each enemy that is marked by a point down to the ground, or it would hover there."""
        walkers = [entry for entry in self._draft.entries("enemy") if "size" not in entry and "path" not in entry]
        finder = self._draft.spawn_finder() if walkers else None
        for walker in walkers:
            if finder and (ground := finder.ground_height(*walker["at"])) is not None:
                walker["at"] = walker["at"][0], ground + 0.35
