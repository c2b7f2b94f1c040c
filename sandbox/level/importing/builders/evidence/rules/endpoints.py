"""Finds the start and the goal among a map's markers, where the names give none or too many."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from sandbox.level.importing.builders.evidence.decision import Basis, Decision, Doubt, Part, inert_role
from sandbox.level.importing.builders.evidence.labels import is_passable
from sandbox.level.importing.builders.evidence.rules.objects import sprite_sheet
from sandbox.level.importing.builders.evidence.survey import Survey
from sandbox.level.importing.builders.evidence.user_roles import kind_name
from sandbox.level.importing.roles import names_doorway, names_other_spawn, role_from_name

# From the start, as fractions of the map's width or height.
_ENTRANCE_DISTANCE, _GOAL_DISTANCE, _FAR_END_DISTANCE = 0.08, 0.45, 0.6
_RIGHT_END_DISTANCE = 0.8  # from the left side, in a map with no start
_MAX_MARKER_ITEMS = 40  # in one goal
_MIN_SCATTERED = 3  # places
_STEM_LETTERS = 6  # names that share this many, such as "crusherX" and "crusherY", are of one kind
_MAX_MARKER_SIDE = 8  # tiles


def release_other_spawns(survey: Survey) -> None:
    """Leave unexplained the markers where something else appears, if the player has its own or they are several."""
    classes = survey.classes(part for part in survey.parts("spawn") if survey.decisions[part].basis is not Basis.FINAL)
    others = [parts for parts in classes if names_other_spawn(_spawn_name(survey, parts[0]))]
    for parts in others:
        if len(others) < len(classes) or survey.count(parts) > 1:
            reason = "something other than the player appears there"
            survey.decisions.update({part: Decision(inert_role(*part), reason, Basis.DEFAULT) for part in parts})


def _spawn_name(survey: Survey, part: Part) -> str:
    names = part.kind.labels.names if survey.decisions[part].basis is Basis.MARK else part.layer.labels.names
    return next((name for name in names if role_from_name(name) == "spawn"), "")


def release_goal_decorations(survey: Survey) -> None:
    """In a tile layer named as the goal, keep the tiles of the furthest cluster. The others are put there for show."""
    for layer in survey.layers:
        parts = [part for part in survey.parts("goal", layer=layer) if survey.decisions[part].basis is Basis.LAYER]
        if layer.content == "cells" and len(clusters := _clusters(survey, parts)) > 1:
            last = max(clusters, key=lambda cluster: _distance(survey, cluster))
            loose = [part for part in parts if not last.intersects(_outline(survey, [part]))]
            survey.decide(loose, "scenery", "it is apart from the goal at the far end, and is another tile")


def find_goal(survey: Survey) -> None:
    """In a map with no goal, make one of a lone door, checkpoint or unexplained marker far from the start."""
    if survey.parts("goal") or survey.is_world:
        return
    for parts, noun, min_distance in _goal_candidates(survey):
        clusters = _clusters(survey, parts) if survey.count(parts) <= _MAX_MARKER_ITEMS else []
        if len(clusters) == 1 and _distance(survey, clusters[0]) >= min_distance:
            survey.decide(parts, "goal", f"no goal is marked, and it is the only {noun}, far from the start")
            return


def _goal_candidates(survey: Survey) -> Iterator[tuple[list[Part], str, float]]:
    """Yield what may be the goal, the likeliest first: its parts, a noun for it, and its least distance."""
    unexplained = [
        part
        for part in survey.parts("ignore", "scenery")
        if survey.decisions[part].basis in (Basis.DEFAULT, Basis.MARK) and part.kind.geometry in ("area", "point")
    ]
    starts = survey.parts("spawn")
    doors = [part for part in unexplained if names_doorway(kind_name(*part)) or names_doorway(part.layer.name)]
    if survey.count(doors) <= _MAX_MARKER_ITEMS:
        exits = [part for part in doors if _distance(survey, _outline(survey, [part])) > _ENTRANCE_DISTANCE]
        yield exits, "door", _GOAL_DISTANCE if starts else _RIGHT_END_DISTANCE
    signs = [part for part in survey.parts("scenery") if _shows_goal(part)]
    yield signs, "picture of an exit or a flag", _GOAL_DISTANCE if starts else _RIGHT_END_DISTANCE
    placed = [part for part in unexplained if part.layer.content == "objects"]
    if starts:
        yield survey.parts("checkpoint"), "checkpoint", _GOAL_DISTANCE
        sprites = [part for part in placed if part.layer is starts[0].layer and part.kind.region]
        yield [part for part in sprites if sprite_sheet(part) == sprite_sheet(starts[0])], "landmark", _GOAL_DISTANCE
    markers = [parts for parts in survey.classes(placed) if len(parts) == 1 and _is_marker(survey, parts[0])]
    stems = Counter(_stem(parts[0]) for parts in survey.classes(placed))
    markers = [parts for parts in markers if stems[_stem(parts[0])] == 1]
    last = max(markers, key=lambda parts: _distance(survey, _outline(survey, parts)), default=None)
    if last and survey.near(survey.ground(), survey.actors(last).feet, 0, 2 * survey.per_tile).any():
        yield last, "marker of its kind", _FAR_END_DISTANCE if starts else _RIGHT_END_DISTANCE


def _stem(part: Part) -> str:
    return (*part.kind.labels.names, part.layer.name)[0][:_STEM_LETTERS]


def _shows_goal(part: Part) -> bool:
    """Return whether a tile's own image is named as a goal, like "signExit". Games end there by a position in code."""
    region = part.kind.region if part.kind.has_own_image and part.layer.parallax == (1, 1) else None
    return region is not None and role_from_name(region.path.stem) == "goal"


def _is_marker(survey: Survey, part: Part) -> bool:
    """Return whether it is a small shape that has a name or a layer to itself, and is no picture or message."""
    has_text = any(isinstance(value, str) and " " in value for value in part.kind.labels.properties.values())
    return (
        survey.decisions[part].basis is Basis.DEFAULT
        and bool(part.kind.labels.names or part.layer.count == 1)
        and max(survey.items[part][0].size) <= _MAX_MARKER_SIDE * survey.tile
        and not (has_text or part.kind.region or is_passable(*part))
    )


def _outline(survey: Survey, parts: Sequence[Part]) -> shapely.Geometry:
    """Return the union of the items' boxes, grown so that those that touch are joined."""
    items = [item for part in parts for item in survey.items[part]]
    centres, sizes = (np.reshape(each, (-1, 2)) for each in ([i.centre for i in items], [i.size for i in items]))
    return shapely.union_all(shapely.box(*(centres - sizes / 2 - 0.25).T, *(centres + sizes / 2 + 0.25).T))


def _clusters(survey: Survey, parts: Sequence[Part]) -> list[shapely.Geometry]:
    return list(shapely.get_parts(_outline(survey, parts))) if parts else []


def _distance(survey: Survey, shape: shapely.Geometry) -> float:
    """Return how far a shape is from the start, as a fraction of the map; with no start, from the map's left side."""
    left, top, right, bottom = survey.bounds
    x, y = shapely.get_coordinates(shapely.centroid(shape))[0]
    starts = survey.parts("spawn")
    start_x, start_y = survey.items[starts[0]][0].centre if starts else (left, y)
    return float(max(abs(x - start_x) / (right - left), abs(y - start_y) / (bottom - top)))


def doubt_scattered_goals(survey: Survey) -> None:
    """A level seldom has three goals, and the first that is touched would end it."""
    goals = [] if survey.is_world or survey.count(survey.parts("goal")) > _MAX_MARKER_ITEMS else survey.parts("goal")
    for parts in survey.classes(goals):
        if (count := len(_clusters(survey, parts))) >= _MIN_SCATTERED:
            survey.doubt(Doubt(parts, f"it is in {count} separate places", "checkpoint"))


def demote_flags_on_the_way(survey: Survey) -> None:
    """Make checkpoints of flags that the player passes on the way to the last one."""
    flags = [part for part in survey.parts("goal") if "flag" in f"{kind_name(*part)} {part.layer.name}".lower()]
    if not flags or not (starts := survey.parts("spawn")):
        return
    start = survey.items[starts[0]][0].centre[0]
    offsets = {part: np.array([item.centre[0] - start for item in survey.items[part]]) for part in survey.parts("goal")}
    last = max(np.concatenate(list(offsets.values())), key=abs)
    early = {part: (offsets[part] * last > 0) & (np.abs(offsets[part] - last) > 8 * survey.tile) for part in flags}
    if all(part in early and early[part].any() for part in offsets):
        return  # one tile stands for them all
    survey.decide((part for part in flags if early[part].any()), "scenery", "it is part of every flag")
    survey.decide((part for part in flags if early[part].all()), "checkpoint", "it is a flag on the way to the goal")
