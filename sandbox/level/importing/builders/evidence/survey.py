"""Samples a map on a grid, so that its layers can be compared with each other."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from sandbox.level.geometry.polygons import rotate_points
from sandbox.level.importing.builders.evidence.decision import Basis, Decision, Doubt, Part, inert_role
from sandbox.level.importing.builders.evidence.labels import STANDABLE_ROLES
from sandbox.level.importing.builders.evidence.tile_art import Look, Mask, Pixels, look_of, thumbnail
from sandbox.level.importing.builders.evidence.user_roles import kind_name
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.roles import PASSIVE_ROLES
from sandbox.level.importing.source_map import ItemKind, MapItem, MapLayer, SourceMap, SpriteRegion
from sandbox.util.types import FloatArray, IntArray

_SAMPLES_PER_TILE = 4  # along each side, unless the limits below make it fewer
_MAX_GRID_SAMPLES, _MAX_ITEM_SAMPLES = 2_000_000, 8_000_000
_MARGIN = 12  # samples around the map, so that a sample's neighbours are on the grid
_MAX_ACTORS, _MAX_MAIN_LAYERS = 1000, 32
_STANDING_ROLES = ("spawn", "enemy", "goal", "checkpoint", "crate", "spring")
_NO_SAMPLES: IntArray = np.zeros(0, np.int64)


class Actors(NamedTuple):
    """The things that belong in open air: the start, the goal, enemies and pickups. Each array has one per actor."""

    feet: IntArray  # the sample just above its lowest point
    body: IntArray  # the sample at its centre
    is_start: Mask
    stands: Mask  # it is of a kind that usually rests on the ground


class Survey:
    """A map's layers, the decisions about them so far, and where their items lie.

    A sample is an index into a flat grid whose rows run from the top, so `sample - row` is the one above it.
    """

    def __init__(self, source: SourceMap, decisions: dict[Part, Decision], files: MapFiles | None) -> None:
        layers, bounds, tile = source.layers, source.bounds, max(min(source.tile_size), 1)
        self.decisions, self.layers, self.bounds, self.files = decisions, layers, bounds, files
        self.tile, self.is_world = tile, len(source.rooms) > 1  # `tile` is a tile's side in pixels
        self.notes: list[str] = []
        self._doubts: list[tuple[Doubt, str]] = []  # each with the role that it doubts
        self.items: dict[Part, list[MapItem]] = {}
        self.layer_parts: dict[MapLayer, list[Part]] = {}
        for layer in layers:
            by_kind: dict[ItemKind, list[MapItem]] = {}
            for item in layer.items:
                by_kind.setdefault(item.kind, []).append(item)
            self.layer_parts[layer] = [Part(layer, kind) for kind in by_kind]
            self.items |= zip(self.layer_parts[layer], by_kind.values(), strict=True)
        self.step = self._choose_step()  # pixels between samples
        self.per_tile = max(round(tile / self.step), 1)
        self._origin = np.array(bounds[:2]) - _MARGIN * self.step
        self.row, self.rows = (math.ceil((bounds[i + 2] - bounds[i]) / self.step) + 2 * _MARGIN for i in (0, 1))
        inside = np.zeros((self.rows, self.row), bool)
        for room in [each.bounds for each in source.rooms] or [bounds]:
            left, top, right, bottom = np.rint((np.reshape(room, (2, 2)) - self._origin) / self.step).astype(int).flat
            inside[top:bottom, left:right] = True
        self.inside: Mask = inside.ravel()  # the samples within the map, or within any room of a world
        self.area = int(inside.sum())  # in samples
        self._samples: dict[tuple[Part, bool], IntArray] = {}
        self._pixels: dict[SpriteRegion | None, Pixels | None] = {}
        self._looks: dict[SpriteRegion | None, Look] = {}

    def decide(self, parts: Iterable[Part], role: str, reason: str) -> None:
        """Give the parts a role, except those whose role is final. An item with a sprite is never left out."""
        for part in parts:
            if not self._is_final(part):
                given = inert_role(*part) if role in PASSIVE_ROLES else role
                self.decisions[part] = Decision(given, reason, Basis.EVIDENCE)

    def doubt(self, *doubts: Doubt) -> None:
        self._doubts += [(doubt, self.role(doubt.parts[0])) for doubt in doubts]

    def open_doubts(self) -> list[Doubt]:
        """Return the doubts whose parts still have the role that was doubted, and were not given it by the user."""
        return [
            doubt
            for doubt, role in self._doubts
            if all(_same_effect(self.role(part), role) and not self._is_final(part) for part in doubt.parts)
        ]

    def _is_final(self, part: Part) -> bool:
        return self.decisions[part].basis is Basis.FINAL

    def parts(self, *roles: str, layer: MapLayer | None = None) -> list[Part]:
        """Return the parts that have any of these roles, in one layer or in all."""
        return [part for part in (self.layer_parts[layer] if layer else self.items) if self.role(part) in roles]

    def role(self, part: Part) -> str:
        return self.decisions[part].role

    @cached_property
    def player_side(self) -> float:
        """The shorter side of the start's marker, in pixels; 0 if there is none."""
        return next((min(self.items[part][0].size) for part in self.parts("spawn")), 0.0)

    def main_layers(self) -> list[MapLayer]:
        """Return the layers that have the most items, back to front. Weighing each of hundreds would be slow."""
        largest = set(sorted(self.layers, key=lambda layer: -len(layer.items))[:_MAX_MAIN_LAYERS])
        return [layer for layer in self.layers if layer in largest]

    def count(self, parts: Iterable[Part]) -> int:
        return sum(len(self.items[part]) for part in parts)

    @staticmethod
    def classes(parts: Iterable[Part]) -> list[list[Part]]:
        """Group parts by layer and name. The objects of a class are evidence for each other."""
        groups: dict[tuple[MapLayer, str], list[Part]] = {}
        for part in parts:
            groups.setdefault((part.layer, kind_name(*part)), []).append(part)
        return list(groups.values())

    def pixels(self, kind: ItemKind) -> Pixels | None:
        """Return a small copy of the kind's sprite, or None if it has none that loads."""
        if kind.region not in self._pixels:
            bitmap = self.files.sprite(kind.region) if self.files else None
            self._pixels[kind.region] = thumbnail(bitmap) if bitmap else None
        return self._pixels[kind.region]

    def look(self, kind: ItemKind) -> Look:
        """Return what the kind's sprite shows. With no sprite to go by, it is a block."""
        if kind.region not in self._looks:
            self._looks[kind.region] = "block" if (pixels := self.pixels(kind)) is None else look_of(pixels)
        return self._looks[kind.region]

    def samples(self, parts: Iterable[Part], *, drawn: bool = False) -> IntArray:
        """Return the samples in the parts' collision shapes, or with `drawn` those that their sprites cover."""
        found = [_NO_SAMPLES]
        for part in parts:
            if (part, drawn) not in self._samples:
                self._samples[part, drawn] = self._sample_items(self.items[part], drawn=drawn)
            found.append(self._samples[part, drawn])
        return np.concatenate(found)

    def mask(self, parts: Iterable[Part], *, drawn: bool = False) -> Mask:
        mask = np.zeros(len(self.inside), bool)
        mask[self.samples(parts, drawn=drawn)] = True
        return mask

    def ground(self) -> Mask:
        """Return the samples of everything that can be stood on, so far."""
        return self.mask(self.parts(*STANDABLE_ROLES, "moving"))

    def at(self, mask: Mask, samples: IntArray, down: int = 0) -> Mask:
        """Return the mask's value at each sample, or `down` rows below it."""
        return mask.take(samples + down * self.row, mode="clip")

    def tops(self, mask: Mask, min_tiles: int = 0) -> IntArray:
        """Return the samples of a mask that have open air above them, in level runs of at least `min_tiles`."""
        tops = np.flatnonzero(mask[self.row :] & ~mask[: -self.row] & self.inside[: -self.row]) + self.row
        runs = np.cumsum(np.diff(tops, prepend=-2) != 1)
        return np.asarray(tops[np.bincount(runs)[runs] >= min_tiles * self.per_tile])

    def near(self, mask: Mask, samples: IntArray, first: int, last: int) -> Mask:
        """Return, for each sample, whether the mask is set anywhere from `first` to `last` rows below it."""
        return np.asarray(np.any([self.at(mask, samples, down) for down in range(first, last + 1)], axis=0))

    def positions(self, samples: IntArray) -> FloatArray:
        """Return the samples' positions in the map, in pixels."""
        return np.asarray((np.stack(np.divmod(samples, self.row)[::-1], axis=1) + 0.5) * self.step + self._origin)

    def sample_at(self, points: FloatArray) -> IntArray:
        """Return the sample nearest to each position in the map."""
        columns, rows = np.clip((points - self._origin) // self.step, 0, (self.row - 1, self.rows - 1)).T
        return np.asarray(rows * self.row + columns, np.int64)

    def actors(self, parts: Iterable[Part] | None = None) -> Actors:
        """Return the map's actors, or these parts as if they were. Long lists are thinned, except for the starts."""
        parts = self.parts(*_STANDING_ROLES, "coin") if parts is None else parts
        found = [(self.role(part), item) for part in parts for item in self.items[part] if item.kind.geometry != "line"]
        stride = len(found) // _MAX_ACTORS + 1
        found = [(role, item) for index, (role, item) in enumerate(found) if role == "spawn" or index % stride == 0]
        x, y, height = np.reshape([(*item.centre, item.size[1]) for _, item in found], (-1, 3)).T
        return Actors(
            self.sample_at(np.stack([x, y + height / 2 - self.step / 2], axis=1)),
            self.sample_at(np.stack([x, y - self.step / 2], axis=1)),
            np.array([role == "spawn" for role, _ in found], bool),
            np.array([role != "coin" for role, _ in found], bool),
        )

    def standing_on(self, mask: Mask, actors: Actors) -> Mask:
        """Return, for each actor, whether it rests on the mask or within a tile above it."""
        is_clear = ~self.at(mask, actors.body, -1)
        return actors.stands & is_clear & self.near(mask, actors.feet, 0, self.per_tile)

    def buried_in(self, mask: Mask, actors: Actors) -> Mask:
        """Return, for each actor, whether it is deeper in the mask than careless placing explains."""
        return self.at(mask, actors.body) & self.at(mask, actors.body, -self.per_tile)

    def is_under_start(self, mask: Mask, actors: Actors) -> bool:
        """Return whether the player, falling from a start, would land on the mask."""
        starts, half = actors.body[actors.is_start][:_MAX_ACTORS].tolist(), self.per_tile // 2
        return any(mask[max(body + side, 0) :: self.row].any() for body in starts for side in (0, -half, half))

    def _choose_step(self) -> float:
        width, height = self.bounds[2] - self.bounds[0], self.bounds[3] - self.bounds[1]
        sizes = np.reshape([(*items[0].size, len(items)) for items in self.items.values()], (-1, 3))
        is_cells = np.array([part.layer.content == "cells" for part in self.items], bool)
        is_turned = np.array([bool(items[0].angle or items[0].polyline) for items in self.items.values()], bool)
        areas = np.where(is_turned, (sizes[:, :2] ** 2).sum(axis=1), sizes[:, 0] * sizes[:, 1])
        item_area = float(np.where(is_cells, areas, np.minimum(areas, width * height)) @ sizes[:, 2])
        step = self.tile / _SAMPLES_PER_TILE
        while (width / step + 2 * _MARGIN) * (height / step + 2 * _MARGIN) > _MAX_GRID_SAMPLES or (
            item_area > _MAX_ITEM_SAMPLES * step**2
        ):
            step *= 2
        return step

    def _sample_items(self, items: list[MapItem], *, drawn: bool) -> IntArray:
        if items[0].cell is None:
            cells = np.concatenate([self._cover(item, drawn=drawn) for item in items])
        else:  # every cell of a kind covers the same pattern
            shifts = np.rint((np.array([item.centre for item in items]) - items[0].centre) / self.step)
            cells = (self._cover(items[0], drawn=drawn) + shifts.astype(np.int64)[:, None]).reshape(-1, 2)
        columns, rows = cells[((cells >= 0) & (cells < (self.row, self.rows))).all(axis=1)].T
        return np.asarray(rows * self.row + columns)

    def _cover(self, item: MapItem, *, drawn: bool) -> IntArray:
        """Return the column and the row of each sample that an item covers."""
        if item.kind.geometry == "line" and len(set(item.polyline)) > 1:
            line = shapely.LineString((np.array(item.polyline) - self._origin) / self.step)
            dense = shapely.segmentize(line, max(0.7, line.length / (self.row + self.rows) / 8))
            return np.asarray(np.floor(shapely.get_coordinates(dense) + np.array([0, 0.5])), np.int64)
        size = np.maximum(item.size, self.step)  # a thin item still covers a row of samples
        centre = (np.array(item.centre) - self._origin) / self.step
        reach = (np.full(2, np.hypot(*size)) if item.angle else size) / self.step / 2
        low, high = np.ceil(centre - reach - 0.5), np.ceil(centre + reach - 0.5)
        if item.cell is None:
            low, high = np.clip((low, high), 0, (self.row, self.rows))
        cells = np.mgrid[int(low[0]) : int(high[0]), int(low[1]) : int(high[1])].reshape(2, -1).T
        local = (cells + 0.5 - centre) * self.step
        local = (rotate_points(local, -item.angle) if item.angle else local) / size
        covered = (np.abs(local) <= 0.5001).all(axis=1)
        if drawn and (pixels := self.pixels(item.kind)) is not None:
            shape = np.array(pixels.shape[1::-1])
            x, y = np.clip((local + 0.5) * shape, 0, shape - 1).astype(int).T
            covered &= pixels[y, x, 3] > 127
        elif not drawn and (outlines := [outline for outline in item.kind.shapes if len(outline) > 2]):
            covered &= np.any([shapely.intersects_xy(shapely.Polygon(each), *local.T) for each in outlines], axis=0)
        return np.asarray(cells[covered], np.int64)


def _same_effect(role: str, other: str) -> bool:
    return role == other or (role in PASSIVE_ROLES and other in PASSIVE_ROLES)


def share(flags: Mask) -> float:
    """Return the fraction of flags that are set, or 0 if there are none."""
    return float(flags.mean()) if len(flags) else 0.0
