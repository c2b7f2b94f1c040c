"""Finds unmarked lava and water among a map's tiles, by their colour, their surface and the pits that they lie in."""

from __future__ import annotations

import colorsys
from collections.abc import Sequence

import numpy as np

from sandbox.level.importing.builders.evidence.decision import Basis, Part
from sandbox.level.importing.builders.evidence.labels import STANDABLE_ROLES, role_from_labels
from sandbox.level.importing.builders.evidence.survey import Survey, share
from sandbox.level.importing.builders.evidence.tile_art import Mask, Pixels
from sandbox.level.importing.source_map import MapLayer

_LIQUID_ROLES = {"lava": "hazard", "water": "scenery"}
_MIN_CONTAINED = 0.9  # the share of a liquid's sides and underside that ground must hold
_MAX_AREA_RATIO = 2.0  # of a liquid to the ground; a larger one is a sky or a back wall


def find_liquids(survey: Survey) -> None:
    """Make a hazard of lava, and let the player into water, unless the tiles have marks of their own."""
    for layer in survey.main_layers():
        if layer.content != "cells" or not layer.visible or layer.solid_by_default or layer.parallax != (1, 1):
            continue
        for liquid, parts in _tiles_by_liquid(survey, layer).items():
            if any(survey.role(part) != _LIQUID_ROLES[liquid] for part in parts) and _is_pool(survey, parts):
                survey.decide(parts, _LIQUID_ROLES[liquid], f"it looks like {liquid}, and fills pits in the ground")


def _tiles_by_liquid(survey: Survey, layer: MapLayer) -> dict[str, list[Part]]:
    found: dict[str, list[Part]] = {}
    for part in survey.layer_parts[layer]:
        is_open = survey.role(part) in STANDABLE_ROLES or survey.decisions[part].basis is Basis.DEFAULT
        if is_open and not role_from_labels(part.kind.labels):
            pixels = survey.pixels(part.kind)
            liquid = None if pixels is None else _liquid_by_color(pixels)
            # A game that collides with a whole layer by its name lets the player walk on the water in it.
            if liquid and not (liquid == "water" and survey.decisions[part].basis is Basis.LAYER):
                found.setdefault(liquid, []).append(part)
    return found


def _liquid_by_color(pixels: Pixels) -> str | None:
    """Return the liquid that has the tile's mean colour, if the tile is filled from its bottom edge up."""
    drawn = pixels[..., 3] > 20
    if not drawn[-1].all() or drawn.mean() < 0.3:
        return None
    hue, saturation, value = colorsys.rgb_to_hsv(*pixels[drawn][:, :3].mean(axis=0) / 255)
    if (hue < 35 / 360 or hue > 350 / 360) and saturation > 0.7 and value > 0.7:
        return "lava"
    return "water" if 175 / 360 < hue < 235 / 360 and saturation > 0.25 and value > 0.5 else None


def _is_pool(survey: Survey, parts: Sequence[Part]) -> bool:
    """Return whether ground holds the tiles in, nothing stands on them, and their top tiles show a liquid's surface."""
    cells, liquid = survey.mask(parts), set(parts)
    ground = survey.mask(part for part in survey.parts(*STANDABLE_ROLES) if part not in liquid)
    pool = cells & ~ground
    samples, tops = np.flatnonzero(pool), survey.tops(pool)
    tops = tops[~survey.at(ground, tops, -1)]
    if not len(tops) or len(samples) > _MAX_AREA_RATIO * ground.sum():
        return False
    held = ground | ~survey.inside
    sides = np.concatenate([(samples + step)[~survey.at(pool, samples + step)] for step in (-1, 1)])
    underside = (samples + survey.row)[~survey.at(pool, samples, 1)]
    if min(share(survey.at(held, edge)) for edge in (sides, underside)) < _MIN_CONTAINED:
        return False
    actors = survey.actors()
    if (survey.standing_on(pool, actors) & ~survey.standing_on(ground, actors)).any():
        return False
    surface: Mask = survey.mask(part for part in parts if _shows_surface(survey, part))
    return share(surface[tops]) >= 0.8


def _shows_surface(survey: Survey, part: Part) -> bool:
    """Return whether a tile is animated, or can be seen through at its top, unlike ice or red brick set in a floor."""
    pixels = survey.pixels(part.kind)
    return bool(part.kind.frames) or (pixels is not None and share(pixels[0, :, 3] < 250) >= 0.4)
