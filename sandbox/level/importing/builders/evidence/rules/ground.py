"""Finds the layers of tiles that are ground although nothing says so, and which platforms are one-way."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sandbox.level.files.errors import format_value
from sandbox.level.importing.builders.evidence.decision import Basis, Doubt, Part
from sandbox.level.importing.builders.evidence.labels import STANDABLE_ROLES, LayerLabels, is_passable
from sandbox.level.importing.builders.evidence.rules.colliders import ArtComparer, is_shape
from sandbox.level.importing.builders.evidence.rules.tiles import split_ground
from sandbox.level.importing.builders.evidence.survey import Survey, share
from sandbox.level.importing.builders.evidence.tile_art import Mask
from sandbox.level.importing.roles import names_collision
from sandbox.level.importing.source_map import MapLayer
from sandbox.util.types import IntArray

_MIN_TERRAIN_TILES = 12


class Candidate(NamedTuple):
    """A layer that has no effect so far, as it would be if it were ground."""

    layer: MapLayer
    parts: list[Part]
    roles: dict[Part, str]  # of those that would be ground
    mask: Mask
    tops: IntArray  # its level surfaces
    is_named: bool  # its name or its tiles' marks say that it is not ground
    solidity: float  # the share of its tiles that look like ground; of a layer that includes its sky, 1


def discount_layer_names(survey: Survey) -> None:
    """Disregard the name of a tile layer that is a mass of blocks, if it is that of pickups, enemies or the like.

    "Items", "Start area" or "Fire cave" may be a level's terrain, whose tiles would otherwise all become objects.
    """
    for layer in survey.layers:
        roles = ("coin", "enemy", "crate", "moving", "goal", "checkpoint", "spring", "hazard")
        parts = [part for part in survey.parts(*roles, layer=layer) if survey.decisions[part].basis is Basis.LAYER]
        if layer.content != "cells" or survey.count(parts) < _MIN_TERRAIN_TILES:
            continue
        mask = survey.mask(part for part in parts if survey.look(part.kind) == "block")
        if survey.role(parts[0]) == "hazard":  # lava is a mass of blocks too, but nobody starts on it or in it
            starts = survey.actors(survey.parts("spawn"))
            on_it = survey.standing_on(mask, starts) & ~survey.standing_on(survey.ground(), starts)
            is_terrain = bool((on_it | survey.buried_in(mask, starts)).any())
        else:
            has_art = all(survey.pixels(part.kind) is not None for part in parts)
            is_terrain = has_art and len(survey.tops(mask, min_tiles=6)) >= _MIN_TERRAIN_TILES * survey.per_tile
        if is_terrain:
            unnamed = LayerLabels(layer, use_name=False).decisions()
            survey.decisions.update({part: unnamed[part.kind] for part in parts})


def find_ground(survey: Survey) -> list[Candidate]:
    """Make ground of each layer that the map cannot do without. Return those that may also be ground."""
    candidates = [each for layer in survey.main_layers() if (each := _candidate(survey, layer))]
    if candidates and not survey.parts(*STANDABLE_ROLES):
        scores = _scores(survey, candidates)
        best = candidates.pop(int(np.argmax(scores)))
        accept(survey, best, "nothing is marked as solid, and this layer is the most like ground")
        survey.notes.append(
            f"Nothing is marked as solid, so the layer {format_value(best.layer.name)} is taken for the ground."
        )
    undecided = []
    for candidate in sorted(candidates, key=lambda each: (each.is_named, -len(each.tops))):
        if _completes_layer(survey, candidate):
            accept(survey, candidate, "it is opaque, and other tiles in its layer are ground")
        elif not _may_be_ground(survey, candidate):
            continue
        elif reason := _ground_reason(survey, candidate):
            accept(survey, candidate, reason)
        elif _shows_ground(survey, candidate) and _is_floating(survey, candidate):
            survey.decide(candidate.roles, "platform", "its tiles form level ledges in open air")
        else:
            undecided.append(candidate)
    return undecided


def accept(survey: Survey, candidate: Candidate, reason: str) -> None:
    """Make a candidate ground. Its tiles' own marks count from now on, whatever the layer is called."""
    marks = LayerLabels(candidate.layer, use_name=False).decisions() if candidate.is_named else {}
    decided = (Basis.MARK, Basis.LAYER)  # by its own marks, or by its lack of the marks that the others have
    marked = {part: marks[part.kind] for part in candidate.parts if marks and marks[part.kind].basis in decided}
    for part in candidate.parts:
        if part in candidate.roles:
            survey.decide([part], candidate.roles[part], reason)
        else:
            survey.decide([part], "scenery", "it is sky or decoration, in a layer of ground")
    survey.decisions.update(marked)


def _candidate(survey: Survey, layer: MapLayer) -> Candidate | None:
    parts = [
        part
        for part in survey.parts("scenery", "ignore", layer=layer)
        if survey.decisions[part].basis in (Basis.DEFAULT, Basis.LAYER)
        and (layer.content == "cells" or (layer.content == "objects" and part.kind.region))
    ]
    if not parts:
        return None
    roles = split_ground(survey, layer, parts) if layer.visible else dict.fromkeys(parts, "solid")
    rest = [part for part in parts if part not in roles]
    has_sky = any(survey.look(part.kind) == "block" for part in rest)
    solidity = float(bool(roles)) if has_sky else survey.count(roles) / survey.count(parts)
    if solidity < 0.4 and layer.content == "cells":  # if this is ground, it is drawn in outline, and all of it is
        roles = dict.fromkeys(parts, "solid")
    mask = survey.mask(roles)
    is_named = all(survey.decisions[part].basis is Basis.LAYER or is_passable(*part) for part in parts)
    return Candidate(layer, parts, roles, mask, survey.tops(mask, min_tiles=2), is_named, solidity) if roles else None


def _scores(survey: Survey, candidates: Sequence[Candidate]) -> list[float]:
    """Return how much each candidate is like the only ground of a map."""
    actors, scores = survey.actors(), []
    for index, each in enumerate(candidates):
        score = (len(each.tops) / survey.per_tile + 0.1) ** 0.7 * (0.1 + each.solidity)
        score *= 1 + 4 * share(survey.standing_on(each.mask, actors)[actors.stands])
        score *= 1 + survey.is_under_start(each.mask, actors)
        score *= 1.02 - share(survey.buried_in(each.mask, actors))
        # A backdrop is drawn behind the floors of the real ground.
        in_front = [other.tops for other in candidates[index + 1 :] if other.solidity >= 0.5 and other.layer.visible]
        covered = max((int(survey.at(each.mask, tops, -2).sum()) for tops in in_front), default=0)
        score *= 1 - 0.8 * covered / (covered + len(each.tops) / 2 + 1)
        score *= (0.25 if each.is_named else 1) * (1 if each.layer.parallax == (1, 1) else 0.02)
        score *= 1 if each.layer.content == "cells" else 0.4
        if not each.layer.visible or each.layer.opacity < 1:  # a collision layer, if it traces the art
            score *= 4 if ArtComparer(survey, each.mask).match(list(each.roles)).score >= 0.7 else 0.4
        scores.append(score)
    return scores


def _completes_layer(survey: Survey, candidate: Candidate) -> bool:
    """Return whether it is the unmarked blocks of a layer whose slopes or materials are marked."""
    return bool(
        not candidate.is_named
        and candidate.layer.content == "cells"
        and candidate.solidity >= 0.4
        and survey.parts("solid", layer=candidate.layer)
        and not survey.buried_in(candidate.mask, survey.actors()).any()
    )


def _shows_ground(survey: Survey, candidate: Candidate) -> bool:
    """Return whether its looks count: it has images, and the map is not one whose colliders are separate shapes."""
    ground = survey.parts(*STANDABLE_ROLES)
    traced = [part for part in ground if is_shape(part) or not part.layer.visible]
    return (
        candidate.layer.content == "cells"
        and candidate.layer.visible
        and not candidate.is_named
        and survey.pixels(candidate.parts[0].kind) is not None
        and 2 * len(survey.samples(traced)) <= len(survey.samples(ground))
    )


def _may_be_ground(survey: Survey, candidate: Candidate) -> bool:
    """Return whether it adds surfaces to the ground that is known, and buries neither that nor the actors."""
    ground, actors = survey.ground(), survey.actors()
    buried = survey.buried_in(candidate.mask & ~ground, actors)
    floors = survey.tops(ground)
    return bool(
        candidate.layer.parallax == (1, 1)
        and len(candidate.tops)
        and share(survey.near(ground, candidate.tops, -1, survey.per_tile)) < 0.6
        and not buried[actors.is_start].any()
        and share(buried) <= 0.2
        and share(survey.at(candidate.mask, floors, -survey.per_tile - 1)) < 0.5
    )


def _ground_reason(survey: Survey, candidate: Candidate) -> str | None:
    """Return the evidence that a candidate is more ground, if there is enough."""
    ground, actors = survey.ground(), survey.actors()
    supported = survey.standing_on(ground, actors)
    carried = survey.standing_on(candidate.mask, actors) & ~supported
    is_solid = candidate.solidity >= 0.5
    start_falls = actors.is_start.any() and not survey.is_under_start(ground, actors)
    if start_falls and (is_solid or not candidate.is_named) and survey.is_under_start(candidate.mask, actors):
        return "nothing else is under the start"
    if is_solid and carried.sum() >= 2 and (not candidate.is_named or carried.sum() > supported.sum()):
        return "objects stand on it, and on nothing else"
    if candidate.is_named or not is_solid or not candidate.layer.visible or candidate.layer.content != "cells":
        return None
    if carried[actors.is_start].any():
        return "the start stands on it"
    if len(candidate.tops) > 1.5 * len(survey.tops(ground)) and not supported.any():
        return "it has far more level surface than what is marked as ground"
    bottom = np.flatnonzero(survey.inside & ~np.roll(survey.inside, -survey.row))
    if (
        not supported.any()
        and share(candidate.mask[bottom]) >= 0.4
        and share(survey.near(ground, bottom, -8, 0)) < 0.1
        and not _has_collision_layer(survey)
    ):
        return "it is the only floor along the bottom of the map"
    return _shared_tiles_reason(survey, candidate)


def _has_collision_layer(survey: Survey) -> bool:
    """Return whether a layer's name says that it collides, which implies that the others do not."""
    return any(names_collision(part.layer.name) for part in survey.parts("solid"))


def _shared_tiles_reason(survey: Survey, candidate: Candidate) -> str | None:
    if candidate.layer.opacity == 1 and candidate.layer.tint == "#ffffff":
        solid = {part.kind.region: part.layer for part in survey.parts("solid")}
        shared = [part for part in candidate.roles if part.kind.region and part.kind.region in solid]
        if survey.count(shared) >= 0.8 * survey.count(candidate.roles):
            return f"the same tiles are ground in {format_value(solid[shared[0].kind.region].name)}"
    return None


def _is_floating(survey: Survey, candidate: Candidate) -> bool:
    """Return whether a layer is made of ledges: level runs, a tile thick, with air under them."""
    if candidate.solidity < 0.8:
        return False
    is_level = len(candidate.tops) >= 0.7 * len(survey.tops(candidate.mask))
    under = survey.at(candidate.mask | survey.ground() | ~survey.inside, candidate.tops, survey.per_tile)
    return is_level and share(under) < 0.25


def doubt_candidates(survey: Survey, candidates: Sequence[Candidate]) -> None:
    """Record a doubt about each layer that was left as scenery, although it is much like ground."""
    ground, actors = survey.ground(), survey.actors()
    for each in candidates:
        carried = survey.standing_on(each.mask, actors) & ~survey.standing_on(ground, actors)
        if each.solidity < 0.5 or not each.layer.visible:
            continue
        if carried[actors.is_start].any() or carried.sum() >= 2:
            survey.doubt(Doubt(each.parts, "the start or other objects stand on it", "solid"))
        elif _shows_ground(survey, each) and 2 * len(each.tops) > len(survey.tops(ground)):
            survey.doubt(Doubt(each.parts, "it is opaque and has level surfaces, as ground does", "solid"))


def resolve_platforms(survey: Survey) -> None:
    """Tell which "platforms" move, and which are one-way: those that are thin, or hold objects."""
    shapes = (part for part in survey.parts("platform") if part.kind.geometry == "area")
    survey.decide([part for part in shapes if survey.items[part][0].polyline], "moving", "it is a platform with a path")
    solid_area, actors = len(survey.samples(survey.parts("solid"))), survey.actors()
    platform_area = len(survey.samples(survey.parts("platform")))
    for layer in survey.layers:
        if not (parts := survey.parts("platform", layer=layer)):
            continue
        mask = survey.mask(parts)
        is_thick = share(survey.at(mask, survey.samples(parts), -survey.per_tile - 1)) > 0.4
        is_one_way = (solid_area > platform_area and not is_thick) or survey.buried_in(mask, actors).sum() >= 2
        role, why = ("one_way", "a ledge") if is_one_way else ("solid", "thick" if is_thick else "the main ground")
        for part in parts:
            decision = survey.decisions[part]
            survey.decisions[part] = decision._replace(role=role, reason=f"{decision.reason}, and it is {why}")
