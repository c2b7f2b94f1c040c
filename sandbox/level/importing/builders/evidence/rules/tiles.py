"""Tells the tiles of one layer apart: ground from sky and decoration, and spikes, ladders and coins from both."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from sandbox.level.importing.builders.evidence.decision import Basis, Part
from sandbox.level.importing.builders.evidence.labels import STANDABLE_ROLES, role_from_labels
from sandbox.level.importing.builders.evidence.survey import Survey, share
from sandbox.level.importing.builders.evidence.tile_art import Look, Mask, is_plain, look_of
from sandbox.level.importing.source_map import ItemKind, MapLayer
from sandbox.util.types import Cell, IntArray

_FILLED_SHARE = 0.85  # a layer that covers more of the map than this includes its sky or back wall, unless it is a cave
FULL_SHARE = 0.98  # and one that covers more than this has no room for a cave
LOOK_ROLES: dict[Look, str] = {"spikes": "hazard", "ladder": "ladder", "coin": "coin"}
LOOK_NAMES: dict[Look, str] = {"spikes": "spikes", "ladder": "a ladder", "coin": "a coin"}

_MIN_COINS = 3


def read_tile_art(survey: Survey) -> None:
    """Find spikes, ladders and coins among tiles that have no mark of their own, by their outlines and placing."""
    for layer in survey.layers:
        if layer.content == "image" or layer.solid_by_default or not layer.visible or layer.parallax != (1, 1):
            continue
        unmarked = [
            part
            for part in survey.layer_parts[layer]
            if part.kind.region
            and survey.look(part.kind) in LOOK_ROLES
            and (
                survey.decisions[part].basis is Basis.DEFAULT
                or (survey.role(part) in STANDABLE_ROLES and not role_from_labels(part.kind.labels))
            )
        ]
        for look, role in LOOK_ROLES.items():
            parts = [part for part in unmarked if survey.look(part.kind) == look]
            if parts and _is_placed_as(survey, parts, look):
                survey.decide(parts, role, f"its picture has the outline of {LOOK_NAMES[look]}")


def _is_placed_as(survey: Survey, parts: Sequence[Part], look: Look) -> bool:
    if look == "coin":
        return survey.count(parts) >= _MIN_COINS
    if look == "ladder":  # in columns, unlike a fence or a grating
        mask, samples, tile = survey.mask(parts), survey.samples(parts), survey.per_tile
        stacked = survey.at(mask, samples, tile) | survey.at(mask, samples, -tile)
        return share(stacked) > 0.6 and share(survey.at(mask, samples + tile)) < 0.3
    floors = survey.tops(survey.ground())  # a fringe along most of them is dry grass or snow
    return share(survey.at(survey.mask(parts), floors, -1)) < 0.6


def read_int_grid_tiles(survey: Survey) -> None:
    """Give an IntGrid value that is solid only by default the role that the tiles drawn for it are tagged with."""
    for layer in survey.layers:
        if not (layer.solid_by_default and layer.decals):
            continue
        tiles: dict[Cell | None, list[ItemKind]] = {}
        for decal in layer.decals:
            tiles.setdefault(decal.cell, []).append(decal.kind)
        tags = {kind: role_from_labels(kind.labels) for kind in {decal.kind for decal in layer.decals}}
        for part in survey.parts("solid", layer=layer):
            drawn = [tiles[item.cell] for item in survey.items[part] if item.cell in tiles]
            if drawn and survey.decisions[part].basis in (Basis.DEFAULT, Basis.LAYER):
                _decide_by_tiles(survey, part, drawn, tags)


def _decide_by_tiles(
    survey: Survey, part: Part, drawn: list[list[ItemKind]], tags: Mapping[ItemKind, str | None]
) -> None:
    """`drawn` has the tiles in each of the value's cells, and `tags` the role that each tile is tagged with."""
    tagged = Counter(next(filter(None, (tags[kind] for kind in kinds)), None) for kinds in drawn)
    role, look = tagged.most_common(1)[0][0], Counter(survey.look(kinds[0]) for kinds in drawn).most_common(1)[0][0]
    if role and role not in ("spawn", "moving"):
        survey.decide([part], role, "the tiles drawn for it are tagged so")
    elif look in LOOK_ROLES and _is_placed_as(survey, [part], look):
        survey.decide([part], LOOK_ROLES[look], f"the tiles drawn for it have the outline of {LOOK_NAMES[look]}")
    elif not tagged["solid"] and "solid" in tags.values() and survey.decisions[part].basis is Basis.DEFAULT:
        survey.decide([part], "scenery", "other tiles in its layer are tagged solid, and its own are not")


def split_ground(survey: Survey, layer: MapLayer, parts: Sequence[Part]) -> dict[Part, str]:
    """Return the parts that would be ground if the layer were, each as "solid" or "platform"."""
    air = air_tiles(survey, layer, parts)
    backdrop = survey.pixels(air[0].kind) if air else None
    looks = {
        part: survey.look(part.kind)
        if backdrop is None or (pixels := survey.pixels(part.kind)) is None
        else look_of(pixels, backdrop)
        for part in parts
        if part not in air
    }
    has_sky = bool(air) and is_filled(survey, parts)  # then slopes are the outlines of its hills
    blocks = [part for part, look in looks.items() if look == "block" or (look == "slope" and not has_sky)]
    ledges = [part for part, look in looks.items() if look == "ledge"]
    if has_sky:
        blocks = _without_hills(survey, blocks, air)
    return dict.fromkeys(blocks, "solid") | dict.fromkeys(ledges, "platform")


def is_filled(survey: Survey, parts: Sequence[Part]) -> bool:
    return share(survey.mask(parts)[survey.inside]) > _FILLED_SHARE


def air_tiles(survey: Survey, layer: MapLayer, parts: Sequence[Part]) -> list[Part]:
    """Return the tiles that stand for open air in a layer that has no empty cells for it, the commonest first."""
    if layer.content != "cells" or not parts:
        return []
    actors, owner = survey.actors(), np.full(len(survey.inside), -1)
    for index, part in enumerate(parts):
        owner[survey.samples([part])] = index
    buried = survey.buried_in(owner >= 0, actors)
    if buried[actors.is_start].any() or (buried.sum() >= 2 and share(buried) >= 0.5):
        # A tile that other actors stand on is ground, even if a pickup is hidden in it.
        around = Counter(owner[actors.body[buried]].tolist())
        under = Counter(owner.take(actors.feet[actors.stands] + 2 * survey.row, mode="clip").tolist())
        found = [index for index, count in around.most_common() if 2 * count >= under[index]]
    elif blank := [index for index, part in enumerate(parts) if _is_blank(survey, part)]:
        found = blank
    elif is_filled(survey, survey.layer_parts[layer]):
        inside = survey.inside.reshape(-1, survey.row)
        found = _air_by_position(owner.reshape(inside.shape)[np.ix_(inside.any(1), inside.any(0))])
    else:
        return []
    return sorted((parts[index] for index in found), key=lambda part: -len(survey.items[part]))


def _is_blank(survey: Survey, part: Part) -> bool:
    return (pixels := survey.pixels(part.kind)) is not None and not pixels[..., 3].any()


def _air_by_position(owner: IntArray) -> list[int]:
    """Return the index of the sky tile, which lines the top; or in a cave, of the commonest tile away from the rim."""
    top, bottom, everywhere = (Counter(rows[rows >= 0].tolist()) for rows in (owner[0], owner[-1], owner))
    if not everywhere:
        return []
    commonest = everywhere.most_common(1)[0][0]
    if everywhere[commonest] > 0.4 * owner.size and bottom[commonest] < 0.5 * owner.shape[1]:
        return [commonest]
    if top and bottom[sky := top.most_common(1)[0][0]] < 0.5 * owner.shape[1] and everywhere[sky] > 0.15 * owner.size:
        return [sky]
    if everywhere.total() < FULL_SHARE * owner.size:
        return []  # its empty cells are the air
    inner = (index for index, _ in everywhere.most_common() if not top[index] and not bottom[index])
    return [next(inner, commonest)]


def _adjoins(survey: Survey, part: Part, ground: Mask) -> bool:
    """Return whether a tile is ever under the ground, or is often beside it."""
    samples = survey.samples([part])
    beside = survey.at(ground, samples + survey.per_tile) | survey.at(ground, samples - survey.per_tile)
    return bool(survey.at(ground, samples, -1).any() or share(beside) >= 0.4)


def _without_hills(survey: Survey, blocks: list[Part], air: Sequence[Part]) -> list[Part]:
    """Keep the blocks that have a top in open air, or hang from those that do.

    The opaque insides of hills and clouds lie only under their own see-through outlines.
    """
    reached, is_air = np.zeros(len(survey.inside), bool), survey.mask(air) | ~survey.inside
    plain = {part for part in blocks if (pixels := survey.pixels(part.kind)) is not None and is_plain(pixels)}
    seeds = [part for part in blocks if part not in plain] or blocks  # a plain tile under the sky is more sky
    found = [part for part in seeds if survey.at(is_air, survey.samples([part]), -1).any()]
    kept: set[Part] = set()
    while found:
        kept.update(found)
        reached[survey.samples(found)] = True
        found = [part for part in blocks if part not in kept and _adjoins(survey, part, reached)]
    return [part for part in blocks if part in kept] or blocks
