"""Finds objects that start inside one another. A large pile of bodies stalls the physics, so each load asks this."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from sandbox.level.level_data import LevelData
from sandbox.level.objects.base import CircleDef, DynamicDef, ObjectDef
from sandbox.level.objects.builtin import Bucket, Door, Platform
from sandbox.level.objects.groups import RepeatRow
from sandbox.level.parsing.json_document import JsonPath
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Point

_Finding = tuple[JsonPath, str]

_MAX_FINDINGS = 20  # of each of the two kinds
_SAME_POSITION = 1e-4  # m
_CONTACT = 0.98  # of a body's size: copies further apart than this only touch
# The share of a solid that the next copy may cover. A diagonal step makes a staircase, whose blocks do overlap.
_MAX_ROW_OVERLAP, _MAX_STAIR_OVERLAP = 0.4, 0.9
_PILE_CONSEQUENCE = "they will be thrown apart, and a large pile stalls the game"


def find_overlaps(layout: LevelData) -> list[_Finding]:
    """Rows whose step is too small, then crates and balls that are at one place for any other reason."""
    rows = _find_overlapping_rows(layout)
    return rows + list(_find_piles(layout, {place[:-2] for place, _ in rows}))


def _find_overlapping_rows(layout: LevelData) -> list[_Finding]:
    members = [(row, thing) for row in layout.repeat_rows for thing in row.objects]
    if not members:
        return []
    # One element for each copy of each member: which member, and how many steps from the first it is.
    counts = np.array([row.copies - 1 for row, _ in members])
    member = np.repeat(np.arange(len(members)), counts)
    steps = np.arange(len(member)) - (np.cumsum(counts) - counts)[member] + 1
    shifts = np.array([row.step for row, _ in members], np.float64)[member] * steps[:, None]
    offsets = _wrap_points(shifts, layout.periods)
    clashing = np.flatnonzero(_overlapping([thing for _, thing in members], member, offsets))
    found: dict[JsonPath, str] = {}
    for index in clashing[np.unique(member[clashing], return_index=True)[1]].tolist():
        row, thing = members[member[index]]
        if (place := (*row.json_path, "repeat", "step")) not in found:
            found[place] = _row_message(row, thing, int(steps[index]), shifts[index], offsets[index])
        if len(found) == _MAX_FINDINGS:
            break
    return list(found.items())


def _overlapping(things: list[ObjectDef], member: np.ndarray, offsets: FloatArray) -> np.ndarray:
    """Whether each thing of `member`, moved by its offset in metres, is too far into its unmoved self."""
    measures = np.array([(*thing.extent, math.radians(thing.angle)) for thing in things])[member]
    loose, round_, solid = np.array([_collider_kinds(thing) for thing in things])[member].T
    (x, y), cos, sin = offsets.T, np.cos(measures[:, 2]), np.sin(measures[:, 2])
    apart = np.abs(np.column_stack([x * cos + y * sin, y * cos - x * sin])) / measures[:, :2]  # in its own sizes
    inside = np.where(round_, np.hypot(*apart.T), apart.max(1)) < _CONTACT
    hidden = np.maximum(1 - apart, 0).prod(1) > np.where(offsets.all(1), _MAX_STAIR_OVERLAP, _MAX_ROW_OVERLAP)
    return np.asarray((np.hypot(x, y) < _SAME_POSITION) | (loose & inside) | (solid & hidden))


def _collider_kinds(thing: ObjectDef) -> tuple[bool, bool, bool]:
    """Whether it is a dynamic body, whether it is round, and whether it is a solid box."""
    kinds = type(thing).__mro__  # isinstance is slow with pydantic's metaclass
    solid = (Platform in kinds and not vars(thing)["points"]) or Door in kinds or Bucket in kinds
    return DynamicDef in kinds, CircleDef in kinds, solid


def _row_message(row: RepeatRow, thing: ObjectDef, steps: int, shift: FloatArray, offset: FloatArray) -> str:
    step, looped = f"a step of [{row.step[0]:g}, {row.step[1]:g}]", bool((shift != offset).any())
    same, cost = math.hypot(*offset) < _SAME_POSITION, f"; {_PILE_CONSEQUENCE}" * isinstance(thing, DynamicDef)
    if same and steps == 1:
        return f"{step}{' goes right round the loop, so it' * looped} puts all {row.copies:,} copies at one place{cost}"
    if looped:
        return f"with {step}, copy {steps + 1:,} comes round the loop onto the first{cost}"
    size = f"{thing.extent[0]:g} by {thing.extent[1]:g} m"
    return f"{step} is too small for a {thing.kind} of {size}, so its {row.copies:,} copies overlap{cost}"


def _find_piles(layout: LevelData, reported: set[JsonPath]) -> Iterator[_Finding]:
    """Sorts the bodies into cells smaller than themselves, since a pile has too many pairs to test."""
    numbers = [
        number
        for number in np.flatnonzero(layout.object_table["moves"]).tolist()
        if DynamicDef in type(layout.objects[number]).__mro__ and layout.json_paths[number] not in reported
    ]
    if len(numbers) < 2:
        return
    radii = np.array([min(layout.objects[number].extent) / 2 for number in numbers])  # m, of the circle inside each
    sides = 2.0 ** np.floor(np.log2(radii))
    centres = _wrap_points(layout.object_table["at"][numbers], layout.periods)
    cells = np.column_stack([np.round(centres / sides[:, None]) + 0.0, sides])
    _, firsts, counts = np.unique(cells, axis=0, return_index=True, return_counts=True)
    found: dict[JsonPath, str] = {}
    for pile in np.lexsort((firsts, -counts))[: min(np.count_nonzero(counts > 1), _MAX_FINDINGS)].tolist():
        x, y = centres[firsts[pile]] + 0.0
        message = (
            f"{counts[pile]:,} crates or balls start inside one another at [{x:.10g}, {y:.10g}]; {_PILE_CONSEQUENCE}"
        )
        found.setdefault(layout.json_paths[numbers[firsts[pile]]], message)
    yield from found.items()


def _wrap_points(points: FloatArray, periods: Point) -> FloatArray:
    return np.column_stack([wrap(values, period) for values, period in zip(points.T, periods, strict=True)])
