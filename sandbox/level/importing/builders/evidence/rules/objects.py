"""Finds the roles of unexplained objects from their paths and their likeness to others, and doubts the rest."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sandbox.level.files.errors import format_value
from sandbox.level.importing.builders.evidence.decision import Basis, Doubt, Part
from sandbox.level.importing.builders.evidence.labels import is_passable, role_from_labels
from sandbox.level.importing.builders.evidence.rules.colliders import is_shape
from sandbox.level.importing.builders.evidence.survey import Survey, share
from sandbox.level.importing.builders.evidence.tile_art import Mask
from sandbox.level.importing.builders.evidence.user_roles import kind_name
from sandbox.level.importing.roles import (
    GROUND_ROLES,
    names_collision,
    names_other_spawn,
    type_names,
    weak_role_from_name,
)

_MAX_ACTOR_SIDE = 3  # tiles
_MIN_GUESSED = 5  # objects of one class, from which their placing alone decides their role
_MAX_COVERED_SHARE = 0.25  # of a hazard layer's tiles; if more are over ground, it is the ground that hurts
_MAX_LEDGES = 20  # of a class, that are tested
_MIN_DOUBTED = 3  # objects of one class, from which their standing on the ground is evidence
_MIN_ACTOR_SIDE = 0.2  # tiles


def find_actors(survey: Survey) -> None:
    """Make enemies and moving platforms of objects that patrol, or that are laid out just as the enemies are."""
    slivers = (part for part in survey.parts("enemy") if _is_sliver(survey, part))
    survey.decide(slivers, "ignore", "it is too thin to be an enemy, so it is where enemies turn round")
    unknown = [
        part
        for part in survey.parts("ignore", "scenery")
        if survey.decisions[part].basis is Basis.DEFAULT
        and part.layer.content == "objects"
        and part.kind.geometry in ("area", "point")
        and not is_passable(*part)
    ]
    if not unknown:
        return
    ground, enemies = survey.ground(), survey.parts("enemy")
    sheet_roles: dict[Path | None, set[str]] = {}
    for part, decision in survey.decisions.items():
        if part.kind.region and (decision.basis is not Basis.DEFAULT or part.layer.content != "objects"):
            sheet_roles.setdefault(sprite_sheet(part), set()).add(decision.role)
    for parts in survey.classes(unknown):
        is_small = is_actor_sized(survey, parts)
        if is_small and (hint := _name_hint(parts[0])):
            survey.decide(parts, hint[1], f"it is called {format_value(hint[0])}, and nothing else explains it")
        elif sheet_roles.get(sprite_sheet(parts[0])) in ({"enemy"}, {"coin"}):
            (role,) = sheet_roles[sprite_sheet(parts[0])]
            survey.decide(parts, role, f"all else from its sprite sheet has the role {role}")
        else:
            _decide_by_placing(survey, parts, ground, enemies, is_small=is_small)


def is_actor_sized(survey: Survey, parts: Sequence[Part]) -> bool:
    """Return whether a class's objects are too small to be areas. Where tiles are small, the player sets the scale."""
    max_side = _MAX_ACTOR_SIDE * min(max(survey.tile, survey.player_side), 2 * survey.tile)
    return bool(max(np.median([survey.items[part][0].size for part in parts], axis=0)) <= max_side)


def _name_hint(part: Part) -> tuple[str, str] | None:
    """Return a name of an object that hints at a role, and the role."""
    layer, kind = part
    names = type_names(kind.labels) or layer.labels.names[:1]
    return next(((name, role) for name in names if (role := weak_role_from_name(name))), None)


def _is_sliver(survey: Survey, part: Part) -> bool:
    width, height = survey.items[part][0].size
    return is_shape(part) and part.kind.geometry == "area" and width < _MIN_ACTOR_SIDE * min(survey.tile, height)


def _decide_by_placing(
    survey: Survey, parts: list[Part], ground: Mask, enemies: Sequence[Part], *, is_small: bool
) -> None:
    items = [survey.items[part][0] for part in parts]
    width, height = np.median([item.size for item in items], axis=0)
    stands = share(survey.standing_on(ground, survey.actors(parts))) >= 0.7
    if 2 * sum(bool(item.polyline) for item in items) > len(items):
        if width >= 1.9 * height > 0 and not stands:
            survey.decide(parts, "moving", "it is flat, and has a path")
        elif stands and is_small:
            survey.decide(parts, "enemy", "it stands on the ground, and has a path")
    elif 2 * sum(_is_ledge(survey, part, ground) for part in parts[:_MAX_LEDGES]) >= len(parts[:_MAX_LEDGES]):
        survey.decide(parts, "one_way", "it is flat, and is fixed to the side of the ground")
    elif is_small and not parts[0].kind.region:
        if stands:
            _decide_standing(survey, parts, enemies)
        else:
            _decide_floating(survey, parts, ground)


def _decide_standing(survey: Survey, parts: list[Part], enemies: Sequence[Part]) -> None:
    evidence = f"{len(parts)} of them stand on the ground"
    if twin := _unnamed_twin(survey, parts, enemies):
        survey.decide(parts, "enemy", f"it is laid out just as {format_value(twin.layer.name)} is")
    elif len(parts) >= _MIN_GUESSED and has_own_name(parts) and not _line_edges(survey, parts):
        survey.decide(parts, "enemy", f"it has no picture, and {evidence}")
    elif len(parts) >= _MIN_DOUBTED:
        survey.doubt(Doubt(parts, evidence, "enemy"))


def _decide_floating(survey: Survey, parts: list[Part], ground: Mask) -> None:
    in_air = share(~survey.at(ground, survey.actors(parts).body))
    is_emitter = any(map(names_other_spawn, (*parts[0].kind.labels.names, parts[0].layer.name)))
    if len(parts) >= _MIN_GUESSED and has_own_name(parts) and in_air >= 0.9 and not is_emitter:
        survey.decide(parts, "coin", f"it has no picture, and {len(parts)} of them float in the air")


def has_own_name(parts: Sequence[Part]) -> bool:
    """Return whether a class has a name or a layer to itself, unlike shapes that were left among others."""
    layer, kind = parts[0]
    return bool(type_names(kind.labels)) or len(parts) == layer.count


def _line_edges(survey: Survey, parts: Sequence[Part]) -> bool:
    """Return whether most of the objects are at the ends of floors, where they mark an enemy's turning points."""
    ground, feet, tile = survey.ground(), survey.actors(parts).feet, survey.per_tile
    goes_on = [
        survey.near(ground, feet + side, 0, tile + 1) & ~survey.at(ground, feet + side, -1) for side in (-tile, tile)
    ]
    return share(goes_on[0] & goes_on[1]) < 0.4


def _is_ledge(survey: Survey, part: Part, ground: Mask) -> bool:
    """Return whether an object is a flat shape with open air over and under it, and ground at one end or both."""
    width, height = survey.items[part][0].size
    if not (is_shape(part) and 0 < height <= min(survey.tile, width / 2)):
        return False
    samples = survey.samples([part])
    ends = np.setdiff1d([samples - 1, samples + 1], samples)
    is_open = not survey.near(ground, samples, -survey.per_tile, survey.per_tile).any()
    return is_open and share(survey.at(ground, ends)) >= 0.5


def _unnamed_twin(survey: Survey, parts: Sequence[Part], enemies: Sequence[Part]) -> Part | None:
    """In a map with one layer of bare shapes for each species, return an enemy of the same size as the parts."""
    size = survey.items[parts[0]][0].size
    if parts[0].kind.labels.names or parts[0].kind.geometry != "area" or len(parts) < len(parts[0].layer.items):
        return None
    bare = (part for part in enemies if not (part.kind.labels.names or part.kind.region))
    return next((part for part in bare if np.allclose(survey.items[part][0].size, size, rtol=0.35)), None)


def release_covered_hazards(survey: Survey) -> None:
    """In a layer named as a hazard, make scenery of tiles that are only ever drawn over another layer's ground."""
    solid = survey.mask(survey.parts("solid"))
    for layer in survey.layers:
        parts = [part for part in survey.parts("hazard", layer=layer) if survey.decisions[part].basis is Basis.LAYER]
        blocks = (part for part in parts if layer.content == "cells" and survey.look(part.kind) == "block")
        covered = [part for part in blocks if solid[survey.samples([part])].all()]
        if 0 < survey.count(covered) < _MAX_COVERED_SHARE * survey.count(parts):
            survey.decide(covered, "scenery", "it is only ever drawn over ground, unlike the rest of its layer")


def read_marks_in_scenery(survey: Survey) -> None:
    """Heed an item's mark in a layer of scenery, if its tile is used nowhere else: it was placed for its mark."""
    acting = {part.kind.region for part in survey.parts("ladder", "hazard")}
    marks = {
        part: role_from_labels(part.kind.labels)
        for part in survey.parts("scenery")
        if survey.decisions[part].basis is Basis.LAYER
        and part.layer.parallax == (1, 1)
        and part.kind.region not in acting
    }
    ladders = [part for part, role in marks.items() if role == "ladder" and part.layer.content == "cells"]
    survey.decide(ladders, "ladder", "it is marked as a ladder, and is in no other layer")
    harmful = [part for part, role in marks.items() if role == "hazard"]
    spikes = {part for part in harmful if survey.look(part.kind) == "spikes"}
    survey.decide(spikes, "hazard", "it is marked as harmful, and has the outline of spikes")
    for parts in survey.classes(part for part in harmful if part not in spikes and part.layer.content == "cells"):
        survey.doubt(Doubt(parts, "its tiles are marked as harmful", "hazard"))
    # A decoration layer often borrows the ground's tiles, but these it does not.
    used = {part.kind.region for part in survey.parts(*GROUND_ROLES)}
    used |= {decal.kind.region for layer in survey.layers if layer.solid_by_default for decal in layer.decals}
    unused = (part for part, role in marks.items() if role == "solid" and part.kind.region not in used)
    for parts in survey.classes(part for part in unused if names_collision(kind_name(*part))):
        survey.doubt(Doubt(parts, "its tiles are marked as colliding, and are not used as ground", "solid"))


def sprite_sheet(part: Part) -> Path | None:
    return part.kind.region.path if part.kind.region else None
