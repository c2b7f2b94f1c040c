"""Chooses between close guesses by whether the player can then get from the start to the goal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import shapely

from sandbox.level.importing.builders.evidence.decision import Basis, Doubt, Part
from sandbox.level.importing.builders.evidence.rules.ground import Candidate
from sandbox.level.importing.builders.evidence.survey import Survey
from sandbox.level.importing.reachability.raster import Box, TooComplexError
from sandbox.level.importing.reachability.search import Movement, open_region, reach_from
from sandbox.level.importing.reachability.space import Colliders, Space
from sandbox.level.importing.source_map import MapItem
from sandbox.util.types import Point

_MAX_TRIALS = 4  # of each sort
_MAX_TARGETS = 100
_MAX_SAMPLES = 400_000  # a larger map would take too long to search several times
_HIGH_JUMP = 5.3  # tiles; what needs more than this is taken to be out of reach
_ENOUGH, _TOO_FEW = 0.7, 0.3  # shares of the targets that are reached


def weigh_routes(survey: Survey, candidates: Sequence[Candidate]) -> None:
    """Open ground that seals the goal off, and add ground without which it is out of reach."""
    if len(survey.inside) > _MAX_SAMPLES or (start := _start(survey)) is None:
        return
    routes = _Routes(survey, start)
    with suppress(TooComplexError):
        if routes.has_targets:
            _open_barriers(survey, routes)
            _add_ledges(survey, routes, candidates)


def _start(survey: Survey) -> Point | None:
    """Return where the player's feet start, in tiles with y up. With a goal but no start, take the leftmost floor."""
    if starts := survey.parts("spawn"):
        left, bottom, right, top = _box(survey, survey.items[starts[0]][0])
        return (left + right) / 2, max(bottom, (bottom + top) / 2 - 0.4)
    if not survey.parts("goal") or not len(floors := survey.tops(survey.ground(), min_tiles=3)):
        return None
    x, y = min(survey.positions(floors).tolist(), key=lambda each: (each[0], -each[1]))
    return x / survey.tile + 1, (survey.step - y) / survey.tile


def _box(survey: Survey, item: MapItem) -> Box:
    (x, y), (width, height) = np.divide(item.centre, survey.tile), np.divide(item.size, survey.tile)
    return x - width / 2, -y - height / 2, x + width / 2, -y + height / 2


def _open_barriers(survey: Survey, routes: _Routes) -> None:
    """Make a lesser class of ground one-way if it is a barrier. It may be a back wall, or blocks that break."""
    solids = survey.parts("solid")
    is_tile = {part: part.layer.content == "cells" and not part.layer.solid_by_default for part in solids}
    groups = survey.classes(part for part in solids if not is_tile[part])
    groups += [[part for part in solids if part.layer is layer and is_tile[part]] for layer in survey.main_layers()]
    groups = sorted(filter(None, groups), key=lambda parts: -len(survey.samples(parts)))[1:]
    groups = [parts for parts in groups if all(survey.decisions[part].basis is not Basis.FINAL for part in parts)]
    if not groups or routes.reached({}, flying=True) >= _TOO_FEW:
        return
    for parts in reversed(groups[:_MAX_TRIALS]):
        if routes.reached(dict.fromkeys(parts, "one_way"), flying=True) >= _ENOUGH:
            survey.decide(parts, "one_way", "if it were solid, it would shut the player in")
            survey.doubt(Doubt(parts, "only because it would shut the player in if it were solid", "solid"))
            return


def _add_ledges(survey: Survey, routes: _Routes, candidates: Sequence[Candidate]) -> None:
    """Make an unexplained layer one-way if the way leads over it. As one-way ground it can block nothing."""
    unnamed = [each for each in candidates if not each.is_named][:_MAX_TRIALS]
    if not unnamed or survey.parts("moving") or routes.reached({}) >= _ENOUGH:
        return
    for each in unnamed:
        if routes.reached(dict.fromkeys(each.roles, "one_way")) >= _ENOUGH:
            survey.decide(each.roles, "one_way", f"without it {routes.target_name} cannot be reached")
            return


class _Routes:
    """Searches a survey's map, with one tile to a metre, for its goal or else its pickups and enemies."""

    def __init__(self, survey: Survey, start: Point) -> None:
        self._survey, self._start, goals = survey, start, survey.parts("goal")
        items = [item for part in goals or survey.parts("coin", "enemy") for item in survey.items[part]]
        self._targets = [_box(survey, item) for item in items[:: len(items) // _MAX_TARGETS + 1]]
        self._is_goal, self.has_targets = bool(goals), len(items) >= (1 if goals else 3)
        self.target_name = "the goal" if goals else "most objects"

    def reached(self, changes: Mapping[Part, str], *, flying: bool = False) -> float:
        """Return the share of the targets that the player can touch, with some roles changed."""
        left, top, right, bottom = (side / self._survey.tile for side in self._survey.bounds)
        roles = {part: changes.get(part, decision.role) for part, decision in self._survey.decisions.items()}
        solids, one_ways, ladders, springs = (
            self._polygons([part for part, given in roles.items() if given == role])
            for role in ("solid", "one_way", "ladder", "spring")
        )
        space = Space(Colliders((left, -bottom, right, -top), solids, one_ways, ladders=ladders, springs=springs))
        movement = Movement().with_jump(_HIGH_JUMP)
        reach = open_region(space, self._start) if flying else reach_from(space, self._start, movement)
        touched = [reach.touches(box) for box in self._targets]
        return float(any(touched) if self._is_goal else np.mean(touched))

    def _polygons(self, parts: Sequence[Part]) -> list[Any]:
        """Return a box for each horizontal run of the parts' samples."""
        survey = self._survey
        ends = np.flatnonzero(np.diff(survey.mask(parts) & survey.inside, prepend=False, append=False))
        first, last = (survey.positions(samples) / survey.tile for samples in (ends[::2], ends[1::2] - 1))
        half = survey.step / survey.tile / 2
        return list(shapely.box(first[:, 0] - half, -first[:, 1] - half, last[:, 0] + half, half - last[:, 1]))
