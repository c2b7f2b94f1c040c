"""Arranges a graph's boxes from left to right, each close to what it feeds."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cache

from sandbox.level.document import Place
from sandbox.level.graph import NODES
from sandbox.level.nodes import Node, Wired, is_name
from sandbox.state import Point

_COLUMN, _NODE = 172, 122  # points from one box to the next
_LANE = 76  # points


def arranged(boxes: Mapping[Place, Wired], placed: Collection[Place]) -> dict[Place, Point]:
    """Where to put those that are not `placed`. Among some that are, they go in a row above."""
    if old := boxes.keys() & placed:
        new = [place for place in boxes if place not in old]
        return {place: (-(1 + (len(placed) + index) % 4) * _COLUMN, -_NODE) for index, place in enumerate(new)}
    takers: dict[Place, list[Place]] = {place: [] for place in boxes}
    for place, wired in boxes.items():
        for source in filter(is_name, wired.sources().values()):
            takers[(*NODES, str(source))].append(place)

    @cache
    def column(place: Place) -> int:
        return min(map(column, takers[place]), default=0) - 1 if isinstance(boxes[place], Node) else 0

    tops: dict[Place, float] = {}
    for number in range(0, min(map(column, boxes)) - 1, -1):
        wanted = {
            place: sum(tops[each] for each in takers[place]) / len(takers[place]) if takers[place] else 0
            for place in boxes
            if column(place) == number
        }
        # A wire that passes this column on its way needs a lane, or it would seem to come from the box in front of it.
        lanes = {
            tops[taker]
            for place in boxes
            if column(place) < number
            for taker in takers[place]
            if column(taker) > number
        }
        free = 0.0
        for top, _, box in sorted(
            [*((top, 0, ()) for top in lanes), *((top, 1, place) for place, top in wanted.items())],
            key=lambda each: each[:2],
        ):
            if box:
                tops[box] = max(free, top - _NODE / 4)
                free = tops[box] + (_NODE if number else 38 + 20 * sum(map(boxes[box].uses, boxes[box].sockets())))
            else:
                free = max(free, top + _LANE)
    return {place: (column(place) * _COLUMN, top) for place, top in tops.items()}
