"""Finds the shapes that are a map's colliders, whatever they are called, by comparing them with its art."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandbox.level.files.errors import format_value
from sandbox.level.importing.builders.evidence.decision import Basis, Doubt, Part, has_picture
from sandbox.level.importing.builders.evidence.labels import STANDABLE_ROLES, is_passable
from sandbox.level.importing.builders.evidence.rules.tiles import LOOK_NAMES, LOOK_ROLES
from sandbox.level.importing.builders.evidence.survey import Actors, Survey, share
from sandbox.level.importing.builders.evidence.tile_art import Look, Mask
from sandbox.level.importing.source_map import MapLayer
from sandbox.util.types import IntArray

_SURE, _POSSIBLE = 0.7, 0.4  # shares of a class's outline that follow the art
_MIN_CONTRAST = 24  # of 255, in a colour channel, across the edge of something drawn in an image
_MAX_CLASSES, _MAX_ART_LAYERS = 200, 24  # compared with each other


class Match(NamedTuple):
    """How well some shapes follow one layer's art."""

    score: float  # from 0 to 1
    layer: MapLayer | None = None
    look: Look = "block"  # of the tiles under them


class ArtComparer:
    """Measures whether shapes lie exactly over what a map's layers draw."""

    def __init__(self, survey: Survey, colliders: Mask) -> None:
        """`colliders` is everything that may be one. A tile that is drawn almost only there is a picture of them."""
        self._survey = survey
        layers = [layer for layer in survey.layers if layer.visible and layer.parallax == (1, 1)]
        self._images = [layer for layer in layers if layer.content == "image" and layer.items][-_MAX_ART_LAYERS:]
        self._tiles: dict[MapLayer, tuple[list[Part], NDArray[np.int32], Mask]] = {}
        for layer in [layer for layer in layers if layer.content != "image"]:
            parts = [part for part in survey.layer_parts[layer] if has_picture(*part)]
            if parts and len(self._tiles) < _MAX_ART_LAYERS:
                owner, is_specific = np.full(len(colliders), -1, np.int32), np.zeros(len(parts) + 1, bool)
                for index, part in enumerate(parts):
                    owner[samples := survey.samples([part], drawn=True)] = index
                    is_specific[index] = share(colliders[samples]) >= 0.6
                self._tiles[layer] = parts, owner, is_specific

    def match(self, parts: Sequence[Part]) -> Match:
        """Return the best match of the parts with any other layer."""
        survey, samples = self._survey, self._survey.samples(parts)
        tops = samples[~survey.at(survey.mask(parts), samples, -1)]
        matches = [self._match_tiles(layer, samples, tops) for layer in self._tiles if layer is not parts[0].layer]
        matches += [Match(self._match_image(layer, tops), layer) for layer in self._images]
        return max(matches, key=lambda match: match.score, default=Match(0))

    def _match_tiles(self, layer: MapLayer, samples: IntArray, tops: IntArray) -> Match:
        parts, owner, is_specific = self._tiles[layer]
        row = self._survey.row
        if not len(drawn := owner[samples][owner[samples] >= 0]):
            return Match(0)
        looks: Counter[Look] = Counter()
        for index, count in zip(*np.unique(drawn, return_counts=True), strict=True):
            looks[self._survey.look(parts[index].kind)] += int(count)
        look = looks.most_common(1)[0][0]
        if look in LOOK_ROLES:  # these are see-through, so only their extent can agree
            return Match(share(is_specific[drawn]) * min(4 * len(drawn) / len(samples), 1), layer, look)
        inner = np.maximum(owner[tops], owner.take(tops + row, mode="clip"))
        is_edge = (inner >= 0) & ((owner.take(tops - 2 * row, mode="clip") < 0) | is_specific[inner])
        is_drawn = (owner[samples] >= 0) | (owner.take(samples + row, mode="clip") >= 0)
        return Match(min(share(is_edge), share(is_drawn)), layer, look)

    def _match_image(self, layer: MapLayer, tops: IntArray) -> float:
        """Return the share of the top edges across which the image changes more than it does in the air above."""
        survey, image = self._survey, layer.items[0]
        if not (bitmap := survey.files.sprite(image.kind.region) if survey.files else None) or not all(image.size):
            return 0
        shape, colours = np.array(bitmap.pixels.shape[1::-1]), []
        for down in (1, 0, -2, -5):
            fractions = (survey.positions(tops + down * survey.row) - image.centre) / image.size + 0.5
            x, y = np.clip(np.where(layer.repeats, fractions % 1, fractions) * shape, 0, shape - 1).astype(int).T
            pixels = bitmap.pixels[y, x].astype(int)
            colours.append(pixels * (pixels[:, 3:] > 0))
        deep, inner, outer, air = colours
        across = np.maximum(np.abs(deep - outer), np.abs(inner - outer)).max(axis=1)
        return share((across >= _MIN_CONTRAST) & (across > 1.5 * np.abs(outer - air).max(axis=1)))


def find_colliders(survey: Survey) -> None:
    """Give a role to each class of unexplained shapes that follows the art, or that the actors stand on."""
    shapes = [
        part
        for part in survey.parts("ignore")
        if survey.decisions[part].basis is Basis.DEFAULT and is_shape(part) and not is_passable(*part)
    ]
    actors = survey.actors()
    areas = {part for part in shapes if encloses_play(survey, part, actors)}
    survey.decide(areas, "ignore", "it marks out an area that the player moves in")
    classes = sorted(survey.classes(part for part in shapes if part not in areas), key=len, reverse=True)
    coins = [part for part in survey.parts("coin") if is_shape(part) and survey.decisions[part].basis is Basis.LAYER]
    if not classes and not coins:
        return
    ground = survey.ground()
    comparer = ArtComparer(survey, ground | survey.mask([*coins, *(part for parts in classes for part in parts)]))
    for parts in classes[:_MAX_CLASSES]:
        _decide_shapes(survey, parts, comparer.match(parts), ground, actors)
    for parts in survey.classes(coins)[:_MAX_CLASSES]:
        _decide_item_blocks(survey, parts, comparer.match(parts))


def is_shape(part: Part) -> bool:
    return part.layer.content == "objects" and not part.kind.region and part.kind.geometry in ("area", "line")


def encloses_play(survey: Survey, part: Part, actors: Actors) -> bool:
    """Return whether a shape is a frame, a room or a camera's limits: it is large, and the actors are inside it."""
    if part.kind.geometry != "area" or min(survey.items[part][0].size) < 3 * survey.tile:
        return False
    is_vast = len(samples := survey.samples([part])) > 0.8 * survey.area
    if not is_vast and not np.isin(actors.body, samples).any():
        return False
    mask = survey.mask([part])
    within = survey.buried_in(mask, actors)
    has_actors = within[actors.is_start].any() or (within.sum() >= 3 and share(within) >= 0.3)
    return bool(has_actors or (is_vast and share(mask[survey.inside]) > 0.8)) and bool(
        survey.standing_on(mask, actors).sum() < 2
    )


def _decide_shapes(survey: Survey, parts: list[Part], match: Match, ground: Mask, actors: Actors) -> None:
    if share(survey.near(ground, survey.samples(parts), 0, 1)) > 0.9:
        survey.decide(parts, "ignore", "it lies within ground that is there already")
        return
    mask, art = survey.mask(parts), format_value(match.layer.name if match.layer else "")
    carried = survey.standing_on(mask, actors) & ~survey.standing_on(ground, actors)
    is_floor = carried[actors.is_start].any() or carried.sum() >= 2
    # A collider needs no data, whereas a door or a sign over its picture has a name or properties, and is one of few.
    is_bare = not any(part.kind.labels.names or part.kind.labels.properties for part in parts)
    has_text = any(isinstance(value, str) and value for part in parts for value in part.kind.labels.properties.values())
    is_wide = len(survey.tops(mask)) >= 4 * survey.per_tile
    if match.score >= _SURE and match.look in LOOK_ROLES:
        survey.decide(parts, LOOK_ROLES[match.look], f"it lies over tiles of {art} that show {LOOK_NAMES[match.look]}")
    elif match.score >= _SURE and (is_floor or (is_bare and match.look != "sparse") or (is_wide and not has_text)):
        drawn = "what is drawn in" if match.layer and match.layer.content == "image" else "the tiles of"
        survey.decide(parts, _ground_role(survey, parts), f"its shapes lie exactly over {drawn} {art}")
    elif is_floor and not survey.buried_in(mask, actors).any():
        survey.decide(parts, _ground_role(survey, parts), "the start or other objects stand on it, and on nothing else")
    elif match.score >= _POSSIBLE and is_wide and not has_text:
        survey.doubt(Doubt(parts, f"its shapes lie partly over the art of {art}", "solid"))


def _ground_role(survey: Survey, parts: Sequence[Part]) -> str:
    """Return "platform" for thin, level shapes, which may be one-way, or else "solid"."""
    sizes = [survey.items[part][0].size for part in parts]
    return "platform" if all(height <= 0.6 * survey.tile < width for width, height in sizes) else "solid"


def _decide_item_blocks(survey: Survey, parts: list[Part], match: Match) -> None:
    """Make "coins" solid if they are blocks that give one when hit: square tiles, set in rows of solid ones."""
    if match.score >= _SURE and match.look == "block" and match.layer and match.layer.content == "cells":
        solid, samples = survey.mask(survey.parts("solid")), survey.samples(parts)
        if share(survey.at(solid, samples + survey.per_tile) | survey.at(solid, samples - survey.per_tile)) >= 0.25:
            survey.decide(parts, "solid", f"it lies over blocks of {format_value(match.layer.name)}, in rows of ground")


def defer_to_colliders(survey: Survey) -> None:
    """Where shapes trace a tile layer, let them be the ground: they know its slopes, ledges and decorations."""
    shapes = [part for part in survey.parts(*STANDABLE_ROLES) if is_shape(part) or not part.layer.visible]
    if not shapes:
        return
    traced, solid = survey.mask(shapes), survey.mask(part for part in shapes if survey.role(part) == "solid")
    name = format_value(Counter(part.layer.name for part in shapes).most_common(1)[0][0])
    for layer in survey.layers:
        named = [part for part in survey.parts("solid", layer=layer) if survey.decisions[part].basis is Basis.LAYER]
        if layer.content != "cells" or not layer.visible or layer.solid_by_default or not named:
            continue
        if share(survey.near(traced, survey.tops(survey.mask(named)), -1, survey.per_tile - 1)) >= 0.85:
            loose = [part for part in named if share(solid[survey.samples([part])]) < 0.9]
            survey.decide(loose, "scenery", f"{name} traces this layer, and is the ground instead")
