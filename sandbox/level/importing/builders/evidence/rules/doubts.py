"""Reviews the finished guesses, and records those that rest on little, so that the user is warned of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from sandbox.level.importing.builders.evidence.decision import Basis, Doubt, Part
from sandbox.level.importing.builders.evidence.labels import is_passable, role_from_labels
from sandbox.level.importing.builders.evidence.rules.objects import has_own_name, is_actor_sized
from sandbox.level.importing.builders.evidence.survey import Survey, share
from sandbox.level.importing.builders.evidence.user_roles import kind_name
from sandbox.level.importing.keywords import split_words, word_forms
from sandbox.level.importing.roles import (
    PASSIVE_ROLES,
    names_doorway,
    names_other_spawn,
    role_from_name,
    weak_role_from_name,
)
from sandbox.level.importing.source_map import MapLayer

_PRIZE_WORDS = {"chest", "treasure", "star", "key", "diamond"}  # of pickups that may end a level, as a coin never does
_MIN_SPIKES = 3  # tiles of one kind; fewer are more often signs or markers
_MAX_LESSER_SHARE = 0.25  # of a layer's solid cells; a value or a tile that has more is ground
_MAX_POOL_SHARE = 0.3  # of the map; more water than this is swum in, or is a backdrop


def doubt_weak_guesses(survey: Survey) -> None:
    for find in (
        _missing_goal,
        _unexplained_objects,
        _hazard_paths,
        _solid_objects,
        _unknown_values,
        _pools,
        _tiles_on_floors,
    ):
        survey.doubt(*find(survey))


def _object_classes(survey: Survey, *roles: str) -> list[list[Part]]:
    """Return the classes of objects that have these roles by guess, and are no larger than an enemy or a pickup."""
    parts = (
        part
        for part in survey.parts(*roles)
        if part.layer.content == "objects"
        and part.kind.geometry in ("area", "point")
        and survey.decisions[part].basis is not Basis.FINAL
    )
    return [each for each in survey.classes(parts) if is_actor_sized(survey, each)]


def _missing_goal(survey: Survey) -> Iterator[Doubt]:
    if survey.parts("goal") or survey.is_world:
        return
    doors = [
        parts
        for parts in survey.classes(survey.parts(*PASSIVE_ROLES))
        if names_doorway(kind_name(*parts[0])) or names_doorway(parts[0].layer.name)
    ]
    if len(doors) == 1 and len(doors[0]) == 1:
        yield Doubt(doors[0], "it is the only door, and the map has no goal", "goal")
        return
    prizes = [parts for parts in _object_classes(survey, "coin") if len(parts) == 1]
    if len(prizes) == 1 and word_forms(split_words(kind_name(*prizes[0][0]))) & _PRIZE_WORDS:
        yield Doubt(prizes[0], "it is the only pickup of its kind, and the map has no goal", "goal")


def _unexplained_objects(survey: Survey) -> Iterator[Doubt]:
    """An author places a class of small objects for the game's code to find. A picture with no class is decoration."""
    for parts in _object_classes(survey, *PASSIVE_ROLES):
        layer, kind = parts[0]
        is_placed_for_code = bool(kind.class_name) if kind.region else has_own_name(parts)
        is_unknown = survey.decisions[parts[0]].basis is Basis.DEFAULT and not is_passable(layer, kind)
        if is_placed_for_code and is_unknown and not _holds_text(parts[0]):
            yield Doubt(parts, "it may be meant to: its name is unknown", _likely_role(survey, parts))


def _holds_text(part: Part) -> bool:
    return any(isinstance(value, str) and " " in value for value in part.kind.labels.properties.values())


def _likely_role(survey: Survey, parts: Sequence[Part]) -> str | None:
    stands = share(survey.standing_on(survey.ground(), survey.actors(parts))) >= 0.5
    if names_other_spawn(kind_name(*parts[0])) or names_other_spawn(parts[0].layer.name):
        return "enemy"
    if len(parts) == 1 and stands and (missing := [role for role in ("spawn", "goal") if not survey.parts(role)]):
        return missing[0]
    return None if len(parts) == 1 else "enemy" if stands else "coin"


def _hazard_paths(survey: Survey) -> Iterator[Doubt]:
    shapes = (part for part in survey.parts("ignore") if part.layer.content == "objects")
    for parts in survey.classes(part for part in shapes if role_from_labels(part.kind.labels) == "hazard"):
        yield Doubt(parts, "it is the path of a hazard, and only a script can move one", None)


def _solid_objects(survey: Survey) -> Iterator[Doubt]:
    """Some engines mark every object that can be touched as colliding, and "obstacle" often means a hazard."""
    for parts in _object_classes(survey, "solid"):
        layer, kind = parts[0]
        names, basis = kind.labels.names, survey.decisions[parts[0]].basis
        if basis is Basis.MARK and names and not any(map(role_from_name, names)) and _is_among_actors(survey, layer):
            role = weak_role_from_name(names[0]) or "coin"
            yield Doubt(parts, "it is small and has a name of its own, so it may only detect touches", role)
        elif basis is Basis.LAYER and "obstacle" in word_forms(split_words(layer.name)):
            yield Doubt(parts, "small obstacles hurt in many games", "hazard")


def _is_among_actors(survey: Survey, layer: MapLayer) -> bool:
    return role_from_labels(layer.labels) is None and len(survey.parts("solid", layer=layer)) < layer.count


def _unknown_values(survey: Survey) -> Iterator[Doubt]:
    """An IntGrid value is solid by default. A rare one beside the main ground is often something else."""
    for layer in (each for each in survey.layers if each.solid_by_default):
        solids = survey.parts("solid", layer=layer)
        for part in solids:
            is_default = survey.decisions[part].basis in (Basis.DEFAULT, Basis.LAYER) and not part.kind.shapes
            if is_default and survey.count([part]) < _MAX_LESSER_SHARE * survey.count(solids):
                yield Doubt([part], "it is a rare IntGrid value, and nothing says what it is", "scenery")


def _pools(survey: Survey) -> Iterator[Doubt]:
    for parts in survey.classes(survey.parts(*PASSIVE_ROLES)):
        layer, kind = parts[0]
        is_water = "water" in word_forms(split_words(" ".join((*kind.labels.names[:1], *layer.labels.names[:1]))))
        if is_water and survey.decisions[parts[0]].basis is not Basis.FINAL and layer.parallax == (1, 1):
            water = [part for part in survey.parts(*PASSIVE_ROLES, layer=layer) if not kind.labels.names] or parts
            if len(survey.samples(water)) < _MAX_POOL_SHARE * survey.area:
                yield Doubt(water, "water kills in many games", "hazard")


def _tiles_on_floors(survey: Survey) -> Iterator[Doubt]:
    """Find the solid tiles that rest on the ground's surface tiles, as spikes and signs do and ground does not."""
    for layer in survey.main_layers():
        solids = survey.parts("solid", layer=layer)
        if layer.content != "cells" or layer.solid_by_default or not solids:
            continue
        cells = {item.cell: part for part in solids for item in survey.items[part] if item.cell}
        exposed = Counter(part for (x, y), part in cells.items() if (x, y - 1) not in cells)
        surfaces = {part for part in solids if 2 * exposed[part] > len(survey.items[part])}
        resting = Counter(
            part for (x, y), part in cells.items() if (under := cells.get((x, y + 1))) in surfaces and under != part
        )
        for parts in survey.classes(part for part in solids if _may_be_a_prop(survey, part)):
            count = survey.count(parts)
            if 0.7 * count <= sum(resting[part] for part in parts) and count < _MAX_LESSER_SHARE * len(cells):
                is_unseen = survey.pixels(parts[0].kind) is None
                role = "hazard" if is_unseen and count >= _MIN_SPIKES else "scenery"
                yield Doubt(parts, "it rests on the floor's top tiles, as spikes and decorations do", role)


def _may_be_a_prop(survey: Survey, part: Part) -> bool:
    """Return whether a solid tile has no mark of its own, and no picture that shows it to be a block."""
    if survey.decisions[part].basis in (Basis.MARK, Basis.FINAL):
        return False
    return survey.pixels(part.kind) is None or survey.look(part.kind) not in ("block", "slope", "ledge")
