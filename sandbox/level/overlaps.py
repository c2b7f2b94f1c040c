"""Finds objects that start inside one another. A large pile of bodies stalls the physics, so each load asks this."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from sandbox.level.document import Place
from sandbox.level.layout import Layout
from sandbox.level.objects import Bucket, Door, Platform
from sandbox.level.placing import Row
from sandbox.level.things import Loose, Round, Thing
from sandbox.state import Floats, Point, wrapped

Finding = tuple[Place, str]

_MOST_FINDINGS = 20  # of each of the two kinds
_SAME_PLACE = 1e-4  # m
_CONTACT = 0.98  # of a body's size: copies further apart than this only touch
# The share of a solid that the next copy may cover. A diagonal step makes a staircase, whose blocks do overlap.
_COVER_IN_ROW, _COVER_IN_STAIRS = 0.4, 0.9
_COST = "they will be thrown apart, and a large pile stalls the game"


def overlap_findings(layout: Layout) -> list[Finding]:
    """Rows whose step is too small, then crates and balls that are at one place for any other reason."""
    rows = _row_findings(layout)
    return rows + list(_pile_findings(layout, {place[:-2] for place, _ in rows}))


def _row_findings(layout: Layout) -> list[Finding]:
    members = [(row, thing) for row in layout.rows for thing in row.things]
    if not members:
        return []
    # One element for each copy of each member: which member, and how many steps from the first it is.
    counts = np.array([row.copies - 1 for row, _ in members])
    member = np.repeat(np.arange(len(members)), counts)
    steps = np.arange(len(member)) - (np.cumsum(counts) - counts)[member] + 1
    shifts = np.array([row.step for row, _ in members], np.float64)[member] * steps[:, None]
    offsets = _wrapped_points(shifts, layout.periods)
    clashing = np.flatnonzero(_overlapping([thing for _, thing in members], member, offsets))
    found: dict[Place, str] = {}
    for index in clashing[np.unique(member[clashing], return_index=True)[1]].tolist():
        row, thing = members[member[index]]
        if (place := (*row.place, "repeat", "step")) not in found:
            found[place] = _row_message(row, thing, int(steps[index]), shifts[index], offsets[index])
        if len(found) == _MOST_FINDINGS:
            break
    return list(found.items())


def _overlapping(things: list[Thing], member: np.ndarray, offsets: Floats) -> np.ndarray:
    """Whether each thing of `member`, moved by its offset in metres, is too far into its unmoved self."""
    measures = np.array([(*thing.extent, math.radians(thing.angle)) for thing in things])[member]
    loose, round_, solid = np.array([_collider_kinds(thing) for thing in things])[member].T
    (x, y), cos, sin = offsets.T, np.cos(measures[:, 2]), np.sin(measures[:, 2])
    apart = np.abs(np.column_stack([x * cos + y * sin, y * cos - x * sin])) / measures[:, :2]  # in its own sizes
    inside = np.where(round_, np.hypot(*apart.T), apart.max(1)) < _CONTACT
    hidden = np.maximum(1 - apart, 0).prod(1) > np.where(offsets.all(1), _COVER_IN_STAIRS, _COVER_IN_ROW)
    return np.asarray((np.hypot(x, y) < _SAME_PLACE) | (loose & inside) | (solid & hidden))


def _collider_kinds(thing: Thing) -> tuple[bool, bool, bool]:
    """Whether it is a dynamic body, whether it is round, and whether it is a solid box."""
    kinds = type(thing).__mro__  # isinstance is slow with pydantic's metaclass
    solid = (Platform in kinds and not vars(thing)["points"]) or Door in kinds or Bucket in kinds
    return Loose in kinds, Round in kinds, solid


def _row_message(row: Row, thing: Thing, steps: int, shift: Floats, offset: Floats) -> str:
    step, looped = f"a step of [{row.step[0]:g}, {row.step[1]:g}]", bool((shift != offset).any())
    same, cost = math.hypot(*offset) < _SAME_PLACE, f"; {_COST}" * isinstance(thing, Loose)
    if same and steps == 1:
        return f"{step}{' goes right round the loop, so it' * looped} puts all {row.copies:,} copies at one place{cost}"
    if looped:
        return f"with {step}, copy {steps + 1:,} comes round the loop onto the first{cost}"
    size = f"{thing.extent[0]:g} by {thing.extent[1]:g} m"
    return f"{step} is too small for a {thing.kind} of {size}, so its {row.copies:,} copies overlap{cost}"


def _pile_findings(layout: Layout, reported: set[Place]) -> Iterator[Finding]:
    """Sorts the bodies into cells smaller than themselves, since a pile has too many pairs to test."""
    numbers = [
        number
        for number in np.flatnonzero(layout.facts["moves"]).tolist()
        if Loose in type(layout.objects[number]).__mro__ and layout.places[number] not in reported
    ]
    if len(numbers) < 2:
        return
    radii = np.array([min(layout.objects[number].extent) / 2 for number in numbers])  # m, of the circle inside each
    sides = 2.0 ** np.floor(np.log2(radii))
    centres = _wrapped_points(layout.facts["at"][numbers], layout.periods)
    cells = np.column_stack([np.round(centres / sides[:, None]) + 0.0, sides])
    _, firsts, counts = np.unique(cells, axis=0, return_index=True, return_counts=True)
    found: dict[Place, str] = {}
    for pile in np.lexsort((firsts, -counts))[: min(np.count_nonzero(counts > 1), _MOST_FINDINGS)].tolist():
        x, y = centres[firsts[pile]] + 0.0
        message = f"{counts[pile]:,} crates or balls start inside one another at [{x:.10g}, {y:.10g}]; {_COST}"
        found.setdefault(layout.places[numbers[firsts[pile]]], message)
    yield from found.items()


def _wrapped_points(points: Floats, periods: Point) -> Floats:
    return np.column_stack([wrapped(values, period) for values, period in zip(points.T, periods, strict=True)])
