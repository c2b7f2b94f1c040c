"""Finds what would shut the player in if it acted as its name says: frames, rooms, back walls and skies."""

from __future__ import annotations

from collections.abc import Sequence

from sandbox.level.files.errors import format_value
from sandbox.level.importing.builders.evidence.decision import Basis, Part
from sandbox.level.importing.builders.evidence.labels import STANDABLE_ROLES
from sandbox.level.importing.builders.evidence.rules.colliders import encloses_play
from sandbox.level.importing.builders.evidence.rules.tiles import FULL_SHARE, air_tiles, is_filled, split_ground
from sandbox.level.importing.builders.evidence.survey import Survey, share
from sandbox.level.importing.source_map import MapLayer

_MAX_PICKUP_SIDE = 4  # tiles; a larger shape with no sprite is an area that is named after its contents


def release_areas(survey: Survey) -> None:
    """Leave out shapes that mark an area, although they are named like ground, a hazard, a goal or a pickup."""
    actors = survey.actors()
    starts = actors.body[actors.is_start]
    for part in survey.parts(*STANDABLE_ROLES, "hazard", "goal", "coin", "crate", "spring"):
        if part.layer.content != "objects" or part.kind.geometry != "area":
            continue
        role, size = survey.role(part), survey.items[part][0].size
        if role in ("coin", "crate", "spring"):
            if not part.kind.region and min(size) > _MAX_PICKUP_SIDE * survey.tile:
                survey.decide([part], "ignore", "it is an area, too large for what it is named after")
        elif role in STANDABLE_ROLES:
            if encloses_play(survey, part, actors):
                survey.decide([part], "ignore", "it marks out an area that the player moves in")
        elif not part.kind.region and len(starts) == 1 and starts[0] in survey.samples([part]):
            survey.decide([part], "ignore", "the start is inside it")


def release_backdrops(survey: Survey) -> None:
    """Make scenery of solid tiles that the actors or the other ground are buried in."""
    for layer in survey.main_layers():
        parts = [
            part
            for part in survey.parts("solid", "platform", layer=layer)
            if survey.decisions[part].basis is not Basis.FINAL
        ]
        if layer.content != "cells" or not parts:
            continue
        if layer.parallax != (1, 1) and any(part.layer.parallax == (1, 1) for part in survey.items):
            survey.decide(parts, "scenery", "its layer scrolls at another speed than the level")
        elif reason := _backdrop_reason(survey, layer, parts):
            _release(survey, layer, parts, reason)


def _backdrop_reason(survey: Survey, layer: MapLayer, parts: Sequence[Part]) -> str | None:
    mask, actors = survey.mask(parts), survey.actors()
    buried, carried = survey.buried_in(mask, actors), survey.standing_on(mask, actors)
    if buried.sum() > carried.sum():
        # A buried start may only be misplaced, if other actors stand on the layer.
        starts = buried[actors.is_start]
        if len(starts) and starts.all() and (share(buried) >= 0.5 or not carried.any()):
            return "the start would be buried in it"
        if buried.sum() >= 3 and share(buried) >= 0.5:
            return "most of the map's objects would be buried in it"
    if carried.any():
        return None
    is_full = is_filled(survey, parts) and share(survey.ground()[survey.inside]) > FULL_SHARE
    if is_full and not (len(buried) and share(buried) < 0.5) and not layer.solid_by_default:
        return "it fills the map"
    in_front = survey.layers[survey.layers.index(layer) + 1 :]
    others = [part for other in in_front for part in survey.parts(*STANDABLE_ROLES, layer=other)]
    floors = survey.tops(survey.mask(others), min_tiles=3)
    covered = survey.at(mask, floors, -1) & survey.at(mask, floors, -2 * survey.per_tile)
    if share(covered) >= 0.6 and covered.sum() > len(survey.tops(mask)) / 2:
        return f"the floors of {format_value(others[0].layer.name)} would be buried in it"
    return None


def _release(survey: Survey, layer: MapLayer, parts: Sequence[Part], reason: str) -> None:
    """Release the whole layer if other ground can take its place, or else only its tiles that stand for air."""
    actors = survey.actors()
    other = survey.mask(part for part in survey.parts(*STANDABLE_ROLES) if part.layer is not layer)
    air = air_tiles(survey, layer, parts)
    # Opaque sky comes with opaque clouds and bushes. In any other layer, the name holds for all the other tiles.
    has_sky = air and survey.look(air[0].kind) == "block" and is_filled(survey, parts)
    kept = list(split_ground(survey, layer, parts)) if has_sky else [part for part in parts if part not in air]
    has_floor = survey.is_under_start(other, actors) if actors.is_start.any() else len(survey.tops(other)) > 0
    carries = survey.standing_on(survey.mask(kept), actors) & ~survey.standing_on(other, actors)
    if has_floor and not carries.any():
        survey.decide(parts, "scenery", reason)
    elif kept or len(survey.layers) > 1:
        survey.decide((part for part in parts if part not in kept), "scenery", reason)
